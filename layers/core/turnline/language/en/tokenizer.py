"""Converts a message to the normalized token string that every grammar parses."""

import re
from collections.abc import Container

from turnline.language.en.spelling import normalize_word
from turnline.text_folding import fold_text

_APOSTROPHES = "'’‘`´ʼ"
_REWRITES = (
    (re.compile(rf"(?<=day)[{_APOSTROPHES}]s\b"), " is"),
    (re.compile(rf"\bo[{_APOSTROPHES}\" ]{{1,2}}clock"), "oclock"),
    (re.compile(f"[{_APOSTROPHES}]"), ""),
    (re.compile(r"(?<![a-z])([ap])\. ?m\b\.?"), r"\1m"),
    (re.compile(r"\b(mon|tues?|weds?|thu|thurs?|fri|sat|jan|feb|mar|apr|aug|sept?|oct|nov|dec|dr)\.(?!\.)"), r"\1 "),
    (re.compile(r"\bw/(?!o\b)"), "with "),
    (re.compile(r"\b4 (?=me\b)"), "for "),
    (re.compile(r"[:;]-?\)"), "🙂"),
    (re.compile("[–—−]"), "-"),
    (re.compile(r"[\r\n]+"), " . "),
)
_TOKEN = re.compile(
    r"""
      \d{4}-\d\d-\d\d | \d\d?([/.-])\d\d?\1(?:\d{4}|\d\d)(?!\d) | \d\d?/\d\d?(?![\d:])  # dates
    | \d\d?[:.;h]\d\d(?!\d)                                                             # clock times
    | \d+(?:st|nd|rd|th)\b | \b(?:2(?:day|nite|night|m[oa]?r+(?:ow?|w)?|moz)|b4|gr8|4me)\b | \d+
    | [^\W\d_]+ | \.{2,} | [^\s"“”()*_]
    """,
    re.VERBOSE,
)


def tokenize_text(text: str, names: Container[str] = ()) -> str:
    """Return the normalized tokens of `text`, each followed by one space. Tokens in `names` are not spell-corrected."""
    text = fold_text(text).strip()
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    tokens = (match[0] for match in _TOKEN.finditer(text))
    return "".join(f"{word if word in names else normalize_word(word)} " for word in tokens)


def normalize_text(text: str) -> str:
    """Return the letters and digits of `text` in lower case, for comparing it with another text."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(f"[{_APOSTROPHES}]", "", fold_text(text))))
