"""Combines the terms of every language, for checks that must read text whose language is mixed or unknown."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any, TypeVar

from turnline.language.pack import LANGUAGES

TermsT = TypeVar("TermsT")


def load_language_terms(module_name: str) -> tuple[Any, ...]:
    """Return `TERMS` of the module `module_name` in each language's package. No language pack is imported."""
    packages = (pack_module.rpartition(".")[0] for pack_module in LANGUAGES.values())
    return tuple(import_module(f"{package}.{module_name}").TERMS for package in packages)


def join_patterns(languages: Iterable[TermsT], get_pattern: Callable[[TermsT], str]) -> str:
    """Return a regular expression that matches what `get_pattern` gives for any of `languages`."""
    return f"(?:{'|'.join(map(get_pattern, languages))})"
