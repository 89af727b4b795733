"""Turns what a message says about time into a request for a Flow's time step."""

from dataclasses import replace
from datetime import datetime, timedelta

from turnline.capabilities.scheduling.availability import list_bookings
from turnline.capabilities.scheduling.fields import get_proposed_time
from turnline.capabilities.scheduling.past_visits import find_past_representative
from turnline.conversation.time_constraint import TimeConstraint, TimeRequest, TimeWindow
from turnline.flows.context import TurnContext
from turnline.flows.flow import Flow, RunningFlow
from turnline.language.analysis import Feature, MessageAnalysis

_MAX_STORED_WINDOWS = 12
"""A constraint with more windows than this is used once, which keeps the snapshot small."""
_MAX_ANCHORS = 10
_MAX_DAYS_BEFORE_OFFER = timedelta(3)
"""A weekday that next falls this close before an offered time keeps that date: "Friday", when Monday was proposed."""


def build_time_request(flow: Flow, message: MessageAnalysis) -> TimeRequest:
    """Resolve the time in `message` now, so that "tomorrow" keeps its meaning until the Flow reaches its time step."""
    context, constraint = flow.context, parse_constraint(flow, message)
    is_small = len(constraint.allowed) + len(constraint.rejected) <= _MAX_STORED_WINDOWS
    lasting = message.parse_time().to_lasting()
    by_booking: tuple[tuple[str, TimeConstraint], ...] = ()
    may_change_booking = flow.definition.playbook.selects_booking and not ("time" in flow.values or flow.run.offered)
    if may_change_booking and is_small and message.parse_time(context.turn.now) != message.parse_time():
        bookings = list_bookings(context)[:_MAX_ANCHORS]
        by_booking = tuple(
            (each.id, message.parse_time(each.start, context.agent.get_time_zone(each.location))) for each in bookings
        )
    return TimeRequest(constraint, by_booking, lasting if lasting.found and is_small else None)


def reopen_proposed_time(flow: RunningFlow) -> None:
    """Ask for the proposed time anew, after a value that it depends on has changed. It may suit with someone else."""
    run, proposed = flow.run, get_proposed_time(flow.run)
    if proposed and "time" not in run.settled:
        picked = build_picked_request(flow.context, proposed, is_instant=False)
        run.pending_time = merge_requests(picked, run.pending_time) if run.pending_time else picked
        flow.clear_value("time")


def merge_requests(earlier: TimeRequest | None, later: TimeRequest) -> TimeRequest:
    """Return `later`. If it names only a representative, return the times of `earlier` with that representative."""
    name = later.constraint.representative
    has_only_name = later.constraint.allowed == (TimeWindow(representative=name),) and not later.constraint.rejected
    if not earlier or not name or not has_only_name or later.constraint.has_unparsed_time:
        return later
    is_reusable = earlier.constraint.requests_time and not earlier.constraint.rejected
    return (is_reusable and earlier.replace_representative(earlier.constraint.representative, name)) or later


def build_picked_request(context: TurnContext, start: datetime, *, is_instant: bool = True) -> TimeRequest:
    """Return the request for exactly `start`. It is matched against the free slots like any other."""
    language_context = context.language_context
    local_start = start.astimezone(language_context.zone)
    return TimeRequest(TimeConstraint.from_start(local_start, language_context.now.date(), is_instant=is_instant))


def matches_own_booking(context: TurnContext, constraint: TimeConstraint) -> bool:
    return any(constraint.allows_slot(each.start, each.representative) for each in list_bookings(context))


def parse_constraint(flow: Flow, message: MessageAnalysis) -> TimeConstraint:
    """Return the constraint in `message`, in which "with my usual" is that representative."""
    constraint, name = message.parse_time(get_anchor(flow, message)), find_past_representative(flow, message)
    if not name or any(window.representative for window in (*constraint.allowed, *constraint.rejected)):
        return constraint
    if Feature.NOT_AS_BEFORE in message.features:
        return replace(constraint, rejected=(*constraint.rejected, TimeWindow(representative=name)), found=True)
    allowed = tuple(replace(window, representative=name) for window in constraint.allowed or (TimeWindow(),))
    return replace(constraint, allowed=allowed, found=True)


def get_anchor(flow: Flow, message: MessageAnalysis) -> datetime | None:
    """Return the time that `message` is relative to. A bare weekday resolves to the anchor's date if they coincide."""
    anchor, day = _get_current_time(flow), message.parse_time().date
    starts = (proposed,) if (proposed := get_proposed_time(flow.run)) else flow.run.offered
    if not day or not starts or day >= starts[0].date() or starts[-1].date() - day <= _MAX_DAYS_BEFORE_OFFER:
        return anchor
    # While a later week is being discussed, "Thursday" is in that week.
    day_in_week = starts[0].date() + timedelta(day.weekday() - starts[0].weekday())
    return datetime.combine(day_in_week, (anchor or starts[0]).timetz())


def _get_current_time(flow: Flow) -> datetime | None:
    """Return what "later" or a bare "4:30" counts from: the proposed time, the one day offered, or the booking."""
    run = flow.run
    if proposed := get_proposed_time(run):
        return proposed
    if len({start.date() for start in run.offered}) == 1:
        return run.offered[0]
    if not run.booking:
        return None
    start = run.booking.start.astimezone(flow.context.language_context.zone)
    return datetime.combine(max(each.date() for each in (start, *run.offered[:1])), start.timetz())
