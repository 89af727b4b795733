"""Exporting and erasing a person."""

import json
from datetime import timedelta
from functools import partial

import pytest

from support.api_clients import Surface, account, link, ok, visit
from support.console import Console, book, write_generic_agent
from support.mia import ADA, BEN, MIA, MONDAY
from support.outreach import EVENTS, list_invitations, list_sent_texts, send_invitation
from support.storage import scan_tables
from turnline.console import people
from turnline.conversation_api.sessions import get_account_address
from turnline.store import export
from turnline.store.conversations import find_person_by_address, read_address
from turnline.store.table import call_dynamodb, get_item_key, is_unexpired
from turnline.store.tombstones import TOMBSTONE_TTL, build_tombstone_key
from turnline_infra.local.chat import Chat

INJECTION_TEXT = '=HYPERLINK("x"), <img src=x onerror=alert(1)>\u2028\\"'


def dump_storage(stack):
    """Return every stored item except the audit log's, and every schedule."""
    return [
        item for item in scan_tables(stack.runtime) if not get_item_key(item).pk.startswith("AUDIT#")
    ], stack.aws.scheduler.schedules


def advance_and_expire(stack, duration):
    """Advance the clock by `duration` and delete the expired items, as DynamoDB's TTL eventually would."""
    stack.clock.advance(duration)
    for table in (stack.runtime.store.main, stack.runtime.store.turns):
        for item in call_dynamodb(stack.runtime.store, "scan", TableName=table.name)["Items"]:
            if not is_unexpired(stack.runtime.store, item):
                call_dynamodb(stack.runtime.store, "delete_item", TableName=table.name, Key=get_item_key(item).wire)


def erase_and_list_keys(stack, console, person_id):
    """Erase `person_id`, let sessions, rate limits and tombstones expire, and return the remaining keys.

    Keys that belong to the stack rather than to a person are excluded.
    """
    assert console.ask("DELETE", f"people/{person_id}") == {"done": True}
    items, schedules = dump_storage(stack)
    assert person_id not in json.dumps(items)
    assert {json.loads(each["Target"]["Input"])["job"] for each in schedules.values()} <= {"delete_schedule"}
    assert not any(trace in json.dumps(scan_tables(stack.runtime)) for trace in ("Okafor", "5550100", "peel", "anvils"))
    stack.pass_time(stack.clock.now() + timedelta(minutes=7))
    advance_and_expire(stack, TOMBSTONE_TTL)
    items, schedules = dump_storage(stack)
    assert schedules == {}
    assert not any(name.isdecimal() for item in items for name in item), "A calendar still has their time."
    return {
        key
        for key in map(get_item_key, items)
        if not key.pk.startswith(("COUNTS#", "APPLICATIONS", "CALENDAR#", "FLOW#"))
    }


@pytest.fixture
def short_retention_agent(tmp_path):
    """The directory of a Generic agent, which has no turn records and keeps transcripts for one day."""
    agent_directory = write_generic_agent(tmp_path)
    with (agent_directory / "agent.yaml").open("a") as file:
        file.write("keep_transcripts: 1 day\nchannels:\n  web:\n  sms:\n    sender: '+12125550198'\n")
    return agent_directory


def test_erasure_leaves_only_the_hash_that_honours_an_opt_out(open_stack, short_retention_agent):
    stack = open_stack([MIA, short_retention_agent])
    console = Console(stack)
    Chat(stack, "al", channel="sms").say("Do you sell anvils?")
    advance_and_expire(stack, timedelta(days=2))
    booked = book(stack, ADA, "Ada Okafor", "Thursday at 2pm with Dana", agent_id="mia")
    account(stack).open().say("How much is a peel?")
    link(stack)
    Chat(stack, "mia").say("STOP")
    assert stack.aws.scheduler.schedules

    assert erase_and_list_keys(stack, console, booked.person_id) == set(
        map(partial(build_tombstone_key, stack.runtime.store), (ADA, get_account_address("ada")))
    )

    assert read_address(stack.runtime.store, ADA) is None
    assert [(line["action"], line["person"]) for line in console.items("audit")] == [("erase_person", None)]
    send_invitation(stack)
    assert list_invitations(stack) == []


def test_erasure_leaves_nothing_of_a_web_visitor_whose_turn_was_interrupted(open_stack, short_retention_agent):
    stack = open_stack([MIA, short_retention_agent])
    console = Console(stack, "al")
    visitor = Surface(stack, ok(visit(stack, origin=stack.url, agent="al")), "al").open()
    accepted = visitor.send("Do you sell anvils?", drain=False)
    assert visitor.ask("interrupt", turn=accepted["turn"])["status"] == "interrupted"
    advance_and_expire(stack, timedelta(days=2))

    assert erase_and_list_keys(stack, console, console.items("people")[0]["id"]) == set()


def test_erasure_cancels_a_reminder_that_has_outlasted_the_records(stack, console):
    booked = json.loads((EVENTS / "bus_appointment.json").read_text())["detail"]
    booked["appointment"]["start"] = (MONDAY + timedelta(days=182, hours=6)).isoformat()
    stack.put_event("Turnline Appointment", booked)
    advance_and_expire(stack, timedelta(days=91))
    assert stack.aws.scheduler.schedules

    assert erase_and_list_keys(stack, console, find_person_by_address(stack.runtime.store, ADA).id) == set()


def test_erasure_frees_their_time_and_touches_nobody_else(stack, console):
    ada, ben = book(stack), book(stack, BEN, "Ben Silva", "Tuesday at 3pm with Dana")
    initial_export = console.get(f"people/{ben.person_id}/export")

    console.ask("DELETE", f"people/{ada.person_id}")

    assert console.get(f"people/{ben.person_id}/export") == initial_export
    assert console.call("GET", f"conversations/{ada.anchor}").status == 404
    rebooked = book(stack, "+12125550103", "Cy Young")
    assert "2:00 pm" in rebooked.sent[0].text
    assert rebooked.outcomes == ["call booked"]
    sent_count = len(list_sent_texts(stack))
    stack.pass_time(stack.clock.now() + timedelta(days=2))
    assert len(list_sent_texts(stack)) == sent_count
    assert [person["name"] for person in console.items("people")] == ["Ben Silva", "Cy Young"]


def test_an_erasure_that_runs_out_of_time_is_finished_by_asking_again(stack, console, monkeypatch):
    monkeypatch.setattr(people, "ERASE_TIMEOUT_SECONDS", 0)
    old = book(stack)
    assert console.ask("DELETE", f"people/{old.person_id}") == {"done": False}
    new = Chat(stack).say("hello again")

    while not console.ask("DELETE", f"people/{old.person_id}")["done"]:
        pass

    assert old.person_id not in json.dumps(dump_storage(stack)[0])
    assert Chat(stack).say("still there?").anchor == new.anchor != old.anchor


def test_an_export_comes_in_parts_that_hold_everything_as_it_was_written(stack, console, monkeypatch):
    monkeypatch.setattr(export, "MAX_PART_CHARACTERS", 2000)
    path = f"people/{book(stack).person_id}/export"
    Chat(stack).say(INJECTION_TEXT)
    Chat(stack).say("STOP")

    parts = [console.get(path)]
    while cursor := parts[-1]["next"]:
        parts.append(console.get(path, cursor=cursor))

    def collect_entries(kind):
        return [entry for part in parts for history in part["histories"] for entry in history[kind]]

    assert len(parts) > 2
    assert [entry["sequence"] for kind in ("transcript", "turns") for entry in collect_entries(kind)] == [
        1,
        2,
        3,
        4,
        5,
        6,
    ] * 2
    assert collect_entries("transcript")[4]["text"] == INJECTION_TEXT
    assert "booked" in [entry["kind"] for entry in collect_entries("notifications")]
    assert (len(parts[0]["bookings"]), parts[0]["consent_changes"][-1]["consent"]) == (1, "withdrawn")
    headers = console.call("GET", path).headers
    assert (headers["content-type"], headers["x-content-type-options"]) == ("application/json", "nosniff")
