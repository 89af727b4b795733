"""`turnline chat`, in JSON mode and in interactive mode."""

import json
import re
from http.server import BaseHTTPRequestHandler

import pytest

from support.commands import NOW, turnline
from support.mia import MIA
from turnline.conversation.trace import STAGE_NAMES
from turnline.errors import Transient
from turnline_infra.cli.chat_lines import MAX_LINE_BYTES
from turnline_infra.local.loopback import LoopbackServer
from turnline_infra.local.stack import DeadLetterError

BOOKING = ("I'd like to book a consultation", "Ada Lovelace", "Tuesday afternoon works. Can you book me with Dana?")
BOOKING_LINES = [{"text": text} for text in BOOKING]


def run_chat(stdin, *arguments):
    result = turnline("chat", *NOW, *arguments, typed=stdin)
    assert result.exit_code == 0, result.output
    return result


def run_json_chat(lines, *arguments):
    stdin = b"".join((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n" for line in lines)
    records = [json.loads(line) for line in run_chat(stdin, "--json", *arguments).stdout.splitlines()]
    assert len(records) == len(lines)
    return records


def run_interactive_chat(*input_lines, arguments=()):
    return run_chat("".join(f"{line}\n" for line in input_lines), *arguments).output


def test_each_line_gives_its_turn_record_and_a_redelivery_does_nothing():
    tap = {"tap": "Yes, book it", "id": 7}

    *_, question, booked, duplicate = run_json_chat([*BOOKING_LINES, tap, tap])

    [sent] = question["sent"]
    assert (sent["channel"], sent["chips"]) == ("rcs", ["Yes, book it", "Pick another time"])
    assert (booked["status"], booked["outcomes"], booked["flow"]) == ("completed", ["call booked"], None)
    assert (duplicate["status"], duplicate["id"], len(duplicate["stages"])) == ("duplicate", booked["id"], 7)
    assert [duplicate[key] for key in ("sent", "actions", "outcomes", "agent_calls")] == [[], [], [], 0]


def test_one_number_is_one_conversation_on_every_channel_however_it_is_typed():
    channels = ["sms", "whatsapp", "web", "rcs"]
    numbers = ["(212) 555-0142", "+12125550142", 2125550142, "+1 212 555 0142"]
    lines = [{"text": f"Hi {c}", "channel": c, "from": number} for c, number in zip(channels, numbers, strict=True)]

    *records, other = run_json_chat([*lines, {"text": "Hi"}])

    assert [(record["sequence"], record["sent"][0]["channel"]) for record in records] == [*enumerate(channels, 1)]
    assert other["sequence"] == 1


def test_a_timer_that_fires_on_the_way_adds_no_line():
    *_, booked, later = run_json_chat(
        [*BOOKING_LINES, {"tap": "Yes, book it"}, {"text": "Hi", "at": "2027-01-06T10:00-05:00"}]
    )

    assert (later["sequence"] - booked["sequence"], later["at"][:16]) == (2, "2027-01-06T15:00")


def test_a_bad_line_gets_its_cause_and_changes_nothing():
    later = "2027-03-01T09:00Z"
    invalid_lines = [
        (b"hello", "one JSON object"),
        (b"", "one JSON object"),
        (b"[1]", "one JSON object"),
        (b"[" * 9999, "one JSON object"),
        (b'{"text": "\\ud800"}', "one JSON object"),
        (b'{"text": "caf\xe9"}', "UTF-8"),
        (b"x" * MAX_LINE_BYTES * 3, "limit"),
        (b"x" * MAX_LINE_BYTES, "limit"),
        ({}, '"text" or "tap"'),
        ({"text": "a", "tap": "b", "at": later}, "not both"),
        ({"text": ["a"]}, "text:"),
        ({"text": "a" * 5000, "at": later}, "4096"),
        ({"text": "a", "form": "+12125550101"}, "form: There is no such key"),
        ({"text": "a", "channel": "fax"}, "'sms'"),
        ({"text": "a", "from": "Ada", "at": later}, "not a phone number"),
        ({"text": "a", "at": "tomorrow"}, "at: Write a time"),
        ({"text": "a", "at": "2027-01-05T09:00"}, "offset"),
        ({"text": "a", "at": "9999-12-31T23:00-05:00"}, "year"),
        ({"tap": "Never offered"}, "No chip"),
    ]

    *errors, valid_record = run_json_chat([*(line for line, _ in invalid_lines), b'\xef\xbb\xbf{"text": "Hi"}\r'])

    for number, (error, (_, expected_error)) in enumerate(zip(errors, invalid_lines, strict=True), 1):
        assert (error["status"], error["line"]) == ("error", number)
        assert expected_error in error["error"]
    assert (valid_record["status"], valid_record["sequence"], valid_record["at"][:10]) == ("completed", 1, "2027-01-04")


def test_a_channel_can_be_tried_before_the_agent_has_it(edit_agent):
    def remove_phone_channels(text):
        return text[: text.index("  sms:")] + text[text.index("  web:") :]

    agent_directory = edit_agent(MIA, {"agent.yaml": remove_phone_channels})

    records = run_json_chat(
        [{"text": "Hi", "channel": channel} for channel in ("sms", "rcs", "whatsapp")], agent_directory
    )

    assert [record["sent"][0]["delivery"] for record in records] == ["accepted"] * 3


def test_a_person_sees_chips_taps_one_and_asks_why():
    output = run_interactive_chat(*BOOKING, "/tap 1", "/why", "/wait 27 hours")

    assert "Mia: Book Tuesday 2:00 pm with Dana?\n     [1 Yes, book it]  [2 Pick another time]" in output
    why_output, wait_output = output.partition("You: /why")[2].split("You: /wait")
    assert all(f"{number}. {name}" in why_output for number, name in enumerate(STAGE_NAMES, 1))
    assert all(fact in why_output for fact in ("scheduling.book", "call booked", "Not called"))
    assert "Tuesday 5 January 2027, 11:00 EST\nMia: " in wait_output


def test_why_lists_the_routing_candidates_at_stage_4():
    output = run_interactive_chat("could someone fit me in", "/why")

    stage_output = output.partition(f"4. {STAGE_NAMES[3]}")[2].partition(f"5. {STAGE_NAMES[4]}")[0]
    labels = re.findall(r" [01]\.\d\d (?!ms)(.+)", stage_output)
    assert (labels[0], len(labels)) == ("Book a consultation call", 3)


def test_a_person_can_change_channel_and_number():
    output = run_interactive_chat("/channel SMS", *BOOKING, "/from 212 555 0177", "/tap 1", "/quit", "Never read")

    assert "Book Tuesday 2:00 pm with Dana? Reply YES to confirm" in output
    assert "You are +12125550177 on sms" in output
    assert output.endswith("There is no chip to tap yet.\n\nYou: /quit\n")


def test_an_invalid_command_is_explained_and_sends_nothing():
    invalid_commands = {
        "/chanel": "Did you mean /channel?",
        "/why": "no turn to explain",
        "/channel fax": "sms, rcs, whatsapp or web",
        "/from me": "not a phone number",
        "/wait soon": "Say how long",
        "/wait 99999999 days": "Say how long",
        "/at noon": "Give a date and time",
        "/at 0001-01-01": "The year",
        "x" * 5000: "at most 4,096",
        "/help": "/tap 1",
    }

    _, *outputs, _ = run_interactive_chat(*invalid_commands).split("\nYou: ")

    for output, expected_error in zip(outputs, invalid_commands.values(), strict=True):
        assert expected_error in output
        assert "Mia:" not in output


def test_escape_sequences_in_a_message_do_not_reach_the_terminal():
    assert "\x1b" not in run_interactive_chat("Hi \x1b]0;title\x07", "/why", "/why json")


def test_only_bedrock_gets_the_owners_credentials(monkeypatch):
    signatures = []

    class FakeBedrockHandler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            signatures.append(self.headers["authorization"])
            self.send_error(403)

    server = LoopbackServer(FakeBedrockHandler)
    server.start()
    monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", server.url)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "OWNERS")
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    try:
        [record] = run_json_chat([{"text": "Is it a good idea before a wedding?"}], "--model", "bedrock:some.model")
    finally:
        server.stop()

    assert "Credential=OWNERS/" in signatures[0]
    assert "/eu-west-1/bedrock/" in signatures[0]
    assert record["sent"]


def test_an_input_that_always_fails_raises_and_is_dead_lettered(stack, chat):
    def fail_ingest(call, proceed):
        if call.operation == "ingest":
            raise Transient("down")
        return proceed()

    with stack.intercept(fail_ingest), pytest.raises(DeadLetterError, match=r"dead letter\. Turn \w+ ended FAILED"):
        chat.say("Hi")
    stack.aws.queues["live"].redrive_dead_letters()
    stack.drain()

    assert [record.input.text for record in chat.records()] == ["Hi"]
