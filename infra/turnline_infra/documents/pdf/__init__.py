"""Infers headings, paragraphs and tables from the positions and fonts of a PDF's text."""

from itertools import groupby

from turnline_infra.documents.blocks import Block
from turnline_infra.documents.pdf.boxes import TextBox, group_spans
from turnline_infra.documents.pdf.pages import extract_pages
from turnline_infra.documents.pdf.running_text import remove_running_text
from turnline_infra.documents.pdf.tables import attach_descriptions, build_table, group_rows, prepend_header
from turnline_infra.documents.pdf.text import append_text, build_text
from turnline_infra.documents.pdf.text_layer import check_text_layer
from turnline_infra.documents.pdf.typography import measure_typography


def parse_pdf(content: bytes) -> list[Block]:
    """Return the blocks of the PDF `content`, without its headers, footers and page numbers."""
    pages = remove_running_text(extract_pages(content))
    check_text_layer(pages)
    if not any(page.spans for page in pages):
        return []
    typography = measure_typography(pages)
    blocks: list[Block] = []
    previous_table: list[list[TextBox]] = []
    for page in pages:
        rows = attach_descriptions(group_rows(group_spans(page, typography)), typography)
        for is_table, group in groupby(rows, lambda row: len(row) > 1):
            consecutive_rows = list(group)
            if is_table:
                previous_table = prepend_header(consecutive_rows, previous_table)
                blocks.append(build_table(previous_table, page, typography))
                continue
            previous_table = []
            for (box,) in consecutive_rows:
                append_text(blocks, build_text(box, page, typography), typography)
    return blocks
