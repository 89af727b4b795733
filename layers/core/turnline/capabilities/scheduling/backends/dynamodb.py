"""The built-in calendar backend. It only validates: the turn's commit writes the cells, and retries on a conflict."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import ClassVar

from turnline.capabilities.scheduling.backends.protocol import AvailabilityQuery, BookingRejectedError
from turnline.capabilities.scheduling.hours import list_working_slots
from turnline.capabilities.scheduling.slot_set import SlotSet, build_range_mask, widen_mask
from turnline.conversation.bookings import Booking
from turnline.conversation.effects import ChangeBooking, apply_booking_changes
from turnline.conversation.turn import Turn
from turnline.definition.agent import Agent
from turnline.definition.capabilities import Scheduling
from turnline.definition.values import MINUTES_PER_DAY
from turnline.runtime import Runtime
from turnline.store.calendars import CELL_SECONDS, CellOccupancy, get_booking_cells, get_cell_index, read_occupancy

OccupancyCache = dict[tuple[datetime, datetime], dict[str, CellOccupancy]]
"""The stored cells that a turn has read, by period and representative."""

_MINUTE_BYTES = [
    sum(0b11111 << 5 * bit for bit in range(8) if byte >> bit & 1).to_bytes(5, "little") for byte in range(256)
]
"""By the value of a byte of a cell mask: the five bytes of the minute mask."""


@dataclass(frozen=True)
class CellReader:
    """Reads the stored cells. It needs no turn."""

    runtime: Runtime
    agent: Agent
    scheduling: Scheduling
    occupancy_cache: OccupancyCache = field(default_factory=dict, kw_only=True)

    def list_uncommitted_changes(self) -> list[ChangeBooking]:
        return []

    def list_free_slots(self, query: AvailabilityQuery) -> SlotSet:
        slots = list_working_slots(self.agent, self.scheduling, query)
        if not slots:
            return slots
        reserved_minutes = query.minutes + self.scheduling.get_buffer_minutes(query.service)
        until = query.until + timedelta(days=-(-reserved_minutes // MINUTES_PER_DAY))  # The same for most services.
        occupied = self._read_occupied_cells({name for name, _ in slots.masks}, query.since, until, query.moving)
        offset = (get_cell_index(query.since) * CELL_SECONDS - int(slots.timestamps[0])) // 60
        blocked = {
            name: widen_mask(_expand_to_minutes(cells) << offset, reserved_minutes) for name, cells in occupied.items()
        }
        return slots.map_masks(lambda key, mask: mask & ~blocked[key[0]])

    def has_free_cells(self, booking: Booking, replacing: Booking | None) -> bool:
        """Return whether the cells of `booking` are free, ignoring `replacing` and working hours."""
        name = booking.representative
        occupied = self._read_occupied_cells([name], booking.start, booking.reserved_until, replacing)[name]
        return not occupied & _build_cell_mask(booking, name, booking.start)

    def _read_occupied_cells(
        self, names: Collection[str], since: datetime, until: datetime, ignored: Booking | None
    ) -> dict[str, int]:
        """Return each representative's cells from `since`, with the uncommitted changes and without `ignored`."""
        stored, masks = self.occupancy_cache.setdefault((since, until), {}), {}
        if unread_names := sorted(set(names) - stored.keys()):
            occupancy = read_occupancy(self.runtime.store, unread_names, since, until)
            stored |= dict.fromkeys(unread_names, CellOccupancy()) | occupancy
        changes = self.list_uncommitted_changes()
        for name in names:
            occupied, overlapped = stored[name]
            for before, after in ((each.before, each.after) for each in changes):
                mask = _build_cell_mask(before, name, since) if before and before.holds_slot else 0
                occupied, overlapped = occupied & ~mask | overlapped, overlapped & ~mask
                mask = _build_cell_mask(after, name, since) if after else 0
                occupied, overlapped = occupied | mask, overlapped | occupied & mask
            released = _build_cell_mask(ignored, name, since) if ignored and ignored.holds_slot else 0
            masks[name] = occupied & ~released | overlapped
        return masks


@dataclass(frozen=True)
class DynamoDbBackend(CellReader):
    is_external: ClassVar[bool] = False
    turn: Turn

    def list_uncommitted_changes(self) -> list[ChangeBooking]:
        return [each for each in self.turn.effects if isinstance(each, ChangeBooking)]

    def list_bookings(self) -> list[Booking]:
        bookings = apply_booking_changes(self.turn.person.bookings, self.turn.effects)
        return [booking for booking in bookings if booking.agent == self.agent.id]

    def create_booking(self, booking: Booking, query: AvailabilityQuery, key: str) -> Booking:
        is_in_range = query.since <= booking.start <= query.until
        exact_query = replace(query, since=booking.start, until=booking.start)
        if not is_in_range or not self.list_free_slots(exact_query).filter_by_representative(booking.representative):
            raise BookingRejectedError("The time is no longer free.")
        buffer_minutes = self.scheduling.get_buffer_minutes(booking.service)
        return booking.model_copy(update={"holds_slot": not self.turn.test, "buffer_minutes": buffer_minutes})

    def move_booking(self, before: Booking, after: Booking, query: AvailabilityQuery, key: str) -> Booking:
        self.cancel_booking(before, key)
        return self.create_booking(after, query, key)

    def cancel_booking(self, booking: Booking, key: str) -> None:
        if booking not in self.list_bookings() or booking.start <= self.turn.now:
            raise BookingRejectedError("The booking has changed or begun since the person was asked.")


def _build_cell_mask(booking: Booking, representative: str, since: datetime) -> int:
    """Return the cells of `representative` that `booking` covers. Bit 0 is the cell that contains `since`."""
    cells, first_cell = get_booking_cells(booking), get_cell_index(since)
    is_own = booking.representative.casefold() == representative.casefold()
    return build_range_mask(cells.start - first_cell, cells.stop - first_cell) if is_own else 0


def _expand_to_minutes(cell_mask: int) -> int:
    cell_bytes = cell_mask.to_bytes(-(-cell_mask.bit_length() // 8), "little")
    return int.from_bytes(b"".join([_MINUTE_BYTES[byte] for byte in cell_bytes]), "little")
