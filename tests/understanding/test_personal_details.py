"""Questions about the person's own details, and a surname that follows a first name."""

import pytest

from support.conversations import get_reply_text
from support.mia import MIA
from turnline_infra.local.chat import Chat

REASON = "I ask for these details so that we can handle your request."
PRIVACY = "We use your email only to send receipts, and we never share it."


@pytest.mark.parametrize(
    "text",
    [
        "why do you need my address?",
        "do you have my phone number?",
        "what do you need that for?",
        "how far is it from my address?",
        "¿para qué necesitan mi dirección?",
        "¿cuál es mi dirección?",
    ],
)
def test_a_question_about_an_own_detail_does_not_get_the_businesss(chat, text):
    assert get_reply_text(chat.say(text)).startswith("I don't know")


def test_a_privacy_passage_answers_for_the_detail_that_it_covers(open_stack, edit_agent):
    chat = Chat(open_stack(edit_agent(MIA, {"knowledge/studio.md": lambda text: f"{text}\n# Receipts\n{PRIVACY}\n"})))

    for text in ("why do you need my email?", "do you share my email address?", "¿para qué quieren mi correo?"):
        assert get_reply_text(chat.say(text)) == PRIVACY
    assert get_reply_text(chat.say("why do you need my date of birth?")).startswith("I don't know")
    assert "18 Juniper Lane" in get_reply_text(chat.say("what is your address?"))


def test_a_collect_step_gives_a_reason_and_asks_again(repairs):
    repairs.say("I need a repair")
    repairs.say("the washer leaks")

    for text in ("why do you need my address?", "what do you need that for", "why?", "para que quieren mi direccion"):
        record = repairs.say(text)
        assert get_reply_text(record) == f"{REASON} Which address should we visit?"
        assert "address" not in record.flow.values


@pytest.mark.parametrize(
    ("texts", "expected_name"),
    [
        (["Ana", "Ruiz"], "Ana Ruiz"),
        (["ana", "de la cruz"], "Ana de la Cruz"),
        (["me llamo Inés", "mi apellido es Peña García"], "Inés Peña García"),
        (["Ana", "O'Brien"], "Ana O'Brien"),
        (["Ana", "Botox"], "Ana"),
        (["Ana", "Brooklyn"], "Ana"),
        (["Ana Ruiz", "Smith"], "Ana Ruiz"),
        (["Ana", "is there parking?", "Smith"], "Ana"),
    ],
)
def test_a_surname_completes_the_name_just_given(chat, texts, expected_name):
    records = [chat.say(text) for text in ("I'd like a consultation", *texts)]

    assert records[-1].flow.values["name"] == expected_name


@pytest.mark.parametrize(
    ("text", "expected_values"),
    [("Ruiz", ("Ana", "Ruiz")), ("my last name is Ruiz", ("Ana Ruiz", None))],
)
def test_an_answer_to_the_open_question_is_no_surname(open_stack, text, expected_values):
    chat = Chat(open_stack(MIA.with_name("dental")))

    values = [chat.say(each) for each in ("I'd like to book an appointment", "Ana", text)][-1].flow.values

    assert (values["name"], values.get("attendee")) == expected_values
