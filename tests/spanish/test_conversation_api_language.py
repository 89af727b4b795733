"""The conversation API and the calendar file follow the person's language."""

from urllib.parse import urlsplit

import pytest

from support.api_clients import account, find_chip_choice, get_turn_text
from support.bilingual_agent import compile_bilingual_agent, store_person
from turnline.conversation_api.sessions import get_account_address
from turnline_sdk import Application


@pytest.fixture
def stack(open_stack):
    return open_stack(compile_bilingual_agent())


@pytest.mark.parametrize(
    ("stored_language", "tag", "expected"),
    [(None, "es-MX", ("es", "Hola")), (None, "fr", ("en", "Hi")), ("en", "es", ("en", "Hi"))],
)
def test_the_greeting_is_in_the_devices_language_unless_the_person_has_one(stack, stored_language, tag, expected):
    store_person(stack, get_account_address("ada"), language=stored_language)
    client = account(stack)

    client.anchor = client.ask("open", language=tag)["anchor"]

    snapshot = client.ask("snapshot")
    assert (snapshot["language"], get_turn_text(snapshot["turns"][0]).partition(",")[0]) == expected


def test_the_sdk_opens_a_conversation_in_a_language(stack):
    conversation = Application(stack.serve(), stack.app_key).session("ada").open("mia", language="es-MX")

    assert conversation.snapshot().language == "es"


def test_a_picked_time_and_the_calendar_file_are_in_spanish(stack):
    client = account(stack).open()
    client.tap(client.say("hola"), "Reservar una cita")
    picker = client.say("Inés Peña")["reply"][-1]["picker"]
    time = next(each for each in picker["times"] if each.startswith("2027-01-07T15:00"))

    turn = client.say(choice={"type": "time", "id": picker["id"], "time": time})
    calendar_url = get_turn_text(client.say(choice=find_chip_choice(turn, "Sí"))).split()[-1]

    assert turn["text"].startswith("jue 7 ene")
    assert "SUMMARY:Acme\\, con Dana" in stack.http("GET", urlsplit(calendar_url).path).text
    assert client.ask("events", after=0)["language"] == "es"
