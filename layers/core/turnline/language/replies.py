"""What a language pack finds in a reply that a model wrote."""

from dataclasses import dataclass
from enum import Enum

from turnline.conversation.bookings import Slot
from turnline.conversation.time_constraint import TimeConstraint


class ClaimKind(Enum):
    """Each value completes the sentence "The reply says that ..."."""

    BOOKING_EXISTS = "the person has a booking"
    BOOKING_CHANGED = "a booking was made or moved"
    CANCELLED = "something was cancelled"
    STAFF_NOTIFIED = "staff were told"
    DETAILS_SAVED = "the person's details were saved"
    UNSUBSCRIBED = "the person was unsubscribed"
    TRANSACTION = "a refund, a credit or another transaction was made"
    ORDER_STATUS = "something was ordered or sent"
    COMPLETED = "the request was carried out"
    NOTHING_PENDING = "nothing remains to be done"


@dataclass(frozen=True, slots=True)
class Claim:
    kind: ClaimKind
    when: TimeConstraint | None = None
    """The day, time and representative that the claim names."""
    verb_stem: str = ""
    is_own_action: bool = False
    """The speaker says that it acted, as opposed to reporting a state."""
    is_promise: bool = False


@dataclass(frozen=True, slots=True)
class TimeOffer:
    when: TimeConstraint
    is_explicit: bool
    """False for a clock time with no day and no verb, which may instead answer a question about opening hours."""
    representative: str | None = None
    """The one with whom the time is offered."""
    working_representative: str | None = None
    """The representative whom the reply only says works on that day, which is true even if no time is free."""

    def allows_slot(self, slot: Slot) -> bool:
        return self.when.allows_slot(slot.start, "") and self.representative in (None, slot.representative)
