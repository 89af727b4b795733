"""An Amazon States Language interpreter that rejects any field it does not support."""

import json
import random
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic_core import to_json

from turnline.clock import Clock

MAX_PAYLOAD = 256 * 1024
_SUPPORTED_FIELDS = {
    "machine": {"Comment", "StartAt", "TimeoutSeconds", "States"},
    "Task": {"Type", "Resource", "Retry", "Catch", "Next", "End"},
    "Choice": {"Type", "Choices", "Default"},
    "Succeed": {"Type"},
    "Fail": {"Type", "Error", "Cause"},
    "Retry": {"ErrorEquals", "IntervalSeconds", "MaxAttempts", "BackoffRate", "JitterStrategy"},
    "Catch": {"ErrorEquals", "ResultPath", "Next"},
    "Choices": {"Variable", "StringEquals", "Next"},
}
State = dict[str, Any]


class TaskFailed(Exception):
    def __init__(self, error: str, cause: str) -> None:
        super().__init__(error)
        self.error = error
        self.cause = cause


@dataclass(frozen=True)
class ExecutionResult:
    status: Literal["SUCCEEDED", "FAILED", "TIMED_OUT"]
    output: str | None = None
    error: str | None = None
    cause: str | None = None


class StateMachineInterpreter:
    """`run_task(resource, input)` returns a Task's output or raises TaskFailed. `sleep` waits between retries."""

    def __init__(
        self, clock: Clock, definition: State, run_task: Callable[[str, Any], Any], sleep: Callable[[float], None]
    ) -> None:
        self.clock = clock
        _validate_fields("machine", definition)
        for state in definition["States"].values():
            _validate_fields(state["Type"], state)
            for kind in ("Retry", "Catch", "Choices"):
                for node in state.get(kind, ()):
                    _validate_fields(kind, node)
        self._definition = definition
        self._run_task = run_task
        self._sleep = sleep

    def run(self, payload: str) -> ExecutionResult:
        deadline = self.clock.get_timestamp() + self._definition.get("TimeoutSeconds", 300)
        name: str | None = self._definition["StartAt"]
        value = json.loads(payload)
        try:
            while name:
                name, value = self._execute_state(self._definition["States"][name], value)
                if len(output := to_json(value)) > MAX_PAYLOAD:
                    return ExecutionResult(
                        "FAILED", error="States.DataLimitExceeded", cause="A state's output is over 256 KiB."
                    )
                if self.clock.get_timestamp() > deadline:
                    return ExecutionResult("TIMED_OUT", error="States.Timeout")
        except TaskFailed as failure:
            return ExecutionResult("FAILED", error=failure.error, cause=failure.cause)
        return ExecutionResult("SUCCEEDED", output.decode())

    def _execute_state(self, state: State, value: Any) -> tuple[str | None, Any]:
        match state["Type"]:
            case "Task":
                try:
                    return state.get("Next"), self._run_task_with_retries(state, value)
                except TaskFailed as failure:
                    if (index := _find_handler_index(state.get("Catch", ()), failure)) is None:
                        raise
                    catcher, error = state["Catch"][index], {"Error": failure.error, "Cause": failure.cause}
                    path = catcher.get("ResultPath")
                    return catcher["Next"], (value | {path[2:]: error} if path else error)
            case "Choice":
                for rule in state["Choices"]:
                    if not isinstance(value, dict) or rule["Variable"][2:] not in value:
                        raise TaskFailed("States.Runtime", f"{rule['Variable']} is not in the state's input.")
                    if value[rule["Variable"][2:]] == rule["StringEquals"]:
                        return rule["Next"], value
                return state["Default"], value
            case "Fail":
                raise TaskFailed(state["Error"], state["Cause"])
        return None, value

    def _run_task_with_retries(self, state: State, value: Any) -> Any:
        retries: Counter[int] = Counter()
        while True:
            try:
                return self._run_task(state["Resource"], value)
            except TaskFailed as failure:
                index = _find_handler_index(state.get("Retry", ()), failure)
                if index is None or retries[index] >= state["Retry"][index].get("MaxAttempts", 3):
                    raise
                retrier = state["Retry"][index]
                seconds = retrier.get("IntervalSeconds", 1) * retrier.get("BackoffRate", 2) ** retries[index]
                self._sleep(random.uniform(0, seconds) if retrier.get("JitterStrategy") == "FULL" else seconds)
                retries[index] += 1


def _find_handler_index(handlers: list[State], failure: TaskFailed) -> int | None:
    names = {failure.error, "States.TaskFailed", "States.ALL"}
    return next((index for index, handler in enumerate(handlers) if names.intersection(handler["ErrorEquals"])), None)


def _validate_fields(kind: str, node: State) -> None:
    if kind not in _SUPPORTED_FIELDS:
        raise ValueError(f"The local state machine cannot run a {kind} state.")
    if unknown := node.keys() - _SUPPORTED_FIELDS[kind]:
        raise ValueError(f"The local state machine does not know {', '.join(sorted(unknown))} in a {kind}.")
    for field in ("Variable", "ResultPath"):
        if field in node and not re.fullmatch(r"\$\.\w+", str(node[field])):
            raise ValueError(f"The local state machine reads only paths like $.name, not {node[field]}.")
