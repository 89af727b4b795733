"""A BM25 index of passages that is built at compile time and loads quickly."""

import heapq
import json
import math
import struct
from base64 import b64decode, b64encode
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import compress, repeat
from typing import Any, Self

from turnline.language.pack import DEFAULT_LANGUAGE, get_language_pack
from turnline.retrieval.passages import Passage
from turnline.retrieval.query import SearchQuery
from turnline.retrieval.terms import extract_passage_terms

_FORMAT_VERSION = 2
_K1, _B = 1.2, 0.5
_TITLE_WEIGHT = 3
# A term's impact on a passage is one byte. With a lower bound (as in BM25+), another term outweighs another repeat.
_MIN_IMPACT, _MAX_IMPACT = 80, 255
_WEIGHT_SCALE = 256
"""Term weights are scaled to integers, so that equal scores tie exactly and rank in passage order."""


class SearchIndex:
    def __init__(self, passages: list[list[Any]], postings: dict[str, str], locale: str) -> None:
        """Use `build` or `from_json`. `passages` and `postings` stay serialized, so loading does no work per term."""
        self._passages = passages
        self._postings = postings
        self._locale = locale
        self.rules = get_language_pack(locale).retrieval_rules

    @classmethod
    def build(cls, passages: Iterable[Passage], locale: str = DEFAULT_LANGUAGE) -> Self:
        """Index `passages` by the rules of `locale`, which then also apply to every query."""
        rules = get_language_pack(locale).retrieval_rules
        rows: list[list[Any]] = [[passage.source, passage.title, passage.text, passage.cells] for passage in passages]
        term_counts = [
            Counter(extract_passage_terms(title, rules) * _TITLE_WEIGHT + extract_passage_terms(text, rules))
            for _, title, text, _ in rows
        ]
        average_length = sum(counts.total() for counts in term_counts) / max(len(rows), 1) or 1
        impacts: defaultdict[str, dict[int, int]] = defaultdict(dict)
        for index, counts in enumerate(term_counts):
            damping = _K1 * (1 - _B + _B * counts.total() / average_length)
            impact_by_count = {
                count: _MIN_IMPACT + int((_MAX_IMPACT - _MIN_IMPACT) * count / (count + damping))
                for count in set(counts.values())
            }
            for term, count in counts.items():
                impacts[term][index] = impact_by_count[count]
        return cls(rows, {term: _encode_postings(impacts[term], len(rows)) for term in impacts}, locale)

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        if not isinstance(stored, dict) or stored.get("format") != _FORMAT_VERSION:
            raise ValueError(f"This is not a search index of format {_FORMAT_VERSION}. Compile the agent again.")
        return cls(stored["passages"], stored["postings"], stored["locale"])

    def to_json(self) -> str:
        stored = {
            "format": _FORMAT_VERSION,
            "locale": self._locale,
            "passages": self._passages,
            "postings": self._postings,
        }
        return json.dumps(stored, separators=(",", ":"))

    def get_full_text(self) -> str:
        return "\n".join(f"{title}\n{text}" for _, title, text, _ in self._passages)

    def __len__(self) -> int:
        return len(self._passages)

    def __contains__(self, term: object) -> bool:
        return term in self._postings

    def get_passage(self, index: int) -> Passage:
        source, title, text, cells = self._passages[index]
        return Passage(source, title, text, tuple(map(tuple, cells)))

    def parse_query(self, question: str) -> SearchQuery:
        return SearchQuery(question, self, self.rules)

    def get_impacts(self, term: str) -> bytes:
        """Return one byte per passage, which is zero if the passage lacks `term`."""
        return _decode_postings(self._postings.get(term, ""), len(self))

    def compute_idf(self, impacts: bytes) -> float:
        document_frequency = len(self) - impacts.count(0)
        return math.log(1 + (len(self) - document_frequency + 0.5) / (document_frequency + 0.5))

    def rank_passages(self, terms: Iterable[str], limit: int) -> list[tuple[int, float]]:
        """Return the index and BM25 score of up to `limit` passages that have any of `terms`, best first."""
        scores = [0] * len(self)
        passage_indexes = list(range(len(self)))
        for impacts in map(self.get_impacts, terms):
            weight = math.ceil(self.compute_idf(impacts) * _WEIGHT_SCALE)
            for index in compress(passage_indexes, impacts):
                scores[index] += weight * impacts[index]
        best_indexes = heapq.nlargest(limit, compress(passage_indexes, scores), key=scores.__getitem__)
        return [(index, scores[index] / _WEIGHT_SCALE / _MAX_IMPACT) for index in best_indexes]


def _encode_postings(impacts: Mapping[int, int], passage_count: int) -> str:
    """Encode a rare term as (passage index, impact) pairs, and a common one as one byte per passage."""
    if len(impacts) * 10 < passage_count:
        return b64encode(b"".join(struct.pack("<IB", *pair) for pair in impacts.items())).decode()
    return b64encode(bytes(map(impacts.get, range(passage_count), repeat(0)))).decode()


def _decode_postings(encoded: str, passage_count: int) -> bytes:
    """Return a term's impact on every passage. The decoded length distinguishes the two encodings."""
    decoded = b64decode(encoded)
    if len(decoded) == passage_count:
        return decoded
    impacts = bytearray(passage_count)
    for index, impact in struct.iter_unpack("<IB", decoded):
        impacts[index] = impact
    return bytes(impacts)
