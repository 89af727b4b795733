"""Writes the schemas into an agent's directory, and associates its YAML files with them."""

import codecs
import json
import re
from pathlib import Path

from turnline_infra.atomic_files import replace_atomically
from turnline_infra.editor_schemas.generator import MODELS_BY_SCHEMA_NAME, SchemaName, generate_schema
from turnline_infra.evaluation.discovery import list_evaluation_files

SCHEMA_DIRECTORY = ".turnline-schemas"
"""Hidden, so that the compiler and the directory digest skip it."""

_MODELINE = re.compile(r"^#\s*yaml-language-server\s*:.*\$schema=", re.MULTILINE)
_ENCODINGS_BY_BOM = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def format_schema(name: SchemaName) -> str:
    return json.dumps(generate_schema(name), indent=2)


def install_schemas(agent_directory: Path) -> list[Path]:
    """Write the schemas under `agent_directory`, and return the YAML files that gained a modeline. Raises OSError."""
    (agent_directory / SCHEMA_DIRECTORY).mkdir(exist_ok=True)
    for name in MODELS_BY_SCHEMA_NAME:
        (agent_directory / SCHEMA_DIRECTORY / f"{name}.json").write_text(format_schema(name) + "\n", "utf-8")
    schema_names = {agent_directory / "agent.yaml": "agent"}
    schema_names |= dict.fromkeys(list_evaluation_files(agent_directory), "evaluation")
    changed_paths = []
    for path, schema_name in schema_names.items():
        prefix = "../" * (len(path.relative_to(agent_directory).parts) - 1) or "./"
        if _add_modeline(path, f"{prefix}{SCHEMA_DIRECTORY}/{schema_name}.json"):
            changed_paths.append(path)
    return changed_paths


def _add_modeline(path: Path, schema_path: str) -> bool:
    """Prepend a modeline for `schema_path` to `path`, in its encoding and line ending. Return False if it has one."""
    content = path.read_bytes()
    bom = next((bom for bom in _ENCODINGS_BY_BOM if content.startswith(bom)), b"")
    encoding, content = _ENCODINGS_BY_BOM.get(bom, "utf-8"), content.removeprefix(bom)
    text = content.decode(encoding, errors="replace")
    if _MODELINE.search(text):
        return False
    line_ending = "\r\n" if "\r\n" in text else "\n"
    modeline = f"# yaml-language-server: $schema={schema_path}{line_ending}"
    with replace_atomically(path) as temporary_path:
        temporary_path.write_bytes(bom + modeline.encode(encoding) + content)
    return True
