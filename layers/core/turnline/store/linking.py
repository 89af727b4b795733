"""Merges two Persons. Items that a turn reads move in one transaction, and historical items move afterwards."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from turnline.base import FrozenModel
from turnline.conversation.person import Person
from turnline.conversation.person_merge import merge_snapshots
from turnline.conversation.snapshot import Snapshot
from turnline.errors import WriteConflictError
from turnline.store import keys
from turnline.store.bookings import CalendarLink, StoredBooking
from turnline.store.conversations import (
    AddressItem,
    AnchorOwner,
    build_person_writes,
    build_snapshot_writes,
    read_address,
    read_owner,
)
from turnline.store.partitions import iter_partition
from turnline.store.retention import unpack_snapshot
from turnline.store.table import (
    Item,
    Key,
    Store,
    Write,
    execute_write,
    get_item_key,
    pack_item,
    unpack_item,
    write_transaction,
)
from turnline.store.tombstones import create_person, read_tombstone
from turnline.store.waitlist import build_index_writes


@dataclass(frozen=True)
class LinkParty:
    address: str
    address_version: int
    person: Person
    """An unstored Person if `address` is new."""


class MergePointer(FrozenModel):
    """References the merged Person. It is never deleted, so linking again resumes an interrupted move."""

    person_id: str


def read_link_party(store: Store, address: str) -> LinkParty:
    owner = read_address(store, address) or AddressItem()
    person = read_owner(store, owner) or create_person(
        address, read_tombstone(store, address, owner), store.clock.now()
    )
    return LinkParty(address, owner.version, person)


def commit_link(store: Store, person: Person, target: LinkParty, source: LinkParty, agents: Iterable[str]) -> None:
    """Merge `source` into `target` as `person`. Raises WriteConflictError if a Person or snapshot has changed."""
    table = store.main
    person = person.model_copy(update={"erasure_stamps": target.person.erasure_stamps | source.person.erasure_stamps})
    person = person.add_opt_out_digests(source.person.opt_out_digests)
    pointer = AddressItem(person_id=person.id, version=source.address_version + 1)
    writes = [
        *build_person_writes(store, target.person, person, target.address_version),
        table.build_versioned_put(pack_item(keys.build_address_key(source.address), pointer), source.address_version),
    ]
    if source.person.version:
        writes += [
            _build_versioned_delete(store, keys.build_person_key(source.person.id), source.person.version),
            table.build_put(pack_item(_build_merge_pointer_key(person.id), MergePointer(person_id=source.person.id))),
            *_build_conversation_writes(store, source.person.id, person.id, agents),
        ]
    write_transaction(store, writes)


def _build_conversation_writes(store: Store, account_id: str, phone_id: str, agents: Iterable[str]) -> list[Write]:
    table = store.main
    web_snapshots = _read_snapshots_by_agent(store, account_id)
    phone_snapshots = _read_snapshots_by_agent(store, phone_id)
    # These checks fail if the account concurrently opens a conversation, which would be orphaned.
    writes = [
        table.build_version_check(keys.build_snapshot_key(account_id, agent), 0)
        for agent in agents
        if agent not in web_snapshots
    ]
    for agent, web in web_snapshots.items():
        writes.append(_build_versioned_delete(store, keys.build_snapshot_key(account_id, agent), web.version))
        if phone := phone_snapshots.get(agent):
            merged = merge_snapshots(web, phone)
            writes += [
                *build_snapshot_writes(store, merged),
                *build_index_writes(store, [web, phone], merged),
                table.build_put(
                    pack_item(keys.build_anchor_key(web.anchor), AnchorOwner(agent=agent, person_id=phone_id))
                ),
                table.build_put(
                    pack_item(
                        keys.build_prelink_snapshot_key(phone_id, agent),
                        phone.model_copy(update={"handoff": None, "waitlist": ()}),
                    )
                ),
            ]
        else:
            moved = web.model_copy(update={"person_id": phone_id, "version": 0})
            writes += [*build_snapshot_writes(store, moved), *build_index_writes(store, [web], moved)]
    return writes


def read_merged_person_id(store: Store, person_id: str) -> str | None:
    """Return the id of the person who was merged into `person_id`, if any."""
    pointer = store.main.read(_build_merge_pointer_key(person_id), MergePointer)
    return pointer.person_id if pointer else None


def move_records(store: Store, person_id: str) -> None:
    """Move the merged Person's bookings and consent changes to `person_id`. They may exceed one transaction."""
    table = store.main
    if not (merged_id := read_merged_person_id(store, person_id)):
        return
    for item in iter_partition(table, keys.build_person_key(merged_id).pk):
        with suppress(WriteConflictError):  # A turn has already written the booking under `person_id`.
            execute_write(store, table.build_put_if_absent(_rekey_item(store, item, merged_id, person_id)))
        execute_write(store, table.build_delete(get_item_key(item)))


def _rekey_item(store: Store, item: Item, old_id: str, person_id: str) -> Item:
    key = get_item_key(item)
    if not key.sk.startswith(keys.build_booking_key(old_id, "").sk):
        return item | Key(keys.build_person_key(person_id).pk, f"{key.sk}#{old_id}").wire
    stored = unpack_item(item, StoredBooking).model_copy(update={"person_id": person_id})
    if link := stored.booking.link:
        pointer = pack_item(
            keys.build_calendar_link_key(link), CalendarLink(person_id=person_id, booking_id=stored.booking.id)
        )
        execute_write(store, store.main.build_put(pointer))
    return item | pack_item(keys.build_booking_key(person_id, stored.booking.id), stored)


def _read_snapshots_by_agent(store: Store, person_id: str) -> dict[str, Snapshot]:
    pk, prefix = keys.build_snapshot_key(person_id, "")
    snapshots = (unpack_snapshot(store, item) for item in iter_partition(store.main, pk, prefix=prefix))
    return {snapshot.agent: snapshot for snapshot in snapshots}


def _build_versioned_delete(store: Store, key: Key, version: int) -> Write:
    return {"Delete": store.main.build_version_check(key, version)["ConditionCheck"]}


def _build_merge_pointer_key(person_id: str) -> Key:
    return Key(keys.build_person_key(person_id).pk, "JOINED")
