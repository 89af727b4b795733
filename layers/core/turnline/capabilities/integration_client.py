"""Calls to user-defined integrations, with one retry for writes."""

import json
from dataclasses import replace

from turnline.definition.capabilities import Endpoint
from turnline.errors import IntegrationUnavailableError
from turnline.integration_protocol import Request, Response
from turnline.runtime import Runtime


def call_integration(runtime: Runtime, name: str, endpoint: Endpoint, request: Request) -> Response:
    """Send `request`, or raise IntegrationUnavailableError. A request with an idempotency key is retried once."""
    try:
        return _send_request(runtime, name, endpoint, request)
    except IntegrationUnavailableError as first:
        if not request.key:
            raise
        try:
            return _send_request(runtime, name, endpoint, request)
        except IntegrationUnavailableError as second:
            raise IntegrationUnavailableError(
                str(second), may_have_acted=first.may_have_acted or second.may_have_acted
            ) from None


def _send_request(runtime: Runtime, name: str, endpoint: Endpoint, request: Request) -> Response:
    """Send `request` once. JSON can contain lone surrogates, which cannot be stored or sent, so each becomes "?"."""
    response = runtime.integrations.send(name, endpoint, request)
    try:
        json.dumps(response.body, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        return replace(response, body=json.loads(error.object.encode(errors="replace")))
    return response
