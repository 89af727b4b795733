"""Lists the words of a message that no parser of this package accounts for."""

from collections.abc import Iterable

from turnline.language.en.search_vocabulary import STOP_WORDS
from turnline.language.en.spelling import MONTHS, WEEKDAYS
from turnline.language.en.tokenizer import normalize_text, tokenize_text

_TIME_WORDS = frozenset(
    {*WEEKDAYS, *MONTHS}
    | {"today", "tonight", "tomorrow", "morning", "afternoon", "evening", "noon", "week", "weekend", "next", "am", "pm"}
    | {"oclock", "after", "before", "around"}
)
_PLEASANTRIES = frozenset({"good", "great", "sorry", "name"})


def list_unread_words(text: str, names: Iterable[str]) -> list[str]:
    """Return the normalized words of `text` that are no function word, pleasantry, time or part of `names`."""
    name_words = set(normalize_text(" ".join(names)).split())
    known_words = STOP_WORDS | _TIME_WORDS | _PLEASANTRIES | name_words
    return [word for word in tokenize_text(text, name_words).split() if word.isalpha() and word not in known_words]
