"""A typed yes confirms only a question that the person could have seen when they wrote it."""

from datetime import timedelta

import pytest

from support.api_clients import account, get_turn_text
from support.conversations import inject_failure, list_booked_times
from support.providers import Phone, report_post
from support.runtimes import use_production_webhook_policy
from turnline_infra.local.chat import Chat
from turnline_infra.local.clients import Refused
from turnline_infra.local.stand_ins import twilio

ASKED_AGAIN = "Just to be sure: Book Friday 4:00 pm with Sam?"


def reach_first_question(stack, provider):
    phone = Phone(stack, provider)
    for text in ("I'd like to book a consultation", "Ana Ruiz", "Tuesday at 2 with Dana"):
        phone.say(text)
    return phone


@pytest.mark.parametrize(("response", "times"), [(twilio.TOO_MANY, 3), (twilio.error(30007), 1), (None, 1)])
def test_a_yes_does_not_confirm_a_question_that_the_provider_has_not_taken(stack, response, times):
    phone = reach_first_question(stack, "twilio")
    stack.providers.fail("twilio", response, times=times)
    assert phone.say("or Friday at 4?") == []

    assert phone.say("yes")[0].startswith(ASKED_AGAIN)
    assert list_booked_times(Chat(stack)) == []
    phone.say("yes")
    assert list_booked_times(Chat(stack)) == ["Fri 16:00 Sam"]


def test_a_yes_does_not_confirm_a_question_that_the_carrier_filtered(stack):
    phone = reach_first_question(stack, "twilio")
    phone.say("or Friday at 4?")
    report_post(stack, stack.providers.received[-1], "undelivered", 30007).to(stack)

    assert phone.say("yes")[0].startswith(ASKED_AGAIN)


def test_a_yes_confirms_a_question_that_fell_back_to_sms(stack):
    phone = Phone(stack, "rbm")
    stack.providers.without_rcs.add(phone.number)
    reach_first_question(stack, "rbm")

    Phone(stack, "twilio").say("yes")

    assert list_booked_times(Chat(stack)) == ["Tue 14:00 Dana"]


@pytest.mark.parametrize("is_lookup_available", [True, False])
def test_a_yes_that_twilio_retries_does_not_confirm_a_newer_question(stack, is_lookup_available):
    phone = reach_first_question(stack, "twilio")
    late_yes = phone.message("yes")
    with inject_failure(stack, "send_message_batch", Refused("ServiceUnavailable", "Down.")):
        assert late_yes.to(stack).status == 503
    phone.say("is Friday at 4 free?")
    stack.clock.advance(timedelta(seconds=10))

    late_yes.to(stack, drain=False)
    if not is_lookup_available:
        stack.providers.twilio_inbound.send_times.clear()
    stack.drain()

    assert stack.providers.sent[-1]["text"].startswith(ASKED_AGAIN)


@pytest.mark.parametrize("texts", [("Pick another time", "Friday at 4"), ("yes", "Cancel my appointment")])
def test_a_yes_that_twilio_retries_does_not_confirm_a_question_that_closely_follows_its_own(stack, texts):
    phone = reach_first_question(stack, "twilio")
    late_yes = phone.message("yes")
    with inject_failure(stack, "send_message_batch", Refused("ServiceUnavailable", "Down.")):
        late_yes.to(stack)
    for text in texts:
        phone.say(text)
    booked_times = list_booked_times(Chat(stack))
    stack.clock.advance(timedelta(seconds=10))

    assert phone.post(late_yes)[0].startswith("Just to be sure")
    assert list_booked_times(Chat(stack)) == booked_times


def test_a_yes_that_twilio_retries_does_not_confirm_the_first_question(stack):
    phone = Phone(stack, "twilio")
    for text in ("I'd like to book a consultation", "Ana Ruiz"):
        phone.say(text)
    late_yes = phone.message("yes")
    with inject_failure(stack, "send_message_batch", Refused("ServiceUnavailable", "Down.")):
        late_yes.to(stack)
    phone.say("Friday at 4 with Sam")
    stack.clock.advance(timedelta(seconds=10))

    assert phone.post(late_yes)[0].startswith(ASKED_AGAIN)
    assert list_booked_times(Chat(stack)) == []


def test_a_yes_that_twilio_cannot_date_confirms_the_first_question(stack):
    phone = reach_first_question(stack, "twilio")

    phone.message("yes").to(stack, drain=False)
    stack.providers.twilio_inbound.send_times.clear()
    stack.drain()

    assert list_booked_times(Chat(stack)) == ["Tue 14:00 Dana"]


def test_a_yes_on_the_web_does_not_confirm_a_question_that_was_not_yet_displayed(stack):
    surface = account(stack).open()
    first_question = surface.reach_confirmation()
    surface.say("or Friday at 4?")

    repeat = surface.say("yes", seen=first_question["sequence"])

    assert get_turn_text(repeat).startswith(ASKED_AGAIN)
    assert "You're booked" in get_turn_text(surface.say("yes", seen=repeat["sequence"]))


@pytest.mark.parametrize("provider", ["twilio", "whatsapp"])
@pytest.mark.parametrize(("seconds", "expected"), [(1, []), (5, ["Fri 16:00 Sam"])])
@pytest.mark.parametrize("earlier_times", [(), ("Tuesday at 2 with Dana",)])
def test_a_yes_within_the_clock_allowance_does_not_confirm(stack, provider, seconds, expected, earlier_times):
    use_production_webhook_policy(stack)
    stack.clock.get_timestamp = lambda: stack.clock.now().timestamp()
    phone = Phone(stack, provider)
    for text in ("I'd like to book a consultation", "Ana Ruiz", *earlier_times, "Friday at 4 with Sam"):
        phone.say(text)
    stack.clock.advance(timedelta(seconds=seconds))

    phone.say("yes")

    assert list_booked_times(Chat(stack)) == expected


def test_a_yes_does_not_confirm_a_question_whose_send_was_still_in_progress(stack):
    phone = reach_first_question(stack, "rbm")

    def say_yes_before_acceptance(message):
        stack.providers.on_received = lambda message: None
        phone.message("yes").to(stack, drain=False)

    stack.providers.on_received = say_yes_before_acceptance

    assert phone.say("or Friday at 4?")[-1].startswith(ASKED_AGAIN)


def test_a_prompt_yes_through_twilio_confirms_a_corrected_question(stack):
    phone = reach_first_question(stack, "twilio")
    phone.say("or Friday at 4?")

    phone.say("yes")

    assert list_booked_times(Chat(stack)) == ["Fri 16:00 Sam"]


@pytest.mark.parametrize("provider", ["whatsapp", "twilio"])
@pytest.mark.parametrize(("quoted_index", "expected"), [(-2, []), (-1, ["Fri 16:00 Sam"])])
def test_a_quoting_yes_confirms_only_the_question_that_it_quotes(stack, provider, quoted_index, expected):
    phone = reach_first_question(stack, provider)
    phone.say("or Friday at 4?")
    quoted_id = stack.providers.received[quoted_index].message_id
    quote = {"context": {"id": quoted_id}} if provider == "whatsapp" else {"OriginalRepliedMessageSid": quoted_id}

    phone.post(phone.message("yes", **quote))

    assert list_booked_times(Chat(stack)) == expected
