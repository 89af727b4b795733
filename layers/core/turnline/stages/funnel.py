"""The funnel counters of a turn: the Flow steps that the person reached and passed."""

from datetime import timedelta

from turnline.conversation.snapshot import Dialogue, Snapshot
from turnline.conversation.trace import TurnRecord
from turnline.conversation.turn import Turn
from turnline.definition.agent import Agent
from turnline.definition.steps import QuestionStep, get_step_id
from turnline.runtime import Runtime
from turnline.stages.turn_record import load_flow_state

DEDUPLICATION_PERIOD = timedelta(days=14)
"""After reaching a step, a person is not counted at it again for this long. It is the overview's default period."""


def count_funnel_steps(
    runtime: Runtime, turn: Turn, agent: Agent, record: TurnRecord, snapshot: Snapshot
) -> tuple[Snapshot, dict[str, float]]:
    """Return `snapshot` with its updated `funnel_marks`, and the increments of the metrics that it had not marked."""
    if turn.test:
        return snapshot, {}
    marks = {metric: at for metric, at in snapshot.funnel_marks.items() if turn.now - at < DEDUPLICATION_PERIOD}
    new_metrics = [metric for metric in _list_metrics(runtime, turn, agent, record) if metric not in marks]
    for metric in new_metrics:
        # A "passed" mark expires with the "reached" mark of its step, so that the next visit counts both.
        marks[metric] = marks.get(f"reached:{metric.partition(':')[2]}", turn.now)
    return snapshot.model_copy(update={"funnel_marks": marks}), dict.fromkeys(new_metrics, 1)


def _list_metrics(runtime: Runtime, turn: Turn, agent: Agent, record: TurnRecord) -> list[str]:
    before = _get_current_steps(runtime, agent, turn.snapshot.dialogue)
    after = _get_current_steps(runtime, agent, turn.current_dialogue)
    abandoned = {(step.playbook, step.step) for step in record.flow_steps if step.did == "abandoned"}
    advanced = {step.playbook for step in record.flow_steps}
    next_steps = {run_id: step for run_id, _, step in after}
    return [f"reached:{name}:{step}" for _, name, step in sorted(after - before)] + [
        f"passed:{name}:{step}"
        for run_id, name, step in sorted(before - after)
        if name in advanced
        and (name, step) not in abandoned
        and not _is_earlier_step(agent, name, next_steps.get(run_id), step)
    ]


def _get_current_steps(runtime: Runtime, agent: Agent, dialogue: Dialogue) -> set[tuple[str, str, str]]:
    """Return the run id, Playbook name and current step of each Flow in `dialogue`."""
    return {(run.id, (state := load_flow_state(runtime, agent, run)).playbook, state.step) for run in dialogue.flows}


def _is_earlier_step(agent: Agent, playbook_name: str, step_id: str | None, other_step_id: str) -> bool:
    """Return whether `step_id` precedes `other_step_id` in the Flow of `playbook_name`."""
    steps = (step for each in agent.playbooks.values() if each.name == playbook_name for step in each.flow)
    ids = [get_step_id(step) for step in steps if isinstance(step, QuestionStep)]
    return other_step_id in ids and step_id in ids[: ids.index(other_step_id)]
