"""The guarantees of the local AWS services, tested through the clients that the functions use."""

import http.client
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext, suppress
from datetime import timedelta

import boto3
import pytest
from botocore.exceptions import ClientError, ParamValidationError

from support import network
from support.mia import MIA, MONDAY
from turnline.errors import Transient, WriteConflictError
from turnline.store.table import Key, write_transaction
from turnline_infra.local import dynamodb_moto, dynamodb_reads
from turnline_infra.local.chat import Chat
from turnline_infra.local.clients import Refused
from turnline_infra.local.gateway import MAX_BODY
from turnline_infra.local.journal import StateError
from turnline_infra.local.stack import LocalStack


def put_item(runtime, name):
    write_transaction(runtime.store, [runtime.store.main.build_put(Key(name).wire)])


def enqueue_message(runtime, body, group="a"):
    runtime.aws.get_client("sqs").send_message(
        QueueUrl=runtime.settings.live_queue_url, MessageBody=body, MessageGroupId=group
    )


def create_schedule(runtime, name, hours):
    due = runtime.clock.now() + timedelta(hours=hours)
    target = {"Arn": runtime.settings.outreach_queue_arn, "RoleArn": runtime.settings.schedule_role_arn, "Input": name}
    runtime.aws.get_client("scheduler").create_schedule(
        Name=name,
        ScheduleExpression=f"at({due:%Y-%m-%dT%H:%M:%S})",
        FlexibleTimeWindow={"Mode": "OFF"},
        Target=target | {"SqsParameters": {"MessageGroupId": name}},
    )


class FakeCourier:
    """An interceptor that replaces the courier function, and fails once for each entry of `failing_bodies`."""

    def __init__(self, runtime, *failing_bodies):
        self.runtime = runtime
        self.failing, self.received_bodies, self.received_at = list(failing_bodies), [], []

    def __call__(self, call, proceed):
        if call.operation != "courier":
            return proceed()
        self.received_bodies.append(body := call.request["Records"][0]["body"])
        self.received_at.append(self.runtime.clock.now())
        if body in self.failing:
            self.failing.remove(body)
            raise RuntimeError
        return {"batchItemFailures": []}


def test_no_acknowledged_write_is_lost_beside_failing_transactions(stack):
    put_item(stack.runtime, "taken")

    def write_item(number):
        if number % 2:
            return put_item(stack.runtime, str(number))
        with pytest.raises(WriteConflictError):
            write_transaction(
                stack.runtime.store,
                [
                    stack.runtime.store.main.build_put(Key(str(number)).wire),
                    stack.runtime.store.main.build_put_if_absent(Key("taken").wire),
                ],
            )
        return None

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(write_item, range(80)))

    assert set(stack.runtime.store.main.get_many(Key(str(number)) for number in range(80))) == {
        Key(str(n)) for n in range(1, 80, 2)
    }


def test_one_of_many_racing_conditional_writes_wins(stack):
    def claim_slot(_):
        with suppress(WriteConflictError):
            write_transaction(stack.runtime.store, [stack.runtime.store.main.build_put_if_absent(Key("slot").wire)])
            return True

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(claim_slot, range(24))).count(True) == 1


def test_the_read_fast_paths_return_what_moto_returns(stack, monkeypatch):
    table, keys = stack.runtime.store.main.name, [Key(pk, sk) for pk in "cab" for sk in "21"]
    extras = [{"tags": {"SS": ["x", "y"]}, "n": {"N": "1.5"}}, {"blob": {"B": b"\xff"}}, {"map": {"M": {}}}, {}, {}, {}]
    for key, extra in zip(keys, extras, strict=True):
        write_transaction(
            stack.runtime.store,
            [stack.runtime.store.main.build_put(key.wire | {"list": {"S": key.sk}, "rank": {"S": "same"}} | extra)],
        )
    serialized_keys = [key.wire for key in (*keys, Key("absent"), Key(""))]
    batches = (
        serialized_keys[3:7],
        serialized_keys[:7],
        serialized_keys[:1] * 2,
        [Key(str(number)).wire for number in range(101)],
    )
    listing = {"IndexName": "listing", "ExpressionAttributeNames": {"#l": "list"}, "KeyConditionExpression": "#l = :v"}
    key_conditions = [
        {
            "KeyConditionExpression": "pk = :pk" + (" AND begins_with(sk, :prefix)" if prefix else ""),
            "ExpressionAttributeValues": {":pk": {"S": pk}} | ({":prefix": {"S": prefix}} if prefix else {}),
        }
        for pk in ("a", "b", "c", "absent", "")
        for prefix in ("", "2", "3")
    ]
    requests = [
        *(("get_item", {"TableName": table, "Key": serialized_key}) for serialized_key in serialized_keys),
        ("get_item", {"TableName": table, "Key": serialized_keys[0], "ProjectionExpression": "n"}),
        ("get_item", {"TableName": "other", "Key": serialized_keys[0]}),
        *(("batch_get_item", {"RequestItems": {table: {"Keys": batch}}}) for batch in batches),
        *(
            ("query", {"TableName": table, "Limit": limit, "ScanIndexForward": is_ascending} | condition)
            for limit in (1, 2, 3)
            for is_ascending in (True, False)
            for condition in key_conditions
        ),
        *(
            ("query", {"TableName": table, "ExpressionAttributeValues": {":v": {"S": value}}, "Limit": 2} | query)
            for value in ("a", "1")
            for query in ({"KeyConditionExpression": "pk = :v"}, listing, listing | {"ScanIndexForward": False})
        ),
    ]

    def call_dynamodb(operation, request):
        try:
            response = getattr(stack.runtime.aws.get_client("dynamodb"), operation)(**request)
        except ClientError as error:
            return error.response["Error"]
        return {name: value for name, value in response.items() if name not in ("ResponseMetadata", "ConsumedCapacity")}

    fast_path_results = [call_dynamodb(*request) for request in requests]
    monkeypatch.setattr(dynamodb_reads, "read_from_tables", lambda *_: None)
    monkeypatch.setattr(dynamodb_moto, "_limit_to_queried_partitions", lambda *_: nullcontext())

    assert fast_path_results == [call_dynamodb(*request) for request in requests]


def test_a_failed_message_holds_up_its_own_group_and_no_other(stack):
    for body, group in (("a1", "a"), ("a2", "a"), ("b1", "b"), ("b1", "b")):
        enqueue_message(stack.runtime, body, group)

    with stack.intercept(courier := FakeCourier(stack.runtime, "a1")):
        while stack.poller.step():
            pass
        assert courier.received_bodies == ["a1", "b1"]
        stack.drain()

    assert courier.received_bodies == ["a1", "b1", "a1", "a2"]


def test_a_message_that_always_fails_becomes_a_dead_letter_that_can_be_redriven(stack):
    queue = stack.aws.queues["live"]
    enqueue_message(stack.runtime, "bad")
    enqueue_message(stack.runtime, "good")

    with stack.intercept(courier := FakeCourier(stack.runtime, *["bad"] * queue.blueprint.max_receives)):
        stack.drain()
        assert ([message.body for message in queue.dead], courier.received_bodies[-1]) == (["bad"], "good")
        queue.redrive_dead_letters()
        stack.drain()

    assert (queue.dead, courier.received_bodies[-1]) == ([], "bad")


def test_a_message_comes_back_after_its_courier_is_killed(stack):
    def kill_courier(call, proceed):
        raise SystemExit

    enqueue_message(stack.runtime, "one")
    with stack.intercept(kill_courier), pytest.raises(SystemExit):
        stack.poller.step()

    with stack.intercept(courier := FakeCourier(stack.runtime)):
        stack.drain()
    assert courier.received_bodies == ["one"]


def test_each_timer_fires_at_its_own_time_unless_deleted(stack):
    for name, hours in (("late", 5), ("deleted", 2), ("soon", 1), ("future", 9)):
        create_schedule(stack.runtime, name, hours)
    stack.runtime.aws.get_client("scheduler").delete_schedule(Name="deleted")

    with stack.intercept(courier := FakeCourier(stack.runtime)):
        stack.pass_time(MONDAY + timedelta(hours=8))

    assert courier.received_bodies == ["soon", "late"]
    assert [round((at - MONDAY) / timedelta(hours=1)) for at in courier.received_at] == [1, 5]


def test_an_interceptor_fails_a_request_as_aws_would(stack):
    def throttle_call(call, proceed):
        raise Refused("ProvisionedThroughputExceededException", "Slow down.")

    with stack.intercept(throttle_call), pytest.raises(Transient, match="ProvisionedThroughputExceeded"):
        put_item(stack.runtime, "x")
    assert stack.runtime.store.main.get(Key("x")) is None


def test_a_request_that_aws_would_refuse_is_refused(stack):
    with pytest.raises(ParamValidationError):
        stack.runtime.aws.get_client("sqs").send_message(QueueUrl=stack.runtime.settings.live_queue_url, Body="x")
    with pytest.raises(ClientError, match="InvalidMessageContents"):
        enqueue_message(stack.runtime, "\x00")


def test_the_state_directory_keeps_items_messages_timers_secrets_and_the_clock(tmp_path):
    with LocalStack(MIA, now=MONDAY, state=tmp_path) as first:
        put_item(first.runtime, "kept")
        with pytest.raises(WriteConflictError):
            write_transaction(
                first.runtime.store,
                [
                    first.runtime.store.main.build_put(Key("undone").wire),
                    first.runtime.store.main.build_put_if_absent(Key("kept").wire),
                ],
            )
        enqueue_message(first.runtime, "one")
        enqueue_message(first.runtime, "two")
        create_schedule(first.runtime, "timer", 3)
        first.clock.advance(timedelta(hours=2))
        keys = first.console_token, first.app_key, first.secrets

    with (
        LocalStack(MIA, now=MONDAY, state=tmp_path) as second,
        second.intercept(courier := FakeCourier(second.runtime)),
    ):
        assert set(second.runtime.store.main.get_many([Key("kept"), Key("undone")])) == {Key("kept")}
        assert (second.console_token, second.app_key, second.secrets) == keys
        second.clock.advance(timedelta(hours=1))
        second.drain()

    assert courier.received_bodies == ["one", "two", "timer"]


def test_a_state_file_that_is_not_ours_is_refused_and_left_alone(tmp_path):
    (tmp_path / "state.sqlite").write_text("My notes. " * 20)

    with pytest.raises(StateError, match="not a database"), LocalStack(MIA, state=tmp_path):
        pass
    assert (tmp_path / "state.sqlite").read_text() == "My notes. " * 20


def test_open_stacks_share_nothing_and_a_closed_stack_is_refused(stack):
    put_item(stack.runtime, "outer")

    with LocalStack(MIA) as inner:
        assert inner.runtime.store.main.get(Key("outer")) is None
        assert inner.console_token != stack.console_token
        assert [Chat(item).say("hello").sequence for item in (stack, inner, stack)] == [1, 1, 2]

    assert stack.runtime.store.main.get(Key("outer"))
    assert stack.runtime.clock.now().date() == MONDAY.date()
    with pytest.raises(RuntimeError, match="closed"):
        inner.drain()


def test_the_owners_aws_profile_is_not_used(monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "production")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "real")

    with LocalStack(MIA):
        assert boto3.Session().get_credentials().access_key == "local"


def test_an_integrations_secret_comes_from_the_environment(monkeypatch):
    monkeypatch.setenv("TURNLINE_SECRET_DIARY_KEY", "s3")

    with LocalStack(MIA) as stack:
        assert (
            stack.runtime.secrets.read_secret("integrations/diary_key")
            == stack.runtime.secrets.read_secret("integrations/diary-key")
            == "s3"
        )


@pytest.mark.parametrize("path", ["/local/sent", "/v1/agents/mia/turns"])
def test_staff_routes_need_the_console_token(stack, path):
    def get_status(token):
        return stack.http("GET", path, headers={"Authorization": f"Bearer {token}"}).status

    assert [get_status(token) for token in ("", "wröng", stack.app_key, stack.console_token)] == [401, 401, 401, 200]


def test_the_server_refuses_a_body_over_the_limit_and_serves_on(stack):
    host = stack.serve().removeprefix("http://")

    def send_request(method, path, body=None):
        connection = http.client.HTTPConnection(host)
        connection.request(method, path, body)
        response = connection.getresponse()
        result = response.status, json.load(response)["message"]
        connection.close()
        return result

    assert send_request("POST", "/channels/twilio/mia", b"x" * (MAX_BODY + 1))[0] == 413
    assert send_request("GET", "/nowhere") == (404, "Not Found")


def test_a_connection_that_outlives_its_stack_reaches_no_function():
    def send_request():
        connection.request("GET", "/chat/mia")
        with connection.getresponse() as response:
            response.read()
            return response.status

    with LocalStack(MIA) as stack:
        connection = http.client.HTTPConnection(stack.serve().removeprefix("http://"))
        assert send_request() == 200

    assert send_request() == 503
    connection.close()


def test_a_turn_that_outlasts_a_stop_is_ended_and_its_message_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("turnline_infra.local.workers._SHUTDOWN_TIMEOUT_SECONDS", 0)
    started = threading.Event()

    def block_forever(call, proceed):
        if call.operation != "courier":
            return proceed()
        started.set()
        while True:
            first.runtime.store.main.get(Key("x"))

    with ExitStack() as intercepting, LocalStack(MIA, state=tmp_path) as first:
        intercepting.enter_context(first.intercept(block_forever))
        first.serve()
        enqueue_message(first.runtime, "slow")
        assert started.wait(30)

    with LocalStack(MIA, state=tmp_path) as second:
        assert [message.body for message in second.aws.queues["live"].messages] == ["slow"]
    assert not first.errors


def test_the_network_guard_refuses_any_other_host():
    """Python raises this audit event before a DNS lookup. Raising it directly performs no lookup."""
    sys.audit("socket.getaddrinfo", "127.0.0.1", 80, 0, 0, 0)
    with pytest.raises(network.ExternalHostError):
        sys.audit("socket.getaddrinfo", "elsewhere.invalid", 80, 0, 0, 0)

    assert network.blocked_attempts.pop() == "socket.getaddrinfo elsewhere.invalid"
