"""The cost of joining the waitlist and of making an offer, with 1 and with 500 entries."""

import json
import sys
import time
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.console import record_aws_calls
from support.mia import MONDAY
from support.waitlist import WaitlistScenario, compile_waitlist_agent
from turnline_infra.local.stack import LocalStack


def _measure_call(stack, operation):
    """Return the CPU time of `operation`, including the emulator's, and its number of AWS requests."""
    with record_aws_calls(stack) as requests:
        start = time.process_time()
        operation()
        return {"cpu_ms": round(1000 * (time.process_time() - start)), "requests": len(requests)}


def _measure_waitlist(agent, entry_count):
    with LocalStack(agent, now=MONDAY) as stack:
        scenario = WaitlistScenario(stack)
        chats = [scenario.join_waitlist(100 + index) for index in range(entry_count - 1)]
        figures = {"join": _measure_call(stack, lambda: chats.append(scenario.join_waitlist(0)))}
        figures["offer"] = _measure_call(stack, scenario.release_slot)
        assert scenario.count_offers(*chats) == [1] + [0] * (entry_count - 1)
        scenario.announce_booking(scenario.holder, "08T15:00")
        scenario.advance_time(hours=13)
        figures["everyone_in_quiet_hours"] = _measure_call(stack, lambda: scenario.release_slot(16))
        assert sum(scenario.count_offers(*chats)) == 1
        return figures


def run_benchmark() -> dict:
    with TemporaryDirectory() as directory:
        agent = compile_waitlist_agent(Path(directory))
        _measure_waitlist(agent, 1)  # Loads the modules.
        import_module("turnline_infra.local.dynamodb_moto")  # Only the query of a long waitlist would load it.
        return {f"entries_{count}": _measure_waitlist(agent, count) for count in (1, 500)}


if __name__ == "__main__":
    print(json.dumps(run_benchmark()))
