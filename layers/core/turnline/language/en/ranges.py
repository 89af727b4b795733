"""Combines range operators with their values: "after 3", "Tuesday to Thursday", "between 2 and 4"."""

from dataclasses import replace
from datetime import timedelta

from turnline.conversation.time_constraint import LAST_MINUTE, DayRange, TimeRange
from turnline.language.en.time_terms import NOON, Cue, DayPart, Offset, Term

_DAY = timedelta(1)
_LEADING = (Cue.AFTER, Cue.FROM, Cue.BEFORE, Cue.BY, Cue.UNTIL)
_TRAILING = {Cue.OR_LATER: Cue.FROM, Cue.OR_EARLIER: Cue.BY}
_RANGE_CUES = (Cue.TO, Cue.DASH, Cue.UNTIL)


def merge_ranges(terms: list[Term]) -> list[Term]:
    """Return `terms` with each range operator merged into its value. One with no value becomes `Cue.UNKNOWN`."""
    terms = _apply_offsets(_merge_adjacent_days(terms))
    merged: list[Term] = []
    index = 0
    while index < len(terms):
        range_terms, consumed_count = _parse_range(*(*terms[index : index + 4], None, None, None)[:4])
        before = merged[-1] if merged else None
        bounded_day = (
            consumed_count > 1 and isinstance(range_terms[0], DayRange) and range_terms[0].first != range_terms[0].last
        )
        after = terms[index + consumed_count] if index + consumed_count < len(terms) else None
        if bounded_day and any(isinstance(neighbor, TimeRange) and neighbor.is_exact for neighbor in (before, after)):
            # "After Tuesday at 3" bounds an instant, not a day and an hour separately.
            range_terms.append(Cue.UNKNOWN)
        merged += range_terms
        index += consumed_count
    return merged


def _merge_adjacent_days(terms: list[Term]) -> list[Term]:
    """Merge adjacent compatible days in `terms` ("Tuesday the 12th"), so that a bound applies to both."""
    merged: list[Term] = []
    for term in terms:
        last = merged[-1] if merged else None
        if isinstance(term, DayRange) and isinstance(last, DayRange) and (last & term).list_first_days():
            merged[-1] = last & term
        else:
            merged.append(term)
    return merged


def _apply_offsets(terms: list[Term]) -> list[Term]:
    """Merge each `Offset` in `terms` into the next term."""
    merged: list[Term] = []
    remaining = iter(terms)
    for term in remaining:
        merged.append(_shift_value(next(remaining, None), term) if isinstance(term, Offset) else term)
    return merged


def _shift_value(value: Term | None, offset: Offset) -> Term:
    if offset.unit == "days" and isinstance(value, DayRange) and (day := value.get_single_day()):
        return DayRange(day + timedelta(offset.first), day + timedelta(offset.last))
    if offset.unit == "minutes" and isinstance(value, TimeRange) and value.is_exact:
        first, last = value.first + offset.first, value.first + offset.last
        if first >= 0 and last <= LAST_MINUTE:
            return TimeRange(first, last, value.bare)
    return value if value is Cue.INVALID_DATE else Cue.UNPARSED_TIME


def _parse_range(
    first: Term | None, second: Term | None, third: Term | None, fourth: Term | None
) -> tuple[list[Term], int]:
    assert first is not None
    if (
        (first is Cue.BETWEEN and third is Cue.AND) or (first in (Cue.BETWEEN, Cue.FROM) and third in _RANGE_CUES)
    ) and (span := _build_span(second, fourth)):
        return [span], 4
    if second in _RANGE_CUES and (span := _build_span(first, third)):
        # "10 to 2" may also be 1:50.
        is_ambiguous = (
            second is Cue.TO
            and isinstance(first, TimeRange)
            and first.bare
            and first.first == 17 * 60
            and isinstance(third, TimeRange)
        )
        return [span, *([Cue.UNKNOWN] if is_ambiguous else [])], 3
    if isinstance(first, Cue) and first in _LEADING and (bound := _build_bound(first, second)):
        return [bound], 2
    if isinstance(second, Cue) and second in _TRAILING and (bound := _build_bound(_TRAILING[second], first)):
        return [bound], 2
    if (
        second is Cue.OR
        and isinstance(first, TimeRange)
        and isinstance(third, TimeRange)
        and first.is_exact
        and third.is_exact
        and not third.bare
    ):
        return [_resolve_meridiem(first, third, max_gap_minutes=3 * 60)], 1
    if first is Cue.DASH:
        return [Cue.COMMA], 1
    return [Cue.UNKNOWN if first in (*_LEADING, *_TRAILING, Cue.BETWEEN, Cue.TO) else first], 1


def _resolve_meridiem(start: TimeRange, end: TimeRange, max_gap_minutes: int) -> TimeRange:
    """Resolve the am or pm of `start` so that it is at most `max_gap_minutes` before `end`: "8 or 9 pm"."""
    minute_of_day = end.first - (end.first - start.first) % NOON
    return (
        TimeRange(minute_of_day, minute_of_day, end.bare)
        if start.bare and minute_of_day >= 0 and end.first - minute_of_day <= max_gap_minutes
        else start
    )


def _build_span(start: Term | None, end: Term | None) -> Term | None:
    if isinstance(start, TimeRange) and isinstance(end, TimeRange) and start.is_exact and end.is_exact:
        if end.bare and end.first <= start.first and end.first < NOON and start.first < end.first + NOON:
            end = replace(end, first=end.first + NOON, last=end.first + NOON)
        start = _resolve_meridiem(start, end, max_gap_minutes=NOON)
        return TimeRange(start.first, end.first - 1, start.bare and end.bare) if start.first < end.first - 1 else None
    if (
        isinstance(start, DayRange)
        and isinstance(end, DayRange)
        and (first := start.get_single_day())
        and (last := end.get_single_day())
    ):
        if end.default_date and last < first:
            last += timedelta(7)
        return DayRange(first, last) if first < last else None
    return None


def _build_bound(cue: Cue, value: Term | None) -> Term | None:
    is_lower_bound = cue in (Cue.AFTER, Cue.FROM)
    if isinstance(value, TimeRange) and value.is_exact:
        if is_lower_bound:
            return TimeRange(first=value.first, bare=value.bare)
        return TimeRange(last=value.first if cue is Cue.BY else value.first - 1, bare=value.bare)
    if isinstance(value, DayPart):
        bounds_by_cue = {Cue.AFTER: value.last + 1, Cue.FROM: value.first, Cue.BY: value.last}
        return (
            TimeRange(first=bounds_by_cue[cue])
            if is_lower_bound
            else TimeRange(last=bounds_by_cue.get(cue, value.first - 1))
        )
    if isinstance(value, DayRange):
        first, last = (value.default_date, value.default_date) if value.default_date else (value.first, value.last)
        if first == DayRange().first or last == DayRange().last:
            return None
        if is_lower_bound:
            return DayRange(first=last + _DAY if cue is Cue.AFTER else first)
        return DayRange(last=first - _DAY if cue is Cue.BEFORE else last)
    return None
