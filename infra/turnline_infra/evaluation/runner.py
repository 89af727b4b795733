"""Runs one evaluation on one channel."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from turnline.console.evaluation.format import Step
from turnline.conversation.inputs import Channel
from turnline.conversation.turn import MODEL_FALLBACK_WARNING
from turnline.model_protocol import LanguageModel
from turnline_infra.compiler import CompiledAgent
from turnline_infra.compiler.diagnostics import SourceNode
from turnline_infra.evaluation.expectations import Difference, compare_step, compare_turns
from turnline_infra.evaluation.harness import EvaluationHarness, StepExecutionError, open_harness
from turnline_infra.evaluation.loader import Case
from turnline_infra.evaluation.turn_observer import CommittedTurn
from turnline_infra.local.agents import AgentLayer


@dataclass(frozen=True)
class Failure:
    step: int
    """One-based."""
    line: int
    difference: Difference


@dataclass
class Run:
    case: Case
    channel: Channel
    turns: list[CommittedTurn] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    """Person names, by address."""
    failures: list[Failure] = field(default_factory=list)
    """The failures of the first failing step. Later steps are skipped, since they depend on it."""
    seconds: float = 0


def run_case(
    source: CompiledAgent | AgentLayer, case: Case, channel: Channel, model: str | LanguageModel = "builtin"
) -> Run:
    run, start_time = Run(case, channel), time.perf_counter()
    with open_harness(source, case.evaluation, channel, model) as harness:
        run.names = {number: name for name, number in harness.numbers.items()}
        latest_turns: list[CommittedTurn] = []
        for index, step in enumerate(case.evaluation.steps):
            step_node = case.node["steps"][index]
            try:
                latest_turns = harness.run_step(step) if step.verb else latest_turns
                differences = list(_find_differences(harness, step, latest_turns, step_node, case.node["never"]))
            except StepExecutionError as error:
                differences = [(step_node, Difference(str(step.verb), "that this step is possible", str(error)))]
            if differences:
                run.failures = [Failure(index + 1, node.line, difference) for node, difference in differences]
                break
        run.turns = harness.observer.committed_turns
    run.seconds = time.perf_counter() - start_time
    return run


def _find_differences(
    harness: EvaluationHarness,
    step: Step,
    turns: Sequence[CommittedTurn],
    step_node: SourceNode,
    shared_never_node: SourceNode,
) -> Iterator[tuple[SourceNode, Difference]]:
    person_turns = [turn for turn in turns if not step.who or turn.address == harness.get_address(step.who)]
    if step.expect:
        yield from (
            (step_node["expect"][difference.key], difference)
            for difference in compare_step(step.expect, person_turns, harness, step.who)
        )
    for never, node, checked_turns in (
        (step.never, step_node["never"], person_turns),
        (harness.evaluation.never, shared_never_node, turns),
    ):
        if never:
            yield from (
                (node[difference.key], difference)
                for difference in compare_turns(never, checked_turns, is_negated=True)
            )
    for record in (turn.record for turn in turns if step.verb):
        if record.status == "failed" and not (step.expect and step.expect.status):
            yield step_node, Difference("status", "a turn that does not fail", "\n".join(record.warnings))
        # A fallback to the built-in decider is a failure, since the requested model was not tested.
        for warning in record.warnings:
            if warning.startswith(MODEL_FALLBACK_WARNING):
                yield step_node, Difference("model", "the model's answer", warning)
