"""Removes the differences between texts that an editor's automatic corrections introduce."""

_ASCII_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")


def normalise_typography(text: str) -> str:
    """Return `text` with its whitespace collapsed and its typographic punctuation converted to ASCII."""
    return " ".join(text.translate(_ASCII_PUNCTUATION).replace("…", "...").split())
