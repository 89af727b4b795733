"""Checks that no message is lost, duplicated or left unfinished."""

from collections import Counter, defaultdict

_UNFINISHED = ("pending", "sending", "waiting", "unknown")


def check_each_message_is_in_one_turn(evidence):
    erasures = evidence.ledger.erasures
    entries = [each.entry for each in evidence.ledger.transactions if each.entry]
    commit_counts, by_turn = Counter(entry["turn"] for entry in entries), {entry["turn"]: entry for entry in entries}
    for turn in (turn for turn, count in commit_counts.items() if count > 1):
        yield f"Turn {turn} was committed {commit_counts[turn]} times."
    for posted in (each for each in evidence.ledger.posted if each.acknowledged and each.turn):
        if not (entry := by_turn.get(posted.turn)):
            if posted.customer not in erasures:  # An erasure drops the inputs that are still queued.
                yield f"The {posted.kind} {posted.turn} was acknowledged, and is in no turn."
        elif entry["status"] != "interrupted" and (entry["kind"], entry["text"]) != (posted.kind, posted.text):
            yield f"Turn {posted.turn} does not hold what was sent."
    for entry in evidence.entries:
        if entry["kind"] in ("message", "tap") and not entry["held"] and entry["turn"] not in evidence.posted_by_turn:
            yield f"Turn {entry['turn']} holds a message that nobody sent."


def check_sequences_have_no_gaps(evidence):
    for anchor in sorted(evidence.stored.snapshots.keys() | evidence.stored.transcripts.keys()):
        entries, last_sequence = (
            evidence.stored.transcripts[anchor],
            evidence.stored.snapshots.get(anchor, {}).get("sequence"),
        )
        if last_sequence is None or [entry["sequence"] for entry in entries] != list(range(1, last_sequence + 1)):
            yield f"Conversation {anchor} is at {last_sequence}, but its {len(entries)} entries do not match."
        recorded_turns = [(entry["sequence"], entry["turn"]) for entry in entries if entry["status"] != "interrupted"]
        if recorded_turns != [(record["sequence"], record["id"]) for record in evidence.stored.records[anchor]]:
            yield f"The turn records of conversation {anchor} do not match its transcript."
    positions = Counter((each.anchor, each.entry["sequence"]) for each in evidence.ledger.transactions if each.entry)
    for (anchor, sequence), count in positions.items():
        if count > 1:
            yield f"Entry {sequence} of conversation {anchor} was written {count} times."


def check_nothing_is_stuck(evidence):
    by_turn = {entry["turn"]: entry for entry in evidence.entries}
    continued_turns = set(_iter_continued_turns(evidence))
    for kind, count in evidence.remaining_counts.items():
        if count:
            yield f"{count} {kind} remain."
    for task in evidence.tasks:
        if (task.is_provider_send or task.work["type"] != "send") and task.state in _UNFINISHED:
            yield f"The {task.work['type']} {task.path} of turn {task.turn} is still {task.state}."
        elif (due := task.work.get("input")) and not (
            evidence.ledger.compute_turn_id(due["route"]["address"], due["id"]) in by_turn
            or (due.get("burst_due") and task.turn in continued_turns)
        ):
            yield f"The timer {task.path} of turn {task.turn} never became a turn."
    for greeting in evidence.greetings:
        entry = by_turn.get(greeting.turn, {})
        if entry.get("status") != "completed" or not entry["reply"]:
            yield f"With the faults over, the greeting {greeting.turn} went unanswered."


def _iter_continued_turns(evidence):
    """Yield each turn whose burst timer a later message supersedes, which may be in a conversation linked to it.

    The final greeting does not count, and neither does START where it is a consent keyword.
    """
    greeting_turns = {greeting.turn for greeting in evidence.greetings}
    linked_customers = {each.customer for each in evidence.commits if each.is_linked}
    turns_by_conversation = defaultdict(list)
    for commit in evidence.commits:
        entry = commit.entry
        is_keyword = entry["text"] == "START" and entry["channel"] != "web"
        if entry["kind"] == "message" and not is_keyword and entry["turn"] not in greeting_turns:
            key = commit.customer if commit.customer in linked_customers else commit.anchor
            turns_by_conversation[key].append(entry["turn"])
    for turns in turns_by_conversation.values():
        yield from turns[:-1]


def check_nothing_crashes(evidence):
    yield from evidence.ledger.unexpected_errors
