"""Authenticates and authorises a conversation request, and dispatches its intent."""

from contextlib import suppress

from turnline.conversation.projections import Projection
from turnline.conversation_api import anchors, avatars, history, sending
from turnline.conversation_api.errors import InvalidRequestError
from turnline.conversation_api.intents import (
    AttachAvatar,
    DetachAvatar,
    IntentRequest,
    Interrupt,
    Open,
    ReadEvents,
    ReadRequestStatus,
    ReadSnapshot,
    Send,
    parse_request,
)
from turnline.conversation_api.sessions import Caller, authenticate_session, authorise_caller
from turnline.ids import compute_digest
from turnline.runtime import Runtime
from turnline.store.prefetch import PrefetchingReader
from turnline.store.requests import QueuedTurn, query_queued_turns
from turnline.store.table import Key


def dispatch_intent(runtime: Runtime, token: str, body: str | bytes) -> Projection:
    """Serve `body`. An idle poll makes two AWS requests if this process served the session's last read."""
    hint = runtime.store.get_poll_hint(compute_digest(token))
    call, queued_turns, predicted_keys = None, None, frozenset[Key]()
    if hint.anchor:
        with suppress(InvalidRequestError):  # It is raised again below, unless authentication fails.
            call = parse_request(IntentRequest, body)
    if call and isinstance(call.intent, ReadEvents) and call.intent.anchor == hint.anchor:
        queued_turns, predicted_keys = query_queued_turns(runtime.store, call.intent.anchor), hint.keys
    reader = PrefetchingReader(runtime.store.main, predicted_keys)
    session, application = authenticate_session(reader, token)
    call = call or parse_request(IntentRequest, body)
    caller = authorise_caller(runtime, session, application, call.agent_handle, reader)
    projection = _execute_intent(runtime, caller, call, queued_turns)
    if isinstance(call.intent, ReadEvents | ReadSnapshot):
        hint.anchor, hint.keys = call.intent.anchor, frozenset(reader.requested_keys)
    return projection


def _execute_intent(
    runtime: Runtime, caller: Caller, call: IntentRequest, queued_turns: dict[Key, QueuedTurn] | None
) -> Projection:
    match call.intent:
        case Open():
            return anchors.open_conversation(runtime, caller, call.intent)
        case Send():
            return sending.send_message(runtime, caller, call.intent)
        case ReadRequestStatus():
            return sending.read_request_status(runtime, caller, call.intent)
        case ReadSnapshot():
            return history.read_snapshot_view(runtime, caller, call.intent)
        case ReadEvents():
            return history.read_events_view(runtime, caller, call.intent, queued_turns)
        case Interrupt():
            return sending.interrupt_turn(runtime, caller, call.intent)
        case AttachAvatar() | DetachAvatar():
            return avatars.change_avatar(runtime, caller, call.intent)
