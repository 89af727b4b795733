"""Derives the history of the bookings from the recorded transactions."""

from dataclasses import dataclass
from datetime import datetime

from soak.ledger import Transaction, Write


@dataclass(frozen=True)
class BookingChange:
    write: Write
    """Its action is "erased" for a booking that an erasure deleted."""
    booking: dict
    transaction: Transaction


def list_booking_changes(evidence):
    """Return each change of a booking's slot or existence, in order."""
    changes, active = [], {}
    for transaction in evidence.ledger.transactions:
        for booking_id in transaction.items.deleted_booking_ids:
            if previous := active.pop(booking_id, None):
                write = Write("erased", previous.write.customer, transaction.event_index, subject=booking_id)
                changes.append(BookingChange(write, previous.booking, transaction))
        for stored in transaction.items.bookings:
            booking = stored["booking"]
            previous = active.get(booking["id"])
            start = datetime.fromisoformat(booking["start"])
            start = start.astimezone(evidence.agent.get_time_zone(booking.get("location")))
            slot = (start, booking["representative"])
            # Confirming attendance rewrites a booking without moving it, and so does the migration.
            if not stored["cancelled"] and previous and slot == (previous.write.start, previous.write.representative):
                continue
            action = "cancelled" if stored["cancelled"] else "moved" if previous else "booked"
            turn = transaction.entry and transaction.entry["turn"]
            write = Write(action, transaction.customer, transaction.event_index, turn, *slot, booking["id"])
            changes.append(change := BookingChange(write, booking, transaction))
            active[booking["id"]] = change
            if stored["cancelled"]:
                del active[booking["id"]]
    return changes


def list_staff_requests(evidence, write):
    """Return the earlier requests by staff that `write` may carry out."""
    return [
        request
        for request in evidence.ledger.staff_writes
        if (request.action, request.customer) == (write.action, write.customer)
        and request.event_index < write.event_index
        and request.start in (None, write.start)
        and request.subject in (None, write.subject)
    ]


def find_staff_request(evidence, write):
    return next(iter(list_staff_requests(evidence, write)), None)


def has_external_diary(evidence):
    scheduling = evidence.agent.capabilities.scheduling
    return bool(scheduling and scheduling.has_external_calendar)
