"""How soon a failed message is retried, and what the log says about the failure."""

import threading

import pytest
from botocore.exceptions import ClientError

from support.console import Console
from support.providers import Phone
from support.runtimes import record_warnings
from turnline_functions import courier
from turnline_infra.blueprint.functions import COURIER
from turnline_infra.blueprint.queues import QUEUES
from turnline_infra.local.chat import Chat


def create_failure(operation, error):
    def intercept_call(call, proceed):
        if call.operation == operation:
            raise error
        return proceed()

    return intercept_call


def create_slow_execution(error=None):
    """Return an interceptor that delays the execution until the visibility timeout is set, and then raises `error`."""
    is_timeout_set = threading.Event()

    def intercept_call(call, proceed):
        if call.operation == "change_message_visibility":
            is_timeout_set.set()
        elif call.operation == "start_sync_execution":
            assert is_timeout_set.wait(10)
            if error:
                raise error
        return proceed()

    return intercept_call


def create_client_error(code):
    return ClientError({"Error": {"Code": code, "Message": "private text"}}, "Operation")


def get_visible_at(stack):
    [message] = stack.aws.queues["live"].messages
    return message.hidden_until


@pytest.fixture
def logged_causes(stack):
    return record_warnings(stack, "cause")


@pytest.fixture
def queued_message(stack):
    Phone(stack, "twilio").message("hello").to(stack, drain=False)


@pytest.mark.parametrize("queue", QUEUES)
def test_queues_follow_lambdas_guidance(queue):
    assert queue.visibility_timeout >= 6 * COURIER.timeout
    assert queue.max_receives >= 5


def test_a_failed_message_is_retried_after_a_second_and_the_code_is_logged(stack, queued_message, logged_causes):
    with stack.intercept(create_failure("start_sync_execution", create_client_error("AccessDeniedException"))):
        stack.poller.step()

    assert get_visible_at(stack) <= stack.clock.get_timestamp() + 1
    assert logged_causes == ["Step Functions: AccessDeniedException"]


def test_a_quick_turn_does_not_change_the_visibility_timeout(stack, logged_causes):
    with stack.intercept(create_failure("change_message_visibility", create_client_error("RequestThrottled"))):
        assert Chat(stack).say("hello").status == "completed"

    assert logged_causes == []


def test_a_timed_out_couriers_message_is_retried_just_after_the_function_timeout(stack, queued_message, monkeypatch):
    monkeypatch.setattr(courier, "SLOW_JOB_SECONDS", 0)
    started_at = stack.clock.get_timestamp()
    with stack.intercept(create_slow_execution(SystemExit)), pytest.raises(SystemExit):
        stack.poller.step()

    assert started_at + COURIER.timeout < get_visible_at(stack) <= stack.clock.get_timestamp() + COURIER.timeout + 10


def test_a_failure_to_set_the_visibility_timeout_does_not_fail_the_turn(stack, logged_causes, monkeypatch):
    monkeypatch.setattr(courier, "SLOW_JOB_SECONDS", 0)
    throttle = create_failure("change_message_visibility", create_client_error("RequestThrottled"))
    with stack.intercept(throttle), stack.intercept(create_slow_execution()):
        assert Chat(stack).say("hello").status == "completed"

    assert logged_causes == ["RequestThrottled"]


def test_the_console_logs_the_aws_error_code(stack, logged_causes):
    with stack.intercept(create_failure("batch_get_item", create_client_error("ThrottlingException"))):
        assert Console(stack).call("GET", "overview").status == 503

    assert logged_causes == ["DynamoDB: ThrottlingException"]
