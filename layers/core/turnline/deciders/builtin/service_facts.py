"""Answers a question about a service's price, length or representatives from agent.yaml."""

from turnline.capabilities.business_facts import (
    describe_providers,
    describe_qualifications,
    describe_service_length,
    describe_service_price,
    describe_services,
    list_missing_services,
)
from turnline.capabilities.knowledge.lookup import find_answer
from turnline.capabilities.knowledge.subject import find_subject, list_earlier_messages
from turnline.capabilities.scheduling.second_booking import SECOND_SERVICE
from turnline.capabilities.scheduling.services import list_matching_services, map_service_names
from turnline.definition.capabilities import MAX_LISTED_SERVICES, Service
from turnline.flows.context import TurnContext
from turnline.language.analysis import Feature, MessageAnalysis
from turnline.language.retrieval_rules import FactType
from turnline.retrieval.terms import extract_stems

_SERVICE_FACTS = frozenset({FactType.PRICE, FactType.DURATION})


def describe_prices(context: TurnContext, question: MessageAnalysis) -> str | None:
    """Return None unless every service that `question` asks about has a `price`."""
    scheduling = context.agent.capabilities.scheduling
    if not scheduling or not any(each.price for each in scheduling.services):
        return None
    fact_types = _get_fact_types(context, question)
    if FactType.PRICE not in fact_types or not fact_types <= _SERVICE_FACTS:
        return None
    if Feature.PRICE_LIST in question.features:
        return describe_services(context.agent)
    services = _find_services(context, question)
    sentences = [describe_service_price(context.agent, each) for each in services]
    if FactType.DURATION in fact_types:
        sentences += [describe_service_length(context.agent, each) for each in services]
    return " ".join(filter(None, sentences)) if sentences and all(sentences) else None


def describe_lengths(context: TurnContext, question: MessageAnalysis) -> str | None:
    if not context.agent.capabilities.scheduling or _get_fact_types(context, question) != {FactType.DURATION}:
        return None
    return " ".join(describe_service_length(context.agent, each) for each in _find_services(context, question)) or None


def describe_offered_services(context: TurnContext, question: MessageAnalysis) -> str | None:
    """Answer "do you do color?" and "who does color?". Return None unless `question` names only services."""
    agent, query = context.agent, context.index.passages.parse_query(question.search_text)
    if not agent.capabilities.scheduling or query.fact_types - {FactType.OFFER}:
        return None
    if item := question.provider_question_item:
        services = _find_services(context, context.analyze_value(item))
        return " ".join(filter(None, (describe_providers(agent, each) for each in services))) or None
    services = _find_services(context, question) if query.fact_types and query.terms else []
    return describe_services(agent, services) if services else None


def describe_representative_service(context: TurnContext, question: MessageAnalysis) -> str | None:
    """Answer "does Sam do color?" and "how much is color with Sam?", unless Knowledge has an answer that names Sam."""
    name, remainder = _split_representative(context, question)
    if not name or not context.index.passages.parse_query(remainder.search_text).terms:
        return None
    facts = describe_prices(context, remainder) or describe_lengths(context, remainder)
    is_answerable = facts or _get_fact_types(context, question) <= {FactType.OFFER}
    if not is_answerable or not (services := _find_services(context, remainder)):
        return None
    if (answer := find_answer(context, question)) and not answer.is_partial and name in answer.text:
        return None
    if facts and not list_missing_services(context.agent, name, services):
        return facts
    return " ".join(filter(None, (facts, describe_qualifications(context.agent, name, services))))


def is_provider_question(context: TurnContext, question: MessageAnalysis) -> bool:
    """Return whether `question` asks who provides a service, or whether a representative does."""
    if question.provider_question_item:
        return bool(describe_offered_services(context, question))
    return FactType.OFFER in _get_fact_types(context, question) and bool(
        describe_representative_service(context, question)
    )


def _split_representative(context: TurnContext, question: MessageAnalysis) -> tuple[str | None, MessageAnalysis]:
    """Return the representative in `question` and its other words, or None and `question` if it requests a time."""
    constraint, rules = question.parse_time(), context.routing_rules
    if not (name := constraint.representative) or constraint.requests_time:
        return None, question
    name_stems = set(extract_stems(name, rules))
    words = (word for word in question.search_text.split() if name_stems.isdisjoint(extract_stems(word, rules)))
    return name, context.analyze_value(" ".join(words))


def _get_fact_types(context: TurnContext, question: MessageAnalysis) -> frozenset[FactType]:
    """Return the facts that are asked for. For "and a blowout?", they are those of the earlier question."""
    parse_query = context.index.passages.parse_query
    fact_types = frozenset(parse_query(question.search_text).fact_types)
    if fact_types or Feature.ELLIPSIS not in question.features:
        return fact_types
    questions = (each for each in list_earlier_messages(context) if Feature.ELLIPSIS not in each.features)
    return next((frozenset(parse_query(each.search_text).fact_types) for each in questions), fact_types)


def _find_services(context: TurnContext, question: MessageAnalysis) -> list[Service]:
    """Return the services that `question` is about. It must name nothing else, as "color for long hair" does."""
    scheduling, rules = context.agent.capabilities.scheduling, context.routing_rules
    assert scheduling
    words = context.index.passages.parse_query(question.search_text).words_by_term.values()
    if not words:
        return _find_subject_services(context, question)
    values_by_name, item = map_service_names(context.agent), context.analyze_value(" ".join(words))
    names = question.match_option_list(values_by_name)
    if not names and (match := item.match_option(values_by_name)) and match.sure:
        return scheduling.list_services(match.value)
    names = names or list_matching_services(context, item)
    known_text = " ".join(name for name, value in values_by_name.items() if value in names)
    is_covered = set(extract_stems(item.search_text, rules)) <= set(extract_stems(known_text, rules))
    return (
        [each for name in names[:MAX_LISTED_SERVICES] for each in scheduling.list_services(name)] if is_covered else []
    )


def _find_subject_services(context: TurnContext, question: MessageAnalysis) -> list[Service]:
    scheduling, subject = context.agent.capabilities.scheduling, find_subject(context, question)
    if not scheduling or not subject:
        return []
    services, item = scheduling.list_services(subject.name), context.analyze_value(subject.name)
    if not services and context.index.passages.parse_query(item.search_text).terms:
        services = _find_services(context, item)
    if any(Feature.FACT_QUESTION in each.features for each in list_earlier_messages(context)[:1]):
        return services
    # After "add a blowout", "how much is that?" is about the whole visit.
    run = context.dialogue.current_run
    if run and "service" in run.values:
        names = [run.values["service"], run.values.get(SECOND_SERVICE)]
    else:
        names = (
            [] if context.agent.requires_verification else [each.service for each in context.turn.upcoming_bookings[:1]]
        )
    visit = [each for name in names for each in scheduling.list_services(name)]
    return visit if services and all(each in visit for each in services) else services
