"""Candidate corrections for a mistyped word. The caller looks them up in its own vocabulary."""

from string import ascii_lowercase

_MIN_WORD_LENGTH, _MAX_WORD_LENGTH = 4, 20
_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_CONFUSABLE_LETTERS = ("aeiouy", "szc", "ck")
_ADJACENT_KEYS = {
    letter: row[max(index - 1, 0) : index] + row[index + 1 : index + 2]
    for row in _KEYBOARD_ROWS
    for index, letter in enumerate(row)
}
_LIKELY_SUBSTITUTES = {
    letter: adjacent_keys + "".join(group for group in _CONFUSABLE_LETTERS if letter in group)
    for letter, adjacent_keys in _ADJACENT_KEYS.items()
}


def list_corrections(word: str, *, allow_any_edit: bool = False) -> list[str]:
    """Return the strings one edit from `word` that keep its first letter, the likeliest kind of edit first.

    By default only common typing and spelling errors count, because in an open vocabulary an arbitrary edit turns
    "lager" into "laser". `allow_any_edit` is for a short list of words whose near neighbours the caller excludes.
    """
    is_ascii_word = word.isascii() and word.isalpha()
    doubled = [word[:index] + word[index - 1 :] for index in range(2, min(len(word), _MIN_WORD_LENGTH) + 1)]
    if len(word) == _MIN_WORD_LENGTH - 1 and is_ascii_word:
        return doubled
    if not _MIN_WORD_LENGTH <= len(word) <= _MAX_WORD_LENGTH or not (is_ascii_word or allow_any_edit):
        return []
    splits = [(word[:index], word[index], word[index + 1 :]) for index in range(1, len(word))]
    transpositions = [prefix + suffix[0] + letter + suffix[1:] for prefix, letter, suffix in splits if suffix]
    if len(word) == _MIN_WORD_LENGTH:
        return transpositions + doubled
    deletions = [
        prefix + suffix
        for prefix, letter, suffix in splits
        if allow_any_edit or _is_likely_extra_letter(prefix[-1], letter, suffix[:1])
    ]
    insertion_indexes = range(1, len(word) + 1 if allow_any_edit else len(word))
    insertions = [word[:index] + letter + word[index:] for index in insertion_indexes for letter in ascii_lowercase]
    substitutions = [
        prefix + substitute + suffix
        for prefix, letter, suffix in splits
        for substitute in (ascii_lowercase if allow_any_edit else _LIKELY_SUBSTITUTES[letter])
    ]
    return transpositions + deletions + insertions + substitutions


def _is_likely_extra_letter(previous_letter: str, letter: str, next_letter: str) -> bool:
    is_adjacent_key = not {previous_letter, next_letter}.isdisjoint(_ADJACENT_KEYS[letter])
    return letter == previous_letter or letter in "aeiou" or is_adjacent_key
