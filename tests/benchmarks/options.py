"""The environment variables that locate the benchmarks' labelled data and reduce their sizes."""

import os
import random
import sys
from pathlib import Path

LIMIT_VARIABLE = "TURNLINE_BENCH_LIMIT"


def get_limit():
    """Return the maximum number of messages, scenarios or rows per set, or None for the full size."""
    if not (text := os.environ.get(LIMIT_VARIABLE)):
        return None
    if not text.isdecimal() or int(text) < 10:
        sys.exit(f"{LIMIT_VARIABLE} must be an integer of at least 10, but is {text!r}.")
    return int(text)


def sample_items(items):
    """Return a seeded sample of `items` within the limit, or all of them if there is none."""
    limit = get_limit()
    return random.Random(1).sample(items, limit) if limit and limit < len(items) else items


def find_directory(variable, *required_names):
    """Return the directory in the environment `variable` if it has `required_names`. Otherwise, say so on stderr."""
    directory = os.environ.get(variable)
    if directory and all(Path(directory, name).exists() for name in required_names):
        return Path(directory)
    print(f"Not measured: set {variable} to a directory with {', '.join(required_names)}.", file=sys.stderr)
    return None
