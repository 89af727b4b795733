"""Builds an evaluation file from a recording: expectations match what happened, and personal data is replaced."""

import re
from collections.abc import Sequence
from datetime import UTC
from typing import Any

from turnline.base import FrozenModel
from turnline.console.evaluation.calendar_state import extract_slots
from turnline.console.evaluation.datetimes import format_evaluation_datetime
from turnline.console.evaluation.format import DEFAULT_PERSON_NAME, NONE
from turnline.console.evaluation.personal_data import pseudonymize_evaluation
from turnline.console.evaluation.recording import CALENDAR_LINK, Recording
from turnline.console.evaluation.step_builder import RecordedStep, RecordedTurn
from turnline.console.evaluation.yaml_writer import dump_yaml
from turnline.definition.agent import Agent
from turnline.runtime import Runtime

_HEADER = """\
# Saved from a recorded conversation. It expects what the agent did then, so correct whatever was wrong.
# Personal details are replaced, and a word that is neither an everyday one nor in the agent's files is [redacted].
"""
_MODEL_HEADER = "# A model took part. Run it with one: turnline eval --model MODEL\n"


class SavedEvaluation(FrozenModel):
    file_name: str
    text: str
    redacted_words: tuple[str, ...]
    """The words that were redacted because they may be personal."""


def build_evaluation_file(
    runtime: Runtime, agent: Agent, recording: Recording, name: str | None = None, kept_words: Sequence[str] = ()
) -> SavedEvaluation:
    turns = recording.turns
    name = name or _derive_name(turns)
    data: dict[str, Any] = {"now": recording.setup.now}
    data |= recording.setup.model_dump(mode="json", exclude_defaults=True)
    person = data["people"][DEFAULT_PERSON_NAME]
    if (number := person.pop("number", "")).startswith("+1") and any(turn.has_policy("quiet_hours") for turn in turns):
        person["number"] = f"{number[:5]}5550100"  # Quiet hours depend on the area code.
    elif number == NONE:
        person["number"] = NONE
    if not person:
        del data["people"]
    data["steps"] = [_serialize_step(agent, recorded_step) for recorded_step in recording.steps]
    header = _HEADER
    if any(turn.record.cost.model_calls for turn in turns):
        header += _MODEL_HEADER
    data, redacted_words = pseudonymize_evaluation(runtime, data, agent, recording, kept_words)
    return SavedEvaluation(
        file_name=f"{to_file_stem(name)}.yaml",
        text=header + dump_yaml({"name": name} | data),
        redacted_words=tuple(redacted_words),
    )


def to_file_stem(name: str) -> str:
    return "_".join(re.findall("[a-z0-9]+", name.lower()))[:60] or "conversation"


def _derive_name(turns: Sequence[RecordedTurn]) -> str:
    outcomes = [outcome for turn in turns for outcome in turn.record.outcomes]
    playbooks = [turn.record.playbook.name for turn in turns if turn.record.playbook]
    name = ", ".join(dict.fromkeys(outcomes or playbooks[-1:])) or "A conversation"
    return name[0].upper() + name[1:200]


def _serialize_step(agent: Agent, recorded_step: RecordedStep) -> dict[str, Any]:
    step = recorded_step.step.model_dump(mode="json", exclude_defaults=True)
    for name, stub in step.get("integrations", {}).items():
        # Keep only declared outputs: no Flow reads other fields, and they may be personal.
        answer = stub.pop("answer", None)
        outputs = agent.capabilities.integrations[name].outputs
        if isinstance(answer, dict) and outputs:
            stub["answer"] = {output: answer[output] for output in outputs if output in answer}
    return step | ({"expect": _build_expectation(agent, recorded_step.turns)} if recorded_step.turns else {})


def _build_expectation(agent: Agent, turns: Sequence[RecordedTurn]) -> dict[str, Any]:
    records = [turn.record for turn in turns]
    last = records[-1]
    actions = [action for record in records for action in record.actions]
    messages = [message for turn in turns if turn.record.sent for message in turn.entry.reply]
    # Model output is nondeterministic, and an external calendar may return names that are not in the records.
    has_diary = (scheduling := agent.capabilities.scheduling) and scheduling.diary
    is_deterministic = not (has_diary or any(record.cost.model_calls for record in records))
    is_deterministic = is_deterministic and not any(CALENDAR_LINK.search(message.text) for message in messages)
    has_decision = last.playbook and last.input.kind in ("message", "tap") and last.status != "failed"
    values = last.flow.values if last.flow and has_decision else {}
    expected = {
        "playbook": last.playbook and has_decision and last.playbook.name,
        "step": has_decision and (last.flow.step if last.flow else NONE),
        "values": next(
            (
                {"time": format_evaluation_datetime(at, at.tzinfo or UTC), "representative": representative}
                for at, representative in extract_slots(values)
            ),
            None,
        ),
        "actions": _to_scalar_or_list([action.name for action in actions if not action.refused_by]),
        "refused": {action.name: action.refused_by for action in actions if action.refused_by},
        "policies": _to_scalar_or_list(
            [each.name for record in records for each in record.policies if each.name != "test"]
        ),
        "outcomes": _to_scalar_or_list([outcome for record in records for outcome in record.outcomes]),
        "reply": not messages and NONE,
        "reply_is": is_deterministic and last.status != "failed" and "\n".join(message.text for message in messages),
    }
    return {key: value for key, value in expected.items() if value} or {"status": "completed"}


def _to_scalar_or_list(names: list[str]) -> str | list[str]:
    names = list(dict.fromkeys(names))
    return names[0] if len(names) == 1 else names
