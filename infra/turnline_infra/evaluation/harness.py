"""Runs an evaluation's steps on an isolated local stack, with its people, clock and stubs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count

from turnline.capabilities.scheduling.hours import list_service_representatives
from turnline.channels.addresses import WHATSAPP_USER_PREFIX, normalise_phone
from turnline.console.evaluation.datetimes import parse_evaluation_datetime
from turnline.console.evaluation.format import (
    CONSENT_BY_KEYWORD,
    DEFAULT_PERSON_NAME,
    MARKETING_CONSENT_BY_KEYWORD,
    NONE,
    WHATSAPP_OPTIONS,
    AppointmentSpec,
    BookingSpec,
    Evaluation,
    PersonSpec,
    Step,
)
from turnline.conversation.bookings import Booking
from turnline.conversation.effects import ChangeBooking
from turnline.conversation.inputs import (
    Appointment,
    Attachment,
    Channel,
    ConsentSignal,
    Content,
    MissedCall,
    Opening,
    Outreach,
    StaffInput,
    Tap,
    Text,
)
from turnline.conversation.message_context import MAX_REFERRAL_FIELD_LENGTH, Referral
from turnline.conversation.person import ConsentChange, Person
from turnline.conversation.snapshot import Snapshot
from turnline.delivery.held_sends import change_pause_state
from turnline.errors import WriteConflictError
from turnline.ids import compute_digest, generate_id
from turnline.language.pack import get_language_pack
from turnline.model_protocol import LanguageModel
from turnline.policies.user_checks import unload_check_modules
from turnline.providers.routes import resolve_route
from turnline.store.appointments import read_bookings
from turnline.store.calendars import build_calendar_writes
from turnline.store.conversations import build_person_writes, find_conversation, find_person_by_address
from turnline.store.table import write_transaction
from turnline_infra.compiler import CompiledAgent
from turnline_infra.evaluation.calendars import apply_calendar_change
from turnline_infra.evaluation.sample_files import build_sample_file
from turnline_infra.evaluation.staff_bookings import build_staff_booking
from turnline_infra.evaluation.stubs import Stubs
from turnline_infra.evaluation.turn_observer import CommittedTurn, TurnObserver
from turnline_infra.local.agents import AgentLayer
from turnline_infra.local.chat import Chat, ChatError
from turnline_infra.local.stack import DeadLetterError, LocalStack

STAFF = "Staff"
_OTHER_CUSTOMER = "stranger"
_AREA_CODES = {"America/Chicago": 312, "America/Denver": 303, "America/Phoenix": 602, "America/Los_Angeles": 213}
"""Area codes for generated numbers, by the business's time zone. Quiet hours depend on a number's time zone."""


class StepExecutionError(Exception):
    """The step cannot run in the conversation's current state."""


@contextmanager
def open_harness(
    source: CompiledAgent | AgentLayer, evaluation: Evaluation, channel: Channel, model: str | LanguageModel
) -> Iterator["EvaluationHarness"]:
    """`source` is the agent, or a layer that has only that agent."""
    compiled = source.compiled[0] if isinstance(source, AgentLayer) else source
    now = parse_evaluation_datetime(evaluation.now, compiled.agent.get_time_zone())
    unload_check_modules()
    with LocalStack(source, now=now, model=model) as stack:
        stack.clock.runs = False
        harness = EvaluationHarness(stack, evaluation, channel)
        harness.stubs.attach_to_stack(stack)
        with stack.intercept(harness.observer):
            harness.seed_state()
            yield harness


class EvaluationHarness:
    def __init__(self, stack: LocalStack, evaluation: Evaluation, channel: Channel) -> None:
        self.stack, self.evaluation, self.channel = stack, evaluation, channel
        (self.agent,) = stack.agents.values()
        self.stubs = Stubs(self.agent, evaluation.integrations)
        self.observer = TurnObserver(stack.runtime)
        self.people = evaluation.people or {DEFAULT_PERSON_NAME: PersonSpec()}
        explicit_addresses = {
            name: person.number and normalise_phone(person.number, self.agent.region)
            for name, person in self.people.items()
        }
        explicit_addresses |= {
            name: WHATSAPP_USER_PREFIX + compute_digest(name)
            for name, person in self.people.items()
            if person.number == NONE
        }
        generated_numbers = (f"+1{_AREA_CODES.get(self.agent.time_zone, 212)}555{100 + n:04}" for n in count())
        self.numbers = {
            name: explicit_addresses[name] or next(n for n in generated_numbers if n not in explicit_addresses.values())
            for name in explicit_addresses
        }
        self._time_zones = {
            self.numbers[name]: person.time_zone or (None if explicit_addresses[name] else "")
            for name, person in self.people.items()
        }
        """Time zones by address. None infers the zone from the number; "" means unknown, for a generated number."""

    def seed_state(self) -> None:
        for booking_spec in self.evaluation.taken:
            self._reserve_slot(booking_spec)
        for name, person in self.people.items():
            if person.facts or person.language or {person.consent, person.marketing_consent} != {"unknown"}:
                person_fields: dict[str, object] = {
                    "facts": person.facts,
                    "language": person.language,
                    "is_language_requested": bool(person.language and person.language_requested),
                    "consent": CONSENT_BY_KEYWORD[person.consent],
                }
                if person.marketing_consent != "unknown":
                    consent, now = MARKETING_CONSENT_BY_KEYWORD[person.marketing_consent], self.stack.clock.now()
                    answer = ConsentChange(consent=consent, at=now, how="The evaluation says so", scope="marketing")
                    person_fields["scoped_consents"] = {"marketing": answer}
                self._update_person(name, person_fields)
            for booking_spec in person.bookings:
                self._apply_appointment(name, AppointmentSpec(**dict(booking_spec)))
        self.stack.drain()  # Writes the bookings to calendars.
        self.observer.committed_turns.clear()

    def _update_person(self, person_name: str | None, changes: Mapping[str, object]) -> None:
        store = self.stack.runtime.store
        person = self.load_person(person_name) or Person(id=generate_id(), addresses=(self.get_address(person_name),))
        write_transaction(store, build_person_writes(store, person, person.model_copy(update=changes)))

    def get_address(self, person_name: str | None) -> str:
        return self.numbers[person_name or next(iter(self.numbers))]

    def load_person(self, person_name: str | None) -> Person | None:
        return find_person_by_address(self.stack.runtime.store, self.get_address(person_name))

    def load_snapshot(self, person_name: str | None) -> Snapshot | None:
        conversation = find_conversation(self.stack.runtime.store, self.agent.id, self.get_address(person_name))
        return conversation[1] if conversation else None

    def run_step(self, step: Step) -> list[CommittedTurn]:
        """Run `step`, and return the turns that it committed for all people, in order."""
        previous_turn_count = len(self.observer.committed_turns)
        self.stubs.calls.clear()
        self.observer.fail_next_commit = step.crash
        with suppress(DeadLetterError):
            self._dispatch_step(step)
        self.stack.drain()
        if self.observer.uncommitted_turn_ids:
            cause = f" The cause was {self.stack.errors[-1]!r}." if self.stack.errors else ""
            raise StepExecutionError(f"A turn failed on every try, and was never committed.{cause}")
        return self.observer.committed_turns[previous_turn_count:]

    def _dispatch_step(self, step: Step) -> None:
        if step.wait:
            self.stack.pass_time(self.stack.clock.now() + step.wait)
        elif step.wait_until:
            self.stack.pass_time(
                max(parse_evaluation_datetime(step.wait_until, self.agent.get_time_zone()), self.stack.clock.now())
            )
        elif step.appointment and step.appointment.by_staff:
            self._run_staff_booking(step.who, step.appointment)
        elif step.appointment:
            self._apply_appointment(step.who, step.appointment)
        elif step.slot_taken:
            self._reserve_slot(step.slot_taken)
        elif step.set_language:
            language = None if step.set_language == NONE else step.set_language
            self._update_person(step.who, {"language": language, "is_language_requested": bool(language)})
        elif step.agent:
            change_pause_state(self.stack.runtime, self.agent.id, step.agent == "pause", STAFF)
            self.stack.drain()
        elif step.diary and self.stubs.diary:
            self.stubs.diary.state = step.diary
        elif change := step.calendar:
            if not apply_calendar_change(self.stack, self.agent, change):
                raise StepExecutionError(
                    f"{change.representative} has no booking's event at {change.move or change.delete}."
                )
        elif step.integrations is not None:
            self.stubs.by_name |= step.integrations
        elif step.staff or step.staff_says:
            self._run_staff_action(step)
        else:
            chat = self._open_chat(step.who, step.channel)
            self._run_input(chat, self._build_content(chat, step), step.to)

    def _build_content(self, chat: Chat, step: Step) -> Content:
        if step.tap:
            return self._build_tap_content(chat, step.tap)
        if step.call:
            return MissedCall(at=self.stack.clock.now())
        if any(getattr(step, name) for name in WHATSAPP_OPTIONS):
            return self._build_whatsapp_text(chat, step)
        if step.outreach:
            return Outreach(
                template=step.outreach, **step.model_dump(include={"name", "language", "fields", "playbook", "consent"})
            )
        if step.provider:
            return ConsentSignal(granted=step.provider == "opts in", how="Their provider said so")
        if step.attach in ("photo", "voice message", "file"):
            return chat.upload_file(*build_sample_file(step.attach, step.download_fails), step.say or "")
        attachments = (Attachment.model_validate({"kind": step.attach}),) if step.attach else ()
        return Opening() if step.open else Text(text=step.say or "", attachments=attachments)

    def _build_whatsapp_text(self, chat: Chat, step: Step) -> Text:
        turns = (each for each in self.observer.committed_turns if each.address == chat.address)
        message_ids = [each.input_id for each in turns if each.entry.is_new_message]

        def get_message_id(count: int | None) -> str | None:
            if count and count > len(message_ids):
                raise StepExecutionError(f"The step goes back {count} messages, and there are {len(message_ids)}.")
            return message_ids[-count] if count else None

        try:
            answered_id = get_message_id(step.quotes_reply)
            quoted_id = chat.find_reply_id(answered_id) if answered_id else get_message_id(step.quotes)
        except ChatError as error:
            raise StepExecutionError(str(error)) from None
        headline, _, body = (part[:MAX_REFERRAL_FIELD_LENGTH] for part in (step.ad or "").partition("\n"))
        referral = Referral(source_type="ad", headline=headline, body=body) if step.ad else None
        return Text(text=step.say or "", edited_id=get_message_id(step.edits), quoted_id=quoted_id, referral=referral)

    def _build_tap_content(self, chat: Chat, label: str) -> Content:
        """Return a tap on the latest chip with `label`. On SMS, return the text reply that selects that chip."""
        person_turns = (turn for turn in reversed(self.observer.committed_turns) if turn.address == chat.address)
        chip_messages = [message for turn in person_turns for message in turn.entry.reply if message.chips]
        for message in chip_messages:
            for index, chip in enumerate(message.chips):
                if chip.label.casefold() != label.casefold():
                    continue
                if chat.channel != "sms":
                    return Tap(payload=chip.payload, label=chip.label)
                for agent in map(self.agent.localize, (None, *self.agent.languages)):
                    if message is chip_messages[0] and message.hint == agent.format_wording(agent.wording.reply_yes):
                        keyword = "no" if index else "yes"
                        return Text(text=get_language_pack(agent.locale).default_texts.get(keyword, keyword).upper())
                return Text(text=str(index + 1) if message is chip_messages[0] and not message.hint else chip.label)
        latest_labels = " ".join(f"[{chip.label}]" for chip in chip_messages[0].chips) if chip_messages else "none"
        raise StepExecutionError(f'No chip "{label}" has been offered. The latest were: {latest_labels}')

    def _run_staff_action(self, step: Step) -> None:
        if not ((snapshot := self.load_snapshot(step.who)) and snapshot.route):
            raise StepExecutionError(
                "Staff have no conversation to act in, as nothing has been said to or by this person."
            )
        action = (step.staff or "reply").replace(" ", "_")
        content = StaffInput.model_validate({"action": action, "staff": STAFF, "text": step.staff_says or ""})
        self.stack.process_input(self._open_chat(step.who).input(content).model_copy(update={"route": snapshot.route}))

    def _run_staff_booking(self, person_name: str | None, spec: AppointmentSpec) -> None:
        person, chat = self.load_person(person_name), self._open_chat(person_name)
        stored = read_bookings(self.stack.runtime.store, person.id) if person else []
        existing = [each.booking for each in stored if not each.cancelled]
        if spec.by_staff == "move":
            existing = [booking for booking in existing if booking.end > self.stack.clock.now()]
        if not (request := build_staff_booking(spec, self._build_booking(spec), existing, STAFF)):
            raise StepExecutionError('The person has no such booking, or more than one. Identify it with "id".')
        if not person:  # A refused request for a new number leaves no turn record to check.
            self._update_person(person_name, {})
        self._run_input(chat, request, spec.location)

    def _apply_appointment(self, person_name: str | None, appointment: AppointmentSpec) -> None:
        booking = self._build_booking(appointment)
        chat, diary = self._open_chat(person_name), self.stubs.diary
        person = self.load_person(person_name)
        if diary:
            existing_bookings: Sequence[Booking] = diary.list_bookings(chat.address)
        else:
            existing_bookings = person.bookings if person else ()
        if appointment.cancelled and not appointment.id:
            if not (
                matching_booking := next(
                    (candidate for candidate in existing_bookings if candidate.start == booking.start), None
                )
            ):
                raise StepExecutionError(f"The person has no booking at {appointment.time} to cancel.")
            booking = matching_booking
        if diary and appointment.cancelled:
            diary.remove_booking(booking)
        elif diary:
            diary.put_booking(booking, chat.address)
        if appointment.announced:
            event_fields = appointment.model_dump(include={"cancelled", "name", "language", "consent"})
            self._run_input(chat, Appointment(booking=booking, **event_fields), appointment.location)

    def _reserve_slot(self, booking_spec: BookingSpec) -> None:
        """Book `booking_spec` for another customer: with its representative, or with every one if it names none."""
        scheduling = self.agent.capabilities.scheduling
        assert scheduling
        for name in (
            [booking_spec.representative]
            if booking_spec.representative
            else [e.name for e in scheduling.representatives]
        ):
            booking = self._build_booking(booking_spec.model_copy(update={"representative": name, "id": None}))
            if self.stubs.diary:
                self.stubs.diary.put_booking(booking, _OTHER_CUSTOMER)
                continue
            with suppress(WriteConflictError):  # The slot is already booked.
                write_transaction(
                    self.stack.runtime.store,
                    build_calendar_writes(
                        self.stack.runtime.store, [ChangeBooking(after=booking.model_copy(update={"holds_slot": True}))]
                    ),
                )

    def _build_booking(self, booking_spec: BookingSpec) -> Booking:
        scheduling = self.agent.capabilities.scheduling
        assert scheduling
        start = parse_evaluation_datetime(booking_spec.time, self.agent.get_time_zone(booking_spec.location))
        return Booking(
            **booking_spec.model_dump(include={"service", "location", "attendee", "birth_date"}),
            id=booking_spec.id or generate_id(),
            agent=self.agent.id,
            start=datetime.fromisoformat(start.isoformat()),
            minutes=booking_spec.minutes or scheduling.get_length_minutes(booking_spec.service),
            buffer_minutes=scheduling.get_buffer_minutes(booking_spec.service),
            representative=booking_spec.representative
            or list_service_representatives(scheduling, booking_spec.service)[0].name,
        )

    def _open_chat(self, person_name: str | None, channel: Channel | None = None) -> Chat:
        return Chat(self.stack, self.agent.id, self.get_address(person_name), channel or self.channel)

    def _run_input(self, chat: Chat, content: Content, location: str | None) -> None:
        turn_input = chat.input(content).model_copy(update={"time_zone": self._time_zones[chat.address]})
        if chat.channel == "sms" and (sender_location := self.agent.get_location(location)) and sender_location.number:
            turn_input = turn_input.model_copy(
                update={"route": resolve_route(self.agent, "sms", chat.address, location)}
            )
        self.stack.process_input(turn_input)
