"""Measures the body font, line spacing and hyphenation of a PDF."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from turnline_infra.documents.pdf.pages import Page

HYPHENATED_PREFIX = re.compile(r"(?<![\w-])([\w-]*\w)-$")
_MAX_LINE_SPACING = 2.5


@dataclass(frozen=True, slots=True)
class Typography:
    body_font_size: float
    is_body_bold: bool
    line_spacing: float
    """The distance between the baselines of a paragraph, as a multiple of the font size."""
    words: frozenset[str]
    is_hyphenated: bool
    """Whether the producer splits words at line ends. Word processors and browsers do not by default."""


def measure_typography(pages: list[Page]) -> Typography:
    spans = [span for page in pages for span in page.spans]
    character_counts: Counter[tuple[float, bool]] = Counter()
    for span in spans:
        character_counts[span.font_size, span.is_bold] += len(span.text)
    # Bold questions can outweigh their short answers, so regular type has priority.
    font_size, is_bold = max(character_counts, key=lambda font: character_counts[font] * (1 if font[1] else 5))
    wrapped_line_spacings = Counter(
        round(spacing, 2)
        for upper, lower in pairwise(spans)
        if upper.font_size == lower.font_size == font_size > 0
        and lower.text[0].islower()
        and 0.9 < (spacing := (upper.baseline - lower.baseline) / font_size) < _MAX_LINE_SPACING
    )
    line_spacing = max(wrapped_line_spacings, key=wrapped_line_spacings.__getitem__, default=1.25)
    words = frozenset(word for span in spans for word in re.findall(r"\w+(?:-\w+)*", span.text.lower()))
    split_words = [
        (prefix[1] + suffix[0]).lower()
        for upper, lower in pairwise(spans)
        if upper.text.endswith("-")
        and (prefix := HYPHENATED_PREFIX.search(upper.text))
        and (suffix := re.match(r"[^\W\d]+", lower.text))
    ]
    is_hyphenated = len(split_words) > max(2, len(spans) / 25) or len(words.intersection(split_words)) * 3 > len(
        split_words
    )
    return Typography(font_size, is_bold, line_spacing, words, is_hyphenated)
