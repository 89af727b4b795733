"""The Person record, which all agents in a stack share."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Literal

from pydantic import Field

from turnline.base import FrozenModel
from turnline.conversation.bookings import Booking

MAX_BOOKINGS = 10
"""The maximum number of upcoming bookings that an agent creates for one person."""
MAX_LISTED_BOOKINGS = 100
MAX_VISITS = 10
"""The maximum number of past visits that a Person lists for one agent."""
VISIT_TTL = timedelta(days=730)


ConsentScope = Literal["all", "reminders", "marketing", "whatsapp_marketing"]
_MAX_OPT_OUT_DIGESTS = 5


class Consent(StrEnum):
    UNKNOWN = "unknown"
    """The agent may reply, but may not start a conversation."""
    GRANTED = "granted"
    WITHDRAWN = "withdrawn"


class ConsentChange(FrozenModel):
    consent: Consent
    at: datetime
    how: str
    scope: ConsentScope = "all"
    is_sms_only: bool = False
    """The source names text messages alone, so a grant covers SMS and RCS but not WhatsApp."""
    on_web: bool = False
    stamp: float = 0
    """The `stamp` of the input that requested the change. Another system's claim has 0, and outranks nothing."""


class Person(FrozenModel):
    id: str
    version: int = 0
    """Zero until first stored."""
    addresses: tuple[str, ...]
    facts: dict[str, str] = Field(default_factory=dict)
    """The person's name and the user-defined fields."""
    is_name_from_appointment: bool = False
    """True if an appointment event set the name and the person has not given one since."""
    language: str | None = None
    """The code of the language that the person uses, if it is known."""
    is_language_requested: bool = False
    """They asked for `language`, so writing in another does not change it."""
    consent: Consent = Consent.UNKNOWN
    consent_changed: ConsentChange | None = None
    """The latest change. Every change is also stored as a separate item."""
    scoped_consents: dict[ConsentScope, ConsentChange] = Field(default_factory=dict)
    """The latest change for each scope but "all". An opt-out from everything overrides them."""
    bookings: tuple[Booking, ...] = ()
    """Up to MAX_LISTED_BOOKINGS bookings that have not ended, by start time. Each is also a separate item."""
    has_unlisted_bookings: bool = False
    visits: tuple[Booking, ...] = ()
    """The result of `select_visits` as of the latest turn. A turn reads `Turn.past_visits`."""
    diary_news: dict[str, datetime] = Field(default_factory=dict)
    """Written by format 1 only: the time of the latest announced change, by booking id."""
    started_at: tuple[datetime, ...] = ()
    """The times of unprompted messages to the person in the last 24 hours."""
    erasure_stamps: dict[str, float] = Field(default_factory=dict)
    """By address: the timestamp of its previous owner's erasure. Inputs accepted before then are dropped."""
    opt_out_digests: tuple[str, ...] | None = None
    """The digests of the ids of the latest turns that withdrew consent. They outlive an erasure of their receipts."""
    is_erased: bool | None = None
    """True from the start of an erasure, which deletes this item last. Only the erasure may use such a Person."""

    def add_opt_out_digests(self, digests: Iterable[str] | None) -> "Person":
        latest = (*(self.opt_out_digests or ()), *(digests or ()))[-_MAX_OPT_OUT_DIGESTS:]
        return self.model_copy(update={"opt_out_digests": latest or None})

    def get_consent(self, scope: ConsentScope, channel: str | None = None) -> Consent:
        """Return the consent to messages of `scope`, on `channel` if one is given."""
        change = self.scoped_consents.get(scope)
        if change and self.consent is not Consent.WITHDRAWN:
            return change.consent
        return Consent.UNKNOWN if channel == "whatsapp" and self.is_consent_sms_only else self.consent

    @property
    def withdrawn_scopes(self) -> list[ConsentScope]:
        consents: dict[ConsentScope, Consent] = {"all": self.consent}
        consents |= {scope: change.consent for scope, change in self.scoped_consents.items()}
        return [scope for scope, consent in consents.items() if consent is Consent.WITHDRAWN]

    @property
    def is_consent_sms_only(self) -> bool:
        return self.consent is Consent.GRANTED and bool(self.consent_changed and self.consent_changed.is_sms_only)

    @property
    def name(self) -> str | None:
        return self.facts.get("name")

    @property
    def phone(self) -> str | None:
        return next((address for address in self.addresses if address.startswith("+")), None)


def select_visits(bookings: Iterable[Booking], now: datetime) -> tuple[Booking, ...]:
    """Return the `bookings` that ended within VISIT_TTL and were not missed: the latest MAX_VISITS of each agent.

    They are sorted latest first. Of two bookings with one id, the later in `bookings` applies.
    """
    unique = {(booking.agent, booking.id): booking for booking in bookings}.values()
    counts: Counter[str] = Counter()
    visits = []
    for booking in sorted(unique, key=lambda booking: (booking.start, booking.id), reverse=True):
        if now - VISIT_TTL < booking.end <= now and not booking.missed and counts[booking.agent] < MAX_VISITS:
            counts[booking.agent] += 1
            visits.append(booking)
    return tuple(visits)


class TombstoneState(FrozenModel):
    """The tombstone item of a new person's address, as a turn read it."""

    partition_key: str
    data: str = "{}"
    """Its JSON. No stored tombstone equals the default, which stands for a missing item."""
