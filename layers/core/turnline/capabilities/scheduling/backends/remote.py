"""The external calendar backend, which implements the contract in docs/guides/external-calendars.md."""

import math
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import chain, pairwise
from typing import ClassVar, TypeVar

from pydantic import JsonValue, ValidationError

from turnline.base import FrozenModel
from turnline.capabilities.integration_client import call_integration
from turnline.capabilities.scheduling.backends.protocol import AvailabilityQuery, BookingRejectedError
from turnline.capabilities.scheduling.backends.remote_responses import (
    BookingsResponse,
    FreeTime,
    FreeTimesResponse,
    RemoteBooking,
    WriteResponse,
)
from turnline.capabilities.scheduling.slot_set import SlotSet, to_fixed_offset
from turnline.conversation.bookings import Booking, Slot
from turnline.conversation.turn import Turn
from turnline.definition.agent import Agent
from turnline.definition.capabilities import Endpoint, Scheduling
from turnline.definition.values import parse_date_range
from turnline.errors import IntegrationUnavailableError
from turnline.integration_protocol import Request, ResponseTooLargeError
from turnline.runtime import Runtime

_MAX_PARTS = 8
_MAX_CONCURRENT_REQUESTS = 4
"""A small server resets connections beyond its listen backlog, which is 5 for Python's HTTPServer."""
_MIN_PERIOD = timedelta(hours=12)
_CONTRACT_FIELDS = set(RemoteBooking.model_fields)

ResponseT = TypeVar("ResponseT", bound=FrozenModel)


@dataclass(frozen=True)
class RemoteBackend:
    is_external: ClassVar[bool] = True
    runtime: Runtime
    agent: Agent
    scheduling: Scheduling
    endpoint: Endpoint
    turn: Turn
    name: str | None

    def list_free_slots(self, query: AvailabilityQuery) -> SlotSet:
        """Return the listed slots that agent.yaml's representatives, locations and blackout dates allow."""
        slots, scheduling = self.list_unfiltered_slots(query), self.scheduling
        locations = [query.location] if query.location else [location.name for location in self.agent.locations]
        blackouts_by_name = {each.name: each.blackout_dates for each in scheduling.representatives}
        blackouts = {
            (name, location): [
                parse_date_range(text) for text in (*scheduling.blackout_dates, *blackouts_by_name.get(name, ()))
            ]
            for name, location in {slot[1:] for slot in slots}
            if (location in locations or not (location and locations))
            and scheduling.can_provide_service(name, query.service, location)
        }
        allowed = [
            slot
            for slot in slots
            if query.since <= slot.start <= query.until
            and slot[1:] in blackouts
            and not any(first <= slot.start.date() <= last for first, last in blackouts[slot[1:]])
        ]
        return SlotSet.from_slots(allowed, self.agent.get_time_zone)

    def list_unfiltered_slots(self, query: AvailabilityQuery) -> list[Slot]:
        """Return every slot that the backend lists, unfiltered and earliest first."""
        times = self._fetch_times(query)
        names = {
            name: _normalize_name(name, self._representative_names) for name in {time.representative for time in times}
        }
        locations = {
            name: _normalize_name(name, self._location_names) if name else query.location
            for name in {time.location for time in times}
        }
        zones = {name: self.agent.get_time_zone(location) for name, location in locations.items()}
        slots = []
        for time in sorted(times, key=lambda time: time.start):
            start = to_fixed_offset(time.start.astimezone(zones[time.location]))
            slots.append(Slot(start, names[time.representative], locations[time.location]))
        return slots

    def _fetch_times(self, query: AvailabilityQuery) -> list[FreeTime]:
        """Return the backend's times. A period whose response is too large is requested in parts, concurrently."""
        times: list[FreeTime] = []
        pending = [query]
        with ThreadPoolExecutor(_MAX_CONCURRENT_REQUESTS) as pool:
            while pending:
                results = list(zip(pending, pool.map(self._fetch_period, pending), strict=True))
                times += chain.from_iterable(result or () for _, result in results)
                pending = [part for each, result in results if result is None for part in _split_query(each)]
        return list(dict.fromkeys(times))  # Both bounds are inclusive, so the parts can overlap.

    def _fetch_period(self, query: AvailabilityQuery) -> list[FreeTime] | None:
        """Return None if the response is too large and `query` can be split."""
        try:
            return self._call_operation(
                FreeTimesResponse,
                "free_times",
                since=query.since.isoformat(),
                until=query.until.isoformat(),
                minutes=query.minutes,
                service=query.service,
                location=query.location,
                moving=query.moving.id if query.moving else None,
            ).times
        except ResponseTooLargeError:
            if query.until - query.since <= _MIN_PERIOD:
                raise
            return None

    def list_bookings(self) -> list[Booking]:
        """Return the person's bookings, those made before they had a number and those in progress included."""
        stored = [booking for booking in self.turn.person.bookings if booking.agent == self.agent.id]
        # A backend may list only the bookings that have not begun.
        bookings = {booking.id: booking for booking in stored if booking.start <= self.turn.now}
        for booked_as in (*{booking.booked_as for booking in stored if booking.booked_as}, None):
            for listed in self._call_operation(BookingsResponse, "bookings", booked_as=booked_as).bookings:
                bookings[listed.id] = self._to_booking(listed).model_copy(update={"booked_as": booked_as})
        return sorted(bookings.values(), key=lambda booking: booking.start)

    def create_booking(self, booking: Booking, query: AvailabilityQuery, key: str) -> Booking:
        # Availability is not checked first, because an earlier attempt of this turn may have booked the slot.
        _check_notice(booking, query)
        fields = booking.model_dump(mode="json", include=_CONTRACT_FIELDS - {"id"})
        return self._to_booking(self._call_operation(WriteResponse, "book", key, booking=fields).booking, booking)

    def move_booking(self, before: Booking, after: Booking, query: AvailabilityQuery, key: str) -> Booking:
        _check_notice(after, query)
        return self._to_booking(self._send_change("move", before, after, key), after)

    def cancel_booking(self, booking: Booking, key: str) -> None:
        self._send_change("cancel", booking, booking, key)

    def _send_change(self, operation: str, before: Booking, after: Booking, key: str) -> RemoteBooking:
        if before.start <= self.turn.now:
            raise BookingRejectedError("The booking has begun since the person was asked.")
        fields = after.model_dump(mode="json", include=_CONTRACT_FIELDS)
        return self._call_operation(
            WriteResponse, operation, key, before.booked_as, booking=fields, was=before.start.isoformat()
        ).booking

    def _to_booking(self, remote: RemoteBooking, stored: Booking | None = None) -> Booking:
        """Convert `remote` to a Booking, keeping the fields of `stored` that the backend does not have."""
        stored = stored or next((booking for booking in self.turn.person.bookings if booking.id == remote.id), None)
        services = [service.name for service in self.scheduling.services]
        fields = remote.model_dump() | {
            "agent": self.agent.id,
            "holds_slot": False,
            "representative": _normalize_name(remote.representative, self._representative_names),
            "service": remote.service and _normalize_name(remote.service, services),
            "location": remote.location and _normalize_name(remote.location, self._location_names),
            "birth_date": remote.birth_date and remote.birth_date.isoformat(),
            "attending": bool(stored and stored.attending and stored.start == remote.start),
        }
        non_null_fields = {name: value for name, value in fields.items() if value is not None}
        return stored.model_copy(update=non_null_fields) if stored else Booking(**non_null_fields)

    @property
    def _representative_names(self) -> list[str]:
        return [each.name for each in self.scheduling.representatives]

    @property
    def _location_names(self) -> list[str]:
        return [each.name for each in self.agent.locations]

    def _call_operation(
        self,
        response_type: type[ResponseT],
        operation: str,
        key: str | None = None,
        booked_as: str | None = None,
        **fields: JsonValue,
    ) -> ResponseT:
        phone = None if booked_as else self.turn.person.phone
        person: JsonValue = {"id": booked_as or self.turn.person.id, "phone": phone, "name": self.name}
        body: dict[str, JsonValue] = {"operation": operation, "person": person, **fields}
        if key:
            body["idempotency_key"] = key
        response = call_integration(self.runtime, "diary", self.endpoint, Request(body, key=key))
        if key and isinstance(response.body, dict) and response.body.get("refused"):
            raise BookingRejectedError(f"The diary refused: {str(response.body['refused'])[:200]}")
        if response.status >= 400:
            raise IntegrationUnavailableError(
                f'The diary answered "{operation}" with status {response.status}.', may_have_acted=bool(key)
            )
        try:
            return response_type.model_validate(response.body)
        except ValidationError as error:
            error_path = ".".join(map(str, error.errors()[0]["loc"])) or "its body"
            cause = f'The diary\'s answer to "{operation}" breaks the contract at {error_path}.'
            raise IntegrationUnavailableError(cause, may_have_acted=bool(key)) from None


def _normalize_name(name: str, configured_names: Iterable[str]) -> str:
    """Return the item of `configured_names` that equals `name` ignoring case, or else `name`."""
    return next((each for each in configured_names if each.casefold() == name.casefold()), name)


def _check_notice(booking: Booking, query: AvailabilityQuery) -> None:
    """Enforce the notice period, which the backend does not know. A confirmation can arrive long after the offer."""
    if booking.start < query.since:
        raise BookingRejectedError("The time is now too soon.")


def _split_query(query: AvailabilityQuery) -> list[AvailabilityQuery]:
    period = query.until - query.since
    part_count = min(_MAX_PARTS, math.ceil(period / _MIN_PERIOD))
    bounds = [(query.since + period * index / part_count).replace(microsecond=0) for index in range(part_count + 1)]
    return [replace(query, since=since, until=until) for since, until in pairwise(bounds)]
