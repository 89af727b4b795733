"""Reads and writes the iCalendar objects of a CalDAV calendar. One object holds one event or one recurring series."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time
from functools import lru_cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from turnline.calendar_protocol import CalendarEvent, Period

_FOLD = re.compile(r"\r?\n[ \t]")
_TIME_PROPERTY = re.compile(
    r"\n(DTSTART|DTEND|DURATION|RRULE|RDATE|EXDATE|RECURRENCE-ID|STATUS|TRANSP)([;:][^\r\n]*)", re.IGNORECASE
)
_SIMPLE_TIME = re.compile(r"(?:;TZID=([\w/+-]+))?:(\d{8}T\d{6})(?(1)|Z)")
_SIMPLE_PROPERTIES = {
    ("STATUS", ":CONFIRMED"),
    ("STATUS", ":TENTATIVE"),
    ("TRANSP", ":OPAQUE"),
}


class Occurrence(NamedTuple):
    period: Period
    is_busy: bool


@contextmanager
def _convert_parse_errors() -> Iterator[None]:
    """Raise ValueError for any exception. The iCalendar libraries raise many undocumented types for invalid text."""
    try:
        yield
    except (ImportError, ValueError):
        raise
    except Exception as error:
        raise ValueError(type(error).__name__) from None


def list_occurrences(text: str, window: Period, zone: ZoneInfo) -> tuple[Occurrence, ...]:
    """Return the uncancelled occurrences in `text`, including at least those that overlap `window`.

    `zone` applies to dates and floating times. Raises ValueError if `text` is not a valid event.
    """
    period = _parse_simple_event(text)
    return (Occurrence(period, is_busy=True),) if period else expand_events(text, window, zone)


def _parse_simple_event(text: str) -> Period | None:
    """Return the period of a single busy event in UTC or an IANA zone, and None for any other `text`.

    Most events are of this kind, and icalendar takes about a hundred times as long to parse one.
    """
    _, *events = text.split("\nBEGIN:VEVENT")
    if len(events) != 1 or "\nX-WR-TIMEZONE" in text:
        return None
    body = _FOLD.sub("", events[0].partition("\nEND:VEVENT")[0])
    properties = sorted(set(_TIME_PROPERTY.findall(body)) - _SIMPLE_PROPERTIES)
    if [name for name, _ in properties] != ["DTEND", "DTSTART"]:
        return None
    timestamps = []
    for _, value in properties:
        if not (match := _SIMPLE_TIME.fullmatch(value)):
            return None
        try:
            zone = ZoneInfo(match[1] or "UTC")
        except (ZoneInfoNotFoundError, ValueError, OSError):  # The object's VTIMEZONE may define it.
            return None
        timestamps.append(int(datetime.fromisoformat(match[2]).replace(tzinfo=zone).timestamp()))
    return min(timestamps), max(timestamps)


@lru_cache(maxsize=8192)
def expand_events(text: str, window: Period, zone: ZoneInfo) -> tuple[Occurrence, ...]:
    """Return the uncancelled occurrences in `text` that overlap `window`. Servers differ too much to expand them."""
    import icalendar
    import recurring_ical_events

    from turnline.capabilities.scheduling.calendars.recurrence_limits import check_recurrences

    since, until = (datetime.fromtimestamp(each, zone) for each in window)
    with _convert_parse_errors():
        check_recurrences(_FOLD.sub("", text), since, until)
        events: list[Any] = recurring_ical_events.of(icalendar.Calendar.from_ical(text)).between(since, until)
        return tuple(
            Occurrence(
                (_to_timestamp(event.start, zone), _to_timestamp(event.end, zone)),
                is_busy=str(event.get("TRANSP", "")).upper() != "TRANSPARENT",
            )
            for event in events
            if str(event.get("STATUS", "")).upper() != "CANCELLED"
        )


@_convert_parse_errors()
def build_event_text(event: CalendarEvent, now: datetime, existing_text: str | None = None) -> bytes:
    """Return the object for `event`. From `existing_text` it keeps what staff added, such as notes and alarms.

    Raises ValueError if `existing_text` is not a valid event.
    """
    import icalendar

    if existing_text:
        calendar = icalendar.Calendar.from_ical(existing_text)
    else:
        calendar = icalendar.Calendar({"PRODID": "-//Turnline//EN", "VERSION": "2.0"})
        calendar.add_component(icalendar.Event())
        calendar.events[0].add("UID", event.id)
        calendar.events[0].add("DESCRIPTION", event.description)
    component = calendar.events[0]
    start, end = (datetime.fromtimestamp(each, UTC) for each in event.period)
    values = {"DTSTART": start, "DTEND": end, "DTSTAMP": now.astimezone(UTC), "SUMMARY": event.title}
    values |= {"STATUS": "CONFIRMED", "SEQUENCE": int(component.get("SEQUENCE", -1)) + 1}
    component.pop("DURATION", None)
    for name, value in values.items():
        component.pop(name, None)
        component.add(name, value)
    data: bytes = calendar.to_ical()
    return data


def _to_timestamp(value: date, zone: ZoneInfo) -> int:
    instant = value if isinstance(value, datetime) else datetime.combine(value, time())
    return int(instant.replace(tzinfo=instant.tzinfo or zone).timestamp())
