"""Searches Knowledge by meaning and by words, and measures how well each passage fits a question."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from turnline.language.retrieval_rules import FactType
from turnline.retrieval.encoder import SentenceEncoder
from turnline.retrieval.hits import SearchHit
from turnline.retrieval.index import SearchIndex
from turnline.retrieval.knowledge_vectors import KnowledgeVectors
from turnline.retrieval.query import MAX_QUERY_LENGTH, SearchQuery
from turnline.retrieval.terms import extract_stems
from turnline.text_folding import fold_for_search

_CANDIDATE_COUNT = 12
"""From each of the two rankings."""
_MIN_WORD_SIMILARITY = 0.5
_MAX_SIMILAR_TERMS = 6
_MAX_ENCODED_WORDS = 8


class KnowledgeSearch:
    def __init__(self, index: SearchIndex, vectors: KnowledgeVectors, encoder: SentenceEncoder) -> None:
        self._index = index
        self._vectors = vectors
        self._encoder = encoder
        self.search = lru_cache(maxsize=32)(self._search)
        """Cached, because the reading and the built-in decider ask the same questions."""

    def _search(
        self, question: str, subject: str = "", implied_facts: frozenset[FactType] = frozenset()
    ) -> Sequence[SearchHit]:
        """Return the candidates for `question`, best first.

        `subject` is what its "it" or "that" refers to, and `implied_facts` are what an earlier question asked for.
        """
        index = self._index
        if not len(index) or not question.strip():
            return []
        question = question[-MAX_QUERY_LENGTH:]
        query, subject_query = index.parse_query(question), index.parse_query(subject)
        query.fact_types = query.fact_types or set(implied_facts)
        text = index.rules.expand_abbreviations(f"{subject}: {question}" if subject else question)
        similarities = self._vectors.compare_passages(self._encoder.encode_text(text))
        words_by_term = subject_query.words_by_term | query.words_by_term
        variants = {
            term: {**(self._find_similar_terms(word) if position < _MAX_ENCODED_WORDS else {}), term: 1.0}
            for position, (term, word) in enumerate(words_by_term.items())
        }
        lexical_ranking = index.rank_passages(words_by_term or query.all_terms, _CANDIDATE_COUNT)
        semantic_ranking = np.argsort(-similarities, kind="stable")[:_CANDIDATE_COUNT].tolist()
        get_impacts = cache(index.get_impacts)
        weights = {term: 1 + index.compute_idf(get_impacts(term)) for term in words_by_term}

        passages = {each: index.get_passage(each) for each in sorted({*semantic_ranking, *dict(lexical_ranking)})}
        # If a row is about dogs, "dog" is no other word for "cat".
        row_titles = " ".join(passage.title for passage in passages.values() if passage.cells)
        variants |= {term: {term: 1.0} for term in extract_stems(row_titles, index.rules) if term in variants}

        hits = []
        for passage_index, passage in passages.items():
            strengths = {
                term: max((value for each, value in similar.items() if get_impacts(each)[passage_index]), default=0)
                for term, similar in variants.items()
            }
            hits.append(
                SearchHit(
                    passage,
                    query,
                    subject_query,
                    similarity=float(similarities[passage_index]),
                    term_strengths=strengths,
                    term_weights=weights,
                    similar_terms=variants,
                    optional_match_count=sum(bool(get_impacts(each)[passage_index]) for each in query.optional_terms),
                    title_coverage=self._compute_title_coverage(passage.title, query, variants),
                    stated_facts=frozenset(each for each in query.fact_types if get_impacts(each)[passage_index]),
                    is_only_source=all(get_impacts(each).count(0) == len(index) - 1 for each in query.fact_types),
                )
            )
        return sorted(hits, key=lambda hit: -hit.score)

    def _find_similar_terms(self, word: str) -> dict[str, float]:
        if not word.isalpha():
            return {}
        vector = self._encoder.encode_text(word)
        return self._vectors.find_similar_terms(vector, _MIN_WORD_SIMILARITY, _MAX_SIMILAR_TERMS)

    def _compute_title_coverage(self, title: str, query: SearchQuery, variants: dict[str, dict[str, float]]) -> float:
        """Return the largest share of any one topic in `title` that the question mentions."""
        rules, shares = self._index.rules, [0.0]
        for topic in rules.split_title(fold_for_search(rules.translate_text(title))):
            fact_types, remainder = rules.find_asked_facts(topic)
            terms = [term for term in extract_stems(remainder, rules) if term not in rules.filler_terms]
            if terms:
                strengths = (max((each.get(term, 0) for each in variants.values()), default=0) for term in terms)
                shares.append(sum(strengths) / len(terms))
            elif fact_types & query.fact_types:
                shares.append(1)
        return max(shares)
