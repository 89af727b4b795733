"""Injects faults into AWS, model and provider calls, and into function invocations."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass

from soak import service_errors
from turnline_infra.local.walker import TaskFailed

COMMON_FAULT_KINDS = (
    "killed before",
    "killed after",
    "throttled",
    "request lost",
    "answer lost",
    "overtaken before",
    "overtaken after",
)
_SDK_RETRIED_OPERATIONS = ("put_item", "update_item", "send_message_batch", "create_schedule", "publish", "put_events")
"""A transaction has an idempotency token that makes its retry harmless, and an execution is not retried."""
_DELAYABLE_OPERATIONS = (
    "transact_write_items",
    "update_item",
    "put_item",
    "send_message_batch",
    "start_sync_execution",
    "put_object",
    "write_event",
    "diary_write",
    "start_return_write",
)
_LATENCY = {"model": 1.5, "provider": 0.2, "integration": 0.3, "calendar": 0.2}
_FAULT_RATE_FACTORS = {"model": 5, "provider": 5, "integration": 3, "calendar": 2}


@dataclass(frozen=True)
class FaultRates:
    faults: float
    """The probability of a fault at any call."""
    races: float
    """The probability of preemption at a race-prone call."""
    untried: float = 0.3
    """The probability of a fault that is new to a call site, so that rare calls receive every kind."""


class Killed(BaseException):
    pass


@dataclass
class RunningFunction:
    function: str
    since: int
    """The event index of its invocation, or of the end of its last provider call."""
    dead: bool = False


class FaultInjector:
    def __init__(self, environment, rates):
        self._environment, self._rng, self._rates = environment, environment.rng, rates
        self.is_enabled = True
        self.counts = Counter()
        self.kinds_by_call_site = defaultdict(set)
        """The fault kinds injected at each call site, which is a (function, call) pair."""
        self.running = []
        self.down_until = {}
        """The end time of each service's outage."""

    def should_inject(self, kind, probability):
        if is_injected := self.is_enabled and self._rng.random() < probability:
            self.counts[kind] += 1
        return is_injected

    def intercept(self, call, proceed):
        if call.service == "lambda":
            return self._invoke_function(call, proceed)
        if not self.running:
            return proceed()
        if (caller := self.running[-1]).dead:  # A killed function runs no `finally`.
            raise Killed
        try:
            return self._call_with_fault(call, proceed, (caller.function, f"{call.service}.{call.operation}"))
        except Killed:
            caller.dead = True
            raise
        finally:
            if call.service == "provider":
                caller.since = self._environment.ledger.next_event_index()

    def _invoke_function(self, call, proceed):
        def run_function():
            self.running.append(RunningFunction(call.operation, self._environment.ledger.next_event_index()))
            try:
                return proceed()
            finally:
                self.running.pop()

        try:
            return self._call_with_fault(call, run_function, (call.operation, "invocation"))
        except Killed:
            raise TaskFailed("Runtime.ExitError", "The function was killed.") from None

    def _call_with_fault(self, call, proceed, call_site):
        environment = self._environment
        environment.time.sleep(_LATENCY.get(call.service, 0.005))
        if self.is_enabled and self.down_until.get(call.service, 0) > environment.time.seconds:
            return service_errors.throttle_call(call, self._rng)
        match fault := self._choose_fault(call, call_site):
            case "killed before":
                raise Killed
            case "throttled":
                return service_errors.throttle_call(call, self._rng)
            case "request lost":
                return service_errors.fail_ambiguously(call, self._rng)
            case "busy for a while":
                self.down_until[call.service] = environment.time.seconds + self._rng.choice((2, 2, 70))
                return service_errors.throttle_call(call, self._rng)
            case "refused":
                return service_errors.reject_permanently(call)
            case "landed late":
                environment.time.call_later(self._rng.uniform(0, 3), lambda: _call_discarding_result(proceed))
                return service_errors.fail_ambiguously(call, self._rng)
            case "repeated by the SDK":
                _call_discarding_result(proceed)
            case "overtaken before":
                environment.preempt_function()
            case "read in part":
                return self._read_partial_batch(call, proceed)
            case "killed after" | "answer lost":
                _call_discarding_result(proceed)
                if fault == "killed after":
                    raise Killed
                return service_errors.fail_ambiguously(call, self._rng)
        response = proceed()
        if fault == "overtaken after":
            environment.preempt_function()
        return response

    def _choose_fault(self, call, call_site):
        if not self.is_enabled:
            return None
        injected_kinds, sample = self.kinds_by_call_site[call_site], self._rng.random()
        if sample < self._rates.untried and (
            untried := [kind for kind in _list_fault_kinds(call) if kind not in injected_kinds]
        ):
            fault = self._rng.choice(untried)
        elif sample < self._rates.faults * _FAULT_RATE_FACTORS.get(call.service, 1):
            fault = self._rng.choice(_list_fault_kinds(call))
        # The race window is between a turn's reads and its commit.
        elif sample > 1 - self._rates.races and call_site[0] in ("ingest", "record") and call.service == "dynamodb":
            fault = "overtaken before"
        # Another race window is between consecutive messages of a reply.
        elif sample > 1 - self._rates.races and call.service == "provider":
            fault = "overtaken after"
        else:
            return None
        injected_kinds.add(fault)
        self.counts[fault] += 1
        return fault

    def _read_partial_batch(self, call, proceed):
        """Return some keys as unprocessed and let other writers run, because a batch read is not a snapshot."""
        [(table, table_request)] = call.request["RequestItems"].items()
        unprocessed_keys = self._rng.sample(table_request["Keys"], (len(table_request["Keys"]) + 1) // 2)
        items = [
            item
            for item in proceed()["Responses"][table]
            if {"pk": item["pk"], "sk": item["sk"]} not in unprocessed_keys
        ]
        self._environment.preempt_function()
        return {"Responses": {table: items}, "UnprocessedKeys": {table: {"Keys": unprocessed_keys}}}


def _list_fault_kinds(call):
    special = {
        "repeated by the SDK": call.operation in _SDK_RETRIED_OPERATIONS,
        "landed late": call.operation in _DELAYABLE_OPERATIONS,
        "read in part": call.operation == "batch_get_item" and len(call.request["RequestItems"]) == 1,
        "busy for a while": call.service == "provider",
        "refused": call.service == "provider",
    }
    return [*COMMON_FAULT_KINDS, *(kind for kind, applies in special.items() if applies)]


def _call_discarding_result(proceed):
    with suppress(*service_errors.FAILURES):
        proceed()
