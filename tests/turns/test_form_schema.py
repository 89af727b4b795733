"""The JSON schema of the form that each agent sends to its model."""

import os
import re
import subprocess
import sys

import pytest
from jsonschema_rs import Draft202012Validator, meta

from support.agent_directories import make_template, write_agent
from support.conversations import get_reply_text, reach_times
from support.mia import MIA
from turnline.deciders.form import build_form_schema
from turnline.deciders.models.scripted import ScriptedModel
from turnline_infra.cli.options import EXAMPLES
from turnline_infra.compiler import compile_agent
from turnline_infra.local.chat import Chat

REQUIRED_FIELDS = {"playbook": "book", "why": "A request.", "intent": "continue"}
CONFIRMATION = "Book Tuesday 2:00 pm with Dana?"


def build_schema(directory):
    return build_form_schema(compile_agent(directory).agent)


def list_subschemas(schema):
    children = [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]
    return [schema, *(descendant for child in children for descendant in list_subschemas(child))]


def test_the_schema_accepts_only_the_agents_names(edit_agent):
    validator = Draft202012Validator(build_schema(edit_agent(MIA, make_template("We are on Elm Street."))))
    valid_fields = [
        {"values": {"name": "Ada", "time": "Tuesday"}},
        {"actions": [{"name": "knowledge.search", "inputs": {"query": "peel"}}, {"name": "reading.search"}]},
        {"say": [{"template": "note"}, {"text": "Hi", "chips": ["Book"], "cards": [{"title": "Peel"}]}]},
    ]
    invalid_fields = [
        {"playbook": "greet"},
        {"values": {"day": "Tuesday"}},
        {"actions": [{"name": "book"}]},
        {"actions": [{"name": "scheduling.book"}]},
        {"say": [{"template": "booking_confirmation"}]},
    ]

    assert [
        each for each in valid_fields + invalid_fields if validator.is_valid(REQUIRED_FIELDS | each)
    ] == valid_fields


@pytest.mark.parametrize("name", ["minimal", "mia", "dental", "shop"])
def test_the_schema_meets_providers_constraints(tmp_path, name):
    schema = build_schema(write_agent(tmp_path, {}) if name == "minimal" else EXAMPLES / name)

    meta.validate(schema)
    assert set(schema) == {"type", "properties", "required"}
    for subschema in list_subschemas(schema):
        assert subschema.get("enum") != [] and subschema.get("properties") != {}
        assert all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key) for key in subschema.get("properties", ()))


def test_the_schema_is_identical_across_processes():
    script = (
        "import json, pathlib, sys; from turnline.deciders.form import build_form_schema;"
        "from turnline_infra.compiler import compile_agent;"
        "print(json.dumps(build_form_schema(compile_agent(pathlib.Path(sys.argv[1])).agent)))"
    )
    command = [sys.executable, "-c", script, str(EXAMPLES / "dental")]
    first, second = (subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")

    assert first == second and b'"service"' in first


def test_a_playbooks_name_is_accepted_without_a_repair(open_stack):
    model = ScriptedModel([{"playbook": "Book a consultation call", "values": {"name": "Ada", "day": "Tuesday"}}])
    turn = Chat(open_stack(model=model)).say("Soy Ada, quiero una cita")

    assert "free times" in get_reply_text(turn)
    assert turn.warnings == ['The value given for "day" could not be used.']


@pytest.mark.parametrize(("playbook_id", "value_name"), [("_active", "_answer"), ("book", "time")])
def test_a_flow_of_a_removed_playbook_continues_with_the_same_schema(open_stack, edit_agent, playbook_id, value_name):
    form = REQUIRED_FIELDS | {"playbook": playbook_id, "values": {value_name: "Tuesday at 2 with Dana"}}
    model = ScriptedModel(lambda prompt: form if "mardi" in prompt.user_text else REQUIRED_FIELDS)
    directory = edit_agent(MIA, {})
    chat = Chat(open_stack(directory, model=model))
    reach_times(chat)
    for name in ("playbooks/book.md", "templates/booking_confirmation.md", "templates/consult_invite.md"):
        (directory / name).unlink()
    welcome = directory / "playbooks/welcome.md"
    welcome.write_text(welcome.read_text().replace("playbook: book", "playbook: person"))
    chat.stack.reload()

    assert get_reply_text(chat.say("mardi à deux heures avec Dana?")) == CONFIRMATION
    prompt = model.prompts[-1]
    assert prompt.schema == build_schema(directory)
    assert Draft202012Validator(prompt.schema).is_valid(form) == (playbook_id == "_active")
    assert "give the playbook _active" in prompt.user_text and "Give time as the value _answer" in prompt.user_text
