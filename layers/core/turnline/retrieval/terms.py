"""Converts text to search terms: folded, stemmed and without stop words."""

import re
from functools import lru_cache

from turnline.language.retrieval_rules import RetrievalRules
from turnline.text_folding import fold_for_search

WORD_PATTERN = re.compile(r"[^\W_]+(?:[-_'][^\W_]+|(?<=\d)[.,/]\d+)*")
_WORD_PART = re.compile(r"\d+|[^\W\d_]+")
_CONTENT_WORD = re.compile(r"\b[^\W\d_]{2,}(?:'[^\W\d_]+)?\b")
_SHORT_SUFFIX_HYPHEN = re.compile(r"-(?<=\w-)(?=\w{2,3}\b)")
"""The hyphen of "check-up" or "walk-ins", whose parts mean little alone."""
_HYPHENATED_WORD = re.compile(r"\b[a-z]+-[a-z]+\b")


def is_product_code(term: str) -> bool:
    """Return whether `term` mixes letters and digits, as "ab1042" does."""
    return not term.isalpha() and not term.isdigit()


@lru_cache(maxsize=16_384)
def extract_word_stems(word: str, rules: RetrievalRules) -> tuple[str, ...]:
    """Return the stems of a folded `word`. A product code gives its parts and then itself, to match any spelling."""
    parts = _WORD_PART.findall(rules.strip_contraction(word))
    joined_parts = "".join(parts)
    if len(parts) > 1 and is_product_code(joined_parts):
        is_quantity = len(parts) == 2 and parts[0].isdigit() and parts[1].isalpha()
        stems = tuple(rules.stem_words(parts))
        return stems if is_quantity else (*stems, joined_parts)
    return tuple(rules.stem_words([part for part in parts if part not in rules.stop_words]))


def extract_stems(text: str, rules: RetrievalRules) -> list[str]:
    """Return the stems of `text` in order, including repeats."""
    return _extract_folded_stems(fold_for_search(rules.translate_text(text)), rules)


def _extract_folded_stems(folded_text: str, rules: RetrievalRules) -> list[str]:
    return [stem for word in WORD_PATTERN.findall(folded_text) for stem in extract_word_stems(word, rules)]


def extract_passage_terms(text: str, rules: RetrievalRules) -> list[str]:
    """Return the terms under which a passage's `text` is indexed."""
    folded_text = fold_for_search(rules.translate_text(text))
    hyphenated_text = " ".join([token for token in folded_text.split() if "-" in token])
    unhyphenated_words = [word.replace("-", "") for word in _HYPHENATED_WORD.findall(hyphenated_text)]
    stated_facts = sorted(rules.find_stated_facts(folded_text))
    return [*_extract_folded_stems(folded_text, rules), *rules.stem_words(unhyphenated_words), *stated_facts]


def list_content_words(text: str, rules: RetrievalRules) -> dict[str, str]:
    """Return each term of `text` that is no stop word, filler or number, with the first word that has it."""
    words_by_term: dict[str, str] = {}
    for token in fold_for_search(rules.translate_text(text)).split():
        for term, word in _list_token_terms(token, rules):
            words_by_term.setdefault(term, word)
    return words_by_term


@lru_cache(maxsize=16_384)
def _list_token_terms(token: str, rules: RetrievalRules) -> list[tuple[str, str]]:
    """Return the content terms of `token`, which has no whitespace, each with its word."""
    words = _CONTENT_WORD.findall(_SHORT_SUFFIX_HYPHEN.sub("", token))
    return [
        (term, word) for word in words for term in extract_word_stems(word, rules) if term not in rules.filler_terms
    ]
