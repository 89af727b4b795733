"""Parses a question into the kinds of fact that it asks for and the terms that name its subject."""

import re
from collections.abc import Container
from itertools import pairwise

from turnline.language.retrieval_rules import ITEM_FACTS, FactType, RetrievalRules
from turnline.retrieval.terms import WORD_PATTERN, extract_word_stems, is_product_code
from turnline.text_folding import fold_for_search

MAX_QUERY_LENGTH = 1000
_MAX_TERMS = 16
_MAX_CORRECTIONS = 6
_TOKEN = re.compile(rf"{WORD_PATTERN.pattern}|[,.;:!?]")

Phrase = list[str]
"""Consecutive terms with no stop word or filler between them, such as "garden hose reel"."""


class SearchQuery:
    """A question, parsed against the terms of one index."""

    def __init__(self, question: str, indexed_terms: Container[str], rules: RetrievalRules) -> None:
        self._indexed_terms = indexed_terms
        self._rules = rules
        self._corrections: dict[str, str] = {}
        self.fact_types, remainder = rules.find_asked_facts(fold_for_search(question[-MAX_QUERY_LENGTH:]))
        self.product_codes: list[tuple[str, ...]] = []
        self.filler_terms: list[str] = []
        self.phrases: list[Phrase] = []
        self.possessed_phrases: list[Phrase] = []
        """The phrases that name something of the person's: "my old bike"."""
        self.words_by_term: dict[str, str] = {}
        """The terms that count against a passage that lacks them, each with the word that it came from."""
        self._parse_phrases(remainder)
        self.optional_terms = [term for term in dict.fromkeys(self.filler_terms) if term in indexed_terms]
        """The fillers that some passage has."""

    @property
    def terms(self) -> list[str]:
        return list(self.words_by_term)

    @property
    def all_terms(self) -> list[str]:
        """`terms` and `fact_types` or, if there are none, the fillers."""
        return [*self.terms, *sorted(self.fact_types - {FactType.OFFER})] or self.optional_terms

    def _parse_phrases(self, text: str) -> None:
        phrase: Phrase = []
        is_possessed = False
        for word, next_word in pairwise([*self._join_split_words(_TOKEN.findall(text)), ".", "."]):
            if word in self._rules.articles and phrase and self.fact_types & ITEM_FACTS:
                continue  # "Remove a tattoo" names one item, which "hair removal" is not.
            terms = self._parse_word(word) if len(self.words_by_term) < _MAX_TERMS else []
            if len(terms) == 1 and terms[0] in self._rules.filler_terms and not self._is_modifier(terms[0], next_word):
                self.filler_terms = [*self.filler_terms, terms.pop()][:_MAX_TERMS]
            phrase += terms
            for term in terms[:_MAX_TERMS]:
                self.words_by_term.setdefault(term, word if len(terms) == 1 else term)
            if not terms:
                if phrase:
                    (self.possessed_phrases if is_possessed else self.phrases).append(phrase[:_MAX_TERMS])
                phrase, is_possessed = [], word in self._rules.possessives

    def _join_split_words(self, words: list[str]) -> list[str]:
        """Read "micro needling" as one word, if only that is indexed."""
        joined: list[str] = []
        for word in words:
            is_pair = joined and min(len(joined[-1]), len(word)) > 2 and (joined[-1] + word).isalpha()
            stems = self._rules.stem_words([joined[-1], word, joined[-1] + word]) if is_pair else []
            if stems and stems[2] in self._indexed_terms and not all(each in self._indexed_terms for each in stems):
                word = joined.pop() + word
            joined.append(word)
        return joined

    def _is_modifier(self, filler_term: str, next_word: str) -> bool:
        if filler_term not in self._rules.modifier_fillers or not self.fact_types & ITEM_FACTS:
            return False
        return not self._rules.filler_terms.issuperset(extract_word_stems(next_word, self._rules))

    def _parse_word(self, word: str) -> list[str]:
        rules, indexed_terms = self._rules, self._indexed_terms
        terms = list(extract_word_stems(word, rules))
        if terms and is_product_code(terms[-1]):
            # A code is never corrected, since a similar one is another product. It may be indexed in parts: "SPF 50".
            if terms[-1] not in indexed_terms:
                terms.pop()
            if word[0].isalpha():
                self.product_codes.append(tuple(terms))
            return terms
        if "-" in word and (unhyphenated := rules.stem_words([word.replace("-", "")])[0]) in indexed_terms:
            return terms if all(term in indexed_terms for term in terms) else [unhyphenated]
        if len(terms) != 1 or terms[0] in indexed_terms or terms[0] in rules.filler_terms:
            return terms
        if word not in self._corrections and len(self._corrections) < _MAX_CORRECTIONS:
            candidates = rules.stem_words(rules.list_corrections(word))
            self._corrections[word] = next((term for term in candidates if term in indexed_terms), terms[0])
        return [self._corrections.get(word, terms[0])]
