"""Removes running headers, running footers and page numbers from the pages of a PDF."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from turnline_infra.documents.pdf.pages import Page, Span

_MARGIN_FRACTION = 0.12
_MIN_PAGES_WITH_CHAPTERS = 8
_PAGE_NUMBER = re.compile(r"[-– ]*(?:page )?(\d{1,4})(?: ?(?:/|of) ?\d+)?[-– ]*", re.IGNORECASE)
_PRINTED_URL = re.compile(r"(?:https?|file|about):\S+")


def is_in_margin(span: Span, page: Page) -> bool:
    margin = (page.top - page.bottom) * _MARGIN_FRACTION
    return page.bottom <= span.baseline <= page.top and not page.bottom + margin < span.baseline < page.top - margin


def remove_running_text(pages: list[Page]) -> list[Page]:
    """Return `pages` without the outermost lines that recur at one position, and without page numbers."""
    candidates = [(page, lines) for page in pages for lines in _find_margin_paragraphs(page)]
    occurrences: dict[tuple[str, int], set[int]] = defaultdict(set)
    for page, lines in candidates:
        for key in (key for line in lines for key in _list_line_keys(line, page, len(pages))):
            occurrences[key].add(page.number)
    removed_ids = set()
    for page, lines in candidates:
        counts = [max(len(occurrences[key]) for key in _list_line_keys(line, page, len(pages))) for line in lines]
        for line, count in zip(lines, counts, strict=True):
            # A chapter's header recurs on few pages, but so can one line of a paragraph that others share.
            is_repeated = min(counts) >= max(2, min(len(pages) * 0.4, 4)) or count >= max(2, len(pages) * 0.8)
            match = _PAGE_NUMBER.fullmatch(line[-1].text)
            # A bare number beside other text may be a table cell.
            is_page_number = match and int(match[1]) == page.number and (len(line) == 1 or not match[0].isdigit())
            if is_repeated or is_page_number:
                removed_ids |= set(map(id, line))
            if is_page_number and _PRINTED_URL.fullmatch(line[0].text):  # A browser's footer implies its header.
                top_baseline = max(span.baseline for span in page.spans)
                removed_ids |= {
                    id(span)
                    for span in page.spans
                    if top_baseline - span.baseline < 1 and span.font_size <= line[0].font_size
                }
    return [replace(page, spans=[span for span in page.spans if id(span) not in removed_ids]) for page in pages]


def _find_margin_paragraphs(page: Page) -> Iterator[list[list[Span]]]:
    """Yield each group of lines in the top or bottom margin of `page` that white space separates from its body."""
    spans = sorted(page.spans, key=lambda span: (round(span.baseline), span.left))
    lines = [list(line) for _, line in groupby(spans, lambda span: round(span.baseline))]
    font_sizes = sorted(span.font_size for span in spans)
    for ordered_lines in (lines, lines[::-1]):
        pending_lines = []
        for index, line in enumerate(ordered_lines[:3]):
            span = line[0]
            is_heading = span.font_size > font_sizes[len(spans) // 2] * 1.3 or span.text.endswith("?")
            is_table_header = len(line) > 1 and all(cell.is_bold for cell in line)
            if not is_in_margin(span, page) or is_heading or is_table_header:
                break
            pending_lines.append(line)
            next_baseline = ordered_lines[index + 1][0].baseline if index + 1 < len(lines) else float("inf")
            if abs(next_baseline - span.baseline) > span.font_size * 1.6:
                yield pending_lines
                pending_lines = []


def _list_line_keys(line: list[Span], page: Page, page_count: int) -> list[tuple[str, int]]:
    """Return keys that `line` shares with a line of equal position and text, apart from a page number."""
    text = " ".join(span.text for span in line)
    is_numbered_heading = line[0].is_bold and len(line) == 1 and not _PAGE_NUMBER.fullmatch(text)
    variants = [
        f"{text[: match.start()]}\0{int(match[0]) - page.number}\0{text[match.end() :]}"
        for match in re.finditer(r"(?<![\d$€£.,:])\d{1,4}(?![\d.,:])", text[:300])
        if not is_numbered_heading
    ]
    if page_count >= _MIN_PAGES_WITH_CHAPTERS:  # The text beside the page number then varies.
        variants += [
            f"\0{int(span.text) - page.number}" for span in (line[0], line[-1]) if re.fullmatch(r"\d{1,4}", span.text)
        ]
    return [(variant, round(line[0].baseline / 3)) for variant in (text, *variants)]
