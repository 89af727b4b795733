"""Reads a deployed stack's configuration from its CloudFormation outputs."""

import json
from io import BytesIO
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit
from urllib.request import urlopen
from zipfile import ZipFile

from botocore.exceptions import ClientError
from pydantic.alias_generators import to_pascal

from turnline.aws.clients import AwsClients
from turnline.base import FrozenModel
from turnline.providers.registry import get_provider
from turnline.settings import Settings
from turnline_infra.cloud.options import DEFAULT_STACK, DeploymentError, Options
from turnline_infra.cloud.rollback_cleanup import ROLLED_BACK_STATUSES


def format_output_name(field: str) -> str:
    return f"Turnline{to_pascal(field)}"


def download_layer(aws: AwsClients, layer_version_arn: str, output_directory: Path) -> None:
    layer, _, version = layer_version_arn.rpartition(":")
    client = aws.get_client("lambda")
    download_url = urlsplit(
        client.get_layer_version(LayerName=layer, VersionNumber=int(version))["Content"]["Location"]
    )
    # An emulator returns an http URL even when it serves only TLS.
    download_url = download_url._replace(scheme=urlsplit(client.meta.endpoint_url).scheme)
    try:
        with urlopen(download_url.geturl(), timeout=30) as download:
            ZipFile(BytesIO(download.read())).extractall(output_directory)
    except OSError as error:
        raise DeploymentError(f"Could not download the stack's layer {layer_version_arn}: {error}") from None


class StackNotFoundError(DeploymentError):
    pass


class StackRolledBackError(StackNotFoundError):
    """The first deployment failed, and CloudFormation rolled it back to an empty stack."""


class Deployment(FrozenModel):
    """A deployed stack. Each field after `settings` is a stack output, as is each field of `settings`."""

    name: str
    status: str
    settings: Settings
    options: Options
    agent_ids: tuple[str, ...]
    agents_layer: str
    user_pool: str
    key_arn: str = ""
    alarms_topic_arn: str
    alarm_prefix: str
    functions: dict[str, str]
    """Lambda function names, by blueprint name."""
    live_dead_letters: str
    outreach_dead_letters: str
    timers_dead_letters: str
    events_dead_letters: str

    @property
    def dead_letters(self) -> dict[str, str]:
        """The dead-letter queue URLs, by kind."""
        return {
            "live": self.live_dead_letters,
            "outreach": self.outreach_dead_letters,
            "timers": self.timers_dead_letters,
            "events": self.events_dead_letters,
        }

    def format_command(self, command: str) -> str:
        """Return `command`, with `--stack` unless this is the default stack."""
        return command if self.name == DEFAULT_STACK else f"{command} --stack {self.name}"

    def build_webhook_url(self, agent_id: str, provider: str) -> str:
        return f"{self.settings.public_url}/channels/{provider}/{agent_id}" + get_provider(provider).webhook_url_suffix

    def fetch_agents(self, aws: AwsClients, output_directory: Path) -> Path:
        """Download the agents layer into `output_directory`, and return the directory of compiled agents."""
        download_layer(aws, self.agents_layer, output_directory)
        return output_directory / "agents"

    @classmethod
    def from_stack(cls, aws: AwsClients, name: str) -> Self:
        cloudformation = aws.get_client("cloudformation", read_timeout=30)
        not_found_error = StackNotFoundError(
            f'There is no deployed stack "{name}" in {cloudformation.meta.region_name}. '
            "Check --stack, AWS_PROFILE and AWS_REGION."
        )
        try:
            (stack,) = cloudformation.describe_stacks(StackName=name)["Stacks"]
        except ClientError as error:
            if "does not exist" in str(error):
                raise not_found_error from None
            raise
        if stack["StackStatus"] in ROLLED_BACK_STATUSES:
            raise StackRolledBackError(f'The first deployment of "{name}" failed. Run `turnline deploy` again.')
        if stack["StackStatus"] in ("REVIEW_IN_PROGRESS", "DELETE_COMPLETE"):
            raise not_found_error
        outputs = {output["OutputKey"]: output["OutputValue"] for output in stack.get("Outputs", ())}
        if format_output_name("options") not in outputs:
            raise DeploymentError(f'The stack "{name}" ({stack["StackStatus"]}) has no Turnline in it.')

        def select_outputs(model: type[FrozenModel]) -> dict[str, Any]:
            return {
                field: outputs[key] for field in model.model_fields if (key := format_output_name(field)) in outputs
            }

        fields = select_outputs(cls)
        fields["options"] = Options.model_validate_json(fields["options"])
        fields["agent_ids"] = fields["agent_ids"].split(",")
        fields["functions"] = json.loads(fields["functions"])
        return cls(name=name, status=stack["StackStatus"], settings=Settings(**select_outputs(Settings)), **fields)
