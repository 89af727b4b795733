"""After any fault in an HTTP diary, the booking exists once or not at all, and the reply says which."""

import json
import re

import pytest

from support.conversations import OTHER_NUMBER, get_reply_text, inject_failure, list_booked_times, run_before_function
from support.dental import LEO, make_central_time, stop_server
from support.storage import scan_tables
from turnline.store.bookings import read_linked_booking
from turnline_infra.local.stack import DeadLetterError

BOOKED = ["Tue 10:00 Marisol"]


def reach_confirm_step(clinic, change):
    """Advance to the confirm step of `change`, and return the bookings that the diary should have after a yes."""
    if change == "book":
        clinic.reach_confirmation()
        return BOOKED
    clinic.put(make_central_time(7, 9))
    clinic.say("Cancel my appointment" if change == "cancel" else "Move my appointment to Tuesday at 10am", "3/14/1985")
    return BOOKED if change == "move" else []


def get_write_operations(clinic):
    return [request["operation"] for request in clinic.wire.requests if "idempotency_key" in request]


@pytest.mark.parametrize(("change", "expected_bookings"), [("book", []), ("move", ["Thu 09:00 Marisol"])])
def test_a_time_taken_between_the_offer_and_the_yes_is_not_booked(clinic, change, expected_bookings):
    reach_confirm_step(clinic, change)
    clinic.put(make_central_time(5, 10, 30), phone=OTHER_NUMBER)

    reply_text = clinic.say("yes")

    assert (reply_text.startswith("Sorry, that time is no longer free."), clinic.held) == (True, expected_bookings)
    clinic.say("Tuesday at 2pm", "yes")
    assert clinic.held == list_booked_times(clinic.chat) == ["Tue 14:00 Marisol"]


@pytest.mark.parametrize(
    ("change", "expected_text"), [("book", "Booked"), ("move", "Moved"), ("cancel", "is cancelled")]
)
@pytest.mark.parametrize("after", [False, True])
def test_a_commit_that_fails_after_the_diary_acted_ends_with_one_change(clinic, change, expected_text, after):
    expected = reach_confirm_step(clinic, change)
    sent_count = len(clinic.stack.providers.sent)

    with inject_failure(clinic.stack, "record", RuntimeError(), times=1 if after else 4, after=after):
        clinic.say("yes")

    assert [expected_text in item["text"] for item in list(clinic.stack.providers.sent)[sent_count:]] == [True]
    assert (clinic.held, list_booked_times(clinic.chat), clinic.alerts) == (expected, expected, [])
    assert (len(clinic.wire.diary.accepted), len(get_write_operations(clinic)) > 1) == (1, not after)


@pytest.mark.parametrize(
    ("change", "text"), [("book", "hello?"), ("book", "Wednesday then"), ("move", "no"), ("cancel", "keep it")]
)
def test_after_an_uncommitted_yes_the_next_reply_reports_the_applied_change(clinic, change, text):
    expected = reach_confirm_step(clinic, change)
    with inject_failure(clinic.stack, "record", RuntimeError(), times=99), pytest.raises(DeadLetterError):
        clinic.say("yes")
    earlier_writes = get_write_operations(clinic)

    reply_text = clinic.say(text)

    assert (
        "already been cancelled" if change == "cancel" else "gone through. The appointment is Tuesday 10"
    ) in reply_text
    assert (clinic.held, list_booked_times(clinic.chat), clinic.turns[-1].flow, get_write_operations(clinic)) == (
        expected,
        expected,
        None,
        earlier_writes,
    )


def test_a_turn_that_fails_after_the_diary_booked_claims_nothing_and_then_tells_the_truth(clinic):
    clinic.reach_confirmation("Wednesday at 10am")
    with inject_failure(clinic.stack, "render", RuntimeError(), times=99):
        assert "couldn't tell whether" in clinic.say("yes")

    assert "gone through" in clinic.say("yes")
    assert (clinic.held, [kind for kind, _ in clinic.alerts]) == (["Wed 10:00 Marisol"], ["failed_turn"])
    assert len(clinic.wait(make_central_time(6, 9))) == 1


def test_the_diarys_event_for_our_booking_can_arrive_before_the_commit(clinic):
    clinic.reach_confirmation("Wednesday at 10am")

    def announce_booking():
        clinic.announce(*clinic.wire.diary.bookings.values(), drain=False)
        assert clinic.stack.poller.step()  # `drain` would block on the intercepted turn.

    with run_before_function(clinic.stack, "record", announce_booking):
        reply_text = clinic.say("yes")

    assert (reply_text[:6], clinic.held, list_booked_times(clinic.chat), clinic.alerts) == (
        "Booked",
        *[["Wed 10:00 Marisol"]] * 2,
        [],
    )
    assert len(clinic.wait(make_central_time(6, 9))) == 1


def test_a_reminder_that_fires_before_the_commit_does_not_hide_the_booking(clinic):
    clinic.put(make_central_time(5, 9, 30), LEO, representative="Theo", announce=True)
    clinic.reach_confirmation()

    def fire_reminder():
        clinic.stack.clock.move_to(make_central_time(4, 9, 31))
        assert clinic.stack.poller.step()

    with run_before_function(clinic.stack, "record", fire_reminder):
        reply_text = clinic.say("yes")

    assert ("Tuesday 10:00 am" in reply_text, clinic.turns[-1].outcomes) == (True, [])
    assert clinic.held == list_booked_times(clinic.chat) == ["Tue 09:30 Theo", *BOOKED]


def test_a_request_whose_response_is_lost_is_retried(clinic):
    clinic.reach_confirmation()
    clinic.wire.lose = 1

    assert (clinic.say("yes")[:6], clinic.held, get_write_operations(clinic), clinic.alerts) == (
        "Booked",
        BOOKED,
        ["book"] * 2,
        [],
    )


@pytest.mark.parametrize("fault", ["lost", "garbled"])
def test_without_a_usable_answer_nothing_is_claimed_and_the_locations_staff_are_told(clinic, fault):
    clinic.reach_confirmation()
    if fault == "lost":
        clinic.wire.lose = 2
    else:
        clinic.wire.edit = lambda response: {"ok": True}

    assert clinic.say("yes").startswith("Sorry, I couldn't tell whether that went through.")
    assert (clinic.held, clinic.turns[-1].outcomes, clinic.alerts) == (BOOKED, [], [("outside_system", "Lakeside")])


def test_a_diary_that_is_down_books_nothing_and_staff_are_told(clinic):
    clinic.reach_confirmation()
    stop_server(clinic.server)

    assert clinic.say("yes").startswith("Sorry, I couldn't reach our system")
    assert (clinic.held, list_booked_times(clinic.chat), clinic.alerts) == ([], [], [("outside_system", "Lakeside")])


def test_a_turn_that_needs_the_diary_twice_alerts_once_and_the_flow_goes_on_when_it_is_back(clinic):
    clinic.say("I need a cleaning for myself at Lakeside", "Ana Ruiz")
    clinic.wire.edit = lambda response: "Down for maintenance"
    assert ("couldn't reach" in clinic.say("3/14/1985"), clinic.alerts) == (True, [("outside_system", "Lakeside")])

    clinic.wire.edit = lambda response: response

    assert "These times are free" in clinic.say("hello?")


def test_a_diary_that_is_down_does_not_silence_questions_or_the_way_to_staff(clinic):
    stop_server(clinic.server)

    assert "park for free" in clinic.say("Where can I park?")
    assert "someone will reply" in clinic.say("Can I speak to someone?", "Lakeside")


def test_a_reminder_waits_for_a_diary_that_is_down_and_alerts_staff_once(clinic):
    clinic.put(make_central_time(5, 10), announce=True)
    clinic.wire.edit = lambda response: "Down for maintenance"
    assert (clinic.wait(make_central_time(4, 11, 45)), [kind for kind, _ in clinic.alerts]) == ([], ["outside_system"])

    clinic.wire.edit = lambda response: response

    assert ["Tuesday 10:00 am" in text for text in clinic.wait(make_central_time(4, 13))] == [True]


def test_a_booking_that_the_desk_has_moved_is_not_cancelled_on_the_old_yes(clinic):
    reach_confirm_step(clinic, "cancel")
    clinic.put(make_central_time(8, 9), id="R0")

    assert "couldn't make that change" in clinic.say("yes")
    assert (clinic.held, clinic.alerts) == (["Fri 09:00 Marisol"], [("change_refused", "Lakeside")])


def test_a_late_tap_books_nothing_in_the_past(clinic):
    clinic.reach_confirmation()
    clinic.stack.clock.move_to(make_central_time(5, 11))

    assert ("no longer free" in get_reply_text(clinic.chat.tap("Yes, book it")), get_write_operations(clinic)) == (
        True,
        [],
    )


def test_only_times_that_fit_the_location_and_service_are_offered_however_many_there_are(clinic):
    def build_free_time(hour, name, location):
        return {"start": make_central_time(5, hour).isoformat(), "representative": name, "location": location}

    ineligible_times = [
        build_free_time(9, "Dr. Okafor", "Lakeside"),
        build_free_time(10, "Theo", "Lakeside"),
        build_free_time(11, "Theo", "Old Town"),
    ]
    clinic.wire.edit = lambda response: {
        "times": [*ineligible_times * 400, build_free_time(14, "MARISOL", "lakeside")],
        "bookings": [],
    }

    offered = clinic.say("I need a cleaning for myself", "Ana Ruiz", "3/14/1985", to="Lakeside")

    assert offered.splitlines()[1:-1] == ["1. Tue Jan 5, 2:00 pm"]
    assert "with Marisol at Lakeside" in clinic.say("1")


def test_a_test_conversation_never_calls_the_diary(clinic):
    clinic.chat.test = True
    clinic.reach_confirmation()

    assert (clinic.say("yes")[:6], clinic.wire.requests) == ("Booked", [])


def test_an_outage_while_saving_a_date_of_birth_does_not_interrupt_the_flow(clinic):
    stop_server(clinic.server)

    reply_text = clinic.say("hey need a cleaning", "Tom Hart", "me", "03/04/1980")

    assert reply_text.startswith("Which office")


@pytest.mark.parametrize("change", ["move", "cancel"])
def test_a_booking_that_is_stored_while_a_flow_is_about_it_keeps_its_link(clinic, change):
    reach_confirm_step(clinic, change)
    clinic.announce(*clinic.wire.diary.bookings.values())

    clinic.say("yes")

    items = scan_tables(clinic.stack.runtime)
    [link] = set(re.findall(r"CALENDAR_LINK#(\w+)", json.dumps(items)))
    assert read_linked_booking(clinic.stack.runtime.store, link).booking.link == link
