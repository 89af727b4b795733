"""Erases a person for all agents. An item is deleted after the items that it references, so erasure is resumable."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from turnline.conversation.bookings import AppointmentState
from turnline.conversation.effects import ChangeBooking
from turnline.conversation.outbox import Receipt, TextExpiry, Timer
from turnline.conversation.person import Person
from turnline.conversation.snapshot import Snapshot
from turnline.conversation.trace import TurnRecord
from turnline.conversation.transcript import TranscriptEntry
from turnline.errors import WriteConflictError
from turnline.store import keys
from turnline.store.access import build_visitor_keys
from turnline.store.bookings import StoredBooking
from turnline.store.calendars import build_calendar_writes
from turnline.store.campaign_recipients import erase_recipient
from turnline.store.conversations import read_address, read_person
from turnline.store.files import (
    StoredFile,
    build_object_key,
    build_upload_key,
    delete_object,
    list_object_keys,
    unpack_files,
)
from turnline.store.held_sends import build_index_key
from turnline.store.linking import move_records
from turnline.store.outbox import Outbox
from turnline.store.partitions import iter_partition, iter_partition_pages
from turnline.store.table import (
    Item,
    Key,
    Store,
    Table,
    Write,
    call_dynamodb,
    get_item_key,
    pack_item,
    unpack_item,
    write_transaction,
)
from turnline.store.tombstones import build_tombstone_write, extend_tombstone
from turnline.store.waitlist import build_index_items

_DELETE_BATCH_SIZE = 25
DeleteProviderCopies = Callable[[list[StoredFile]], None]


class TimerCancellation(NamedTuple):
    cancel_now: Callable[[Timer | TextExpiry], None]
    cancel_later: Callable[[Timer], None]


def erase_person_items(
    store: Store,
    person_id: str,
    timers: TimerCancellation,
    timeout_seconds: float,
    delete_provider_copies: DeleteProviderCopies,
) -> bool:
    """Erase `person_id`, or return False after `timeout_seconds`. The Person item is deleted last."""
    deadline = store.clock.get_timestamp() + timeout_seconds
    steps = _iter_erasure_steps(store, person_id, timers, delete_provider_copies)
    return all(store.clock.get_timestamp() < deadline for _ in steps)


def _iter_erasure_steps(
    store: Store, person_id: str, timers: TimerCancellation, delete_provider_copies: DeleteProviderCopies
) -> Iterator[None]:
    _release_addresses(store, person_id)
    move_records(store, person_id)  # A link to an account may have been interrupted.
    person_key = keys.build_person_key(person_id)
    items = list(iter_partition(store.main, person_key.pk))
    for item in items:
        if get_item_key(item).sk.startswith(keys.build_booking_key(person_id, "").sk):
            _erase_booking(store, item)
        elif get_item_key(item).sk.startswith(keys.build_snapshot_key(person_id, "").sk):
            snapshot = unpack_item(item, Snapshot)
            _delete_items(store, store.main, build_index_items(snapshot))
            yield from _erase_history(store, snapshot.anchor, timers, delete_provider_copies)
            # The items go first: a download that finishes after this listing finds none, and deletes its own object.
            yield from _erase_objects(store, build_object_key(snapshot.anchor))
        elif get_item_key(item) == person_key:
            addresses = unpack_item(item, Person).addresses
            erase_recipient(store, addresses)
            for address in addresses:
                yield from _erase_objects(store, build_upload_key(address))
    _delete_items(store, store.main, (key for key in map(get_item_key, items) if key != person_key))
    _delete_items(store, store.main, [person_key])


def _erase_objects(store: Store, prefix: str) -> Iterator[None]:
    while object_keys := list_object_keys(store, prefix):
        for key in object_keys:
            delete_object(store, key)
            yield


def _release_addresses(store: Store, person_id: str) -> None:
    """Replace each address with a tombstone. A turn in progress loses its commit, and queued inputs are dropped."""
    table = store.main
    while person := read_person(store, person_id):
        incremented = pack_item(
            keys.build_person_key(person_id),
            person.model_copy(update={"version": person.version + 1, "is_erased": True}),
        )
        writes = [
            table.build_versioned_put((table.get(keys.build_person_key(person_id)) or {}) | incremented, person.version)
        ]
        for address in person.addresses:
            if (owner := read_address(store, address)) and owner.person_id == person_id:
                writes += map(table.build_delete, (keys.build_address_key(address), *build_visitor_keys(address)))
                writes.append(build_tombstone_write(store, address, person))
        with suppress(WriteConflictError):
            return write_transaction(store, writes)
    return None


def _erase_booking(store: Store, item: Item) -> None:
    """Delete the booking in `item` and free its cells atomically, so that a retry cannot free a rebooked cell."""
    stored, table = unpack_item(item, StoredBooking), store.main
    removal = {
        "Delete": table.build_delete(get_item_key(item))["Delete"] | {"ConditionExpression": "attribute_exists(pk)"}
    }
    link = [table.build_delete(keys.build_calendar_link_key(stored.booking.link))] if stored.booking.link else []
    changes = [] if stored.cancelled else [ChangeBooking(before=stored.booking)]
    while table.get(get_item_key(item)):
        with suppress(WriteConflictError):
            writes = [
                removal,
                *link,
                *build_calendar_writes(store, changes),
                *_build_appointment_deletes(store, stored),
            ]
            write_transaction(store, writes)


def _build_appointment_deletes(store: Store, stored: StoredBooking) -> list[Write]:
    """Return the delete of the AppointmentState for `stored`, unless the appointment has been reassigned."""
    key = keys.build_appointment_key(stored.booking.agent, stored.booking.id)
    state = store.main.read(key, AppointmentState)
    if not state or state.person_id != stored.person_id:
        return []
    return [{"Delete": store.main.build_version_check(key, state.version)["ConditionCheck"]}]


def _erase_history(
    store: Store, anchor: str, timers: TimerCancellation, delete_provider_copies: DeleteProviderCopies
) -> Iterator[None]:
    # Turn records and transcript entries have different TTLs, so either may be the only reference to a receipt.
    for table, pk in (
        (store.main, keys.build_anchor_key(anchor).pk),
        (store.turns, keys.build_record_key(anchor, 0).pk),
    ):
        for page in iter_partition_pages(table, pk):
            receipts = [keys.build_receipt_key(turn) for item in page if (turn := _get_turn_id(store, table, item))]
            outboxes = [
                Outbox(store, unpack_item(item, Receipt), item) for item in store.main.get_many(receipts).values()
            ]
            tasks = [task for outbox in outboxes for _, task in outbox.iter_tasks()]
            tasks += [
                unpack_item(item, Timer)
                for item in page
                if get_item_key(item).sk.startswith(keys.build_timer_key(anchor, "").sk)
            ]
            for task in tasks:
                if isinstance(task, Timer | TextExpiry) and task.due > store.clock.now():
                    timers.cancel_now(task)
            held_timers = (task for task in tasks if isinstance(task, Timer) and task.is_held)
            _delete_items(store, store.main, map(build_index_key, held_timers))
            pending_timers = [timer for outbox in outboxes for timer in _list_pending_timers(outbox)]
            for timer in pending_timers:
                extend_tombstone(store, timer.input.route.address, timer.due)
            # Even a timer that is marked as set may be set again, by a second courier that has the same outbox.
            for timer in (task for task in tasks if isinstance(task, Timer)):
                timers.cancel_later(timer)
            _delete_items(store, store.main, receipts)
            # A courier may have created a schedule concurrently. It cancels any later one itself, unless it crashes.
            for timer in pending_timers:
                timers.cancel_now(timer)
            delete_provider_copies(unpack_files(page))
            _delete_items(store, table, map(get_item_key, page))
            if page:
                yield


def _list_pending_timers(outbox: Outbox) -> list[Timer]:
    """Return the timers of `outbox` that no courier has marked as set."""
    return [
        task
        for path, task in outbox.iter_tasks()
        if isinstance(task, Timer) and outbox.get_progress(path).state != "sent"
    ]


def _get_turn_id(store: Store, table: Table, item: Item) -> str | None:
    if table == store.turns:
        return unpack_item(item, TurnRecord).id
    kind, _, name = get_item_key(item).sk.partition("#")
    if kind == "TURN":
        return unpack_item(item, TranscriptEntry).turn
    return name.rpartition("#")[2] if kind in ("RECEIPT", "REQUEST") else None


def _delete_items(store: Store, table: Table, item_keys: Iterable[Key]) -> None:
    requests = [{"DeleteRequest": {"Key": key.wire}} for key in dict.fromkeys(item_keys)]

    def delete_batch(start: int) -> None:
        unprocessed = {table.name: requests[start : start + _DELETE_BATCH_SIZE]}
        while unprocessed := call_dynamodb(store, "batch_write_item", RequestItems=unprocessed).get(
            "UnprocessedItems", {}
        ):
            store.clock.sleep(0.05)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(delete_batch, range(0, len(requests), _DELETE_BATCH_SIZE)))
