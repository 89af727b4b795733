"""The router's result for one message."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from turnline.conversation.trace import RoutingCandidate
from turnline.language.retrieval_rules import Intent

_MIN_REMAINDER = 0.1
"""Bounds the factor by which excluding an intent raises the other scores."""


@dataclass(frozen=True)
class Candidate:
    """A Playbook, with the intents that lead to it, or an intent that leads to no Playbook."""

    playbook_id: str | None
    intent: Intent | None
    """The likeliest of its intents, if the message is closer to that than to the owner's examples."""
    score: float
    """From 0 to 1. The scores of all candidates add up to at most 1."""
    known_terms: frozenset[str]
    """The terms of its examples."""


@dataclass(frozen=True)
class Ranking:
    candidates: tuple[Candidate, ...]
    """Best first. There is always at least one."""
    intent_scores: Mapping[Intent, float]

    @property
    def best(self) -> Candidate:
        return self.candidates[0]

    def exclude_intent(self, intent: Intent) -> "Ranking":
        """Return the ranking on the assumption that the message does not have `intent`, which has no Playbook."""
        scale = 1 / max(1 - self.get_intent_score(intent), _MIN_REMAINDER)
        others = (each for each in self.candidates if each.intent is not intent)
        return replace(self, candidates=tuple(replace(each, score=each.score * scale) for each in others))

    def list_likeliest(self, limit: int = 3) -> list[RoutingCandidate]:
        return [
            RoutingCandidate(playbook=each.playbook_id, intent=each.intent, score=round(each.score, 3))
            for each in self.candidates[:limit]
        ]

    def get_intent_score(self, *intents: Intent) -> float:
        return sum(self.intent_scores.get(intent, 0) for intent in intents)

    def get_playbook_score(self, playbook_id: str) -> float:
        return next((each.score for each in self.candidates if each.playbook_id == playbook_id), 0)
