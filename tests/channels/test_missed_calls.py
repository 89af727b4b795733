"""A signed voice webhook rings the business's phone, and a caller whom nobody answers is texted once."""

import json
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit
from xml.etree.ElementTree import fromstring

import pytest

from support.agent_directories import assert_reported, make_flow, make_settings, make_template, write_agent
from support.console import Console
from support.outbox import advance_time, list_received_texts
from support.providers import NUMBER, SMS_SENDER, Phone, build_twilio_post, report_post
from support.runtimes import use_production_webhook_policy
from turnline.conversation.inputs import CLOCK_SKEW_SECONDS, StaffInput
from turnline.definition.playbook import Template
from turnline.ids import generate_id
from turnline.store.switches import set_paused
from turnline_infra.cli.check_report import build_report_or_exit
from turnline_infra.cloud.provider_checks import find_provider_problems
from turnline_infra.compiler import compile_agent
from turnline_infra.local.chat import Chat

VOICE_PATH = "/channels/twilio/ada/voice"
RING_NUMBER, NORTH, NORTH_RING_NUMBER, SOUTH = "+12125550150", "+12125550151", "+12125550152", "+12125550153"
TEXT = "Sorry we missed your call. Reply YES for a quote."
SMS = f'channels:\n  sms:\n    sender: "{SMS_SENDER}"\n'
SETTINGS = f"""{SMS}
locations:
  - {{name: North, address: 1 North Road, number: "{NORTH}"}}
  - {{name: South, address: 2 South Road, number: "{SOUTH}"}}
missed_calls:
  template: note
  ring: (212) 555-0150
  ring_at:
    North: (212) 555-0152
    South: none
wording:
  missed_call: "<Play>Rock & roll</Play>"
"""


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    review = f'playbook: job\nreviewed: "{Template(id="note", name="Note", text=TEXT).fingerprint}"'
    flow = make_flow("- collect: name\n  ask: Your name?\n- confirm: Shall I send it?\n- outcome: quoted")
    files = make_settings(SETTINGS) | flow | make_template(TEXT, review)
    return compile_agent(write_agent(tmp_path_factory.mktemp("calls") / "ada", files))


@pytest.fixture
def stack(open_stack, compiled):
    stack = open_stack(compiled)
    use_production_webhook_policy(stack)
    return stack


class Call:
    """One inbound call. It posts Twilio's callbacks to the URLs in the TwiML that it was given."""

    def __init__(self, stack, caller=NUMBER, called=SMS_SENDER, **fields):
        self.stack, self.form = stack, {"CallSid": generate_id(), "From": caller, "To": called}
        self.twiml = self.post_form(VOICE_PATH, self.form | fields)
        self.dial = self.twiml.find("Dial")

    def post_form(self, url, form, **options):
        response = build_twilio_post(self.stack, form, urlsplit(url).path).to(self.stack, **options)
        assert response.status == 200, response.text
        return fromstring(response.text)

    def end_dial(self, status="no-answer", **options):
        return self.post_form(self.dial.get("action"), self.form | {"DialCallStatus": status}, **options)

    def end_leg(self, status):
        number, caller_id = self.dial.find("Number"), self.dial.get("callerId", self.form["From"])
        form = {"CallSid": "CA2", "ParentCallSid": self.form["CallSid"], "From": caller_id, "To": number.text}
        self.post_form(number.get("statusCallback"), form | {"CallStatus": status})


def list_alerts(stack):
    """Return the kind of each notification that pages staff."""
    attributes = (message["MessageAttributes"] for message in stack.published)
    return [each["kind"]["StringValue"] for each in attributes if each["needs_human"]["StringValue"] == "true"]


def get_last_record(stack, address=NUMBER):
    return Chat(stack, address=address).records()[-1]


@pytest.mark.parametrize(("called", "expected_number"), [(SMS_SENDER, RING_NUMBER), (NORTH, NORTH_RING_NUMBER)])
@pytest.mark.parametrize("status", ["no-answer", "busy", "failed"])
def test_an_unanswered_call_is_texted_from_the_number_called(stack, called, expected_number, status):
    call = Call(stack, called=called)
    assert (call.dial.findtext("Number"), call.dial.get("timeout"), stack.providers.sent) == (expected_number, "15", [])

    twiml = call.end_dial(status)

    [message] = stack.providers.received
    assert (message.to, message.request["From"], message.text) == (NUMBER, called, TEXT)
    assert ([verb.tag for verb in twiml], twiml.findtext("Say")) == (["Say", "Hangup"], "<Play>Rock & roll</Play>")
    assert (len(stack.published), list_alerts(stack)) == (1, [])


def test_the_text_is_sent_in_quiet_hours_and_begins_its_playbook(stack):
    advance_time(stack, hours=15)
    Call(stack).end_dial()

    assert (list_received_texts(stack), get_last_record(stack).playbook.name) == ([TEXT], "The job")
    assert Phone(stack, "twilio", agent="ada").say("yes") == ["Your name?"]


@pytest.mark.parametrize(
    ("texts", "starts_flow"),
    [
        (["where are you?", "yes"], True),
        (["where are you?", "ok", "thanks", "yes please"], True),
        (["do you sell pizza?", "yes"], True),
        (["¿dónde están?", "sí"], True),
        (["where are you?", "ok"], False),
        (["where are you?", "no thanks", "yes"], False),
    ],
)
def test_a_yes_after_a_question_still_accepts_the_text(stack, texts, starts_flow):
    Call(stack).end_dial()
    phone = Phone(stack, "twilio", agent="ada")

    replies = [phone.say(text) for text in texts]

    assert (replies[-1] == ["Your name?"]) is starts_flow, replies


def test_the_sample_events_ring_and_then_text(stack):
    directory = Path(__file__).parents[2] / "events" / "twilio_voice"
    call = Call(stack, **json.loads((directory / "incoming_call.json").read_text("utf-8")))

    call.post_form(call.dial.get("action"), json.loads((directory / "dial_ended.json").read_text("utf-8")))

    assert list_received_texts(stack) == [TEXT]


def test_an_answered_call_leaves_nothing(stack):
    call = Call(stack)
    call.end_leg("completed")

    assert [verb.tag for verb in call.end_dial("completed")] == ["Hangup"]
    assert (stack.providers.sent, Chat(stack).records()) == ([], [])


def test_an_early_hang_up_is_texted_once_whichever_callbacks_follow(stack):
    call = Call(stack, called=NORTH)
    call.end_leg("canceled")
    assert stack.providers.received[0].request["From"] == NORTH

    advance_time(stack, hours=5)
    call.end_dial()
    call.end_leg("canceled")

    assert (list_received_texts(stack), len(Chat(stack).records())) == ([TEXT], 1)


def test_repeated_calls_get_one_text_and_one_alert_in_the_interval(stack):
    for _ in range(4):
        Call(stack).end_dial()
        advance_time(stack, hours=1)
    assert (list_received_texts(stack), list_alerts(stack), len(stack.published)) == ([TEXT], ["missed_call"], 4)

    Call(stack).end_dial()

    assert list_received_texts(stack) == [TEXT, TEXT]


@pytest.mark.parametrize("policy", ["opt_out", "handoff", "paused"])
def test_a_call_that_may_not_be_texted_alerts_staff_and_is_never_texted_later(stack, policy):
    chat = Chat(stack, channel="sms")
    chat.say("STOP" if policy == "opt_out" else "Hello")
    if policy == "handoff":
        chat.send(StaffInput(action="take_over", staff="Sam"))
    set_paused(stack.runtime.store, "ada", policy == "paused", "Sam")
    stack.providers.received.clear()

    Call(stack).end_dial()
    assert [each.name for each in get_last_record(stack).policies] == [policy]
    set_paused(stack.runtime.store, "ada", False, "Sam")
    advance_time(stack, hours=2)

    assert (stack.providers.sent, list_alerts(stack)) == ([], ["missed_call"])


def test_an_unreviewed_template_is_not_sent_and_health_says_so(open_stack, compiled):
    templates = {"note": compiled.agent.templates["note"].model_copy(update={"text": "Edited."})}
    stack = open_stack(replace(compiled, agent=compiled.agent.model_copy(update={"templates": templates})))

    Call(stack).end_dial()

    assert (stack.providers.sent, list_alerts(stack)) == ([], ["missed_call"])
    assert "turnline review" in next(find_provider_problems(stack.runtime))


def test_a_call_that_is_processed_late_is_not_texted(stack):
    Call(stack).end_dial(drain=False)
    stack.clock.advance(timedelta(hours=1))
    stack.drain()

    assert (stack.providers.sent, list_alerts(stack)) == ([], ["missed_call"])


def test_a_flow_in_progress_survives_the_call(stack):
    Call(stack).end_dial()
    advance_time(stack, hours=5)
    phone = Phone(stack, "twilio", agent="ada")
    phone.say("yes")
    [question] = phone.say("Ana Ruiz")

    Call(stack).end_dial()
    assert list_received_texts(stack)[-2:] == [TEXT, question]
    # A yes that follows the question sooner than this may have been meant for the earlier invitation.
    reply_stamp = stack.clock.get_timestamp() + CLOCK_SKEW_SECONDS + 1
    with patch.object(stack.clock, "get_timestamp", lambda: reply_stamp):
        phone.say("yes")

    assert get_last_record(stack).outcomes == ["quoted"]


@pytest.mark.parametrize(
    ("caller", "expected_reason"),
    [
        ("+447400123456", "country (GB)"),
        ("+18762101234", "country (JM)"),
        ("+88216123456789", "missed_calls.countries"),
        ("+18005550123", "service number"),
        (NORTH, "business's own"),
        (NORTH_RING_NUMBER, "business's own"),
    ],
)
def test_a_number_that_is_not_texted_still_rings_and_reaches_staff(stack, caller, expected_reason):
    Call(stack, caller).end_dial()

    assert expected_reason in get_last_record(stack, caller).policies[0].reason
    assert (stack.providers.sent, list_alerts(stack)) == ([], ["missed_call"])


def test_a_listed_country_is_texted_unless_the_number_is_a_landline(open_stack, compiled):
    settings = compiled.agent.missed_calls.model_copy(update={"countries": ("GB",)})
    stack = open_stack(replace(compiled, agent=compiled.agent.model_copy(update={"missed_calls": settings})))

    for caller in ("+447400123456", "+442079460123"):
        Call(stack, caller).end_dial()

    assert [message.to for message in stack.providers.received] == ["+447400123456"]


def test_a_landline_that_the_carrier_reports_alerts_staff(stack):
    Call(stack).end_dial()

    report_post(stack, stack.providers.received[0], "undelivered", 30006).to(stack)

    assert list_alerts(stack) == ["send_failed"]


@pytest.mark.parametrize("caller", ["anonymous", "+266696687", ""])
def test_a_withheld_number_rings_and_is_listed_once_for_staff(stack, caller):
    call = Call(stack, caller)
    call.end_leg("no-answer")

    assert "can't see your number" in call.end_dial().findtext("Say")
    [conversation] = Console(stack, "ada").items("conversations")
    entries = Console(stack, "ada").items(f"conversations/{conversation['anchor']}/transcript")
    assert (call.dial.get("callerId"), [entry["kind"] for entry in entries]) == (SMS_SENDER, ["missed_call"])
    assert (stack.providers.sent, list_alerts(stack)) == ([], [])
    assert (conversation["person"]["is_withheld_caller"], conversation["ends_with_missed_call"]) == (True, True)
    reply_path = f"conversations/{conversation['anchor']}/reply"
    assert Console(stack, "ada").call("POST", reply_path, {"text": "Hello"}).status == 409


def test_a_conversation_ends_with_a_missed_call_only_until_a_message_follows(stack):
    def list_flags():
        return [each["ends_with_missed_call"] for each in Console(stack, "ada").items("conversations")]

    Call(stack).end_dial()
    assert list_flags() == [False]
    advance_time(stack, minutes=10)
    Call(stack).end_dial()
    assert list_flags() == [True]


@pytest.mark.parametrize("options", [{"called": SOUTH}, {"ForwardedFrom": RING_NUMBER}])
def test_a_forwarded_call_is_texted_without_ringing_again(stack, options):
    call = Call(stack, **options)

    assert ([verb.tag for verb in call.twiml], list_received_texts(stack)) == (["Say", "Hangup"], [TEXT])


@pytest.mark.parametrize("caller", [SMS_SENDER, RING_NUMBER])
def test_a_call_from_either_end_of_the_dial_does_not_loop(stack, caller):
    assert (Call(stack, caller).dial, stack.providers.sent) == (None, [])


def test_a_call_needs_a_signature_and_one_of_the_agents_numbers(stack):
    form = {"CallSid": "CA1", "From": NUMBER, "To": SOUTH}
    signed = build_twilio_post(stack, form, VOICE_PATH)
    posts = (
        signed._replace(body=signed.body.replace(b"0100", b"0101")),
        build_twilio_post(stack, form | {"To": "+12125550177"}, VOICE_PATH),
        build_twilio_post(stack, form | {"AccountSid": "AC" + "1" * 32}, VOICE_PATH),
        build_twilio_post(stack, form | {"CallSid": ""}, VOICE_PATH),
    )

    assert ([post.to(stack).status for post in posts], stack.providers.sent) == ([403, 403, 403, 400], [])


@pytest.mark.parametrize(
    ("fields", "expected_text"),
    [
        ({"voice_url": None}, "is not set"),
        ({"voice_url": "https://old.example/voice"}, "old.example"),
        ({"voice_method": "GET"}, "method"),
        ({"trunk_sid": "TK1"}, "SIP trunk"),
        ({"capabilities": {"voice": False}}, "cannot receive calls"),
    ],
)
def test_health_checks_the_voice_url_of_each_number(stack, fields, expected_text):
    numbers = stack.providers.twilio_numbers.settings
    numbers |= {number: {"voice_url": stack.url + VOICE_PATH} for number in (SMS_SENDER, NORTH, SOUTH)}
    assert list(find_provider_problems(stack.runtime)) == []

    numbers[NORTH] = numbers[NORTH] | fields

    [problem] = find_provider_problems(stack.runtime)
    assert NORTH in problem and expected_text in problem


def test_a_saved_evaluation_has_the_call(stack):
    Call(stack, called=NORTH).end_dial()
    Phone(stack, "twilio", agent="ada").say("yes")
    [conversation] = Console(stack, "ada").items("conversations")

    saved = Console(stack, "ada").get(f"conversations/{conversation['anchor']}/evaluation")["text"]

    assert "call: missed" in saved and "to: North" in saved


def test_check_reports_each_invalid_setting(tmp_path):
    settings = """missed_calls:
  template: note
  ring: (212) 555-0199 <<<
  ring_at:
    East: reception <<<
  ring_for: 1 hour <<<
  countries: [UK] <<<
"""
    files = make_settings(SMS + settings) | make_template("Sorry, {first_name}. <<<")

    assert_reported(tmp_path / "ada", files, "loop", "phone number", "ring_for", "country's code", "may have no value")


def test_check_reports_a_missing_template_location_and_number(tmp_path):
    settings = "missed_calls: <<<\n  template: absent <<<\n  ring: none\n  ring_at:\n    East: none <<<"

    assert_reported(tmp_path / "ada", make_settings(settings), "no number to call", "no template", "no location")


def test_check_warns_of_an_unreviewed_template(tmp_path, compiled):
    files = make_settings(SETTINGS) | make_template(TEXT)

    report = build_report_or_exit(write_agent(tmp_path / "ada", files), as_json=False)

    assert 'note.md:2: The template "note" is not reviewed as it stands, so no caller is texted' in report
    assert compiled.warnings == ()
