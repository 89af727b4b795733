"""Selects, from the free slots, those to offer and the one to propose."""

from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby, islice

from turnline.capabilities.scheduling.availability import list_free_slots
from turnline.capabilities.scheduling.fields import get_proposed_time
from turnline.capabilities.scheduling.qualifications import list_unprovided_services
from turnline.capabilities.scheduling.slot_set import SlotSet
from turnline.conversation.bookings import Slot
from turnline.conversation.time_constraint import DayRange, TimeConstraint, TimeRange
from turnline.flows.flow import Flow, RunningFlow
from turnline.language.analysis import Feature

OFFERED_COUNT = 6


def skip_offered_times(flow: RunningFlow) -> None:
    """Make the next offer begin on a later day than the times that the person has turned down."""
    run = flow.run
    slots = list_free_slots(flow.context, run)
    others = slots - slots.filter_by_starts(run.offered)
    last_day = max((start.date() for start in run.offered), default=date.min)
    later = others.filter_by_local_time(DayRange(last_day + timedelta(1)))
    run.offered = tuple(slot.start for slot in spread_slots(narrow_to_preferences(flow, later or others)))


def spread_slots(slots: SlotSet, count: int = OFFERED_COUNT) -> list[Slot]:
    """Return `count` different times over the first few days, so that most people see one that suits."""
    distinct = slots.iter_distinct_starts()
    days = [list(day) for _, day in islice(groupby(distinct, key=lambda slot: slot.start.date()), count)]
    shares = [0] * len(days)
    for day_count in (3, count):  # Three days if they have enough times, and otherwise more.
        for depth in range(count):
            for index, day in enumerate(days[:day_count]):
                if sum(shares) < count and shares[index] == depth < len(day):
                    shares[index] += 1
    return [day[len(day) * n // share] for day, share in zip(days, shares, strict=True) for n in range(share)]


def get_expected_representative(flow: Flow) -> str | None:
    """Return the one whom the person asked for or, in a move, the one whom they have, if they provide the service."""
    run = flow.run
    name = run.prefers or (run.booking.representative if run.booking and "booking" in run.values else None)
    return None if run.prefers and list_unprovided_services(flow, run.prefers) else name


def narrow_to_preferences(flow: Flow, slots: SlotSet) -> SlotSet:
    """Apply what the person said earlier, as far as that leaves any slot. Only the latest hours count."""
    zone, has_hours = flow.context.language_context.zone, False
    for constraint in reversed(flow.run.lasting_constraints):
        applicable = replace(constraint, allowed=()) if has_hours else constraint
        slots = slots.filter_by_constraint(applicable.with_business_zone(zone)) or slots
        has_hours |= bool(constraint.allowed)
    return slots.filter_by_representative(get_expected_representative(flow)) or slots


def find_proposed_slot(flow: Flow, slots: SlotSet) -> Slot | None:
    proposed, name = get_proposed_time(flow.run), flow.values.get("representative")
    return slots.filter_by_representative(name).filter_by_starts([proposed]).get_first() if proposed else None


def choose_slot(flow: Flow, constraint: TimeConstraint, matches: SlotSet) -> Slot | None:
    """Return the match to propose, or None if the person should choose."""
    booking, first = flow.run.booking, matches.get_first()
    if first and constraint.requests_time and not _is_open_enquiry(flow, constraint):
        if constraint.prefers_latest:
            return matches.filter_by_date(first.start.date()).get_last()
        # A booking that is moved, or a proposal whose day is corrected, keeps its hour and its weekday if it can.
        is_correction = flow.context.message.features & {Feature.CORRECTION, Feature.MOVE_VERB} or constraint.rejected
        previous = (get_proposed_time(flow.run) if is_correction else None) or (booking.start if booking else None)
        has_hours = any(window.hours and not window.hours.is_exact for window in constraint.allowed)
        if not previous or has_hours:
            return first
        minute = previous.hour * 60 + previous.minute
        same_hour = matches.filter_by_local_time(hours=TimeRange(minute, minute))
        same_weekday = same_hour.filter_by_local_time(DayRange(weekdays=frozenset({previous.weekday()})))
        return (same_weekday if _is_one_week(constraint) and same_weekday else same_hour or matches).get_first()
    proposed = get_proposed_time(flow.run) if constraint.representative else None
    return matches.filter_by_starts([proposed]).get_first() if proposed else None


def _is_one_week(constraint: TimeConstraint) -> bool:
    ranges = [window.days for window in constraint.allowed]
    return all(days and timedelta(1) <= days.last - days.first < timedelta(7) for days in ranges)


def _is_open_enquiry(flow: Flow, constraint: TimeConstraint) -> bool:
    """Return whether a whole day or week was named before any time was offered: "what do you have Thursday?"."""
    has_hours = any(window.hours for window in constraint.allowed) or constraint.prefers_latest
    if has_hours or flow.run.offered or get_proposed_time(flow.run):
        return False
    # A move to another day keeps its hour. Today's weekday may also mean the same day of next week.
    is_whole_day = constraint.date == flow.context.language_context.now.date() if flow.run.booking else constraint.date
    return bool(is_whole_day) or _is_one_week(constraint)
