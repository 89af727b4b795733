"""Finds a user-defined phrase in a message, allowing for inflections, typos, word order and a few other words."""

import re
from functools import lru_cache
from typing import NamedTuple

from turnline.language.en.name_vocabulary import COMMON_WORDS, NON_NAME_WORDS
from turnline.language.en.stemming import stem_word
from turnline.language.en.tokenizer import normalize_text
from turnline.language.en.typos import list_corrections

_MAX_FORWARD_DISTANCE, _MAX_BACKWARD_DISTANCE = 4, 3
"""The limits, in words, between the matches of two consecutive words of a phrase."""
_NEGATION_SCOPE = 3
_MIN_PREFIX_LENGTH = 5
"""A shorter word is the prefix of too many others: "fire" of "fireplace"."""
_MIN_LONE_TYPO_LENGTH = 7

_CLAUSE_BREAK = re.compile(r"[,.;!?\n]|\b(?=(?:but|because|what|when|how|you)\b)", re.IGNORECASE)
_CONTRACTED_IS = re.compile(r"['’]s\b", re.IGNORECASE)
_NEGATION = re.compile(r"\b(?:(?:can|won|could|does|do|did|is|are|has|have)n? ?t|cannot|unable|can not|will not)\b")
_HYPOTHETICAL = re.compile(r"^(?:will|would|might) (?:my|the|it|i)\b")
_FILLER = frozenset({"is", "are", "a", "an", "the", "to", "really", "very", "so", "even", "still", "just"})
_PARTICLES = frozenset({"in", "out", "on", "off", "up", "down", "over"})
_IRREGULAR_FORMS = {
    "swollen": "swell",
    "bled": "bleed",
    "smelt": "smell",
    "burnt": "burn",
    "broke": "break",
    "broken": "break",
    "fell": "fall",
    "fallen": "fall",
    "froze": "freeze",
    "frozen": "freeze",
    "bitten": "bite",
    "teeth": "tooth",
}
_DOUBLE_CONSONANT = re.compile(r"([^aeiou])\1")


class _Word(NamedTuple):
    text: str
    position: int
    is_negated: bool
    is_hypothetical: bool


def contains_phrase(text: str, phrase: str) -> bool:
    """Return whether `text` has `phrase`. A negation in `phrase` is required, and one only in `text` is ignored."""
    normalized_phrase, expected_words = _parse_text(phrase, negation_scope=1)
    normalized_text, text_words = _parse_text(text, _NEGATION_SCOPE)
    if not normalized_phrase:  # An emoji, for example.
        return phrase in text
    # Some scripts have no spaces between words.
    boundary = " " if normalized_phrase.isascii() else ""
    if f"{boundary}{normalized_phrase}{boundary}" in f" {normalized_text} ":
        return True
    words = [word for word in text_words if not word.is_hypothetical]
    positions: set[int] = set()
    for index, expected in enumerate(expected_words):
        backward_distance = 0 if expected.text in _PARTICLES else _MAX_BACKWARD_DISTANCE
        distances = [distance for distance in range(-backward_distance, _MAX_FORWARD_DISTANCE + 1) if distance]
        positions = {
            word.position
            for word in words
            if (index == 0 or any(word.position - distance in positions for distance in distances))
            and (word.is_negated or not expected.is_negated)
            and _matches_word(word.text, expected.text, is_whole_phrase=len(expected_words) == 1)
        }
    return bool(positions)


@lru_cache(maxsize=256)
def _parse_text(text: str, negation_scope: int) -> tuple[str, tuple[_Word, ...]]:
    """Return `text` normalized, and its content words. Every message is compared with each of an agent's phrases."""
    return normalize_text(text), tuple(_split_words(text, negation_scope))


def _split_words(text: str, negation_scope: int) -> list[_Word]:
    """Return the content words of `text`. "Not" negates the next `negation_scope` words, and "no" the next one."""
    words, position = [], 0
    for clause in _CLAUSE_BREAK.split(_CONTRACTED_IS.sub("", text)):
        clause = _NEGATION.sub("not", normalize_text(clause))
        is_hypothetical, negated_count = bool(_HYPOTHETICAL.match(clause)), 0
        for token in clause.split():
            if token in ("no", "not"):
                negated_count = 1 if token == "no" else negation_scope
            elif token not in _FILLER:
                words.append(_Word(token, position, negated_count > 0, is_hypothetical))
                position, negated_count = position + 1, negated_count - 1
        position += _MAX_FORWARD_DISTANCE - 1  # Only adjacent words match across a clause break.
    return words


@lru_cache(maxsize=4096)
def _matches_word(word: str, expected: str, *, is_whole_phrase: bool) -> bool:
    stem = _get_stem(expected)
    if _get_stem(word) == stem or (word.startswith(expected) and len(expected) >= _MIN_PREFIX_LENGTH):
        return True
    # "Small" is one edit from "smell", so a known word is never a typo.
    is_known = word in COMMON_WORDS or word in NON_NAME_WORDS
    is_distant = word[0] != expected[0] or len(set(stem) - set(word)) > 1
    if is_known or is_distant or (is_whole_phrase and len(word) < _MIN_LONE_TYPO_LENGTH):
        return False
    return stem in map(_get_stem, list_corrections(word))


def _get_stem(word: str) -> str:
    """Return the stem of `word` with no double consonant, since doubling is the most common misspelling."""
    return _DOUBLE_CONSONANT.sub(r"\1", stem_word(_IRREGULAR_FORMS.get(word, word)))
