"""An idle staff takeover expires, and no reminder is lost."""

from datetime import timedelta

from support.conversations import book_consultation, get_reply_text, list_notification_kinds, send_staff_action
from support.mia import MONDAY


def list_reminders(chat):
    return [
        record.at for record in chat.records() if record.input.kind == "timer" and "will call" in get_reply_text(record)
    ]


def test_the_agent_answers_again_once_staff_have_been_idle(chat, stack):
    chat.say("Can I talk to a person?")
    send_staff_action(chat, "reply", "Yes, we take cards.")
    stack.pass_time(MONDAY + timedelta(hours=8))
    send_staff_action(chat, "reply", "And cash.")

    stack.pass_time(MONDAY + timedelta(hours=19))
    assert chat.records()[-1].title.endswith("staff still have the conversation")
    stack.pass_time(MONDAY + timedelta(hours=21))
    assert chat.records()[-1].title.endswith("the agent has the conversation")
    assert chat.say("does the laser hurt?").sent


def test_a_person_who_is_left_waiting_causes_no_endless_timer_turns(chat, stack):
    chat.say("hello")
    send_staff_action(chat, "reply", "Yes, we take cards.")
    chat.say("and cash?")
    stack.pass_time(MONDAY + timedelta(days=3))
    turn_count = len(chat.records())

    stack.pass_time(MONDAY + timedelta(days=6))
    assert len(chat.records()) == turn_count

    send_staff_action(chat, "reply", "And cash.")
    stack.pass_time(MONDAY + timedelta(days=7))
    assert chat.records()[-1].title.endswith("the agent has the conversation")


def test_a_reminder_is_sent_days_after_staff_answered(chat, stack):
    book_consultation(chat, "Friday at 2")
    send_staff_action(chat, "reply", "Yes, we take cards.")

    stack.pass_time(MONDAY + timedelta(days=5))

    assert len(list_reminders(chat)) == 1


def test_a_reminder_waits_only_for_a_pause_in_a_live_exchange(chat, stack):
    book_consultation(chat, "Tuesday at 2 with Dana")
    stack.pass_time(last_reply_at := MONDAY + timedelta(days=1, hours=1, minutes=50))
    send_staff_action(chat, "reply", "Yes, we take cards.")

    stack.pass_time(MONDAY + timedelta(days=1, hours=4))

    assert [(at - last_reply_at) // timedelta(minutes=1) for at in list_reminders(chat)] == [30]


def test_a_late_answer_to_staff_notifies_them_once(chat, stack):
    chat.say("Can I talk to a person?")
    send_staff_action(chat, "reply", "Which card did you pay with?")
    stack.pass_time(MONDAY + timedelta(days=1))

    assert chat.say("the visa").sent
    chat.say("does the laser hurt?")

    assert list_notification_kinds(stack).count("late_reply") == 1


def test_a_message_after_a_hand_back_does_not_notify_staff(chat, stack):
    chat.say("Can I talk to a person?")
    send_staff_action(chat, "reply", "Yes, we take cards.")
    send_staff_action(chat, "hand_back")
    stack.pass_time(MONDAY + timedelta(days=1))

    chat.say("thanks")

    assert "late_reply" not in list_notification_kinds(stack)
