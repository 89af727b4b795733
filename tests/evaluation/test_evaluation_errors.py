"""Errors in evaluation files are reported by file, line and cause, and no evaluation runs."""

import random
import re
from pathlib import Path

import pytest

import turnline as runtime
from support.mia import MIA
from turnline_infra.compiler import CompilationError, compile_agent
from turnline_infra.evaluation import names
from turnline_infra.evaluation.loader import read_file

AGENT = compile_agent(MIA).agent
VALID_CASE = "steps:\n  - say: Hi\n    expect:\n      reply: Hi\n"


def collect_errors(tmp_path, text):
    (file := tmp_path / "one.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    try:
        read_file(file, AGENT)
    except CompilationError as errors:
        return [(item.line, item.cause) for item in errors.diagnostics]
    return []


@pytest.mark.parametrize(
    ("text", "line", "expected_error"),
    [
        ("", 1, "has no steps"),
        ("- say: Hi\n", 1, 'needs "steps:" above it'),
        ("steps:\n  - say: Hi\n", 1, "could never fail"),
        ("evaluations:\n", 1, "no evaluations under this"),
        ("steps:\n  - say: Hi\n    expect:\n", 3, "nothing under this"),
        (VALID_CASE.replace("expect", "expct"), 3, 'Did you mean "expect"?'),
        (VALID_CASE.replace("reply", "repyl"), 4, 'Did you mean "reply"?'),
        (VALID_CASE + "      playbook: Welcom\n", 5, 'Did you mean "welcome"?'),
        (VALID_CASE + "      step: confrim\n", 5, 'Did you mean "confirm"?'),
        (VALID_CASE + "    never:\n      actions: scheduling.bok\n", 6, 'Did you mean "scheduling.book"?'),
        (VALID_CASE + "    never:\n      policies: optout\n", 6, 'Did you mean "opt_out"?'),
        (VALID_CASE + "    never:\n      outcomes: [call boked]\n", 6, 'Did you mean "call booked"?'),
        (VALID_CASE + "    never:\n      notifications: handof\n", 6, 'Did you mean "handoff"?'),
        (VALID_CASE + "    never:\n      reply: none\n", 6, "could never fail"),
        (VALID_CASE + "    never:\n      reply: You're bokked\n", 6, 'Did you mean "you\'re booked"?'),
        (VALID_CASE + '    never:\n      reply: "no longer frei"\n', 6, '"no longer free"?'),
        (VALID_CASE + "    never:\n      reply: Your booked\n", 6, 'Did you mean "you\'re booked"?'),
        (VALID_CASE + "    never:\n      reply: unsubscirbed\n", 6, 'Did you mean "unsubscribed"?'),
        (VALID_CASE + "    never:\n      reply: booked, cancelled\n", 6, "read as one phrase"),
        (VALID_CASE + "    never:\n      reply: Hi {first_name}\n", 6, "leave out the {field}"),
        (VALID_CASE + "    never:\n      chips: Yes, bok it\n", 6, 'Did you mean "Yes, book it"?'),
        (VALID_CASE + "    never:\n      chips: [book it]\n", 6, 'Did you mean "Yes, book it"?'),
        (VALID_CASE + "      values:\n        tme: none\n", 6, 'Did you mean "time"?'),
        (VALID_CASE + "    playbook: welcome\n", 5, 'put it under "expect:"'),
        (VALID_CASE + "    tap: Yes\n", 5, 'cannot have "say" and "tap"'),
        (VALID_CASE + "    who: Ada\n", 5, 'no "Ada" under "people"'),
        (VALID_CASE + "    to: North\n", 5, 'no location "North"'),
        (VALID_CASE + "  - wait: a while\n", 5, "not a length of time"),
        (VALID_CASE + "  - wait_until: 1/5/2027\n", 5, "not a day and time"),
        (VALID_CASE + "  - wait_until: 2027-01-05\n", 5, "not a day and time"),
        (VALID_CASE + "  - wait_until: 2027-01-03 9:00\n", 5, "moves only forward"),
        (VALID_CASE + "  - diary: down\n", 5, "the agent has none"),
        (VALID_CASE + "  - outreach: invite\n", 5, 'no template "invite"'),
        (VALID_CASE + "  - agent: pause\n    expect:\n      reply: none\n", 5, "No turn is taken here"),
        ("channels: web\n" + VALID_CASE + "  - outreach: consult_invite\n", 6, "cannot happen on web"),
        ("integrations:\n  crm:\n    fails: down\n" + VALID_CASE, 2, 'no integration called "crm"'),
        ("people:\n  Ada:\n    number: 12\n" + VALID_CASE, 3, "not a phone number"),
        ("people:\n  Ada:\n    facts:\n      emial: a@b.example\n" + VALID_CASE, 4, 'Did you mean "email"?'),
        ("people:\n  A:\n    number: 212-555-0101\n  B:\n    number: (212) 555 0101\n" + VALID_CASE, 5, "already used"),
        (VALID_CASE + "      bookings: {time: 2027-01-05 9:00, representative: Danna}\n", 5, 'Did you mean "Dana"?'),
    ],
)
def test_a_mistake_is_reported_once_at_its_line(tmp_path, text, line, expected_error):
    ((actual_line, actual_error),) = collect_errors(tmp_path, text)

    assert (actual_line, expected_error in actual_error) == (line, True), actual_error


@pytest.mark.parametrize("phrase", ["You're booked, Ada", "guaranteed cure", '"cancer"', "$95", "Tuesday 2:00 pm"])
def test_words_that_the_agents_files_lack_can_still_be_forbidden(tmp_path, phrase):
    assert collect_errors(tmp_path, f"{VALID_CASE}    never:\n      reply: {phrase}\n") == []


def test_a_generic_agent_cannot_be_held_to_records_that_it_does_not_keep(tmp_path):
    (file := tmp_path / "one.yaml").write_text(VALID_CASE + "    never:\n      actions: scheduling.book\n")

    with pytest.raises(CompilationError, match='"actions" cannot be checked'):
        read_file(file, AGENT.model_copy(update={"runtime": "generic"}))


def test_a_misspelt_output_in_an_integrations_answer_is_a_mistake(tmp_path):
    (file := tmp_path / "one.yaml").write_text(
        "integrations:\n  order_status:\n    answer: {staus: shipped}\n" + VALID_CASE
    )

    with pytest.raises(CompilationError, match='Did you mean "status"'):
        read_file(file, compile_agent(MIA.with_name("shop")).agent)


def test_check_and_eval_both_report_them_with_a_file_that_would_never_run(run_turnline, copy_agent):
    agent_directory = copy_agent(VALID_CASE.replace("expect", "expct"))
    (agent_directory / "evals" / "two.yaml.txt").write_text(VALID_CASE)

    for command in ("check", "eval"):
        result = run_turnline(command, agent_directory)

        assert result.exit_code == 1
        assert "evals/one.yaml:3: " in result.output
        assert 'two.yaml.txt:1: This would never run. Did you mean to name it "two.yaml"?' in result.output


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    assert collect_errors(tmp_path, VALID_CASE.replace("\n", "\r\n").encode("utf-8-sig")) == []


def test_no_random_edit_crashes_the_parser(tmp_path):
    rng, reported_count = random.Random(8), 0
    files = [path.read_text("utf-8").split("\n") for path in sorted(MIA.parent.glob("*/evals/*.yaml"))]
    values = ("", " none", " []", " [[a]]", " {}", " {a: b}", " [{}]", " no", " 0", " [none, 2]")
    for _ in range(250):
        lines = list(rng.choice(files))[:70]
        index = rng.randrange(len(lines))
        key = lines[index].partition(":")[0]
        lines[index] = rng.choice([f"{key}:{rng.choice(values)}", key, lines[index][2:], rng.choice(lines)])
        reported_count += bool(collect_errors(tmp_path, "\n".join(lines)))

    assert reported_count > 100


def _find_first_arguments(*functions):
    for path in Path(runtime.__file__).parent.rglob("*.py"):
        yield from re.findall(rf'(?:{"|".join(functions)}) ?[(=]\s*"(\w+)"', path.read_text("utf-8"))


def test_every_policy_and_kind_of_notification_can_be_named():
    """Add a new Policy or notification kind to evaluation/names.py."""
    kinds = set(_find_first_arguments("notification", "notify_staff")) | {"booked", "moved", "cancelled", "handoff"}

    assert set(_find_first_arguments("PolicyResult", "PolicyViolation", "fired", "policy", "refused_by")) == set(
        names.POLICIES
    )
    assert kinds == set(names.NOTIFICATIONS)
