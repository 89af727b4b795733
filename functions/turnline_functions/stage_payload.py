"""Serialises a turn between stage functions as one JSON string, which pydantic parses and dumps in a single pass.

The state machine reads only `status`, and adds `error` when a stage fails.
"""

import base64
import json
import lzma

from turnline.conversation.turn import StageError, Turn, TurnResult
from turnline_functions.entry import Event

_MAX_UNCOMPRESSED_BYTES = 200_000
"""Step Functions allows 256 KiB, and a failed stage adds its error. A large turn repeats its reply and its values."""
_MAX_UNMEASURED_LENGTH = _MAX_UNCOMPRESSED_BYTES // 12
"""A shorter turn always fits, because the longest JSON escape of a character is 12 bytes."""


def deserialize_turn(event: Event) -> Turn:
    turn = Turn.model_validate_json(event.get("turn") or lzma.decompress(base64.b64decode(event["compressed_turn"])))
    return turn.evolve(error=StageError.model_validate(event["error"])) if "error" in event else turn


def serialize_turn(value: Turn | TurnResult) -> Event:
    if isinstance(value, TurnResult):
        return value.model_dump(mode="json", exclude_none=True)
    status = "stopped" if value.stopped_by else "running"
    serialized = value.model_dump_json(exclude_none=True)
    if len(serialized) < _MAX_UNMEASURED_LENGTH or len(json.dumps(serialized)) <= _MAX_UNCOMPRESSED_BYTES:
        return {"status": status, "turn": serialized}
    return {
        "status": status,
        "compressed_turn": base64.b64encode(lzma.compress(serialized.encode(), preset=1)).decode(),
    }
