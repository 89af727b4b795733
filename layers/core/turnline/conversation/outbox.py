"""The receipt that marks an input as processed, and the outbox tasks of its turn."""

from datetime import datetime, timedelta
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from turnline.base import FrozenModel
from turnline.conversation.campaigns import CampaignUpdate
from turnline.conversation.files import FileDownload
from turnline.conversation.inputs import Input, Route
from turnline.conversation.reply import Message, RenderedMessage
from turnline.conversation.staff_results import StaffResult
from turnline.conversation.transcript import CommitStatus
from turnline.conversation.waitlist import WaitlistJob
from turnline.ids import compute_digest


class Send(FrozenModel):
    type: Literal["send"] = "send"
    route: Route
    rendered: RenderedMessage
    written: Message | None = None
    """The source message on RCS, for rendering the SMS fallback. On other channels, only its chips."""
    language: str | None = None
    """The language of the text, if it is not the one in which the agent was written."""
    despite_opt_out: bool = False
    """Set for the opt-out confirmation and the reply to HELP."""
    expires: datetime | None = None
    """The deadline for sending, which is when quiet hours begin."""
    not_before: datetime | None = None
    """For the resend of a failed message: the earliest time to send it."""


class Timer(FrozenModel):
    type: Literal["timer"] = "timer"
    due: datetime
    input: Input
    is_held: bool = False
    """The timer fires when the paused agent resumes, and `due` is the time of the hold."""


class Notification(FrozenModel):
    """A staff notification. The console shows `text`; an alert contains only `kind` and a link."""

    type: Literal["notification"] = "notification"
    id: str
    agent: str
    anchor: str
    at: datetime
    kind: str
    text: str
    needs_human: bool = False
    location: str | None = None
    representatives: tuple[str, ...] = ()
    """Those whose own `alerts` receive it too."""


class Event(FrozenModel):
    """An event to publish on the event bus."""

    type: Literal["event"] = "event"
    name: str
    detail: dict[str, JsonValue]


class TextExpiry(FrozenModel):
    """Removes a conversation's text from before `cutoff`. It is an outbox task, and at `due` a courier's job."""

    type: Literal["text_expiry"] = "text_expiry"
    job: Literal["text_expiry"] = "text_expiry"
    agent: str
    anchor: str
    cutoff: datetime
    due: datetime

    @property
    def group(self) -> str:
        return self.anchor


MAX_CALENDAR_RETRY_DELAY = timedelta(minutes=15)


class CalendarSync(FrozenModel):
    """Makes a booking's calendar event match the stored booking. It is an outbox task, and then a courier's job."""

    type: Literal["calendar_sync"] = "calendar_sync"
    job: Literal["calendar_sync"] = "calendar_sync"
    agent: str
    link: str
    """The booking's `link`."""
    id: str
    """Distinguishes the jobs for one booking, which SQS would otherwise deduplicate."""
    is_erasure: bool = False
    due: datetime | None = None
    """Set while the job is a schedule."""
    failure_count: int = 0
    representatives: tuple[str, ...] = ()
    """Those whose calendars a failed attempt addressed. Its request may have taken effect after a later job's."""

    @property
    def group(self) -> str:
        return compute_digest(self.job, self.link)


Task = Annotated[
    Send | Timer | Notification | Event | WaitlistJob | TextExpiry | CalendarSync | FileDownload,
    Field(discriminator="type"),
]


class Receipt(FrozenModel):
    turn: str
    agent: str
    status: CommitStatus
    at: datetime
    person_id: str = ""
    anchor: str = ""
    sequence: int = 0
    campaign: str | None = None
    campaign_update: CampaignUpdate | None = None
    """Applied after the commit, and again for a redelivery."""
    refused: str | None = None
    """The reason that an unprompted message was not sent."""
    staff_result: StaffResult | None = None
    external_writes: tuple[str, ...] | None = None
    """The external writes that the turn made, or reported to staff."""
    outbox: tuple[Task, ...] = ()
