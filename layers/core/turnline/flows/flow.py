"""One run of a Flow: a read-only view for deciders, and a running one for the engine."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from turnline.conversation.chip_payloads import AnswerPayload
from turnline.conversation.effects import EndLead, LeadOutcome
from turnline.conversation.reply import Chip, Message, Picker
from turnline.conversation.snapshot import FlowRun, Question
from turnline.conversation.trace import StepRun
from turnline.definition.agent import Agent
from turnline.definition.flow_definition import FlowDefinition, build_definition
from turnline.definition.placeholders import fill_placeholders
from turnline.definition.playbook import Playbook
from turnline.definition.steps import (
    END,
    NO_PHOTO,
    Act,
    Branch,
    Choose,
    Collect,
    Confirm,
    QuestionStep,
    Step,
    get_step_id,
    get_value_type,
)
from turnline.flows.confirmation_rules import get_required_strength
from turnline.flows.context import ExecutionContext, QuestionDraft, TurnContext
from turnline.ids import compute_digest

if TYPE_CHECKING:
    from turnline.flows.value_types.base import ValueType


class Transition(Enum):
    NEXT = auto()
    WAIT = auto()
    END = auto()


StepResult = Transition | int
"""What follows a step. A number is the index of the step to go to."""

Choices = Sequence[tuple[str, Mapping[str, str]]]
"""Each chip's label, and the values that it sets."""

CHOICE_TYPE = "choice"
"""The key of a `choose` step's value type in a `FlowRegistry`."""

_PREAMBLE = re.compile(r"^[^.!?{\d]{5,40}[.!] (?=[^.!]+\?)")
"""A short first sentence with no field or number, such as "Happy to help.", before a question."""


@dataclass(frozen=True)
class FlowRegistry:
    """The steps and value types that Flows can use: the generic ones, and those that capabilities add."""

    step_handlers: Mapping[type, Callable[["RunningFlow", Any], StepResult]]
    value_types: Mapping[str, Callable[[Any], "ValueType"]]
    field_builders: Sequence[Callable[["Flow"], Mapping[str, str]]] = ()
    """Each returns {fields} for a run's texts. They take precedence over its values."""
    is_external_write: Callable[[Agent, str], bool] = lambda agent, action_name: False


@dataclass
class Flow:
    context: TurnContext
    run: FlowRun

    @property
    def definition(self) -> FlowDefinition:
        return self.context.get_definition(self.run)

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.definition.playbook.flow

    @property
    def step(self) -> Step:
        return self.steps[self.run.position]

    @property
    def values(self) -> dict[str, str]:
        return self.run.values

    @property
    def has_open_question(self) -> bool:
        """The open question is this run's, and not a reminder's, for example."""
        question = self.context.dialogue.question
        return question is not None and question.run == self.run.id

    @property
    def is_confirming(self) -> bool:
        return isinstance(self.step, Confirm) and self.has_open_question

    @property
    def fields(self) -> dict[str, str]:
        fields = self.context.fields | self.values
        for build_fields in self.context.registry.field_builders:
            fields |= build_fields(self)
        return fields

    def get_text_fields(self, text: str) -> dict[str, str]:
        """Return the fields for a `text` that a person reads: a chosen option is its label, except inside a link."""
        labels = {
            step.choose: self.context.translate(option.label)
            for step in self.steps
            if isinstance(step, Choose) and not re.search(rf"://\S*{{{step.choose}}}", text)
            for option in step.options
            if option.value == self.values.get(step.choose)
        }
        wording = self.context.agent.wording
        labels |= {
            step.collect: self.context.translate(wording.without_photo if value == NO_PHOTO else wording.with_photo)
            for step in self.steps
            if isinstance(step, Collect) and get_value_type(step) == "photo"
            if (value := self.values.get(step.collect))
        }
        return self.fields | labels

    @property
    def current_value_type(self) -> "ValueType | None":
        return self.get_value_type(self.step)

    @property
    def open_value_types(self) -> dict[str, "ValueType"]:
        """By name, the values that the person may still give or correct. The current step wins a shared name."""
        value_types = filter(None, map(self.get_value_type, (*self.steps, self.step)))
        return {each.name: each for each in value_types if each.name not in self.run.settled}

    def get_value_type(self, step: Step) -> "ValueType | None":
        """Return None for a step that fills no value."""
        if isinstance(step, Collect):
            return self.context.registry.value_types[get_value_type(step)](step)
        return self.context.registry.value_types[CHOICE_TYPE](step) if isinstance(step, Choose) else None

    def resolve_target(self, target_id: str) -> StepResult:
        return Transition.END if target_id == END else [get_step_id(step) for step in self.steps].index(target_id)

    def list_actions_before_next_question(self) -> list[str]:
        """Return the actions that the steps after the current one can reach without asking anything."""
        reached: dict[int, Step] = {}
        pending = self._list_successors(self.run.position)
        while pending:
            if (index := pending.pop()) not in reached and not isinstance(self.steps[index], QuestionStep):
                reached[index] = self.steps[index]
                pending += self._list_successors(index)
        return [step.act for step in reached.values() if isinstance(step, Act)]

    def _list_successors(self, index: int) -> list[int]:
        step = self.steps[index]
        target_ids = [*step.cases.values(), step.otherwise] if isinstance(step, Branch) else []
        targets = [self.resolve_target(target_id) for target_id in target_ids if target_id]
        targets.append(self.resolve_target(step.then) if step.then else index + 1)
        return [target for target in targets if isinstance(target, int) and target < len(self.steps)]


@dataclass
class RunningFlow(Flow):
    context: ExecutionContext
    is_confirmed: bool = False
    """The person has said yes in this turn, and nothing has been asked or collected since."""
    is_declined: bool = False
    """The person has said no to a confirmation in this turn."""
    next_playbook_id: str | None = None

    def record_step(self, description: str) -> None:
        name, position = self.definition.playbook.name, self.run.position
        self.context.add_trace(
            flow_steps=[StepRun(playbook=name, position=position, step=get_step_id(self.step), did=description)]
        )

    def end_lead(self, outcome: LeadOutcome) -> None:
        """Report the first outcome of a lead run. Later calls, and other runs, have no effect."""
        if self.run.is_lead:
            self.run.is_lead = False
            self.context.add_effects(EndLead(run=self.run.model_copy(deep=True), outcome=outcome))

    def clear_value(self, name: str) -> None:
        value_types = filter(None, map(self.get_value_type, self.steps))
        dependent_names = [other for each in value_types if each.name == name for other in each.dependent_names]
        for cleared_name in (name, *dependent_names):
            self.values.pop(cleared_name, None)

    def ask_question(
        self,
        text: str,
        choices: Choices = (),
        *,
        hint: str | None = None,
        times: Sequence[datetime] = (),
        fields: Mapping[str, str] | None = None,
    ) -> StepResult:
        """Ask, and wait. The question's id covers all that it shows, so its chips answer it and no other."""
        context, run = self.context, self.run
        slots = [(each.start.timestamp(), each.representative, each.location) for each in filter(None, [run.booking])]
        question_id = compute_digest(run.id, run.rounds, run.position, run.values, choices, *slots)[:16]
        chips = tuple(
            Chip(label=context.translate(label), payload=AnswerPayload(question_id, index).payload)
            for index, (label, _) in enumerate(choices)
        )
        actions = self.list_actions_before_next_question() if isinstance(self.step, Confirm) else ()
        question = Question(
            id=question_id,
            chips=chips,
            values=tuple(dict(values) for _, values in choices),
            run=run.id,
            external_writes=tuple(name for name in actions if context.registry.is_external_write(context.agent, name)),
            numbered=not hint,
            at=context.turn.now,
            needs=get_required_strength(context.turn, is_repeat=question_id == run.asked),
        )
        was_waiting_here = any(
            (each.id, each.position) == (run.id, run.position) for each in context.turn.snapshot.dialogue.flows
        )
        text = context.translate(text)
        if was_waiting_here and not isinstance(self.step, Confirm):
            text = _PREAMBLE.sub("", text)
        run.asked = question_id

        fields = self.get_text_fields(text) | dict(fields or {})
        picker = Picker(question=question_id, times=tuple(times)) if times else None
        context.ask_question(
            Message(text=fill_placeholders(text, fields), chips=chips, hint=hint, picker=picker), question
        )
        if isinstance(self.step, QuestionStep) and self.step.phrase:
            context.question_draft = QuestionDraft(text, fields)
        self.record_step("asked")
        return Transition.WAIT


def get_current_flow(context: TurnContext) -> Flow | None:
    return Flow(context, context.dialogue.flows[-1]) if context.dialogue.flows else None


def get_playbook_flow(context: TurnContext, playbook: Playbook) -> Flow:
    """Return the run of `playbook`, in progress or paused, or else a new one that is not yet in the dialogue."""
    run = next((run for run in context.dialogue.flows if run.playbook == playbook.id), None)
    return Flow(context, run or create_run(context, playbook))


def create_run(context: TurnContext, playbook: Playbook) -> FlowRun:
    # The id is not random, because a turn that runs again must give external systems the same idempotency keys.
    run_id = compute_digest(context.turn.id, playbook.id)
    definition = build_definition(context.agent, context.agent.playbooks[playbook.id])
    return FlowRun(
        id=run_id,
        playbook=playbook.id,
        definition=definition.digest,
        is_lead=definition.playbook.lead,
        at=context.turn.now,
    )
