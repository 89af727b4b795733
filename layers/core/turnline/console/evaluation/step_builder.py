"""Converts recorded turns to the evaluation steps that cause them again."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

from turnline.console.evaluation.calendar_state import (
    find_lost_slots,
    is_offering_times,
    to_booking_spec,
)
from turnline.console.evaluation.datetimes import format_evaluation_datetime
from turnline.console.evaluation.format import (
    MAX_WAIT,
    NONE,
    STAFF_ACTION_BY_KEYWORD,
    AppointmentSpec,
    IntegrationStub,
    Step,
)
from turnline.conversation.bookings import Booking
from turnline.conversation.chip_payloads import AnswerPayload, TextPayload, parse_payload
from turnline.conversation.inputs import (
    Appointment,
    Channel,
    ConsentSignal,
    MissedCall,
    Outreach,
    StaffBooking,
    StaffInput,
    TimerInput,
)
from turnline.conversation.person import Consent
from turnline.conversation.reply import Message
from turnline.conversation.trace import ActionRun, TurnRecord
from turnline.conversation.transcript import TranscriptEntry
from turnline.definition.agent import Agent
from turnline.language.context import LanguageContext
from turnline.language.pack import get_language_pack
from turnline.language.selection import analyze_text, find_language_code

_EXTERNAL_SYSTEM_POLICY = "outside_system"
_STATUS_RESULT = re.compile(r'"[\w-]+" answered with status (\d+): (.*)', re.DOTALL)


@dataclass(frozen=True)
class RecordedTurn:
    record: TurnRecord
    entry: TranscriptEntry

    def has_policy(self, policy: str) -> bool:
        return any(each.name == policy for each in self.record.policies)

    @property
    def is_timer_driven(self) -> bool:
        """Whether this is a timer or a deferred input, which recurs by itself when a replay advances the clock."""
        kind, turn_input = self.entry.kind, self.record.input
        return self.entry.held or kind == "timer" or (kind not in ("message", "tap") and not turn_input.content)


@dataclass
class RecordedStep:
    """An evaluation step, and the recorded turns that it caused."""

    step: Step
    turns: list[RecordedTurn] = field(default_factory=list)


def _find_operator_language(previous: TurnRecord, record: TurnRecord) -> str | None:
    """Return the language that an operator set between two turns, `NONE` if one cleared it, and otherwise None."""
    before, after = previous.knew, record.knew
    clauses = analyze_text(previous.input.text, LanguageContext(previous.at)).clauses
    requests = (each.language_request for each in clauses)
    requested = next((find_language_code(each.name) for each in requests if each and each.is_lasting), None)
    if not after.language:
        return NONE if before.language or requested else None
    expected = requested or (before.language if before.is_language_requested else None)
    return after.language if after.is_language_requested and after.language != expected else None


def truncate_to_minute(value: datetime) -> datetime:
    return value.replace(second=0, microsecond=0)


@dataclass
class StepBuilder:
    """Converts recorded turns to steps, tracking the simulated state that earlier steps have set."""

    agent: Agent
    channel: Channel
    now: datetime
    paused: bool = False
    diary: str = "up"
    offer: Message | None = None
    """The latest message with chips."""
    is_time_offer: bool = False
    message_turns: list[TurnRecord] = field(default_factory=list)
    """The records of the person's earlier messages."""

    def build_steps(self, turns: Sequence[RecordedTurn]) -> Iterator[RecordedStep]:
        timer_turns: list[RecordedTurn] = []
        staff_steps: dict[str, RecordedStep] = {}
        file_steps: dict[str, RecordedStep] = {}
        for previous, turn in pairwise([turns[0], *turns]):
            if turn is not previous and (language := _find_operator_language(previous.record, turn.record)):
                if timer_turns:
                    yield from self._build_wait_steps(timer_turns[-1].record.at, timer_turns)
                yield RecordedStep(Step(set_language=language))
                timer_turns = []
            content = turn.record.input.content
            if isinstance(content, TimerInput) and content.purpose == "staff_notice" and content.about in staff_steps:
                staff_steps[content.about].turns.append(turn)  # It is due at once, so its change's step runs it.
            elif isinstance(content, TimerInput) and content.file_failure and content.about in file_steps:
                failed = file_steps[content.about]  # In a replay the download fails at once, within its step.
                failed.step = failed.step.model_copy(update={"download_fails": content.file_failure.cause})
                failed.turns.append(turn)
            elif turn.is_timer_driven:
                timer_turns.append(turn)
            elif step := self._build_input_step(turn):
                yield from self._build_wait_steps(turn.record.at, timer_turns)
                yield from map(RecordedStep, self._build_setup_steps(turn))
                recorded = RecordedStep(step, [turn])
                if isinstance(content, StaffBooking):
                    staff_steps[content.booking_id] = recorded
                file_steps |= {each.file.id: recorded for each in turn.record.input.attachments if each.file}
                yield recorded
                timer_turns = []
            if turn.entry.is_new_message:
                self.message_turns.append(turn.record)
            if offer := next((each for each in turn.entry.reply if each.chips), None):
                self.offer = offer
                self.is_time_offer = is_offering_times(self.agent, turn.record)
        if timer_turns:
            yield from self._build_wait_steps(timer_turns[-1].record.at, timer_turns)

    def _build_wait_steps(self, until: datetime, turns: list[RecordedTurn]) -> Iterator[RecordedStep]:
        # Times are truncated to the minute, except a timer's, which would otherwise not fire.
        until = max([truncate_to_minute(until), *(turn.record.at.replace(microsecond=0) for turn in turns), self.now])
        while until - self.now > MAX_WAIT:
            self.now += MAX_WAIT
            yield RecordedStep(Step(wait=MAX_WAIT))
        if until > self.now or turns:
            self.now = until
            yield RecordedStep(Step(wait_until=format_evaluation_datetime(until, self.agent.get_time_zone())), turns)

    def _build_setup_steps(self, turn: RecordedTurn) -> Iterator[Step]:
        record = turn.record
        is_answered = record.status == "completed" and record.input.kind in (
            "message",
            "tap",
            "outreach",
            "opening",
            "missed_call",
        )
        if turn.has_policy("paused") != self.paused and (turn.has_policy("paused") or is_answered):
            self.paused = not self.paused
            yield Step(agent="pause" if self.paused else "resume")
        diary_warnings = " ".join(warning for warning in record.warnings if warning.startswith('"diary"'))
        diary = "down" if diary_warnings else "up"
        if "went through" in diary_warnings:
            diary = "lose every answer"
        if diary != self.diary:
            self.diary = diary
            yield Step.model_validate({"diary": diary})
        yield from (Step(slot_taken=booking) for booking in find_lost_slots(self.agent, record))
        calls = ((action.name.removeprefix("integrations."), action) for action in record.actions)
        integrations = self.agent.capabilities.integrations
        if stubs := {name: _build_stub(action, record) for name, action in calls if name in integrations}:
            yield Step(integrations=stubs)

    def _build_input_step(self, turn: RecordedTurn) -> Step | None:
        turn_input, entry = turn.record.input, turn.entry
        channel = None if turn_input.channel == self.channel else turn_input.channel
        match turn_input.content:
            case None:
                return self._build_message_step(turn, channel)
            case MissedCall() if self.agent.missed_calls:
                location = self.agent.find_location_by_number(turn_input.sender)
                return Step(call="missed", to=location.name if location else None, channel=channel)
            case Outreach() as sent:
                fields = {name: value for name, value in sent.fields.items() if value.strip()}
                options = sent.model_dump(include={"name", "language", "playbook", "consent"})
                return Step(outreach=sent.template, fields=fields, channel=channel, **options)
            case Appointment() as appointment if self.agent.capabilities.scheduling:
                booking = to_booking_spec(self.agent, appointment.booking)
                return Step(
                    appointment=AppointmentSpec(
                        **dict(booking), **appointment.model_dump(include={"cancelled", "name", "language", "consent"})
                    )
                )
            case StaffBooking() as request if self.agent.capabilities.scheduling:
                return self._build_staff_booking_step(request, turn.record)
            case ConsentSignal() as signal if signal.confirm and not signal.granted:
                return Step(say="STOP", channel=channel)
            case ConsentSignal() as signal:
                return Step(provider="opts in" if signal.granted else "opts out")
            case StaffInput(action="reply") as staff:
                return Step(staff_says=staff.text) if staff.text.strip() else None
            case StaffInput(action="add_note"):
                return None
            case StaffInput() as staff:
                return Step(staff="take over" if staff.action == "take_over" else "hand back")
        return Step(open="web chat", channel=channel) if entry.kind == "opening" else None

    def _build_staff_booking_step(self, request: StaffBooking, record: TurnRecord) -> Step | None:
        """Return None if `request` is about a booking that had been cancelled."""
        stored = next((each for each in record.knew.bookings if each.id == request.booking_id), None)
        if not stored and request.action != "book":
            return None
        fields = (dict(stored) if stored else {}) | request.model_dump(exclude_none=True) | {"id": request.booking_id}
        spec = AppointmentSpec(
            **dict(to_booking_spec(self.agent, Booking.model_validate(fields))),
            **request.model_dump(include={"name", "language", "consent", "notify"}),
            by_staff=next(word for word, action in STAFF_ACTION_BY_KEYWORD.items() if action == request.action),
        )
        return Step(appointment=spec)

    def _build_message_step(self, turn: RecordedTurn, channel: Channel | None) -> Step | None:
        record = turn.record
        turn_input = record.input
        text = turn_input.text
        if not record.sent:  # The provider answered the keyword itself.
            if turn.has_policy("opt_out") and record.knew.consent is not Consent.WITHDRAWN:
                return Step(provider="opts out")
            if turn.has_policy("opt_in") or turn.has_policy("help"):
                return Step(provider="opts in") if turn.has_policy("opt_in") else None
        location = self.agent.find_location_by_number(turn_input.sender) if turn_input.channel == "sms" else None
        routing = {"channel": channel, "to": location and location.name}
        if file := next((each.file for each in turn_input.attachments if each.file), None):
            return Step(attach=file.kind, say=text if text.strip() else None, **routing)
        tap = parse_payload(turn_input.payload) if turn_input.payload else None
        locale = self.agent.localize(record.knew.language).locale
        # A replay may offer other times, so a selected time is converted to typed text.
        if isinstance(tap, AnswerPayload) and isinstance(tap.choice, datetime):
            context = LanguageContext(record.at.astimezone(tap.choice.tzinfo), locale)
            text, tap = get_language_pack(locale).format_time_label(tap.choice, context), None
        elif isinstance(tap, TextPayload) and self.offer and self.offer.by == "agent":  # A model's chips vary too.
            tap = None
        elif self.offer and self.is_time_offer:
            labels = [chip.label for chip in self.offer.chips]
            if turn_input.payload in [chip.payload for chip in self.offer.chips]:
                tap = None
            elif not tap and record.flow and not is_offering_times(self.agent, record):
                analysis = analyze_text(text, LanguageContext(record.at, locale))
                if (choice_index := analysis.match_choice(labels, numbered=True)) is not None:
                    text = labels[choice_index]
        if not text.strip():
            return Step.model_validate(
                {"attach": turn_input.attachments[0].kind if turn_input.attachments else "unknown"} | routing
            )
        return Step.model_validate({"tap" if tap else "say": text} | routing | self._find_references(record))

    def _find_references(self, record: TurnRecord) -> dict[str, int | str]:
        """Return the step options for what the message of `record` edits, quotes or was sent from."""
        received = record.input
        options: dict[str, int | str] = {"ad": ad.text} if (ad := received.referral) and ad.text.strip() else {}
        for count, earlier in enumerate(reversed(self.message_turns), 1):
            if earlier.id == received.edited_turn:
                options["edits"] = count
            if received.quoted_text and not options.keys() & {"quotes", "quotes_reply"}:
                if received.quoted_text == earlier.input.text:
                    options["quotes"] = count
                elif any(received.quoted_text == each.text for each in earlier.sent):
                    options["quotes_reply"] = count
        return options


def _build_stub(action: ActionRun, record: TurnRecord) -> IntegrationStub:
    """Return the stub that reproduces `action`. If the record truncated the response, use the Flow's values."""
    result, status = action.result, "200"
    if status_match := _STATUS_RESULT.fullmatch(result):
        status, result = status_match[1], status_match[2]
    elif action.refused_by:
        return (
            IntegrationStub(fails="timeout" if "went through" in result else "down")
            if action.refused_by == _EXTERNAL_SYSTEM_POLICY
            else IntegrationStub()
        )
    with suppress(ValueError):
        return IntegrationStub.model_validate({"status": status, "answer": json.loads(result)})
    if status_match:
        return IntegrationStub(status="400")
    return IntegrationStub(answer=dict(record.flow.values) if record.flow else None)
