"""The list of messages that the agent could not answer."""

import json
import random
from datetime import timedelta

from support.console import Console, copy_records, record_aws_calls
from support.files import send_file
from support.mia import ADA, BEN, CY, MIA
from support.providers import Phone
from support.runtimes import use_model
from support.storage import dump_requests, scan_tables
from turnline.conversation.unanswered import SIGNATURE_BITS, LogUnanswered
from turnline.deciders.models.scripted import ScriptedModel
from turnline.store.table import call_dynamodb
from turnline.store.unanswered import MAX_WINDOW_SIZE, build_unanswered_writes
from turnline_infra.local.chat import Chat

GIFT_QUESTIONS = {
    ADA: "Do you sell gift cards?",
    BEN: "hi, can I buy a gift certificate",
    CY: "do u have gift vouchers",
}


def list_group_texts(console, **query):
    """Return the texts of each group, oldest first."""
    groups = console.items("unanswered", **query)
    pages = (console.items(f"unanswered/{group['example']['id']}", limit=2) for group in groups)
    return [[message["text"] for message in reversed(messages)] for messages in pages]


def send_in_order(stack, texts_by_address):
    for address, text in texts_by_address:
        stack.clock.advance(timedelta(minutes=1))
        Phone(stack, "twilio", address).say(text)


def set_dismissal(console, group, *, dismissed=True):
    console.ask("PUT", "dismissals", {"message_ids": group["message_ids"], "dismissed": dismissed})


def test_paraphrases_share_a_group_and_the_most_people_come_first(stack, console):
    repeated = [
        (ADA, text) for text in ("Are you hiring?", "are you hiring??", "Are you hiring now?", "ARE YOU HIRING")
    ]
    send_in_order(stack, [*GIFT_QUESTIONS.items(), *repeated, (BEN, "How much is a chemical peel?")])

    gifts, jobs = console.items("unanswered", limit=1)

    assert [(each["person_count"], len(each["message_ids"])) for each in (gifts, jobs)] == [(3, 3), (1, 4)]
    for message in console.items(f"unanswered/{gifts['example']['id']}"):
        records = {each["sequence"]: each for each in console.items(f"conversations/{message['anchor']}/turns")}
        assert "gift" in message["text"] and message["text"] in records[message["sequence"]]["input"]["text"]


def test_only_the_unanswered_part_is_listed_and_a_pronoun_gets_its_subject(chat, console):
    chat.say("How much is a peel? Do you sell gift cards?")
    chat.with_(CY).say("Do you have wifi? And is there a student discount?")
    chat.with_(BEN).say("do you do botox?")
    chat.with_(BEN).say("how much is it?")

    groups = console.items("unanswered")

    assert sorted(list_group_texts(console)) == [
        ["And is there a student discount?"],
        ["Do you have wifi?"],
        ["Do you sell gift cards?"],
        ["do you do botox?", "how much is it?"],
    ]
    assert (groups[0]["latest"]["subject"], groups[1]["example"]["cause"]) == ("do you do botox?", "unknown")


def test_tests_fragments_files_and_misread_answers_are_not_listed(stack, chat, console):
    Chat(stack, address=BEN, test=True).say("Are you hiring?")
    console.ask("POST", "playground/one", {"content": {"type": "message", "text": "Are you hiring?"}})
    send_file(Phone(stack, "rbm", CY), caption="this thing here")
    for text in ("???", "👍🏽🦄", "8841", "testing 123", "this is a test message", "how much is the"):
        chat.with_(CY).say(text)
        stack.pass_time(stack.clock.now() + timedelta(minutes=2))
    for text in ("I'd like to book a consultation", "Ada Okafor"):
        chat.say(text)
    misread_turns = [chat.say(text) for text in ("the purple elephant one", "purple?")]

    chat.say("Do you sell gift cards?")

    assert all(turn.commands[0]["type"] == "clarify" for turn in misread_turns)
    assert list_group_texts(console) == [["Do you sell gift cards?"]]


def test_a_model_reports_by_its_intent_or_its_reply(stack, chat, console):
    cases = (
        ("Do you sell gift cards?", {"intent": "unknown"}, "unknown"),
        ("Are you hiring?", {"intent": "unclear"}, "unclear"),
        ("Do you have wifi?", {"say": [{"text": "Sorry, I don’t have any information about that."}]}, "unknown"),
        ("Are dogs allowed?", {"say": [{"text": "Yes. If you're not sure about yours, just ask."}]}, None),
    )
    use_model(stack, ScriptedModel([{"playbook": "treatments", **form} for _, form, _ in cases]))

    assert {chat.say(text).decider for text, _, _ in cases} == {"scripted"}
    causes = {group["example"]["text"]: group["example"]["cause"] for group in console.items("unanswered")}
    assert causes == {text: cause for text, _, cause in cases if cause}


def test_an_unanswered_turn_makes_no_more_requests_than_an_answered_one(stack, chat):
    for text in ("hello", "Does the laser hurt?"):  # These fill the caches.
        chat.say(text)
    operations, item_counts = [], []
    for text in ("How much is a peel?", "Do you sell gift cards?"):
        with record_aws_calls(stack) as calls:
            chat.say(text)
        operations.append(sorted(call.operation for call in calls))
        item_counts.append(sum(dump_requests(call.request).count('"UNANSWERED#') for call in calls))

    assert (operations[0], item_counts) == (operations[1], [0, 1])


def test_a_dismissed_group_returns_when_it_is_asked_again(stack, console):
    first, second, third = GIFT_QUESTIONS.items()
    send_in_order(stack, [first])
    [stale_group] = console.items("unanswered")
    send_in_order(stack, [second])
    set_dismissal(console, stale_group)
    [group] = console.items("unanswered")  # The operator had not seen the second message.

    set_dismissal(console, group)
    assert (console.items("unanswered"), len(console.items("unanswered", dismissed=True))) == ([], 1)
    set_dismissal(console, group, dismissed=False)
    assert [each["is_asked_again"] for each in console.items("unanswered")] == [False]

    set_dismissal(console, group)
    send_in_order(stack, [third])
    assert [(each["person_count"], each["is_asked_again"]) for each in console.items("unanswered")] == [(3, True)]
    actions = {entry["action"] for entry in console.items("audit")}
    assert actions == {"list_unanswered", "dismiss_unanswered", "restore_unanswered"}


def test_export_and_erasure_cover_the_list(stack, chat, console):
    turn = chat.say("Do you sell zebra gift cards?")
    chat.with_(BEN).say("Do you sell gift cards?")
    for group in console.items("unanswered"):
        set_dismissal(console, group)

    [history] = console.get(f"people/{turn.person_id}/export")["histories"]
    console.ask("DELETE", f"people/{turn.person_id}")

    assert [message["text"] for message in history["unanswered"]] == ["Do you sell zebra gift cards?"]
    assert list_group_texts(console, dismissed=True) == [["Do you sell gift cards?"]]
    stored = json.dumps(scan_tables(stack.runtime))
    assert ("zebra" in stored, stored.count("signature:")) == (False, 1)


def test_messages_expire_with_keep_transcripts(open_stack, edit_agent):
    stack = open_stack(edit_agent(MIA, {"agent.yaml": lambda text: f"keep_transcripts: 1 day\n{text}"}))
    console, chat = Console(stack), Chat(stack)
    turn = chat.say("do you do botox?")
    stack.clock.advance(timedelta(minutes=10))
    chat.say("how much is it?")

    stack.clock.advance(timedelta(hours=23, minutes=55))

    page, export = console.get("unanswered"), console.get(f"people/{turn.person_id}/export")
    assert (list_group_texts(console), page["retention_hours"]) == ([["how much is it?"]], 24)
    assert "botox" not in json.dumps([page, export["histories"][0]["unanswered"]])


def test_the_list_makes_the_same_requests_at_100_and_at_10_000(stack, chat, console):
    store, record, request_sets, pages = stack.runtime.store, chat.say("hello"), [], []
    signatures = (f"{random.Random(seed).getrandbits(SIGNATURE_BITS):x}" for seed in range(80))
    effects = [LogUnanswered(text="?", cause="unknown", signature=signature) for signature in signatures]
    for numbers in (range(100), range(100, 10_000)):
        puts = []
        for copy in copy_records(record, numbers, conversations=500):
            effect = effects[copy.sequence % len(effects)]
            puts += [
                {"PutRequest": {"Item": each["Put"]["Item"]}} for each in build_unanswered_writes(store, copy, [effect])
            ]
        for start in range(0, len(puts), 25):
            call_dynamodb(store, "batch_write_item", RequestItems={store.main.name: puts[start : start + 25]})
        with record_aws_calls(stack) as calls:
            pages.append(console.get("unanswered"))
        request_sets.append(sorted((call.operation, call.request.get("Limit")) for call in calls))

    assert request_sets[0] == request_sets[1]
    assert [(len(page["items"]), page["message_count"], page["is_truncated"]) for page in pages] == [
        (50, 100, False),
        (50, MAX_WINDOW_SIZE, True),
    ]
