"""Turnline's performance and accuracy targets, grouped by report table."""

from operator import ge, le, lt
from typing import NamedTuple

_BOUNDS = {"at most": le, "at least": ge, "under": lt}


class Target(NamedTuple):
    description: str
    benchmark: str
    key: str
    bound: str | None = None
    """None for a figure that is reported without a target."""
    limit: float | None = None

    def get_value(self, results):
        return results.get(self.benchmark, {}).get(self.key)

    def get_verdict(self, results):
        if (value := self.get_value(results)) is None:
            return "not measured"
        if not self.bound:
            return ""
        return "met" if _BOUNDS[self.bound](value, self.limit) else "MISSED"


def _make_reader_target(description, key, bound, limit):
    return Target(description, "readers", f"readers_{key}", bound, limit)


READERS = (
    _make_reader_target("Date and time exact, %", "when_exact_percent", "at least", 98),
    _make_reader_target("Sure of a time, and wrong, %", "when_sure_and_wrong_percent", "at most", 0.2),
    _make_reader_target("Sure of an answer, and wrong, %", "answer_sure_and_wrong_percent", "at most", 0.2),
    _make_reader_target("Sure of only a day or time, %", "sure_of_only_a_day_or_time_percent", "at least", 80),
    _make_reader_target("Sure of a plain yes, %", "sure_of_plain_yes_percent", "at least", 85),
    _make_reader_target("Sure of yes when it was not", "sure_of_yes_labelled_no_or_change", "at most", 0),
    _make_reader_target("Mia's cases right, %", "mia_cases_percent", "at least", 95),
    _make_reader_target("Wrong bookings", "mia_wrong_bookings", "at most", 0),
    _make_reader_target("Missed opt-outs", "mia_missed_opt_outs", "at most", 0),
    _make_reader_target("Reading a time, ms", "when_ms", "under", 0.3),
    _make_reader_target("Reading an answer, ms", "answer_ms", "under", 0.3),
)
UNDERSTANDING = (
    Target("Scenarios: success, %", "scenarios", "success_percent", "at least", 92),
    Target("Scenarios: harmful", "scenarios", "harmful_count", "at most", 0),
    Target("Their turns that need a decider, %", "scenarios", "decider_percent", "at most", 35),
    Target("HINT3 score", "understanding", "hint3_score", "at least", 66),
    Target("BANKING77, ten examples, %", "understanding", "banking77_percent", "at least", 80),
    Target("Off-topic messages acted on, %", "understanding", "off_topic_percent", "at most", 3),
    Target("FAQ paraphrases right, %", "understanding", "faq_right_percent", "at least", 65),
    Target("FAQ paraphrases wrong, %", "understanding", "faq_wrong_percent", "at most", 10),
    _make_reader_target("A sure yes that is false", "sure_of_yes_labelled_no_or_change", "at most", 0),
    Target("Analysis and routing, median ms", "understanding", "routing_median_ms", "at most", 10),
    Target("Analysis and routing, 95th percentile ms", "understanding", "routing_p95_ms"),
    Target("A search of 10,000 rows, median ms", "knowledge", "knowledge_search_median_ms", "at most", 25),
    Target("Compiling those rows: first, s", "knowledge", "knowledge_first_compile_s"),
    Target("Compiling those rows: cached, s", "knowledge", "knowledge_cached_compile_s"),
    Target("From `turnline chat` to its first reply, s", "startup", "chat_first_reply_s", "at most", 2),
    Target("`turnline check` on an unchanged agent, s", "startup", "check_unchanged_s", "at most", 1),
)
SPANISH = (
    Target("Scenarios: success, %", "spanish", "success_percent", "at least", 85),
    Target("Scenarios: harmful", "spanish", "harmful_count", "at most", 0),
    Target("Dates right, %", "spanish", "dates_percent", "at least", 80),
    Target("Reading a time and an answer, ms", "spanish", "reading_ms"),
)
SCHEDULING = (
    Target(
        "The slowest turn with 50 representatives over 120 days, CPU ms",
        "scheduling",
        "slowest_turn_ms",
        "at most",
        200,
    ),
)
TURN = (
    Target("Model calls", "peers", "model_calls", "at most", 1),
    Target("Prompt characters", "peers", "prompt_chars", "at most", 6200),
    Target("Time to reply, over the best framework's", "peers", "reply_time_ratio", "at most", 0.2),
    Target("AWS requests a turn", "peers", "aws_requests", "at most", 7),
    Target("DynamoDB write units a turn", "cost", "write_units", "at most", 20),
    Target("CPU of the whole path, over the best framework's", "peers", "whole_path_cpu_ratio", "at most", 1.5),
    Target("USD a turn", "cost", "usd_per_turn", "at most", 0.00008),
    Target("Turn 2,000 over turn 10", "growth", "growth", "at most", 1.2),
    Target("DynamoDB round trips before the reply", "peers", "round_trips", "at most", 5),
)
TABLES = {
    "readers": ("Targets: the readers", READERS),
    "understanding": ("Targets: understanding", UNDERSTANDING),
    "spanish": ("Targets: Spanish", SPANISH),
    "scheduling": ("Targets: Scheduling", SCHEDULING),
    "turn": ("Targets: the reference conversation", TURN),
}
