"""An idle poll makes two AWS requests, and still sees every change to the session and the conversation."""

from datetime import timedelta
from itertools import count

import pytest

from support.api_clients import account, link, ok, post_json
from support.console import Console, record_aws_calls
from turnline.conversation_api.sessions import get_account_address
from turnline.store.conversations import find_person_by_address


@pytest.fixture
def ada(stack):
    """A session whose conversation has one turn, which it has read."""
    surface = account(stack).open()
    surface.ask("snapshot")
    return surface


def poll_events(surface):
    return surface.call("events", after=1, drain=False)


def test_an_idle_poll_makes_two_requests(stack, ada):
    with record_aws_calls(stack) as requests:
        pages = [ok(poll_events(ada)) for _ in range(2)]

    assert [request.operation for request in requests] == ["query", "batch_get_item"] * 2
    assert pages == [ok(poll_events(account(stack).open()))] * 2


def test_the_next_poll_fails_after_a_revocation(stack, ada):
    ok(post_json(stack, "/v1/sessions/revoke", stack.app_key, {"account": "ada"}))

    assert poll_events(ada).status == 401
    assert ada.call("events", after="invalid").status == 401


def test_the_next_poll_fails_after_the_session_expires(stack, ada):
    stack.clock.advance(timedelta(minutes=16))

    assert poll_events(ada).status == 401


def test_the_next_poll_fails_after_an_erasure(stack, ada):
    person = find_person_by_address(stack.runtime.store, get_account_address("ada"))
    assert Console(stack).call("DELETE", f"people/{person.id}").status in (200, 202)

    assert poll_events(ada).status in (401, 404)


def test_the_next_poll_shows_a_pause(stack, ada):
    Console(stack).ask("PUT", "pause", {"paused": True})

    assert ok(poll_events(ada))["paused"]


def test_a_poll_follows_the_conversation_through_a_link(stack, chat, ada):
    chat.say("hello")
    ok(link(stack))

    assert ok(poll_events(ada))["anchor"] == ada.anchor


@pytest.mark.parametrize("request_index", range(2))
def test_a_poll_shows_a_turn_that_another_session_sees_committed_midway(stack, ada, request_index):
    other, request_indexes = account(stack).open(), count()
    turn = other.send("hello", drain=False)["turn"]

    def commit_midway(call, proceed):
        if call.service == "dynamodb" and next(request_indexes) == request_index:
            stack.drain()
            assert other.ask("snapshot", drain=False)["accepted"] == []
        return proceed()

    with stack.intercept(commit_midway):
        page = ok(poll_events(ada))

    assert [each["turn"] for each in page["turns"] + page["accepted"]] == [turn]
