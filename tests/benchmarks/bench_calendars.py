"""The time of a turn that reads 1 or 50 calendars over 120 days. See docs/guides/external-calendars.md.

The calendars are canned responses from a child process, so that serving them is not counted as the turn's CPU time.
"""

import json
import sys
import time
from datetime import UTC, timedelta
from functools import cache
from http.server import BaseHTTPRequestHandler
from multiprocessing import Process
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.calendars import replace_scheduling
from support.conversations import reach_times
from support.google_accounts import generate_service_account
from support.mia import MIA, MONDAY
from support.radicale_server import build_object
from turnline.capabilities.scheduling.calendars import google
from turnline_infra.compiler import compile_agent
from turnline_infra.local.chat import Chat
from turnline_infra.local.loopback import LoopbackServer
from turnline_infra.local.stack import LocalStack

LATENCY_SECONDS = 0.1
EVENT_LENGTH = timedelta(minutes=45)
EVENT_STARTS = [
    MONDAY.astimezone(UTC) + timedelta(days=day, hours=hour)
    for day in range(120)
    if day % 7 < 5
    for hour in (1, 3, 5, 7)
]
WEEKLY_EVENT = "DTSTART;TZID=America/New_York:20260101T080000 DURATION:PT1H RRULE:FREQ=WEEKLY"


def _build_multistatus(path, properties):
    responses = (
        f"<response><href>{path}</href><propstat><prop>{each}</prop></propstat></response>" for each in properties
    )
    return f'<multistatus xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav">{"".join(responses)}</multistatus>'


@cache
def _build_response(method, path, body):
    if method == "PROPFIND":
        return _build_multistatus(path, ["<resourcetype><C:calendar/></resourcetype>"])
    if method == "REPORT":
        events = [f"DTSTART:{each:%Y%m%dT%H%M%SZ} DTEND:{each + EVENT_LENGTH:%Y%m%dT%H%M%SZ}" for each in EVENT_STARTS]
        texts = (build_object(f"{path}{index}", each) for index, each in enumerate([*events, *[WEEKLY_EVENT] * 3]))
        return _build_multistatus(path, (f"<C:calendar-data>{text}</C:calendar-data>" for text in texts))
    if path == "/token":
        return json.dumps({"access_token": "token", "expires_in": 3600})
    query = json.loads(body)
    starts = (each for each in EVENT_STARTS if query["timeMin"] <= each.isoformat() < query["timeMax"])
    busy = [{"start": each.isoformat(), "end": (each + EVENT_LENGTH).isoformat()} for each in starts]
    return json.dumps({"calendars": {item["id"]: {"busy": busy} for item in query["items"]}})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_method(self):
        data = _build_response(self.command, self.path, self.rfile.read(int(self.headers["content-length"]))).encode()
        time.sleep(LATENCY_SECONDS)
        self.send_response(200)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_PROPFIND = do_REPORT = do_POST = handle_method

    def log_message(self, *_):
        pass


def _measure_call(function, *arguments):
    """Return the wall time and the CPU time of the call, in milliseconds."""
    wall_start, cpu_start = time.perf_counter(), time.process_time()
    function(*arguments)
    return round((time.perf_counter() - wall_start) * 1000), round((time.process_time() - cpu_start) * 1000)


def _measure_calendars(compiled, calendars, key_file_text):
    representatives = [
        {"name": f"Stylist {index}", "hours": {"Monday to Friday": "9:00-18:00"}, "calendar": calendar}
        for index, calendar in enumerate(calendars)
    ]
    source = replace_scheduling(compiled, open_ahead="120 days", representatives=representatives)
    with LocalStack(source, now=MONDAY) as stack:
        stack.set_secret("integrations/calendar", key_file_text)
        chat = Chat(stack)
        first = _measure_call(reach_times, chat)
        samples = [_measure_call(chat.say, text) for text in ("Thursday at 9am", "Friday at 9am") * 4]
        return {
            "first": first,
            "median": [median(each) for each in zip(*samples, strict=True)],
            "yes": _measure_call(chat.say, "yes"),
        }


def start_calendar_server():
    """Serve the canned calendars from a child process until this one exits, and return the URL."""
    server = LoopbackServer(_Handler)
    Process(target=server.serve_forever, daemon=True).start()
    return server.url


def main():
    url = start_calendar_server()
    google.API_URL, google.TOKEN_URL = f"{url}/", f"{url}/token"
    compiled, (_, key_file_text) = compile_agent(MIA), generate_service_account()
    systems = {
        "none": lambda index: None,
        "google": lambda index: {"google": f"{index}@example.com", "secret": "calendar"},
        "caldav": lambda index: {"caldav": f"{url}/{index}/", "username": "user", "secret": "calendar"},
    }
    figures = {
        f"{name} {count}": _measure_calendars(compiled, map(build_calendar, range(count)), key_file_text)
        for count in (1, 50)
        for name, build_calendar in systems.items()
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
