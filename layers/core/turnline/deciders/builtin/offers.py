"""Asks which Playbook is meant, with chips for the two likeliest."""

from dataclasses import replace
from textwrap import shorten

from turnline.capabilities.handoff import HANDOFF_CHIP_TARGET, find_handoff_playbook
from turnline.conversation.chip_payloads import PlaybookPayload
from turnline.conversation.reply import MAX_LABEL, Chip, Message
from turnline.deciders.builtin.candidates import get_action_score, list_candidates
from turnline.deciders.builtin.scores import (
    NEGLIGIBLE_SCORE,
    POSSIBLE_SCORE,
    RIVAL_SCORE,
)
from turnline.deciders.command_builders import (
    Guess,
)
from turnline.dialogue import commands
from turnline.flows.context import TurnContext
from turnline.language.analysis import Feature
from turnline.language.personal_details import parse_detail_question
from turnline.language.retrieval_rules import Intent

_UNRELATED_SCORE = 0.9


def build_offer(context: TurnContext, *, with_staff: bool = False) -> commands.OfferPlaybooks | None:
    """Return the question, unless the message is unrelated or it has just been asked."""
    question, message = context.dialogue.question, context.message
    if (
        question and question.offers_playbooks and not question.talked_over
    ) or Feature.HUMAN_REFUSAL in message.features:
        return None
    if not _may_be_request(context):
        return None
    candidates = list_candidates(context, message)
    # An unlikely Playbook about a booking would only alarm: "cancel" is no reply to "I love my new color".
    playbooks = [
        playbook
        for each in candidates
        if (playbook := context.playbooks.get(each.playbook_id or ""))
        and playbook.flow
        and (not playbook.selects_booking or (each.score >= NEGLIGIBLE_SCORE and _may_have_booking(context)))
    ]
    needs_staff = with_staff or candidates[0].intent is Intent.EMERGENCY
    labels = {chip.playbook: chip.label for chip in context.playbooks[context.agent.home].chips}
    choices = {
        each.id: shorten(context.translate(labels.get(each.id, each.name)), MAX_LABEL, placeholder="…")
        for each in playbooks[: 1 if needs_staff else 2]
    }
    handoff = find_handoff_playbook(context.agent)
    choices.setdefault(handoff.id if handoff else HANDOFF_CHIP_TARGET, context.agent.wording.human_chip)
    chips = tuple(Chip(label=label, payload=PlaybookPayload(target).payload) for target, label in choices.items())
    text = context.format_line(context.agent.wording.which_playbook)
    return commands.OfferPlaybooks(message=Message(text=text, chips=chips[:2])) if len(chips) > 1 else None


def add_offer(context: TurnContext, answer: Guess) -> Guess:
    """Follow the answer to a message that may also be a request with the Playbooks that it may be asking for."""
    features = context.message.features
    if context.dialogue.flows or features & {Feature.FACT_QUESTION, Feature.ELLIPSIS}:
        return answer
    if (detail_question := parse_detail_question(context.message.text)) and detail_question.asks_about_data:
        return answer
    is_plain_question = Feature.QUESTION in features and Feature.REQUEST not in features
    min_score = RIVAL_SCORE if is_plain_question else POSSIBLE_SCORE
    offer = build_offer(context) if get_action_score(context, context.message) >= min_score else None
    if not offer or not isinstance(answer.commands[0], commands.Reply):
        return answer
    return replace(answer, commands=(*answer.commands, offer))


def _may_have_booking(context: TurnContext) -> bool:
    scheduling = context.agent.capabilities.scheduling
    return bool(context.turn.upcoming_bookings or (scheduling and scheduling.has_external_calendar))


def _may_be_request(context: TurnContext) -> bool:
    message = context.message
    if get_action_score(context, message) >= POSSIBLE_SCORE:
        return True
    is_request = Feature.QUESTION not in message.features or Feature.REQUEST in message.features
    unrelated = (
        each for each in list_candidates(context, message) if each.intent in (Intent.OUT_OF_SCOPE, Intent.CHAT)
    )
    return is_request and len(message.unread_words) > 1 and sum(each.score for each in unrelated) < _UNRELATED_SCORE
