"""Task leases. A courier claims a task before executing it, so that no two couriers execute the same task."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from turnline.clock import Clock
from turnline.errors import Transient
from turnline.ids import generate_id
from turnline.providers.outbound import REQUEST_TIMEOUT_SECONDS
from turnline.queue import ResumeOutboxJob, enqueue_jobs
from turnline.runtime import Runtime
from turnline.store.outbox import MAX_COMMIT_CLAIM_AGE, Outbox

LEASE_SECONDS = REQUEST_TIMEOUT_SECONDS + 2
"""An older claim is assumed to belong to a courier that crashed."""


def claim_tasks(runtime: Runtime, outbox: Outbox, paths: Sequence[str]) -> str | None:
    """Claim the tasks at `paths` and return the claim's id, or None if another courier changed one first.

    A write that raises Transient may still have been applied, so the stored claim id decides who holds the tasks.
    """
    if claim_id := _use_commit_claim(runtime.clock, outbox, paths):
        return claim_id
    claim_id = generate_id()
    update = {
        "state": "sending",
        "claim": claim_id,
        "at": runtime.clock.now(),
        "stamp": runtime.clock.get_timestamp(),
        "due": None,
    }
    try:
        outbox.try_update_progress({path: outbox.get_progress(path).model_copy(update=update) for path in paths})
    except Transient:
        with suppress(Transient):
            outbox.reload_progress()
        if not _has_claim(outbox, paths, claim_id):
            enqueue_release(runtime, outbox, claim_id)
            raise
    return claim_id if _has_claim(outbox, paths, claim_id) else None


def _use_commit_claim(clock: Clock, outbox: Outbox, paths: Sequence[str]) -> str | None:
    """Return the id of the commit's claim on all of `paths`, if it is unused and recent."""
    progress = outbox.get_progress(paths[0])
    is_recent = progress.at is not None and clock.now() - progress.at <= MAX_COMMIT_CLAIM_AGE
    if not (is_recent and all(map(outbox.has_unused_claim, paths))):
        return None
    for path in paths:
        outbox.use_commit_claim(path, clock.get_timestamp())
    return progress.claim


def _has_claim(outbox: Outbox, paths: Sequence[str], claim_id: str) -> bool:
    return all(outbox.get_progress(path).claim == claim_id for path in paths)


def enqueue_release(runtime: Runtime, outbox: Outbox, claim_id: str) -> None:
    """Enqueue a job that releases `claim_id`, none of whose tasks ran. For use while DynamoDB is failing."""
    receipt = outbox.receipt
    job = ResumeOutboxJob(agent=receipt.agent, turn=receipt.turn, due=runtime.clock.now(), unused_claim=claim_id)
    enqueue_jobs(runtime, [job])


def release_claim(outbox: Outbox, claim_id: str, due: datetime) -> None:
    """Make the tasks that `claim_id` still holds eligible for another attempt at `due`."""
    update = {"state": "waiting", "claim": None, "due": due, "error": None}
    while paths := [path for path, _ in outbox.iter_tasks() if _has_claim(outbox, [path], claim_id)]:
        outbox.try_update_progress({path: outbox.get_progress(path).model_copy(update=update) for path in paths})


def wait_for_lease_expiry(clock: Clock, outbox: Outbox, path: str) -> bool:
    """Poll the task at `path`. Return True when its lease expires, or False as soon as its progress changes."""
    lease = outbox.get_progress(path)
    poll_interval = 0.02
    remaining_seconds = min(LEASE_SECONDS, LEASE_SECONDS - (clock.now() - lease.at).total_seconds()) if lease.at else 0
    while remaining_seconds > 0:
        clock.sleep(min(poll_interval, remaining_seconds))
        remaining_seconds -= poll_interval
        poll_interval = min(2 * poll_interval, 1)
        outbox.reload_progress()
        if outbox.get_progress(path) != lease:
            return False
    return True
