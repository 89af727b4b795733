"""Storage of Persons and snapshots, with consistent reads by key and optimistic locking."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from turnline.base import FrozenModel
from turnline.conversation.inputs import Input
from turnline.conversation.outbox import Receipt
from turnline.conversation.person import Consent, ConsentChange, Person
from turnline.conversation.snapshot import Snapshot
from turnline.store import counters, keys
from turnline.store.retention import get_snapshot
from turnline.store.table import (
    Item,
    Key,
    Store,
    Write,
    build_list_attributes,
    format_sortable_time,
    get_unpacked,
    pack_item,
)

CLOSED_RANK, OPEN_RANK, _WAITING_RANK, URGENT_RANK = "0#", "1#", "2#", "3#"
"""Rank prefixes in the list of conversations. Format 1 gave `OPEN_RANK`, the lowest open one, to a waiting handoff."""
PHONE_TAG_DIGITS = 4
_INVERTED_DIGITS = str.maketrans("0123456789", "9876543210")


class AddressItem(FrozenModel):
    """Maps an address to its Person. An item that an earlier release erased has only `opted_out`."""

    person_id: str | None = None
    opted_out: bool = False
    version: int = 0


class AnchorOwner(FrozenModel):
    agent: str
    person_id: str


class AgentSwitches(FrozenModel):
    paused: bool = False


@dataclass(frozen=True)
class TurnStartState:
    receipt: Receipt | None = None
    address: AddressItem | None = None
    person: Person | None = None
    snapshot: Snapshot | None = None
    paused: bool = False
    spent_today: float = 0
    previous_receipt_item: Item | None = None
    """The receipt item of an earlier turn from the address, if this process knows of one."""


_SPEND_CACHE_SECONDS = 10
"""Reading the agent's spend on every turn would make its counters hot partitions."""


def load_conversation(store: Store, received: Input, now: datetime) -> TurnStartState:
    """Load the initial state of a turn in two round trips, or in one for a redelivery or a cached address."""
    agent = received.agent
    period = int(now.timestamp()) // _SPEND_CACHE_SECONDS
    cached_period, spent_usd = store.spend_cache.get(agent, (0, 0))
    spend_keys = (
        []
        if cached_period == period
        else counters.build_shard_keys(counters.build_daily_name(agent, counters.get_local_date(store, agent, now)))
    )
    receipt_key = keys.build_receipt_key(received.turn_id)
    address_key = keys.build_address_key(received.route.address)
    switches_key = keys.build_switches_key(agent)
    hint = store.get_owner_hint(address_key)
    hinted_id = hint.person_id
    hinted_keys = _build_conversation_keys(hinted_id, agent) if hinted_id else ()
    previous_receipt_key = keys.build_receipt_key(hint.last_turn_id or received.turn_id)
    hint.last_turn_id = received.turn_id
    items = store.main.get_many(
        (receipt_key, previous_receipt_key, address_key, switches_key, *spend_keys, *hinted_keys)
    )
    if spend_keys:
        spent_usd = counters.sum_counts(items[key] for key in spend_keys if key in items).get("usd", 0)
        store.spend_cache[agent] = period, spent_usd
    if receipt := get_unpacked(items, receipt_key, Receipt):
        return TurnStartState(receipt=receipt)
    address = get_unpacked(items, address_key, AddressItem)
    switches = get_unpacked(items, switches_key, AgentSwitches)
    owner = hint.person_id = address.person_id if address else None
    prefetched = items if owner == hinted_id else None
    person, snapshot = read_person_and_snapshot(store, owner, agent, prefetched) if owner else (None, None)
    is_paused = bool(switches and switches.paused)
    return TurnStartState(None, address, person, snapshot, is_paused, spent_usd, items.get(previous_receipt_key))


def _build_conversation_keys(person_id: str, agent: str) -> tuple[Key, Key]:
    return keys.build_person_key(person_id), keys.build_snapshot_key(person_id, agent)


def read_conversation_items(store: Store, person_ids: Iterable[str], agent: str) -> dict[Key, Item]:
    """Read the items of all `person_ids` in one batch, for the `items` parameter of `read_person_and_snapshot`."""
    return store.main.get_many(key for person_id in person_ids for key in _build_conversation_keys(person_id, agent))


def read_person_and_snapshot(
    store: Store, person_id: str, agent: str, items: dict[Key, Item] | None = None
) -> tuple[Person | None, Snapshot | None]:
    """Return neither once an erasure has begun, which may be after the caller read the address of `person_id`."""
    person_key, snapshot_key = _build_conversation_keys(person_id, agent)
    items = read_conversation_items(store, [person_id], agent) if items is None else items
    person = get_unpacked(items, person_key, Person)
    return (None, None) if person and person.is_erased else (person, get_snapshot(store, items, snapshot_key))


def read_address(store: Store, address: str) -> AddressItem | None:
    return store.main.read(keys.build_address_key(address), AddressItem)


def read_person(store: Store, person_id: str) -> Person | None:
    return store.main.read(keys.build_person_key(person_id), Person)


def read_owner(store: Store, address: AddressItem | None) -> Person | None:
    """Return the Person of `address`, unless their erasure has begun since it was read."""
    person = read_person(store, address.person_id) if address and address.person_id else None
    return None if person and person.is_erased else person


def find_person_by_address(store: Store, address: str) -> Person | None:
    return read_owner(store, read_address(store, address))


def find_conversation(store: Store, agent: str, address: str) -> tuple[Person, Snapshot] | None:
    owner = read_address(store, address)
    person, snapshot = (
        read_person_and_snapshot(store, owner.person_id, agent) if owner and owner.person_id else (None, None)
    )
    return (person, snapshot) if person and snapshot else None


def build_snapshot_writes(store: Store, snapshot: Snapshot) -> list[Write]:
    """Return the writes that replace the snapshot at `snapshot.version`. Version 0 also creates the anchor item."""
    table, key = store.main, keys.build_snapshot_key(snapshot.person_id, snapshot.agent)
    tags = ["test" if snapshot.test else "live"]
    listing = build_list_attributes(key, f"conversations#{snapshot.agent}", _compute_rank(snapshot), tags)
    stored = snapshot.model_copy(update={"version": snapshot.version + 1})
    writes = [table.build_versioned_put(pack_item(key, stored, attributes=listing), snapshot.version)]
    if snapshot.version == 0:
        owner = AnchorOwner(agent=snapshot.agent, person_id=snapshot.person_id)
        writes.append(table.build_put(pack_item(keys.build_anchor_key(snapshot.anchor), owner)))
    return writes


def _compute_rank(snapshot: Snapshot) -> str:
    """In descending order: urgent conversations and then other open ones, longest wait first, and then the newest."""
    if item := snapshot.open_work_item:
        inverted_time = format_sortable_time(item.opened_at).translate(_INVERTED_DIGITS)
        return f"{URGENT_RANK if item.is_urgent else _WAITING_RANK}{inverted_time}"
    return f"{CLOSED_RANK}{format_sortable_time(snapshot.active_at) if snapshot.active_at else ''}"


def build_person_tags(person: Person) -> list[str]:
    return [build_phone_tag(person.phone)] if person.phone else []


def build_phone_tag(digits: str) -> str:
    return f"phone:{digits[-PHONE_TAG_DIGITS:]}"


def build_person_writes(
    store: Store, before: Person, after: Person, address_version: int = 0, *, force: bool = False
) -> list[Write]:
    """Return the writes that replace `before` with `after`, or only a version check if they are equal.

    A new Person also claims its address, so concurrent first messages create one Person.
    """
    table, key = store.main, keys.build_person_key(after.id)
    if before.version and after == before and not force:
        return [table.build_version_check(key, before.version)]
    stored = after.model_copy(update={"version": before.version + 1})
    listing = build_list_attributes(
        key, "people", f"{(after.name or '~').casefold()}#{after.id}", build_person_tags(after)
    )
    writes = [table.build_versioned_put(pack_item(key, stored, attributes=listing), before.version)]
    if before.version == 0:
        address = AddressItem(person_id=after.id, version=address_version + 1)
        writes.append(
            table.build_versioned_put(pack_item(keys.build_address_key(after.addresses[0]), address), address_version)
        )
    if after.consent_changed and after.consent_changed != before.consent_changed:
        writes.append(
            table.build_put(pack_item(keys.build_consent_key(after.id, stored.version), after.consent_changed))
        )
    revoked = {
        scope: ConsentChange(consent=Consent.UNKNOWN, at=store.clock.now(), how="Its source was retracted", scope=scope)
        for scope in before.scoped_consents.keys() - after.scoped_consents.keys()
    }
    for scope, change in (after.scoped_consents | revoked).items():
        if change != before.scoped_consents.get(scope):
            partition, sort_key = keys.build_consent_key(after.id, stored.version)
            writes.append(table.build_put(pack_item(Key(partition, f"{sort_key}#{scope}"), change)))
    return writes
