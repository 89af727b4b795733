"""Rejects recurrence rules that dateutil would take seconds to expand, or forever. An expansion cannot be cancelled."""

import calendar
import re
from datetime import MAXYEAR, datetime
from functools import lru_cache

from dateutil.rrule import rrule, rrulestr

MAX_OCCURRENCES = 50_000
"""The limit from the start of a series to the end of the window."""
MAX_WINDOW_OCCURRENCES = 10_000

_COMPONENT_START = re.compile(r"\nBEGIN:(?!VALARM)")
_START_DATE = re.compile(r"\nDTSTART\b.*?:(\d{8})")
_RULE = re.compile(r"\n(?:RRULE|EXRULE)\b[^:\n]*:(.*)")
_PLAIN_RULE = re.compile(r"(?:(?:FREQ=(?:DAILY|WEEKLY|MONTHLY|YEARLY)|(?:INTERVAL|COUNT|UNTIL|WKST|BYDAY)=[^;]*);?)+")
"""A rule with at most one occurrence a day."""
_MIN_PLAIN_YEAR = 1900
_PROBE_YEARS = 28
"""The period with which weekdays and leap years repeat."""


def check_recurrences(unfolded_text: str, since: datetime, until: datetime) -> None:
    """Raise ValueError if a rule in the iCalendar `unfolded_text` is too costly to expand from `since` to `until`."""
    for component in _COMPONENT_START.split(unfolded_text.upper()):
        for rule_text in map(str.strip, _RULE.findall(component)):
            if re.search(r"FREQ=\s*(SECOND|MINUTE)LY|INTERVAL=(?!\d*[1-9])", rule_text):
                raise ValueError("FREQ must be HOURLY or longer, and INTERVAL must be positive.")
            for start in map(datetime.fromisoformat, _START_DATE.findall(component)):
                if start.year < _MIN_PLAIN_YEAR or not _PLAIN_RULE.fullmatch(rule_text):
                    _check_rule(rule_text, start, since.replace(tzinfo=None), until.replace(tzinfo=None))


@lru_cache(maxsize=1024)
def _check_rule(rule_text: str, start: datetime, since: datetime, until: datetime) -> None:
    rule = rrulestr(rule_text.strip(";"), dtstart=start, ignoretz=True)
    if not isinstance(rule, rrule) or not _can_occur(rule, start):
        raise ValueError("The rule has no occurrence.")
    window_count = 0
    for total_count, occurrence in enumerate(rule, 1):
        if occurrence > until:
            break
        window_count += occurrence >= since
        if total_count > MAX_OCCURRENCES or window_count > MAX_WINDOW_OCCURRENCES:
            raise ValueError("The rule has too many occurrences to expand.")


def _can_occur(rule: rrule, start: datetime) -> bool:
    """dateutil searches up to MAXYEAR for an occurrence, so `rule` is moved to an equivalent year shortly before it."""
    year = next(
        year
        for year in range(MAXYEAR - _PROBE_YEARS, 0, -1)
        if calendar.monthrange(year, 2) == calendar.monthrange(start.year, 2)
    )
    return next(iter(rule.replace(dtstart=start.replace(year=year), until=None, count=None)), None) is not None
