"""The examples in the README and the manual run."""

from textwrap import indent

from support.conversations import get_reply_text
from support.pages import DOCS, extract_examples, parse_commands
from turnline_infra.local.chat import Chat


def test_the_readmes_commands_exist():
    assert parse_commands("../README.md")


def test_the_readmes_conversation_is_real(stack):
    [transcript] = extract_examples("../README.md", "text")
    chat, lines = Chat(stack, channel="sms"), transcript.splitlines()

    replies = [f"Mia: {chat.say(line.removeprefix('You: ')).sent[0].text}" for line in lines[::2]]

    assert replies == lines[1::2]


def test_the_readmes_flow_is_the_example_agents():
    [documented] = extract_examples("../README.md", "yaml")

    assert indent(documented, "  ") in (DOCS.parent / "layers/agents/mia/playbooks/book.md").read_text("utf-8")


def test_the_scripted_models_example_runs():
    [example] = extract_examples("guides/models.md", "python")
    exec(example, namespace := {})

    assert "snap" in get_reply_text(namespace["turn"])


def test_the_example_test_passes(chat):
    [example] = extract_examples("internals/contributing.md", "python")
    exec(example, namespace := {})

    namespace["test_a_side_question_does_not_lose_the_booking"](chat)
