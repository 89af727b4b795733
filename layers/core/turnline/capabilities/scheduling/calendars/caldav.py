"""CalDAV (RFC 4791) with a username and password: iCloud, Fastmail, Nextcloud and others."""

import re
from base64 import b64encode
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

from urllib3 import BaseHTTPResponse

from turnline.calendar_protocol import BusyQuery, CalendarError, CalendarEvent, CalendarNotFoundError, Period
from turnline.capabilities.scheduling.calendars.icalendar_events import Occurrence, build_event_text, list_occurrences
from turnline.capabilities.scheduling.calendars.transport import CalendarTransport, run_concurrently
from turnline.definition.capabilities import Calendar

_DAV, _CALDAV = "{DAV:}", "{urn:ietf:params:xml:ns:caldav}"
_NAMESPACES = 'xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav"'
_PROPFIND = (
    f"<propfind {_NAMESPACES}><prop><resourcetype/><displayname/><current-user-principal/><current-user-privilege-set/>"
    "<C:calendar-home-set/><C:supported-calendar-component-set/></prop></propfind>"
)
_CALENDAR_QUERY = (
    f"<C:calendar-query {_NAMESPACES}><prop><C:calendar-data/></prop><C:filter>"
    '<C:comp-filter name="VCALENDAR"><C:comp-filter name="VEVENT">'
    '<C:time-range start="{:%Y%m%dT%H%M%SZ}" end="{:%Y%m%dT%H%M%SZ}"/>'
    "</C:comp-filter></C:comp-filter></C:filter></C:calendar-query>"
)
_SECONDS_PER_DAY = 24 * 3600
_EVENT_SEARCH_SECONDS = 3 * 366 * _SECONDS_PER_DAY
_MAX_REDIRECTS = 3
_ABSENT_STATUSES = (404, 410)
_CONFLICT_STATUSES = (400, 403, 409, 412)
"""412 reports an existing resource. Servers report a UID that another resource has with any of the others."""


class _Resource(NamedTuple):
    url: str
    element: ElementTree.Element
    """Its `response` in a multistatus."""

    @property
    def name(self) -> str:
        return (self.element.findtext(f".//{_DAV}displayname") or "").strip()

    @property
    def is_event_calendar(self) -> bool:
        """False for a reminder list, which is also a calendar collection."""
        components = [each.get("name") for each in self.element.iter(f"{_CALDAV}comp")]
        is_calendar = self.element.find(f".//{_DAV}resourcetype/{_CALDAV}calendar") is not None
        return is_calendar and (not components or "VEVENT" in components)

    def find_url(self, property_name: str) -> str | None:
        href = self.element.findtext(f".//{property_name}/{_DAV}href")
        return _resolve_url(self.url, href.strip()) if href else None


class Client:
    def __init__(self, transport: CalendarTransport) -> None:
        self._transport = transport
        self._urls: dict[Calendar, str] = {}
        """The collection of each calendar that has been discovered. A failed request removes its entry."""

    def get_calendar_key(self, calendar: Calendar) -> str:
        return calendar.key

    def resolve_calendar(self, calendar: Calendar) -> Calendar:
        return calendar.model_copy(update={"caldav": self._get_url(calendar), "name": None})

    def read_busy_periods(self, queries: Sequence[BusyQuery], window: Period) -> list[list[Period] | CalendarError]:
        # The server may place all-day events in another zone, and whole days keep the expansion cache valid.
        first_day, last_day = window[0] // _SECONDS_PER_DAY - 1, window[1] // _SECONDS_PER_DAY + 2
        padded = first_day * _SECONDS_PER_DAY, last_day * _SECONDS_PER_DAY
        responses = run_concurrently(partial(self._query_calendar, query.calendar, padded) for query in queries)
        results: list[list[Period] | CalendarError] = []
        for query, response in zip(queries, responses, strict=True):  # Parsing is CPU-bound, so it has no timeout.
            try:
                results.append(
                    response if isinstance(response, CalendarError) else _parse_busy(response, query, padded)
                )
            except CalendarError as error:
                results.append(error)
        return results

    def read_event_period(self, calendar: Calendar, event_id: str, zone: ZoneInfo) -> Period | None:
        if not (found := self._find_event(calendar, event_id)):
            return None
        text = found[0].data.decode(errors="replace")
        occurrences = _parse_occurrences(text, event_id, self._get_search_window(), zone)
        return min((each.period for each in occurrences), default=None)

    def write_event(self, calendar: Calendar, event: CalendarEvent, zone: ZoneInfo) -> None:
        url, now = self._build_event_url(calendar, event.id), self._transport.clock.now()
        headers = {"Content-Type": "text/calendar; charset=utf-8"}
        text = build_event_text(event, now)
        created, _ = self._send_request(
            calendar, "PUT", url, text, headers | {"If-None-Match": "*"}, _CONFLICT_STATUSES
        )
        if created.status < 300:
            return
        if not (found := self._find_event(calendar, event.id)):
            raise _build_status_error(calendar, url, created.status)
        existing, url = found
        with suppress(ValueError):
            text = build_event_text(event, now, existing.data.decode())
        # If-Match never matches a weak ETag, which a proxy that compresses responses may return.
        etag = existing.headers.get("ETag", "")
        self._send_request(calendar, "PUT", url, text, headers | ({"If-Match": etag} if etag.startswith('"') else {}))

    def delete_event(self, calendar: Calendar, event_id: str) -> None:
        if found := self._find_event(calendar, event_id):
            self._send_request(calendar, "DELETE", found[1], allowed_statuses=_ABSENT_STATUSES)

    def check_write_access(self, calendar: Calendar) -> None:
        element = self._discover_calendar(calendar).element
        privileges = {each.tag for each in element.iterfind(f".//{_DAV}privilege/*")}
        if privileges and privileges.isdisjoint(f"{_DAV}{name}" for name in ("all", "write", "write-content", "bind")):
            raise CalendarError(f'"{calendar.username}" can read the calendar, but has no permission to write to it.')

    def _query_calendar(self, calendar: Calendar, window: Period) -> bytes:
        body = _CALENDAR_QUERY.format(*(datetime.fromtimestamp(each, UTC) for each in window))
        return self._send_request(calendar, "REPORT", self._get_url(calendar), body.encode(), {"Depth": "1"})[0].data

    def _find_event(self, calendar: Calendar, event_id: str) -> tuple[BaseHTTPResponse, str] | None:
        """Return the GET response and the URL of the event, which a calendar app may have given another file name."""
        found = self._send_request(
            calendar, "GET", self._build_event_url(calendar, event_id), allowed_statuses=_ABSENT_STATUSES
        )
        if found[0].status < 300:
            return found
        self._urls.pop(calendar, None)  # A missing or replaced collection also responds with 404.
        for href, text in _iter_objects(self._query_calendar(calendar, self._get_search_window())):
            if _has_uid(text, event_id):
                return self._send_request(calendar, "GET", _resolve_url(self._get_url(calendar), href))
        return None

    def _get_search_window(self) -> Period:
        now = int(self._transport.clock.now().timestamp())
        return now - _EVENT_SEARCH_SECONDS, now + _EVENT_SEARCH_SECONDS

    def _build_event_url(self, calendar: Calendar, event_id: str) -> str:
        return f"{self._get_url(calendar)}{event_id}.ics"

    def _get_url(self, calendar: Calendar) -> str:
        """Return the verified URL of the collection. A query on any other collection could return no events."""
        if not (url := self._urls.get(calendar)):
            url = self._urls[calendar] = self._discover_calendar(calendar).url.rstrip("/") + "/"
        return url

    def _discover_calendar(self, calendar: Calendar) -> _Resource:
        resource = self._list_resources(calendar, str(calendar.caldav), depth=0)[0]
        if resource.is_event_calendar and not calendar.name:
            return resource
        if principal_url := resource.find_url(f"{_DAV}current-user-principal"):
            resource = self._list_resources(calendar, principal_url, depth=0)[0]
        if not (home_url := resource.find_url(f"{_CALDAV}calendar-home-set")):
            raise CalendarError(f'{calendar.caldav} lists no calendars for "{calendar.username}". Check "caldav".')
        candidates = [each for each in self._list_resources(calendar, home_url, depth=1) if each.is_event_calendar]
        matches = [each for each in candidates if calendar.name and each.name.casefold() == calendar.name.casefold()]
        if len(matches) == 1:
            return matches[0]
        if matches:
            urls = ", ".join(each.url for each in matches)
            raise CalendarError(
                f'Several calendars are named "{calendar.name}". Remove "name", and set "caldav" to one of: {urls}.'
            )
        cause = (
            f'No calendar is named "{calendar.name}".' if calendar.name else '"caldav" is not the URL of one calendar.'
        )
        names = ", ".join(f'"{each.name}"' for each in candidates)
        raise CalendarError(f'{cause} Set "name" to one of: {names}.' if names else f"{cause} The account has none.")

    def _list_resources(self, calendar: Calendar, url: str, depth: int) -> list[_Resource]:
        response, url = self._send_request(calendar, "PROPFIND", url, _PROPFIND.encode(), {"Depth": str(depth)})
        resources = [
            _Resource(_resolve_url(url, (each.findtext(f"{_DAV}href") or "").strip()), each)
            for each in _parse_multistatus(response.data)
        ]
        if not resources:
            raise CalendarError(f'The server returned no properties for {url}. Check "caldav".')
        return resources

    def _send_request(
        self,
        calendar: Calendar,
        method: str,
        url: str,
        body: bytes = b"",
        headers: Mapping[str, str] | None = None,
        allowed_statuses: Container[int] = (),
    ) -> tuple[BaseHTTPResponse, str]:
        """Return the response and its URL after redirects. Raises CalendarError for an error status."""
        token = b64encode(f"{calendar.username}:{self._transport.read_secret(calendar)}".encode()).decode()
        headers = {
            "Authorization": f"Basic {token}",
            "Content-Type": "application/xml; charset=utf-8",
            **(headers or {}),
        }
        for _ in range(_MAX_REDIRECTS + 1):
            _require_same_server(str(calendar.caldav), url)
            response = self._transport.request(method, url, body, headers)
            if not (location := response.get_redirect_location()):
                break
            url = _resolve_url(url, location)
        if response.status < 300 or response.status in allowed_statuses:
            return response, url
        self._urls.pop(calendar, None)
        raise _build_status_error(calendar, url, response.status)


def _build_status_error(calendar: Calendar, url: str, status: int) -> CalendarError:
    error_type = CalendarNotFoundError if status in _ABSENT_STATUSES else CalendarError
    return error_type(f"{urlsplit(url).netloc} responded with status {status}.{_get_advice(calendar, status)}")


def _get_advice(calendar: Calendar, status: int) -> str:
    if status == 401:
        return f' Check "username" ({calendar.username}), and that the secret "{calendar.secret}" is its app password.'
    if status == 403:
        return f' Check "caldav", and that "{calendar.username}" may read and write the calendar.'
    return ' Check the URL in "caldav".' if status in (404, 405) else ""


def _resolve_url(base_url: str, reference: str) -> str:
    """Return the absolute URL of `reference`, which the server has sent. Raises CalendarError if it is malformed."""
    try:
        return urlsplit(urljoin(base_url, reference)).geturl()
    except ValueError:
        raise CalendarError(f"The server refers to {reference[:200]}, which is not a valid URL.") from None


def _require_same_server(configured_url: str, url: str) -> None:
    """The password is sent only to the configured origin. iCloud assigns each account a host under its domain."""
    origins = set()
    for parts in map(urlsplit, (configured_url, url)):
        host = parts.netloc.lower().removesuffix(":443")
        origins.add((parts.scheme, "icloud.com" if host.endswith(".icloud.com") else host))
    if len(origins) > 1:
        raise CalendarError(f'The server refers to {url}, on another host. If you trust it, set "caldav" to that URL.')


def _parse_multistatus(data: bytes) -> list[ElementTree.Element]:
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError):  # The last two are for an unsupported encoding.
        root = None
    if root is None or root.tag != f"{_DAV}multistatus":
        raise CalendarError('The response is not from a CalDAV server. Check the URL in "caldav".')
    return root.findall(f"{_DAV}response")


@lru_cache(maxsize=64)
def _parse_busy(data: bytes, query: BusyQuery, window: Period) -> list[Period]:
    """Return the busy periods in a REPORT response. It is cached, because most are unchanged since the last turn."""
    periods: list[Period] = []
    for href, text in _iter_objects(data):
        if not (query.ignored_event and _has_uid(text, query.ignored_event.id)):
            periods += [each.period for each in _parse_occurrences(text, href, window, query.zone) if each.is_busy]
    return periods


def _has_uid(text: str, uid: str) -> bool:
    return re.search(rf"^UID:{uid}\s*$", text, re.MULTILINE | re.IGNORECASE) is not None


def _iter_objects(data: bytes) -> Iterator[tuple[str, str]]:
    """Yield the href and the iCalendar text of each object in a REPORT response."""
    for element in _parse_multistatus(data):
        href = (element.findtext(f"{_DAV}href") or "").strip()
        text = next(filter(None, (each.text for each in element.iter(f"{_CALDAV}calendar-data"))), None)
        if not text:
            # iCloud lists the collection itself. With a status of its own, that entry reports a truncated result.
            if href.endswith("/") and element.find(f"{_DAV}status") is None:
                continue
            raise CalendarError(f"The server returned no event data for {href}.")
        yield href, text


def _parse_occurrences(text: str, name: str, window: Period, zone: ZoneInfo) -> tuple[Occurrence, ...]:
    try:
        return list_occurrences(text, window, zone)
    except ValueError:
        raise CalendarError(
            f"The event {name} is not valid iCalendar, or repeats too often. Delete or recreate it."
        ) from None
