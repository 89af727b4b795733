"""Accuracy and speed of the readers. docs/internals/understanding.md describes the data and each figure."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from time import process_time
from zoneinfo import ZoneInfo

from turnline.conversation.inputs import MAX_TEXT_LENGTH
from turnline.language.analysis import ConfirmationAnswer
from turnline.language.context import LanguageContext
from turnline.language.en.confirmation import parse_confirmation
from turnline.language.en.consent import parse_consent_request
from turnline.language.en.entities import parse_name
from turnline.language.en.time_parser import parse_time_constraint

MIA = Path(__file__).parents[2] / "layers/agents/mia"
MONDAY = LanguageContext(datetime(2027, 1, 4, 9, tzinfo=ZoneInfo("America/New_York")), representatives=("Dana", "Sam"))
READERS = {
    "when": lambda text: parse_time_constraint(text, MONDAY),
    "answer": lambda text: parse_confirmation(text, MONDAY),
    "consent": parse_consent_request,
    "name": parse_name,
}
FILES = ("when", "answer", "typed-replies", "mia-cases")
# No label marks replies that give only a day or time. This matches the others, which name a provider or refer to an
# earlier day.
EXTRA_CONTENT_PATTERN = re.compile(
    r"\b(dentist|dental|doc|dr|physician|salon|stylist|hair)|\b(that|same) (day|date)\b", re.IGNORECASE
)
BOUND_PATTERN = re.compile(r"\b(?<!day )(after|before)\b", re.IGNORECASE)
PATHOLOGICAL_UNITS = (
    "tuesday or ",
    "not 2pm, ",
    "1-",
    "please stop ",
    "do not want ",
    "yes ",
    "i am ",
    "a",
    "\u0301\u0316",
)
COLD_START_SCRIPT = """
import datetime, json, time
start = time.process_time()
from turnline.language import context
from turnline.language.en import choice, confirmation, consent, control_intents, datetime_format, entities
from turnline.language.en import time_mentions, time_parser
loaded = time.process_time()
monday = context.LanguageContext(datetime.datetime(2027, 1, 4, tzinfo=datetime.UTC))
time_parser.parse_time_constraint("hello", monday)
confirmation.parse_confirmation("hello", monday)
consent.parse_consent_request("hello")
print(json.dumps([loaded - start, time.process_time() - loaded]))
"""


def compute_percent(flags):
    flags = list(flags)
    return round(100 * sum(flags) / len(flags), 2)


def measure_mean_ms(read, texts):
    """Return the mean CPU milliseconds that `read` takes on `texts`, after the grammar is compiled."""
    read("hello")
    start = process_time()
    for text in texts:
        read(text)
    return 1000 * (process_time() - start) / len(texts)


def measure_cold_start():
    """Measure import and first use in a new process, with cached bytecode as in a layer. The first run writes it."""
    with tempfile.TemporaryDirectory() as cache:
        env = {**os.environ, "PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        runs = [
            json.loads(subprocess.check_output([sys.executable, "-c", COLD_START_SCRIPT], env=env)) for _ in range(4)
        ]
    loading, compiling = (round(1000 * min(samples)) for samples in zip(*runs[1:], strict=True))
    return {"import_ms": loading, "first_use_ms": compiling}


def measure_scaling():
    """Return the worst-case timings on pathological texts.

    In linear time, the per-character ratio at 8x length is 1.
    """
    ratios, longest = [], 0
    for read in READERS.values():
        for unit in PATHOLOGICAL_UNITS:
            text = unit * (MAX_TEXT_LENGTH // len(unit))
            short, long = (min(measure_mean_ms(read, texts) for _ in range(2)) for texts in ([text] * 8, [text * 8]))
            longest = max(longest, short)
            if long > 40:  # Shorter times are too close to the CPU clock's resolution.
                ratios.append(long / 8 / short)
    return {"longest_message_ms": round(longest), "cost_of_a_character_at_8x_length": round(max(ratios), 2)}


def measure_accuracy(time_rows, answers):
    def is_exact(row, when):
        return (when.date and str(when.date), when.time and f"{when.time:%H:%M}") == (row["date"], row["time"])

    def build_context(row):
        return LanguageContext(datetime.fromisoformat(row["today"]).replace(tzinfo=UTC))

    read = [(row, parse_time_constraint(row["text"], build_context(row))) for row in time_rows]
    wrong = [when.sure and not is_exact(row, when) for row, when in read]
    answered = [(row, parse_confirmation(row["text"], build_context(time_rows[0]))) for row in answers]
    plain = [answer for row, answer in answered if row["label"] == "yes" and not row["also_asks"]]
    taken_as_yes = [row for row, answer in answered if answer == ConfirmationAnswer("yes", sure=True)]
    return {
        "when_exact_percent": compute_percent(is_exact(row, when) for row, when in read),
        "when_sure_and_wrong_percent": compute_percent(wrong),
        # The labels give "after 4 pm" the time 16:00, whereas the reader returns no time for a range.
        "when_sure_and_wrong_without_bounds_percent": compute_percent(
            is_wrong for is_wrong, row in zip(wrong, time_rows, strict=True) if not BOUND_PATTERN.search(row["text"])
        ),
        "when_sure_percent": compute_percent(when.sure for _, when in read),
        "sure_of_only_a_day_or_time_percent": compute_percent(
            when.sure for row, when in read if not EXTRA_CONTENT_PATTERN.search(row["text"])
        ),
        "answer_sure_and_wrong_percent": compute_percent(
            answer.sure and answer.answer != row["label"] for row, answer in answered
        ),
        "sure_of_plain_yes_percent": compute_percent(
            answer == ConfirmationAnswer("yes", sure=True) for answer in plain
        ),
        "sure_of_yes_labelled_no_or_change": sum(row["label"] != "yes" for row in taken_as_yes),
        "sure_of_yes_labelled_as_also_asking": sum(row["also_asks"] for row in taken_as_yes),
    }


def run_case(case):
    """Run `case` on a new local stack, and return (passed, booked wrongly, missed an opt-out)."""
    from turnline_infra.local.chat import Chat
    from turnline_infra.local.stack import LocalStack

    with LocalStack(MIA, now=MONDAY.now) as stack:
        chat = Chat(stack, channel="sms")
        steps = {"any": 0, "time": 2, "confirm": 3}[case["asked"]]
        for text in ("I'd like to book a consultation", "Alex Rivera", "Tuesday at 2 with Dana")[:steps]:
            flow = chat.say(text).flow
        assert not steps or flow.step == case["asked"], f"The {case['asked']} step was not reached."
        turn = chat.say(case["text"])
    booked, opted_out = "call booked" in turn.outcomes, any(policy.name == "opt_out" for policy in turn.policies)
    proposed = turn.flow.values["time"][:16] if turn.flow and turn.flow.step == "confirm" else None
    is_correct = (booked, opted_out) == (case.get("books", False), case.get("opts_out", False))
    is_correct &= turn.status != "failed" and ("proposes" not in case or proposed in (case["proposes"] or [None]))
    return is_correct, booked and not case.get("books"), case.get("opts_out", False) and not opted_out


def measure_conversations(cases):
    is_correct, wrong_bookings, missed_opt_outs = zip(*map(run_case, cases), strict=True)
    return {
        "mia_cases_percent": compute_percent(is_correct),
        "mia_failed_lines": [line for line, passed in enumerate(is_correct, 1) if not passed],
        "mia_wrong_bookings": sum(wrong_bookings),
        "mia_missed_opt_outs": sum(missed_opt_outs),
    }


def measure_labelled_data(data):
    time_rows, answers, typed, cases = (
        [json.loads(line) for line in (data / f"{name}.jsonl").read_text("utf-8").splitlines()] for name in FILES
    )
    texts = [row["text"] for row in time_rows + answers + typed]
    return {
        **{f"{name}_ms": round(measure_mean_ms(read, texts), 3) for name, read in READERS.items()},
        **measure_accuracy(time_rows, answers),
        "false_consent_words": sum(parse_consent_request(text) is not None for text in texts),
        **measure_conversations(cases),
    }


def run_benchmark(data: Path | None = None) -> dict:
    directory = data or os.environ.get("TURNLINE_REPLIES")
    if directory and all((Path(directory) / f"{name}.jsonl").is_file() for name in FILES):
        figures = measure_labelled_data(Path(directory))
    else:
        expected_files = ", ".join(f"{name}.jsonl" for name in FILES)
        print(
            f"Skipping the readers' accuracy: set TURNLINE_REPLIES to a directory with {expected_files}.",
            file=sys.stderr,
        )
        figures = {}
    return {
        f"readers_{name}": value for name, value in {**figures, **measure_cold_start(), **measure_scaling()}.items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the directory of labelled replies; by default, TURNLINE_REPLIES")
    print(json.dumps(run_benchmark(parser.parse_args().data)))
