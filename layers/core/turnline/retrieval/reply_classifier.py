"""Tells names from other words, and answers from remarks, with linear models over the encoder's vector."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from turnline.language.retrieval_rules import ReplyClass
from turnline.retrieval.encoder import Vectors

CLASS_GROUPS = (
    (ReplyClass.GIVEN_NAME, ReplyClass.NON_NAME),
    (ReplyClass.PLAIN_ANSWER, ReplyClass.ASIDE, ReplyClass.STAFF_NOTE),
)
"""Each group has one model, so the probabilities of its classes add up to 1."""


@dataclass(frozen=True)
class ReplyClassifier:
    classes: NDArray[np.str_]
    weights: Vectors
    """One row for each of `classes`."""
    biases: Vectors

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)

    def compute_probability(self, vector: Vectors, reply_class: ReplyClass) -> float:
        exponentials = dict(zip(self.classes.tolist(), np.exp(self.weights @ vector + self.biases), strict=True))
        group = next(group for group in CLASS_GROUPS if reply_class in group)
        return float(exponentials[reply_class] / sum(exponentials[each] for each in group))
