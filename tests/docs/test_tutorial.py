"""The tutorial's agent compiles, and its conversations and evaluations go as the page prints them."""

import re
import shlex
import shutil

import pytest

from support.commands import NOW, parse_json_lines, turnline
from support.pages import DOCS, parse_commands

TUTORIAL = (DOCS / "tutorial.md").read_text("utf-8")
CONSOLE_TEXT = "".join(re.findall(r"^```console\n(.*?)^```", TUTORIAL, re.DOTALL | re.MULTILINE))


def list_transcripts(command_name):
    """Return the arguments and the printed output of each `turnline` command named `command_name`."""
    matches = re.findall(rf"^\$ turnline ({command_name} .*)\n((?:(?!\$ ).*\n)*)", CONSOLE_TEXT, re.MULTILINE)
    assert matches, f"tutorial.md shows no output of {command_name}."
    return [(shlex.split(arguments), output) for arguments, output in matches]


@pytest.fixture(scope="module")
def agents_directory(tmp_path_factory):
    """A directory with the agent `groomer`, as it is after every edit in the tutorial."""
    directory = tmp_path_factory.mktemp("agents")
    assert turnline("new", directory / "groomer").exit_code == 0
    for name, text in re.findall(r"^```\w+ (groomer/\S+)\n(.*?)^```", TUTORIAL, re.DOTALL | re.MULTILINE):
        (directory / name).write_text(text, "utf-8")
    [(name, old_text, new_text)] = re.findall(r"In `(\S+)`, change `(.+?)` to `(.+?)`", TUTORIAL)
    (directory / name).write_text((directory / name).read_text("utf-8").replace(old_text, new_text), "utf-8")
    return directory


@pytest.fixture(autouse=True)
def _enter_agents_directory(agents_directory, monkeypatch):
    monkeypatch.chdir(agents_directory)


def test_every_command_parses():
    assert {"deploy groomer", "secret set twilio"} <= set(parse_commands("tutorial.md"))


@pytest.mark.parametrize(("arguments", "expected_output"), list_transcripts("chat"), ids=["booking", "knowledge"])
def test_the_conversation_goes_as_printed(arguments, expected_output):
    messages = re.findall(r"^You: (.*\n)", expected_output, re.MULTILINE)

    result = turnline(*arguments, typed="".join(messages))

    # The last prompt is for the end of the input.
    assert result.stdout.split() == [*expected_output.split(), "You:"]


def test_the_evaluations_pass_as_printed():
    arguments, expected_output = list_transcripts("eval")[-1]

    *runs, totals = parse_json_lines(turnline(*arguments, "--channel", "sms", "--json"))

    assert [run["name"] for run in runs] == re.findall(r"^ok +(.*?)  \(", expected_output, re.MULTILINE)
    assert totals == {"passed": len(runs), "failed": 0, "unreached": []}


def test_an_example_of_a_playbook_without_a_flow_is_answered_from_agent_yaml(agents_directory):
    question = "When are you open?"
    assert question in (agents_directory / "groomer/playbooks/questions.md").read_text("utf-8")

    assert "Tuesday to Saturday" in turnline("chat", "groomer", *NOW, typed=question).stdout


def test_the_scheduling_guides_playbooks_move_and_cancel_a_booking(agents_directory, tmp_path):
    guide = (DOCS / "guides/scheduling.md").read_text("utf-8")
    agent_directory = shutil.copytree(agents_directory / "groomer", tmp_path / "groomer")
    for name, text in re.findall(r"^```markdown (\S+)\n(.*?)^```", guide, re.DOTALL | re.MULTILINE):
        (agent_directory / name).write_text(text, "utf-8")
    messages = ("I'd like to book a bath", "Ana Ruiz", "Wednesday at 2", "yes")
    messages += ("I need to reschedule", "Friday at 10am", "yes", "Cancel my appointment", "yes")

    result = turnline("chat", agent_directory, *NOW, typed="\n".join(messages))

    assert "Your appointment is now Friday, Jan 8, 10:00 am." in result.stdout
    assert "Your appointment is cancelled." in result.stdout
