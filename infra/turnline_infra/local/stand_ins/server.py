"""One HTTP server for all fake providers, with fault injection."""

import json
import threading
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from turnline.clock import Clock
from turnline.providers.registry import PROVIDERS
from turnline_infra.local.loopback import LoopbackServer
from turnline_infra.local.stand_ins import rbm, twilio, twilio_content, twilio_numbers, whatsapp
from turnline_infra.local.stand_ins.calls import (
    ProviderRequest,
    ProviderResponse,
    Received,
    RequestRejectedError,
    get_stand_in,
)
from turnline_infra.local.stand_ins.files import FileHosts
from turnline_infra.local.stand_ins.indicators import Indicator, parse_indicator


@dataclass(frozen=True)
class _Fault:
    answer: ProviderResponse | None
    taken: bool


def _parse_request(url: str, authorization: str, body: bytes = b"") -> ProviderRequest:
    target = urlsplit(url)
    return ProviderRequest(unquote(target.path), dict(parse_qsl(target.query)), authorization, body)


class FakeProviders:
    def __init__(
        self,
        clock: Clock,
        previously_received: Iterable[Received] = (),
        on_received: Callable[[Received], object] = lambda message: None,
    ) -> None:
        """`on_received` is called with each accepted message before the response is sent."""
        self.clock = clock
        self.on_received = on_received
        self.received = list(previously_received)
        self.indicators: list[Indicator] = []
        """The typing and read indicators that were accepted."""
        self.indicator_faults: deque[ProviderResponse | None] = deque()
        """The responses to the next indicators. None closes the connection."""
        self.without_rcs: set[str] = set()
        """Numbers for which Google returns 404, and a Twilio Messaging Service falls back to SMS."""
        self.opted_out: set[str] = set()
        """Numbers for which Twilio and Meta reject sends."""
        self.blocked: list[Received] = []
        """The sends that were rejected because their number was in `opted_out`."""
        self.twilio_inbound = twilio.InboundMessages(self.clock)
        self.twilio_content = twilio_content.ContentApi()
        self.twilio_numbers = twilio_numbers.PhoneNumbers()
        self.whatsapp_account = whatsapp.Account()
        self.file_hosts = FileHosts()
        self._faults: dict[str, deque[_Fault]] = {name: deque() for name in PROVIDERS}
        self._references = {(message.provider, message.reference) for message in self.received}
        self._lock = threading.Lock()
        self._server: LoopbackServer | None = None
        self.url = ""
        """Set by `start`."""

    @property
    def sent(self) -> list[dict[str, str]]:
        return [{"provider": message.provider, "to": message.to, "text": message.text} for message in self.received]

    def start(self) -> None:
        self._server = LoopbackServer(type("Handler", (_Handler,), {"stand_ins": self}))
        self.url = self._server.url
        self._server.start()

    def stop(self) -> None:
        if self._server:
            self._server.stop()
            self._server = None

    def fail(
        self, provider: str, answer: ProviderResponse | None = None, *, times: int = 1, taken: bool = False
    ) -> None:
        """Respond to the next `times` sends with `answer`, or close the connection if it is None.

        If `taken` is True, the messages are delivered nevertheless.
        """
        self._faults[provider] += [_Fault(answer, taken)] * times

    def answer(self, url: str, authorization: str, body: bytes) -> ProviderResponse | None:
        """Return the response to a POST, or None to close the connection without one."""
        request = _parse_request(url, authorization, body)
        if twilio_content.PATH.fullmatch(request.path):
            return self.twilio_content.handle_request("POST", request)
        try:
            if parsed := parse_indicator(request):
                return self._accept_indicator(*parsed)
        except RequestRejectedError as rejection:
            return rejection.response
        except (LookupError, TypeError, ValueError):
            return ProviderResponse(400)
        for stand_in in map(get_stand_in, PROVIDERS):
            if stand_in.path.fullmatch(request.path):
                try:
                    message, response = stand_in.parse_send(request)
                    message = self.twilio_content.render_message(message, has_rcs=message.to not in self.without_rcs)
                    return self._deliver_message(message, response)
                except RequestRejectedError as rejection:
                    return rejection.response
                except (LookupError, TypeError, ValueError):
                    return stand_in.invalid_response
        return rbm.TOKEN if request.path == rbm.TOKEN_PATH else ProviderResponse(404)

    def _accept_indicator(self, indicator: Indicator, success_response: ProviderResponse) -> ProviderResponse | None:
        with self._lock:
            if self.indicator_faults:
                return self.indicator_faults.popleft()
            self.indicators.append(indicator)
            if indicator.event_id:
                self._references.add((indicator.provider, indicator.event_id))
            return success_response

    def _deliver_message(self, message: Received, success_response: ProviderResponse) -> ProviderResponse | None:
        with self._lock:
            faults = self._faults[message.provider]
            fault = faults.popleft() if faults else None
            if fault and not fault.taken:
                return fault.answer
            if not (rejection := self._find_rejection(message)):
                self.received.append(message)
                self.on_received(message)
                self._references.add((message.provider, message.reference))
            return fault.answer if fault else rejection or success_response

    def _find_rejection(self, message: Received) -> ProviderResponse | None:
        stand_in = get_stand_in(message.provider)
        if stand_in.duplicate_response and (message.provider, message.reference) in self._references:
            return stand_in.duplicate_response
        if stand_in.no_rcs_response and message.to in self.without_rcs:
            return stand_in.no_rcs_response
        if stand_in.opted_out_response and message.to in self.opted_out:
            self.blocked.append(message)
            return stand_in.opted_out_response
        return None


class _Handler(BaseHTTPRequestHandler):
    stand_ins: FakeProviders
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 60

    def do_GET(self) -> None:
        if self.stand_ins.file_hosts.handle_request(self):
            return
        request = _parse_request(self.path, self.headers.get("authorization", ""))
        if message_path := twilio.MESSAGE_PATH.fullmatch(request.path):
            self._write_response(self.stand_ins.twilio_inbound.get_message(message_path[1]))
        elif twilio_numbers.PATH.fullmatch(request.path):
            self._write_response(self.stand_ins.twilio_numbers.list_numbers(request))
        elif twilio_content.PATH.fullmatch(request.path):
            self._write_response(self.stand_ins.twilio_content.handle_request(self.command, request))
        else:
            self._write_response(self.stand_ins.whatsapp_account.get_node(request))

    def do_DELETE(self) -> None:
        if self.stand_ins.file_hosts.handle_request(self):
            return
        request = _parse_request(self.path, self.headers.get("authorization", ""))
        self._write_response(self.stand_ins.twilio_content.handle_request(self.command, request))

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if not (response := self.stand_ins.answer(self.path, self.headers.get("authorization", ""), body)):
            self.close_connection = True
            return
        self._write_response(response)

    def _write_response(self, response: ProviderResponse) -> None:
        data = json.dumps(response.body).encode()
        self.send_response(response.status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, because paths contain phone numbers."""
