"""After an urgent message, staff have the conversation."""

from datetime import timedelta

from support.conversations import get_reply_text, list_fired_policies, list_notification_kinds, send_staff_action

URGENT = "my throat feels like it's closing"


def test_the_next_message_is_kept_for_staff(stack, chat):
    assert "911" in get_reply_text(chat.say(URGENT))
    turn = chat.say("ok we are outside now")

    assert (list_fired_policies(turn), turn.sent) == (["handoff"], [])
    assert list_notification_kinds(stack) == ["urgent"]


def test_the_agent_answers_after_a_hand_back(chat):
    chat.say(URGENT)
    send_staff_action(chat, "hand_back")

    assert chat.say("I'd like to book a consultation").flow.step == "name"


def test_a_second_urgent_message_is_answered_and_does_not_delay_the_escalation(stack, chat):
    chat.say(URGENT)
    stack.pass_time(stack.clock.now() + timedelta(minutes=10))
    assert "911" in get_reply_text(chat.say("I can't breathe"))
    stack.pass_time(stack.clock.now() + timedelta(minutes=6))

    assert list_notification_kinds(stack) == ["urgent", "urgent", "handoff_unanswered"]


def test_an_urgent_opt_out_starts_no_handoff(chat):
    chat.say("I had an allergic reaction. Stop texting me")
    chat.say("START")

    assert chat.say("I'd like to book a consultation").flow.step == "name"
