"""Spanish speakers with an agent that was written only in English."""

import pytest

from support.conversations import book_consultation, get_reply_text, list_fired_policies, reach_confirmation
from turnline.deciders.models.scripted import ScriptedModel
from turnline_infra.local.chat import Chat


def say_all(chat, *texts):
    return [chat.say(text) for text in texts][-1]


def test_a_booking_is_made_in_spanish(chat):
    record = say_all(chat, "buenas, quisiera agendar una consulta", "me llamo Inés Peña", "mañana a las 3pm")
    assert (record.flow.values["name"], record.flow.values["time"]) == ("Inés Peña", "2027-01-05T15:00:00-05:00")

    assert chat.say("dale").outcomes == ["call booked"]


def test_a_question_is_answered_from_english_knowledge(chat):
    assert "$110" in get_reply_text(chat.say("¿cuánto cuesta un facial?"))
    assert "$" not in get_reply_text(chat.say("¿y cuánto cuesta quitar un tatuaje?"))


def test_cancelar_answers_the_question_about_cancelling(chat):
    book_consultation(chat)
    record = say_all(chat, "quiero cancelar mi cita", "cancelar")

    assert ([action.name for action in record.actions], list_fired_policies(record)) == (["scheduling.cancel"], [])


@pytest.mark.parametrize("keyword", ["CANCEL", "STOP", "ALTO"])
def test_a_legal_keyword_still_opts_out_at_that_question(chat, keyword):
    book_consultation(chat)

    assert list_fired_policies(say_all(chat, "quiero cancelar mi cita", keyword)) == ["opt_out"]


def test_cancelar_opts_out_when_there_is_nothing_to_cancel(chat):
    assert list_fired_policies(chat.say("cancelar")) == ["opt_out"]


def test_an_urgent_phrase_is_found_in_spanish(chat):
    assert "urgent" in list_fired_policies(chat.say("ayuda, no puedo respirar"))


def test_a_request_for_spanish_is_declined_in_spanish(chat):
    reply = get_reply_text(chat.say("¿hablan español?"))

    assert reply == "Lo siento, solo puedo responder en inglés, pero puede escribirme en español."


def test_a_yes_in_a_language_with_no_pack_needs_the_keyword(open_stack):
    form = {"playbook": "book", "why": "x", "intent": "yes", "say": [{"text": "Répondez YES pour confirmer."}]}
    model = ScriptedModel([form])
    chat = Chat(open_stack(model=model), channel="sms")
    reach_confirmation(chat)

    record = chat.say("oui, parfait")

    assert not record.actions
    assert "Répondez YES" in get_reply_text(record) and "✅ = YES" in get_reply_text(record)
    assert chat.say("YES").outcomes == ["call booked"]


@pytest.mark.parametrize(
    ("reply", "expected_policies"),
    [
        ("Listo, ya le cancelé la cita.", ["true_claims"]),
        ("Su cita ha sido reprogramada para el viernes.", ["true_claims"]),
        ("Acabo de tramitar su reembolso.", ["true_claims"]),
        ("Ya le avisé a Dana.", ["true_claims"]),
        ("Le puedo ofrecer el domingo a las 9 de la noche.", ["offered_times"]),
        ("Le puedo ofrecer el viernes a las 11.", []),
        ("Todavía no he reservado nada. En cuanto confirme, queda reservada.", []),
        ("El facial dura una hora.", []),
    ],
)
def test_a_models_claims_and_offers_are_checked_in_spanish(open_stack, reply, expected_policies):
    model = ScriptedModel(lambda prompt: {"playbook": "treatments", "say": [{"text": reply}]})

    assert list_fired_policies(Chat(open_stack(model=model)).say("¿me puede ayudar con eso?")) == expected_policies


@pytest.mark.parametrize(
    "text", ["por qué me llegan tantos mensajes, ya no los quiero", "sooo many texts from you guys"]
)
def test_a_likely_opt_out_in_other_words_says_how_to_opt_out(chat, text):
    assert get_reply_text(chat.say(text)).endswith("reply STOP.")
