"""Assembles the router's training set from an agent's own examples and its language's general ones."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import cycle, islice
from typing import NamedTuple

from turnline.capabilities.handoff import find_handoff_playbook
from turnline.capabilities.registry import list_capabilities
from turnline.definition.agent import Agent
from turnline.definition.playbook import Playbook
from turnline.definition.steps import Collect, QuestionStep
from turnline.language.analysis import TextKind
from turnline.language.pack import LANGUAGES, get_language_pack
from turnline.language.retrieval_rules import INFORMATION_INTENTS, Intent, RetrievalRules
from turnline.language.selection import translate_for_search
from turnline.retrieval.encoder import Vectors
from turnline.retrieval.knowledge_vectors import choose_words
from turnline.retrieval.passages import Passage
from turnline.retrieval.terms import extract_stems
from turnline_infra.compiler.text_vectors import encode_texts

MAX_OWN_EXAMPLES = 4000
"""Training time grows faster than the number of examples, so each Playbook gets an equal share of this many."""
_NAMES_PER_TEMPLATE = 4
MAX_DRAFT_PLAYBOOKS = 12
"""With more Playbooks than this, several share a general intent, and its examples would favor one of them."""
_MAX_PASSAGES = 300
_MAX_BUSINESS_WORDS = 2000
_UNRELATED_INTENTS = (Intent.OUT_OF_SCOPE, Intent.EMERGENCY, Intent.REPORT_PROBLEM)
_ADOPTION_SIMILARITY = 0.8
"""A Playbook with an example this close to one of a general intent's receives all of that intent's examples."""
_CONFLICT_SIMILARITY = 0.6
"""A general example this close to another Playbook's own example is left out, so that the owner's meaning wins."""
_NEVER_ADOPTED = (
    Intent.OPT_OUT,
    Intent.QUESTION,
    Intent.CHAT,
    Intent.OUT_OF_SCOPE,
    Intent.ATTEND,
    Intent.ABANDON,
    Intent.EMERGENCY,
)


class Example(NamedTuple):
    text: str
    playbook_id: str | None
    intent: Intent | None
    """None for an example that the owner wrote."""
    is_request: bool = False
    """The owner wrote it for a Playbook that has a Flow."""


def count_examples_per_playbook(agent: Agent) -> int:
    """Return how many of each Playbook's examples are used."""
    return MAX_OWN_EXAMPLES // max(len(agent.playbooks), 1)


def list_own_examples(agent: Agent) -> list[Example]:
    rules = get_language_pack().retrieval_rules
    limit = count_examples_per_playbook(agent)
    return [
        Example(text, playbook.id, None, bool(playbook.flow))
        for playbook in agent.playbooks.values()
        for text in dict.fromkeys(map(rules.expand_abbreviations, _list_texts(playbook, rules, limit)))
    ]


def build_training_set(agent: Agent) -> list[Example]:
    rules, own_examples = get_language_pack().retrieval_rules, list_own_examples(agent)
    own_vectors = encode_texts([example.text for example in own_examples])
    targets = _assign_intents(agent, _find_adopted_intents(rules, own_examples, own_vectors))
    problem_playbook = agent.playbooks.get(targets.get(Intent.REPORT_PROBLEM) or "")
    fillers = {
        "{service}": _list_service_names(agent),
        "{topic}": rules.list_topics(problem_playbook.when) if problem_playbook else [],
    }
    general = [
        Example(text, playbook_id, intent)
        for intent, playbook_id in targets.items()
        for text in _fill_templates(rules, intent, fillers)
    ]
    similarities = encode_texts([example.text for example in general]) @ own_vectors.T
    return own_examples + [
        example
        for example, row in zip(general, similarities, strict=True)
        if row.max(initial=0) < _CONFLICT_SIMILARITY or not _is_conflict(agent, example, own_examples[row.argmax()])
    ]


def list_business_words(agent: Agent, passages: Sequence[Passage]) -> dict[str, str]:
    """Return the words that are particular to the business, by term."""
    rules = get_language_pack().retrieval_rules
    texts = [
        *(text for each in agent.playbooks.values() if each.id != agent.home for text in (each.when, *each.examples)),
        *_list_service_names(agent),
        *(passage.title for passage in passages),
        *(passage.text for passage in passages[:_MAX_PASSAGES]),
    ]
    in_scope_texts = (
        text for intent in Intent if intent not in _UNRELATED_INTENTS for text in rules.list_examples(intent)
    )
    general_terms = set(extract_stems(" ".join(in_scope_texts), rules))
    words_by_term = choose_words(map(translate_for_search, texts), rules, _MAX_BUSINESS_WORDS)
    item_names = [*_list_service_names(agent)[1:], *(each.title for each in passages[:_MAX_PASSAGES] if each.cells)]
    general_terms -= set(extract_stems(" ".join(item_names), rules))
    return {term: word for term, word in words_by_term.items() if term not in general_terms}


def _list_texts(playbook: Playbook, rules: RetrievalRules, limit: int) -> list[str]:
    name, description, *examples = map(translate_for_search, (playbook.name, playbook.when, *playbook.examples[:limit]))
    return [name, *rules.convert_description(description), *examples]


def _list_service_names(agent: Agent) -> list[str]:
    scheduling = agent.capabilities.scheduling
    if not scheduling:
        return []
    services = scheduling.services
    names = (
        agent.appointment_noun,
        *(each.name for each in services),
        *(name for each in services for name in each.also),
    )
    return list(map(translate_for_search, names))


@cache
def _list_general_examples(intent: Intent) -> Sequence[str]:
    """Return every language's examples of `intent`, as the router will see such a message."""
    all_rules = (get_language_pack(code).retrieval_rules for code in LANGUAGES)
    return [rules.translate_text(text) for rules in all_rules for text in rules.list_examples(intent)]


def _fill_templates(rules: RetrievalRules, intent: Intent, fillers: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Yield the examples of `intent`. Several intents use each name, so a name alone decides nothing."""
    names_by_field = {field: cycle(names) for field, names in fillers.items()}
    for text in _list_general_examples(intent):
        if not (field := next((field for field in fillers if field in text), None)):
            yield rules.expand_abbreviations(text)
            continue
        for name in islice(names_by_field[field], min(len(fillers[field]), _NAMES_PER_TEMPLATE)):
            yield rules.expand_abbreviations(text.replace(field, name))


def _find_adopted_intents(
    rules: RetrievalRules, own_examples: Sequence[Example], own_vectors: Vectors
) -> dict[Intent, str]:
    """Return each intent that an owner's examples plainly express, with the Playbook that has most of those."""
    no_names: dict[str, list[str]] = {"{service}": [], "{topic}": []}
    general = [(text, intent) for intent in Intent for text in _fill_templates(rules, intent, no_names)]
    similarities = own_vectors @ encode_texts([text for text, _ in general]).T
    votes: defaultdict[tuple[Intent, str], float] = defaultdict(float)
    for example, row in zip(own_examples, similarities, strict=True):
        intent = general[row.argmax()][1]
        if example.playbook_id and row.max() >= _ADOPTION_SIMILARITY and intent not in _NEVER_ADOPTED:
            votes[intent, example.playbook_id] += float(row.max())
    return dict(sorted(votes, key=votes.__getitem__))


def _is_conflict(agent: Agent, general: Example, nearest_own: Example) -> bool:
    """Return whether a general example would contradict the owner's example that is most like it."""
    if general.playbook_id == nearest_own.playbook_id:
        return False
    playbook = agent.playbooks[nearest_own.playbook_id or ""]
    # "Move my appointment" and "cancel my appointment" are alike, and it is the difference that must be learned.
    if general.intent is not Intent.OUT_OF_SCOPE and agent.capabilities.scheduling:
        return False
    return bool(playbook.flow) or general.intent not in (*INFORMATION_INTENTS, Intent.CHAT)


def _assign_intents(agent: Agent, adopted: Mapping[Intent, str]) -> dict[Intent, str | None]:
    """Return the intents that this agent can tell apart, each with the id of its Playbook if it has one."""
    targets: dict[Intent, str | None] = dict.fromkeys((Intent.OUT_OF_SCOPE, Intent.CHAT, Intent.OPT_OUT))
    if any(isinstance(step, QuestionStep) for each in agent.playbooks.values() for step in each.flow):
        targets[Intent.ABANDON] = None
    if agent.policies.urgent:
        targets[Intent.EMERGENCY] = None
    has_few_playbooks = len(agent.playbooks) <= MAX_DRAFT_PLAYBOOKS
    for capability in list_capabilities(agent):
        targets |= dict.fromkeys(capability.intents)
    for intent, playbook_id in adopted.items():
        playbook = agent.playbooks[playbook_id]
        if intent in targets or (playbook.flow and has_few_playbooks):
            targets[intent] = playbook_id
    for capability in list_capabilities(agent):
        for intent, action_name in capability.intents.items():
            playbook_ids = [each.id for each in agent.playbooks.values() if each.has_action(action_name)]
            if playbook_ids and targets[intent] not in playbook_ids:
                targets[intent] = playbook_ids[0]
    if handoff := find_handoff_playbook(agent):
        targets |= {Intent.HUMAN: handoff.id, Intent.COMPLAINT: adopted.get(Intent.COMPLAINT, handoff.id)}
        # Only staff know how a job is going, and only they can change an order for which there is no Playbook.
        staff_intent = Intent.CHANGE_ORDER if Intent.TRACK_ORDER in targets else Intent.JOB_STATUS
        targets.setdefault(staff_intent, handoff.id)
    if has_few_playbooks and not agent.capabilities.scheduling:
        unassigned = (each for each in agent.playbooks.values() if each.id not in targets.values())
        if job_playbook := next((each for each in unassigned if _collects_job_details(agent, each)), None):
            targets.setdefault(Intent.REPORT_PROBLEM, job_playbook.id)
    if Intent.REPORT_PROBLEM in targets:  # A business that takes requests for work has no other way to book.
        targets.setdefault(Intent.BOOK, targets[Intent.REPORT_PROBLEM])
    return targets


def _collects_job_details(agent: Agent, playbook: Playbook) -> bool:
    """Return whether the Flow asks what is wrong, or asks for an address to come to."""
    classify_text_step = get_language_pack(agent.locale).classify_text_step
    kinds = {classify_text_step(step.collect, step.ask) for step in playbook.flow if isinstance(step, Collect)}
    return not kinds.isdisjoint({TextKind.DESCRIPTION, TextKind.ADDRESS})
