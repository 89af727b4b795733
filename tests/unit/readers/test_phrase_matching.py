"""Matching an owner's urgent phrases against messages."""

import pytest

from turnline.language.en.phrase_matching import contains_phrase

MATCHES = {
    "smell gas": "SMELL, GAS! | it smells like gas | smelling gas | gas smell in the basement | i smel gas"
    " | we smelt gas | strong smell of natural gas | it smells a lot like gas | smlels like gas | i smell gass"
    " | smellin gas | the gas is really smelly | can you come, it smells like gas | I dont smell gas",
    "can't breathe": "I can not breathe | cant breath | he can't seem to breathe | unable to breathe | cant braethe"
    " | she's not breathing | I can t breathe",
    "won't stop bleeding": "the bleeding won't stop | it will not stop bleeding | it hasn't stopped bleeding",
    "face is swelling": "my face's swelling | face is all swollen | swollen face"
    " | my face is red and starting to swell",
    "throat is closing": "my throat feels like its closing up | thraot is closing",
    "knocked out": "he knocked his front tooth out",
    "no heat": "No heat! | we don't have any heat | it's not heating",
    "bleeding": "it bleeds | it bled all night | still bleding",
    "allergic reaction": "allergic reactions | alergic reaction",
    "🔥": "the kitchen 🔥",
    "火事": "家が火事です",
}
NON_MATCHES = {
    "smell gas": "do you fix small gas heaters | do you sell gas furnaces | gas furnace tune up"
    " | there is a musty smell | it is a gas unit. the smell is gone"
    " | the smell is fine, but my gas bill is high | smells like a gasket",
    "can't breathe": "can I breathe normally | I can breathe fine but can't come | I can't come, breathing class",
    "won't stop bleeding": "the bleeding stopped | will it stop bleeding",
    "face is swelling": "will my face swell after the peel? | my face is fine, the ankle is swelling",
    "throat is closing": "I have a sore throat what time are you closing",
    "knocked out": "I was out when he knocked | I knocked on the door but you were out",
    "no heat": "no, heating is fine | the heat works | no problem with the heat",
    "fire": "fireplace cleaning | the first one | a fine day",
    "bleeding": "blending | breeding",
}


def list_cases(texts_by_phrase):
    return [(phrase, text) for phrase, texts in texts_by_phrase.items() for text in texts.split(" | ")]


@pytest.mark.parametrize(("phrase", "text"), list_cases(MATCHES))
def test_a_variant_of_the_phrase_matches(phrase, text):
    assert contains_phrase(text, phrase)


@pytest.mark.parametrize(("phrase", "text"), list_cases(NON_MATCHES))
def test_an_unrelated_message_does_not_match(phrase, text):
    assert not contains_phrase(text, phrase)
