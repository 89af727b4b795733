"""Tapbacks that quote a sent message, and opt-outs that include a request.

`FRAMES` is model-written, based on the formats that phones use.
"""

import pytest

from support.conversations import (
    OTHER_NUMBER,
    get_reply_text,
    list_booked_times,
    list_fired_policies,
    list_notification_kinds,
    load_chat_person,
    reach_confirmation,
    send_staff_action,
)
from turnline.conversation.inputs import Attachment, ConsentSignal, Text

FRAMES = [
    *("Gefällt mir: „{}“", "Vindt ‘{}’ leuk", "「{}」に「いいね」しました", "“{}” mesajını beğendi", "赞了“{}”"),
    *("Отметка «Нравится» к «{}»", "Gillade ”{}”", "‘{}’에 좋아요 표시함", '👍 zu "{}"', "Loved “{}”"),
]
STAFF_TEXT = "If you can't breathe or have an allergic reaction, call 911. Tell us to stop texting you at any time."


@pytest.mark.parametrize("frame", FRAMES)
def test_a_tapback_changes_no_consent_and_is_not_urgent(stack, chat, frame):
    chat.say("hello")
    send_staff_action(chat, "reply", STAFF_TEXT)
    send_staff_action(chat, "hand_back")

    turns = [chat.say(frame.format(text)) for text in (STAFF_TEXT, f"{STAFF_TEXT[:40]}…", f"…{STAFF_TEXT[-50:]}")]

    assert [(list_fired_policies(turn), turn.sent, turn.agent_calls) for turn in turns] == [([], [], 0)] * 3
    assert list_notification_kinds(stack) == []


@pytest.mark.parametrize("frame", FRAMES[:3])
def test_a_tapback_on_the_rendered_confirmation_question_repeats_it(chat, frame):
    chat = chat.with_(channel="sms")
    question = get_reply_text(reach_confirmation(chat))

    turn = chat.say(frame.format(question))

    assert (turn.flow.step, turn.agent_calls, list_booked_times(chat)) == ("confirm", 0, [])
    assert chat.say("yes").outcomes == ["call booked"]


@pytest.mark.parametrize("frame", ["“{}” STOP", "stop “{}”", "Gefällt mir: „{}“ STOP", '"{}" baja', "Liked “{}” stop"])
def test_a_request_outside_the_quotation_opts_out(stack, chat, frame):
    assert list_fired_policies(chat.say(frame.format(get_reply_text(chat.say("HELP"))))) == ["opt_out"]


def test_words_outside_the_quotation_are_read_as_the_persons_own(chat):
    help_text = get_reply_text(chat.say("HELP"))

    question = chat.say(f"You said “{help_text}” but what are your hours?")

    assert (list_fired_policies(question), bool(question.sent)) == ([], True)
    assert list_fired_policies(chat.say(f"“{help_text}” throat is closing")) == ["urgent"]


def test_a_quotation_of_words_that_were_never_sent_is_no_tapback(chat):
    chat.say("hello")

    assert list_fired_policies(chat.say("Nochmal: „stop texting me at this number“")) == ["opt_out"]


@pytest.mark.parametrize(
    "text",
    [
        "dont text me just call me please, water is pouring out",
        "stop texting, call me",
        "stop texting me i want to cancel",
        "no me manden mensajes, llámenme",
    ],
)
def test_staff_are_notified_of_an_opt_out_with_a_request(stack, chat, text):
    turn = chat.say(text)

    assert (list_fired_policies(turn), load_chat_person(chat).consent) == (["opt_out"], "withdrawn")
    assert list_notification_kinds(stack) == ["opted_out_with_request"]
    assert stack.published[0]["MessageAttributes"]["needs_human"]["StringValue"] == "true"


def test_staff_are_notified_after_the_providers_signal_and_of_an_attachment(stack, chat):
    chat.send(ConsentSignal(granted=False, how="A button"))
    chat.say("Stop texting me. I was charged twice")
    chat.with_(OTHER_NUMBER).send(Text(text="STOP", attachments=(Attachment(kind="media"),)))

    assert list_notification_kinds(stack) == ["opted_out_with_request"] * 2


@pytest.mark.parametrize("text", ["Talk to a person", "human", "Quiero hablar con una persona"])
def test_staff_are_notified_if_someone_who_has_opted_out_asks_for_them(stack, chat, text):
    chat.say("STOP")

    assert not chat.say(text).sent
    assert list_notification_kinds(stack) == ["opted_out_with_request"]


def test_staff_are_not_notified_of_a_plain_opt_out(stack, chat):
    texts = ["STOP", "stop2quit", "STOP 12345", "Not interested, please take me off your list. Thanks", "wrong number"]

    assert [list_fired_policies(chat.say(text)) for text in texts] == [["opt_out"]] * len(texts)
    assert list_notification_kinds(stack) == []
