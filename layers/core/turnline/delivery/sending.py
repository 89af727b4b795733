"""Sends a turn's messages, in order."""

from datetime import datetime

from turnline.conversation.chip_payloads import AnswerPayload, parse_payload
from turnline.conversation.outbox import Event, Receipt, Send
from turnline.conversation.person import Consent
from turnline.conversation.send_results import Outcome
from turnline.conversation.snapshot import Question
from turnline.delivery.leases import claim_tasks, enqueue_release, wait_for_lease_expiry
from turnline.delivery.send_state import (
    INLINE_RETRY_SECONDS,
    apply_send_result,
    check_report_timeout,
    find_sms_fallback_route,
    withhold_send,
)
from turnline.errors import Transient
from turnline.providers.adapters import load_adapter
from turnline.providers.credentials import MissingCredentialsError
from turnline.providers.outbound import OutgoingMessage, ProviderRequestError, send_request
from turnline.runtime import Runtime
from turnline.store.conversations import read_person_and_snapshot
from turnline.store.outbox import Outbox
from turnline.store.table import Store

_UNSENT_STATES = ("pending", "sending", "waiting")


def send_messages(runtime: Runtime, outbox: Outbox, now: datetime, *, is_new_commit: bool) -> None:
    for path, _ in outbox.list_sends():
        check_report_timeout(runtime, outbox, path, now)
    while unsent := [
        (path, send) for path, send in outbox.list_sends() if outbox.get_progress(path).state in _UNSENT_STATES
    ]:
        path, send = unsent[0]
        progress = outbox.get_progress(path)
        if outbox.is_leased_to_another(path):
            if wait_for_lease_expiry(runtime.clock, outbox, path):
                apply_send_result(
                    runtime, outbox, path, Outcome(kind="unknown", error="The send was cut short."), progress
                )
        elif (due := progress.due or send.not_before) and due > now:
            return  # A ResumeTimer is scheduled, and later sends must stay in order.
        else:
            if progress.tries and not progress.due:
                runtime.clock.sleep(INLINE_RETRY_SECONDS[progress.tries - 1])
            if not is_new_commit and (reason := _get_withhold_reason(runtime.store, outbox.receipt, send)):
                withhold_send(outbox, path, reason)
            else:
                _attempt_send(runtime, outbox, path, send)
        is_new_commit = False  # Consent may change during any wait, so later iterations recheck it.


def _attempt_send(runtime: Runtime, outbox: Outbox, path: str, send: Send) -> None:
    receipt, provider = outbox.receipt, load_adapter(send.route.provider)
    ttl_seconds = int((send.expires - runtime.clock.now()).total_seconds()) if send.expires else None
    claim_id = None
    try:
        if ttl_seconds is not None and ttl_seconds < 1:
            raise ProviderRequestError(Outcome(kind="failed", error="It could not be sent in time."))
        request = provider.build_request(
            runtime,
            OutgoingMessage(
                receipt.agent, send, receipt.turn, path, ttl_seconds, find_sms_fallback_route(runtime, receipt, send)
            ),
        )
        if not (claim_id := claim_tasks(runtime, outbox, [path])):
            return
        outcome = provider.parse_response(runtime, send.route, *send_request(runtime, request))
    except MissingCredentialsError as error:
        outcome = Outcome(kind="misconfigured", error=str(error))
    except ProviderRequestError as error:
        outcome = error.outcome
        # Only the courier that holds the claim may replace a send, because another may be sending its content.
        if outcome.content_error and not (claim_id := claim_tasks(runtime, outbox, [path])):
            return
    if (content := send.rendered.content) and outcome.content_error == "template_missing":
        runtime.store.content_id_cache.pop(content.digest, None)
        if not outbox.get_progress(path).tries:  # The next attempt recreates the template.
            outcome = Outcome(kind="retry", error=outcome.error)
    try:
        apply_send_result(runtime, outbox, path, outcome, outbox.get_progress(path))
    except Transient:
        if claim_id and (
            outcome.kind == "retry" or outcome.again_after or outcome.content_error
        ):  # It was not accepted.
            enqueue_release(runtime, outbox, claim_id)
        raise


def _get_withhold_reason(store: Store, receipt: Receipt, send: Send) -> str | None:
    """Return the reason to withhold `send` because state changed after the commit, or None."""
    person, snapshot = read_person_and_snapshot(store, receipt.person_id, receipt.agent)
    if send.despite_opt_out:
        has_opted_in = person is not None and person.consent is not Consent.WITHDRAWN
        return "The person has opted back in." if has_opted_in and _has_opt_out_event(receipt) else None
    if not person:
        return "The person has been erased."
    if person.consent is Consent.WITHDRAWN:
        return "The person has opted out."
    if snapshot and snapshot.sequence > receipt.sequence and _is_question_superseded(snapshot.dialogue.question, send):
        return "A newer question has been asked, and a typed answer to this one would be taken for that."
    return None


def _has_opt_out_event(receipt: Receipt) -> bool:
    """Return whether the turn of `receipt` withdrew consent, which distinguishes its reply from a HELP reply."""
    return any(isinstance(task, Event) and task.name == "Opted Out" for task in receipt.outbox)


def _is_question_superseded(question: Question | None, send: Send) -> bool:
    payloads = [parse_payload(chip.payload) for chip in send.written.chips] if send.written else []
    question_ids = {payload.question for payload in payloads if isinstance(payload, AnswerPayload)}
    return bool(question_ids and question and question.chips and question.id not in question_ids)
