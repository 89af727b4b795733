"""Calls a function's handler as Lambda would: JSON in, JSON out, and only the type and message of an error."""

import json
from importlib import import_module
from typing import Any

from turnline.runtime import Runtime
from turnline_infra.blueprint.functions import FUNCTIONS
from turnline_infra.local.account import build_arn, build_resource_name
from turnline_infra.local.walker import TaskFailed


class FunctionError(TaskFailed):
    """Wraps the exception that a handler raised, which is its `__cause__`."""

    def __init__(self, error: BaseException) -> None:
        name = type(error).__name__
        super().__init__(name, json.dumps({"errorMessage": str(error), "errorType": name, "stackTrace": []}))


def build_function_arn(name: str) -> str:
    return build_arn("lambda", f"function:{build_resource_name(name)}")


def call_handler(runtime: Runtime, name: str, event: Any) -> Any:
    handle = import_module(FUNCTIONS[name].module).handle_event
    return _round_trip_json(handle(runtime, _round_trip_json(event)))


def _round_trip_json(value: Any) -> Any:
    """Return `value` as it is after JSON encoding and decoding. A stage's payload has only strings, which are kept."""
    if type(value) is dict and all(type(key) is type(each) is str for key, each in value.items()):
        return dict(value)
    return json.loads(json.dumps(value))
