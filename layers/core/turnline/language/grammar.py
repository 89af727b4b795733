"""Ordered rules that split a token string into phrases, left to right. The first rule that matches is used.

A pattern is a regular expression over the output of `tokenize_text`, with two changes: (a|b) only groups,
and <a|b> captures. A match ends at the end of a token, and a look-behind starts at the start of one.
Every repetition is bounded, so a scan takes linear time.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Generic, TypeVar

Meaning = TypeVar("Meaning")

CLAUSE_END = r"(?= [,.!?;] | $)"
"""A look-ahead for the end of a clause."""


def join_alternatives(*patterns: str) -> str:
    return f"({'|'.join(patterns)})"


def split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _translate_pattern(pattern: str) -> str:
    pattern = re.sub(r"(\(\?<[=!])(?=[a-z])", r"\1\\b", pattern)
    pattern = re.sub(r"(?<!\\)\((?!\?)", "(?:", pattern)
    return re.sub(r"(?<!\(\?)<", "(", pattern).replace(">", ")")


class Grammar(Generic[Meaning]):
    def __init__(self, rules: Sequence[tuple[str, Meaning]]) -> None:
        self._rules = rules

    @cached_property
    def _compiled(self) -> tuple[re.Pattern[str], dict[int | None, tuple[Meaning, slice]]]:
        # Compiled on first use: a Lambda function that parses nothing avoids the cost at a cold start.
        expressions = []
        meanings: dict[int | None, tuple[Meaning, slice]] = {}
        groups = 0
        for pattern, meaning in self._rules:
            captures = pattern.count(">")
            # The empty group closes last, so `lastindex` identifies the rule that matched.
            expressions.append(f"(?:{_translate_pattern(pattern)}) ()")
            meanings[groups + captures + 1] = meaning, slice(groups, groups + captures)
            groups += captures + 1
        return re.compile("|".join(expressions)), meanings

    def match_phrase(self, tokens: str, index: int = 0) -> tuple[Meaning, tuple[str, ...], int] | None:
        """Return the meaning of the phrase at `index`, its captures ("" if unmatched) and its end index."""
        expression, meanings = self._compiled
        match = expression.match(tokens, index)
        if match is None:
            return None
        meaning, captures = meanings[match.lastindex]
        captured_texts = match.groups("")[captures] if captures.start < captures.stop else ()
        return meaning, captured_texts, match.end()

    def scan_phrases(self, tokens: str, unknown: Meaning) -> list[Meaning]:
        """Return the meaning of each phrase in `tokens`, with `unknown` for each token that no rule matches."""
        meanings = []
        index = 0
        while index < len(tokens):
            meaning, _, index = self.match_phrase(tokens, index) or (unknown, (), find_next_token(tokens, index))
            meanings.append(meaning)
        return meanings


def get_previous_token(tokens: str, index: int) -> str:
    return tokens[tokens.rfind(" ", 0, max(index - 1, 0)) + 1 : index].strip()


def find_next_token(tokens: str, index: int) -> int:
    return tokens.index(" ", index) + 1
