"""Compares the bookings with each other, with the calendars, and with the confirmations that people were sent."""

from collections import defaultdict

from soak.checks import wording
from soak.checks.history import find_staff_request, has_external_diary, list_booking_changes, list_staff_requests

_CELL_SECONDS = 300


def check_no_accepted_booking_overlaps(evidence):
    """Staff may create an overlap in another system. A change that the runtime accepts must not."""
    if has_external_diary(evidence):
        yield from _find_diary_overlaps(evidence)
        return
    cells_by_booking = {}
    for change in list_booking_changes(evidence):
        write = change.write
        cells_by_booking.pop(write.subject, None)
        if write.action in ("cancelled", "erased"):
            continue
        cells = _compute_cells(evidence, change)
        if _is_accepted_by_runtime(evidence, change):
            for other in (other for other, other_cells in cells_by_booking.items() if other_cells & cells):
                yield f"Bookings {other} and {write.subject} held {write.start} at once."
            if _overlaps_calendar_event(evidence, write, cells):
                yield f"Booking {write.subject} overlaps an event in the calendar of {write.representative}."
        cells_by_booking[write.subject] = cells
    if mismatched_cells := evidence.stored.cells ^ {cell for cells in cells_by_booking.values() for cell in cells}:
        yield f"The calendars and the bookings disagree about {len(mismatched_cells)} cells."


def _compute_cells(evidence, change):
    """The buffer comes from the agent's settings, and not from the stored booking."""
    start, services = int(change.write.start.timestamp()), evidence.agent.capabilities.scheduling.services
    buffer = next((each.buffer for each in services if each.name == change.booking.get("service")), None)
    end = start + 60 * change.booking["minutes"] + int(buffer.total_seconds() if buffer else 0)
    return {(change.write.representative.lower(), cell) for cell in range(start, end, _CELL_SECONDS)}


def _is_accepted_by_runtime(evidence, change):
    requests = list_staff_requests(evidence, change.write)
    return _is_confirmed(change.write, change.transaction) or all(request.is_from_console for request in requests)


def _overlaps_calendar_event(evidence, write, cells):
    """An event that is added after the request for `write` can race the runtime's last read of the calendar."""
    answer, request = evidence.posted_by_turn.get(write.turn), find_staff_request(evidence, write)
    request_index = answer.written_index if answer else request.event_index if request else write.event_index
    return any(
        busy.representative == write.representative and busy.start <= cell < busy.end
        for busy in evidence.ledger.busy_periods
        if busy.event_index < request_index
        for _, cell in cells
    )


def _find_diary_overlaps(evidence):
    """The diary rejects an overlap, so a booking can overlap only if it was confirmed without the diary's consent."""
    for change in list_booking_changes(evidence):
        write = change.write
        if write.action in ("booked", "moved") and _is_confirmed(write, change.transaction):
            slots = [
                (each.start, each.representative)
                for each in evidence.ledger.external_writes
                if each.subject == write.subject and each.event_index < write.event_index
            ]
            if slots[-1:] != [(write.start, write.representative)]:
                yield f"Booking {write.subject} was confirmed for {write.start}, which the diary does not hold for it."


def _is_confirmed(write, transaction):
    return write.action != "erased" and any(
        wording.CONFIRMATIONS[write.action].search(text)
        and (write.action == "returned" or wording.describes_write(text, write, transaction.seconds))
        for text in transaction.texts
    )


def check_bookings_match_confirmations(evidence):
    writes_by_turn = defaultdict(list)
    for change in list_booking_changes(evidence):
        write = change.write
        writes_by_turn[write.turn].append(write)
        is_copy = write.action == "erased" or has_external_diary(evidence)
        if not (is_copy or _is_confirmed(write, change.transaction) or find_staff_request(evidence, write)):
            yield f"Turn {write.turn} {write.action} {write.start}, and the person was told {change.transaction.texts}."
    for commit in evidence.commits:
        earlier_writes = [each for each in evidence.ledger.external_writes if each.event_index < commit.event_index]
        writes = [
            *writes_by_turn[commit.entry["turn"]],
            *(each for each in earlier_writes if each.customer == commit.customer),
        ]
        for action, pattern in wording.CONFIRMATIONS.items():
            if any(map(pattern.search, commit.texts)) and not any(
                write.action == action and _is_confirmed(write, commit) for write in writes
            ):
                yield f"Turn {commit.entry['turn']} told the person {commit.texts}, and nothing was {action}."


def check_external_writes_are_reported(evidence):
    """An external write cannot join the commit, so the person or staff must hear of it afterwards."""
    ledger = evidence.ledger
    for write in (each for each in ledger.external_writes if each.customer not in ledger.erasures):
        transactions = [each for each in ledger.transactions if each.customer == write.customer]
        if not any(
            _is_confirmed(write, each)
            or any(map(wording.ALREADY_DONE.search, each.texts))
            or any(_reports_a_failure(notification) for notification in each.items.notifications)
            for each in transactions
            if each.event_index > write.event_index or (each.entry and each.entry["turn"] == write.turn)
        ):
            yield f"Turn {write.turn} {write.action} {write.subject}, and neither the person nor staff were told."


def _reports_a_failure(notification):
    return notification["needs_human"] and notification["kind"] in ("outside_system", "failed_turn")
