"""The measurements of one passage against one question."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from turnline.language.retrieval_rules import FactType
from turnline.retrieval.passages import Passage
from turnline.retrieval.query import SearchQuery

_COVERAGE_WEIGHT = 0.25
_TITLE_WEIGHT = 0.05
_OPTIONAL_TERM_WEIGHT = 0.1
_FACT_WEIGHT = 0.1


@dataclass(frozen=True)
class SearchHit:
    passage: Passage
    query: SearchQuery
    subject: SearchQuery
    """What the question refers back to. It has no terms if the question stands alone."""
    similarity: float
    """The cosine similarity of the question to the passage, its title or one of its sentences."""
    term_strengths: Mapping[str, float]
    """For each term of `query` and `subject`: 1 if the passage has it, or else the similarity of its closest word."""
    term_weights: Mapping[str, float]
    similar_terms: Mapping[str, Mapping[str, float]]
    optional_match_count: int
    title_coverage: float
    """The largest share of any one topic in the title that the question mentions."""
    stated_facts: frozenset[FactType]
    """Those of the query's fact types that the passage states."""
    is_only_source: bool
    """No other passage states those fact types."""

    @cached_property
    def coverage(self) -> float:
        return self.compute_coverage(self.term_strengths)

    @property
    def has_asked_facts(self) -> bool:
        return bool(self.stated_facts) or not self.query.fact_types

    @cached_property
    def score(self) -> float:
        lexical_score = _COVERAGE_WEIGHT * self.coverage + _TITLE_WEIGHT * self.title_coverage
        lexical_score += _OPTIONAL_TERM_WEIGHT * min(self.optional_match_count, 2) / (len(self.term_strengths) + 1)
        return self.similarity + lexical_score + _FACT_WEIGHT * self.has_asked_facts

    def compute_coverage(self, terms: Iterable[str]) -> float:
        """Return the share of `terms` that the passage has, with rare terms weighing more. It is 1 for no terms."""
        weights = {term: self.term_weights[term] for term in terms}
        matched_weight = sum(weight * self.term_strengths[term] for term, weight in weights.items())
        return matched_weight / sum(weights.values()) if weights else 1.0
