"""Lambda handler for the conversation API, the web chat's script and page, and calendar files."""

import base64
import json

from turnline.conversation.projections import Projection
from turnline.conversation_api import dispatch, sessions, visitors
from turnline.conversation_api.errors import (
    ApiError,
    NotFoundError,
    RateLimitError,
    UnauthenticatedError,
    UnavailableError,
)
from turnline.conversation_api.intents import LinkRequest, RevokeSessions, StartSession, VisitorRequest, parse_request
from turnline.conversation_api.localization import load_localized_agent
from turnline.errors import Transient, WriteConflictError
from turnline.runtime import Runtime
from turnline.store.bookings import read_linked_booking
from turnline_functions import web_chat
from turnline_functions.entry import Event, create_handler

_COMMON_HEADERS = {"content-type": "application/json", "cache-control": "no-store", "x-content-type-options": "nosniff"}
# CORS allows any origin because no cookie is read. Routes that take an application key are excluded,
# since a browser must never hold one.
_CORS_PATHS = ("/v1/visitors", "/v1/conversation")
_PREFLIGHT_HEADERS = {
    "access-control-allow-methods": "POST",
    "access-control-allow-headers": "authorization, content-type",
    "access-control-max-age": "7200",
}


def handle_event(runtime: Runtime, event: Event) -> Event:
    """Serve `event`. The HTTP API has matched the route, so a router library would only lengthen the cold start."""
    method, path = event["routeKey"].split()
    try:
        response = _route_request(runtime, method, path, event)
    except ApiError as error:
        response = _build_error_response(error)
    except (Transient, WriteConflictError) as error:
        runtime.telemetry.warning("A call failed for now", route=path, cause=str(error))
        response = _build_error_response(
            UnavailableError("The conversation cannot be reached just now. Make the same call again.")
        )
    cors_headers = {"access-control-allow-origin": "*"} if path in _CORS_PATHS else {}
    return {"statusCode": 200, **response, "headers": _COMMON_HEADERS | cors_headers | response.get("headers", {})}


def _route_request(runtime: Runtime, method: str, path: str, event: Event) -> Event:
    match method, path:
        case "OPTIONS", _:
            return {"statusCode": 204, "headers": _PREFLIGHT_HEADERS}
        case "GET", "/chat/{proxy+}":
            return web_chat.serve_file(runtime, event["pathParameters"]["proxy"], event["headers"])
        case "GET", "/calendar/{file}":
            return _serve_calendar_file(runtime, event["pathParameters"]["file"])
    return {"body": _call_api(runtime, path, event).model_dump_json()}


def _call_api(runtime: Runtime, path: str, event: Event) -> Projection:
    scheme, _, secret = event["headers"].get("authorization", "").partition(" ")
    secret = secret.strip() if scheme.lower() == "bearer" else ""
    body = base64.b64decode(event["body"]) if event.get("isBase64Encoded") else event.get("body", "")
    match path:
        case "/v1/conversation":
            return dispatch.dispatch_intent(runtime, secret, body)
        case "/v1/sessions":
            return sessions.start_session(
                runtime, sessions.authenticate_application(runtime, secret), parse_request(StartSession, body)
            )
        case "/v1/sessions/revoke":
            sessions.authenticate_application(runtime, secret)
            return sessions.revoke_sessions(runtime, parse_request(RevokeSessions, body))
        case "/v1/visitors":
            source_ip = event["requestContext"]["http"]["sourceIp"]
            return visitors.start_visitor_session(
                runtime, parse_request(VisitorRequest, body), event["headers"].get("origin"), source_ip
            )
        case "/v1/links":
            from turnline.conversation_api import linking  # Imported lazily to shorten the cold start.

            return linking.link_account(
                runtime, sessions.authenticate_application(runtime, secret), parse_request(LinkRequest, body)
            )
    raise NotFoundError("There is nothing at this address.")


def _serve_calendar_file(runtime: Runtime, file_name: str) -> Event:
    from turnline.capabilities.scheduling.calendar_file import build_calendar_file

    stored = read_linked_booking(runtime.store, file_name.removesuffix(".ics")) if len(file_name) <= 100 else None
    if not stored or stored.booking.agent not in runtime.agents.ids:
        raise NotFoundError("There is no such booking.")
    agent = load_localized_agent(runtime, stored.booking.agent, stored.person_id)
    file = build_calendar_file(agent, stored.booking, runtime.clock.now(), cancelled=stored.cancelled)
    headers = {
        "content-type": "text/calendar; charset=utf-8",
        "content-disposition": "attachment; filename=booking.ics",
    }
    return {"body": file.decode(), "headers": headers}


def _build_error_response(error: ApiError) -> Event:
    headers = {"www-authenticate": "Bearer"} if isinstance(error, UnauthenticatedError) else {}
    if isinstance(error, RateLimitError):
        headers["retry-after"] = str(error.retry_after)
    body = json.dumps({"code": error.code, "message": str(error)})
    return {"statusCode": error.status, "body": body, "headers": headers}


handler = create_handler(handle_event)
