"""The Policy that blocks a reply that states a money amount which the business did not supply."""

from collections.abc import Collection

from turnline.conversation.turn import Turn
from turnline.definition.agent import Agent
from turnline.policies.results import PolicyViolation

MAX_QUANTITY = 12
MAX_UNSTATED_TERMS = 3
"""The most terms in a sum whose terms the reply does not state."""
MAX_STATED_TERMS = 5


def check_prices(turn: Turn, agent: Agent, text: str) -> PolicyViolation | None:
    from turnline.language import money  # Only a model's reply needs it.

    if not (mentions := money.find_amount_mentions(text, turn.input.text)):
        return None
    business_amounts, person_amounts = _collect_conversation_amounts(turn)
    known_amounts = business_amounts.union(turn.evidence.known_amounts)
    for mention in mentions:
        if mention.amount in known_amounts or (mention.amount in person_amounts and not mention.is_asserted):
            continue
        if mention.is_difference and _is_stated_difference(mention.amount, known_amounts & money.find_amounts(text)):
            continue
        if not _is_derived_amount(mention.amount, known_amounts, turn.input.text, text):
            return PolicyViolation(
                "known_prices", "The reply states a price that is not in the business's information."
            )
    return None


def _collect_conversation_amounts(turn: Turn) -> tuple[set[int], set[int]]:
    """Return the amounts that the business has stated in the conversation, and those that the person has.

    An amount that the agent repeated after the person, as a Flow's confirmation does, is not the business's.
    """
    from turnline.language import money

    business_amounts: set[int] = set()
    person_amounts: set[int] = set()
    for message in turn.snapshot.recent:
        if message.who == "person":
            person_amounts |= money.find_amounts(message.text)
            continue
        amounts = {each.amount for each in money.find_amount_mentions(message.text) if each.is_asserted}
        business_amounts |= amounts if message.who == "staff" else amounts - person_amounts
    return business_amounts, person_amounts | money.find_numbers(turn.input.text)


def _is_stated_difference(amount: int, stated_amounts: set[int]) -> bool:
    return any(amount + stated in stated_amounts for stated in stated_amounts)


def _is_derived_amount(amount: int, known_amounts: set[int], question: str, reply: str) -> bool:
    """Return whether `amount` is a multiple or sum of `known_amounts` that `question` or `reply` calls for.

    Unrestricted sums and multiples of a price list would match almost any round number.
    """
    from turnline.language import money

    quantities = {1, *(each for each in money.find_quantities(f"{question}\n{reply}") if each <= MAX_QUANTITY)}
    stated_amounts = known_amounts & money.find_amounts(reply)
    unstated_count = min(money.count_summed_items(question, reply), MAX_UNSTATED_TERMS)
    if len(stated_amounts) >= unstated_count:  # `reply` states every term, so its total must be their sum.
        unstated_count = 1
    return (
        any(amount == known * quantity for known in known_amounts for quantity in quantities)
        or _is_sum(amount, known_amounts, unstated_count)
        or _is_sum(
            amount,
            {stated * quantity for stated in stated_amounts for quantity in quantities},
            min(len(stated_amounts), MAX_STATED_TERMS),
        )
    )


def _is_sum(amount: int, terms: Collection[int], max_term_count: int) -> bool:
    remainders = {amount}
    for _ in range(max_term_count):
        if not remainders.isdisjoint(terms):
            return True
        remainders = {remainder - term for remainder in remainders for term in terms if term < remainder}
    return False
