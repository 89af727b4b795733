"""The Policies that check each message of the reply, in order."""

from collections.abc import Callable

from turnline.conversation.reply import Message
from turnline.conversation.turn import Turn
from turnline.definition.agent import Agent
from turnline.policies.brief import check_brief_quotation
from turnline.policies.claims import check_claims
from turnline.policies.languages import check_reply_language
from turnline.policies.offered_times import check_offered_times
from turnline.policies.prices import check_prices
from turnline.policies.results import PolicyViolation
from turnline.policies.user_checks import run_user_checks

MODEL_REPLY_POLICIES: tuple[Callable[[Turn, Agent, str], PolicyViolation | None], ...] = (
    check_claims,
    check_offered_times,
    check_brief_quotation,
    check_reply_language,
    check_prices,
)


def get_visible_text(message: Message) -> str:
    """Return the text, cards and chip labels of `message`, one a line."""
    cards = (part for card in message.cards for part in (card.title, card.text, card.link, card.image) if part)
    return "\n".join((message.text, *cards, *(chip.label for chip in message.chips)))


def find_reply_violation(turn: Turn, agent: Agent, message: Message) -> PolicyViolation | None:
    """Return the first violation in `message`.

    A message from staff is not checked. A message that no model wrote gets only the user-defined checks.
    """
    if message.by == "staff":
        return None
    text = get_visible_text(message)
    for policy in MODEL_REPLY_POLICIES if message.by == "agent" else ():
        if violation := policy(turn, agent, text):
            return violation
    return run_user_checks(turn, agent, "after", text)
