"""Replays every sample in events/. The sample's directory determines its entry point."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from support.providers import Phone, build_twilio_post, build_whatsapp_post, rbm_post
from turnline.store.compression import decode_data
from turnline.store.table import call_dynamodb
from turnline_infra.local.chat import Chat

EVENTS = Path(__file__).parents[2] / "events"
# The conversation API's samples need a session, so tests/anchors/test_intents.py replays them.
# The voice samples need an agent with `missed_calls`, so tests/channels/test_missed_calls.py replays them.
SAMPLES = sorted(path for path in EVENTS.rglob("*.json") if path.parent.name not in ("conversation", "twilio_voice"))
SIGNERS = {"twilio": build_twilio_post, "rbm": rbm_post, "whatsapp": build_whatsapp_post}


def list_turn_statuses(runtime):
    return [
        json.loads(decode_data(item["data"]))["status"]
        for item in call_dynamodb(runtime.store, "scan", TableName=runtime.store.turns.name)["Items"]
    ]


def replay_provider_message(stack, sample):
    assert SIGNERS[sample.parent.name](stack, json.loads(sample.read_text("utf-8"))).to(stack).status == 200
    assert list_turn_statuses(stack.runtime) in (["completed"], ["stopped"])


def replay_provider_status(stack, sample):
    """Send a message, then post `sample` as its delivery report.

    The message's reference replaces {reference} in `sample`, or for Twilio is in the URL.
    """
    provider = sample.parent.name
    Phone(stack, provider).say("Hello")
    reference = stack.providers.received[0].reference
    payload = json.loads(sample.read_text("utf-8").replace("{reference}", reference))
    path = urlsplit(reference).path if provider == "twilio" else f"/channels/{provider}/mia"

    assert SIGNERS[provider](stack, payload, path).to(stack).status == 200
    assert Chat(stack).records()[0].sent[0].delivery in ("delivered", "read", "failed", "replaced")


def replay_number_change(stack, sample):
    Phone(stack, "whatsapp").say("Hello")

    assert build_whatsapp_post(stack, json.loads(sample.read_text("utf-8"))).to(stack).status == 200
    assert (Chat(stack).sequence, Chat(stack, address="+12125550177").sequence) == (0, 2)


def replay_provider_sample(stack, sample):
    if sample.stem == "number_change":
        replay_number_change(stack, sample)
        return
    (replay_provider_status if sample.stem.startswith("status") else replay_provider_message)(stack, sample)


def replay_bus_event(stack, sample):
    event = json.loads(sample.read_text("utf-8"))

    stack.put_event(event["detail-type"], event["detail"])

    assert list_turn_statuses(stack.runtime) in (["completed"], ["stopped"])
    assert "Outreach Refused" not in [each["detail-type"] for each in stack.events]


REPLAYS = {**dict.fromkeys(SIGNERS, replay_provider_sample), EVENTS.name: replay_bus_event}
"""Replay functions by directory name. Each takes a stack and a sample's path, and asserts the sample's effect."""


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: f"{sample.parent.name}/{sample.stem}")
def test_every_sample_is_accepted_and_acted_on(stack, sample):
    REPLAYS[sample.parent.name](stack, sample)

    assert not stack.errors
