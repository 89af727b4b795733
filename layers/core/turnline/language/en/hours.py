"""Grammar rules for times of day and time zones."""

from collections.abc import Callable
from datetime import UTC, timedelta, timezone
from zoneinfo import ZoneInfo

from turnline.conversation.time_constraint import LAST_MINUTE, DayRange, TimeRange
from turnline.language.en.days import COUNT, WEEKDAY, Rule, parse_count
from turnline.language.en.time_terms import NOON, Cue, DayPart, Offset, Term, TimeContext, Zone
from turnline.language.grammar import CLAUSE_END

FIRST_MORNING_HOUR = 8
"""An hour below this, with no am or pm, is in the afternoon or evening."""

_HOUR = r"(\d\d?|one)"
_MINUTES = r"((20|30|40|50) (- )?5|[0-5][05]|oh 5)"
_MERIDIEM = "( oclock)?( (- )?ish)?( <[ap]m|[ap](?= [^a-z]| $| (on|or|to|with|please) )>)?"
# The contexts in which "one" is an hour and not a pronoun.
_ONE = (
    "((?<=at )|(?<=after )|(?<=before )|(?<=around )|(?<=until )|(?<=between )|(?<=make it )|(?<=afternoon ))one"
    f"|one(?= ([ap]m|oclock|ish|{_MINUTES}|in the afternoon|(or|to) \\d) )"
)
# "230" is a time; "200" and "150" are more often prices, and "2030" a year.
_COMPACT_TIME = r"(?=\d{3,4} [ap]m |(?!20)\d\d?(15|30|45) |[01]\d00 |((?<=at )|(?<=\wday ))\d00 )"
_NOT_A_COUNT = "(?! (of|people|days?|weeks?|months?|hours?|minutes|appointment|times?|slots?|sessions?|more|%) )"

_BEFORE_DAY = f"(?= (on )?({WEEKDAY}|today|tomorrow) )"

_DAY_PARTS = {
    # The earliest match is proposed, so this also suits a business that opens at 11.
    "(?<!not )first thing( in the morning| morning)?|at opening( time)?|(right when|as soon as) you open": (5, 12),
    "early morning|first thing( in the morning)?|early in the (morning|day)|(?<=\\wday )early(?= $)": (5, 10),
    f"^early{_BEFORE_DAY}": (5, 10),
    "before (work|school)": (5, 9),
    "mid (- )?morning|midmorning": (9.5, 11.5),
    "late morning|later? in the morning": (10.5, 12),
    "early afternoon|early in the afternoon": (12, 15),
    "mid (- )?afternoon|midafternoon": (14, 16),
    "late afternoon|later? in the afternoon|late in the day|(the )?end of (the )?day|eod": (15.5, 18),
    f"close of business|^late{_BEFORE_DAY}|(?<=\\wday )late(?= $)|before (dinner|supper)": (15.5, 18),
    "after school": (15, 19),
    "after (dinner|supper)": (19, 24),
    "early evening": (17, 19),
    "mornings?|(?<!i )am|before lunch": (5, 12),
    "afternoons?|after noon": (12, 17),
    "pm": (12, 24),
    "after lunch": (13, 17),
    "evenings?|nights?|after work": (17, 24),
    "(my )?lunch( time| break| hour)?|(the )?middle of the day": (12, 14),
}
_ZONES = {
    "eastern|e[sd]?t|(new york|east coast) time": "America/New_York",
    "central(?! europe)|c[sd]?t|chicago time": "America/Chicago",
    "mountain|m[sd]?t|denver time": "America/Denver",
    "pacific|p[sd]?t|(california|la|west coast) time": "America/Los_Angeles",
    "arizona time": "America/Phoenix",
    "alaska time|ak[sd]t": "America/Anchorage",
    "hawaii time|hst": "Pacific/Honolulu",
    "(uk|london) time|bst": "Europe/London",
    "central european|ces?t": "Europe/Paris",
}


def _parse_clock_time(hour: str, minutes: str, meridiem: str, offset: int = 0) -> list[Term]:
    number = parse_count(hour)
    minute = sum(int(word) for word in minutes.split() if word.isdigit())
    if number > 23 or minute > 59 or (meridiem and number == 0) or (number > 12 and meridiem.startswith("a")):
        return [Cue.UNKNOWN]
    is_zero_padded = hour.startswith("0")
    lacks_meridiem = not meridiem and 1 <= number <= 12 and not (is_zero_padded and number >= 7)
    if meridiem:
        number = number % 12 + (12 if meridiem.startswith("p") else 0)
    elif lacks_meridiem and number < FIRST_MORNING_HOUR:
        number += 12
    minute_of_day = number * 60 + minute + offset
    if minute_of_day < 0:
        return [Cue.UNKNOWN]
    # 02:30 is in the night by the 24-hour clock, but is seldom meant so.
    return [
        TimeRange(minute_of_day, minute_of_day, lacks_meridiem),
        *([Cue.UNKNOWN] if lacks_meridiem and is_zero_padded else []),
    ]


def _parse_minutes_from_hour(
    time_context: TimeContext, amount: str, direction: str, hour: str, meridiem: str
) -> list[Term]:
    minutes = {"half": 30, "quarter": 15}.get(amount) or sum(map(int, amount.split()))
    if hour == "noon":
        hour, meridiem = "12", "pm"
    if direction in ("past", "after"):
        return _parse_clock_time(hour, "", meridiem, minutes)
    # In "a quarter to 12 am" and the like, the am belongs to the result.
    return _parse_clock_time(hour, "", "" if hour == "12" else meridiem, -minutes)


def _build_day_part_parser(first: float, last: float) -> Callable[[TimeContext], list[Term]]:
    return lambda context: [DayPart(int(first * 60), int(last * 60) - 1)]


def _build_zone_parser(name: str) -> Callable[[TimeContext], list[Term]]:
    return lambda context: [Zone(ZoneInfo(name))]


def _parse_utc_offset(time_context: TimeContext, sign: str, hours: str, minutes: str) -> list[Term]:
    offset = timedelta(hours=int(hours), minutes=int(minutes or 0))
    return [Zone(timezone(offset if sign == "+" else -offset))]


def _parse_duration_minutes(number: str, unit: str) -> int:
    if number.startswith("half"):
        return 30
    return parse_count(number) * (1 if unit == "minutes" else 60) + (30 if unit.endswith("half") else 0)


def _parse_minute_offset(time_context: TimeContext, number: str, unit: str, direction: str) -> list[Term]:
    minutes = _parse_duration_minutes(number, unit) * (1 if direction in ("after", "past", "later than") else -1)
    return [Offset("minutes", minutes, minutes)]


def _shift_proposed_time(time_context: TimeContext, number: str, unit: str, direction: str) -> list[Term]:
    if time_context.proposed is None:
        return [Cue.UNANCHORED]
    shift = _parse_duration_minutes(number, unit) * (1 if direction == "later" else -1)
    minute_of_day = time_context.proposed.hour * 60 + time_context.proposed.minute + shift
    return [TimeRange(minute_of_day, minute_of_day)] if 0 <= minute_of_day <= LAST_MINUTE else [Cue.UNKNOWN]


def _parse_relative_to_proposed(time_context: TimeContext, direction: str) -> list[Term]:
    if time_context.proposed is None:
        return [Cue.UNANCHORED]
    minute_of_day = time_context.proposed.hour * 60 + time_context.proposed.minute
    if direction == "same":
        return [TimeRange(minute_of_day, minute_of_day)]
    return [TimeRange(first=minute_of_day + 1) if direction == "later" else TimeRange(last=minute_of_day - 1)]


def _parse_same_time_next_week(time_context: TimeContext) -> list[Term]:
    weekday = [DayRange(weekdays=frozenset({time_context.proposed.weekday()}))] if time_context.proposed else []
    return [*_parse_relative_to_proposed(time_context, "same"), *weekday]


def _parse_time_from_now(time_context: TimeContext, number: str, unit: str) -> list[Term]:
    target_time = time_context.context.now.astimezone(UTC) + timedelta(minutes=_parse_duration_minutes(number, unit))
    target_time = target_time.astimezone(time_context.context.now.tzinfo)
    minute_of_day = target_time.hour * 60 + target_time.minute
    return [DayRange.from_date(target_time.date()), TimeRange(minute_of_day, min(minute_of_day + 30, LAST_MINUTE))]


_DURATION = f"<half( an?)?|{COUNT}> <hours? and a half|hours?|minutes>"
_BEFORE_HOUR = r"(?= (\d\d?([:.]\d\d)?|one|noon) )"
_A_BIT = "((a )?(little bit|little|bit|tad) |slightly )?"
_LATEST = (
    "as late (in the day )?as (possible|you (can|have)|i can)|(the )?later the better|(just |right )?before (you close"
    "|closing)|(?<!not )(?<!not the )(?<!my )(?<!our )(?<!one )(the |your )?(very )?"
    "(latest(?= (possible|available|slot|opening|appointment|time|one|you|on|tomorrow|[a-z]+day|[,.!?]) | $)"
    "|last(?= (possible|available|slot|opening|appointment (of|you|on|tomorrow|[a-z]+day)"
    "|thing (on|in|tomorrow|[a-z]+day)) ))"
    "( (possible|available))?( (slot|opening|appointment|time|one|thing))?( (of|in) the day)?"
    "( (that )?you (have|can)( got| do)?)?"
)

RULES: list[Rule] = [
    (r"(utc|gmt) <[+-]> <1[0-4]|0?\d>(:<[0-5]\d>)?", _parse_utc_offset),
    ("utc|gmt", lambda _: [Zone(UTC)]),
    *((f"({names})( standard| daylight)?( time)?", _build_zone_parser(zone)) for names, zone in _ZONES.items()),
    (f"in {_DURATION}( from now)?", _parse_time_from_now),
    (f"{_DURATION} from now", _parse_time_from_now),
    (f"{_DURATION} <before|after|past|(?<=minutes )to|(later|earlier) than>{_BEFORE_HOUR}", _parse_minute_offset),
    (f"(just|right|shortly|a (little )?bit|a little) before{_BEFORE_HOUR}", lambda _: [Offset("minutes", -60, -1)]),
    ("first thing(?= (after|in the afternoon|this afternoon) )", lambda _: [TimeRange()]),
    (_LATEST, lambda _: [TimeRange(), Cue.LATEST]),
    (f"{_DURATION} <later|earlier>", _shift_proposed_time),
    # "10 to 12" is a range, so minutes before the hour are parsed only where no hour could be meant.
    (
        f"(a )?<half|quarter|20 5|20|25|(5|10)(?= (past|after|minutes))>( minutes)? "
        f"<past|after|to|until|before|(?<=quarter )of> <{_HOUR}|noon>{_MERIDIEM}",
        _parse_minutes_from_hour,
    ),
    (rf"<\d\d?>[:.;h]<\d\d>{_MERIDIEM}( hours)?", lambda _, *clock: _parse_clock_time(*clock)),
    (rf"{_COMPACT_TIME}<\d\d?><[0-5][05]>{_MERIDIEM}( hours)?", lambda _, *clock: _parse_clock_time(*clock)),
    (rf"half <\d\d?>{_MERIDIEM}", lambda _, hour, meridiem: _parse_clock_time(hour, "30", meridiem)),
    ("(12 )?noon( (- )?ish)?|noonish", lambda _: [TimeRange(NOON, NOON)]),
    # A number after "for" may count people.
    (
        rf"(?<=for )<\d>(?! ([ap]m?|oclock|ish|in the|{_MINUTES}) ){_NOT_A_COUNT}",
        lambda _, hour: [*_parse_clock_time(hour, "", ""), Cue.UNKNOWN],
    ),
    (rf"<\d\d?|{_ONE}>( <{_MINUTES}>)?{_MERIDIEM}{_NOT_A_COUNT}", lambda _, *clock: _parse_clock_time(*clock)),
    *((names, _build_day_part_parser(*span)) for names, span in _DAY_PARTS.items()),
    ("(at )?(the )?same time(?= (, )?(but )?next week )", _parse_same_time_next_week),
    ("(at )?(the )?same time|that same time", lambda context: _parse_relative_to_proposed(context, "same")),
    # "I'll book later" postpones the booking.
    (
        "((?<=book )|(?<=book it )|(?<=do it )|(?<=schedule )|(?<=call )|(?<=call me )|(?<=you )|(?<=ok ))later"
        + CLAUSE_END,
        lambda _: [Cue.UNKNOWN],
    ),
    (
        f"{_A_BIT}later(?! than [^t])( than that)?( in the day| time)?|after that",
        lambda context: _parse_relative_to_proposed(context, "later"),
    ),
    (
        f"{_A_BIT}earlier(?! than [^t])( than that)?( in the day| time)?|before that",
        lambda context: _parse_relative_to_proposed(context, "earlier"),
    ),
    ("(not|nothing) too early", lambda _: [TimeRange(first=10 * 60)]),
    ("(not|nothing) too late", lambda _: [TimeRange(last=16 * 60)]),
    ("during (the day|business hours)|day ?time", lambda _: [TimeRange(FIRST_MORNING_HOUR * 60, 17 * 60 - 1)]),
    ("any time( of (the )?day)?|whenever|all day", lambda _: [TimeRange()]),
]
