"""The `turnline` command. Each subcommand's module is imported lazily, to keep startup fast."""

import atexit
import gc
import os
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from turnline_infra.cli.output import exit_with_error
from turnline_infra.errors import CacheUnavailableError, EncoderUnavailableError

_GC_THRESHOLD = 400_000

# The collection at exit takes 0.1 s, and skips frozen objects.
atexit.register(gc.freeze)
# Otherwise pydantic reads the entry points of every installed package. A plugin would also see people's messages.
os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")

COMMANDS = {
    "new": "new:create_agent",
    "check": "check:check_agent",
    "schema": "schema:export_schemas",
    "translate": "translate:update_translation_sheet",
    "chat": "chat:run_chat",
    "dev": "dev:run_dev_server",
    "read": "read:read_replies",
    "eval": "evaluate:run_evaluations",
    "save": "save:save_evaluation",
    "replay": "replay:replay_conversations",
    "why": "why:explain_conversation",
    "diary": "diary:diary",
    "review": "review:review_template",
    "send": "send:send_campaign",
    "campaigns": "campaigns:list_campaign_reports",
    "import": "import_:import_people",
    "apps": "apps:apps",
    "pause": "pause:pause_agent",
    "resume": "pause:resume_agent",
    "synth": "synth:synthesise_stack",
    "deploy": "deploy:deploy_stack",
    "secret": "secret:secret",
    "user": "user:user",
    "health": "health:check_health",
    "trial": "trial:run_trials",
    "redrive": "redrive:redrive_dead_letters",
    "migrate": "migrate:migrate_stack",
}
"""Maps each command name to the `module:attribute` of its function or Typer app in this package."""


class _LazyCommands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        # Imports and long lists create many objects that stay reachable, so frequent collection only wastes time.
        gc.set_threshold(_GC_THRESHOLD)
        module, name = COMMANDS[cmd_name].split(":")
        target = getattr(import_module(f"turnline_infra.cli.{module}"), name)
        parent_app = typer.Typer(add_completion=False, rich_markup_mode="markdown")
        if isinstance(target, typer.Typer):
            parent_app.add_typer(target, name=cmd_name)
        else:
            parent_app.command(cmd_name)(target)
        return typer.main.get_group(parent_app).commands[cmd_name]

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (CacheUnavailableError, EncoderUnavailableError) as error:
            exit_with_error(str(error))


# A traceback with local variables would print people's messages and the stack's secrets.
app = typer.Typer(cls=_LazyCommands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib import metadata

        typer.echo(metadata.version("turnline"))
        raise typer.Exit


_Version = Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")]


@app.callback()
def run_root_command(version: _Version = False) -> None:
    """Write, try and deploy business messaging agents."""
