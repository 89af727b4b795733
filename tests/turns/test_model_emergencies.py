"""An emergency reaches staff as urgent whatever a model answers."""

import pytest

from support.agent_directories import MINIMAL_AGENT, write_agent
from support.conversations import list_notification_kinds
from support.mia import MIA
from turnline.deciders.models.scripted import ScriptedModel
from turnline_infra.local.chat import Chat


@pytest.mark.parametrize(
    "form", [{"playbook": "person"}, {"playbook": "welcome", "actions": [{"name": "handoff.request"}]}]
)
@pytest.mark.parametrize(
    ("text", "expected"), [("my lips are swelling up and I feel faint", "urgent"), ("my invoice looks odd", "handoff")]
)
def test_a_models_handoff_is_urgent_for_an_emergency(open_stack, form, text, expected):
    stack = open_stack(model=ScriptedModel([form]))

    assert (Chat(stack).say(text).warnings, list_notification_kinds(stack)) == ([], [expected])


@pytest.mark.parametrize("earlier_texts", [[], ["I'd like a consultation"]])
@pytest.mark.parametrize(
    ("text", "intent"),
    [("my lips are swelling up and I feel faint", "continue"), ("my mum has gone all grey and floppy", "emergency")],
)
def test_an_emergency_is_urgent_if_the_router_or_the_model_finds_it(open_stack, earlier_texts, text, intent):
    form = {"playbook": "welcome", "intent": intent, "say": [{"text": "Oh dear."}]}
    stack = open_stack(model=ScriptedModel(lambda prompt: form))
    chat = Chat(stack)
    for earlier_text in earlier_texts:
        chat.say(earlier_text)

    assert "911" in chat.say(text).sent[0].text
    assert list_notification_kinds(stack) == ["urgent"]


def test_a_models_emergency_gets_the_default_reply_if_the_agent_has_no_urgent_policy(open_stack, tmp_path):
    form = {"playbook": "welcome", "intent": "emergency", "say": [{"text": "Give her an aspirin."}]}
    stack = open_stack(write_agent(tmp_path / "ada", MINIMAL_AGENT), model=ScriptedModel([form]))

    record = Chat(stack).say("my mum has gone all grey and floppy")

    assert record.sent[0].text.startswith("If anyone is in danger") and "aspirin" not in str(record.sent)
    assert (list_notification_kinds(stack), record.warnings) == (["urgent"], [])


@pytest.mark.parametrize(
    "fields",
    [
        {"playbook": "no_such_playbook"},
        {"actions": [{"name": "scheduling.cancel"}]},
        {"actions": [{"name": "knowledge.search", "inputs": {"query": "fainting"}}]},
        {"say": [{"template": "no_such_template"}]},
        {"say": [{"text": "You're booked for tomorrow at 3:10 am."}]},
    ],
)
@pytest.mark.parametrize("has_urgent_policy", [True, False])
def test_a_models_emergency_is_urgent_whatever_else_its_form_holds(open_stack, tmp_path, has_urgent_policy, fields):
    model = ScriptedModel(lambda prompt: {"playbook": "welcome", "intent": "emergency"} | fields)
    stack = open_stack(MIA if has_urgent_policy else write_agent(tmp_path / "ada", MINIMAL_AGENT), model=model)

    record = Chat(stack).say("my mum has gone all grey and floppy")

    assert "urgent" in list_notification_kinds(stack)
    assert record.cost.model_calls == 1
    assert record.sent and "booked" not in str(record.sent)
