"""Smoke tests of a deployed agent: one real model call, and one real message per channel.

Each runs as a normal turn, so it uses the functions' roles and secrets and not the caller's credentials.
"""

from collections.abc import Callable
from typing import NamedTuple

from turnline.conversation.inputs import Input, Route, Text
from turnline.conversation.outbox import Receipt
from turnline.deciders.builtin import decider as builtin
from turnline.deciders.models.model_spec import DEFAULT_MODEL
from turnline.definition.agent import Agent
from turnline.ids import generate_id
from turnline.providers.routes import resolve_route
from turnline.queue import enqueue_jobs
from turnline.runtime import Runtime
from turnline.store.outbox import TaskProgress, read_outboxes
from turnline.store.receipts import read_receipt
from turnline.store.records import read_turn
from turnline.store.transcripts import read_entry

QUESTION = "Before I decide anything, what sorts of things could you help me with, and what could you not?"
"""No deterministic rule matches this text, so the turn calls the model."""
_DELIVERED_STATES = ("delivered", "read")
_UNDELIVERED_STATES = ("failed", "replaced", "withheld")

WaitUntil = Callable[[Callable[[], object]], object]
"""Blocks until its predicate is true or its timeout expires."""


class TrialResult(NamedTuple):
    passed: bool
    detail: str


_NO_TURN = TrialResult(False, "No turn was committed in time. `turnline health` may say why.")


def try_model(runtime: Runtime, agent: Agent, wait_until: WaitUntil) -> TrialResult:
    """Test `agent`'s model with one turn in a new test conversation, which sends no messages."""
    if (model := agent.model or DEFAULT_MODEL) == "builtin":
        return TrialResult(True, "The agent uses the built-in decider, so there is no model to try.")
    if not (
        receipt := _run_turn(
            runtime, agent, resolve_route(agent, "web", f"trial:{generate_id()}"), QUESTION, wait_until, test=True
        )
    ):
        return _NO_TURN
    if not (record := read_turn(runtime.store, receipt.turn)):
        entry = read_entry(runtime.store, receipt.anchor, receipt.sequence)
        answered = bool(entry and any(message.by == "agent" for message in entry.reply))
        return TrialResult(answered, f"{model} answered." if answered else f"{model} gave no answer.")
    if record.status != "completed" or record.decider in (None, builtin.NAME):
        causes = [*record.warnings, *(policy.reason for policy in record.policies if policy.name != "test")]
        return TrialResult(False, " ".join([f"{model} gave no usable answer.", *causes]))
    reply = " ".join(message.text for message in record.reply)
    return TrialResult(
        True, f'{record.decider} answered in {record.ms / 1000:.1f} s, for ${record.cost.usd:.5f}: "{reply}"'
    )


def try_channel(runtime: Runtime, agent: Agent, route: Route, wait_until: WaitUntil) -> TrialResult:
    """Test delivery on `route` with an inbound HELP, which is answered at any hour and changes no dialogue state."""
    if not (receipt := _run_turn(runtime, agent, route, "HELP", wait_until, test=False)):
        return _NO_TURN

    def read_send_progress() -> TaskProgress | None:
        (outbox,) = read_outboxes(runtime.store, [receipt.turn])
        return next((outbox.get_progress(path) for path, _ in outbox.list_sends()), None)

    wait_until(
        lambda: not (current := read_send_progress()) or current.state in (*_DELIVERED_STATES, *_UNDELIVERED_STATES)
    )
    if not (final_progress := read_send_progress()):
        return TrialResult(False, "The turn sent nothing. The console shows why.")
    if final_progress.state in _DELIVERED_STATES:
        return TrialResult(True, f"{route.provider} took the message and reported it delivered.")
    if final_progress.state in ("accepted", "sent", "overdue"):
        cause = "Check that the phone is on, and the webhook's address and secret."
        return TrialResult(False, f"{route.provider} took the message, but has not reported it delivered. {cause}")
    fallback_note = " An SMS went in its place." if final_progress.state == "replaced" else ""
    return TrialResult(False, (final_progress.error or f"The message is still {final_progress.state}.") + fallback_note)


def _run_turn(
    runtime: Runtime, agent: Agent, route: Route, text: str, wait_until: WaitUntil, *, test: bool
) -> Receipt | None:
    turn_input = Input(
        agent=agent.id,
        id=generate_id(),
        route=route,
        content=Text(text=text),
        stamp=runtime.clock.get_timestamp(),
        test=test,
    )
    enqueue_jobs(runtime, [turn_input])
    wait_until(lambda: read_receipt(runtime.store, turn_input.turn_id))
    return read_receipt(runtime.store, turn_input.turn_id)
