"""The one writer of dialogue state. It checks and applies a decision's commands, whichever decider made it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta
from typing import assert_never

from turnline.capabilities.handoff import build_waiting_effects
from turnline.capabilities.scheduling import reconciliation, reminders, verification
from turnline.capabilities.scheduling.fields import build_booking_fields
from turnline.capabilities.scheduling.slot_selection import skip_offered_times
from turnline.capabilities.scheduling.time_requests import build_picked_request
from turnline.conversation.confirmation import ConfirmationStrength
from turnline.conversation.effects import ChangeBooking, Effect
from turnline.conversation.inputs import TimerInput
from turnline.conversation.reply import Message
from turnline.conversation.snapshot import Dialogue, Question
from turnline.conversation.trace import Trace
from turnline.conversation.work_items import URGENT_KIND
from turnline.definition import steps
from turnline.definition.placeholders import MissingFieldError
from turnline.dialogue import commands, prompts
from turnline.dialogue.action_executor import build_outage_result, run_action
from turnline.dialogue.commands import Command, Decision
from turnline.dialogue.invitations import keeps_invitation_open
from turnline.dialogue.system_events import handle_event
from turnline.errors import IntegrationUnavailableError
from turnline.flows import engine
from turnline.flows.consent import apply_consent_answer
from turnline.flows.context import ExecutionContext, QuestionDraft, TurnContext
from turnline.flows.flow import RunningFlow
from turnline.flows.value_types.base import ParsedValue
from turnline.language.analysis import Feature

TIMER_RETRY_DELAY = timedelta(minutes=30)


@dataclass(frozen=True)
class TurnChanges:
    dialogue: Dialogue
    reply: tuple[Message, ...]
    effects: tuple[Effect, ...]
    """All of the turn's effects, those from before `decide` included."""
    external_writes: tuple[str, ...]
    trace: Trace
    """Only what the execution added."""
    question_draft: QuestionDraft | None = None
    missing_field: str | None = None
    """A text needed this field, which has no value, so the changes must be discarded."""


class InvalidCommandError(Exception):
    """A command does not fit the state of the dialogue."""


def execute_decision(context: TurnContext, decision: Decision[Command], *, advance_flow: bool = True) -> TurnChanges:
    """Apply `decision` to a copy of the dialogue in `context`, which is left unchanged.

    With `advance_flow` false no Flow step runs, which previews the commands without any external call.
    """
    dialogue = Dialogue.model_validate_json(context.dialogue.model_dump_json())  # Faster than a deep copy.
    turn = context.turn.evolve(dialogue=dialogue, trace=Trace())
    inherited = {field.name: getattr(context, field.name) for field in fields(TurnContext)}
    inherited["turn"] = turn
    execution = ExecutionContext(**inherited, action_runner=run_action)
    previous_question, missing_field = execution.dialogue.question, None
    if (playbook_id := decision.playbook or context.active_playbook_id) in context.playbooks:
        execution.dialogue.playbook = playbook_id
    if Feature.MENTIONS_TIME_ZONE in context.message.features:
        execution.dialogue.has_named_time_zone = True
    try:
        _apply_commands(execution, decision.commands, advance_flow)
    except IntegrationUnavailableError as error:
        _report_outage(execution, error, tell_person=True)
    except MissingFieldError as error:
        missing_field = error.field
    if context.agent.waitlist:
        from turnline.dialogue.waitlist import report_entry_changes

        report_entry_changes(execution)
    _finalize_question(execution, previous_question)
    _schedule_nudges(execution)

    turn = execution.turn
    return TurnChanges(
        execution.dialogue,
        turn.reply,
        turn.effects,
        turn.external_writes,
        turn.trace,
        execution.question_draft,
        missing_field,
    )


def _apply_commands(context: ExecutionContext, pending: Sequence[Command], advance_flow: bool) -> None:
    """The Flow advances once, after every value has been set."""
    should_advance = False
    for command in pending:
        if context.turn.changes_owner and not isinstance(command, commands.RunAction):
            return  # Staff have been asked to take over, so the agent asks nothing more.
        _apply_command(context, command)
        should_advance |= isinstance(command, _COMMANDS_THAT_ADVANCE)
    if should_advance and advance_flow and not context.turn.changes_owner:
        prompts.resume_current_flow(context)


_COMMANDS_THAT_ADVANCE = (commands.StartPlaybook, commands.SetValue, commands.SelectChoice, commands.RejectOfferedTimes)


def _apply_command(context: ExecutionContext, command: Command) -> None:
    match command:
        case commands.StartPlaybook():
            _start_playbook(context, command)
        case commands.SetValue():
            _set_value(context, command)
        case commands.SelectChoice():
            _select_choice(_require_flow(context, steps.QuestionStep), command.choice)
        case commands.Confirm() | commands.Decline():
            flow = _require_flow(context, steps.Confirm)
            engine.answer_confirmation(flow, is_yes=isinstance(command, commands.Confirm))
        case commands.AbandonFlow():
            _abandon_flow(context)
        case commands.RunAction():
            context.run_action(command.name, command.inputs)
        case commands.Reply():
            context.add_message(command.message)
        case commands.OfferPlaybooks():
            turn, chips = context.turn, command.message.chips
            context.ask_question(
                command.message, Question(id=turn.id[:16], chips=chips, at=turn.now, offers_playbooks=True)
            )
        case commands.Clarify():
            prompts.handle_unrecognized_input(context, command.cause)
        case commands.RepeatQuestion():
            prompts.repeat_question(context)
        case commands.RepeatConfirmation():
            prompts.repeat_confirmation(context)
        case commands.RepeatLastMessage():
            prompts.repeat_last_message(context)
        case commands.RepeatReminder():
            reminders.repeat_reminder_question(context)
        case commands.ConfirmAttendance():
            reminders.confirm_attendance(context, command.booking_ids)
        case commands.AnswerConsent():
            apply_consent_answer(context, command.is_granted)
        case commands.RejectOfferedTimes():
            skip_offered_times(_require_flow(context, steps.Collect))
        case commands.VerifyBirthDate():
            verification.verify_birth_date(_require_flow(context, steps.Verify), command.birth_date)
        case commands.AdoptExternalChange():
            reconciliation.adopt_uncommitted_change(_require_flow(context, steps.Confirm), command.change)
        case commands.SetLocation():
            context.dialogue.location = command.location
        case commands.SaveSummary():
            context.dialogue.summary, context.dialogue.summarised = command.summary, context.turn.snapshot.sequence
        case commands.SuspectOptOut():
            _suspect_opt_out(context)
        case commands.ReportEmergency():
            context.add_effects(*build_waiting_effects(context.turn, context.agent, command.reason, URGENT_KIND))
        case commands.NotifyStaff():
            _pass_note_to_staff(context, command)
        case commands.ReportOutage():
            _report_outage(context, IntegrationUnavailableError(command.cause), tell_person=command.tell_person)
        case commands.JoinWaitlist() | commands.LeaveWaitlist() | commands.ListWaitlist() | commands.EndWaitlistOffer():
            from turnline.dialogue.waitlist import apply_waitlist_command

            apply_waitlist_command(context, command)
        case commands.ReceiveFiles():
            from turnline.dialogue.files import receive_files  # Few turns need it.

            receive_files(context, command)
        case commands.ReportLateEdit():
            prompts.report_late_edit(context)
        case commands.HandleEvent():
            handle_event(context)
        case _:
            assert_never(command)


def _pass_note_to_staff(context: ExecutionContext, command: commands.NotifyStaff) -> None:
    text = f'The person added: "{command.text}"'
    if command.needs_human:
        context.notify_staff("note", text, needs_human=True)
        context.say_line(context.agent.wording.note_passed_on)
    else:
        context.notify_staff("remark", text)


def _require_flow(context: ExecutionContext, step_type: type[steps.BaseStep]) -> RunningFlow:
    flow = engine.get_running_flow(context)
    if not flow or not isinstance(flow.step, step_type):
        raise InvalidCommandError(f"The command needs a Flow that is waiting at a {step_type.__name__} step.")
    return flow


def _start_playbook(context: ExecutionContext, command: commands.StartPlaybook) -> None:
    playbook = context.playbooks[command.playbook]
    if not playbook.flow:
        prompts.introduce_playbook(context, playbook)
        return
    if command.restart:
        context.dialogue.flows = [run for run in context.dialogue.flows if run.playbook != playbook.id]
    flow = engine.activate_flow(context, playbook)
    _mention_existing_booking(flow)
    _mention_single_attendee(flow)


def _mention_single_attendee(flow: RunningFlow) -> None:
    """A Flow with no attendee step books one person, which someone who asks for two must be told."""
    context, playbook = flow.context, flow.definition.playbook
    if (
        playbook.has_action("scheduling.book")
        and "attendee" not in flow.open_value_types
        and len(context.message.party) > 1
    ):
        context.say_line(context.agent.wording.one_at_a_time)


def _mention_existing_booking(flow: RunningFlow) -> None:
    """Someone who starts to book again may think that they are changing the booking that they have."""
    context = flow.context
    if not context.turn.upcoming_bookings or flow.run.asked or context.agent.requires_verification:
        return
    has_changed_booking = any(isinstance(effect, ChangeBooking) for effect in context.turn.effects)
    may_be_outdated = has_changed_booking or Feature.CANCEL_VERB in context.message.features
    if flow.definition.playbook.has_action("scheduling.book") and not may_be_outdated:
        context.say_line(
            context.agent.wording.also_booked, **build_booking_fields(context, context.turn.upcoming_bookings[0])
        )


def _set_value(context: ExecutionContext, command: commands.SetValue) -> None:
    flow = engine.get_running_flow(context)
    if not flow or not engine.set_value(flow, command.name, ParsedValue(command.value, time=command.time)):
        context.add_trace(warnings=[f'The value given for "{command.name[:40]}" could not be used.'])


def _select_choice(flow: RunningFlow, choice: int | datetime) -> None:
    question = flow.context.dialogue.question
    if isinstance(choice, datetime):
        flow.run.pending_time = build_picked_request(flow.context, choice)
    elif question and flow.has_open_question and choice < len(question.values):
        flow.values.update(question.values[choice])
        flow.context.add_trace(did=[f'Took the choice "{question.chips[choice].label}".'])
    else:
        raise InvalidCommandError(f"The Flow's open question has no choice {choice}.")


def _abandon_flow(context: ExecutionContext) -> None:
    if flow := engine.get_running_flow(context):
        engine.abandon_flow(flow)
        return
    context.dialogue.playbook = context.agent.home
    if not context.turn.reply:
        context.acknowledge_refusal(context.agent.wording.declined)


def _suspect_opt_out(context: ExecutionContext) -> None:
    dialogue = context.dialogue
    dialogue.flows, dialogue.playbook, dialogue.is_opt_out_suspected = [], None, True
    context.notify_staff("possible_opt_out", "The person may have asked for no more messages.", needs_human=True)
    context.say_line(context.agent.wording.how_to_opt_out)


def _report_outage(context: ExecutionContext, error: IntegrationUnavailableError, *, tell_person: bool) -> None:
    """Notify staff. A person who is waiting is told, and a timer is tried again later."""
    turn, result = context.turn, build_outage_result(context, error)
    context.add_trace(warnings=[result.summary])
    context.apply_result(result if tell_person and turn.input.is_from_person else replace(result, line=None))
    if isinstance(turn.input.content, TimerInput):
        context.add_effects(turn.build_deferral_timer(turn.now + TIMER_RETRY_DELAY))


def _finalize_question(context: ExecutionContext, previous_question: Question | None) -> None:
    """Leave chips on the last message only, since they are what a typed number will mean."""
    turn, dialogue = context.turn, context.dialogue
    if not turn.reply:
        return
    *earlier, last = turn.reply
    no_choices = {"chips": (), "hint": None, "picker": None}
    context.set_reply([*(each.model_copy(update=no_choices) if each.chips else each for each in earlier), last])
    if dialogue.question is not previous_question:
        return
    is_flow_question = previous_question and dialogue.current_run and previous_question.run == dialogue.current_run.id
    invitation = previous_question.invitation if previous_question else None
    if previous_question and invitation and turn.input.is_from_person and keeps_invitation_open(context):
        # A typed number refers to the latest chips, and "ok" may only acknowledge this reply.
        update = {"chips": last.chips, "needs": ConfirmationStrength.PLAIN}
        dialogue.question = previous_question.model_copy(update=update)
    elif last.chips:
        dialogue.question = Question(id=turn.id[:16], chips=last.chips, at=turn.now)
    elif turn.input.is_from_person and not is_flow_question:
        dialogue.question = None


def _schedule_nudges(context: ExecutionContext) -> None:
    """Set one timer for each new run. If the run is still moving when it fires, it is deferred."""
    turn = context.turn
    previous_ids = {run.id for run in turn.snapshot.dialogue.flows}
    for run in context.dialogue.flows:
        if run.id not in previous_ids and not run.offer and (template := context.get_definition(run).playbook.nudge):
            due = TimerInput(purpose="nudge", about=run.id, template=template)
            context.add_effects(turn.build_timer(turn.now + context.agent.policies.nudge_after, due))
