"""Renders messages for Meta's WhatsApp Cloud API. A part with no body is plain text."""

from pydantic import JsonValue

from turnline.channels.rendering.plain import (
    MessagePart,
    build_parts,
    build_text_messages,
    format_body,
    format_choices,
    get_chip_labels,
    split_before_choices,
)
from turnline.channels.rendering.splitting import split_text
from turnline.conversation.reply import Chip, Message, RenderedMessage
from turnline.definition.agent import Agent
from turnline.definition.playbook import WhatsAppTemplate
from turnline.text_format import truncate_text

MAX_TEXT_LENGTH = 4096
MAX_INTERACTIVE_TEXT = 1024
"""For buttons and lists. Meta's guide allows a list 4,096, but its OpenAPI description does not."""
MAX_BUTTONS, MAX_BUTTON_LABEL = 3, 20
MAX_ROWS, MAX_ROW_LABEL = 10, 24


class ReplyWindowClosedError(Exception):
    """The 24-hour window has closed, and the message has no usable Meta-approved template."""


def render_message(message: Message, agent: Agent) -> list[MessagePart]:
    chip_labels = get_chip_labels(message)
    choices = {chip.payload: label for chip, label in zip(message.chips, chip_labels, strict=True)}
    if not 0 < len(chip_labels) <= MAX_ROWS or len(choices) < len(chip_labels):
        texts = split_before_choices(format_body(message), format_choices(message, agent), MAX_TEXT_LENGTH)
        return build_parts(message, build_text_messages("whatsapp", texts))
    as_buttons = (
        len(set(chip_labels)) == len(chip_labels) <= MAX_BUTTONS and max(map(len, chip_labels)) <= MAX_BUTTON_LABEL
    )
    *leading, last = split_text(format_body(message) or agent.format_wording(agent.wording.what_next), MAX_TEXT_LENGTH)
    *overflow, last = split_text(last, MAX_INTERACTIVE_TEXT)
    interactive: JsonValue = {
        "type": "button" if as_buttons else "list",
        "body": {"text": last},
        "action": _build_buttons(choices) if as_buttons else _build_list(choices, agent.wording.choose),
    }
    question = RenderedMessage(
        channel="whatsapp", text=last, chips=chip_labels, body={"type": "interactive", "interactive": interactive}
    )
    return build_parts(message, [*build_text_messages("whatsapp", leading + overflow), question])


def _build_buttons(choices: dict[str, str]) -> JsonValue:
    return {"buttons": [{"type": "reply", "reply": {"id": key, "title": label}} for key, label in choices.items()]}


def _build_list(choices: dict[str, str], button: str) -> JsonValue:
    rows: list[JsonValue] = [
        {"id": key, "title": label}
        if len(label) <= MAX_ROW_LABEL
        else {"id": key, "title": truncate_text(label, MAX_ROW_LABEL), "description": label}
        for key, label in choices.items()
    ]
    return {"button": button[:MAX_BUTTON_LABEL], "sections": [{"rows": rows}]}


def resolve_template(message: Message, agent: Agent) -> tuple[WhatsAppTemplate, list[str], tuple[Chip, ...]]:
    """Return the approved template of `message`, its parameter values and its chips. Raises ReplyWindowClosedError."""
    usage = message.template
    definition = agent.templates.get(usage.id) if usage else None
    if not (usage and definition and definition.whatsapp):
        raise ReplyWindowClosedError("WhatsApp's 24-hour window is closed, and the message has no approved template.")
    approved, fields = _select_translation(definition.whatsapp, agent), agent.fields | usage.fields
    # Meta rejects a parameter that is empty or contains a line break.
    values = [" ".join(fields.get(name, "").split()) for name in approved.parameters]
    if not all(values):
        raise ReplyWindowClosedError(
            f'The WhatsApp template needs "{approved.parameters[values.index("")]}", which is empty.'
        )
    return approved, values, message.chips[: len(definition.chips)]


def _select_translation(approved: WhatsAppTemplate, agent: Agent) -> WhatsAppTemplate:
    if not agent.source_language:
        return approved
    if not (translation := approved.translations.get(agent.language)):
        raise ReplyWindowClosedError(f'The WhatsApp template has no approved translation for "{agent.language}".')
    return approved.model_copy(update={"name": translation.name or approved.name, "language": translation.language})


def render_template(message: Message, agent: Agent) -> MessagePart:
    """Render `message` as its approved template, with only the buttons that the template declares."""
    approved, values, chips = resolve_template(message, agent)
    components: list[JsonValue] = []
    if values:
        components.append({"type": "body", "parameters": [{"type": "text", "text": value} for value in values]})
    for index, chip in enumerate(chips):
        payload: JsonValue = [{"type": "payload", "payload": chip.payload}]
        components.append({"type": "button", "sub_type": "quick_reply", "index": str(index), "parameters": payload})
    content: JsonValue = {"name": approved.name, "language": {"code": approved.language}, "components": components}
    body: dict[str, JsonValue] = {"type": "template", "template": content}
    rendered = RenderedMessage(
        channel="whatsapp", text=message.text, chips=get_chip_labels(message)[: len(chips)], body=body
    )
    return build_parts(message, [rendered])[0]
