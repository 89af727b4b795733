"""Groups the spans of a PDF page into text boxes."""

import re
from dataclasses import dataclass, replace
from itertools import chain

from turnline_infra.documents.pdf.pages import Page, Span
from turnline_infra.documents.pdf.typography import Typography

SENTENCE_END = re.compile(r"""[.?!:]["”’)]*$""")
_DOT_LEADER = re.compile(r" ?(?:[.·…_] ?){5,}")


@dataclass(slots=True)
class TextBox:
    """Vertically adjacent spans in one font: a paragraph, a heading or a table cell."""

    spans: list[Span]
    left: float
    right: float


def group_spans(page: Page, typography: Typography) -> list[TextBox]:
    """Return the text boxes of `page`. A line with a dot leader is split into two, as a table row."""
    boxes: list[TextBox] = []
    for span in chain.from_iterable(map(_split_at_leader, page.spans)):
        if boxes and _is_next_line(boxes[-1], span, typography):
            box = boxes[-1]
            box.spans.append(span)
            box.left, box.right = min(box.left, span.left), max(box.right, span.right)
            continue
        if boxes and _starts_row(boxes[-1], span):
            last_span = boxes[-1].spans.pop()
            boxes[-1].right = max(line.right for line in boxes[-1].spans)
            boxes.append(TextBox([last_span], last_span.left, last_span.right))
        boxes.append(TextBox([span], span.left, span.right))
    return boxes


def _split_at_leader(span: Span) -> list[Span]:
    parts = _DOT_LEADER.split(span.text)
    if len(parts) != 2 or not all(parts):
        return [replace(span, text=text)] if (text := " ".join(filter(None, parts))) else []
    width = span.right - span.left
    return [
        replace(span, text=parts[0], right=span.left + width * 0.5),
        replace(span, text=parts[1], left=span.left + width * 0.9),
    ]


def _is_next_line(box: TextBox, span: Span, typography: Typography) -> bool:
    previous = box.spans[-1]
    # A line within a paragraph can be entirely bold, but then the sentence continues across it.
    is_same_weight = previous.is_bold == span.is_bold or (span.text[0].islower() and not previous.text.endswith("?"))
    return (
        is_same_weight
        and abs(previous.font_size - span.font_size) < 0.5
        and 0.5 * span.font_size < previous.baseline - span.baseline < (typography.line_spacing + 0.2) * span.font_size
        and span.left < box.right
        and box.left < span.right
    )


def _starts_row(box: TextBox, span: Span) -> bool:
    """Return whether `span` is beside only the last line of `box`, which is then a cell, and not the line above."""
    last_span = box.spans[-1]
    return (
        len(box.spans) > 1
        and abs(last_span.baseline - span.baseline) < 1
        and span.left > last_span.right
        and (span.left < box.right or bool(SENTENCE_END.search(box.spans[-2].text)) or last_span.text[0].isupper())
    )
