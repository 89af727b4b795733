"""Finds money amounts in any supported language. Each is in hundredths of a unit, without its currency."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

from turnline.language.money_terms import MoneyTerms
from turnline.language.terms import join_patterns, load_language_terms
from turnline.text_folding import fold_text

_TERMS: tuple[MoneyTerms, ...] = load_language_terms("money_terms")
"""Every language's, because a reply in one language may quote a price list in another."""
_join = partial(join_patterns, _TERMS)

_WORD_VALUES = {word: value for terms in _TERMS for word, value in terms.number_words.items()}
_MULTIPLIERS = {word for terms in _TERMS for word in terms.multipliers}
_WORD = rf"(?:{'|'.join(_WORD_VALUES)})\b"
_DIGITS = r"(?<![\d.,])(?>\d{1,3}(?:[,.\u00a0\u202f]\d{3}){1,3}(?!\d)|\d{1,9})(?>(?:[.,]\d\d?)?)(?!\d)(?:k\b)?"
_SPELLED_NUMBER = rf"\b{_WORD}(?:(?:[ -]|{_join(lambda terms: terms.number_connector)}){_WORD}){{0,6}}"
_CURRENCY_CODE = r"(?:usd|eur|gbp|cad|aud|mxn)"
_CURRENCY_PREFIX = rf"(?:[$€£¥₹]|\b{_CURRENCY_CODE}) ?"
_THOUSANDS_SUFFIX = re.compile(rf" {_join(lambda terms: terms.thousands_currency)}\b(?! [a-z]+s\b)")
_CURRENCY_SUFFIX = (
    rf"[ -]?(?:(?:us)?[$€£](?! ?\d)|(?:us )?(?:{_join(lambda terms: terms.currency)}|{_CURRENCY_CODE})\b)"
)
_RANGE_CONNECTOR = _join(lambda terms: terms.range_connector)
_NO_UNIT = (
    rf"(?![:/-]\d| ?%|[a-z]| (?:{_RANGE_CONNECTOR}|{_join(lambda terms: terms.alternative_connector)}) \d"
    rf"| (?!{_join(lambda terms: terms.amount_follower)}\b)[a-z])"
)
_PRICE_TERM = rf"\b{_join(lambda terms: terms.price_term)}(?: {_join(lambda terms: terms.price_filler)}){{0,3}}:? "
_AMOUNT_PATTERNS = (
    re.compile(rf"{_CURRENCY_PREFIX}({_DIGITS})(?:(?:[-–]| {_RANGE_CONNECTOR} )({_DIGITS}){_NO_UNIT})?"),
    re.compile(rf"(?:({_DIGITS})(?: ?[-–] ?| {_RANGE_CONNECTOR} ))?({_DIGITS}|{_SPELLED_NUMBER}){_CURRENCY_SUFFIX}"),
    re.compile(rf"{_PRICE_TERM}({_DIGITS}){_NO_UNIT}"),
    re.compile(rf"({_DIGITS}|{_SPELLED_NUMBER}){_THOUSANDS_SUFFIX.pattern}"),
    re.compile(
        rf"\b{_join(lambda terms: terms.range_opener)} ({_DIGITS}) {_join(lambda terms: terms.last_conjunction)} "
        rf"(?:{_CURRENCY_PREFIX}|{_DIGITS}{_CURRENCY_SUFFIX})"
    ),
)
_PRICE_QUESTION = re.compile(rf"\b{_join(lambda terms: terms.price_question)}\b")
_BARE_AMOUNT = re.compile(
    rf"(?:{_join(lambda terms: terms.copula)}|:)(?: {_join(lambda terms: terms.price_filler)}){{0,2}} "
    rf"(?=\d[\d.,]*\d)({_DIGITS})(?! \d){_NO_UNIT}"
)
"""A single digit is more often a count or an hour."""
_FIELD_VALUE = re.compile(rf"(?:[:|=] | [-–—] )({_DIGITS}){_NO_UNIT}")
_CENTS_FIELD = re.compile(r"(?:cents|amount)\W{1,4}(\d{1,9})\b")
_REJECTION_PREFIX = re.compile(
    rf"(?:{_join(lambda terms: terms.negation)}(?: (?!{_join(lambda terms: terms.negation_end)}\b)[a-z]+){{0,4}}"
    rf"|\b{_join(lambda terms: terms.rejection)}|, no) [$€£]?$"
)
_BUDGET_SUFFIX = re.compile(r"(?: dollars?)? budget\b")
_QUANTITY = re.compile(
    rf"(?<![$€£\d.,:])\b(\d\d?|{_WORD})(?:x|\b)(?![:.,]\d| ?(?:[ap]\.?m\b|%|min|dollar|dolar))|(?<=\bx)(\d)\b"
)
_PAIR_TERM = re.compile(rf"\b{_join(lambda terms: terms.pair_term)}\b")
_TOTAL_TERM = re.compile(rf"\b{_join(lambda terms: terms.total_term)}\b")
_DIFFERENCE_TERM = _join(lambda terms: terms.difference_term)
_DIFFERENCE_PREFIX = re.compile(rf"\b{_DIFFERENCE_TERM}(?: [a-z]+){{0,4}}:? (?:{_CURRENCY_PREFIX})?$")
_DIFFERENCE_SUFFIX = re.compile(rf"(?:{_CURRENCY_SUFFIX})?(?: [a-z]+)? {_DIFFERENCE_TERM}\b")
_CONJUNCTION = re.compile(
    rf"\b{_join(lambda terms: terms.conjunction)}\b|[+&]|,(?= [^,.?]+ {_join(lambda terms: terms.last_conjunction)}\b)"
)


@dataclass(frozen=True)
class AmountMention:
    amount: int
    is_asserted: bool
    """False if the text denies the amount, or calls it the person's budget."""
    is_difference: bool
    """True if a word such as "more" or "difference" qualifies the amount."""


def find_amount_mentions(text: str, question: str = "") -> list[AmountMention]:
    """Return the numbers in `text` that have a currency or follow a word such as "costs".

    If `question` asks for a price, the number in "it is 95" also counts.
    """
    patterns = (*_AMOUNT_PATTERNS, _BARE_AMOUNT) if _PRICE_QUESTION.search(fold_text(question)) else _AMOUNT_PATTERNS
    folded = fold_text(text).replace("*", "")
    return [
        AmountMention(
            _parse_amount(number) * (1000 if _THOUSANDS_SUFFIX.match(folded, match.end(index)) else 1),
            _is_asserted(folded, *match.span(index)),
            _is_difference(folded, *match.span(index)),
        )
        for pattern in patterns
        for match in pattern.finditer(folded)
        for index, number in enumerate(match.groups(), 1)
        if number
    ]


def find_amounts(text: str) -> set[int]:
    return {mention.amount for mention in find_amount_mentions(text)}


def find_document_amounts(text: str) -> set[int]:
    """Return the amounts in `text`, and its field values without a unit, since a price list may omit the currency."""
    return find_amounts(text) | set(map(_parse_amount, _FIELD_VALUE.findall(fold_text(text))))


def find_numbers(text: str) -> set[int]:
    """Return every number in `text` as an amount. A field such as `total_cents` is also read as hundredths."""
    folded = fold_text(text)
    return {*map(_parse_amount, re.findall(_DIGITS, folded)), *map(int, _CENTS_FIELD.findall(folded))}


def find_quantities(text: str) -> set[int]:
    """Return the small integers in `text` that may count items, such as the 2 of "two facials"."""
    folded = fold_text(text)
    quantities = {_parse_amount(match[1] or match[2]) // 100 for match in _QUANTITY.finditer(folded)}
    return quantities | {2} if _PAIR_TERM.search(folded) else quantities


def count_summed_items(question: str, reply: str) -> int:
    """Return how many items a total in `reply` may cover, from the conjunctions in `question`."""
    minimum = 2 if _TOTAL_TERM.search(fold_text(f"{question} {reply}")) else 1
    return max(minimum, 1 + len(_CONJUNCTION.findall(fold_text(question))))


def _is_difference(text: str, start: int, end: int) -> bool:
    return bool(_DIFFERENCE_PREFIX.search(text, max(start - 80, 0), start) or _DIFFERENCE_SUFFIX.match(text, end))


def _is_asserted(text: str, start: int, end: int) -> bool:
    return not (_REJECTION_PREFIX.search(text, max(start - 80, 0), start) or _BUDGET_SUFFIX.match(text, end))


def _parse_amount(number: str) -> int:
    if not number[0].isdigit():
        return 100 * _parse_spelled_number(number)
    digits = re.sub(r"\D(?=\d{3})", "", number.removesuffix("k")).replace(",", ".")
    return int(Decimal(digits) * (100_000 if number.endswith("k") else 100))


def _parse_spelled_number(number: str) -> int:
    thousands = remainder = 0
    for word in re.split(r"[ -]", number):
        value = _WORD_VALUES.get(word, 0)
        if value == 1000:
            thousands, remainder = (remainder or 1) * value, 0
        else:
            remainder = (remainder or 1) * value if word in _MULTIPLIERS else remainder + value
    return thousands + remainder
