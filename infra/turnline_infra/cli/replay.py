"""The `turnline replay` command, which compares recorded conversations with an edited agent."""

from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from turnline.runtime import Runtime
from turnline.text_format import format_count
from turnline_infra.cli.conversation_lookup import find_conversation
from turnline_infra.cli.local_stack import handle_local_stack_errors
from turnline_infra.cli.options import DEFAULT_AGENT, AgentDir, Json, ModelSpec, Now, State, compile_agent_or_exit
from turnline_infra.cli.output import exit_with_error, open_json_output
from turnline_infra.cli.recording_source import open_recording_source
from turnline_infra.cli.target import COMMAND_LINE, DevPort, Stack, load_stack_agent
from turnline_infra.terminal import sanitize_text

if TYPE_CHECKING:
    from turnline.console.evaluation.recording import Recording
    from turnline.definition.agent import Agent
    from turnline_infra.evaluation.replay import TurnChange

Who = Annotated[
    str,
    typer.Option("--who", metavar="WHO", help="Only this one: a phone number, a name, an anchor or a console link."),
]
Last = Annotated[int, typer.Option("--last", min=1, metavar="N", help="How many of the latest conversations.")]


def replay_conversations(
    agent_directory: AgentDir = DEFAULT_AGENT,
    stack: Stack = None,
    state: State = None,
    port: DevPort = None,
    who: Who = "",
    last: Last = 20,
    model: ModelSpec = "builtin",
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Play recorded conversations to the agent in a folder, and show the turns that would change. Nothing is sent."""
    from turnline_infra.evaluation import replay
    from turnline_infra.local.agents import open_agent_layer

    compiled = compile_agent_or_exit(agent_directory)
    with open_recording_source(stack, state, port, agent_directory, now) as target:
        load_stack_agent(target.runtime, compiled.agent.id)
        recordings = _load_recordings(target.runtime, compiled.agent, who, last)
    if not recordings:
        exit_with_error(f"{compiled.agent.name} has no recorded conversation to replay.")
    change_counts = []
    with (
        open_json_output() if as_json else nullcontext() as emit,
        handle_local_stack_errors(),
        open_agent_layer(compiled, model) as layer,
    ):
        for anchor, recording in recordings.items():
            if changes := replay.replay_recording(layer, recording, model):
                change_counts.append(len(changes))
            if emit:
                emit(
                    {
                        "anchor": anchor,
                        "turns": len(recording.turns),
                        "changes": [_serialize_change(change) for change in changes],
                    }
                )
            elif changes:
                _print_changes(anchor, recording, changes, compiled.agent, model)
    if not as_json:
        turns = format_count(sum(len(recording.turns) for recording in recordings.values()), "turn")
        verdict = (
            f"{format_count(sum(change_counts), 'turn')} in {len(change_counts):,} of them"
            if change_counts
            else "Nothing"
        )
        typer.secho(
            f"Replayed {format_count(len(recordings), 'conversation')} ({turns}). {verdict} would change.", bold=True
        )


def _load_recordings(runtime: Runtime, agent: "Agent", query: str, limit: int) -> dict[str, "Recording"]:
    from turnline.console.evaluation.recording import NoRecordedTurnsError, read_recording
    from turnline.store.audit import log_read
    from turnline.store.people_queries import find_conversation_by_anchor, query_conversations

    if query:
        anchor = find_conversation(runtime, agent, query).anchor
        conversation = find_conversation_by_anchor(runtime.store, agent.id, anchor)
        conversations = [conversation] if conversation else []
    else:
        conversations, cursor = query_conversations(runtime.store, agent.id, min(limit, 100))
        while cursor and len(conversations) < limit:
            page, cursor = query_conversations(runtime.store, agent.id, min(limit - len(conversations), 100), cursor)
            conversations += page
    log_read(runtime.store, COMMAND_LINE, "list_turns", agent.id)
    recordings = {}
    for person, snapshot in conversations:
        with suppress(NoRecordedTurnsError):
            recordings[snapshot.anchor] = read_recording(runtime, agent, snapshot.anchor, person.phone)
    return recordings


def _serialize_change(change: "TurnChange") -> dict[str, object]:
    differences = {
        name: {"was": recorded_value, "now": replayed_value}
        for name, (recorded_value, replayed_value) in change.differences.items()
    }
    return {"turn": change.turn, "came_in": change.input_text, "differences": differences}


def _print_changes(
    anchor: str, recording: "Recording", changes: list["TurnChange"], agent: "Agent", model: str
) -> None:
    from turnline_infra.evaluation.reports import format_labelled_text

    records = [turn.record for turn in recording.turns]
    name = records[-1].knew.facts.get("name")
    typer.secho(sanitize_text(f"Conversation {anchor}" + (f", with {name}" if name else "")), bold=True)
    if model == "builtin" and any(record.cost.model_calls for record in records):
        typer.secho(
            "  A model took part at the time, and none does now. To compare like with like, give --model.", dim=True
        )
    elif model == "builtin" and all(record.agent_version == agent.version for record in records):
        typer.secho("  The agent is unchanged, so these come from something that records do not hold.", dim=True)
    for change in changes:
        typer.secho(format_labelled_text(f"Turn {change.turn}", change.input_text, 2), fg="cyan")
        for aspect, (recorded_value, replayed_value) in change.differences.items():
            typer.secho(format_labelled_text(aspect, f"was: {recorded_value}"), fg="red")
            typer.secho(format_labelled_text("", f"now: {replayed_value}"), fg="green")
    typer.echo()
