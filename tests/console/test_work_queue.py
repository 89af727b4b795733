"""A conversation is open from when it needs staff until one of them answers it or marks it done."""

from datetime import timedelta

import pytest

from support.console import Console, book, record_aws_calls
from support.conversations import list_notification_kinds
from support.mia import ADA, BEN
from support.outreach import list_sent_texts, send_invitation
from support.providers import Phone, report_post
from turnline.conversation.inputs import Text
from turnline.conversation.snapshot import Snapshot
from turnline.store import keys
from turnline.store.conversations import find_conversation
from turnline.store.table import execute_write, pack_item, unpack_item
from turnline_infra.local.chat import Chat
from turnline_infra.migrations.table import migrate_table

URGENT_TEXT = "my throat is closing"


def wait(stack, **duration):
    stack.pass_time(stack.clock.now() + timedelta(**duration))


def get_row(console):
    [row] = console.items("conversations")
    return row


def list_open_reasons(console):
    rows = console.items("conversations", needs_human=True)
    return [[reason["kind"] for reason in row["work_item"]["reasons"]] for row in rows]


def post_action(console, path, body=None):
    return console.ask("POST", f"conversations/{get_row(console)['anchor']}/{path}", body)


def send_urgent_message(stack, console):
    Chat(stack).say(URGENT_TEXT)


def cancel_with_booking(stack, console):
    book(stack)
    Chat(stack).say("CANCEL")


def write_during_pause(stack, console):
    console.ask("PUT", "pause", {"paused": True})
    Chat(stack).say("are you open today?")
    console.ask("PUT", "pause", {"paused": False})


def ask_for_staff(stack, console):
    Chat(stack).say("Talk to a person")


def fail_staff_reply(stack, console):
    Phone(stack, "twilio").say("hello")
    post_action(console, "reply", {"text": "We found your scarf."})
    report_post(stack, stack.providers.received[-1], "undelivered", 30006).to(stack)


@pytest.mark.parametrize(
    ("cause_work", "kind", "message"),
    [
        (send_urgent_message, "urgent", URGENT_TEXT),
        (cancel_with_booking, "opted_out_with_booking", "CANCEL"),
        (write_during_pause, "paused", "are you open today?"),
        (ask_for_staff, "handoff", "Talk to a person"),
        (fail_staff_reply, "send_failed", "hello"),
    ],
)
def test_only_staff_close_a_conversation(stack, console, cause_work, kind, message):
    cause_work(stack, console)
    wait(stack, days=5)
    Chat(stack).say("how much is a facial?")

    assert [kind in reasons for reasons in list_open_reasons(console)] == [True]
    assert get_row(console)["work_item"]["message"].startswith(message)
    assert console.get("work-queue") == {"open_count": 1, "urgent_count": int(kind == "urgent")}
    assert {each["kind"] for each in console.items("notifications") if each["is_open"]} >= {kind}

    post_action(console, "done")

    assert (list_open_reasons(console), console.get("work-queue")["open_count"]) == ([], 0)
    assert not any(each["is_open"] for each in console.items("notifications"))
    assert (get_row(console)["handoff"], get_row(console)["unanswered"]) == (None, False)


@pytest.mark.parametrize(
    ("path", "body", "is_open"),
    [
        ("reply", {"text": "Call us"}, False),
        ("take-over", None, True),
        ("hand-back", None, True),
        ("notes", {"text": "Rang her"}, True),
    ],
)
def test_of_the_other_actions_only_a_reply_closes_it(stack, console, path, body, is_open):
    send_urgent_message(stack, console)
    post_action(console, path, body)

    assert get_row(console)["needs_human"] is is_open


@pytest.mark.parametrize(("path", "body"), [("reply", {"text": "One moment"}), ("done", {})])
@pytest.mark.parametrize("text", [URGENT_TEXT, "and one more thing about my bill"])
def test_a_message_that_staff_had_not_seen_keeps_it_open(stack, console, path, body, text):
    ask_for_staff(stack, console)
    seen_stamp = get_row(console)["work_item"]["stamp"]
    Chat(stack).say(text)

    post_action(console, path, body | {"seen_stamp": seen_stamp})

    assert (get_row(console)["needs_human"], bool(get_row(console)["handoff"])) == (True, True)


def test_an_emergency_in_other_words_is_urgent(stack, console):
    Chat(stack).say("my lips are swelling up and I feel faint")

    assert (list_open_reasons(console), list_notification_kinds(stack)) == ([["urgent"]], ["urgent"])


def test_an_undelivered_reply_restores_the_urgency_and_the_wait(stack, console):
    Phone(stack, "twilio").say(URGENT_TEXT)
    opened_at = get_row(console)["work_item"]["opened_at"]
    wait(stack, minutes=2)
    post_action(console, "reply", {"text": "Call us now"})
    report_post(stack, stack.providers.received[-1], "undelivered", 30006).to(stack)

    assert list_open_reasons(console) == [["urgent", "send_failed"]]
    assert get_row(console)["work_item"]["opened_at"] == opened_at


def test_a_delayed_message_that_was_written_before_staff_looked_keeps_it_open(stack, console):
    chat = Chat(stack)
    delayed_input = chat.input(Text(text="also my card was charged twice"))
    chat.say("Can I talk to a person?")
    seen_stamp = get_row(console)["work_item"]["stamp"]
    stack.run(delayed_input)

    post_action(console, "reply", {"text": "How can I help?", "seen_stamp": seen_stamp})

    assert list_open_reasons(console) == [["handoff"]]


def test_an_unseen_message_that_the_agent_answered_keeps_it_open(stack, console):
    send_urgent_message(stack, console)
    seen_stamp = get_row(console)["work_item"]["stamp"]
    post_action(console, "hand-back")
    assert Chat(stack).say("what are your hours?").sent

    post_action(console, "done", {"seen_stamp": seen_stamp})

    assert get_row(console)["needs_human"]


def test_a_late_done_does_not_end_a_colleagues_takeover(stack, console):
    ask_for_staff(stack, console)
    row = get_row(console)
    post_action(Console(stack, username="colleague"), "reply", {"text": "What is your order number?"})

    response = console.call("POST", f"conversations/{row['anchor']}/done", {"seen_stamp": row["work_item"]["stamp"]})

    assert (response.status, get_row(console)["handoff"]["staff"]) == (409, "colleague")


def test_a_reminder_does_not_hide_the_answer_to_a_question_from_staff(stack, console):
    book(stack, time="Thursday at 2pm")
    post_action(console, "reply", {"text": "Are you on any blood thinners?"})
    wait(stack, days=3, hours=4, minutes=30)
    assert "Reply YES" in list_sent_texts(stack)[-1]
    Chat(stack).say("Yes, warfarin")

    assert ["late_reply" in reasons for reasons in list_open_reasons(console)] == [True]


@pytest.mark.parametrize(("text", "is_open"), [("Sorry, I meant move it. Please call me", True), ("thanks", False)])
def test_a_request_after_an_opt_out_reaches_staff(stack, console, text, is_open):
    cancel_with_booking(stack, console)
    post_action(console, "done")

    assert (Chat(stack).say(text).sent, get_row(console)["needs_human"]) == ([], is_open)


def test_the_row_gains_each_message_that_waits_for_staff(stack, console):
    ask_for_staff(stack, console)
    Chat(stack).say("I was charged twice")

    assert get_row(console)["work_item"]["message"] == "Talk to a person · I was charged twice"


def test_urgent_comes_first_and_then_the_longest_wait(stack, console):
    numbers = [f"+1212555011{index}" for index in range(5)]
    for number, text in zip(numbers, ("Talk to a person", "Talk to a person", URGENT_TEXT, "hi", "hi"), strict=True):
        Chat(stack, address=number).say(text)
        wait(stack, minutes=1)
    Chat(stack, address=numbers[0]).say("hello?")
    Chat(stack, address=numbers[1]).say("anyone there?")

    assert [numbers.index(row["person"]["phone"]) for row in console.items("conversations")] == [2, 0, 1, 4, 3]


def test_a_message_after_done_during_a_pause_opens_it_again(stack, console):
    console.ask("PUT", "pause", {"paused": True})
    for text in ("hello", "anyone?"):
        Chat(stack).say(text)
    post_action(console, "done")
    Chat(stack).say("still here")

    assert (list_open_reasons(console), list_notification_kinds(stack)) == ([["paused"]], ["paused"] * 2)


def test_an_automatic_message_changes_neither_the_mark_nor_the_time(stack, console):
    book(stack)
    wait(stack, minutes=1)
    write_during_pause(stack, console)
    expected = get_row(console)
    wait(stack, minutes=40)
    Chat(stack).say("HELP")
    send_invitation(stack)
    wait(stack, days=2)
    row = get_row(console)

    assert row["sequence"] >= expected["sequence"] + 3
    assert (row["unanswered"], row["at"], row["last"]) == (True, expected["at"], expected["last"])


def test_a_note_is_for_staff_alone_and_the_agent_goes_on(stack, console):
    chat = Chat(stack, channel="web")
    chat.say("hello")
    for _ in range(2):
        post_action(console, "notes", {"text": "Owes $40", "request_id": "once"})
    entries = Console(stack, username="viewer").items(f"conversations/{get_row(console)['anchor']}/transcript")
    _, snapshot = find_conversation(stack.runtime.store, "mia", chat.address)

    assert [(each["staff"], each["note"], each["text"], each["reply"]) for each in entries if each["note"]] == [
        ("local", "Owes $40", "", [])
    ]
    assert "Owes" not in snapshot.model_dump_json()
    assert chat.say("how much is a facial?").sent


@pytest.fixture
def closed_window(stack, console):
    phone = Phone(stack, "whatsapp")
    phone.say("Talk to a person")
    wait(stack, days=2)
    return f"conversations/{get_row(console)['anchor']}"


def test_a_template_answers_outside_the_whatsapp_window(stack, console, closed_window):
    [choice] = [each for each in console.get(closed_window)["templates"] if each["id"] == "consult_invite"]
    incomplete = console.call("POST", f"{closed_window}/template", {"template": "consult_invite"})
    post_action(console, "template", {"template": "consult_invite", "fields": {"first_name": "Ada"}})

    assert (choice["fields"], incomplete.status, "first_name" in incomplete.text) == (["first_name"], 409, True)
    assert stack.providers.received[-1].request["template"]["name"] == "consult_invite"
    assert (get_row(console)["needs_human"], get_row(console)["handoff"]["staff"]) == (False, "local")


@pytest.mark.parametrize("text", ["STOP", "no more offers, but keep my reminders"])
def test_a_template_is_not_sent_against_the_persons_wish(stack, console, text):
    Phone(stack, "whatsapp").say(text)
    wait(stack, days=2)
    path = f"conversations/{get_row(console)['anchor']}"
    body = {"template": "consult_invite", "fields": {"first_name": "Ada"}}

    assert "consult_invite" not in [each["id"] for each in console.get(path)["templates"]]
    assert console.call("POST", f"{path}/template", body).status == 409


def test_a_waiting_handoff_of_format_1_is_open(stack, console):
    ask_for_staff(stack, console)
    store = stack.runtime.store
    key = keys.build_snapshot_key(get_row(console)["person"]["id"], "mia")
    item = store.main.get(key)
    stored = unpack_item(item, Snapshot).model_copy(update={"work_item": None})
    execute_write(store, store.main.build_put(item | pack_item(key, stored) | {"rank": {"S": "1#2027"}}))

    assert list_open_reasons(console) == [["handoff"]]
    post_action(console, "done")
    assert list_open_reasons(console) == []


@pytest.mark.parametrize(
    ("query", "expected"), [(BEN[-4:], [BEN]), (ADA[-7:], [ADA]), ("01", []), ("999 " + ADA[-4:], [])]
)
def test_the_end_of_a_number_finds_its_person(stack, console, query, expected):
    for number in (ADA, BEN):
        Chat(stack, address=number).say("hi")

    assert [row["person"]["phone"] for row in console.items("conversations", q=query)] == expected


def test_the_migration_lets_the_end_of_a_number_find_a_person_of_format_1(stack, console):
    store, key = stack.runtime.store, keys.build_person_key(Chat(stack).say("hi").person_id)
    store.main.update(key, UpdateExpression="REMOVE tags")
    assert console.items("people", q=ADA[-4:]) == []

    assert (migrate_table(store), migrate_table(store), len(console.items("people", q=ADA[-4:]))) == (1, 0, 1)


def test_the_count_makes_the_same_requests_for_any_number_of_conversations(stack, console):
    request_counts = []
    for indexes in (range(1), range(1, 12)):
        for index in indexes:
            Chat(stack, address=f"+121255501{index + 10}").say("Talk to a person")
        with record_aws_calls(stack) as requests:
            open_count = console.get("work-queue")["open_count"]
        request_counts.append(len(requests))

    assert (open_count, request_counts[1]) == (12, request_counts[0])
