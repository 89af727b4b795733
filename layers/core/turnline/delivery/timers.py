"""One-time schedules that put a job on the outreach queue."""

import math
from datetime import UTC, datetime, timedelta
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from turnline.conversation.inputs import Input
from turnline.conversation.outbox import TextExpiry, Timer
from turnline.conversation.waitlist import WaitlistJob
from turnline.errors import Transient
from turnline.ids import compute_digest
from turnline.queue import (
    COURIER_TIMEOUT_SECONDS,
    DeleteScheduleJob,
    ScheduledJob,
    enqueue_jobs,
    serialize_job,
)
from turnline.runtime import Runtime

_SECOND_DELETION_DELAY = timedelta(seconds=3 * COURIER_TIMEOUT_SECONDS)
"""Longer than the rest of an erasure request and then any courier that had already read the timer."""


def schedule_job(runtime: Runtime, due: datetime, job: ScheduledJob) -> None:
    """Enqueue `job` at `due`. Repeating the call creates no second schedule."""
    if due <= runtime.clock.now():
        enqueue_jobs(runtime, [job], outreach=True)
        return
    at = datetime.fromtimestamp(math.ceil(due.timestamp()), UTC)
    _call_scheduler(
        runtime,
        "create_schedule",
        ignored_error_code="ConflictException",
        Name=_build_schedule_name(due, job),
        ScheduleExpression=f"at({at:%Y-%m-%dT%H:%M:%S})",
        ScheduleExpressionTimezone="UTC",
        FlexibleTimeWindow={"Mode": "OFF"},
        ActionAfterCompletion="DELETE",
        Target=_build_target(runtime, job),
    )


def cancel_timer(runtime: Runtime, timer: Timer | TextExpiry) -> None:
    """Delete the schedule of `timer`, if it exists."""
    job = timer.input if isinstance(timer, Timer) else timer
    _delete_schedule(runtime, _build_schedule_name(timer.due, job))


def enqueue_late_cancellation(runtime: Runtime, timer: Timer) -> None:
    """Delete the schedule of `timer` once no running courier can still create it."""
    name, due = _build_schedule_name(timer.due, timer.input), runtime.clock.now() + _SECOND_DELETION_DELAY
    if due < timer.due:
        enqueue_jobs(runtime, [DeleteScheduleJob(agent=timer.input.agent, schedule_name=name, due=due)])


def process_deletion_job(runtime: Runtime, job: DeleteScheduleJob) -> None:
    if job.is_due:
        _delete_schedule(runtime, job.schedule_name)
    else:  # A FIFO queue cannot delay one message.
        schedule_job(runtime, job.due, job.model_copy(update={"is_due": True}))


def _delete_schedule(runtime: Runtime, name: str) -> None:
    _call_scheduler(runtime, "delete_schedule", ignored_error_code="ResourceNotFoundException", Name=name)


def _build_schedule_name(due: datetime, job: ScheduledJob) -> str:
    if isinstance(job, WaitlistJob):
        return compute_digest(job.agent, job.release.id, due.timestamp())
    return compute_digest(job.turn_id if isinstance(job, Input) else job.group, due.timestamp())


def _call_scheduler(runtime: Runtime, operation: str, *, ignored_error_code: str, **request: Any) -> None:
    try:
        getattr(runtime.aws.get_client("scheduler"), operation)(GroupName=runtime.settings.schedule_group, **request)
    except ClientError as error:
        if (code := error.response["Error"]["Code"]) != ignored_error_code:
            raise Transient(f"Scheduler: {code}") from None  # Its error messages can quote the input.
    except BotoCoreError as error:
        raise Transient(f"Scheduler: {type(error).__name__}") from None


def _build_target(runtime: Runtime, job: ScheduledJob) -> dict[str, Any]:
    target = {
        "Arn": runtime.settings.outreach_queue_arn,
        "RoleArn": runtime.settings.schedule_role_arn,
        # Scheduler would substitute placeholders such as <aws.scheduler.execution-id> in a deferred message.
        "Input": serialize_job(job).replace("<", "\\u003c"),
        "SqsParameters": {"MessageGroupId": job.group},
    }
    dead_letter_arn = runtime.settings.timer_dead_letter_arn
    return target | {"DeadLetterConfig": {"Arn": dead_letter_arn}} if dead_letter_arn else target
