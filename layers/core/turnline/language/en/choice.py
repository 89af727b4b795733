"""Parses a selection from a list of labels."""

from collections.abc import Sequence

from turnline.language.en.lexicon import POSITIVE_ADJECTIVE, SMILE, THANKS
from turnline.language.en.tokenizer import normalize_text, tokenize_text
from turnline.language.grammar import Grammar

_POSITIONS_BY_WORD = {"one": 1, "first": 1, "second": 2, "third": 3}
_PREFIX = (
    "((ok|yes|please|hi|,) ){0,3}((i will (take|go with|do|have)|i would like|i (want|choose|pick|prefer)"
    "|let us (do|go with)"
    "|can i (have|get|do)|give me|book|go with) )?"
)
_SUFFIX = f"( (works( for me)?|(is|sounds|would be) {POSITIVE_ADJECTIVE}|please|{THANKS}|{SMILE}|[,.!👍])){{0,5}}(?= $)"
_OPTION_NOUN = "(one|option|choice|slot|time)"
_SELECTION = Grammar(
    [
        (rf"{_PREFIX}((option|number|choice|no \.) )?(# )?<\d\d?|one>{_SUFFIX}", None),
        # "The 5th" alone is a date.
        (
            rf"{_PREFIX}(the )?<first|second|third|last|\d\d?(st|nd|rd|th)(?= {_OPTION_NOUN})>"
            rf"( {_OPTION_NOUN})?{_SUFFIX}",
            None,
        ),
    ]
)


def parse_choice(text: str, labels: Sequence[str], *, numbered: bool = True) -> int | None:
    """Return the index of the label that `text` unambiguously selects, by its words or, if `numbered`, its position."""
    normalized_text = normalize_text(text) or text.strip()
    matching_indexes = [
        index for index, label in enumerate(labels) if (normalize_text(label) or label.strip()) == normalized_text
    ]
    if matching_indexes:
        # "Yes, book it?" is a question, not a selection.
        return (
            matching_indexes[0]
            if len(matching_indexes) == 1 and ("?" not in text or "?" in labels[matching_indexes[0]])
            else None
        )
    if not numbered:
        return None
    for index, label in enumerate(labels):
        if normalized_text == f"{index + 1} {normalize_text(label)}" and "?" not in text:
            return index
    match = _SELECTION.match_phrase(tokenize_text(text))
    if match is None:
        return None
    word = match[1][0]
    position = len(labels) if word == "last" else _POSITIONS_BY_WORD.get(word) or int(word.rstrip("stndrh"))
    return position - 1 if 1 <= position <= len(labels) else None
