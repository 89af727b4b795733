"""Playbooks and templates: the Markdown files in an agent directory."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from turnline.definition.placeholders import find_placeholders
from turnline.definition.steps import Act, Step, get_value_name
from turnline.definition.values import Definition, Id, Label, LanguageCode, Name, NonEmptyText, OneOrMany, Translations
from turnline.ids import compute_digest


class Suggestion(Definition):
    """A chip. Tapping it opens `playbook`, or sends `label` as text if `playbook` is None."""

    label: Label
    """The text of the chip."""
    playbook: Id | None = None
    """The id of the Playbook that the chip opens. Without it, a tap sends `label` as text."""


class Playbook(Definition):
    id: Id
    """The file's name."""
    name: Name
    """The name that staff see."""
    when: str = Field(min_length=1, max_length=300)
    """The when-to-use line, from which the Playbook is picked."""
    examples: OneOrMany[NonEmptyText] = ()
    """Example messages. An exact match opens the Playbook without a model call."""
    says: NonEmptyText | None = None
    """For a Playbook with no Flow: its greeting, and its reply when no model is configured."""
    chips: tuple[Suggestion, ...] = Field(default=(), max_length=10)
    """The buttons that are sent with `says`."""
    flow: tuple[Step, ...] = Field(default=(), max_length=50)
    """The steps that code runs in order."""
    nudge: Id | None = None
    """A template to send, once, to someone who leaves the Flow unfinished."""
    lead: bool = False
    """If the Flow is left unfinished or its write fails, staff get the values that it has collected."""
    body: str = ""
    """The Markdown under the front matter, which the agent reads while the Playbook is active."""

    @property
    def selects_booking(self) -> bool:
        """Whether the Flow has a step that selects one of the person's bookings."""
        return "booking" in map(get_value_name, self.flow)

    def has_action(self, action_name: str | None) -> bool:
        return any(isinstance(step, Act) and step.act == action_name for step in self.flow)


def _validate_meta_language(code: str) -> str:
    if not re.fullmatch(r"[a-z]{2,3}(_[A-Z]{2})?", code):
        raise ValueError(f'"{code}" is not one of Meta\'s language codes. Write it like es or es_MX')
    return code


class WhatsAppTranslation(Definition):
    name: str | None = None
    """Defaults to the template's own name, under which Meta keeps all of its languages."""
    language: Annotated[str, AfterValidator(_validate_meta_language)]
    """Meta's code, such as es_MX."""


class WhatsAppTemplate(Definition):
    """The Meta-approved version of a template, for use outside the 24-hour window."""

    name: str
    """The approved template's name or, through Twilio, its Content SID."""
    language: str = "en_US"
    """Meta's code for the language of the approved template."""
    category: Literal["marketing", "utility"] = "marketing"
    """Meta's category. Only a utility template goes to someone who has stopped marketing messages."""
    parameters: OneOrMany[Id] = ()
    """The fields that fill {{1}}, {{2}} and so on."""
    translations: dict[LanguageCode, WhatsAppTranslation] = Field(default_factory=dict)
    """By language: the approved translation. Without one, a template is not sent in that language."""


class Template(Definition):
    id: Id
    """The file's name."""
    name: Name
    """The name that staff see."""
    text: NonEmptyText
    """The text under the front matter."""
    chips: tuple[Suggestion, ...] = Field(default=(), max_length=10)
    """The buttons that are sent with the text."""
    playbook: Id | None = None
    """The initial Playbook of a conversation that this template starts."""
    whatsapp: WhatsAppTemplate | None = None
    """The Meta-approved version of the template, for use outside the 24-hour window."""
    reviewed: str | None = None
    """The fingerprint of the content that was reviewed. Only a reviewed template may start a conversation."""
    translations: Translations = Field(default_factory=dict)
    """Set by the compiler, for `text` and the chips' labels."""

    def list_field_names(self, text: str | None = None) -> list[str]:
        """Return the fields that fill the template. `text` is a translation to use in place of its own text."""
        parameters = self.whatsapp.parameters if self.whatsapp else ()
        return list(dict.fromkeys([*find_placeholders(text or self.text), *parameters]))

    @property
    def fingerprint(self) -> str:
        whatsapp = self.whatsapp and (self.whatsapp.name, self.whatsapp.language, self.whatsapp.parameters)
        parts: list[object] = [self.text, [chip.label for chip in self.chips], whatsapp]
        if self.translations:
            approved = self.whatsapp.translations if self.whatsapp else {}
            parts.append(sorted((language, sorted(texts.items())) for language, texts in self.translations.items()))
            parts.append(sorted((language, each.name, each.language) for language, each in approved.items()))
        return compute_digest(*parts)[:12]

    @property
    def is_reviewed(self) -> bool:
        return self.reviewed == self.fingerprint
