"""Bookings that a turn finds by id rather than in the Person's bounded list."""

from turnline.conversation.bookings import AppointmentState, Booking, StoredBooking
from turnline.conversation.effects import ChangeBooking
from turnline.conversation.inputs import Appointment, Content, StaffBooking, TimerInput
from turnline.conversation.person import MAX_LISTED_BOOKINGS, Person, select_visits
from turnline.conversation.turn import Turn
from turnline.errors import WriteConflictError
from turnline.store import keys
from turnline.store.bookings import build_booking_writes
from turnline.store.conversations import build_person_writes, read_person
from turnline.store.partitions import iter_partition
from turnline.store.schema import RECORD_TTL
from turnline.store.table import Store, Write, pack_item, unpack_item


def load_bookings(store: Store, turn: Turn) -> Turn:
    """Return `turn` with the Person's list refilled, and with the booking that its input names."""
    person, content = _reload_listed_bookings(store, turn), turn.input.content
    appointment, stored = None, None
    if isinstance(content, Appointment):
        appointment = store.main.read(
            keys.build_appointment_key(turn.input.agent, content.booking.id), AppointmentState
        )
        appointment = appointment or AppointmentState(changed=person.diary_news.get(content.booking.id))
        stored = _read_booking(store, appointment.person_id or person.id, content.booking.id)
    elif (booking_id := _get_booking_id(content)) and not _is_listed(person, booking_id):
        stored = _read_booking(store, person.id, booking_id)

    is_own = stored and stored.person_id == person.id
    if stored and is_own and not _is_listed(person, stored.booking.id):
        person = person.model_copy(update={"bookings": (*person.bookings, stored.booking)})
    foreign_booking = None if is_own else stored
    loaded = {"person": person, "appointment": appointment, "foreign_booking": foreign_booking}
    return turn.model_copy(update=loaded | {"is_person_refreshed": person != turn.person})


def _get_booking_id(content: Content) -> str | None:
    """Return the id of the stored booking that `content` is about, if any."""
    if isinstance(content, TimerInput) and content.purpose in (
        "reminder",
        "follow_up",
        "staff_notice",
        "calendar_change",
    ):
        return content.about
    return content.booking_id if isinstance(content, StaffBooking) and content.action != "book" else None


def build_appointment_writes(store: Store, turn: Turn) -> list[Write]:
    """Return the writes that store an announced appointment's state and remove it from any previous owner."""
    content, previous = turn.input.content, turn.appointment
    if not isinstance(content, Appointment) or not previous or turn.stopped_by or turn.error:
        return []
    is_same_owner = previous.person_id in ("", turn.person.id)
    is_name_supplied = bool(content.name) and turn.person.name in (None, content.name)
    state = AppointmentState(
        person_id=turn.person.id,
        changed=content.changed,
        has_supplied_name=is_name_supplied or (is_same_owner and previous.has_supplied_name),
        has_supplied_consent=content.consent or (is_same_owner and previous.has_supplied_consent),
        version=previous.version + 1,
    )
    if content.cancelled and previous.person_id != turn.person.id and not _is_listed(turn.person, content.booking.id):
        # Erasure finds a state through its booking, and this person has none.
        state = AppointmentState(changed=state.changed, version=state.version)
    expires = max(content.booking.end, turn.now) + RECORD_TTL
    item = pack_item(keys.build_appointment_key(turn.input.agent, content.booking.id), state, expires=expires)
    if previous.version:
        write = store.main.build_versioned_put(item, previous.version)
    else:  # An expired item reads as absent, so it must also be replaceable as absent.
        write = store.main.build_put_if_absent(item | {"version": {"N": "1"}})
    return [write] if is_same_owner else [write, *_build_removal_writes(store, turn, content, previous)]


def _build_removal_writes(store: Store, turn: Turn, event: Appointment, state: AppointmentState) -> list[Write]:
    """Return the writes that remove the booking of `event`, and the details it supplied, from `state.person_id`.

    A cancelled booking stays in that person's history. A reassigned one is deleted, with its calendar link.
    """
    table, stored = store.main, turn.foreign_booking
    owner = read_person(store, state.person_id)
    if stored and (not owner or _read_booking(store, owner.id, event.booking.id) != stored):
        raise WriteConflictError("The previous owner has changed the booking.")
    if not owner:
        return []
    writes: list[Write] = []
    if stored and event.cancelled:
        cancellation = ChangeBooking(before=stored.booking)
        writes += build_booking_writes(store, [cancellation], owner.id, stored.anchor, stored.test)
    elif stored:
        writes.append(table.build_delete(keys.build_booking_key(owner.id, stored.booking.id)))
        if stored.booking.link:
            writes.append(table.build_delete(keys.build_calendar_link_key(stored.booking.link)))
    updated = _remove_supplied_details(owner, state, _read_other_states(store, owner.id, event.booking))
    remaining = {
        field: tuple(booking for booking in bookings if booking.id != event.booking.id)
        for field, bookings in (("bookings", owner.bookings), ("visits", owner.visits))
    }
    return writes + build_person_writes(store, owner, updated.model_copy(update=remaining), force=True)


def _read_other_states(store: Store, person_id: str, excluded: Booking) -> list[AppointmentState]:
    """Return the states of the appointments that belong to `person_id`, apart from `excluded`."""
    state_keys = {
        keys.build_appointment_key(entry.booking.agent, entry.booking.id) for entry in read_bookings(store, person_id)
    }
    items = store.main.get_many(state_keys - {keys.build_appointment_key(excluded.agent, excluded.id)})
    states = (unpack_item(item, AppointmentState) for item in items.values())
    return [state for state in states if state.person_id == person_id]


def _remove_supplied_details(person: Person, state: AppointmentState, others: list[AppointmentState]) -> Person:
    """Return `person` without the name and reminder consent that `state` supplied and none of `others` did."""
    changes: dict[str, object] = {}
    is_only_name_source = state.has_supplied_name and not any(other.has_supplied_name for other in others)
    if is_only_name_source and person.is_name_from_appointment:
        changes["facts"] = {field: value for field, value in person.facts.items() if field != "name"}
        changes["is_name_from_appointment"] = False
    if state.has_supplied_consent and not any(other.has_supplied_consent for other in others):
        consents = person.scoped_consents
        changes["scoped_consents"] = {scope: consents[scope] for scope in consents if scope != "reminders"}
    return person.model_copy(update=changes)


def _reload_listed_bookings(store: Store, turn: Turn) -> Person:
    person = turn.person
    upcoming_count = sum(booking.end > turn.now for booking in person.bookings)
    if not person.has_unlisted_bookings or upcoming_count >= MAX_LISTED_BOOKINGS:
        return person
    stored = [entry.booking for entry in read_bookings(store, person.id) if not entry.cancelled]
    current = [booking for booking in stored if booking.end > turn.now]
    listed = tuple(sorted(current, key=lambda booking: booking.start)[:MAX_LISTED_BOOKINGS])
    changes = {"bookings": listed, "has_unlisted_bookings": len(listed) < len(current)}
    return person.model_copy(update=changes | {"visits": select_visits(stored, turn.now)})


def read_bookings(store: Store, person_id: str) -> list[StoredBooking]:
    partition, prefix = keys.build_booking_key(person_id, "")
    return [unpack_item(item, StoredBooking) for item in iter_partition(store.main, partition, prefix=prefix)]


def _read_booking(store: Store, person_id: str, booking_id: str) -> StoredBooking | None:
    stored = store.main.read(keys.build_booking_key(person_id, booking_id), StoredBooking)
    return stored if stored and not stored.cancelled else None


def _is_listed(person: Person, booking_id: str) -> bool:
    return any(booking.id == booking_id for booking in person.bookings)
