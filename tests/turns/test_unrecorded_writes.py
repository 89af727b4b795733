"""Staff hear of an external write whose attempt did not commit."""

import pytest
from botocore.exceptions import EndpointConnectionError

from support.conversations import inject_failure, list_notification_kinds
from turnline.conversation.inputs import Text
from turnline.conversation.turn import TurnResult
from turnline.delivery import courier
from turnline.errors import Transient
from turnline_infra.local.chat import Chat

WRITE = "A return was started"
CONNECTION_ERROR = EndpointConnectionError(endpoint_url="https://aws.test")


@pytest.fixture
def received(stack):
    chat = Chat(stack)
    chat.say("hello")
    return chat.input(Text(text="thanks"))


@pytest.fixture
def lose_attempt(monkeypatch):
    """A function that makes the next attempt at a turn write to an external system and then lose its commit."""
    execute_turn, results = courier._execute_turn, []
    monkeypatch.setattr(courier, "_execute_turn", lambda *args: results.pop() if results else execute_turn(*args))
    return lambda: results.append(TurnResult(status="conflict", external_writes=(WRITE,)))


@pytest.mark.parametrize("is_known_to_the_commit", [False, True])
def test_the_write_of_a_losing_delivery_is_reported_once(stack, received, lose_attempt, is_known_to_the_commit):
    if not is_known_to_the_commit:
        courier.process_job(stack.runtime, received)

    for _ in range(2):
        lose_attempt()
        courier.process_job(stack.runtime, received)
        stack.drain()

    assert list_notification_kinds(stack) == ["outside_system"]


@pytest.mark.parametrize("operation", ["publish", "send_message_batch"])
def test_the_alert_is_published_despite_a_failed_request(stack, received, lose_attempt, operation):
    courier.process_job(stack.runtime, received)
    lose_attempt()

    with inject_failure(stack, operation, CONNECTION_ERROR):
        courier.process_job(stack.runtime, received)
        stack.drain()

    assert len(stack.published) == 1


def test_the_write_is_reported_if_the_next_attempt_fails(stack, received, lose_attempt):
    lose_attempt()

    with inject_failure(stack, "start_sync_execution", CONNECTION_ERROR), pytest.raises(Transient):
        courier.process_job(stack.runtime, received)
    stack.drain()

    assert list_notification_kinds(stack) == ["outside_system"]
