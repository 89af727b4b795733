"""Adjusts the router's ranking by what else is known, and decides whether one action is clearly ahead."""

from collections.abc import Sequence
from dataclasses import replace

from turnline.capabilities.handoff import find_handoff_playbook
from turnline.capabilities.scheduling.availability import list_bookings
from turnline.deciders.builtin.scores import (
    CERTAIN_SCORE,
    LIKELY_SCORE,
    NEGLIGIBLE_SCORE,
    PLAUSIBLE_SCORE,
    POSSIBLE_SCORE,
    RIVAL_SCORE,
    START_SCORE,
    STRONG_SCORE,
)
from turnline.definition.steps import Act
from turnline.flows.context import TurnContext
from turnline.language.analysis import Feature, MessageAnalysis
from turnline.language.retrieval_rules import INFORMATION_INTENTS, Intent
from turnline.retrieval.ranking import Candidate, Ranking
from turnline.retrieval.terms import list_content_words

_MIN_LEAD = 1.1
_MIN_LEAD_OVER_RIVAL = 1.3
_MIN_LEAD_OVER_INACTION = 1.6
_MIN_LEAD_OVER_FEW_EXAMPLES = 2
_MIN_HANDOFF_LEAD = 2.5
"""The factors by which the best score must exceed another."""
_FEW_EXAMPLES = 4
_INACTIVE_INTENTS = (
    *INFORMATION_INTENTS,
    Intent.CHAT,
    Intent.OUT_OF_SCOPE,
    Intent.ATTEND,
    Intent.ABANDON,
    Intent.OPT_OUT,
)


def is_action(context: TurnContext, candidate: Candidate) -> bool:
    """Return whether `candidate` does something, as opposed to giving information or being out of scope."""
    if candidate.playbook_id:
        return bool(context.playbooks[candidate.playbook_id].flow)
    return candidate.intent not in _INACTIVE_INTENTS


def is_handoff(context: TurnContext, candidate: Candidate) -> bool:
    handoff = find_handoff_playbook(context.agent)
    return candidate.playbook_id is None or (handoff is not None and candidate.playbook_id == handoff.id)


def has_action(context: TurnContext, candidate: Candidate, action_name: str) -> bool:
    return bool(candidate.playbook_id and context.playbooks[candidate.playbook_id].has_action(action_name))


def get_action_score(context: TurnContext, message: MessageAnalysis) -> float:
    return sum(each.score for each in context.rank_message(message).candidates if is_action(context, each))


def get_best_clause_score(context: TurnContext, *intents: Intent) -> float:
    """Return the highest score for `intents` of the whole message or of any one clause."""
    parts = (context.message, *context.message.clauses)
    return max(context.rank_message(part).get_intent_score(*intents) for part in parts)


def find_request(context: TurnContext, min_score: float = START_SCORE) -> Candidate | None:
    """Return the action that the message clearly asks for, as a whole or in one of its clauses."""
    message = context.message
    whole = _find_clear_action(context, message, min_score)
    clauses = message.clauses if len(message.clauses) > 1 else ()
    if context.rank_message().get_intent_score(Intent.OUT_OF_SCOPE) >= LIKELY_SCORE:
        is_customer = bool(context.turn.upcoming_bookings)
        clauses = [
            each for each in clauses if is_customer or each is clauses[0] or Feature.OWN_BOOKING in each.features
        ]
    requests = [each for each in clauses if each.features & {Feature.REQUEST, Feature.QUESTION} and each.unread_words]
    in_clauses = filter(None, (_find_clear_action(context, clause, STRONG_SCORE) for clause in requests))
    in_clause = max(in_clauses, key=lambda candidate: candidate.score, default=None)
    if not whole or not in_clause:
        return whole or in_clause
    if whole.intent in (Intent.COMPLAINT, Intent.EMERGENCY):
        return whole
    return in_clause if in_clause.score > whole.score or is_handoff(context, whole) else whole


def list_candidates(context: TurnContext, message: MessageAnalysis) -> Sequence[Candidate]:
    """Return the candidates for `message`, best first, given its plain words and the person's bookings."""
    ranking = _exclude_implausible_intents(context.rank_message(message), message)
    new = next((each for each in ranking.candidates if has_action(context, each, "scheduling.book")), None)
    if not new or message.features & {Feature.OWN_BOOKING, Feature.CANCEL_VERB, Feature.MOVE_VERB}:
        return ranking.candidates
    if Feature.BOOKING_REQUEST in message.features and ranking.best.intent is not Intent.OUT_OF_SCOPE:
        return [replace(new, score=max(new.score, STRONG_SCORE))]

    # Someone with no booking who asks for a time, and mentions no booking, wants a new one and not a move.
    existing = [each for each in ranking.candidates if _is_about_booking(context, each)]
    is_doubtful = existing and existing[0].score >= POSSIBLE_SCORE and new.score >= NEGLIGIBLE_SCORE
    if not is_doubtful or ranking.best not in (new, *existing) or list_bookings(context):
        return ranking.candidates
    merged = replace(new, score=new.score + sum(each.score for each in existing))
    others = (each for each in ranking.candidates if each is not new and each not in existing)
    return sorted((merged, *others), key=lambda each: -each.score)


def _exclude_implausible_intents(ranking: Ranking, message: MessageAnalysis) -> Ranking:
    """An emergency needs a word for danger. With such a word, or one for a fault, a message is seldom off topic."""
    is_danger = Feature.DANGER in message.features and ranking.get_intent_score(Intent.EMERGENCY) >= START_SCORE
    is_fault = Feature.FAULT in message.features and Intent.REPORT_PROBLEM in ranking.intent_scores
    if is_danger or is_fault:
        ranking = ranking.exclude_intent(Intent.OUT_OF_SCOPE)
    is_worrying = ranking.get_intent_score(Intent.EMERGENCY) >= LIKELY_SCORE and not is_fault
    return ranking if is_danger or is_worrying else ranking.exclude_intent(Intent.EMERGENCY)


def _find_clear_action(context: TurnContext, message: MessageAnalysis, min_score: float) -> Candidate | None:
    best, *others = list_candidates(context, message)
    if not is_action(context, best) or best.score < min_score or _is_unlikely_lookup(context, message, best):
        return None
    if is_handoff(context, best) and not _may_hand_off(context, message, best, others[0].score if others else 0):
        return None
    is_loose_cancellation = best.intent is Intent.CANCEL and Feature.CANCEL_VERB not in message.features
    if is_loose_cancellation and best.score < LIKELY_SCORE and Feature.NEGATION not in message.features:
        return None
    if others and _fits_both(context, message, best, others[0]):
        return None
    return best if all(best.score >= _get_min_lead(context, other) * other.score for other in others) else None


def _may_hand_off(context: TurnContext, message: MessageAnalysis, candidate: Candidate, rival_score: float) -> bool:
    """A handoff silences the agent, so a loose likeness does not suffice."""
    if candidate.intent is Intent.EMERGENCY:
        return Feature.DANGER in message.features and Feature.NON_CURRENT_DANGER not in context.message.features
    if message.features & {Feature.HUMAN_REFUSAL, Feature.AUTOMATIC_REPLY}:
        return False
    unadjusted_score = context.rank_message(message).get_playbook_score(candidate.playbook_id or "") or candidate.score
    is_plain_question = Feature.QUESTION in message.features and Feature.REQUEST not in message.features
    if candidate.intent is Intent.HUMAN and is_plain_question:
        return unadjusted_score >= CERTAIN_SCORE
    is_complaint = candidate.intent is Intent.COMPLAINT and Feature.QUESTION not in message.features
    min_score = LIKELY_SCORE if is_complaint else STRONG_SCORE
    return unadjusted_score >= max(min_score, _MIN_HANDOFF_LEAD * rival_score)


def _is_unlikely_lookup(context: TurnContext, message: MessageAnalysis, candidate: Candidate) -> bool:
    """A Flow that begins with an integration call replies at once, so a question needs `STRONG_SCORE` to start it."""
    if not candidate.playbook_id or candidate.score >= STRONG_SCORE or Feature.QUESTION not in message.features:
        return False
    steps = context.playbooks[candidate.playbook_id].flow
    return any(isinstance(step, Act) and step.act.startswith("integrations.") for step in steps[:1])


def _fits_both(context: TurnContext, message: MessageAnalysis, best: Candidate, rival: Candidate) -> bool:
    """Return whether two of the owner's own Playbooks both have every word of `message`, which so picks neither."""
    if not rival.playbook_id or best.intent or rival.intent or rival.score < POSSIBLE_SCORE:
        return False
    if len(context.playbooks[rival.playbook_id].examples) >= _FEW_EXAMPLES or not is_action(context, rival):
        return False
    terms = list_content_words(message.search_text, context.routing_rules).keys()
    return terms <= best.known_terms & rival.known_terms


def _get_min_lead(context: TurnContext, rival: Candidate) -> float:
    if not rival.playbook_id:
        return _MIN_LEAD_OVER_INACTION
    if len(context.playbooks[rival.playbook_id].examples) < _FEW_EXAMPLES and rival.score >= PLAUSIBLE_SCORE:
        return _MIN_LEAD_OVER_FEW_EXAMPLES
    return _MIN_LEAD_OVER_RIVAL if rival.score >= RIVAL_SCORE else _MIN_LEAD


def _is_about_booking(context: TurnContext, candidate: Candidate) -> bool:
    has_intent = candidate.intent in (Intent.MOVE, Intent.LIST, Intent.LATE)
    return has_intent or any(has_action(context, candidate, name) for name in ("scheduling.move", "scheduling.list"))
