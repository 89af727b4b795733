"""Outreach from events and lists, its replay, and the pause that holds it."""

import json
from shutil import copytree

import pytest

from deployment.emulated_stack import (
    UK_NUMBER,
    build_invitation,
    list_timer_inputs,
    run_turnline,
    wait_until,
)

pytestmark = pytest.mark.deployment


def test_an_event_on_the_bus_sends_outreach(cloud):
    cloud.put_event("Turnline Outreach", build_invitation("first", "Owen Hart") | {"campaign": "spring"})

    assert "Owen" in wait_until(lambda: cloud.get_messages_to(UK_NUMBER))[0].text


def test_an_invalid_event_is_refused_on_the_bus(cloud):
    cloud.put_event("Turnline Outreach", {"agent": "mia"})

    cloud.wait_for_request("outreach", "events:PutEvents")


def test_a_list_is_imported_and_a_campaign_is_sent_once(cloud, tmp_path):
    numbers = ["+447400123461", "+447400123462", "+447400123463"]
    (stops := tmp_path / "stops.csv").write_text(f"phone\n{numbers[2]}\n")
    (leads := tmp_path / "leads.csv").write_text("phone,name,consent\n" + "".join(f"{n},Ida,yes\n" for n in numbers))
    target_options = ("--stack", "turnline", "--agent", "mia")
    send_arguments = ("send", leads, "--template", "consult_invite", "--channel", "sms", "--yes", *target_options)

    assert "Imported 1." in run_turnline("import", stops, "--opted-out", "--yes", *target_options)
    assert "Row 4: The person has opted out." in run_turnline(*send_arguments)
    wait_until(lambda: all(map(cloud.get_messages_to, numbers[:2])))

    assert "Rows 2, 3: This campaign has already sent to them." in run_turnline(*send_arguments)
    assert [len(cloud.get_messages_to(number)) for number in numbers] == [1, 1, 0]
    reports = map(json.loads, run_turnline("campaigns", "--json", *target_options).splitlines())
    assert [(item["sent"], item["refused"]) for item in reports if item.get("name") == "consult_invite"] == [(2, 1)]


def test_a_conversation_is_replayed_and_saved_without_a_send(cloud, tmp_path):
    agent_directory, sent_count = copytree(cloud.agent_directories[0], tmp_path / "mia"), len(cloud.providers.received)

    assert "Nothing would change." in run_turnline(
        "replay", agent_directory, "--who", "+447400123461", "--stack", "turnline"
    )
    assert "It passes." in run_turnline("save", "+447400123461", agent_directory, "--stack", "turnline")
    assert len(cloud.providers.received) == sent_count


def test_a_pause_holds_outreach_until_the_agent_is_resumed(cloud):
    number = "+447400123470"
    cloud.call_console("PUT", "/v1/agents/mia/pause", {"paused": True})
    try:
        cloud.put_event("Turnline Outreach", build_invitation("held", "Ida", number))
        wait_until(lambda: "release" in str(list_timer_inputs()))
        assert cloud.get_messages_to(number) == []
    finally:
        cloud.call_console("PUT", "/v1/agents/mia/pause", {"paused": False})

    wait_until(lambda: cloud.get_messages_to(number))
