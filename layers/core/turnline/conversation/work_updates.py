"""Opens and closes a conversation's WorkItem. Only a member of staff closes one."""

from collections.abc import Iterable

from turnline.conversation.inputs import StaffInput
from turnline.conversation.outbox import Notification
from turnline.conversation.snapshot import Snapshot
from turnline.conversation.turn import Turn
from turnline.conversation.work_items import URGENT_KIND, WorkItem


def update_work_item(turn: Turn, snapshot: Snapshot, stamp: float, pending_handoff: Notification | None) -> Snapshot:
    """Return `snapshot`, which is the result of `turn`, with the WorkItem that the turn leaves.

    `stamp` is the time of the commit. Staff cannot have seen a delayed message before then, whenever it was written.
    `pending_handoff` is a reason for the item that, unlike the notifications of `turn`, is not sent.
    """
    item, answered_item = turn.snapshot.open_work_item, turn.snapshot.answered_work_item
    is_new_message = turn.input.is_from_person and not turn.input.deferred
    if _is_closed_by(turn):
        answered_item = (item or answered_item) if turn.reply else None
        item = None
    elif is_new_message or turn.reply:
        answered_item = None
    if item and is_new_message:
        item = item.advance_stamp(stamp)
        item = item if turn.reply or not turn.input.text else item.append_message(turn.input.text, turn.now)
    notifications = (effect for effect in (*turn.effects, pending_handoff) if isinstance(effect, Notification))
    item = add_notifications(item, snapshot, notifications, stamp)
    return snapshot.model_copy(update={"work_item": item, "answered_work_item": answered_item})


def add_notifications(
    item: WorkItem | None, snapshot: Snapshot, notifications: Iterable[Notification], stamp: float
) -> WorkItem | None:
    """Return `item` with those of `notifications` that need a human. If `item` is None, the first one opens it."""
    for notification in (each for each in notifications if each.needs_human):
        item = item or WorkItem(opened_at=notification.at, reasons=())
        line = snapshot.last_inbound_message
        if line and (not item.message or notification.kind == URGENT_KIND):
            item = item.set_message(line.text, line.at)
        item = item.add_reason(notification.kind, notification.text, notification.at).advance_stamp(stamp)
    return item


def has_seen_work_item(turn: Turn, staff: StaffInput) -> bool:
    """Return False if, since staff last looked, the item gained a reason or a message, or a colleague closed it."""
    if not (item := turn.snapshot.open_work_item):
        return staff.action == "reply" or not staff.seen_stamp
    return item.stamp <= (turn.input.stamp if staff.seen_stamp is None else staff.seen_stamp)


def _is_closed_by(turn: Turn) -> bool:
    staff = turn.input.content
    if not isinstance(staff, StaffInput) or turn.error or turn.stopped_by or staff.is_edit:
        return False
    return staff.action in ("reply", "mark_done") and has_seen_work_item(turn, staff)
