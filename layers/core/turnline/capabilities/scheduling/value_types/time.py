"""A free time. What a person or a model says is only a constraint, matched here against the free slots."""

from datetime import datetime
from functools import reduce
from itertools import islice

from turnline.capabilities.scheduling.availability import find_second_slot, list_free_slots
from turnline.capabilities.scheduling.cutoff import check_change_cutoff
from turnline.capabilities.scheduling.fields import build_booking_fields, get_proposed_time
from turnline.capabilities.scheduling.outages import (
    explain_hidden_slots,
    find_calendar_errors,
    notify_calendar_errors,
    save_retry_time,
)
from turnline.capabilities.scheduling.past_visits import report_missing_visit
from turnline.capabilities.scheduling.qualifications import drop_unqualified_representative
from turnline.capabilities.scheduling.refusals import (
    UNREADABLE_CALENDAR_REASON,
    record_refused_request,
    record_refused_start,
)
from turnline.capabilities.scheduling.second_booking import SECOND_REPRESENTATIVE, SECOND_TIME
from turnline.capabilities.scheduling.slot_selection import (
    choose_slot,
    find_proposed_slot,
    get_expected_representative,
    narrow_to_preferences,
    spread_slots,
)
from turnline.capabilities.scheduling.slot_set import SlotSet
from turnline.capabilities.scheduling.time_requests import (
    build_time_request,
    get_anchor,
    matches_own_booking,
    merge_requests,
    parse_constraint,
)
from turnline.conversation.bookings import Booking, Slot
from turnline.conversation.time_constraint import DayRange, TimeConstraint, TimeRequest
from turnline.conversation.trace import FiredPolicy
from turnline.definition.steps import get_value_name
from turnline.flows.fields import get_zone_name
from turnline.flows.flow import Choices, Flow, RunningFlow, StepResult, Transition
from turnline.flows.value_types.base import ParsedValue, ValueType
from turnline.language.analysis import ConfirmationAnswer, Feature, MessageAnalysis

MAX_PICKER_TIMES = 300
MAX_LASTING_CONSTRAINTS = 8
_SURE_YES = ConfirmationAnswer("yes", sure=True)


class TimeValue(ValueType):
    dependent_names = ("representative", SECOND_TIME, SECOND_REPRESENTATIVE)

    def describe_value(self, flow: Flow) -> str:
        return "time (the day, time and who with, in the person's words, in English)"

    def parse_answer(self, flow: Flow, message: MessageAnalysis) -> ParsedValue | None:
        if flow.run.retry_time and (Feature.RETRY in message.features or message.parse_confirmation() == _SURE_YES):
            return ParsedValue(sure=True, time=flow.run.retry_time)
        constraint = parse_constraint(flow, message)
        return ParsedValue(sure=constraint.sure, time=build_time_request(flow, message)) if constraint.found else None

    def extract_value(self, flow: Flow, message: MessageAnalysis) -> ParsedValue | None:
        if get_value_name(flow.step) == "name" and message.has_ambiguous_name:
            return None
        if "time" in flow.values or not flow.definition.playbook.selects_booking:
            return self.parse_answer(flow, message)
        if Feature.DIFFERENT_BOOKING in message.features:
            return None
        if new_part := message.split_move_request()[1]:
            return ParsedValue(time=build_time_request(flow, new_part))

        constraint = message.parse_time(get_anchor(flow, message))
        if get_value_name(flow.step) == "booking" and flow.context.dialogue.flows and not constraint.allowed:
            return None
        # In "move my Tuesday call", Tuesday is the old time.
        if constraint.allowed and not constraint.rejected and matches_own_booking(flow.context, constraint):
            return None
        return self.parse_answer(flow, message)

    def set_value(self, flow: RunningFlow, parsed: ParsedValue) -> None:
        flow.run.pending_time = parsed.time and merge_requests(flow.run.pending_time, parsed.time)

    def is_stale(self, flow: Flow) -> bool:
        if flow.run.pending_time:  # A later step's value has reopened the time, if that has been cleared.
            return "time" not in flow.values
        slot = find_proposed_slot(flow, list_free_slots(flow.context, flow.run))
        return not slot or not _build_second_slot_values(flow, slot).items() <= flow.values.items()

    def enter_step(self, flow: RunningFlow) -> StepResult:
        context, run = flow.context, flow.run
        if _refuse_late_move(flow):
            return Transition.END
        report_missing_visit(flow)
        drop_unqualified_representative(flow)
        slots = list_free_slots(context, run)
        if not run.offered and "time" not in flow.values:  # The first offer, so that staff are notified once.
            notify_calendar_errors(context, find_calendar_errors(context, run))
        if context.agent.waitlist:
            from turnline.capabilities.scheduling.waitlist.joining import enter_time_step

            if (result := enter_time_step(flow, slots)) is not None:
                return result
        if request := run.pending_time:
            run.pending_time = run.retry_time = None
            return self._apply_request(flow, request, slots)
        if slot := find_proposed_slot(flow, slots):
            return _propose_slot(flow, slot)
        if proposed := get_proposed_time(run):
            _say_unavailable(flow, context.agent.wording.time_taken, flow.values.get("representative"), proposed)
        # Asking again must not change what a number means, as long as the same times are free.
        still_free = slots.filter_by_starts(run.offered)
        is_offer_intact = still_free and len(list(still_free.iter_distinct_starts())) == len(run.offered)
        return self._offer_slots(flow, still_free if is_offer_intact else slots, slots)

    def _apply_request(self, flow: RunningFlow, request: TimeRequest, slots: SlotSet) -> StepResult:
        context, run, wording = flow.context, flow.run, flow.context.agent.wording
        constraint = request.get_constraint(run.booking.id if run.booking else None)
        constraint = constraint.with_business_zone(context.language_context.zone)
        if constraint.zone_source == "person":
            context.dialogue.has_named_time_zone = True
        if run.booking and _is_current_booking(flow, constraint, run.booking):
            context.say_line(wording.booking_stands, **build_booking_fields(context, run.booking))
            flow.record_step("found nothing to change")
            return Transition.END
        if request.lasting:
            run.lasting_constraints = (*run.lasting_constraints, request.lasting)[-MAX_LASTING_CONSTRAINTS:]
        run.prefers = constraint.representative or run.prefers

        if constraint.problem == "contradiction":
            days = [context.language.format_day(day, context.language_context) for day in constraint.candidates]
            context.say_line(wording.which_day, days=context.language.format_alternatives(days))
            other_days = reduce(lambda rest, day: rest - rest.filter_by_date(day), constraint.candidates, slots)
            return self._offer_slots(flow, slots - other_days or slots, slots)
        if constraint.problem == "invalid_date":
            context.say_line(wording.no_such_date)
            return self._offer_slots(flow, slots, slots)
        matches = narrow_to_preferences(flow, slots.filter_by_constraint(constraint))
        if run.offered and not any(window.days for window in constraint.allowed):
            matches = matches.filter_by_local_time(DayRange(run.offered[0].date())) or matches
        if constraint.has_unparsed_time:
            context.say_line(wording.time_unclear)
            return self._offer_slots(flow, matches or slots, slots)
        if slot := choose_slot(flow, constraint, matches):
            return _propose_match(flow, constraint, slot)
        if not matches:
            if explain_hidden_slots(context, run, lambda hidden: hidden.filter_by_constraint(constraint)):
                run.retry_time = TimeRequest(constraint)
                record_refused_request(flow, constraint, UNREADABLE_CALENDAR_REASON)
            else:
                record_refused_request(flow, constraint)
                if slots:
                    context.say_line(wording.time_past if constraint.problem else wording.not_free)
            matches = slots.filter_by_constraint(constraint.to_whole_days())
        return self._offer_slots(flow, matches or slots, slots)

    def _offer_slots(self, flow: RunningFlow, suitable: SlotSet, all_slots: SlotSet) -> StepResult:
        context, wording, language_context = flow.context, flow.context.agent.wording, flow.context.language_context
        flow.clear_value("time")
        if not all_slots and explain_hidden_slots(context, flow.run):
            flow.record_step("could not read the calendars")
            flow.run.offered = ()
            flow.run.retry_time = flow.run.retry_time or TimeRequest(context.analyze_value("").parse_time())
            return flow.ask_question(wording.retry_question)
        if not all_slots:
            context.say_line(wording.no_times)
            context.notify_staff("no_free_times", "Someone wanted a time, and none was free.", needs_human=True)
            flow.record_step("found no free time")
            if not (waitlist_choices := _mention_waitlist(flow)):
                return Transition.END
            flow.run.offered, hint = (), context.agent.format_wording(wording.reply_yes)
            return flow.ask_question(wording.waitlist_question, waitlist_choices, hint=hint)
        waitlist_choices = _mention_waitlist(flow)
        expected = get_expected_representative(flow)
        explain_hidden_slots(context, flow.run, lambda hidden: hidden.filter_by_representative(expected))
        offered = spread_slots(narrow_to_preferences(flow, suitable))
        flow.run.offered = tuple(slot.start for slot in offered)
        if zone_name := get_zone_name(context.turn, offered[0].start.astimezone(language_context.zone)):
            context.say_line(wording.times_in_zone, zone=zone_name)  # A chip's label has no room for it.
        choices = [
            (context.language.format_time_label(slot.start, language_context), _build_slot_values(slot))
            for slot in offered
        ]
        picker_slots = all_slots.iter_distinct_starts() if context.turn.route.channel == "web" else ()
        times = [slot.start for slot in islice(picker_slots, MAX_PICKER_TIMES)]
        return flow.ask_question(self.step.ask, [*choices, *waitlist_choices], times=times)


def _refuse_late_move(flow: RunningFlow) -> bool:
    """Pass a move within `change_cutoff` on to staff before any time is offered, and return whether it was one."""
    booking = flow.run.booking if "booking" in flow.values else None
    if not booking or "time" in flow.values or not flow.definition.playbook.has_action("scheduling.move"):
        return False
    if not (refusal := check_change_cutoff(flow.context, booking, "move it")):
        return False
    flow.context.apply_result(refusal)
    flow.context.add_trace(policies=[FiredPolicy(name=refusal.refused_by or "", when="action", reason=refusal.summary)])
    flow.record_step(f"refused by {refusal.refused_by}")
    return True


def _mention_waitlist(flow: RunningFlow, *, precedes_confirmation: bool = False) -> Choices:
    if not flow.context.agent.waitlist:
        return ()
    from turnline.capabilities.scheduling.waitlist.joining import mention_waitlist

    return mention_waitlist(flow, precedes_confirmation=precedes_confirmation)


def _is_current_booking(flow: Flow, constraint: TimeConstraint, booking: Booking) -> bool:
    """Return whether the person, asked when to move `booking` to, has named the time that it already has."""
    if constraint.time is None or constraint.has_unparsed_time:
        return False
    if not constraint.allows_slot(booking.start, booking.representative):
        return False
    return all(flow.values.get(name) in (None, getattr(booking, name)) for name in ("location", "service"))


def _is_ruled_out(flow: Flow, constraint: TimeConstraint, start: datetime, representative: str) -> bool:
    """Return whether `constraint`, or an earlier rejection by name, excludes `representative` at `start`."""
    rejected = (window for lasting in flow.run.lasting_constraints for window in lasting.rejected)
    return not constraint.allows_slot(start, representative) or any(
        window.representative and window.contains_slot(start, representative) for window in rejected
    )


def _propose_match(flow: RunningFlow, constraint: TimeConstraint, slot: Slot) -> StepResult:
    context, expected = flow.context, get_expected_representative(flow)
    if expected and slot.representative != expected and not _is_ruled_out(flow, constraint, slot.start, expected):
        _say_unavailable(flow, context.agent.wording.representative_unavailable, expected, slot.start)
        _mention_waitlist(flow, precedes_confirmation=True)
    result = _propose_slot(flow, slot)
    start = context.language.format_time(slot.start, context.language_context)
    context.add_trace(did=[f"Matched the person's wish to {start} with {slot.representative}."])
    return result


def _say_unavailable(flow: RunningFlow, line: str, name: str | None, start: datetime) -> None:
    """Say `line`, unless only an unreadable calendar makes `name` unavailable at `start`."""
    if explain_hidden_slots(
        flow.context, flow.run, lambda hidden: hidden.filter_by_representative(name).filter_by_starts([start])
    ):
        save_retry_time(flow.context, flow.run, start, name)
        record_refused_start(flow, start, name, UNREADABLE_CALENDAR_REASON)
    else:
        record_refused_start(flow, start, name, f"{name} was not free then." if name else "It was no longer free.")
        flow.context.say_line(line, representative=name or "")


def _propose_slot(flow: RunningFlow, slot: Slot) -> StepResult:
    flow.values.update(_build_slot_values(slot) | _build_second_slot_values(flow, slot))
    flow.run.offered, flow.run.retry_time = (), None
    if slot.location:
        flow.values["location"] = flow.context.dialogue.location = slot.location
    return Transition.NEXT


def _build_slot_values(slot: Slot) -> dict[str, str]:
    return {"time": slot.start.isoformat(), "representative": slot.representative}


def _build_second_slot_values(flow: Flow, first: Slot) -> dict[str, str]:
    second = find_second_slot(flow.context, flow.run, first)
    return {SECOND_TIME: second.start.isoformat(), SECOND_REPRESENTATIVE: second.representative} if second else {}
