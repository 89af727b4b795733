"""Each function removes one safeguard from the runtime, to show that the simulation detects its absence."""

from contextlib import contextmanager
from unittest.mock import patch

from turnline.capabilities import integration_client
from turnline.conversation.outbox import Receipt
from turnline.conversation.turn import Turn
from turnline.delivery import outbox_worker
from turnline.integration_protocol import Response
from turnline.store import calendars, conversations
from turnline.store.table import Table


def remove_version_condition():
    return patch("turnline.store.table._build_version_condition", lambda version: {})


def remove_burst_timer():
    enqueue_jobs = outbox_worker.enqueue_jobs

    def enqueue_other_jobs(runtime, jobs):
        return enqueue_jobs(runtime, [job for job in jobs if not getattr(job, "burst_due", None)])

    return patch.object(outbox_worker, "enqueue_jobs", enqueue_other_jobs)


@contextmanager
def remove_receipt_check():
    """The receipt still stores the outbox, but a turn neither reads it nor requires its absence."""
    value = conversations.get_unpacked
    with (
        patch.object(
            conversations, "get_unpacked", lambda *arguments: None if arguments[-1] is Receipt else value(*arguments)
        ),
        patch.object(Table, "build_put_if_absent", Table.build_put),
    ):
        yield


@contextmanager
def remove_slot_condition():
    """Remove both halves of the safeguard: the check of a calendar item, and the condition that it is unchanged."""
    build_put = calendars._build_put

    def build_unconditional_put(*arguments):
        put = build_put(*arguments)["Put"]
        return {"Put": {"TableName": put["TableName"], "Item": put["Item"]}}

    with (
        patch.object(calendars, "_check_no_overlap", lambda counts, claimed_cells: None),
        patch.object(calendars, "_build_put", build_unconditional_put),
    ):
        yield


def remove_question_order_check():
    return patch("turnline.flows.confirmation_rules.is_written_after", return_value=True)


def remove_calendar_check():
    return patch("turnline.capabilities.scheduling.backends.connected.ConnectedBackend.check_calendar")


def remove_reminder_timer():
    return patch(
        "turnline.capabilities.scheduling.reminders._compute_reminder_time", lambda context, *_: context.turn.now
    )


def remove_work_items():
    return patch("turnline.conversation.work_updates.add_notifications", return_value=None)


def remove_file_erasure():
    return patch("turnline.store.erasure._erase_objects", return_value=())


def remove_timer_cancellation():
    return patch("turnline.delivery.timers._delete_schedule")


@contextmanager
def remove_write_reports():
    """Treat an accepted write as a rejected one, and let no notification ask for staff."""
    call_integration, build_notification = integration_client.call_integration, Turn.build_notification

    def reject_write(*arguments):
        response = call_integration(*arguments)
        return Response(400, None) if arguments[-1].key else response

    with (
        patch.object(integration_client, "call_integration", reject_write),
        patch.object(Turn, "build_notification", lambda *arguments, **_: build_notification(*arguments)),
    ):
        yield
