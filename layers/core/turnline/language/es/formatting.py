"""Formats days, times and lists. Every time reads back as itself. Babel is slow to load, so it is imported late."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from turnline.language.calendar_format import (
    MinuteRanges,
    can_omit_date,
    can_omit_year,
    format_ambiguous_offset,
    format_clock_time,
    format_offset_label,
    group_weekdays,
)
from turnline.language.context import LanguageContext
from turnline.language.pack import get_language_pack

_LOCALE = "es_419"
"""Its names and its 12-hour clock are understood in every region, and it has no non-breaking space."""
_MONDAY = datetime(2024, 1, 1)  # noqa: DTZ001 (only its weekday and clock are read)
_MINUTES_PER_DAY = 24 * 60


def format_day(day: date, context: LanguageContext) -> str:
    """Return `day` as "el martes 12 de enero", with the year if it is not near."""
    year = "" if can_omit_year(day, context) else f" de {day.year}"
    return "el " + _format_pattern(day, "EEEE d 'de' MMMM") + year


def format_time(start: datetime, context: LanguageContext) -> str:
    """Return `start` as "hoy a las 11:00 am" or "el martes a la 1:00 pm" within six days, and else with the date."""
    start = start.astimezone(context.zone)
    if not can_omit_date(start, context):
        return format_full_time(start, context)
    day = "hoy" if start.date() == context.now.date() else f"el {_format_pattern(start, 'EEEE')}"
    return f"{day} {_format_hour_phrase(start)}"


def format_lower_bound(start: datetime, context: LanguageContext, zone_suffix: str) -> str:
    return format_time(start, context) + zone_suffix


def format_full_time(start: datetime, context: LanguageContext) -> str:
    start = start.astimezone(context.zone)
    offset = format_ambiguous_offset(start)
    return f"{format_day(start.date(), context)} {_format_hour_phrase(start)}" + (f" (UTC{offset})" if offset else "")


def format_time_label(start: datetime, context: LanguageContext) -> str:
    """Return `start` as "mar 5 ene, 2:00 pm", in at most 20 characters, for a chip."""
    start = start.astimezone(context.zone)
    clock = format_clock_time(start)
    if format_ambiguous_offset(start):
        return format_offset_label(_format_pattern(start, "d MMM"), start)
    if not can_omit_year(start.date(), context):
        return f"{_format_pattern(start, 'd MMM y')} {clock}"
    return f"{_format_pattern(start, 'EEE d MMM')}, {clock}"


def format_picker_label(start: datetime) -> str:
    return f"{_format_pattern(start, 'EEE d MMM')} {format_clock_time(start)}"


def format_weekly_hours(week: Sequence[MinuteRanges]) -> str:
    """Return `week` as "de martes a viernes de 9 am a 7 pm; el sábado de 9 am a 5 pm"."""
    return "; ".join(
        f"{format_list([_format_run(run) for run in runs])} {format_list([_format_range(*each) for each in ranges])}"
        for ranges, runs in group_weekdays(week).items()
    )


def format_duration(duration: timedelta) -> str:
    hours, minutes = divmod(duration // timedelta(minutes=1), 60)
    units = ((hours, "hora"), (minutes, "minuto"))
    return " y ".join(f"{count} {unit}" if count == 1 else f"{count} {unit}s" for count, unit in units if count)


def format_list(items: Sequence[str]) -> str:
    """Return `items` as "A, B y C". Before the sound of an i, the conjunction is "e"."""
    if len(items) < 2:
        return "".join(items)
    conjunction = "e" if re.match("h?[ií](?![aeo])", items[-1], re.IGNORECASE) else "y"
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def format_alternatives(items: Sequence[str]) -> str:
    return " o ".join(items)


def describe_booking(time: str, representative: str, location: str | None, attendee: str | None) -> str:
    parts = (("", time), ("con ", representative), ("en ", location), ("para ", attendee))
    return " ".join(f"{preposition}{part}" for preposition, part in parts if part)


def describe_language(code: str) -> str:
    from babel import Locale

    return str(Locale.parse(_LOCALE).languages.get(code) or get_language_pack(code).english_name)


def _format_pattern(value: date, pattern: str) -> str:
    from babel.dates import format_date

    return format_date(value, pattern, locale=_LOCALE)


def _format_hour_phrase(start: datetime) -> str:
    return f"{'a la' if start.hour % 12 == 1 else 'a las'} {format_clock_time(start)}"


def _format_run(weekdays: list[int]) -> str:
    first, last = (_format_pattern(_MONDAY + timedelta(each), "EEEE") for each in (weekdays[0], weekdays[-1]))
    return {1: f"el {first}", 2: f"el {first} y el {last}"}.get(len(weekdays), f"de {first} a {last}")


def _format_range(start: int, end: int) -> str:
    if end - start == _MINUTES_PER_DAY:
        return "todo el día"
    first, last = (format_clock_time(_MONDAY + timedelta(minutes=each)).replace(":00", "") for each in (start, end))
    return f"de {first} a {last}"
