"""A re-addressed appointment removes the name and consent that its events gave to the previous number."""

from datetime import timedelta

import pytest

from support.console import Console
from support.mia import MIA, MONDAY
from support.storage import scan_tables
from turnline.conversation.person import Consent
from turnline.deciders.models.scripted import ScriptedModel
from turnline.store.conversations import find_person_by_address
from turnline.store.export import export_part
from turnline_infra.local.chat import Chat

WRONG_NUMBER, RIGHT_NUMBER = "+12125550101", "+12125550102"
NAME = "Ben Ito"
SUPPLIED, REMOVED = (NAME, Consent.GRANTED), (None, Consent.UNKNOWN)


def put_appointment(stack, phone, day=1, cancelled=False, **contact):
    stack.clock.advance(timedelta(seconds=2))
    start = MONDAY + timedelta(days=day)
    detail = {
        "agent": "mia",
        "channel": "sms",
        "person": {"phone": phone, "name": NAME, "consent": True} | contact,
        "appointment": {"id": f"day-{day}", "start": start.isoformat(), "representative": "Dana"},
        "cancelled": cancelled,
    }
    stack.put_event("Turnline Appointment", detail)


def read_details(stack, phone):
    person = find_person_by_address(stack.runtime.store, phone)
    return person.name, person.get_consent("reminders")


@pytest.mark.parametrize("update", [None, {"name": None, "consent": None}, {"name": "Ben Itoh"}, {"cancelled": True}])
def test_the_name_and_consent_move_with_the_appointment(stack, update):
    put_appointment(stack, WRONG_NUMBER)
    if update:
        put_appointment(stack, WRONG_NUMBER, **update)
    assert read_details(stack, WRONG_NUMBER) == SUPPLIED

    put_appointment(stack, RIGHT_NUMBER)

    assert (read_details(stack, WRONG_NUMBER), read_details(stack, RIGHT_NUMBER)) == (REMOVED, SUPPLIED)
    exported = export_part(stack.runtime.store, find_person_by_address(stack.runtime.store, WRONG_NUMBER))
    assert [change.consent for change in exported.consent_changes] == [Consent.GRANTED, Consent.UNKNOWN]


def test_the_details_remain_until_the_last_appointment_that_supplied_them_moves(stack):
    for day in (1, 2):
        put_appointment(stack, WRONG_NUMBER, day)

    put_appointment(stack, RIGHT_NUMBER, 1)
    assert read_details(stack, WRONG_NUMBER) == SUPPLIED
    put_appointment(stack, RIGHT_NUMBER, 2)
    assert read_details(stack, WRONG_NUMBER) == REMOVED


def test_an_appointment_with_another_name_keeps_only_the_consent(stack):
    put_appointment(stack, WRONG_NUMBER, 1)
    put_appointment(stack, WRONG_NUMBER, 2, name="Priya Shah")

    put_appointment(stack, RIGHT_NUMBER, 1)

    assert read_details(stack, WRONG_NUMBER) == (None, Consent.GRANTED)


@pytest.mark.parametrize("name", [NAME, "Priya Shah"])
def test_a_name_that_the_person_has_given_remains(open_stack, name):
    action = {"name": "people.save", "inputs": {"field": "name", "value": name}}
    decision = {"playbook": "welcome", "why": "A name.", "actions": [action], "say": [{"text": "Thank you."}]}
    stack = open_stack(MIA, model=ScriptedModel(lambda prompt: decision))
    put_appointment(stack, WRONG_NUMBER)
    Chat(stack, channel="sms").with_(WRONG_NUMBER).say(f"By the way, my name is {name}, if that helps")

    put_appointment(stack, RIGHT_NUMBER)

    assert read_details(stack, WRONG_NUMBER) == (name, Consent.UNKNOWN)


@pytest.mark.parametrize("earlier_numbers", [(), (WRONG_NUMBER,)])
def test_erasure_leaves_no_id_of_someone_who_had_only_the_cancellation_of_an_appointment(stack, earlier_numbers):
    for number in earlier_numbers:
        put_appointment(stack, number)
    put_appointment(stack, RIGHT_NUMBER, cancelled=True)
    person_id = find_person_by_address(stack.runtime.store, RIGHT_NUMBER).id

    Console(stack).ask("DELETE", f"people/{person_id}")

    items = [item for item in scan_tables(stack.runtime) if not item["pk"]["S"].startswith("AUDIT#")]
    assert [item for item in items if person_id in str(item)] == []
