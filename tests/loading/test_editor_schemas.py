"""The JSON Schemas for editors agree with the compiler, and `new` and `schema` install them."""

import codecs
import errno
import json
import re
import shutil
from functools import cache
from pathlib import Path
from textwrap import dedent
from typing import ClassVar

import pytest
import yaml
from jsonschema_rs import Draft7Validator, meta

from support.agent_directories import MINIMAL_AGENT, SETTINGS, write_agent
from support.commands import turnline
from support.pages import DOCS
from turnline_infra.cli.options import EXAMPLES
from turnline_infra.compiler import CompilationError
from turnline_infra.compiler.directory_loader import load_sources, parse_agent
from turnline_infra.evaluation.loader import read_file

SCHEMA_NAMES = ("agent", "evaluation", "playbook", "template")
SCHEMA_NAMES_BY_PATH = {
    "agent.yaml": "agent",
    "evals/*.yaml": "evaluation",
    "playbooks/*.md": "playbook",
    "templates/*.md": "template",
}
PLAYBOOK_SETTINGS = "name: Job\nwhen: Always\n"


class CoreSchemaLoader(yaml.CSafeLoader):
    """Types scalars as YAML 1.2 does: `yes`, `9:00` and dates are strings, and `+12125550100` is a number."""

    yaml_implicit_resolvers: ClassVar = {}


for tag, pattern in (
    ("null", r"~|null|Null|NULL|"),
    ("bool", r"true|True|TRUE|false|False|FALSE"),
    ("float", r"[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?"),
):
    CoreSchemaLoader.add_implicit_resolver(f"tag:yaml.org,2002:{tag}", re.compile(f"^({pattern})$"), None)


def parse_as_editor(text):
    """Return the JSON value of `text`, or of its front matter. JSON turns every key into a string."""
    source = text.split("---\n")[1] if text.startswith("---\n") else text
    return json.loads(json.dumps(yaml.load(source, CoreSchemaLoader)))


@cache
def load_schema(name):
    return json.loads(turnline("schema", "--print", name).stdout)


@cache
def get_validator(name):
    return Draft7Validator(load_schema(name))


def list_errors(name, text):
    return [(error.instance_path, error.message) for error in get_validator(name).iter_errors(parse_as_editor(text))]


@pytest.mark.parametrize("name", SCHEMA_NAMES)
def test_a_schema_is_valid_and_describes_every_setting(name):
    schema = load_schema(name)
    meta.validate(schema)

    undescribed = [
        (section["title"], key)
        for section in (schema, *schema["definitions"].values())
        for key, setting in section.get("properties", {}).items()
        if not setting.get("description")
    ]

    assert undescribed == []


def test_defaults_are_given_in_their_source_form():
    definitions = load_schema("agent")["definitions"]

    assert definitions["Scheduling"]["properties"]["notice"]["default"] == "2 hours"
    assert definitions["Limits"]["properties"]["calls_per_turn"]["default"] == 3


@pytest.mark.parametrize(("pattern", "name"), SCHEMA_NAMES_BY_PATH.items())
def test_every_example_agent_validates(pattern, name):
    errors_by_path = {path: list_errors(name, path.read_text("utf-8")) for path in EXAMPLES.glob(f"*/{pattern}")}

    assert len(errors_by_path) >= 5
    assert {path: errors for path, errors in errors_by_path.items() if errors} == {}


def remove_required_keyword(json_object):
    return {key: value for key, value in json_object.items() if not (key == "required" and isinstance(value, list))}


def test_every_example_in_the_manual_validates():
    """An example is an excerpt, so it may be any section of a file, or a list of them, and omit required settings."""
    schemas = [json.loads(json.dumps(load_schema(name)), object_hook=remove_required_keyword) for name in SCHEMA_NAMES]
    validators = [
        Draft7Validator({"definitions": schema["definitions"], **section})
        for schema in schemas
        for section in (schema, *schema["definitions"].values())
        if "properties" in section
    ]
    examples = [
        dedent(text)
        for page in (DOCS.parent / "README.md", *DOCS.rglob("*.md"))
        for language, text in re.findall(r"^ *```(\w*)[^\n]*\n(.*?)^ *```", page.read_text("utf-8"), re.S | re.M)
        if language == "yaml" or (language == "markdown" and text.lstrip().startswith("---"))
    ]

    def is_valid(value):
        return all(map(is_valid, value)) if isinstance(value, list) else any(v.is_valid(value) for v in validators)

    assert len(examples) > 30
    assert [text for text in examples if not is_valid(parse_as_editor(text))] == []


def is_accepted_by_compiler(name, text, directory):
    files = {
        "agent": {"agent.yaml": text},
        "evaluation": {"evals/case.yaml": text},
        "playbook": {"playbooks/job.md": f"---\n{text}\n---\n"},
        "template": {"templates/note.md": f"---\n{text}\n---\nHello"},
    }[name]
    try:
        agent = parse_agent(write_agent(directory, files)).agent
        if name == "evaluation":
            read_file(directory / "evals/case.yaml", agent)
    except CompilationError:
        return False
    return True


def make_agent_cases(is_valid, *texts):
    return [("agent", SETTINGS + text, is_valid) for text in texts]


def make_step_cases(is_valid, *texts):
    return [("playbook", f"{PLAYBOOK_SETTINGS}flow: [{text}]", is_valid) for text in texts]


def make_evaluation_cases(is_valid, *texts):
    return [("evaluation", f"steps: [{{say: Hi, expect: {{reply: x}}}}, {text}]", is_valid) for text in texts]


@pytest.mark.parametrize(
    ("name", "text", "is_valid"),
    [
        *make_agent_cases(
            True,
            "id: acme",
            "alerts: +12125550100",
            "alerts: [a@acme.example, +12125550100]",
            "alerts:",
            "languages: Spanish",
            "keep_transcripts: 1.5 Weeks",
            "keep_transcripts: P30D",
            "channels: {web: , sms: no, rcs: false}",
            "channels: {web: Yes, sms: {sender: 12345}}",
            "channels: {web: {colour: 123456}}",
            "capabilities: {knowledge: true, notifications: on}",
            "policies: {quiet_hours: {hold_replies: YES}, burst_wait: 0s, sends_per_day: '2'}",
            "policies: {quiet_hours: {hold_replies: false}}",
            "limits: {usd_per_day: 2.5}",
            "wording: {thanks: True}",
        ),
        *make_agent_cases(
            False,
            "locael: en-GB",
            "locale: english",
            "locale:",
            "home: 5",
            "runtime: playbook",
            "keep_transcripts: 30",
            "keep_transcripts: 3 months",
            "hours: 9:00-17:00",
            "locations: {name: North, address: Here}",
            "locations: [{name: North}]",
            "channels: {sms: yes}",
            "channels: {sms: true}",
            "channels: {sms: }",
            "channels: {sms: {sender: 12345, provder: twilio}}",
            "capabilities: {people: no}",
            "capabilities: {people: false}",
            "capabilities: {people: {fields: {Shoe Size: {about: It}}}}",
            "policies: {quiet_hours: {hold_replies: maybe}}",
            "limits: {calls_per_turn: many}",
            "limits: {calls_per_turn: 7}",
            "wording: {thank: Cheers}",
            "wording: {thanks: [Cheers]}",
        ),
        ("agent", "name: Ada", False),
        *make_step_cases(
            True,
            "{confirm: Sure, yes: Yes, no: No}",
            "{branch: zip, one_of: [77005, 772*], otherwise: end}",
            "{choose: a, ask: A, options: [{value: true, label: 1}, {value: b, label: B}]}",
        ),
        *make_step_cases(False, "{colect: a, ask: A}", "{collect: a}", "{say: A, send: b}", "{say: A, ask: B}", "Hi"),
        ("playbook", PLAYBOOK_SETTINGS + "body: Hello", False),
        ("template", "name: Note\nwhatsapp: {name: note, parameters: time}", True),
        ("template", "name: Note\ntext: Hello", False),
        *make_evaluation_cases(
            True,
            "{say: 2, expect: {notifications: none, chips: none, with_staff: no}}",
            "{say: yes, expect: {notifications: [note, {kind: handoff, needs_human: yes}]}}",
            "{wait: 3 hours, never: {notifications: {kind: note}}}",
        ),
        *make_evaluation_cases(
            False,
            "{sya: Hi}",
            "{wait: soon}",
            "{say: Hi, expect: {replies: Hi}}",
            "{say: Hi, never: {step: time}}",
            "{say: Hi, expect: {notifications: {knd: note}}}",
            "{say: Hi, expect: {agent_calls: few}}",
        ),
    ],
)
def test_the_schema_and_the_compiler_agree(name, text, is_valid, tmp_path):
    assert (not list_errors(name, text), is_accepted_by_compiler(name, text, tmp_path)) == (is_valid, is_valid)


def validate_by_modeline(path):
    modeline = re.match(r"# yaml-language-server: \$schema=(\S+)\n", text := path.read_text("utf-8"))
    Draft7Validator(json.loads((path.parent / modeline[1]).read_text("utf-8"))).validate(parse_as_editor(text))


def test_new_installs_the_schemas_without_changing_the_version(tmp_path):
    assert turnline("new", tmp_path).exit_code == 0

    validate_by_modeline(tmp_path / "agent.yaml")
    validate_by_modeline(tmp_path / "evals/first.yaml")
    sources = load_sources(tmp_path)
    assert (sources.agent.version, sources.warnings) == (load_sources(EXAMPLES / "starter").agent.version, ())


def test_schema_updates_an_existing_agent_once(tmp_path):
    own_modeline = "# yaml-language-server: $schema=mine.json\nsteps:\n"
    write_agent(tmp_path, {"evals/slow/a.yml": "steps:\n", "evals/own.yaml": own_modeline, "evals/README.md": "Notes"})

    first = turnline("schema", tmp_path)
    shutil.rmtree(tmp_path / ".turnline-schemas")
    second = turnline("schema", tmp_path)

    assert (first.output.count("Added"), second.output.count("Added")) == (2, 0)
    validate_by_modeline(tmp_path / "evals/slow/a.yml")
    assert (tmp_path / "evals/own.yaml").read_text() == own_modeline
    assert (tmp_path / "evals/README.md").read_text() == "Notes"


@pytest.mark.parametrize(("bom", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])
def test_schema_preserves_encoding_and_line_endings(bom, encoding, tmp_path):
    text = MINIMAL_AGENT["agent.yaml"].replace("\n", "\r\n")
    write_agent(tmp_path, {"agent.yaml": bom + text.encode(encoding)})

    turnline("schema", tmp_path)

    expected = f"# yaml-language-server: $schema=./.turnline-schemas/agent.json\r\n{text}"
    assert (tmp_path / "agent.yaml").read_bytes() == bom + expected.encode(encoding)


def test_schema_leaves_a_file_unchanged_if_the_disk_is_full(tmp_path, monkeypatch):
    def write_partially(path, content):
        path.write_text("#")
        raise OSError(errno.ENOSPC, "No space left on device")

    write_agent(tmp_path, {})
    original = (tmp_path / "agent.yaml").read_bytes()
    monkeypatch.setattr(Path, "write_bytes", write_partially)

    result = turnline("schema", tmp_path)

    assert (result.exit_code, "No space left" in result.output) == (1, True)
    assert (tmp_path / "agent.yaml").read_bytes() == original


def test_schema_preserves_symbolic_links_and_permissions(tmp_path):
    agent_directory, target_path = write_agent(tmp_path / "ada", {}), tmp_path / "shared.yaml"
    (agent_directory / "agent.yaml").rename(target_path)
    (agent_directory / "agent.yaml").symlink_to(target_path)
    target_path.chmod(0o600)

    turnline("schema", agent_directory)

    assert target_path.read_text().startswith("# yaml-language-server")
    assert target_path.stat().st_mode & 0o777 == 0o600


def test_schema_rejects_invalid_arguments_and_writes_nothing(tmp_path):
    no_agent = turnline("schema", tmp_path)

    assert (no_agent.exit_code, "has no agent.yaml" in no_agent.output) == (1, True)
    assert turnline("schema").exit_code == turnline("schema", tmp_path, "--print", "agent").exit_code == 2
    assert list(tmp_path.iterdir()) == []
