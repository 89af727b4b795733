"""Converts the blocks of a PDF, docx or HTML document to passages."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from turnline.retrieval.passages import Passage, split_into_chunks
from turnline_infra.compiler.passage_splitter import PASSAGE_SIZE, assign_titles, is_lead_in
from turnline_infra.documents.blocks import BOLD_HEADING_LEVEL, LIST_MARKER, Block, TableBlock, TextBlock
from turnline_infra.spreadsheets import Row, Sheet, normalise_header

RowConverter = Callable[[Sheet, str], Iterable[Passage]]

_QUESTION_LEVEL = BOLD_HEADING_LEVEL + 1
_CANDIDATE_LEVEL = -1
"""Marks a question in a paragraph, which becomes a heading only if an answer follows it."""
_QUESTION_LABEL = re.compile(r"\A(?:Q(?:uestion)? ?\d*[:.)] ?|\d{1,3}[.)] )")
_LEADING_QUESTION = re.compile(r"(?:Q(?:uestion)? ?\d*[:.)][^?]{3,200}|(?:\d+\. )?(?:(?![.!:] )[^?]){3,200})\?(?: |$)")
"""A line's first sentence if it is a question, or all the sentences between a label and a question mark."""
_ANSWER_LABEL = re.compile(r"\AA(?:nswer)? ?\d*[:.)] ")
_HEADER_KEYS = {"question", "name", "product", "item", "service", "description", "price"}


def convert_blocks(blocks: list[Block], file_name: str, convert_rows: RowConverter) -> list[Passage]:
    """Return the passages of `blocks`, titled by the enclosing headings. `convert_rows` converts a table."""
    blocks = _merge_paragraphs(_promote_questions(blocks))
    outline = (
        (index, block.level, block.text) if isinstance(block, TextBlock) else (index, 0, "")
        for index, block in enumerate(blocks)
    )
    passages = []
    for index, headings, text in assign_titles(outline):
        block = blocks[index]
        headings = list(filter(None, headings))
        source = file_name
        if block.page:
            source += f":page {block.page}"
        elif headings:
            source += f"#{headings[-1]}"
        if isinstance(block, TableBlock):
            for row in convert_rows(_build_sheet(block), source):
                passages.append(replace(row, source=source, title=" > ".join(filter(None, [*headings, row.title]))))
        elif not (block.level and text.endswith("?")):  # A question without its answer must not be quoted as one.
            chunks = split_into_chunks(text, PASSAGE_SIZE)
            passages += [Passage(source, " > ".join(headings), chunk) for _, chunk in chunks]
    return passages


def _promote_questions(blocks: list[Block]) -> list[Block]:
    """Return `blocks` with each question that starts a line as a heading, if the document has several."""
    output = [part for block in blocks for part in _split_questions(block)]
    for index, block in enumerate(output):
        if isinstance(block, TextBlock) and block.level == _CANDIDATE_LEVEL:
            following = output[index + 1] if index + 1 < len(output) else None
            is_answered = isinstance(following, TableBlock) or (following is not None and not following.level)
            question = _QUESTION_LABEL.sub("", block.text)
            output[index] = TextBlock(question, _QUESTION_LEVEL, block.page) if is_answered else replace(block, level=0)
    return output if sum(map(_is_question, output)) > 1 else blocks


def _is_question(block: Block) -> bool:
    return isinstance(block, TextBlock) and bool(block.level) and block.text.endswith("?")


def _split_questions(block: Block) -> Iterator[Block]:
    if isinstance(block, TableBlock):
        yield block
    elif block.level:
        # A bold question is subordinate to a bold section heading.
        level = _QUESTION_LEVEL if block.level == BOLD_HEADING_LEVEL else block.level
        yield TextBlock(_QUESTION_LABEL.sub("", block.text), level, block.page) if _is_question(block) else block
    else:
        lines: list[str] = []
        for line in block.text.split("\n"):
            match = _LEADING_QUESTION.match(line)
            if match and not line.startswith(("- ", "• ")):
                yield from _build_paragraphs(lines, block.page)
                yield TextBlock(match[0].strip(), _CANDIDATE_LEVEL, block.page)
                lines, line = [], line[match.end() :]
            lines.append(line)
        yield from _build_paragraphs(lines, block.page)


def _build_paragraphs(lines: list[str], page: int) -> list[TextBlock]:
    text = "\n".join(filter(None, lines))
    return [TextBlock(text, 0, page)] if text else []


def _merge_paragraphs(blocks: list[Block]) -> list[Block]:
    """Join the paragraphs of one answer, the items of one list, and a lead-in with the paragraph that follows it."""
    output: list[Block] = []
    is_in_answer = False
    for block in blocks:
        previous = output[-1] if output else None
        if isinstance(block, TextBlock) and block.level:
            is_in_answer = _is_question(block)
        elif isinstance(block, TextBlock) and isinstance(previous, TextBlock):
            if _is_question(previous):
                block = replace(block, text=_ANSWER_LABEL.sub("", block.text))
            elif not previous.level:
                lines = previous.text.split("\n")
                is_list_item = bool(LIST_MARKER.match(block.text))
                fits = len(previous.text) + len(block.text) < PASSAGE_SIZE
                if (fits and (is_in_answer or is_list_item)) or is_lead_in(lines, len(previous.text), PASSAGE_SIZE):
                    output[-1] = replace(previous, text=f"{previous.text}\n{block.text}")
                    continue
        output.append(block)
    return output


def _build_sheet(table: TableBlock) -> Sheet:
    """Return `table` as a sheet. The columns of a table without a header, such as opening hours, are named ""."""
    first_row, *other_rows = table.rows
    has_header = bool(other_rows) and (table.has_marked_header or _is_header(first_row, other_rows))
    rows = [cells for cells in table.rows if any(cells) and not (has_header and cells == first_row)]
    columns = tuple(first_row) if has_header else ("",) * len(first_row)
    if not has_header:  # Without labels, the repetitions of a merged cell add nothing.
        rows = [[cell for cell, _ in groupby(cells)] for cells in rows]
    padding = ("",) * len(columns)
    return Sheet(columns, tuple(Row(index, (*cells, *padding)[: len(columns)]) for index, cells in enumerate(rows, 1)))


def _is_header(first_row: list[str], other_rows: list[list[str]]) -> bool:
    """Return whether `first_row` has the usual column names, or three distinct labels above rows with numbers."""
    if _HEADER_KEYS.intersection(map(normalise_header, first_row[:1])) or "price" in map(normalise_header, first_row):
        return not _has_digits(first_row)
    are_labels = len(set(first_row)) == len(first_row) > 2 and not _has_digits(first_row)
    return are_labels and _has_digits(other_rows[0])


def _has_digits(cells: list[str]) -> bool:
    return any(map(str.isdigit, "".join(cells)))
