"""The send state machine. A late or duplicate status report never moves a send to an earlier state."""

from datetime import datetime, timedelta
from typing import get_args

from turnline.agents import UnknownAgentError
from turnline.clock import Clock
from turnline.conversation.inputs import ConsentSignal, Input, Route
from turnline.conversation.outbox import Notification, Receipt, Send, Timer
from turnline.conversation.person import Consent
from turnline.conversation.reply import Message
from turnline.conversation.send_results import Outcome
from turnline.delivery.timers import schedule_job
from turnline.ids import compute_digest
from turnline.providers.registry import get_provider
from turnline.providers.rendering import render_sends
from turnline.providers.routes import NoRouteError, resolve_route
from turnline.queue import COURIER_TIMEOUT_SECONDS, ResumeOutboxJob
from turnline.runtime import Runtime
from turnline.store.conversations import read_person, read_person_and_snapshot
from turnline.store.outbox import Outbox, ResumeTimer, TaskProgress, TaskState, Work
from turnline.store.table import Store

INLINE_RETRY_SECONDS = (0.25, 1.0)
"""Delays before the retries that block the conversation."""
SCHEDULED_RETRY_DELAYS = tuple(timedelta(minutes=minutes) for minutes in (1, 2, 4, 8, 16, 32))
STATUS_REPORT_TIMEOUT = timedelta(minutes=10)
MAX_RESENDS = 3
"""Each resend is a follow-up task of the previous one, and a provider reference limits the path's depth."""

_STATE_RANKS = {state: rank for rank, state in enumerate(get_args(TaskState))}


def apply_send_result(
    runtime: Runtime, outbox: Outbox, path: str, outcome: Outcome, attempt: TaskProgress | None = None
) -> None:
    """Store `outcome` and its follow-up tasks. "retry" and "unknown" apply only while the progress is `attempt`."""
    send = dict(outbox.list_sends())[path]
    while outcome.kind not in ("retry", "unknown") or outbox.get_progress(path) == attempt:
        if not (after := _compute_transition(runtime, outbox, path, send, outcome)):
            return
        if attempt and attempt != (before := outbox.get_progress(path)) and after.then != before.then:
            # Another courier took over and may have deleted the queue message, so nothing else would resume `after`.
            due, receipt = runtime.clock.now() + timedelta(seconds=COURIER_TIMEOUT_SECONDS), outbox.receipt
            schedule_job(runtime, due, ResumeOutboxJob(agent=receipt.agent, turn=receipt.turn, due=due))
        if outbox.try_update_progress({path: after}):
            if after.state == "failed" or outcome.kind == "misconfigured":
                _log_failure(runtime, outbox.receipt, after.error)
            return


def withhold_send(outbox: Outbox, path: str, reason: str) -> None:
    outbox.try_update_progress({path: _set_state(outbox.get_progress(path), "withheld", reason)})


def check_report_timeout(runtime: Runtime, outbox: Outbox, path: str, now: datetime) -> None:
    before = outbox.get_progress(path)
    if before.state == "unknown" and before.due and before.due <= now:
        text = f"A message may not have been sent. {before.error}"
        notification = _build_notification(runtime, outbox.receipt, path, "send_unknown", text)
        if outbox.try_update_progress({path: _set_state(before, "unconfirmed", before.error, notification)}):
            _log_failure(runtime, outbox.receipt, before.error)


def find_sms_fallback_route(runtime: Runtime, receipt: Receipt, send: Send) -> Route | None:
    """Return the SMS fallback route of `send`, or None if it is not an RCS send or the agent has no such route."""
    if send.route.channel != "rcs":
        return None
    try:
        agent = runtime.agents.load_agent(receipt.agent)
        location = _read_location(runtime.store, receipt) if any(entry.number for entry in agent.locations) else None
        return resolve_route(agent, "sms", send.route.address, location)
    except (NoRouteError, UnknownAgentError):
        return None


def _compute_transition(
    runtime: Runtime, outbox: Outbox, path: str, send: Send, outcome: Outcome
) -> TaskProgress | None:
    before, receipt = outbox.get_progress(path), outbox.receipt
    kind, error = outcome.kind, outcome.error
    if kind == "unknown" and not get_provider(send.route.provider).deduplicates_sends:
        # Keep the claim id: its courier may still confirm that it holds the claim, or release it as unused.
        unknown = _schedule_recheck(runtime.clock, before, "unknown", error, STATUS_REPORT_TIMEOUT)
        return unknown.model_copy(update={"claim": before.claim})
    if before.may_have_arrived and (kind == "misconfigured" or outcome.is_forbidden):
        kind, error = "failed", f"{error} An earlier attempt may have arrived, so it was not sent by SMS."
    if kind in ("retry", "unknown"):
        may_have_arrived = before.may_have_arrived or kind == "unknown"
        retried = before.model_copy(update={"tries": before.tries + 1, "may_have_arrived": may_have_arrived})
        if before.tries < len(INLINE_RETRY_SECONDS):
            return _set_state(retried, "waiting", error)
        if (delay_index := before.tries - len(INLINE_RETRY_SECONDS)) < len(SCHEDULED_RETRY_DELAYS):
            return _schedule_recheck(runtime.clock, retried, "waiting", error, SCHEDULED_RETRY_DELAYS[delay_index])
        kind, error = "failed", f"{error} It was tried {retried.tries} times."
    is_in_flight = _STATE_RANKS[before.state] < _STATE_RANKS["overdue"]
    if is_in_flight and (due := _get_resend_time(runtime.clock, path, send, outcome)):
        # The resend is a separate task, so that a duplicate of this report is not applied to it.
        return _set_state(before, "replaced", error, send.model_copy(update={"not_before": due}), ResumeTimer(due=due))
    if is_in_flight and outcome.content_error and (content := send.rendered.content):
        runtime.store.content_id_cache.pop(content.digest, None)
        runtime.telemetry.warning("Rich content was rejected", agent=receipt.agent, turn=receipt.turn, cause=error)
        return _set_state(before, "replaced", error, *_build_text_replacement(runtime, receipt, send))
    fallback = find_sms_fallback_route(runtime, receipt, send) if kind in ("no_rcs", "misconfigured") else None
    state: TaskState = "failed" if kind in ("no_rcs", "misconfigured", "opted_out") else kind
    if fallback:
        state = "replaced"
    if outcome.is_sent_as_sms and send.route.channel == "rcs":
        before = before.model_copy(update={"is_sent_as_sms": True})
    if outcome.message_id and not before.message_id:
        before = before.model_copy(update={"message_id": outcome.message_id})
        if _STATE_RANKS[state] <= _STATE_RANKS[before.state]:  # A status report preceded the send's response.
            return before
    if _STATE_RANKS[state] <= _STATE_RANKS[before.state]:
        return None
    if state == "accepted":
        before = before.model_copy(update={"stamp": runtime.clock.get_timestamp()})
    follow_ups: list[Work] = [*_build_sms_fallback(runtime, receipt, send, fallback)] if fallback else []
    if kind == "opted_out":
        follow_ups += _build_opt_out_timers(runtime, receipt, path, send, before)
    # A provider that blocks the confirmation of an opt-out has sent its own.
    if state in ("failed", "overdue") and not (kind == "opted_out" and send.despite_opt_out):
        follow_ups.append(
            _build_notification(runtime, receipt, path, "send_failed", f"A message was not delivered. {error}")
        )
    elif kind == "misconfigured":
        text = f"RCS failed, so SMS is tried instead. {error}"
        follow_ups.append(_build_notification(runtime, receipt, path, "send_failed", text))
    return _set_state(before, state, error, *follow_ups)


def _get_resend_time(clock: Clock, path: str, send: Send, outcome: Outcome) -> datetime | None:
    if not outcome.again_after or (resend_count := path.count("-")) >= MAX_RESENDS:
        return None
    due = clock.now() + timedelta(seconds=outcome.again_after * 3**resend_count)
    return None if send.expires and due >= send.expires else due


def _set_state(before: TaskProgress, state: TaskState, error: str | None, *follow_ups: Work) -> TaskProgress:
    then = (*before.then, *follow_ups)
    return before.model_copy(update={"state": state, "claim": None, "due": None, "error": error, "then": then})


def _schedule_recheck(
    clock: Clock, before: TaskProgress, state: TaskState, error: str | None, delay: timedelta
) -> TaskProgress:
    due = clock.now() + delay
    return _set_state(before, state, error, ResumeTimer(due=due)).model_copy(update={"due": due})


def _build_text_replacement(runtime: Runtime, receipt: Receipt, send: Send) -> list[Send]:
    """Return the sends that carry the rejected content of `send` as text, on the same route."""
    render_text = get_provider(send.route.provider).channels[send.route.channel].render_text
    assert render_text
    parts = render_text(send.written, runtime.agents.load_agent(receipt.agent, send.language)) if send.written else []
    return [send.model_copy(update={"rendered": rendered, "written": written}) for rendered, written in parts]


def _build_sms_fallback(runtime: Runtime, receipt: Receipt, send: Send, route: Route) -> list[Send]:
    messages = [send.written] if send.written else []
    overrides: dict[str, object] = {"despite_opt_out": send.despite_opt_out, "expires": send.expires}
    if get_provider(send.route.provider).sms_fallback_reuses_text and not send.rendered.content:
        messages = [Message(text=send.rendered.text)]  # `written` holds only the chips.
        overrides["written"] = send.written
    agent = runtime.agents.load_agent(receipt.agent, send.language)
    return [sms.model_copy(update=overrides) for sms in render_sends(messages, route, agent, window_open=True)]


def _build_opt_out_timers(
    runtime: Runtime, receipt: Receipt, path: str, send: Send, attempt: TaskProgress
) -> list[Timer]:
    """Return a timer that records the opt-out, unless it is already recorded. Its input is dated by `attempt`."""
    person = read_person(runtime.store, receipt.person_id)
    if not person or person.consent is Consent.WITHDRAWN:
        return []
    source = "The provider refused a message because they had opted out"
    scope = get_provider(send.route.provider).opt_out_scope
    signal = ConsentSignal(granted=False, how=source, scope=scope, changed_at=attempt.at)
    received = Input(
        agent=receipt.agent,
        id=compute_digest(receipt.turn, path),
        route=send.route,
        content=signal,
        stamp=attempt.stamp or runtime.clock.get_timestamp(),
    )
    return [Timer(due=runtime.clock.now(), input=received)]


def _read_location(store: Store, receipt: Receipt) -> str | None:
    _, snapshot = read_person_and_snapshot(store, receipt.person_id, receipt.agent)
    return snapshot.dialogue.location if snapshot else None


def _build_notification(runtime: Runtime, receipt: Receipt, path: str, kind: str, text: str) -> Notification:
    return Notification(
        id=compute_digest(receipt.turn, path, kind, text),
        agent=receipt.agent,
        anchor=receipt.anchor,
        at=runtime.clock.now(),
        kind=kind,
        text=text,
        # Campaign lists usually include landlines, so a campaign's failures do not page staff.
        needs_human=receipt.campaign is None,
        location=_read_location(runtime.store, receipt),
    )


def _log_failure(runtime: Runtime, receipt: Receipt, error: str | None) -> None:
    runtime.telemetry.warning("A send failed", agent=receipt.agent, turn=receipt.turn, cause=error)
    runtime.telemetry.count("FailedSends")
