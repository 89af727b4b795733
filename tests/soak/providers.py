"""Serves the runtime's HTTP requests from the fake providers, and simulates delivery and status reports."""

import io
import json
from contextlib import nullcontext
from functools import partial
from types import SimpleNamespace

from urllib3 import HTTPResponse

from soak.ledger import AcceptedSend
from support.providers import report_post
from turnline_infra.local.calls import Call
from turnline_infra.local.stand_ins import twilio

_DELIVERED_STATUSES = {
    "twilio": ("sent", "delivered"),
    "whatsapp": ("sent", "delivered", "read"),
    "rbm": ("DELIVERED", "READ"),
}
_FAILURE_STATUSES = {
    "twilio": [("undelivered", 30003), ("failed", 30001)],
    "whatsapp": [("failed", 131026), ("failed", 130429)],
    "rbm": [("TTL_EXPIRATION_REVOKED", ""), ("TTL_EXPIRATION_REVOKE_FAILED", "")],
}


class ProviderNetwork:
    """Replaces the runtime's HttpClient, which would open a socket."""

    def __init__(self, environment):
        self._environment, self._rng, self._fake_providers = environment, environment.rng, environment.stack.providers
        self.phones = {}
        """Simulated people, by phone number."""

    def request(self, method, host, target, headers, body, timeout):
        provider = "twilio" if "twilio" in host else "whatsapp" if "fb" in host or "facebook" in host else "rbm"
        call = Call("provider", provider, (method, target, body))
        handle_request = partial(self._handle_request, method, host, target, headers, body)
        status, content, *response_headers = self._environment.stack.aws.calls.dispatch_call(call, handle_request)
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        return HTTPResponse(io.BytesIO(content), dict(*response_headers), status, preload_content=False)

    def open_stream(self, host, target, headers, timeout):
        return nullcontext(self.request("GET", host, target, headers, b"", timeout))

    def _handle_request(self, method, host, target, headers, body):
        if method == "POST":
            received_count = len(self._fake_providers.received)
            response = self._fake_providers.answer(target, headers["authorization"], body)
            for message in self._fake_providers.received[received_count:]:
                self._deliver_message(message)
            while self._fake_providers.blocked:
                self._environment.ledger.record_rejection(self._fake_providers.blocked.pop())
        elif message_path := twilio.MESSAGE_PATH.fullmatch(target):
            response = self._fake_providers.twilio_inbound.get_message(message_path[1])
        else:
            return self._handle_file_request(method, target, {"host": host} | dict(headers))
        return response.status, response.body

    def _handle_file_request(self, method, target, headers):
        statuses, response_headers = [], {}
        handler = SimpleNamespace(
            command=method,
            path=target,
            headers={name.lower(): value for name, value in headers.items()},
            send_response=statuses.append,
            send_header=response_headers.__setitem__,
            end_headers=lambda: None,
            wfile=io.BytesIO(),
        )
        assert self._fake_providers.file_hosts.handle_request(handler), target
        return statuses[0], handler.wfile.getvalue(), response_headers

    def _deliver_message(self, message):
        environment, provider = self._environment, message.provider
        event_indexes = environment.ledger.next_event_index(), environment.faults.running[-1].since
        accepted = AcceptedSend(provider, message.to, message.text, message.reference, *event_indexes)
        accepted.payloads, accepted.seconds = tuple(message.choices), environment.time.seconds
        environment.ledger.accepted_sends.append(accepted)
        if environment.faults.should_inject("not delivered", 0.03):
            status, code = self._rng.choice(_FAILURE_STATUSES[provider])
            on_acknowledged = partial(environment.call_when_queues_advance, partial(self._record_failure, accepted))
            self._schedule_report(message, status, code, 300 if provider == "rbm" else 2, on_acknowledged)
            accepted.arrived = status == "TTL_EXPIRATION_REVOKE_FAILED" and self._rng.random() < 0.5
        else:
            accepted.arrived = True
            for status in _DELIVERED_STATUSES[provider]:
                if self._rng.random() < 0.4:  # The rest are never reported.
                    self._schedule_report(message, status, "", self._rng.choice((0, 1, 3, 20, 700)))
        if accepted.arrived:
            self.phones[message.to].receive_message(message.text, message.choices)

    def _record_failure(self, accepted):
        accepted.failure_index = min(accepted.failure_index, self._environment.ledger.next_event_index())

    def _schedule_report(self, message, status, code, delay, on_acknowledged=None):
        environment = self._environment
        post = report_post(environment.stack, message, status, code, environment.agent.id)
        environment.send_with_retries(
            lambda: post.to(environment.stack, drain=False).status, delay=delay, on_acknowledged=on_acknowledged
        )
