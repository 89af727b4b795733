"""The inputs that start a turn."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field, model_validator

from turnline.base import FrozenModel
from turnline.conversation.bookings import Booking
from turnline.conversation.files import FileFailure, FileReference
from turnline.conversation.message_context import Referral
from turnline.conversation.person import ConsentScope
from turnline.conversation.waitlist import WaitlistOffer
from turnline.ids import compute_digest

Channel = Literal["sms", "rcs", "whatsapp", "web"]
MAX_TEXT_LENGTH = 4096
"""The longest message that any provider carries."""
CLOCK_SKEW_SECONDS = 3
"""The allowance for a provider's clock, and for its truncation of timestamps to seconds."""


class Route(FrozenModel):
    """The channel, provider and addresses of a message to or from a person."""

    channel: Channel
    provider: str
    """A name in the provider registry, or "web"."""
    address: str = Field(min_length=1, max_length=300)
    """The person's normalised address: +E164 if they have a phone number, and otherwise kind:id."""
    recipient: str = ""
    """The address in the provider's format, if it differs from `address`."""
    sender: str = ""
    """The business's number or account."""


class Attachment(FrozenModel):
    kind: Literal["media", "location", "reaction", "unknown"]
    detail: str = Field(default="", max_length=1000)
    file: FileReference | None = None
    """Set for media that can be downloaded."""

    def remove_source(self) -> "Attachment":
        return self.model_copy(update={"file": self.file and self.file.model_copy(update={"source": None})})


class Text(FrozenModel):
    type: Literal["message"] = "message"
    text: str = Field(default="", max_length=MAX_TEXT_LENGTH)
    attachments: tuple[Attachment, ...] = Field(default=(), max_length=10)
    answered_by_provider: bool = False
    """The provider has already replied to this keyword."""
    quoted_id: str | None = None
    """The provider's id for the message that this one quotes."""
    edited_id: str | None = None
    """Set for an edit: the provider's id for the message that this one replaces."""
    referral: Referral | None = None


class Tap(FrozenModel):
    type: Literal["tap"] = "tap"
    payload: str = Field(max_length=2048)
    label: str = Field(default="", max_length=200)


class Opening(FrozenModel):
    """The first open of a web conversation."""

    type: Literal["opening"] = "opening"


WHATSAPP_PREFERENCE = "Their marketing preference in WhatsApp"


class ConsentSignal(FrozenModel):
    """The provider's notification that the person opted out or back in."""

    type: Literal["consent"] = "consent"
    granted: bool
    how: str
    confirm: bool = False
    """Whether to send the opt-out confirmation. False if the provider would reject it."""
    scope: ConsentScope = "all"
    changed_at: AwareDatetime | None = None
    """The provider's time of the change, or of the send that it rejected. A dated signal yields to a later choice."""

    @model_validator(mode="before")
    @classmethod
    def _add_scope_to_format_1(cls, data: Any) -> Any:
        is_preference = isinstance(data, dict) and data.get("how") == WHATSAPP_PREFERENCE
        return data | {"scope": "whatsapp_marketing"} if is_preference else data


class NumberChange(FrozenModel):
    """The provider's notification that the person at the input's address now has another."""

    type: Literal["number_change"] = "number_change"
    route: Route
    """The new route."""


class Outreach(FrozenModel):
    type: Literal["outreach"] = "outreach"
    template: str
    fields: dict[str, str] = Field(default_factory=dict)
    playbook: str | None = None
    name: str | None = None
    language: str | None = None
    """The person's language as the sender knows it. It never overrides a stored one."""
    consent: bool | None = None
    """The person's consent as asserted by the sender. It never overrides an opt-out."""
    store_consent: bool = True
    """False if `consent` covers only WhatsApp, since stored consent always applies to SMS."""
    is_consent_sms_only: bool = False
    key: str | None = None
    """The sender's idempotency key."""
    campaign: str | None = None
    not_before: AwareDatetime | None = None
    pace: float = 0
    """The send's offset in its campaign, in seconds. A deferred send is due this long after quiet hours end."""


class MissedCall(FrozenModel):
    """The person called the route's `sender`, and nobody answered."""

    type: Literal["missed_call"] = "missed_call"
    at: AwareDatetime


class TimerInput(FrozenModel):
    """A timer that has fired. The turn revalidates its preconditions."""

    type: Literal["timer"] = "timer"
    purpose: Literal[
        "reminder",
        "follow_up",
        "staff_notice",
        "nudge",
        "lead",
        "raise_handoff",
        "end_handoff",
        "end_takeover",
        "report_writes",
        "waitlist_offer",
        "calendar_change",
        "file_failure",
    ]
    about: str
    """The id of the booking, question or handoff."""
    template: str | None = None
    start: AwareDatetime | None = None
    """For a timer about a booking: its start when the timer was scheduled. For a waitlist offer: the deadline."""
    offer: WaitlistOffer | None = None
    file_failure: FileFailure | None = None
    change: Literal["booked", "moved", "cancelled"] | None = None
    booking: Booking | None = None
    """For a staff notice: `change` is what staff did, and `booking` is its result or the cancelled booking."""


StaffAction = Literal["take_over", "reply", "hand_back", "add_note", "mark_done"]


class StaffInput(FrozenModel):
    type: Literal["staff"] = "staff"
    action: StaffAction
    staff: str
    text: str = Field(default="", max_length=MAX_TEXT_LENGTH)
    template: str | None = None
    """The id of the template that a reply sends instead of `text`, filled from the Person and from `fields`."""
    fields: dict[str, str] = Field(default_factory=dict)
    seen_stamp: float | None = None
    """The `WorkItem.stamp` that staff had seen. If None, they had seen everything before the input's own stamp."""
    is_echo: bool = False
    """Staff have already sent `text` from the provider's own app."""
    is_edit: bool = False


class StaffBooking(FrozenModel):
    """A booking change that staff requested. For a move, a field that is None keeps its value."""

    type: Literal["staff_booking"] = "staff_booking"
    action: Literal["book", "move", "cancel", "mark_no_show", "undo_no_show"]
    staff: str
    booking_id: str
    start: AwareDatetime | None = None
    minutes: int | None = None
    representative: str | None = None
    service: str | None = None
    location: str | None = None
    attendee: str | None = None
    birth_date: str | None = None
    name: str | None = None
    language: str | None = None
    consent: bool | None = None
    """`name`, `language` and `consent` are as for `Appointment`."""
    notify: bool = True

    @property
    def digest(self) -> str:
        return compute_digest(self.model_dump(mode="json", exclude_none=True))


class Appointment(FrozenModel):
    """An appointment was created, moved or cancelled in an external calendar."""

    type: Literal["appointment"] = "appointment"
    booking: Booking
    cancelled: bool = False
    changed: AwareDatetime | None = None
    """The time of the change in the external calendar. The event bus does not preserve order."""
    name: str | None = None
    language: str | None = None
    """As for `Outreach`."""
    consent: bool | None = None


Content = Annotated[
    Text
    | Tap
    | Opening
    | ConsentSignal
    | NumberChange
    | MissedCall
    | Outreach
    | TimerInput
    | StaffInput
    | StaffBooking
    | Appointment,
    Field(discriminator="type"),
]


class Input(FrozenModel):
    job: Literal["input"] = "input"
    agent: str
    id: str = Field(min_length=1, max_length=500)
    """The provider's or sender's id. A repeat is a redelivery."""
    id_scope: str | None = None
    """The namespace of `id`, if not the route's address. A retried staff request may take another route."""
    route: Route
    content: Content
    stamp: float
    """`clock.get_timestamp()` when the input was accepted."""
    webhook_delay: float | None = None
    """The seconds subtracted from `stamp` after the input was accepted."""
    unverified_at: datetime | None = None
    """The time of acceptance, if the webhook had no send time and the provider's API can supply one."""
    time_zone: str | None = None
    """The IANA time zone of the person's device, if the client reported one. Empty for a synthetic number."""
    seen_sequence: int | None = None
    """The sequence number of the last turn that the client had displayed when the person wrote, if it reported one."""
    test: bool = False
    deferred: bool = False
    """The input is a deferred copy of an earlier input."""
    has_successor: bool = False
    """The same webhook delivered a later message of the same person."""
    burst_due: datetime | None = None
    """Set on the deferred copy that answers a burst: the time before which it is not processed."""
    earlier_writes: tuple[str, ...] = ()
    """The external writes of an earlier attempt whose commit failed with a conflict."""

    @property
    def turn_id(self) -> str:
        return self.compute_turn_id(self.id)

    def compute_turn_id(self, message_id: str) -> str:
        """Return the id of the turn for this conversation's input with `message_id`."""
        return compute_digest(self.agent, self.id_scope or self.route.address, message_id)

    @property
    def is_edit(self) -> bool:
        return isinstance(self.content, Text) and self.content.edited_id is not None

    @property
    def is_echo(self) -> bool:
        return isinstance(self.content, StaffInput) and self.content.is_echo

    @property
    def original_turn_id(self) -> str:
        """For an edit, the turn id of the message's first version. Otherwise `turn_id`."""
        return self.compute_turn_id((isinstance(self.content, Text) and self.content.edited_id) or self.id)

    @property
    def referral(self) -> Referral | None:
        return self.content.referral if isinstance(self.content, Text) else None

    @property
    def group(self) -> str:
        """The FIFO message group, within which SQS preserves order."""
        if self.burst_due:  # It waits in the queue, and must not block the message that it is waiting for.
            return self.turn_id
        return compute_digest(self.agent, self.route.address)

    @property
    def is_from_person(self) -> bool:
        return isinstance(self.content, Text | Tap)

    @property
    def is_unprompted(self) -> bool:
        """Whether the turn's messages are initiated by the agent, not sent in reply."""
        content = self.content
        is_outbound_timer = isinstance(content, TimerInput) and content.purpose in (
            "reminder",
            "follow_up",
            "staff_notice",
            "nudge",
            "waitlist_offer",
            "end_handoff",
        )
        return is_outbound_timer or isinstance(content, Outreach)

    @property
    def text(self) -> str:
        """The typed text or the tapped chip's label. Empty for other content."""
        if isinstance(self.content, Text):
            return self.content.text
        return self.content.label if isinstance(self.content, Tap) else ""

    @property
    def files(self) -> list[FileReference]:
        attachments = self.content.attachments if isinstance(self.content, Text) else ()
        return [attachment.file for attachment in attachments if attachment.file]

    @property
    def is_file_failure(self) -> bool:
        return isinstance(self.content, TimerInput) and self.content.file_failure is not None

    def defer_until(self, due: datetime) -> "Input":
        return self.model_copy(
            update={"id": compute_digest(self.id, due.timestamp()), "deferred": True, "earlier_writes": ()}
        )
