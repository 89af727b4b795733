"""English word stems. A Stemmer is not thread-safe, and one with no cache is cheap, so each call constructs one."""

from collections.abc import Sequence

import Stemmer


def stem_words(words: Sequence[str]) -> list[str]:
    stems: list[str] = Stemmer.Stemmer("english", 0).stemWords(words)
    return stems


def stem_word(word: str) -> str:
    return stem_words([word])[0]
