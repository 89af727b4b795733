"""Parses the visible content of an HTML page."""

import re
from itertools import takewhile
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

from turnline_infra.documents.blocks import (
    BOLD_HEADING_LEVEL,
    SUPERSCRIPT_DIGITS,
    Block,
    TableCell,
    TextBlock,
    build_table_blocks,
    build_text_blocks,
)
from turnline_infra.documents.panels import Panel, find_panels, iter_ancestors
from turnline_infra.documents.stylesheets import find_hidden_elements
from turnline_infra.spreadsheets import SheetError

_EXCLUDED_SELECTOR = """
    script, style, template, noscript, title, iframe, object, svg, canvas, audio, video, select, datalist, textarea,
    del, s, strike, rp, dialog:not([open]), [popover], [role=search], [role=dialog], [role=alertdialog]
"""
_NAVIGATION_SELECTOR = "nav, [role=navigation], [role=menu], [role=menubar]"
_HIDDEN_SELECTOR = "[hidden], [aria-hidden=true i]"
_TABLE_TAGS = {"thead", "tbody", "tfoot", "tr", "td", "th"}
_CONTROL_ICONS = " +-−–×›»▸▾▶▼▲⌄"
_BLOCK_TAGS = {
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt", "fieldset"),
    *("figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup", "hr", "legend"),
    *("li", "main", "menu", "ol", "p", "pre", "section", "summary", "table", "ul"),
}
_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)} | dict.fromkeys(("summary", "dt"), BOLD_HEADING_LEVEL)
_WHITESPACE = re.compile(r"\s+")
_BOLD_STYLE = re.compile(r"font-weight:\s*(?:bold|[6-9]00)")


def parse_html(content: bytes, directory: Path) -> list[Block]:
    """Return the blocks of the page `content`, whose stylesheet links are relative to `directory`."""
    tree = LexborHTMLParser(content, encoding=True, scripting=True)
    if b"\x00" in tree.raw_html.rstrip(b"\x00"):
        raise SheetError(1, "The file holds binary data, UTF-32, or UTF-16 with no BOM. Save it as UTF-8 HTML.")
    try:
        tree.raw_html.decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SheetError(line, "The page is not UTF-8 and declares no other charset. Save it as UTF-8.") from None
    try:
        return _convert_page(tree, directory)
    except RecursionError:
        raise SheetError(1, "The page's elements are nested too deeply. Check it for unclosed tags.") from None
    except SheetError:
        raise
    except ValueError:  # tinycss2 converts each number with int(), which has a limit of 4,300 digits.
        raise SheetError(1, "The page's styles or attributes have a value that cannot be parsed.") from None


def _convert_page(tree: LexborHTMLParser, directory: Path) -> list[Block]:
    hidden_ids = find_hidden_elements(tree, directory) | _select_ids(tree, _HIDDEN_SELECTOR)
    excluded_ids = _select_ids(tree, _EXCLUDED_SELECTOR)
    panels = find_panels(tree, hidden_ids, excluded_ids)
    excluded_ids |= _select_ids(tree, _NAVIGATION_SELECTOR) | (hidden_ids - {each.element.mem_id for each in panels})
    # A control's text moves to its panel, because a row of tabs precedes all of their panels.
    headings = {each.element.mem_id: text for each in panels if (text := _build_panel_heading(each, excluded_ids))}
    excluded_ids |= {each.control.mem_id for each in panels if each.element.mem_id in headings}
    return _BlockBuilder(excluded_ids, headings).convert_children(tree.body) if tree.body else []


def _select_ids(tree: LexborHTMLParser, selector: str) -> set[int]:
    return {node.mem_id for node in tree.css(selector)}


def _build_panel_heading(panel: Panel, excluded_ids: set[int]) -> TextBlock | None:
    """Return the text of `panel.control` as a heading. None if it has no text, or must stay in its position."""
    element, control = panel
    is_nested = any(
        node.mem_id == outer.mem_id for inner, outer in (panel, (control, element)) for node in iter_ancestors(inner)
    )
    if is_nested or element.tag == "span" or {element.tag, control.tag} & _TABLE_TAGS:
        return None
    wrappers = takewhile(lambda node: node.text().strip() == control.text().strip(), iter_ancestors(control))
    tags = frozenset({"summary", *(node.tag or "" for node in wrappers)})
    blocks = _BlockBuilder(excluded_ids, {}).convert_children(control, tags)
    text_blocks = [block for block in blocks if isinstance(block, TextBlock)]
    text = " ".join(block.text for block in text_blocks).strip(_CONTROL_ICONS)
    return TextBlock(text, min(block.level for block in text_blocks)) if text else None


class _BlockBuilder:
    """Accumulates inline text, and emits it as a block at each block element's boundary."""

    def __init__(self, excluded_ids: set[int], panel_headings: dict[int, TextBlock]) -> None:
        self._excluded_ids = excluded_ids
        self._panel_headings = panel_headings
        self._blocks: list[Block] = []
        self._runs: list[tuple[str, frozenset[str]]] = []
        """Each pending text node's text, with the tags of its ancestors."""

    def convert_children(self, node: LexborNode, tags: frozenset[str] = frozenset()) -> list[Block]:
        """Return the blocks inside `node`, whose ancestors have `tags`."""
        builder = _BlockBuilder(self._excluded_ids, self._panel_headings)
        for child in self._list_children(node):
            builder._visit_node(child, tags)
        builder._flush_runs()
        return builder._blocks

    def _list_children(self, node: LexborNode, *tags: str) -> list[LexborNode]:
        children = (child for child in node.iter(include_text=True) if child.mem_id not in self._excluded_ids)
        return [child for child in children if not tags or child.tag in tags]

    def _visit_node(self, node: LexborNode, tags: frozenset[str]) -> None:
        if node.is_text_node:
            text = (node.text_content or "").translate(SUPERSCRIPT_DIGITS if "sup" in tags else {})
            self._runs.append((text if "pre" in tags else _WHITESPACE.sub(" ", text), tags))
        elif node.tag == "br":
            self._runs.append(("\n", tags))
        elif heading := self._panel_headings.get(node.mem_id):
            self._flush_runs()
            if blocks := self._convert_block(node, tags | {node.tag or ""}):
                self._blocks += [heading, *blocks, TextBlock("", heading.level or BOLD_HEADING_LEVEL)]
        elif node.tag in _BLOCK_TAGS:
            self._flush_runs()
            self._blocks += self._convert_block(node, tags | {node.tag})
        elif node.is_element_node:
            tag, attributes = node.tag or "", node.attributes
            href = attributes.get("href") or ""
            if href.startswith("#") and node.text().strip() in ("#", "¶", "§"):
                return  # A heading's permalink.
            # CSS often separates adjacent elements that have no whitespace between them, such as a name and a price.
            if tag in ("span", "a") and node.prev and node.prev.is_element_node and self._runs:
                last_character, first_character = self._runs[-1][0][-1:], node.text()[:1]
                if last_character.islower() and re.match(r"[A-Z\d$£€]", first_character):
                    self._runs.append((" ", tags))
            if "aria-expanded" in attributes:
                tags |= {"summary"}
            if href.startswith(("tel:", "mailto:")) or (tag == "a" and not href):
                tag = "span"
            if _BOLD_STYLE.search(attributes.get("style") or ""):
                tags |= {"b"}
            for child in self._list_children(node):
                self._visit_node(child, tags | {tag})

    def _flush_runs(self) -> None:
        runs, self._runs = self._runs, []
        text = "".join(text for text, _ in runs)
        word_tags = [tags for text, tags in runs if any(map(str.isalnum, text))]
        if not word_tags:
            if runs and "table" in runs[0][1]:  # A symbol such as ✓ is a value only in a cell.
                self._blocks += build_text_blocks(text)
            return
        level = min((_HEADING_LEVELS[tag] for tag in word_tags[0] if tag in _HEADING_LEVELS), default=0)
        # A block of nothing but links or buttons is navigation, unless it is a heading, a cell or an address.
        is_navigation = all(tags & {"a", "button", "label"} and "table" not in tags for tags in word_tags)
        if level or not is_navigation or "?" in text or re.search(r"\d|www\.|://", text):
            is_bold = all(tags & {"b", "strong"} and "li" not in tags for tags in word_tags)
            self._blocks += build_text_blocks(text, level, is_bold=is_bold)

    def _convert_block(self, node: LexborNode, tags: frozenset[str]) -> list[Block]:
        if node.tag == "table":
            return self._convert_table(node, tags)
        blocks = self.convert_children(node, tags)
        if node.tag == "li" and blocks and isinstance(blocks[0], TextBlock) and not blocks[0].level:
            blocks[0] = TextBlock(f"- {blocks[0].text}")
        if node.tag == "ol":
            number = _parse_integer(node, "start")
            for index, block in enumerate(blocks):
                if isinstance(block, TextBlock) and block.text.startswith("- "):
                    blocks[index] = TextBlock(f"{number}. {block.text[2:]}")
                    number += 1
        if blocks and node.tag == "footer" and not tags & {"main", "article", "section", "blockquote", "figure", "li"}:
            blocks.insert(0, TextBlock("", 1))
        if blocks and node.tag in ("details", "dl"):
            blocks.append(TextBlock("", BOLD_HEADING_LEVEL))
        return blocks

    def _convert_table(self, table: LexborNode, tags: frozenset[str]) -> list[Block]:
        captions = [
            block
            for caption in self._list_children(table, "caption")
            for block in self.convert_children(caption, tags | {"b"})
        ]
        rows = [
            [
                TableCell(
                    self.convert_children(cell, tags - {"li"}),
                    _parse_integer(cell, "colspan"),
                    _parse_integer(cell, "rowspan"),
                    is_header=cell.tag == "th" or group.tag == "thead",
                )
                for cell in self._list_children(row, "td", "th")
            ]
            for group in self._list_children(table, "thead", "tbody", "tfoot")
            for row in self._list_children(group, "tr")
        ]
        section_end = [TextBlock("", BOLD_HEADING_LEVEL)] if captions else []
        return [*captions, *build_table_blocks(rows), *section_end]


def _parse_integer(node: LexborNode, attribute: str) -> int:
    """Return the positive integer in `attribute`, or 1."""
    match = re.match(r"\s*([1-9]\d{0,5})", node.attributes.get(attribute) or "")
    return int(match[1]) if match else 1
