"""The deterministic decider. Each rule needs a tap, or an analysis that accounts for the whole message."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from turnline.capabilities.handoff import HANDOFF_CHIP_TARGET
from turnline.capabilities.scheduling.fields import get_proposed_time
from turnline.capabilities.scheduling.reconciliation import find_uncommitted_change
from turnline.capabilities.scheduling.reminders import get_change_playbook
from turnline.capabilities.scheduling.value_types.service import ServiceValue
from turnline.capabilities.scheduling.value_types.time import TimeValue
from turnline.conversation.bookings import Booking
from turnline.conversation.chip_payloads import AnswerPayload, PlaybookPayload, TextPayload, parse_payload
from turnline.conversation.confirmation import ConfirmationStrength
from turnline.conversation.inputs import (
    Appointment,
    MissedCall,
    NumberChange,
    Opening,
    Outreach,
    StaffBooking,
    StaffInput,
    Tap,
    Text,
    TimerInput,
)
from turnline.conversation.reply import Chip
from turnline.deciders.command_builders import (
    build_reply,
    build_set_values,
    decide_to_hand_off,
    decide_to_start,
    extract_values,
)
from turnline.deciders.consent_replies import match_consent_reply
from turnline.deciders.language_requests import match_language_request
from turnline.deciders.reminder_replies import parse_reminder_replies
from turnline.deciders.sure_routing import match_example, match_sure_route
from turnline.deciders.surnames import match_surname
from turnline.deciders.topics import is_business_topic
from turnline.definition import steps
from turnline.dialogue import commands
from turnline.dialogue.commands import Command, Decision
from turnline.dialogue.system_events import get_outreach_playbook_id
from turnline.flows.confirmation_rules import is_written_after, may_answer_confirmation
from turnline.flows.context import TurnContext
from turnline.flows.flow import Flow, get_current_flow
from turnline.flows.value_types.base import ParsedValue, parse_values
from turnline.flows.value_types.entities import EntityValue
from turnline.flows.value_types.photo import PhotoValue
from turnline.language.analysis import ConfirmationAnswer, Feature, Proposal

Match = Decision[Command] | None

_SURE_YES, _SURE_NO = ConfirmationAnswer("yes", sure=True), ConfirmationAnswer("no", sure=True)
_EVENT_REASONS = {
    Opening: "The conversation opened.",
    Outreach: "It was chosen for the send.",
    MissedCall: "It was chosen for a missed call.",
    TimerInput: "A timer fired.",
    StaffInput: "Staff acted.",
    StaffBooking: "Staff acted.",
    NumberChange: "The person has a new number.",
    Appointment: "The business's diary changed.",
}


def decide_deterministically(context: TurnContext) -> Match:
    """Return None if no rule is sure."""
    content = context.turn.input.content
    if not context.turn.input.is_from_person:
        playbook_id = get_outreach_playbook_id(context.agent, content) if isinstance(content, Outreach) else None
        if isinstance(content, MissedCall) and (settings := context.agent.missed_calls):
            playbook_id = context.agent.templates[settings.template].playbook
        return Decision((commands.HandleEvent(),), _EVENT_REASONS[type(content)], playbook_id)

    flow = get_current_flow(context)
    decision = next(filter(None, (match_rule(context, flow) for match_rule in _RULES)), None)
    is_confirmation = decision and commands.Confirm() in decision.commands
    if flow and not is_confirmation and (change := find_uncommitted_change(flow)):
        reason = "The diary has already made the change that the Flow asks about."
        return Decision((commands.AdoptExternalChange(change=change),), reason)
    return decision


def resolve_numbered_reply(context: TurnContext) -> TurnContext:
    """If the message is the number of a chip that stands for its label, return `context` with that label as message."""
    chip = (
        _find_typed_chip(context, get_current_flow(context)) if isinstance(context.turn.input.content, Text) else None
    )
    if not chip or not isinstance(parse_payload(chip.payload), TextPayload):
        return context
    return replace(context, message=context.analyze_value(chip.label))


def _decide_in_flow(flow: Flow, reason: str, *flow_commands: Command) -> Decision[Command]:
    return Decision(flow_commands, f"Flow in progress at step {flow.run.position + 1}; {reason}.", flow.run.playbook)


def _match_waitlist_message(context: TurnContext, flow: Flow | None) -> Match:
    if not context.agent.waitlist:
        return None
    from turnline.deciders.waitlist_requests import match_waitlist_message

    return match_waitlist_message(context, flow, decide_deterministically)


def _match_tap(context: TurnContext, flow: Flow | None) -> Match:
    content = context.turn.input.content
    return _follow_chip(context, flow, content.payload) if isinstance(content, Tap) else None


def _match_typed_chip(context: TurnContext, flow: Flow | None) -> Match:
    chip = _find_typed_chip(context, flow)
    return _follow_chip(context, flow, chip.payload) if chip else None


def _find_typed_chip(context: TurnContext, flow: Flow | None) -> Chip | None:
    """Return the open question's chip whose label or number the message is."""
    question, message = context.dialogue.question, context.message
    if not question or not question.chips or not is_written_after(context.turn, question):
        return None
    index = message.match_choice([chip.label for chip in question.chips], numbered=question.numbered)
    strength = ConfirmationStrength.NAMED if " " in message.normalized_text else ConfirmationStrength.PLAIN
    if index is None or (flow and flow.is_confirming and not may_answer_confirmation(context.turn, question, strength)):
        return None
    return question.chips[index]


def _follow_chip(context: TurnContext, flow: Flow | None, payload: str) -> Match:
    """Return None for a chip that only stands for its label."""
    question = context.dialogue.question
    match parse_payload(payload):
        case PlaybookPayload(playbook_id) if playbook_id == HANDOFF_CHIP_TARGET:
            return decide_to_hand_off(context, "The person asked for staff.")
        case PlaybookPayload(playbook_id) if playbook_id in context.agent.playbooks:
            return decide_to_start(context, context.agent.playbooks[playbook_id], "The person picked its chip.")
        case AnswerPayload(question_id, choice) if (
            flow
            and question
            and (question.id, question.run) == (question_id, flow.run.id)
            and (isinstance(choice, datetime) or choice < len(question.values))
        ):
            return _decide_in_flow(flow, "the person picked a choice", _build_choice_command(flow, choice))
        case PlaybookPayload() | AnswerPayload():
            explanation = build_reply(context, context.agent.wording.old_choice)
            return Decision((explanation, commands.RepeatQuestion()), "The chip belongs to an earlier question.")
    return None


def _build_choice_command(flow: Flow, choice: int | datetime) -> Command:
    if isinstance(choice, datetime):
        is_time_step = isinstance(flow.current_value_type, TimeValue)
        return commands.SelectChoice(choice=choice) if is_time_step else commands.RepeatQuestion()
    if isinstance(flow.step, steps.Confirm):
        return commands.Confirm() if choice == 0 else commands.Decline()
    return commands.SelectChoice(choice=choice)


def _match_wordless_message(context: TurnContext, flow: Flow | None) -> Match:
    content = context.turn.input.content
    attachment_kinds = {attachment.kind for attachment in content.attachments} if isinstance(content, Text) else set()
    if "reaction" in attachment_kinds or context.message.is_tapback:
        if flow and flow.is_confirming:
            return _decide_in_flow(flow, "a reaction is not a yes", commands.RepeatConfirmation())
        return Decision((), "A reaction needs no answer.")
    if context.message.text.strip():
        return None
    return Decision(
        (commands.Clarify(cause="attachment" if attachment_kinds else "unclear"),), "The message has no text."
    )


def _match_withdrawal(context: TurnContext, flow: Flow | None) -> Match:
    """After a write with an unknown outcome, even a likely no must not be answered as if nothing had happened."""
    write_at, message = context.dialogue.unconfirmed_write_at, context.message
    if not write_at or (flow and flow.run.at > write_at):
        return None
    if message.parse_confirmation().answer != "no" and Feature.WITHDRAWAL not in message.features:
        return None
    return Decision((commands.AbandonFlow(),), "The person took back a request that may have gone through.")


def _match_reminder_reply(context: TurnContext, flow: Flow | None) -> Match:
    question, replies = context.dialogue.question, parse_reminder_replies(context)
    if declined := [reply.booking for reply in replies if reply.answer == _SURE_NO]:
        return _decide_to_change_booking(context, declined)
    booking_ids = tuple(reply.booking.id for reply in replies if reply.answer == _SURE_YES)
    if booking_ids and (not question or is_written_after(context.turn, question)):
        return Decision((commands.ConfirmAttendance(booking_ids=booking_ids),), "The person said yes to a reminder.")
    return None


def _decide_to_change_booking(context: TurnContext, bookings: list[Booking]) -> Decision[Command]:
    reason, location = "The person said no to a reminder.", bookings[0].location
    set_location = (commands.SetLocation(location=location),) if location else ()
    if not (playbook := get_change_playbook(context.agent)):
        return Decision((*set_location, *decide_to_hand_off(context, reason).commands), reason)
    values = {name: parsed for name, parsed in extract_values(context, playbook).items() if name == "time"}
    if playbook.selects_booking and len(bookings) == 1:
        values["booking"] = ParsedValue(bookings[0].id)
    # A run that was left unfinished may be about another booking, or verified for another attendee.
    start = commands.StartPlaybook(playbook=playbook.id, restart=True)
    return Decision((*set_location, start, *build_set_values(values)), reason, playbook.id)


def _match_invitation_reply(context: TurnContext, flow: Flow | None) -> Match:
    question = context.dialogue.question
    playbook = context.agent.playbooks.get(question.invitation or "") if question else None
    if not question or not playbook or not playbook.flow:
        return None
    answer = context.message.parse_confirmation()
    if answer == _SURE_NO:
        return Decision(
            (build_reply(context, context.agent.wording.declined),), "The person declined.", context.agent.home
        )
    values = {name: parsed for name, parsed in extract_values(context, playbook).items() if parsed.sure}
    if values or (answer == _SURE_YES and answer.firmness >= question.needs):
        reason = "The conversation began in it, and the person took up the invitation."
        return decide_to_start(context, playbook, reason, values)
    return None


def _match_confirmation(context: TurnContext, flow: Flow | None) -> Match:
    question, message = context.dialogue.question, context.message
    if not flow or not question or not isinstance(flow.step, steps.Confirm) or not flow.has_open_question:
        return None
    if message.normalized_text in ("1", "2"):  # Its chips are not numbered, so this may as well be a time.
        return _decide_in_flow(flow, "a number is not a yes", commands.RepeatConfirmation())
    proposal = Proposal(get_proposed_time(flow.run), flow.values.get("representative"), flow.step.yes)
    answer = message.parse_confirmation(proposal)
    if answer not in (_SURE_YES, _SURE_NO) or message.control == "abandon":
        return None
    if not may_answer_confirmation(context.turn, question, answer.firmness):
        reason = f"the {answer.answer} may not be the answer to this question, so it is asked again"
        return _decide_in_flow(flow, reason, commands.RepeatConfirmation())
    if answer == _SURE_YES:
        return _decide_in_flow(flow, "the person said yes", commands.Confirm())
    if Feature.ABANDONMENT in message.features and flow.step.no_goes_to in flow.open_value_types:
        return Decision((commands.AbandonFlow(),), "The person dropped it.")
    if _parse_sure_values(flow):  # "No, not Tuesday" says more than no.
        return None
    return _decide_in_flow(flow, "the person said no", commands.Decline())


def _match_birth_date(context: TurnContext, flow: Flow | None) -> Match:
    if flow and isinstance(flow.step, steps.Verify) and (entity := context.message.parse_entity("birth_date")):
        return _decide_in_flow(
            flow, "the person gave a date of birth", commands.VerifyBirthDate(birth_date=entity.value)
        )
    return None


def _match_control_intent(context: TurnContext, flow: Flow | None) -> Match:
    message, wording = context.message, context.agent.wording
    asking_flow = flow if flow and flow.has_open_question else None
    is_greeting = Feature.BARE_GREETING in message.features and not flow and "?" not in message.text
    match "greeting" if is_greeting else message.control:
        case "abandon":
            return Decision((commands.AbandonFlow(),), "The person dropped it.")
        case "repeat":
            return Decision((commands.RepeatLastMessage(),), "The person asked for a repeat.")
        case "wait" if asking_flow:
            reply = build_reply(context, wording.waiting)
            return _decide_in_flow(asking_flow, "the person needs a moment", reply, commands.RepeatQuestion())
        case "wait":
            return Decision((build_reply(context, wording.waiting),), "The person needs a moment.")
        case "greeting" | "thanks" if asking_flow and (message.control == "greeting" or not _is_satisfied(asking_flow)):
            return _decide_in_flow(asking_flow, "the message does not answer its question", commands.RepeatQuestion())
        case "greeting":
            return decide_to_start(context, context.agent.playbooks[context.agent.home], "The person said hello.")
        # After a question, "great" may mean yes.
        case "thanks" if Feature.THANKS in message.features or "?" not in context.turn.snapshot.last_outbound_text:
            return Decision((build_reply(context, wording.thanks),), "The person said thanks.")
    return None


def _is_satisfied(flow: Flow) -> bool:
    """Return whether thanks may end the matter, as after "Your call is Tuesday. What would you like to do?"."""
    question = flow.context.dialogue.question
    is_menu = isinstance(flow.step, steps.Choose) and Feature.THANKS in flow.context.message.features
    return bool(question and question.talked_over) or is_menu


def _match_step_answer(context: TurnContext, flow: Flow | None) -> Match:
    if not flow or not flow.has_open_question or not (values := _parse_sure_values(flow)):
        return None
    return _decide_in_flow(flow, f"the readers were sure of the {' and '.join(values)}", *build_set_values(values))


def _parse_sure_values(flow: Flow) -> dict[str, ParsedValue]:
    """Return values for the current step, or corrections. One for a later step may belong to a branch not taken."""
    current, parsed_values = flow.current_value_type, parse_values(flow, flow.context.message, is_answer=True)
    values = {name: parsed for name, parsed in parsed_values.items() if parsed.sure}
    if not current:
        return {name: parsed for name, parsed in values.items() if name in flow.run.filled}
    if isinstance(current, EntityValue) and current.entity_type == "name":
        # Almost any word can be a name, so any other reading of it comes first.
        others = {name: parsed for name, parsed in values.items() if name != current.name}
        if others or is_business_topic(flow.context):
            return others
    return {current.name: values[current.name]} if current.name in values else values


def _match_photo_promise(context: TurnContext, flow: Flow | None) -> Match:
    """Match "sure" or "I already sent it" at a photo step, which keeps waiting for the photo itself."""
    if not flow or not flow.has_open_question or not isinstance(flow.current_value_type, PhotoValue):
        return None
    if context.message.photo_answer != "sending" and context.message.parse_confirmation() != _SURE_YES:
        return None
    reply = () if context.turn.input.files else (build_reply(context, context.agent.wording.photo_awaited),)
    return _decide_in_flow(flow, "the person says that a photo is coming", *reply, commands.RepeatQuestion())


def _match_step_refusal(context: TurnContext, flow: Flow | None) -> Match:
    """Match a no to a step that wants a value. Free text may be anything, "no thanks" included."""
    value_type, message = flow.current_value_type if flow and flow.has_open_question else None, context.message
    if not flow or not value_type or (isinstance(value_type, EntityValue) and value_type.entity_type != "name"):
        return None
    if message.control == "decline":
        return Decision((commands.AbandonFlow(),), "The person dropped it.")
    if isinstance(value_type, ServiceValue) and message.control == "others":
        return _decide_in_flow(flow, "none of its services suits", commands.RepeatQuestion())
    if isinstance(value_type, TimeValue) and (message.control == "others" or message.parse_confirmation() == _SURE_NO):
        return _decide_in_flow(flow, "none of its times suits", commands.RejectOfferedTimes())
    return None


_RULES: tuple[Callable[[TurnContext, Flow | None], Match], ...] = (
    match_consent_reply,
    _match_waitlist_message,
    _match_tap,
    _match_wordless_message,
    _match_typed_chip,
    match_language_request,
    _match_withdrawal,
    _match_reminder_reply,
    _match_invitation_reply,
    _match_confirmation,
    _match_birth_date,
    _match_control_intent,
    match_surname,
    _match_step_answer,
    _match_photo_promise,
    _match_step_refusal,
    match_example,
    match_sure_route,
)
