"""The Flow engine with no store, no capability and no decider."""

from datetime import timedelta

import pytest

from support.mia import MONDAY
from turnline.conversation.inputs import Input, Route, Text
from turnline.conversation.person import Person
from turnline.conversation.snapshot import Dialogue, Snapshot
from turnline.conversation.turn import Turn
from turnline.definition.agent import Agent
from turnline.flows import engine
from turnline.flows.actions import ActionResult
from turnline.flows.context import ExecutionContext
from turnline.flows.fields import analyze_input
from turnline.flows.flow import CHOICE_TYPE, FlowRegistry
from turnline.flows.steps import STEP_HANDLERS
from turnline.flows.value_types.base import ParsedValue
from turnline.flows.value_types.entities import ENTITY_VALUE_TYPES
from turnline.flows.value_types.options import ChoiceValue
from turnline.ids import generate_id

REGISTRY = FlowRegistry(STEP_HANDLERS, {CHOICE_TYPE: ChoiceValue, **ENTITY_VALUE_TYPES})
ORDER_FLOW = [
    {"collect": "item", "ask": "Which item?"},
    {"collect": "colour", "ask": "Which colour?"},
    {"confirm": "A {colour} {item}?", "no_goes_to": "colour"},
    {"act": "shop.order"},
    {"say": "Ordered."},
]
NOTE_FLOW = [{"collect": "note", "ask": "Your note?"}, {"say": "Noted."}]


class EngineHarness:
    """Runs the Flows given as keyword arguments, and records the actions that they request."""

    def __init__(self, **flows):
        playbooks = {name: {"id": name, "name": name, "when": name, "flow": steps} for name, steps in flows.items()}
        settings = {"id": "shop", "name": "Sam", "business": "Shop", "contact": "us", "time_zone": "UTC"}
        agent = Agent(**settings, version=generate_id(), brief={"identity": "A shop."}, playbooks=playbooks)
        route = Route(channel="web", provider="web", address="web:1")
        turn = Turn(
            id="turn",
            input=Input(agent="shop", id="1", route=route, content=Text(text="hi"), stamp=0),
            now=MONDAY,
            person=Person(id="person", addresses=("web:1",)),
            snapshot=Snapshot(agent="shop", person_id="person", anchor="anchor"),
            dialogue=Dialogue(),
        )
        self.context = ExecutionContext(
            turn, agent, analyze_input(turn, agent), {}, REGISTRY, None, {}, self._run_action
        )
        self.action_calls, self.action_result = [], ActionResult("Done.")

    @property
    def flow(self):
        return engine.get_running_flow(self.context)

    def start_flow(self, playbook_id, **values):
        engine.activate_flow(self.context, self.context.agent.playbooks[playbook_id])
        return self.set_values(**values)

    def set_values(self, **values):
        for name, value in values.items():
            engine.set_value(self.flow, name, ParsedValue(value))
        engine.resume_flow(self.flow)
        return self.take_reply()

    def answer_confirmation(self, *, is_yes):
        engine.answer_confirmation(self.flow, is_yes=is_yes)
        return self.take_reply()

    def take_reply(self):
        texts = [message.text for message in self.context.turn.reply]
        self.context.set_reply(())
        return texts

    def _run_action(self, context, name, inputs, run, confirmed):
        self.action_calls.append((name, dict(inputs), confirmed))
        return self.action_result


@pytest.fixture
def harness():
    return EngineHarness(order=ORDER_FLOW, note=NOTE_FLOW)


def test_a_flow_asks_for_each_missing_value_and_acts_after_a_yes(harness):
    assert harness.start_flow("order", colour="red") == ["Which item?"]
    assert harness.set_values(item="hat") == ["A red hat?"]
    assert harness.action_calls == []

    assert harness.answer_confirmation(is_yes=True) == ["Ordered."]
    assert harness.action_calls == [("shop.order", {"item": "hat", "colour": "red"}, True)]
    assert harness.flow is None


def test_a_correction_makes_a_new_question(harness):
    harness.start_flow("order", item="hat", colour="red")
    question_id = harness.context.dialogue.question.id

    assert harness.set_values(item="scarf") == ["A red scarf?"]
    assert harness.context.dialogue.question.id != question_id


def test_a_no_asks_again_for_the_value_that_it_names(harness):
    harness.start_flow("order", item="hat", colour="red")

    assert harness.answer_confirmation(is_yes=False) == ["Which colour?"]
    assert harness.flow.values == {"item": "hat"}


def test_a_refused_action_can_ask_for_a_value_again(harness):
    harness.action_result = ActionResult("Sold out.", refused_by="stock", retry_value="colour")
    harness.start_flow("order", item="hat", colour="red")

    assert harness.answer_confirmation(is_yes=True) == ["Which colour?"]


def test_a_yes_does_not_reach_past_another_question():
    harness = EngineHarness(order=[{"confirm": "Sure?"}, {"collect": "item", "ask": "Which?"}, {"act": "shop.order"}])
    harness.start_flow("order", item="hat")

    harness.answer_confirmation(is_yes=True)

    assert harness.action_calls == [("shop.order", {"item": "hat"}, False)]


@pytest.mark.parametrize(("pause", "expected_reply"), [(1, ["Noted.", "Which colour?"]), (25, ["Noted."])])
def test_a_paused_flow_resumes_unless_it_waited_a_day(harness, pause, expected_reply):
    harness.start_flow("order", item="hat")
    harness.context.turn = harness.context.turn.evolve(now=MONDAY + timedelta(hours=pause))

    assert harness.start_flow("note", note="hello") == expected_reply


def test_a_flow_that_never_asks_is_stopped():
    harness = EngineHarness(spin=[{"say": "Again.", "id": "first"}, {"say": "And again.", "then": "first"}])

    with pytest.raises(RuntimeError, match="without asking anything"):
        harness.start_flow("spin")
