"""Checks that a conversation which needs staff stays in the console's work queue until staff close it."""

from soak.checks import wording
from soak.checks.consent import find_opt_out_intervals

_CLOSING_ACTIONS = ("reply", "done")


def check_people_who_need_staff_are_queued(evidence):
    ledger, queue = evidence.ledger, evidence.work_queue
    queued_customers = {ledger.customers[anchor] for anchor in queue.anchors}
    transactions = [each for each in ledger.transactions if ledger.upgrade_index < each.event_index < queue.event_index]
    open_needs, opt_out_intervals = {}, find_opt_out_intervals(evidence)
    for transaction in transactions:
        posted = transaction.entry and evidence.posted_by_turn.get(transaction.entry["turn"])
        if posted and posted.kind == "staff" and posted.intent in _CLOSING_ACTIONS:
            # Staff close only what had happened when the console served their request.
            attempts = zip(posted.attempt_indexes, posted.response_indexes, strict=False)
            request_index = max((end for start, end in attempts if start < transaction.event_index), default=0)
            needs = open_needs.get(transaction.customer, ())
            open_needs[transaction.customer] = [(index, need) for index, need in needs if index > request_index]
        if need := _find_need(evidence, transaction, posted, opt_out_intervals[transaction.customer]):
            open_needs.setdefault(transaction.customer, []).append((transaction.event_index, need))
    for customer, needs in open_needs.items():
        if needs and customer and customer not in ledger.erasures and customer not in queued_customers:
            yield f"{customer} is not in the work queue, although {needs[-1][1]} at event {needs[-1][0]}."


def _find_need(evidence, transaction, posted, opt_out_intervals):
    """Return the reason that `transaction` needs staff, or None."""
    if kinds := [each["kind"] for each in transaction.items.notifications if each["needs_human"]]:
        return f"staff were notified of {kinds[0]}"
    if not transaction.entry or transaction.entry["status"] == "interrupted":
        return None
    if transaction.entry["status"] == "failed":
        return "a turn failed"
    if any(map(wording.STAFF_PROMISE.search, transaction.texts)):
        return "they were told that staff know"
    if not posted or posted.kind not in ("message", "tap"):
        return None
    if posted.intent in ("human", "urgent"):
        return f'they wrote "{posted.text}"'
    is_opted_out = any(each.since < transaction.event_index < each.until for each in opt_out_intervals)
    if is_opted_out and transaction.entry["channel"] != "web":
        return None  # The agent would not have answered without the pause either.
    is_paused = any(
        pause.acknowledged_index < posted.written_index and transaction.event_index < pause.resume_index
        for pause in evidence.ledger.pauses
    )
    return "they wrote during a pause" if is_paused and not transaction.texts and not posted.intent else None
