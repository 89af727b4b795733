"""Webhook types and parsing helpers shared by all providers."""

import hmac
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from turnline.conversation.files import MAX_NAME_LENGTH, FileReference
from turnline.conversation.inputs import (
    CLOCK_SKEW_SECONDS,
    MAX_TEXT_LENGTH,
    Attachment,
    Channel,
    Content,
    Input,
    Route,
    Tap,
    Text,
)
from turnline.conversation.message_context import MAX_REFERRAL_FIELD_LENGTH, Referral
from turnline.definition.agent import Agent
from turnline.ids import compute_digest
from turnline.providers.routes import is_own_route, is_own_sender
from turnline.queue import Job
from turnline.runtime import Runtime

_MAX_ID_LENGTH = 500
_ANY_SENDER = "0"


@dataclass(frozen=True)
class Webhook:
    method: str
    path: str
    query: str
    headers: Mapping[str, str]
    """Header names are in lower case."""
    body: bytes
    suffix: str = ""
    """The part of the path after the agent id."""


@dataclass(frozen=True)
class WebhookResult:
    """The jobs to enqueue, and the HTTP response to return afterwards."""

    jobs: list[Job] = field(default_factory=list)
    response_body: str = ""
    content_type: str = "text/plain"


class WebhookRejectedError(Exception):
    status = 403


class MalformedWebhookError(WebhookRejectedError):
    status = 400


def require_match(actual: str, expected: Iterable[str], subject: str = "signature") -> None:
    if not any(hmac.compare_digest(actual.encode(errors="replace"), candidate.encode()) for candidate in expected):
        raise WebhookRejectedError(f"The {subject} is missing or wrong.")


def require_owned(runtime: Runtime, agent: Agent, route: Route) -> Route:
    """Return `route` if `agent` owns it. If the policy accepts any sender, a missing one gets a placeholder."""
    if not runtime.webhook_policy.requires_owned_sender:
        return route if route.sender else route.model_copy(update={"sender": _ANY_SENDER})
    if not is_own_route(agent, route):
        raise WebhookRejectedError(
            f"This is for a {route.channel} number or account that is not in the agent's agent.yaml."
        )
    return route


def find_owner(runtime: Runtime, url_agent: Agent, channel: Channel, provider: str, sender: str) -> Agent | None:
    """Return the stack's agent that owns `sender`, preferring `url_agent`, or None if the update is to be ignored.

    A Meta app or an RBM partner account posts the updates of all its senders to one URL. The caller must verify the
    signature with the owner's secret.
    """
    for agent in chain([url_agent], map(runtime.agents.load_agent, runtime.agents.ids)):
        if is_own_sender(agent, channel, provider, sender):
            return agent
    if not runtime.webhook_policy.requires_owned_sender or not sender:
        return url_agent
    runtime.telemetry.warning(
        "Ignored an update for a sender that is in no agent.yaml", provider=provider, sender=sender
    )
    return None


def parse_json_object(data: bytes, subject: str) -> dict[str, Any]:
    try:
        value = json.loads(data.decode(errors="replace"))
    except (ValueError, RecursionError):
        raise MalformedWebhookError(f"{subject} is not JSON.") from None
    if not isinstance(value, dict):
        raise MalformedWebhookError(f"{subject} is not a JSON object.")
    return value


def get_nested_value(value: Any, *path: str) -> Any:
    """Return the element of `value` at `path`, or None if any key is missing or its parent is not an object."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def get_nested_text(value: Any, *path: str) -> str:
    """Return the scalar at `path` as text, or "". Lone surrogates are replaced, because they cannot be stored."""
    nested = get_nested_value(value, *path)
    return str(nested).encode(errors="replace").decode() if isinstance(nested, str | int | float) else ""


def get_nested_list(value: Any, *path: str) -> list[Any]:
    return nested if isinstance(nested := get_nested_value(value, *path), list) else []


# The builders below truncate oversized values, since a rejected message would never be answered.


def build_text(text: str, *attachments: Attachment, answered_by_provider: bool = False) -> Text:
    return Text(text=text[:MAX_TEXT_LENGTH], attachments=attachments[:10], answered_by_provider=answered_by_provider)


def build_media_attachment(source: str, declared_type: str, name: str = "") -> Attachment:
    """`source` is the file's URL or media id. Without one, the attachment has no file to download."""
    file = FileReference(source=source[:2000], declared_type=declared_type[:200], name=name[:MAX_NAME_LENGTH])
    return Attachment(kind="media", detail=format_detail(declared_type, name), file=file if source else None)


def add_quoted_id(content: Text | Tap, quoted_id: str) -> Text | Tap:
    """Return `content` with the id of the message that it quotes. A tap names its question itself."""
    if quoted_id and isinstance(content, Text):
        return content.model_copy(update={"quoted_id": quoted_id[:_MAX_ID_LENGTH]})
    return content


def add_referral(content: Text | Tap, get_field: Callable[[str], str]) -> Text | Tap:
    """Return `content` with the ad that led to it, if any. `get_field` takes the name of a field of Referral."""
    fields = {name: get_field(name)[:MAX_REFERRAL_FIELD_LENGTH] for name in Referral.model_fields}
    if any(fields.values()) and isinstance(content, Text):
        return content.model_copy(update={"referral": Referral(**fields)})
    return content


def build_edit(text: str, edited_id: str) -> Text:
    return Text(text=text[:MAX_TEXT_LENGTH], edited_id=edited_id[:_MAX_ID_LENGTH])


def build_tap(payload: str, label: str) -> Tap | Text:
    return Tap(payload=payload[:2048], label=label[:200]) if payload else build_text(label)


def format_detail(*parts: str) -> str:
    return ", ".join(filter(None, parts))[:1000]


def compute_input_stamp(runtime: Runtime, sent_at: float | None) -> float:
    """Return `Input.stamp` for a message that the provider timestamped `sent_at`.

    Providers redeliver for days, and a delayed yes must not answer a question that was asked after it was sent.
    """
    if sent_at is None or not runtime.webhook_policy.trusts_provider_timestamps:
        return runtime.clock.get_timestamp()
    return min(runtime.clock.get_timestamp(), sent_at + CLOCK_SKEW_SECONDS)


def build_input(
    runtime: Runtime, agent: Agent, message_id: str, route: Route, content: Content, stamp: float | None = None
) -> Input:
    message_id = message_id if len(message_id) <= _MAX_ID_LENGTH else compute_digest(message_id)
    stamp = runtime.clock.get_timestamp() if stamp is None else stamp
    return Input(agent=agent.id, id=message_id, route=route, content=content, stamp=stamp)
