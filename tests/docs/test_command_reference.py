"""reference/commands.md agrees with the `turnline` command and the Makefile."""

import re

from typer.main import get_command

from support.pages import DOCS
from turnline_infra.cli.main import app

REFERENCE = (DOCS / "reference/commands.md").read_text("utf-8")
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


def collect_flags(command, command_line):
    """Return the long flags of each subcommand of `command`, by command line."""
    if not hasattr(command, "list_commands"):
        return {command_line: {flag for each in command.params for flag in each.opts + each.secondary_opts}}
    return {
        line: {flag for flag in flags if flag.startswith("--")}
        for name in command.list_commands(None)
        for line, flags in collect_flags(command.get_command(None, name), f"{command_line} {name}").items()
    }


def test_each_synopsis_has_exactly_the_flags_of_its_command():
    expected_flags = collect_flags(get_command(app), "turnline")
    synopses = re.findall(r"^turnline .*(?:\n +.*)*", REFERENCE, re.MULTILINE)

    documented_flags = {}
    for synopsis in synopses:
        [command_line] = [line for line in expected_flags if synopsis.startswith(f"{line} ") or synopsis == line]
        documented_flags.setdefault(command_line, set()).update(FLAG.findall(synopsis))

    assert "--no-mfa" in expected_flags["turnline deploy"]
    assert documented_flags == expected_flags


def test_every_make_target_is_listed():
    [targets] = re.findall(r"^\.PHONY:(.*)", (DOCS.parent / "Makefile").read_text("utf-8"), re.MULTILINE)

    assert set(re.findall(r"^\| `make (\S+)` \|", REFERENCE, re.MULTILINE)) == set(targets.split())
