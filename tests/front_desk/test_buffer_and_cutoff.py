"""`buffer` and `change_cutoff`. The clock starts at Monday, January 4, 10:00."""

from datetime import timedelta

import pytest

from support.conversations import (
    book_consultation,
    get_reply_text,
    list_booked_times,
    list_notification_kinds,
    reach_confirmation,
    reach_times,
)
from support.mia import MIA, MONDAY
from turnline_infra.compiler import CompilationError, compile_agent
from turnline_infra.local.chat import Chat

OTHER_NUMBER = "+12125550177"
TUESDAY_2PM = MONDAY.replace(hour=14) + timedelta(days=1)


@pytest.fixture
def edit_scheduling(edit_agent):
    def add_settings(*lines):
        settings = "".join(f"    {line}\n" for line in lines)
        return edit_agent(
            MIA, {"agent.yaml": lambda text: text.replace("  scheduling:\n", f"  scheduling:\n{settings}")}
        )

    return add_settings


@pytest.fixture
def open_chat(open_stack, edit_scheduling):
    return lambda *lines: Chat(open_stack(edit_scheduling(*lines)))


def list_free_hours(chat, *hours):
    """Return those of `hours` on Tuesday at which another person can book Dana."""
    reach_times(stranger := chat.with_(OTHER_NUMBER))
    records = {hour: stranger.say(f"Tuesday at {hour} with Dana") for hour in hours}
    return [hour for hour, record in records.items() if record.flow.step == "confirm"]


HOURS = ("2:00", "2:30", "3:00", "3:30", "4:00")


@pytest.mark.parametrize(
    ("buffer", "expected"), [("0 minutes", ["2:00", "2:30", "3:30", "4:00"]), ("10 minutes", ["2:00", "4:00"])]
)
def test_a_buffer_separates_a_booking_from_those_before_and_after(open_chat, buffer, expected):
    book_consultation(chat := open_chat(f"buffer: {buffer}"), "Tuesday at 3 with Dana")

    assert list_free_hours(chat, *HOURS) == expected


def test_a_cancellation_releases_the_buffer(open_chat):
    book_consultation(chat := open_chat("buffer: 10 minutes"), "Tuesday at 3 with Dana")
    chat.say("cancel my appointment")
    chat.say("yes")

    assert list_free_hours(chat, *HOURS) == list(HOURS)


def test_a_booking_can_move_into_its_own_buffer(open_chat):
    book_consultation(chat := open_chat("buffer: 10 minutes"), "Tuesday at 3 with Dana")
    chat.say("move my appointment to Tuesday at 3:30")
    chat.say("yes")

    assert (list_booked_times(chat), list_free_hours(chat, *HOURS)) == (["Tue 15:30 Dana"], ["2:00", "2:30"])


def test_of_two_proposals_that_need_the_same_buffer_only_the_first_is_booked(open_chat):
    reach_confirmation(chat := open_chat("buffer: 10 minutes"))
    reach_confirmation(stranger := chat.with_(OTHER_NUMBER), "Tuesday at 2:30 with Dana")
    stranger.say("yes")
    chat.say("yes")

    assert (list_booked_times(chat), list_booked_times(stranger)) == ([], ["Tue 14:30 Dana"])


@pytest.mark.parametrize(("service", "expected"), [("Peel", ["2:30", "3:00"]), ("Laser", []), ("Facial", ["3:00"])])
def test_a_services_own_buffer_applies_to_an_appointment_made_elsewhere(open_chat, service, expected):
    chat = open_chat(
        "buffer: 10 minutes",
        "services:",
        "  - {name: Peel, length: 30 minutes, buffer: 0 minutes}",
        "  - {name: Laser, length: 30 minutes, buffer: 1 hour}",
        "  - {name: Facial, length: 30 minutes}",
    )
    appointment = {"id": "desk-1", "start": TUESDAY_2PM.isoformat(), "representative": "Dana", "service": service}
    chat.stack.put_event(
        "Turnline Appointment", {"agent": "mia", "person": {"phone": "+12125550188"}, "appointment": appointment}
    )

    assert list_free_hours(chat, "2:30", "3:00") == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["buffer: 7 minutes"], "multiple of 5 minutes"),
        (["buffer: 10 minutes", "diary: {url: 'https://diary.example/turnline'}"], '"buffer" would not be used'),
    ],
)
def test_an_unusable_buffer_is_an_error(edit_scheduling, lines, expected):
    with pytest.raises(CompilationError, match=expected):
        compile_agent(edit_scheduling(*lines))


@pytest.mark.parametrize(
    "texts",
    [
        ("cancel my appointment", "yes"),
        ("I need to reschedule",),
        ("move my appointment to Thursday at 2",),
        ("quiero cancelar mi cita", "sí"),
    ],
)
def test_a_change_within_the_cutoff_goes_to_staff(open_chat, texts):
    book_consultation(chat := open_chat("change_cutoff: 2 days"))
    record = [chat.say(text) for text in texts][-1]

    assert "passed your request to the team" in get_reply_text(record)
    assert (record.flow, record.outcomes, list_booked_times(chat)) == (None, [], ["Tue 14:00 Dana"])
    assert list_notification_kinds(chat.stack).count("change_refused") == 1


def test_a_change_before_the_cutoff_is_made(open_chat):
    book_consultation(chat := open_chat("change_cutoff: 1 day"))
    chat.say("move my appointment to Thursday at 2")
    chat.say("yes")

    assert list_booked_times(chat) == ["Thu 14:00 Dana"]


def test_a_move_that_is_confirmed_after_the_cutoff_gives_staff_the_requested_time(open_chat):
    book_consultation(chat := open_chat("change_cutoff: 3 hours"))
    chat.stack.pass_time(TUESDAY_2PM - timedelta(hours=3, minutes=1))
    chat.say("move my appointment to Thursday at 2")
    chat.stack.pass_time(TUESDAY_2PM - timedelta(hours=2, minutes=59))
    record = chat.say("yes")

    assert [action.refused_by for action in record.actions] == ["change_cutoff"]
    assert list_booked_times(chat) == ["Tue 14:00 Dana"]


def test_the_cutoff_does_not_stop_another_booking(open_chat):
    book_consultation(chat := open_chat("change_cutoff: 2 days"))
    chat.say("I'd like to book another consultation on Thursday at 2")
    chat.say("yes")

    assert list_booked_times(chat) == ["Tue 14:00 Dana", "Thu 14:00 Dana"]
