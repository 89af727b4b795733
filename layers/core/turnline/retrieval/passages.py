"""The unit of text that a search returns, and the splitting of long text into chunks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_SEPARATORS_BY_PRIORITY = (("\n\n",), ("\n",), (". ", "? ", "! "), ("; ", ", "), (" ",))
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n+")
TRANSLATIONS_DIRECTORY = "translations"
"""The `source` of a translated passage starts with this."""


@dataclass(frozen=True, slots=True)
class Passage:
    source: str
    """The file and line: "catalogue.csv:17"."""
    title: str
    text: str
    cells: tuple[tuple[str, str], ...] = ()
    """For a row of a table: each column's header ("" for prose) and its sentence in `text`, apart from the title."""


def split_sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def split_into_chunks(text: str, size: int) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of each chunk of at most `size` characters, split at the highest-priority separator."""
    start = 0
    while start < len(text):
        end = start + size
        if end < len(text):
            min_end = start + size // 3
            separator_indexes = (
                max(text.rfind(separator, min_end, end) for separator in separators)
                for separators in _SEPARATORS_BY_PRIORITY
            )
            end = next((index + 1 for index in separator_indexes if index >= 0), end)
        chunk = text[start:end].lstrip()
        if chunk:
            yield min(end, len(text)) - len(chunk), chunk.rstrip()
        start = end
