"""Finds what "it" or "that" in a question refers to. It is derived from the recent messages, and never stored."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from turnline.conversation.snapshot import RecentMessage
from turnline.flows.context import TurnContext
from turnline.language.analysis import Feature, MessageAnalysis
from turnline.language.retrieval_rules import ITEM_FACTS, FactType
from turnline.retrieval.answers import find_named_subject

_MAX_EARLIER_MESSAGES = 4
_MAX_CLAUSES = 6
_SUBJECT_FACTS = frozenset({FactType.PRICE, FactType.DURATION, FactType.STOCK})


class Subject(NamedTuple):
    name: str
    is_known: bool = True
    """False for something that the person asked about and that Knowledge lacks."""


def needs_subject(context: TurnContext, question: MessageAnalysis) -> bool:
    query = context.index.passages.parse_query(question.search_text)
    if query.fact_types & _SUBJECT_FACTS:
        return not query.phrases or (Feature.REFERS_BACK in question.features and not _read_subject(context, question))
    return Feature.REFERS_BACK in question.features


def find_subject(context: TurnContext, question: MessageAnalysis) -> Subject | None:
    """Return the latest thing that the person named or quoted, or else the service that they book or have booked."""
    run, bookings = context.dialogue.current_run, context.turn.upcoming_bookings
    service = run and (run.values.get("service") or (run.booking and run.booking.service))
    if statement := _find_questioned_statement(context, question):
        subject, parse_query = _read_subject(context, statement), context.index.passages.parse_query
        is_named = subject and set(parse_query(subject.name).terms) & set(parse_query(statement.search_text).terms)
        return subject if is_named else None
    for message in _iter_earlier_messages(context, question):
        if isinstance(message, str):
            names = _list_referenced_items(context, message)
            if len(names) == 1:
                return Subject(names[0])
            if names or not message:  # Any other subject would be a guess.
                return None
            break
        if service and not (run and run.booking) and Feature.QUESTION not in message.features:
            break
        if subject := _read_subject(context, message):
            return subject
    if not context.agent.requires_verification:
        service = service or next((booking.service for booking in bookings), None)
    if service:
        return Subject(service)
    return (
        Subject(context.agent.appointment_noun) if context.agent.capabilities.scheduling and (run or bookings) else None
    )


def list_earlier_messages(context: TurnContext) -> list[MessageAnalysis]:
    """Return the person's latest messages before this one, newest first."""
    return [context.analyze_value(line.text) for line in _list_earlier_lines(context)]


def _find_questioned_statement(context: TurnContext, question: MessageAnalysis) -> MessageAnalysis | None:
    """Return the statement before a `question` that has no terms or fact types: "I'm 14" in "I'm 14, is that ok?"."""
    parse_query, message = context.index.passages.parse_query, context.analyze_value(context.turn.text)
    last_text = question.clauses[-1].text  # `question` may be the whole message.
    statement = next((earlier for earlier, later in pairwise(message.clauses) if later.text == last_text), None)
    query = parse_query(question.clauses[-1].search_text)
    if query.terms or query.fact_types or not statement or statement.features & {Feature.QUESTION, Feature.REFERS_BACK}:
        return None
    return statement if parse_query(statement.search_text).terms else None


def _iter_earlier_messages(context: TurnContext, question: MessageAnalysis) -> Iterator[MessageAnalysis | str]:
    """Yield the person's earlier clauses and messages, newest first, each followed by any text that it refers to."""
    clauses = list(context.analyze_value(context.turn.text).clauses)
    texts = [clause.text for clause in clauses]
    if question.text in texts:
        yield from reversed(clauses[: texts.index(question.text)])
    if (referenced_text := context.turn.referenced_text) is not None:
        yield referenced_text
    for line in _list_earlier_lines(context):
        yield context.analyze_value(line.text)
        if line.refers_to:
            yield line.refers_to


def _list_earlier_lines(context: TurnContext) -> list[RecentMessage]:
    lines = [line for line in reversed(context.turn.snapshot.recent) if line.who == "person" and line.text]
    return lines[:_MAX_EARLIER_MESSAGES]


def _list_referenced_items(context: TurnContext, text: str) -> list[str]:
    """Return the items that the `text` of a quoted message or an ad is about."""
    from turnline.capabilities.knowledge import mentions  # Few turns need it.

    text = mentions.find_source_title(context, text) or text
    if names := mentions.list_mentioned_items(context, text):
        return names
    subjects = (_read_subject(context, clause) for clause in context.analyze_value(text).clauses[:_MAX_CLAUSES])
    return list(dict.fromkeys(subject.name for subject in subjects if subject and subject.is_known))


def _read_subject(context: TurnContext, message: MessageAnalysis) -> Subject | None:
    index = context.index
    query = index.passages.parse_query(message.search_text)
    if not query.terms:
        return None
    is_follow_up = {Feature.QUESTION, Feature.REFERS_BACK} <= message.features and len(message.clauses) == 1
    if name := find_named_subject(index.knowledge.search(message.search_text), index.passages.rules, is_follow_up):
        return Subject(name)
    names_item = query.fact_types & ITEM_FACTS or Feature.ELLIPSIS in message.features
    return Subject(message.search_text, is_known=False) if names_item and not is_follow_up else None


def find_pending_question(context: TurnContext) -> str | None:
    """Return the person's previous message if the agent's only reply to it asked for its subject."""
    recent = context.turn.snapshot.recent[-2:]
    if context.dialogue.flows or [line.who for line in recent] != ["person", "agent"]:
        return None
    return recent[0].text if recent[1].text == context.format_line(context.agent.wording.which_subject) else None
