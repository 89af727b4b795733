"""Warm-up: on a scheduled ping, loads what a Lambda function would otherwise load on its first real event."""

from importlib import import_module

from turnline.base import JsonModel
from turnline.providers.registry import PROVIDERS
from turnline.runtime import Runtime

_PROVIDER_PACKAGES = tuple(f"turnline.providers.{name}" for name in PROVIDERS)
_ADAPTERS = tuple(f"{package}.adapter" for package in _PROVIDER_PACKAGES)
_SENDING_HOURS = "turnline.channels.sending_hours"
_LATE_IMPORTS = {
    "webhook": _ADAPTERS,
    "courier": _ADAPTERS,
    "pre_policy": (_SENDING_HOURS,),
    "decide": ("phonenumbers",),
    "render": (*_PROVIDER_PACKAGES, _SENDING_HOURS, "turnline.language.en.time_mentions"),
    "console": ("turnline.console.api",),
}
_SERVICES = {
    "webhook": ("sqs", "secretsmanager"),
    "conversation": ("sqs", "dynamodb"),
    "courier": ("stepfunctions", "dynamodb", "secretsmanager", "scheduler"),
    "ingest": ("dynamodb", "secretsmanager"),
    "decide": ("dynamodb", "bedrock-runtime"),
    "record": ("dynamodb",),
}


def warm_function(runtime: Runtime, function_name: str) -> None:
    """Preload the modules, AWS clients, agents and pydantic schemas of `function_name`, without any network call."""
    for module in _LATE_IMPORTS.get(function_name, ()):
        import_module(module)
    for service in _SERVICES.get(function_name, ()):
        runtime.aws.get_client(service)
    for agent_id in runtime.agents.ids:
        agent = runtime.agents.load_agent(agent_id)
        for language in (agent.language, *agent.languages):
            runtime.agents.load_agent(agent_id, language)
            if function_name == "decide":
                index = runtime.agents.get_index(agent_id).select_language(language)
                index.router.rank(agent_id)
                index.knowledge.search(agent_id)
    _build_model_schemas(JsonModel)


def _build_model_schemas(model_class: type[JsonModel]) -> None:
    model_class.model_rebuild()
    for subclass in model_class.__subclasses__():
        _build_model_schemas(subclass)
