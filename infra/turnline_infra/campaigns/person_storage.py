"""Bulk reads and writes of Persons for list imports."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from turnline.base import FrozenModel
from turnline.conversation.person import Person
from turnline.store import keys
from turnline.store.bulk import read_items_by_name
from turnline.store.conversations import AddressItem, build_person_writes
from turnline.store.keyed_hashes import IMPORTED_LIST_PREFIX, build_keyed_key
from turnline.store.schema import RECORD_TTL
from turnline.store.table import Key, Store, pack_item, unpack_item, write_transaction
from turnline.store.tombstones import Tombstone, apply_tombstone, read_tombstones


class AddressState(NamedTuple):
    person: Person | None = None
    address_version: int = 0
    erased_opt_out: bool = False
    """True if the person opted out and was then erased."""
    tombstone: Tombstone | None = None


def read_address_states(store: Store, addresses: Iterable[str]) -> dict[str, AddressState]:
    """Return the stored state of `addresses`, by address. Unknown addresses are omitted."""
    addresses = set(addresses)
    owners = {
        address: unpack_item(item, AddressItem)
        for address, item in read_items_by_name(store, addresses, keys.build_address_key).items()
    }
    items = read_items_by_name(
        store, (owner.person_id for owner in owners.values() if owner.person_id), keys.build_person_key
    )
    people = {each.id: each for item in items.values() if not (each := unpack_item(item, Person)).is_erased}
    tombstones = read_tombstones(store, addresses - owners.keys())
    states = {
        address: AddressState(None, 0, tombstone.opted_out, tombstone) for address, tombstone in tombstones.items()
    }
    for address, owner in owners.items():
        person = people.get(owner.person_id or "")
        states[address] = AddressState(person, owner.version, owner.opted_out and not person)
    return states


def write_people(store: Store, changes: Iterable[tuple[AddressState, Person]]) -> None:
    """Write at most 33 `changes` atomically. Raises WriteConflictError if a Person changed after it was read."""
    writes = []
    for state, after in changes:
        if state.tombstone:
            after = apply_tombstone(after, state.tombstone, store.clock.now())
        before = state.person or Person(id=after.id, addresses=after.addresses)
        writes += build_person_writes(store, before, after, state.address_version)
    write_transaction(store, writes)


def was_imported(store: Store, fingerprint: str) -> bool:
    unmigrated_key = Key(f"IMPORTED#{fingerprint}")
    return bool(store.main.get_many([build_keyed_key(store, IMPORTED_LIST_PREFIX, fingerprint), unmigrated_key]))


def mark_imported(store: Store, fingerprint: str, at: datetime) -> None:
    key = build_keyed_key(store, IMPORTED_LIST_PREFIX, fingerprint)
    write_transaction(store, [store.main.build_put(pack_item(key, FrozenModel(), expires=at + RECORD_TTL))])
