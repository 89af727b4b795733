"""Fuzz targets for the console API and uploads. Each request must succeed, or get a 4xx response with a message."""

import base64
import json
from contextlib import contextmanager
from unittest.mock import patch

from fuzz.files import build_file_target
from support.console import Console, book
from support.documents import build_docx
from support.files import HTML, PDF, PNG, SVG, build_wav
from support.mia import ADA, MIA, MONDAY
from turnline.conversation.inputs import Input, Route, Text
from turnline.ids import generate_id
from turnline.store.file_types import EXTENSIONS, detect_allowed_type
from turnline.store.uploads import UploadRejectedError, attach_encoded_file
from turnline_infra.local.stack import LocalStack

_SLOT = {"start": "2027-01-06T10:00:00-05:00", "representative": "Dana"}
_RANGE = {"since": "2027-01-04T00:00:00-05:00", "until": "2027-01-08T00:00:00Z", "limit": 5}
_EXPECTED = {"expected": _SLOT | {"start": "2027-01-05T14:00:00-05:00"}}
_PERSON = {"phone": "(212) 555-0101", "name": "Ben Li", "language": "es", "consent": True, "birth_date": "2015-07-31"}
_WRITES = {
    "POST bookings": _SLOT | _PERSON | {"minutes": 30, "attendee": "Leo", "channel": "sms"},
    "POST {booking}/move": _SLOT | {"start": "2027-01-07T10:00:00-05:00", "notify": True},
    "POST {booking}/cancel": _EXPECTED,
    "PUT {booking}/no-show": _EXPECTED | {"missed": True},
    "POST blocks": _SLOT | {"end": "2027-01-06T11:00:00-05:00", "note": "Lunch", "allow_overlap": True},
    "POST {conversation}/notes": {"text": "Prefers mornings"},
}
_READS = {
    "GET people": {"q": "Ada Oka"},
    "GET conversations": {"q": "(212) 555-0100", "needs_human": False},
    "GET bookings": _RANGE | {"state": "booked"},
    "GET turns": _RANGE | {"playbook": "book", "outcome": "call booked"},
    "GET free-times": _RANGE | {"representative": "Dana", "minutes": 30},
    "GET blocks": {"since": _RANGE["since"]},
    "GET calendar": {"day": "2027-01-05", "days": 7},
    "GET calendar/busy": {"day": "2027-01-05", "days": 1},
}


@contextmanager
def _open_console_target(requests):
    """An input's first line is a route, and the rest is the JSON of its body or of its query parameters."""

    def send_request(route, content):
        method, path = route.format(**paths).split()
        if method == "GET":
            try:
                query = {name: str(value).encode(errors="surrogatepass") for name, value in json.loads(content).items()}
            except (ValueError, RecursionError, AttributeError):
                return
            response = console.call(method, path, **{name: query[name] for name in query.keys() & requests[route]})
        else:
            body = content.decode(errors="replace").replace("REQUEST", generate_id())
            response = console.call(method, path, body.encode())
        assert response.status in (200, 202, 400, 404, 409, 413, 422) and not stack.errors, (
            response.text,
            stack.errors,
        )
        assert response.json()

    with LocalStack(MIA, now=MONDAY) as stack, patch("turnline.store.audit.execute_write"):
        console, turn = Console(stack), book(stack, ADA)
        booking_id = console.items("bookings")[0]["booking"]["id"]
        paths = {
            "booking": f"people/{turn.person_id}/bookings/{booking_id}",
            "conversation": f"conversations/{turn.anchor}",
        }
        yield build_file_target(
            {name.encode(): json.dumps(each).encode() for name, each in requests.items()}, send_request
        )


def fuzz_console_writes():
    return _open_console_target({route: body | {"request_id": "REQUEST"} for route, body in _WRITES.items()})


def fuzz_console_reads():
    return _open_console_target(_READS)


@contextmanager
def fuzz_uploads():
    """An accepted file has an allowed type. An input is tried both as the content and as its base64 encoding."""

    def run_input(data):
        assert detect_allowed_type(data, "audio/mp4") in (None, *EXTENSIONS)
        for encoded in (base64.b64encode(data).decode(), data.decode(errors="replace")):
            try:
                attached, content = attach_encoded_file(received, data[-300:].decode(errors="replace"), encoded)
            except UploadRejectedError as error:
                assert str(error)
            else:
                assert content and attached.files[0].declared_type in EXTENSIONS

    route = Route(channel="sms", provider="twilio", address=ADA, sender="+12125550199")
    received = Input(agent="mia", id="1", route=route, content=Text(text=""), stamp=MONDAY.timestamp())
    brands = (b"heic", b"avif", b"mp42", b"3gp4", b"qt  ", b"mif1")
    seeds = [b"\0\0\0\x18ftyp" + brand + b"\0\0\0\0isomheic" for brand in brands]
    seeds += [PNG, PDF, HTML, SVG, build_wav()[:100], build_docx()[:7000], b"BEGIN:VCARD\r\n", b"\xff\xd8\xff\xe0"]
    seeds += [b"OggS\0\2", b"#!AMR\n" + bytes(8), b"\x1aE\xdf\xa3\x42\x82\x84webm", b"RIFF\0\0\0\0WEBPVP8 "]
    yield seeds, run_input
