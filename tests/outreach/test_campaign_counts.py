"""A campaign's counts are counts of people, which add up."""

from functools import partial

import pytest

from support.console import Console
from support.mia import ADA, BEN, CY
from support.outreach import make_local_time, send_invitation
from support.providers import report_post
from support.storage import dump_requests
from turnline.errors import Transient
from turnline.store.conversations import find_person_by_address
from turnline_infra.local.chat import Chat
from turnline_infra.local.stand_ins import ProviderResponse

LOS_ANGELES = "+13105550100"
"""It is quiet hours there when the stack starts."""


@pytest.fixture
def send_rows(stack, run_on_stack, write_list):
    def run_send(*rows):
        options = "--template", "consult_invite", "--channel", "sms", "--yes"
        return run_on_stack(stack, "send", write_list("phone,name,consent", *rows), *options)

    return run_send


def read_nonzero_counts(stack):
    [report] = Console(stack).items("campaigns")
    return {name: count for name, count in report.items() if isinstance(count, int) and count} | report["outcomes"]


def erase_person(stack, address):
    Console(stack).ask("DELETE", f"people/{find_person_by_address(stack.runtime.store, address).id}")


def test_repeated_opt_outs_count_once(stack, send_rows):
    send_rows(f"{ADA},Ada,yes")
    for text in ("STOP", "START", "STOP", "START", "STOP"):
        Chat(stack, channel="sms").say(text)

    assert read_nonzero_counts(stack) == {"people": 1, "sent": 1, "opted_out": 1}


def test_an_opt_out_after_an_outcome_is_counted(stack, send_rows):
    send_rows(f"{ADA},Ada,yes")
    for text in ("Tuesday at 2", "yes", "STOP"):
        Chat(stack, channel="sms").say(text)

    assert read_nonzero_counts(stack) == {"people": 1, "sent": 1, "replied": 1, "opted_out": 1, "call booked": 1}


def test_corrected_rows_are_no_longer_refused(stack, send_rows):
    send_rows(f"{ADA},Ada,no", "555,Ben,yes", "556,Cy,yes", "557,Cy,yes")
    assert read_nonzero_counts(stack) == {"people": 4, "refused": 4}

    for _ in range(2):
        send_rows(f"{ADA},Ada,yes", f"{BEN},Ben,yes", f"{CY},Cy,yes", "558,Cy,yes")
        assert read_nonzero_counts(stack) == {"people": 4, "sent": 3, "refused": 1}


def test_a_corrected_event_and_a_second_message_count_one_person(stack):
    send_campaign_event = partial(send_invitation, stack, campaign="spring")
    send_campaign_event("555")
    send_campaign_event(ADA)
    stack.pass_time(make_local_time(12))
    send_campaign_event(ADA, key="k2")

    assert len(stack.providers.sent) >= 2
    assert read_nonzero_counts(stack) == {"people": 1, "sent": 1}


def test_an_erased_person_is_subtracted_and_counts_once_when_listed_again(stack, send_rows, monkeypatch):
    rows = f"{ADA},Ada,yes", f"{BEN},Ben,yes", f"{LOS_ANGELES},Di,yes"
    send_rows(*rows)
    Chat(stack, channel="sms").say("Tuesday at 2")
    assert read_nonzero_counts(stack) == {"people": 3, "sent": 2, "deferred": 1, "replied": 1}
    export = Console(stack).get(f"people/{find_person_by_address(stack.runtime.store, ADA).id}/export")
    assert [(each["campaign"], each["status"]["replied"]) for each in export["campaigns"]] == [("consult_invite", True)]

    erase_person(stack, ADA)
    erase_person(stack, LOS_ANGELES)
    assert read_nonzero_counts(stack) == {"people": 1, "sent": 1}

    monkeypatch.setattr("turnline_infra.local.queues.DEDUPLICATION_SECONDS", 0)  # As if 5 minutes had passed.
    stack.pass_time(make_local_time(13))
    send_rows(*rows)
    assert read_nonzero_counts(stack) == {"people": 3, "sent": 3}


def test_undelivered_sends_are_counted_until_a_retry_replaces_them(stack, send_rows, run_on_stack):
    rows = f"{ADA},Ada,yes", f"{BEN},Ben,yes", f"{CY},Cy,yes"
    stack.providers.fail("twilio", ProviderResponse(400, {"code": 21408}))
    send_rows(*rows)
    for message, status in zip(stack.providers.received[-2:], ("undelivered", "delivered"), strict=True):
        report_post(stack, message, status).to(stack)
    assert read_nonzero_counts(stack) == {"people": 3, "sent": 3, "delivered": 1, "undelivered": 2}
    assert "Undelivered" in run_on_stack(stack, "campaigns").stdout

    send_rows(*rows)
    report_post(stack, stack.providers.received[-1], "delivered").to(stack)

    assert read_nonzero_counts(stack) == {"people": 3, "sent": 3, "delivered": 2}


@pytest.mark.parametrize("takes_effect", [False, True])
def test_a_failed_count_is_retried_and_applied_once(stack, takes_effect):
    failures = []

    def fail_once(call, proceed):
        if failures or call.operation != "transact_write_items" or "COUNTS#campaign" not in dump_requests(call.request):
            return proceed()
        failures.append(proceed() if takes_effect else None)
        raise Transient("The connection was reset.")

    with stack.intercept(fail_once):
        send_invitation(stack, campaign="spring")

    assert (len(failures), len(stack.providers.sent)) == (1, 1)
    assert read_nonzero_counts(stack) == {"people": 1, "sent": 1}
