"""A send that no provider took is sent, whichever DynamoDB responses are lost."""

from datetime import timedelta
from functools import partial

import pytest

from support.conversations import list_notification_kinds
from support.outbox import (
    CHANNELS,
    THROTTLED_RESPONSES,
    advance_time,
    commit_and_deliver,
    commit_receipt,
    list_received_texts,
    list_send_states,
    make_non_send_tasks,
)
from support.runtimes import replace_dependencies
from turnline import delivery
from turnline.conversation.send_results import Outcome
from turnline.delivery.leases import LEASE_SECONDS, claim_tasks
from turnline.delivery.send_state import apply_send_result
from turnline.errors import Transient
from turnline.http_client import HttpClient
from turnline.store.outbox import read_outboxes
from turnline_infra.local.clients import Refused


def drop_first_write_response(*, start_outage=False, after_write=lambda: None):
    """Return an interceptor that applies the first update and fails it. `start_outage` fails DynamoDB from then on."""
    lost_calls = []

    def intercept_call(call, proceed):
        if start_outage and lost_calls and call.service == "dynamodb":
            raise Refused("InternalServerError", "")
        response = proceed()
        if call.operation == "update_item" and not lost_calls:
            lost_calls.append(call)
            after_write()
            raise Refused("InternalServerError", "")
        return response

    return intercept_call


@pytest.mark.parametrize("provider", CHANNELS)
def test_a_courier_recognises_its_claim_on_a_send_after_a_lost_response(stack, provider):
    receipt = commit_receipt(stack, provider, "one", "two")

    with stack.intercept(drop_first_write_response()):
        delivery.process_outbox(stack.runtime, receipt, is_new_commit=True)

    assert (list_received_texts(stack), list_send_states(stack.runtime, receipt)) == (
        ["one", "two"],
        ["accepted", "accepted"],
    )


def test_a_courier_recognises_its_claim_on_alerts_and_events_after_a_lost_response(stack):
    receipt, start_time = commit_receipt(stack, "twilio", more=make_non_send_tasks(stack)), stack.clock.now()

    with stack.intercept(drop_first_write_response()):
        delivery.process_outbox(stack.runtime, receipt, is_new_commit=True)

    assert (list_notification_kinds(stack), len(stack.events)) == (["handoff"], 1)
    assert stack.clock.now() - start_time < timedelta(seconds=LEASE_SECONDS)


def test_the_fallback_of_a_late_result_is_sent_although_its_courier_fails(stack):
    receipt, read_outbox = commit_receipt(stack, "rbm", "one"), partial(read_outboxes, stack.runtime.store)
    [slow_outbox] = read_outbox([receipt.turn])
    assert claim_tasks(stack.runtime, slow_outbox, ["0"])
    [other_outbox] = read_outbox([receipt.turn])
    apply_send_result(stack.runtime, other_outbox, "0", Outcome(kind="failed", error="Google 400."))
    delivery.process_outbox(stack.runtime, receipt, is_new_commit=False)

    apply_send_result(stack.runtime, slow_outbox, "0", Outcome(kind="no_rcs"), slow_outbox.get_progress("0"))
    advance_time(stack, minutes=3)

    assert (list_received_texts(stack), list_send_states(stack.runtime, receipt)) == (["one"], ["replaced", "accepted"])


@pytest.mark.parametrize("provider", CHANNELS)
def test_a_claim_that_another_courier_expired_before_the_read_back_is_sent_once(stack, provider):
    receipt = commit_receipt(stack, provider, "one")

    with stack.intercept(
        drop_first_write_response(
            after_write=lambda: delivery.process_outbox(stack.runtime, receipt, is_new_commit=False)
        )
    ):
        try:
            delivery.process_outbox(stack.runtime, receipt, is_new_commit=True)
        except Transient:
            assert provider == "rbm"  # The other courier repeated the send under a claim of its own.
    advance_time(stack, minutes=15)

    assert (list_received_texts(stack), list_send_states(stack.runtime, receipt), list_notification_kinds(stack)) == (
        ["one"],
        ["accepted"],
        [],
    )


@pytest.mark.parametrize("provider", CHANNELS)
@pytest.mark.parametrize("is_redelivered_first", [False, True])
def test_a_claim_that_cannot_be_read_back_is_released_through_the_queue(stack, provider, is_redelivered_first):
    receipt = commit_receipt(stack, provider, "one", more=make_non_send_tasks(stack))
    with stack.intercept(drop_first_write_response(start_outage=True)), pytest.raises(Transient):
        delivery.process_outbox(stack.runtime, receipt, is_new_commit=True)
    assert list_received_texts(stack) == []

    if is_redelivered_first:
        delivery.process_outbox(stack.runtime, receipt, is_new_commit=False)
    advance_time(stack, minutes=15)

    assert (list_received_texts(stack), list_send_states(stack.runtime, receipt), list_notification_kinds(stack)) == (
        ["one"],
        ["accepted"],
        ["handoff"],
    )


@pytest.mark.parametrize("provider", ["twilio", "whatsapp"])
@pytest.mark.parametrize("is_rate_limited", [False, True])
def test_a_send_whose_outcome_cannot_be_stored_is_repeated_only_if_it_was_refused(stack, provider, is_rate_limited):
    stack.providers.fail(provider, THROTTLED_RESPONSES[provider], times=int(is_rate_limited))
    receipt, writes = commit_receipt(stack, provider, "one"), []

    def fail_second_write(call, proceed):
        if call.operation == "update_item":
            writes.append(call)
            if len(writes) == 2:
                raise Refused("InternalServerError", "")
        return proceed()

    with stack.intercept(fail_second_write), pytest.raises(Transient):
        delivery.process_outbox(stack.runtime, receipt, is_new_commit=True)
    stack.drain()
    delivery.process_outbox(stack.runtime, receipt, is_new_commit=False)

    assert (list_received_texts(stack), list_send_states(stack.runtime, receipt)) == (
        ["one"],
        ["accepted" if is_rate_limited else "unknown"],
    )


def test_a_failed_tls_handshake_is_retried_and_is_not_unknown(stack):
    working_client = stack.runtime.http
    replace_dependencies(stack, http=HttpClient(stack.clock, stack.providers.url.replace("http:", "https:")))
    receipt = commit_and_deliver(stack, "twilio", "one")
    replace_dependencies(stack, http=working_client)
    assert list_send_states(stack.runtime, receipt) == ["waiting"]

    advance_time(stack, minutes=2)

    assert (list_received_texts(stack), list_send_states(stack.runtime, receipt)) == (["one"], ["accepted"])
