"""Inputs, turns and timers that are in progress during an erasure restore nothing."""

import json
from datetime import timedelta

import pytest

from support.api_clients import account, post_json
from support.console import Console
from support.erasure import assert_not_restored, erase_ada, send_outreach
from support.mia import ADA, MONDAY
from support.runtimes import clear_store_caches
from support.storage import scan_tables
from turnline import queue
from turnline.conversation.inputs import Text
from turnline.conversation.person import Consent, Person
from turnline.delivery.courier import process_job
from turnline.errors import WriteConflictError
from turnline.store.conversations import find_person_by_address
from turnline_infra.campaigns.person_storage import read_address_states, write_people
from turnline_infra.local.chat import Chat
from turnline_infra.local.clients import Refused


@pytest.mark.parametrize("return_path", [None, "message", "import", "link"])
def test_queued_outreach_from_before_an_erasure_is_dropped(stack, return_path):
    Chat(stack).say("hello")
    send_outreach(stack, drain=False)
    erase_ada(stack)
    if return_path == "message":
        chat = Chat(stack)
        stack.run(chat.input(Text(text="hello again")))
    elif return_path == "import":
        write_people(
            stack.runtime.store,
            [(read_address_states(stack.runtime.store, [ADA])[ADA], Person(id="imported", addresses=(ADA,)))],
        )
    elif return_path == "link":
        post_json(stack, "/v1/links", stack.app_key, {"account": "ada", "phone": ADA}, drain=False)

    stack.drain()

    assert_not_restored(stack)
    assert (find_person_by_address(stack.runtime.store, ADA) is None) == (return_path is None)


@pytest.mark.parametrize(("text", "expected_consent"), [("I'm Zelda", None), ("STOP", Consent.WITHDRAWN)])
def test_a_queued_message_from_before_an_erasure_is_dropped_unless_it_opts_out(stack, chat, text, expected_consent):
    chat.say("hello")
    queue.enqueue_jobs(stack.runtime, [chat.input(Text(text=text))])
    erase_ada(stack)

    stack.drain()

    assert_not_restored(stack)
    assert getattr(find_person_by_address(stack.runtime.store, ADA), "consent", None) == expected_consent


def test_a_queued_web_message_does_not_reach_the_accounts_new_conversation(stack):
    surface = account(stack).open()
    surface.send("I'm Zelda", drain=False)
    headers = {"authorization": f"Bearer {stack.console_token}"}
    person_id = Console(stack).items("people")[0]["id"]
    stack.http("DELETE", f"/v1/agents/mia/people/{person_id}", headers, drain=False)

    surface.ask("open", drain=False)
    stack.drain()

    assert_not_restored(stack)


@pytest.mark.parametrize("cancel_fails", [False, True])
def test_a_timer_that_is_created_during_an_erasure_restores_nothing(stack, cancel_fails):
    Chat(stack).say("hello")
    erasures = []

    def erase_before_create(call, proceed):
        if call.operation == "create_schedule" and not erasures:
            erasures.append(erase_ada(stack))
        elif call.operation == "delete_schedule" and erasures and cancel_fails:
            raise Refused("InternalServerException", "Scheduler failed.")
        return proceed()

    with stack.intercept(erase_before_create):
        send_outreach(stack, delay=timedelta(days=70))
        stack.pass_time(MONDAY + timedelta(days=60))
    assert len(stack.aws.scheduler.schedules) == cancel_fails

    Chat(stack).say("what are your hours?")
    stack.pass_time(MONDAY + timedelta(days=72))

    assert_not_restored(stack)


def test_a_timer_that_its_courier_fails_to_cancel_after_an_erasure_is_deleted_within_minutes(stack):
    Chat(stack).say("hello")
    erasures = []

    def erase_before_create(call, proceed):
        if call.operation == "create_schedule" and not erasures:
            erasures.append(erase_ada(stack))
        elif call.operation == "delete_schedule" and erasures:
            raise Refused("InternalServerException", "Scheduler failed.")
        return proceed()

    with stack.intercept(erase_before_create):
        send_outreach(stack, delay=timedelta(days=70))
    assert ADA in str(stack.aws.scheduler.schedules)

    stack.pass_time(stack.clock.now() + timedelta(minutes=7))

    assert stack.aws.scheduler.schedules == {}


def test_a_timer_that_a_second_courier_sets_again_after_an_erasure_is_deleted_within_minutes(stack):
    Chat(stack).say("hello")
    requests = []

    def record_create(call, proceed):
        if call.operation == "create_schedule":
            requests.append(call.request)
        return proceed()

    with stack.intercept(record_create):
        send_outreach(stack, delay=timedelta(days=7))
    erase_ada(stack)
    stack.aws.scheduler.create_schedule(*requests)

    stack.pass_time(stack.clock.now() + timedelta(minutes=7))

    assert stack.aws.scheduler.schedules == {}


def test_a_timer_that_is_created_before_its_receipt_is_erased_is_cancelled(stack):
    Chat(stack).say("hello")

    def fail_create(call, proceed):
        if call.operation == "create_schedule":
            requests.append(call.request)
            raise Refused("InternalServerException", "Scheduler failed.")
        return proceed()

    def create_before_delete(call, proceed):
        if call.operation == "batch_write_item" and requests:
            stack.aws.scheduler.create_schedule(requests.pop())
        return proceed()

    requests = []
    send_outreach(stack, delay=timedelta(days=7), drain=False)
    with stack.intercept(fail_create):
        stack.poller.step()
    assert len(requests) == 1
    with stack.intercept(create_before_delete):
        erase_ada(stack)

    assert (requests, stack.aws.scheduler.schedules) == ([], {})


def test_a_first_turn_that_an_erasure_overtakes_does_not_restore_the_person(stack, console):
    first_input, is_overtaken = Chat(stack).input(Text(text="hello")), []

    def erase_before_commit(call, proceed):
        if call.operation == "record" and not is_overtaken:
            is_overtaken.append(True)
            process_job(stack.runtime, first_input)
            person = find_person_by_address(stack.runtime.store, first_input.route.address)
            console.ask("DELETE", f"people/{person.id}")
        return proceed()

    with stack.intercept(erase_before_commit):
        process_job(stack.runtime, first_input)

    assert "5550100" not in json.dumps(scan_tables(stack.runtime))


@pytest.mark.parametrize("writer", ["turn", "import"])
def test_an_erasure_that_begins_between_the_reads_of_an_address_and_its_person_blocks_the_write(
    stack, chat, monkeypatch, writer
):
    chat.say("hello")
    received, person = chat.input(Text(text="I'm Zelda Quimby")), find_person_by_address(stack.runtime.store, ADA)
    clear_store_caches(stack)
    monkeypatch.setattr("turnline.console.people.ERASE_TIMEOUT_SECONDS", 0)
    erasure_results = []

    def begin_erasure(call, proceed):
        if call.operation == "batch_get_item" and f"PERSON#{person.id}" in str(call.request) and not erasure_results:
            erasure_results.append(None)
            erasure_results[0] = erase_ada(stack).json()
        return proceed()

    with stack.intercept(begin_erasure):
        if writer == "turn":
            process_job(stack.runtime, received)
        else:
            state = read_address_states(stack.runtime.store, [ADA])[ADA]
            imported = (state.person or Person(id="new", addresses=(ADA,))).model_copy(
                update={"facts": {"name": "Zelda"}}
            )
            with pytest.raises(WriteConflictError):
                write_people(stack.runtime.store, [(state, imported)])

    assert erasure_results == [{"done": False}]
    assert_not_restored(stack)
