import pytest

from support.console import Console
from support.conversations import get_reply_text, send_staff_action
from support.dental import make_central_time
from turnline.conversation.inputs import StaffInput, Text


@pytest.mark.parametrize(
    ("now", "location", "expected_text"),
    [
        (make_central_time(4, 15, 30), "Lakeside", "here soon"),
        (make_central_time(4, 15, 30), "Riverbend", "from Tuesday 8:00 am"),
        (make_central_time(5, 6, 30), "Riverbend", "from 8:00 am today"),
        (make_central_time(8, 17, 30), "Lakeside", "from Monday 8:00 am"),
        (make_central_time(8, 18, 30), "Old Town", "from Saturday 9:00 am"),
    ],
)
def test_each_location_answers_in_its_own_hours_and_is_the_one_alerted(open_clinic, now, location, expected_text):
    clinic = open_clinic(now=now)

    assert expected_text in clinic.say("Can I speak to someone? My crown fell out", to=location)
    assert clinic.alerts == [("handoff", location)]
    (alert,) = clinic.stack.published
    assert ("/console#/agents/dental/" in alert["Message"], "crown" in str(alert)) == (True, False)


def test_someone_who_writes_to_staff_again_after_hours_is_told_when_and_not_left_waiting(clinic):
    clinic.say("Talk to a person", to="Lakeside")
    send_staff_action(clinic.chat, "reply", "Hello, this is Kim.")
    clinic.wait(make_central_time(4, 20))

    assert clinic.say("Are you there?") == "The team is away right now. Someone will reply here from Tuesday 8:00 am."
    assert clinic.say("Hello?") == ""
    assert ["nobody has been able" in text for text in clinic.wait(make_central_time(5, 12))] == [True]
    assert [kind for kind, _ in clinic.alerts[1:]] == ["handoff", "handoff_unanswered", "handoff_returned"]


def test_the_agent_does_not_say_that_staff_are_away_while_they_are_writing(open_clinic):
    clinic = open_clinic(now=make_central_time(4, 18))
    clinic.say("Talk to a person", to="Lakeside")
    send_staff_action(clinic.chat, "reply", "I'm still here.")

    assert clinic.say("Oh good") == ""


def test_a_reminder_goes_on_time_while_a_handoff_is_unanswered(clinic):
    clinic.put(make_central_time(5, 10), announce=True)
    clinic.say("Talk to a person", to="Lakeside")

    texts = clinic.wait(make_central_time(4, 12))

    assert [text[:16] for text in texts] == ["Larkfield Dental", "Sorry, nobody ha"]


@pytest.mark.parametrize(
    ("texts", "location"),
    [
        (["Can I talk to someone at Old Town"], "Old Town"),
        (["I need a cleaning", "talk to a person", "just get me a human"], "none"),
        (["I need a cleaning for myself in South Bend", "Ana Ruiz", "3/14/1985", "talk to a person"], "Riverbend"),
    ],
)
def test_asking_which_location_never_keeps_someone_from_staff(clinic, texts, location):
    clinic.say(*texts)

    assert clinic.alerts == [("handoff", location)]


def test_someone_who_never_says_which_location_is_in_the_work_queue(clinic):
    assert clinic.say("Talk to a person").startswith("Which office")

    [conversation] = Console(clinic.stack, "dental").items("conversations", needs_human="true")
    assert conversation["work_item"]["message"] == "Talk to a person"


def test_staff_cannot_close_a_delayed_request_that_waits_for_a_location_unseen(clinic):
    clinic.say("hello")
    delayed_request = clinic.chat.input(Text(text="Talk to a person"))
    delayed_closure = clinic.chat.input(StaffInput(action="mark_done", staff="desk@example.com"))

    assert get_reply_text(clinic.stack.run(delayed_request)).startswith("Which office")
    clinic.stack.run(delayed_closure)

    assert Console(clinic.stack, "dental").items("conversations", needs_human="true")
