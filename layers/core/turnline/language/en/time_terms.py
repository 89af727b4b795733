"""The terms of the time grammar: values, and the cues that connect them."""

from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from enum import Enum, auto
from typing import Literal, NamedTuple

from turnline.conversation.time_constraint import DayRange, TimeRange
from turnline.language.context import LanguageContext

NOON = 12 * 60


@dataclass(frozen=True, slots=True)
class DayPart:
    """A named part of the day, such as the morning."""

    first: int
    last: int


@dataclass(frozen=True, slots=True)
class Offset:
    """Shifts the next value by `first` to `last` of `unit`: "a week from", "an hour before"."""

    unit: Literal["days", "minutes"]
    first: int
    last: int


@dataclass(frozen=True, slots=True)
class Zone:
    zone: tzinfo


@dataclass(frozen=True, slots=True)
class Representative:
    name: str


class Cue(Enum):
    REQUEST = auto()
    """Starts a request: "how about"."""
    ACCEPTABLE = auto()
    """Ends a request: "works for me"."""
    NOT = auto()
    """Rejects what follows: "except"."""
    CANNOT = auto()
    """Rejects what follows, or else what came before: "I can't do"."""
    UNACCEPTABLE = auto()
    """Rejects what came before: "doesn't work"."""
    NO = auto()
    """Rejects our proposal. After a value, it makes the result ambiguous."""
    OR = auto()
    AND = auto()
    COMMA = auto()
    SENTENCE_END = auto()
    AFTER = auto()
    FROM = auto()
    BEFORE = auto()
    BY = auto()
    UNTIL = auto()
    TO = auto()
    DASH = auto()
    BETWEEN = auto()
    OR_LATER = auto()
    OR_EARLIER = auto()
    LATEST = auto()
    """Requests the last match of a day: "as late as possible"."""
    FILLER = auto()
    UNANCHORED = auto()
    """Relative to a proposed time, when there is none: "later"."""
    INVALID_DATE = auto()
    """A date that is not in the calendar: "February 30"."""
    UNPARSED_TIME = auto()
    """The message has a word about time that is part of no value."""
    UNKNOWN = auto()
    """A token that no rule matches."""


Value = DayRange | TimeRange | DayPart | Representative
Term = Value | Offset | Zone | Cue


class Phrase(NamedTuple):
    """The terms of the tokens from index `start` to index `end`."""

    terms: list[Term]
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class TimeContext:
    """The reference points for relative dates and times."""

    context: LanguageContext
    proposed: datetime | None = None

    @property
    def today(self) -> date:
        return self.context.now.date()
