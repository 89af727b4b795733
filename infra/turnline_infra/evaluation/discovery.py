"""Finds the files in an agent's evals/ directory."""

from collections.abc import Iterator
from pathlib import Path

from turnline_infra.compiler.diagnostics import Diagnostic, SourceNode
from turnline_infra.compiler.layout import MAX_FILES, is_ignored_name

EVALS_DIRECTORY = "evals"
_SUFFIXES = (".yaml", ".yml")


def list_evaluation_files(directory: Path) -> list[Path]:
    """Return the paths of the YAML files in `directory`/evals, without parsing them."""
    return [file.path for file in iter_file_nodes(directory / EVALS_DIRECTORY, diagnostics=[])]


def iter_file_nodes(directory: Path, diagnostics: list[Diagnostic]) -> Iterator[SourceNode]:
    """Yield a node for each YAML file under `directory`, and add an error to `diagnostics` for any other file."""
    candidates = (
        path for path in directory.rglob("*") if not any(map(is_ignored_name, path.relative_to(directory).parts))
    )
    paths = sorted(path for path in candidates if not path.is_dir())
    if len(paths) > MAX_FILES:
        SourceNode(directory, 1, diagnostics).report_error(
            f"There are {len(paths):,} files here, and the limit is {MAX_FILES:,}."
        )
        return
    for path in paths:
        node = SourceNode(path, 1, diagnostics)
        if path.suffix.lower() in _SUFFIXES:
            yield node
        elif path.name.lower() != "readme.md":
            node.report_error(f'This would never run. Did you mean to name it "{path.name.partition(".")[0]}.yaml"?')
