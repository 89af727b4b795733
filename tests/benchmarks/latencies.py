"""The assumed latencies of real services, which no benchmark calls."""

LATENCY_SECONDS = {
    "model": 1.5,
    "provider": 0.3,
    "start_sync_execution": 0.08,
    "invocation": 0.03,
    "transact_write_items": 0.03,
    "dynamodb": 0.01,
    "other": 0.03,
}
"""An invocation is one hop to a function: from the HTTP API, from a queue, or from a state of the state machine."""


def get_request_latency(service, operation):
    """Return the latency in seconds of an AWS request. `operation` is in snake case."""
    return LATENCY_SECONDS[next(kind for kind in (operation, service, "other") if kind in LATENCY_SECONDS)]
