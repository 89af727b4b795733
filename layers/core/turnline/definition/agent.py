"""The compiled agent: the validated content of an agent directory."""

from datetime import timedelta
from functools import cached_property
from typing import Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field

from turnline.definition.capabilities import Capabilities, Location, Waitlist
from turnline.definition.channels import Channels
from turnline.definition.missed_calls import MissedCalls
from turnline.definition.placeholders import fill_placeholders
from turnline.definition.playbook import Playbook, Template
from turnline.definition.policies import Limits, Policies
from turnline.definition.steps import Verify
from turnline.definition.values import (
    Definition,
    Duration,
    Hours,
    Id,
    LanguageCode,
    Name,
    NonEmptyText,
    OneOrMany,
    Translations,
    Zone,
)
from turnline.definition.wording import Wording


class Brief(Definition):
    """The four sections of brief.md. A Generic agent's whole prompt is its `identity`."""

    identity: str = Field(min_length=1)
    personality: str = ""
    guardrails: str = Field(default="", max_length=4000)
    """Never truncated in the reading, so unlike the other sections it has a length limit."""
    objectives: str = ""


class ModelPrice(Definition):
    """USD per million tokens. An omitted cache rate defaults to `input`."""

    input: float = Field(ge=0)
    """The price of input tokens that are not cached."""
    output: float = Field(ge=0)
    """The price of output tokens."""
    cache_read: float | None = Field(default=None, ge=0)
    """The price of input tokens that are read from the cache. Defaults to `input`."""
    cache_write: float | None = Field(default=None, ge=0)
    """The price of input tokens that are written to the cache. Defaults to `input`."""


class AgentFile(Definition):
    """agent.yaml."""

    id: Id
    """Appears in webhook URLs. Defaults to the directory's name."""
    name: Name
    """The name by which the agent introduces itself."""
    business: Name
    """The name of the business."""
    contact: NonEmptyText
    """The phone number or email address that the reply to HELP must include."""
    time_zone: Zone
    """The business's IANA time zone, such as America/Chicago."""
    locale: str = Field(default="en-US", pattern=r"^[a-z]{2}-[A-Z]{2}$")
    """The language and country. It selects the built-in texts, the date order and the default country code."""
    languages: OneOrMany[LanguageCode] = ()
    """The languages, besides that of `locale`, in which the agent replies to a person who uses them."""
    runtime: Literal["playbooks", "generic"] = "playbooks"
    """With "generic", brief.md is the whole prompt, and there are no Playbooks or turn records."""
    home: Id = "welcome"
    """The Playbook in which conversations begin."""
    model: str | None = Field(default=None, pattern=r"^(builtin|(bedrock|openai):\S+)$")
    """One of "builtin", "bedrock:ID" and "openai:NAME". A deployed agent defaults to a Bedrock model."""
    model_url: str | None = None
    """For an openai: model, the endpoint, in place of OPENAI_BASE_URL."""
    model_secret: Id | None = None
    """For an openai: model, the secret that holds its key, in place of OPENAI_API_KEY."""
    model_region: str | None = None
    """For a bedrock: model, the AWS region in which it runs. Defaults to the stack's region."""
    model_prices: dict[str, ModelPrice] = Field(default_factory=dict)
    """By model, as `model` names it. The list price of the model in use is added when the agents layer is written."""
    hours: Hours | None = None
    """The hours in which staff are available for handoffs. Defaults to all hours."""
    alerts: OneOrMany[str] = ()
    """The email addresses and phone numbers that are alerted when a person needs staff."""
    keep_transcripts: Duration | None = Field(default=None, ge=timedelta(days=1))
    """The retention period of transcripts. Defaults to indefinite retention."""
    locations: tuple[Location, ...] = Field(default=(), max_length=10)
    """The business's sites."""
    channels: Channels = Field(default_factory=Channels)
    """The channels on which people can message the agent."""
    missed_calls: MissedCalls | None = None
    """Sends a text message to a caller whose call is not answered."""
    capabilities: Capabilities = Field(default_factory=Capabilities)
    """The features that the agent may use."""
    policies: Policies = Field(default_factory=Policies)
    """The settings of the rules that code enforces on every turn."""
    limits: Limits = Field(default_factory=Limits)
    """The limits on model calls, time and spend."""
    wording: Wording = Field(default_factory=Wording)
    """Replacements for the built-in reply texts."""


class Agent(AgentFile):
    version: str
    """A digest of all the content, Knowledge included."""
    brief: Brief
    playbooks: dict[str, Playbook] = Field(default_factory=dict)
    templates: dict[str, Template] = Field(default_factory=dict)
    checks_source: str | None = None
    """The source code of checks.py."""
    translations: Translations = Field(default_factory=dict)
    """The owner's translations, and the language packs' translations of the default texts."""
    source_language: str | None = None
    """Set by `localize`: the language in which the agent was written, if `locale` now has another."""

    @property
    def language(self) -> str:
        return self.locale[:2]

    def translate(self, text: str) -> str:
        """Return one of the agent's own texts in its current language."""
        return self.translations.get(self.language, {}).get(text, text)

    def localize(self, language: str | None) -> Self:
        """Return the agent as it replies to a person who uses `language`. Names and ids stay as they were written."""
        is_other = language != self.language and language in self.languages
        changes = {"locale": f"{language}-{self.region}", "source_language": self.language} if is_other else {}
        agent = self.model_copy(update=changes)
        wording = self.wording.model_copy(update={name: agent.translate(text) for name, text in self.wording})
        return agent.model_copy(update={"wording": wording})

    @property
    def region(self) -> str:
        return self.locale[3:]

    @property
    def fields(self) -> dict[str, str]:
        return {"agent": self.name, "business": self.business, "contact": self.contact}

    @cached_property
    def representative_names(self) -> tuple[str, ...]:
        scheduling = self.capabilities.scheduling
        return tuple(representative.name for representative in scheduling.representatives) if scheduling else ()

    @property
    def waitlist(self) -> Waitlist | None:
        return self.capabilities.scheduling.waitlist if self.capabilities.scheduling else None

    @property
    def appointment_noun(self) -> str:
        return self.capabilities.scheduling.appointment if self.capabilities.scheduling else "appointment"

    @cached_property
    def requires_verification(self) -> bool:
        """Whether any Flow has a `verify` step, in which case disclosing a booking requires a date of birth."""
        return any(isinstance(step, Verify) for playbook in self.playbooks.values() for step in playbook.flow)

    @property
    def voice_numbers(self) -> list[str]:
        """The SMS senders that can be called, which excludes short codes."""
        sms = self.channels.sms
        senders = (sms.sender if sms else None, *(location.number for location in self.locations))
        return [sender for sender in dict.fromkeys(senders) if sender and sender.startswith("+")]

    def get_location(self, name: str | None) -> Location | None:
        return next((location for location in self.locations if location.name == name), None)

    def find_location_by_number(self, number: str) -> Location | None:
        return next((location for location in self.locations if location.number == number), None)

    def get_time_zone(self, location: str | None = None) -> ZoneInfo:
        definition = self.get_location(location)
        return ZoneInfo((definition and definition.time_zone) or self.time_zone)

    def format_wording(self, text: str, /, **fields: str) -> str:
        """Return `text` translated, with its placeholders filled from `fields` and the agent's global fields."""
        return fill_placeholders(self.translate(text), self.fields | fields)
