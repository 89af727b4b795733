"""Appointments that were made, moved or cancelled elsewhere, and announced by event."""

from turnline.capabilities.scheduling.availability import get_backend
from turnline.capabilities.scheduling.backends.dynamodb import DynamoDbBackend
from turnline.capabilities.scheduling.reminders import build_change_effects
from turnline.conversation.inputs import Appointment
from turnline.flows.context import ExecutionContext
from turnline.ids import generate_id


def apply_announcement(context: ExecutionContext, announcement: Appointment) -> None:
    turn, scheduling, announced = context.turn, context.agent.capabilities.scheduling, announcement.booking
    own = next((booking for booking in turn.person.bookings if booking.id == announced.id), None)
    before = turn.foreign_booking.booking if turn.foreign_booking else own
    if announcement.cancelled:
        context.add_effects(*(build_change_effects(context, before, None) if before else ()))
        context.add_trace(did=["Noted that an appointment was cancelled."])
        return

    is_unmoved = own and (own.start, own.representative) == (announced.start, announced.representative)
    after = announced.model_copy(
        update={
            "agent": context.agent.id,
            "link": own.link if own else generate_id(),
            "holds_slot": bool(scheduling and not scheduling.has_external_calendar and not turn.test),
            "buffer_minutes": scheduling.get_buffer_minutes(announced.service) if scheduling else 0,
            "remind": (not own or own.remind) if announcement.consent is None else announcement.consent,
            "attending": bool(own and is_unmoved and own.attending),
        }
    )
    backend = get_backend(context) if after.holds_slot else None
    has_overlap = isinstance(backend, DynamoDbBackend) and not backend.has_free_cells(after, before)
    if has_overlap:
        conflict = "overlaps or is too close to" if scheduling and scheduling.has_buffer else "overlaps"
        text = f"An appointment made elsewhere {conflict} another booking."
        context.notify_staff("double_booked", text, needs_human=True)
    context.add_effects(*build_change_effects(context, before, after, allows_overlap=has_overlap))
    context.add_trace(did=[f"Noted that an appointment was {'changed' if before else 'made'}."])
