"""What a turn of the reference conversation costs, from counts on a local stack and list prices."""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.metering import Meter
from support.mia import MIA, MONDAY
from support.providers import Phone, report_post
from support.reference import BRIEF, REFERENCE, create_known_person, create_reference_model
from turnline.deciders.models.factory import get_price
from turnline.deciders.models.model_spec import DEFAULT_MODEL
from turnline_infra.blueprint.queues import QUEUES
from turnline_infra.cloud.capacity import MEMORY_MB, WARM_FUNCTIONS, WARM_INTERVAL_MINUTES
from turnline_infra.compiler import compile_agent
from turnline_infra.local.chat import Chat
from turnline_infra.local.stack import LocalStack
from turnline_infra.pricing import add_model_price

USD_PER_BYTE_MONTH = (0.25 + 0.20) / 2**30
"""USD a month for one byte in a table and in its continuous backup."""
PRICES = {
    "model": {"model_usd": 1},
    "lambda": {"invocations": 0.20e-6, "gb_seconds": 0.0000166667},
    "dynamodb": {"write_units": 0.625e-6, "read_units": 0.125e-6},
    "storage": {"bytes_for_90_days": 3 * USD_PER_BYTE_MONTH, "bytes_kept": 12 * USD_PER_BYTE_MONTH},
    "step_functions": {"machine_runs": 1e-6, "machine_gb_seconds": 0.00001667},
    "api": {"http_requests": 1e-6},
    "queues": {"sqs_requests": 0.50e-6, "timers_and_events": 1e-6},
    "logs": {"log_bytes": 0.53 / 2**30},
}
"""USD in us-east-1, for x86-64 functions, with no free tier or volume discount."""
LOG_BYTES = 1500
"""Assumed log volume per turn, because a local stack writes no logs."""
MINUTES_PER_MONTH = 730 * 60
PING_SECONDS, START_SECONDS, RESTART_MINUTES = 0.01, 2, 120
"""Assumed values. Lambda periodically replaces even a warm instance, and bills for its initialisation."""
STATUS_REPORTS = {"rbm": ("DELIVERED", "READ"), "twilio": ("sent", "delivered")}
ALARMS, SECRETS = 12, 1


def _run_conversation(stack, provider, number, meter):
    """Run the reference conversation through `provider`, with two status reports for each message sent."""
    create_known_person(stack.runtime, number)
    phone, received = Phone(stack, provider, number), stack.providers.received
    with stack.intercept(meter):
        for text, expected in REFERENCE:
            before, request_count = len(received), meter.counts["requests_with_reports"]
            assert expected in " ".join(phone.say(text))
            meter.counts["requests"] += meter.counts["requests_with_reports"] - request_count
            for message in received[before:]:
                for status in STATUS_REPORTS[provider]:
                    assert report_post(stack, message, status).to(stack).status == 200
    records = Chat(stack, address=number).records()
    assert [record.warnings for record in records] == [[]] * len(REFERENCE)
    meter.counts.update(
        model_calls=sum(record.cost.model_calls for record in records),
        model_usd=sum(record.cost.usd for record in records),
        log_bytes=LOG_BYTES * len(records),
    )


def _measure_usage(number, directory, provider="rbm"):
    # Every prompt is priced as a cache write and never as a cache read, as at low traffic.
    price = get_price(add_model_price(compile_agent(directory).agent, DEFAULT_MODEL), DEFAULT_MODEL)
    model = create_reference_model(price=replace(price, input=price.input * price.cache_write_factor))
    with LocalStack(directory, now=MONDAY, model=model) as stack:
        meter, complete = Meter(stack.runtime), model.complete
        model.complete = lambda *arguments, **options: (meter.add_latency("model"), complete(*arguments, **options))[1]
        stack.providers.on_received = lambda message: meter.add_latency("provider")
        # The first message pays for imports and caches, which warm-up pings do on a deployed stack.
        Phone(stack, provider, "+12125550198").say("hello")
        _run_conversation(stack, provider, number, meter)
    return meter


def _estimate_idle_cost():
    pings = len(WARM_FUNCTIONS) * MINUTES_PER_MONTH / WARM_INTERVAL_MINUTES
    seconds, price = (
        pings * PING_SECONDS + len(WARM_FUNCTIONS) * MINUTES_PER_MONTH / RESTART_MINUTES * START_SECONDS,
        PRICES["lambda"],
    )
    return {
        "keep_warm": pings * price["invocations"] + seconds * MEMORY_MB / 1024 * price["gb_seconds"],
        # Lambda keeps five long polls of 20 seconds open on each queue.
        "queue_polling": len(QUEUES) * 5 * 3 * MINUTES_PER_MONTH * PRICES["queues"]["sqs_requests"],
        # Turnline's own metrics count only failures, and a metric is billed only for the hours in which it is sent.
        "alarms": ALARMS * 0.10,
        "dashboard": 3.00,
        "secrets": SECRETS * 0.40,
    }


def _compute_turn_cost(meter):
    """Return the counts of a turn, and its cost in USD by part."""
    counts = {name: count / len(REFERENCE) for name, count in meter.counts.items()}
    parts = {part: sum(counts.get(name, 0) * usd for name, usd in prices.items()) for part, prices in PRICES.items()}
    return counts, parts


def run_benchmark() -> dict:
    with TemporaryDirectory() as temporary_directory:
        directory = shutil.copytree(MIA, Path(temporary_directory, "mia"))
        (directory / "brief.md").write_text(BRIEF, "utf-8")
        other, meter = (_measure_usage(number, directory) for number in ("+12125550101", "+12125550102"))
        sms_counts, sms_parts = _compute_turn_cost(_measure_usage("+12125550103", directory, "twilio"))
    counts, parts = _compute_turn_cost(meter)
    per_turn, idle = sum(parts.values()), _estimate_idle_cost()
    shared = {key: len(REFERENCE) / meter.load[key] for key in meter.load.keys() & other.load.keys()}
    return {
        "usd_per_turn": round(per_turn, 7),
        "write_units": round(counts["write_units"], 2),
        "sms": {
            "usd_per_turn": round(sum(sms_parts.values()), 7),
            "write_units": round(sms_counts["write_units"], 2),
            "aws_requests": round(sms_counts["requests"], 2),
        },
        "usd_per_million_turns": {part: round(usd * 1e6, 1) for part, usd in parts.items()},
        "counts_per_turn": {name: round(count, 2) for name, count in counts.items() if name != "model_usd"},
        "idle_usd_per_month": {part: round(usd, 2) for part, usd in idle.items()},
        "usd_per_month": {turns: round(sum(idle.values()) + turns * per_turn, 2) for turns in (0, 10**4, 10**6, 10**8)},
        "turns_per_second_by_shared_key": {key: round(shared[key]) for key in sorted(shared, key=shared.get)},
    }


if __name__ == "__main__":
    print(json.dumps(run_benchmark()))
