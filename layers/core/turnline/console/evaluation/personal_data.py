"""Finds the personal data in a saved evaluation, using its turn records, and pseudonymises it."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from turnline.capabilities.scheduling.second_booking import ATTENDEE_SEPARATOR, SECOND_PREFIX
from turnline.console.evaluation.format import DEFAULT_PERSON_NAME
from turnline.console.evaluation.name_positions import NameLocator, NamePositions
from turnline.console.evaluation.pseudonyms import REDACTED, Pseudonymizer
from turnline.console.evaluation.recording import Recording
from turnline.console.evaluation.step_builder import RecordedStep, RecordedTurn
from turnline.console.evaluation.vocabulary import collect_agent_text
from turnline.definition.agent import Agent
from turnline.definition.steps import Branch, Collect, get_value_type
from turnline.flows.fields import build_language_context
from turnline.language.analysis import SELF_ATTENDEE, UNNAMED_ATTENDEE
from turnline.language.pack import DEFAULT_LANGUAGE, LANGUAGES, get_language_pack
from turnline.language.postal_codes import remove_postal_code
from turnline.runtime import Runtime

_PERSONAL_SETTINGS = frozenset(
    {"say", "ad", "tap", "staff_says", "reply_is", "name", "facts", "fields", "answer", "attendee", "birth_date"},
)
"""The settings that can contain personal data. Every other setting is an agent-defined name or a time."""
_ROUTING_EXPECTATIONS = frozenset({"playbook", "step", "values", "reply_is"})
_SAMPLE_STREET = "1 Sample Street"


def pseudonymize_evaluation(
    runtime: Runtime, data: dict[str, Any], agent: Agent, recording: Recording, kept_words: Sequence[str]
) -> tuple[Any, list[str]]:
    """Return `data` with its personal data replaced, and the words that were redacted. `kept_words` are exempt."""
    person = data.get("people", {}).get(DEFAULT_PERSON_NAME, {})
    locale = _select_locale(agent, recording.turns)
    pseudonymizer = _build_pseudonymizer(runtime, agent, locale, recording.turns, data, kept_words)
    types = agent.capabilities.people.types
    facts = person.get("facts", {})
    for field, value in list(facts.items()):
        if field not in types:  # The fact belongs to another agent.
            del facts[field]
        elif types[field] == "number":
            facts[field] = pseudonymizer.randomize_value(value)
        elif (
            types[field] == "text"
            and pseudonymizer.pseudonymize_text(value) == value
            and not _is_branch_case(agent, field, value)
        ):
            facts[field] = _get_placeholder(field)
    ids: dict[str, str] = {}
    for booking in (*person.get("bookings", ()), *(step.get("appointment", {}) for step in data["steps"])):
        if "id" in booking:
            booking["id"] = ids.setdefault(booking["id"], f"booking-{len(ids) + 1}")
        for setting, collection in (("service", "services"), ("representative", "representatives")):
            defined_names = [each.name for each in getattr(agent.capabilities.scheduling, collection, ())]
            if booking.get(setting) not in defined_names:
                booking.pop(setting, None)  # Free text from an external system may be personal.
    step_pseudonymizer = _StepPseudonymizer(agent, locale, pseudonymizer, recording.turns)
    setup = {key: value for key, value in data.items() if key != "steps"}
    result = _map_personal_texts(setup, step_pseudonymizer.replace_text)
    result["steps"] = [
        step_pseudonymizer.replace_step(*pair) for pair in zip(data["steps"], recording.steps, strict=True)
    ]
    return result, list(pseudonymizer.redacted_words.values())


def _select_locale(agent: Agent, turns: Sequence[RecordedTurn]) -> str:
    """Return the locale whose rules cover `turns`. Every other language's rules include the default language's."""
    known_languages = {agent.language, *(turn.record.knew.language for turn in turns)}
    texts = [turn.record.input.text for turn in turns]
    for code in LANGUAGES:
        is_written = (get_language_pack(code).score_text(text, is_expected=False) for text in texts)
        if code != DEFAULT_LANGUAGE and (code in known_languages or any(is_written)):
            return f"{code}-{agent.region}"
    return agent.locale


class _StepPseudonymizer:
    """Applies a `Pseudonymizer` to each text according to its provenance. Call it in conversation order."""

    def __init__(self, agent: Agent, locale: str, pseudonymizer: Pseudonymizer, turns: Sequence[RecordedTurn]) -> None:
        self._pseudonymizer = pseudonymizer
        self._name_fields = _find_name_fields(agent, turns, pseudonymizer.locator)
        attendee_templates = get_language_pack(locale).anonymization_rules.attendee_templates
        self._templates = [*attendee_templates, *_get_strings(agent.model_dump(mode="json"))]
        self._known_names: set[str] = set()
        self._given_names: set[str] = set()
        self._quotable_texts: dict[str, NamePositions] = {}
        """The texts from staff, fields and integrations that hold a name. A reply may print them verbatim."""
        self._step_id: str | None = None

    def replace_step(self, step: dict[str, Any], recorded_step: RecordedStep) -> Any:
        names = {value for key, value in _iter_named_values(recorded_step.turns) if key in self._name_fields}
        self._known_names.update(value for turn in recorded_step.turns for value in turn.record.knew.facts.values())
        self._given_names = names - self._known_names
        self._known_names |= names
        previous_step_id = self._step_id
        if recorded_step.turns:
            self._step_id = flow.step if (flow := recorded_step.turns[-1].record.flow) else None
        result = _map_personal_texts(step, self.replace_text)
        is_asked_again = previous_step_id == self._step_id and self._step_id in self._name_fields
        if is_asked_again and "say" in step and _is_refused_name(step["say"], recorded_step):
            result["say"] = REDACTED
        elif previous_step_id not in self._name_fields and self._has_meaningful_name(step.get("say", "")):
            kept = {key: value for key, value in result["expect"].items() if key not in _ROUTING_EXPECTATIONS}
            result["expect"] = kept or {"status": "completed"}
        return result

    def _has_meaningful_name(self, text: str) -> bool:
        """Return whether a name in `text` has a word that may have routed the message, as "Price" or "May" can."""
        return self._pseudonymizer.locator.has_vocabulary_name(unicodedata.normalize("NFC", text), self._given_names)

    def replace_text(self, setting: str, key: str, text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        locator = self._pseudonymizer.locator
        if key in self._name_fields:
            positions = NamePositions(set(range(len(text))))
        elif setting == "reply_is":
            positions = locator.find_names_in_reply(text, self._templates, self._name_fields)
            for quotable, quoted_positions in self._quotable_texts.items():
                for match in re.finditer(rf"(?<!\w){re.escape(quotable)}(?!\w)", text):
                    positions.aliased.update(match.start() + index for index in quoted_positions.aliased)
                    positions.redacted.update(match.start() + index for index in quoted_positions.redacted)
        elif setting in ("say", "tap"):
            positions = locator.find_names_in_message(text, self._given_names)
        else:
            positions = locator.find_names_in_message(text, is_staff=True)
            if " " in text:
                self._quotable_texts[text] = positions
            elif setting != "staff_says":  # A single word is indistinguishable from the same word in a template.
                positions = NamePositions()
        return self._pseudonymizer.pseudonymize_text(text, positions)


def _is_refused_name(text: str, recorded_step: RecordedStep) -> bool:
    """Return whether `text`, which left a request for a name unanswered, was nevertheless an attempt at one."""
    words = text.split()
    values = [turn.record.flow.values for turn in recorded_step.turns if turn.record.flow]
    return not any(values) and 1 < len(words) <= 3 and all(word.isalpha() and word.istitle() for word in words)


def _get_value_types(agent: Agent) -> dict[str, str]:
    """Return the type of each named value. One with a pattern has the type "code"."""
    steps = [step for playbook in agent.playbooks.values() for step in playbook.flow]
    value_types = {
        step.collect: "code" if step.pattern else get_value_type(step) for step in steps if isinstance(step, Collect)
    }
    inputs = (each for integration in agent.capabilities.integrations.values() for each in integration.inputs.items())
    value_types = {name: "code" for name, declared in inputs if declared.pattern} | value_types
    return {**agent.capabilities.people.types, "attendee": "name", "birth_date": "birth_date", **value_types}


def _find_name_fields(agent: Agent, turns: Sequence[RecordedTurn], locator: NameLocator) -> set[str]:
    """Return the fields that are declared as names, and the text fields that hold a given name alone in `turns`."""
    types = _get_value_types(agent)
    declared = {name for name, type_name in types.items() if type_name in ("name", "attendee")}
    texts = ((name, value) for name, value in _iter_named_values(turns) if types.get(name, "text") == "text")
    inferred = {
        name for name, value in texts if locator.is_given_name(value) and not _is_branch_case(agent, name, value)
    }
    return declared | inferred | {"name", "first_name", "last_name"}


def _get_strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _get_strings(item)


def _build_pseudonymizer(
    runtime: Runtime,
    agent: Agent,
    locale: str,
    turns: Sequence[RecordedTurn],
    data: dict[str, Any],
    kept_words: Sequence[str],
) -> Pseudonymizer:
    public_text = collect_agent_text(agent, runtime.agents.get_index(agent.id).passages.get_full_text())
    context = replace(build_language_context(agent, turns[-1].record.at), locale=locale)
    pseudonymizer = Pseudonymizer(context, public_text, kept_words)
    value_types = _get_value_types(agent)
    name_fields = _find_name_fields(agent, turns, pseudonymizer.locator)
    for name, value in _iter_named_values(turns):
        type_name = value_types.get(name)
        if name in name_fields:
            pseudonymizer.add_name(value)
        elif type_name == "birth_date":
            pseudonymizer.add_birth_date(value)
        elif type_name == "code":
            pseudonymizer.add_phrase(value, pseudonymizer.randomize_value(value))
        # A one-word value, such as "none", may be needed elsewhere in the conversation.
        elif type_name == "address":
            # The postal code stays, because a branch may depend on it.
            pseudonymizer.add_phrase(remove_postal_code(value, agent.region), _SAMPLE_STREET)
        elif type_name == "text" and " " in value:
            pseudonymizer.add_phrase(value, _get_placeholder(name))

    def collect_names(setting: str, _key: str, text: str) -> str:
        if setting != "reply_is":
            pseudonymizer.add_names_from_text(text)
        return text

    _map_personal_texts(data, collect_names)
    return pseudonymizer


def _iter_named_values(turns: Sequence[RecordedTurn]) -> Iterator[tuple[str, str]]:
    """Yield the name and value of every fact, Flow value, command or action input, and booking field in `turns`."""
    earlier_texts = {turn.record.id: turn.record.input.text for turn in turns}
    names_by_text: dict[str, str] = {}
    for record in (turn.record for turn in turns):
        mappings: list[Mapping[str, Any]] = [record.knew.facts, record.flow.values if record.flow else {}]
        mappings += [dict(booking) for booking in record.knew.bookings]
        # A value that completes its Flow is in `commands` only, since the record then has no `flow`.
        commands: list[dict[str, Any]] = record.commands
        mappings += [{each["name"]: each["value"]} for each in commands if each["type"] == "set_value"]
        command_inputs = (each["inputs"] for each in commands if each["type"] == "run_action")
        for inputs in (*(action.inputs for action in record.actions), *command_inputs):
            mappings += [inputs, {inputs.get("field", ""): inputs.get("value")}]
        names_by_text |= {each["value"]: each["name"] for each in commands if each["type"] == "set_value"}
        # An edit that came too late set no value, and is as personal as the value that it was meant to replace.
        is_late_edit = any(each["type"] == "report_late_edit" for each in commands)
        if is_late_edit and (edited_text := earlier_texts.get(record.input.edited_turn or "")) in names_by_text:
            mappings.append({names_by_text[edited_text]: record.input.text})
        if content := record.input.content:
            mappings.append(content.model_dump(include={"name", "attendee", "birth_date"}))
            mappings += [getattr(content, "fields", {}), dict(getattr(content, "booking", None) or {})]
        for name, value in (item for mapping in mappings for item in mapping.items()):
            if value and isinstance(value, str):
                yield from _split_named_value(name.removeprefix(SECOND_PREFIX), value)


def _split_named_value(name: str, value: str) -> Iterator[tuple[str, str]]:
    """Yield `name` with `value` or, for the attendees, with each one who has a name."""
    if name != "attendee":
        yield name, value
        return
    attendees = value.split(ATTENDEE_SEPARATOR)
    yield from ((name, each) for each in attendees if each not in (SELF_ATTENDEE, UNNAMED_ATTENDEE))


def _is_branch_case(agent: Agent, name: str, value: str) -> bool:
    branches = (step for each in agent.playbooks.values() for step in each.flow if isinstance(step, Branch))
    return any(
        step.branch == name and (value.casefold() in map(str.casefold, step.cases) or step.is_listed(value))
        for step in branches
    )


def _get_placeholder(name: str) -> str:
    return f"some {name.replace('_', ' ')}"


def _map_personal_texts(data: Any, transform: Callable[[str, str, str], str], setting: str = "", key: str = "") -> Any:
    """Return a copy of `data` with `transform(setting, key, text)` applied to each text under a personal setting."""
    if isinstance(data, dict):
        return {
            name: _map_personal_texts(part, transform, setting or (name if name in _PERSONAL_SETTINGS else ""), name)
            for name, part in data.items()
        }
    if isinstance(data, list):
        return [_map_personal_texts(item, transform, setting, key) for item in data]
    if not setting or data is None or isinstance(data, bool):
        return data
    return data if (changed := transform(setting, key, str(data))) == str(data) else changed
