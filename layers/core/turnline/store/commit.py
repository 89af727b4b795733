"""The transaction that commits a turn."""

from dataclasses import dataclass
from datetime import timedelta

from turnline.conversation.bookings import Booking
from turnline.conversation.effects import ChangeBooking
from turnline.conversation.outbox import Notification, Receipt, Timer
from turnline.conversation.person import Person, TombstoneState
from turnline.conversation.snapshot import Snapshot
from turnline.conversation.trace import TurnRecord
from turnline.conversation.transcript import TranscriptEntry
from turnline.conversation.unanswered import LogUnanswered
from turnline.store import keys
from turnline.store.bookings import build_booking_writes
from turnline.store.calendars import build_calendar_writes
from turnline.store.conversations import build_person_writes, build_snapshot_writes
from turnline.store.outbox import build_progress_attributes
from turnline.store.receipts import build_entry_writes, build_receipt_pointer_write, build_receipt_write
from turnline.store.retention import get_record_ttl
from turnline.store.schema import RECORD_TTL
from turnline.store.table import (
    Item,
    Store,
    Write,
    build_list_attributes,
    format_sortable_time,
    pack_item,
    write_transaction,
)
from turnline.store.tombstones import build_tombstone_check
from turnline.store.waitlist import build_index_writes


@dataclass(frozen=True)
class TurnCommit:
    person_before: Person
    is_person_refreshed: bool
    person: Person
    """The updated Person. Like `snapshot`, it has the version that the turn read."""
    address_version: int
    tombstone: TombstoneState | None
    snapshot_before: Snapshot
    snapshot: Snapshot
    entry: TranscriptEntry
    keep_transcript: timedelta | None
    record: TurnRecord | None
    """None for a Generic agent."""
    receipt: Receipt
    claims: dict[str, str]
    """The initial progress of outbox tasks, serialized and keyed by path."""
    bookings: list[ChangeBooking]
    foreign_booking: Booking | None
    """A booking among `bookings` that belongs to another person."""
    appointment_writes: list[Write]
    audit_writes: list[Write]
    file_writes: list[Write]
    unanswered: list[LogUnanswered]


def commit_turn(store: Store, turn: TurnCommit) -> None:
    """Write `turn` atomically. Raises WriteConflictError if an item that the turn read has changed."""
    table = store.main
    snapshot, entry = turn.snapshot, turn.entry
    expires = entry.at + RECORD_TTL
    claims = build_progress_attributes(turn.claims)
    if not turn.person_before.version and (result := turn.receipt.staff_result) and result.refused_by:
        # A refused request must not create a person. The receipt holds its result, and no personal data.
        write_transaction(store, [build_receipt_write(store, turn.receipt, expires, claims)])
        return
    own_changes = [change for change in turn.bookings if change.after or change.before != turn.foreign_booking]
    writes = [
        *build_entry_writes(store, snapshot.anchor, entry, turn.receipt, turn.keep_transcript, claims),
        *build_snapshot_writes(store, snapshot),
        *build_index_writes(store, [turn.snapshot_before], snapshot),
        *build_person_writes(
            store, turn.person_before, turn.person, turn.address_version, force=turn.is_person_refreshed
        ),
        *build_calendar_writes(store, turn.bookings),
        *turn.appointment_writes,
        *turn.audit_writes,
        *turn.file_writes,
        *build_booking_writes(store, own_changes, turn.person.id, snapshot.anchor, snapshot.test),
        *(
            table.build_put(build_notification_item(store, task))
            for task in turn.receipt.outbox
            if isinstance(task, Notification)
        ),
    ]
    if turn.tombstone:
        writes.append(build_tombstone_check(store, turn.tombstone))
    if turn.person.addresses != turn.person_before.addresses:
        from turnline.store.number_changes import build_address_change_writes  # Few turns need it.

        writes += build_address_change_writes(store, turn.person_before, turn.person)
    if turn.record:
        writes.append(store.turns.build_put(build_record_item(store, turn.record)))
    if turn.record and turn.unanswered:
        from turnline.store.unanswered import build_unanswered_writes  # Few turns need it.

        writes += build_unanswered_writes(store, turn.record, turn.unanswered)
    if turn.keep_transcript and turn.keep_transcript < RECORD_TTL:
        writes.append(build_receipt_pointer_write(store, turn.receipt))
    # Erasure finds timers through receipts, so a timer that outlives its receipt gets an item of its own.
    timers = (task for task in turn.receipt.outbox if isinstance(task, Timer) and task.due > expires)
    late_timers = {keys.build_timer_key(snapshot.anchor, timer.input.turn_id): timer for timer in timers}
    writes += [table.build_put(pack_item(key, timer, expires=timer.due)) for key, timer in late_timers.items()]
    for task in turn.receipt.outbox:
        if isinstance(task, Timer) and task.is_held:
            from turnline.store.held_sends import build_hold_writes  # Only a paused agent needs it.

            writes += build_hold_writes(store, snapshot.anchor, task)
    write_transaction(store, writes)


def build_notification_item(store: Store, notification: Notification) -> Item:
    key = keys.build_notification_key(notification.anchor, notification.id)
    tags = [f"kind:{notification.kind}", *(["needs_human"] if notification.needs_human else [])]
    listing = build_list_attributes(
        key, f"notifications#{notification.agent}", format_sortable_time(notification.at), tags
    )
    return pack_item(
        key, notification, expires=notification.at + get_record_ttl(store, notification.agent), attributes=listing
    )


def build_record_item(store: Store, record: TurnRecord) -> Item:
    key = keys.build_record_key(record.anchor, record.sequence)
    tags = [
        f"status:{record.status}",
        *([f"playbook:{record.playbook.name}"] if record.playbook else []),
        *(f"policy:{policy.name}" for policy in record.policies),
        *(f"outcome:{outcome}" for outcome in record.outcomes),
    ]
    listing = build_list_attributes(key, f"turns#{record.agent}", f"{format_sortable_time(record.at)}#{key.sk}", tags)
    return pack_item(key, record, expires=record.at + get_record_ttl(store, record.agent), attributes=listing)
