"""Rejects a PDF that has scanned pages with no text layer."""

from turnline_infra.documents.pdf.pages import MIN_SCAN_COVERAGE, Page
from turnline_infra.documents.pdf.running_text import is_in_margin
from turnline_infra.spreadsheets import SheetError

_MAX_LISTED_PAGES = 10


def check_text_layer(pages: list[Page]) -> None:
    """Raise SheetError if a page is mostly an image and has no text apart from a stamp in its margin."""
    numbers = [
        str(page.number)
        for page in pages
        if page.image_coverage >= MIN_SCAN_COVERAGE
        and sum(len(span.text) for span in page.spans) < 50
        and all(is_in_margin(span, page) and span.font_size < 14 for span in page.spans)
    ]
    if len(numbers) == len(pages):
        raise SheetError(1, "The PDF is scanned: its pages are images with no text. Run OCR on it.")
    if numbers:
        listed = ", ".join(numbers[:_MAX_LISTED_PAGES])
        if len(numbers) > _MAX_LISTED_PAGES:
            listed += f" and {len(numbers) - _MAX_LISTED_PAGES} more"
        subject = f"Pages {listed} are scanned images" if len(numbers) > 1 else f"Page {listed} is a scanned image"
        raise SheetError(1, f"{subject} with no text. Run OCR on the PDF, or remove each page that is only a picture.")
