"""The `turnline translate` command, which creates or updates a language's sheet of texts."""

from typing import Annotated

import typer

from turnline.text_format import format_count
from turnline_infra.cli.options import DEFAULT_AGENT, AgentDir
from turnline_infra.cli.output import exit_with_error
from turnline_infra.compiler import CompilationError
from turnline_infra.compiler.directory_loader import parse_agent
from turnline_infra.compiler.translations.languages import get_language_name, parse_language
from turnline_infra.compiler.translations.sheet import compute_text_key, find_sheet_path, read_translation_sheet
from turnline_infra.compiler.translations.sheet_update import UNUSED_PREFIX, update_sheet, write_sheet
from turnline_infra.compiler.translations.texts import (
    build_default_catalog,
    list_default_texts,
    list_translatable_texts,
)
from turnline_infra.spreadsheets import SheetError


def update_translation_sheet(
    language: Annotated[str, typer.Argument(help="The language to translate into, such as es.")],
    agent_directory: AgentDir = DEFAULT_AGENT,
) -> None:
    """List an agent's texts in a spreadsheet for translating, and keep the translations that it already has."""
    try:
        language, draft = parse_language(language), parse_agent(agent_directory)
    except (ValueError, CompilationError) as error:
        exit_with_error(str(error))
    agent, name, path = draft.agent, get_language_name(language), find_sheet_path(agent_directory, language)
    if language == agent.language:
        exit_with_error(
            f'{agent.name} is written in {name}, since its "locale" is {agent.locale}. Name another language.'
        )
    assert draft.settings_node
    texts = list_translatable_texts(draft, draft.settings_node)
    default_catalog = build_default_catalog(agent, language)
    try:
        old_sheet = read_translation_sheet(path, agent.language, language)
        sheet = update_sheet(old_sheet, texts, list_default_texts(agent, draft.settings_node), default_catalog)
        write_sheet(path, sheet, agent.language, language)
    except SheetError as error:
        exit_with_error(f"{path}:{error.line}: {error.cause}")
    except OSError as error:
        exit_with_error(f"{path} cannot be written: {error.strerror}. If it is open in a spreadsheet, close it.")

    required_keys = {
        compute_text_key(each.text) for each in texts if each.needs_translation and each.text not in default_catalog
    }
    missing_keys = required_keys - {compute_text_key(row.source) for row in sheet.rows if row.translation}
    typer.echo(f"{path} has {format_count(len(sheet.rows), 'row')}, with {len(missing_keys)} left to translate.")
    if missing_keys:
        typer.echo(f'Fill in the column "{name}", copy each {{field}} as it is, and save the file in the same format.')
    if unused_count := sum(row.where.startswith(UNUSED_PREFIX) for row in sheet.rows):
        typer.echo(f"The sheet ends with {format_count(unused_count, 'unused row')}. Reuse what you need, then delete.")
    if language not in agent.languages:
        typer.echo(f'To reply in {name}, add {language} to "languages" in agent.yaml.')
