"""One check for each rule of docs/guides/external-calendars.md. A check's name is printed as the rule's description.

When a check starts, `ada` and `ben` have no bookings, and `first_slot` and `second_slot` are free.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import timedelta

from turnline.capabilities.scheduling.backends.protocol import BookingRejectedError
from turnline.conversation.bookings import Booking, Slot
from turnline.definition.capabilities import Scheduling
from turnline.ids import generate_id
from turnline_infra.diary.caller import ATTENDEE, BIRTH_DATE, Caller


class ContractViolationError(Exception):
    """The message describes how the calendar violated the contract."""


@dataclass(frozen=True)
class ContractFixture:
    scheduling: Scheduling
    locations: Sequence[str | None]
    ada: Caller
    ben: Caller
    first_slot: Slot
    second_slot: Slot


def free_times_fit_what_was_asked(fixture: ContractFixture) -> None:
    lengths: dict[str | None, timedelta] = {item.name: item.length for item in fixture.scheduling.services}
    for location in fixture.locations:
        for service, length in (lengths or {None: fixture.scheduling.length}).items():
            query = replace(
                fixture.ada.query, service=service, location=location, minutes=length // timedelta(minutes=1)
            )
            for start, name, slot_location in fixture.ada.adapter.list_free_slots(fixture.ada.phone, query):
                _assert_rule(query.since <= start <= query.until, 'A time lies outside "since" and "until".')
                _assert_rule(
                    location in (None, slot_location), f"Asked for {location}, it gave a time at {slot_location}."
                )
                given = fixture.scheduling.can_provide_service(name, service, slot_location)
                _assert_rule(given, f"It offers {name} for {service} at {slot_location}, which agent.yaml rules out.")


def a_booking_is_kept_as_given_and_listed_only_for_its_person(fixture: ContractFixture) -> None:
    created, query = fixture.ada.book_slot(fixture.first_slot), fixture.ada.query
    _assert_rule(
        _list_booked_slots(fixture.ada) == [(created.id, fixture.first_slot)],
        "The person's bookings do not have it, with that id and time.",
    )
    given = {"minutes": query.minutes, "service": query.service, "attendee": ATTENDEE, "birth_date": BIRTH_DATE}
    (listed,) = fixture.ada.list_bookings()
    missing_fields = [name for name, value in given.items() if value and getattr(listed, name) != value]
    _assert_rule(not missing_fields, f"It is listed without the {', '.join(missing_fields)} that was given.")
    _assert_rule(
        created.id not in [item.id for item in fixture.ben.adapter.list_bookings(fixture.ben.phone)],
        "Another person can see it.",
    )


def no_free_time_overlaps_a_booking(fixture: ContractFixture) -> None:
    fixture.ada.book_slot(fixture.first_slot)
    length, representative = timedelta(minutes=fixture.ada.query.minutes), fixture.first_slot.representative
    starts = [slot.start for slot in fixture.ben.list_free_slots() if slot.representative == representative]
    _assert_rule(
        all(abs(start - fixture.first_slot.start) >= length for start in starts),
        "A time that overlaps it is still free.",
    )


def a_taken_time_is_refused(fixture: ContractFixture) -> None:
    fixture.ada.book_slot(fixture.first_slot)
    _assert_rule(_is_refused(lambda: fixture.ben.book_slot(fixture.first_slot)), "It booked the time twice.")


def of_two_at_once_exactly_one_is_booked(fixture: ContractFixture) -> None:
    with ThreadPoolExecutor(2) as pool:
        refused = list(
            pool.map(
                lambda caller: _is_refused(lambda: caller.book_slot(fixture.first_slot)), (fixture.ada, fixture.ben)
            )
        )
    _assert_rule(sorted(refused) == [False, True], f"It accepted {refused.count(False)} of the two.")


def a_repeated_key_gets_the_first_answer_and_changes_nothing(fixture: ContractFixture) -> None:
    book_key, move_key, cancel_key = generate_id(), generate_id(), generate_id()
    created = fixture.ada.book_slot(fixture.first_slot, book_key)
    _assert_rule(
        fixture.ada.book_slot(fixture.first_slot, book_key).id == created.id, 'A repeated "book" gave another booking.'
    )
    moved = fixture.ada.move_booking(created, fixture.second_slot, move_key)
    _assert_rule(
        _get_slot(fixture.ada.move_booking(created, fixture.second_slot, move_key)) == fixture.second_slot,
        'A repeated "move" gave another time.',
    )
    fixture.ada.cancel_booking(moved, cancel_key)
    fixture.ada.cancel_booking(moved, cancel_key)
    fixture.ada.book_slot(fixture.first_slot, book_key)
    _assert_rule(not _list_booked_slots(fixture.ada), 'A "book" that was repeated after the cancellation booked again.')


def a_refusal_is_not_remembered(fixture: ContractFixture) -> None:
    key, ben_booking = generate_id(), fixture.ben.book_slot(fixture.first_slot)
    _is_refused(lambda: fixture.ada.book_slot(fixture.first_slot, key))
    fixture.ben.cancel_booking(ben_booking)
    _assert_rule(
        not _is_refused(lambda: fixture.ada.book_slot(fixture.first_slot, key)),
        "The time was free again, and the key still refused.",
    )


def a_move_keeps_the_id_and_frees_the_old_time(fixture: ContractFixture) -> None:
    created = fixture.ada.book_slot(fixture.first_slot)
    _assert_rule(
        fixture.first_slot in fixture.ada.list_free_slots(moving=created),
        'The time of the booking named in "moving" does not count as free.',
    )
    fixture.ada.move_booking(created, fixture.second_slot)
    _assert_rule(
        _list_booked_slots(fixture.ada) == [(created.id, fixture.second_slot)],
        "The person does not have just that id, at the new time.",
    )
    free_slots = fixture.ben.list_free_slots()
    _assert_rule(
        fixture.first_slot in free_slots and fixture.second_slot not in free_slots,
        "The free times do not show the move.",
    )


def a_move_to_a_taken_time_changes_nothing(fixture: ContractFixture) -> None:
    created = fixture.ada.book_slot(fixture.first_slot)
    fixture.ben.book_slot(fixture.second_slot)
    _assert_rule(
        _is_refused(lambda: fixture.ada.move_booking(created, fixture.second_slot)), "It moved a booking onto another."
    )
    _assert_rule(
        _list_booked_slots(fixture.ada) == [(created.id, fixture.first_slot)], "The booking did not stay as it was."
    )


def a_cancellation_frees_the_time(fixture: ContractFixture) -> None:
    fixture.ada.cancel_booking(fixture.ada.book_slot(fixture.first_slot))
    _assert_rule(not _list_booked_slots(fixture.ada), "The booking is still listed.")
    _assert_rule(fixture.first_slot in fixture.ben.list_free_slots(), "Its time is not free.")


def nobody_changes_anothers_booking(fixture: ContractFixture) -> None:
    created = fixture.ada.book_slot(fixture.first_slot)
    _assert_rule(
        _is_refused(lambda: fixture.ben.move_booking(created, fixture.second_slot)), "Another person moved it."
    )
    _assert_rule(_is_refused(lambda: fixture.ben.cancel_booking(created)), "Another person cancelled it.")


def a_change_to_a_booking_that_has_since_moved_is_refused(fixture: ContractFixture) -> None:
    created = fixture.ada.book_slot(fixture.first_slot)
    fixture.ada.move_booking(created, fixture.second_slot)
    _assert_rule(
        _is_refused(lambda: fixture.ada.move_booking(created, fixture.first_slot)),
        'It moved a booking that no longer starts at "was".',
    )
    _assert_rule(
        _is_refused(lambda: fixture.ada.cancel_booking(created)),
        'It cancelled a booking that no longer starts at "was".',
    )


RULES: tuple[Callable[[ContractFixture], None], ...] = (
    free_times_fit_what_was_asked,
    a_booking_is_kept_as_given_and_listed_only_for_its_person,
    no_free_time_overlaps_a_booking,
    a_taken_time_is_refused,
    of_two_at_once_exactly_one_is_booked,
    a_repeated_key_gets_the_first_answer_and_changes_nothing,
    a_refusal_is_not_remembered,
    a_move_keeps_the_id_and_frees_the_old_time,
    a_move_to_a_taken_time_changes_nothing,
    a_cancellation_frees_the_time,
    nobody_changes_anothers_booking,
    a_change_to_a_booking_that_has_since_moved_is_refused,
)


def _assert_rule(condition: bool, message: str) -> None:
    if not condition:
        raise ContractViolationError(message)


def _is_refused(write: Callable[[], object]) -> bool:
    try:
        write()
    except BookingRejectedError:
        return True
    return False


def _get_slot(booking: Booking) -> Slot:
    return Slot(booking.start, booking.representative, booking.location)


def _list_booked_slots(caller: Caller) -> list[tuple[str, Slot]]:
    return [(booking.id, _get_slot(booking)) for booking in caller.list_bookings()]
