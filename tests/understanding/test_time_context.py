"""A day or an hour is read in the context of the earlier messages. The clock is at Monday, January 4."""

from datetime import timedelta

import pytest

from support.conversations import book_consultation, get_reply_text, reach_confirmation
from support.mia import MONDAY


def say_all(chat, *texts):
    return [chat.say(text) for text in texts][-1]


def get_proposed_start(record):
    return record.flow.values["time"][5:16]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("10am", "01-11T10:00"),
        ("monday at 2", "01-11T14:00"),
        ("wednesday", "01-13T09:00"),
        ("friday at 2", "01-15T14:00"),
        ("el miércoles a las 2", "01-13T14:00"),
        ("tomorrow at 2", "01-05T14:00"),
        ("this wednesday at 2", "01-06T14:00"),
        ("the 6th at 2", "01-06T14:00"),
    ],
)
def test_a_bare_weekday_or_hour_is_in_the_offered_week(chat, text, expected):
    assert get_proposed_start(say_all(chat, "book a consultation next week", "Jo Park", text)) == expected


@pytest.mark.parametrize(
    ("proposed", "text", "expected"),
    [("jan 13 at 2", "thursday instead", "01-14T14:00"), ("jan 11 at 2", "friday instead", "01-08T14:00")],
)
def test_a_corrected_weekday_is_near_the_proposed_time(chat, proposed, text, expected):
    reach_confirmation(chat, proposed)

    assert get_proposed_start(chat.say(text)) == expected


@pytest.mark.parametrize(("text", "expected"), [("10am", "01-12T10:00"), ("same time wednesday", "01-13T14:00")])
def test_a_move_to_next_week_offers_times_and_stays_in_that_week(chat, text, expected):
    book_consultation(chat, "Thursday at 2 with Dana")

    assert chat.say("can i move it to next week").flow.step == "time"
    assert get_proposed_start(chat.say(text)) == expected


def test_an_hour_after_a_contradiction_is_on_one_of_its_days(chat):
    assert get_proposed_start(say_all(chat, "book a consultation", "Jo Park", "thursday the 8th", "10am")) == (
        "01-07T10:00"
    )


def test_a_day_in_a_statement_does_not_contradict_the_requested_day(chat):
    record = say_all(chat, "I got called for jury duty Thursday. Can I book a consultation Monday the 11th?", "Jo Park")

    assert {chip[:10] for chip in record.sent[-1].chips} == {"Mon Jan 11"}


UNCLEAR_REQUEST = "my wedding photos are coming up, thursday at 2"


@pytest.mark.parametrize("answer", ["Book a call", "book a consultation"])
def test_the_answer_to_which_playbook_keeps_the_first_messages_time(chat, answer):
    assert "Which of these" in get_reply_text(chat.say(UNCLEAR_REQUEST))

    assert get_proposed_start(say_all(chat, answer, "Jo Park")) == "01-07T14:00"


def test_the_first_messages_time_is_dropped_on_a_later_date(chat):
    assert "Which of these" in get_reply_text(chat.say(UNCLEAR_REQUEST))
    chat.stack.pass_time(MONDAY + timedelta(days=1))

    assert say_all(chat, "book a consultation", "Jo Park").flow.step == "time"
