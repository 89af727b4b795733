"""Detects `never` phrases that look like typos of the agent's text. A misspelt phrase could never fail."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from turnline.console.evaluation.vocabulary import Vocabulary, collect_agent_text
from turnline.definition.agent import Agent
from turnline.language.anonymization_rules import LETTERS
from turnline_infra.compiler.diagnostics import SourceNode, quote_text
from turnline_infra.compiler.typography import normalise_typography

_WORD = re.compile(r"\w+(?:'\w+)?")
_LABEL_KEYS = ("label", "yes", "no", "human_chip", "myself")
_SIMILARITY_CUTOFF = 0.82


def normalize_for_comparison(text: str) -> str:
    """Return `text` case-folded, with whitespace collapsed and typographic punctuation converted to ASCII."""
    return normalise_typography(text).casefold()


@dataclass(frozen=True)
class PhraseChecker:
    agent: Agent
    knowledge: str

    def check_reply_phrase(self, phrase: str, node: SourceNode) -> None:
        normalized = normalize_for_comparison(phrase)
        if re.search(r"\{\w+\}|\w\*$|^\*\w", normalized):
            node.report_error("A reply is searched for these very letters, so leave out the {field} or the *.")
        elif normalized in self._text or self._is_intentional(normalized, node):
            return
        elif ", " in normalized and all(f" {part} " in self._joined_words for part in normalized.split(", ")):
            node.report_error(
                "This is read as one phrase. For several, write [one, another]. For one, put it in quotes."
            )
        elif closest := self._find_closest_phrase(_WORD.findall(normalized)):
            _report_typo(phrase, closest, node)

    def check_chip_label(self, label: str, node: SourceNode) -> None:
        normalized, labels = normalize_for_comparison(label), self._labels
        if normalized not in labels and not self._is_intentional(normalized, node):
            closest = get_close_matches(normalized, labels, 1, _SIMILARITY_CUTOFF) or [
                known_label for known_label in labels if normalized in known_label.split(", ")
            ]
            if closest:
                _report_typo(label, labels[closest[0]], node)

    def _is_intentional(self, normalized: str, node: SourceNode) -> bool:
        """Return whether the phrase is quoted in YAML, and is either one word or all known words."""
        words = re.findall(LETTERS, normalized)
        return not node.is_unquoted and (len(words) == 1 or all(word in self._vocabulary for word in words))

    def _find_closest_phrase(self, words: list[str]) -> str | None:
        normalized, agent_words = " ".join(words), self._joined_words.split()
        if not words or (len(words) == 1 and normalized in self._vocabulary):
            return None
        windows = (agent_words[index : index + len(words)] for index in range(len(agent_words)))
        candidates = {" ".join(window) for window in windows if sum(map(str.__ne__, window, words)) <= 1}
        return (
            next(iter(get_close_matches(normalized, candidates, 1, _SIMILARITY_CUTOFF)), None)
            if normalized not in candidates
            else None
        )

    @cached_property
    def _labels(self) -> dict[str, str]:
        """The agent's chip labels in each of its languages, by their normalized form."""
        sources = list(_iter_labels(self.agent.model_dump(exclude={"translations"})))
        translations = [catalog.get(each, each) for catalog in self.agent.translations.values() for each in sources]
        return {normalize_for_comparison(label): label for label in (*sources, *translations)}

    @cached_property
    def _text(self) -> str:
        return normalize_for_comparison(collect_agent_text(self.agent, self.knowledge))

    @cached_property
    def _joined_words(self) -> str:
        return f" {' '.join(_WORD.findall(self._text))} "

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._text, self.agent.locale)


def _report_typo(phrase: str, closest: str, node: SourceNode) -> None:
    node.report_error(
        f"The agent's files do not have {quote_text(phrase)}, so this might never fail. "
        f"Did you mean {quote_text(closest)}? If not, put the word that matters in quotes."
    )


def _iter_labels(data: object) -> Iterator[str]:
    if isinstance(data, tuple):
        for item in data:
            yield from _iter_labels(item)
    elif isinstance(data, dict):
        for key, value in data.items():
            if key in _LABEL_KEYS and isinstance(value, str):
                yield value
            else:
                yield from _iter_labels(value)
