"""Processes a turn's outbox. Each entry point completes or schedules every task, or raises Transient."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from turnline.conversation.files import FileDownload
from turnline.conversation.inputs import ConsentSignal
from turnline.conversation.outbox import CalendarSync, Event, Notification, Receipt, Send, TextExpiry, Timer
from turnline.conversation.waitlist import WaitlistJob
from turnline.delivery.leases import claim_tasks, release_claim, wait_for_lease_expiry
from turnline.delivery.publishing import publish_alert, put_event
from turnline.delivery.send_state import apply_send_result
from turnline.delivery.sending import send_messages
from turnline.delivery.timers import cancel_timer, schedule_job
from turnline.errors import Transient
from turnline.providers.references import decode_reference
from turnline.queue import ResumeOutboxJob, StatusReportJob, enqueue_jobs
from turnline.runtime import Runtime
from turnline.store.outbox import (
    Outbox,
    ReceiptNotFoundError,
    ResumeTimer,
    TaskProgress,
    Work,
    read_outboxes,
)
from turnline.store.table import Store
from turnline.store.work_queue import add_notification


def process_outbox(
    runtime: Runtime, receipt: Receipt, *, is_new_commit: bool, claims: Mapping[str, str] | None = None
) -> None:
    """Process the outbox of `receipt`. If `is_new_commit`, this courier just committed it, so no read is needed."""
    with suppress(ReceiptNotFoundError):
        outbox = Outbox(runtime.store, receipt)
        if is_new_commit:
            outbox.adopt_commit_claims(claims or {})
        elif receipt.outbox:
            outbox.reload_progress()
        _process_tasks(runtime, outbox, runtime.clock.now(), is_new_commit=is_new_commit)


def process_delivery_job(runtime: Runtime, job: StatusReportJob | ResumeOutboxJob) -> None:
    with suppress(ReceiptNotFoundError):
        if isinstance(job, ResumeOutboxJob):
            for outbox in read_outboxes(runtime.store, [job.turn]):
                if job.unused_claim:
                    release_claim(outbox, job.unused_claim, job.due)
                # Scheduler has one-minute precision, and this timer fires only once.
                _process_tasks(runtime, outbox, max(runtime.clock.now(), job.due))
        elif found := _find_reported_send(runtime.store, job):
            outbox, path = found
            apply_send_result(runtime, outbox, path, job.outcome)
            if outbox.get_progress(path).then:
                _process_tasks(runtime, outbox, runtime.clock.now())
            else:
                _count_campaign_delivery(outbox)


def _find_reported_send(store: Store, report: StatusReportJob) -> tuple[Outbox, str] | None:
    for paths in decode_reference(report.reference):
        for outbox in read_outboxes(store, list(paths)):
            path = paths[outbox.receipt.turn]
            has_started = path in dict(outbox.list_sends()) and outbox.get_progress(path).state != "pending"
            if has_started and outbox.receipt.agent == report.agent:
                return outbox, path
    return None


def _process_tasks(runtime: Runtime, outbox: Outbox, now: datetime, *, is_new_commit: bool = False) -> None:
    try:
        send_messages(runtime, outbox, now, is_new_commit=is_new_commit)
    except Transient:
        _run_non_send_tasks(runtime, outbox)  # A failing send must not delay an urgent alert.
        raise
    _run_non_send_tasks(runtime, outbox)
    _count_campaign_delivery(outbox)


def _count_campaign_delivery(outbox: Outbox) -> None:
    if outbox.receipt.campaign:
        from turnline.delivery.campaign_counts import count_delivery  # Only a campaign needs it.

        count_delivery(outbox)


def _run_non_send_tasks(runtime: Runtime, outbox: Outbox) -> None:
    """Run the timer, alert and event tasks. Each is safe to retry, so none has an unknown outcome."""
    while unfinished := _get_unfinished_tasks(outbox):
        leased_path = next(filter(outbox.is_leased_to_another, unfinished), None)
        if leased_path and not wait_for_lease_expiry(runtime.clock, outbox, leased_path):
            continue
        # Creating a schedule is idempotent, so only notifications and events need a claim.
        paths_to_claim = [path for path, task in unfinished.items() if isinstance(task, Notification | Event)]
        if paths_to_claim and not claim_tasks(runtime, outbox, paths_to_claim):
            continue
        results, failure = {}, None
        for path, task in unfinished.items():
            try:
                _run_task(runtime, outbox, path, task)
                results[path] = TaskProgress(state="sent")
            except Transient as error:
                results[path], failure = TaskProgress(), error
        try:
            outbox.try_update_progress(results)
        except ReceiptNotFoundError:  # The person was erased concurrently, and these schedules contain personal data.
            for task in unfinished.values():
                if isinstance(task, Timer | TextExpiry):
                    cancel_timer(runtime, task)
            raise
        if failure:
            raise failure


def _get_unfinished_tasks(outbox: Outbox) -> dict[str, Work]:
    tasks = ((path, task) for path, task in outbox.iter_tasks() if not isinstance(task, Send))
    return {path: task for path, task in tasks if outbox.get_progress(path).state != "sent"}


def _run_task(runtime: Runtime, outbox: Outbox, path: str, task: Work) -> None:
    match task:
        case Notification():
            if not path.isdecimal():  # The commit has already stored the top-level notifications.
                add_notification(runtime.store, task)
            publish_alert(runtime, task)
        case Event():
            put_event(runtime, task)
        case Timer(is_held=True):
            from turnline.delivery.held_sends import schedule_release  # Only a paused agent needs it.

            schedule_release(runtime, task.input.agent)
        case Timer(input=received) if isinstance(received.content, ConsentSignal):
            enqueue_jobs(runtime, [received])  # An opt-out must not wait behind a campaign.
        case Timer(input=received) if task.due == received.burst_due:
            enqueue_jobs(runtime, [received])  # Scheduler is precise only to a minute, so the queue hides it until due.
        case Timer():
            schedule_job(runtime, task.due, task.input)
        case TextExpiry() | WaitlistJob():
            schedule_job(runtime, task.due, task)
        case CalendarSync() | FileDownload():
            enqueue_jobs(runtime, [task])  # A slow request must not delay the conversation's next message.
        case ResumeTimer():
            schedule_job(
                runtime, task.due, ResumeOutboxJob(agent=outbox.receipt.agent, turn=outbox.receipt.turn, due=task.due)
            )
