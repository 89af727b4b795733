"""Reminders: setting their timers, sending them, and recording a yes."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from turnline.capabilities.scheduling.availability import list_bookings
from turnline.capabilities.scheduling.fields import build_booking_fields
from turnline.conversation.bookings import Booking
from turnline.conversation.effects import ChangeBooking, Effect, apply_booking_changes
from turnline.conversation.inputs import TimerInput
from turnline.conversation.reply import Message
from turnline.conversation.snapshot import Question
from turnline.conversation.trace import FiredPolicy
from turnline.definition.agent import Agent
from turnline.definition.placeholders import find_placeholders
from turnline.definition.playbook import Playbook
from turnline.flows.context import ExecutionContext, TurnContext
from turnline.flows.fields import build_template_message

OUTCOME = "attendance confirmed"

_MAX_HOURS_EARLY = 72


def get_change_playbook(agent: Agent) -> Playbook | None:
    scheduling = agent.capabilities.scheduling
    return agent.playbooks.get(scheduling.change_playbook or "") if scheduling else None


def build_change_effects(
    context: TurnContext, before: Booking | None, after: Booking | None, *, allows_overlap: bool = False
) -> list[Effect]:
    """Return the change and its reminders. Old timers are left to fire: each checks that its booking is unchanged."""
    turn, scheduling = context.turn, context.agent.capabilities.scheduling
    before, after = (each and restore_stored_link(context, each) for each in (before, after))
    effects: list[Effect] = [ChangeBooking(before=before, after=after, allows_overlap=allows_overlap)]
    if after and scheduling:
        for reminder in scheduling.reminders:
            if (due := _compute_reminder_time(context, after.start, reminder.before)) > turn.now:
                content = TimerInput(purpose="reminder", about=after.id, template=reminder.template, start=after.start)
                effects.append(turn.build_timer(due, content))
        if scheduling.follow_ups:
            from turnline.capabilities.scheduling.follow_ups import build_follow_up_timers  # An optional feature.

            effects += build_follow_up_timers(turn, context.agent, after)
    return effects


def restore_stored_link(context: TurnContext, booking: Booking) -> Booking:
    """Return `booking` with its stored link. A Flow may have read it from an external diary before it was stored."""
    link = next((each.link for each in context.turn.person.bookings if each.id == booking.id), None)
    return booking.model_copy(update={"link": link}) if link else booking


def _compute_reminder_time(context: TurnContext, start: datetime, notice: timedelta) -> datetime:
    """If quiet hours would delay a reminder past half of its `notice`, it is sent before they begin."""
    from turnline.channels.sending_hours import build_sending_rules, find_next_allowed_time  # Slow to load.

    rules, now, due = (
        build_sending_rules(context.turn, context.agent, is_unprompted=True),
        context.turn.now,
        start - notice,
    )
    if due <= now or start - find_next_allowed_time(due, **rules) >= notice / 2:
        return due
    for hours in range(1, _MAX_HOURS_EARLY):
        candidate = due - timedelta(hours=hours)
        if find_next_allowed_time(candidate, **rules) == candidate:
            earlier = candidate - timedelta(minutes=30)
            return earlier if earlier > now else due
    return due


def send_reminder(context: ExecutionContext, due: TimerInput) -> None:
    turn, dialogue = context.turn, context.dialogue
    booking = next((each for each in list_bookings(context) if each.id == due.about), None)
    if not booking or booking.start != due.start:
        stored = next(each for each in turn.person.bookings if each.id == due.about)
        reason = "The business's diary has moved or cancelled the booking."
        context.add_trace(policies=[FiredPolicy(name="stale_timer", when="action", reason=reason)])
        context.add_effects(*build_change_effects(context, stored, booking))
        return

    fields = context.fields | build_booking_fields(context, booking)
    message = build_template_message(context.agent.templates[due.template or ""], fields, context.agent)
    unanswered_ids = dialogue.question.bookings if dialogue.question and not dialogue.question.talked_over else ()
    booking_ids = tuple(each.id for each in list_bookings(context) if each.id in (*unanswered_ids, booking.id))
    context.ask_question(message, Question(id=turn.id[:16], chips=message.chips, bookings=booking_ids, at=turn.now))
    upcoming = {booking_id: start for booking_id, start in dialogue.reminded.items() if start > turn.now}
    dialogue.reminded = upcoming | {booking.id: booking.start}
    dialogue.location = booking.location or dialogue.location
    context.add_trace(did=["Sent a reminder."])


def repeat_reminder_question(context: ExecutionContext) -> None:
    assert context.dialogue.question
    question = context.dialogue.question.model_copy(update={"stamp": None, "talked_over": False, "chips": ()})
    context.ask_question(Message(text=context.format_line(context.agent.wording.attendance_unclear)), question)


def confirm_attendance(context: ExecutionContext, booking_ids: Sequence[str]) -> None:
    """Mark the bookings as attending, if they still start when their reminders said."""
    dialogue, wording = context.dialogue, context.agent.wording
    current = {(booking.id, booking.start): booking for booking in list_bookings(context)}
    line = wording.attendance_confirmed if may_disclose_time(context.agent) else wording.attendance_noted
    for booking_id in booking_ids:
        if not (booking := current.get((booking_id, dialogue.reminded[booking_id]))):
            context.say_line(wording.booking_changed)
            continue
        context.say_line(line, **build_booking_fields(context, booking))
        if not booking.attending:
            stored_bookings = apply_booking_changes(context.turn.person.bookings, context.turn.effects)
            stored = next(each for each in stored_bookings if each.id == booking_id)
            change = ChangeBooking(before=stored, after=booking.model_copy(update={"attending": True}))
            context.add_effects(change, context.turn.build_outcome(OUTCOME, booking=booking_id))
    if (question := dialogue.question) and question.bookings:
        remaining = tuple(booking_id for booking_id in question.bookings if booking_id not in booking_ids)
        dialogue.question = question.model_copy(update={"bookings": remaining, "stamp": None}) if remaining else None


def may_disclose_time(agent: Agent) -> bool:
    """No date of birth has been verified, so the reply must say no more than the reminder did."""
    scheduling = agent.capabilities.scheduling
    texts = [agent.templates[each.template].text for each in scheduling.reminders] if scheduling else []
    states_time = [not {"time", "full_time", "booking"}.isdisjoint(find_placeholders(text)) for text in texts]
    return not agent.requires_verification or (any(states_time) and all(states_time))
