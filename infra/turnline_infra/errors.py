"""Errors that any command can raise. This module imports nothing, since the CLI loads it at startup."""


class EncoderUnavailableError(Exception):
    """The encoder's files are missing or differ from the pinned ones. The message is one line, with the remedy."""


class CacheUnavailableError(Exception):
    """The compiler's cache cannot be read or written."""
