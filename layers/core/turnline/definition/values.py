"""Value types of the agent definition: durations, weekly hours, time zones, dates and lists."""

import re
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from functools import cache
from typing import Annotated, TypeVar
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, ConfigDict, StringConstraints

from turnline.base import FrozenModel

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MINUTES_PER_DAY = 24 * 60
MinuteRange = tuple[int, int]
"""Start and end, in minutes after midnight."""

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
DURATION_PATTERN = r"(\d{1,5}(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)"
_DURATION = re.compile(DURATION_PATTERN)
_TIME_OF_DAY = re.compile(r"(\d{1,2})(?:[:.]([0-5]\d))? ?(am|pm)?")
_NAMED_TIMES = {"noon": "12pm", "midnight": "12am"}
_HOUR_WITHOUT_MERIDIEM = re.compile(r"(?:[1-9]|1[01])(?:[:.]\d\d)?")
_DASH = re.compile(r" ?[-–—] ?| to ")
_COMMA = re.compile(r" ?[,;] ?| and ")


class Definition(FrozenModel):
    """The base class of user-written configuration. An unknown key is a validation error."""

    model_config = ConfigDict(extra="forbid")


def _parse_duration(value: object) -> object:
    if not isinstance(value, str) or value.startswith("P"):  # Compiled agents hold ISO 8601.
        return value
    if not (match := _DURATION.fullmatch(value.strip().lower())):
        raise ValueError(f'"{value}" is not a length of time. Write it like "30 minutes", "2 hours" or "14 days"')
    return timedelta(**{_UNITS[match[2][0]]: float(match[1])})


def _parse_time_of_day(text: str) -> int:
    match = _TIME_OF_DAY.fullmatch(text)
    if not match or int(match[1]) > (12 if match[3] else 24):
        raise ValueError(f'"{text}" is not a time of day. Write it like 9:00, 17:30 or 5:30pm')
    hour = int(match[1]) % 12 + 12 * (match[3] == "pm") if match[3] else int(match[1])
    return min(hour * 60 + int(match[2] or 0), MINUTES_PER_DAY)


def parse_time_range(text: str) -> MinuteRange:
    """Parse "9:00-17:00". An end at midnight is MINUTES_PER_DAY. The end may precede the start, as in quiet hours."""
    normalised = re.sub(r"([ap])\.m\.?", r"\1m", text.strip().lower())
    bounds = _DASH.split(re.sub(r"(?:12(?::00)? ?)?(noon|midnight)", lambda word: _NAMED_TIMES[word[1]], normalised))
    if len(bounds) != 2:
        raise ValueError(f'"{text}" is not a range of hours. Write it like 9:00-17:00')
    start, end = _parse_time_of_day(bounds[0]), _parse_time_of_day(bounds[1]) or MINUTES_PER_DAY
    if _HOUR_WITHOUT_MERIDIEM.fullmatch(bounds[0]) and bounds[1].endswith("m") and start + MINUTES_PER_DAY // 2 < end:
        raise ValueError(f'"{text}" could start in the morning or after noon. Add am or pm to {bounds[0]}')
    return start, end


def _parse_weekday(name: str) -> int:
    for index, weekday in enumerate(WEEKDAYS):
        if len(name) >= 3 and weekday.startswith(name.removesuffix("s")):
            return index
    raise ValueError(f'"{name}" is not a day. Write days like "Monday", "Tuesday to Thursday" or "Mon, Wed"')


@cache
def _parse_weekly_entries(entries: tuple[tuple[str, str], ...]) -> tuple[tuple[MinuteRange, ...], ...]:
    week: list[list[MinuteRange]] = [[] for _ in WEEKDAYS]
    for days, hours in entries:
        ranges = [] if hours.lower() == "closed" else [parse_time_range(part) for part in _COMMA.split(hours)]
        if any(end <= start for start, end in ranges):
            raise ValueError(
                f'"{hours}" ends before it starts. Use the 24-hour clock or am and pm, like 9:00-17:00. '
                "Put hours after midnight under the next day"
            )
        for part in _COMMA.split(days.strip().lower()):
            bounds = [_parse_weekday(name) for name in _DASH.split(part)]
            for offset in range((bounds[-1] - bounds[0]) % 7 + 1):
                day = (bounds[0] + offset) % 7
                if week[day]:
                    raise ValueError(f"{WEEKDAYS[day].title()} is given hours twice. Put all its hours on one line")
                week[day] = sorted(ranges)
    return tuple(map(tuple, week))


def parse_weekly_hours(hours: Mapping[str, str]) -> tuple[tuple[MinuteRange, ...], ...]:
    """Return the time ranges in `hours` for each weekday, Monday first."""
    return _parse_weekly_entries(tuple(hours.items()))


def is_open(hours: Mapping[str, str], local: datetime, minutes: int = 1) -> bool:
    minute = local.hour * 60 + local.minute
    return any(start <= minute and minute + minutes <= end for start, end in parse_weekly_hours(hours)[local.weekday()])


@cache
def parse_date_range(text: str) -> tuple[date, date]:
    """Parse "2027-12-25" or "2027-12-24 to 2027-12-31" into an inclusive range."""
    try:
        days = [date.fromisoformat(part.strip()) for part in text.split(" to ")]
    except ValueError:
        raise ValueError(f'"{text}" is not a date. Write it like 2027-12-25, or 2027-12-24 to 2027-12-31') from None
    if days[-1] < days[0]:
        raise ValueError(f'"{text}" ends before it starts')
    return days[0], days[-1]


def _validate_hours(hours: dict[str, str]) -> dict[str, str]:
    parse_weekly_hours(hours)
    return hours


def _validate_date_range(text: str) -> str:
    parse_date_range(text)
    return text


def _validate_time_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError, TypeError):
        raise ValueError(f'"{name}" is not a time zone. Write it like America/Chicago or Europe/London') from None
    return name


def _wrap_single_value(value: object) -> object:
    return [value] if isinstance(value, str) else value


T = TypeVar("T")
OneOrMany = Annotated[tuple[T, ...], BeforeValidator(_wrap_single_value)]
"""A list, or a single string that is converted to a list of one item."""

Duration = Annotated[timedelta, BeforeValidator(_parse_duration)]
Hours = Annotated[dict[str, str], AfterValidator(_validate_hours)]
Dates = Annotated[str, AfterValidator(_validate_date_range)]
Zone = Annotated[str, AfterValidator(_validate_time_zone)]
LanguageCode = Annotated[str, StringConstraints(pattern=r"^[a-z]{2}$")]
Translations = dict[str, dict[str, str]]
"""By language code: the translation of each text, keyed by the text as the agent's files have it."""
Id = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_-]{0,39}$")]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=25)]
NonEmptyText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1600)]
