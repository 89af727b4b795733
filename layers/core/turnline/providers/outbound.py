"""Request types and HTTP helpers shared by all providers."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import urllib3
from urllib3.exceptions import ConnectTimeoutError, HTTPError

from turnline.conversation.inputs import Route
from turnline.conversation.outbox import Send
from turnline.conversation.send_results import Outcome
from turnline.runtime import Runtime

REQUEST_TIMEOUT_SECONDS = 8
_TIMEOUT = urllib3.Timeout(connect=2, total=REQUEST_TIMEOUT_SECONDS)


@dataclass(frozen=True)
class OutgoingMessage:
    agent: str
    send: Send
    turn: str
    path: str
    seconds_left: int | None
    """The time remaining in which the message may be delivered."""
    sms_fallback: Route | None
    """The route of the SMS that can replace an RCS message."""


@dataclass(frozen=True, repr=False)
class HttpRequest:
    host: str
    target: str
    headers: Mapping[str, str]
    body: bytes
    method: str = "POST"


class ProviderRequestError(Exception):
    """A request could not be sent, or received no response."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.error)
        self.outcome = outcome


def send_request(runtime: Runtime, request: HttpRequest) -> tuple[int, Any]:
    """Send `request` once, and return the status and JSON body. Raises ProviderRequestError without a response."""
    try:
        response = runtime.http.request(
            request.method, request.host, request.target, request.headers, request.body, _TIMEOUT
        )
    # urllib3's error messages include the URL, which can contain a phone number.
    except ConnectTimeoutError:  # Also a refused connection, a failed name lookup and a failed TLS handshake.
        raise ProviderRequestError(Outcome(kind="retry", error=f"{request.host} could not be reached.")) from None
    except HTTPError:
        raise ProviderRequestError(Outcome(kind="unknown", error=f"{request.host} gave no answer.")) from None
    try:
        return response.status, json.loads(response.data)
    except (ValueError, RecursionError):
        return response.status, None


def classify_status(provider: str, status: int, code: str = "") -> Outcome:
    """Return the outcome for HTTP `status`, for a response with no recognized error `code`."""
    error = f"{provider} answered with status {status}{f' and code {code}' if code else ''}."
    if status == 429:
        return Outcome(kind="retry", error=error)
    return Outcome(kind="unknown" if status >= 500 or status == 408 else "failed", error=error)
