"""Parses and validates the files in an agent's evals/ directory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from turnline.console.evaluation.format import NONE, Evaluation, EvaluationFile, TurnAssertions
from turnline.definition.agent import Agent
from turnline_infra.compiler import CompilationError, CompiledAgent, Diagnostic
from turnline_infra.compiler.diagnostics import LimitExceededError, SourceNode
from turnline_infra.compiler.documents import read_source_text
from turnline_infra.compiler.draft import check_unique
from turnline_infra.compiler.model_builder import build_model
from turnline_infra.compiler.yaml_parser import parse_yaml
from turnline_infra.evaluation.checks import EvaluationChecker
from turnline_infra.evaluation.discovery import EVALS_DIRECTORY, iter_file_nodes
from turnline_infra.evaluation.phrases import PhraseChecker

_MERGED_KEYS = ("people", "integrations")
_MAPPING_LIST_KEYS = ("notifications", "bookings", "diary", "calendar_events", "taken")


@dataclass(frozen=True)
class Case:
    name: str
    evaluation: Evaluation
    """The evaluation, merged with its file's shared settings."""
    node: SourceNode

    def with_default_start(self, now: datetime) -> "Case":
        """Return this case with its clock starting at `now`, unless the evaluation sets its own `now`."""
        evaluation = self.evaluation.model_copy(update={"now": now.isoformat()})
        return self if self.node.find_child("now") else replace(self, evaluation=evaluation)


def read_cases(directory: Path, compiled: CompiledAgent) -> list[Case]:
    """Return the cases in `directory`/evals. Raises `CompilationError` with all their diagnostics."""
    diagnostics: list[Diagnostic] = []
    texts = (f"{each.title}\n{each.text}" for passages in compiled.passages.values() for each in passages)
    phrases = PhraseChecker(compiled.agent, "\n".join(texts))
    return _read_files(iter_file_nodes(directory / EVALS_DIRECTORY, diagnostics), phrases, diagnostics)


def read_file(path: Path, agent: Agent) -> list[Case]:
    diagnostics: list[Diagnostic] = []
    return _read_files([SourceNode(path, 1, diagnostics)], PhraseChecker(agent, ""), diagnostics)


def _read_files(files: Iterable[SourceNode], phrases: PhraseChecker, diagnostics: list[Diagnostic]) -> list[Case]:
    try:
        cases = [case for file in files for case in _parse_file(file, phrases)]
    except LimitExceededError:
        cases = []
    if diagnostics:
        raise CompilationError(diagnostics)
    return cases


def _parse_file(file: SourceNode, phrases: PhraseChecker) -> list[Case]:
    previous_error_count = len(file.diagnostics)
    text = read_source_text(file)
    if text is None or (node := parse_yaml(text, file)) is None:
        return []
    if isinstance(node.value, list):
        node.report_error('A list of steps needs "steps:" above it, and a list of evaluations needs "evaluations:".')
        return []
    _expand_shorthands(node)
    file_model = build_model(EvaluationFile, node, "an evaluation")
    checker = EvaluationChecker(phrases.agent, phrases, is_fully_parsed=len(file.diagnostics) == previous_error_count)
    checker.check_settings(file_model, node)
    if not node.find_child("evaluations"):
        cases = [Case(file_model.name or file.path.stem, file_model, node)]
    else:
        if steps := node.find_child("steps"):
            steps.report_error(
                'A file has either "steps" or "evaluations". Move these steps into one of the evaluations.'
            )
        children = [
            (evaluation, node["evaluations"][index])
            for index, evaluation in enumerate(file_model.evaluations)
            if evaluation
        ]
        for evaluation, child_node in children:
            checker.check_settings(evaluation, child_node)
        if not children and checker.is_fully_parsed:
            node["evaluations"].report_error("There are no evaluations under this.")
        check_unique((evaluation.name, child_node["name"]) for evaluation, child_node in children)
        cases = [
            _merge_shared_settings(file_model, node, evaluation, child_node, number)
            for number, (evaluation, child_node) in enumerate(children, 1)
        ]
    for case in cases:
        checker.check_conversation(case.evaluation, case.node)
    return cases


def _merge_shared_settings(
    shared: Evaluation, shared_node: SourceNode, evaluation: Evaluation, node: SourceNode, number: int
) -> Case:
    settings = {
        name: getattr(evaluation if node.find_child(name) else shared, name) for name in Evaluation.model_fields
    }
    settings |= {name: getattr(shared, name) | getattr(evaluation, name) for name in _MERGED_KEYS}
    settings |= {"steps": evaluation.steps, "taken": shared.taken + evaluation.taken}
    if shared.never and evaluation.never:
        merged = {name: (getattr(shared.never, name) or ()) + (items or ()) for name, items in evaluation.never}
        settings["never"] = evaluation.never.model_copy(update={name: items for name, items in merged.items() if items})
    if isinstance(node.value, dict) and isinstance(shared_node.value, dict):
        node.value = shared_node.value | node.value
    return Case(evaluation.name or f"{node.path.stem} {number}", Evaluation.model_construct(**settings), node)


def _expand_shorthands(node: SourceNode, path: Sequence[str] = ()) -> None:
    """Expand YAML shorthands under `node` in place.

    "none" becomes an empty list, a single item becomes a list, and a string item becomes its `kind` or `time`.
    """
    if isinstance(node.value, list):
        for item in node.value:
            _expand_shorthands(item, path)
    if not isinstance(node.value, dict) or "integrations" in path or path[-1:] in (("facts",), ("values",)):
        return
    is_assertion = path[-1:] in (("expect",), ("never",))
    for key, child in node.value.items():
        is_mapping_list = (
            key in _MAPPING_LIST_KEYS and (is_assertion or key in ("bookings", "taken")) and path[-1:] != ("people",)
        )
        is_none = isinstance(child.value, str) and child.is_unquoted and child.value.lower() == NONE
        if is_none and (is_mapping_list or (is_assertion and key in TurnAssertions.model_fields)):
            child.value = []
        elif is_mapping_list and isinstance(child.value, str | dict):
            child.value = [SourceNode(child.path, child.line, child.diagnostics, child.value, child.is_unquoted)]
        for item in child.value if is_mapping_list and isinstance(child.value, list) else ():
            if isinstance(item.value, str):
                default_key = "kind" if key == "notifications" else "time"
                item.value = {default_key: SourceNode(item.path, item.line, item.diagnostics, item.value)}
        _expand_shorthands(child, (*path, key))
