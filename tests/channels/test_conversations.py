"""End-to-end conversations, from signed webhooks to the requests that the providers receive."""

from datetime import UTC, datetime, timedelta

import pytest

from support.providers import (
    NUMBER,
    RCS_SENDER,
    Phone,
    build_whatsapp_batch,
    build_whatsapp_post,
    rbm_post,
    report_post,
)
from turnline.conversation.inputs import Outreach, StaffInput
from turnline.conversation.person import Consent
from turnline.store.conversations import find_conversation, find_person_by_address
from turnline_infra.local.chat import Chat
from turnline_infra.local.clients import Refused
from turnline_infra.local.stand_ins import twilio

QUESTION = "Book Tuesday 2:00 pm with Dana?"
SMS_QUESTION = f"{QUESTION} Reply YES to confirm"


def reach_confirmation(phone):
    phone.say("I'd like to book a consultation")
    phone.say("Alex Rivera")
    return phone.say("Tuesday afternoon works. Can you book me with Dana?")


def get_last_turn(stack):
    chat = Chat(stack)
    return chat.records(after=chat.sequence - 1)[0]


def get_consent(runtime, address=NUMBER):
    return find_conversation(runtime.store, "mia", address)[0].consent


@pytest.mark.parametrize("provider", ["twilio", "rbm", "whatsapp"])
def test_a_call_is_booked_through_each_provider(stack, provider):
    phone = Phone(stack, provider)

    assert reach_confirmation(phone) == [SMS_QUESTION if provider == "twilio" else QUESTION]
    [confirmation] = phone.say("YES") if provider == "twilio" else phone.tap("Yes, book it")
    report_post(stack, stack.providers.received[-1], "DELIVERED" if provider == "rbm" else "delivered").to(stack)

    assert confirmation.startswith("You're booked, Alex. Dana")
    assert {item.provider for item in stack.providers.received} == {provider}
    assert (get_last_turn(stack).outcomes, get_last_turn(stack).sent[0].delivery) == (["call booked"], "delivered")


def test_a_conversation_begun_on_rcs_goes_on_by_sms_and_whatsapp_under_one_anchor(stack):
    rcs, sms = Phone(stack, "rbm", "+5511987654321"), Phone(stack, "twilio", "+5511987654321")
    whatsapp = Phone(stack, "whatsapp", "+551187654321")

    rcs.say("I'd like to book a consultation")
    sms.say("Alex Rivera")
    whatsapp.say("Tuesday afternoon works. Can you book me with Dana?")
    whatsapp.tap("Yes, book it")

    turns = Chat(stack, address="+5511987654321").records()
    assert [turn.sent[0].channel for turn in turns] == ["rcs", "sms", "whatsapp", "whatsapp"]
    assert (len({turn.anchor for turn in turns}), turns[-1].outcomes) == (1, ["call booked"])
    assert stack.providers.received[-1].to == "+551187654321"


def test_a_typed_number_does_what_the_tap_does(stack):
    tapping_phone, typing_phone = Phone(stack, "whatsapp"), Phone(stack, "twilio", "+12125550101")
    for phone in (typing_phone, tapping_phone):
        phone.say("I'd like to book a consultation")
        phone.say("Alex Rivera")
    second_label = list(stack.providers.received[-1].choices.values())[1]

    assert typing_phone.say("2") == [f"{tapping_phone.tap(second_label)[0]} Reply YES to confirm"]


def test_a_fast_typists_messages_are_handled_in_the_order_accepted(stack):
    messages = ["I'd like to book a consultation", "Alex Rivera", "Tuesday afternoon works. Can you book me with Dana?"]
    for text in messages:
        Phone(stack, "twilio").message(text).to(stack, drain=False)

    stack.drain()

    assert [turn.input.text for turn in Chat(stack).records()] == messages
    assert stack.providers.received[-1].text == SMS_QUESTION


@pytest.mark.parametrize("provider", ["rbm", "whatsapp"])
@pytest.mark.parametrize(("seconds_ago", "outcomes"), [(0, ["call booked"]), (60, [])])
def test_a_yes_that_was_written_before_the_question_does_not_answer_it(
    production_stack, monkeypatch, provider, seconds_ago, outcomes
):
    monkeypatch.setattr("turnline.providers.rbm.sending.get_access_token", lambda runtime, account: "token")
    production_stack.clock.get_timestamp = lambda: production_stack.clock.now().timestamp()
    phone = Phone(production_stack, provider)
    reach_confirmation(phone)
    production_stack.clock.advance(timedelta(seconds=10))
    sent_at = datetime.fromtimestamp(int(production_stack.runtime.clock.get_timestamp()) - seconds_ago, UTC)
    time_fields = {"sendTime": f"{sent_at:%Y-%m-%dT%H:%M:%S}.000000001Z", "timestamp": str(int(sent_at.timestamp()))}

    assert phone.post(phone.message("Yes", **time_fields))
    assert get_last_turn(production_stack).outcomes == outcomes


def test_an_older_message_that_is_edited_into_a_yes_confirms_nothing(stack):
    phone = Phone(stack, "whatsapp")
    reach_confirmation(phone)

    [reply] = phone.post(phone.message("", type="edit", edit={"message": {"text": {"body": "Yes"}}}))

    assert (QUESTION in reply, get_last_turn(stack).outcomes) == (True, [])


@pytest.mark.parametrize("cause", ["404", "expiry"])
def test_rcs_falls_back_to_sms_and_the_reply_to_that_answers_the_question(stack, cause):
    if cause == "404":
        stack.providers.without_rcs.add(NUMBER)
    reach_confirmation(Phone(stack, "rbm"))
    if cause == "expiry":
        question = stack.providers.received[-1]
        for _ in range(2):
            report_post(stack, question, "TTL_EXPIRATION_REVOKED").to(stack)
    report_post(stack, stack.providers.received[-1], "delivered").to(stack)

    sends = [(sent.channel, sent.text, sent.delivery, sent.segments) for sent in get_last_turn(stack).sent]
    assert sends == [("rcs", QUESTION, "replaced", None), ("sms", SMS_QUESTION, "delivered", 1)]
    assert [item.text for item in stack.providers.received].count(SMS_QUESTION) == 1
    Phone(stack, "twilio").say("YES")
    assert get_last_turn(stack).outcomes == ["call booked"]


def test_a_delayed_question_is_withheld_once_another_has_been_asked(stack):
    phone = Phone(stack, "twilio")
    reach_confirmation(phone)
    stack.providers.fail("twilio", twilio.TOO_MANY, times=3)
    assert phone.say("Wednesday at 11") == []
    [newest] = phone.say("Thursday at 11")

    stack.pass_time(stack.clock.now() + timedelta(minutes=2))

    assert "Thursday" in newest and stack.providers.received[-1].text == newest
    assert Chat(stack).records()[-2].sent[0].delivery == "withheld"


@pytest.mark.parametrize("event_first", [True, False])
def test_rbms_unsubscribe_event_and_its_keyword_get_one_confirmation(stack, event_first):
    phone, event_fields = Phone(stack, "rbm"), {"senderPhoneNumber": NUMBER, "agentId": RCS_SENDER}
    for event, keyword, expected_consent in [
        ("UNSUBSCRIBE", "STOP", Consent.WITHDRAWN),
        ("SUBSCRIBE", "START", Consent.GRANTED),
    ]:
        posts = [rbm_post(stack, event_fields | {"eventType": event, "eventId": event}), phone.message(keyword)]

        replies = [text for post in (posts if event_first else posts[::-1]) for text in phone.post(post)]

        assert (len(replies), get_consent(stack.runtime)) == (1, expected_consent)


@pytest.mark.parametrize(("start_age", "expected_consent"), [(30, Consent.GRANTED), (90, Consent.WITHDRAWN)])
def test_a_delayed_rbm_unsubscribe_event_is_dated_by_its_envelope(
    production_stack, monkeypatch, start_age, expected_consent
):
    monkeypatch.setattr("turnline.providers.rbm.sending.get_access_token", lambda runtime, account: "token")
    production_stack.clock.get_timestamp = lambda: production_stack.clock.now().timestamp()
    phone, now = Phone(production_stack, "rbm"), production_stack.clock.now()
    event = {"senderPhoneNumber": NUMBER, "agentId": RCS_SENDER, "eventType": "UNSUBSCRIBE", "eventId": "1"}

    phone.post(rbm_post(production_stack, event, publishTime=(now - timedelta(seconds=60)).isoformat()))
    phone.post(phone.message("START", sendTime=(now - timedelta(seconds=start_age)).isoformat()))

    assert get_consent(production_stack.runtime) == expected_consent


def test_a_keyword_that_twilio_has_answered_gets_no_second_answer(stack):
    phone = Phone(stack, "twilio")

    assert (phone.post(phone.message("STOP", OptOutType="STOP")), get_consent(stack.runtime)) == ([], Consent.WITHDRAWN)


def test_twilio_blocking_the_stop_confirmation_raises_no_alert(stack):
    stack.providers.opted_out.add(NUMBER)

    Phone(stack, "twilio").say("STOP")

    assert (stack.published, Chat(stack).sequence) == ([], 1)


@pytest.mark.parametrize(
    ("provider", "code", "scope"), [("twilio", 21610, "all"), ("whatsapp", 131050, "whatsapp_marketing")]
)
@pytest.mark.parametrize("source", ["answer", "report"])
def test_a_providers_opted_out_withdraws_consent(stack, provider, code, scope, source):
    if source == "answer":
        stack.providers.opted_out.add(NUMBER)
    Phone(stack, provider).say("Hello")
    if source == "report":
        report_post(stack, stack.providers.received[-1], "failed", code).to(stack)

    assert (find_person_by_address(stack.runtime.store, NUMBER).get_consent(scope), get_last_turn(stack).sent) == (
        Consent.WITHDRAWN,
        [],
    )


def test_a_late_opted_out_does_not_undo_a_newer_start(stack):
    phone = Phone(stack, "twilio")
    phone.say("Hello")
    phone.say("START")

    report_post(stack, stack.providers.received[0], "failed", 21610).to(stack)

    assert get_consent(stack.runtime) == Consent.GRANTED


@pytest.mark.parametrize("was_subscribed", [False, True])
@pytest.mark.parametrize("is_start_first", [False, True])
def test_start_overrides_an_earlier_rejection_that_is_queued_with_it(stack, was_subscribed, is_start_first):
    phone = Phone(stack, "twilio")
    phone.say("START" if was_subscribed else "Hello")
    start, report = phone.message("START"), report_post(stack, stack.providers.received[0], "failed", 21610)

    if is_start_first:
        start.to(stack, drain=False)
        report.to(stack)
    else:
        report.to(stack, drain=False)
        start.to(stack)

    assert get_consent(stack.runtime) == Consent.GRANTED


def test_a_rejection_overrides_the_consent_that_later_outreach_claims(stack):
    Phone(stack, "twilio").say("Hello")
    Chat(stack, address=NUMBER, channel="whatsapp").send(Outreach(template="consult_invite", name="Al", consent=True))
    assert get_consent(stack.runtime) == Consent.GRANTED

    report_post(stack, stack.providers.received[0], "failed", 21610).to(stack)

    assert get_consent(stack.runtime) == Consent.WITHDRAWN


def test_a_rejection_overrides_an_earlier_start(stack):
    phone = Phone(stack, "twilio")
    phone.say("START")
    stack.providers.opted_out.add(NUMBER)

    phone.say("Hello")

    assert get_consent(stack.runtime) == Consent.WITHDRAWN


def test_locally_a_message_that_names_no_business_account_is_still_answered(stack):
    message = {"id": "wamid.1", "from": NUMBER[1:], "type": "text", "text": {"body": "Hello"}}

    build_whatsapp_post(stack, build_whatsapp_batch({"metadata": None, "messages": [message]})).to(stack)
    Phone(stack, "rbm").message("Hello", agentId=None).to(stack)

    assert [item.provider for item in stack.providers.received] == ["whatsapp", "rbm"]


def test_a_whatsapp_user_with_no_number_is_answered_by_their_id(stack):
    message = {"id": "wamid.1", "type": "text", "text": {"body": "Hello"}}

    build_whatsapp_post(stack, build_whatsapp_batch({"contacts": [{"user_id": "US.1a"}], "messages": [message]})).to(
        stack
    )

    request = stack.providers.received[0].request
    assert (request["recipient"], "to" in request) == ("US.1a", False)


@pytest.mark.parametrize(("prefix", "sender"), [("rcs:", "juniper"), ("whatsapp:", "+12125550199")])
def test_twilios_other_channels_are_answered_on_the_same_channel(stack, prefix, sender):
    phone = Phone(stack, "twilio")

    phone.post(phone.message("Hello", From=prefix + NUMBER, To=prefix + sender))

    request = stack.providers.received[0].request
    assert (request["To"], request["From"]) == (prefix + NUMBER, prefix + sender)


@pytest.mark.parametrize(("hours", "sent"), [(23, 1), (25, 0)])
def test_free_text_goes_by_whatsapp_only_within_24_hours_of_the_persons_last_message(stack, hours, sent):
    Phone(stack, "whatsapp").say("Hello")
    stack.pass_time(stack.clock.now() + timedelta(hours=hours))
    staff = Chat(stack, channel="whatsapp")

    staff.send(StaffInput(action="take_over", staff="kim"))
    staff.send(StaffInput(action="reply", staff="kim", text="Still there?"))

    assert sum("Still there?" in item.text for item in stack.providers.received) == sent


def test_a_message_that_keeps_failing_blocks_no_other_sender_and_is_dead_lettered(stack):
    def fail_for_number(call, proceed):
        if call.operation == "start_sync_execution" and NUMBER in call.request["input"]:
            raise Refused("InternalFailure", "")
        return proceed()

    live_queue = stack.aws.queues["live"]
    with stack.intercept(fail_for_number):
        for number in (NUMBER, "+12125550101"):
            Phone(stack, "twilio", number).message("Hello").to(stack, drain=False)
            stack.poller.step()
        assert [item.to for item in stack.providers.received] == ["+12125550101"]
        stack.drain()

    assert live_queue.redrive_dead_letters() == 1
    stack.drain()
    assert stack.providers.received[-1].to == NUMBER
