"""Compares committed sends with what the providers accepted and delivered."""

from collections import defaultdict

from soak.checks.consent import find_opt_out_intervals

_SHOWN_AS_LOST = ("failed", "unconfirmed", "overdue", "withheld")


def check_each_send_arrives_once_or_is_shown(evidence):
    copies, opt_out_intervals = defaultdict(list), find_opt_out_intervals(evidence)
    for accepted in evidence.ledger.accepted_sends:
        copies[accepted.reference].append(accepted)
    for reference in sorted(copies.keys() - {task.reference for task in evidence.tasks if task.is_provider_send}):
        if any(each.to not in evidence.ledger.erasures for each in copies[reference]):
            yield f"A provider took {reference}, which no turn committed."
    last_turns = {commit.customer: commit.entry["turn"] for commit in evidence.commits}
    for anchor, entries in evidence.stored.transcripts.items():
        customer = evidence.ledger.customers[anchor]
        for entry in entries:
            sends = [task for task in evidence.stored.outboxes.get(entry["turn"], ()) if task.is_provider_send]
            if bool(sends) != bool(entry["reply"] and entry["channel"] != "web"):
                yield f"The transcript and the outbox of turn {entry['turn']} disagree."
            may_withhold = bool(opt_out_intervals[customer]) or entry["turn"] != last_turns.get(customer)
            for task in sends:
                for violation in _find_send_violations(evidence, task, copies, may_withhold):
                    yield f"Message {task.path} of turn {task.turn} {violation}."


def _find_send_violations(evidence, task, copies, may_withhold):
    task_copies, fallback_sends = copies[task.reference], [each for each in task.follow_ups if each.is_provider_send]
    arrived, rendered = any(each.arrived for each in task_copies), task.work["rendered"]
    if len(task_copies) > 1:
        yield f"was sent {len(task_copies)} times"
    if any(each.to != task.work["route"]["address"] for each in task_copies):
        yield "went to someone else"
    # Only Meta stores a template's text.
    if "template" not in rendered["body"] and any(each.text != rendered["text"] for each in task_copies):
        yield "left with other words"
    if arrived and any(copies[each.reference] for each in fallback_sends):
        yield "arrived, and another was sent in its place"
    for each in fallback_sends:
        yield from _find_send_violations(evidence, each, copies, may_withhold)
    if arrived or fallback_sends:
        return
    if task.state not in _SHOWN_AS_LOST or task.state not in evidence.console_statuses[task.turn]:
        yield f"never arrived, is {task.state}, and is shown to staff among {evidence.console_statuses[task.turn]}"
    elif task.state == "withheld":
        if not may_withhold:
            yield "was withheld for no reason"
    # A provider that blocks the confirmation of an opt-out sends its own.
    elif not task.work["despite_opt_out"] and not any(
        each.work.get("id") == notification["id"]
        for each in task.follow_ups
        for notification in evidence.stored.notifications
    ):
        yield f"is {task.state}, and staff were not told"
