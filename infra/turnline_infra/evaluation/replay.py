"""Replays a recorded conversation against an edited agent, on an isolated local stack."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from turnline.console.evaluation.calendar_state import is_offering_times
from turnline.console.evaluation.format import NONE, Step
from turnline.console.evaluation.recording import CALENDAR_LINK, Recording
from turnline.conversation.trace import TurnRecord
from turnline.conversation.transcript import TranscriptEntry
from turnline.definition.agent import Agent
from turnline.model_protocol import LanguageModel
from turnline_infra.compiler import CompiledAgent
from turnline_infra.evaluation.harness import EvaluationHarness, StepExecutionError, open_harness
from turnline_infra.evaluation.turn_observer import CommittedTurn
from turnline_infra.local.agents import AgentLayer


class _Turn(Protocol):
    @property
    def record(self) -> TurnRecord: ...

    @property
    def entry(self) -> TranscriptEntry: ...


_FILE_LINK = re.compile(r"\S*/console#\S+\?file=\w+")


@dataclass(frozen=True)
class TurnChange:
    turn: int
    """The recorded turn's sequence number. A turn that is not in the recording uses the preceding turn's."""
    input_text: str
    differences: dict[str, tuple[str, str]]
    """The (recorded, replayed) values, by the name of each aspect that differs."""


def replay_recording(
    source: CompiledAgent | AgentLayer, recording: Recording, model: str | LanguageModel = "builtin"
) -> list[TurnChange]:
    changes = []
    turn_number = recording.turns[0].entry.sequence
    with open_harness(source, recording.setup, recording.setup.channels[0], model) as harness:
        for move in recording.steps:
            turn_number = move.turns[0].entry.sequence if move.turns else turn_number
            input_text = next(
                (turn.entry.text or turn.record.title.partition(":")[0] for turn in move.turns), "A timer"
            )
            try:
                differences = dict(_compare_turns(harness.agent, move.turns, _replay_step(harness, move.step)))
            except StepExecutionError as error:
                changes.append(TurnChange(turn_number, input_text, {"status": ("played", str(error))}))
                break
            if differences:
                changes.append(TurnChange(turn_number, input_text, differences))
    return changes


def _replay_step(harness: EvaluationHarness, step: Step) -> list[CommittedTurn]:
    """Run `step`. If it taps a chip that is no longer offered, send the chip's label as text."""
    try:
        return harness.run_step(step)
    except StepExecutionError:
        if not step.tap:
            raise
        return harness.run_step(step.model_copy(update={"tap": None, "say": step.tap}))


def _compare_turns(
    agent: Agent, recorded_turns: Sequence[_Turn], replayed_turns: Sequence[_Turn]
) -> Iterator[tuple[str, tuple[str, str]]]:
    recorded, replayed = _summarise_turns(agent, recorded_turns), _summarise_turns(agent, replayed_turns)
    # A model's wording varies between runs, so it is not compared.
    both_used_model = all(
        any(turn.record.cost.model_calls for turn in turns) for turns in (recorded_turns, replayed_turns)
    )
    for name in recorded:
        if recorded[name] != replayed[name] and not (
            both_used_model and name in ("reply", "chips") and recorded["reply"] and replayed["reply"]
        ):
            yield name, (recorded[name] or NONE, replayed[name] or NONE)


def _summarise_turns(agent: Agent, turns: Sequence[_Turn]) -> dict[str, str]:
    """Return the comparable aspects of `turns`. Chips that offer times are omitted: they depend on other bookings."""
    turns = [turn for turn in turns if turn.entry.kind != "timer" or turn.record.status != "stopped"]
    records = [turn.record for turn in turns]
    sent_messages = [message for turn in turns if turn.record.sent for message in turn.entry.reply]
    chip_messages = [
        message
        for turn in turns
        if not is_offering_times(agent, turn.record)
        for message in turn.entry.reply
        if message in sent_messages
    ]
    actions = [action for record in records for action in record.actions]
    flow = records[-1].flow if records else None
    values = sorted(flow.values.items()) if flow else []
    return {
        "status": "failed" if any(record.status == "failed" for record in records) else "",
        "playbook": ", ".join(record.playbook.name for record in records if record.playbook),
        "step": flow.step if flow else "",
        "values": _FILE_LINK.sub("(its photo)", ", ".join(f"{k}: {v}" for k, v in values if k != "booking")),
        "actions": ", ".join(a.name + (f" (refused by {a.refused_by})" if a.refused_by else "") for a in actions),
        "policies": ", ".join(policy.name for record in records for policy in record.policies if policy.name != "test"),
        "outcomes": ", ".join(outcome for record in records for outcome in record.outcomes),
        "reply": CALENDAR_LINK.sub("(its calendar link)", "\n".join(message.text for message in sent_messages)),
        "chips": " ".join(f"[{chip.label}]" for message in chip_messages for chip in message.chips),
    }
