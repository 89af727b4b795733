"""Storage of receipts. This module must not import the turn record, which the conversation API never loads."""

from datetime import UTC, datetime, timedelta

from turnline.base import FrozenModel
from turnline.conversation.outbox import Receipt
from turnline.conversation.transcript import TranscriptEntry
from turnline.store import keys
from turnline.store.schema import RECORD_TTL
from turnline.store.table import Item, Key, Store, Write, pack_item


def build_entry_writes(
    store: Store,
    anchor: str,
    entry: TranscriptEntry,
    receipt: Receipt,
    transcript_ttl: timedelta | None,
    progress: Item | None = None,
) -> list[Write]:
    """Return the writes of `receipt` and its transcript `entry`. Only one commit can create the receipt."""
    table, key = store.main, keys.build_entry_key(anchor, entry.sequence)
    return [
        build_receipt_write(store, receipt, entry.at + RECORD_TTL, progress),
        table.build_put(pack_item(key, entry, expires=entry.at + transcript_ttl if transcript_ttl else None)),
    ]


def build_receipt_write(store: Store, receipt: Receipt, expires: datetime, progress: Item | None) -> Write:
    item = pack_item(keys.build_receipt_key(receipt.turn), receipt, expires=expires, attributes=progress)
    return store.main.build_put_if_absent(item)


def build_receipt_pointer_prefix(at: datetime) -> str:
    """Return the sort key prefix of the pointers to the receipts of the clock hour that contains `at`."""
    return f"RECEIPT#{at.astimezone(UTC):%Y-%m-%dT%H}#"


def build_receipt_pointer_write(store: Store, receipt: Receipt) -> Write:
    """Return the write of the item by which redaction and erasure find `receipt` once its turn record has expired."""
    key = Key(keys.build_anchor_key(receipt.anchor).pk, build_receipt_pointer_prefix(receipt.at) + receipt.turn)
    return store.main.build_put(pack_item(key, FrozenModel(), expires=receipt.at + RECORD_TTL))


def read_receipt(store: Store, turn_id: str) -> Receipt | None:
    return store.main.read(keys.build_receipt_key(turn_id), Receipt)
