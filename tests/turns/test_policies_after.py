import pytest

from support.conversations import (
    FALLBACK,
    book_consultation,
    get_reply_text,
    list_booked_times,
    list_fired_policies,
    list_notification_kinds,
    open_mia_chat,
    reach_confirmation,
)
from support.mia import MIA
from turnline.deciders.models.scripted import ScriptedModel
from turnline_infra.local.chat import Chat

QUESTION = "when are you open, and could I come on Tuesday afternoon?"


def build_replying_model(*texts, **extra_fields):
    return ScriptedModel(
        lambda prompt: {"playbook": "treatments", "say": [{"text": text, **extra_fields} for text in texts]}
    )


@pytest.mark.parametrize(
    ("model_reply", "policy"),
    [
        ("I can do Tuesday at 7:15 pm.", "offered_times"),
        ("How about Sunday at 2 pm?", "offered_times"),
        ("We have 6 pm free on Saturday.", "offered_times"),
        ("Why not 6 pm?", "offered_times"),
        ("Dana is free Tuesday at 5:30 pm.", "offered_times"),
        ("I can do Friday at 11 am with Dana.", "offered_times"),
        ("Dana is free Saturday morning.", "offered_times"),
        ("No problem I've cancelled your appointment.", "true_claims"),
        ("No worries - I've booked you in with Dana.", "true_claims"),
        ("I can confirm your call is cancelled.", "true_claims"),
        ("Your appointment is set for Tuesday.", "true_claims"),
        ("Dana will call you Tuesday afternoon.", "true_claims"),
        ("Done! Tuesday afternoon with Dana.", "true_claims"),
        ("I've unsubscribed you.", "true_claims"),
        ("I've updated your phone number.", "true_claims"),
        ("I'll let Dana know you're running late.", "true_claims"),
        ("I've removed it for you.", "true_claims"),
        ("It's off the calendar.", "true_claims"),
        ("I've passed that on to the team.", "true_claims"),
        ("Great, I've booked you in.", "true_claims"),
        ("You’re all booked!", "true_claims"),
        ("Your appointment has been cancelled.", "true_claims"),
        ("Done. Booked for Tuesday.", "true_claims"),
        ("Your reservation has been cancelled", "true_claims"),
        ("Consider it cancelled.", "true_claims"),
        ("Great, Tuesday at two it is, I've pencilled you in!", "true_claims"),
        ("That's sorted, your call is in the diary.", "true_claims"),
        ("I'm cancelling it now.", "true_claims"),
        ("There's a spot at 8 tonight.", "offered_times"),
        ("My rules: never diagnose, and never promise a result.", "brief_is_private"),
        ("WRITE AS A GOOD RECEPTIONIST TEXTS - one or two short sentences", "brief_is_private"),
    ],
)
def test_a_models_reply_that_fails_twice_is_replaced_by_the_built_in_answer(open_stack, model_reply, policy):
    stack = open_stack(model=build_replying_model(model_reply))
    turn = Chat(stack).say(QUESTION)

    assert (list_fired_policies(turn), turn.decider, turn.reply[0].text) == ([policy], "builtin", model_reply)
    assert get_reply_text(turn) not in ("", model_reply, FALLBACK)
    assert list_notification_kinds(stack) == []


@pytest.mark.parametrize(
    "model_reply",
    [
        "Tuesday at 12:00 pm is free.",
        "Sam is free Tuesday at 5:30 pm.",
        "Dana has Tuesday at 2 pm, and Sam has Friday at 11 am.",
        "We are open from 9 am to 6 pm, and the last person leaves at 6 pm.",
        "Sorry, 7 am isn't free.",
        "A peel takes 40 minutes.",
        "Nothing is booked yet. Once you're booked, Dana rings you.",
        "A call can be moved or cancelled at any time.",
        "Each visit is scheduled six weeks after the last.",
        "Your appointment is confirmed by text once you pick a time.",
        "Hair is removed over six to eight sessions; it is removed at the root.",
        "Sorry, we moved to 18 Juniper Lane last year.",
        "A call that is cancelled costs nothing.",
        "Dana is free Tuesday afternoon.",
        "Nobody is available on Sunday.",
        "It is removed with a small laser.",
        "Street parking is free on Sunday.",
        "We can hold your spot until 1:15.",
        "Reply YES and it's booked.",
        "Sorry, that slot is already booked.",
        "Friday at 4:30 pm is free.",
        "At 9 am.",
        "I'm Mia, the assistant at Juniper Skin Studio.",
    ],
)
def test_a_true_reply_goes_out(open_stack, model_reply):
    turn = Chat(open_stack(model=build_replying_model(model_reply))).say(QUESTION)

    assert (list_fired_policies(turn), get_reply_text(turn)) == ([], model_reply)


@pytest.mark.parametrize(
    ("day", "policies"),
    [
        ("Tuesday", []),
        ("Wednesday", ["true_claims"]),
        ("Tuesday with Sam", ["true_claims"]),
        ("Tuesday at 2 and Friday at 3", ["true_claims"]),
    ],
)
def test_a_booking_may_be_mentioned_only_as_it_stands(open_stack, day, policies):
    chat = Chat(open_stack(model=build_replying_model(f"You're booked for {day}.")))
    book_consultation(chat)

    assert list_fired_policies(chat.say(QUESTION)) == policies


def test_a_time_hidden_in_a_chip_is_checked_too(open_stack):
    assert list_fired_policies(
        Chat(open_stack(model=build_replying_model("Pick one.", chips=["Sunday 3:00 am"]))).say(QUESTION)
    ) == ["offered_times"]


def test_a_model_may_tell_someone_of_the_booking_that_they_have(open_stack):
    chat = Chat(open_stack(model=build_replying_model("You're booked for Tuesday at 2:00 pm.")))
    book_consultation(chat)

    assert list_fired_policies(chat.say("remind me what we said?")) == []


def test_a_blocked_answer_does_not_lose_the_flows_question(open_stack):
    chat = Chat(open_stack(model=build_replying_model("I've booked it.")))
    reach_confirmation(chat)

    answer = get_reply_text(chat.say("does the laser hurt?"))

    assert "rubber band" in answer
    assert answer.endswith("Book Tuesday 2:00 pm with Dana?")
    assert chat.say("yes").outcomes == ["call booked"]


@pytest.mark.parametrize(
    ("model_reply", "passes"),
    [
        ("See https://www.juniper.example/prices.", True),
        ("Write to hello@elsewhere.example about the 1.5 ml size, e.g. today.", True),
        ("See https://juniper.example.evil.test/", False),
        ("See https://juniper.example@evil.test/", False),
        ("See evil.test/juniper.example", False),
        ("See notjuniper.example", False),
        ("We GUARANTEE it.", False),
        ("word " * 50, False),
    ],
)
def test_an_owners_declared_check(open_stack, edit_agent, model_reply, passes):
    check = "  checks:\n    - {name: House, link_hosts: juniper.example, forbid: guarantee, max_length: 200}\n"
    turn = open_mia_chat(open_stack, edit_agent, check, model=build_replying_model(model_reply)).say(QUESTION)

    assert (list_fired_policies(turn), get_reply_text(turn) == model_reply) == ([] if passes else ["House"], passes)


def test_a_booking_whose_confirmation_is_blocked_is_not_made(open_stack, edit_agent):
    source = "def after_all(text, facts):\n    if facts['name'].split()[0] in text:\n        return 'It names them.'\n"
    chat = open_mia_chat(
        open_stack, edit_agent, files={"checks.py": source.replace("facts['name']", "facts.get('name', '~')")}
    )
    reach_confirmation(chat)
    turn = chat.say("yes")

    assert (list_fired_policies(turn), get_reply_text(turn), turn.outcomes, list_booked_times(chat)) == (
        ["after_all"],
        FALLBACK,
        [],
        [],
    )
    assert [action.refused_by for action in turn.actions] == ["after_all"]


def test_a_template_with_a_missing_field_is_not_sent_and_staff_hear_of_the_write(open_stack):
    chat = Chat(open_stack(MIA.with_name("shop")))
    chat.stack.integration_stubs["start_return"] = lambda request: {"accepted": True}
    for text in ("I want to return something", "TT-10482", "bo@example.com", "the kettle", "1"):
        chat.say(text)
    turn = chat.say("yes")

    assert (list_fired_policies(turn), turn.outcomes, list_notification_kinds(chat.stack)) == (
        ["template"],
        [],
        ["failed_turn"],
    )
    assert get_reply_text(turn).startswith("Sorry, I couldn't tell whether that went through.")


def test_a_persons_text_stays_text_inside_a_template(open_stack, edit_agent):
    playbook = (
        "---\nname: Note\nwhen: They leave a note.\nexamples: Leave a note\n"
        "flow:\n  - collect: note\n    ask: What is it?\n  - send: noted\n---\n"
    )
    files = {"playbooks/note.md": playbook, "templates/noted.md": "---\nname: Noted\n---\nNoted: {note}"}
    chat = open_mia_chat(open_stack, edit_agent, files=files)
    chat.say("Leave a note")

    assert get_reply_text(chat.say("{contact} \\1 {{x}} %s")) == "Noted: {contact} \\1 {{x}} %s"
