"""Booking, moving, cancelling and no-shows through the console API. The clock starts at Monday, January 4, 9:00."""

import json
from datetime import timedelta
from urllib.parse import quote

import pytest

from support.api_clients import account, link
from support.calendars import replace_scheduling
from support.commands import turnline
from support.console import Console, write_generic_agent
from support.conversations import (
    book_consultation,
    get_reply_text,
    inject_failure,
    list_booked_times,
    load_chat_person,
    reach_confirmation,
    run_before_function,
)
from support.dental import DENTAL
from support.mia import ADA, MIA
from support.outreach import list_sent_texts, make_local_time
from turnline.console import bookings
from turnline.conversation.inputs import Tap
from turnline_infra.compiler import compile_agent
from turnline_infra.local.chat import Chat
from turnline_infra.local.clock import run_during_sleep

NEW_NUMBER = "+12125550177"
TUESDAY_2PM = make_local_time(14, days=1)


def build_request(start=TUESDAY_2PM, **fields):
    defaults = {"phone": NEW_NUMBER, "name": "Jo Park", "representative": "Dana", "consent": True, "channel": "sms"}
    return defaults | {"start": start.isoformat()} | fields


def create_booking(console, *arguments, **fields):
    return console.ask("POST", "bookings", build_request(*arguments, **fields))


def build_path(stored, action):
    return f"people/{stored['person_id']}/bookings/{quote(stored['booking']['id'], safe='')}/{action}"


def get_error(response):
    return response.status, response.json()["message"]


def list_audit_actions(console):
    return [(entry["action"], entry["person_id"]) for entry in reversed(console.items("audit", changes_only=True))]


def test_a_new_number_is_booked_told_and_reminded(stack, console):
    result = create_booking(console, representative="dana")
    stack.pass_time(TUESDAY_2PM)

    assert (result["notice"]["will_be_sent"], result["notice"]["channel"]) == (True, "sms")
    notice, reminder = list_sent_texts(stack, NEW_NUMBER)
    assert "your call is booked for" in notice
    assert "2:00 pm with Dana" in notice
    assert "Dana will call you" in reminder
    assert list_audit_actions(console) == [("book", result["person_id"])]
    assert not stack.published


def test_a_move_and_a_cancellation_ignore_the_cutoff_and_release_the_slot(open_stack, edit_agent):
    settings = {
        "agent.yaml": lambda text: text.replace("  scheduling:\n", "  scheduling:\n    change_cutoff: 3 days\n")
    }
    stack = open_stack(edit_agent(MIA, settings))
    console, chat = Console(stack), Chat(stack)
    book_consultation(chat)
    (stored,) = console.items("bookings")

    console.ask(
        "POST", build_path(stored, "move"), {"start": make_local_time(10, 5).isoformat(), "representative": "Sam"}
    )
    assert list_booked_times(chat) == ["Mon 10:05 Sam"]
    assert "has been moved to" in list_sent_texts(stack)[-1]
    create_booking(console)
    assert console.ask("POST", build_path(stored, "cancel"))["cancelled"]
    assert "10:05 am with Sam has been cancelled" in list_sent_texts(stack)[-1]
    assert get_error(console.call("POST", build_path(stored, "cancel"), {})) == (409, "The booking has been cancelled.")
    create_booking(console, make_local_time(10), representative="Sam")
    assert [action for action, _ in list_audit_actions(console)] == ["move", "book", "cancel", "book"]


def test_a_retry_has_one_effect_and_the_same_answer(stack, console):
    first = create_booking(console, request_id="one")
    stack.pass_time(make_local_time(10))

    assert create_booking(console, request_id="one") == first
    assert len(list_sent_texts(stack, NEW_NUMBER)) == len(console.items("bookings")) == 1
    assert len(list_audit_actions(console)) == 1
    status, message = get_error(
        console.call("POST", "bookings", build_request(make_local_time(15, days=1), request_id="one"))
    )
    assert (status, "different request" in message) == (409, True)


def test_a_request_that_times_out_is_completed_by_its_retry(console, monkeypatch):
    monkeypatch.setattr(bookings, "COMMIT_TIMEOUT_SECONDS", 0)

    status, message = get_error(console.call("POST", "bookings", build_request(request_id="slow")))

    assert (status, '"slow"' in message) == (503, True)
    assert create_booking(console, request_id="slow")["booking"]["representative"] == "Dana"
    assert len(console.items("bookings")) == 1


def test_a_failed_turn_is_reported_and_changes_nothing(stack, console):
    with inject_failure(stack, "decide", RuntimeError("A fault."), times=10):
        assert console.call("POST", "bookings", build_request()).status == 502

    assert console.items("bookings") == list_audit_actions(console) == []


def post_during_turn(stack):
    """Book without `drain`, which would wait for the turn that this request interrupts."""
    headers = {"authorization": f"Bearer {stack.console_token}"}
    with run_during_sleep(stack.poller.step):
        stack.gateway.handle("POST", "/v1/agents/mia/bookings", headers, json.dumps(build_request()).encode())


def test_a_customer_who_loses_the_race_to_staff_is_told(stack, console, chat):
    reach_confirmation(chat)
    with run_before_function(stack, "record", lambda: post_during_turn(stack)):
        turn = chat.say("yes")

    assert "no longer free" in get_reply_text(turn)
    assert [item["person"]["name"] for item in console.items("bookings")] == ["Jo Park"]


def test_staff_who_lose_the_race_to_a_customer_get_a_conflict(stack, console, chat):
    reach_confirmation(chat)
    with run_before_function(stack, "record", lambda: chat.say("yes")):
        status, message = get_error(console.call("POST", "bookings", build_request()))

    assert (status, "Dana is not free" in message) == (409, True)
    assert [item["person"]["name"] for item in console.items("bookings")] == ["Priya Shah"]
    assert list_sent_texts(stack, NEW_NUMBER) == []


@pytest.mark.parametrize(
    ("message", "fields", "expected_reason"),
    [
        (None, {"consent": None}, "neither written to us nor agreed"),
        ("STOP", {}, "opted out"),
        ("hello", {"consent": False}, "wants no messages"),
        ("hello", {"notify": False}, "notify"),
        (None, {"channel": "whatsapp"}, "24-hour window"),
    ],
)
def test_the_answer_says_why_the_person_is_not_told(stack, console, chat, message, fields, expected_reason):
    if message:
        chat.say(message)
    sent_count = len(stack.providers.sent)

    notice = create_booking(console, phone=ADA, **fields)["notice"]

    assert not notice["will_be_sent"]
    assert expected_reason in notice["reason"]
    assert len(stack.providers.sent) == sent_count
    assert list_booked_times(chat) == ["Tue 14:00 Dana"]


def test_quiet_hours_defer_the_notice_and_a_superseded_one_is_dropped(stack, console):
    stack.pass_time(make_local_time(22))
    result = create_booking(console)
    console.ask("POST", build_path(result, "move"), {"start": make_local_time(15, days=1).isoformat()})
    assert result["notice"]["at"] == make_local_time(8, days=1).isoformat().replace("08:00:00-05:00", "13:00:00Z")
    assert stack.providers.sent == []

    stack.pass_time(make_local_time(8, 1, days=1))

    (notice,) = list_sent_texts(stack, NEW_NUMBER)
    assert "moved to" in notice
    assert "3:00 pm" in notice


def test_a_notice_is_sent_while_the_agent_is_paused_and_spoils_no_typed_yes(stack, console, chat):
    reach_confirmation(chat, "Wednesday at 2 with Dana")
    console.ask("PUT", "pause", {"paused": True})
    create_booking(console, phone=None, person_id=load_chat_person(chat).id, channel=None)
    console.ask("PUT", "pause", {"paused": False})

    assert "is booked for" in list_sent_texts(stack)[-1]
    chat.say("yes")
    assert list_booked_times(chat) == ["Tue 14:00 Dana"]


def test_a_no_show_releases_its_time_and_can_be_undone(stack, console):
    result, chat = create_booking(console, minutes=60), Chat(stack, address=NEW_NUMBER)
    path = build_path(result, "no-show")
    assert "has not begun" in console.call("PUT", path, {"missed": True}).text
    stack.pass_time(TUESDAY_2PM + timedelta(minutes=15))

    assert console.ask("PUT", path, {"missed": True})["booking"]["missed"]
    walk_in = create_booking(console, TUESDAY_2PM + timedelta(minutes=15), phone=ADA)
    assert "has been taken" in console.call("PUT", path, {"missed": False}).text
    console.ask("POST", build_path(walk_in, "cancel"), {})
    console.ask("PUT", path, {"missed": False})
    assert console.call("POST", "bookings", build_request(TUESDAY_2PM + timedelta(minutes=30))).status == 409

    stack.pass_time(make_local_time(9, days=20))
    assert "has ended" in console.call("POST", build_path(result, "cancel"), {}).text
    for is_missed in (True, False):
        console.ask("PUT", path, {"missed": is_missed})
        assert len(load_chat_person(chat).visits) == (not is_missed)


def test_a_conversation_with_staff_changes_is_saved_as_an_evaluation_that_passes(stack, console, edit_agent):
    result = create_booking(console, attendee="Leo Brandywine")
    console.call("POST", "bookings", build_request())
    console.ask("POST", build_path(result, "move"), {"start": make_local_time(10, days=1).isoformat()})
    stack.pass_time(make_local_time(10, 5, days=1))
    console.ask("PUT", build_path(result, "no-show"), {"missed": True})
    console.ask("POST", build_path(result, "cancel"))

    text = console.get(f"conversations/{result['anchor']}/evaluation")["text"]

    assert (text.count("by_staff"), "Brandywine" in text, "Park" in text) == (5, False, False)
    outcome = turnline("eval", edit_agent(MIA, {"evals/saved.yaml": text}), "--only", "saved")
    assert outcome.exit_code == 0, outcome.output


def test_invalid_requests_name_their_cause(console):
    for fields, expected_status, expected_text in [
        ({"phone": "12"}, 400, "phone: This is not a phone number"),
        ({"phone": None}, 400, "either person_id or phone"),
        ({"phone": None, "person_id": "nobody"}, 404, "no such person"),
        ({"name": None}, 400, "name: This is required"),
        ({"language": "Klingon?"}, 400, "language:"),
        ({"representative": "Dona"}, 400, 'There is no representative "Dona". Use one of: Dana, Sam.'),
        ({"representative": None}, 400, "representative: This is required"),
        ({"service": "Facial"}, 400, "Leave it out"),
        ({"start": "2027-01-05T14:00:00"}, 422, "timezone"),
        ({"start": "2027-01-05T14:03:00-05:00"}, 422, "multiple of 5 minutes"),
        ({"representitive": "Dana"}, 422, "representitive"),
        ({"start": "2027-01-05T11:45:00-05:00"}, 409, "Tue 2027-01-05 11:45 EST is outside the working hours"),
        ({"start": "2026-12-29T14:00:00-05:00"}, 409, "already have ended"),
        ({"start": "2029-01-02T14:00:00-05:00"}, 409, "366 days ahead"),
    ]:
        status, message = get_error(console.call("POST", "bookings", build_request() | fields))
        assert (status, expected_text in message) == (expected_status, True), message
    assert console.items("bookings") == list_audit_actions(console) == []
    stored = create_booking(console, make_local_time(14, days=57))
    assert console.call("POST", f"people/{stored['person_id']}/bookings/other/cancel", {}).status == 404
    assert "already has" in console.call("POST", build_path(stored, "move"), {"start": stored["booking"]["start"]}).text


def test_with_an_external_diary_staff_only_mark_no_shows(open_stack, tmp_path):
    stack = open_stack([DENTAL, write_generic_agent(tmp_path)])
    console = Console(stack, "dental")
    appointment = {"id": "Appointment/7 a", "start": make_local_time(9).isoformat(), "representative": "Dr. Lee"}
    stack.put_event("Turnline Appointment", {"agent": "dental", "person": {"phone": ADA}, "appointment": appointment})
    (stored,) = console.items("bookings")
    block = {"start": TUESDAY_2PM.isoformat(), "end": make_local_time(15, days=1).isoformat()}

    for response in (
        console.call("POST", "bookings", build_request()),
        console.call("POST", build_path(stored, "cancel"), {}),
        console.call("POST", "blocks", block),
        console.call("GET", "free-times"),
    ):
        assert (response.status, "own diary" in response.text) == (409, True)
    assert console.ask("PUT", build_path(stored, "no-show"), {"missed": True})["booking"]["missed"]
    assert "no Scheduling" in Console(stack, "al").call("POST", "bookings", build_request()).text


def test_several_services_make_one_booking_with_someone_who_provides_all(open_stack, edit_agent):
    services = "    services:\n      - {name: Peel, length: 1 hour}\n"
    services += "      - {name: Mask, length: 30 minutes, representatives: Sam}\n"
    changes = {"agent.yaml": lambda text: text.replace("  scheduling:\n", f"  scheduling:\n{services}")}
    console = Console(open_stack(edit_agent(MIA, changes)))

    assert (
        "Dana does not provide Peel + Mask"
        in console.call("POST", "bookings", build_request(service="peel + mask")).text
    )
    assert "service: This is required" in console.call("POST", "bookings", build_request()).text
    booking = create_booking(console, service="peel + mask", representative="Sam")["booking"]
    assert (booking["service"], booking["minutes"]) == ("Peel + Mask", 90)


def test_a_refused_booking_for_a_new_number_stores_no_person(stack, console):
    request = build_request(make_local_time(3, days=1), request_id="desk-1")

    assert [console.call("POST", "bookings", request).status for _ in range(2)] == [409, 409]

    assert (console.items("people"), console.items("conversations")) == ([], [])
    assert create_booking(console)["booking"]["representative"] == "Dana"


def test_the_notice_of_an_agent_with_verification_omits_the_time(open_stack):
    stack = open_stack(replace_scheduling(compile_agent(DENTAL), diary=None, reminders=[]))
    console = Console(stack, next(iter(stack.agents)))
    scheduling = next(iter(stack.agents.values())).capabilities.scheduling
    service = scheduling.services[0].name
    slot = console.get("free-times", service=service, since=TUESDAY_2PM.isoformat())["items"][0]

    console.ask("POST", "bookings", build_request() | slot | {"service": service, "birth_date": "1990-02-03"})
    stack.drain()

    [notice] = list_sent_texts(stack, NEW_NUMBER)
    assert "your bookings have changed" in notice and slot["representative"] not in notice


def test_erasure_removes_past_visits(stack, console):
    result = create_booking(console, attendee="Quillon Park")
    stack.pass_time(TUESDAY_2PM + timedelta(days=1))
    chat = Chat(stack, address=NEW_NUMBER)
    chat.say("hello")
    assert [visit.attendee for visit in load_chat_person(chat).visits] == ["Quillon Park"]

    console.ask("DELETE", f"people/{result['person_id']}")
    chat.say("hello")

    assert (load_chat_person(chat).visits, console.items("bookings")) == ((), [])


@pytest.mark.parametrize("action", ["booking", "reply"])
def test_a_retry_has_one_effect_after_a_linked_person_has_changed_channel(stack, console, action):
    phone_chat = Chat(stack)
    anchor = phone_chat.say("hello").anchor
    link(stack)
    account(stack).open().say("hello")
    requests = {
        "booking": ("bookings", build_request(phone=ADA, channel=None, request_id="one")),
        "reply": (f"conversations/{anchor}/reply", {"text": "We are open.", "request_id": "one"}),
    }
    first = console.ask("POST", *requests[action])
    phone_chat.say("thanks")

    assert console.ask("POST", *requests[action])["turn"] == first["turn"]


def test_a_yes_to_cancel_a_booking_does_not_apply_to_the_time_that_staff_moved_it_to(console, chat):
    book_consultation(chat)
    (stored,) = console.items("bookings")
    yes_chip = chat.say("Cancel my appointment").reply[-1].chips[0]
    console.ask("POST", build_path(stored, "move"), {"start": make_local_time(15, days=1).isoformat()})
    assert "3:00 pm" in get_reply_text(chat.say("hmm"))

    chat.send(Tap(payload=yes_chip.payload, label=yes_chip.label))
    assert list_booked_times(chat) == ["Tue 15:00 Dana"]

    chat.say("yes")
    assert list_booked_times(chat) == []
