"""Runs a turn until it commits, then processes its outbox."""

from contextlib import suppress
from datetime import timedelta

from turnline import delivery
from turnline.aws.errors import as_transient
from turnline.conversation.files import FileJob
from turnline.conversation.inputs import CLOCK_SKEW_SECONDS, Input, Outreach, TimerInput
from turnline.conversation.outbox import CalendarSync, TextExpiry
from turnline.conversation.turn import TurnResult
from turnline.conversation.waitlist import WaitlistJob
from turnline.errors import Transient
from turnline.ids import compute_digest
from turnline.providers.adapters import load_adapter
from turnline.providers.credentials import MissingCredentialsError
from turnline.providers.outbound import ProviderRequestError
from turnline.queue import DeleteScheduleJob, Job, ReleaseHeldSendsJob, TypingJob, enqueue_jobs
from turnline.runtime import Runtime
from turnline.store import counters
from turnline.store.redaction import redact_conversation

MAX_TURN_ATTEMPTS = 5
"""After this many conflicts the input returns to the queue, so that other inputs can proceed."""
EXECUTION_TIMEOUT_SECONDS = 100
"""Less than the courier's Lambda timeout, so that it has time to return the input to the queue."""


def process_job(runtime: Runtime, job: Job) -> None:
    """Process `job`, and return only when all of its tasks are complete or scheduled."""
    if isinstance(job, TextExpiry):
        from turnline.delivery.files import delete_expired_files  # Only an agent with keep_transcripts needs it.

        for anchor in redact_conversation(runtime.store, job):
            delete_expired_files(runtime, anchor, job.cutoff)
        return
    if isinstance(job, FileJob):
        from turnline.delivery.files import process_file_job  # Few turns have a file.

        process_file_job(runtime, job)
        return
    if isinstance(job, TypingJob):
        from turnline.delivery.typing_indicator import send_typing_indicator  # Only an agent with a model needs it.

        send_typing_indicator(runtime, job)
        return
    if isinstance(job, CalendarSync):
        from turnline.delivery.calendar_sync import sync_calendar_event  # Only an agent with calendars needs it.

        sync_calendar_event(runtime, job)
        return
    if isinstance(job, WaitlistJob):
        from turnline.delivery.waitlist import process_waitlist_job  # Only an agent with a waitlist needs it.

        process_waitlist_job(runtime, job, lambda received: process_job(runtime, received))
        return
    if isinstance(job, ReleaseHeldSendsJob):
        from turnline.delivery.held_sends import release_held_sends  # Only an agent that was paused needs it.

        release_held_sends(runtime, job)
        return
    if isinstance(job, DeleteScheduleJob):
        from turnline.delivery.timers import process_deletion_job  # Only an erasure needs it.

        process_deletion_job(runtime, job)
        return
    if not isinstance(job, Input):
        delivery.process_delivery_job(runtime, job)
        return
    result = _commit_turn(runtime, job)
    assert result.receipt
    if result.is_erased and job.files:
        from turnline.delivery.files import enqueue_input_deletions  # Few turns have a file.

        enqueue_input_deletions(runtime, job)
    try:
        delivery.process_outbox(
            runtime, result.receipt, is_new_commit=result.status == "committed", claims=result.claims
        )
    finally:
        _update_counters(runtime, result)
    if result.receipt.campaign_update or (isinstance(job.content, Outreach) and job.content.campaign):
        from turnline.delivery.campaign_counts import count_turn  # Only a campaign needs it.

        count_turn(runtime.store, job, result.receipt)


def _commit_turn(runtime: Runtime, received: Input) -> TurnResult:
    """Execute the turn of `received` until it has a receipt, and report the external writes that no receipt lists."""
    recorded_writes = received.earlier_writes
    try:
        for _ in range(MAX_TURN_ATTEMPTS):
            result = _execute_turn(runtime, received)
            if result.receipt:
                recorded_writes += result.receipt.external_writes or ()
                return result
            if result.status == "needs_send_time":
                received = _verify_send_time(runtime, received, result.assumed_delay)
            writes = (*received.earlier_writes, *result.external_writes)
            received = received.model_copy(update={"earlier_writes": writes})
        raise Transient(f"Turn {received.turn_id} did not commit after {MAX_TURN_ATTEMPTS} conflicts.")
    finally:
        if writes := tuple(dict.fromkeys(each for each in received.earlier_writes if each not in recorded_writes)):
            _report_writes(runtime, received, writes)


def _report_writes(runtime: Runtime, received: Input, writes: tuple[str, ...]) -> None:
    """Enqueue a turn that tells staff of `writes`. A redelivery of `received` would not know of them."""
    content = TimerInput(purpose="report_writes", about=received.turn_id)
    changes = {"id": compute_digest(received.id, content.purpose, *writes), "content": content, "burst_due": None}
    report = received.model_copy(update=changes | {"earlier_writes": writes})
    try:
        enqueue_jobs(runtime, [report])
    except Transient:
        process_job(runtime, report)


def _verify_send_time(runtime: Runtime, received: Input, assumed_delay: timedelta) -> Input:
    """Return `received` with its stamp moved back by the webhook's delay, or by `assumed_delay` if it is unknown."""
    fetch_send_time = load_adapter(received.route.provider).fetch_send_time
    sent_at = None
    with suppress(ProviderRequestError, MissingCredentialsError):
        sent_at = fetch_send_time(runtime, received.agent, received.id) if fetch_send_time else None
    delay = received.unverified_at - sent_at if received.unverified_at and sent_at else assumed_delay
    stamp = received.stamp - delay.total_seconds() if delay.total_seconds() > CLOCK_SKEW_SECONDS else received.stamp
    return received.model_copy(update={"stamp": stamp, "webhook_delay": received.stamp - stamp, "unverified_at": None})


def _execute_turn(runtime: Runtime, received: Input) -> TurnResult:
    with as_transient("Step Functions"):
        execution = runtime.aws.get_client(
            "stepfunctions", attempts=1, read_timeout=EXECUTION_TIMEOUT_SECONDS + 5
        ).start_sync_execution(
            stateMachineArn=runtime.settings.state_machine_arn, input=received.model_dump_json(exclude_none=True)
        )
    if execution["status"] != "SUCCEEDED":
        raise Transient(f"Turn {received.turn_id} ended {execution['status']}: {execution.get('error')}")
    return TurnResult.model_validate_json(execution["output"])


def _update_counters(runtime: Runtime, result: TurnResult) -> None:
    assert result.receipt
    agent = result.receipt.agent
    try:
        day = counters.get_local_date(runtime.store, agent, result.receipt.at)
        counters.add_counts(runtime.store, counters.build_daily_name(agent, day), result.counts)
    except Transient as error:
        runtime.telemetry.warning("A turn went uncounted", turn=result.receipt.turn, cause=str(error))
