"""`make soak`. A long run is split into consecutive seeds, so that a failing seed replays in seconds."""

import argparse
import json
import multiprocessing
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from soak.profiles import get_profile_name
from soak.simulation import block_external_hosts, run_without_evidence

TURNS_PER_SEED = 2000
MAX_PRINTED_VIOLATIONS = 10


def main(arguments=None):
    options = _parse_arguments(arguments)
    turn_counts = [min(TURNS_PER_SEED, options.turns - start) for start in range(0, options.turns, TURNS_PER_SEED)]
    seeds = range(options.seed, options.seed + len(turn_counts))
    turns = violations = 0
    faults, feature_counts, killed_call_sites, failed_seeds = Counter(), Counter(), set(), []
    for seed, turn_count, run in zip(seeds, turn_counts, _run_seeds(seeds, turn_counts, options), strict=True):
        turns += run.turns
        violations += len(run.violations)
        faults += run.faults
        feature_counts.update(run.feature_counts)
        killed_call_sites |= run.killed_call_sites
        summary = f"{run.turns} turns, {run.faults.total()} faults, fingerprint {run.fingerprint}"
        _print_progress(f"Seed {seed} ({get_profile_name(seed)}): {summary}")
        for check, description in run.violations[:MAX_PRINTED_VIOLATIONS]:
            _print_progress(f"  {check}: {description}")
        if run.violations:
            failed_seeds.append(seed)
            _print_progress(f"  {len(run.violations)} in all. Replay with: make soak SEED={seed} TURNS={turn_count}")
    figures = {
        "turns": turns,
        "faults": faults.total(),
        "violations": violations,
        "failed_seeds": failed_seeds,
        "seeds": len(seeds),
        "places_killed": len(killed_call_sites),
        "cpu_seconds": round(sum(os.times()[:4])),
        "deeds": {name: feature_counts[name] for name in ("booked", "moved", "cancelled", "opted out")},
        "features": feature_counts,
        "unexercised": [name for name, count in feature_counts.items() if not count],
        "by_fault": dict(faults.most_common()),
    }
    print(json.dumps(figures))
    return 1 if violations else 0


def _parse_arguments(arguments):
    parser = argparse.ArgumentParser(prog="soak", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--turns", type=int, default=20_000, help="the minimum number of turns to commit under faults")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1, help="the number of seeds to run at once")
    parser.add_argument("--moto", action="store_true", help="keep the tables in moto, which is slower")
    options = parser.parse_args(arguments)
    for name in ("turns", "jobs"):
        if getattr(options, name) < 1:
            parser.error(f"--{name} must be at least 1")
    return options


def _run_seeds(seeds, turn_counts, options):
    """Yield the result of each of `seeds`, in order."""
    run_seed, process_count = partial(run_without_evidence, on_moto=options.moto), min(options.jobs, len(seeds))
    if process_count == 1:
        yield from map(run_seed, seeds, turn_counts)
        return
    with ProcessPoolExecutor(process_count, multiprocessing.get_context("spawn"), block_external_hosts) as pool:
        yield from pool.map(run_seed, seeds, turn_counts)


def _print_progress(line):
    print(line, file=sys.stderr, flush=True)


if __name__ == "__main__":
    block_external_hosts()
    sys.exit(main())
