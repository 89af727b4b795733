"""Consent, handoffs, campaigns and staff records that the release stored."""

import pytest

from release.harness import (
    CLIENT_STATE,
    GENERIC,
    MIA,
    Console,
    format_phone,
    get_time,
    iterate_items,
    list_texts,
    open_chat,
    restore_state,
    run_command,
)


def send_invitation(stack, phone_index):
    person = {"phone": format_phone(phone_index), "name": "Ada Okafor", "consent": True}
    detail = {"agent": "mia", "key": "after-upgrade", "person": person, "template": "consult_invite", "channel": "sms"}
    stack.put_event("Turnline Outreach", detail)


def test_suspected_explicit_and_erased_opt_outs_block_outreach_and_reminders(resume_stack):
    stack = resume_stack("consent")

    for phone_index in range(1, 5):
        send_invitation(stack, phone_index)
    stack.pass_time(get_time(5, 13, 30))

    # Phone 4 is the control: it has not opted out, and gets both the invitation and its reminder.
    assert [len(list_texts(stack, phone_index)) for phone_index in range(1, 5)] == [0, 0, 0, 2]


def test_start_reverses_a_stored_opt_out(resume_stack):
    stack = resume_stack("consent")
    open_chat(stack, 2).say("START")

    send_invitation(stack, 2)

    assert "Would you like a free consultation" in list_texts(stack, 2)[-1]


def test_opted_out_person_can_be_erased_and_stays_opted_out(resume_stack):
    stack = resume_stack("consent")
    path = f"people/{CLIENT_STATE['consent']['opted_out_person']}"

    assert Console(stack).ask("DELETE", path)["done"]
    send_invitation(stack, 2)

    assert Console(stack).call("GET", path).status == 404
    assert list_texts(stack, 2) == []


def test_waiting_handoff_is_listed_and_times_out(resume_stack):
    stack = resume_stack("handoffs")
    console = Console(stack)
    [conversation] = console.items("conversations", needs_human="true")
    assert conversation["anchor"] == CLIENT_STATE["handoffs"]["waiting"]

    stack.pass_time(get_time(4, 11, 20))

    notifications = [entry for entry in console.items("notifications") if entry["anchor"] == conversation["anchor"]]
    assert [entry["kind"] for entry in notifications] == ["handoff_returned", "handoff_unanswered", "handoff"]
    assert open_chat(stack, 1).say("I'd like to book a consultation").flow.step == "name"


def test_staff_keep_a_conversation_until_they_hand_it_back(resume_stack):
    stack = resume_stack("handoffs")
    chat = open_chat(stack, 2)
    stack.pass_time(get_time(4, 11, 20))

    assert chat.say("I'd like to book a consultation").status == "stopped"
    assert list_texts(stack, 2) == []

    Console(stack).ask("POST", f"conversations/{CLIENT_STATE['handoffs']['taken_over']}/hand-back")

    assert chat.say("I'd like to book a consultation").flow.step == "name"


def test_audit_entries_are_listed(resume_stack):
    entries = Console(resume_stack("handoffs")).items("audit", staff="reception")

    assert [entry["action"] for entry in entries] == ["reply", "take_over", "open_conversation"]


def test_turn_record_and_spend_counters_are_readable(resume_stack):
    console = Console(resume_stack("model_turns"))

    record = console.get(f"turns/{CLIENT_STATE['model_turns']['turn']}")

    assert (record["sent"][0]["text"], record["agent_calls"]) == ("We offer peels.", 1)
    assert record["cost"]["usd"] > 0
    total = console.get("overview")["total"]
    assert total["statuses"] == {"completed": 2, "failed": 1}
    assert total["usd"] == pytest.approx(record["cost"]["usd"], abs=1e-6)


def test_redelivery_to_a_generic_agent_is_a_duplicate(resume_stack):
    stack = resume_stack("generic", GENERIC)

    assert open_chat(stack, 1).say("Hello", id="first-message").status == "duplicate"
    assert list_texts(stack, 1) == []


def test_campaign_counts_continue_from_the_stored_totals(resume_stack):
    stack = resume_stack("campaign")

    assert open_chat(stack, 1, "sms").say("Friday at 10am").flow.step == "confirm"
    assert open_chat(stack, 2, "sms").say("yes").outcomes == ["call booked"]

    campaigns = {campaign["name"]: campaign for campaign in Console(stack).items("campaigns")}
    assert [campaigns["January"][name] for name in ("sent", "replied", "refused")] == [2, 2, 1], campaigns


def test_deferred_outreach_is_sent_at_its_time(resume_stack):
    stack = resume_stack("campaign")

    stack.pass_time(get_time(5, 9, 59))
    assert list_texts(stack, 4) == []

    stack.pass_time(get_time(5, 10, 1))
    assert len(list_texts(stack, 4)) == 1


def test_imported_opt_out_blocks_outreach(resume_stack):
    stack = resume_stack("campaign")

    for phone_index in (5, 6):
        send_invitation(stack, phone_index)

    assert [len(list_texts(stack, phone_index)) for phone_index in (5, 6)] == [1, 0]


def test_repeating_a_campaign_list_sends_nothing_twice(open_stack, tmp_path):
    state_directory = restore_state("campaign", tmp_path / "state")
    list_file = tmp_path / "send.csv"
    list_file.write_text(f"phone,name,consent\n{format_phone(1)},Ada Okafor,yes\n{format_phone(8)},Gil Amos,yes\n")
    options = ("--template", "consult_invite", "--campaign", "January", "--channel", "sms", "--yes")

    result = run_command("send", list_file, *options, "--state", state_directory, MIA)

    assert result.exit_code == 0, result.output
    recipients = [message["to"] for message in open_stack(MIA, now=None, state=state_directory).providers.sent]
    assert sorted(recipients) == [format_phone(phone_index) for phone_index in (1, 2, 2, 8)]


def test_paused_agent_stays_paused_and_sends_deferred_outreach_after_resuming(resume_stack):
    stack = resume_stack("paused_agent")
    stack.pass_time(get_time(4, 9, 40))
    assert list_texts(stack, 1) == []

    Console(stack).ask("PUT", "pause", {"paused": False})
    stack.pass_time(get_time(4, 11))

    assert len(list_texts(stack, 1)) == 1


def test_the_migration_removes_turn_ids_from_the_keys_of_audit_entries(resume_stack):
    stack = resume_stack("handoffs")
    released_keys = {item["pk"]["S"] for kind, item in iterate_items("handoffs") if kind == "AUDIT"}

    items = stack.aws.clients["dynamodb"].scan(TableName=stack.aws.settings.main_table)["Items"]
    migrated_keys = {item["pk"]["S"] for item in items if item["pk"]["S"].startswith("AUDIT#")}

    assert len(migrated_keys) == len(released_keys) and migrated_keys.isdisjoint(released_keys)
    assert {"take_over", "reply"} <= {entry["action"] for entry in Console(stack).items("audit")}
