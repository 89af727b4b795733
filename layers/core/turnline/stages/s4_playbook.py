"""Stage 4: decide. Code decides what it can, the model the rest, and the built-in decider when there is no model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from turnline.conversation.trace import PlaybookChoice, Trace
from turnline.conversation.turn import MODEL_FALLBACK_WARNING
from turnline.deciders import generic
from turnline.deciders.builtin import decider as builtin
from turnline.deciders.builtin.requests import guess_emergency
from turnline.deciders.deterministic import decide_deterministically
from turnline.deciders.model import decide_with_model
from turnline.deciders.model_session import ModelSession
from turnline.dialogue.commands import Command, Decision, ReportOutage
from turnline.errors import IntegrationUnavailableError
from turnline.flows.context import TurnContext
from turnline.model_protocol import ModelError
from turnline.stages.s3_reading import AssembledReading

ResultT = TypeVar("ResultT", bound=Decision[Command] | None)


@dataclass(frozen=True)
class AgentDecision:
    decision: Decision[Command]
    trace: Trace
    has_model_failed: bool = False


def decide_without_reading(context: TurnContext) -> Decision[Command] | None:
    """Return None if the agent has to read the message."""
    if context.agent.runtime == "generic" and context.turn.input.is_from_person:
        return generic.match_wordless_message(context)
    return _run_decider(decide_deterministically, context)


def decide_from_reading(
    context: TurnContext, assembled: AssembledReading, session: ModelSession | None
) -> AgentDecision:
    is_generic = context.agent.runtime == "generic"
    decision: Decision[Command] | None = None
    trace = Trace(warnings=list(assembled.warnings))
    if session and not is_generic and (emergency := guess_emergency(context)):
        # The alert must not wait for a model, or depend on its reading of the message.
        decision, session = emergency, None
        trace = trace.merge(Trace(decider=builtin.NAME, agent_calls=1))
    if session:
        session.reading, session.evidence = assembled.reading, assembled.evidence
        decide = generic.answer_with_model if is_generic else decide_with_model
        try:
            decision = _run_decider(lambda context: decide(context, session), context)
            trace = trace.merge(Trace(decider=session.model.name, sources=list(assembled.sources)))
        except ModelError as error:
            session.add_trace(warnings=[f"{MODEL_FALLBACK_WARNING} {error}"])
        trace = trace.merge(session.take_trace())

    has_model_failed = bool(session) and decision is None
    if decision is None:
        decision = _run_decider(generic.answer_without_model if is_generic else builtin.decide_heuristically, context)
        trace = trace.model_copy(update={"decider": builtin.NAME, "agent_calls": 1, "sources": []})
    if session and session.outages:
        reports = (ReportOutage(cause=cause, tell_person=False) for cause in session.outages)
        decision = replace(decision, commands=(*reports, *decision.commands))
    if not is_generic:
        decision = replace(decision, ranking=context.rank_message())
    return AgentDecision(decision, trace.merge(Trace(reading=assembled.reading.list_section_sizes())), has_model_failed)


def describe_playbook_choice(context: TurnContext, decision: Decision[Command]) -> PlaybookChoice | None:
    playbook = context.playbooks.get(decision.playbook or context.active_playbook_id)
    if not playbook:
        return None
    return PlaybookChoice(name=playbook.name, why=decision.reason, switched=playbook.id != context.active_playbook_id)


def _run_decider(decide: Callable[[TurnContext], ResultT], context: TurnContext) -> ResultT | Decision[Command]:
    try:
        return decide(context)
    except IntegrationUnavailableError as error:
        return Decision((ReportOutage(cause=str(error)),), "An outside system could not be reached.")
