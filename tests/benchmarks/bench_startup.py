"""Start-up latency of the local stack and `check`, with warm caches. Each figure is the median of five runs."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from turnline_infra.cli.options import DEFAULT_AGENT
from turnline_infra.compiler import compile_agent
from turnline_infra.local.chat import Chat
from turnline_infra.local.stack import LocalStack

TURNLINE = Path(sys.executable).with_name("turnline")
RUNS = 5
FIRST_MESSAGE = '{"text": "does the laser hurt?"}'
"""A question, which unlike a greeting needs the encoder."""


def measure_first_line(*arguments: str, stdin_line: str = "") -> tuple[float, float]:
    """Return the seconds until a new process prints its first line, and the CPU seconds of the whole process."""
    cpu_before, started = get_children_cpu_seconds(), time.perf_counter()
    with subprocess.Popen([TURNLINE, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print(stdin_line, file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline()).get("status") != "error"
        elapsed = time.perf_counter() - started
        process.terminate()
    return elapsed, get_children_cpu_seconds() - cpu_before


def get_children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_cpu_ms(job: Callable[[], object]) -> float:
    def measure_once() -> float:
        started = time.process_time()
        job()
        return time.process_time() - started

    job()
    return round(median(measure_once() for _ in range(RUNS)) * 1000, 1)


def measure_check() -> tuple[float, float]:
    """Return the elapsed seconds and the CPU seconds of `turnline check` on the default agent."""
    cpu_before, started = get_children_cpu_seconds(), time.perf_counter()
    subprocess.run([TURNLINE, "check", DEFAULT_AGENT], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started, get_children_cpu_seconds() - cpu_before


def run_benchmark() -> dict:
    measure_check()  # Fills the compiler's cache.
    elapsed, cpu = zip(*(measure_check() for _ in range(RUNS)), strict=True)
    figures = {"check_unchanged_s": round(median(elapsed), 2), "check_unchanged_cpu_s": round(median(cpu), 2)}
    commands = {"chat_first_reply": ("chat", "--json"), "dev_ready": ("dev", "--json", "--port", "0")}
    for name, arguments in commands.items():
        elapsed, cpu = zip(
            *(measure_first_line(*arguments, stdin_line=FIRST_MESSAGE) for _ in range(RUNS)), strict=True
        )
        figures |= {f"{name}_s": round(median(elapsed), 2), f"{name}_cpu_s": round(median(cpu), 2)}

    mia = compile_agent(DEFAULT_AGENT)

    def open_and_close() -> None:
        with LocalStack(mia):
            pass

    figures["open_stack_cpu_ms"] = measure_cpu_ms(open_and_close)
    with LocalStack(mia) as stack:
        people = (f"+1212555{number:04}" for number in range(100, 200))
        figures["turn_cpu_ms"] = measure_cpu_ms(lambda: Chat(stack, address=next(people)).say("Hi"))
    return figures


if __name__ == "__main__":
    print(json.dumps(run_benchmark()))
