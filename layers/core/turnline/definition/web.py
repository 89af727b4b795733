"""The `channels.web` section of agent.yaml: access to the conversation API, and the web chat's appearance."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from turnline.definition.placeholders import GLOBAL_FIELDS, find_placeholders
from turnline.definition.values import Definition, Id, Name, OneOrMany

_ORIGIN = re.compile(r"(https?)://([\w.-]+)(?::(\d{1,5}))?/?")
_DEFAULT_PORTS = {"https": "443", "http": "80"}
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1")


def _normalise_origin(text: str) -> str:
    """Return `text` in the format of a browser's Origin header."""
    if not (match := _ORIGIN.fullmatch(text.strip().lower())):
        raise ValueError(f'"{text}" is not a site. Write it like https://www.example.com, with no path and no *')
    scheme, host, port = match.groups()
    if scheme == "http" and host not in _LOOPBACK_HOSTS:
        raise ValueError(f'"{text}" is not encrypted, so others could read its conversations. Use https://')
    return f"{scheme}://{host.encode('idna').decode()}" + ("" if port in (None, _DEFAULT_PORTS[scheme]) else f":{port}")


def _normalise_colour(text: str) -> str:
    if not re.fullmatch(r"#?[0-9a-fA-F]{6}", text):
        raise ValueError(f'"{text}" is not a colour. Write it in quotes, like "#1f6f5c"')
    return "#" + text.removeprefix("#").lower()


def _validate_picture_url(text: str) -> str:
    if not re.fullmatch(r"https://\S{1,490}", text):
        raise ValueError(f'"{text}" is not the address of a picture. It must start with https://')
    return text


def _validate_label(text: str) -> str:
    if unknown := set(find_placeholders(text)) - GLOBAL_FIELDS:
        raise ValueError(f"{{{min(unknown)}}} has no value here. Use {{agent}}, {{business}} or {{contact}}")
    return text


LabelText = Annotated[Name, AfterValidator(_validate_label)]


class Labels(Definition):
    """The web chat's UI strings. {agent} is replaced by the agent's name."""

    open: LabelText = "Chat with {agent}"
    close: LabelText = "Close the chat"
    automated: LabelText = "AI assistant"
    staff: LabelText = "Team member"
    you: LabelText = "You"
    message: LabelText = "Write a message"
    send: LabelText = "Send"
    working: LabelText = "{agent} is typing"
    slow: LabelText = "This is taking longer than usual."
    stop: LabelText = "Stop"
    interrupted: LabelText = "Stopped. Nothing was done with this message."
    sending: LabelText = "Sending…"
    not_sent: LabelText = "Not sent."
    unconfirmed: LabelText = "This may have been sent. Checking…"
    too_fast: LabelText = "Not sent. Please wait a minute."
    retry: LabelText = "Try again"
    offline: LabelText = "Reconnecting…"
    unavailable: LabelText = "The chat isn't available right now."
    origin_refused: LabelText = "The chat isn't available on this site."
    signed_out: LabelText = "Sign in to use the chat."
    paused: LabelText = "{agent} isn't answering right now. You can leave a message for the team."
    unread: LabelText = "New message"
    older: LabelText = "Show earlier messages"
    attachment: LabelText = "Attachment"
    photo: LabelText = "Photo"
    voice_message: LabelText = "Voice message"
    file: LabelText = "File"
    attach: LabelText = "Attach a photo or file"
    file_too_large: LabelText = "Not sent. The file is over 3 MB."
    file_unsupported: LabelText = "Not sent. Try a photo or a PDF."
    too_many_files: LabelText = "Not sent. Please try again later."
    all_times: LabelText = "See all times"
    forget: LabelText = "Start a new chat"
    forget_ask: LabelText = "Start again? This device will forget this chat."
    forget_booking: LabelText = "Your booking stays, but a new chat can't change it. Contact {contact} for that."
    keep: LabelText = "Keep it"


class Web(Definition):
    applications: OneOrMany[Id] | None = None
    """The only applications that may use the agent. By default, any that was registered for it."""
    origins: OneOrMany[Annotated[str, AfterValidator(_normalise_origin)]] = ()
    """Sites that may embed the web chat for anonymous visitors. With none, there are no anonymous sessions."""
    visitors_per_hour: int = Field(default=20, ge=1)
    """The limit on new visitors per IP address."""
    messages_per_minute: int = Field(default=20, ge=1)
    """The limit per visitor."""
    uploads_per_hour: int = Field(default=10, ge=0)
    """The limit on files per visitor or account. Zero turns uploads off."""
    colour: Annotated[str, AfterValidator(_normalise_colour)] = "#1f6f5c"
    """The web chat's accent colour, as a quoted hexadecimal code."""
    picture: Annotated[str, AfterValidator(_validate_picture_url)] | None = None
    """Shown until an application attaches a 2D avatar."""
    labels: Labels = Field(default_factory=Labels)
    """Replacements for the web chat's UI strings."""

    def allows_application(self, application: str) -> bool:
        return self.applications is None or application in self.applications
