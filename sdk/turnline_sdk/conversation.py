"""The client for one conversation, with a method for each intent of the API."""

import heapq
import time
from collections.abc import Iterator, Mapping
from typing import Literal, Protocol
from uuid import uuid4

from turnline_sdk.errors import Unavailable
from turnline_sdk.models import Avatar, AvatarState, Chip, Events, PickedTime, Sent, Snapshot, Turn
from turnline_sdk.transport import ResponseT

_MIN_POLL_INTERVAL_SECONDS = 0.02
_MAX_POLL_INTERVAL_SECONDS = 2.0


class IntentSender(Protocol):
    def __call__(self, intent: Mapping[str, object], response_type: type[ResponseT]) -> ResponseT: ...


class Conversation:
    def __init__(self, anchor: str, call: IntentSender) -> None:
        self.anchor = anchor
        self._send_intent = call

    def send(
        self,
        message: str | Chip | PickedTime,
        *,
        request_id: str | None = None,
        time_zone: str | None = None,
        seen: int | None = None,
    ) -> Sent:
        """Send `message`, and return once the server has accepted it.

        `request_id` is an idempotency key: pass one to make the call safe to repeat after a crash.
        `time_zone` is the IANA time zone of the person's device, such as "America/Los_Angeles".
        `seen` is the sequence number of the last turn that the person had been shown when they wrote `message`.
        """
        content: dict[str, object]
        if isinstance(message, Chip):
            content = {"choice": {"type": "chip", "id": message.id}}
        elif isinstance(message, PickedTime):
            content = {"choice": {"type": "time", "id": message.id, "time": message.time.isoformat()}}
        else:
            content = {"text": message}
        if time_zone is not None:
            content["timeZone"] = time_zone
        if seen is not None:
            content["seen"] = seen
        request_id = uuid4().hex if request_id is None else request_id
        try:
            return self._request("send", Sent, requestId=request_id, **content)
        except Unavailable as error:
            error.request_id = request_id
            raise

    def wait(self, sent: Sent, *, timeout: float = 60) -> Turn:
        """Poll until the turn of `sent` is committed, and return it.

        Raises TimeoutError after `timeout` seconds. The turn may still run: call `wait` again, or `interrupt`.
        """
        for turn in self.follow(sent.after, timeout=timeout):
            if turn.turn == sent.turn:
                return turn
        raise TimeoutError(f"The turn was not committed within {timeout} seconds.")

    def say(self, message: str | Chip | PickedTime, *, timeout: float = 60, time_zone: str | None = None) -> Turn:
        """Send `message` and return the committed turn, waiting up to `timeout` seconds."""
        return self.wait(self.send(message, time_zone=time_zone), timeout=timeout)

    def follow(self, after: int = 0, *, timeout: float | None = None) -> Iterator[Turn]:
        """Yield each committed turn after the sequence number `after`, once and in order, for `timeout` seconds."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        poll_interval = _MIN_POLL_INTERVAL_SECONDS
        while True:
            page = self.events(after)
            yield from page.turns
            after = page.sequence
            if page.more:
                continue
            if (remaining_seconds := deadline - time.monotonic()) <= 0:
                return
            poll_interval = (
                _MIN_POLL_INTERVAL_SECONDS if page.turns else min(poll_interval * 1.5, _MAX_POLL_INTERVAL_SECONDS)
            )
            time.sleep(min(poll_interval, remaining_seconds))

    def snapshot(self, *, before: int | None = None, limit: int = 30) -> Snapshot:
        return self._request("snapshot", Snapshot, before=before, limit=limit)

    def events(self, after: int, *, limit: int = 100) -> Events:
        return self._request("events", Events, after=after, limit=limit)

    def history(self) -> list[Turn]:
        """Return every retained turn, oldest first, including those of the phone conversation before linking."""
        page = self.snapshot(limit=100)
        turns = list(page.turns)
        while page.older:
            page = self.snapshot(before=page.older, limit=100)
            turns[:0] = page.turns
        earlier_turns = Conversation(page.earlier_anchor, self._send_intent).history() if page.earlier_anchor else []
        return list(heapq.merge(earlier_turns, turns, key=lambda turn: turn.at))

    def interrupt(self, turn: Sent | str) -> Sent:
        """Interrupt `turn`. The result's status is "interrupted", unless the turn was already committed."""
        return self._request("interrupt", Sent, turn=turn.turn if isinstance(turn, Sent) else turn)

    def attach_avatar(self, instance: str, model: str, kind: Literal["2d", "3d"]) -> Avatar | None:
        return self._request("attachAvatar", AvatarState, instance=instance, model=model, kind=kind).avatar

    def detach_avatar(self, instance: str) -> Avatar | None:
        """Detach the avatar `instance`. Return the current avatar if another instance has replaced it."""
        return self._request("detachAvatar", AvatarState, instance=instance).avatar

    def _request(self, intent_type: str, response_type: type[ResponseT], /, **fields: object) -> ResponseT:
        return self._send_intent({"type": intent_type, "anchor": self.anchor, **fields}, response_type)
