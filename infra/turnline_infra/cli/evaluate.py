"""The `turnline eval` command, which runs an agent's evaluations."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from turnline.text_format import format_count
from turnline_infra.cli.local_stack import handle_local_stack_errors
from turnline_infra.cli.options import DEFAULT_AGENT, AgentDir, Json, ModelSpec, Now, compile_agent_or_exit
from turnline_infra.cli.output import exit_with_error, open_json_output
from turnline_infra.terminal import sanitize_text

if TYPE_CHECKING:
    from turnline.conversation.inputs import Channel
    from turnline.definition.agent import Agent
    from turnline_infra.compiler import CompiledAgent
    from turnline_infra.evaluation.coverage import Coverage
    from turnline_infra.evaluation.loader import Case
    from turnline_infra.evaluation.runner import Run

Only = Annotated[
    str, typer.Option("--only", "-k", metavar="WORDS", help="Those with this in their name or file's name.")
]
Channels = Annotated[
    list[str] | None, typer.Option("--channel", metavar="CHANNEL", help="Only on sms, rcs, whatsapp or web.")
]
Repeats = Annotated[int, typer.Option("--repeat", min=1, metavar="N", help="Run each this often. All must pass.")]
Junit = Annotated[Path | None, typer.Option("--junit", metavar="FILE", dir_okay=False, help="Write JUnit XML here.")]


def run_evaluations(
    agent_directory: AgentDir = DEFAULT_AGENT,
    only: Only = "",
    channels: Channels = None,
    model: ModelSpec = "builtin",
    repeats: Repeats = 1,
    now: Now = None,
    junit_file: Junit = None,
    as_json: Json = False,
) -> None:
    """Run the evaluations in an agent's evals folder. They call no live system and send nothing."""
    compiled = compile_agent_or_exit(agent_directory)
    agent = compiled.agent
    selected_cases = _select_cases(agent_directory, compiled, only, channels or [])

    from turnline_infra.evaluation.coverage import Coverage
    from turnline_infra.evaluation.reports import render_junit
    from turnline_infra.evaluation.runner import run_case
    from turnline_infra.local.agents import open_agent_layer

    coverage, results = Coverage(agent), []
    with (
        open_json_output() if as_json else nullcontext() as emit,
        handle_local_stack_errors(),
        open_agent_layer(compiled, model) as layer,
    ):
        for case, case_channels in selected_cases:
            case = case.with_default_start(now) if now else case
            runs = [run_case(layer, case, channel, model) for channel in case_channels for _ in range(repeats)]
            coverage.add_records(turn.record for run in runs for turn in run.turns)
            results.append(runs)
            if emit:
                for run in runs:
                    emit(_serialize_run(run))
            else:
                _print_case_result(runs, agent, repeats)
        all_runs = [run for runs in results for run in runs]
        failed_count = sum(any(run.failures for run in runs) for runs in results)
        if emit:
            unreached = [asdict(step) for step in coverage.iter_unreached_steps()]
            emit({"passed": len(results) - failed_count, "failed": failed_count, "unreached": unreached})
        else:
            _print_coverage(coverage, list_unreached=not only)
            _print_totals(all_runs, len(results), failed_count)
    if junit_file:
        try:
            junit_file.parent.mkdir(parents=True, exist_ok=True)
            junit_file.write_bytes(render_junit(all_runs, agent, repeats))
        except OSError as error:
            exit_with_error(f"{junit_file} cannot be written: {error.strerror}.")
    if failed_count:
        raise typer.Exit(1)


def _select_cases(
    agent_directory: Path, compiled: "CompiledAgent", only: str, channels: Sequence[str]
) -> list[tuple["Case", list["Channel"]]]:
    from turnline_infra.compiler import CompilationError
    from turnline_infra.compiler.diagnostics import format_hint
    from turnline_infra.evaluation.discovery import EVALS_DIRECTORY
    from turnline_infra.evaluation.loader import read_cases
    from turnline_infra.evaluation.names import list_agent_channels, list_evaluation_channels

    agent = compiled.agent
    for channel in channels:
        if channel not in list_agent_channels(agent):
            exit_with_error(
                f'{agent.name} has no "{channel}" channel.{format_hint(channel, list_agent_channels(agent))}'
            )
    try:
        cases = read_cases(agent_directory, compiled)
    except CompilationError as errors:
        exit_with_error(f"{errors}\n\n{format_count(len(errors.diagnostics), 'mistake')}, so nothing was run.")
    if not cases:
        exit_with_error(
            f"There are no evaluations in {agent_directory / EVALS_DIRECTORY}. "
            "Write one there, or make one with: turnline save"
        )
    selected_cases = [
        (case, case_channels)
        for case in cases
        if only.casefold() in f"{case.node.path.name}\n{case.name}".casefold()
        if (
            case_channels := [
                channel
                for channel in list_evaluation_channels(agent, case.evaluation)
                if not channels or channel in channels
            ]
        )
    ]
    return selected_cases or exit_with_error("No evaluation matches, so nothing was run.")


def _serialize_run(run: "Run") -> dict[str, object]:
    return {
        "file": str(run.case.node.path),
        "name": run.case.name,
        "channel": run.channel,
        "passed": not run.failures,
        "turns": len(run.turns),
        "failures": [
            {"step": failure.step, "line": failure.line, **asdict(failure.difference)} for failure in run.failures
        ],
    }


def _print_case_result(runs: Sequence["Run"], agent: "Agent", repeats: int) -> None:
    """Print the result of one case. Identical failures in several `runs` are printed once."""
    from turnline_infra.evaluation.reports import describe_failure

    case, runs_by_failure = runs[0].case, defaultdict(list)
    for run in runs:
        if run.failures:
            signature = tuple(
                (failure.step, failure.difference.key, failure.difference.expected) for failure in run.failures
            )
            runs_by_failure[signature].append(run)
    verdict = typer.style("FAIL", fg="red", bold=True) if runs_by_failure else typer.style("ok  ", fg="green")
    location = typer.style(f"{case.node.path.name}; {', '.join(dict.fromkeys(run.channel for run in runs))}", dim=True)
    typer.echo(f"{verdict} {sanitize_text(case.name)}  ({location})")
    for matching_runs in runs_by_failure.values():
        channel_counts = Counter(run.channel for run in matching_runs).items()
        channel_summary = ", ".join(
            channel + (f" ({count} of {repeats} runs)" if repeats > 1 else "") for channel, count in channel_counts
        )
        typer.secho(f"\n  On {channel_summary}:", bold=True)
        typer.echo(describe_failure(matching_runs[0], agent) + "\n")


def _print_coverage(coverage: "Coverage", *, list_unreached: bool) -> None:
    unreached = list(coverage.iter_unreached_steps())
    if coverage.total:
        typer.echo(f"\nReached {coverage.total - len(unreached)} of {format_count(coverage.total, 'Flow step')}.")
    for step in unreached if list_unreached else ():
        typer.echo(
            sanitize_text(f"  Never reached: playbooks/{step.playbook}.md, step {step.position} ({step.step[:70]})")
        )


def _print_totals(runs: Sequence["Run"], evaluation_count: int, failed_count: int) -> None:
    costs = [turn.record.cost for run in runs for turn in run.turns]
    model_call_count = sum(cost.model_calls for cost in costs)
    model_usage = (
        f", {format_count(model_call_count, 'model call')}, ${sum(cost.usd for cost in costs):.4f}"
        if model_call_count
        else ""
    )
    totals = f"{format_count(len(runs), 'run')}, {format_count(len(costs), 'turn')}{model_usage}"
    seconds = sum(run.seconds for run in runs)
    verdict = f"{evaluation_count - failed_count} passed, {failed_count} failed ({totals}) in {seconds:.1f} s."
    typer.secho(verdict, fg="red" if failed_count else "green", bold=True)
