"""Parses the reply to a reminder."""

import re
from collections.abc import Sequence
from datetime import datetime

from turnline.language.analysis import ConfirmationAnswer
from turnline.language.context import LanguageContext
from turnline.language.en.booking_nouns import CONFIRMED_BOOKING_NOUNS
from turnline.language.en.confirmation import parse_confirmation
from turnline.text_folding import fold_text

_SUBJECT = r"(?:we|he|she|they|my [a-z]+{names})"
_VERB_LOOKAHEAD = r"(?=['’]ll\b| (?:will|can|cannot|cant|wont|won)\b)"
_REWRITES = (
    (re.compile(r"^\W*c\b(?!['’])"), "confirm"),
    (re.compile(r"^\W*r\W*$|\b(?:(?:i|we)(?:['’]?m|['’]re| am| are) )?not coming\b"), "can't make it"),
    (re.compile(r"\b(?:(?:for|to) )?(?:both|all)(?: of (?:them|us))?\b(?! [a-z])|\b(?:both|all) (?=be\b)"), ""),
    (re.compile(r"\b(?:won['’]?t|will not|unable to|not going to|can no longer)(?: be able to)?\b"), "can't"),
    (re.compile(r"(?<=t )(?:come|attend|be there)\b"), "make it"),
    (re.compile(r"\bmake it (?=(?:on |to)?(?:day|morrow|[a-z]+day)\b)"), "make "),
    (re.compile(r"(?<!i )(?<!')(?<!’)\b(?:will|well) be there\b|\bi(?:['’]?m| am) coming\b"), "i will be there"),
    (re.compile(r"\b(?:(?:i|we)(?:['’]?m|['’]?re| am| are) )?still (?:good|on|coming)\b"), "confirm"),
    (re.compile(r"\bi['’]?ll be (?:ready|waiting|(?:by|near) (?:my|the) phone)\b"), "i will be there"),
    (re.compile(r"\bsee you (?=on |at |tomorrow|today|[a-z]+day)"), "see you then "),
    (re.compile(rf"\bconfirm(?:ing|ed)?(?: (?:my|the|our) (?:{'|'.join(CONFIRMED_BOOKING_NOUNS)}))?\b"), "confirm"),
)
_BOOKING_REQUEST = re.compile(r"\b(?:book|schedul|reserv)")
_EXPLICIT_ATTENDANCE = re.compile(r"\bconfirm\b|\bbe there\b|\b(?:can|can['’]?t|cannot) make\b")


def parse_attendance(
    text: str, context: LanguageContext, start: datetime, representative: str, names: Sequence[str]
) -> ConfirmationAnswer:
    """Parse whether the person will attend the booking at `start`. `names` are the attendees' first names."""
    rewritten_text = _rewrite_as_confirmation(text, names)
    if _BOOKING_REQUEST.search(rewritten_text):
        return ConfirmationAnswer("unclear")
    return parse_confirmation(rewritten_text, context, proposed=start, representative=representative)


def is_about_attendance(text: str, names: Sequence[str]) -> bool:
    """Return whether `text` is explicitly about attending, so that it cannot answer another question."""
    return bool(_EXPLICIT_ATTENDANCE.search(_rewrite_as_confirmation(text, names)))


def _rewrite_as_confirmation(text: str, names: Sequence[str]) -> str:
    name_alternatives = "".join(f"|{re.escape(fold_text(name))}" for name in names)
    rewritten_text = re.sub(rf"\b{_SUBJECT.format(names=name_alternatives)}{_VERB_LOOKAHEAD}", "i", fold_text(text))
    rewritten_text = re.sub(rf"\bfor (?:me|us{name_alternatives})\b", "", rewritten_text)
    for pattern, replacement in _REWRITES:
        rewritten_text = pattern.sub(replacement, rewritten_text)
    return rewritten_text
