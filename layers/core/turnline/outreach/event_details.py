"""Schemas of the `detail` of the two inbound EventBridge events. docs/reference/apis.md describes them."""

import re
from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, BeforeValidator, ConfigDict, Field, StrictBool, StringConstraints

from turnline.definition.values import Definition, Id
from turnline.outreach.language_names import parse_language

MAX_NAME_LENGTH = 80
MAX_VALUE_LENGTH = 500


def collapse_whitespace(text: str) -> str:
    """Collapse whitespace in `text`. WhatsApp rejects a parameter with a line break or consecutive spaces."""
    return " ".join(text.split())


def require_iso_date(value: object) -> object:
    """Require `value` to start with an ISO 8601 date. Pydantic would parse "20270105" as a Unix timestamp."""
    if not (isinstance(value, str) and re.match(r"(19|20)\d\d-\d\d-\d\d", value)):
        raise ValueError("Write it in ISO 8601, like 2027-01-05 or 2027-01-05T14:00:00-05:00")
    return value


_ShortText = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=MAX_NAME_LENGTH), AfterValidator(collapse_whitespace)
]
_OptionalText = Annotated[_ShortText | None, AfterValidator(lambda text: text or None)]
_Key = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
_Timestamp = Annotated[AwareDatetime, BeforeValidator(require_iso_date)]
CampaignName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH),
    AfterValidator(collapse_whitespace),
]


class _DetailModel(Definition):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Recipient(_DetailModel):
    phone: str = Field(max_length=40)
    name: _OptionalText = None
    language: Annotated[_OptionalText, AfterValidator(lambda text: text and parse_language(text))] = None
    """A value that names no language, such as "Declined", is ignored, so that the message is still sent."""
    consent: StrictBool | None = None
    """If omitted, the Person's stored consent applies. It never overrides an opt-out."""


class EventDetail(_DetailModel):
    agent: Id
    person: Recipient
    channel: Literal["sms", "rcs", "whatsapp"] | None = None
    """Defaults to the agent's preferred channel."""


class OutreachDetail(EventDetail):
    key: _Key
    """The sender's idempotency key, scoped to the agent and person."""
    template: Id
    fields: dict[
        Id, Annotated[str, StringConstraints(max_length=MAX_VALUE_LENGTH), AfterValidator(collapse_whitespace)]
    ] = Field(default_factory=dict, max_length=50)
    playbook: Id | None = None
    """Defaults to the template's Playbook."""
    at: _Timestamp | None = None
    """The earliest send time."""
    campaign: CampaignName | None = None


class ExternalAppointment(_DetailModel):
    id: str = Field(min_length=1, max_length=100)
    """Stable across moves and cancellation."""
    start: _Timestamp
    representative: Annotated[_ShortText, Field(min_length=1)]
    minutes: int | None = Field(default=None, gt=0, le=24 * 60)
    """Defaults to the service's duration, or else the agent's."""
    service: _OptionalText = None
    location: _OptionalText = None
    attendee: _OptionalText = None
    birth_date: Annotated[date, BeforeValidator(require_iso_date)] | None = None


class AppointmentDetail(EventDetail):
    appointment: ExternalAppointment
    cancelled: StrictBool = False
    changed_at: _Timestamp | None = None
    """The time of the change, which orders events that arrive out of order. Defaults to the event's time."""
    key: _Key | None = None
    """The sender's correlation id, which a refusal event includes."""
