"""Routes for what staff do in a conversation. Each enqueues a turn, ordered with the person's own messages."""

from http import HTTPStatus
from typing import Annotated

from aws_lambda_powertools.event_handler.exceptions import ServiceError
from pydantic import Field, StringConstraints

from turnline.base import FrozenModel
from turnline.channels.addresses import WITHHELD_CALLER
from turnline.console.routing import CONVERSATION_PATH, PathId, RequestRuntime, Routes, require_conversation
from turnline.conversation.inputs import Input, Route, StaffAction, StaffInput
from turnline.conversation.person import Consent, Person
from turnline.conversation.snapshot import WHATSAPP_WINDOW, Snapshot
from turnline.ids import compute_digest, generate_id
from turnline.policies.staff_templates import (
    build_staff_template,
    find_send_problem,
    find_template_problem,
    list_missing_fields,
)
from turnline.queue import enqueue_jobs
from turnline.runtime import Runtime
from turnline.store.audit import log_change
from turnline.store.transcripts import read_prelink_snapshot

routes = Routes()

RequestId = Annotated[str, Field(default_factory=generate_id, min_length=1, max_length=100)]
"""An idempotency key: requests with the same id run once."""


StaffText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1600)]
FieldText = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]


class StaffNote(FrozenModel):
    text: StaffText
    request_id: RequestId


class ClosingRequest(FrozenModel):
    request_id: RequestId
    seen_stamp: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """The `work_item.stamp` that was shown, or 0 for none. If it has since grown, the conversation stays open."""


class StaffReply(ClosingRequest):
    text: StaffText


class StaffTemplate(ClosingRequest):
    template: FieldText
    fields: dict[FieldText, FieldText] = Field(default_factory=dict, max_length=20)


class TemplateChoice(FrozenModel):
    id: str
    name: str
    text: str
    """In the person's language. Each of `fields` is still a placeholder."""
    fields: list[str]


class QueuedTurn(FrozenModel):
    turn: str
    """The id that the turn will have."""


@routes.post(f"{CONVERSATION_PATH}/take-over", summary="Silence the agent in this conversation", status_code=202)
def start_takeover(runtime: RequestRuntime, agent: PathId, anchor: PathId) -> QueuedTurn:
    content = StaffInput(action="take_over", staff=routes.member.name)
    return _enqueue_staff_action(runtime, *require_conversation(runtime, agent, anchor), content, generate_id())


@routes.post(
    f"{CONVERSATION_PATH}/reply", summary="Write to the person as staff, which also takes over", status_code=202
)
def send_reply(runtime: RequestRuntime, agent: PathId, anchor: PathId, message: StaffReply) -> QueuedTurn:
    person, snapshot = require_conversation(runtime, agent, anchor)
    if reason := check_reply_allowed(runtime, person, snapshot):
        raise ServiceError(HTTPStatus.CONFLICT, reason)
    content = _build_closing_input("reply", message, snapshot).model_copy(update={"text": message.text})
    return _enqueue_staff_action(runtime, person, snapshot, content, message.request_id)


@routes.post(f"{CONVERSATION_PATH}/template", summary="Reply with an approved WhatsApp template", status_code=202)
def send_template(runtime: RequestRuntime, agent: PathId, anchor: PathId, request: StaffTemplate) -> QueuedTurn:
    person, snapshot = require_conversation(runtime, agent, anchor)
    if not _is_on_whatsapp(snapshot):
        raise ServiceError(HTTPStatus.CONFLICT, "This conversation is not on WhatsApp. Write a reply instead.")
    definition = runtime.agents.load_agent(agent, person.language)
    reason = _check_recipient(person, snapshot)
    if reason := reason or find_send_problem(definition, person, request.template, request.fields):
        raise ServiceError(HTTPStatus.CONFLICT, reason)
    changes = {"template": request.template, "fields": request.fields}
    content = _build_closing_input("reply", request, snapshot).model_copy(update=changes)
    return _enqueue_staff_action(runtime, person, snapshot, content, request.request_id)


@routes.post(f"{CONVERSATION_PATH}/notes", summary="Leave a note that only staff see", status_code=202)
def add_note(runtime: RequestRuntime, agent: PathId, anchor: PathId, note: StaffNote) -> QueuedTurn:
    content = StaffInput(action="add_note", staff=routes.member.name, text=note.text)
    return _enqueue_staff_action(runtime, *require_conversation(runtime, agent, anchor), content, note.request_id)


@routes.post(
    f"{CONVERSATION_PATH}/done", summary="Close the conversation without a reply, and hand back", status_code=202
)
def mark_done(
    runtime: RequestRuntime, agent: PathId, anchor: PathId, request: ClosingRequest | None = None
) -> QueuedTurn:
    person, snapshot = require_conversation(runtime, agent, anchor)
    request = request or ClosingRequest(request_id=generate_id())
    if request.seen_stamp and not snapshot.open_work_item:
        raise ServiceError(HTTPStatus.CONFLICT, "This conversation has already been answered or marked done.")
    content = _build_closing_input("mark_done", request, snapshot)
    return _enqueue_staff_action(runtime, person, snapshot, content, request.request_id)


@routes.post(f"{CONVERSATION_PATH}/hand-back", summary="Give the conversation back to the agent", status_code=202)
def end_takeover(runtime: RequestRuntime, agent: PathId, anchor: PathId) -> QueuedTurn:
    content = StaffInput(action="hand_back", staff=routes.member.name)
    return _enqueue_staff_action(runtime, *require_conversation(runtime, agent, anchor), content, generate_id())


def list_template_choices(runtime: Runtime, person: Person, snapshot: Snapshot) -> list[TemplateChoice]:
    if _check_recipient(person, snapshot) or not _is_window_closed(runtime, snapshot):
        return []
    agent, choices = runtime.agents.load_agent(snapshot.agent, person.language), []
    for template in (each for each in agent.templates.values() if not find_template_problem(agent, person, each.id)):
        names = list_missing_fields(agent, person, template)
        message = build_staff_template(agent, person, template.id, {name: f"{{{name}}}" for name in names})
        choices.append(TemplateChoice(id=template.id, name=template.name, text=message.text, fields=names))
    return choices


def check_reply_allowed(runtime: Runtime, person: Person, snapshot: Snapshot) -> str | None:
    """Return the reason that a staff reply would be blocked, or None.

    This is an early check for the console. The turn's Policies make the final decision.
    """
    if reason := _check_recipient(person, snapshot):
        return reason
    if _is_window_closed(runtime, snapshot):
        return "WhatsApp allows a reply only within 24 hours of the person's last message."
    return None


def _check_recipient(person: Person, snapshot: Snapshot) -> str | None:
    if WITHHELD_CALLER in person.addresses:
        return "These callers withheld their numbers, so no reply can be sent."
    if person.consent is Consent.WITHDRAWN and not (snapshot.route and snapshot.route.channel == "web"):
        return "This person has opted out, so nothing can be sent until they opt back in."
    return None


def _is_on_whatsapp(snapshot: Snapshot) -> bool:
    return snapshot.route is not None and snapshot.route.channel == "whatsapp"


def _is_window_closed(runtime: Runtime, snapshot: Snapshot) -> bool:
    is_recent = snapshot.whatsapp_at and runtime.clock.now() - snapshot.whatsapp_at < WHATSAPP_WINDOW
    return _is_on_whatsapp(snapshot) and not is_recent


def _build_closing_input(action: StaffAction, request: ClosingRequest, snapshot: Snapshot) -> StaffInput:
    """A request with no `seen_stamp` is taken to have seen `snapshot`."""
    current_stamp = snapshot.work_item.stamp if snapshot.work_item else 0
    seen_stamp = current_stamp if request.seen_stamp is None else request.seen_stamp
    return StaffInput(action=action, staff=routes.member.name, seen_stamp=seen_stamp)


def _enqueue_staff_action(
    runtime: Runtime, person: Person, snapshot: Snapshot, content: StaffInput, request_id: str
) -> QueuedTurn:
    if (
        earlier := read_prelink_snapshot(runtime.store, person.id, snapshot.agent)
    ) and earlier.anchor == snapshot.anchor:
        raise ServiceError(HTTPStatus.CONFLICT, "This conversation has been joined to a later one. Use that.")
    received = Input(
        agent=snapshot.agent,
        id=f"staff:{compute_digest(content.staff, request_id)}",
        id_scope=snapshot.anchor,
        route=snapshot.route or Route(channel="web", provider="web", address=person.addresses[0]),
        content=content,
        stamp=runtime.clock.get_timestamp(),
        test=snapshot.test,
    )
    # Not `turn_id`, because the audit log outlives an erasure.
    log_change(
        runtime.store,
        content.staff,
        content.action,
        snapshot.agent,
        person.id,
        snapshot.anchor,
        idempotency_key=compute_digest(snapshot.anchor, received.id),
    )
    enqueue_jobs(runtime, [received])
    return QueuedTurn(turn=received.turn_id)
