"""The Lambda functions, their roles and their warm-up rules."""

from collections.abc import Mapping

from aws_cdk import Duration
from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_sqs as sqs
from constructs import Construct

from turnline_infra.blueprint.functions import Function, format_variable_name
from turnline_infra.cloud.bundle import PYTHON, Bundle
from turnline_infra.cloud.capacity import MEMORY_MB, WARM_FUNCTIONS, WARM_INTERVAL_MINUTES
from turnline_infra.cloud.logs import create_log_group
from turnline_infra.cloud.nag_suppressions import suppress_nag_rule

_RUNTIME = lambda_.Runtime(f"python{PYTHON}", lambda_.RuntimeFamily.PYTHON)
_ARCHITECTURE = lambda_.Architecture.X86_64
"""onnxruntime aborts at import on arm64 Lambda. Every function has one architecture, to share the runtime layer."""
_MAX_TARGETS_PER_RULE = 5


class Functions(Construct):
    def __init__(self, scope: Construct, name: str, bundle: Bundle) -> None:
        super().__init__(scope, "Functions")
        self._name = name
        self._code = lambda_.Code.from_asset(str(bundle.functions))
        self._runtime_layer, self.agents_layer, self._encoder_layer = (
            lambda_.LayerVersion(
                self,
                f"{layer}Layer",
                code=lambda_.Code.from_asset(str(directory)),
                compatible_runtimes=[_RUNTIME],
                compatible_architectures=[_ARCHITECTURE],
            )
            for layer, directory in (
                ("Runtime", bundle.runtime),
                ("Agents", bundle.agents),
                ("Encoder", bundle.encoder),
            )
        )
        self.by_name: dict[str, lambda_.Function] = {}
        self.roles: dict[str, iam.Role] = {}
        suppress_nag_rule(self, "L1", f"The layer's wheels and bytecode are built for Python {PYTHON}.")

    def add_function(
        self, function: Function, settings: Mapping[str, str], dead_letters: sqs.IQueue | None = None
    ) -> None:
        scope = Construct(self, function.name)
        logs = create_log_group(scope, f"/turnline/{self._name}/{function.name}")
        role = iam.Role(scope, "Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        self.roles[function.name] = role
        logs.grant_write(role)
        variables = {
            format_variable_name(setting): settings[setting] for setting in function.settings if setting in settings
        }
        layers = [self._runtime_layer, self.agents_layer]
        if function.uses_encoder:
            layers.append(self._encoder_layer)
        self.by_name[function.name] = lambda_.Function(
            scope,
            "Function",
            description=function.description,
            handler=function.handler,
            code=self._code,
            layers=layers,
            runtime=_RUNTIME,
            architecture=_ARCHITECTURE,
            memory_size=MEMORY_MB,
            timeout=Duration.seconds(function.timeout),
            role=role,
            environment=variables | {"POWERTOOLS_SERVICE_NAME": self._name},
            dead_letter_queue=dead_letters,
            log_group=logs,
            logging_format=lambda_.LoggingFormat.JSON,
            # The three platform log lines per invocation would dominate log cost. Timeouts and crashes still appear.
            system_log_level_v2=lambda_.SystemLogLevel.WARN,
        )

    def add_warmup_rules(self) -> None:
        ping = events.RuleTargetInput.from_object({"warm": True})
        for start in range(0, len(WARM_FUNCTIONS), _MAX_TARGETS_PER_RULE):
            # The next ping replaces a lost one, so targets have no retries or dead-letter queue.
            ping_targets = [
                targets.LambdaFunction(self.by_name[name], event=ping, retry_attempts=0)
                for name in WARM_FUNCTIONS[start : start + _MAX_TARGETS_PER_RULE]
            ]
            schedule = events.Schedule.rate(Duration.minutes(WARM_INTERVAL_MINUTES))
            events.Rule(self, f"KeepWarm{start}", schedule=schedule, targets=ping_targets)
