"""The commit claims the outbox tasks that are safe to repeat, and no send is lost or repeated because of that."""

from datetime import timedelta

import pytest

from support.conversations import list_notification_kinds
from support.outbox import list_received_texts
from support.providers import Phone
from support.reference import REFERENCE, create_known_person
from turnline_infra.local.clients import Refused

TEXTS = [text for text, _ in REFERENCE]


def record_operations(stack, phone, text):
    operations = []

    def record_call(call, proceed):
        operations.extend([] if call.service == "lambda" else [call.operation])
        return proceed()

    with stack.intercept(record_call):
        phone.say(text)
    return operations


def create_after_commit_hook(action):
    """Return an interceptor that calls `action` once, between an execution's end and the courier's next step."""
    pending_actions = [action]

    def intercept_call(call, proceed):
        response = proceed()
        if call.operation == "start_sync_execution" and pending_actions:
            pending_actions.pop()()
        return response

    return intercept_call


def drop_response():
    raise Refused("InternalServerError", "")


def start_booking(stack, provider):
    phone = Phone(stack, provider)
    create_known_person(stack.runtime, phone.number)
    for text in TEXTS[:2]:
        phone.say(text)
    return phone


@pytest.mark.parametrize(("provider", "expected_update_count"), [("rbm", 2), ("twilio", 3), ("whatsapp", 3)])
def test_the_requests_of_a_plain_turn(stack, provider, expected_update_count):
    """The updates are the send's result, the counters and, unless the provider deduplicates, the send's claim."""
    phone = Phone(stack, provider)
    phone.say("hello")
    phone.say("hi")

    assert record_operations(stack, phone, "thanks") == [
        "send_message_batch",
        "start_sync_execution",
        "batch_get_item",
        "transact_write_items",
        *["update_item"] * expected_update_count,
    ]


@pytest.mark.parametrize("provider", ["rbm", "twilio", "whatsapp"])
def test_a_booking_is_confirmed_and_announced_once_if_the_commits_result_is_lost(stack, provider):
    phone = start_booking(stack, provider)
    phone.say(TEXTS[2])

    with stack.intercept(create_after_commit_hook(drop_response)):
        phone.say("yes")

    assert sum("You're booked" in text for text in list_received_texts(stack)) == 1
    assert list_notification_kinds(stack) == ["booked"]
    assert [event["detail-type"] for event in stack.aws.bus.events] == ["Outcome Recorded"]


def test_an_old_claim_is_renewed_before_the_send(stack):
    phone = Phone(stack, "rbm")
    phone.say("hello")

    with stack.intercept(create_after_commit_hook(lambda: stack.clock.advance(timedelta(seconds=5)))):
        operations = record_operations(stack, phone, "thanks")

    assert operations.count("update_item") == 3
    assert len(list_received_texts(stack)) == 2


def test_a_yes_written_between_the_commit_and_the_send_books_nothing(stack):
    phone = start_booking(stack, "rbm")

    with stack.intercept(create_after_commit_hook(lambda: phone.message("yes").to(stack, drain=False))):
        phone.say(TEXTS[2])

    assert [text for text in list_received_texts(stack) if "Book Tuesday" in text][1:]
    assert list_notification_kinds(stack) == []
