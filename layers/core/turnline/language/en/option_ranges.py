"""Matches a number or a time of day to the option whose label gives a range that contains it."""

import re
from collections.abc import Mapping

_NUMBER = r"(\d+)(?::(\d\d))? ?([ap])?m?"
_RANGE = re.compile(rf"{_NUMBER} ?(?:(?:-|–|to) ?{_NUMBER}|(\+| or more))")
_MENTION = re.compile(rf"(?:\b(after|past|from|before|by|until|till?|under|over) )?(?<![\w:]){_NUMBER}\b")
_TIME_OF_DAY = re.compile(r"\d ?[ap]m\b|\d:\d\d|morning|afternoon|evening|midday")
_EARLIEST_MORNING_HOUR = 7
_OFFSETS = dict.fromkeys(("after", "past", "over"), 0.01) | dict.fromkeys(
    ("before", "by", "until", "till", "til", "under"), -0.01
)


def match_range(text: str, values_by_name: Mapping[str, str]) -> set[str]:
    """Return the values whose names have a range that contains the first number in `text`: "4-7" for "after 4"."""
    if not (mention := _MENTION.search(text.lower().replace("ish", "").replace("afternoon", "").replace("noon", "12"))):
        return set()
    is_clock = any(_TIME_OF_DAY.search(name.lower()) for name in values_by_name)
    number = _convert_number(*mention.groups()[1:], is_clock=is_clock) + _OFFSETS.get(mention[1], 0)
    values = set()
    for name, value in values_by_name.items():
        if bounds := _RANGE.search(name.lower()):
            start = _convert_number(*bounds.groups()[:3], is_clock=is_clock)
            end = float("inf") if bounds[7] else _convert_number(*bounds.groups()[3:6], is_clock=is_clock)
            if is_clock and end <= start:
                end += 12
            if start <= number < end or (number == end and not is_clock):
                values.add(value)
    return values


def _convert_number(whole: str, minutes: str | None, meridiem: str | None, *, is_clock: bool) -> float:
    number = float(whole[:9]) + int(minutes or 0) / 60
    is_afternoon = number < 12 and (meridiem == "p" or (not meridiem and number < _EARLIEST_MORNING_HOUR))
    return number + 12 if is_clock and is_afternoon else number
