"""The composition root: the only module that constructs a Runtime's dependencies."""

from turnline.agents import AgentCatalog
from turnline.aws.clients import AwsClients
from turnline.aws.secrets import Secrets
from turnline.capabilities.integration_transport import LiveTransport
from turnline.capabilities.scheduling.calendars.registry import LiveCalendarClients
from turnline.clock import Clock
from turnline.deciders.models.factory import ConfiguredModels
from turnline.http_client import CredentialCache, HttpClient
from turnline.runtime import Runtime, Telemetry
from turnline.settings import Settings
from turnline.store.table import Store
from turnline.telemetry import CloudWatchTelemetry


def build_runtime(
    settings: Settings,
    aws: AwsClients,
    *,
    agents: AgentCatalog | None = None,
    clock: Clock | None = None,
    telemetry: Telemetry | None = None,
) -> Runtime:
    """Return a Runtime for the stack that `settings` describes. It makes no network call.

    Other dependencies hold `aws`, `agents`, `clock` and `telemetry`, so pass those here. Use `dataclasses.replace`
    for the rest.
    """
    clock = clock or Clock()
    telemetry = telemetry or CloudWatchTelemetry()
    secrets = Secrets(aws, clock, settings.secrets_prefix)
    agents = agents or AgentCatalog(settings.agents_dir, settings.encoder_dir)
    return Runtime(
        settings=settings,
        clock=clock,
        aws=aws,
        store=Store(settings, aws, clock, secrets, agents),
        secrets=secrets,
        agents=agents,
        http=HttpClient(clock, settings.stand_in_url),
        oauth_credentials=CredentialCache(),
        models=ConfiguredModels(aws, secrets, telemetry, settings.model),
        integrations=LiveTransport(aws, secrets),
        calendars=LiveCalendarClients(secrets, clock),
        telemetry=telemetry,
    )
