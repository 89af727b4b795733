"""The actions that book, move and cancel, with the staff notification and the reminders that follow each."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from turnline.capabilities.capability import ActionCall
from turnline.capabilities.scheduling.availability import (
    AvailabilityCache,
    build_query,
    build_second_run,
    get_backend,
    is_booking_unchanged,
    list_bookings,
)
from turnline.capabilities.scheduling.backends.protocol import BookingRejectedError
from turnline.capabilities.scheduling.cutoff import check_change_cutoff
from turnline.capabilities.scheduling.fields import build_booking_fields
from turnline.capabilities.scheduling.reminders import build_change_effects, restore_stored_link
from turnline.conversation.bookings import Booking
from turnline.conversation.effects import ChangeBooking
from turnline.conversation.person import MAX_BOOKINGS
from turnline.definition.steps import is_own_number_step
from turnline.flows.actions import ActionResult
from turnline.flows.context import TurnContext
from turnline.flows.value_types.entities import get_verified_number
from turnline.ids import generate_id


def create_booking(call: ActionCall) -> ActionResult:
    """Make the run's booking and any second one. Both are effects of one turn, which commits both or neither."""
    context, second_run = call.context, call.run and build_second_run(call.run)
    if len(context.turn.upcoming_bookings) + bool(second_run) >= MAX_BOOKINGS:
        line = context.format_line(context.agent.wording.too_many_bookings)
        return ActionResult(f"The person may have {MAX_BOOKINGS} bookings.", refused_by="booking_limit", line=line)
    first = _create_one_booking(call)
    if first.refused_by or not second_run:
        return first
    second = _create_one_booking(replace(call, inputs=second_run.values, run=second_run))
    if second.refused_by:
        return second
    return replace(first, summary=f"{first.summary} {second.summary}", effects=[*first.effects, *second.effects])


def _create_one_booking(call: ActionCall) -> ActionResult:
    context, inputs, scheduling = call.context, call.inputs, call.context.agent.capabilities.scheduling
    assert scheduling
    query, backend = build_query(context, scheduling, call.run, may_move=False), get_backend(context)
    attendee = inputs.get("attendee")
    requested = Booking(
        id=generate_id(),
        agent=context.agent.id,
        start=datetime.fromisoformat(inputs["time"]),
        minutes=query.minutes,
        representative=inputs["representative"],
        service=query.service,
        location=query.location,
        attendee=None if attendee == context.facts.get("name") else attendee,
        birth_date=inputs.get("birth_date"),
        link=generate_id(),
    )
    try:
        return _report_change(call, None, backend.create_booking(requested, query, call.idempotency_key))
    except BookingRejectedError as error:
        existing = find_existing_booking(context, inputs, None) if backend.is_external else None
        if not existing:
            return _report_time_taken(call, error)
        booking = existing.model_copy(update={"link": existing.link or requested.link})
        return replace(_report_change(call, None, booking), external_write=None)


def move_booking(call: ActionCall) -> ActionResult:
    context, scheduling = call.context, call.context.agent.capabilities.scheduling
    assert scheduling and call.run and call.run.booking
    before, query = call.run.booking, build_query(context, scheduling, call.run)
    requested = before.model_copy(
        update={
            "start": datetime.fromisoformat(call.inputs["time"]),
            "representative": call.inputs["representative"],
            "minutes": query.minutes,
            "service": query.service,
            "location": query.location,
            "attending": False,
            "link": restore_stored_link(context, before).link or generate_id(),
        }
    )
    if refusal := check_change_cutoff(context, before, "move it", requested):
        return refusal
    try:
        return _report_change(
            call, before, get_backend(context).move_booking(before, requested, query, call.idempotency_key)
        )
    except BookingRejectedError as error:
        is_movable = before.start > context.turn.now and is_booking_unchanged(context, before)
        return _report_time_taken(call, error) if is_movable else _report_refused_change(context, before, error)


def cancel_booking(call: ActionCall) -> ActionResult:
    assert call.run and call.run.booking
    if refusal := check_change_cutoff(call.context, call.run.booking, "cancel it"):
        return refusal
    try:
        get_backend(call.context).cancel_booking(call.run.booking, call.idempotency_key)
    except BookingRejectedError as error:
        return _report_refused_change(call.context, call.run.booking, error)
    return _report_change(call, call.run.booking, None)


def find_existing_booking(context: TurnContext, values: Mapping[str, str], moving: Booking | None) -> Booking | None:
    """Return the booking that a Flow's `values` ask for, if the calendar already has it."""
    own_name = context.facts.get("name") or ""
    slot = datetime.fromisoformat(values["time"]), values["representative"]
    attendee = values.get("attendee", own_name).casefold()
    for booking in list_bookings(context):
        is_same = booking.id == moving.id if moving else (booking.attendee or own_name).casefold() == attendee
        if is_same and (booking.start, booking.representative) == slot:
            return booking
    return None


def _report_change(call: ActionCall, before: Booking | None, after: Booking | None) -> ActionResult:
    context, booking = call.context, after or before
    assert booking and call.run
    context.get_service(AvailabilityCache).clear_responses()
    if before and after:
        operation, verb = "move", "Moved"
    else:
        operation, verb = ("book", "Booked") if after else ("cancel", "Cancelled")
    fields = build_booking_fields(context.to_source_language(), booking)
    summary = f"{verb}: {fields['full_time']} with {booking.representative} for {fields.get('attendee', 'the person')}."
    notification = context.turn.build_notification(
        verb.lower(), summary + _describe_contact_number(context, call.run.values)
    )
    external_write = f'The diary accepted "{operation}" with the key {call.idempotency_key}'
    return ActionResult(
        summary,
        {"time": booking.start.isoformat(), "representative": booking.representative},
        effects=[*build_change_effects(context, before, after), notification],
        subject=booking,
        external_write=external_write if get_backend(context).is_external else None,
    )


def _describe_contact_number(context: TurnContext, values: Mapping[str, str]) -> str:
    """Return the staff note's sentence for the number that an `own_number` step collected, or "" if there is none."""
    verified_number = get_verified_number(context)
    known = values if verified_number else {**context.facts, **values}
    steps = (step for playbook in context.agent.playbooks.values() for step in playbook.flow)
    number = next((known[step.collect] for step in steps if is_own_number_step(step) and step.collect in known), None)
    if not number:
        return ""
    return f" Phone: {number}." if number == verified_number else f" Phone: {number} (typed, not verified)."


def _report_time_taken(call: ActionCall, error: BookingRejectedError) -> ActionResult:
    slot = datetime.fromisoformat(call.inputs["time"]), call.inputs["representative"]
    call.context.get_service(AvailabilityCache).rejected_slots.append(slot)
    line = call.context.format_line(call.context.agent.wording.time_taken)
    return ActionResult(str(error), refused_by="availability", line=line, retry_value="time")


def _report_refused_change(context: TurnContext, booking: Booking, error: BookingRejectedError) -> ActionResult:
    wording = context.agent.wording
    changes = (effect for effect in context.turn.effects if isinstance(effect, ChangeBooking))
    if any(change.before and change.before.id == booking.id and not change.after for change in changes):
        line = context.format_line(wording.already_cancelled, **build_booking_fields(context, booking))
        return ActionResult("Staff have already cancelled the booking.", refused_by="own_booking", line=line)
    text = f"The person's change to a booking was not made. {error}"
    return ActionResult(
        str(error),
        refused_by="own_booking",
        line=context.format_line(wording.already_started if booking.start <= context.turn.now else wording.not_changed),
        effects=[context.turn.build_notification("change_refused", text, needs_human=True)],
    )
