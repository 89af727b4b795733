"""Parses a person's language as contact lists and other systems write it."""

import re
from functools import cache, lru_cache

from turnline.language.pack import LANGUAGES, get_language_pack
from turnline.text_folding import fold_text

_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_](?:[a-z]{4}|[a-z]{2}|\d{3})){1,2}")
_REMARK = re.compile(r"\([^()]*\)|\.")
_SEPARATOR = re.compile(r"[;,/&+|=:-]| (?:and|or|y|e|o) ")
_EXCLUDED_CODES = frozenset({"und", "mul", "zxx", "na", "no", "si"})
"""CLDR's codes for no single language, and codes that are more likely to mean "N/A", "no" or "sí"."""


@lru_cache(maxsize=256)
def parse_language(text: str) -> str | None:
    """Return the ISO 639 code of the language in `text`, such as "es-MX", "SPA" or "Español (México)".

    The language need not have a pack. Return None if `text` names no language, or more than one.
    """
    value = _REMARK.sub("", fold_text(text)).strip()
    if tag := _LANGUAGE_TAG.fullmatch(value):
        value = tag[1]
    codes = {_load_codes_by_name().get(part.strip()) for part in (value, *_SEPARATOR.split(value))} - {None}
    return codes.pop() if len(codes) == 1 else None


@cache
def _load_codes_by_name() -> dict[str, str]:
    """Return language codes by folded name, by ISO 639 code, and for a language with a pack by abbreviation."""
    from babel import Locale
    from babel.core import get_global

    codes: dict[str, str] = {}
    for locale in LANGUAGES:
        pack = get_language_pack(locale)
        for name in (pack.english_name.lower(), *pack.own_names):
            codes |= {name[:length]: locale for length in range(2, len(name) + 1)}
    for locale in LANGUAGES:
        for tag, name in Locale(locale).languages.items():
            if (code := tag.partition("_")[0]) not in _EXCLUDED_CODES:
                codes |= {fold_text(name): code, code: code}
    aliases = get_global("language_aliases")
    return {alias: code for alias, code in aliases.items() if len(alias) == 3 and codes.get(code) == code} | codes
