"""Runs every benchmark, prints its figures and the targets, and ends with all of them on one line of JSON."""

import argparse
import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.options import get_limit
from benchmarks.tables import format_cell, print_table
from benchmarks.targets import TABLES, TURN, UNDERSTANDING

BENCHMARKS = {path.stem.removeprefix("bench_"): path for path in sorted(Path(__file__).parent.glob("bench_*.py"))}
UNTIMED_BENCHMARKS = ("scenarios", "reply_policies")
"""These measure only accuracy, so the machine's load does not change their figures."""
_OUTPUT_LOCK = threading.Lock()


def run_benchmark(name):
    """Run the benchmark `name` in its own process, for isolation. Return its figures, or None if it failed."""
    print(f"Measuring {name}...", file=sys.stderr, flush=True)
    started = time.monotonic()
    process = subprocess.run([sys.executable, BENCHMARKS[name]], stdout=subprocess.PIPE, text=True)
    if process.returncode:
        return None
    printed_tables, _, last_line = process.stdout.rstrip().rpartition("\n")
    figures = json.loads(last_line)
    with _OUTPUT_LOCK:
        print(f"\n# {name} ({time.monotonic() - started:.0f} s)")
        if printed_tables:
            print(printed_tables, flush=True)
        elif figures:
            print_table(None, ["Figure", "Value"], _flatten_figures(figures))
    return figures


def run_benchmarks(names):
    """Return the figures of each of `names` that succeeded. The untimed ones run concurrently, before the others."""
    untimed_names = [name for name in names if name in UNTIMED_BENCHMARKS]
    with ThreadPoolExecutor(len(UNTIMED_BENCHMARKS)) as pool:
        results = dict(zip(untimed_names, pool.map(run_benchmark, untimed_names), strict=True))
    results |= {name: run_benchmark(name) for name in names if name not in results}
    return {name: results[name] for name in names if results[name] is not None}


def _flatten_figures(figures, prefix=""):
    for key, value in figures.items():
        yield from _flatten_figures(value, f"{prefix}{key}: ") if isinstance(value, dict) else [(prefix + key, value)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, help="run only these benchmarks")
    parser.add_argument("--table", choices=TABLES, help="print only this table of targets, and run only its benchmarks")
    options, limit = parser.parse_args(), get_limit()
    tables = [TABLES[options.table]] if options.table else TABLES.values()
    table_benchmarks = dict.fromkeys(target.benchmark for _, targets in tables for target in targets)
    names = options.only or (table_benchmarks if options.table else BENCHMARKS)
    results = run_benchmarks(names)
    for title, targets in tables:
        rows = [
            [
                target.description,
                target.get_value(results),
                target.bound and f"{target.bound} {format_cell(target.limit)}",
                target.get_verdict(results),
            ]
            for target in targets
        ]
        print_table(title, ["", "Measured", "Target", ""], rows)
    if limit:
        print(f"\nEach set was limited to {limit} items, so these figures do not test the targets.")
    if failed := [name for name in names if name not in results]:
        print(f"These benchmarks failed: {', '.join(failed)}.", file=sys.stderr, flush=True)
    headline_figures = {target.key: target.get_value(results) for target in (*TURN, *UNDERSTANDING)}
    print("\n" + json.dumps(headline_figures | {"sample_limit": limit, "benchmarks": results}))
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
