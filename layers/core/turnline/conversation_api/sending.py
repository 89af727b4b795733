"""The send, status and interrupt intents."""

from datetime import datetime

from turnline import queue
from turnline.conversation.chip_payloads import AnswerPayload
from turnline.conversation.inputs import Input, Tap, Text
from turnline.conversation.projections import RequestStatus, TurnStatus, project_turn
from turnline.conversation.snapshot import Snapshot
from turnline.conversation.transcript import TranscriptEntry
from turnline.conversation_api.anchors import attach_for_write
from turnline.conversation_api.conflict_retry import retry_on_conflict
from turnline.conversation_api.errors import InvalidRequestError, NotFoundError, RateLimitError, StateConflictError
from turnline.conversation_api.intents import ChipChoice, Interrupt, ReadRequestStatus, Send, TimeChoice
from turnline.conversation_api.localization import load_localized_agent
from turnline.conversation_api.sessions import Caller
from turnline.conversation_api.visitors import enforce_message_limit, enforce_upload_limit
from turnline.ids import compute_digest
from turnline.language.context import LanguageContext
from turnline.language.pack import get_language_pack
from turnline.runtime import Runtime
from turnline.store import requests
from turnline.store.files import write_upload
from turnline.store.receipts import read_receipt
from turnline.store.requests import QueuedTurn, StoredRequest
from turnline.store.transcripts import read_entry


def send_message(runtime: Runtime, caller: Caller, intent: Send) -> TurnStatus:
    snapshot = attach_for_write(runtime, caller, intent.anchor)
    content = _resolve_choice(runtime, snapshot, intent.choice) if intent.choice else Text(text=intent.text or "")
    received = Input(
        agent=caller.agent,
        id=_compute_input_id(caller, snapshot.anchor, intent.request_id),
        route=caller.route,
        content=content,
        stamp=runtime.clock.get_timestamp(),
        time_zone=intent.time_zone,
        seen_sequence=intent.seen,
    )
    turn = received.turn_id
    content_text = content.text if isinstance(content, Text) else content.payload
    upload = None
    if intent.file:
        from turnline.conversation_api.uploads import attach_upload  # Few requests need it.

        received, upload = attach_upload(caller, received, intent.file)
        content_text = compute_digest(content_text, intent.file.data)
    try:
        enforce_message_limit(runtime, caller)
        if upload:
            enforce_upload_limit(runtime, caller)
    except RateLimitError:
        # A retry of an accepted request must not get 429, which would imply that it was never sent.
        if not requests.read_request(runtime.store, snapshot.anchor, turn):
            raise
    request = StoredRequest(
        turn=turn,
        hash=compute_digest(turn, content.type, content_text),
        at=runtime.clock.now(),
        after=snapshot.sequence,
    )
    if existing := retry_on_conflict(
        runtime, lambda: requests.register_request(runtime.store, snapshot.anchor, request)
    ):
        if existing.hash != request.hash:
            raise StateConflictError("This requestId has already been used with other content.")
        if receipt := read_receipt(runtime.store, turn):
            return TurnStatus(turn=turn, status=receipt.status, after=existing.after)
        request = existing
    if upload:
        write_upload(runtime.store, received.route.address, received.files[0].id, upload)
    queue.enqueue_jobs(runtime, [received])
    # Record acceptance only after enqueueing, so that a turn that will never run is not shown as accepted.
    file_kinds = tuple(file.kind for file in received.files)
    queued = QueuedTurn(turn=turn, at=request.at, kind=content.type, text=received.text, files=file_kinds)
    requests.save_queued_turn(runtime.store, snapshot.anchor, queued)
    return TurnStatus(turn=turn, status="accepted", after=request.after)


def read_request_status(runtime: Runtime, caller: Caller, intent: ReadRequestStatus) -> RequestStatus:
    """Return the status of the send with `intent.request_id`, for a client that did not receive its response."""
    store, anchor = runtime.store, attach_for_write(runtime, caller, intent.anchor).anchor
    input_id = _compute_input_id(caller, anchor, intent.request_id)
    turn = Input(agent=caller.agent, id=input_id, route=caller.route, content=Text(), stamp=0).turn_id
    # The queued turn is read first, because the commit that writes the receipt also ends it.
    request = requests.read_request(store, anchor, turn)
    is_queued = request is not None and requests.read_queued_turn(store, anchor, request) is not None
    receipt = read_receipt(store, turn)
    return RequestStatus(turn=turn, status=receipt.status if receipt else "accepted" if is_queued else "unknown")


def _compute_input_id(caller: Caller, anchor: str, request_id: str) -> str:
    """Request ids are namespaced by application, since two applications may generate the same id."""
    return compute_digest(anchor, caller.application and caller.application.name, request_id)


def _resolve_choice(runtime: Runtime, snapshot: Snapshot, choice: ChipChoice | TimeChoice) -> Tap:
    """Return the tap for `choice`. Its payload and label come from the transcript, so a client cannot forge them."""
    entry = read_entry(runtime.store, snapshot.anchor, int(choice.id.partition(".")[0]))
    for message, view in zip(entry.reply, project_turn(entry).reply, strict=True) if entry else ():
        if isinstance(choice, ChipChoice):
            for chip, chip_view in zip(message.chips, view.chips, strict=True):
                if chip_view.id == choice.id:
                    return Tap(payload=chip.payload, label=chip.label)
        elif message.picker and view.picker and view.picker.id == choice.id:
            for time in message.picker.times:
                if time == choice.time:
                    return Tap(
                        payload=AnswerPayload(message.picker.question, time).payload,
                        label=_format_time_label(runtime, snapshot, time),
                    )
    raise InvalidRequestError("That choice was not offered in this conversation.")


def _format_time_label(runtime: Runtime, snapshot: Snapshot, time: datetime) -> str:
    agent = load_localized_agent(runtime, snapshot.agent, snapshot.person_id)
    context = LanguageContext(
        runtime.clock.now().astimezone(agent.get_time_zone(snapshot.dialogue.location)), agent.locale
    )
    return get_language_pack(agent.locale).format_time_label(time, context)


def interrupt_turn(runtime: Runtime, caller: Caller, intent: Interrupt) -> TurnStatus:
    """Interrupt `intent.turn`. The status is "interrupted", or the turn's own if it was committed first."""

    def try_interruption() -> TurnStatus:
        snapshot = attach_for_write(runtime, caller, intent.anchor)
        if not (request := requests.read_request(runtime.store, snapshot.anchor, intent.turn)):
            raise NotFoundError("No turn with that id was sent to this conversation.")
        if receipt := read_receipt(runtime.store, request.turn):
            return TurnStatus(turn=request.turn, status=receipt.status, after=request.after)
        accepted = requests.read_queued_turn(runtime.store, snapshot.anchor, request)
        entry = TranscriptEntry(
            turn=request.turn,
            sequence=snapshot.sequence + 1,
            at=runtime.clock.now(),
            status="interrupted",
            kind=accepted.kind if accepted else "message",
            channel="web",
            text=accepted.text if accepted else "",
        )
        requests.commit_interruption(
            runtime.store, snapshot, entry, runtime.agents.load_agent(caller.agent).keep_transcripts
        )
        return TurnStatus(turn=request.turn, status="interrupted", after=request.after)

    return retry_on_conflict(runtime, try_interruption)
