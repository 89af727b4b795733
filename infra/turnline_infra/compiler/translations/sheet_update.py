"""Brings a language's sheet up to date with the agent's texts, and writes it."""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from turnline_infra.atomic_files import replace_atomically
from turnline_infra.compiler.translations.languages import get_language_name
from turnline_infra.compiler.translations.sheet import WHERE_COLUMN, TranslationRow, TranslationSheet, compute_text_key
from turnline_infra.compiler.translations.texts import TranslatableText

UNUSED_PREFIX = "Unused: "

_CONVERTIBLE_CELL = re.compile(r"[=+\-@].*|true|false|verdadero|falso|(?=.*\d).{1,25}", re.IGNORECASE | re.DOTALL)
"""A cell of a CSV that a spreadsheet may convert to a formula, a boolean, a number or a date."""


def update_sheet(
    sheet: TranslationSheet,
    texts: Sequence[TranslatableText],
    default_texts: Sequence[TranslatableText],
    default_catalog: dict[str, str],
) -> TranslationSheet:
    """Return `sheet` with a row for each of `texts` in order, then its rows for `default_texts`, then unused rows."""
    old_rows: defaultdict[str, list[TranslationRow]] = defaultdict(list)
    for row in sheet.rows:
        if row.translation or any(row.other_cells):
            old_rows[compute_text_key(row.source)].append(row)
    texts_by_key: dict[str, TranslatableText] = {}
    for text in (*texts, *(each for each in default_texts if compute_text_key(each.text) in old_rows)):
        first = texts_by_key.setdefault(key := compute_text_key(text.text), text)
        if text.kind == "label" and first.kind != "label":  # Its description gives the stricter limit.
            texts_by_key[key] = text
    lines = {compute_text_key(row.source): row.line for row in sheet.rows}
    rows = []
    for key, text in texts_by_key.items():
        new_row = TranslationRow(
            lines.get(key, 0), "", "", default_catalog.get(text.text, ""), ("",) * len(sheet.other_columns)
        )
        matches = old_rows.pop(key, [new_row])
        rows += [replace(row, where=text.description, source=text.text) for row in matches]
    for unused_rows in old_rows.values():
        rows += [replace(row, where=_mark_unused(row.where)) for row in unused_rows]
    return replace(sheet, rows=tuple(dict.fromkeys(rows)))


def _mark_unused(where: str) -> str:
    return UNUSED_PREFIX + (where.removeprefix(UNUSED_PREFIX) or "not a text of the agent")


def write_sheet(path: Path, sheet: TranslationSheet, source_language: str, language: str) -> None:
    """Replace the file at `path` atomically, so that a failed write loses no translation."""
    header = (WHERE_COLUMN, get_language_name(source_language), get_language_name(language), *sheet.other_columns)
    table = [header, *((row.where, row.source, row.translation, *row.other_cells) for row in sheet.rows)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with replace_atomically(path) as temporary_path:
        if path.suffix == ".xlsx":
            from turnline_infra.compiler.translations.workbook_update import (
                update_workbook,  # openpyxl is slow to load.
            )

            update_workbook(path, temporary_path, sheet, table)
        else:
            _write_csv(temporary_path, table)


def _write_csv(path: Path, table: Sequence[tuple[str, ...]]) -> None:
    """Excel needs the BOM to read UTF-8. A leading tab keeps a cell as text, and the reader trims it."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(
            [f"\t{cell}" if _CONVERTIBLE_CELL.fullmatch(cell) else cell for cell in cells] for cells in table
        )
