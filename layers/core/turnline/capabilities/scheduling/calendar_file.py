"""A booking as an iCalendar file. Anyone with the link can read it, so it contains no personal data."""

from datetime import UTC, datetime, timedelta

from turnline.conversation.bookings import Booking
from turnline.definition.agent import Agent
from turnline.language.pack import get_language_pack


def build_calendar_file(agent: Agent, booking: Booking, now: datetime, *, cancelled: bool) -> bytes:
    import icalendar

    event = icalendar.Event()
    event.add("uid", f"{booking.link}@turnline")
    event.add("dtstamp", now.astimezone(UTC))
    event.add("dtstart", booking.start.astimezone(UTC))
    event.add("dtend", booking.start.astimezone(UTC) + timedelta(minutes=booking.minutes))
    description = get_language_pack(agent.locale).describe_booking("", booking.representative, None, None)
    event.add("summary", f"{agent.business}, {description}")
    event.add("status", "CANCELLED" if cancelled else "CONFIRMED")
    if location := agent.get_location(booking.location):
        event.add("location", location.address)
    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Turnline//EN")
    calendar.add("version", "2.0")
    calendar.add_component(event)
    data: bytes = calendar.to_ical()
    return data
