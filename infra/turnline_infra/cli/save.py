"""The `turnline save` command, which turns a recorded conversation into an evaluation."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from turnline.text_format import format_count
from turnline_infra.cli.conversation_lookup import ConversationQuery, find_conversation
from turnline_infra.cli.local_stack import handle_local_stack_errors
from turnline_infra.cli.options import DEFAULT_AGENT, AgentDir, ModelSpec, Now, State, compile_agent_or_exit
from turnline_infra.cli.output import exit_with_error
from turnline_infra.cli.recording_source import open_recording_source
from turnline_infra.cli.target import COMMAND_LINE, DevPort, Stack, load_stack_agent
from turnline_infra.terminal import wrap_text

Name = Annotated[str, typer.Option("--name", metavar="WORDS", help="By default, its outcomes or its last Playbook.")]
Keep = Annotated[
    list[str] | None, typer.Option("--keep", metavar="WORDS", help="Words that are not personal, and are to stay.")
]


def save_evaluation(
    who: ConversationQuery,
    agent_directory: AgentDir = DEFAULT_AGENT,
    stack: Stack = None,
    state: State = None,
    port: DevPort = None,
    name: Name = "",
    keep: Keep = None,
    model: ModelSpec = "builtin",
    now: Now = None,
) -> None:
    """Save a recorded conversation in the agent's evals folder, with personal details replaced, and try it."""
    from turnline.console.evaluation import file_builder
    from turnline.console.evaluation.recording import NoRecordedTurnsError, read_recording
    from turnline.store.audit import log_read
    from turnline.store.conversations import read_person
    from turnline_infra.compiler import CompilationError
    from turnline_infra.evaluation.discovery import EVALS_DIRECTORY
    from turnline_infra.evaluation.loader import read_file
    from turnline_infra.evaluation.reports import describe_failure
    from turnline_infra.evaluation.runner import run_case

    compiled = compile_agent_or_exit(agent_directory)
    with open_recording_source(stack, state, port, agent_directory, now) as target:
        agent = load_stack_agent(target.runtime, compiled.agent.id)
        snapshot = find_conversation(target.runtime, agent, who)
        log_read(target.runtime.store, COMMAND_LINE, "save_evaluation", agent.id, snapshot.person_id, snapshot.anchor)
        person = read_person(target.runtime.store, snapshot.person_id)
        try:
            recording = read_recording(target.runtime, agent, snapshot.anchor, person.phone if person else None)
        except NoRecordedTurnsError as error:
            exit_with_error(str(error))
        saved = file_builder.build_evaluation_file(target.runtime, agent, recording, name.strip(), keep or ())
    path = _write_new_file(agent_directory / EVALS_DIRECTORY / saved.file_name, saved.text)
    typer.echo(f"Saved {format_count(len(recording.turns), 'turn')} as {path}. Read it before you share it.")
    if saved.redacted_words:
        typer.echo(
            wrap_text(f"Redacted: {', '.join(saved.redacted_words)}. To keep any, save it again with --keep WORDS.", "")
        )
    try:
        (case,) = read_file(path, compiled.agent)
    except CompilationError as errors:
        typer.echo(f"It does not fit the agent as it now is:\n{errors}")
        return
    with handle_local_stack_errors():
        run = run_case(compiled, case, recording.setup.channels[0], model)
    typer.echo(f"It does not pass yet:\n\n{describe_failure(run, compiled.agent)}" if run.failures else "It passes.")


def _write_new_file(preferred_path: Path, text: str) -> Path:
    """Write `text` to `preferred_path`, adding a numeric suffix if that file exists. Return the path written."""
    try:
        preferred_path.parent.mkdir(exist_ok=True)
        paths = (
            preferred_path.with_stem(f"{preferred_path.stem}_{number}") if number > 1 else preferred_path
            for number in count(1)
        )
        path = next(candidate for candidate in paths if not candidate.exists())
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        exit_with_error(f"{preferred_path} cannot be written: {error.strerror}.")
    return path
