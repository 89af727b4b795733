"""Splits Markdown or plain text into passages that can be quoted one at a time."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from turnline.retrieval.passages import Passage, split_into_chunks

PASSAGE_SIZE = 600
_MAX_TITLE_LENGTH = 120
_MAX_LABEL_LENGTH = 40
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(?:(={3,})|-{3,})")
_FENCE = re.compile(r" {0,3}(?:```|~~~)")


def split_passages(text: str, source: str, size: int = PASSAGE_SIZE) -> list[Passage]:
    """Return one passage per paragraph of `text`, of at most `size` characters, titled by the enclosing headings.

    Each passage's source is `source` and its first line: "faq.md:12".
    """
    if size < 1:
        raise ValueError(f"A passage's size must be at least 1, not {size}.")
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    passages = []
    for line_number, headings, body in assign_titles(_parse_blocks(text, size)):
        previous_start = 0
        for start, chunk in split_into_chunks(body, size):
            line_number += body.count("\n", previous_start, start)
            previous_start = start
            passages.append(Passage(f"{source}:{line_number}", " > ".join(headings), chunk))
    return passages


def assign_titles(blocks: Iterable[tuple[int, int, str]]) -> Iterator[tuple[int, list[str], str]]:
    """Yield each paragraph's position, enclosing headings and text. An empty section's heading serves as its text.

    Each of `blocks` is a position, a heading level (0 for a paragraph) and a text.
    """
    headings: list[tuple[int, str]] = []
    empty_section: tuple[int, list[str], str] | None = None
    for position, level, body in blocks:
        if level:
            if empty_section and level <= headings[-1][0]:
                yield empty_section
            headings = [*(heading for heading in headings if heading[0] < level), (level, body)]
        titles = [heading for _, heading in headings]
        empty_section = (position, titles, body) if level else None
        if not level:
            yield position, titles, body
    if empty_section:
        yield empty_section


def _parse_blocks(text: str, size: int) -> Iterator[tuple[int, int, str]]:
    """Yield each block's line number, heading level (0 for a paragraph) and text."""
    pending_lines: list[str] = []
    first_line_number, length, is_in_code_fence = 1, 0, False
    for line_number, line in enumerate(map(str.rstrip, re.split(r"\r\n?|\n", text)), 1):
        is_in_code_fence ^= bool(_FENCE.match(line))
        heading = _HEADING.fullmatch(line) if not is_in_code_fence and len(line) <= _MAX_TITLE_LENGTH else None
        underline = None if is_in_code_fence else _UNDERLINE.fullmatch(line)
        if underline and len(pending_lines) == 1 and length <= _MAX_TITLE_LENGTH:
            yield first_line_number, 1 if underline[1] else 2, pending_lines.pop().strip()
        elif heading or underline or not (line or is_in_code_fence or is_lead_in(pending_lines, length, size)):
            if pending_lines:
                yield first_line_number, 0, "\n".join(pending_lines)
            pending_lines = []
            if heading:
                yield line_number, len(heading[1]), re.sub(r" #+$", "", heading[2]).strip()
        elif line or pending_lines:
            if not pending_lines:
                first_line_number, length = line_number, 0
            pending_lines.append(line)
            length += len(line)
    if pending_lines:
        yield first_line_number, 0, "\n".join(pending_lines)


def is_lead_in(pending_lines: list[str], length: int, size: int) -> bool:
    """Return whether `pending_lines` are a question, a lead-in or a short label, which joins the next paragraph."""
    if not pending_lines or length > size // 2:
        return False
    last_line = pending_lines[-1].rstrip("*_")
    is_label = len(pending_lines) == 1 and length <= _MAX_LABEL_LENGTH and last_line[-1:].isalpha()
    return is_label or last_line.endswith((":", "?"))
