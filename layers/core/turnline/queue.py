"""The courier's job types, and sending them to its SQS queues."""

import json
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import cache
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from turnline.aws.errors import as_transient
from turnline.base import FrozenModel
from turnline.conversation.files import FileJob
from turnline.conversation.inputs import Input, Route, Text
from turnline.conversation.outbox import CalendarSync, TextExpiry
from turnline.conversation.send_results import Outcome
from turnline.conversation.waitlist import WaitlistJob
from turnline.errors import Transient
from turnline.ids import compute_digest
from turnline.runtime import Runtime

COURIER_TIMEOUT_SECONDS = 120
_BATCH_SIZE = 10
_MAX_PARTITIONS = 8
_MIN_JOBS_PER_PARTITION = 50


class StatusReportJob(FrozenModel):
    """A provider's delivery status report for an outbound message."""

    job: Literal["report"] = "report"
    agent: str
    reference: str
    """Our id for the message; see `turnline.providers.references`."""
    outcome: Outcome

    @property
    def group(self) -> str:
        """The FIFO message group. It is not the conversation's, so that reports never delay a reply."""
        return compute_digest(self.agent, self.reference)


class ResumeOutboxJob(FrozenModel):
    """Reprocesses a turn's outbox, because a send is due for a retry or its status report is overdue."""

    job: Literal["resume"] = "resume"
    agent: str
    turn: str
    due: datetime
    unused_claim: str | None = None
    """The id of a lease whose courier ran none of the leased tasks and failed to release them."""

    @property
    def group(self) -> str:
        return self.turn


class ReleaseHeldSendsJob(FrozenModel):
    """Enqueues a batch of the sends that a pause has held, if the agent has resumed."""

    job: Literal["release_held"] = "release_held"
    agent: str
    due: datetime
    id: str | None = None
    """Distinguishes jobs with the same `due`, which SQS would otherwise deduplicate."""

    @property
    def group(self) -> str:
        return compute_digest(self.job, self.agent)


class DeleteScheduleJob(FrozenModel):
    """Deletes an erased person's schedule, which a courier may have created after the erasure and then crashed."""

    job: Literal["delete_schedule"] = "delete_schedule"
    agent: str
    schedule_name: str
    due: datetime
    is_due: bool = False
    """True in the copy that is scheduled for `due`."""

    @property
    def group(self) -> str:
        return compute_digest(self.job, self.schedule_name)


class TypingJob(FrozenModel):
    """Shows the person that their message has been read and that a reply is being written."""

    job: Literal["typing"] = "typing"
    agent: str
    turn: str
    route: Route
    message_id: str
    """The provider's id for the inbound message."""
    expires: datetime

    @property
    def group(self) -> str:
        """The FIFO message group. The conversation's group is blocked by the turn itself."""
        return compute_digest(self.job, self.turn)


ScheduledJob = (
    Input
    | ResumeOutboxJob
    | WaitlistJob
    | TextExpiry
    | CalendarSync
    | FileJob
    | ReleaseHeldSendsJob
    | DeleteScheduleJob
)
Job = ScheduledJob | TypingJob | StatusReportJob


@cache
def _get_job_adapter() -> TypeAdapter[Job]:
    return TypeAdapter(Annotated[Job, Field(discriminator="job")], config={"hide_input_in_errors": True})


def parse_job(body: str) -> Job:
    return _get_job_adapter().validate_json(body)


def serialize_job(job: Job) -> str:
    """Return `job` as ASCII JSON, because SQS rejects some characters that messages can contain."""
    return json.dumps(job.model_dump(mode="json", exclude_none=True), separators=(",", ":"))


def mark_successors(jobs: Sequence[Job]) -> list[Job]:
    """Return `jobs` with `has_successor` on each message that a later one of the same person follows."""
    messages = {
        index: job for index, job in enumerate(jobs) if isinstance(job, Input) and isinstance(job.content, Text)
    }
    last_ids = {job.group: job.id for job in messages.values()}
    marked = {
        index: job.model_copy(update={"has_successor": True})
        for index, job in messages.items()
        if job.id != last_ids[job.group]
    }
    return [marked.get(index, job) for index, job in enumerate(jobs)]


def enqueue_jobs(runtime: Runtime, jobs: Iterable[Job], *, outreach: bool = False) -> None:
    """Send `jobs` to SQS, in order within each group. After `Transient` some may be queued, and a retry is safe."""
    url = runtime.settings.outreach_queue_url if outreach else runtime.settings.live_queue_url
    pending_jobs = list(jobs)
    if (partition_count := min(_MAX_PARTITIONS, len(pending_jobs) // _MIN_JOBS_PER_PARTITION)) < 2:
        _send_batches(runtime, url, pending_jobs)
        return
    partitions: list[list[Job]] = [[] for _ in range(partition_count)]
    for job in pending_jobs:
        partitions[int(job.group, 16) % partition_count].append(job)
    with ThreadPoolExecutor(partition_count) as pool:
        list(pool.map(lambda partition: _send_batches(runtime, url, partition), partitions))


def _send_batches(runtime: Runtime, url: str, jobs: Sequence[Job]) -> None:
    for start in range(0, len(jobs), _BATCH_SIZE):
        entries = [_build_entry(index, job) for index, job in enumerate(jobs[start : start + _BATCH_SIZE])]
        with as_transient("SQS"):
            failed = runtime.aws.get_client("sqs").send_message_batch(QueueUrl=url, Entries=entries).get("Failed")
        if failed:
            raise Transient(f"SQS: {failed[0]['Code']}")


def _build_entry(index: int, job: Job) -> dict[str, str]:
    body = serialize_job(job)
    return {
        "Id": str(index),
        "MessageBody": body,
        "MessageGroupId": job.group,
        # A redelivered input has a new stamp, so its body differs.
        "MessageDeduplicationId": job.turn_id if isinstance(job, Input) else compute_digest(body),
    }
