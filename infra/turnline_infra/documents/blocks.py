"""The format-independent content of a document."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from turnline_infra.spreadsheets.table import MAX_COLUMNS, SheetError, normalise_cell

MAX_CHARACTERS = 20_000_000
MAX_HEADING_LENGTH = 120
BOLD_HEADING_LEVEL = 50
"""The level of a line that only its bold type marks as a heading. It is below every declared heading."""
SUPERSCRIPT_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
"""Keeps a superscript distinct from the number before it, as in $14⁵⁰."""
LIST_MARKER = re.compile(r"(?:[-*•◦▪●■‣·–\uf0a7\uf0b7]|\d{1,3}[.)]|\(?[a-z]\)) ")


@dataclass(frozen=True, slots=True)
class TextBlock:
    text: str
    level: int = 0
    """The heading level, or 0 for a paragraph. A heading without text only ends the preceding section."""
    page: int = 0
    """The 1-based page number, or 0 in a format without pages."""


@dataclass(frozen=True, slots=True)
class TableBlock:
    rows: list[list[str]]
    has_marked_header: bool
    """Whether markup or bold type distinguishes the first row."""
    page: int = 0


Block = TextBlock | TableBlock


@dataclass(frozen=True, slots=True)
class TableCell:
    blocks: list[Block]
    column_span: int = 1
    row_span: int = 1
    is_header: bool = False


def normalise_text(text: str) -> str:
    """Return `text` without invisible characters, repeated spaces or blank lines."""
    lines = (" ".join(line.split()) for line in normalise_cell(text).split("\n"))
    return "\n".join(filter(None, lines))


def build_text_blocks(text: str, level: int = 0, *, is_bold: bool = False) -> list[Block]:
    """Return `text` as one block, or none if it is blank. A short bold line that is not a sentence is a heading."""
    text = normalise_text(text)
    if not level and is_bold and "\n" not in text and not text.endswith((".", "!")):
        level = BOLD_HEADING_LEVEL
    if len(text) > MAX_HEADING_LENGTH:
        level = 0
    return [TextBlock(text.replace("\n", " ") if level else text, level)] if text else []


def build_table_blocks(rows: list[list[TableCell]]) -> list[Block]:
    """Return `rows` as a table, or the content of its cells if the table only positions that content."""
    contents = [block for row in rows for cell in row for block in cell.blocks]
    has_sections = any(
        len(cell.blocks) > 1 and any(isinstance(block, TextBlock) and _is_declared(block) for block in cell.blocks)
        for row in rows
        for cell in row
    )
    has_nested_table = any(isinstance(block, TableBlock) for block in contents)
    if has_sections or has_nested_table or all(sum(bool(cell.blocks) for cell in row) < 2 for row in rows):
        return contents
    grid = _expand_spans(rows)
    first_index = next(index for index, row in enumerate(rows) if sum(bool(cell.blocks) for cell in row) > 1)
    captions = [block for row in rows[:first_index] for cell in row for block in cell.blocks]
    has_marked_header = all(cell.is_header or _is_bold(cell) for cell in rows[first_index]) and not all(
        _is_bold(cell) for row in rows[first_index:] for cell in row
    )
    header, *body = grid[first_index:]
    # A header whose cells span two rows or several columns continues in the next row.
    has_spans = any(cell.row_span > 1 or cell.column_span > 1 for cell in rows[first_index])
    if has_spans and len(body) > 1 and all(cell.is_header for cell in rows[first_index + 1]):
        header = [" ".join(dict.fromkeys(labels)).strip() for labels in zip(header, body.pop(0), strict=True)]
    return [*captions, TableBlock([header, *body], has_marked_header)]


def _is_declared(block: TextBlock) -> bool:
    return 0 < block.level < BOLD_HEADING_LEVEL


def _is_bold(cell: TableCell) -> bool:
    return all(isinstance(block, TextBlock) and block.level for block in cell.blocks)


def join_text(blocks: Iterable[Block]) -> str:
    """Return the text of `blocks` on one line. A semicolon replaces a line break that has no punctuation."""
    text = "\n".join(block.text for block in blocks if isinstance(block, TextBlock))
    return re.sub(r"(?<![.,;:?!])\n", "; ", text).replace("\n", " ")


def _expand_spans(rows: list[list[TableCell]]) -> list[list[str]]:
    """Return the text of `rows` as a grid. A merged cell is repeated in each position, unless it is alone in a row."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for row_index, row in enumerate(rows):
        column_index = 0
        for cell in row:
            while column_index in grid[row_index]:
                column_index += 1
            end_index = column_index + (1 if len(row) == 1 or not column_index else cell.column_span)
            if end_index > MAX_COLUMNS:
                raise SheetError(1, f"A table is over the limit of {MAX_COLUMNS} columns.")
            texts = dict.fromkeys(range(column_index, end_index), join_text(cell.blocks))
            for spanned_row in grid[row_index : row_index + cell.row_span]:
                spanned_row.update(texts)
            column_index += cell.column_span
    if sum(len(text) for row in grid for text in row.values()) > MAX_CHARACTERS:
        raise SheetError(1, f"With its merged cells repeated, a table is over {MAX_CHARACTERS:,} characters.")
    width = max(max(row, default=0) for row in grid) + 1
    return [[row.get(index, "") for index in range(width)] for row in grid]
