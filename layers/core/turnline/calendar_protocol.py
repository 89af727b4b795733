"""The interface between Scheduling and the system that hosts a representative's calendar."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol
from zoneinfo import ZoneInfo

from turnline.definition.capabilities import Calendar

Period = tuple[int, int]
"""A start and an exclusive end, in epoch seconds."""


class CalendarError(Exception):
    """A calendar could not be read or written. The message is shown to staff, and never contains a secret."""

    def __init__(self, message: str) -> None:
        # `message` may quote a server's JSON, which can contain a lone surrogate. That cannot be stored.
        super().__init__(message.encode(errors="replace").decode())


class CalendarNotFoundError(CalendarError):
    """The server reports that the calendar does not exist."""


class CalendarEvent(NamedTuple):
    id: str
    """32 hexadecimal digits, which is valid both as a Google event id and as an iCalendar UID."""
    period: Period
    title: str = ""
    description: str = ""


class BusyQuery(NamedTuple):
    calendar: Calendar
    zone: ZoneInfo
    """The zone of all-day events, and of events that name none."""
    ignored_event: CalendarEvent | None = None
    """The event of a booking that is being moved. Other events that overlap it remain busy."""


BusyTimeCache = dict[BusyQuery, tuple[Period, list[Period] | CalendarError]]
"""The window that one turn has read for each query, and the result."""


class CalendarClient(Protocol):
    """One calendar system. Every method is idempotent, and all but `read_busy_periods` raise CalendarError."""

    def read_busy_periods(self, queries: Sequence[BusyQuery], window: Period) -> list[list[Period] | CalendarError]:
        """Read all `queries` concurrently, and return each one's error or its periods that overlap `window`."""

    def read_event_period(self, calendar: Calendar, event_id: str, zone: ZoneInfo) -> Period | None:
        """Return the period of the event, or None if `calendar` is readable and the event is deleted or absent."""

    def write_event(self, calendar: Calendar, event: CalendarEvent, zone: ZoneInfo) -> None:
        """Create `event`, or update the period and title of the event that has its id."""

    def delete_event(self, calendar: Calendar, event_id: str) -> None: ...

    def check_write_access(self, calendar: Calendar) -> None:
        """Raise CalendarError unless the credentials may write to `calendar`. It writes nothing."""

    def resolve_calendar(self, calendar: Calendar) -> Calendar:
        """Return settings that address the collection that `calendar` refers to now, regardless of its name."""

    def get_calendar_key(self, calendar: Calendar) -> str:
        """Return a value that changes when `calendar` no longer refers to the same set of events."""


class CalendarClientFactory(Protocol):
    def get_client(self, calendar: Calendar) -> CalendarClient:
        """Return the client for `calendar`. Calendars of one system share a client."""
