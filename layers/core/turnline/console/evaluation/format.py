"""The schema of an evaluation file. docs/guides/testing.md describes every setting."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from turnline.console.evaluation.datetimes import DatetimeText
from turnline.conversation.files import FailureCause, FileKind
from turnline.conversation.inputs import MAX_TEXT_LENGTH, Channel
from turnline.conversation.message_context import MAX_REFERRAL_FIELD_LENGTH
from turnline.conversation.person import Consent
from turnline.definition.values import Definition, Duration, Id, Name, NonEmptyText, OneOrMany, Zone

MAX_STEPS = 500
MAX_WAIT = timedelta(days=366)
NONE = "none"
DEFAULT_PERSON_NAME = "Person"
"""The name of a person whom the file does not name."""

PersonLanguage = Annotated[str, Field(pattern=r"^[a-z]{2,3}$")]
"""An ISO 639 code, such as es."""
ConsentKeyword = Literal["yes", "opted out", "unknown"]
CONSENT_BY_KEYWORD: dict[ConsentKeyword, Consent] = {
    "yes": Consent.GRANTED,
    "opted out": Consent.WITHDRAWN,
    "unknown": Consent.UNKNOWN,
}
StaffKeyword = Literal["book", "move", "cancel", "no-show", "undo no-show"]
STAFF_ACTION_BY_KEYWORD: dict[StaffKeyword, str] = {
    "book": "book",
    "move": "move",
    "cancel": "cancel",
    "no-show": "mark_no_show",
    "undo no-show": "undo_no_show",
}
MarketingKeyword = Literal["yes", "no", "unknown"]
MARKETING_CONSENT_BY_KEYWORD: dict[MarketingKeyword, Consent] = {
    "yes": Consent.GRANTED,
    "no": Consent.WITHDRAWN,
    "unknown": Consent.UNKNOWN,
}


def get_marketing_keyword(consent: Consent | None) -> MarketingKeyword:
    return next((word for word, each in MARKETING_CONSENT_BY_KEYWORD.items() if each is consent), "unknown")


class BookingSpec(Definition):
    """A booking. In an expectation, only the fields that are set are compared."""

    time: DatetimeText
    """The start, such as 2027-01-05 14:00, in the location's time zone."""
    representative: Name | None = None
    """The representative's name."""
    service: Name | None = None
    """The service's name."""
    location: Name | None = None
    """The location's name."""
    attendee: Name | None = None
    """The name of the person who attends."""
    birth_date: str | None = Field(default=None, max_length=10)
    """The attendee's date of birth."""
    minutes: int | None = Field(default=None, gt=0, le=24 * 60)
    """The duration in minutes."""
    id: Name | None = None
    """The id by which a later step refers to the booking."""


class ExpectedBooking(BookingSpec):
    attending: bool | None = None
    """The person has answered its reminder with yes."""


class AppointmentSpec(BookingSpec):
    """An appointment that is made, moved or cancelled outside the conversation."""

    cancelled: bool = False
    """Whether the appointment is cancelled."""
    name: Name | None = None
    """The person's name in the external calendar."""
    language: PersonLanguage | None = None
    """The person's language code."""
    announced: bool = True
    """If false, the external calendar changes but no appointment event is sent."""
    consent: bool | None = None
    """Whether the person has consented to reminders."""
    by_staff: StaffKeyword | None = None
    """An operator makes this change through the console API. Without it, an appointment event announces it."""
    notify: bool = True
    """With `by_staff`: whether the person is told."""


class CalendarChange(Definition):
    """One change to a representative's own calendar: `busy`, `move` with `to`, `delete` or `state`."""

    representative: Name
    """The name of the representative who owns the calendar."""
    busy: DatetimeText | None = None
    """The start of a busy event to add."""
    minutes: int | None = Field(default=None, gt=0, le=366 * 24 * 60)
    """The duration of the event in minutes."""
    move: DatetimeText | None = None
    """The current start of a booking's event, which is moved to `to`."""
    to: DatetimeText | None = None
    """The new start of the event in `move`."""
    delete: DatetimeText | None = None
    """The start of a booking's event to delete."""
    state: Literal["down", "up", "lose every answer"] | None = None
    """The availability of the calendar from this step on."""


class PersonSpec(Definition):
    number: str | None = None
    """The person's phone number, or "none". Defaults to a generated number."""
    time_zone: Zone | None = None
    """The person's IANA time zone. Defaults to that of `number`, or else the business's."""
    facts: dict[Id, NonEmptyText] = Field(default_factory=dict)
    """The person's name and People fields."""
    language: PersonLanguage | None = None
    """The language code on the person's record."""
    language_requested: bool = False
    """The person asked for `language`, so writing in another does not change it."""
    consent: ConsentKeyword = "unknown"
    """The person's consent to all messages."""
    marketing_consent: MarketingKeyword = "unknown"
    """The person's answer to a `consent` step."""
    bookings: tuple[BookingSpec, ...] = Field(default=(), max_length=20)
    """The person's bookings before the first step."""


class IntegrationStub(Definition):
    """A fake response from an integration. The default is the integration's `sample`."""

    answer: JsonValue = None
    """The JSON response. Defaults to the integration's `sample`."""
    status: Literal["200", "201", "400", "404", "409", "410", "422"] = "200"
    """The HTTP status code of the response."""
    fails: Literal["down", "error", "timeout"] | None = None
    """The way in which the call fails."""


class ExpectedNotification(Definition):
    kind: Name
    """The kind of notification, such as booked or handoff."""
    location: Name | None = None
    """The name of the notification's location."""
    needs_human: bool | None = None
    """Whether the notification requires action by staff."""
    text: NonEmptyText | None = None
    """A substring of the notification's text."""


class TurnAssertions(Definition):
    """The assertions that both `expect` and `never` accept. An empty list is written "none"."""

    reply: OneOrMany[NonEmptyText] | None = None
    """Substrings of what the person was sent, or "none"."""
    chips: OneOrMany[Name] | None = None
    """The labels of chips that were offered, or "none"."""
    actions: OneOrMany[Name] | None = None
    """The names of actions that ran and were not refused, or "none"."""
    policies: OneOrMany[Name] | None = None
    """The names of Policies that fired, or "none"."""
    outcomes: OneOrMany[Name] | None = None
    """The outcomes that were recorded, or "none"."""
    notifications: tuple[ExpectedNotification, ...] | None = None
    """The notifications that staff were sent, or "none"."""


class StepExpectation(TurnAssertions):
    reply_is: str | None = None
    """The exact text of the whole reply."""
    sent_from: Name | None = None
    """The name of the location from whose number the reply was sent."""
    status: Literal["completed", "stopped", "failed"] | None = None
    """The status of the last turn."""
    playbook: Name | None = None
    """The name or id of the chosen Playbook."""
    step: Name | None = None
    """The id of the step at which the Flow waits, or "none"."""
    values: dict[Id, NonEmptyText] | None = None
    """The values of the Flow, by name."""
    refused: dict[Name, Name] | None = None
    """Maps an action's name to the Policy that refused it."""
    agent_calls: int | None = Field(default=None, ge=0)
    """The exact number of decider calls, including those to the built-in decider."""
    max_model_calls: int | None = Field(default=None, ge=0)
    """The maximum number of model calls."""
    max_cost: float | None = Field(default=None, ge=0)
    """The maximum model cost in USD."""
    calls: dict[Id, int] | None = None
    """Maps an integration's name to its call count."""

    facts: dict[Id, NonEmptyText] | None = None
    """The name and People fields on the person's record."""
    consent: ConsentKeyword | None = None
    """The person's consent to all messages."""
    marketing_consent: MarketingKeyword | None = None
    """The person's answer to a `consent` step."""
    with_staff: bool | None = None
    """Whether staff have the conversation, or have been asked to take it."""
    bookings: tuple[ExpectedBooking, ...] | None = None
    """All of the person's bookings, or "none"."""
    diary: tuple[BookingSpec, ...] | None = None
    """All of the person's bookings in the external diary, or "none"."""
    calendar_events: tuple[BookingSpec, ...] | None = None
    """All booking events in the representatives' calendars, or "none"."""


class Step(Definition):
    """At most one of `STEP_VERBS`, with its options and expectations."""

    who: Name | None = None
    """The name of the person whom the step concerns. Defaults to the first of `people`."""
    say: str | None = Field(default=None, min_length=1, max_length=MAX_TEXT_LENGTH)
    """The person sends this text."""
    tap: Name | None = None
    """The person taps the newest chip with this label."""
    attach: Literal[FileKind, "media", "location", "reaction", "unknown"] | None = None
    """The person sends an attachment of this kind. With `say`, the text is its caption."""
    open: Literal["web chat"] | None = None
    """The person opens the web chat."""
    wait: Duration | None = Field(default=None, gt=timedelta(0), le=MAX_WAIT)
    """Advances the clock by this duration, firing each timer that is due."""
    wait_until: DatetimeText | None = None
    """Advances the clock to this time, firing each timer that is due."""
    call: Literal["missed"] | None = None
    """The person calls, and the call is not answered."""
    outreach: Id | None = None
    """Another system requests a send of the template with this id."""
    appointment: AppointmentSpec | None = None
    """An appointment is made, moved or cancelled outside the conversation."""
    slot_taken: BookingSpec | None = None
    """Someone else books this time, and the agent is not told."""
    provider: Literal["opts out", "opts in"] | None = None
    """The messaging provider reports a change of the person's consent."""
    staff: Literal["take over", "hand back"] | None = None
    """An operator takes over the conversation, or hands it back."""
    staff_says: NonEmptyText | None = None
    """An operator sends this text."""
    set_language: PersonLanguage | Literal["none"] | None = None
    """An operator sets the person's language, or clears it."""
    agent: Literal["pause", "resume"] | None = None
    """Pauses or resumes the agent."""
    diary: Literal["down", "up", "lose next answer", "lose every answer"] | None = None
    """The availability of the external diary from this step on."""
    calendar: CalendarChange | None = None
    """A change to a representative's own calendar."""
    integrations: dict[Id, IntegrationStub] | None = None
    """The responses of integrations from this step on, by name."""

    to: Name | None = None
    """The name of the location whose number the person texts or calls."""
    channel: Channel | None = None
    """The channel of this step's message."""
    crash: bool = False
    """Whether the turn fails before its commit and is redelivered."""
    edits: int | None = Field(default=None, ge=1)
    """The message edits an earlier one. 1 is the person's previous message."""
    quotes: int | None = Field(default=None, ge=1)
    """The message quotes an earlier one. 1 is the person's previous message."""
    quotes_reply: int | None = Field(default=None, ge=1)
    """The message quotes the reply to an earlier one. 1 is the person's previous message."""
    ad: NonEmptyText | None = Field(default=None, max_length=2 * MAX_REFERRAL_FIELD_LENGTH + 1)
    """The headline of the ad that led to the message, and on further lines its body."""
    download_fails: FailureCause | None = None
    """With `attach`: the reason for which the file cannot be downloaded."""
    name: Name | None = None
    """With `outreach`: the person's name."""
    language: PersonLanguage | None = None
    """With `outreach`: the person's language code."""
    fields: dict[Id, NonEmptyText] = Field(default_factory=dict)
    """With `outreach`: the values of the template's fields."""
    consent: bool | None = None
    """With `outreach`: whether the person has consented."""
    playbook: Id | None = None
    """With `outreach`: the id of the Playbook in which the conversation begins."""

    expect: StepExpectation | None = None
    """What must be true after this step."""
    never: TurnAssertions | None = None
    """What must not happen in this step."""

    @property
    def verb(self) -> str | None:
        return next((verb for verb in STEP_VERBS if getattr(self, verb) is not None), None)


MESSAGE_VERBS = ("say", "tap", "attach")
WHATSAPP_OPTIONS = ("edits", "quotes", "quotes_reply", "ad")
STEP_VERBS = (
    *MESSAGE_VERBS,
    *("open", "wait", "wait_until", "call", "outreach", "appointment", "slot_taken"),
    *("provider", "staff", "staff_says", "set_language", "agent", "diary", "calendar", "integrations"),
)


class Evaluation(Definition):
    name: NonEmptyText | None = None
    """The name in reports. Defaults to the file's name."""
    now: DatetimeText = "2027-01-04 9:00"
    """The time at which the clock starts. The default is a Monday morning."""
    channels: OneOrMany[Channel] = ()
    """The channels to run on. Defaults to each of the agent's channels that supports the steps."""
    people: dict[Name, PersonSpec] = Field(default_factory=dict, max_length=50)
    """The people in the conversation, by the name that `who` uses."""
    taken: tuple[BookingSpec, ...] = ()
    """Slots that other people have booked before the first step."""
    integrations: dict[Id, IntegrationStub] = Field(default_factory=dict)
    """The responses of integrations, by name."""
    never: TurnAssertions | None = None
    """What must not happen in any step."""
    steps: tuple[Step, ...] = Field(default=(), max_length=MAX_STEPS)
    """The conversation."""


class EvaluationFile(Evaluation):
    """One evaluation, or a list of `evaluations` that inherit the top-level settings."""

    evaluations: tuple[Evaluation, ...] = ()
    """In place of `steps`: several evaluations, which share the file's other settings."""
