"""Builds headings and paragraphs from the text boxes of a PDF, and joins wrapped lines."""

import re
from dataclasses import replace
from itertools import pairwise

from turnline_infra.documents.blocks import BOLD_HEADING_LEVEL, LIST_MARKER, MAX_HEADING_LENGTH, Block, TextBlock
from turnline_infra.documents.pdf.boxes import SENTENCE_END, TextBox
from turnline_infra.documents.pdf.pages import Page
from turnline_infra.documents.pdf.typography import HYPHENATED_PREFIX, Typography

_MIN_HEADING_SCALE = 1.12


def build_text(box: TextBox, page: Page, typography: Typography) -> TextBlock:
    # The column is as wide as the longest line that starts at the same position.
    right = max([box.right, *(span.right for span in page.spans if abs(span.left - box.left) < 1)])
    if len(box.spans) > 2 and box.spans[1].text[0].islower():
        right = box.right
    text = join_lines(box, right, typography)
    font_size = box.spans[0].font_size
    is_bold = all(span.is_bold for span in box.spans) and not typography.is_body_bold
    level = 0
    if len(text) <= MAX_HEADING_LENGTH and not text.endswith((".", "!")):
        if font_size >= typography.body_font_size * _MIN_HEADING_SCALE:
            level = max(1, BOLD_HEADING_LEVEL - round(font_size - typography.body_font_size))
        elif is_bold:
            level = BOLD_HEADING_LEVEL
    return TextBlock(text.replace("\n", " ") if level else text, level, page.number)


def join_lines(box: TextBox, right: float, typography: Typography) -> str:
    """Return the text of `box` without the line breaks that wrapping at `right` caused."""
    text = box.spans[0].text
    for previous, span in pairwise(box.spans):
        has_room = previous.right + span.first_word_width + span.font_size < right
        ends_sentence = bool(SENTENCE_END.search(previous.text))
        starts_item = (LIST_MARKER.match(span.text) and (ends_sentence or LIST_MARKER.match(text))) or (
            ends_sentence and (span.text.endswith("?") or span.text[1:2] == ":")
        )
        if starts_item or (has_room and not span.text[0].islower() and not previous.text.endswith("-")):
            text += f"\n{span.text}"
        else:
            text = _join_wrapped_text(text, span.text, typography)
    return text


def _join_wrapped_text(text: str, continuation: str, typography: Typography) -> str:
    """Join two lines. A final hyphen is kept unless the document shows that it only marks a wrapped word."""
    prefix = HYPHENATED_PREFIX.search(text[-50:])
    if not prefix:
        return f"{text} {continuation}"
    suffix = re.split(r"\W", continuation, maxsplit=1)[0]
    word = (prefix[1] + suffix).lower()
    is_compound = f"{prefix[1]}-{suffix}".lower() in typography.words or not (word.isalpha() and suffix.islower())
    is_split_word = not is_compound and (typography.is_hyphenated or word in typography.words)
    return (text[:-1] if is_split_word else text) + continuation


def append_text(blocks: list[Block], block: TextBlock, typography: Typography) -> None:
    """Append `block`, or merge it into a paragraph whose sentence a page or column break interrupted."""
    previous = blocks[-1] if blocks else None
    if (
        isinstance(previous, TextBlock)
        and not (previous.level or block.level or LIST_MARKER.match(block.text))
        and not SENTENCE_END.search(previous.text[-10:])
        and (block.text[0].islower() or (block.page != previous.page and len(previous.text.rpartition("\n")[2]) > 70))
        and block.page - previous.page <= 1
    ):
        blocks[-1] = replace(previous, text=_join_wrapped_text(previous.text, block.text, typography))
    else:
        blocks.append(block)
