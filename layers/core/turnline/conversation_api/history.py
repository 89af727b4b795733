"""The snapshot and events intents."""

from turnline.conversation.projections import AcceptedView, EventsView, SnapshotView, project_avatar, project_turn
from turnline.conversation.snapshot import Snapshot
from turnline.conversation.transcript import TranscriptEntry
from turnline.conversation_api.anchors import Attachment, attach_to_anchor
from turnline.conversation_api.errors import InvalidRequestError
from turnline.conversation_api.intents import ReadEvents, ReadSnapshot
from turnline.conversation_api.sessions import Caller
from turnline.runtime import Runtime
from turnline.store.requests import QueuedTurn, query_queued_turns, remove_committed_turns
from turnline.store.table import Key
from turnline.store.transcripts import TranscriptPage, has_expired, read_entries_after, read_entries_before


def read_snapshot_view(runtime: Runtime, caller: Caller, intent: ReadSnapshot) -> SnapshotView:
    caller.require_scope("conversation:read")
    attachment = attach_to_anchor(runtime, caller, intent.anchor)
    snapshot = attachment.snapshot
    accepted = remove_committed_turns(runtime.store, query_queued_turns(runtime.store, intent.anchor))
    entries, older = read_entries_before(runtime.store, snapshot.anchor, intent.before, intent.limit)
    last_sequence = snapshot.sequence
    if intent.before is None:
        start = (entries[0].sequence if entries else max(last_sequence, 1)) - 1
        entries, last_sequence = _select_contiguous_entries(runtime, TranscriptPage(entries), start, snapshot)
    return SnapshotView(
        anchor=snapshot.anchor,
        sequence=last_sequence,
        turns=tuple(map(project_turn, entries)),
        accepted=_project_pending_turns(accepted, entries),
        avatar=project_avatar(snapshot.avatar),
        language=_get_reply_language(runtime, attachment),
        paused=attachment.is_agent_paused and not snapshot.handoff,
        has_booking=_has_upcoming_booking(runtime, attachment),
        older=older,
        earlier_anchor=attachment.earlier.anchor if attachment.earlier else None,
    )


def read_events_view(
    runtime: Runtime, caller: Caller, intent: ReadEvents, queued_turns: dict[Key, QueuedTurn] | None
) -> EventsView:
    """`queued_turns` is the result of `query_queued_turns` if that preceded the reads of `caller`, and else None."""
    caller.require_scope("conversation:read")
    attachment = attach_to_anchor(runtime, caller, intent.anchor)
    snapshot = attachment.snapshot
    # `after` may be one ahead: the caller can have read a turn's entry just before its snapshot became visible.
    if intent.after > snapshot.sequence + 1:
        raise InvalidRequestError(
            f"after is {intent.after}, and the conversation has reached {snapshot.sequence}. Take a snapshot."
        )
    # A turn that has left `accepted` must be among the entries. If it left before the snapshot was read, the snapshot
    # counts it, so only then does an unchanged snapshot show that there is no entry to read.
    is_idle = queued_turns == {} and intent.after == snapshot.sequence
    if queued_turns is None:
        queued_turns = query_queued_turns(runtime.store, snapshot.anchor)
    accepted = remove_committed_turns(runtime.store, queued_turns)
    page = (
        TranscriptPage([])
        if is_idle
        else read_entries_after(runtime.store, snapshot.anchor, intent.after, intent.limit)
    )
    entries, last_sequence = _select_contiguous_entries(runtime, page, intent.after, snapshot)
    return EventsView(
        anchor=snapshot.anchor,
        sequence=last_sequence,
        turns=tuple(map(project_turn, entries)),
        accepted=_project_pending_turns(accepted, entries),
        avatar=project_avatar(snapshot.avatar),
        language=_get_reply_language(runtime, attachment),
        paused=attachment.is_agent_paused and not snapshot.handoff,
        has_booking=_has_upcoming_booking(runtime, attachment),
        more=last_sequence == page.next,
    )


def _get_reply_language(runtime: Runtime, attachment: Attachment) -> str:
    language = attachment.person.language if attachment.person else None
    return runtime.agents.load_agent(attachment.snapshot.agent, language).language


def _has_upcoming_booking(runtime: Runtime, attachment: Attachment) -> bool:
    bookings = attachment.person.bookings if attachment.person else ()
    return any(each.agent == attachment.snapshot.agent and each.start > runtime.clock.now() for each in bookings)


def _select_contiguous_entries(
    runtime: Runtime, page: TranscriptPage, last_sequence: int, snapshot: Snapshot
) -> tuple[list[TranscriptEntry], int]:
    """Return the entries of `page` that follow `last_sequence` without a gap, and the new last sequence number.

    A gap is skipped only if its entries have expired.
    """
    for index, entry in enumerate(page.entries):
        if entry.sequence > last_sequence + 1 and not has_expired(runtime.store, snapshot.anchor, entry.sequence - 1):
            return page.entries[:index], last_sequence
        last_sequence = entry.sequence
    end = page.next or snapshot.sequence
    return page.entries, end if end > last_sequence and has_expired(
        runtime.store, snapshot.anchor, end
    ) else last_sequence


def _project_pending_turns(accepted: list[QueuedTurn], entries: list[TranscriptEntry]) -> tuple[AcceptedView, ...]:
    committed = {entry.turn for entry in entries}
    return tuple(
        AcceptedView(turn=item.turn, at=item.at, text=item.text, files=item.files)
        for item in accepted
        if item.turn not in committed
    )
