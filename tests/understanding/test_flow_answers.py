"""What a Flow takes as a value: free text, options, names and corrections."""

import pytest

from support.console import Console
from support.conversations import book_consultation, get_reply_text, reach_confirmation

TO_ADDRESS_STEP = ("I need a repair", "the oven door fell off")
TO_WINDOW_STEP = (*TO_ADDRESS_STEP, "118 Elm St")


def say_all(chat, *texts):
    return [chat.say(text) for text in texts][-1]


def test_the_opening_message_fills_the_step_that_asks_what_is_wrong(repairs):
    record = repairs.say("my fridge is running but everything is warm")

    assert (record.flow.step, record.flow.values) == (
        "address",
        {"problem": "my fridge is running but everything is warm"},
    )


def test_an_opening_message_that_describes_nothing_fills_nothing(repairs):
    assert repairs.say("hey, could you please send a technician").flow.values == {}


def test_a_time_in_a_description_picks_no_option(repairs):
    assert "window" not in repairs.say("my washer stopped draining this morning").flow.values


@pytest.mark.parametrize(
    "text", ["wait how much is this going to cost", "hang on let me ask my landlord", "thanks Deb", "i have 2 dogs"]
)
def test_a_question_or_a_remark_is_not_stored(repairs, text):
    record = say_all(repairs, *TO_ADDRESS_STEP, text)

    assert (record.flow.step, list(record.flow.values)) == ("address", ["problem"])


def test_an_address_with_no_number_is_accepted_the_second_time(repairs):
    assert say_all(repairs, *TO_ADDRESS_STEP, "Rose Cottage").flow.step == "address"
    assert repairs.say("Rose Cottage").flow.values["address"] == "Rose Cottage"


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("after 4", "Evening 4-7"),
        ("before noon", "Morning 8-12"),
        ("around 2pm", "Afternoon 12-4"),
        ("not the morning, evenings are better", "Evening 4-7"),
        ("im busy in the morning", "Afternoon 12-4"),
        ("i work till 4", "Evening 4-7"),
        ("whenever", "Morning 8-12"),
    ],
)
def test_an_option_is_matched_and_shown_by_its_label(repairs, text, label):
    assert get_reply_text(say_all(repairs, *TO_WINDOW_STEP, text)).endswith(f"at 118 Elm St, {label}?")


def test_an_action_and_a_link_get_the_options_value(repairs):
    record = say_all(repairs, *TO_WINDOW_STEP, "evening", "yes")

    assert record.actions[0].inputs["text"].endswith("; late_shift")
    assert get_reply_text(record).endswith("/shifts/late_shift")


@pytest.mark.parametrize(
    ("text", "expected_ending"),
    [
        ("sorry its 181 not 118", "181 Elm St, Evening 4-7?"),
        ("the address is 7 Birch Ave", "7 Birch Ave, Evening 4-7?"),
        ("oh its apt 4b", "118 Elm St apt 4b, Evening 4-7?"),
        ("I work evenings, make it the morning", "118 Elm St, Morning 8-12?"),
    ],
)
def test_a_value_can_be_corrected_at_the_confirmation(repairs, text, expected_ending):
    assert get_reply_text(say_all(repairs, *TO_WINDOW_STEP, "evening", text)).endswith(expected_ending)


def test_a_correction_that_is_not_understood_does_not_end_the_flow(repairs):
    assert say_all(repairs, *TO_WINDOW_STEP, "evening", "oops there's a typo").flow.step == "confirm"


@pytest.mark.parametrize("text", ["oh nvm it started again", "my neighbor sorted it for me so no need"])
def test_a_flow_is_dropped_with_a_reason(repairs, text):
    assert say_all(repairs, *TO_ADDRESS_STEP, text).flow is None


@pytest.mark.parametrize(
    ("text", "service"),
    [("women's", "Women's cut"), ("just a guys cut", "Men's cut"), ("baerd trim", "Beard trim"), ("a cut", None)],
)
def test_a_service_is_picked_by_part_of_its_name_unless_that_is_ambiguous(barber, text, service):
    assert say_all(barber, "I'd like to book", text).flow.values.get("service") == service


def test_a_service_that_is_ruled_out_is_not_booked(barber):
    assert "service" not in barber.say("can i get a cut tomorrow at 1, no color this time").flow.values


@pytest.mark.parametrize("text", ["layers", "beard trim", "para mañana"])
def test_a_topic_is_no_name_and_the_question_is_repeated_without_its_preamble(barber, text):
    record = say_all(barber, "I'd like to book", "men's cut", text)

    assert "name" not in record.flow.values
    assert get_reply_text(record).endswith("What is your name?") and "Great choice" not in get_reply_text(record)


@pytest.mark.parametrize(
    "text", ["Apologies, long day. Jo Park", "Jo Park, tuesday at 2", "Jo Park. is there parking?"]
)
def test_a_name_is_found_beside_other_clauses(chat, text):
    assert say_all(chat, "I'd like to book a consultation", text).flow.values["name"] == "Jo Park"


@pytest.mark.parametrize("text", ["oops i meant thursday", "not tuesday, thursday", "make it thursday"])
def test_correcting_the_day_keeps_the_hour(chat, text):
    reach_confirmation(chat)

    assert chat.say(text).flow.values["time"] == "2027-01-07T14:00:00-05:00"


@pytest.mark.parametrize(
    "text",
    ["was at work all day, yeah thats good", "what am i paying for this one", "my daughter is 3 so i need a sitter"],
)
def test_a_word_about_time_in_a_remark_changes_no_proposal(chat, text):
    reach_confirmation(chat)

    assert chat.say(text).flow.values["time"] == "2027-01-05T14:00:00-05:00"


def test_an_opening_that_names_only_a_day_is_offered_that_days_times(chat):
    record = say_all(chat, "do you have anything open thursday", "Jo Park")

    assert record.flow.step == "time"
    assert {chip[:9] for chip in record.sent[-1].chips} == {"Thu Jan 7"}


@pytest.mark.parametrize(
    "text", ["disregard, my landlord is sending his own guy", "lemme ask around and get back to u"]
)
def test_the_reason_for_dropping_a_flow_is_no_note(repairs, text):
    assert say_all(repairs, *TO_ADDRESS_STEP, text).flow is None


def test_asking_about_a_whole_week_offers_its_times(chat):
    record = say_all(chat, "what do you have next week", "Jo Park")

    assert (record.flow.step, record.sent[-1].chips[0]) == ("time", "Mon Jan 11, 10:00 am")


def test_a_time_in_a_story_is_not_proposed(chat):
    assert say_all(chat, "my skin has been itchy since tuesday, can i book a call", "Jo Park").flow.step == "time"


def test_a_request_for_a_time_counts_beside_a_story(chat):
    record = say_all(chat, "I'd like to book a consultation", "Jo Park", "I was away yesterday. Can I do today at 3?")

    assert record.flow.values["time"] == "2027-01-04T15:00:00-05:00"


@pytest.mark.parametrize("text", ["Botox", "bangs", "lip filler", "Dermabrasion", "mohawk"])
def test_a_service_that_the_agent_does_not_know_is_no_name(chat, text):
    assert "name" not in say_all(chat, "I'd like to book a consultation", text).flow.values
    assert chat.say(text).flow.values["name"] == text.title()


@pytest.mark.parametrize("text", ["Thandiwe", "oisin", "Hazel", "Bartholomew Finch"])
def test_an_uncommon_name_is_taken_the_first_time(chat, text):
    assert say_all(chat, "I'd like to book a consultation", text).flow.values["name"] == text.title()


@pytest.mark.parametrize("text", ["ugh this has been such a long month", "my coworker swears by you guys"])
def test_a_remark_fills_no_text_step_unless_it_is_repeated(repairs, text):
    assert say_all(repairs, "I need a repair", text).flow.values == {}
    assert repairs.say(text).flow.values == {"problem": text}


@pytest.mark.parametrize(
    ("earlier_texts", "text", "expected_step"),
    [
        ((*TO_WINDOW_STEP, "evening"), "yes and the gate code is 4412", "confirm"),
        (TO_WINDOW_STEP, "evening, and my lodger will let you in", "confirm"),
        (TO_WINDOW_STEP, "please go to the back entrance and knock", "window"),
    ],
)
def test_a_note_beside_an_answer_reaches_staff(repairs, earlier_texts, text, expected_step):
    record = say_all(repairs, *earlier_texts, text)

    assert record.flow.step == expected_step
    assert get_reply_text(record).startswith("I've passed that on to the team.")
    notifications = Console(repairs.stack, "repairs").items("notifications", needs_human=True)
    assert [each["text"] for each in notifications] == [f'The person added: "{text}"']


def test_a_negated_service_does_not_reject_the_day_after_it(barber):
    record = say_all(barber, "I'd like to book", "a beard trim not a color wed at 10", "Jo Park")

    assert (record.flow.values["service"], record.flow.values["time"]) == ("Beard trim", "2027-01-06T10:00:00-05:00")


def test_a_hedged_option_needs_no_decider(repairs):
    record = say_all(repairs, *TO_WINDOW_STEP, "probably evening")

    assert (record.flow.values["window"], record.agent_calls) == ("late_shift", 0)


def test_a_promise_to_write_again_does_not_drop_the_flow(chat):
    reach_confirmation(chat)

    assert chat.say("yes ill be sure to let you know if im late").flow.step == "confirm"


def test_someone_elses_commitment_is_not_proposed(chat):
    record = say_all(chat, "I'd like to book a consultation", "Jo Park", "my kid has soccer thursday at 4")

    assert record.flow.step == "time"


def test_a_time_that_is_not_good_is_declined(chat):
    reach_confirmation(chat)

    assert chat.say("not a good time").flow.step == "time"


@pytest.mark.parametrize(
    "texts",
    [
        ["I'd like to book a consultation, I'm allergic to lidocaine"],
        ["I'd like to book a consultation", "Jo Park", "tuesday at 2", "yes", "btw I'm allergic to lidocaine"],
    ],
)
def test_a_note_before_or_after_the_flow_reaches_staff(chat, texts):
    say_all(chat, *texts)

    notifications = Console(chat.stack).items("notifications", needs_human=True)
    assert [each["text"] for each in notifications] == [f'The person added: "{texts[-1]}"']


def test_the_reason_for_a_move_is_not_its_new_time(chat):
    book_consultation(chat)

    assert chat.say("i need to reschedule, i have to work that day").flow.step == "time"
