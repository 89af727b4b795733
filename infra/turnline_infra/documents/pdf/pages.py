"""Extracts positioned text from the pages of a PDF with PDFium."""

import ctypes
import math
import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from turnline_infra.documents.blocks import LIST_MARKER, MAX_CHARACTERS, normalise_text
from turnline_infra.spreadsheets import SheetError

MAX_PAGES = 2_000
MAX_STREAM_BYTES = 200_000_000
MIN_SCAN_COVERAGE = 0.4

_PDFIUM_LOCK = threading.Lock()
"""PDFium is not thread-safe, even across documents."""
_STREAM_START = re.compile(rb"(?<!end)stream\r?\n")
_BOLD_FONT_NAME = re.compile(rb"bold|black|heavy|demi|cmbx", re.IGNORECASE)
_LINE_END_HYPHEN = "\x02"
"""PDFium's substitute for a hyphen that ends a line."""
_WORD = re.compile(rf"[^\s{_LINE_END_HYPHEN}]+{_LINE_END_HYPHEN}?")
_UNMAPPED_CHARACTER = re.compile(r"[\x00\x01\x03-\x08\x0e-\x1b\ue000-\uf8ff\ufffd]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", _LINE_END_HYPHEN: "-"})
# Horizontal distances, as multiples of the font size.
_MAX_JUSTIFIED_GAP = 2
_MIN_COLUMN_GAP = 1.2
_MIN_ALIGNED_COLUMN_GAP = 0.38
_MIN_RULED_COLUMN_GAP = 0.15

_Boundary = tuple[float, float, float]
"""The x, bottom and top of a vertical boundary between table columns."""


@dataclass(slots=True)
class Span:
    """Consecutive words on one baseline with no column gap between them. Units are points, and y increases upwards."""

    text: str
    left: float
    right: float
    baseline: float
    font_size: float
    is_bold: bool
    first_word_width: float


@dataclass(frozen=True, slots=True)
class Page:
    number: int
    spans: list[Span]
    """In content stream order, which is the reading order in the output of word processors and browsers."""
    bottom: float
    top: float
    image_coverage: float
    """The area of the images as a fraction of the page's area."""


def extract_pages(content: bytes) -> list[Page]:
    """Return the pages of the PDF `content`, or raise SheetError."""
    _check_stream_sizes(content)
    try:
        with _PDFIUM_LOCK, closing(pypdfium2.PdfDocument(content)) as document:
            if len(document) > MAX_PAGES:
                raise SheetError(1, f"The PDF has {len(document):,} pages, over the limit of {MAX_PAGES:,}. Split it.")
            pages, character_count = [], 0
            for index in range(len(document)):
                with closing(document[index]) as page:
                    text_page = page.get_textpage()
                    character_count += text_page.count_chars()
                    if character_count > MAX_CHARACTERS:
                        raise SheetError(1, f"The PDF is over the limit of {MAX_CHARACTERS:,} characters. Split it.")
                    pages.append(_extract_page(page, text_page.raw, index + 1))
            return pages
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise SheetError(1, "The PDF is encrypted. Save a copy without a password.") from None
        raise SheetError(1, "The file is corrupt or truncated, or is not a PDF. Export it again.") from None


def _check_stream_sizes(content: bytes) -> None:
    """Raise SheetError if the Flate streams of `content`, other than images, exceed MAX_STREAM_BYTES when inflated."""
    total_bytes = 0
    for match in _STREAM_START.finditer(content):
        dictionary = content[max(0, match.start() - 1000) : match.start()].rpartition(b" obj")[2]
        if re.search(rb"/Subtype\s*/Image", dictionary):
            continue  # Text extraction does not decode images.
        decompressor = zlib.decompressobj()
        with suppress(zlib.error):  # The stream has another filter.
            for offset in range(match.end(), len(content), 4096):
                total_bytes += len(decompressor.decompress(content[offset : offset + 4096]))
                if total_bytes > MAX_STREAM_BYTES:
                    raise SheetError(1, f"The PDF unpacks to over {MAX_STREAM_BYTES // 1_000_000} MB. Split it.")
                if decompressor.eof:
                    break


def _extract_page(page: Any, text_page: Any, number: int) -> Page:
    left, bottom, right, top = page_box = page.get_bbox()
    image_area = 0.0
    vertical_rules = []
    for item in page.get_objects((pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_PATH)):
        box, container = item.get_bounds(), item.container
        while container:
            box, container = container.get_matrix().on_rect(*box), container.container
        if item.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            image_area += (box[2] - box[0]) * (box[3] - box[1])
        elif box[2] - box[0] < 3 < box[3] - box[1]:
            vertical_rules.append(((box[0] + box[2]) / 2, box[1], box[3]))
    spans: list[Span] = []
    image_coverage = image_area / max((right - left) * (top - bottom), 1)
    words = list(_iter_words(text_page, page_box, number, has_ocr_layer=image_coverage >= MIN_SCAN_COVERAGE))
    aligned_boundaries = _find_aligned_boundaries(words)
    for word in words:
        if spans and _is_same_span(spans[-1], word, vertical_rules, aligned_boundaries):
            span = spans[-1]
            if LIST_MARKER.fullmatch(f"{span.text} "):
                span.is_bold, span.font_size = word.is_bold, word.font_size
            span.text += f" {word.text}"
            span.left, span.right = min(span.left, word.left), max(span.right, word.right)
            span.is_bold &= word.is_bold or not any(map(str.isalnum, word.text))
        else:
            spans.append(word)
    for span in spans:
        span.text = normalise_text(re.sub("^[\ue000-\uf8ff] ", "- ", span.text).translate(_LIGATURES))
    return Page(number, [span for span in spans if span.text], bottom, top, image_coverage)


def _iter_words(text_page: Any, page_box: tuple[float, ...], page_number: int, has_ocr_layer: bool) -> Iterator[Span]:
    """Yield each word inside `page_box`, with its coordinates rotated upright.

    Diagonal text is a watermark, and is skipped. So is invisible text, unless `has_ocr_layer` is set.
    """
    code_points = (pdfium.FPDFText_GetUnicode(text_page, i) for i in range(pdfium.FPDFText_CountChars(text_page)))
    text = "".join(chr(code_point) if code_point <= 0x10FFFF else "\ufffd" for code_point in code_points)
    if len(_UNMAPPED_CHARACTER.findall(text)) > max(10, len(text) / 5):
        message = f"The font on page {page_number} has no Unicode mapping. Export the PDF again, or run OCR on it."
        raise SheetError(1, message)
    matrix, first_box, last_box = pdfium.FS_MATRIX(), pdfium.FS_RECTF(), pdfium.FS_RECTF()
    x, y, font_name = ctypes.c_double(), ctypes.c_double(), ctypes.create_string_buffer(256)
    for match in _WORD.finditer(text):
        index = match.start()
        pdfium.FPDFText_GetMatrix(text_page, index, matrix)
        pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
        angle = math.atan2(matrix.b, matrix.a)
        is_on_page = page_box[0] - 1 <= x.value <= page_box[2] and page_box[1] - 1 <= y.value <= page_box[3]
        if not is_on_page or abs(math.sin(2 * angle)) > 0.5:
            continue
        render_mode = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(text_page, index))
        if render_mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE and not has_ocr_layer:
            continue
        cosine, sine = round(math.cos(angle)), round(math.sin(angle))
        pdfium.FPDFText_GetLooseCharBox(text_page, index, first_box)
        pdfium.FPDFText_GetLooseCharBox(text_page, match.end() - 1, last_box)
        pdfium.FPDFText_GetFontInfo(text_page, index, font_name, len(font_name), None)
        edges = [
            edge
            for box in (first_box, last_box)
            for edge in (box.left * cosine + box.top * sine, box.right * cosine + box.bottom * sine)
        ]
        font_size = abs(pdfium.FPDFText_GetFontSize(text_page, index)) * math.hypot(matrix.c, matrix.d)
        if not all(map(math.isfinite, (font_size, *edges))):
            raise SheetError(1, f"Text on page {page_number} has an invalid size or position. Export the PDF again.")
        yield Span(
            # PDFium returns a character outside the BMP as a surrogate pair.
            text=match[0].encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore"),
            left=min(edges),
            right=max(edges),
            baseline=y.value * cosine - x.value * sine,
            font_size=round(font_size, 1),
            is_bold=bool(_BOLD_FONT_NAME.search(font_name.value)),
            first_word_width=max(edges) - min(edges),
        )


def _find_aligned_boundaries(words: list[Span]) -> list[_Boundary]:
    """Return the left edge of each word that follows a column gap, extended over the two lines above and below."""
    return [
        (word.left, word.baseline - word.font_size * 4, word.baseline + word.font_size * 4)
        for previous, word in pairwise(words)
        if abs(previous.baseline - word.baseline) < 1
        and word.left - previous.right > word.font_size * _MAX_JUSTIFIED_GAP
    ]


def _is_same_span(span: Span, word: Span, vertical_rules: list[_Boundary], aligned_boundaries: list[_Boundary]) -> bool:
    font_size = max(span.font_size, word.font_size)
    if abs(span.baseline - word.baseline) > font_size * 0.45:
        return False
    gap = max(word.left - span.right, span.left - word.right)
    if gap < font_size * 3 and len(span.text) < 5 and LIST_MARKER.fullmatch(f"{span.text} "):
        return True
    if gap > font_size * _MIN_ALIGNED_COLUMN_GAP and any(
        abs(x - word.left) < 0.3 and bottom <= word.baseline <= top for x, bottom, top in aligned_boundaries
    ):
        return False
    is_prose = word.text[:1].islower() or (span.text.endswith(".") and word.text[:1].isalpha())
    return gap < font_size * (_MAX_JUSTIFIED_GAP if is_prose else _MIN_COLUMN_GAP) and not (
        gap > font_size * _MIN_RULED_COLUMN_GAP
        and any(span.right <= x <= word.left and bottom <= word.baseline <= top for x, bottom, top in vertical_rules)
    )
