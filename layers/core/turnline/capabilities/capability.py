"""The interface of a capability: its text and facts for the reading, its actions, and what it adds to Flows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from turnline.conversation.snapshot import FlowRun
from turnline.conversation.turn import ReplyEvidence
from turnline.definition.agent import Agent
from turnline.flows.actions import ActionResult
from turnline.flows.context import TurnContext
from turnline.flows.flow import Flow, RunningFlow, StepResult
from turnline.flows.value_types.base import ValueType
from turnline.ids import compute_digest
from turnline.language.retrieval_rules import Intent


@dataclass(frozen=True)
class ActionCall:
    context: TurnContext
    inputs: Mapping[str, str]
    run: FlowRun | None
    """None if a decider asked for the action, and not a Flow step."""

    @property
    def idempotency_key(self) -> str:
        """The same whenever this step of this run follows a yes to the same question."""
        confirmed_question = self.context.turn.snapshot.dialogue.question
        assert self.run and confirmed_question
        return compute_digest(self.run.id, self.run.position, confirmed_question.id)


@dataclass(frozen=True)
class Action:
    name: str
    about: str
    """What it does, in words that a model reads."""
    run: Callable[[ActionCall], ActionResult]
    needs: tuple[str, ...] = ()
    may_have: tuple[str, ...] = ()
    writes: bool = False
    """It runs only from a Flow step that the person has just confirmed."""
    is_external: bool = False
    """It calls a system that cannot join the turn's transaction."""
    is_lookup: bool = False
    """Its result shapes the reply, so the model is called again with it."""


@dataclass(frozen=True)
class CapabilityFacts:
    """What a capability adds to the reading in one turn."""

    text: str = ""
    evidence: ReplyEvidence = field(default_factory=ReplyEvidence)
    sources: Sequence[str] = ()
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Capability:
    name: str
    is_used: Callable[[Agent], object]
    list_actions: Callable[[Agent], list[Action]]
    instructions: str = ""
    """Its fixed text in the reading."""
    get_facts: Callable[[TurnContext], CapabilityFacts] = lambda context: CapabilityFacts()
    intents: Mapping[Intent, str | None] = field(default_factory=dict)
    """The general intents that it serves. A Playbook whose Flow has an intent's action gets that intent's examples."""
    value_types: Mapping[str, Callable[[Any], ValueType]] = field(default_factory=dict)
    step_handlers: Mapping[type, Callable[[RunningFlow, Any], StepResult]] = field(default_factory=dict)
    build_flow_fields: Callable[[Flow], Mapping[str, str]] | None = None
