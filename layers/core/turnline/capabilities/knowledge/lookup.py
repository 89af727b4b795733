"""Searches Knowledge for a question in the context of the conversation."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from turnline.capabilities.knowledge.subject import find_subject, list_earlier_messages, needs_subject
from turnline.flows.context import TurnContext
from turnline.language.analysis import Feature, MessageAnalysis
from turnline.language.personal_details import (
    BUSINESS_QUERIES,
    PRIVACY_QUERY,
    DetailQuestion,
    describes_data_use,
    parse_detail_question,
)
from turnline.retrieval.answers import Answer, is_general_topic, is_only_passage_on, list_related_hits, select_answer
from turnline.retrieval.hits import SearchHit
from turnline.retrieval.passages import TRANSLATIONS_DIRECTORY

_MAX_QUESTIONS = 3
_MAX_RELATED_HITS = 3


def list_questions(message: MessageAnalysis) -> list[MessageAnalysis]:
    """Return the first clauses of `message` that are questions."""
    return [clause for clause in message.clauses if Feature.QUESTION in clause.features][:_MAX_QUESTIONS]


def find_answer(context: TurnContext, question: MessageAnalysis) -> Answer | None:
    """Return what can be quoted in reply to one `question` without a model's judgement."""
    if not context.agent.capabilities.knowledge:
        return None
    detail_question = parse_detail_question(question.text)
    answer = (
        _find_detail_answer(context, question, detail_question)
        if detail_question
        else _select_best_answer(context, question)
    )
    source_language = context.agent.source_language
    if not answer or not source_language or answer.hits[0].passage.source.startswith(f"{TRANSLATIONS_DIRECTORY}/"):
        return answer
    language_name = context.language.describe_language(source_language)
    notice = context.format_line(context.agent.wording.untranslated, language=language_name)
    return replace(answer, text=f"{notice} {answer.text}")


def _select_best_answer(context: TurnContext, question: MessageAnalysis) -> Answer | None:
    answers = (select_answer(hits, context.index.passages.rules) for hits in _run_searches(context, question))
    return min(filter(None, answers), key=lambda answer: answer.is_partial, default=None)


def _find_detail_answer(
    context: TurnContext, question: MessageAnalysis, detail_question: DetailQuestion
) -> Answer | None:
    """Answer a question about the person's own detail. The search alone does not tell "my address" from "yours"."""
    search, detail = context.index.knowledge.search, detail_question.detail
    if detail_question.asks_about_data:
        hits = chain.from_iterable(search(query) for query in (question.search_text, PRIVACY_QUERY))
        hit = next(
            (hit for hit in hits if describes_data_use(f"{hit.passage.title}. {hit.passage.text}", detail)), None
        )
        return Answer(hit.passage.text.strip(), [hit]) if hit else None
    answer = _select_best_answer(context, question)
    if not answer or not (business_query := BUSINESS_QUERIES.get(detail or "")):
        return answer
    business_answer = select_answer(search(business_query), context.index.passages.rules)
    return None if business_answer and business_answer.hits[0].passage == answer.hits[0].passage else answer


def find_background_hit(
    context: TurnContext, statement: MessageAnalysis, question: MessageAnalysis
) -> SearchHit | None:
    """Return a passage on what the person says beside a question: "I'm pregnant, is a peel ok?"."""
    terms = context.index.passages.parse_query(statement.search_text).terms
    hits = (
        context.index.knowledge.search(f"{statement.search_text} {question.search_text}")[:_MAX_RELATED_HITS]
        if terms
        else []
    )
    return next((hit for hit in hits if is_only_passage_on(hit, terms, context.index.passages)), None)


def find_related_hits(context: TurnContext, message: MessageAnalysis) -> list[SearchHit]:
    """Return the passages that may help a model to answer, with the best for each question in `message` first."""
    if not context.agent.capabilities.knowledge:
        return []
    rankings = [
        list_related_hits(hits, context.index.passages.rules)
        for question in list_questions(message) or [message]
        for hits in _run_searches(context, question)
    ]
    hits = {hit.passage: hit for hit in chain.from_iterable(zip_longest(*rankings)) if hit}
    return list(hits.values())[:_MAX_RELATED_HITS]


def _run_searches(context: TurnContext, question: MessageAnalysis) -> list[Sequence[SearchHit]]:
    """Return the hits of each way to read `question`, the preferred reading first."""
    search = context.index.knowledge.search
    if (
        Feature.ELLIPSIS in question.features
        and not context.index.passages.parse_query(question.search_text).fact_types
    ):
        earlier_texts = (
            each.search_text for each in list_earlier_messages(context) if Feature.ELLIPSIS not in each.features
        )
        fact_types = context.index.passages.parse_query(next(earlier_texts, "")).fact_types
        return [search(question.search_text, implied_facts=frozenset(fact_types)), search(question.search_text)]
    if service := _find_service_by_alias(context, question):
        return [search(question.search_text), search(question.search_text, service)]
    if not needs_subject(context, question) or not (subject := find_subject(context, question)):
        return [search(question.search_text)]
    subject_hits = search(question.search_text, subject.name) if subject.is_known else []
    # Where items are rows, prose is about all of them. Otherwise a passage may be about another item.
    is_prose_general = not subject.is_known or any(hit.passage.cells for hit in subject_hits[:3])
    general_hits = [hit for hit in search(question.search_text) if is_general_topic(hit, is_prose_general)]
    return [subject_hits, general_hits]


def _find_service_by_alias(context: TurnContext, question: MessageAnalysis) -> str | None:
    """Return the service that `question` calls by another name, if it names nothing else."""
    scheduling, parse_query = context.agent.capabilities.scheduling, context.index.passages.parse_query
    terms = set(parse_query(question.search_text).terms)
    for service in scheduling.services if scheduling and terms else ():
        if any(terms == set(parse_query(alias).terms) for alias in service.also):
            return service.name
    return None
