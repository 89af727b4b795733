"""Tells the business's own words, and other ordinary nouns, from a person's name."""

from functools import lru_cache

from turnline.definition.agent import Agent
from turnline.flows.context import TurnContext
from turnline.language.retrieval_rules import ReplyClass, RetrievalRules
from turnline.retrieval.terms import extract_stems

_MIN_NOUN_PROBABILITY = 0.6
_MAX_NOUN_WORDS = 3
_MAX_TITLES = 3


def is_business_topic(context: TurnContext) -> bool:
    """Return whether a reply to "What's your name?" is a topic instead. Said twice, it is a name after all."""
    if context.is_repeated_message or context.message.introduced_name:
        return False
    return _has_only_agent_terms(context) or _is_ordinary_noun(context)


def _has_only_agent_terms(context: TurnContext) -> bool:
    text, passages = context.message.text, context.index.passages
    terms = extract_stems(text, passages.rules)
    if not terms or (text.istitle() and len(terms) < len(text.split())):  # "Will Price" is not "price".
        return False
    titles = (passages.get_passage(index).title for index, _ in passages.rank_passages(terms, _MAX_TITLES))
    known_terms = _extract_terms(_join_agent_texts(context.agent), passages.rules).union(
        extract_stems(" ".join(titles), passages.rules)
    )
    staff_terms = _extract_terms(" ".join(context.agent.representative_names), passages.rules)
    return (known_terms - staff_terms).issuperset(terms)


def _join_agent_texts(agent: Agent) -> str:
    services = agent.capabilities.scheduling.services if agent.capabilities.scheduling else ()
    playbook_texts = (text for each in agent.playbooks.values() for text in (each.name, each.when, *each.examples))
    return " ".join((*playbook_texts, *(name for each in services for name in (each.name, *each.also))))


@lru_cache(maxsize=16)
def _extract_terms(text: str, rules: RetrievalRules) -> frozenset[str]:
    return frozenset(extract_stems(text, rules))


def _is_ordinary_noun(context: TurnContext) -> bool:
    """Return whether every word of the message means a thing, and is unlike a first name."""
    words, language = context.message.normalized_text.split(), context.language
    if not 0 < len(words) <= _MAX_NOUN_WORDS or language.anonymization_rules.words_used_as_names.intersection(words):
        return False
    return all(
        context.index.compute_reply_probability(word, ReplyClass.NON_NAME) >= _MIN_NOUN_PROBABILITY for word in words
    )
