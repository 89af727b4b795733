"""Fuzz targets for structured input that a turn processes. No input may raise or fail a turn."""

import json
from contextlib import contextmanager
from unittest.mock import patch

from fuzz.conversations import open_conversation
from fuzz.files import EXAMPLES, build_file_target, create_temporary_directory
from fuzz.language import FLOW_MESSAGES
from fuzz.messages import BOOKING_STEPS
from fuzz.requests import EVENTS_DIRECTORY, load_samples
from support.agent_directories import make_flow, write_agent
from support.calendars import replace_scheduling
from support.mia import MIA
from support.providers import build_whatsapp_post
from turnline.conversation.inputs import Input
from turnline.integration_protocol import Response
from turnline.outreach.events import BusEvent, InvalidEventError, handle_bus_event
from turnline.providers.inbound import build_text
from turnline.queue import parse_job, serialize_job
from turnline_infra.compiler import compile_agent_with_cache
from turnline_infra.diary.staffed import reference_diary

_ADDRESS_FLOW = """
- {collect: address, type: address, ask: "What is the address?"}
- {branch: postal_code, one_of: [02134, 770*], otherwise: outside}
- confirm: Send someone to {address}?
- {say: Sent., then: end}
- {say: "We don't serve {postal_code}.", id: outside}
"""


@contextmanager
def _open_text_target(agent, steps, messages):
    """The first byte selects the step. Each of the first three lines is a message, so that they can form a burst."""

    def run_input(data):
        conversation.restore_step(sum(data[:1]))
        for line in data[1:].decode(errors="replace").split("\n", 2):
            conversation.send_content(build_text(line))

    with open_conversation(agent, steps, "sms") as conversation:
        yield [bytes([step]) + text.encode() for step in range(len(steps) + 1) for text in messages], run_input


def fuzz_salon():
    """Fuzz parties, waitlist requests, bursts and Spanish, at each step of a booking."""
    salon = compile_agent_with_cache(EXAMPLES / "salon")
    # The in-memory tables have no index, which connected calendars need.
    representatives = [
        each.model_dump() | {"calendar": None} for each in salon.agent.capabilities.scheduling.representatives
    ]
    steps = ("I need a haircut", "Ana Ruiz", "Tuesday at 2pm", "yes")
    messages = (*FLOW_MESSAGES, "hi\nI need\na haircut on Friday", "hola\nquisiera\nuna cita para el 9 de enero")
    return _open_text_target(replace_scheduling(salon, representatives=representatives), steps, messages)


@contextmanager
def fuzz_addresses():
    messages = ("12 Oak St, apt 4B, Houston TX 77005-1234", "12\nOak Street\n02134", "no, it's 14 not 12", "unit #4")
    with create_temporary_directory() as directory:
        agent = write_agent(directory / "repairs", make_flow(_ADDRESS_FLOW, "repair"))
        with _open_text_target(agent, ("repair", "12 Oak St", "77005"), messages) as target:
            yield target


@contextmanager
def _collect_jobs(function_path, conversation):
    """Replace the `enqueue_jobs` at `function_path`, and run each Input afterwards, without SQS's deduplication."""
    jobs = []
    with patch(function_path, lambda runtime, new_jobs, **options: jobs.extend(new_jobs)):
        yield
    for job in jobs:
        assert parse_job(serialize_job(job)) == job
        if isinstance(job, Input):
            conversation.run_turn(job)


@contextmanager
def fuzz_whatsapp_turns():
    """Fuzz edits, quotes, echoes and number changes through their turns. The first byte selects the step."""

    def run_input(data):
        conversation.restore_step(sum(data[:1]))
        with _collect_jobs("turnline_functions.webhook.enqueue_jobs", conversation):
            post = build_whatsapp_post(conversation.stack, data[1:].decode(errors="replace").encode())
            assert post.to(conversation.stack, drain=False).status in (200, 400, 413), conversation.stack.errors

    bodies = [json.dumps(sample) for sample in load_samples("whatsapp")]
    seeds = [bytes([n + 1]) + body.replace("wamid.earlier", f"wamid.{n}").encode() for n in (1, 3) for body in bodies]
    with open_conversation(MIA, BOOKING_STEPS[:4], "whatsapp") as conversation:
        yield seeds, run_input


def _parse_json(data):
    """Return None for invalid JSON, which the transport or EventBridge rejects before the code under test."""
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None


@contextmanager
def fuzz_events():
    def parse_event(name, content):
        conversation.restore_step(1)
        event = BusEvent.model_validate(events[name] | {"detail": _parse_json(content)})
        with _collect_jobs("turnline.queue.enqueue_jobs", conversation):
            handle_bus_event(conversation.stack.runtime, event)
            errors = conversation.stack.errors
            assert all(isinstance(error, InvalidEventError) for error in errors), errors
            errors.clear()

    events = {path.stem: json.loads(path.read_bytes()) for path in sorted(EVENTS_DIRECTORY.glob("bus_*.json"))}
    events["bus_outreach"]["detail"] |= {"at": "2027-01-05T10:00:00Z", "fields": {"offer": "10%"}, "playbook": "book"}
    events["bus_outreach"]["detail"]["person"]["language"] = "es-MX"
    events["bus_appointment"]["detail"]["appointment"] |= {"minutes": 30, "attendee": "Leo", "birth_date": "2015-07-31"}
    with open_conversation(MIA, ["hello"], "sms") as conversation:
        details = {name.encode(): json.dumps(event["detail"]).encode() for name, event in events.items()}
        yield build_file_target(details, parse_event)


@contextmanager
def _open_response_target(agent, steps, stubs):
    """Replay one of `steps` with a mutated response. An input's first line is the step and the call's index in it."""

    def build_stub(stub):
        def respond(request):
            key = f"{step_index} {len(call_keys)}"
            call_keys.append(key)
            if key not in responses:
                responses[key] = stub(request)
            return Response(200, overrides.get(key, responses[key]))

        return respond

    def run_step(index):
        nonlocal step_index
        step_index = index
        call_keys.clear()
        conversation.send_content(build_text(steps[index]))

    def parse_response(key, content):
        overrides.clear()
        overrides[key], index = _parse_json(content), int(key.split()[0])
        conversation.restore_step(index)
        run_step(index)

    step_index, call_keys, responses, overrides = 0, [], {}, {}
    with open_conversation(agent, (), "sms", {name: build_stub(stub) for name, stub in stubs.items()}) as conversation:
        for index in range(len(steps)):
            run_step(index)
            conversation.save_step()
        seeds = {key.encode(): json.dumps(_truncate_lists(body)).encode() for key, body in responses.items()}
        yield build_file_target(seeds, parse_response)


def _truncate_lists(body):
    return {name: value[:4] if isinstance(value, list) else value for name, value in body.items()}


def fuzz_diary():
    dental = compile_agent_with_cache(EXAMPLES / "dental")
    steps = ("I'd like to book an appointment", "Ana Ruiz", "me", "3/14/1985", "Cleaning", "Lakeside")
    steps += ("Tuesday at 10am", "yes", "I need to reschedule", "Thursday at 10am", "yes")
    diary = reference_diary(dental.agent)
    return _open_response_target(dental, steps, {"diary": lambda request: diary.answer(request.body)})


def fuzz_integrations():
    shop = compile_agent_with_cache(EXAMPLES / "shop")
    steps = ("I want to return something", "TT-10482", "ada@example.com", "the kettle", "It's damaged", "yes")
    integrations = shop.agent.capabilities.integrations
    stubs = {name: lambda request, sample=each.sample: sample for name, each in integrations.items()}
    return _open_response_target(shop, steps, stubs)
