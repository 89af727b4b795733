"""Paginated reads of a conversation's transcript."""

from typing import NamedTuple

from turnline.conversation.person import Person
from turnline.conversation.snapshot import Snapshot
from turnline.conversation.transcript import TranscriptEntry
from turnline.errors import WriteConflictError
from turnline.store import keys
from turnline.store.conversations import AddressItem, AgentSwitches
from turnline.store.partitions import query_partition
from turnline.store.prefetch import PrefetchingReader
from turnline.store.retention import get_snapshot, unpack_snapshot
from turnline.store.table import Store, call_dynamodb, get_unpacked, is_unexpired, unpack_item


class ConversationState(NamedTuple):
    snapshot: Snapshot | None
    earlier: Snapshot | None
    """The snapshot from before an account link."""
    person: Person | None
    is_agent_paused: bool


class TranscriptPage(NamedTuple):
    entries: list[TranscriptEntry]
    """Oldest first. Expired entries are omitted, so a page may be short and still have a `next`."""
    next: int | None = None
    """The sequence number at which the next page resumes, or None on the last page."""


def read_entries_before(store: Store, anchor: str, before: int | None, limit: int) -> TranscriptPage:
    """Return the latest `limit` entries with a sequence number below `before`. None means no upper bound."""
    entries, last = _read_page(store, anchor, before, limit, ascending=False)
    return TranscriptPage(entries[::-1], last)


def read_entries_after(store: Store, anchor: str, after: int, limit: int) -> TranscriptPage:
    return _read_page(store, anchor, after, limit, ascending=True)


def read_entry(store: Store, anchor: str, sequence: int) -> TranscriptEntry | None:
    return store.main.read(keys.build_entry_key(anchor, sequence), TranscriptEntry)


def has_expired(store: Store, anchor: str, sequence: int) -> bool:
    """Return whether the committed entry at `sequence`, which a page omitted, has expired.

    A query can observe a transaction partially, whereas a transactional read cannot.
    """
    request = {"TableName": store.main.name, "Key": keys.build_entry_key(anchor, sequence).wire}
    try:
        item = call_dynamodb(store, "transact_get_items", TransactItems=[{"Get": request}])["Responses"][0].get("Item")
    except WriteConflictError:
        return False
    return not (item and is_unexpired(store, item))


def read_prelink_snapshot(store: Store, person_id: str, agent: str) -> Snapshot | None:
    """Return the snapshot of the phone conversation from before an account link. It receives no further turns."""
    item = store.main.get(keys.build_prelink_snapshot_key(person_id, agent))
    return unpack_snapshot(store, item) if item else None


def read_owner_id(reader: PrefetchingReader, address: str) -> str | None:
    key = keys.build_address_key(address)
    owner = get_unpacked(reader.get_many([key]), key, AddressItem)
    return owner.person_id if owner else None


def read_conversation_state(store: Store, reader: PrefetchingReader, person_id: str, agent: str) -> ConversationState:
    """Read the items that the conversation API needs for `person_id`, in one round trip."""
    current_key = keys.build_snapshot_key(person_id, agent)
    earlier_key = keys.build_prelink_snapshot_key(person_id, agent)
    person_key, switches_key = keys.build_person_key(person_id), keys.build_switches_key(agent)
    items = reader.get_many((current_key, earlier_key, person_key, switches_key))
    switches = get_unpacked(items, switches_key, AgentSwitches)
    return ConversationState(
        snapshot=get_snapshot(store, items, current_key),
        earlier=get_snapshot(store, items, earlier_key),
        person=get_unpacked(items, person_key, Person),
        is_agent_paused=bool(switches and switches.paused),
    )


def _read_page(store: Store, anchor: str, start: int | None, limit: int, *, ascending: bool) -> TranscriptPage:
    pk, sk = keys.build_entry_key(anchor, start or 0)
    prefix = sk.rstrip("0123456789")
    # The extra item shows whether another page follows. DynamoDB also truncates a response at 1 MB.
    items, next_key = query_partition(
        store.main, pk, limit + 1, prefix=prefix, after=None if start is None else sk, ascending=ascending
    )
    page = items[:limit]
    last = int(page[-1]["sk"]["S"].removeprefix(prefix)) if page and (next_key or len(items) > limit) else None
    return TranscriptPage([unpack_item(item, TranscriptEntry) for item in page if is_unexpired(store, item)], last)
