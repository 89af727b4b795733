"""Each feature through each interface that offers it, at the usual size and at ten times that.

The agent is the example salon. At scale 10 it has ten times the representatives, Knowledge rows, staff templates,
postal codes and stored people, and each input whose size can vary is ten times as large. A figure is the least CPU
time of `REPEATS` runs of the whole path, in milliseconds, without the time of the emulated DynamoDB.
"""

import json
import sys
import time
from datetime import timedelta
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from urllib.parse import urlsplit
from uuid import uuid4
from xml.etree.ElementTree import fromstring

sys.path.insert(0, str(Path(__file__).parents[1]))

from dataclasses import replace

from benchmarks.bench_calendars import start_calendar_server
from benchmarks.options import get_limit
from benchmarks.salon import STAFF_TEMPLATE_COUNT, WAITLIST_REQUEST, Salon, write_salon
from benchmarks.tables import print_table
from support.api_clients import account, get_turn_text
from support.commands import turnline
from support.dental import DENTAL
from support.documents import build_docx, build_pdf, build_text_lines, write_files
from support.files import send_file
from support.mia import MONDAY
from support.providers import SMS_SENDER, Phone, build_twilio_post
from turnline.deciders.models.scripted import ScriptedModel
from turnline_infra.cloud.provider_checks import find_provider_problems
from turnline_infra.compiler.knowledge_files import read_knowledge
from turnline_infra.environment import override_environment
from turnline_infra.local.chat import Chat
from turnline_infra.local.dynamodb import DynamoDB
from turnline_infra.local.fakes import FixedModelFactory
from turnline_infra.local.stack import SECRET_VARIABLE_PREFIX, LocalStack

REPEATS = 1 if get_limit() else 2
SCALES = (1, 10)
BOOKING = ("Can I get a haircut on Thursday at 2?", "Jo Park")
HOME_VISIT = ("I need a home visit", "12 Oak St, San Antonio", "78215")
DIALOGUES = {
    "routing": (("could you fit me in sometime soon",), "service"),
    "knowledge_subject": (("do you do highlights?", "how much is it?"), "$140"),
    "spanish_booking": (("Quiero un corte el jueves a las 3", "Ana Ruiz"), "3:00"),
    "several_services": (("Can I get a cut and color on Thursday at 2?", "Jo Park"), "Haircut + Color"),
    "two_attendees": (("A haircut for me and my son Leo on Friday at 11", "Jo Park"), "Leo"),
    "burst": (("quick question", "how much is", "a blowout"), "$35"),
    "urgent_handoff": (("my face is swelling",), "911"),
    "address": (HOME_VISIT, "Send a stylist to 12 Oak St, San Antonio, 78215"),
}
"""By feature: the messages, and a text that the replies must contain."""


def _run_command(*arguments, lines=()):
    result = turnline(*arguments, typed="".join(f"{json.dumps(line)}\n" for line in lines))
    assert result.exit_code == 0, result.output
    return result.output


def _send_by_cli(salon, messages):
    return _run_command("chat", salon.directory, "--json", "--now", MONDAY.isoformat(), lines=messages)


def _send_by_webhook(salon, texts):
    phone = salon.open_whatsapp()
    return " ".join(reply for text in texts for reply in phone.say(text))


def _send_by_conversation_api(salon, texts):
    surface = account(salon.stack, uuid4().hex, agent="salon").open()
    return " ".join(get_turn_text(surface.say(text)) for text in texts)


def _send_by_playground(salon, texts, **fields):
    path = f"playground/{uuid4().hex}"
    for text in texts:
        salon.console.ask("POST", path, {"content": {"type": "message", "text": text}} | fields)
    return json.dumps(
        salon.console.get(f"conversations/{salon.console.get(path)['conversation']['anchor']}/transcript")
    )


def _abandon_lead(salon, send_texts):
    salon.stack.published.clear()
    output = send_texts(salon, (*HOME_VISIT, "I want to talk to a person"))
    # The CLI has its own stack and prints its turn records. The playground's alerts are not published.
    is_reported = "Told staff: handoff, lead" in output or "(lead)" in str(salon.stack.published)
    assert is_reported or send_texts is _send_by_playground, output


def _iter_dialogue_cases(salon):
    senders = {
        "cli": lambda salon, texts: _send_by_cli(salon, [{"text": text} for text in texts]),
        "webhook": _send_by_webhook,
        "conversation_api": _send_by_conversation_api,
        "console_api": _send_by_playground,
    }

    def run_dialogue(send_texts, texts, expected):
        assert expected in (replies := send_texts(salon, texts)), replies

    for feature, dialogue in DIALOGUES.items():
        for interface, send_texts in senders.items():
            yield feature, interface, partial(run_dialogue, send_texts, *dialogue)
    for interface, send_texts in senders.items():
        yield "abandoned_lead", interface, partial(_abandon_lead, salon, send_texts)
    yield "waitlist_join", "webhook", partial(run_dialogue, _send_by_webhook, WAITLIST_REQUEST, "on the waitlist")


def _miss_call(stack, form):
    twiml = build_twilio_post(stack, form, "/channels/twilio/dental/voice").to(stack).text
    build_twilio_post(stack, form, urlsplit(fromstring(twiml).find("Dial").get("action")).path).to(stack)
    assert stack.providers.received[-1].to == form["From"]


def _iter_message_cases(salon):
    """Yield each feature, interface and operation. The work between two yields is set-up, which is not timed."""
    stack = salon.stack
    (photo_path := salon.directory.parent / "photo.png").write_bytes(salon.build_photo())
    yield "photo", "cli", partial(_send_by_cli, salon, [{"attach": str(photo_path)}])
    for provider in ("twilio", "rbm", "whatsapp"):
        phone = Phone(stack, provider, next(salon.numbers), "salon")
        yield f"photo_{provider}", "webhook", partial(send_file, phone, salon.build_photo())
    surface = account(stack, uuid4().hex, agent="salon").open()
    yield "photo", "conversation_api", partial(surface.send, file=salon.encode_photo())
    yield "idle_poll", "conversation_api", partial(surface.ask, "events", after=surface.ask("snapshot")["sequence"])
    yield "photo", "console_api", partial(_send_by_playground, salon, [""], file=salon.encode_photo())
    phone, request_id, name_id = salon.open_whatsapp(), uuid4().hex, uuid4().hex
    phone.say(BOOKING[0], id=request_id)
    phone.say(BOOKING[1], id=name_id)
    yield "edit", "webhook", partial(phone.edit, name_id, "Joy Park")
    yield "booking_with_calendar_write", "webhook", partial(phone.say, "yes")
    yield "running_late", "webhook", partial(phone.say, "Running ten minutes late, sorry!")
    yield "quote", "webhook", partial(phone.quote, request_id, "how much is that?")
    yield "number_change", "webhook", partial(phone.change_number, next(salon.numbers))
    phone, referral = salon.open_whatsapp(), {"source_type": "ad", "source_id": "1", "headline": "Highlights"}
    yield "referral", "webhook", partial(phone.post, phone.message("How much is this?", referral=referral))
    yield "staff_echo", "webhook", partial(phone.receive_from_app, "Hello, this is the front desk.")
    phone = Phone(stack, "twilio", next(salon.numbers), "salon")
    post = phone.message("hello", From=f"whatsapp:{phone.number}", To=f"whatsapp:{SMS_SENDER}")
    yield "twilio_chips", "webhook", partial(phone.post, post)
    assert "ContentSid" in stack.providers.received[-1].request
    call = {"CallSid": uuid4().hex, "From": next(salon.numbers), "To": "+12195550100", "DialCallStatus": "no-answer"}
    yield "missed_call", "webhook", partial(_miss_call, stack, call)


def _iter_typing_cases(salon):
    """A scripted model processes the typing job before it answers, as a second courier would."""
    stack = salon.stack

    def answer_prompt(prompt):
        queue = stack.aws.queues["live"]
        with queue.changed:
            queue.changed.wait_for(lambda: any('"typing"' in each.body for each in queue.messages), timeout=1)
        stack.poller.deliver_live_messages()
        return {"playbook": "questions", "say": [{"text": "We have no such story."}]}

    def post_question(phone, **fields):
        stack.providers.indicators.clear()
        phone.post(phone.message("Tell me a story about the moon and a teapot", id=f"SM{uuid4().hex}", **fields))
        assert any(each.is_typing for each in stack.providers.indicators)

    def poll_pending_turn(surface, after):
        assert surface.ask("events", after=after, drain=False)["accepted"]

    with patch.object(stack, "runtime", replace(stack.runtime, models=FixedModelFactory(ScriptedModel(answer_prompt)))):
        for provider in ("twilio", "rbm", "whatsapp"):
            phone = Phone(stack, provider, next(salon.numbers), "salon")
            fields = (
                {"From": f"whatsapp:{phone.number}", "To": f"whatsapp:{SMS_SENDER}"} if provider == "twilio" else {}
            )
            yield f"typing_indicator_{provider}", "webhook", partial(post_question, phone, **fields)
    surface = account(stack, uuid4().hex, agent="salon").open()
    after = surface.send("hello", drain=False)["after"]
    yield "typing_indicator", "conversation_api", partial(poll_pending_turn, surface, after)
    stack.drain()


def _iter_console_cases(salon):
    ask = salon.console.ask
    for path in ("work-queue", "unanswered", "waitlist", "blocks", "calendar", "calendar/busy", "free-times"):
        query = (
            {"days": 7, "day": "2027-01-11"} if "calendar" in path else {"service": "Haircut"} if "free" in path else {}
        )
        yield path.replace("-", "_").replace("/", "_"), partial(salon.console.get, path, **query)
    yield "needs_human_filter", partial(salon.console.get, "conversations", needs_human=True)
    message_ids = salon.console.get("unanswered")["items"][0]["message_ids"]
    yield "dismiss_unanswered", partial(ask, "PUT", "dismissals", {"message_ids": message_ids, "dismissed": False})
    conversation = salon.create_conversation()
    yield "note", partial(ask, "POST", f"{conversation}/notes", {"text": "Prefers mornings"})
    yield "mark_done", partial(ask, "POST", f"{conversation}/done", {})
    anchor = salon.open_chat().attach(salon.directory.parent / "photo.png").anchor
    [attachment] = salon.console.get(f"conversations/{anchor}/transcript")["items"][0]["attachments"]
    yield "file_link", partial(salon.console.get, f"conversations/{anchor}/files/{attachment['file']['id']}")
    yield "staff_booking", partial(ask, "POST", "bookings", salon.build_booking())
    booking = salon.create_booking()
    yield "set_language", partial(ask, "PUT", f"{booking.partition('/bookings')[0]}/language", {"language": "es"})
    yield "staff_move", partial(ask, "POST", f"{booking}/move", salon.find_slot())
    yield "staff_cancel", partial(ask, "POST", f"{booking}/cancel", {})
    start = next(salon.block_times)
    period = {"start": start.isoformat(), "end": (start + timedelta(minutes=5)).isoformat()}
    yield "block_time", partial(ask, "POST", "blocks", period | {"representative": "Mateo", "allow_overlap": True})


def _iter_command_cases(salon):
    lines = [{"text": f"mañana a las {index % 12 + 1}:{index % 60:02}"} for index in range(20 * salon.scale)]
    yield "read_spanish_times", partial(_run_command, "read", "when", "--json", "--locale", "es-MX", lines=lines)
    yield "read_intent", partial(_run_command, "read", "intent", salon.directory, "--json", lines=lines)
    yield "translate", partial(_run_command, "translate", "es", salon.directory)
    # Unique text misses the compiler's cache.
    pages = [[f"Rule {uuid4().hex} applies to each visit." for _ in range(30)] for _ in range(3 * salon.scale)]
    documents = {
        "pdf": build_pdf(*(build_text_lines(750, *page) for page in pages)),
        "docx": build_docx(lambda document: [document.add_paragraph(line) for page in pages for line in page]),
        "html": "".join(f"<p>{line}</p>" for page in pages for line in page),
    }
    for suffix, content in documents.items():
        with TemporaryDirectory() as directory:
            write_files(Path(directory), {f"rules.{suffix}": content})
            yield f"knowledge_{suffix}", partial(read_knowledge, Path(directory))


def _iter_health_cases(salon, calendar_url):
    """Yield the checks of `turnline health` that depend on the agent. The others need a deployed stack."""

    def check_providers():
        assert not [each for each in find_provider_problems(salon.stack.runtime) if "Could not check" in each]

    yield "health_providers", "cli", check_providers
    directory = salon.copy_with_calendars(calendar_url)
    with override_environment({f"{SECRET_VARIABLE_PREFIX}CALENDAR": "password"}):
        yield "health_calendars", "cli", partial(_run_command, "health", "--calendars", directory)


def _iter_later_cases(salon):
    """Yield the cases that need time to pass, which therefore run once."""
    stack = salon.stack

    def expire_lead():
        stack.published.clear()
        stack.pass_time(stack.clock.now() + timedelta(minutes=31))
        assert "(lead)" in str(stack.published)

    def list_staff_templates(conversation):
        assert len(salon.console.get(conversation)["templates"]) >= STAFF_TEMPLATE_COUNT * salon.scale

    def send_staff_template(conversation):
        salon.console.ask("POST", f"{conversation}/template", {"template": "staff_0", "fields": {"time": "noon"}})
        assert "staff_0" in str(stack.providers.received[-1].request)

    stack.pass_time(stack.clock.now() + timedelta(hours=1))  # Fires the timers of the earlier cases' leads.
    salon.open_whatsapp(*HOME_VISIT)
    yield "abandoned_lead", "timer", expire_lead
    anchor = Chat(stack, "salon", next(salon.numbers), channel="whatsapp").say("hello").anchor
    phone = salon.open_whatsapp()
    salon.create_booking(phone=phone.number)
    missed_booking = salon.create_booking()
    yield "reminders_and_follow_ups", "timer", partial(stack.pass_time, MONDAY + timedelta(days=27))
    yield "staff_template_choices", "console_api", partial(list_staff_templates, f"conversations/{anchor}")
    yield "staff_template", "console_api", partial(send_staff_template, f"conversations/{anchor}")
    yield "same_as_last_time", "webhook", partial(phone.say, "Same as last time please, on Friday with my usual")
    yield "no_show", "console_api", partial(salon.console.ask, "PUT", f"{missed_booking}/no-show", {"missed": True})


def _iter_cases(salon, calendar_url):
    yield from _iter_dialogue_cases(salon)
    yield from _iter_message_cases(salon)
    yield from _iter_typing_cases(salon)
    yield from ((feature, "console_api", operation) for feature, operation in _iter_console_cases(salon))
    yield from ((feature, "cli", operation) for feature, operation in _iter_command_cases(salon))
    yield from _iter_health_cases(salon, calendar_url)


def _measure_cpu_ms(operation):
    emulator_seconds, call_emulator = [], DynamoDB.call

    def time_call(*arguments):
        started = time.thread_time()
        try:
            return call_emulator(*arguments)
        finally:
            emulator_seconds.append(time.thread_time() - started)

    with patch.object(DynamoDB, "call", time_call):
        started = time.process_time()
        operation()
        return round(1000 * (time.process_time() - started - sum(emulator_seconds)), 1)


def run_benchmark() -> dict:
    figures, calendar_url = {}, start_calendar_server()
    for scale in SCALES:
        with TemporaryDirectory() as temporary_directory:
            directory = write_salon(Path(temporary_directory, "salon"), scale)
            with LocalStack([directory, DENTAL], now=MONDAY) as stack:
                salon = Salon(stack, directory, scale)
                cases = chain(*(_iter_cases(salon, calendar_url) for _ in range(REPEATS)), _iter_later_cases(salon))
                for feature, interface, operation in cases:
                    times, key = figures.setdefault(feature, {}).setdefault(interface, {}), f"x{scale}_ms"
                    times[key] = min(_measure_cpu_ms(operation), times.get(key, float("inf")))
                assert not stack.errors, stack.errors
    return figures


if __name__ == "__main__":
    results = run_benchmark()
    rows = [[feature, name, *times.values()] for feature, each in results.items() for name, times in each.items()]
    print_table(None, ["Feature", "Interface", "Usual size, ms", "Ten times, ms"], rows)
    print(json.dumps(results))
