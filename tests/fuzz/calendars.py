"""Fuzz targets for calendar servers' responses. Each client method must return a result or raise CalendarError."""

import json
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch
from xml.sax.saxutils import escape

import icalendar  # noqa: F401  Imported here, so that no input's time includes it.
import recurring_ical_events  # noqa: F401
from urllib3 import HTTPResponse

from fuzz.files import build_file_target
from support.mia import MONDAY
from support.radicale_server import build_object
from turnline.calendar_protocol import BusyQuery, CalendarError, CalendarEvent
from turnline.capabilities.scheduling.calendars import caldav, google
from turnline.definition.capabilities import Calendar

_START = int(MONDAY.timestamp())
_WINDOW = _START, _START + 14 * 24 * 3600
_EVENT = CalendarEvent("e" * 32, (_START + 3600, _START + 7200), "Trim")
_CALDAV_CALENDAR = Calendar(caldav="https://dav.example/", name="Work", username="sam", secret="password")
_TIME_ZONE = (
    "BEGIN:VTIMEZONE\r\nTZID:Office\r\nBEGIN:STANDARD\r\nDTSTART:19701101T020000\r\nTZOFFSETFROM:-0400\r\n"
    "TZOFFSETTO:-0500\r\nRRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=1SU\r\nEND:STANDARD\r\nEND:VTIMEZONE\r\nBEGIN:VEVENT"
)
_ICALENDAR_SEEDS = (
    build_object(_EVENT.id, "DTSTART:20270105T140000Z DTEND:20270105T150000Z SEQUENCE:1 STATUS:CONFIRMED"),
    build_object(_EVENT.id, "DTSTART;VALUE=DATE:20270106 DTEND;VALUE=DATE:20270108 TRANSP:TRANSPARENT"),
    build_object(
        _EVENT.id,
        "DTSTART;TZID=America/Chicago:20261207T090000 DURATION:PT1H RRULE:FREQ=WEEKLY;INTERVAL=1;BYDAY=MO,TU;COUNT=30 "
        "EXDATE;TZID=America/Chicago:20270105T090000 RDATE;VALUE=PERIOD:20270109T100000Z/PT2H",
        "RECURRENCE-ID;RANGE=THISANDFUTURE:20270111T150000Z DTSTART:20270111T170000Z DTEND:20270111T180000Z",
    ),
    build_object(
        _EVENT.id,
        "DTSTART;TZID=Office:20261105T090000 DTEND;TZID=Office:20261105T100000 "
        "RRULE:FREQ=MONTHLY;BYMONTHDAY=5;BYSETPOS=1;UNTIL=20280101T000000Z",
    ).replace("BEGIN:VEVENT", _TIME_ZONE),
)


def _build_multistatus(href, properties):
    return (
        '<?xml version="1.0" encoding="utf-8"?><multistatus xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav">'
        f"<response><href>{href}</href><propstat><prop>{properties}</prop><status>HTTP/1.1 200 OK</status></propstat>"
        "</response></multistatus>"
    ).encode()


def _build_report(text):
    return _build_multistatus("/sam/work/renamed.ics", f"<C:calendar-data>{escape(text)}</C:calendar-data>")


_PROPFIND_RESPONSE = _build_multistatus(
    "/sam/work/",
    "<resourcetype><collection/><C:calendar/></resourcetype><displayname>Work</displayname>"
    "<current-user-principal><href>/sam/</href></current-user-principal>"
    "<C:calendar-home-set><href>https://dav.example/sam/</href></C:calendar-home-set>"
    "<current-user-privilege-set><privilege><write/></privilege></current-user-privilege-set>"
    '<C:supported-calendar-component-set><C:comp name="VEVENT"/></C:supported-calendar-component-set>',
)


def _call_client_methods(client_type, calendar, respond):
    """Call each method of a client whose transport returns `respond(method, url)`, and opens no socket."""
    transport = SimpleNamespace(
        clock=SimpleNamespace(now=lambda: MONDAY),
        read_secret=lambda calendar: "secret",
        request=lambda method, url, body, headers: respond(method, url),
    )
    client, zone = client_type(transport), MONDAY.tzinfo
    for result in client.read_busy_periods([BusyQuery(calendar, zone), BusyQuery(calendar, zone, _EVENT)], _WINDOW):
        assert str(result).encode()  # An error's message is stored in a notification.
        assert isinstance(result, CalendarError) or all(type(start) is type(end) is int for start, end in result)
    for method, *arguments in (
        (client.read_event_period, _EVENT.id, zone),
        (client.write_event, _EVENT, zone),
        (client.delete_event, _EVENT.id),
        (client.check_write_access,),
    ):
        try:
            method(calendar, *arguments)
        except CalendarError as error:
            assert str(error).encode()


def _call_caldav_client(bodies):
    """`bodies` has the response bodies by method. "Location" is the target of a redirect from the server's root."""

    def respond(method, url):
        if "Location" in bodies and url == _CALDAV_CALENDAR.caldav:
            return HTTPResponse(status=301, headers={"Location": bodies["Location"].decode("latin-1")})
        if method == "PUT":
            return HTTPResponse(status=next(put_statuses, 204))
        is_renamed = url.endswith(f"{_EVENT.id}.ics") and "GET" not in bodies
        return HTTPResponse(bodies.get(method) or b" ", status=404 if is_renamed else 200)

    put_statuses = iter([412])
    _call_client_methods(caldav.Client, _CALDAV_CALENDAR, respond)


@contextmanager
def fuzz_icalendar():
    def run_input(data):
        report = _build_report(data.decode(errors="replace"))
        _call_caldav_client({"PROPFIND": _PROPFIND_RESPONSE, "REPORT": report, "GET": data})

    yield [text.encode() for text in _ICALENDAR_SEEDS], run_input


@contextmanager
def fuzz_caldav():
    bodies = {"PROPFIND": _PROPFIND_RESPONSE, "REPORT": _build_report(_ICALENDAR_SEEDS[0])}
    originals = {name.encode(): body for name, body in (bodies | {"Location": b"https://dav.example/dav/"}).items()}
    yield build_file_target(originals, lambda name, content: _call_caldav_client(bodies | {name: content}))


@contextmanager
def fuzz_google():
    """An input is the body of every response. The first line is their status."""

    def parse_response(status, content):
        calendar = Calendar(google="dana@example.com", secret="google")
        _call_client_methods(google.Client, calendar, lambda *_: HTTPResponse(content or b" ", status=int(status)))

    times = {"start": "2027-01-05T14:00:00Z", "end": "2027-01-05T15:00:00-05:00"}
    event = {"id": "a", "status": "confirmed", "start": {"dateTime": times["start"]}, "end": {"date": "2027-01-06"}}
    event |= {"transparency": "opaque", "attendees": [{"self": True, "responseStatus": "accepted"}]}
    calendars = {"dana@example.com": {"busy": [times], "errors": []}}
    error = {"error": {"errors": [{"reason": "rateLimitExceeded"}]}}
    bodies = {b"200": event | {"calendars": calendars, "items": [event], "accessRole": "writer"}}
    bodies |= {b"403": error, b"404": error}
    credentials = SimpleNamespace(valid=True, token="token", service_account_email="robot@example.com")
    with patch.object(google, "load_credentials", lambda text: credentials):
        yield build_file_target({status: json.dumps(body).encode() for status, body in bodies.items()}, parse_response)
