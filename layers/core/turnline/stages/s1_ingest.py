"""Stage 1: resolve the person and the anchor, load the snapshot, and detect a redelivery."""

import time
from datetime import datetime

from turnline.conversation.inputs import ConsentSignal, Input, NumberChange, StaffBooking, StaffInput, Text, TimerInput
from turnline.conversation.outbox import Receipt
from turnline.conversation.person import Consent
from turnline.conversation.snapshot import Snapshot
from turnline.conversation.tap_labels import restore_tap_label
from turnline.conversation.trace import build_stage_line
from turnline.conversation.turn import Turn, TurnResult
from turnline.definition.agent import Agent
from turnline.flows.fields import analyze_input
from turnline.ids import compute_digest, generate_id
from turnline.policies.consent import find_consent_request
from turnline.policies.handoff import end_idle_takeover
from turnline.runtime import Runtime
from turnline.store.appointments import load_bookings
from turnline.store.conversations import load_conversation
from turnline.store.question_delivery import get_assumed_delay, needs_send_time, was_question_seen
from turnline.store.receipts import read_receipt
from turnline.store.table import Store
from turnline.store.tombstones import create_person, read_tombstone_with_state

_INPUT_DESCRIPTIONS = {
    "message": "A message",
    "tap": "A tap",
    "opening": "The opening",
    "consent": "A provider's word on consent",
    "number_change": "A change of number",
    "outreach": "An outreach send",
    "missed_call": "A missed call",
    "timer": "A timer",
    "staff": "A staff action",
    "staff_booking": "A staff action",
    "appointment": "News of an appointment",
}


def ingest_input(runtime: Runtime, received: Input) -> Turn | TurnResult:
    started, now = time.perf_counter(), runtime.clock.now()
    agent, address = runtime.agents.load_agent(received.agent), received.route.address
    loaded = load_conversation(runtime.store, received, now)
    if loaded.receipt:
        return TurnResult(status="duplicate", receipt=loaded.receipt)

    needs_person = received.deferred or (isinstance(received.content, TimerInput | StaffInput) and not received.is_echo)
    if not loaded.person and needs_person:
        return _drop_input(runtime.store, received, now)  # The person was erased after this input was created.

    burst = loaded.snapshot and loaded.snapshot.burst
    if received.burst_due and not (burst and burst.due == received.burst_due):
        return _drop_input(runtime.store, received, now)  # A later message has continued the burst.

    person, tombstone_state = loaded.person, None
    if not person:
        tombstone, tombstone_state = read_tombstone_with_state(runtime.store, address, loaded.address)
        person = create_person(address, tombstone, now)
    if isinstance(received.content, NumberChange) and not (loaded.person or person.withdrawn_scopes):
        return _drop_input(runtime.store, received, now)  # Nothing is known about the old number.
    snapshot = loaded.snapshot or Snapshot(agent=agent.id, person_id=person.id, anchor=generate_id())
    is_test_number = address in agent.policies.test_numbers
    if isinstance(received.content, StaffInput | StaffBooking) and snapshot.test and not is_test_number:
        received = received.model_copy(update={"test": True})

    received = restore_tap_label(received, snapshot.dialogue.question)
    turn = Turn(
        id=received.turn_id,
        input=received,
        now=now,
        person=person,
        snapshot=snapshot,
        tombstone=tombstone_state,
        address_version=loaded.address.version if loaded.address else 0,
        paused=loaded.paused,
        spent_today=loaded.spent_today,
        test=received.test or is_test_number,
    )
    erasure_stamp, accepted_stamp = person.erasure_stamps.get(address), received.stamp + (received.webhook_delay or 0)
    if erasure_stamp and accepted_stamp <= erasure_stamp and not _is_new_opt_out(turn, agent):
        return _drop_input(runtime.store, received, now).model_copy(update={"is_erased": True})
    if needs_send_time(turn):
        return TurnResult(status="needs_send_time", assumed_delay=get_assumed_delay(turn))
    turn = _load_references(runtime, load_bookings(runtime.store, turn))
    turn = turn.evolve(
        is_question_seen=was_question_seen(
            runtime.store,
            turn,
            loaded.previous_receipt_item,
            has_provider_stamp=runtime.webhook_policy.trusts_provider_timestamps,
        ),
        snapshot=end_idle_takeover(turn.snapshot, agent, now).model_copy(
            update={"time_zones": _find_time_zones(turn, agent)}
        ),
    )
    position = f"turn {snapshot.sequence + 1}" if loaded.snapshot else "the first turn of a new conversation"
    return turn.add_stage(
        build_stage_line(1, f"{describe_input(received)} on {received.route.channel}, {position}.", started)
    )


def _load_references(runtime: Runtime, turn: Turn) -> Turn:
    """Return `turn` with the message or address that its input refers to. Few inputs do, so the imports are lazy."""
    content = turn.input.content
    if isinstance(content, Text) and (content.quoted_id or content.edited_id):
        from turnline.stages.referenced_messages import load_referenced_messages

        return load_referenced_messages(runtime.store, turn, content)
    if isinstance(content, NumberChange):
        from turnline.store.number_changes import is_address_unused

        return turn.evolve(is_new_address_unused=is_address_unused(runtime.store, content.route.address))
    return turn


def _drop_input(store: Store, received: Input, now: datetime) -> TurnResult:
    """Return the result for an input that no longer applies. Nothing is stored.

    The cause may be that another delivery of `received` has committed since its receipt was read. That receipt's
    outbox may be unfinished, and dropping this delivery would delete the message that resumes it.
    """
    empty_receipt = Receipt(turn=received.turn_id, agent=received.agent, status="stopped", at=now)
    return TurnResult(status="duplicate", receipt=read_receipt(store, received.turn_id) or empty_receipt)


def _is_new_opt_out(turn: Turn, agent: Agent) -> bool:
    """Return whether the input withdraws consent that is not yet withdrawn. An erasure must not discard that."""
    content = turn.input.content
    if turn.person.consent is Consent.WITHDRAWN or turn.input.deferred:
        return False
    if compute_digest(turn.id) in (turn.person.opt_out_digests or ()):  # It was handled before the erasure.
        return False
    if isinstance(content, ConsentSignal):
        return not content.granted
    word = find_consent_request(turn, agent, analyze_input(turn, agent))
    return word is not None and word.kind == "stop"


def _find_time_zones(turn: Turn, agent: Agent) -> tuple[str, ...] | None:
    """Return the person's possible time zones. If the agent has locations, the area code is not used."""
    if turn.input.time_zone is not None:
        return tuple(filter(None, [turn.input.time_zone]))
    if turn.snapshot.time_zones is not None or not turn.person.phone or agent.locations:
        return turn.snapshot.time_zones
    from turnline.channels.sending_hours import get_phone_time_zones  # Slow to load, and needed once per conversation.

    return tuple(zone.key for zone in get_phone_time_zones(turn.person.phone))


def describe_input(received: Input) -> str:
    if received.is_file_failure:
        return "A file"
    if received.burst_due:
        return "An unfinished message"
    return "An edit" if received.is_edit else _INPUT_DESCRIPTIONS[received.content.type]
