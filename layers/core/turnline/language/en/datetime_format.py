"""Formats days and times in GSM-7 characters, in forms that round-trip through `parse_time_constraint`."""

from datetime import date, datetime

from turnline.language.calendar_format import (
    can_omit_date,
    can_omit_year,
    format_ambiguous_offset,
    format_clock_time,
    format_offset_label,
)
from turnline.language.context import LanguageContext
from turnline.language.en.spelling import MONTHS, WEEKDAYS


def format_day(day: date, context: LanguageContext) -> str:
    """Return `day` as "Tuesday, Jan 12", with the year if it is not near."""
    separator = ", " if context.month_first else " "
    year = "" if can_omit_year(day, context) else f"{separator}{day.year}"
    return f"{_format_weekday(day)}, {_format_month_day(day, context)}{year}"


def format_time(start: datetime, context: LanguageContext) -> str:
    """Return `start` as "today 11:00 am" or "Tuesday 2:00 pm" within six days, and otherwise with the date."""
    start = start.astimezone(context.now.tzinfo)
    if not can_omit_date(start, context):
        return format_full_time(start, context)
    return f"{_format_weekday(start) if start.date() > context.now.date() else 'today'} {format_clock_time(start)}"


def format_lower_bound(start: datetime, context: LanguageContext, zone_suffix: str) -> str:
    """Return `start` as it follows "from": "8:00 am today" or "Tuesday 8:00 am"."""
    text = format_time(start, context) + zone_suffix
    return f"{text.removeprefix('today ')} today" if text.startswith("today ") else text


def format_full_time(start: datetime, context: LanguageContext) -> str:
    """Return `start` as "Tuesday, Jan 12, 2:00 pm"."""
    start = start.astimezone(context.now.tzinfo)
    offset = format_ambiguous_offset(start)
    return f"{format_day(start.date(), context)}, {format_clock_time(start)}" + (f" (UTC{offset})" if offset else "")


def format_time_label(start: datetime, context: LanguageContext) -> str:
    """Return `start` as "Tue Jan 5, 2:00 pm", in at most 20 characters, for a chip."""
    start = start.astimezone(context.now.tzinfo)
    if format_ambiguous_offset(start):
        first, second = (start.month, start.day) if context.month_first else (start.day, start.month)
        return format_offset_label(f"{first}/{second}", start)
    if not can_omit_year(start.date(), context):
        return f"{_format_month_day(start, context)} {start.year} {format_clock_time(start)}"
    return f"{_format_weekday(start)[:3]} {_format_month_day(start, context)}, {format_clock_time(start)}"


def _format_weekday(day: date) -> str:
    return WEEKDAYS[day.weekday()].title()


def _format_month_day(day: date, context: LanguageContext) -> str:
    month = MONTHS[day.month - 1][:3].title()
    return f"{month} {day.day}" if context.month_first else f"{day.day} {month}"


def format_picker_label(start: datetime) -> str:
    """Return `start` as "Tue Jan 5 14:00", which needs no context."""
    return f"{start:%a %b} {start.day} {start:%H:%M}"
