"""Resolves the names of languages in agent.yaml, on the command line and in a sheet's header."""

import re

from turnline.language.pack import LANGUAGES, get_language_pack
from turnline.language.selection import find_language_code
from turnline.text_format import join_words
from turnline_infra.compiler.diagnostics import SourceNode, quote_text


def parse_language(name: str) -> str:
    """Return the code for a `name` such as "es", "es-MX" or "Spanish". Raises ValueError if it has no pack."""
    prefix = re.split(r"[-_]", name.strip().lower())[0]
    if code := prefix if prefix in LANGUAGES else find_language_code(name):
        return code
    choices = join_words([f"{code} ({get_language_name(code)})" for code in LANGUAGES], "or")
    raise ValueError(f"There is no language pack for {quote_text(name)}. You can use {choices}.")


def get_language_name(code: str) -> str:
    """Return the English name of `code`. Only an agent's own language can lack a pack."""
    return get_language_pack(code).english_name if code in LANGUAGES else "Original"


def normalise_languages(root: SourceNode) -> None:
    """Replace each name under `languages` in agent.yaml with its code, and reject those that have no pack."""
    if not (node := root.find_child("languages")):
        return
    if isinstance(node.value, str):
        names = node.value.split(",")
        node.value = [SourceNode(node.path, node.line, node.diagnostics, name.strip()) for name in names]
    for item in node.value if isinstance(node.value, list) else ():
        if isinstance(item.value, str):
            try:
                item.value = parse_language(item.value)
            except ValueError as error:
                item.reject_value(str(error))
