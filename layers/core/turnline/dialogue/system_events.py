"""Handlers for inputs that are no message of the person's: the opening, sends, timers, staff and appointments."""

from collections.abc import Callable

from turnline.capabilities.scheduling.announcements import apply_announcement
from turnline.capabilities.scheduling.availability import has_calendars
from turnline.capabilities.scheduling.reminders import send_reminder
from turnline.conversation.effects import ChangeOwner, SaveFact
from turnline.conversation.inputs import (
    Appointment,
    MissedCall,
    NumberChange,
    Opening,
    Outreach,
    StaffBooking,
    StaffInput,
    TimerInput,
)
from turnline.conversation.person import Consent, ConsentScope
from turnline.conversation.reply import Message
from turnline.conversation.snapshot import Handoff, Question
from turnline.conversation.work_updates import has_seen_work_item
from turnline.definition.agent import Agent
from turnline.dialogue.prompts import introduce_playbook, resume_current_flow
from turnline.flows import engine
from turnline.flows.context import ExecutionContext
from turnline.policies.outreach import build_outreach_message
from turnline.policies.staff_templates import build_staff_template

_STAFF_ACTIONS = {
    "take_over": "Staff took over.",
    "reply": "Staff replied.",
    "hand_back": "Staff handed back.",
    "add_note": "Staff left a note.",
    "mark_done": "Staff marked it done.",
}


def handle_event(context: ExecutionContext) -> None:
    match content := context.turn.input.content:
        case Opening():
            _greet_visitor(context)
        case Outreach():
            _send_outreach(context, content)
        case MissedCall():
            from turnline.dialogue.missed_calls import send_missed_call_text  # Few turns need it.

            send_missed_call_text(context)
        case TimerInput():
            _TIMER_HANDLERS[content.purpose](context, content)
        case StaffInput():
            _apply_staff_action(context, content)
        case NumberChange():
            from turnline.dialogue.number_changes import apply_number_change  # Few turns need it.

            apply_number_change(context, content)
        case StaffBooking():
            from turnline.dialogue.staff_bookings import apply_staff_booking  # Few turns need it.

            _save_contact_details(context, content, "reminders", f"{content.staff} vouched for it when booking")
            apply_staff_booking(context, content)
        case Appointment():
            _save_contact_details(context, content, "reminders", "The business's diary vouched for it")
            apply_announcement(context, content)
        case _:
            raise ValueError(f"An input of type {content.type} is not an event that `decide` handles.")


def get_outreach_playbook_id(agent: Agent, outreach: Outreach) -> str | None:
    return outreach.playbook or agent.templates[outreach.template].playbook


def _greet_visitor(context: ExecutionContext) -> None:
    if context.turn.snapshot.sequence:
        return
    home = context.agent.playbooks.get(context.agent.home)
    if not home:
        context.say_line(context.agent.wording.greeting)
    elif home.flow:
        engine.resume_flow(engine.activate_flow(context, home))
    else:
        introduce_playbook(context, home)


def _send_outreach(context: ExecutionContext, outreach: Outreach) -> None:
    turn, agent = context.turn, context.agent
    message = build_outreach_message(agent, outreach, turn.person)
    scope: ConsentScope | None = "all" if outreach.store_consent else None
    _save_contact_details(
        context, outreach, scope, f"The sender of {outreach.campaign or outreach.template} vouched for it"
    )
    invitation = get_outreach_playbook_id(agent, outreach)
    context.ask_question(message, Question(id=turn.id[:16], chips=message.chips, invitation=invitation, at=turn.now))
    context.add_trace(did=[f"Sent the template {agent.templates[outreach.template].name}."])


def _save_contact_details(
    context: ExecutionContext, event: Outreach | Appointment | StaffBooking, scope: ConsentScope | None, source: str
) -> None:
    """What another system says fills gaps, and never overrides what the person has told us."""
    turn = context.turn
    if event.name and not turn.person.name:
        context.add_effects(SaveFact(field="name", value=event.name))
        if isinstance(event, Outreach) and (first_name := event.fields.get("first_name")):
            context.add_effects(SaveFact(field="first_name", value=first_name))
    if event.consent and scope and turn.person.get_consent(scope, turn.route.channel) is Consent.UNKNOWN:
        is_sms_only = isinstance(event, Outreach) and event.is_consent_sms_only
        change = turn.build_consent_change(Consent.GRANTED, source, scope, is_sms_only=is_sms_only, is_own_choice=False)
        context.add_effects(change)


def _apply_staff_action(context: ExecutionContext, staff: StaffInput) -> None:
    turn = context.turn
    context.add_trace(did=[_STAFF_ACTIONS[staff.action]])
    if staff.action == "hand_back" or (staff.action == "mark_done" and has_seen_work_item(turn, staff)):
        context.add_effects(ChangeOwner(handoff=None))
    if staff.action not in ("take_over", "reply"):
        return
    previous = turn.snapshot.handoff or Handoff(id=turn.id, since=turn.now, waiting=False)
    idle_after = context.agent.policies.handoff.idle_after
    if not previous.active_at or turn.now - previous.active_at >= idle_after:  # No timer is pending.
        due = turn.now + idle_after
        context.add_effects(turn.build_timer(due, TimerInput(purpose="end_takeover", about=previous.since.isoformat())))
    is_waiting = previous.waiting and staff.action != "reply"
    handoff = previous.model_copy(update={"staff": staff.staff, "waiting": is_waiting, "active_at": turn.now})
    context.add_effects(ChangeOwner(handoff=handoff))
    if staff.template:
        context.add_message(build_staff_template(context.agent, turn.person, staff.template, staff.fields))
    elif staff.action == "reply" and staff.text.strip():
        context.add_message(Message(text=staff.text, by="staff"))


def _send_verified_reminder(context: ExecutionContext, due: TimerInput) -> None:
    if _verify_timer_booking(context, due):
        send_reminder(context, due)


def _follow_calendar_change(context: ExecutionContext, due: TimerInput) -> None:
    """An unreadable calendar defers the timer, so it is dropped once the booking is no longer followed."""
    from turnline.capabilities.scheduling.calendars.events import FOLLOW_AFTER_END

    turn = context.turn
    if any(each.id == due.about and turn.now < each.end + FOLLOW_AFTER_END for each in turn.person.bookings):
        _verify_timer_booking(context, due)


def _verify_timer_booking(context: ExecutionContext, due: TimerInput) -> bool:
    """Apply any change by staff to the event of the timer's booking. Return False if it was moved or deleted."""
    booking = next((each for each in context.turn.person.bookings if each.id == due.about), None)
    if not booking or not has_calendars(context):
        return True
    from turnline.capabilities.scheduling.calendars.following import verify_booking_event

    return verify_booking_event(context, booking)


def _send_nudge(context: ExecutionContext, due: TimerInput) -> None:
    flow = engine.get_running_flow(context)
    assert flow
    context.send_template(context.agent.templates[due.template or ""], flow.fields)
    context.add_trace(did=["Sent a nudge."])
    resume_current_flow(context)


def _send_follow_up(context: ExecutionContext, due: TimerInput) -> None:
    from turnline.dialogue.follow_ups import send_follow_up  # Few turns need it.

    if _verify_timer_booking(context, due):
        send_follow_up(context, due)


def _send_staff_notice(context: ExecutionContext, due: TimerInput) -> None:
    from turnline.capabilities.scheduling.staff_notices import send_staff_notice  # Few turns need it.

    send_staff_notice(context, due)


def _send_waitlist_offer(context: ExecutionContext, due: TimerInput) -> None:
    from turnline.capabilities.scheduling.waitlist.offers import send_offer

    send_offer(context, due)


def _report_file_failure(context: ExecutionContext, due: TimerInput) -> None:
    from turnline.dialogue.files import report_file_failure  # Few turns need it.

    report_file_failure(context, due)


def _escalate_handoff(context: ExecutionContext, due: TimerInput) -> None:
    context.notify_staff("handoff_unanswered", "The person is still waiting for someone to answer.", needs_human=True)
    context.add_trace(did=["Raised the handoff again."])


def _end_handoff(context: ExecutionContext, due: TimerInput) -> None:
    context.add_effects(ChangeOwner())
    context.notify_staff(
        "handoff_returned", "Nobody answered, so the agent has the conversation again.", needs_human=True
    )
    context.say_line(context.agent.wording.handoff_unanswered)
    context.add_trace(did=["Took the conversation back."])


def _end_takeover(context: ExecutionContext, due: TimerInput) -> None:
    """`ingest` has already ended a takeover that is idle, so one that remains is checked again when it could be.

    If the person is still waiting by then, the next staff action sets a new timer.
    """
    turn, handoff = context.turn, context.turn.snapshot.handoff
    if not handoff:
        context.add_trace(did=["The agent has the conversation."])
    elif handoff.active_at and handoff.since.isoformat() == due.about:
        if (idle_at := handoff.active_at + context.agent.policies.handoff.idle_after) > turn.now:
            context.add_effects(turn.build_deferral_timer(idle_at))
        context.add_trace(did=["Staff still have the conversation."])


def _report_writes(context: ExecutionContext, due: TimerInput) -> None:
    """`record` notifies staff of every earlier write that a turn does not repeat."""
    context.add_trace(did=["An interrupted turn had already written to an outside system."])


_TIMER_HANDLERS: dict[str, Callable[[ExecutionContext, TimerInput], None]] = {
    "reminder": _send_verified_reminder,
    "calendar_change": _follow_calendar_change,
    "follow_up": _send_follow_up,
    "staff_notice": _send_staff_notice,
    "nudge": _send_nudge,
    "waitlist_offer": _send_waitlist_offer,
    "raise_handoff": _escalate_handoff,
    "end_handoff": _end_handoff,
    "end_takeover": _end_takeover,
    "report_writes": _report_writes,
    "file_failure": _report_file_failure,
}
