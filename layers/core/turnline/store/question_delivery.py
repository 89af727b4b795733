"""Checks whether the open question was sent before the person wrote. A commit does not imply delivery."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from turnline.conversation.inputs import CLOCK_SKEW_SECONDS, Text
from turnline.conversation.outbox import Receipt
from turnline.conversation.snapshot import MAX_WEBHOOK_DELAY, Question
from turnline.conversation.turn import Turn
from turnline.store import keys
from turnline.store.outbox import Outbox, read_outboxes
from turnline.store.table import Item, Store, get_item_key, unpack_item

_ACCEPTED_STATES = ("accepted", "sent", "delivered", "read")


def needs_send_time(turn: Turn) -> bool:
    """Return whether the message has no timestamp, and could have been written before the open question."""
    question, accepted_at = _get_open_question(turn), turn.input.unverified_at
    return bool(question and accepted_at and accepted_at - question.at < MAX_WEBHOOK_DELAY)


def get_assumed_delay(turn: Turn) -> timedelta:
    """Return the webhook delay to assume if the provider cannot date the message of `turn`.

    It is the longest if a yes may answer an earlier question. Otherwise it is none, so that people can still confirm.
    """
    question = _get_open_question(turn)
    return MAX_WEBHOOK_DELAY if question and question.replaced_a_question else timedelta()


def was_question_seen(store: Store, turn: Turn, receipt_item: Item | None, *, has_provider_stamp: bool) -> bool:
    """Return False if the message was typed before a provider took the open question, quotes another or is an edit.

    `receipt_item` has already been read. No request is needed if it shows that the question was seen.
    With `has_provider_stamp`, the input's stamp can be later than its writing by CLOCK_SKEW_SECONDS.
    """
    question, content = _get_open_question(turn), turn.input.content
    if turn.input.is_edit:  # It replaces a message that may have been written before any question.
        return False
    if not question or not isinstance(content, Text):
        return True
    if not question.turns:  # Format 1 did not store which turn had asked.
        return not content.quoted_id
    outboxes = _iter_outboxes(store, question.turns, receipt_item)
    # Nobody reads and answers a question within the allowance, so such a yes was meant for something else.
    allowance = CLOCK_SKEW_SECONDS if has_provider_stamp else 0
    return any(_was_seen(outbox, turn.written_stamp - allowance, content.quoted_id) for outbox in outboxes)


def _iter_outboxes(store: Store, turn_ids: Sequence[str], receipt_item: Item | None) -> Iterator[Outbox]:
    """Yield the outbox of `receipt_item` if it is among `turn_ids`, and then read those of `turn_ids`."""
    if receipt_item and get_item_key(receipt_item) in map(keys.build_receipt_key, turn_ids):
        yield Outbox(store, unpack_item(receipt_item, Receipt), receipt_item)
    yield from read_outboxes(store, turn_ids)


def _get_open_question(turn: Turn) -> Question | None:
    """Return the open question, if the input is typed text that could confirm it."""
    question = turn.snapshot.dialogue.question
    return question if question and question.accepts_yes and isinstance(turn.input.content, Text) else None


def _was_seen(outbox: Outbox, written_stamp: float, quoted_id: str | None) -> bool:
    # A replaced send is followed by its replacement, and the question is always in the last send.
    paths = [path for path, _ in outbox.list_sends()]
    if not paths:  # The web chat and the playground show a reply once it is committed.
        return True
    if quoted_id and all(outbox.get_progress(path).message_id != quoted_id for path in paths):
        return False
    last = outbox.get_progress(paths[-1])
    return last.state in _ACCEPTED_STATES and (last.stamp or 0) < written_stamp
