"""The `turnline schema` command."""

from pathlib import Path
from typing import Annotated

import typer

from turnline_infra.cli.output import exit_with_error
from turnline_infra.editor_schemas.generator import SchemaName
from turnline_infra.editor_schemas.installation import SCHEMA_DIRECTORY, format_schema, install_schemas


def export_schemas(
    agent_directory: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The agent's directory.", show_default=False)
    ] = None,
    schema_name: Annotated[
        SchemaName | None, typer.Option("--print", help="Print this schema and write nothing.", show_default=False)
    ] = None,
) -> None:
    """Write JSON Schemas into an agent's directory, so that an editor can check and complete its YAML.

    Each YAML file that names no schema gets a `yaml-language-server` comment as its first line.
    """
    if schema_name and not agent_directory:
        typer.echo(format_schema(schema_name))
        return
    if schema_name or not agent_directory:
        raise typer.BadParameter("Give either DIR or --print.")
    try:
        if not (agent_directory / "agent.yaml").is_file():
            exit_with_error(f"{agent_directory} has no agent.yaml, so nothing was written. Give an agent's directory.")
        changed_paths = install_schemas(agent_directory)
    except OSError as error:
        exit_with_error(f"{error.filename or agent_directory} cannot be updated: {error.strerror}.")
    typer.echo(f"Wrote the schemas to {agent_directory / SCHEMA_DIRECTORY}.")
    for path in changed_paths:
        typer.echo(f"Added a schema comment to {path}.")
