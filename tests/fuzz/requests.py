"""Fuzz targets for HTTP requests. A webhook body is signed after mutation, so that it passes verification."""

import base64
import hmac
import json
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch
from urllib.parse import parse_qsl, urlencode
from xml.etree import ElementTree

from support import providers
from support.console import Console, book
from support.mia import ADA, BEN, MIA, MONDAY
from turnline.definition.missed_calls import MissedCalls
from turnline.providers.adapters import load_adapter
from turnline.providers.registry import PROVIDERS
from turnline.queue import parse_job, serialize_job
from turnline_infra.compiler import compile_agent_with_cache
from turnline_infra.local.stack import LocalStack

_ADAPTERS = [load_adapter(provider) for provider in PROVIDERS]
"""Loaded now, while imports are instrumented."""
EVENTS_DIRECTORY = Path(__file__).parents[2] / "events"


def load_samples(provider):
    return [json.loads(path.read_bytes()) for path in sorted((EVENTS_DIRECTORY / provider).iterdir())]


@contextmanager
def _open_webhook_target(seeds, sign_webhook, agent=MIA):
    """Yield a target asserting that a webhook is accepted or rejected as malformed, and that queued jobs round-trip."""

    def assert_jobs_round_trip(runtime, jobs):
        for job in jobs:
            assert parse_job(serialize_job(job)) == job and job.group

    def run_input(data):
        response = sign_webhook(stack, data).to(stack, drain=False)
        assert response.status in (200, 400, 413), stack.errors
        if response.text.startswith("<?xml"):
            assert ElementTree.fromstring(response.text).tag == "Response"

    with (
        LocalStack(agent, now=MONDAY) as stack,
        patch("turnline_functions.webhook.enqueue_jobs", assert_jobs_round_trip),
    ):
        yield seeds, run_input


def fuzz_twilio():
    def sign_webhook(stack, data):
        form = dict(parse_qsl(data.decode(errors="replace"), keep_blank_values=True))
        report = f"/status/{'0' * 32}-0" if "ErrorCode" in form else ""
        return providers.build_twilio_post(stack, form, f"/channels/twilio/mia{report}")

    forms = [*load_samples("twilio"), {"MessageSid": "SM1", "MessageStatus": "failed", "ErrorCode": "30003"}]
    return _open_webhook_target([urlencode(form).encode() for form in forms], sign_webhook)


def fuzz_voice():
    """Fuzz Twilio's voice callbacks. The first byte selects the path."""

    def sign_webhook(stack, data):
        # A deployed stack rejects any other called number before it builds a response, and a local one does not.
        form = dict(parse_qsl(data[1:].decode(errors="replace"), keep_blank_values=True)) | {"To": providers.SMS_SENDER}
        return providers.build_twilio_post(stack, form, f"/channels/twilio/mia/{paths[sum(data[:1]) % len(paths)]}")

    paths, compiled = ("voice", "voice/ended", "voice/leg/12125550199"), compile_agent_with_cache(MIA)
    missed_calls = MissedCalls(template="consult_invite", ring="+12125550150")
    agent = replace(compiled, agent=compiled.agent.model_copy(update={"missed_calls": missed_calls}))
    forms = load_samples("twilio_voice")
    forms.append(forms[0] | {"ParentCallSid": "CA1", "CallStatus": "busy", "ForwardedFrom": "+12125550150"})
    seeds = [bytes([index]) + urlencode(form).encode() for index in range(len(paths)) for form in forms]
    return _open_webhook_target(seeds, sign_webhook, agent)


def fuzz_rbm():
    def sign_webhook(stack, data):
        signature = base64.b64encode(hmac.digest(stack.secrets["rbm"].encode(), data, "sha512")).decode()
        wrapped = json.dumps({"message": {"data": base64.b64encode(data).decode()}}).encode()
        return providers.Post("/channels/rbm/mia", {"x-goog-signature": signature}, wrapped)

    return _open_webhook_target([json.dumps(sample).encode() for sample in load_samples("rbm")], sign_webhook)


def fuzz_whatsapp():
    def sign_webhook(stack, data):
        """Sign `data` as UTF-8. The gateway passes JSON as text, so other bytes would only invalidate the signature."""
        return providers.build_whatsapp_post(stack, data.decode(errors="replace").encode())

    return _open_webhook_target([json.dumps(sample).encode() for sample in load_samples("whatsapp")], sign_webhook)


@contextmanager
def fuzz_cursors():
    """Fuzz pagination cursors. The first byte selects the list; the rest is tried both raw and base64-encoded."""

    def run_input(data):
        for cursor in (data[1:], base64.urlsafe_b64encode(data[1:])) if data else ():
            response = console.call("GET", paths[data[0] % len(paths)], cursor=cursor, limit=1)
            assert response.status in (200, 400, 422), stack.errors

    with LocalStack(MIA, now=MONDAY) as stack, patch("turnline.store.audit.execute_write"):
        console, turn = Console(stack), book(stack, ADA)
        book(stack, BEN, "Ben Li", "Wednesday at 2pm with Dana")
        paths = ["turns", "conversations", "people", "bookings"]
        seeds = [base64.urlsafe_b64decode(console.get(path, limit=1)["next"] + "==") for path in paths]
        paths += [f"conversations/{turn.anchor}/{part}" for part in ("turns", "transcript")]
        seeds += [console.get(path, limit=1)["next"].encode() for path in paths[-2:]]
        paths.append(f"people/{turn.person_id}/export")
        seeds.append(f"{turn.anchor}.main.TURN#0000000001".encode())
        yield [bytes([index]) + seed for index, seed in enumerate(seeds)], run_input
