"""The manual's examples load, and it leaves out no setting."""

import re
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel

from support.agent_directories import MINIMAL_AGENT, make_settings, write_agent
from turnline.capabilities.registry import get_actions
from turnline.deciders.models.scripted import ScriptedModel
from turnline.definition.agent import AgentFile
from turnline.definition.placeholders import BOOKING_FIELDS, GLOBAL_FIELDS, PERSON_FIELDS
from turnline.definition.playbook import Playbook, Template
from turnline.definition.steps import ValueType
from turnline.definition.web import Web
from turnline.definition.wording import Wording
from turnline_infra.compiler import compile_agent
from turnline_infra.local.chat import Chat

DOCS = Path(__file__).parents[2] / "docs"
GUIDE = (DOCS / "guides/writing-an-agent.md").read_text("utf-8")
REFERENCE = (DOCS / "reference/agent-files.md").read_text("utf-8")
KNOWLEDGE = (DOCS / "guides/knowledge.md").read_text("utf-8")
INTEGRATIONS = (DOCS / "guides/integrations.md").read_text("utf-8")
POLICIES = (DOCS / "reference/policies.md").read_text("utf-8")
MODELS_DOCUMENTED_ELSEWHERE = (Web,)


def extract_example_files(page, base_files):
    """Return `base_files` and the code blocks of `page` by file name, concatenating blocks that name one file."""
    files = dict(base_files)
    for name, text in re.findall(r"^```(?:yaml|markdown|python) (\S+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        files[name] = files.get(name, "") + text
    return files


@pytest.fixture
def bikes(tmp_path):
    return write_agent(tmp_path / "bikes", extract_example_files(GUIDE, {}))


def collect_setting_names(annotation):
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return {name for argument in get_args(annotation) for name in collect_setting_names(argument)}
    fields = {} if annotation in MODELS_DOCUMENTED_ELSEWHERE else annotation.model_fields
    return set(fields).union(*(collect_setting_names(field.annotation) for field in fields.values()))


def test_the_manual_names_every_setting_type_field_and_action(bikes):
    paths = re.findall(r"`\{?([a-z_.]+)[`:}]", REFERENCE + INTEGRATIONS + POLICIES)
    documented_names = {name for path in paths for name in (path, *path.split("."))}
    settings = collect_setting_names(AgentFile | Playbook | Template) - {"body"}

    expected_names = {
        *settings,
        *get_args(ValueType),
        *GLOBAL_FIELDS,
        *PERSON_FIELDS,
        *BOOKING_FIELDS,
        *get_actions(compile_agent(bikes).agent),
    }

    assert "no_goes_to" in expected_names
    assert expected_names - documented_names == set()


def test_the_manual_gives_the_wording_as_it_is():
    rows = [f"| `{name}` | {field.default} |" for name, field in Wording.model_fields.items()]

    assert [row for row in rows if row not in REFERENCE] == []


def test_the_manuals_agent_books_a_repair(bikes, open_stack):
    chat = Chat(open_stack(bikes))
    for text in ("I'd like to book a repair", "Ana Ruiz", "Pedal only", "puncture", "Hilltop", "Friday at 10am"):
        chat.say(text)

    turn = chat.tap("Yes, book it")

    assert turn.outcomes == ["repair booked"]
    assert "at 480 Summit Road, with Ines" in turn.sent[0].text


def test_the_knowledge_example_answers_a_question(tmp_path, open_stack):
    files = extract_example_files(KNOWLEDGE, make_settings("capabilities:\n  knowledge:"))
    chat = Chat(open_stack(write_agent(tmp_path / "bikes", files)))

    assert "behind the workshop" in chat.say("where can I park?").sent[0].text


def test_the_integrations_example_holds_an_order(tmp_path, open_stack):
    chat = Chat(
        open_stack(write_agent(tmp_path / "shop", extract_example_files(INTEGRATIONS, MINIMAL_AGENT))), test=True
    )
    for text in ("Can I collect my order?", "A12345", "ana@example.com"):
        chat.say(text)

    assert chat.say("Yes").reply[0].text == "Done. Ask for shelf B4."


def test_the_policies_example_stops_a_card_number_and_a_promise(tmp_path, open_stack):
    model = ScriptedModel([{"playbook": "welcome", "say": [{"text": "I guarantee it."}]}] * 2)
    chat = Chat(open_stack(write_agent(tmp_path / "ada", extract_example_files(POLICIES, MINIMAL_AGENT)), model=model))

    assert chat.say("4111 1111 1111 1111").sent[0].text == "Please never text a card number."
    assert [policy.name for policy in chat.say("Will it work?").policies] == ["after_no_promises"]
