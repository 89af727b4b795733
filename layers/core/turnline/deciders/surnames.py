"""Completes a one-word name with a surname that is sent as the next message."""

from dataclasses import replace
from datetime import timedelta

from turnline.deciders.topics import is_business_topic
from turnline.dialogue.commands import Command, Decision, SetValue
from turnline.flows.context import TurnContext
from turnline.flows.flow import Flow
from turnline.flows.value_types.base import parse_values
from turnline.flows.value_types.entities import NameValue

MAX_SURNAME_DELAY = timedelta(minutes=10)


def match_surname(context: TurnContext, flow: Flow | None) -> Decision[Command] | None:
    """Return None unless the message is surely a surname, and can be no value of `flow`."""
    if not flow or not flow.has_open_question or not (value_name := _find_incomplete_name(flow)):
        return None
    from turnline.language.surnames import has_surname_label, parse_surname  # Few turns need it.

    if not (surname := parse_surname(context.message.text)):
        return None
    answered_names = set(parse_values(flow, context.message, is_answer=True))
    if has_surname_label(context.message.text):
        answered_names.discard("attendee")  # "My last name is Ruiz" does not say who the appointment is for.
    if answered_names:
        return None
    surname_message = context.analyze_value(surname)
    staff_words = context.analyze_value(" ".join(context.agent.representative_names)).normalized_text.split()
    if set(staff_words).intersection(surname_message.normalized_text.split()):
        return None
    first_name = flow.values[value_name]
    is_repetition = first_name.casefold() in surname.casefold().split()
    if is_repetition or is_business_topic(replace(context, message=surname_message)):
        return None
    full_name = f"{first_name} {surname}"
    has_uniform_case = surname.islower() or surname.isupper()
    if not (parsed := context.analyze_value(full_name.lower() if has_uniform_case else full_name).parse_entity("name")):
        return None
    command = SetValue(name=value_name, value=parsed.value)
    return Decision((command,), "The message is the surname of the name that was just given.", flow.run.playbook)


def _find_incomplete_name(flow: Flow) -> str | None:
    """Return the name of the value that the person's previous message set to a one-word name.

    A value such as `first_name` is complete with one word.
    """
    context = flow.context
    previous = next((each for each in reversed(context.turn.snapshot.recent) if each.who == "person"), None)
    if not previous or not previous.at or context.turn.now - previous.at > MAX_SURNAME_DELAY:
        return None
    for key, value_type in flow.open_value_types.items():
        value = flow.values.get(key, "")
        is_given_name = isinstance(value_type, NameValue) and key in flow.run.filled and "first" not in key
        if is_given_name and len(value.split()) == 1:
            previous_name = context.analyze_value(previous.text).parse_entity("name")
            if previous_name and previous_name.value == value:
                return key
    return None
