"""Several attendees who share one phone number, and date-of-birth verification before access to their bookings."""

import pytest

from support.conversations import load_chat_person
from support.dental import LEO, make_central_time
from turnline.deciders.models.scripted import ScriptedModel


@pytest.fixture
def family(clinic):
    clinic.put(make_central_time(5, 10))
    clinic.put(
        make_central_time(7, 14), representative="Dr. Okafor", service="Check-up", location="Old Town", minutes=30
    )
    clinic.put(make_central_time(8, 9), LEO)
    return clinic


def test_the_booking_that_is_meant_is_the_one_that_is_picked(family):
    cases = {
        ("I can't make Tuesday",): "is Tuesday 10:00",
        ("I can't make Tuesday, can we do Thursday?",): "Move it to Thursday 10:00 am with Marisol",
        ("Thursday doesn't work for me anymore",): "free at Old Town",
        ("Please move my Tuesday appointment to Thursday",): "Move it to Thursday 10:00 am with Marisol",
        ("Can I move my appointment to Thursday?",): "Which appointment",
        ("cancel my check-up",): "Cancel the appointment Thursday",
        ("Cancel my appointment", "not Tuesday"): "Cancel the appointment Thursday",
        ("Cancel my appointment", "old town"): "Cancel the appointment Thursday",
    }
    for (first, *later_texts), expected_text in cases.items():
        assert expected_text in family.say(first, "3/14/1985", *later_texts), first
        family.say("never mind")


def test_each_attendee_needs_their_own_date_of_birth(family):
    assert "doesn't match" in family.say("I need to cancel Leo's appointment", "3/14/1985")
    assert "for Leo Ruiz?" in family.say("7/31/2015")


def test_turning_to_another_attendee_asks_for_their_date(family):
    family.say("I can't make Tuesday", "3/14/1985")

    assert "date of birth" in family.say("actually cancel Leo's appointment")
    family.say("7/31/2015", "yes")
    assert family.held == ["Thu 14:00 Dr. Okafor", "Tue 10:00 Marisol"]


def test_three_wrong_dates_lock_verification_for_a_day(family):
    reply_text = family.say("When is my appointment?", "1/1/1990", "1/1/1991", "1/1/1992")
    assert (reply_text.endswith("someone will reply here soon."), family.alerts) == (True, [("handoff", "none")])
    family.wait(make_central_time(4, 12))
    assert "date of birth" not in family.say("When is my appointment?")

    family.wait(make_central_time(5, 9, 30))

    assert "Which appointment" in family.say("When is my appointment?", "3/14/1985")


def test_a_date_given_while_booking_verifies_no_existing_booking(clinic):
    clinic.put(make_central_time(8, 9), {"birth_date": None})
    clinic.reach_confirmation()

    assert "is Tuesday 10:00" in clinic.say("yes", "When is my appointment?", "3/14/1985")
    assert "birth_date" not in load_chat_person(clinic.chat).facts


def test_with_no_date_on_record_staff_are_asked_at_once(clinic):
    clinic.put(make_central_time(8, 9), {"birth_date": None})

    assert ("Friday" in clinic.say("When is my appointment?", "3/14/1985"), clinic.alerts) == (
        False,
        [("handoff", "none")],
    )


def test_ones_own_date_is_remembered_but_never_filled_in_or_given_to_a_child(clinic):
    clinic.reach_confirmation()
    assert "date of birth" in clinic.say("yes", "I need a check-up for myself at Lakeside on Friday at 9am")
    assert "date of birth" in clinic.say("3/14/1985", "Actually it's for my son Leo")
    clinic.say("7/31/2015", "yes")

    stored_bookings = [(item["attendee"], item["birth_date"]) for item in clinic.wire.diary.bookings.values()]
    assert stored_bookings == [(None, "1985-03-14"), ("Leo", "2015-07-31")]
    assert load_chat_person(clinic.chat).facts["birth_date"] == "1985-03-14"


def test_two_people_never_share_one_booking(clinic):
    clinic.say("I need check-ups for my two kids", "Ana Ruiz", to="Lakeside")

    for two_names in ("Max and Mia Ruiz", "Max & Mia"):
        assert "one patient at a time" in clinic.say(two_names)
    assert "Check-up for Max Andrews" in clinic.say("Max Andrews", "7/31/2015", "1", to="Lakeside")


def test_a_model_neither_reads_a_booking_nor_passes_the_check(open_clinic):
    decision = {"playbook": "change", "actions": [{"name": "scheduling.list"}], "values": {"birth_date": "2015-07-31"}}
    model = ScriptedModel([decision] * 2)
    clinic = open_clinic(model=model)
    clinic.put(make_central_time(8, 9), LEO, representative="Dr. Adeyemi", announce=True)

    reply_text = clinic.say("what have we got coming up") + clinic.say("oh you know it already")

    exposed_text = f"{reply_text} {model.prompts}"
    assert (len(model.prompts), reply_text.count("date of birth")) == (2, 2)
    assert [secret for secret in ("Adeyemi", "Leo", "2015") if secret in exposed_text] == []


@pytest.mark.parametrize("question", ["when is Leo's appointment?", "what time is Leo's cleaning?"])
def test_asking_after_anothers_appointment_starts_no_booking(family, question):
    assert "date of birth" in family.say(question)
    assert "for Leo Ruiz" in family.say("07312015")


def test_what_is_said_before_the_date_of_birth_is_kept(family):
    assert "These times are free" in family.say("When is my appointment?", "I need to reschedule it", "073115")
