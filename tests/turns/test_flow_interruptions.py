"""Side questions, corrections and other interruptions at any step of a Flow."""

from datetime import timedelta

import pytest

from support.conversations import (
    OTHER_NUMBER,
    book_consultation,
    get_reply_text,
    list_booked_times,
    reach_confirmation,
    reach_times,
    send_staff_action,
)
from support.mia import MIA, MONDAY
from turnline.conversation.inputs import Text
from turnline_infra.local.chat import Chat

QUESTION = "Book Tuesday 2:00 pm with Dana?"


def test_a_side_question_pauses_the_flow_which_resumes_with_its_question(chat):
    reach_confirmation(chat)
    turn = chat.say("does the laser hurt?")

    assert (turn.playbook.name, turn.playbook.switched) == ("Treatment questions", True)
    assert "rubber band" in get_reply_text(turn)
    assert get_reply_text(turn).endswith(QUESTION)
    assert chat.say("yes book it").outcomes == ["call booked"]


def test_another_flow_runs_to_its_end_and_then_the_first_resumes(chat):
    book_consultation(chat, "Thursday at 10 with Sam")
    reach_confirmation(chat)
    chat.say("Cancel my appointment")
    cancelled = chat.say("yes")

    assert cancelled.outcomes == ["call cancelled"]
    assert get_reply_text(cancelled).endswith(QUESTION)
    assert list_booked_times(chat) == []


@pytest.mark.parametrize(
    ("correction", "expected_question"),
    [
        ("Yes, but make it 3", "Book Tuesday 3:00 pm with Dana?"),
        ("actually Wednesday at 11", "Book Wednesday 11:00 am with Dana?"),
        ("can I have Sam instead?", "Book Tuesday 2:00 pm with Sam?"),
    ],
)
def test_a_correction_asks_for_confirmation_again(chat, correction, expected_question):
    reach_confirmation(chat)

    assert get_reply_text(chat.say(correction)) == expected_question
    assert list_booked_times(chat) == []


def test_the_first_message_may_hold_every_value(chat):
    turn = chat.say("Hi, I'm Ana Lopez, can I get an appointment Thursday at 3 with Sam?")

    assert get_reply_text(turn) == "Book Thursday 3:00 pm with Sam?"
    assert "Ana" in get_reply_text(chat.say("yes"))


def test_a_time_given_in_place_of_a_name_is_kept_for_its_step(chat):
    chat.say("I'd like to book a consultation")

    assert chat.say("Tuesday at 2").flow.step == "name"
    assert get_reply_text(chat.say("Priya")) == QUESTION


def test_a_treatment_is_not_taken_for_a_name(chat):
    chat.say("I'd like to book a consultation")

    assert chat.say("microneedling").flow.values == {}


@pytest.mark.parametrize("reach_step", [reach_times, reach_confirmation])
@pytest.mark.parametrize("message_text", ["never mind", "cancel that please"])
def test_a_flow_can_be_abandoned(chat, reach_step, message_text):
    reach_step(chat)

    assert chat.say(message_text).flow is None
    assert chat.say("yes").outcomes == []


def test_a_question_can_be_repeated(chat):
    offered = reach_times(chat).sent[0]

    assert chat.say("say that again?").sent[0].chips == offered.chips


def test_a_human_is_offered_after_repeated_misses(chat):
    first, second = chat.say("blorp"), chat.say("zib zab")

    assert "a person" not in get_reply_text(first)
    assert second.sent[-1].chips == ("Talk to a person",)
    assert chat.say("1").outcomes == ["handed to staff"]


def test_what_knowledge_lacks_is_not_made_up(chat):
    assert get_reply_text(chat.say("Do you remove tattoos from horses?")).startswith("I don't know")


def test_an_old_chip_does_not_answer_a_new_question(chat):
    reach_confirmation(chat)
    old_chip = chat.chip("Yes, book it")
    chat.say("Make it Wednesday at 11")
    turn = chat.tap(old_chip)

    assert turn.outcomes == []
    assert "Wednesday" in get_reply_text(turn)


def test_a_chip_tapped_twice_books_once(chat):
    reach_confirmation(chat)

    assert [chat.tap("Yes, book it").outcomes for _ in range(2)] == [["call booked"], []]


def test_a_yes_that_was_sent_before_the_question_does_not_answer_it(stack, chat):
    reach_times(chat)
    early_yes = chat.input(Text(text="yes"))
    chat.say("Tuesday at 2 with Dana")

    assert get_reply_text(stack.run(early_yes)) == f"Just to be sure: {QUESTION}"
    assert chat.say("yes").outcomes == ["call booked"]


@pytest.mark.parametrize(
    "interruption",
    [
        lambda chat: chat.say("HELP"),
        lambda chat: (chat.say("I had an allergic reaction"), send_staff_action(chat, "hand_back")),
        lambda chat: (
            send_staff_action(chat, "reply", "Is your number the same?"),
            send_staff_action(chat, "hand_back"),
        ),
        lambda chat: chat.stack.clock.advance(timedelta(hours=25)),
    ],
    ids=["help", "urgent", "staff", "a day"],
)
def test_an_ok_that_may_answer_something_else_does_not_book(chat, interruption):
    reach_confirmation(chat, "Thursday at 2 with Dana")
    interruption(chat)

    assert chat.say("ok").outcomes == []
    assert chat.say("yes").outcomes == ["call booked"]


@pytest.mark.parametrize(
    "message_text", ["yes if it's free", "yeah no", "not sure", "yes, but does it hurt?", f"Liked “{QUESTION}”"]
)
def test_only_a_plain_yes_books(chat, message_text):
    reach_confirmation(chat)
    chat.say(message_text)

    assert list_booked_times(chat) == []


@pytest.mark.parametrize("confirm", [lambda chat: chat.say("yes"), lambda chat: chat.tap("Yes, book it")])
def test_a_flow_left_for_days_rechecks_its_time(stack, chat, confirm):
    reach_confirmation(chat)
    stack.clock.move_to(MONDAY + timedelta(days=3))
    turn = confirm(chat)

    assert (turn.flow.step, turn.outcomes) == ("time", [])
    assert turn.sent[-1].chips[0] == "Thu Jan 7, 11:00 am"


def test_an_offered_time_that_has_gone_is_not_proposed(chat):
    reach_times(chat)
    book_consultation(chat.with_(OTHER_NUMBER), "Tuesday at 9 with Dana")
    turn = chat.tap("Tue Jan 5, 9:00 am")

    assert turn.flow.step == "time"
    assert "no longer free" in get_reply_text(turn)


@pytest.mark.parametrize("edit", ["edited", "removed"])
def test_a_flow_survives_a_redeploy(open_stack, edit_agent, edit):
    agent_directory = edit_agent(MIA, {})
    chat = Chat(open_stack(agent_directory))
    reach_times(chat)
    playbook = agent_directory / "playbooks/book.md"
    playbook.write_text("---\nname: Book\nwhen: Never.\nflow:\n  - say: Ring us.\n---\n")
    (agent_directory / "templates/booking_confirmation.md").unlink()
    if edit == "removed":
        for file in (playbook, agent_directory / "templates/consult_invite.md"):
            file.unlink()
        welcome = agent_directory / "playbooks/welcome.md"
        welcome.write_text(welcome.read_text().replace("playbook: book", "playbook: person"))
    chat.stack.reload()

    assert get_reply_text(chat.say("Tuesday at 2 with Dana")) == QUESTION
    assert get_reply_text(chat.say("does the laser hurt?")).endswith(QUESTION)
    assert get_reply_text(chat.say("yes")).startswith("You're booked, Priya.")


@pytest.mark.parametrize(
    ("message_text", "playbook"),
    [
        ("could you fit me in sometime for a consult", "Book a consultation call"),
        ("are you free tomorrow afternoon?", "Book a consultation call"),
        ("can I book a facial?", "Book a consultation call"),
        ("what time is my call?", "Change a booking"),
        ("something came up, I won't be able to make it", "Change a booking"),
        ("how much is a consultation?", "Treatment questions"),
        ("are you open on Saturday?", "Treatment questions"),
        ("is there a person I can talk to", "Talk to a person"),
        ("I don't want to talk to a person", "Welcome"),
        ("are you a real person?", "Welcome"),
    ],
)
def test_the_built_in_decider_picks_a_playbook(chat, message_text, playbook):
    turn = chat.say(message_text)

    assert turn.playbook.name == playbook
