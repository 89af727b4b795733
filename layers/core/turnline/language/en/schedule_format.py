"""Formats weekly hours, durations and lists in GSM-7 characters."""

from collections.abc import Sequence
from datetime import timedelta

from turnline.language.calendar_format import group_weekdays
from turnline.language.en.spelling import WEEKDAYS

_MINUTES_PER_DAY = 24 * 60
_NAMED_TIMES = {0: "midnight", _MINUTES_PER_DAY // 2: "noon", _MINUTES_PER_DAY: "midnight"}


def format_list(items: Sequence[str]) -> str:
    """Return `items` as "A, B and C"."""
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def format_duration(duration: timedelta) -> str:
    """Return `duration` as "45 minutes", "1 hour" or "2 hours 30 minutes"."""
    hours, minutes = divmod(duration // timedelta(minutes=1), 60)
    units = ((hours, "hour"), (minutes, "minute"))
    return " ".join(f"{count} {unit}" if count == 1 else f"{count} {unit}s" for count, unit in units if count)


def format_weekly_hours(week: Sequence[tuple[tuple[int, int], ...]]) -> str:
    """Return `week` as "Tuesday to Friday 9 am to 7 pm and Saturday 9 am to 5 pm", or "" if it has no ranges."""
    entries = [
        f"{_format_weekdays(runs)} {format_list([_format_range(*each) for each in ranges])}"
        for ranges, runs in group_weekdays(week).items()
    ]
    return "; ".join(entries) if any(" and " in entry for entry in entries) else format_list(entries)


def _format_weekdays(runs: list[list[int]]) -> str:
    """Return the weekdays of `runs` by name, with three or more consecutive ones as a range."""
    parts = []
    for run in runs:
        names = [WEEKDAYS[weekday].title() for weekday in run]
        parts += [f"{names[0]} to {names[-1]}"] if len(names) > 2 else names
    return format_list(parts)


def _format_range(start: int, end: int) -> str:
    return "all day" if end - start == _MINUTES_PER_DAY else f"{_format_minute(start)} to {_format_minute(end)}"


def _format_minute(minute_of_day: int) -> str:
    hour, minute = divmod(minute_of_day, 60)
    clock = f"{hour % 12 or 12}:{minute:02}".removesuffix(":00")
    return _NAMED_TIMES.get(minute_of_day, f"{clock} {'am' if hour < 12 else 'pm'}")
