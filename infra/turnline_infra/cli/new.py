"""The `turnline new` command, which copies an example agent."""

import shlex
import shutil
from pathlib import Path
from typing import Annotated, Literal

import typer

from turnline_infra.cli.options import EXAMPLES
from turnline_infra.cli.output import exit_with_error
from turnline_infra.compiler.validation_messages import to_identifier
from turnline_infra.editor_schemas.installation import install_schemas


def create_agent(
    agent_directory: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put it. Nothing is overwritten.")],
    example: Annotated[
        Literal["starter", "mia", "shop", "dental", "salon"], typer.Option(help="The example agent to copy.")
    ] = "starter",
) -> None:
    """Start a small working agent in a folder."""
    source = EXAMPLES / example
    entries = sorted(path for path in source.iterdir() if not path.name.startswith("."))
    try:
        agent_directory.mkdir(parents=True, exist_ok=True)
        # Case-folded, because many file systems are case-insensitive.
        existing_names = {path.name.casefold() for path in agent_directory.iterdir()}
        if conflicts := [entry.name for entry in entries if entry.name in existing_names]:
            exit_with_error(
                f"{agent_directory} already has {', '.join(conflicts)}, so nothing was written. Name a new directory."
            )
        for entry in entries:
            # Permissions are not copied, since an installed package may be read-only.
            for path in (entry, *sorted(entry.rglob("*"))):
                destination = agent_directory / path.relative_to(source)
                if path.is_dir():
                    destination.mkdir()
                else:
                    shutil.copyfile(path, destination)
        if not to_identifier(agent_directory.resolve().name):
            with (agent_directory / "agent.yaml").open("a", encoding="utf-8") as settings:
                settings.write("\nid: my_agent  # The agent's name in web addresses.\n")
        install_schemas(agent_directory)
    except FileExistsError:
        exit_with_error(f"{agent_directory} is a file, so nothing was written. Name a new directory.")
    except OSError as error:
        exit_with_error(f"{agent_directory} cannot be written: {error.strerror}.")
    quoted_directory = shlex.quote(str(agent_directory))
    typer.echo(
        f"Started an agent in {agent_directory}.\n\n"
        "  agent.yaml    its name, your business, its channels\n"
        "  brief.md      who it is and how it behaves\n"
        "  knowledge/    the facts that it answers from\n"
        "  playbooks/    one file for each thing that it helps with\n"
        "  templates/    messages that go out word for word\n"
        "  evals/        conversations that check it\n\n"
        f"Talk to it:         turnline chat {quoted_directory}\n"
        f"After each change:  turnline check {quoted_directory}\n"
        f"Run its checks:     turnline eval {quoted_directory}"
    )
