"""Words about time that the grammar cannot parse, and dates that do not exist."""

import pytest
from pydantic import TypeAdapter

from support.replies import MONDAY, PROPOSED, load_replies
from turnline.conversation.time_constraint import TimeConstraint
from turnline.language.analysis import ConfirmationAnswer
from turnline.language.en.confirmation import parse_confirmation
from turnline.language.en.time_parser import parse_time_constraint


@pytest.mark.parametrize("anchor", [None, PROPOSED])
def test_an_unparsed_word_about_time_is_reported(anchor):
    constraints = {text: parse_time_constraint(text, MONDAY, anchor) for text in load_replies("unparsed_time")}

    assert [text for text, each in constraints.items() if each.sure or not each.has_unparsed_time] == []


def test_a_service_a_duration_or_a_side_question_is_not_reported():
    constraints = {text: parse_time_constraint(text, MONDAY) for text in load_replies("ordinary_words")}

    assert [text for text, each in constraints.items() if each.has_unparsed_time or not each.requests_time] == []


@pytest.mark.parametrize("text", ["that day at 3", "same time Friday", "later on Friday", "at 2, 3 weeks later"])
def test_a_relative_phrase_is_unparsed_only_without_an_anchor(text):
    assert [parse_time_constraint(text, MONDAY, anchor).has_unparsed_time for anchor in (None, PROPOSED)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    "text",
    ["feb 30 at 2pm", "31st of April", "2/30 at 2", "feb 29", "2027-02-30 14:00", "a week from june 31", "Tue Feb 30"],
)
def test_an_invalid_date_is_a_problem(text):
    constraint = parse_time_constraint(text, MONDAY)

    assert (constraint.found, constraint.problem, constraint.date, constraint.time) == (
        True,
        "invalid_date",
        None,
        None,
    )


def test_february_29_is_valid_in_a_leap_year():
    assert str(parse_time_constraint("feb 29 2028", MONDAY).date) == "2028-02-29"


@pytest.mark.parametrize(
    "rest",
    [
        *("feb 30", "tuesday feb 30 at 2", "a week tomorrow", "tomorrow week", "in a fortnight", "1 hour before 2"),
        *("last slot", "first thing", "tuesday after easter", "tuesday a week from any tuesday", "not too late"),
    ],
)
def test_a_yes_with_another_time_is_not_a_sure_yes(rest):
    answer = parse_confirmation(f"yes {rest}", MONDAY, proposed=PROPOSED, representative="Dana")

    assert answer != ConfirmationAnswer("yes", sure=True)


def test_a_constraint_stored_without_the_optional_fields_loads():
    adapter, constraint = TypeAdapter(TimeConstraint), parse_time_constraint("tomorrow at 2", MONDAY)
    stored = adapter.dump_python(constraint, mode="json", exclude={"has_unparsed_time", "prefers_latest"})

    assert adapter.validate_python(stored) == constraint
