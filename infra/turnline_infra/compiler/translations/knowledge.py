"""Combines a language's translated Knowledge with the source files that have no translation."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from turnline.retrieval.passages import TRANSLATIONS_DIRECTORY, Passage
from turnline_infra.compiler.diagnostics import Diagnostic
from turnline_infra.compiler.knowledge_files import read_knowledge_files
from turnline_infra.compiler.layout import is_ignored_name
from turnline_infra.compiler.translations.languages import get_language_name
from turnline_infra.compiler.translations.sheet import SHEET_NAMES


def read_translated_knowledge(
    directory: Path,
    language: str,
    source_files: dict[Path, list[Passage]],
    diagnostics: list[Diagnostic],
    warnings: list[Diagnostic],
) -> list[Passage]:
    """Return the passages to search in `language`, or none if the agent in `directory` has no translated file."""
    prefix = f"{TRANSLATIONS_DIRECTORY}/{language}/knowledge/"
    files, file_diagnostics = read_knowledge_files(directory / prefix)
    diagnostics += file_diagnostics
    passages = [replace(each, source=prefix + each.source) for passages in files.values() for each in passages]
    has_translations = bool(passages)
    translated_stems = {_get_stem(path) for path in files if files[path]}
    for path, source_passages in source_files.items():
        if source_passages and _get_stem(path) not in translated_stems:
            passages += source_passages
            message = (
                f"This file has no {get_language_name(language)} translation, so it is quoted as it is written. "
                f"Add {prefix}{path.as_posix()}."
            )
            warnings.append(Diagnostic(directory / "knowledge" / path, 1, message))
    return passages if has_translations else []


def list_unread_paths(directory: Path, languages: Collection[str]) -> Iterator[Diagnostic]:
    """Yield a warning for each entry under `translations/` that the compiler does not read."""
    for path in sorted(directory.glob(f"{TRANSLATIONS_DIRECTORY}/*")):
        if path.name in languages:
            for child in sorted(path.glob("*")):
                if child.name not in (*SHEET_NAMES, "knowledge") and not is_ignored_name(child.name):
                    message = "This is not read. Texts go in texts.csv or texts.xlsx, and Knowledge in knowledge/."
                    yield Diagnostic(child, 1, message)
        elif not is_ignored_name(path.name):
            message = 'This is not read. Only a folder named by a code under "languages" in agent.yaml is.'
            yield Diagnostic(path, 1, message)


def _get_stem(path: Path) -> str:
    return path.with_suffix("").as_posix().casefold()
