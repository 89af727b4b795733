"""The vectors of an agent's Knowledge: of each passage's parts, and of its words."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from turnline.language.retrieval_rules import RetrievalRules
from turnline.retrieval.encoder import Vectors
from turnline.retrieval.index import SearchIndex
from turnline.retrieval.passages import Passage, split_sentences
from turnline.retrieval.terms import extract_passage_terms, list_content_words

MAX_PASSAGES_WITH_PARTS = 2000
"""With more passages than this, each has one vector, which bounds the compile time and the size of the layer."""
MAX_WORDS = 8000
_MAX_TOPIC_WORDS = 5
_SCALE = 400
"""Components of a unit vector stay below 127 / 400, so they are stored as one byte each."""


@dataclass
class KnowledgeVectors:
    part_bytes: NDArray[np.int8]
    part_offsets: NDArray[np.int64]
    """For each passage, the index in `part_bytes` of its first part."""
    word_bytes: NDArray[np.int8]
    word_terms: NDArray[np.str_]
    """The term of each row of `word_bytes`."""

    @classmethod
    def build(cls, index: SearchIndex, encode_texts: Callable[[Sequence[str]], Vectors]) -> Self:
        passages = [index.get_passage(passage_index) for passage_index in range(len(index))]
        has_parts = len(passages) <= MAX_PASSAGES_WITH_PARTS
        questions_by_term = index.rules.list_common_questions()
        parts = [_list_parts(each, questions_by_term, index.rules)[: None if has_parts else 1] for each in passages]
        words_by_term = choose_words((f"{each.title} {each.text}" for each in passages), index.rules, MAX_WORDS)
        texts = [text for passage_parts in parts for text in passage_parts]
        vectors = np.clip(np.rint(encode_texts([*texts, *words_by_term.values()]) * _SCALE), -127, 127).astype(np.int8)
        offsets = np.cumsum([0, *map(len, parts)])[:-1]
        return cls(vectors[: len(texts)], offsets, vectors[len(texts) :], np.array(list(words_by_term), np.str_))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)

    @cached_property
    def _part_vectors(self) -> Vectors:
        return self.part_bytes.astype(np.float32) / np.float32(_SCALE)

    @cached_property
    def _word_vectors(self) -> Vectors:
        return self.word_bytes.astype(np.float32) / np.float32(_SCALE)

    def compare_passages(self, vector: Vectors) -> Vectors:
        """Return, for each passage, the highest cosine similarity of any of its parts to `vector`."""
        return np.maximum.reduceat(self._part_vectors @ vector, self.part_offsets)

    def find_similar_terms(self, vector: Vectors, min_similarity: float, limit: int) -> dict[str, float]:
        similarities = self._word_vectors @ vector
        indexes = sorted(np.flatnonzero(similarities >= min_similarity), key=lambda index: -similarities[index])
        return {str(self.word_terms[index]): float(similarities[index]) for index in indexes[:limit]}


def _list_parts(passage: Passage, questions_by_term: Mapping[str, list[str]], rules: RetrievalRules) -> list[str]:
    """Return the whole passage first. For prose, its sentences and the common questions on its title's topic follow."""
    whole = passage.text if passage.text.startswith(passage.title) else f"{passage.title}\n{passage.text}"
    sentences = [] if passage.cells else split_sentences(passage.text)
    heading = passage.title.rpartition(" > ")[2]
    is_topic = not passage.cells and len(heading.split()) <= _MAX_TOPIC_WORDS
    topic_terms = extract_passage_terms(heading, rules) if is_topic else []
    parts = (whole, heading, *sentences, *(each for term in topic_terms for each in questions_by_term.get(term, ())))
    return list(dict.fromkeys(rules.translate_text(part) for part in parts if part))


def choose_words(texts: Iterable[str], rules: RetrievalRules, limit: int) -> dict[str, str]:
    """Return a word for each of the `limit` terms that occur in the most `texts`."""
    words_by_term: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for text in texts:
        words = list_content_words(text, rules)
        counts.update(words.keys())
        for term, word in words.items():
            words_by_term.setdefault(term, word)
    return {term: words_by_term[term] for term, _ in counts.most_common(limit)}
