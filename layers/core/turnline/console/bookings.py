"""Routes that book, move, cancel and mark a no-show. Each enqueues a turn, and answers when it has committed."""

from datetime import date, timedelta
from http import HTTPStatus
from typing import Annotated, Literal
from urllib.parse import unquote

from aws_lambda_powertools.event_handler.exceptions import BadRequestError, NotFoundError, ServiceError
from aws_lambda_powertools.event_handler.openapi.params import Path
from pydantic import AwareDatetime, BeforeValidator, ConfigDict, Field, StrictBool

from turnline.base import FrozenModel
from turnline.channels.addresses import normalise_phone
from turnline.console.people import PERSON_PATH
from turnline.console.routing import AGENT_PATH, PathId, RequestRuntime, Routes, require_agent
from turnline.console.scheduling_fields import (
    CellTime,
    ShortText,
    require_scheduling,
    resolve_location,
    resolve_name,
    resolve_service,
)
from turnline.console.takeover import RequestId
from turnline.conversation.bookings import Booking, StoredBooking
from turnline.conversation.inputs import Input, StaffBooking
from turnline.conversation.outbox import Receipt
from turnline.conversation.person import Person
from turnline.conversation.staff_results import NoticeStatus
from turnline.definition.agent import Agent
from turnline.definition.capabilities import MAX_STAFF_TIME_AHEAD
from turnline.ids import compute_digest, generate_id
from turnline.outreach.event_details import require_iso_date
from turnline.outreach.language_names import parse_language
from turnline.providers.routes import NoRouteError, select_route
from turnline.queue import enqueue_jobs
from turnline.runtime import Runtime
from turnline.store import keys
from turnline.store.conversations import find_person_by_address, read_person, read_person_and_snapshot
from turnline.store.receipts import read_receipt

routes = Routes()
BOOKING_PATH = f"{PERSON_PATH}/bookings/<booking_id>"
BookingId = Annotated[str, Path(max_length=1200, description="Percent-encoded.")]
COMMIT_TIMEOUT_SECONDS = 20
"""How long a request waits for its turn. The HTTP API times out after 30 seconds."""
_POLL_SECONDS = 0.05


class StaffRequest(FrozenModel):
    model_config = ConfigDict(extra="forbid")

    request_id: RequestId


class ChangeRequest(StaffRequest):
    notify: StrictBool = True
    """If false, the person gets no message about this change. Reminders still go."""
    channel: Literal["sms", "rcs", "whatsapp"] | None = None
    """Defaults to the channel of the person's last message, or else the agent's preferred one."""


class SlotRequest(ChangeRequest):
    start: CellTime
    representative: ShortText | None = None
    location: ShortText | None = None


class ExpectedSlot(FrozenModel):
    start: Annotated[AwareDatetime, BeforeValidator(require_iso_date)]
    representative: str = Field(max_length=80)


class ConditionalRequest(StaffRequest):
    expected: ExpectedSlot | None = None
    """The booking as the caller last saw it. If it has been moved since, the request is refused."""


class MoveRequest(SlotRequest, ConditionalRequest):
    pass


class CancelRequest(ChangeRequest, ConditionalRequest):
    pass


class BookingRequest(SlotRequest):
    person_id: ShortText | None = None
    phone: ShortText | None = None
    """Give either `person_id` or `phone`."""
    name: ShortText | None = None
    """Required, and stored, if the person has no name yet."""
    language: ShortText | None = None
    """Stored if the person has no language yet."""
    consent: StrictBool | None = None
    """True records consent to messages about bookings. False sends none about this booking."""
    service: str | None = Field(default=None, max_length=200)
    """Several are joined with " + "."""
    minutes: int | None = Field(default=None, gt=0, le=24 * 60, multiple_of=5)
    """Defaults to the length of `service`."""
    attendee: ShortText | None = None
    birth_date: Annotated[date, BeforeValidator(require_iso_date)] | None = None


class NoShowRequest(ConditionalRequest):
    missed: StrictBool


class ChangedBooking(StoredBooking):
    turn: str
    notice: NoticeStatus


@routes.post(f"{AGENT_PATH}/bookings", summary="Book for a known person or a new number")
def create_booking(runtime: RequestRuntime, agent: PathId, request: BookingRequest) -> ChangedBooking:
    definition, stamp = require_agent(runtime, agent), runtime.clock.get_timestamp()
    service, minutes = resolve_service(require_scheduling(definition), request.service)
    person, address = _find_recipient(runtime, definition, request)
    if not request.name and not (person and person.name):
        raise BadRequestError("name: This is required, because the person has no name yet.")
    if request.language and not parse_language(request.language):
        raise BadRequestError(f'language: "{request.language}" is not a language. Use a code such as en or es.')
    content = StaffBooking(
        **request.model_dump(mode="json", include={"start", "name", "consent", "attendee", "birth_date", "notify"}),
        action="book",
        staff=routes.member.name,
        booking_id=compute_digest(agent, address, routes.member.name, request.request_id),
        representative=resolve_name("representative", request.representative, definition.representative_names),
        service=service,
        minutes=request.minutes or minutes,
        location=resolve_location(definition, request.location),
        language=request.language and parse_language(request.language),
    )
    _release_outdated_claims(runtime, definition, content, None, stamp)
    return _run_turn(runtime, definition, person, address, content, request, stamp)


@routes.post(f"{BOOKING_PATH}/move", summary="Move a booking to another time, representative or location")
def move_booking(
    runtime: RequestRuntime, agent: PathId, person_id: PathId, booking_id: BookingId, request: MoveRequest
) -> ChangedBooking:
    require_scheduling(definition := require_agent(runtime, agent))
    names = definition.representative_names
    fields = {
        **request.model_dump(include={"start", "notify"}),
        "representative": request.representative and resolve_name("representative", request.representative, names),
        "location": request.location and resolve_location(definition, request.location),
    }
    return _change_booking(runtime, definition, person_id, booking_id, request, action="move", **fields)


@routes.post(f"{BOOKING_PATH}/cancel", summary="Cancel a booking that has not ended")
def cancel_booking(
    runtime: RequestRuntime,
    agent: PathId,
    person_id: PathId,
    booking_id: BookingId,
    request: CancelRequest | None = None,
) -> ChangedBooking:
    require_scheduling(definition := require_agent(runtime, agent))
    request = request or CancelRequest(request_id=generate_id())
    return _change_booking(runtime, definition, person_id, booking_id, request, action="cancel", notify=request.notify)


@routes.put(f"{BOOKING_PATH}/no-show", summary="Mark a booking that has begun as missed, or undo that")
def set_no_show(
    runtime: RequestRuntime, agent: PathId, person_id: PathId, booking_id: BookingId, request: NoShowRequest
) -> ChangedBooking:
    require_scheduling(definition := require_agent(runtime, agent), allows_diary=True)
    action = "mark_no_show" if request.missed else "undo_no_show"
    return _change_booking(runtime, definition, person_id, booking_id, request, action=action)


def _find_recipient(runtime: Runtime, agent: Agent, request: BookingRequest) -> tuple[Person | None, str]:
    """Return the person that `request` names, or None for a new number, and their address."""
    if bool(request.person_id) == bool(request.phone):
        raise BadRequestError("Give either person_id or phone.")
    if request.person_id:
        person = _require_person(runtime, request.person_id)
        return person, person.addresses[0]
    if not (address := normalise_phone(request.phone or "", agent.region)):
        raise BadRequestError("phone: This is not a phone number. Write it with + and its country code.")
    return find_person_by_address(runtime.store, address), address


def _require_person(runtime: Runtime, person_id: str) -> Person:
    if not (person := read_person(runtime.store, person_id)):
        raise NotFoundError("There is no such person. They may have been erased.")
    return person


def _require_booking(runtime: Runtime, agent: Agent, person_id: str, booking_id: str) -> StoredBooking:
    stored = runtime.store.main.read(keys.build_booking_key(person_id, booking_id[:101]), StoredBooking)
    if not stored or stored.booking.agent != agent.id:
        raise NotFoundError("This person has no such booking with this agent.")
    return stored


def _change_booking(
    runtime: Runtime, agent: Agent, person_id: str, booking_id: str, request: ConditionalRequest, **fields: object
) -> ChangedBooking:
    stamp = runtime.clock.get_timestamp()
    person = _require_person(runtime, person_id)
    stored = _require_booking(runtime, agent, person.id, unquote(booking_id))
    content = StaffBooking.model_validate(fields | {"staff": routes.member.name, "booking_id": stored.booking.id})
    if content.action == "move":
        _release_outdated_claims(runtime, agent, content, stored.booking, stamp)
    return _run_turn(runtime, agent, person, person.addresses[0], content, request, stamp, stored.booking)


def _check_expected_slot(
    runtime: Runtime, agent: Agent, booking: Booking, expected: ExpectedSlot, turn_id: str
) -> None:
    """Raise 409 if `booking` differs from `expected`, unless the request is a retry of the committed `turn_id`."""
    is_unchanged = (booking.start, booking.representative) == (expected.start, expected.representative)
    if not is_unchanged and not read_receipt(runtime.store, turn_id):
        start = f"{booking.start.astimezone(agent.get_time_zone(booking.location)):%a %Y-%m-%d %H:%M %Z}"
        reason = f"The booking has meanwhile been moved to {start} with {booking.representative}."
        raise ServiceError(HTTPStatus.CONFLICT, f"{reason} Nothing was changed.")


def _release_outdated_claims(
    runtime: Runtime, agent: Agent, content: StaffBooking, moving: Booking | None, stamp: float
) -> None:
    """Apply the calendar changes of the bookings that hold the requested time, so that they do not refuse it."""
    scheduling, details = require_scheduling(agent), moving or content
    name = content.representative or details.representative
    if name not in scheduling.calendars:
        return
    from turnline.capabilities.scheduling.calendars import polling  # Imported lazily: it loads the HTTP client.

    assert name and content.start and details.minutes
    if abs(content.start - runtime.clock.now()) > MAX_STAFF_TIME_AHEAD:  # The turn refuses it.
        return
    end = content.start + timedelta(minutes=details.minutes + scheduling.get_buffer_minutes(details.service))
    for stored, current in polling.list_changed_bookings(runtime, agent, name, content.start, end):
        if turn_id := polling.enqueue_change_turn(runtime, stored, current):
            _wait_for_receipt(runtime, turn_id, stamp)


def _run_turn(
    runtime: Runtime,
    agent: Agent,
    person: Person | None,
    address: str,
    content: StaffBooking,
    request: StaffRequest,
    stamp: float,
    before: Booking | None = None,
) -> ChangedBooking:
    """Enqueue `content` and return its result. `stamp` predates the read of `person`, so an erasure drops the turn."""
    snapshot = read_person_and_snapshot(runtime.store, person.id, agent.id)[1] if person else None
    channel = request.channel if isinstance(request, ChangeRequest) else None
    location = content.location or (before.location if before else None)
    try:
        route = select_route(agent, address, snapshot.route if snapshot else None, location, channel)
    except NoRouteError as error:
        raise BadRequestError(f"channel: {error}") from None
    received = Input(
        agent=agent.id,
        id=f"staff_booking:{compute_digest(content.staff, request.request_id)}",
        id_scope=address,
        route=route,
        content=content,
        stamp=stamp,
    )
    if before and isinstance(request, ConditionalRequest) and request.expected:
        _check_expected_slot(runtime, agent, before, request.expected, received.turn_id)
    enqueue_jobs(runtime, [received])
    if not (receipt := _wait_for_receipt(runtime, received.turn_id, stamp)):
        advice = f'Repeat the request with the request_id "{request.request_id}" for its result.'
        raise ServiceError(HTTPStatus.SERVICE_UNAVAILABLE, f"The change is queued and has not finished. {advice}")
    if not (result := receipt.staff_result):
        raise ServiceError(HTTPStatus.BAD_GATEWAY, f"Turn {receipt.turn} failed, and nothing was changed.")
    if result.request_digest != content.digest:
        raise ServiceError(HTTPStatus.CONFLICT, "request_id: This id was used for a different request. Use a new one.")
    if result.refused_by:
        status = HTTPStatus.BAD_GATEWAY if result.refused_by == "outside_system" else HTTPStatus.CONFLICT
        raise ServiceError(status, result.reason)
    stored = _require_booking(runtime, agent, receipt.person_id, result.booking_id)
    return ChangedBooking(**dict(stored), turn=receipt.turn, notice=result.notice)


def _wait_for_receipt(runtime: Runtime, turn_id: str, stamp: float) -> Receipt | None:
    """Return None if the turn has not committed within COMMIT_TIMEOUT_SECONDS of `stamp`."""
    while not (receipt := read_receipt(runtime.store, turn_id)):
        if runtime.clock.get_timestamp() >= stamp + COMMIT_TIMEOUT_SECONDS:
            break
        runtime.clock.sleep(_POLL_SECONDS)
    return receipt
