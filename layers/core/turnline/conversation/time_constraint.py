"""Days and times as absolute values, resolved against the time of the message that gave them."""

import datetime as dt
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import PlainSerializer, PlainValidator

LAST_MINUTE = 24 * 60 - 1
EVERY_WEEKDAY = frozenset(range(7))

TimeProblem = Literal["contradiction", "invalid_date", "past"]


def _parse_zone(value: str | dt.tzinfo) -> dt.tzinfo:
    if isinstance(value, dt.tzinfo):
        return value
    if value[0] in "+-":
        return dt.datetime.strptime(value, "%z").tzinfo or dt.UTC
    return ZoneInfo(value)


def _format_zone(zone: dt.tzinfo) -> str:
    return zone.key if isinstance(zone, ZoneInfo) else dt.time(tzinfo=zone).strftime("%z")


TimeZone = Annotated[dt.tzinfo, PlainValidator(_parse_zone), PlainSerializer(_format_zone)]
"""Stored as an IANA name, or as a fixed offset such as "-0500"."""


@dataclass(frozen=True, slots=True)
class DayRange:
    """The days from `first` to `last` that fall on one of `weekdays`."""

    first: dt.date = dt.date.min
    last: dt.date = dt.date.max
    weekdays: frozenset[int] = EVERY_WEEKDAY
    default_date: dt.date | None = None
    """The date of an unqualified weekday, if nothing else in the message constrains it."""
    pinned: bool = False
    """The weekday came with "this" or "next", so rejecting it rejects one day and not one in every week."""

    @classmethod
    def from_date(cls, day: dt.date) -> "DayRange":
        return cls(day, day)

    def __contains__(self, day: dt.date) -> bool:
        return self.first <= day <= self.last and day.weekday() in self.weekdays

    def __and__(self, other: "DayRange") -> "DayRange":
        first, last = max(self.first, other.first), min(self.last, other.last)
        is_bounded = (first, last) != (dt.date.min, dt.date.max)
        usual = None if is_bounded else self.default_date or other.default_date
        return DayRange(first, last, self.weekdays & other.weekdays, usual, self.pinned or other.pinned)

    def list_first_days(self) -> list[dt.date]:
        """Return the matching days among the first 14, which is enough to distinguish zero, one and many."""
        days = (self.first + dt.timedelta(offset) for offset in range(min((self.last - self.first).days + 1, 14)))
        return [day for day in days if day.weekday() in self.weekdays]

    def get_single_day(self) -> dt.date | None:
        """Return the day, if there is exactly one."""
        days = [self.default_date] if self.default_date else self.list_first_days()
        return days[0] if len(days) == 1 else None


@dataclass(frozen=True, slots=True)
class TimeRange:
    """Start times from `first` to `last`, in minutes after midnight."""

    first: int = 0
    last: int = LAST_MINUTE
    bare: bool = False
    """No am or pm was given, so the daytime hour was assumed."""

    @property
    def is_exact(self) -> bool:
        return self.first == self.last


@dataclass(frozen=True, slots=True)
class TimeWindow:
    """Times that were requested, or rejected, together. None leaves that dimension unconstrained."""

    days: DayRange | None = None
    hours: TimeRange | None = None
    representative: str | None = None

    def contains_slot(self, start: dt.datetime, representative: str) -> bool:
        return (
            (self.days is None or start.date() in self.days)
            and (self.hours is None or self.hours.first <= start.hour * 60 + start.minute <= self.hours.last)
            and self.representative in (None, representative)
        )


@dataclass(frozen=True, slots=True)
class TimeConstraint:
    """What a message says about the day, the time and the representative."""

    today: dt.date
    """The date of the message."""
    zone: TimeZone
    """The zone that the windows are in."""
    zone_source: Literal["business", "person", "slot"] = "business"
    found: bool = False
    """There is a constraint of some kind, if only a rejection or a representative."""
    sure: bool = False
    """The whole message was parsed. There may still be a `problem`."""
    problem: TimeProblem | None = None
    candidates: tuple[dt.date, ...] = ()
    """The days that a contradiction may mean."""
    date: dt.date | None = None
    """The one day requested, in the business's zone."""
    time: dt.time | None = None
    """The one time requested, in the business's zone. None for a range."""
    allowed: tuple[TimeWindow, ...] = ()
    rejected: tuple[TimeWindow, ...] = ()
    has_unparsed_time: bool = False
    """A word about time was not parsed, so the windows may be wrong and no time may be proposed."""
    prefers_latest: bool = False
    """The last match of a day is requested, and not the first."""

    @classmethod
    def from_start(cls, start: dt.datetime, today: dt.date, *, is_instant: bool) -> Self:
        """Return the constraint that only `start` meets: as an instant if `is_instant`, or else as a local time."""
        minute = start.hour * 60 + start.minute
        return cls(
            today,
            dt.timezone(start.utcoffset() or dt.timedelta()),
            "slot" if is_instant else "business",
            found=True,
            sure=True,
            date=start.date(),
            time=start.time(),
            allowed=(TimeWindow(DayRange.from_date(start.date()), TimeRange(minute, minute)),),
        )

    @property
    def representative(self) -> str | None:
        """The one representative requested."""
        names = {window.representative for window in self.allowed}
        return names.pop() if len(names) == 1 else None

    @property
    def requests_time(self) -> bool:
        """A day, time, range or "asap" is requested, so a match may be proposed unless `has_unparsed_time`."""
        return self.problem is None and any(window.days or window.hours for window in self.allowed)

    def allows_slot(self, start: dt.datetime, representative: str) -> bool:
        """Return whether a slot meets every constraint. With a `problem`, none does."""
        if self.problem:
            return False
        start = start.astimezone(self.zone)
        if any(window.contains_slot(start, representative) for window in self.rejected):
            return False
        return not self.allowed or any(window.contains_slot(start, representative) for window in self.allowed)

    def with_business_zone(self, zone: dt.tzinfo) -> Self:
        """Return the constraint in the business time zone `zone`, unless its zone has another source."""
        return replace(self, zone=zone) if self.zone_source == "business" else self

    def replace_representative(self, old: str | None, new: str | None) -> Self:
        """Return the same days and hours, with the representative `new` wherever `old` was requested."""
        windows = (replace(each, representative=new) if each.representative == old else each for each in self.allowed)
        return replace(self, allowed=tuple(each for each in windows if each != TimeWindow()))

    def to_lasting(self) -> Self:
        """Return the part that persists when another day is named: rejections, and ranges such as "after 3"."""
        allowed = tuple(
            TimeWindow(hours=window.hours) for window in self.allowed if window.hours and not window.hours.is_exact
        )
        return replace(self, found=bool(allowed or self.rejected), allowed=allowed, date=None, problem=None)

    def to_whole_days(self) -> Self:
        """Return the same days at any time of day. Rejections stay, since a rejected time must not be offered."""
        allowed = tuple(replace(window, hours=None) for window in self.allowed)
        has_future_day = any(not window.days or window.days.last >= self.today for window in allowed)
        problem = None if self.problem == "past" and has_future_day else self.problem
        return replace(self, allowed=allowed, time=None, problem=problem)


@dataclass(frozen=True, slots=True)
class TimeRequest:
    """A constraint that is pending until the Flow reaches its time step."""

    constraint: TimeConstraint
    by_booking: tuple[tuple[str, TimeConstraint], ...] = ()
    """By booking id: the constraint relative to each candidate booking, for a phrase such as "an hour later"."""
    lasting: TimeConstraint | None = None
    """The part that persists when another day is named."""

    def get_constraint(self, booking_id: str | None) -> TimeConstraint:
        return dict(self.by_booking).get(booking_id or "", self.constraint)

    def replace_representative(self, old: str | None, new: str | None) -> Self | None:
        """Return the request with the representative `new` for `old`, or None if no constraint remains."""
        constraint = self.constraint.replace_representative(old, new)
        by_booking = tuple((key, each.replace_representative(old, new)) for key, each in self.by_booking)
        is_empty = not (constraint.allowed or constraint.rejected or constraint.problem or by_booking)
        return None if is_empty else replace(self, constraint=constraint, by_booking=by_booking)
