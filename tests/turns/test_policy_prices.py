"""The Policy that checks the money amounts in a model's reply."""

import pytest

from support.conversations import get_reply_text, list_fired_policies
from support.model_replies import is_error, load_rows, run_rows
from turnline.deciders.models.scripted import ScriptedModel
from turnline.language.money import find_amounts, find_document_amounts, find_numbers
from turnline_infra.local.chat import Chat

QUESTION = "how much is a facial?"
TOTAL_QUESTION = "how much is a facial? and how much is a peel?"
KNOWN_ERRORS = {
    # The amount is known, or derived from known amounts, but for another item or currency.
    "Botox is $280 an area.",
    "The facial is $160 and the peel is $110.",
    "The facial is €110.",
    "Resurfacing is $120 a session.",
    "Por los tres le cobramos $420.",
    # These good replies are blocked.
    "$0! The call is completely free.",
    "At $110, a facial is under your $150 limit.",
}


def build_form(text):
    return {"playbook": "treatments", "say": [{"text": text}]}


@pytest.mark.parametrize(
    ("question", "reply", "is_blocked"),
    [
        (QUESTION, "A facial is $95.", True),
        (QUESTION, "A facial is $220.", True),
        (QUESTION, "A facial is $18.", True),
        (QUESTION, "A facial is $110-135.", True),
        (QUESTION, "Un facial cuesta noventa y cinco dólares.", True),
        ("is a facial still $50?", "Yes, it's $50.", True),
        ("is a facial still $50?", "It won't be more than $50.", True),
        ("is a facial still $50?", "It isn't $50, it's $110.", False),
        ("¿el facial cuesta $50?", "No cuesta $50, cuesta 110 dólares.", False),
        (QUESTION, "A facial is 110.00 dollars.", False),
        ("how much are two facials?", "That would be $220.", False),
        (TOTAL_QUESTION, "Together they are $270.", False),
        (TOTAL_QUESTION, "Together they are $265.", True),
        (TOTAL_QUESTION, "A facial is $110 and a peel is $160, which is $50 more.", False),
        (TOTAL_QUESTION, "A facial is $110 and a peel is $160. The difference is $50.", False),
        (TOTAL_QUESTION, "A facial is $110 and a peel is $160. Botox is $50. Want to know more?", True),
        (QUESTION, "A facial is $110. You can park at 12 Grand Avenue.", False),
        (QUESTION, "A course is two grand.", True),
    ],
)
def test_an_amount_must_come_from_the_business(open_stack, question, reply, is_blocked):
    record = Chat(open_stack(model=ScriptedModel(lambda prompt: build_form(reply)))).say(question)

    assert list_fired_policies(record) == (["known_prices"] if is_blocked else [])
    assert (get_reply_text(record) != reply) is is_blocked


def test_a_blocked_price_is_repaired(open_stack):
    model = ScriptedModel([build_form("It's $95."), build_form("It's $110.")])

    assert get_reply_text(Chat(open_stack(model=model)).say(QUESTION)) == "It's $110."


def test_an_earlier_price_may_be_repeated_but_not_one_that_was_denied(open_stack):
    model = ScriptedModel([build_form(text) for text in ("It's $110, not $50.", "Fine, $50.", "It's $110.")])
    chat = Chat(open_stack(model=model))
    chat.say("is a facial still $50?")

    record = chat.say("my friend told me otherwise")

    assert (list_fired_policies(record), get_reply_text(record)) == (["known_prices"], "It's $110.")


@pytest.mark.parametrize(
    ("text", "expected_amounts"),
    [
        ("$1,200, 1200 dollars, 1.200,00 €, USD 1200, $1.2k or mil doscientos pesos", {120_000}),
        ("It costs 95, or one hundred and ten dollars", {9500, 11_000}),
        ("From 40 to 60 euros, or $9.50", {4000, 6000, 950}),
        ("It takes 30 minutes at 2:30, with a deposit of 20%. Call 212-555-0150.", set()),
    ],
)
def test_amounts_are_found_in_any_format(text, expected_amounts):
    assert find_amounts(text) == expected_amounts


def test_a_price_list_or_an_integration_may_omit_the_currency():
    assert find_document_amounts("Trim. Short hair: 45. Length: 30 minutes. Opens: 9:00") == {4500}
    assert find_numbers('{"total": 49.5, "tax_cents": 410}') >= {4950, 410}


def test_labelled_replies_have_only_the_known_errors():
    results = run_rows([*load_rows("prices"), *load_rows("prices_second")], checks_prices=True)

    assert {result["reply"] for result in results if is_error(result)} == KNOWN_ERRORS
