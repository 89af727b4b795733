"""Whether a turn costs more when its conversation is long."""

import json
import sys
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.side_by_side.ours import open_turnline
from support.reference import REFERENCE

LONG_TURN_COUNT = 2000
WINDOW_COUNT = 20


def _measure_growth(side):
    """Compare windows of six reference turns: turns 7 to 12 of a new person, and the next six after LONG_TURN_COUNT.

    The two alternate, so that machine load affects both equally.
    """
    returning_person = side.create_person()
    for _ in range(LONG_TURN_COUNT // len(REFERENCE)):
        list(side.run_conversation(returning_person))
    early, late = [], []
    for _ in range(WINDOW_COUNT):
        list(side.run_conversation(new_person := side.create_person()))
        early.append(_measure_window(side, new_person))
        late.append(_measure_window(side, returning_person))
    return {
        name: {
            "turn_10": round(median(window[name] for window in early), 2),
            f"turn_{LONG_TURN_COUNT}": round(median(window[name] for window in late), 2),
            "ratio": round(median(after[name] / before[name] for before, after in zip(early, late, strict=True)), 3),
        }
        for name in early[0]
    }


def _measure_window(side, person):
    turns = list(side.run_conversation(person))
    prompts = [size for turn in turns for size in turn.prompts]
    return {
        "cpu_ms": sum(turn.sum_cpu_ms(side.counted) for turn in turns) / len(turns),
        "bytes_written": sum(turn.bytes_written for turn in turns) / len(turns),
        "prompt_chars": sum(prompts) / len(prompts),
    }


def run_benchmark() -> dict:
    with open_turnline() as side:
        figures = _measure_growth(side)
    return {"growth": max(figure["ratio"] for figure in figures.values()), **figures}


if __name__ == "__main__":
    print(json.dumps(run_benchmark()))
