"""The reading: sections with size budgets. Text over a budget is moved to a search index."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, takewhile

from turnline.conversation.trace import ReadingSectionSize
from turnline.retrieval.index import SearchIndex
from turnline.retrieval.passages import Passage, split_into_chunks

SEARCH_ACTION = "reading.search"
_OVERFLOW_MARKER = f"[More: {SEARCH_ACTION}]"
_CHUNK_LENGTH = 300
_MAX_MATCHES = 3


@dataclass(frozen=True)
class ReadingSection:
    name: str
    text: str
    budget: int
    stable: bool = False
    """Whether `text` is the same on every turn, so that a provider can cache it."""
    is_fact: bool = False
    """Whether `text` comes from the business, so that a reply may repeat a time of day in it."""
    may_quote_person: bool = False
    """Whether `text` may also contain the person's words, so that it is no source of prices."""
    newest_first: bool = False
    """Whether to keep the end of `text`, rather than its start, when it exceeds `budget`."""


@dataclass
class Reading:
    parts: list[tuple[ReadingSection, str]] = field(default_factory=list)
    """Each section, with the text of it that is included in the prompt."""
    playbooks: set[str] = field(default_factory=set)
    """The ids of the Playbooks whose bodies are included."""
    _overflow_indexes: list[SearchIndex] = field(default_factory=list)

    def add_section(self, part: ReadingSection) -> None:
        if len(part.text) > part.budget:
            included, index = _split_at_budget(part)
            self.parts.append((part, included))
            self._overflow_indexes.append(index)
        elif part.text:
            self.parts.append((part, part.text))

    @property
    def has_overflow(self) -> bool:
        return bool(self._overflow_indexes)

    def search_overflow(self, query: str) -> str:
        matches = [
            (score, index.get_passage(passage_index))
            for index in self._overflow_indexes
            for passage_index, score in index.rank_passages(index.parse_query(query).all_terms, _MAX_MATCHES)
        ]
        matches.sort(key=lambda match: -match[0])
        return "\n".join(f"{passage.source}: {passage.text}" for _, passage in matches[:_MAX_MATCHES])

    def format_text(self, *, stable: bool) -> str:
        return "\n".join(f"# {part.name}\n{included}" for part, included in self.parts if part.stable is stable)

    def list_section_sizes(self) -> list[ReadingSectionSize]:
        return [
            ReadingSectionSize(
                name=part.name,
                size=len(included),
                budget=part.budget,
                searchable=0 if included == part.text else len(part.text),
            )
            for part, included in self.parts
        ]


@lru_cache(maxsize=64)
def _split_at_budget(part: ReadingSection) -> tuple[str, SearchIndex]:
    """Return the whole lines or sentences of `part` that fit its budget, and a search index of the remainder."""
    order = -1 if part.newest_first else 1
    chunks = [chunk for line in part.text.splitlines() for _, chunk in split_into_chunks(line, _CHUNK_LENGTH)][::order]
    sizes = accumulate(len(chunk) + 1 for chunk in chunks)
    included_count = sum(1 for _ in takewhile(lambda size: size + len(_OVERFLOW_MARKER) <= part.budget, sizes))
    index = SearchIndex.build(Passage(part.name, "", chunk) for chunk in chunks[included_count:])
    return "\n".join([*chunks[:included_count], _OVERFLOW_MARKER][::order]), index
