"""The bounded state of one conversation, which is sufficient to run a turn and to recover from a failure."""

from datetime import date, datetime, timedelta
from itertools import takewhile
from typing import Literal

from pydantic import ConfigDict, Field

from turnline.base import FrozenModel, JsonModel
from turnline.conversation.bookings import Booking
from turnline.conversation.bursts import Burst
from turnline.conversation.confirmation import ConfirmationStrength
from turnline.conversation.files import FileEvent, UnusedPhoto
from turnline.conversation.inputs import Route
from turnline.conversation.message_context import EditableMessage
from turnline.conversation.reply import Chip
from turnline.conversation.time_constraint import TimeConstraint, TimeRequest
from turnline.conversation.waitlist import WaitlistEntry, WaitlistOffer
from turnline.conversation.work_items import WorkItem

WHATSAPP_WINDOW = timedelta(hours=24)
"""The period after the person's last message in which WhatsApp accepts free-form messages."""

_STORED_BY_ALIAS = ConfigDict(serialize_by_alias=True, validate_by_name=True)

MAX_WEBHOOK_DELAY = timedelta(minutes=5)
"""The assumed maximum delay of a webhook without a send time. Twilio stops retrying after 15 seconds."""


class Question(JsonModel):
    """The latest question or set of chips sent to the person."""

    id: str
    chips: tuple[Chip, ...] = ()
    values: tuple[dict[str, str], ...] = ()
    """The Flow values that each chip sets."""
    run: str | None = None
    """The id of the Flow run that asked the question, if any."""
    bookings: tuple[str, ...] = ()
    """For a reminder: its booking's id, and those of the unanswered reminders directly before it."""
    invitation: str | None = None
    """The Playbook, if this is the first message of a conversation that the agent started."""
    offers_playbooks: bool = False
    """It asks which Playbook the person's last message was for."""
    consent_text: str | None = None
    """The question's text, if it asks for marketing consent."""
    external_writes: tuple[str, ...] = ()
    """The actions on external systems that a yes to this question runs."""
    numbered: bool = True
    at: datetime
    stamp: float | None = None
    """`clock.get_timestamp()` at its commit. A typed yes or number accepted before then does not answer it."""
    turns: tuple[str, ...] = ()
    """The ids of the first and the latest turn that asked it, whose receipts say whether it was delivered."""
    replaced_a_question: bool = False
    """It replaced, or closely followed, another question that a typed yes could have answered."""
    web_sequence: int | None = None
    """The sequence number of the turn that first asked it, if it has been asked only on the web."""
    talked_over: bool = False
    """Another message has been sent since, so a typed yes may refer to that message."""
    needs: ConfirmationStrength = ConfirmationStrength.MILD
    """The minimum strength of a typed confirmation, which depends on the rest of the reply."""

    @property
    def accepts_yes(self) -> bool:
        return not self.numbered or bool(self.bookings or self.invitation)


class FlowRun(JsonModel):
    model_config = _STORED_BY_ALIAS

    id: str
    playbook: str
    position: int = 0
    values: dict[str, str] = Field(default_factory=dict)
    filled: dict[str, int] = Field(default_factory=dict)
    """By value name: the index of the step that set it, to which a correction returns."""
    settled: list[str] = Field(default_factory=list)
    """Values that a write has used, and that can no longer be corrected."""
    rounds: int = 0
    """The number of times that the Flow has looped after a write."""
    queued_values: tuple[dict[str, str], ...] = ()
    """Unless it is abandoned, the Flow runs again with each of these and the same options, as for "cancel both"."""
    booking: Booking | None = None
    """The booking that the Flow is about."""
    prefers: str | None = None
    """The representative whom the person last asked for."""
    pending_time: TimeRequest | None = None
    """The requested time, kept until the Flow reaches its time step."""
    retry_time: TimeRequest | None = None
    """The request that an unreadable calendar prevented, which "try again" repeats."""
    lasting_constraints: tuple[TimeConstraint, ...] = ()
    """The rejected days and preferred hours, which apply to every later offer."""
    pending_time_text: str | None = Field(default=None, alias="wish")
    lasting_time_texts: tuple[tuple[str, datetime], ...] = Field(default=(), alias="limits")
    """Format 1 only: `pending_time` and `lasting_constraints` as text. The next turn converts them."""
    is_lead: bool = False
    """Its Playbook is marked `lead`, and it has made no write yet."""
    has_notified_staff: bool = False
    """A step of this lead run has passed the request to staff, which counts as submitting it."""
    lead_reported_at: datetime | None = None
    """When staff were last given its values."""
    offered: tuple[datetime, ...] = ()
    """The offered times, stored so that repeating the question keeps their numbering."""
    requested_time: TimeConstraint | None = None
    """With a waitlist: the latest requested time, completed by the run's preferences."""
    waitlist_request: Literal["time", "earlier"] | None = None
    """Set from a request to join the waitlist until the Flow's time step has handled it."""
    offer: WaitlistOffer | None = None
    """The waitlist offer that started the run."""
    asked: str | None = None
    """The id of its latest question."""
    verified: str | None = None
    """The date of birth that passed a `verify` step."""
    definition: str = ""
    """The digest of the FlowDefinition that the run started with, so that a redeploy does not affect the run."""
    pinned: str | None = None
    """Format 1 only: the FlowDefinition as JSON."""
    at: datetime
    """The time at which the run last advanced."""


class Dialogue(JsonModel):
    """The dialogue state. A failed or rejected turn leaves it unchanged."""

    model_config = _STORED_BY_ALIAS

    playbook: str | None = None
    flows: list[FlowRun] = Field(default_factory=list)
    """The last is in progress; the others are paused."""
    question: Question | None = None
    question_closed_at: datetime | None = None
    """When a question that accepted a yes was closed, for as long as a delayed answer to it can arrive."""
    misses: int = 0
    """The number of consecutive unrecognized messages."""
    is_opt_out_suspected: bool = Field(default=False, alias="hushed")
    """The agent interpreted the last message as an opt-out, so it sends no unprompted messages."""
    unconfirmed_write_at: datetime | None = None
    """When the person was told that an external write may have been made."""
    failed_checks: tuple[datetime, ...] = ()
    """The times of failed date-of-birth verifications in the last 24 hours."""
    reminded: dict[str, datetime] = Field(default_factory=dict)
    """By booking id: the start time that a reminder stated, kept until that time has passed."""
    followed_up: dict[str, date] = Field(default_factory=dict)
    """By template: the date of the latest visit for which it was sent as a follow-up."""
    has_named_time_zone: bool = False
    """The person has given a time in a named zone, so every time is printed with its zone."""
    unused_photo: UnusedPhoto | None = None
    location: str | None = None
    summary: str = ""
    summarised: int = 0
    """The sequence number of the last turn that `summary` covers."""
    text_since: dict[str, datetime | None] = Field(default_factory=dict)
    """With `keep_transcripts`: the time of the oldest message that "summary", or each Flow run by id, may hold."""

    @property
    def current_run(self) -> FlowRun | None:
        return self.flows[-1] if self.flows else None

    @property
    def clock_location(self) -> str | None:
        """The location whose time zone is used to parse the person's messages."""
        run = self.current_run
        return (run and (run.values.get("location") or (run.booking and run.booking.location))) or self.location


class RecentMessage(FrozenModel):
    who: Literal["person", "agent", "staff"]
    text: str
    """Empty if it has expired."""
    at: datetime | None = None
    """None in a message that an earlier version stored."""
    refers_to: str | None = None
    """The text of the message that it quotes, or of the ad that led to it."""
    editable: EditableMessage | None = None
    """Set on a channel whose messages can be edited."""
    is_automatic: bool | None = None
    """It neither asks nor answers anything, as with a reminder, a campaign, or HELP and its reply."""


class Handoff(FrozenModel):
    """A human owns the conversation."""

    id: str
    since: datetime
    staff: str | None = None
    """None until a staff member takes over."""
    waiting: bool = True
    """The person is waiting for staff to write."""
    active_at: datetime | None = None
    """When staff last acted."""


class LoopGuardState(FrozenModel):
    """The loop guard's counters."""

    heard: tuple[str, ...] = ()
    """Digests of the messages since the conversation last advanced or paused."""
    automatic: int = 0
    """The number of those messages that identify themselves as auto-replies."""
    wordy: int = 0
    """The number of consecutive long messages."""
    last: float = 0
    """The time of the latest message, in epoch seconds."""
    since: float = 0
    count: int = 0
    """The number of messages since `since`."""
    tripped: bool = False


class Spend(FrozenModel):
    day: date
    usd: float


class Avatar(FrozenModel):
    """Presentation only. It never opens or validates a conversation."""

    instance: str
    model: str
    kind: Literal["2d", "3d"]


class Snapshot(FrozenModel):
    agent: str
    person_id: str
    anchor: str
    version: int = 0
    """Zero until first stored. Every write is conditional on it."""
    sequence: int = 0
    """The sequence number of the last committed turn."""
    at: datetime | None = None
    dialogue: Dialogue = Field(default_factory=Dialogue)
    recent: tuple[RecentMessage, ...] = ()
    burst: Burst | None = None
    file_event: FileEvent | None = None
    handoff: Handoff | None = None
    work_item: WorkItem | None = None
    """Read it through `open_work_item`."""
    answered_work_item: WorkItem | None = None
    """The item that the last staff reply closed. If that reply is not delivered, it is open again."""
    is_marked_done: bool = False
    """Staff marked the conversation done after the person's last message."""
    has_takeover_lapsed: bool = False
    """The last takeover ended because staff were idle, and the person has not written since."""
    route: Route | None = None
    """The route of the person's last message, or else of the first outbound message."""
    whatsapp_at: datetime | None = None
    """The time of the person's last WhatsApp message, which opens the 24-hour window."""
    pace: LoopGuardState = Field(default_factory=LoopGuardState)
    spend: Spend | None = None
    campaign: str | None = None
    """The id of the last campaign that messaged the person."""
    campaign_at: datetime | None = None
    campaign_replied: bool = False
    call_texted_at: datetime | None = None
    """When the person was last texted after a missed call."""
    call_missed_at: datetime | None = None
    """The time of the turn of the person's last missed call."""
    call_alerted_at: datetime | None = None
    """When staff were last alerted to a missed call from the person."""
    time_zones: tuple[str, ...] | None = None
    """The person's possible time zones, from their device or else their number. None until first looked up."""
    test: bool = False
    avatar: Avatar | None = None
    waitlist: tuple[WaitlistEntry, ...] = ()
    funnel_marks: dict[str, datetime] = Field(default_factory=dict)
    """The funnel metrics that have counted this person, with the time at which each step was reached."""
    text_expiry_due: datetime | None = None
    """When the latest TextExpiry timer is due."""

    def find_editable_message(self, turn_id: str, skipped_stamp: float | None = None) -> RecentMessage | None:
        """Return the latest version of the message that was first sent in `turn_id`, except one at `skipped_stamp`."""
        versions = (
            line
            for line in reversed(self.recent)
            if line.editable and line.editable.turn == turn_id and line.editable.stamp != skipped_stamp
        )
        return next(versions, None)

    @property
    def last_outbound_text(self) -> str:
        """The text of the latest message from the agent or staff."""
        return next((line.text for line in reversed(self.recent) if line.who != "person"), "")

    @property
    def last_inbound_message(self) -> RecentMessage | None:
        return next((line for line in reversed(self.recent) if line.who == "person"), None)

    @property
    def exchanged_messages(self) -> list[RecentMessage]:
        """The recent messages that are not automatic."""
        return [line for line in self.recent if not line.is_automatic]

    @property
    def unanswered_count(self) -> int:
        """The number of inbound messages since the last reply."""
        return sum(1 for _ in takewhile(lambda line: line.who == "person", reversed(self.exchanged_messages)))

    @property
    def last_message(self) -> RecentMessage | None:
        """The last message that is not automatic, or else the last of any kind."""
        return next(reversed(self.exchanged_messages or self.recent), None)

    @property
    def active_at(self) -> datetime | None:
        """The time of `last_message` or of a later missed call, which orders the console's list."""
        message_at = self.last_message.at if self.last_message else None
        return max(filter(None, (message_at, self.call_missed_at)), default=self.at)

    @property
    def open_work_item(self) -> WorkItem | None:
        """Format 1 has no WorkItem, and marks only a handoff as waiting."""
        if self.work_item or not (self.handoff and self.handoff.waiting):
            return self.work_item
        return WorkItem(opened_at=self.handoff.since, reasons=()).add_reason("handoff", "", self.handoff.since)
