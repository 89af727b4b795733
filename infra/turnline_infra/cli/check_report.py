"""Compiles an agent and its evaluations, and formats the output of `turnline check`."""

import json
from dataclasses import asdict
from pathlib import Path

import typer

from turnline.text_format import format_count
from turnline_infra.compiler import CompilationError, Diagnostic, compile_agent
from turnline_infra.compiler.diagnostics import quote_text
from turnline_infra.compiler.overlaps import Overlap, find_overlaps
from turnline_infra.evaluation.loader import read_cases

_MAX_OVERLAPS = 10


def build_report_or_exit(agent_directory: Path, *, as_json: bool) -> str:
    """Return the warnings and the summary of a valid agent, or print its diagnostics and exit with status 1."""
    try:
        compiled = compile_agent(agent_directory)
        cases = read_cases(agent_directory, compiled)
    except CompilationError as errors:
        if as_json:
            for diagnostic in errors.diagnostics:
                typer.echo(json.dumps(_serialise_diagnostic(diagnostic)))
        else:
            typer.echo(f"{errors}\n\n{format_count(len(errors.diagnostics), 'mistake')}.")
        raise typer.Exit(1) from None
    agent = compiled.agent
    overlaps = find_overlaps(agent)
    if as_json:
        findings = {
            "overlaps": list(map(asdict, overlaps)),
            "warnings": list(map(_serialise_diagnostic, compiled.warnings)),
        }
        summary = {"agent": agent.id, "version": agent.version}
        return json.dumps(summary | {key: items for key, items in findings.items() if items})
    lines = [f"Warning: {warning.path}:{warning.line}: {warning.cause}" for warning in compiled.warnings]
    lines += map(_describe_overlap, overlaps[:_MAX_OVERLAPS])
    if len(overlaps) > _MAX_OVERLAPS:
        lines.append(f"{len(overlaps)} pairs of Playbooks overlap in all. --json lists them.")
    parts = format_count(len(agent.playbooks), "Playbook"), format_count(len(agent.templates), "template")
    passages = format_count(len(compiled.passages[None]), "passage")
    contents = f"{', '.join(parts)}, {passages} of Knowledge, {format_count(len(cases), 'evaluation')}"
    return "\n".join([*lines, f"{agent.name} has no mistakes: {contents}. Version {agent.version}."])


def _serialise_diagnostic(diagnostic: Diagnostic) -> dict[str, object]:
    return {"path": str(diagnostic.path), "line": diagnostic.line, "cause": diagnostic.cause}


def _describe_overlap(overlap: Overlap) -> str:
    first, second = (
        f"{quote_text(text)} in playbooks/{playbook_id}.md"
        for playbook_id, text in zip(overlap.playbooks, overlap.examples, strict=True)
    )
    return (
        f"Warning: {first} and {second} overlap (similarity {overlap.similarity:.2f}), so a message may reach the "
        "wrong one. Reword one example, or merge the Playbooks."
    )
