"""A typed yes confirms only when it is unambiguous."""

import pytest

from support.conversations import (
    book_consultation,
    get_reply_text,
    list_booked_times,
    list_fired_policies,
    list_notification_kinds,
    reach_confirmation,
)
from support.mia import MIA
from turnline.conversation.inputs import Outreach, Text
from turnline.deciders.models.scripted import ScriptedModel
from turnline_infra.local.chat import Chat

QUESTION = "Book Tuesday 2:00 pm with Dana?"


@pytest.mark.parametrize(
    "side_message", ["does the laser hurt?", "hold on", "let me check my calendar", "qwerty", "goodbye"]
)
def test_after_an_aside_an_ok_is_asked_about_and_a_yes_books(chat, side_message):
    reach_confirmation(chat)
    for acknowledgement in ("ok thanks", "👍"):
        chat.say(side_message)
        assert get_reply_text(chat.say(acknowledgement)).endswith(f"Just to be sure: {QUESTION}")
    assert list_booked_times(chat) == []

    chat.say(side_message)
    assert chat.say("yes").outcomes == ["call booked"]


def test_an_ok_does_not_cancel_for_someone_who_has_backed_out(chat):
    book_consultation(chat)
    for text in ("cancel my appointment", "my appointment is fine as it is", "ok", "ok"):
        chat.say(text)

    assert list_booked_times(chat) == ["Tue 14:00 Dana"]


def test_an_ok_answers_a_question_that_stands_alone(chat):
    reach_confirmation(chat)

    assert chat.say("ok thanks").outcomes == ["call booked"]


@pytest.mark.parametrize(("answer", "outcomes"), [("yes", []), ("yes, cancel it", ["call cancelled"])])
def test_after_the_models_own_question_a_yes_must_name_the_action(open_stack, answer, outcomes):
    form = {"playbook": "change", "say": [{"text": "It costs nothing. Would you rather keep it?"}]}
    chat = Chat(open_stack(model=ScriptedModel(lambda prompt: form)))
    book_consultation(chat)
    chat.say("Cancel my appointment")
    chat.say("is there a fee for that")

    assert chat.say(answer).outcomes == outcomes


def test_someone_whose_yes_is_never_sure_is_offered_a_human(open_stack):
    chat = Chat(open_stack(model=ScriptedModel(lambda prompt: {"playbook": "book", "intent": "yes"})))
    reach_confirmation(chat)

    assert ["a person" in get_reply_text(chat.say("I reckon that would suit me")) for _ in range(3)] == [
        False,
        False,
        True,
    ]


def test_cancelling_what_is_still_being_arranged_leaves_nothing_to_say_yes_to(chat):
    reach_confirmation(chat)

    assert chat.say("Cancel my appointment").flow is None
    assert chat.say("yes").outcomes == []


def test_a_bare_cancel_says_that_the_booking_stands(chat):
    book_consultation(chat)

    assert "Your call was not cancelled" in get_reply_text(chat.say("CANCEL"))


def test_nothing_is_started_with_someone_whom_the_model_heard_opt_out(open_stack):
    stack = open_stack(model=ScriptedModel(lambda prompt: {"playbook": "welcome", "intent": "opt_out"}))
    chat = Chat(stack)
    chat.say("START")
    chat.say("bitte keine Nachrichten mehr")
    invitation = Outreach(key="first", template="consult_invite", fields={"first_name": "Priya"})

    assert "possible_opt_out" in list_notification_kinds(stack)
    assert (list_fired_policies(refused_turn := chat.send(invitation)), refused_turn.sent) == (["opt_out"], [])
    chat.say("START")
    assert chat.send(invitation.model_copy(update={"key": "second"})).sent


@pytest.mark.parametrize("first_text", ["hello", "STOP"])
def test_a_start_that_arrives_late_does_not_undo_a_newer_stop(chat, first_text):
    chat.say(first_text)
    late_start = chat.input(Text(text="START"))
    chat.say("STOP")

    assert chat.stack.run(late_start).sent == []
    assert chat.say("hello").sent == []


def test_a_number_at_the_confirmation_is_asked_about(chat):
    reach_confirmation(chat)

    assert get_reply_text(chat.say("1")) == f"Just to be sure: {QUESTION}"


@pytest.mark.parametrize("agent", ["starter", "shop"])
def test_an_agent_that_books_nothing_does_not_seem_to_accept_a_time(open_stack, agent):
    chat = Chat(open_stack(MIA.parent / agent))

    assert get_reply_text(chat.say("tomorrow at 10")).startswith("Sorry")
