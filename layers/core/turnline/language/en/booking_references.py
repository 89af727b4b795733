"""Parses references to an existing booking, and separates them from the requested new time."""

import re
from collections.abc import Sequence

from turnline.conversation.time_constraint import TimeConstraint
from turnline.language.context import LanguageContext
from turnline.language.en.lexicon import BOOKING
from turnline.language.en.time_parser import parse_time_constraint
from turnline.language.en.tokenizer import normalize_text

_MOVE_TO = re.compile(
    r"\b(?:mov|resched|rebook|chang|switch|push|shift|postpon)\w*\b[^.!?]{0,80}?"
    r"(?<!have )(?<!has )(?<!need )(?<!going )(?<!got )\b(?=(?:to|for|until|till) )",
    re.IGNORECASE,
)
_DIFFERENT_BOOKING = re.compile(
    rf"\b(?:the (?!same|new|next)\w+|other|wrong) (?:one|{BOOKING})\b|\bi meant (?:my|the)\b"
)
_OWN_BOOKING = re.compile(r"\bmy((?: \S+){1,4})", re.IGNORECASE)
_FALSE_NAME = re.compile(r"\b(?:will|may|april|june) (?=(?:be|not|have|need|do|come|see|i|we|you|it)\b|\d)")
_OWN_PHRASES = frozenset({"mine", "for me", "my own"})
_FILLER = frozenset({"the", "one", "for", "at", "in", "my", "its", "appointment", "please"})


def remove_false_names(normalized_text: str) -> str:
    """Remove "will", "may" and the like where they are verbs or months, and not people."""
    return _FALSE_NAME.sub("", normalized_text)


def build_reference_phrases(names: Sequence[str], attendee_name: str | None, *, is_own: bool) -> set[str]:
    """Return the normalized phrases by which a person can refer to one booking."""
    attendee_forms = (attendee_name, f"{attendee_name}s") if attendee_name else ()
    phrases = {normalize_text(name) for name in (*names, *attendee_forms)}
    return phrases | _OWN_PHRASES if is_own else phrases


def has_only_phrases(normalized_text: str, phrases: set[str]) -> bool:
    return set(normalized_text.split()) <= _FILLER | {word for phrase in phrases for word in phrase.split()}


def has_different_booking_reference(text: str) -> bool:
    """Return whether `text` refers to a different booking, as in "no, the Friday one" and "the other appointment"."""
    return bool(_DIFFERENT_BOOKING.search(normalize_text(text)))


def parse_own_booking_time(text: str, context: LanguageContext) -> TimeConstraint | None:
    """Return the time that `text` gives for the person's existing booking, as in "cancel my Wednesday visit"."""
    match = _OWN_BOOKING.search(split_move_request(text, context)[0])
    return constraint if match and (constraint := parse_time_constraint(match[1], context)).requests_time else None


def split_move_request(text: str, context: LanguageContext) -> tuple[str, str | None]:
    """Split "move my Tuesday visit to Friday" into its old and new parts. Otherwise return `text` and None."""
    move = _MOVE_TO.search(text)
    if move and parse_time_constraint(new_text := text[move.end() :].partition(" ")[2], context).found:
        # "Reschedule for Tuesday" refers to the old day as often as to the new one.
        is_unambiguous = (
            not text[move.end() :].lower().startswith("for") or parse_time_constraint(text[: move.end()], context).found
        )
        if is_unambiguous:
            return text[: move.end()], new_text
    return text, None
