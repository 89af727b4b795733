"""The `policies` and `limits` sections of agent.yaml."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from turnline.definition.values import Definition, Duration, Name, NonEmptyText, OneOrMany, parse_time_range


def _validate_quiet_hours(text: str) -> str:
    if text != "none":
        parse_time_range(text)
    return text


QuietHoursRange = Annotated[str, AfterValidator(_validate_quiet_hours)]


class QuietHours(Definition):
    """Hours in the person's time zone, or "none". US states' stricter rules apply on top, on SMS and RCS."""

    sms: QuietHoursRange = "21:00-8:00"
    """The quiet hours on SMS, or "none"."""
    rcs: QuietHoursRange = "21:00-8:00"
    """The quiet hours on RCS, or "none"."""
    whatsapp: QuietHoursRange = "21:00-8:00"
    """The quiet hours on WhatsApp, or "none"."""
    web: QuietHoursRange = "none"
    """The quiet hours on the web, or "none"."""
    hold_replies: bool = False
    """Also defer replies to inbound messages until the quiet hours end."""


class Urgent(Definition):
    phrases: OneOrMany[Name]
    """The phrases that mark a message as urgent. Synonyms do not match."""
    reply: NonEmptyText
    """The fixed reply to an urgent message."""


class Check(Definition):
    """A user-defined rule for inbound messages (before) or replies (after)."""

    name: Name
    """The name that the turn record shows when the check blocks a message."""
    when: Literal["before", "after"] = "after"
    """Whether the check applies to inbound messages (before) or replies (after)."""
    forbid: OneOrMany[str] = ()
    """Case-insensitive regular expressions."""
    link_hosts: OneOrMany[str] | None = None
    """The allowlist of hosts for links."""
    max_length: int | None = Field(default=None, gt=0)
    """The maximum number of characters in a message."""
    reply: NonEmptyText | None = None
    """The replacement reply. Defaults to `wording.fallback`."""


class HandoffTimes(Definition):
    raise_again_after: Duration = Field(default=timedelta(minutes=15), ge=timedelta(minutes=1))
    """The delay, from when staff are available, until an unanswered handoff is escalated."""
    return_after: Duration = Field(default=timedelta(hours=2), ge=timedelta(minutes=1))
    """The delay from the escalation of an unanswered handoff until it returns to the agent."""
    idle_after: Duration = Field(default=timedelta(hours=12), ge=timedelta(minutes=1))
    """The delay from the last staff action until the conversation returns to the agent, if nobody is waiting."""


class Policies(Definition):
    quiet_hours: QuietHours = Field(default_factory=QuietHours)
    """The hours, in the person's time zone, during which unprompted messages are deferred."""
    urgent: Urgent | None = None
    """The phrases that get a fixed reply and alert staff."""
    test_numbers: OneOrMany[str] = ()
    """Conversations with these numbers are tests."""
    checks: tuple[Check, ...] = ()
    """User-defined rules for inbound messages and replies."""
    handoff: HandoffTimes = Field(default_factory=HandoffTimes)
    """The timeouts of a handoff to staff."""
    sends_per_day: int = Field(default=3, ge=1)
    """The maximum number of unprompted messages to one person in 24 hours."""
    burst_wait: Duration = Field(default=timedelta(seconds=5), le=timedelta(minutes=1))
    """How long the reply to an unfinished message waits for the next one. Zero answers every message at once."""
    lead_after: Duration = Field(default=timedelta(minutes=30), ge=timedelta(minutes=1), le=timedelta(hours=12))
    """How long a `lead` Flow may go unanswered before staff are told."""
    nudge_after: Duration = Field(default=timedelta(hours=4), ge=timedelta(minutes=1))
    """How long a Flow is idle before its `nudge` template is sent."""


class Limits(Definition):
    """Model limits. When one is exceeded, the built-in decider completes the turn."""

    calls_per_turn: int = Field(default=3, ge=1, le=6)
    """The maximum number of model calls in one turn."""
    time_per_turn: Duration = Field(default=timedelta(seconds=12), gt=timedelta(0), le=timedelta(seconds=30))
    """The maximum time for the model calls of one turn."""
    usd_per_conversation_per_day: float = Field(default=0.25, ge=0)
    """The maximum model spend on one conversation in a UTC day."""
    usd_per_day: float = Field(default=20, ge=0)
    """The maximum model spend of the agent and its Copilot in a day of the business's time zone."""
