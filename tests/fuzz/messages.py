"""Fuzz targets for typed text and chip taps, through each reader and whole turns. No input may raise or fail a turn."""

from contextlib import contextmanager
from datetime import timedelta

from fuzz.conversations import open_conversation
from support.mia import MIA, MONDAY
from turnline.conversation.chip_payloads import PlaybookPayload, TextPayload
from turnline.language.context import LanguageContext
from turnline.language.en.attendance import parse_attendance
from turnline.language.en.booking_references import split_move_request
from turnline.language.en.choice import parse_choice
from turnline.language.en.confirmation import parse_confirmation
from turnline.language.en.consent import parse_consent_request
from turnline.language.en.control_intents import parse_control_intent
from turnline.language.en.entities import parse_birth_date, parse_email, parse_name, parse_number, parse_phone
from turnline.language.en.time_mentions import find_time_mentions
from turnline.language.en.time_parser import parse_time_constraint
from turnline.providers.inbound import build_tap, build_text

SEED_MESSAGES = (
    "Tuesday at 2:30pm with Dana",
    "any day but the 5th, between 9 and 11am",
    "in 3 weeks, or 1/6/2027 after noon",
    "from Jan 12 to Feb 2nd 2027, half past ten EST",
    "the last Friday of next month, in 2 hours",
    "move Tuesday's call to the day after tomorrow",
    "Yes, book it 👍",
    "no, the second one",
    "I'm Ada O'Neil, born 12 March 1990",
    "ada@example.com or (212) 555-0100",
    "twenty two",
    "please stop texting me",
    "el jueves 7 de enero a las cuatro y media, o el 12/1 por la mañana",
    "¿Sí? Me llamo José Peña, no me manden más mensajes",
)
BOOKING_STEPS = (
    "I'd like to book a consultation",
    "Ada Okafor",
    "Tuesday at 2pm with Dana",
    "yes",
    "I need to reschedule",
)


@contextmanager
def fuzz_readers():
    context, proposed = LanguageContext(MONDAY, representatives=("Dana", "Sam")), MONDAY + timedelta(days=1, hours=5)

    def run_input(data):
        text = build_text(data.decode(errors="replace")).text
        for read in (parse_consent_request, parse_email, parse_control_intent, parse_name, parse_number):
            read(text)
        for read in (parse_birth_date, find_time_mentions, split_move_request):
            read(text, context)
        parse_time_constraint(text, context).allows_slot(proposed, "Dana")
        parse_phone(text, "US")
        parse_attendance(text, context, proposed, "Dana", ["Ada"])
        assert parse_choice(text, ["Move it", "Cancel it"]) in (None, 0, 1)
        parse_confirmation(text, context, proposed=proposed, representative="Dana")

    yield [text.encode() for text in SEED_MESSAGES], run_input


@contextmanager
def _open_conversation():
    """Yield the chips offered at each step of a conversation, and a function that sends content at a given step."""

    def send_at_step(step, content):
        conversation.restore_step(step)
        conversation.send_content(content)

    with open_conversation(MIA, BOOKING_STEPS) as conversation:
        yield conversation.chips, send_at_step


@contextmanager
def fuzz_turns():
    """Fuzz typed messages. The first byte of an input selects the step."""
    with _open_conversation() as (chips, send_at_step):
        seeds = [bytes([step]) + text.encode() for step in range(len(chips)) for text in SEED_MESSAGES]
        yield seeds, lambda data: data[1:] and send_at_step(data[0], build_text(data[1:].decode(errors="replace")))


@contextmanager
def fuzz_taps():
    """Fuzz chip payloads. QUESTION is a placeholder for the open question's id, which differs between runs."""

    def run_input(data):
        if data[1:]:
            offered = [chip.payload.split(":")[1] for chip in chips[data[0] % len(chips)]]
            payload = data[1:].decode(errors="replace").replace("QUESTION", offered[0] if offered else "")
            send_at_step(data[0], build_tap(payload, "A chip"))

    payloads = (
        "q:QUESTION:1",
        "q:QUESTION:2027-01-05T14:00:00-05:00",
        PlaybookPayload("book").payload,
        TextPayload("at 2").payload,
    )
    with _open_conversation() as (chips, send_at_step):
        yield [bytes([step]) + payload.encode() for step in range(len(chips)) for payload in payloads], run_input
