"""Lambda handler that processes one SQS job. A failed job is requeued and blocks only its own conversation."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import Timer

from turnline.aws.errors import describe_error
from turnline.conversation.inputs import Input
from turnline.delivery.courier import process_job
from turnline.queue import COURIER_TIMEOUT_SECONDS, ResumeOutboxJob, parse_job
from turnline.runtime import Runtime
from turnline_functions.entry import Event, create_handler

MAX_RETRY_DELAY_SECONDS = 30
VISIBILITY_MARGIN_SECONDS = 10
SLOW_JOB_SECONDS = 10.0
"""A job that has run for this long may reach the function's timeout."""


def handle_event(runtime: Runtime, event: Event) -> Event:
    [message] = event["Records"]
    job = None
    try:
        job = parse_job(message["body"])
        if isinstance(job, Input) and job.burst_due and (wait := job.burst_due - runtime.clock.now()) > timedelta():
            _set_visibility_timeout(runtime, message, math.ceil(wait.total_seconds()))
            return _build_retry_response(message)
        with _prepare_for_timeout(runtime, message):
            process_job(runtime, job)
    except Exception as error:
        runtime.telemetry.warning(
            "Handed a job back", cause=describe_error(error), turn=_get_turn_id(job), message_id=message["messageId"]
        )
        receive_count = int(message["attributes"]["ApproximateReceiveCount"])
        _set_visibility_timeout(runtime, message, min(2 ** (receive_count - 1), MAX_RETRY_DELAY_SECONDS))
        return _build_retry_response(message)
    return {"batchItemFailures": []}


@contextmanager
def _prepare_for_timeout(runtime: Runtime, message: Event) -> Iterator[None]:
    """If the body is slow, make `message` visible just after this invocation would time out.

    The queue's own visibility timeout is much longer, to allow for throttling. A job that ends sooner than
    `SLOW_JOB_SECONDS` makes no request.
    """
    seconds = math.ceil(COURIER_TIMEOUT_SECONDS + VISIBILITY_MARGIN_SECONDS - SLOW_JOB_SECONDS)
    timer = Timer(SLOW_JOB_SECONDS, _set_visibility_timeout, (runtime, message, seconds))
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()  # Its request must not overwrite the delay of a retry.


def _build_retry_response(message: Event) -> Event:
    return {"batchItemFailures": [{"itemIdentifier": message["messageId"]}]}


def _get_turn_id(job: object) -> str | None:
    if isinstance(job, Input):
        return job.turn_id
    return job.turn if isinstance(job, ResumeOutboxJob) else None


def _set_visibility_timeout(runtime: Runtime, message: Event, seconds: int) -> None:
    """Make `message` visible again in `seconds`. A failure only delays the retry, so it is logged and not raised."""
    is_outreach = message["eventSourceARN"] == runtime.settings.outreach_queue_arn
    try:
        runtime.aws.get_client("sqs").change_message_visibility(
            QueueUrl=runtime.settings.outreach_queue_url if is_outreach else runtime.settings.live_queue_url,
            ReceiptHandle=message["receiptHandle"],
            VisibilityTimeout=seconds,
        )
    except Exception as error:
        runtime.telemetry.warning(
            "Could not set a visibility timeout", cause=describe_error(error), message_id=message["messageId"]
        )


handler = create_handler(handle_event)
