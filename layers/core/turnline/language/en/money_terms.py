"""English terms for money amounts."""

from turnline.language.en.number_words import NUMBER_VALUES
from turnline.language.money_terms import MoneyTerms

TERMS = MoneyTerms(
    number_words={**NUMBER_VALUES, "hundred": 100, "thousand": 1000},
    multipliers=frozenset({"hundred"}),
    number_connector=r"(?<=hundred) and |(?<=thousand) and ",
    currency=r"dollars?|bucks|euros?|pesos|quid",
    thousands_currency=r"grand(?! (?:ave|avenue|st|street|blvd|boulevard|rd|road|dr|drive|plaza|central)\b)",
    range_connector="to",
    range_opener="between",
    alternative_connector="or",
    amount_follower=r"per|each|for|and|plus|with|an?|if|in|when|depending|up|upfront|down"
    r"|total|today|at|on|but|so|which|including|or so",
    price_term=r"costs?|prices?|priced|fees?|charges?|deposit|total|pay",
    price_filler=r"is|are|of|at|from|about|around|only|just|be|will|would|roughly|usually",
    copula=r"\b(?:is|are|be|runs?|comes? to|starts? (?:at|from)"
    r"|spend|about|around|roughly|usually|typically)|(?:it|that)['’]s",
    price_question=r"how much|prices?|costs?|charge|fees?|rates?",
    negation=r"(?<!why )\bnot|n['’]t|\bcannot",
    negation_end=r"more|over|above|exceed|but|and",
    rejection=r"rather than|instead of|your budget of",
    pair_term=r"both|twice|pair|couple|double",
    total_term=r"total|(?:al)?together|both|combined|comes? to|in all",
    difference_term=r"more|less|extra|cheaper|difference",
    conjunction=r"and|plus|with",
    last_conjunction="and",
)
