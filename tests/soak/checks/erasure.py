"""Searches all storage for the identifiers of each erased person."""

import json
import re
from datetime import datetime

from soak import layout
from turnline.conversation_api.sessions import get_account_address
from turnline.ids import compute_digest


def check_nothing_of_an_erased_person_remains(evidence):
    ledger = evidence.ledger
    if not ledger.erasures:
        return
    documents = [
        *((layout.describe_item(item), layout.serialize_item(item), item) for item in evidence.raw_items),
        *((f"The object {key}", f"{key} {content}", None) for key, content in evidence.objects.items()),
        *((f"The calendar event {event.id}", str(event), None) for event in evidence.calendar_events),
    ]
    owners = {}
    for customer, erasure in ledger.erasures.items():
        owners |= dict.fromkeys(identifiers := _list_identifiers(evidence, customer, erasure), customer)
        poll_ids = _list_poll_ids(erasure)
        for job in erasure.pending_jobs:
            timer_id = _get_timer_id(json.loads(job), poll_ids)
            remaining = [each for each in identifiers if each in job.lower() and each != timer_id]
            for match in remaining[:1]:
                yield f"A schedule or a queue still held {match} of {customer}: {job[:200]}"
        for sent in ledger.accepted_sends:
            if sent.to == customer and sent.since > erasure.done_index and not _has_queued_opt_out(evidence, customer):
                yield f"Message {sent.reference} was sent to {customer} after their erasure."
    for description, text, item in documents:
        for match in sorted(owners.keys() & re.findall(r"[0-9a-z]+", text.lower())):
            if not (item and _is_documented_remainder(item, match, owners[match], ledger.erasures[owners[match]])):
                yield f"{description} still holds {match} of {owners[match]}."
                break


def _list_poll_ids(erasure):
    """Return the job id of a scheduled calendar poll, and the id that each one has in the queue once it has fired."""
    polls = (job for job in map(json.loads, erasure.scheduled_jobs) if job.get("id") == "poll")
    return {"poll", *(compute_digest("poll", datetime.fromisoformat(job["due"])) for job in polls)}


def _get_timer_id(job, poll_ids):
    """Return the random id that `job` is documented to keep, if it expires text or polls a calendar event."""
    if job.get("id") in poll_ids:
        return job["link"]
    return job["anchor"] if job.get("job") == "text_expiry" else None


def _is_documented_remainder(item, identifier, customer, erasure):
    """The activity log keeps random ids, and a session or a rate limit keeps a hash for at most an hour."""
    if identifier in _list_address_hashes(customer):
        return layout.get_expiry_seconds(item) <= erasure.done_seconds + 3600
    return layout.is_audit_item(item) and identifier in (*erasure.person_ids, *erasure.anchors)


def _list_address_hashes(customer):
    """Return the hashes of the account's address. That of its name equals that of the number."""
    return [compute_digest(get_account_address(customer)), compute_digest(customer)]


def _list_identifiers(evidence, customer, erasure):
    """Return the lowercase words that identify the erased `customer`."""
    identifiers = [erasure.name.split()[-1].lower(), *erasure.person_ids, *sorted(erasure.anchors)]
    for transaction in evidence.ledger.transactions:
        if transaction.anchor in erasure.anchors:
            identifiers += [transaction.entry["turn"]] if transaction.entry else []
            identifiers += [stored["booking"]["link"] for stored in transaction.items.bookings]
    identifiers.append(compute_digest(get_account_address(customer)))
    if not _has_queued_opt_out(evidence, customer):
        identifiers += [customer.removeprefix("+"), compute_digest(customer)]
    return list(filter(None, identifiers))


def _has_queued_opt_out(evidence, customer):
    """Return whether an opt-out followed the erasure. It is documented to be handled as a new person's."""
    anchors = evidence.ledger.erasures[customer].anchors
    first = next((each for each in evidence.commits if each.customer == customer and each.anchor not in anchors), None)
    posted = first and evidence.posted_by_turn.get(first.entry["turn"])
    return bool(first) and (posted.intent == "stop" if posted else first.entry["kind"] == "consent")
