"""The values behind {fields}, and messages built from templates. Code formats every time; a model never does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from turnline.conversation.chip_payloads import PlaybookPayload, TextPayload
from turnline.conversation.reply import Chip, Message, TemplateUse
from turnline.conversation.turn import Turn
from turnline.definition.agent import Agent
from turnline.definition.placeholders import fill_placeholders
from turnline.definition.playbook import Suggestion, Template
from turnline.language.analysis import MessageAnalysis
from turnline.language.context import LanguageContext
from turnline.language.pack import build_name_fields, get_language_pack
from turnline.language.selection import analyze_text


def build_language_context(agent: Agent, now: datetime, location: str | None = None) -> LanguageContext:
    return LanguageContext(
        now.astimezone(agent.get_time_zone(location)), agent.locale, agent.representative_names, agent.name
    )


def analyze_input(turn: Turn, agent: Agent) -> MessageAnalysis:
    """Return the analysis of what the person typed or tapped. For any other input, its text is empty."""
    return analyze_person_text(turn, agent, turn.text)


def analyze_person_text(turn: Turn, agent: Agent, text: str) -> MessageAnalysis:
    """Return the analysis of `text` as if the person had sent it in `turn`."""
    context = build_language_context(agent, turn.now, turn.current_dialogue.clock_location)
    sent_texts = [line.text for line in turn.snapshot.recent if line.who != "person"]
    return analyze_text(text, replace(context, person_language=turn.language), sent_texts)


def build_person_fields(agent: Agent, facts: Mapping[str, str]) -> dict[str, str]:
    name_fields = build_name_fields(facts.get("name"), facts.get("first_name"), agent.locale)
    return {**facts, **name_fields, **agent.fields, "appointment": agent.translate(agent.appointment_noun)}


def build_time_fields(
    agent: Agent, turn: Turn, start: datetime, location: str | None, *, is_lower_bound: bool = False
) -> dict[str, str]:
    language, context = get_language_pack(agent.locale), build_language_context(agent, turn.now, location)
    zone_name = get_zone_name(turn, start.astimezone(context.zone))
    suffix = f" {zone_name}" if zone_name else ""
    return {
        "time": language.format_lower_bound(start, context, suffix)
        if is_lower_bound
        else language.format_time(start, context) + suffix,
        "full_time": language.format_full_time(start, context) + suffix,
    }


def get_zone_name(turn: Turn, start: datetime) -> str | None:
    """Return the name of the zone of `start`, such as "EST", if the person's clock may show another time then."""
    offsets = {start.astimezone(ZoneInfo(name)).utcoffset() for name in turn.snapshot.time_zones or ()}
    if offsets <= {start.utcoffset()} and not turn.current_dialogue.has_named_time_zone:
        return None
    name = start.tzname() or ""
    return name if name.isalpha() else f"UTC{name}"


def build_location_fields(agent: Agent, name: str | None) -> dict[str, str]:
    location = agent.get_location(name)
    return {"location": agent.translate(location.name), "address": location.address} if location else {}


def build_template_message(template: Template, fields: Mapping[str, str], agent: Agent) -> Message:
    """Return `template` in the language of `agent`. Raises MissingFieldError, so it is sent whole or not at all."""
    translations = template.translations.get(agent.language, {})
    source = translations.get(template.text, template.text)
    names = template.list_field_names(source)
    use = TemplateUse(id=template.id, fields={name: fill_placeholders(f"{{{name}}}", fields) for name in names})
    chips = build_chips(template.chips, lambda label: translations.get(label, label))
    return Message(text=fill_placeholders(source, fields), chips=chips, template=use)


def build_chips(suggestions: Sequence[Suggestion], translate: Callable[[str], str]) -> tuple[Chip, ...]:
    return tuple(
        Chip(
            label=translate(chip.label),
            payload=(PlaybookPayload(chip.playbook) if chip.playbook else TextPayload(chip.label)).payload,
        )
        for chip in suggestions
    )
