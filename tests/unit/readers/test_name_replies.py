"""Replies to a request for a name that say more than a name, or give none."""

import pytest

from turnline.language.analysis import EntityMatch
from turnline.language.en.entities import parse_name
from turnline.language.en.names import parse_name_reply


@pytest.mark.parametrize(
    ("text", "expected_name"),
    [
        ("Jo Park, tuesday at 2 if you have it", "Jo Park"),
        ("jo park tuesday at 2", "Jo Park"),
        ("Jo Park\ntomorrow morning please", "Jo Park"),
        ("Jo Park 212-555-0100", "Jo Park"),
        ("Dr. Ana Ruiz. Friday is best", "Ana Ruiz"),
        ("Amy. do you have parking?", "Amy"),
        ("amy, do you have parking", "Amy"),
        ("Amy do you have parking?", "Amy"),
        ("its mike, how much is it?", "Mike"),
        ("im mike and i need a peel", "Mike"),
    ],
)
def test_a_name_before_other_content_is_found_but_not_sure(text, expected_name):
    assert parse_name(text) == EntityMatch(expected_name, sure=False)


@pytest.mark.parametrize(
    "text",
    [
        *("para mañana", "el martes", "sí claro", "pour demain", "thanks Deb", "Hi Deb, thanks", "thx deb"),
        *("Thanks Deb, see you then", "sounds good", "Looks good", "will do", "makes sense", "fair enough"),
        *("understood", "absolutely", "Honestly, no", "Well, maybe", "who's Dana", "Mike?", "Do I need to prepare?"),
        *("heater stopped working", "face feels hot", "it's broken", "credit card", "mornings", "smh", "test"),
        *("haircut tomorrow", "queen size bed, how much?", "Mike said tuesday", "im itchy, can you help"),
    ],
)
def test_a_reply_without_a_name_gives_no_guess(text):
    assert parse_name(text) is None


@pytest.mark.parametrize("surname", ["Labrador", "Chihuahua", "Doberman"])
def test_a_breed_may_be_a_surname_but_is_no_name_alone(surname):
    assert parse_name_reply(f"Maria {surname}", ()) == (f"Maria {surname}", True)
    assert parse_name_reply(surname, ()) is None
