"""The migration that moves items stored under an unkeyed hash of a phone number to their keyed hash."""

from contextlib import suppress

from turnline.errors import WriteConflictError
from turnline.store.conversations import AddressItem
from turnline.store.keyed_hashes import IMPORTED_LIST_PREFIX, REFUSED_ROW_PREFIX, TOMBSTONE_PREFIX, build_keyed_key
from turnline.store.table import Item, Store, Write, get_item_key, pack_item, unpack_item, write_transaction
from turnline.store.tombstones import Tombstone

_KEYED_PREFIXES = {"REFUSED": REFUSED_ROW_PREFIX, "IMPORTED": IMPORTED_LIST_PREFIX}
"""The new prefix for each old prefix whose items move unchanged."""
UNKEYED_PREFIXES = ("ADDRESS", "AUDIT", *_KEYED_PREFIXES)
_UNKEYED_DIGEST_LENGTH = 32


def rekey_item(store: Store, item: Item) -> bool:
    """Move `item` to its keyed hash, and return whether it needed that."""
    if writes := _build_rekey_writes(store, item):
        with suppress(WriteConflictError):  # A new person has taken the address, and has inherited its opt-out.
            write_transaction(store, writes)
            return True
    return False


def _build_rekey_writes(store: Store, item: Item) -> list[Write]:
    table, key = store.main, get_item_key(item)
    prefix, _, unkeyed_digest = key.pk.partition("#")
    # Format 1 stored the audit entry of a staff action under its turn id, which is a hash of the address.
    if prefix == "AUDIT" and (item["format"]["N"] != "1" or len(unkeyed_digest) != _UNKEYED_DIGEST_LENGTH):
        return []
    if prefix != "ADDRESS":
        new_key = build_keyed_key(store, _KEYED_PREFIXES.get(prefix, prefix), unkeyed_digest)
        return [table.build_put(item | new_key.wire), table.build_delete(key)]
    address = unpack_item(item, AddressItem)
    if not address.opted_out:
        return []
    return [
        table.build_put(pack_item(build_keyed_key(store, TOMBSTONE_PREFIX, unkeyed_digest), Tombstone(opted_out=True))),
        {"Delete": table.build_version_check(key, address.version)["ConditionCheck"]},
    ]
