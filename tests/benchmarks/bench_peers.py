"""The reference conversation on Turnline and on its peers, side by side. See docs/internals/performance.md."""

import json
import sys
from pathlib import Path
from statistics import mean, median

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.side_by_side.ours import open_turnline
from benchmarks.side_by_side.runs import run_cold, run_warm, warm_up
from benchmarks.side_by_side.theirs import ONE_CALL, open_peers
from benchmarks.tables import print_functions, print_table
from support.reference import REFERENCE

REPLY_CAUSES = ("model", "hops", "requests", "cpu")
WARM_CONVERSATIONS, COLD_CONVERSATIONS = 30, 2


def _compute_figures(side, warm, cold):
    counted_ms, total_ms = [turn.sum_cpu_ms(side.counted) for turn in warm], [turn.ms.total() for turn in warm]
    conversations = [warm[index : index + len(REFERENCE)] for index in range(0, len(warm), len(REFERENCE))]
    slowest = [max(turn.ms.values()) for turn in cold]
    return {
        "model_calls": max(sum(len(turn.prompts) for turn in conversation) for conversation in conversations),
        "prompt_chars": max(sum(sum(turn.prompts) for turn in conversation) for conversation in conversations),
        "reply_time_ms": mean(turn.reply_ms.total() for turn in warm),
        "cpu_median_ms": median(counted_ms),
        "cpu_mean_ms": mean(counted_ms),
        "whole_path_median_ms": median(total_ms),
        "whole_path_mean_ms": mean(total_ms),
        "cold_slowest_function_ms": mean(slowest),
        "cold_worst_message_ms": max(mean(slowest[index :: len(REFERENCE)]) for index in range(len(REFERENCE))),
        "cold_five_stages_ms": mean(turn.sum_cpu_ms(side.counted) for turn in cold),
        "cold_whole_chain_ms": mean(turn.ms.total() for turn in cold),
        "aws_requests": mean(turn.requests for turn in warm),
        "round_trips": max(turn.round_trips for turn in warm + cold),
        "bytes_written": round(mean(turn.bytes_written for turn in warm)),
    }


def _compare_with_peers(figures):
    """Print `figures`, and return the ratio of each of Turnline's to the best framework's."""
    turnline, *peers = (name for name in figures if name != ONE_CALL)
    ratios, rows = {}, []
    for name, turnline_result in figures[turnline].items():
        best = min(peers, key=lambda peer: figures[peer][name])
        ratios[name] = round(turnline_result / figures[best][name], 3)
        leader = turnline if turnline_result < figures[best][name] else best
        rows.append(
            [name, *(round(side_figures[name], 1) for side_figures in figures.values()), f"{ratios[name]:.2f}x", leader]
        )
    print_table("Side by side", ["", *figures, "Over the best framework", "Ahead"], rows)
    return ratios


def run_benchmark() -> dict:
    with open_turnline() as turnline, open_peers() as peers:
        sides = [turnline, *peers]
        warm_up(sides)
        warm, cold = run_warm(sides, WARM_CONVERSATIONS), run_cold(sides, COLD_CONVERSATIONS)
    print_functions("Turnline's CPU ms, warm", warm[turnline])
    print_functions("Turnline's CPU ms, cold", cold[turnline])
    figures = {side.name: _compute_figures(side, warm[side], cold[side]) for side in sides}
    ratios, turnline_result = _compare_with_peers(figures), figures[turnline.name]
    return {
        "model_calls": turnline_result["model_calls"],
        "prompt_chars": turnline_result["prompt_chars"],
        "reply_time_ratio": ratios["reply_time_ms"],
        "reply_time_over_one_call": round(turnline_result["reply_time_ms"] / figures[ONE_CALL]["reply_time_ms"], 3),
        "reply_ms_by_cause": {
            side.name: {cause: round(mean(turn.reply_ms[cause] for turn in warm[side]), 1) for cause in REPLY_CAUSES}
            for side in sides
        },
        "aws_requests": round(turnline_result["aws_requests"], 2),
        "cpu_ratio": max(ratios["cpu_median_ms"], ratios["cpu_mean_ms"]),
        "whole_path_cpu_ratio": max(ratios["whole_path_median_ms"], ratios["whole_path_mean_ms"]),
        "cold_ratio": ratios["cold_slowest_function_ms"],
        "cold_chain_ratio": ratios["cold_whole_chain_ms"],
        "round_trips": turnline_result["round_trips"],
        "sides": {
            side: {name: round(value, 2) for name, value in side_figures.items()}
            for side, side_figures in figures.items()
        },
    }


if __name__ == "__main__":
    print(json.dumps(run_benchmark()))
