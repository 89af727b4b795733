"""Reads a file as bytes or text, enforcing a size limit."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from turnline_infra.spreadsheets.table import SheetError

MAX_BYTES = 20_000_000
_OFFICE_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SheetError(1, f"The file cannot be read: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise SheetError(1, f"The file is over the limit of {MAX_BYTES // 1_000_000} MB. Split it.")
    return content


def get_encoding(content: bytes) -> str:
    """Return UTF-16 if `content` begins with its BOM, and otherwise UTF-8. The codec keeps a BOM as U+FEFF."""
    return {BOM_UTF16_LE: "utf-16-le", BOM_UTF16_BE: "utf-16-be"}.get(content[:2], "utf-8")


def read_text(path: Path) -> str:
    """Decode `path` as UTF-8, or as UTF-16 with a BOM. Other encodings cannot be identified, and raise SheetError."""
    content = read_bytes(path)
    if content.startswith(_OFFICE_SIGNATURES):
        raise SheetError(1, "This is an Office file, not text. Save it as .xlsx or as CSV UTF-8.")
    if content.startswith(b"%PDF-"):
        raise SheetError(1, "This is a PDF, not text. Correct the file's extension.")
    try:
        text = content.decode(get_encoding(content)).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = len((error.object[: error.start] + b".").splitlines())
        raise SheetError(line, 'The text is not UTF-8. Save the file as UTF-8 (in Excel, "CSV UTF-8").') from None
    text = text.rstrip("\x00\x1a")
    if "\x00" in text:
        line = text.count("\n", 0, text.index("\x00")) + 1
        raise SheetError(line, "The file holds binary data, UTF-32, or UTF-16 with no BOM. Save it as UTF-8.")
    return text
