"""Answers from Knowledge and from agent.yaml, in the context of the conversation."""

import pytest

from support.conversations import get_reply_text, reach_confirmation
from turnline.deciders.models.scripted import ScriptedModel
from turnline_infra.local.chat import Chat


def get_last_reply(chat, *texts):
    return get_reply_text([chat.say(text) for text in texts][-1])


@pytest.mark.parametrize(
    ("texts", "expected_text"),
    [
        (["tell me about chemical peels", "how much is it?"], "$160"),
        (["how much is a peel", "does it hurt?"], "tingles"),
        (["do you do facials", "thanks", "and the cost?"], "$110"),
        (["how much is a peel", "what about microneedling?"], "$280"),
        (["I've got a wedding coming up in June, how much is a facial?"], "$110"),
        (["hi, my sister told me about you and I was wondering whether the laser hurts, I'm nervous"], "rubber band"),
    ],
)
def test_a_question_is_answered_for_the_current_subject(chat, texts, expected_text):
    assert expected_text in get_last_reply(chat, *texts)


@pytest.mark.parametrize(
    "texts",
    [
        ["How much is laser tattoo removal?"],
        ["do you do botox", "how much is it"],
        ["how much is a peel", "do you do botox", "how much is that"],
        ["I had a facial last week. Do you sell pizza?"],
        ["how much is it"],
        ["how much is a peel", "what about botox", "how much is it"],
        ["how much is a diamond peel"],
    ],
)
def test_no_other_items_price_is_quoted(chat, texts):
    assert "$" not in get_last_reply(chat, *texts)


def test_a_follow_up_is_answered_from_the_same_row(shop):
    reply = get_last_reply(shop, "how much is the skillet", "is it dishwasher safe?")

    assert "Wash by hand" in reply and "Dishwasher safe" not in reply


def test_a_model_is_given_the_passages_of_the_current_subject(open_stack):
    model = ScriptedModel(lambda prompt: {"playbook": "treatments", "say": [{"text": "Let me see."}]})
    chat = Chat(open_stack(model=model))
    chat.say("tell me about chemical peels")

    chat.say("how much is it?")

    assert "$160" in model.prompts[-1].user_text and "$450" not in model.prompts[-1].user_text


@pytest.mark.parametrize(
    ("text", "expected_reply"),
    [
        ("how much is a beard trim", "Beard trim. Price: $17."),
        ("how much is a cut?", "Men's cut. Price: $31.\nWomen's cut. Price: $52."),
        ("what are your hours on the hill", "Uptown is open Tuesday to Saturday 10 am to 6 pm."),
        ("where are you located", "Uptown is at 9 Hill Road."),
    ],
)
def test_only_the_fact_that_was_asked_for_is_given(barber, text, expected_reply):
    assert sorted(get_last_reply(barber, text).splitlines()) == expected_reply.splitlines()


def test_staff_and_services_are_answered_from_the_settings(barber):
    assert "Tuesday to Friday" in get_last_reply(barber, "Does Noor work Tuesdays?")
    assert "Gray blending" in get_last_reply(barber, "what kind of services do you have")


def test_two_questions_each_get_their_answer(chat):
    reply = get_last_reply(chat, "how much is a facial and where are you located?")

    assert "$110" in reply and "18 Juniper Lane" in reply


def test_two_items_each_get_their_price(barber):
    reply = get_last_reply(barber, "how much is a men's cut and a beard trim")

    assert "$31" in reply and "$17" in reply


def test_a_question_and_a_request_are_both_served(chat):
    reply = get_last_reply(chat, "how much is a peel and can i book a call for thursday")

    assert "$160" in reply and reply.endswith("What's your name?")
    assert chat.say("Jo Park").sent[-1].chips[0].startswith("Thu")


def test_a_yes_beside_a_question_is_answered_and_asked_again(chat):
    reach_confirmation(chat)
    record = chat.say("yes pls and is there parking")

    assert "street parking" in get_reply_text(record) and "Just to be sure" in get_reply_text(record)
    assert (record.actions, chat.say("yes").outcomes) == ([], ["call booked"])


def test_a_condition_in_a_question_is_no_request(chat):
    reach_confirmation(chat)
    record = chat.say("if I have to cancel is there a fee?")

    assert ("is free" in get_reply_text(record), record.flow.step) == (True, "confirm")


def test_it_in_a_request_is_the_service_that_was_asked_about(barber):
    barber.say("price of a beard trim?")

    assert barber.say("great, can I book it for thursday").flow.values["service"] == "Beard trim"


def test_a_short_heading_matches_the_common_indirect_questions_on_its_topic(repairs):
    assert "six months" in get_last_reply(repairs, "and what happens if it breaks again")


@pytest.mark.parametrize(
    "text", ["how much is a back facial", "what does a weekend facial cost?", "how much to remove a tattoo"]
)
def test_a_common_word_before_an_item_names_another_item(chat, text):
    assert "$" not in get_reply_text(chat.say(text))


def test_a_word_from_elsewhere_in_a_description_does_not_name_the_item(shop):
    reply = get_reply_text(shop.say("how much is the electric kettle"))

    assert reply.startswith("I'm not sure about that.") and "$" not in reply
    assert "$58" in get_reply_text(shop.say("how much is the steel kettle"))


def test_a_question_that_only_names_an_aspect_is_about_the_subject(shop):
    shop.say("how much is the whistling kettle")

    assert "cream, sage or navy" in get_reply_text(shop.say("what colors"))


def test_a_word_that_is_typed_in_two_parts_is_found(chat):
    assert "$280" in get_reply_text(chat.say("how much is micro needling"))
