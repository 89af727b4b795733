"""Starts the Playbook that a message asks for, when no Flow is waiting for it."""

from turnline.capabilities.knowledge.lookup import find_answer
from turnline.capabilities.scheduling.availability import list_bookings
from turnline.capabilities.scheduling.reminders import get_change_playbook
from turnline.deciders.builtin.candidates import find_request, has_action
from turnline.deciders.builtin.offers import build_offer
from turnline.deciders.builtin.scores import (
    NEGLIGIBLE_SCORE,
    RIVAL_SCORE,
    START_SCORE,
    STRONG_SCORE,
)
from turnline.deciders.command_builders import (
    Guess,
    decide_on_emergency,
    decide_to_hand_off,
    decide_to_open,
    describe_score,
    extract_values,
)
from turnline.definition.playbook import Playbook
from turnline.definition.steps import Collect, Confirm
from turnline.dialogue.commands import Decision
from turnline.flows.context import TurnContext
from turnline.language.analysis import Feature
from turnline.language.retrieval_rules import Intent
from turnline.retrieval.ranking import Candidate

_NOT_A_VISIT_REQUEST = frozenset(
    {
        Feature.FACT_QUESTION,
        Feature.NEGATION,
        Feature.OWN_BOOKING,
        Feature.CANCEL_VERB,
        Feature.MOVE_VERB,
        Feature.HUMAN_REQUEST,
        Feature.DISPLEASURE,
        Feature.THANKS_FOR,
        Feature.DANGER,
        Feature.NOT_AS_BEFORE,
    }
)


def guess_request(context: TurnContext, *, is_beside_question: bool) -> Guess | None:
    """Beside a question, the rest of a message is often only its background, so it must be a clearer request."""
    if is_beside_question and not context.message.unread_words and not context.message.parse_time().found:
        return None
    if context.message.features & {Feature.WRONG_NUMBER, Feature.THANKS_FOR}:
        return None
    if candidate := find_request(context, STRONG_SCORE if is_beside_question else START_SCORE):
        if _may_be_move(context, candidate) and (offer := build_offer(context)):
            return Decision((offer,), "The person may want another booking or to move theirs, so they are asked.")
        is_statement = not context.message.features & {Feature.REQUEST, Feature.QUESTION}
        if is_statement and candidate.score < STRONG_SCORE and _names_row(context):
            return None
        return decide_on_candidate(context, candidate)
    if playbook := _find_playbook_for_value(context):
        return decide_to_open(context, playbook, "The message holds a value that its Flow asks for.")
    return None


def guess_visit_request(context: TurnContext) -> Guess | None:
    """Start a booking for "same as last time" or "cuts for me and Leo", which have no word for booking."""
    message = context.message
    playbook = next((each for each in context.agent.playbooks.values() if each.has_action("scheduling.book")), None)
    is_partial_repeat = Feature.SAME_SERVICE in message.features and message.rejected_words
    features = message.features - ({Feature.NEGATION} if is_partial_repeat else set())
    if not playbook or context.dialogue.flows or features & _NOT_A_VISIT_REQUEST:
        return None
    if (
        Feature.BOOKING_REQUEST in features
        and not message.unread_words[1:]
        and not context.turn.upcoming_bookings
        and message.parse_confirmation().answer == "yes"
    ):
        return decide_to_open(context, playbook, "The person asks to book what was discussed.")
    if Feature.SAME_SERVICE in features and len(set(message.unread_words) - set(message.rejected_words)) <= 2:
        return decide_to_open(context, playbook, "The person asks for the same as at an earlier visit.")
    is_statement_or_request = Feature.QUESTION not in message.features or Feature.REQUEST in message.features
    if len(message.party) > 1 and is_statement_or_request and not context.turn.upcoming_bookings:
        has_details = extract_values(context, playbook).keys() & {"service", "time"}
        return decide_to_open(context, playbook, "The person asks for two people's visit.") if has_details else None
    return None


def decide_on_candidate(context: TurnContext, candidate: Candidate) -> Guess | None:
    if candidate.playbook_id:
        return decide_to_open(context, context.playbooks[candidate.playbook_id], describe_score(candidate))
    if guess := _match_emergency(context, candidate):
        return guess
    if candidate.intent in (Intent.MOVE, Intent.CANCEL):
        return decide_to_hand_off(context, f"No Playbook serves the request (score {candidate.score:.2f}).")
    return None


def guess_emergency(context: TurnContext) -> Guess | None:
    """Return the urgent handoff for a message that describes an emergency in words other than the urgent phrases."""
    if Feature.EXPLICIT_DANGER in context.message.features:
        return decide_on_emergency(context, "The message describes an emergency.")
    if not context.agent.policies.urgent or Feature.DANGER not in context.message.features:
        return None  # The router learns the emergency examples only for an agent with urgent phrases.
    candidate = find_request(context, START_SCORE)
    return _match_emergency(context, candidate) if candidate and not candidate.playbook_id else None


def _match_emergency(context: TurnContext, candidate: Candidate) -> Guess | None:
    if candidate.intent is not Intent.EMERGENCY:
        return None
    return decide_on_emergency(context, f"The message may describe an emergency (score {candidate.score:.2f}).")


def _may_be_move(context: TurnContext, candidate: Candidate) -> bool:
    if context.message.features & {Feature.BOOKING_REQUEST, Feature.ADDITIONAL_BOOKING}:
        return False
    is_new_booking = has_action(context, candidate, "scheduling.book")
    if not is_new_booking or "service" in extract_values(context, context.playbooks[candidate.playbook_id or ""]):
        return False
    has_doubt = context.rank_message().get_intent_score(Intent.MOVE, Intent.CANCEL) >= NEGLIGIBLE_SCORE
    return has_doubt and bool(context.turn.upcoming_bookings)


def _names_row(context: TurnContext) -> bool:
    """Return whether the message is only a product's name, as "the whistling one" is after a list of kettles."""
    answer = None if context.agent.capabilities.scheduling else find_answer(context, context.message)
    return bool(answer and answer.hits[0].passage.cells and answer.hits[0].coverage == 1)


def _find_playbook_for_value(context: TurnContext) -> Playbook | None:
    """Return the Playbook that a bare "Tuesday at 2", or a bare order number, is meant for."""
    message, constraint, ranking = context.message, context.message.parse_time(), context.rank_message()
    if constraint.rejected and (playbook := get_change_playbook(context.agent)) and list_bookings(context):
        return playbook  # "Tuesday doesn't work" is about a booking that they have.
    if len(message.unread_words) > 2 and sum(each.score >= RIVAL_SCORE for each in ranking.candidates) > 1:
        return None
    is_time_request = constraint.sure or ranking.get_intent_score(Intent.BOOK) >= RIVAL_SCORE
    has_time = constraint.found and is_time_request and Feature.INCIDENTAL_TIME not in message.features
    ranked_ids = (context.active_playbook_id, *(each.playbook_id for each in ranking.candidates))
    playbooks = filter(None, map(context.agent.playbooks.get, filter(None, ranked_ids)))
    # A bare order number goes to a Playbook that looks the order up, before one that would change it.
    for playbook in sorted(playbooks, key=lambda each: any(isinstance(step, Confirm) for step in each.flow)):
        steps = [step for step in playbook.flow if isinstance(step, Collect)]
        # A value for a later step, such as a postal code, does not show what the person wants.
        names = {step.collect for step in steps[:2] if step.pattern} | ({"time"} if has_time else set())
        if names and not playbook.selects_booking and names & extract_values(context, playbook).keys():
            return playbook
    return None
