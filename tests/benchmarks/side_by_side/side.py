"""The measurements of one turn, on Turnline or a peer."""

from collections import Counter
from dataclasses import dataclass, field

from botocore import xform_name

from benchmarks.latencies import LATENCY_SECONDS, get_request_latency
from turnline_infra.blueprint.functions import STAGE_FUNCTIONS

STAGES = tuple(function.name for function in STAGE_FUNCTIONS)
PATH = ("webhook", "courier", *STAGES)


@dataclass
class TurnMeasurements:
    ms: Counter = field(default_factory=Counter)
    """CPU time, by function."""
    prompts: list[int] = field(default_factory=list)
    """The character count of each model call."""
    requests: int = 0
    bytes_written: int = 0
    round_trips: int = 0
    """Storage requests made before the reply is sent."""
    reply_ms: Counter = field(default_factory=Counter)
    """The time until the reply is ready for the provider, by cause: measured CPU time, and assumed latencies."""

    def add_invocation(self, function, invocation, *, is_before_reply=True):
        """If `is_before_reply`, all of the invocation's CPU time counts, although a part may follow the reply."""
        self.ms[function] += invocation.ms
        self.prompts += invocation.prompts
        if is_before_reply:
            self.reply_ms.update(
                cpu=invocation.ms,
                model=1000 * LATENCY_SECONDS["model"] * len(invocation.prompts),
                hops=1000 * LATENCY_SECONDS["invocation"],
            )

    def add_request(self, request, *, has_replied=False):
        self.requests += 1
        if not has_replied:
            self.reply_ms["requests"] += 1000 * get_request_latency(request.service, xform_name(request.operation))
        if request.service in ("dynamodb", "s3"):
            self.bytes_written += request.bytes_written
            self.round_trips += not has_replied

    def sum_cpu_ms(self, functions):
        return sum(self.ms[function] for function in functions)
