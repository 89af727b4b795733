"""Parses a request to be answered in a language. The caller decides whether the word that it finds names one."""

import re

from turnline.language.analysis import LanguageRequest
from turnline.language.en.tokenizer import normalize_text

_POLITE = r"(?:(?:please|pls|sorry|hi|hello|ok|thanks|thank you|instead|better|only|just|but|actually|no|now) )*"
_VERB = r"(?:speak|talk|write|reply|answer|respond|text|continue|switch|change|prefer|use|do this|have this|help)"
_OBJECT = r"(?:(?:to|with|me|us|it|back|only|in|the language) )*"
_REFUSAL = re.compile(
    rf"{_POLITE}(?:i |we )?(?:dont|do not|not|no|cant|can not) (?:speak|understand|read|know) (?:any |much )?(\w+) "
    rf"(?:very )?(?:well )?{_POLITE}"
)
_REJECTED_REPLIES = re.compile(
    rf"{_POLITE}(?:dont|do not|stop) (?:text|write|contact|send|messag)\w* {_OBJECT}(?:messages |texts )?in (\w+)"
    rf" {_POLITE}"
)
_QUESTION = re.compile(r"\b(?:(?:do|can) (?:you|u)|anyone|someone)(?: who)? speaks?\b")
_REQUEST = re.compile(
    rf"{_POLITE}(?:(?:(?:do|can|could|would) (?:you|u|we|i)|does (?:anyone|someone)|is there (?:anyone|someone) who"
    rf"|i|we|lets|id|i would(?: like)?|i want|i need|someone who|you|to|that|it is possible) )*{_POLITE}"
    rf"(?:{_VERB}s? )?{_OBJECT}(\w+) {_POLITE}"
)
_MAX_LENGTH = 100


def parse_language_request(text: str) -> LanguageRequest | None:
    """Return the request that is the whole of `text`: "in Spanish please", "I don't speak English"."""
    words = f"{normalize_text(text)} " if len(text) <= _MAX_LENGTH else ""
    if match := _REFUSAL.fullmatch(words) or _REJECTED_REPLIES.fullmatch(words):
        return LanguageRequest(match[1], is_refusal=True)
    match = _REQUEST.fullmatch(words)
    return LanguageRequest(match[1], is_lasting=not _QUESTION.search(words)) if match else None
