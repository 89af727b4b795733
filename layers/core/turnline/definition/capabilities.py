"""The `capabilities` and `locations` sections of agent.yaml."""

import re
from datetime import timedelta
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, JsonValue, model_validator

from turnline.definition.values import (
    Dates,
    Definition,
    Duration,
    Hours,
    Id,
    Label,
    Name,
    NonEmptyText,
    OneOrMany,
    Zone,
    parse_weekly_hours,
)

CALENDAR_CELL = timedelta(minutes=5)
"""The granularity of reservations in the built-in calendar."""
MAX_STAFF_TIME_AHEAD = timedelta(days=366)
"""How far ahead staff may book or block time. `open_ahead` applies only to customers."""
MIN_OFFER_DURATION = timedelta(minutes=5)
"""The least time that a person on the waitlist is given to answer an offer."""
SERVICE_SEPARATOR = " + "
"""Joins the names of the services in one booking."""
MAX_SERVICES_PER_BOOKING = 4
MAX_LISTED_SERVICES = 10
"""The number of services that one message lists."""


def _validate_length(length: timedelta) -> timedelta:
    if length % CALENDAR_CELL or not CALENDAR_CELL <= length <= timedelta(hours=8):
        raise ValueError("This must be a multiple of 5 minutes, and at most 8 hours")
    return length


def _validate_buffer(buffer: timedelta) -> timedelta:
    return buffer and _validate_length(buffer)


def _validate_price(price: str) -> str:
    if re.fullmatch(r"[\d.,]+", price):
        raise ValueError(f'Write the price as customers should read it, with its currency, like "${price}"')
    return price


Price = Annotated[NonEmptyText, Field(max_length=60), AfterValidator(_validate_price)]
Length = Annotated[Duration, AfterValidator(_validate_length)]
Buffer = Annotated[Duration, AfterValidator(_validate_buffer)]


class Location(Definition):
    name: Label
    """The name that customers see."""
    address: NonEmptyText
    """The street address."""
    also: OneOrMany[Name] = ()
    """Aliases of `name`."""
    time_zone: Zone | None = None
    """The location's IANA time zone. Defaults to the business's."""
    hours: Hours | None = None
    """The location's opening hours, such as "Monday to Friday: 9:00-17:00"."""
    number: str | None = None
    """The location's inbound number. A message to it selects the location without a question."""
    alerts: OneOrMany[str] = ()
    """The email addresses and phone numbers that are alerted when a person at this location needs staff."""


class PersonField(Definition):
    about: NonEmptyText
    """The field's description for the model."""
    type: Literal["text", "email", "phone", "number", "birth_date"] = "text"
    """The type against which a value is validated."""


class People(Definition):
    fields: dict[Id, PersonField] = Field(default_factory=dict, max_length=30)
    """The user-defined fields of the Person record, in addition to `name`."""

    @property
    def types(self) -> dict[str, str]:
        """The value type of each field, including `name`."""
        return {"name": "name"} | {name: field.type for name, field in self.fields.items()}


def _validate_url(url: str) -> str:
    parts = urlsplit(url)
    if not re.fullmatch(r"[A-Za-z0-9.-]+(:\d+)?", parts.netloc):
        raise ValueError("The url needs a fixed host, with no {field} or password in it")
    if parts.scheme != "https" and (parts.scheme, parts.hostname) != ("http", "127.0.0.1"):
        raise ValueError("The url must start with https://")
    return url


class Calendar(Definition):
    """A representative's own calendar. Its busy time is not offered, and their bookings are written to it."""

    google: NonEmptyText | None = None
    """A Google Calendar id."""
    caldav: Annotated[NonEmptyText, AfterValidator(_validate_url)] | None = None
    """The URL of a CalDAV calendar, or of its server if `name` is set."""
    name: Name | None = None
    """The CalDAV calendar's display name."""
    username: NonEmptyText | None = None
    """The CalDAV account's user name."""
    secret: Id
    """The name of the secret with the service account's JSON key, or with the CalDAV password."""

    @property
    def system(self) -> Literal["google", "caldav"]:
        return "google" if self.google else "caldav"

    @property
    def key(self) -> str:
        """Equal for settings that name one calendar. A URL without a `name` is the calendar's own, for any account."""
        account = f" {self.username} {self.name}" if self.name else ""
        return f"{(self.google or self.caldav or '').rstrip('/')}{account}".casefold()


class Representative(Definition):
    name: Name
    """The name that customers see."""
    hours: Hours = Field(default_factory=dict)
    """The weekly working hours, such as "Monday to Friday: 9:00-17:00"."""
    hours_at: dict[str, Hours] = Field(default_factory=dict)
    """For a business with locations: hours by the location's name."""
    time_zone: Zone | None = None
    """The IANA time zone of the working hours."""
    blackout_dates: OneOrMany[Dates] = ()
    """The dates or date ranges on which the representative cannot be booked."""
    alerts: OneOrMany[str] = ()
    """The email addresses and phone numbers that are also alerted about this representative's next visits."""
    calendar: Calendar | None = None
    """The representative's Google or CalDAV calendar."""

    @property
    def longest_shift(self) -> timedelta:
        """The longest continuous interval in the weekly hours, at any location."""
        days = (day for hours in (self.hours, *self.hours_at.values()) for day in parse_weekly_hours(hours))
        return timedelta(minutes=max((end - start for day in days for start, end in day), default=0))


class Service(Definition):
    name: Label
    """The name that customers see."""
    length: Length
    """The duration of the service, in multiples of 5 minutes."""
    price: Price | None = None
    """As customers read it, such as "$45" or "from $85"."""
    buffer: Buffer | None = None
    """Replaces Scheduling's `buffer` for this service."""
    representatives: OneOrMany[Name] = ()
    """The representatives who provide the service. Defaults to all."""
    also: OneOrMany[Name] = ()
    """Aliases of `name`."""


class Reminder(Definition):
    before: Duration
    """How long before the appointment the reminder is sent."""
    template: Id
    """The id of the template to send."""


class FollowUp(Definition):
    after: Duration = Field(gt=timedelta(0), le=timedelta(days=366))
    """The time from the end of the visit."""
    template: Id
    """The id of the template to send."""
    services: OneOrMany[Label] = ()
    """The services that it follows. Defaults to all."""
    marketing: bool = False
    """It needs a reviewed template and marketing consent, and is skipped for a person who has booked again."""


class StaffNotices(Definition):
    """The templates that tell a person about a change by staff. Each defaults to a line of `wording`."""

    booked: Id | None = None
    """The id of the template that is sent when staff book an appointment."""
    moved: Id | None = None
    """The id of the template that is sent when staff move an appointment."""
    cancelled: Id | None = None
    """The id of the template that is sent when staff cancel an appointment."""


class Endpoint(Definition):
    """An external system: an HTTPS URL or a Lambda function."""

    url: str | None = None
    """An HTTPS URL. Exactly one of `url` and `function` is required."""
    function: str | None = None
    """A Lambda function's ARN."""
    secret: Id | None = None
    """The name of a secret, which is sent in `secret_header`."""
    secret_header: str = Field(default="Authorization", pattern=r"^[A-Za-z][A-Za-z0-9-]*$")
    """The HTTP header whose whole value is the secret."""
    timeout: Duration = Field(default=timedelta(seconds=4), gt=timedelta(0), le=timedelta(seconds=10))
    """The timeout of one request, up to 10 seconds."""
    max_bytes: int = Field(default=64_000, gt=0, le=1_000_000)
    """The maximum size of a response."""

    @model_validator(mode="after")
    def _validate_target(self) -> Self:
        if (self.url is None) == (self.function is None):
            raise ValueError("Give either a url or a function")
        if self.url is not None:
            _validate_url(self.url)
        return self


class DiaryEndpoint(Endpoint):
    max_bytes: int = Field(default=1_000_000, gt=0, le=1_000_000)
    """Higher than for an integration, because an availability response covers several weeks."""


class Waitlist(Definition):
    offer_for: Duration = Field(default=timedelta(minutes=30), ge=MIN_OFFER_DURATION, le=timedelta(hours=12))
    """The time that a person has to accept an offer before it goes to the next person."""
    whatsapp_template: Id | None = None
    """The template of an offer outside WhatsApp's 24-hour window."""


class Scheduling(Definition):
    appointment: Name = "appointment"
    """The noun for an appointment, such as "call" or "visit"."""
    length: Length = timedelta(minutes=30)
    """The duration of an appointment that has no service, in multiples of 5 minutes."""
    starts_every: Length = timedelta(minutes=30)
    """The interval between start times, in multiples of 5 minutes."""
    buffer: Buffer = timedelta(0)
    """The time that a representative keeps free after each appointment."""
    notice: Duration = timedelta(hours=2)
    """The minimum time between booking an appointment and its start."""
    change_cutoff: Duration = timedelta(0)
    """With less than this before an appointment, a person's move or cancellation goes to staff."""
    open_ahead: Duration = Field(default=timedelta(days=14), gt=timedelta(0), le=timedelta(days=120))
    """How far ahead customers may book, up to 120 days."""
    blackout_dates: OneOrMany[Dates] = ()
    """The dates or date ranges on which nobody can be booked."""
    representatives: tuple[Representative, ...] = Field(min_length=1, max_length=50)
    """The people who can be booked."""
    services: tuple[Service, ...] = Field(default=(), max_length=100)
    """The kinds of appointment that can be booked."""
    reminders: tuple[Reminder, ...] = Field(default=(), max_length=3)
    """The messages that are sent before an appointment."""
    follow_ups: tuple[FollowUp, ...] = Field(default=(), max_length=10)
    """The messages that are sent after a visit."""
    staff_notices: StaffNotices = Field(default_factory=StaffNotices)
    """The templates that tell a person about a change by staff."""
    change_playbook: Id | None = None
    """The Playbook that opens when someone answers a reminder with "can't make it"."""
    waitlist: Waitlist | None = None
    """Enables a waitlist for times that are taken."""
    diary: DiaryEndpoint | None = None
    """An external calendar that replaces the built-in one."""

    @property
    def has_external_calendar(self) -> bool:
        """Another system holds the bookings and the working hours."""
        return self.diary is not None

    @property
    def calendars(self) -> dict[str, Calendar]:
        """The calendar of each representative who has one, by the representative's name."""
        return {each.name: each.calendar for each in self.representatives if each.calendar}

    @property
    def has_buffer(self) -> bool:
        return bool(self.buffer) or any(each.buffer for each in self.services)

    def list_services(self, name: str | None) -> list[Service]:
        """Return the services in a booking's service `name`, or none if agent.yaml lacks one of them."""
        # A service's own name may contain the separator, so the longest match is tried first.
        candidates = (each for each in self.services if name and name.startswith(each.name))
        for service in sorted(candidates, key=lambda each: -len(each.name)):
            suffix = (name or "").removeprefix(service.name)
            if not suffix:
                return [service]
            if suffix.startswith(SERVICE_SEPARATOR) and (
                others := self.list_services(suffix.removeprefix(SERVICE_SEPARATOR))
            ):
                return [service, *others]
        return []

    def split_services(self, name: str) -> list[str]:
        return [each.name for each in self.list_services(name)] or [name]

    def get_length_minutes(self, service: str | None) -> int:
        length = sum((each.length for each in self.list_services(service)), timedelta()) or self.length
        return length // timedelta(minutes=1)

    def get_buffer_minutes(self, service: str | None) -> int:
        """Several services have one buffer, the longest of theirs."""
        buffers = (self.buffer if each.buffer is None else each.buffer for each in self.list_services(service))
        return max(buffers, default=self.buffer) // timedelta(minutes=1)

    def can_provide_service(self, representative: str, service: str | None, location: str | None) -> bool:
        """Return whether agent.yaml allows `representative` to provide `service` at `location`.

        The representative need not be declared, since an external calendar may return other names.
        """
        is_qualified = all(
            representative in (each.representatives or [representative]) for each in self.list_services(service)
        )
        hours_by_location = next((item.hours_at for item in self.representatives if item.name == representative), {})
        return is_qualified and (not hours_by_location or not location or location in hours_by_location)


class Knowledge(Definition):
    """Enables answers from the files in the agent's knowledge directory."""


class Notifications(Definition):
    """Enables staff notifications from the agent."""


class IntegrationInput(Definition):
    about: NonEmptyText
    """The input's description for the model."""
    type: Literal["text", "number", "integer", "yes_no", "sender"] = "text"
    """The runtime fills in a `sender` with the person's own address, which neither they nor a model can choose."""
    pattern: str | None = None
    """A case-insensitive regular expression that the value must match."""
    required: bool = True
    """Whether the input must have a value."""


class Integration(Endpoint):
    about: NonEmptyText
    """The integration's description for the model."""
    access: Literal["read", "write"]
    """The agent may call a read freely. A write runs only from a confirmed Flow step."""
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] | None = None
    """By default GET for a read and POST for a write."""
    inputs: dict[Id, IntegrationInput] = Field(default_factory=dict)
    """The inputs that are sent to the endpoint, by name."""
    outputs: OneOrMany[Id] = ()
    """The keys of the JSON response that are copied to the Flow's values."""
    sample: JsonValue = None
    """The response in test conversations, which never call the live system."""


class Capabilities(Definition):
    people: People = Field(default_factory=People)
    """The fields that the agent may store about a person."""
    scheduling: Scheduling | None = None
    """Enables booking, moving and cancelling appointments."""
    knowledge: Knowledge | None = None
    """Enables answers from the files in knowledge/."""
    notifications: Notifications | None = None
    """Enables notes from the agent to staff."""
    integrations: dict[Id, Integration] = Field(default_factory=dict, max_length=30)
    """The external systems that the agent may call, by name."""
