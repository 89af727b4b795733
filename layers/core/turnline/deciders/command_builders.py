"""Command sequences that several deciders return."""

from collections.abc import Mapping
from dataclasses import replace

from turnline.capabilities.handoff import HANDOFF_ACTION, find_handoff_playbook
from turnline.capabilities.knowledge.subject import find_subject, list_earlier_messages
from turnline.conversation.reply import Message
from turnline.deciders.service_changes import SERVICE_CHANGE_REASON, asks_to_change_services
from turnline.definition.playbook import Playbook
from turnline.dialogue.commands import (
    Decision,
    ProposedCommand,
    Reply,
    ReportEmergency,
    RunAction,
    SetValue,
    StartPlaybook,
)
from turnline.flows.context import TurnContext
from turnline.flows.flow import get_playbook_flow
from turnline.flows.value_types.base import ParsedValue, parse_values
from turnline.flows.value_types.entities import TextValue
from turnline.language.analysis import Feature, TextKind
from turnline.retrieval.ranking import Candidate

Values = Mapping[str, ParsedValue]
Guess = Decision[ProposedCommand]

_MIN_DESCRIPTION_SCORE = 0.3


def extract_values(context: TurnContext, playbook: Playbook) -> dict[str, ParsedValue]:
    """Return the values that the message gives for the Flow of `playbook`, which has not asked for them."""
    if not playbook.flow:
        return {}
    return parse_values(get_playbook_flow(context, playbook), context.message, is_answer=False)


def decide_to_open(context: TurnContext, playbook: Playbook, reason: str) -> Guess:
    """Start `playbook` with all that the opening message, and the subject that it refers to, give its Flow."""
    if playbook.selects_booking and asks_to_change_services(context, is_move=playbook.has_action("scheduling.move")):
        return decide_to_hand_off(context, SERVICE_CHANGE_REASON)
    values = _extract_opening_values(context, playbook)
    if "service" not in values and Feature.REFERS_BACK in context.message.features and not playbook.selects_booking:
        flow, subject = get_playbook_flow(context, playbook), find_subject(context, context.message)
        if subject and not context.turn.upcoming_bookings and (value_type := flow.open_value_types.get("service")):
            parsed = value_type.extract_value(flow, context.analyze_value(subject.name))
            values |= {"service": parsed} if parsed else {}
    return decide_to_start(context, playbook, reason, values)


def _extract_opening_values(context: TurnContext, playbook: Playbook) -> dict[str, ParsedValue]:
    """A clause with a narrative time gives no time, but may give another value: "my color faded last week"."""
    values = _extract_description(context, playbook) | extract_values(context, playbook)
    if (request := context.message.remove_narrative_times()) is not context.message:
        values.pop("time", None)
        values |= extract_values(replace(context, message=request), playbook)
    return values


def _extract_earlier_values(context: TurnContext, playbook: Playbook) -> dict[str, ParsedValue]:
    """Return the values in the message that was answered with `which_playbook`, if this one answers that question."""
    question, zone = context.dialogue.question, context.language_context.zone
    if not question or context.dialogue.flows or not playbook.flow:
        return {}
    # On a later date, the earlier message's "tomorrow" would resolve to another day.
    is_same_date = question.at.astimezone(zone).date() == context.turn.now.astimezone(zone).date()
    was_asked = question.offers_playbooks and not question.talked_over
    if not (is_same_date and was_asked and (messages := list_earlier_messages(context))):
        return {}
    values = _extract_opening_values(replace(context, message=messages[0]), playbook)
    # The message was not understood, so a name or a vague time in it, such as "in a few weeks", may be misread.
    values.pop("name", None)
    return {name: each for name, each in values.items() if not each.time or each.time.constraint.date}


def describe_score(candidate: Candidate) -> str:
    return f"Its when-to-use line and examples fit the message best (score {candidate.score:.2f})."


def _extract_description(context: TurnContext, playbook: Playbook) -> dict[str, ParsedValue]:
    """Return the message as the value of the step that asks what is wrong, if one of its clauses says so."""
    if not playbook.flow:
        return {}
    flow, message = get_playbook_flow(context, playbook), context.message
    for name, value_type in flow.open_value_types.items():
        if isinstance(value_type, TextValue) and value_type.get_kind(flow) is TextKind.DESCRIPTION:
            is_described = any(
                not clause.features & {Feature.QUESTION, Feature.REQUEST}
                and len(clause.unread_words) >= 2
                and context.rank_message(clause).get_playbook_score(playbook.id) >= _MIN_DESCRIPTION_SCORE
                for clause in message.clauses
            )
            parsed = value_type.parse_answer(flow, message) if is_described and name not in flow.values else None
            return {name: parsed} if parsed else {}
    return {}


def build_set_values(values: Values) -> tuple[SetValue, ...]:
    return tuple(SetValue(name=name, value=parsed.value, time=parsed.time) for name, parsed in values.items())


def build_start_commands(
    context: TurnContext, playbook: Playbook, values: Values | None = None
) -> tuple[ProposedCommand, ...]:
    """Start or continue `playbook` with `values`. After one reminder, it need not ask which booking is meant."""
    reminded_ids = context.dialogue.question.bookings if context.dialogue.question else ()
    implied = {"booking": ParsedValue(reminded_ids[0])} if playbook.selects_booking and len(reminded_ids) == 1 else {}
    merged_values = {**_extract_earlier_values(context, playbook), **implied, **(values or {})}
    return StartPlaybook(playbook=playbook.id), *build_set_values(merged_values)


def decide_to_start(
    context: TurnContext, playbook: Playbook, reason: str, values: Values | None = None
) -> Decision[ProposedCommand]:
    return Decision(build_start_commands(context, playbook, values), reason, playbook.id)


def decide_to_hand_off(context: TurnContext, reason: str) -> Decision[ProposedCommand]:
    """Use the owner's own Playbook for reaching staff, if there is one."""
    if playbook := find_handoff_playbook(context.agent):
        return decide_to_start(context, playbook, reason)
    return Decision((RunAction(name=HANDOFF_ACTION),), reason)


def decide_on_emergency(context: TurnContext, reason: str) -> Decision[ProposedCommand]:
    """Send the owner's urgent reply or else the default one, and give the conversation to staff as an urgent one."""
    urgent = context.agent.policies.urgent
    reply = build_reply(context, urgent.reply if urgent else context.agent.wording.emergency)
    request = RunAction(name=HANDOFF_ACTION, inputs={"reason": reason})
    return Decision((reply, ReportEmergency(reason=reason), request), reason)


def build_reply(context: TurnContext, line: str, /, **fields: str) -> Reply:
    """Return the command that says a line of the wording."""
    return Reply(message=Message(text=context.format_line(line, **fields)))
