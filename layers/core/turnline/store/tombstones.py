"""Tombstones of erased addresses, which record opt-outs and the time of erasure."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from pydantic import Field

from turnline.base import FrozenModel
from turnline.conversation.person import Consent, ConsentChange, ConsentScope, Person, TombstoneState
from turnline.errors import WriteConflictError
from turnline.ids import compute_digest, generate_id
from turnline.store.bulk import read_items_by_name
from turnline.store.compression import decode_data, encode_data
from turnline.store.conversations import AddressItem
from turnline.store.keyed_hashes import TOMBSTONE_PREFIX, build_keyed_key
from turnline.store.table import Key, Store, Write, pack_item, unpack_item

TOMBSTONE_TTL = timedelta(days=30)
"""Applies unless the address opted out. A job can wait 14 days in a queue and 14 more in its dead-letter queue."""


class Tombstone(FrozenModel):
    opted_out: bool = False
    scoped_opt_outs: dict[ConsentScope, datetime] = Field(default_factory=dict)
    """When consent was withdrawn, for each scope but "all"."""
    stamp: float | None = None
    """`clock.get_timestamp()` at the erasure. None if it is not known, or if the address was never erased."""
    opt_out_digests: tuple[str, ...] | None = None
    """Those of the erased Person, so that a redelivered opt-out is not handled again."""


def build_tombstone_key(store: Store, address: str) -> Key:
    return build_keyed_key(store, TOMBSTONE_PREFIX, compute_digest(address))


def build_tombstone_write(store: Store, address: str, person: Person) -> Write:
    opted_out = person.consent is Consent.WITHDRAWN
    scoped = {scope: entry.at for scope, entry in person.scoped_consents.items() if entry.consent is Consent.WITHDRAWN}
    tombstone = Tombstone(
        opted_out=opted_out,
        scoped_opt_outs=scoped,
        stamp=store.clock.get_timestamp(),
        opt_out_digests=person.opt_out_digests,
    )
    expires = None if opted_out or scoped else store.clock.now() + TOMBSTONE_TTL
    return store.main.build_put(pack_item(build_tombstone_key(store, address), tombstone, expires=expires))


def extend_tombstone(store: Store, address: str, due: datetime) -> None:
    """Keep the tombstone of `address` until a job that is queued at `due` can no longer be delivered."""
    with suppress(WriteConflictError):  # It already expires later, or never.
        store.main.update(
            build_tombstone_key(store, address),
            UpdateExpression="SET expires = :expires",
            ConditionExpression="expires < :expires",
            ExpressionAttributeValues={":expires": {"N": str(int((due + TOMBSTONE_TTL).timestamp()))}},
        )


def read_tombstone(store: Store, address: str, stored: AddressItem | None) -> Tombstone:
    """Return the tombstone of an `address` that has no owner, or an empty one.

    `stored` is its address item, which the caller must read first: an erasure replaces that item with the tombstone.
    """
    return read_tombstone_with_state(store, address, stored)[0]


def read_tombstone_with_state(
    store: Store, address: str, stored: AddressItem | None
) -> tuple[Tombstone, TombstoneState | None]:
    """Return what `read_tombstone` does, and the state that `build_tombstone_check` needs."""
    if stored and stored.opted_out:
        return Tombstone(opted_out=True), None  # The version of `stored` protects the commit.
    key = build_tombstone_key(store, address)
    if not (item := store.main.get(key)):
        return Tombstone(), TombstoneState(partition_key=key.pk)
    return unpack_item(item, Tombstone), TombstoneState(partition_key=key.pk, data=decode_data(item["data"]))


def build_tombstone_check(store: Store, state: TombstoneState) -> Write:
    """Return a check that fails if the address has been erased since `state` was read.

    An erasure deletes the address item and the receipts, so their conditions cannot show that.
    """
    return {
        "ConditionCheck": {
            "TableName": store.main.name,
            "Key": Key(state.partition_key).wire,
            "ConditionExpression": "attribute_not_exists(pk) OR expires <= :now OR #data = :read",
            "ExpressionAttributeNames": {"#data": "data"},
            "ExpressionAttributeValues": {
                ":now": {"N": str(int(store.clock.now().timestamp()))},
                ":read": encode_data(state.data),
            },
        }
    }


def read_tombstones(store: Store, addresses: Iterable[str]) -> dict[str, Tombstone]:
    """Return the tombstones of `addresses`, none of which has an address item."""
    return {
        address: unpack_item(item, Tombstone)
        for address, item in read_items_by_name(store, addresses, partial(build_tombstone_key, store)).items()
    }


def create_person(address: str, tombstone: Tombstone, now: datetime) -> Person:
    """Return a new, unstored person at `address`."""
    return apply_tombstone(Person(id=generate_id(), addresses=(address,)), tombstone, now)


def apply_tombstone(person: Person, tombstone: Tombstone, now: datetime) -> Person:
    """Return the new `person` with the opt-outs and the stamp of `tombstone`, which is that of their one address."""
    change = ConsentChange(consent=Consent.WITHDRAWN, at=now, how="They had opted out before they were erased")
    inherited: dict[str, object] = {
        "erasure_stamps": {person.addresses[0]: tombstone.stamp} if tombstone.stamp else {},
        "scoped_consents": {
            scope: change.model_copy(update={"scope": scope, "at": at})
            for scope, at in tombstone.scoped_opt_outs.items()
        },
    }
    if tombstone.opted_out:
        inherited |= {"consent": change.consent, "consent_changed": change}
    return person.model_copy(update=inherited).add_opt_out_digests(tombstone.opt_out_digests)
