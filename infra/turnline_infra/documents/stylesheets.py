"""Finds the elements of a page that its CSS hides on a desktop screen."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import tinycss2
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from turnline_infra.spreadsheets.files import read_bytes

_VIEWPORT_WIDTH = 1280
_HIDING_VALUES = {
    "display": re.compile("none"),
    "visibility": re.compile("hidden|collapse"),
    "content-visibility": re.compile("hidden"),
    "mso-hide": re.compile("all"),
    "clip": re.compile(r"rect\((?:[01](?:px)?[ ,]*){4}\)"),
    **dict.fromkeys(("left", "top", "text-indent"), re.compile(r"-\d{4,}px|-\d{3,}r?em")),
}
_INLINE_HIDING_VALUES = _HIDING_VALUES | dict.fromkeys(("opacity", "font-size"), re.compile(r"0(?:\.0+)?[a-z%]*"))
"""Stylesheets use these two properties for fade-in effects and grid layout, so they count only in a style attribute."""
_WIDTH_CONDITION = re.compile(r"(min|max)-width:\s*(\d+(?:\.\d+)?)(px|r?em)")


def find_hidden_elements(tree: LexborHTMLParser, directory: Path) -> set[int]:
    """Return the `mem_id` of each element of `tree` for which a hiding declaration wins the cascade."""
    cascade: dict[tuple[int, str], list[tuple[tuple[int, ...], bool]]] = defaultdict(list)

    def add_declaration(element_id: int, declaration: Any, specificity: tuple[int, ...]) -> None:
        value = tinycss2.serialize(declaration.value).strip().lower()
        candidates = cascade[element_id, declaration.lower_name]
        is_hiding = bool(_INLINE_HIDING_VALUES[declaration.lower_name].fullmatch(value))
        candidates.append(((declaration.important, *specificity, len(candidates)), is_hiding))

    for stylesheet in _iter_stylesheets(tree, directory):
        for selector, declarations in _iter_rules(stylesheet):
            try:
                elements = tree.css(selector)
            except SelectolaxError:
                continue  # A browser also ignores a selector that it does not support.
            specificity = (0, selector.count("#"), len(re.findall(r"[.\[]|:(?!not|is|where)", selector)))
            for element in elements:
                for declaration in declarations:
                    add_declaration(element.mem_id, declaration, specificity)
    for element in tree.css("[style]"):
        for declaration in _parse_declarations(element.attributes["style"] or "", _INLINE_HIDING_VALUES):
            add_declaration(element.mem_id, declaration, (1, 0, 0))
    return {element_id for (element_id, _), candidates in cascade.items() if max(candidates)[1]}


def _iter_stylesheets(tree: LexborHTMLParser, directory: Path) -> Iterator[str]:
    """Yield the text of each style element, and of each linked stylesheet that is a file under `directory`."""
    for node in tree.css("style, link[rel~=stylesheet i]"):
        if not _matches_screen(node.attributes.get("media") or ""):
            continue
        if node.tag == "style":
            yield node.text()
            continue
        path = directory / unquote(re.split(r"[?#]", node.attributes.get("href") or "")[0])
        # Path.is_file raises OSError for a name that is too long, as a data URL is.
        if os.path.isfile(path) and path.resolve().is_relative_to(directory.resolve()):  # noqa: PTH113
            yield read_bytes(path).decode("utf-8-sig", errors="replace")


def _iter_rules(stylesheet: Any) -> Iterator[tuple[str, list[Any]]]:
    """Yield each selector in `stylesheet` (text or tokens) with those of its declarations that affect visibility."""
    for rule in tinycss2.parse_stylesheet(stylesheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "at-rule" and rule.content and rule.lower_at_keyword in ("media", "layer", "supports"):
            if rule.lower_at_keyword != "media" or _matches_screen(tinycss2.serialize(rule.prelude)):
                yield from _iter_rules(rule.content)
        elif rule.type == "qualified-rule" and (declarations := _parse_declarations(rule.content, _HIDING_VALUES)):
            for is_separator, tokens in groupby(rule.prelude, lambda token: token == ","):
                selector = tinycss2.serialize(tokens).strip()
                if not is_separator and not re.search(r"::|:before|:after", selector):
                    yield selector, declarations


def _parse_declarations(content: Any, names: Collection[str]) -> list[Any]:
    items = tinycss2.parse_blocks_contents(content)
    return [item for item in items if item.type == "declaration" and item.lower_name in names]


def _matches_screen(media_queries: str) -> bool:
    """Return whether any of `media_queries` applies to a screen of _VIEWPORT_WIDTH pixels."""
    return any(
        not re.search(r"(?<!not )print|speech|portrait|prefers-|width\s*<", query)
        and all(
            (float(number) * (1 if unit == "px" else 16) <= _VIEWPORT_WIDTH) == (bound == "min")
            for bound, number, unit in _WIDTH_CONDITION.findall(query)
        )
        for query in media_queries.lower().split(",")
    )
