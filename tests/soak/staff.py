"""Simulates staff at the console, and an external system that requests outreach on the event bus."""

import json

from soak.ledger import Erasure, InboundMessage, Pause
from support.outreach import invitation
from turnline.ids import compute_digest, generate_id
from turnline_infra.local.walker import TaskFailed

CHANNELS = {"twilio": "sms", "rbm": "rcs", "whatsapp": "whatsapp"}
_ERASURE_SETTLE_SECONDS = 3 * 3600
"""Longer than an outage and the redrive of its dead letters."""


def call_console(environment, method, path, body=None):
    headers = {"authorization": f"Bearer {environment.stack.console_token}", "content-type": "application/json"}
    content = "" if body is None else json.dumps(body)
    return environment.stack.http(method, f"/v1/agents/{environment.agent.id}/{path}", headers, content, drain=False)


def put_event(environment, detail_type, detail, posted=None):
    def send_request():
        try:
            environment.stack.put_event(detail_type, detail | {"agent": environment.agent.id}, drain=False)
        except TaskFailed:  # Lambda retries the event.
            return 500
        return 200

    environment.send_with_retries(send_request, posted, customer=detail["person"]["phone"])


def send_invitation(environment, person):
    if not (person.phone and (template := environment.profile.campaign_template)):
        return
    key, channel = generate_id(), CHANNELS[person.phone.provider]
    detail = invitation(person.number, name=person.name, key=key, channel=channel, campaign="Soak", template=template)
    turn = environment.ledger.compute_turn_id(person.number, compute_digest("outreach", key))
    put_event(environment, "Turnline Outreach", detail, InboundMessage("outreach", turn=turn))


def schedule_takeover(environment, person):
    """Schedule a takeover with one or two replies, which staff usually end, or only mark the conversation done."""
    rng, delay = environment.rng, 0
    actions = ("take-over", *["reply"] * rng.randint(1, 2), *rng.choice((["hand-back"], ["hand-back"], ["done"], [])))
    for action in actions if rng.random() < 0.8 else ["done"]:
        environment.time.call_later(
            delay, lambda action=action: send_staff_action(environment, person, person.device, action)
        )
        delay += rng.uniform(0, 40)


def send_staff_action(environment, person, device, action):
    if not (anchor := device.anchor):
        return
    request_id, posted = generate_id(), InboundMessage("staff", intent=action)
    body = {"request_id": request_id} if action in ("reply", "done") else {}
    body |= {"text": f"This is the desk, about {request_id[:8]}."} if action == "reply" else {}

    def send_request():
        response = call_console(environment, "POST", f"conversations/{anchor}/{action}", body)
        if response.status == 202:
            posted.turn = response.json()["turn"]
        # 409 is the correct response to a reply after an opt-out, outside WhatsApp's window, or after a link.
        return 200 if response.status == 409 else response.status

    environment.send_with_retries(send_request, posted, customer=person.number, may_repeat=action == "reply")


def pause_agent(environment, seconds):
    ledger = environment.ledger
    if ledger.pauses and ledger.pauses[-1].end_seconds > environment.time.seconds - 10:
        return
    ledger.pauses.append(pause := Pause(environment.time.seconds))

    def set_state(is_paused, on_acknowledged):
        environment.send_with_retries(
            lambda: call_console(environment, "PUT", "pause", {"paused": is_paused}).status,
            may_repeat=False,
            on_acknowledged=on_acknowledged,
        )

    def on_paused():
        pause.acknowledged_index = ledger.next_event_index()
        environment.time.call_later(seconds, resume_agent)

    def resume_agent():
        pause.resume_index = ledger.next_event_index()
        set_state(False, lambda: setattr(pause, "end_seconds", environment.time.seconds))

    set_state(True, on_paused)


def erase_person(environment, person):
    """Erase each record of `person`, who sends nothing more. Their queued jobs and status reports still arrive."""
    ledger = environment.ledger
    if person.number in ledger.erasures or not all(device.anchor for device in person.devices):
        return
    identifiers = [key for key, customer in ledger.customers.items() if customer == person.number]
    person_ids = [key for key in identifiers if key in ledger.addresses]
    anchors = set(identifiers) - {*person_ids, *(device.address for device in person.devices)}
    ledger.erasures[person.number] = erasure = Erasure(person.name, person_ids, anchors, ledger.next_event_index())

    def send_request():
        for person_id in person_ids:
            response = call_console(environment, "DELETE", f"people/{person_id}")
            if response.status not in (200, 404):
                return response.status
            if response.status == 200 and not response.json()["done"]:
                return 503
        return 200

    def list_scheduled_jobs():
        return [each["Target"]["Input"] for each in environment.stack.aws.scheduler.schedules.values()]

    def record_pending_jobs():
        messages = (message.body for queue in environment.queues for message in (*queue.messages, *queue.dead))
        erasure.pending_jobs = [*messages, *list_scheduled_jobs()]

    def on_acknowledged():
        erasure.done_index, erasure.done_seconds = ledger.next_event_index(), environment.time.seconds
        erasure.scheduled_jobs = list_scheduled_jobs()
        environment.time.call_later(_ERASURE_SETTLE_SECONDS, record_pending_jobs)

    environment.send_with_retries(send_request, may_repeat=False, on_acknowledged=on_acknowledged)
