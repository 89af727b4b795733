"""Options, previews, prompts and progress bars shared by `turnline send` and `turnline import`."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from turnline_infra.cli.output import exit_with_error
from turnline_infra.spreadsheets import SheetError

ListFile = Annotated[Path, typer.Argument(metavar="FILE", help="A CSV or xlsx list with a phone column.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the preview and stop.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go on without asking.")]

_MAX_ROWS_PER_NOTE = 8
_MAX_NOTES = 12


@contextmanager
def handle_sheet_errors(file: Path) -> Iterator[None]:
    try:
        yield
    except SheetError as error:
        exit_with_error(f"{file}:{error.line}: {error.cause}")


def print_row_notes(notes: Iterable[tuple[int, str]]) -> None:
    """Print each distinct note in `notes` once, with its row numbers, most frequent first."""
    rows_by_note: dict[str, list[int]] = defaultdict(list)
    for row, note in notes:
        rows_by_note[note].append(row)
    ranked = sorted(rows_by_note.items(), key=lambda each: -len(each[1]))
    for note, row_numbers in ranked[:_MAX_NOTES]:
        overflow = (
            f" and {len(row_numbers) - _MAX_ROWS_PER_NOTE:,} more" if len(row_numbers) > _MAX_ROWS_PER_NOTE else ""
        )
        label = "Rows" if len(row_numbers) > 1 else "Row"
        typer.echo(f"  {label} {', '.join(map(str, row_numbers[:_MAX_ROWS_PER_NOTE]))}{overflow}: {note}")
    if omitted_count := sum(len(row_numbers) for _, row_numbers in ranked[_MAX_NOTES:]):
        typer.echo(f"  And {omitted_count:,} more. To see every row, add --dry-run --json.")


def print_unused_columns(columns: tuple[str, ...]) -> None:
    if columns:
        typer.echo(f"Columns that are not read: {', '.join(columns)}.")


def confirm_or_exit(question: str, skip_prompt: bool) -> None:
    try:
        if skip_prompt or typer.confirm(question, err=True):
            return
    except typer.Abort:
        exit_with_error("\nNothing was done. To go on without being asked, add --yes.")
    exit_with_error("Nothing was done.")


@contextmanager
def show_progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances a progress bar. The bar is on stderr, so that --json output stays valid."""
    with typer.progressbar(length=total, label=label, show_pos=True, file=sys.stderr, hidden=not total) as bar:
        try:
            yield bar.update
        except KeyboardInterrupt:
            exit_with_error(f"\nStopped at {bar.pos:,} of {total:,}. Run the same command again to do the rest.")
