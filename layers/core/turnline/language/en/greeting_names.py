"""Derivation of the name that a greeting uses from a person's full name."""

import re
from functools import lru_cache

from turnline.language.en.titles import TITLES

# These are also given names or surnames, so they count as titles only before another word.
_AMBIGUOUS_TITLES = frozenset(
    ("sir", "dame", "lord", "lady", "pastor", "rabbi", "imam", "father", "sister", "judge", "captain", "hon", "sr")
)
_CONJUNCTIONS = frozenset({"&", "and", "+", "/"})
_SUFFIXES = re.compile(r"(?:(?:jr|sr|ii|iii|iv|m\.?d|ph\.?d|dds|dmd|rn|esq|cpa|inc|llc|ltd)\b[., ]*)*", re.IGNORECASE)
_GROUP = re.compile(r"^the | (?:family|household|inc|llc|ltd)\.?$", re.IGNORECASE)
_INITIALS = re.compile(r"[A-Za-z]\.?|(?:\w\.){2,}")


def reorder_name(name: str) -> str:
    """Return "Okafor, Ada" as "Ada Okafor". A suffix, as in "Ada Okafor, MD", is not a given name."""
    family, comma, given = name.partition(",")
    return f"{given.strip()} {family.strip()}".strip() if comma and not _SUFFIXES.fullmatch(given.strip()) else name


def find_greeting_name(name: str, first_name: str | None = None) -> str | None:
    """Return the first name in `name`, or all of `name` if no first name is certain. None if it is not a name.

    `first_name` is a separately recorded first name. It applies only while `name` contains it.
    """
    words = reorder_name(name).split()
    has_name = any(any(map(str.isalpha, word)) and not _is_title_or_conjunction(word) for word in words)
    if not has_name or "@" in name:
        return None
    full_name = " ".join(words)
    if first_name and f" {first_name} " in f" {full_name} ":
        given = _strip_titles(first_name.split())
        while given and _INITIALS.fullmatch(given[-1]):
            given.pop()
    else:
        untitled = _strip_titles(words)
        is_surname_only = len(untitled) == 1 < len(words)
        is_couple = len(untitled) > 2 and untitled[1].lower() in _CONJUNCTIONS
        given = [] if is_surname_only else untitled[: 3 if is_couple else 1]
    has_joint_title = any(word.lower() in _CONJUNCTIONS for word in words[: -len(_strip_titles(words)) or None])
    if has_joint_title or _GROUP.search(full_name) or not given or not all(map(_is_name_part, (given[0], given[-1]))):
        return full_name
    return " ".join(given).rstrip(",")


@lru_cache(maxsize=1024)
def _is_title_or_conjunction(word: str) -> bool:
    """Also match "Mr/Mrs" and "Mr.&Mrs."."""
    return all(part in TITLES or part in _CONJUNCTIONS for part in re.findall(r"[^.&/]+", word.lower()))


def _strip_titles(words: list[str]) -> list[str]:
    for index, word in enumerate(words):
        if not (
            _is_title_or_conjunction(word) or (word.lower().rstrip(".") in _AMBIGUOUS_TITLES and words[index + 1 :])
        ):
            return words[index:]
    return []


def _is_name_part(word: str) -> bool:
    """Reject a number, an initial, a title and an unlisted abbreviation such as "Cllr."."""
    is_abbreviation = _INITIALS.fullmatch(word) or word.rstrip(",").endswith(".")
    return word[0].isalpha() and not is_abbreviation and not _is_title_or_conjunction(word)
