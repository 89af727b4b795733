"""Export of all stored data about a person, in parts that each fit in one response."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

from pydantic import Field

from turnline.base import JsonModel
from turnline.conversation.campaigns import RecipientStatus
from turnline.conversation.inputs import Input
from turnline.conversation.outbox import Notification, Timer
from turnline.conversation.person import ConsentChange, Person
from turnline.conversation.snapshot import Snapshot
from turnline.conversation.trace import TurnRecord
from turnline.conversation.transcript import TranscriptEntry
from turnline.conversation.unanswered import UnansweredMessage
from turnline.store import keys
from turnline.store.bookings import StoredBooking
from turnline.store.campaign_recipients import read_recipient_statuses
from turnline.store.files import FileSummary, select_retained_files, summarise_with_link, unpack_files
from turnline.store.pagination import InvalidCursorError
from turnline.store.partitions import iter_partition
from turnline.store.retention import select_retained, unpack_snapshot
from turnline.store.table import Item, ModelT, Store, get_data_size, get_item_key, is_unexpired, unpack_item
from turnline.store.turn_queries import unpack_records_with_delivery

FILE_LINK_LIFETIME = timedelta(hours=1)
MAX_PART_CHARACTERS = 500_000
"""Characters of stored JSON. A Lambda response is limited to 6 MB, and an escaped character can take 12 bytes."""
_LINK_LENGTH = 2000


class History(JsonModel):
    agent: str
    anchor: str
    transcript: list[TranscriptEntry] = Field(default_factory=list)
    notifications: list[Notification] = Field(default_factory=list)
    turns: list[TurnRecord] = Field(default_factory=list)
    files: list[FileSummary] = Field(default_factory=list)
    unanswered: list[UnansweredMessage] = Field(default_factory=list)
    held_sends: list[Input] = Field(default_factory=list)
    """The agent-initiated inputs that wait for the end of a pause."""


class CampaignParticipation(JsonModel):
    agent: str
    campaign: str
    status: RecipientStatus


class Export(JsonModel):
    person: Person
    consent_changes: list[ConsentChange]
    bookings: list[StoredBooking]
    snapshots: list[Snapshot]
    campaigns: list[CampaignParticipation]
    histories: list[History]
    """The only field that differs from one part to the next."""
    next: str | None = None


def export_part(store: Store, person: Person, cursor: str | None = None) -> Export:
    person_items = list(iter_partition(store.main, keys.build_person_key(person.id).pk))
    snapshots = [unpack_snapshot(store, item) for item in person_items if get_item_key(item).sk.startswith("SNAPSHOT#")]
    selected: dict[tuple[str, str], list[Item]] = defaultdict(list)
    size, last_cursor, next_cursor = 0, None, None
    for anchor, table, item in _iter_history_items(store, snapshots, cursor):
        if size > MAX_PART_CHARACTERS:
            next_cursor = last_cursor
            break
        selected[anchor, table].append(item)
        size += get_data_size(item)
        size += _LINK_LENGTH * len(unpack_files([item]))
        last_cursor = f"{anchor}.{table}.{get_item_key(item).sk}"
    histories = [
        History(
            agent=snapshot.agent,
            anchor=snapshot.anchor,
            transcript=_unpack_by_prefix(selected[snapshot.anchor, "main"], "TURN#", TranscriptEntry),
            notifications=select_retained(
                store, _unpack_by_prefix(selected[snapshot.anchor, "main"], "NOTIFICATION#", Notification)
            ),
            unanswered=select_retained(
                store, _unpack_by_prefix(selected[snapshot.anchor, "main"], "UNANSWERED#", UnansweredMessage)
            ),
            turns=unpack_records_with_delivery(store, selected[snapshot.anchor, "turns"]),
            files=[
                summarise_with_link(store, file, FILE_LINK_LIFETIME, allows_inline=False)
                for file in select_retained_files(store, selected[snapshot.anchor, "main"])
            ],
            held_sends=[
                timer.input
                for timer in _unpack_by_prefix(selected[snapshot.anchor, "main"], "TIMER#", Timer)
                if timer.is_held
            ],
        )
        for snapshot in snapshots
    ]
    return Export(
        person=person,
        consent_changes=_unpack_by_prefix(person_items, "CONSENT#", ConsentChange),
        bookings=_unpack_by_prefix(person_items, "BOOKING#", StoredBooking),
        snapshots=snapshots,
        campaigns=[
            CampaignParticipation(agent=agent, campaign=campaign, status=status)
            for (agent, campaign, _), status in read_recipient_statuses(store, person.addresses).items()
        ],
        histories=histories,
        next=next_cursor,
    )


def _iter_history_items(store: Store, snapshots: list[Snapshot], cursor: str | None) -> Iterator[tuple[str, str, Item]]:
    partitions = [(snapshot.anchor, table) for snapshot in snapshots for table in ("main", "turns")]
    after = None
    if cursor:
        match = re.fullmatch(r"([^.]+)\.(main|turns)\.([ -~]{1,200})", cursor)
        if not match or (match[1], match[2]) not in partitions:
            raise InvalidCursorError
        partitions, after = partitions[partitions.index((match[1], match[2])) :], match[3]
    for anchor, name in partitions:
        table, key = (
            (store.main, keys.build_anchor_key(anchor))
            if name == "main"
            else (store.turns, keys.build_record_key(anchor, 0))
        )
        yield from (
            (anchor, name, item) for item in iter_partition(table, key.pk, after=after) if is_unexpired(store, item)
        )
        after = None


def _unpack_by_prefix(items: list[Item], prefix: str, model_type: type[ModelT]) -> list[ModelT]:
    return [unpack_item(item, model_type) for item in items if get_item_key(item).sk.startswith(prefix)]
