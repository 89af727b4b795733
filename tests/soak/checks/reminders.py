"""Checks that a booking which stands until its start gets its reminder."""

from datetime import timedelta

from soak.checks import wording
from soak.checks.consent import find_opt_out_intervals
from soak.checks.history import list_booking_changes

_NOTIFICATION_KINDS = ("reminder_withheld", "outside_system", "failed_turn")
_MAX_ADVANCE = timedelta(hours=72)
"""A reminder that would be due in quiet hours is sent up to this much earlier."""


def is_reminder(message):
    return (message.get("template") or {}).get("id") == "reminder"


def check_each_reminder_is_sent_or_shown(evidence):
    """A committed reminder counts as sent. `check_each_send_arrives_once_or_is_shown` follows it from there."""
    scheduling, changes = evidence.agent.capabilities.scheduling, list_booking_changes(evidence)
    opt_out_intervals = find_opt_out_intervals(evidence)
    for index, change in enumerate(changes):
        write = change.write
        if write.action not in ("booked", "moved") or write.customer in evidence.ledger.erasures:
            continue
        start, due = write.start.timestamp(), write.start - scheduling.reminders[0].before
        later_changes = (each for each in changes[index + 1 :] if each.write.subject == write.subject)
        if due.timestamp() <= change.transaction.seconds or next(later_changes, None):
            continue
        transactions = [
            each
            for each in evidence.ledger.transactions
            if each.customer == write.customer and each.event_index > write.event_index
        ]
        if any(_has_reminder(each, write.start) for each in transactions if each.entry and each.seconds < start):
            continue
        timers = [
            each
            for each in transactions
            if each.entry and each.entry["kind"] == "timer" and each.seconds >= (due - _MAX_ADVANCE).timestamp()
        ]
        is_shown = any(note["kind"] in _NOTIFICATION_KINDS for each in timers for note in each.items.notifications)
        is_opted_out = any(
            interval.since < timer.event_index < interval.until and timer.seconds < start
            for interval in opt_out_intervals[write.customer]
            for timer in timers
        )
        if not (is_shown or is_opted_out):
            yield f"The reminder of {write.customer} for {write.start} was neither sent nor shown to staff."


def _has_reminder(transaction, start):
    messages = filter(is_reminder, transaction.entry["reply"])
    return any(wording.states_time(message["text"], start, transaction.seconds) for message in messages)
