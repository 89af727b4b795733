"""docs/reference/python.md names every public Python name, and its examples run."""

import inspect
import re
from importlib import import_module
from operator import attrgetter

import pytest
from pydantic import BaseModel

import turnline_sdk
from support.agent_directories import MINIMAL_AGENT, write_agent
from support.pages import DOCS, extract_examples
from turnline_infra.cloud.options import Options
from turnline_infra.local.chat import Chat

PAGE = "reference/python.md"
REFERENCE = (DOCS / PAGE).read_text("utf-8")
CODE_SPANS = re.findall(r"`([^`\n]+)`", REFERENCE)
DOCUMENTED_NAMES = set(re.findall(r"\w+", " ".join(CODE_SPANS)))
SDK_EXAMPLE, *LOCAL_STACK_EXAMPLES, HOOKS_EXAMPLE = extract_examples(PAGE, "python")
STABLE_NAMES = {
    "turnline_sdk": turnline_sdk.__all__,
    "turnline_infra.local.stack": ["LocalStack"],
    "turnline_infra.local.chat": ["Chat"],
    "turnline_infra.local.clients": ["Refused"],
    "turnline.deciders.models.scripted": ["ScriptedModel", "ScriptExhausted"],
    "turnline_infra.cloud.construct": ["Turnline"],
    "turnline_infra.cloud.options": ["Options"],
}


def extract_table_members(heading):
    """Return the names, without arguments, in the first column of the "Method" and "Attribute" tables of `heading`."""
    section = REFERENCE.partition(f"# {heading}\n")[2].partition("\n#")[0]
    tables = "".join(re.findall(r"^\| (?:Method|Attribute) \|.*?\n\n", section, re.MULTILINE | re.DOTALL))
    return re.findall(r"`([\w.]+)[^`]*`", " ".join(re.findall(r"^\| ([^|]+)", tables, re.MULTILINE)))


@pytest.mark.parametrize(("module_name", "names"), STABLE_NAMES.items())
def test_the_reference_names_every_stable_name(module_name, names):
    assert module_name in CODE_SPANS
    assert set(names) - DOCUMENTED_NAMES == set()
    if module_name != "turnline_infra.cloud.construct":  # Importing the CDK starts Node, which takes seconds.
        assert set(names) <= set(dir(import_module(module_name)))


@pytest.mark.parametrize("client_class", [turnline_sdk.Application, turnline_sdk.Session, turnline_sdk.Conversation])
def test_the_reference_gives_every_sdk_method_with_its_parameters(client_class):
    for name, method in inspect.getmembers(client_class, inspect.isroutine):
        if not name.startswith("_"):
            parameters = [each for each in inspect.signature(method).parameters.values() if each.name != "self"]
            signature = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])

            assert f"{name}{signature}`" in REFERENCE


def test_the_reference_lists_exactly_the_fields_of_every_sdk_model():
    exports = {name: getattr(turnline_sdk, name) for name in turnline_sdk.__all__}
    expected_fields = {name: set(model.model_fields) for name, model in exports.items() if issubclass(model, BaseModel)}
    rows = re.findall(r"^\| `([A-Z]\w+)` \|(.*)", REFERENCE, re.MULTILINE)

    assert {name: set(re.findall(r"`(\w+)`", row)) for name, row in rows} == expected_fields


def test_the_reference_names_every_stack_option():
    assert set(Options.model_fields) - set(CODE_SPANS) == set()


def test_the_documented_members_of_the_local_stack_and_chat_exist(stack, chat):
    for instance, heading in ((stack, "LocalStack"), (chat, "Chat")):
        assert attrgetter(*extract_table_members(heading))(instance)


def test_the_sdk_example_prints_the_conversation(stack, capsys):
    exec(SDK_EXAMPLE, {"url": stack.serve(), "key": stack.app_key})

    assert "2 Does the laser hurt? " in capsys.readouterr().out


@pytest.mark.parametrize("example", LOCAL_STACK_EXAMPLES, ids=["local_stack", "fault_injection"])
def test_the_assertions_of_a_local_stack_example_pass(example, monkeypatch):
    monkeypatch.chdir(DOCS.parent)

    assert "assert " in example
    exec(example, {})


def test_the_hooks_example_blocks_an_account_number(tmp_path, open_stack):
    chat = Chat(open_stack(write_agent(tmp_path / "ada", MINIMAL_AGENT | {"checks.py": HOOKS_EXAMPLE})))

    assert [policy.name for policy in chat.say("Mine is ACCT-1234").policies] == ["before_no_account_numbers"]
