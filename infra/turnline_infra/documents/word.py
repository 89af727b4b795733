"""Parses the body of a docx document as it reads with all tracked changes accepted."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from docx.opc.constants import CONTENT_TYPE
from docx.oxml.parser import parse_xml
from docx.package import Package

from turnline_infra.documents.blocks import (
    SUPERSCRIPT_DIGITS,
    Block,
    TableCell,
    build_table_blocks,
    build_text_blocks,
    join_text,
)
from turnline_infra.spreadsheets import SheetError

MAX_UNPACKED_BYTES = 100_000_000
MAX_XML_ELEMENTS = 3_000_000

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# An mc:Fallback repeats the content of its sibling for older applications.
_EXCLUDED_TAGS = {f"{_W}del", f"{_W}moveFrom", "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"}
_CHARACTERS = {f"{_W}tab": " ", f"{_W}ptab": " ", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_PLACEHOLDER_PATH = f"{_W}sdtPr/{_W}showingPlcHdr"
_OFF_VALUES = (None, "0", "false", "off")
_BODY_OUTLINE_LEVEL = 9

XmlElement = Any
"""An lxml element. lxml has no type annotations."""


def parse_docx(content: bytes) -> list[Block]:
    """Return the blocks of the document `content`. Comments, page headers and page footers are separate parts."""
    try:
        _check_archive(zipfile.ZipFile(io.BytesIO(content)))
        main_part = Package.open(io.BytesIO(content)).main_document_part
        if main_part.content_type != CONTENT_TYPE.WML_DOCUMENT_MAIN:
            raise SheetError(1, f"The file is named .docx, but its content type is {main_part.content_type[:100]}.")
        parts = {
            name: parse_xml(relationship.target_part.blob)
            for relationship in main_part.rels.values()
            if (name := relationship.reltype.rpartition("/")[2]) in ("styles", "numbering", "footnotes", "endnotes")
        }
        return _BodyParser(parts).convert_children(main_part.element)
    except SheetError:
        raise
    except Exception:  # zipfile, lxml and python-docx raise many undocumented types for a corrupt file.
        message = "The file is corrupt, or is not a Word document. Open it and save it as Word Document (.docx)."
        raise SheetError(1, message) from None


def _check_archive(archive: zipfile.ZipFile) -> None:
    """Raise SheetError if unpacking `archive` or parsing its XML would take too much memory."""
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise SheetError(1, f"The document unpacks to over {MAX_UNPACKED_BYTES // 1_000_000} MB. Split it.")
    element_count = 0
    for member in archive.infolist():
        # Reading in chunks bounds the memory for a member whose declared size is false; its CRC then fails.
        with archive.open(member) as file:
            while chunk := file.read(1_000_000):
                element_count += chunk.count(b"<") - chunk.count(b"</")
    if element_count > MAX_XML_ELEMENTS:
        raise SheetError(1, f"The document is over the limit of {MAX_XML_ELEMENTS:,} XML elements. Split it.")


def _iter_descendants(element: XmlElement, *names: str) -> Iterator[XmlElement]:
    """Yield the outermost descendants of `element` that have one of `names`, outside deletions."""
    for child in element:
        if child.tag in _EXCLUDED_TAGS or (child.tag == f"{_W}sdt" and child.find(_PLACEHOLDER_PATH) is not None):
            continue
        if str(child.tag).removeprefix(_W) in names:
            yield child
        elif len(child):
            yield from _iter_descendants(child, *names)


def _read_properties(element: XmlElement, path: str) -> dict[str, str]:
    """Return the `w:val` of each descendant of the child `path`, by name. A property with no value is "1"."""
    container = element.find(_W + path)
    properties: dict[str, str] = {}
    for child in () if container is None else container:
        for node in child if child.tag == f"{_W}numPr" else (child,):
            properties[str(node.tag).removeprefix(_W)] = node.get(f"{_W}val", "1")
    return properties


class _BodyParser:
    def __init__(self, parts: dict[str, XmlElement]) -> None:
        self._parts = parts
        self._styles = {style.get(f"{_W}styleId"): style for style in parts.get("styles", ())}
        self._style_properties: dict[str, dict[str, str]] = {}
        self._list_counters: Counter[str] = Counter()
        self._notes = {
            (f"{note.tag}Reference", note.get(f"{_W}id")): note
            for name in ("footnotes", "endnotes")
            for note in parts.get(name, ())
        }

    def convert_children(self, element: XmlElement) -> list[Block]:
        blocks: list[Block] = []
        for child in _iter_descendants(element, "p", "tbl"):
            blocks += self._convert_paragraph(child) if child.tag == f"{_W}p" else self._convert_table(child)
        return blocks

    def _resolve_style(self, style_id: str | None) -> dict[str, str]:
        """Return the paragraph and run properties of `style_id`, including the inherited ones, and its name."""
        if style_id is None or (style := self._styles.get(style_id)) is None:
            return {}
        if style_id not in self._style_properties:
            self._style_properties[style_id] = {}  # Terminates a cycle of basedOn references.
            attributes = {str(child.tag).removeprefix(_W): child.get(f"{_W}val", "") for child in style}
            self._style_properties[style_id] = (
                self._resolve_style(attributes.get("basedOn"))
                | _read_properties(style, "pPr")
                | _read_properties(style, "rPr")
                | {"name": attributes.get("name", "").lower()}
            )
        return self._style_properties[style_id]

    def _convert_paragraph(self, paragraph: XmlElement) -> list[Block]:
        direct_properties = _read_properties(paragraph, "pPr")
        style = self._resolve_style(direct_properties.get("pStyle"))
        if style.get("name", "").startswith("toc "):
            return []
        text, is_bold = "", True
        text_boxes: list[Block] = []
        for run in _iter_descendants(paragraph, "r"):
            run_properties = _read_properties(run, "rPr")
            run_properties = style | self._resolve_style(run_properties.get("rStyle")) | run_properties
            if any(run_properties.get(name) not in _OFF_VALUES for name in ("vanish", "strike", "dstrike")):
                continue
            run_text = "".join(map(self._get_text, run))
            is_superscript = run_properties.get("vertAlign") == "superscript" and run_text.strip().isdigit()
            text += run_text.translate(SUPERSCRIPT_DIGITS) if is_superscript else run_text
            is_bold &= run_properties.get("b") not in _OFF_VALUES or not any(map(str.isalnum, run_text))
            for text_box in _iter_descendants(run, "txbxContent"):
                text_boxes += self.convert_children(text_box)
        properties = style | direct_properties
        level = _get_heading_level(properties)
        if not level and text.strip() and properties.get("numId", "0") != "0":
            text = self._get_list_marker(properties["numId"], properties.get("ilvl", "0")) + text
        return build_text_blocks(text, level, is_bold=is_bold and any(map(str.isalnum, text))) + text_boxes

    def _get_text(self, element: XmlElement) -> str:
        """Return the text of a run's child. A footnote or endnote is inserted in parentheses."""
        if element.tag == f"{_W}t":
            return element.text or ""
        if (note := self._notes.pop((element.tag, element.get(f"{_W}id")), None)) is not None:
            return f" ({join_text(self.convert_children(note))})"
        return _CHARACTERS.get(element.tag, "")

    def _get_list_marker(self, list_id: str, depth: str) -> str:
        """Return the marker of the next item of `list_id`: its number in a top-level decimal list, or else a dash."""
        numbering = self._parts.get("numbering")
        if numbering is None or depth != "0":
            return "- "
        abstract_id = f'w:num[@w:numId="{int(list_id)}"]/w:abstractNumId/@w:val'
        definition = f'w:abstractNum[@w:abstractNumId=../{abstract_id}]/w:lvl[@w:ilvl="0"][w:numFmt/@w:val="decimal"]'
        starts = numbering.xpath(f"{definition}/w:start/@w:val")
        self._list_counters[list_id] += 1
        return f"{int(starts[0]) + self._list_counters[list_id] - 1}. " if starts else "- "

    def _convert_table(self, table: XmlElement) -> list[Block]:
        style = self._styles.get(_read_properties(table, "tblPr").get("tblStyle", ""))
        has_header_style = (
            style is not None
            and style.find(f"{_W}tblStylePr[@{_W}type='firstRow']") is not None
            and table.find(f"{_W}tblPr/{_W}tblLook[@{_W}firstRow='0']") is None
        )
        rows: list[list[TableCell]] = []
        cells_above: dict[int, TableCell] = {}
        for row in _iter_descendants(table, "tr"):
            row_properties = _read_properties(row, "trPr")
            if "del" in row_properties or row_properties.get("hidden") not in _OFF_VALUES:
                continue
            is_header = row_properties.get("tblHeader") not in _OFF_VALUES or (has_header_style and not rows)
            column_index = int(row_properties.get("gridBefore", 0))
            rows.append([TableCell([], column_index)] if column_index else [])
            for element in _iter_descendants(row, "tc"):
                properties = _read_properties(element, "tcPr")
                blocks = [] if "cellDel" in properties else self.convert_children(element)
                cell = TableCell(blocks, int(properties.get("gridSpan", 1)), is_header=is_header)
                if properties.get("vMerge", "restart") != "restart" and column_index in cells_above:
                    cell = replace(cell, blocks=cells_above[column_index].blocks)
                cells_above[column_index] = cell
                rows[-1].append(cell)
                column_index += cell.column_span
        return build_table_blocks(rows)


def _get_heading_level(properties: dict[str, str]) -> int:
    """Return 1 for the Title style, 2 for Heading 1 and so on, or 0 for body text."""
    name = properties.get("name", "")
    if name == "title":
        return 1
    match = re.fullmatch(r"heading ([1-9])", name)
    outline_level = int(match[1]) - 1 if match else int(properties.get("outlineLvl", _BODY_OUTLINE_LEVEL))
    return outline_level + 2 if outline_level < _BODY_OUTLINE_LEVEL else 0
