"""Sends that a pause holds until the agent resumes."""

import json
from datetime import timedelta

import pytest

from support.console import Console, book, record_aws_calls
from support.conversations import list_notification_kinds
from support.mia import ADA, BEN
from support.outbox import advance_time
from support.outreach import list_invitations, list_sent_texts, make_local_time, send_invitation
from support.storage import dump_requests, scan_tables
from turnline.conversation.inputs import Input, Outreach
from turnline.conversation.outbox import Timer
from turnline.delivery.held_sends import MAX_SENDS_PER_JOB
from turnline.errors import Transient
from turnline.providers.routes import resolve_route
from turnline.store.conversations import find_person_by_address
from turnline.store.held_sends import build_hold_writes, read_held_sends
from turnline.store.switches import set_paused
from turnline.store.table import write_transaction
from turnline_infra.local.chat import Chat


def set_pause_state(stack, paused):
    Console(stack).ask("PUT", "pause", {"paused": paused})


def hold_invitation(stack, phone=ADA, **detail):
    set_pause_state(stack, True)
    send_invitation(stack, phone, **detail)


def count_held_sends(stack):
    return len(read_held_sends(stack.runtime.store, "mia", 10_000))


def test_a_held_send_commits_one_turn_and_is_sent_once_on_resume(stack):
    hold_invitation(stack)
    advance_time(stack, days=2)
    assert (Chat(stack).sequence, list_invitations(stack)) == (1, [])

    set_pause_state(stack, False)
    assert len(list_invitations(stack)) == 1

    set_pause_state(stack, False)
    advance_time(stack, hours=1)
    assert (len(list_invitations(stack)), count_held_sends(stack), stack.aws.scheduler.next_due) == (1, 0, None)


def test_a_held_send_outlives_its_receipt(stack):
    hold_invitation(stack)
    stack.clock.advance(timedelta(days=98))

    set_pause_state(stack, False)

    assert len(list_invitations(stack)) == 1


def test_a_resume_that_completes_before_the_hold_commits_loses_nothing(stack):
    set_pause_state(stack, True)

    def resume_before_commit(call, proceed):
        if call.operation == "transact_write_items" and "HELD#" in dump_requests(call.request) and not resumes:
            resumes.append(call)
            set_paused(stack.runtime.store, "mia", False, "dana")  # Its release would have found nothing.
        return proceed()

    resumes = []
    with stack.intercept(resume_before_commit):
        send_invitation(stack)

    assert (len(resumes), len(list_invitations(stack))) == (1, 1)


def test_a_second_pause_holds_a_released_send_again(stack):
    hold_invitation(stack)

    def pause_after_release(call, proceed):
        if call.operation == "send_message_batch" and "consult_invite" in dump_requests(call.request):
            set_paused(stack.runtime.store, "mia", True, "dana")
        return proceed()

    with stack.intercept(pause_after_release):
        set_pause_state(stack, False)
    assert (list_invitations(stack), count_held_sends(stack)) == ([], 1)

    set_pause_state(stack, False)
    assert (len(list_invitations(stack)), count_held_sends(stack)) == (1, 0)


@pytest.mark.parametrize("takes_effect", [False, True])
@pytest.mark.parametrize(
    ("operation", "marker"),
    [
        ("send_message_batch", "release_held"),
        ("send_message_batch", "consult_invite"),
        ("transact_write_items", "HELD#"),
    ],
)
def test_a_failure_during_the_release_neither_loses_nor_repeats_a_send(
    stack, monkeypatch, operation, marker, takes_effect
):
    monkeypatch.setattr("turnline_infra.local.queues.DEDUPLICATION_SECONDS", 0)  # As if 5 minutes had passed.
    hold_invitation(stack)
    failures = []

    def fail_once(call, proceed):
        if failures or call.operation != operation or marker not in dump_requests(call.request):
            return proceed()
        failures.append(proceed() if takes_effect else None)
        raise Transient("The connection was reset.")

    with stack.intercept(fail_once):
        set_pause_state(stack, False)
    advance_time(stack, minutes=30)

    assert (len(failures), len(list_invitations(stack)), count_held_sends(stack)) == (1, 1, 0)


def test_quiet_hours_consent_and_stale_reminders_apply_on_resume(stack):
    book(stack, "+12125550102", channel="sms")
    hold_invitation(stack)
    hold_invitation(stack, BEN)
    Chat(stack, address=BEN, channel="sms").say("STOP")
    stack.pass_time(make_local_time(23, days=1))
    sent_before = list_sent_texts(stack, "+12125550102")
    assert count_held_sends(stack) > 2

    set_pause_state(stack, False)
    assert list_invitations(stack) == []
    stack.pass_time(make_local_time(12, days=2))

    assert (len(list_invitations(stack)), list_invitations(stack, BEN)) == (1, [])
    assert list_sent_texts(stack, "+12125550102") == sent_before


def test_a_held_send_is_exported_and_erased(stack):
    hold_invitation(stack)
    console, path = Console(stack), f"people/{find_person_by_address(stack.runtime.store, ADA).id}"
    [history] = console.get(f"{path}/export")["histories"]
    assert [held["content"]["name"] for held in history["held_sends"]] == ["Ada Okafor"]

    console.ask("DELETE", path)

    assert not any(text in json.dumps(scan_tables(stack.runtime)) for text in ("Okafor", "HELD#", ADA))
    set_pause_state(stack, False)
    assert stack.providers.sent == []


def store_held_sends(stack, contents):
    """Hold one send for each of `contents`. Their addresses have no Person, so their turns commit nothing."""
    store, now, writes = stack.runtime.store, stack.clock.now(), []
    route = resolve_route(stack.agents["mia"], "sms", ADA)
    for index, content in enumerate(contents):
        received = Input(agent="mia", id=str(index), route=route, content=content, stamp=0, deferred=True)
        writes += build_hold_writes(store, f"anchor-{index}", Timer(due=now, input=received, is_held=True))
    for start in range(0, len(writes), 100):
        write_transaction(store, writes[start : start + 100])


def release_first_batches(stack, batch_count):
    """Resume, and return the released inputs of each minute and all AWS requests. The inputs are not queued."""
    batches = [[]]

    def capture_inputs(call, proceed):
        if call.operation == "send_message_batch" and "consult_invite" in call.request["Entries"][0]["MessageBody"]:
            batches[-1] += [json.loads(entry["MessageBody"]) for entry in call.request["Entries"]]
            return {}
        return proceed()

    with stack.intercept(capture_inputs), record_aws_calls(stack) as requests:
        set_pause_state(stack, False)
        for _ in range(batch_count - 1):
            batches.append([])
            advance_time(stack, minutes=1)
    return batches, requests


def test_a_backlog_is_released_in_bounded_jobs(stack):
    set_pause_state(stack, True)
    store_held_sends(stack, [Outreach(template="consult_invite")] * (MAX_SENDS_PER_JOB + 20))

    batches, requests = release_first_batches(stack, 3)

    assert list(map(len, batches)) == [MAX_SENDS_PER_JOB, 20, 0]
    assert len({each["id"] for batch in batches for each in batch}) == MAX_SENDS_PER_JOB + 20
    assert len(requests) < 100


def test_a_campaign_keeps_its_rate_and_follows_other_sends(stack):
    set_pause_state(stack, True)
    campaign = [Outreach(template="consult_invite", campaign="spring", pace=2 * index) for index in range(70)]
    store_held_sends(stack, [*campaign, Outreach(template="consult_invite")])

    batches, _ = release_first_batches(stack, 3)

    assert list(map(len, batches)) == [31, 30, 10]
    assert "campaign" not in batches[0][0]["content"]


@pytest.mark.parametrize("minutes_after_start", [5, 600])
def test_staff_are_told_of_a_reminder_that_a_pause_held_until_its_booking_began(stack, minutes_after_start):
    book(stack)
    [booking] = find_person_by_address(stack.runtime.store, ADA).bookings
    set_pause_state(stack, True)
    stack.pass_time(booking.start + timedelta(minutes=minutes_after_start))
    sent_count = len(list_sent_texts(stack))

    set_pause_state(stack, False)

    assert "reminder_withheld" in list_notification_kinds(stack)
    assert len(list_sent_texts(stack)) == sent_count
