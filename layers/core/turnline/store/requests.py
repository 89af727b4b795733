"""Storage of conversation API requests: the hash of each request, and the turns that are still queued."""

from datetime import datetime, timedelta

from turnline.base import FrozenModel
from turnline.conversation.files import FileKind
from turnline.conversation.outbox import Receipt
from turnline.conversation.snapshot import Snapshot
from turnline.conversation.transcript import TranscriptEntry
from turnline.errors import WriteConflictError
from turnline.store import keys
from turnline.store.conversations import build_snapshot_writes
from turnline.store.partitions import query_partition
from turnline.store.receipts import build_entry_writes
from turnline.store.schema import RECORD_TTL
from turnline.store.table import (
    Key,
    Store,
    execute_write,
    format_sortable_time,
    get_item_key,
    is_unexpired,
    pack_item,
    unpack_item,
    write_transaction,
)

_QUEUED_PREFIX = "ACCEPTED#"
_QUEUED_TURN_TTL = timedelta(days=1)
"""The item contains message text, and one day is the minimum `keep_transcripts`."""
MAX_QUEUED_TURNS = 25


class StoredRequest(FrozenModel):
    turn: str
    hash: str
    at: datetime
    after: int
    """The conversation's sequence number when the request was first received."""


class QueuedTurn(FrozenModel):
    turn: str
    at: datetime
    kind: str
    text: str = ""
    files: tuple[FileKind, ...] = ()


def register_request(store: Store, anchor: str, request: StoredRequest) -> StoredRequest | None:
    """Store `request` and return None, or return the existing request with the same turn id."""
    item = pack_item(_build_request_key(anchor, request.turn), request, expires=request.at + RECORD_TTL)
    try:
        execute_write(store, store.main.build_put_if_absent(item))
    except WriteConflictError:
        if existing := read_request(store, anchor, request.turn):
            return existing
        raise
    return None


def read_request(store: Store, anchor: str, turn: str) -> StoredRequest | None:
    return store.main.read(_build_request_key(anchor, turn), StoredRequest)


def save_queued_turn(store: Store, anchor: str, queued: QueuedTurn) -> None:
    key = _build_queued_turn_key(anchor, queued.turn, queued.at)
    execute_write(store, store.main.build_put(pack_item(key, queued, expires=queued.at + _QUEUED_TURN_TTL)))


def read_queued_turn(store: Store, anchor: str, request: StoredRequest) -> QueuedTurn | None:
    return store.main.read(_build_queued_turn_key(anchor, request.turn, request.at), QueuedTurn)


def query_queued_turns(store: Store, anchor: str) -> dict[Key, QueuedTurn]:
    """Return the latest turns that were queued, oldest first. Some may since have been committed."""
    items, _ = query_partition(
        store.main, keys.build_anchor_key(anchor).pk, MAX_QUEUED_TURNS, prefix=_QUEUED_PREFIX, ascending=False
    )
    return {get_item_key(item): unpack_item(item, QueuedTurn) for item in reversed(items) if is_unexpired(store, item)}


def remove_committed_turns(store: Store, queued_turns: dict[Key, QueuedTurn]) -> list[QueuedTurn]:
    """Delete the items of the `queued_turns` that have a receipt, and return the other turns."""
    table, turns_by_key = store.main, dict(queued_turns)
    receipts = table.get_many(keys.build_receipt_key(queued.turn) for queued in turns_by_key.values())
    for key in [key for key, queued in turns_by_key.items() if keys.build_receipt_key(queued.turn) in receipts]:
        execute_write(store, table.build_delete(key))
        del turns_by_key[key]
    return list(turns_by_key.values())


def commit_interruption(
    store: Store, snapshot: Snapshot, entry: TranscriptEntry, transcript_ttl: timedelta | None
) -> None:
    """Create the turn's receipt, which blocks its own commit. Raises WriteConflictError if a commit came first."""
    receipt = Receipt(
        turn=entry.turn,
        agent=snapshot.agent,
        status="interrupted",
        at=entry.at,
        person_id=snapshot.person_id,
        anchor=snapshot.anchor,
    )
    write_transaction(
        store,
        [
            *build_entry_writes(store, snapshot.anchor, entry, receipt, transcript_ttl),
            *build_snapshot_writes(store, snapshot.model_copy(update={"sequence": entry.sequence, "at": entry.at})),
        ],
    )


def _build_request_key(anchor: str, turn: str) -> Key:
    return Key(keys.build_anchor_key(anchor).pk, f"REQUEST#{turn}")


def _build_queued_turn_key(anchor: str, turn: str, at: datetime) -> Key:
    return Key(keys.build_anchor_key(anchor).pk, f"{_QUEUED_PREFIX}{format_sortable_time(at)}#{turn}")
