"""The `channels` section of agent.yaml."""

from typing import Literal

from turnline.definition.values import Definition
from turnline.definition.web import Web

DEFAULT_PROVIDERS = {"sms": "twilio", "rcs": "rbm", "whatsapp": "whatsapp"}


class Sms(Definition):
    provider: Literal["twilio"] = "twilio"
    """The messaging provider."""
    sender: str
    """The business's number or short code."""


class Rcs(Definition):
    provider: Literal["rbm", "twilio"] = "rbm"
    """The messaging provider: Google's RCS Business Messaging, or Twilio."""
    sender: str
    """The RCS agent's id."""
    typing_indicator: bool = True
    """Whether to send typing indicators and read receipts."""


class WhatsApp(Definition):
    provider: Literal["whatsapp", "twilio"] = "whatsapp"
    """The messaging provider: Meta's Cloud API, or Twilio."""
    sender: str
    """Meta's phone number id or, through Twilio, the number."""
    typing_indicator: bool = True
    """Whether to send typing indicators and read receipts."""


class Channels(Definition):
    sms: Sms | None = None
    """Enables SMS."""
    rcs: Rcs | None = None
    """Enables RCS."""
    whatsapp: WhatsApp | None = None
    """Enables WhatsApp."""
    web: Web | None = None
    """Enables the web chat and the conversation API."""

    @property
    def sms_provider(self) -> str:
        """The provider of the locations' numbers, which need no `sms` section."""
        return self.sms.provider if self.sms else DEFAULT_PROVIDERS["sms"]

    def has_typing_indicator(self, channel: str) -> bool:
        section = {"rcs": self.rcs, "whatsapp": self.whatsapp}.get(channel)
        return bool(section and section.typing_indicator)

    def get_phone_channels(self) -> dict[str, Sms | Rcs | WhatsApp]:
        """Return the configured channels that have a provider, by channel name."""
        sections = {"sms": self.sms, "rcs": self.rcs, "whatsapp": self.whatsapp}
        return {name: section for name, section in sections.items() if section}
