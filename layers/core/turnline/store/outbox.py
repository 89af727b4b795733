"""Progress of a turn's outbox tasks, stored on the receipt item in one attribute per task."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Annotated, Literal

from pydantic import Field

from turnline.base import FrozenModel
from turnline.conversation.files import FileDownload
from turnline.conversation.outbox import CalendarSync, Event, Notification, Receipt, Send, TextExpiry, Timer
from turnline.conversation.trace import SentMessage, TurnRecord
from turnline.conversation.waitlist import WaitlistJob
from turnline.errors import WriteConflictError
from turnline.store import keys
from turnline.store.table import Item, Store, unpack_item

_TASK_PREFIX = "task:"
MAX_COMMIT_CLAIM_AGE = timedelta(seconds=1)
"""A courier renews an older claim from the commit, so that its lease does not expire during the task."""

TaskState = Literal[
    "pending",
    "sending",
    "waiting",
    "unknown",
    "unconfirmed",
    "accepted",
    "sent",
    "overdue",
    "withheld",
    "failed",
    "replaced",
    "delivered",
    "read",
]
"""In transition order, except that a send can alternate between "sending" and "waiting"."""


class ResumeTimer(FrozenModel):
    """A task that reprocesses the outbox at `due`."""

    type: Literal["wake"] = "wake"
    due: datetime


Work = Annotated[
    Send | Timer | Notification | Event | WaitlistJob | TextExpiry | CalendarSync | FileDownload | ResumeTimer,
    Field(discriminator="type"),
]


class TaskProgress(FrozenModel):
    state: TaskState = "pending"
    claim: str | None = None
    at: datetime | None = None
    """The time of the latest claim."""
    stamp: float | None = None
    """`clock.get_timestamp()` at that claim, or at the provider's acceptance of the send."""
    message_id: str | None = None
    """The provider's id for the message, once it has accepted it."""
    tries: int = 0
    may_have_arrived: bool = False
    """An earlier attempt ended with an unknown outcome."""
    is_sent_as_sms: bool | None = None
    """True if the provider itself fell back from RCS to SMS."""
    due: datetime | None = None
    """The time of the next retry, or the deadline for a status report."""
    error: str | None = None
    then: tuple[Work, ...] = ()
    """Follow-up tasks caused by this task's result. They are written with the result, so a crash cannot lose them."""


def serialize_progress(progress: TaskProgress) -> str:
    """Return `progress` as JSON, without the fields that are zero or empty, to keep its receipt small."""
    return progress.model_dump_json(exclude_none=True, include={name for name, value in progress if value})


def build_progress_attributes(serialized_progress: Mapping[str, str]) -> Item:
    """Return the receipt item's attributes for `serialized_progress`, which is keyed by path."""
    return {_TASK_PREFIX + path: {"S": text} for path, text in serialized_progress.items()}


class ReceiptNotFoundError(Exception):
    """The receipt, including its tasks, has expired or been erased."""


class Outbox:
    """A receipt's tasks and their progress. A path is a task's index ("2"), after its parent's path if any ("2-0")."""

    def __init__(self, store: Store, receipt: Receipt, item: Item | None = None) -> None:
        """`item` is the stored receipt item. Without it, every task is pending."""
        self.store = store
        self.receipt = receipt
        self._unused_claims: dict[str, str] = {}
        self._load_progress(item or {})

    def adopt_commit_claims(self, claims: Mapping[str, str]) -> None:
        """Record that the commit stored `claims`, which is serialized progress by path, for this courier."""
        self._unused_claims = dict(claims)
        self._load_progress(build_progress_attributes(claims))

    def has_unused_claim(self, path: str) -> bool:
        """Return whether the commit claimed the task at `path` for this courier, and nothing has changed it since."""
        return path in self._unused_claims and self._unused_claims[path] == self._stored.get(path)

    def use_commit_claim(self, path: str, stamp: float) -> None:
        """Mark the claim at `path` as used at `stamp`, which is stored with the task's next update."""
        del self._unused_claims[path]
        self._progress[path] = self._progress[path].model_copy(update={"stamp": stamp})

    def is_leased_to_another(self, path: str) -> bool:
        return self.get_progress(path).state == "sending" and not self.has_unused_claim(path)

    def get_progress(self, path: str) -> TaskProgress:
        return self._progress.get(path) or TaskProgress()

    def iter_tasks(self) -> Iterator[tuple[str, Work]]:
        """Yield each path and task in depth-first order, so that follow-up tasks come after their parent."""
        return self._walk_tasks("", self.receipt.outbox)

    def list_sends(self) -> list[tuple[str, Send]]:
        """Return the path and task of each send that uses a provider."""
        return [
            (path, task) for path, task in self.iter_tasks() if isinstance(task, Send) and task.route.provider != "web"
        ]

    def reload_progress(self) -> None:
        if not (item := self.store.main.get(keys.build_receipt_key(self.receipt.turn))):
            raise ReceiptNotFoundError
        self._load_progress(item)

    def try_update_progress(self, changes: Mapping[str, TaskProgress]) -> bool:
        """Write `changes`, by path. If another courier has changed one of those tasks, refresh and return False."""
        serialized = {path: serialize_progress(progress) for path, progress in changes.items()}
        names, values, conditions = {}, {}, ["attribute_exists(pk)"]
        for index, (path, text) in enumerate(serialized.items()):
            names[f"#t{index}"], values[f":new{index}"] = _TASK_PREFIX + path, {"S": text}
            if path in self._stored:
                values[f":old{index}"] = {"S": self._stored[path]}
            unchanged = f"#t{index} = :old{index}" if path in self._stored else f"attribute_not_exists(#t{index})"
            # The SDK retries a write whose response was lost, so the condition also accepts the new value.
            conditions.append(f"({unchanged} OR #t{index} = :new{index})")
        try:
            self.store.main.update(
                keys.build_receipt_key(self.receipt.turn),
                UpdateExpression="SET " + ", ".join(f"#t{index} = :new{index}" for index in range(len(serialized))),
                ConditionExpression=" AND ".join(conditions),
                ExpressionAttributeNames=names,
                ExpressionAttributeValues=values,
            )
        except WriteConflictError:
            self.reload_progress()
            return False
        self._stored |= serialized
        self._progress |= changes
        return True

    def _load_progress(self, item: Item) -> None:
        self._stored = {
            name.removeprefix(_TASK_PREFIX): item[name]["S"] for name in item if name.startswith(_TASK_PREFIX)
        }
        self._progress = {path: TaskProgress.model_validate_json(text) for path, text in self._stored.items()}

    def _walk_tasks(self, path_prefix: str, tasks: Sequence[Work]) -> Iterator[tuple[str, Work]]:
        for index, task in enumerate(tasks):
            yield f"{path_prefix}{index}", task
            yield from self._walk_tasks(f"{path_prefix}{index}-", self.get_progress(f"{path_prefix}{index}").then)


def read_outboxes(store: Store, turn_ids: Sequence[str]) -> list[Outbox]:
    items = store.main.get_many(map(keys.build_receipt_key, turn_ids)).values()
    return [Outbox(store, unpack_item(item, Receipt), item) for item in items]


def add_delivery_status(store: Store, record: TurnRecord, receipt_item: Item) -> TurnRecord:
    """Return `record` with the delivery state of each send, followed by the sends that replaced any of them."""
    outbox = Outbox(store, unpack_item(receipt_item, Receipt), receipt_item)
    original_paths = [str(index) for index, task in enumerate(outbox.receipt.outbox) if isinstance(task, Send)]
    # The sends of a playground turn are not in its outbox.
    entries = list(zip(original_paths or [""] * len(record.sent), record.sent, strict=False))
    sends = dict(outbox.list_sends())
    entries += [
        (path, SentMessage(**dict(send.rendered))) for path, send in sends.items() if path not in original_paths
    ]
    sent = [
        _apply_progress(entry, sends[path], outbox.get_progress(path)) if path in sends else entry
        for path, entry in entries
    ]
    download_errors = (
        outbox.get_progress(path).error for path, task in outbox.iter_tasks() if isinstance(task, FileDownload)
    )
    return record.model_copy(update={"sent": sent, "warnings": [*record.warnings, *filter(None, download_errors)]})


def _apply_progress(entry: SentMessage, send: Send, progress: TaskProgress) -> SentMessage:
    if progress.is_sent_as_sms:
        content = send.rendered.content
        entry = SentMessage(channel="sms", text=(content and content.sms_text) or entry.text)
    return entry.model_copy(update={"delivery": progress.state, "error": progress.error})
