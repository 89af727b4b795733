"""Counts how often each feature occurred. A run without a feature proves nothing about it."""

from collections import Counter

from soak.checks.consent import find_opt_out_intervals
from soak.checks.history import find_staff_request, list_booking_changes
from soak.checks.reminders import is_reminder
from soak.checks.wording import WAITLIST_ENTRY, WAITLIST_OFFER

FEATURES = (
    *("booked", "moved", "cancelled", "opted out", "reminders", "in the work queue"),
    *("staff bookings", "announced appointments", "diary writes", "integration reads", "integration writes"),
    *("calendar event writes", "calendar busy events", "calendar changes followed"),
    *("links", "erasures", "pauses", "turns stopped by a pause", "bursts", "files stored", "Spanish turns"),
    *("waitlist joins", "waitlist offers"),
    *("format 1 migrations", "format 1 Flows", "format 1 queue messages", "format 1 schedules"),
)


def count_features(evidence):
    ledger = evidence.ledger
    counts = Counter(
        {
            "opted out": sum(map(len, find_opt_out_intervals(evidence).values())),
            "in the work queue": len(evidence.work_queue.anchors),
            "calendar busy events": len(ledger.busy_periods),
            "erasures": len(ledger.erasures),
            "pauses": len(ledger.pauses),
            "files stored": len(evidence.objects),
        }
    )
    counts.update(ledger.feature_counts)
    for change in list_booking_changes(evidence):
        if change.write.action != "erased" and change.write.event_index > ledger.upgrade_index:
            counts[change.write.action] += 1
            counts[_classify_change(evidence, change)] += 1
    for commit in (each for each in evidence.commits if each.event_index > ledger.upgrade_index):
        text = " ".join(commit.texts)
        counts["reminders"] += any(map(is_reminder, commit.entry["reply"]))
        counts["Spanish turns"] += any(character in text for character in "¿áéíóú")
        counts["waitlist joins"] += bool(WAITLIST_ENTRY.search(text))
        counts["waitlist offers"] += bool(WAITLIST_OFFER.search(text))
    for record in (record for records in evidence.stored.records.values() for record in records):
        policy_names = {policy["name"] for policy in record.get("policies", ())}
        counts["turns stopped by a pause"] += "paused" in policy_names
        counts["bursts"] += "burst" in policy_names
    return {name: counts[name] for name in FEATURES}


def _classify_change(evidence, change):
    kind = change.transaction.entry["kind"]
    if evidence.agent.capabilities.scheduling.calendars and kind == "timer":
        return find_staff_request(evidence, change.write) and "calendar changes followed"
    return {"staff_booking": "staff bookings", "appointment": "announced appointments"}.get(kind)
