"""Each decider on its own: a context goes in, commands come out, and nothing changes."""

import json
from datetime import date, time, timedelta
from typing import get_args

import pytest

from support.conversations import book_consultation, get_reply_text, reach_confirmation, reach_times
from support.mia import MONDAY
from turnline.deciders.builtin.decider import decide_heuristically
from turnline.deciders.deterministic import decide_deterministically
from turnline.deciders.model import ModelOutputRejectedError, decide_with_model
from turnline.deciders.model_session import ModelSession
from turnline.deciders.models.scripted import ScriptedModel
from turnline.dialogue import commands
from turnline.stages.s3_reading import assemble_reading

MESSAGES = ["yes", "yeah I guess so maybe", "no", "Wednesday at 3 instead", "does it hurt?", "never mind", "asdf", "1"]


def decide_with_form(context, **form):
    session = ModelSession(context.turn, context.agent, ScriptedModel(lambda prompt: {"playbook": "book"} | form))
    session.reading = assemble_reading(context).reading
    return decide_with_model(context, session)


def list_command_types(decision):
    return [command.type for command in decision.commands]


@pytest.mark.parametrize(
    ("text", "expected_types"),
    [
        ("yes", ["confirm"]),
        ("no", ["decline"]),
        ("1", ["repeat_confirmation"]),
        ("never mind", ["abandon_flow"]),
        ("Wednesday at 3", ["set_value"]),
        ("yes, but does it hurt?", None),
    ],
)
def test_the_deterministic_decider_answers_only_when_sure(chat, load_context, text, expected_types):
    reach_confirmation(chat)

    decision = decide_deterministically(load_context(text))

    assert (decision and list_command_types(decision)) == expected_types


def test_the_builtin_decider_starts_a_playbook_with_the_values_in_the_message(load_context):
    decision = decide_heuristically(load_context("could I schedule a consultation for tomorrow at 2pm"))

    start, set_time = decision.commands
    assert start == commands.StartPlaybook(playbook="book")
    assert (set_time.time.constraint.date, set_time.time.constraint.time) == (date(2027, 1, 5), time(14))


def test_the_builtin_decider_asks_when_nothing_fits(load_context):
    assert decide_heuristically(load_context("qwerty zxcv")).commands == (commands.Clarify(cause="unclear"),)


def test_the_model_decider_returns_the_same_commands_as_the_builtin_one(load_context):
    context = load_context("could I schedule a consultation for tomorrow at 2pm")

    start, set_time = decide_with_form(context, values={"time": "tomorrow at 2pm"}).commands

    builtin_start, builtin_set_time = decide_heuristically(context).commands
    assert (start, set_time.time.constraint.allowed) == (builtin_start, builtin_set_time.time.constraint.allowed)


def test_a_yes_from_any_other_decider_becomes_a_question(chat, load_context):
    reach_confirmation(chat)
    context = load_context("yes")

    assert list_command_types(decide_heuristically(context)) == ["repeat_confirmation"]
    assert list_command_types(decide_with_form(context, intent="yes")) == ["repeat_confirmation"]
    assert commands.Confirm not in get_args(commands.ProposedCommand)


def test_a_form_that_asks_for_a_write_is_rejected(chat, load_context):
    reach_confirmation(chat)

    with pytest.raises(ModelOutputRejectedError):
        decide_with_form(load_context("go on then"), actions=[{"name": "scheduling.book"}])


@pytest.mark.parametrize("prepare", [lambda chat: None, reach_times, reach_confirmation, book_consultation])
def test_no_decider_changes_its_context(chat, load_context, prepare):
    prepare(chat)
    for text in MESSAGES:
        context = load_context(text)
        serialized_turn = context.turn.model_dump_json()
        form = {"values": {"time": text}, "actions": [{"name": "handoff.request"}], "say": [{"text": "Of course."}]}

        decisions = [
            decide_deterministically(context),
            decide_heuristically(context),
            decide_with_form(context, **form),
        ]

        assert context.turn.model_dump_json() == serialized_turn
        for command in (command for decision in filter(None, decisions) for command in decision.commands):
            assert json.loads(command.model_dump_json())["type"] == command.type


def test_the_turn_record_lists_the_commands(chat):
    reach_times(chat)

    (command,) = chat.say("Tuesday at 2pm").commands

    assert (command["type"], command["name"], command["time"]["constraint"]["date"]) == (
        "set_value",
        "time",
        "2027-01-05",
    )


def test_tomorrow_does_not_move_overnight(chat, stack):
    chat.say("I'd like to book a consultation tomorrow at 2pm")
    stack.pass_time(MONDAY + timedelta(hours=23))

    assert "today 2:00 pm" in get_reply_text(chat.say("Priya Shah"))
