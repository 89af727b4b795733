"""What the time step proposes, and when it asks instead."""

from datetime import timedelta

import pytest

from support.conversations import book_consultation, get_reply_text, reach_confirmation, reach_times

UNCLEAR = "I'm not sure which day or time you mean."


def get_proposal(turn):
    return turn.flow.values["time"][5:16] if turn.flow.step == "confirm" else None


@pytest.mark.parametrize(
    ("message_text", "expected_start"),
    [
        ("a week tomorrow at 11", "01-12T11:00"),
        ("Thursday 1 hour before 3", "01-07T14:00"),
        ("not Monday, and only after 3", "01-05T15:00"),
        ("any day but monday after 3", "01-05T15:00"),
        ("first thing friday", "01-08T10:00"),
        ("last slot on friday", "01-08T17:30"),
        ("as late as possible tomorrow with Dana", "01-05T16:30"),
        ("tuesday at 2 for my acne", "01-05T14:00"),
    ],
)
def test_the_requested_time_is_proposed(chat, message_text, expected_start):
    reach_times(chat)

    assert get_proposal(chat.say(message_text)) == expected_start


def test_the_last_slot_is_on_the_proposed_day(chat):
    reach_confirmation(chat, "Friday at 2")

    assert get_proposal(chat.say("as late as possible")) == "01-08T17:30"


@pytest.mark.parametrize("reach_step", [reach_times, reach_confirmation])
@pytest.mark.parametrize(
    ("message_text", "expected_line"),
    [("feb 30 at 2pm", "That date doesn't exist."), ("at 3 on payday", UNCLEAR), ("friday after my shift", UNCLEAR)],
)
def test_an_invalid_or_unparsed_time_is_asked_for_again(chat, reach_step, message_text, expected_line):
    reach_step(chat)
    turn = chat.say(message_text)

    assert (turn.flow.step, expected_line in get_reply_text(turn)) == ("time", True)
    assert get_proposal(chat.say("wednesday at 3")) == "01-06T15:00"


def test_an_unparsed_time_in_the_opening_message_is_not_proposed_later(chat):
    chat.say("I'd like to book a consultation at 2 on payday")
    turn = chat.say("Priya Shah")

    assert (turn.flow.step, UNCLEAR in get_reply_text(turn)) == ("time", True)


def test_a_move_to_an_unparsed_time_is_not_read_as_the_current_time(chat):
    book_consultation(chat)
    chat.say("I need to reschedule")

    assert UNCLEAR in get_reply_text(chat.say("at 2 the tuesday after easter"))


def test_a_rejected_representative_is_not_called_unavailable(chat):
    reach_confirmation(chat, "Tuesday at 2 with Dana")
    chat.say("not dana")
    turn = chat.say("next week")

    assert turn.flow.values["representative"] == "Sam"
    assert "Dana" not in get_reply_text(turn)


def test_tomorrow_counts_from_the_message_that_said_it(chat):
    chat.stack.clock.advance(timedelta(hours=12))
    assert chat.say("book tomorrow at 2").flow.step == "name"
    chat.stack.clock.advance(timedelta(hours=11))

    assert get_proposal(chat.say("Priya Shah")) == "01-05T14:00"
