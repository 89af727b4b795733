"""Reads PDF, docx and HTML files as a sequence of headings, paragraphs and tables."""

from pathlib import Path

from turnline_infra.documents.blocks import Block
from turnline_infra.spreadsheets import SheetError
from turnline_infra.spreadsheets.files import read_bytes

HTML_SUFFIXES = (".html", ".htm")
DOCUMENT_SUFFIXES = (".pdf", ".docx", ".doc", *HTML_SUFFIXES)
"""Includes .doc, for which `read_blocks` raises an error that explains the conversion."""

_RESOURCE_DIRECTORY_SUFFIXES = ("_files", "-Dateien", "_fichiers", "_archivos", "_arquivos", "_bestanden", "_file")
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_FORMATS_BY_SIGNATURE = {
    b"%PDF-": "PDF",
    b"PK\x03\x04": "docx or another ZIP format",
    _OLE_SIGNATURE: "Office 97-2003, such as .doc",
    b"{\\rtf": "RTF",
    b"\x89png": "PNG",
    b"\xff\xd8\xff": "JPEG",
    b"<!doctype html": "HTML",
    b"<html": "HTML",
    b"from: <saved by": "MHTML",
    b"mime-version:": "MHTML",
    b"bplist": "Safari web archive",
}


def read_blocks(path: Path) -> list[Block]:
    """Return the visible content of `path` in reading order, or raise SheetError.

    Each parser is imported on first use, so that an agent without such files does not load its library.
    """
    content = read_bytes(path)
    suffix = path.suffix.lower()
    if not content:
        raise SheetError(1, "The file is empty.")
    if suffix == ".doc":
        raise SheetError(1, "The old Word format (.doc) is not supported. Open the file and save it as .docx.")
    if content.startswith(_OLE_SIGNATURE) and "EncryptedPackage".encode("utf-16-le") in content:
        raise SheetError(1, "The document is encrypted. Save a copy without a password.")
    if suffix == ".pdf":
        from turnline_infra.documents.pdf import parse_pdf

        _check_signature(content, suffix, "PDF")
        blocks = parse_pdf(content)
    elif suffix == ".docx":
        from turnline_infra.documents.word import parse_docx

        _check_signature(content, suffix, "docx")
        blocks = parse_docx(content)
    else:
        from turnline_infra.documents.webpage import parse_html

        _check_signature(content, suffix, "HTML")
        blocks = parse_html(content, path.parent)
    if not blocks:
        raise SheetError(1, "The document has no visible text. Images are not read, and scripts are not run.")
    return blocks


def is_resource_directory(path: Path) -> bool:
    """Return whether `path` is the directory of images, scripts and styles that a browser saves beside a page."""
    stems = [path.name.removesuffix(suffix) for suffix in _RESOURCE_DIRECTORY_SUFFIXES if path.name.endswith(suffix)]
    page_names = {stem + suffix for stem in stems for suffix in (*HTML_SUFFIXES, *map(str.upper, HTML_SUFFIXES))}
    return any(path.with_name(name).is_file() for name in page_names) and path.is_dir()


def _check_signature(content: bytes, suffix: str, expected_format: str) -> None:
    """Raise SheetError if `content` starts with the signature of a format other than `expected_format`."""
    prefix = content[:1024].lstrip().lower()
    for signature, actual_format in _FORMATS_BY_SIGNATURE.items():
        if prefix.startswith(signature.lower()) and not actual_format.startswith(expected_format):
            raise SheetError(
                1,
                f"The file is named {suffix}, but its format is {actual_format}. "
                "Correct the extension, or save it as .pdf, .docx or .html.",
            )
