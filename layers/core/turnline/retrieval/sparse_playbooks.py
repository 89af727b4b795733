"""Scores the Playbooks that have only a few examples.

The router's regression scores such a class low beside the hundreds of off-topic examples, although the mean of
its examples ranks it well. So the off-topic score of a message that is nearer to one of those means goes to them.
"""

import numpy as np
from numpy.typing import NDArray

from turnline.retrieval.encoder import Vectors

MAX_EXAMPLES = 9
"""A Playbook's name and the alternatives of its when-to-use line count as examples."""
_MIN_SIMILARITY = 0.22
_OFF_TOPIC_ALLOWANCE = 0.15
"""By how much the nearest of all off-topic examples may be nearer than a Playbook's mean."""
_FULL_TRANSFER_MARGIN = 0.15
_TEMPERATURE = 0.11


class SparsePlaybooks:
    def __init__(
        self, vectors: Vectors, classes: NDArray[np.int64], sole_classes: set[int], off_topic_vectors: Vectors
    ) -> None:
        """`classes` has the class of each of `vectors`. A class in `sole_classes` shares its Playbook with no other."""
        self._classes, counts = np.unique(classes, return_counts=True)
        sums = (self._classes[:, None] == classes).astype(np.float32) @ vectors
        self._means = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        self._is_sparse = np.isin(self._classes, list(sole_classes)) & (counts <= MAX_EXAMPLES)
        self._off_topic_vectors = off_topic_vectors

    def transfer_score(self, scores: Vectors, vector: Vectors, off_topic_class: int) -> Vectors:
        """Return `scores` with a share of `off_topic_class`'s moved to the sparse Playbooks that are near `vector`."""
        if not self._is_sparse.any() or not len(self._off_topic_vectors):
            return scores
        similarities = self._means @ vector
        floor = max(_MIN_SIMILARITY, (self._off_topic_vectors @ vector).max() - _OFF_TOPIC_ALLOWANCE)
        share = np.clip((similarities[self._is_sparse].max() - floor) / _FULL_TRANSFER_MARGIN, 0, 1)
        weights = np.exp(similarities / _TEMPERATURE)
        gains = scores[off_topic_class] * share * self._is_sparse * weights / weights.sum()
        scores = scores.copy()
        scores[self._classes] += gains
        scores[off_topic_class] -= gains.sum()
        return scores
