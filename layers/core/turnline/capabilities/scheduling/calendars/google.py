"""Google Calendar, shared with a service account."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from functools import lru_cache, partial
from typing import Any, TypeVar
from urllib.parse import quote, urlencode
from zoneinfo import ZoneInfo

from google.auth.exceptions import GoogleAuthError
from google.auth.transport.urllib3 import Request
from google.oauth2.service_account import Credentials

from turnline.calendar_protocol import BusyQuery, CalendarError, CalendarEvent, Period
from turnline.capabilities.scheduling.calendars.transport import CalendarTransport, run_concurrently
from turnline.definition.capabilities import Calendar
from turnline.providers.rbm.secret import ServiceAccount

T = TypeVar("T")
_BusyResults = dict[BusyQuery, list[Period] | CalendarError]

API_URL = "https://www.googleapis.com/calendar/v3/"
TOKEN_URL = "https://oauth2.googleapis.com/token"
SCOPES = ("https://www.googleapis.com/auth/calendar.events", "https://www.googleapis.com/auth/calendar.freebusy")
_MAX_WINDOW_SECONDS = 62 * 24 * 3600
"""freeBusy is reported to reject a range of more than about three months."""
_FORMAT_ERRORS = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
"""What reading a response raises if it is not JSON of the expected structure."""
_SHARING_PERMISSION = '"Make changes to events"'


def load_credentials(key_file_text: str) -> Credentials:
    """Return the credentials in a service account's JSON key. Raises ValueError if it is not such a key."""
    info = ServiceAccount.model_validate_json(key_file_text).model_dump() | {"token_uri": TOKEN_URL}
    credentials: Credentials = Credentials.from_service_account_info(info, scopes=SCOPES)  # type: ignore[no-untyped-call]
    return credentials


class Client:
    def __init__(self, transport: CalendarTransport) -> None:
        self._transport = transport
        self._credentials: dict[str, Credentials] = {}
        """By the text of the key, so that a replaced secret takes effect."""
        self._token_lock = threading.Lock()

    def resolve_calendar(self, calendar: Calendar) -> Calendar:
        return calendar

    def get_calendar_key(self, calendar: Calendar) -> str:
        return calendar.key

    def read_busy_periods(self, queries: Sequence[BusyQuery], window: Period) -> list[list[Period] | CalendarError]:
        """freeBusy covers 50 calendars a request, but merges events, so an ignored event's period is listed too."""
        starts = range(*window, _MAX_WINDOW_SECONDS)
        requests: list[tuple[list[BusyQuery], Callable[[], _BusyResults]]] = []
        for secret in {query.calendar.secret for query in queries}:
            batch = [query for query in queries if query.calendar.secret == secret]
            parts = ((start, min(start + _MAX_WINDOW_SECONDS, window[1])) for start in starts)
            requests += [(batch, partial(self._query_free_busy, batch, part)) for part in parts]
        requests += [([query], partial(self._list_other_events, query)) for query in queries if query.ignored_event]

        merged: _BusyResults = {query: [] for query in queries}
        for (batch, _), results in zip(requests, run_concurrently(send for _, send in requests), strict=True):
            for query in batch:
                previous, result = merged[query], results if isinstance(results, CalendarError) else results[query]
                if isinstance(previous, list):
                    merged[query] = previous + result if isinstance(result, list) else result
        return [merged[query] for query in queries]

    def read_event_period(self, calendar: Calendar, event_id: str, zone: ZoneInfo) -> Period | None:
        def parse_event(event: Any) -> Period | None:
            return None if event.get("status") == "cancelled" else _parse_event_period(event, zone)

        try:
            return self._call_api(calendar, "GET", _build_events_path(calendar, event_id), parse=parse_event)
        except _StatusError as error:
            self._require_absent_event(calendar, error)
            return None

    def write_event(self, calendar: Calendar, event: CalendarEvent, zone: ZoneInfo) -> None:
        start, end = (_format_time(each, zone) for each in event.period)
        body = {"summary": event.title, "start": {"dateTime": start}, "end": {"dateTime": end}}
        # Google renders a description as HTML.
        description = event.description.replace("&", "&amp;").replace("<", "&lt;")
        try:
            self._call_api(
                calendar, "POST", _build_events_path(calendar), body | {"id": event.id, "description": description}
            )
        except _StatusError as error:
            if error.status != 409:
                raise
            # A deleted event keeps its id, and is restored by its status. A null date undoes an all-day event.
            times = {"start": {"dateTime": start, "date": None}, "end": {"dateTime": end, "date": None}}
            self._call_api(
                calendar, "PATCH", _build_events_path(calendar, event.id), body | times | {"status": "confirmed"}
            )

    def delete_event(self, calendar: Calendar, event_id: str) -> None:
        try:
            self._call_api(calendar, "DELETE", _build_events_path(calendar, event_id))
        except _StatusError as error:
            self._require_absent_event(calendar, error)

    def check_write_access(self, calendar: Calendar) -> None:
        path = f"{_build_events_path(calendar)}?maxResults=1"
        role = self._call_api(calendar, "GET", path, parse=lambda listing: listing["accessRole"])
        if role not in ("writerWithoutPrivateAccess", "writer", "owner"):
            raise CalendarError(f'The service account has the role "{role}". {self._describe_sharing(calendar)}')

    def _require_absent_event(self, calendar: Calendar, error: "_StatusError") -> None:
        """Raise unless `error` means that the event is gone. An unshared calendar also responds with 404."""
        if error.status not in (404, 410):
            raise error
        self.check_write_access(calendar)

    def _query_free_busy(self, queries: Sequence[BusyQuery], window: Period) -> _BusyResults:
        def parse_calendar(query: BusyQuery, entry: Any) -> list[Period] | CalendarError:
            if reasons := [error.get("reason") for error in entry.get("errors", ())]:
                advice = f" {self._describe_sharing(query.calendar)}" if "notFound" in reasons else ""
                return CalendarError(f'Google reported "{reasons[0]}" for {query.calendar.google}.{advice}')
            periods = [(_parse_time(each["start"]), _parse_time(each["end"])) for each in entry.get("busy", ())]
            return _subtract_period(periods, query.ignored_event.period) if query.ignored_event else periods

        def parse_response(response: Any) -> _BusyResults:
            entries = {calendar_id.casefold(): entry for calendar_id, entry in response["calendars"].items()}
            missing = {"errors": [{"reason": "notFound"}]}
            return {
                query: parse_calendar(query, entries.get(str(query.calendar.google).casefold(), missing))
                for query in queries
            }

        body = _build_time_range(window) | {"items": [{"id": query.calendar.google} for query in queries]}
        return self._call_api(queries[0].calendar, "POST", "freeBusy", body, parse_response)

    def _list_other_events(self, query: BusyQuery) -> _BusyResults:
        """Return the periods of the other busy events within `query.ignored_event`."""
        assert query.ignored_event
        ignored = query.ignored_event

        def parse_listing(listing: Any) -> _BusyResults:
            events = [event for event in listing.get("items", ()) if event["id"] != ignored.id and _is_busy(event)]
            # Google matched an all-day event in the calendar's own zone, and another page may hold more events.
            if listing.get("nextPageToken") or any("dateTime" not in event["start"] for event in events):
                return {query: [ignored.period]}
            return {query: [_parse_event_period(event, query.zone) for event in events]}

        parameters = urlencode(_build_time_range(ignored.period) | {"singleEvents": "true"})
        return self._call_api(
            query.calendar, "GET", f"{_build_events_path(query.calendar)}?{parameters}", None, parse_listing
        )

    def _call_api(
        self,
        calendar: Calendar,
        method: str,
        path: str,
        body: Mapping[str, Any] | None = None,
        parse: Callable[[Any], T] | None = None,
    ) -> T:
        """Return `parse` of the JSON response. A rejected access token is replaced once."""
        rejected_token = None
        for _ in range(2):
            token = self._get_access_token(calendar, rejected_token)
            headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
            response = self._transport.request(
                method, API_URL + path, json.dumps(body).encode() if body else b"", headers
            )
            if response.status != 401:
                break
            rejected_token = token
        if response.status >= 300:
            raise _StatusError(response.status, self._describe_failure(calendar, response.status, response.data))
        try:
            return parse(json.loads(response.data)) if parse else None  # type: ignore[return-value]
        except _FORMAT_ERRORS:
            raise CalendarError("Google's response is not in the documented format.") from None

    def _get_access_token(self, calendar: Calendar, rejected_token: str | None) -> str:
        with self._token_lock:
            credentials = self._get_credentials(calendar)
            try:
                if not credentials.valid or credentials.token == rejected_token:
                    credentials.refresh(Request(self._transport))  # type: ignore[no-untyped-call]
            except GoogleAuthError as error:
                message = f'Google issued no token for the key in the secret "{calendar.secret}"'
                raise CalendarError(f"{message}: {str(error.args[0])[:200]}") from None
            return str(credentials.token)

    def _get_credentials(self, calendar: Calendar) -> Credentials:
        key_file_text = self._transport.read_secret(calendar)
        if key_file_text not in self._credentials:
            try:
                self._credentials[key_file_text] = load_credentials(key_file_text)
            except ValueError:
                raise CalendarError(f'The secret "{calendar.secret}" is not a service account\'s JSON key.') from None
        return self._credentials[key_file_text]

    def _describe_failure(self, calendar: Calendar, status: int, data: bytes) -> str:
        if b"accessNotConfigured" in data:
            return "The Google Calendar API is not enabled in the service account's project. Enable it."
        try:
            reason = f" ({json.loads(data)['error']['errors'][0]['reason']})"
        except _FORMAT_ERRORS:
            reason = ""
        is_access_error = status == 404 or (status == 403 and "Limit" not in reason and "quota" not in reason)
        advice = f" {self._describe_sharing(calendar)}" if is_access_error else ""
        return f"Google responded with status {status}{reason}.{advice}"

    def _describe_sharing(self, calendar: Calendar) -> str:
        account = self._get_credentials(calendar).service_account_email
        return f'Check the id in "google", and share that calendar with {account} as {_SHARING_PERMISSION}.'


class _StatusError(CalendarError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def _build_events_path(calendar: Calendar, event_id: str = "") -> str:
    return f"calendars/{quote(str(calendar.google), safe='')}/events/{event_id}".rstrip("/")


def _build_time_range(period: Period) -> dict[str, Any]:
    return {"timeMin": _format_time(period[0], UTC), "timeMax": _format_time(period[1], UTC)}


def _format_time(timestamp: int, zone: tzinfo) -> str:
    return datetime.fromtimestamp(timestamp, zone).isoformat()


@lru_cache(maxsize=16_384)
def _parse_time(text: str) -> int:
    return int(datetime.fromisoformat(text).timestamp())


def _parse_event_period(event: Any, zone: ZoneInfo) -> Period:
    start, end = (
        datetime.fromisoformat(each.get("dateTime") or each["date"]) for each in (event["start"], event["end"])
    )
    return int(start.replace(tzinfo=start.tzinfo or zone).timestamp()), int(
        end.replace(tzinfo=end.tzinfo or zone).timestamp()
    )


def _is_busy(event: Any) -> bool:
    is_declined = any(
        each.get("self") and each.get("responseStatus") == "declined" for each in event.get("attendees", ())
    )
    return event.get("status") != "cancelled" and event.get("transparency") != "transparent" and not is_declined


def _subtract_period(periods: list[Period], removed: Period) -> list[Period]:
    parts = (part for start, end in periods for part in ((start, min(end, removed[0])), (max(start, removed[1]), end)))
    return [(start, end) for start, end in parts if start < end]
