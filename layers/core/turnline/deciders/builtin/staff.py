"""Decides whether a message asks for a human, or is a complaint that needs one."""

from turnline.capabilities.handoff import find_handoff_playbook
from turnline.deciders.builtin.candidates import has_action, is_action
from turnline.deciders.builtin.offers import build_offer
from turnline.deciders.builtin.scores import (
    RIVAL_SCORE,
    START_SCORE,
    STRONG_SCORE,
)
from turnline.deciders.command_builders import (
    Guess,
    decide_to_hand_off,
    decide_to_open,
    describe_score,
)
from turnline.dialogue.commands import Decision
from turnline.flows.context import TurnContext
from turnline.language.analysis import Feature
from turnline.language.retrieval_rules import Intent


def guess_human_request(context: TurnContext) -> Guess | None:
    """Return None for "I need to talk to someone about X, any openings?", which asks for another Playbook."""
    message = context.message
    if Feature.HUMAN_REQUEST not in message.features:
        return None
    others = [clause for clause in message.clauses if Feature.HUMAN_REQUEST not in clause.features]
    if any(context.rank_message(clause).get_intent_score(Intent.BOOK) >= STRONG_SCORE for clause in others):
        return None
    best = context.rank_message().best
    if not find_handoff_playbook(context.agent) and best.playbook_id and best.score >= STRONG_SCORE:
        return None
    if _may_want_consultation(context) and (offer := build_offer(context, with_staff=True)):
        return Decision((offer,), "The person may want an appointment or a human, so they are asked.")
    return decide_to_hand_off(context, "The person asks for a human.")


def guess_complaint(context: TurnContext) -> Guess | None:
    """Displeasure in so many words needs less from the router than a handoff otherwise does."""
    if Feature.DISPLEASURE not in context.message.features or Feature.CANCEL_VERB in context.message.features:
        return None
    ranking = context.rank_message()
    complaint = next((each for each in ranking.candidates if each.intent is Intent.COMPLAINT), None)
    if not complaint or not complaint.playbook_id or complaint.score < START_SCORE:
        return None
    is_other_action = complaint is not ranking.best and ranking.best.playbook_id and is_action(context, ranking.best)
    if is_other_action and complaint.score < RIVAL_SCORE:
        return None
    return decide_to_open(context, context.playbooks[complaint.playbook_id], describe_score(complaint))


def _may_want_consultation(context: TurnContext) -> bool:
    """Someone who wants to talk "on Wednesday", or asks what is open, may want an appointment."""
    message, ranking, handoff = context.message, context.rank_message(), find_handoff_playbook(context.agent)
    book = next((each for each in ranking.candidates if has_action(context, each, "scheduling.book")), None)
    if not book or not handoff or Feature.DISPLEASURE in message.features:
        return False
    asks_for_times = message.parse_time().date is not None or any(
        context.rank_message(each).get_intent_score(Intent.BOOK) >= RIVAL_SCORE for each in message.clauses
    )
    return book.score > ranking.get_playbook_score(handoff.id) or (
        asks_for_times and not context.turn.upcoming_bookings
    )
