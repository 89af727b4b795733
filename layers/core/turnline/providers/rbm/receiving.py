"""Google's webhooks: the handshake, or one message or event in a Pub/Sub envelope."""

import base64
import hmac
from datetime import datetime
from typing import Any

from turnline.channels.addresses import normalise_provider_number
from turnline.channels.rendering.rcs import LINK_POSTBACK
from turnline.conversation.inputs import Attachment, ConsentSignal, Content, Route
from turnline.conversation.send_results import Outcome, OutcomeKind
from turnline.definition.agent import Agent
from turnline.providers.credentials import read_credentials
from turnline.providers.inbound import (
    MalformedWebhookError,
    Webhook,
    WebhookResult,
    build_input,
    build_media_attachment,
    build_tap,
    build_text,
    compute_input_stamp,
    find_owner,
    format_detail,
    get_nested_text,
    parse_json_object,
    require_match,
    require_owned,
)
from turnline.providers.rbm.secret import RbmSecret
from turnline.providers.references import is_reference
from turnline.queue import Job, StatusReportJob
from turnline.runtime import Runtime

_REPORTS: dict[str, tuple[OutcomeKind, str | None]] = {
    "DELIVERED": ("delivered", None),
    "READ": ("read", None),
    "TTL_EXPIRATION_REVOKED": ("no_rcs", "The phone did not take it by RCS in time."),
    "TTL_EXPIRATION_REVOKE_FAILED": ("overdue", "The phone did not take it by RCS in time. It may still arrive."),
}


def receive_webhook(runtime: Runtime, agent: Agent, webhook: Webhook) -> WebhookResult:
    token = read_credentials(runtime, agent.id, RbmSecret).client_token
    envelope = parse_json_object(webhook.body, "The body")
    if "clientToken" in envelope:
        require_match(get_nested_text(envelope, "clientToken"), [token], "client token")
        return WebhookResult(response_body=get_nested_text(envelope, "secret"))
    try:
        data = base64.b64decode(get_nested_text(envelope, "message", "data"))
    except ValueError:
        data = b""
    if not data:
        raise MalformedWebhookError("message.data is missing or is not base64.")
    # Only `data` is signed, so the rest of the envelope is untrusted.
    _verify_signature(runtime, agent, webhook, data)
    payload = parse_json_object(data, "message.data")
    if not (owner := find_owner(runtime, agent, "rcs", "rbm", get_nested_text(payload, "agentId"))):
        return WebhookResult()
    _verify_signature(runtime, owner, webhook, data)
    # Google's documented events have no `sendTime`.
    # `publishTime` is unsigned, but no stamp is later than its acceptance.
    send_time = get_nested_text(payload, "sendTime") or get_nested_text(envelope, "message", "publishTime")
    return WebhookResult(_build_jobs(runtime, owner, payload, _parse_timestamp(send_time)))


def _verify_signature(runtime: Runtime, agent: Agent, webhook: Webhook, data: bytes) -> None:
    token = read_credentials(runtime, agent.id, RbmSecret).client_token
    signature = base64.b64encode(hmac.digest(token.encode(), data, "sha512")).decode()
    require_match(webhook.headers.get("x-goog-signature", ""), [signature])


def _build_jobs(runtime: Runtime, agent: Agent, payload: dict[str, Any], sent_at: float | None) -> list[Job]:
    event, message_id = get_nested_text(payload, "eventType"), get_nested_text(payload, "messageId")
    if event in _REPORTS:
        kind, error = _REPORTS[event]
        outcome = Outcome(kind=kind, error=error)
        return (
            [StatusReportJob(agent=agent.id, reference=message_id, outcome=outcome)] if is_reference(message_id) else []
        )
    if not (content := _parse_content(event, payload)):
        return []
    number = get_nested_text(payload, "senderPhoneNumber")
    if not (address := normalise_provider_number(number)):
        raise MalformedWebhookError("senderPhoneNumber is missing or is not a number.")
    event_id = get_nested_text(payload, "eventId")
    if not (source_id := (event_id or message_id) if event else (message_id or event_id)):
        raise MalformedWebhookError("There is neither a messageId nor an eventId.")
    recipient = "" if address == number else number
    sender = get_nested_text(payload, "agentId")
    route = Route(channel="rcs", provider="rbm", address=address, recipient=recipient, sender=sender)
    route = require_owned(runtime, agent, route)
    # The menu action also sends a keyword message. The event prefix keeps it from being deduplicated.
    input_id = f"{event}:{source_id}" if event else source_id
    return [build_input(runtime, agent, input_id, route, content, compute_input_stamp(runtime, sent_at))]


def _parse_timestamp(text: str) -> float | None:
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        return None


def _parse_content(event: str, payload: dict[str, Any]) -> Content | None:
    if event == "UNSUBSCRIBE":
        return ConsentSignal(granted=False, how="Unsubscribed in the messaging app", confirm=True)
    if event == "SUBSCRIBE":
        return ConsentSignal(granted=True, how="Subscribed in the messaging app")
    if event:
        return None
    if response := payload.get("suggestionResponse"):
        postback = get_nested_text(response, "postbackData")
        return None if postback == LINK_POSTBACK else build_tap(postback, get_nested_text(response, "text"))
    if "text" in payload:
        return build_text(get_nested_text(payload, "text"))
    if "userFile" in payload:
        metadata = (
            get_nested_text(payload, "userFile", "payload", name) for name in ("fileUri", "mimeType", "fileName")
        )
        return build_text("", build_media_attachment(*metadata))
    if "location" in payload:
        coordinates = (get_nested_text(payload, "location", name) for name in ("latitude", "longitude"))
        return build_text("", Attachment(kind="location", detail=format_detail(*coordinates)))
    # A payload with no sender is a platform event, such as a launch. Rejecting it would block all the partner's agents.
    return build_text("", Attachment(kind="unknown")) if "senderPhoneNumber" in payload else None
