"""Several messages that make one request are answered once."""

import json
import random
from datetime import timedelta

import pytest

from support.commands import turnline
from support.console import Console
from support.conversations import (
    get_reply_text,
    list_booked_times,
    list_fired_policies,
    list_notification_kinds,
    open_mia_chat,
    reach_confirmation,
    send_staff_action,
)
from support.mia import MIA, MONDAY
from support.providers import Phone, build_whatsapp_batch, build_whatsapp_post
from turnline.conversation.inputs import Text
from turnline.deciders.models.scripted import ScriptedModel
from turnline.language.analysis import Completeness
from turnline.language.context import LanguageContext
from turnline.language.selection import analyze_text
from turnline_infra.local.chat import Chat
from turnline_infra.local.clients import Refused
from turnline_infra.local.stack import LocalStack

BURST = ("quick question", "how much is", "a facial")


def wait_seconds(chat, seconds):
    """Let time pass, and return the records of the turns that it causes."""
    sequence = chat.sequence
    chat.stack.pass_time(chat.stack.clock.now() + timedelta(seconds=seconds))
    return chat.records(sequence)


def list_sent_texts(chat):
    return [message.text for record in chat.records() for message in record.sent]


def test_a_burst_gets_one_reply_and_both_records_say_so(chat):
    *deferred, answered = [chat.say(text) for text in BURST]

    assert [(each.sent, list_fired_policies(each)[-1]) for each in deferred] == [([], "burst")] * 2
    assert "$110" in get_reply_text(answered)
    assert "together with turn 1, 2" in answered.policies[0].reason
    assert [each.input.text for each in chat.records()] == list(BURST)
    assert wait_seconds(chat, 60) == []


def test_a_fragment_is_answered_when_nothing_follows(chat):
    chat.say("how much is a facial and")

    assert wait_seconds(chat, 3) == []
    assert ["$110" in get_reply_text(each) for each in wait_seconds(chat, 4)] == [True]


def test_an_empty_fragment_is_not_answered_for_an_earlier_subject_and_a_late_part_completes_it(chat):
    chat.say("tell me about microneedling")
    chat.say("how much is")

    assert [get_reply_text(each) for each in wait_seconds(chat, 30)] == ["Go ahead, I'm listening."]
    assert "$110" in get_reply_text(chat.say("a facial"))


@pytest.mark.parametrize("seed", range(8))
def test_the_price_is_given_once_however_the_messages_are_delayed_or_repeated(chat, seed):
    rng, sent = random.Random(seed), []
    chat.say("tell me about microneedling")
    for index, text in enumerate(BURST):
        sent.append((text, f"message-{index}"))
        for repeated_text, message_id in (sent[-1], *rng.sample(sent, rng.randrange(len(sent) + 1))):
            chat.say(repeated_text, id=message_id)
        wait_seconds(chat, rng.choice([0, 1, 4, 7, 90]))
    wait_seconds(chat, 90)

    assert not chat.stack.errors
    prices = [text for text in list_sent_texts(chat)[1:] if "$" in text]
    assert ["$110" in text for text in prices] == [True]


def test_the_timer_survives_a_restart(open_stack, tmp_path):
    with LocalStack(MIA, now=MONDAY, state=tmp_path) as stack:
        Chat(stack).say("how much is a facial and")
    chat = Chat(open_stack(state=tmp_path))

    assert ["$110" in get_reply_text(each) for each in wait_seconds(chat, 10)] == [True]


@pytest.mark.parametrize(
    ("text", "expected"), [("STOP", "unsubscribed"), ("help", "for help"), ("I can't breathe and", "911")]
)
def test_a_keyword_or_an_urgent_phrase_never_waits(chat, text, expected):
    chat.say("how much is")

    assert expected in get_reply_text(chat.say(text))


def test_nothing_is_sent_for_a_fragment_after_an_opt_out(chat):
    chat.say("how much is a facial and")
    chat.say("STOP")

    assert [each.sent for each in wait_seconds(chat, 10)] == [[]]


@pytest.mark.parametrize("text", ["please stop sending me the", "remove me from your", "no me manden más los"])
def test_an_unfinished_opt_out_goes_to_staff(chat, text):
    chat.say(text)
    wait_seconds(chat, 10)

    assert list_notification_kinds(chat.stack) == ["possible_opt_out"]


def test_a_tap_does_not_wait_and_the_fragment_is_still_answered(chat):
    chat.say("hello")
    chat.say("how much is a facial and")

    assert chat.tap("Book a call").flow
    assert ["$110" in get_reply_text(each) for each in wait_seconds(chat, 10)] == [True]


@pytest.mark.parametrize("continuation", [["can we make it 3"], ["ok"], ["👍"], []])
def test_a_yes_that_goes_on_confirms_nothing(chat, continuation):
    reach_confirmation(chat)
    for text in ("yes but", *continuation):
        chat.say(text)
    wait_seconds(chat, 10)

    assert list_booked_times(chat) == []


def test_a_yes_that_was_begun_before_the_question_confirms_nothing(chat):
    reach_confirmation(chat)
    early_fragment = chat.input(Text(text="also"))
    chat.say("Wednesday at 10")
    chat.stack.run(early_fragment)
    record = chat.say("yes")

    assert (record.flow.step, list_booked_times(chat)) == ("confirm", [])


def test_a_value_in_two_parts_is_read_whole(chat):
    chat.say("I'd like to book a consultation")
    chat.say("my name is")

    assert chat.say("Jo Park").flow.values["name"] == "Jo Park"


@pytest.mark.parametrize(
    ("texts", "expected"), [(("wednesday at", "2"), "2:00 pm"), (("anything after", "4"), "4:00 pm")]
)
def test_an_hour_after_a_fragment_is_no_list_number(chat, texts, expected):
    records = [chat.say(text) for text in ("I'd like to book a consultation", "Jo Park", *texts)]

    assert expected in get_reply_text(records[-1])


def test_an_urgent_phrase_is_found_across_two_messages_and_only_once(chat):
    records = [chat.say(text) for text in ("I can't", "breathe", "ok")]

    assert ["urgent" in list_fired_policies(each) for each in records] == [False, True, False]


def test_staff_are_told_of_a_fragment_that_a_pause_leaves_unanswered(chat):
    chat.say("how much is the")
    Console(chat.stack, chat.agent_id).ask("PUT", "pause", {"paused": True})
    wait_seconds(chat, 10)

    assert list_notification_kinds(chat.stack) == ["paused"]


def test_a_fragment_is_not_completed_after_another_exchange(chat):
    chat.say("hello")
    chat.say("what about")
    wait_seconds(chat, 10)
    chat.tap("Book a call")

    assert list_fired_policies(chat.say("Jo Park")) == []


@pytest.mark.parametrize("texts", [("how much is it", "the haircut"), ("cuanto cuesta", "el corte")])
def test_the_subject_that_was_asked_for_completes_the_question(open_stack, texts):
    chat = Chat(open_stack(MIA.with_name("salon")))

    assert ["$45" in get_reply_text(chat.say(text)) for text in texts] == [False, True]


def test_a_new_question_replaces_an_empty_fragment(chat):
    chat.say("can I")

    assert "$110" in get_reply_text(chat.say("how much is a facial?"))


def test_an_endless_burst_is_answered(chat):
    records = [chat.say(f"a facial on day {index} and") for index in range(7)]

    assert [bool(each.sent) for each in records] == [False] * 6 + [True]


def test_a_wait_of_zero_answers_every_message(open_stack, edit_agent):
    assert open_mia_chat(open_stack, edit_agent, "  burst_wait: 0 seconds\n").say("how much is").sent


def test_chat_prints_one_record_a_line():
    result = turnline("chat", "--json", typed="".join(json.dumps({"text": text}) + "\n" for text in BURST))

    assert [bool(json.loads(line)["sent"]) for line in result.stdout.splitlines()] == [False, False, True]


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        (Completeness.PREAMBLE, "Quick question | hey, I have a question | one more thing | hola, una pregunta"),
        (
            Completeness.DANGLING,
            "how much is | can I book for | I need a | move it to | what about | yes but | do you have... "
            "| my toilet is | yes if | not | im interested in "
            "| cuánto cuesta el | quiero una cita para | me llamo",
        ),
        (
            Completeness.WHOLE,
            "hi | hello | yes | plan a | An | what is it for | can I come in | what time it is | yes I do "
            "| I'd love to | how much is it | yes I want to | Portland OR | oh my | what did I book for "
            "| how much is? | sure I can | who am I talking to | the Tuesday after | tell me where my order is "
            "| cuánto cuesta | es para él | a la una | sí quiero | Vitamin A",
        ),
    ],
)
def test_only_a_plainly_unfinished_message_waits(expected, texts):
    context = LanguageContext(MONDAY)

    assert [text for text in texts.split(" | ") if analyze_text(text, context).completeness is not expected] == []


@pytest.mark.parametrize("provider", ["twilio", "rbm", "whatsapp"])
def test_a_burst_of_signed_webhooks_gets_one_reply(stack, provider):
    phone = Phone(stack, provider)
    replies = [reply for text in BURST for reply in phone.say(text)]
    stack.pass_time(stack.clock.now() + timedelta(minutes=1))

    assert ["$110" in each for each in replies] == [True]
    assert len(stack.providers.received) == 1


def test_a_whole_message_with_another_behind_it_is_answered_with_that_one(stack):
    stamp = str(int(stack.clock.get_timestamp()))
    messages = [
        {"id": f"wamid.{index}", "from": "12125550100", "timestamp": stamp, "type": "text", "text": {"body": text}}
        for index, text in enumerate(("hi", *BURST))
    ]
    replies = Phone(stack, "whatsapp").post(build_whatsapp_post(stack, build_whatsapp_batch({"messages": messages})))

    assert ["$110" in each for each in replies] == [True]


def test_a_burst_is_answered_if_its_redelivery_reads_the_receipt_before_the_commit_and_the_snapshot_after(stack):
    committed_results = []

    def interleave_deliveries(call, proceed):
        response = proceed()
        if call.operation == "start_sync_execution" and not committed_results:
            committed_results.append(response)
            raise Refused("InternalFailure", "The response was lost.")
        if call.operation == "batch_get_item" and committed_results:
            for items in response["Responses"].values():
                items[:] = [item for item in items if not item["pk"]["S"].startswith("RECEIPT#")]
        return response

    Phone(stack, "twilio").message("quick question").to(stack, drain=False)
    stack.poller.step()
    with stack.intercept(interleave_deliveries):
        stack.pass_time(stack.clock.now() + timedelta(minutes=2))

    assert [message["text"] for message in stack.providers.sent] == ["Go ahead, I'm listening."]


def test_the_timers_of_a_turn_that_answers_a_burst_fire(stack, chat):
    chat.say("quick question")
    send_staff_action(chat, "take_over")
    wait_seconds(chat, 3600)

    assert list_notification_kinds(stack)[:2] == ["handoff", "handoff_unanswered"]


@pytest.mark.parametrize("fragment", ["how much is", "can I"])
def test_an_empty_fragment_does_not_hide_a_request_for_staff(open_stack, fragment):
    stack = open_stack(model=ScriptedModel(lambda prompt: {"playbook": "book", "intent": "continue"}))
    chat = Chat(stack)
    for text in ("I'd like to book a consultation", fragment, "Talk to a person"):
        chat.say(text)

    assert "handoff" in list_notification_kinds(stack)
