"""The payload passed between stages, and the result of a state machine execution."""

from datetime import UTC, datetime, timedelta
from typing import Any, Literal, Self

from pydantic import Field, JsonValue

from turnline.base import FrozenModel
from turnline.conversation.bookings import NEAR_VISIT, AppointmentState, Booking, Slot, StoredBooking
from turnline.conversation.effects import ChangeConsent, ChangeOwner, Effect
from turnline.conversation.inputs import Input, Route, TimerInput
from turnline.conversation.message_context import MessageUse
from turnline.conversation.outbox import Event, Notification, Receipt, Send, Timer
from turnline.conversation.person import Consent, ConsentChange, ConsentScope, Person, TombstoneState, select_visits
from turnline.conversation.reply import Message
from turnline.conversation.snapshot import Dialogue, LoopGuardState, RecentMessage, Snapshot, Spend
from turnline.conversation.trace import Cost, FiredPolicy, StageLine, Trace
from turnline.ids import compute_digest

OUTCOME_EVENT = "Outcome Recorded"

MODEL_FALLBACK_WARNING = "The built-in decider finished the turn."
"""The prefix of the trace warning for a turn whose model failed."""


class StageError(FrozenModel):
    """The error output of the state machine's Catch."""

    Error: str
    Cause: str = ""


class ReplyEvidence(FrozenModel):
    """The facts given to a model, against which its reply is validated."""

    free_slots: tuple[Slot, ...] = ()
    """The slots in the reading, and those that the model offered and Scheduling reports as available."""
    booked_slots: tuple[Slot, ...] | None = None
    """The person's bookings as Scheduling listed them. An external calendar may differ from the Person record."""
    known_clocks: tuple[str, ...] = ()
    """Times of day in the reading, such as opening hours, which it may repeat but not offer."""
    known_amounts: tuple[int, ...] = ()
    """The money amounts that the business supplied, in hundredths of a unit."""
    lookup_results: tuple[str, ...] = ()
    """The responses of integrations."""

    def merge(self, other: "ReplyEvidence") -> "ReplyEvidence":
        return ReplyEvidence(
            free_slots=self.free_slots + other.free_slots,
            booked_slots=self.booked_slots if other.booked_slots is None else other.booked_slots,
            known_clocks=self.known_clocks + other.known_clocks,
            known_amounts=tuple(sorted({*self.known_amounts, *other.known_amounts})),
            lookup_results=self.lookup_results + other.lookup_results,
        )


class LanguageChange(FrozenModel):
    language: str
    is_requested: bool = False


class Turn(FrozenModel):
    """The state of a turn in progress. Each stage returns an updated copy."""

    stopped_by: str | None = None
    """The Policy that stopped the turn."""
    id: str
    input: Input
    now: datetime
    person: Person
    """As loaded. Changes are effects."""
    snapshot: Snapshot
    """As loaded."""
    tombstone: TombstoneState | None = None
    """Set only for a new person."""
    address_version: int = 0
    is_person_refreshed: bool = False
    """`person` was completed from its booking items, so it differs from the stored one."""
    appointment: AppointmentState | None = None
    """For an announced appointment: its state as loaded."""
    foreign_booking: StoredBooking | None = None
    """The announced appointment, if another person has it, because an earlier event named another number."""
    burst_text: str | None = None
    """The text of the burst that this turn reads, with its own message."""
    quoted_text: str | None = None
    """The text of the message that the input quotes. Empty if that message was not found."""
    is_edited_message_forgotten: bool = False
    """The input edits a message that was handled, and that is no longer among the snapshot's recent messages."""
    message_use: MessageUse | None = None
    is_new_address_unused: bool = False
    """For a NumberChange: nobody has or had the new address."""
    is_question_seen: bool = True
    """The open question had reached the person when they wrote, and their message quotes no other."""
    language_change: LanguageChange | None = None
    """Unlike an effect, it also holds if the turn fails."""
    paused: bool = False
    """The owner has paused the agent."""
    spent_today: float = 0
    """The agent's model cost today in USD, up to a few seconds stale."""
    test: bool = False
    dialogue: Dialogue | None = None
    """The dialogue state after this turn, or None if it is unchanged."""
    loop_guard_state: LoopGuardState | None = None
    reply: tuple[Message, ...] = ()
    despite_opt_out: bool = False
    sends: tuple[Send, ...] | None = None
    """None until the reply is rendered for its channel."""
    effects: tuple[Effect, ...] = ()
    external_writes: tuple[str, ...] = ()
    """Descriptions of writes to external systems, which are not part of the commit's transaction."""
    evidence: ReplyEvidence = Field(default_factory=ReplyEvidence)
    cost: Cost = Field(default_factory=Cost)
    refused: str | None = None
    """The reason that an unprompted message was not sent."""
    model_failed: bool = False
    trace: Trace = Field(default_factory=Trace)
    error: StageError | None = None

    def evolve(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def add_effects(self, *effects: Effect) -> Self:
        return self.evolve(effects=(*self.effects, *effects))

    def add_external_writes(self, *descriptions: str) -> Self:
        return self.evolve(external_writes=(*self.external_writes, *descriptions))

    def add_trace(self, trace: Trace) -> Self:
        return self.evolve(trace=self.trace.merge(trace))

    def add_stage(self, line: StageLine) -> Self:
        return self.add_trace(Trace(stages=[line]))

    def add_fired_policy(self, name: str, when: Literal["before", "action", "after"], reason: str) -> Self:
        return self.add_trace(Trace(policies=[FiredPolicy(name=name, when=when, reason=reason)]))

    def record_draft(self) -> Self:
        """Return the turn with its reply in the trace, unless an earlier draft is already there."""
        return self if self.trace.reply else self.add_trace(Trace(reply=list(self.reply)))

    @property
    def language(self) -> str | None:
        """The language that the person uses, as of this turn."""
        return self.language_change.language if self.language_change else self.person.language

    @property
    def text(self) -> str:
        """What the person wrote, with any earlier parts of its burst."""
        return self.input.text if self.burst_text is None else self.burst_text

    @property
    def written_stamp(self) -> float:
        """When the person began to write `text`."""
        burst = self.snapshot.burst
        stamps = [each.stamp for each in burst.fragments] if burst and burst.is_pending else []
        return min([self.input.stamp, *stamps])

    @property
    def referenced_text(self) -> str | None:
        """The text of the message that the input quotes, or else of the ad that led to it."""
        referral = self.input.referral
        return self.quoted_text or (referral.text if referral else self.quoted_text)

    @property
    def edited_message(self) -> RecentMessage | None:
        """The previous version of the input, if it is an edit. A deferred edit is itself in the snapshot already."""
        received = self.input
        if not received.is_edit:
            return None
        return self.snapshot.find_editable_message(
            received.original_turn_id, received.stamp if received.deferred else None
        )

    @property
    def is_superseded(self) -> bool:
        """Whether a later version of the input's message arrived before it."""
        line = self.snapshot.find_editable_message(self.input.original_turn_id)
        return bool(line and line.editable and (not self.input.is_edit or line.editable.stamp > self.input.stamp))

    @property
    def current_dialogue(self) -> Dialogue:
        return self.dialogue or self.snapshot.dialogue

    @property
    def changes_owner(self) -> bool:
        return any(isinstance(effect, ChangeOwner) for effect in self.effects)

    @property
    def outcomes(self) -> list[str]:
        events = (effect for effect in self.effects if isinstance(effect, Event) and effect.name == OUTCOME_EVENT)
        return [str(event.detail["outcome"]) for event in events]

    @property
    def route(self) -> Route:
        return self.input.route

    @property
    def upcoming_bookings(self) -> list[Booking]:
        """The person's bookings that have not begun, as loaded."""
        return [booking for booking in self.person.bookings if booking.start > self.now]

    @property
    def past_visits(self) -> list[Booking]:
        """This agent's bookings that have ended and were neither cancelled nor missed, latest first."""
        visits = select_visits((*self.person.visits, *self.person.bookings), self.now)
        return [visit for visit in visits if visit.agent == self.input.agent]

    @property
    def consent(self) -> Consent:
        """The consent for the scope "all", including any change in this turn."""
        changes = [effect.change for effect in self.effects if isinstance(effect, ChangeConsent)]
        return next((change.consent for change in reversed(changes) if change.scope == "all"), self.person.consent)

    @property
    def is_opted_out(self) -> bool:
        """Whether an opt-out blocks the reply. It does not block replies in a web chat, which the person opens."""
        is_web_reply = self.route.channel == "web" and not self.input.is_unprompted
        return self.consent is Consent.WITHDRAWN and not is_web_reply

    def build_consent_change(
        self,
        consent: Consent,
        how: str,
        scope: ConsentScope = "all",
        at: datetime | None = None,
        *,
        is_sms_only: bool = False,
        is_own_choice: bool = True,
    ) -> ChangeConsent:
        on_web, stamp = self.route.channel == "web", self.input.stamp if is_own_choice else 0
        return ChangeConsent(
            change=ConsentChange(
                consent=consent,
                at=at or self.now,
                how=how,
                scope=scope,
                is_sms_only=is_sms_only,
                on_web=on_web,
                stamp=stamp,
            )
        )

    def build_deferral_timer(self, until: datetime) -> Timer:
        return Timer(due=until, input=self.input.defer_until(until))

    def build_held_timer(self) -> Timer:
        return Timer(due=self.now, input=self.input.defer_until(self.now), is_held=True)

    @property
    def spend(self) -> Spend:
        """The conversation's model cost for the current UTC day, including this turn."""
        today, before = self.now.astimezone(UTC).date(), self.snapshot.spend
        return Spend(day=today, usd=self.cost.usd + (before.usd if before and before.day == today else 0))

    def build_notification(
        self, kind: str, text: str, *, needs_human: bool = False, booking: Booking | None = None
    ) -> Notification:
        """If the notification `needs_human`, it also alerts the representative of `booking` or a near visit."""
        bookings = [booking] if booking else self._list_near_bookings(includes_next=kind == "note")
        return Notification(
            id=compute_digest(self.id, kind, text),
            agent=self.input.agent,
            anchor=self.snapshot.anchor,
            at=self.now,
            kind=kind,
            text=text,
            needs_human=needs_human,
            location=self.current_dialogue.location,
            representatives=tuple(dict.fromkeys(each.representative for each in bookings if needs_human)),
        )

    def _list_near_bookings(self, *, includes_next: bool) -> list[Booking]:
        """Return the bookings in progress or within NEAR_VISIT of now or, if `includes_next`, of the next booking."""
        bookings = [each for each in self.person.bookings if each.agent == self.input.agent and each.end > self.now]
        origin = min(each.start for each in bookings) if includes_next and bookings else self.now
        return [each for each in bookings if each.start < origin + NEAR_VISIT]

    def build_timer(self, due: datetime, content: TimerInput) -> Timer:
        """Return a timer for `content` at `due`. Its id derives from both, so duplicate timers cause one turn."""
        timer_id = compute_digest(content.purpose, content.about, content.template, due.timestamp())
        changes = {"id": timer_id, "content": content, "deferred": False, "burst_due": None, "earlier_writes": ()}
        return Timer(due=due, input=self.input.model_copy(update=changes | {"id_scope": None}))

    def build_event(self, name: str, **detail: JsonValue) -> Event:
        common_detail: dict[str, JsonValue] = {
            "agent": self.input.agent,
            "person": self.person.id,
            "address": self.route.address,
            "turn": self.id,
        }
        return Event(name=name, detail=common_detail | detail)

    def build_outcome(self, name: str, **detail: JsonValue) -> Event:
        return self.build_event(OUTCOME_EVENT, outcome=name, **detail)


class TurnResult(FrozenModel):
    status: Literal["committed", "duplicate", "conflict", "needs_send_time"]
    receipt: Receipt | None = None
    """None unless the turn is committed."""
    assumed_delay: timedelta = timedelta()
    """With "needs_send_time": the webhook delay to assume if the provider cannot date the message."""
    is_erased: bool = False
    """The input was dropped because its sender was erased after it was accepted."""
    claims: dict[str, str] = Field(default_factory=dict)
    """The serialized progress, by path, of the outbox tasks that the commit claimed for the courier."""
    counts: dict[str, float] = Field(default_factory=dict)
    """The increments that the courier applies to the agent's counters after sending the reply."""
    external_writes: tuple[str, ...] = ()
