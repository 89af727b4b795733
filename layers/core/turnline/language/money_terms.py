"""What a language supplies for finding money amounts."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class MoneyTerms:
    """Each string is a regular expression for folded text."""

    number_words: Mapping[str, int]
    multipliers: frozenset[str]
    """The number words below a thousand that multiply the preceding one, as in "two hundred"."""
    number_connector: str
    """What may join two number words, apart from a space or a hyphen."""
    currency: str
    thousands_currency: str
    """The words for a thousand units of currency, such as "grand"."""
    range_connector: str
    range_opener: str
    """The word before a range whose bounds are joined by `last_conjunction`."""
    alternative_connector: str
    amount_follower: str
    """The words that may follow an amount, and are not its unit."""
    price_term: str
    price_filler: str
    """The words between a price term and its amount."""
    copula: str
    """The verbs after which a number without a unit is an amount, in a reply to a `price_question`."""
    price_question: str
    negation: str
    negation_end: str
    """The words that a negation does not reach past."""
    rejection: str
    """The phrases after which an amount is not asserted."""
    pair_term: str
    total_term: str
    difference_term: str
    conjunction: str
    last_conjunction: str
    """The word before the last item of a list."""
