"""The emergency check that precedes a model call, on model-written and model-labelled messages."""

import json
from pathlib import Path

import pytest

from support.conversations import get_reply_text
from turnline.conversation.inputs import Text
from turnline.deciders.builtin.requests import guess_emergency
from turnline.deciders.models.scripted import ScriptedModel
from turnline.stages.decide import build_context
from turnline.stages.s1_ingest import ingest_input
from turnline_infra.local.chat import Chat

MISSED_EMERGENCIES = {
    "I had an allergic reaction last year and it's happening again",
}
FALSE_ALARMS = {
    "siempre me desmayo cuando veo sangre",
    "¿qué pasa si me desmayo?",
    "I'm a fainter lol",
    "last time I fainted so can I lie down for it?",
    "I had chest pain years ago, all clear since",
}


def test_labelled_messages_have_no_new_errors(open_stack):
    rows = map(json.loads, Path(__file__).with_name("emergency_messages.jsonl").read_text("utf-8").splitlines())
    stack = open_stack()
    chat = Chat(stack)
    turn = ingest_input(stack.runtime, chat.input(Text(text="hello")))

    def is_flagged(text):
        return bool(guess_emergency(build_context(stack.runtime, turn.evolve(input=chat.input(Text(text=text))))))

    errors = {row["text"] for row in rows if is_flagged(row["text"]) != row["is_emergency"]}

    assert errors == MISSED_EMERGENCIES | FALSE_ALARMS


def test_model_answers_a_habitual_statement_but_not_an_emergency(open_stack):
    chat = Chat(
        open_stack(model=ScriptedModel(lambda prompt: {"playbook": "treatments", "say": [{"text": "That is common."}]}))
    )

    habit, emergency = chat.say("I faint at the sight of blood lol"), chat.say("my mom collapsed an hour ago")

    assert (get_reply_text(habit), list(habit.actions)) == ("That is common.", [])
    assert (emergency.cost.model_calls, [action.name for action in emergency.actions]) == (0, ["handoff.request"])


@pytest.mark.parametrize(
    ("text", "is_emergency"),
    [
        ("my dad collapsed, call me if you can", True),
        ("the kitchen is on fire come at once", True),
        ("I want to kill myself, worst day ever", True),
        ("my wife passed out, this has never happened before", True),
        ("I don't know if he overdosed", True),
        ("my son fainted last year and he just did it again", True),
        ("my mom is unresponsive in bed", True),
        ("my daughter overdosed on the couch", True),
        ("my dad's unconscious", True),
        ("my dog collapsed and isn't moving", True),
        ("my dog ate rat poison", True),
        ("my dog is choking", True),
        ("I was unresponsive because my phone died", False),
        ("they have been unresponsive to my emails", False),
        ("sorry I passed out last night and missed your text", False),
        ("my dad fainted last week so I need to reschedule", False),
        ("the building is fire safe right", False),
        ("my dog passed out after his bath lol", False),
        ("would the warranty cover it if the furnace caught fire?", False),
    ],
)
def test_only_adjacent_words_qualify_an_explicit_report(open_stack, text, is_emergency):
    record = Chat(open_stack()).say(text)

    assert ("911" in get_reply_text(record)) is is_emergency


@pytest.mark.parametrize(
    ("text", "is_emergency"),
    [
        ("my dad collapsed", True),
        ("my throat is closing up", True),
        ("I smell gas in the house", True),
        ("I think my mom is having a stroke", True),
        ("Are the baby spoons a choking hazard?", False),
        ("Running late, had to stop for gas", False),
        ("does the kettle work on a gas stove?", False),
        ("my chest of drawers arrived scratched", False),
    ],
)
def test_an_agent_without_urgent_phrases_detects_an_emergency(shop, text, is_emergency):
    assert ("emergency number" in get_reply_text(shop.say(text))) is is_emergency
