"""Stage 7: write the turn record, and commit the whole turn in one transaction."""

import json
import time

from turnline.conversation.effects import ChangeBooking
from turnline.conversation.inputs import Outreach, StaffBooking, StaffInput, Text
from turnline.conversation.outbox import Event, Notification, Receipt, Task, Timer
from turnline.conversation.staff_results import StaffResult
from turnline.conversation.state_updates import build_updated_person, build_updated_snapshot
from turnline.conversation.trace import Trace
from turnline.conversation.transcript import CommitStatus, TranscriptEntry
from turnline.conversation.turn import StageError, Turn, TurnResult
from turnline.conversation.unanswered import LogUnanswered
from turnline.conversation.work_updates import update_work_item
from turnline.errors import WriteConflictError
from turnline.runtime import Runtime
from turnline.stages.calendar_sync import build_calendar_tasks
from turnline.stages.counts import build_campaign_update, compute_agent_counts
from turnline.stages.funnel import count_funnel_steps
from turnline.stages.leads import report_leads
from turnline.stages.outbox_claims import build_commit_claims
from turnline.stages.rollback import fail_turn
from turnline.stages.s6_render import build_sends
from turnline.stages.text_expiry import schedule_text_expiry
from turnline.stages.turn_record import build_turn_record
from turnline.stages.waitlist import apply_waitlist_changes
from turnline.store.appointments import build_appointment_writes
from turnline.store.commit import TurnCommit, commit_turn
from turnline.store.flow_definitions import save_definition
from turnline.store.table import Write


def record_turn(runtime: Runtime, turn: Turn) -> TurnResult:
    started, agent = time.perf_counter(), runtime.agents.load_agent(turn.input.agent, turn.language)
    if turn.error:
        cause = _describe_error(turn.error)
        turn = fail_turn(turn.add_trace(Trace(warnings=[cause])), agent, cause)
    if turn.sends is None:
        turn = build_sends(turn.record_draft(), agent)
    turn = _report_anomalies(turn)
    if has_files := bool(turn.input.files or turn.input.is_file_failure):
        from turnline.stages import files  # Few turns need it.

        turn = files.notify_staff_of_files(turn)

    status: CommitStatus = "failed" if turn.error else "stopped" if turn.stopped_by else "completed"
    snapshot = build_updated_snapshot(turn, runtime.clock.get_timestamp())
    turn, runs = report_leads(turn, agent, snapshot.dialogue.flows)
    snapshot = snapshot.model_copy(update={"dialogue": snapshot.dialogue.model_copy(update={"flows": runs})})
    pending_handoff = None
    if agent.locations:
        from turnline.stages.pending_handoffs import find_pending_handoff  # Few agents have locations.

        pending_handoff = find_pending_handoff(turn, agent, snapshot.dialogue)
    snapshot = update_work_item(turn, snapshot, runtime.clock.get_timestamp(), pending_handoff)
    receipt = _build_receipt(turn, status)
    if calendar_tasks := build_calendar_tasks(turn, agent):
        receipt = receipt.model_copy(update={"outbox": (*receipt.outbox, *calendar_tasks)})
    snapshot, receipt = apply_waitlist_changes(runtime, turn, agent, snapshot, receipt)
    file_writes: list[Write] = []
    if has_files:
        snapshot, receipt, file_writes = files.add_file_downloads(runtime.store, turn, snapshot, receipt)
    if agent.keep_transcripts:
        snapshot, receipt = schedule_text_expiry(turn, snapshot, receipt, agent.keep_transcripts)
    record_item = build_turn_record(runtime, turn, agent, snapshot, status, started)
    snapshot, funnel_counts = count_funnel_steps(runtime, turn, agent, record_item, snapshot)
    counts = compute_agent_counts(turn, record_item) | funnel_counts
    for run in snapshot.dialogue.flows:
        save_definition(runtime.store, agent, run)
    claims = build_commit_claims(runtime.clock, receipt)
    try:
        commit_turn(
            runtime.store,
            TurnCommit(
                person_before=turn.person,
                is_person_refreshed=turn.is_person_refreshed,
                person=build_updated_person(turn),
                address_version=turn.address_version,
                tombstone=turn.tombstone,
                snapshot_before=turn.snapshot,
                snapshot=snapshot,
                entry=_build_transcript_entry(turn, status),
                keep_transcript=agent.keep_transcripts,
                record=None if agent.runtime == "generic" else record_item,
                receipt=receipt,
                claims=claims,
                bookings=[effect for effect in turn.effects if isinstance(effect, ChangeBooking)],
                file_writes=file_writes,
                unanswered=[effect for effect in turn.effects if isinstance(effect, LogUnanswered)],
                audit_writes=_build_audit_writes(runtime, turn, receipt),
                foreign_booking=turn.foreign_booking.booking if turn.foreign_booking else None,
                appointment_writes=build_appointment_writes(runtime.store, turn),
            ),
        )
    except WriteConflictError:
        return TurnResult(status="conflict", external_writes=turn.external_writes)

    runtime.telemetry.info("Committed a turn", turn=turn.id, agent=agent.id, status=status, ms=record_item.ms)
    if status == "failed":
        runtime.telemetry.count("FailedTurns")
    if turn.model_failed:
        runtime.telemetry.count("ModelFallbacks")
    return TurnResult(status="committed", receipt=receipt, claims=claims, counts=counts)


def _build_audit_writes(runtime: Runtime, turn: Turn, receipt: Receipt) -> list[Write]:
    """Return the audit entry of a booking change that staff made, so that the two are committed together."""
    request, result = turn.input.content, receipt.staff_result
    if not isinstance(request, StaffBooking) or not result or result.refused_by:
        return []
    from turnline.store.audit import build_change_log_write  # Few turns need it.

    ids = receipt.agent, receipt.person_id, receipt.anchor
    return [build_change_log_write(runtime.store, request.staff, request.action, *ids)]


def _describe_error(error: StageError) -> str:
    try:
        detail = str(json.loads(error.Cause)["errorMessage"])
    except (ValueError, KeyError, TypeError):  # `Cause` is JSON only for an exception raised by the function.
        detail = error.Cause
    return f"The turn failed with {error.Error}: {detail[:300]}"


def _report_anomalies(turn: Turn) -> Turn:
    """Report the external writes of an earlier, uncommitted attempt, and refused outreach."""
    for write in dict.fromkeys(turn.input.earlier_writes):
        if write not in turn.external_writes:
            text = f"{write}, but that turn was not committed and the person has not been told. Check it with them."
            turn = turn.add_trace(Trace(warnings=[text]))
            turn = turn.add_effects(turn.build_notification("outside_system", text, needs_human=True))
    if turn.refused and isinstance(outreach := turn.input.content, Outreach):
        details = outreach.model_dump(include={"key", "campaign", "template"})
        turn = turn.add_effects(turn.build_event("Outreach Refused", **details, reason=turn.refused))
    return turn


def _build_receipt(turn: Turn, status: CommitStatus) -> Receipt:
    """Return the receipt with its outbox. A test has no notifications or events, and a playground test no sends."""
    outbox: list[Task] = [] if turn.input.test else [*(turn.sends or ())]
    outbox += [effect for effect in turn.effects if isinstance(effect, Timer)]
    outbox += [] if turn.test else [effect for effect in turn.effects if isinstance(effect, Notification | Event)]
    content = turn.input.content
    return Receipt(
        turn=turn.id,
        agent=turn.input.agent,
        status=status,
        at=turn.now,
        person_id=turn.person.id,
        anchor=turn.snapshot.anchor,
        sequence=turn.snapshot.sequence + 1,
        campaign=content.campaign if isinstance(content, Outreach) and not turn.test else None,
        campaign_update=build_campaign_update(turn),
        refused=turn.refused,
        staff_result=next((effect for effect in turn.effects if isinstance(effect, StaffResult)), None),
        external_writes=(*turn.external_writes, *turn.input.earlier_writes) or None,
        outbox=tuple(_deduplicate_notifications(outbox)),
    )


def _deduplicate_notifications(outbox: list[Task]) -> list[Task]:
    """Remove equal notifications, which share an id, because a transaction can write an item only once."""
    return [task for i, task in enumerate(outbox) if not (isinstance(task, Notification) and task in outbox[:i])]


def _build_transcript_entry(turn: Turn, status: CommitStatus) -> TranscriptEntry:
    content = turn.input.content
    return TranscriptEntry(
        turn=turn.id,
        sequence=turn.snapshot.sequence + 1,
        at=turn.now,
        status=status,
        kind=content.type,
        channel=turn.route.channel,
        text=turn.input.text,
        attachments=tuple(each.remove_source() for each in content.attachments) if isinstance(content, Text) else (),
        is_edit=turn.input.is_edit or (isinstance(content, StaffInput) and content.is_edit),
        quoted_text=turn.quoted_text,
        referral=turn.input.referral,
        reply=turn.reply,
        staff=content.staff if isinstance(content, StaffInput | StaffBooking) else None,
        staff_action=content.action if isinstance(content, StaffInput) else None,
        note=content.text if isinstance(content, StaffInput) and content.action == "add_note" else None,
        held=turn.input.deferred and turn.input.is_from_person,
    )
