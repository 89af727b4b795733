"""Grammar rules for dates and date ranges."""

from calendar import monthrange
from collections.abc import Callable
from datetime import date, timedelta

from turnline.conversation.time_constraint import DayRange
from turnline.language.en.spelling import MONTHS, WEEKDAYS
from turnline.language.en.time_terms import Cue, DayPart, Offset, Term, TimeContext
from turnline.language.grammar import CLAUSE_END

Rule = tuple[str, Callable[..., list[Term]]]

# "sat" and "sun" are words too, so the tokenizer does not expand them.
WEEKDAY = f"({'|'.join(WEEKDAYS)}|(?<!i )sat|(?<!the )sun)"
MONTH = f"({'|'.join(MONTHS)})"
ORDINAL = r"((20|30) (- )?(first|second|third|\dth)|\d\d?(st|nd|rd|th)|first|second|third)"
# A number with minutes or am/pm after it is a time, even beside a month.
DAY_NUMBER = rf"({ORDINAL}|\d\d?(?! ([ap]m|oclock) ))"
YEAR = r"( (, )?<(19|20)\d\d>(?! [ap]m ))?"
COUNT = r"(\d\d?|(a )?couple( of)?|an?|one)"

_MAX_PAST_AGE = timedelta(60)
"""A date without a year that is at most this far in the past is not moved to next year."""
_WEEK = timedelta(7)
_WEEK_PARTS = {"early": (0, 1), "mid": (1, 3), "late": (3, 4), "": (0, 6)}
_EARLY, _MID, _LATE = "(early|earlier|beginning|start)", "(mid|middle)", "(late|later|end)"
_MONTH_PARTS = {_EARLY: (1, 10), _MID: (11, 20), _LATE: (22, 31)}
_DAYS_BY_UNIT = {"day": 1, "week": 7, "fortnight": 14, "month": 30}
_FEW = (2, 4)


def parse_count(word: str) -> int:
    return int(word) if word.isdigit() else 2 if "couple" in word else 1


def parse_day_number(phrase: str) -> int:
    values_by_word = {"first": 1, "second": 2, "third": 3, "-": 0}
    return sum(
        values_by_word[word] if word in values_by_word else int(word.rstrip("stndrh")) for word in phrase.split()
    )


def _get_weekday_index(weekday: str) -> int:
    return [name[:3] for name in WEEKDAYS].index(weekday[:3])


def _get_monday(day: date) -> date:
    return day - timedelta(day.weekday())


def _find_next_weekday(time_context: TimeContext, weekday: str) -> date:
    return time_context.today + timedelta((_get_weekday_index(weekday) - time_context.today.weekday()) % 7)


def _parse_weekday(time_context: TimeContext, qualifier: str, weekday: str) -> list[Term]:
    today, day = time_context.today, _find_next_weekday(time_context, weekday)
    if qualifier in ("last", "past", "this past"):
        return [DayRange.from_date(day - _WEEK)]
    if qualifier == "next":
        day = _get_monday(today) + _WEEK + timedelta(day.weekday())
        if day - today == timedelta(1):
            day += _WEEK
    elif "coming" in qualifier and day == today:
        day += _WEEK
    elif not qualifier and time_context.proposed and time_context.proposed.weekday() == day.weekday():
        day = time_context.proposed.date()
    return [DayRange(weekdays=frozenset({day.weekday()}), default_date=day, pinned=bool(qualifier))]


def _build_date_terms(year: int, month: int, day: int) -> list[Term]:
    if not (1900 <= year < 2200 and 1 <= month <= 12):
        return [Cue.UNKNOWN]
    return [DayRange.from_date(date(year, month, day)) if 1 <= day <= monthrange(year, month)[1] else Cue.INVALID_DATE]


def _resolve_year(time_context: TimeContext, month: int, day: int, year: str) -> list[Term]:
    if year:
        return _build_date_terms(int(f"20{year}" if len(year) == 2 else year), month, day)
    earliest = time_context.today - _MAX_PAST_AGE
    return _build_date_terms(
        earliest.year + 1 if (month, day) < (earliest.month, earliest.day) else earliest.year, month, day
    )


def _parse_month_day(time_context: TimeContext, month: str, day: str, year: str) -> list[Term]:
    return _resolve_year(time_context, MONTHS.index(month) + 1, parse_day_number(day), year)


def _parse_day_list(time_context: TimeContext, month: str, days: str) -> list[Term]:
    """Parse several `days` of one `month`: "Feb 5th or 6th", "5-7 Feb"."""
    cues_by_word = {",": Cue.OR, "or": Cue.OR, "and": Cue.OR, "-": Cue.TO, "to": Cue.TO}
    words = [word for word in days.split() if word != "the"]
    return [
        term
        for word in words
        for term in ([cues_by_word[word]] if word in cues_by_word else _parse_month_day(time_context, month, word, ""))
    ]


def resolve_month_and_day(first: int, second: int, month_first: bool) -> tuple[int, int]:
    """Return `first` and `second` as (month, day) in the locale's order, unless only the reverse is a valid date."""
    month, day = (first, second) if month_first else (second, first)
    return (day, month) if month > 12 else (month, day)


def _parse_numeric_date(time_context: TimeContext, first: str, second: str, year: str) -> list[Term]:
    month, day = resolve_month_and_day(int(first), int(second), time_context.context.month_first)
    # "5/50" is more likely a ratio or a size than a date.
    return _resolve_year(time_context, month, day, year) if 1 <= day <= 31 else [Cue.UNKNOWN]


def _add_months(day: date, months: int) -> tuple[int, int]:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return year, month + 1


def _parse_day_of_month(time_context: TimeContext, day: str, qualifier: str = "") -> list[Term]:
    number = parse_day_number(day)
    if not 1 <= number <= 31:  # "42nd" is more likely a street.
        return [Cue.UNKNOWN]
    month_offset = qualifier == "next" or (not qualifier and number < time_context.today.day)
    return _build_date_terms(*_add_months(time_context.today, month_offset), number)


def _get_month_days(time_context: TimeContext, qualifier: str) -> DayRange:
    """Return the days of the month that `qualifier` names: a month's name, "next", or else the current one."""
    month_offset = (
        (MONTHS.index(qualifier) + 1 - time_context.today.month) % 12
        if qualifier in MONTHS
        else int(qualifier == "next")
    )
    year, month = _add_months(time_context.today, month_offset)
    return DayRange(date(year, month, 1), date(year, month, monthrange(year, month)[1]))


def _build_month_parser(first: int = 1, last: int = 31) -> Callable[..., list[Term]]:
    """Return a parser for days `first` to `last` of a month. A negative `first` counts from the month's end."""

    def parse_month(time_context: TimeContext, qualifier: str) -> list[Term]:
        qualifier = qualifier.removesuffix(" month")
        days = _get_month_days(time_context, qualifier)
        if qualifier == "the" and last < time_context.today.day:
            days = _get_month_days(time_context, "next")
        day_count = days.last.day
        return [DayRange(days.first.replace(day=first % (day_count + 1)), days.last.replace(day=min(last, day_count)))]

    return parse_month


def _parse_nth_of_month(time_context: TimeContext, ordinal: str, unit: str, qualifier: str) -> list[Term]:
    """Parse "the second week of February" or "the last Friday of the month"."""
    bounds = (-7, 31) if ordinal == "last" else (7 * parse_day_number(ordinal) - 6, 7 * parse_day_number(ordinal))
    weekday = [] if unit == "week" else _build_weekday_terms(_get_weekday_index(unit))
    return [*_build_month_parser(*bounds)(time_context, qualifier), *weekday]


def _build_week_parser(part: str) -> Callable[[TimeContext, str], list[Term]]:
    def parse_week(time_context: TimeContext, qualifier: str) -> list[Term]:
        first, last = (5, 6) if part == "weekend" else _WEEK_PARTS[part]
        monday = _get_monday(time_context.today) + _WEEK * {"next": 1, "last": -1}.get(qualifier, 0)
        if qualifier not in ("this", "last") and monday + timedelta(last) < time_context.today:
            monday += _WEEK
        return [DayRange(monday + timedelta(first), monday + timedelta(last))]

    return parse_week


def _parse_rest_of_week(time_context: TimeContext) -> list[Term]:
    sunday = _get_monday(time_context.today) + timedelta(6)
    return [DayRange(min(max(time_context.today + timedelta(1), sunday - timedelta(4)), sunday), sunday)]


def _parse_duration(number: str, unit: str) -> timedelta:
    return timedelta(parse_count(number) * _DAYS_BY_UNIT[unit])


def _build_day_offset_parser(days: int) -> Callable[[TimeContext], list[Term]]:
    return lambda context: [DayRange.from_date(context.today + timedelta(days))]


def _parse_relative_date(time_context: TimeContext, number: str, unit: str) -> list[Term]:
    day = time_context.today + _parse_duration(number, unit)
    if unit == "month":
        year, month = _add_months(time_context.today, parse_count(number))
        day = date(year, month, min(time_context.today.day, monthrange(year, month)[1]))
    # The range is the whole week, so that "Tuesday in two weeks" can select a day in it.
    return [
        DayRange.from_date(day)
        if unit == "day"
        else DayRange(_get_monday(day), _get_monday(day) + timedelta(6), default_date=day)
    ]


def _build_relative_range(time_context: TimeContext, first: int, last: int, unit: str) -> list[Term]:
    """Return the days that are `first` to `last` of `unit` from today."""
    length = timedelta(_DAYS_BY_UNIT[unit])
    return [DayRange(time_context.today + first * length, time_context.today + last * length)]


def _parse_deadline(time_context: TimeContext, number: str, unit: str) -> list[Term]:
    return _build_relative_range(time_context, 0, _FEW[1] if "few" in number else parse_count(number), unit)


def _parse_day_offset(time_context: TimeContext, number: str, unit: str, direction: str = "") -> list[Term]:
    days = _parse_duration(number, unit).days * (-1 if direction == "before" else 1)
    return [Offset("days", days, days)]


def _parse_week_after_day(time_context: TimeContext, day: str, unit: str) -> list[Term]:
    """Parse "tomorrow week" or "Tuesday fortnight"."""
    offset = {"today": 0, "tomorrow": 1}.get(day)
    start = _find_next_weekday(time_context, day) if offset is None else time_context.today + timedelta(offset)
    return [DayRange.from_date(start + _parse_duration("a", unit))]


def _parse_period_after_next(time_context: TimeContext, period: str) -> list[Term]:
    monday = _get_monday(time_context.today) + 2 * _WEEK
    return [DayRange(monday + timedelta(5 if period == "weekend" else 0), monday + timedelta(6))]


def _shift_proposed_day(time_context: TimeContext, days: int) -> list[Term]:
    return (
        [DayRange.from_date(time_context.proposed.date() + timedelta(days))]
        if time_context.proposed
        else [Cue.UNANCHORED]
    )


def _shift_proposed_week(time_context: TimeContext, weeks: int) -> list[Term]:
    if time_context.proposed is None:
        return [Cue.UNANCHORED]
    day = time_context.proposed.date() + _WEEK * weeks
    return [DayRange(_get_monday(day), _get_monday(day) + timedelta(6), default_date=day)]


def _parse_week_of_date(time_context: TimeContext, month: str, day: str) -> list[Term]:
    (day_term,) = _parse_month_day(time_context, month, day, "") if month else _parse_day_of_month(time_context, day)
    if not isinstance(day_term, DayRange):
        return [day_term]
    # The week "of" a Sunday is the one that starts the next day.
    monday = _get_monday(day_term.first + timedelta(1))
    return [DayRange(monday, monday + timedelta(6))]


def _build_weekday_terms(*weekdays: int) -> list[Term]:
    return [DayRange(weekdays=frozenset(weekdays))]


_OF_WEEK = "(- )?((in|of) )?(<this|next|the> )?week"
_NTH = r"(the )?\d\d?(st|nd|rd|th)"
_DAY_LIST = (
    rf"({_NTH} , ){{0,4}}(the )?\d\d?(st|nd|rd|th)? (, )?(or|and|-|to) (the )?\d\d?(st|nd|rd|th)?(?! ([ap]m|oclock) )"
)
_DATE = rf"(the )?({MONTH}|{ORDINAL}|\d\d?/\d\d?)"
_BEFORE_DAY = f"(?= ({_DATE}|(next |this )?{WEEKDAY}|today|tomorrow) )"
_NO_DAY = f"(?! ({_DATE}|{WEEKDAY}|next|this|today|tomorrow|the|my|our|his|her|i|we) )"
_UNIT = "<day|week|fortnight|month>s?"
_IN = "in (about |around |like )?"
_NAMED_MONTH = f"<(this|next|the) month|{MONTH}(?! {DAY_NUMBER} )>"

RULES: list[Rule] = [
    (r"<\d{4}>-<\d\d>-<\d\d>", lambda _, year, month, day: _build_date_terms(int(year), int(month), int(day))),
    (r"<\d\d?>[/.-]<\d\d?>[/.-]<\d{4}|\d\d>", _parse_numeric_date),
    (
        r"(?!24/7 )<\d\d?>/<\d\d?>(?! [ap]m )",
        lambda context, first, second: _parse_numeric_date(context, first, second, ""),
    ),
    # In "10 Jan 5" either number may be the hour.
    (rf"(?<!at )\d\d? {MONTH} \d\d?(?! ([ap]m|oclock) )", lambda _: [Cue.UNKNOWN]),
    (f"(the )?<first|second|third|1st|2nd|3rd|4th|last> <week|{WEEKDAY}> (of|in) {_NAMED_MONTH}", _parse_nth_of_month),
    *(
        (f"(the )?{part} (- )?((in|of) )?{_NAMED_MONTH}", _build_month_parser(*bounds))
        for part, bounds in _MONTH_PARTS.items()
    ),
    (f"<{MONTH}> <{_DAY_LIST}>(?! {MONTH} )", _parse_day_list),
    (
        f"(?<!at )<{_DAY_LIST}> (of )?(?!may (be|work) )<{MONTH}>(?! {DAY_NUMBER} )",
        lambda context, days, month: _parse_day_list(context, month, days),
    ),
    (f"<{MONTH}> (the )?<{DAY_NUMBER}>{YEAR}", _parse_month_day),
    (
        f"(?<!at )(the )?<{DAY_NUMBER}> (day )?(of )?<{MONTH}>(?! (i|we|be|work|the|{ORDINAL}) ){YEAR}",
        lambda context, day, month, year: _parse_month_day(context, month, day, year),
    ),
    (r"(?<=\wday )<\d\d?>(?= (, )?at \d)", _parse_day_of_month),
    ("(?<=on )the <first|second|third>(?= (at|[,.!?]) | $)", _parse_day_of_month),
    (f"(the )?<{DAY_NUMBER}> (of )?<this|next> month", _parse_day_of_month),
    (r"(the )?(?!first|second|third)" f"<{ORDINAL}>(?! (one|option|choice|slot|time|floor) )", _parse_day_of_month),
    (
        rf"(the )?<{WEEKDAY}> after next",
        lambda context, day: [DayRange.from_date(_get_monday(context.today) + timedelta(14 + _get_weekday_index(day)))],
    ),
    (f"(in )?<{COUNT}> <day|week|fortnight>s? <from|after|before>{_BEFORE_DAY}", _parse_day_offset),
    (f"(in )?<{COUNT}> <week|fortnight>s?(?= (today|tomorrow) )", _parse_day_offset),
    (f"(?<!once )(?<!twice )<{COUNT}> <week|fortnight>s?( on)?(?= (this )?{WEEKDAY} )", _parse_day_offset),
    (f"<today|tomorrow|{WEEKDAY}> <week|fortnight>(?! (of|after|before|beginning|starting) )", _parse_week_after_day),
    (
        f"the <{WEEKDAY}> before(?= {_DATE} )",
        lambda _, day: [*_build_weekday_terms(_get_weekday_index(day)), Offset("days", -7, -1)],
    ),
    (f"(<this coming|this past|this|next|last|past|coming|upcoming> )?<{WEEKDAY}>", _parse_weekday),
    (f"<{WEEKDAY}>s", lambda _, day: _build_weekday_terms(_get_weekday_index(day))),
    (f"(any|every) <{WEEKDAY}>", lambda _, day: _build_weekday_terms(_get_weekday_index(day))),
    (
        f"(the )?(?<!some )day <after|before>{_BEFORE_DAY}",
        lambda context, direction: _parse_day_offset(context, "a", "day", direction),
    ),
    ("(later )?(on )?today", _build_day_offset_parser(0)),
    ("tomorrow", _build_day_offset_parser(1)),
    (f"(?<=tomorrow or )(the )?(day after{_NO_DAY}|next day)", _build_day_offset_parser(2)),
    ("yesterday", _build_day_offset_parser(-1)),
    ("tonight", lambda context: [DayRange.from_date(context.today), DayPart(17 * 60, 23 * 60)]),
    ("(later )?this(?= (morning|afternoon|evening|[ap]m) )", _build_day_offset_parser(0)),
    (
        rf"{_IN}<\d\d?|one> (or|to|-) <\d\d?> {_UNIT}",
        lambda context, first, last, unit: _build_relative_range(context, parse_count(first), int(last), unit),
    ),
    (f"({_IN})?(a|one|1) {_UNIT} or 2", lambda context, unit: _build_relative_range(context, 1, 2, unit)),
    (f"{_IN}a few {_UNIT}", lambda context, unit: _build_relative_range(context, *_FEW, unit)),
    (f"{_IN}a week and a half", lambda context: _build_relative_range(context, 10, 11, "day")),
    (f"{_IN}<{COUNT}> {_UNIT}( time| from now)?", _parse_relative_date),
    (f"<{COUNT}> {_UNIT} (time|out|from (now|today))", _parse_relative_date),
    (f"(within( the next)?|((in|over) )?(the )?next) <(a )?few|{COUNT}> {_UNIT}", _parse_deadline),
    (
        f"<{COUNT}> <day|week>s? ago",
        lambda context, number, unit: [DayRange.from_date(context.today - _parse_duration(number, unit))],
    ),
    ("(the )?<week|weekend> after next", _parse_period_after_next),
    (f"((?<=this week but )|(?<=this week or ))<next>{CLAUSE_END}", _build_week_parser("")),
    (f"(the )?week (of|beginning|starting) (<{MONTH}> )?(the )?<{DAY_NUMBER}>(?! (of )?{MONTH} )", _parse_week_of_date),
    ("later (on )?(this|in the) week", _parse_rest_of_week),
    (f"(the )?{_EARLY} {_OF_WEEK}", _build_week_parser("early")),
    (f"(the )?{_MID} {_OF_WEEK}", _build_week_parser("mid")),
    (f"(the )?{_LATE} {_OF_WEEK}", _build_week_parser("late")),
    ("all week", lambda context: _build_week_parser("")(context, "")),
    ("midweek", lambda context: _build_week_parser("mid")(context, "")),
    ("(of )?<this|next|last> week", _build_week_parser("")),
    ("(over )?<this|next|last|the> weekend", _build_week_parser("weekend")),
    ("weekends?", lambda _: _build_weekday_terms(5, 6)),
    ("(any )?week ?days?|during the week|m - f", lambda _: _build_weekday_terms(0, 1, 2, 3, 4)),
    ("<this|next> month", _build_month_parser()),
    (f"(?!may (i|we|be|need|have|want|work|not) )<{MONTH}>", _build_month_parser()),
    (
        "(the )?same (day|date)|that (same )?(day|date)|that(?= (morning|afternoon|evening) )",
        lambda context: _shift_proposed_day(context, 0),
    ),
    (
        f"(the )?(day after( that)?{_NO_DAY}|(next|following) day)|(a|one|1) day later",
        lambda context: _shift_proposed_day(context, 1),
    ),
    (
        f"(the )?(day before( that)?{_NO_DAY}|previous day)|(a|one|1) day (earlier|sooner)",
        lambda context: _shift_proposed_day(context, -1),
    ),
    (
        f"(the )?(week after( that)?{_NO_DAY}|following week)|(a|one|1) week later",
        lambda context: _shift_proposed_week(context, 1),
    ),
    (
        f"(back|out) (by )?<{COUNT}> <day|week>s?",
        lambda context, number, unit: _shift_proposed_day(context, _parse_duration(number, unit).days),
    ),
    (
        f"<{COUNT}> <day|week>s <later|earlier>",
        lambda context, number, unit, direction: _shift_proposed_day(
            context, _parse_duration(number, unit).days * (1 if direction == "later" else -1)
        ),
    ),
    ("(any (day|date)|every day(?= (but|except) ))( of the week)?", lambda _: [DayRange()]),
    (
        "asap|as (soon|early) as (possible|you can|i can)|(the )?(sooner|earlier) the better"
        "|(your |the )?(soonest|earliest|(first|next)(?= (available|opening|free|open|slot|appointment of) ))"
        "( (possible|available|free|open))?( (one|time|slot|opening|appointment)( of the day)?)?"
        "( (that )?you (have|can)( got| do)?)?",
        lambda _: [DayRange()],
    ),
]
