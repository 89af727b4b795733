"""Checks that the runtime changes nothing that its customer, or a member of staff, did not ask for."""

from collections import Counter

from soak.checks import wording
from soak.checks.history import find_staff_request, has_external_diary, list_booking_changes


def check_each_write_follows_a_yes(evidence):
    answer_counts = Counter()
    for write in _list_writes(evidence):
        # A turn that handles a yes may also apply a change that staff made in a calendar.
        if write not in evidence.ledger.external_writes and find_staff_request(evidence, write):
            continue
        if _follows_a_yes(evidence, write):
            answer_counts[write.turn] += 1
        else:
            description = f"{write.action} {write.start or write.subject}"
            yield f"Turn {write.turn} {description} without a yes to a question that {write.customer} had received."
    for turn in (turn for turn, count in answer_counts.items() if count > 1):
        yield f"The yes of turn {turn} caused {answer_counts[turn]} writes."


def _list_writes(evidence):
    # With an external diary, the stored bookings are only a copy.
    stored_writes = [] if has_external_diary(evidence) else [each.write for each in list_booking_changes(evidence)]
    writes = (*stored_writes, *evidence.ledger.external_writes)
    return [each for each in writes if each.action != "erased" and each.event_index > evidence.ledger.upgrade_index]


def _get_yes(evidence, write):
    answer = evidence.posted_by_turn.get(write.turn)
    if not answer or answer.kind not in ("message", "tap"):
        return None
    is_repeated_request = write.action == "cancelled" and wording.CANCEL_REQUEST.fullmatch(answer.text)
    return answer if is_repeated_request or wording.is_affirmative(answer.text) else None


def _list_received(evidence, customer, event_index):
    """Return the messages before `event_index`. An accepted one counts as received until its failure is known."""
    return [
        sent
        for sent in (*evidence.ledger.accepted_sends, *evidence.ledger.web_messages)
        if sent.to == customer and sent.event_index < event_index and (sent.arrived or sent.failure_index > event_index)
    ]


def _asks_for_write(sent, write):
    return bool(wording.QUESTIONS[write.action].search(sent.text)) and wording.describes_write(
        sent.text, write, sent.seconds
    )


def _is_question(sent):
    return any(pattern.search(sent.text) for pattern in wording.QUESTIONS.values())


def _follows_a_yes(evidence, write):
    """Return whether the turn of `write` is a yes to a received question that describes `write`.

    A tap answers the question of its chip, and typed text answers the last question that its writer had received.
    """
    if not (answer := _get_yes(evidence, write)):
        return False
    questions = filter(_is_question, _list_received(evidence, write.customer, answer.written_index))
    if answer.payload:
        return any(_asks_for_write(sent, write) and answer.payload in sent.payloads for sent in questions)
    last_question = max(questions, key=lambda sent: sent.event_index, default=None)
    return last_question is not None and _asks_for_write(last_question, write)
