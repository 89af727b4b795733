"""Readers for each kind of source file: agent.yaml, the Brief, Playbooks and templates."""

import re
import unicodedata

from turnline.definition.agent import AgentFile, Brief
from turnline.definition.playbook import Playbook, Template
from turnline.text_format import join_words
from turnline_infra.compiler.diagnostics import SourceNode, find_closest, quote_text
from turnline_infra.compiler.model_builder import build_model
from turnline_infra.compiler.phone_numbers import normalise_numbers
from turnline_infra.compiler.providers import resolve_provider
from turnline_infra.compiler.translations.languages import normalise_languages
from turnline_infra.compiler.validation_messages import to_identifier
from turnline_infra.compiler.yaml_parser import parse_yaml
from turnline_infra.spreadsheets import SheetError
from turnline_infra.spreadsheets.files import read_text

MAX_FILE_BYTES = 500_000

_FRONT_MATTER_DELIMITER = re.compile(r"^-{3,}[ \t]*$", re.MULTILINE)
_HEADING = re.compile(r"(?P<marker>#{1,6})(?P<gap>[ \t]*)(?P<title>\S.*)")
_BRIEF_SECTIONS = tuple(name.title() for name in Brief.model_fields)


def read_source_text(file: SourceNode) -> str | None:
    """Return the text of `file` with normalised line endings, accents and spaces, or None after reporting an error."""
    if file.path.is_file() and file.path.stat().st_size > MAX_FILE_BYTES:
        limit = f"{MAX_FILE_BYTES // 1000} KB"
        file.report_error(f"The file is over the limit of {limit}. Long texts belong in knowledge/.")
        return None
    try:
        text = read_text(file.path)
    except SheetError as error:
        file.with_line(error.line).report_error(error.cause)
        return None
    if text.startswith("{\\rtf"):
        file.report_error("This is rich text. Save it as plain text.")
        return None
    if text.startswith("```"):
        file.report_error("Remove the lines of ``` that were copied with the text.")
        return None
    # Pasted text often has no-break spaces, which are invisible and double the price of an SMS.
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    return "\n".join(line.rstrip(" \t") for line in re.split(r"\r{0,2}\n|\r", text))


def read_settings(file: SourceNode) -> tuple[AgentFile, SourceNode] | None:
    """Parse agent.yaml. The agent's id defaults to the name of its directory."""
    text = read_source_text(file)
    if text is None or (root := parse_yaml(text, file)) is None:
        return None
    root.value = root.value or {}
    if isinstance(root.value, dict) and "id" not in root.value:
        default_id = to_identifier(file.path.absolute().parent.resolve().name)
        if not default_id:
            file.report_error("The folder's name cannot serve as the agent's id. Add a line such as \"id: my_agent\".")
        root.value["id"] = SourceNode(file.path, 1, file.diagnostics, default_id or "agent")
    resolve_provider(root, "sms")
    resolve_provider(root, "rcs")
    normalise_numbers(root, whatsapp=resolve_provider(root, "whatsapp"))
    normalise_languages(root)
    return build_model(AgentFile, root, "this file"), root


def read_brief(file: SourceNode, *, is_generic: bool) -> Brief:
    """Parse brief.md into its sections. With `is_generic`, the whole file is the Identity."""
    text = read_source_text(file)
    if text is None:
        return Brief.model_construct(identity="")
    if is_generic:
        sections = {"identity": SourceNode(file.path, 1, file.diagnostics, text.strip())}
        advice = "Write the agent's prompt here."
    else:
        sections = _split_brief_sections(text, file)
        advice = 'Say who the agent is, under the heading "# Identity".'
    if "identity" not in sections or not sections["identity"].value:
        sections.pop("identity", file).report_error(f"The Brief has no Identity. {advice}")
    # An invalid root suppresses a second report of the missing Identity.
    return build_model(Brief, SourceNode(file.path, 1, file.diagnostics, sections, is_invalid=True), "the Brief")


def _split_brief_sections(text: str, file: SourceNode) -> dict[str, SourceNode]:
    """Return the sections of `text` by field name. A heading of a deeper level belongs to its enclosing section."""
    start_lines: dict[str, int] = {}
    bodies: dict[str, list[str]] = {}
    current_body: list[str] | None = None
    section_level = 0
    in_code_block = False
    for line_number, line in enumerate(text.split("\n"), 1):
        node = file.with_line(line_number)
        if line.startswith("```"):
            in_code_block = not in_code_block
        heading = None if in_code_block else _HEADING.fullmatch(line)
        if heading:
            level = len(heading["marker"])
            title = heading["title"].strip("#*: ").title()
            may_start_section = title in _BRIEF_SECTIONS or not section_level or level <= section_level
            if may_start_section and (name := find_closest(title, _BRIEF_SECTIONS, 0.8)):
                if name != title:
                    node.report_error(f'{quote_text(title)} is not a section of the Brief. Did you mean "{name}"?')
                if name in start_lines:
                    node.report_error(f'"{name}" is already on line {start_lines[name]}. Join the two sections.')
                start_lines.setdefault(name, line_number)
                section_level = level
                current_body = bodies.setdefault(name, [])
                continue
            if level <= section_level and heading["gap"]:
                advice = f"The sections are {join_words(_BRIEF_SECTIONS)}. For a heading inside one, add another #."
                node.report_error(f"{quote_text(title)} is not a section of the Brief. {advice}")
                continue
        if current_body is not None:
            current_body.append(line)
        elif line and not heading:
            headings = join_words([f"# {section}" for section in _BRIEF_SECTIONS], "or")
            node.report_error(f"The agent would never read this. Put it under {headings}.")
            current_body = []  # Discard the following lines, so that the error is reported once.
    return {
        name.lower(): SourceNode(file.path, start_line, file.diagnostics, "\n".join(bodies[name]).strip())
        for name, start_line in start_lines.items()
    }


def read_playbook(file: SourceNode, playbook_id: str) -> tuple[Playbook, SourceNode] | None:
    if not (document := _split_front_matter(file, '"name:" and "when:"')):
        return None
    root, body = document
    return build_model(Playbook, root, "a Playbook", id=playbook_id, body=body.value), root


def read_template(file: SourceNode, template_id: str) -> tuple[Template, SourceNode] | None:
    if not (document := _split_front_matter(file, '"name:"')):
        return None
    root, body = document
    root.value = root.value or {}
    if isinstance(root.value, dict):
        if text_node := root.value.get("text"):
            text_node.report_error('A template\'s text goes under the second line of "---", with no "text:" before it.')
        elif not body.value:
            body.reject_value('This template has no text. Write it under the second line of "---".')
        root.value["text"] = text_node or body
    return build_model(Template, root, "a template", id=template_id, translations={}), root


def _split_front_matter(file: SourceNode, required_keys: str) -> tuple[SourceNode, SourceNode] | None:
    """Return the parsed front matter and the body of `file`. `required_keys` is used only in an error message."""
    if (text := read_source_text(file)) is None:
        return None
    opening = _FRONT_MATTER_DELIMITER.search(text)
    if not opening or text[: opening.start()].strip():
        file.report_error(
            f'The file must start with a line of "---", then settings such as {required_keys}, then "---" again.'
        )
        return None
    origin = file.with_line(text.count("\n", 0, opening.end()) + 1)
    if not (closing := _FRONT_MATTER_DELIMITER.search(text, opening.end())):
        origin.report_error('The settings that start here never end. Add a line of "---" after the last one.')
        return None
    if (root := parse_yaml(text[opening.end() : closing.start()], origin)) is None:
        return None
    body = text[closing.end() :].lstrip()
    body_offset = len(text) - len(body) if body else closing.end()
    return root, SourceNode(file.path, text.count("\n", 0, body_offset) + 1, file.diagnostics, body.rstrip())
