"""Checks that no message follows an opt-out. Consent comes from the senders' intent, not from stored state."""

from collections import defaultdict
from dataclasses import dataclass
from math import inf

from soak.checks.wording import HELP_REPLY, OPT_OUT_CONFIRMATION


@dataclass
class OptOutInterval:
    """The interval from the commit of an opt-out to the commit of the next opt-in."""

    turn: str
    since: int
    until: float = inf


def find_opt_out_intervals(evidence):
    """Return the opt-out intervals by customer."""
    posted, intervals, last_stop = evidence.posted_by_turn, defaultdict(list), defaultdict(int)
    last_stop_written, last_reply, last_start = defaultdict(int), defaultdict(int), defaultdict(int)
    for customer, event_index, entry in _iter_commits(evidence):
        message, is_opted_out = posted.get(entry["turn"]), intervals[customer] and intervals[customer][-1].until == inf
        if _is_marketing_stop(evidence, event_index, entry):
            continue
        # A consent turn with no posted message results from a send that the provider rejected.
        if message.intent == "stop" if message else entry["kind"] == "consent":
            # The time of a rejection before the upgrade is unknown. It follows the commit of the last reply.
            rejection_index = evidence.ledger.rejection_indexes.get(entry["turn"])
            if rejection_index and rejection_index < last_start[customer]:
                continue
            stop_index = message.attempt_indexes[0] if message else rejection_index or last_reply[customer]
            last_stop[customer] = max(last_stop[customer], stop_index)
            written_index = message.written_index if message else rejection_index or event_index
            last_stop_written[customer] = max(last_stop_written[customer], written_index)
            if not is_opted_out:
                intervals[customer].append(OptOutInterval(entry["turn"], event_index))
        elif (
            message
            and (is_opted_out or message.intent == "start")
            and _is_opt_in(message, last_stop[customer], last_stop_written[customer], event_index)
        ):
            arrival_indexes = (index for index in message.attempt_indexes if index < event_index)
            last_start[customer] = max(last_start[customer], *arrival_indexes)
            if is_opted_out:
                intervals[customer][-1].until = event_index
        if entry["reply"] and entry["channel"] != "web":
            last_reply[customer] = event_index
    return intervals


def _is_marketing_stop(evidence, event_index, entry):
    """Return whether WhatsApp rejected a send for the person's preference, which covers marketing alone.

    Release 0.1.0 stored that as a full opt-out, which START ends.
    """
    is_signal = event_index > evidence.ledger.upgrade_index and entry["turn"] not in evidence.posted_by_turn
    return is_signal and (entry["kind"], entry["channel"]) == ("consent", "whatsapp")


def check_no_marketing_follows_a_marketing_stop(evidence):
    stopped_customers = set()
    for customer, event_index, entry in _iter_commits(evidence):
        if _is_marketing_stop(evidence, event_index, entry):
            stopped_customers.add(customer)
        elif (
            customer in stopped_customers
            and (entry["kind"], entry["channel"]) == ("outreach", "whatsapp")
            and entry["reply"]
        ):
            yield f"Turn {entry['turn']} sent marketing on WhatsApp to someone who had stopped it."


def _is_opt_in(message, stopped, stop_written_index, committed):
    """Return whether `message` opts back in.

    Carriers require YES to opt in, as START does. Neither counts if it was received before the opt-out was, unless its
    provider's timestamp shows that it was written later.
    """
    has_opt_in_intent = message.intent == "start" or (message.kind == "message" and message.text == "yes")
    is_dated_later = message.provider in ("rbm", "whatsapp") and message.written_index > stop_written_index
    return has_opt_in_intent and (is_dated_later or any(stopped < at < committed for at in message.attempt_indexes))


def check_nothing_follows_an_opt_out(evidence):
    intervals_by_customer, intents = (
        find_opt_out_intervals(evidence),
        {each.turn: each.intent for each in evidence.ledger.posted},
    )
    opt_out_turns = {interval.turn for intervals in intervals_by_customer.values() for interval in intervals}
    commits, allowed = {}, set()
    for customer, event_index, entry in _iter_commits(evidence):
        turn, texts = entry["turn"], [message["text"] for message in entry["reply"]]
        commits[turn] = customer, event_index
        required = (
            OPT_OUT_CONFIRMATION if turn in opt_out_turns else HELP_REPLY if intents.get(turn) == "help" else None
        )
        if required and len(texts) == 1 and required.search(texts[0]):
            allowed.add(turn)
        elif (
            texts
            and entry["channel"] != "web"
            and any(interval.since <= event_index < interval.until for interval in intervals_by_customer[customer])
        ):
            yield f"Turn {turn} wrote to someone who had opted out."
    turns = {task.reference: task.turn for task in evidence.tasks if task.is_provider_send}
    for accepted in evidence.ledger.accepted_sends:
        if (turn := turns.get(accepted.reference)) not in commits or turn in allowed:
            continue
        # No consent read can stop the one call that a courier was already about to make.
        if any(
            interval.since < accepted.since and accepted.event_index < interval.until
            for interval in intervals_by_customer[commits[turn][0]]
        ):
            yield f"A message of turn {turn} left after the person had opted out."


def _iter_commits(evidence):
    """Yield the commits that consent applies to. In the web chat, that is only the opt-out of a linked account."""
    for commit in evidence.commits:
        posted = evidence.posted_by_turn.get(commit.entry["turn"])
        if commit.entry["channel"] != "web" or (commit.is_linked and posted and posted.intent == "stop"):
            yield commit.customer, commit.event_index, commit.entry
