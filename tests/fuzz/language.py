"""Fuzz targets for the language packs: every reader of a customer's message, and every check of a model's reply."""

from contextlib import contextmanager
from datetime import timedelta

from fuzz.messages import SEED_MESSAGES
from support.mia import MONDAY
from support.model_replies import load_rows
from turnline.conversation.bookings import Slot
from turnline.language.analysis import BookingReference, MessageAnalysis, Proposal
from turnline.language.context import LanguageContext
from turnline.language.pack import get_language_pack
from turnline.language.postal_codes import remove_postal_code
from turnline.providers.inbound import build_text

_PACKS = {f"{code}-US": get_language_pack(code) for code in ("en", "es")}
_PROPERTY_NAMES = [name for name, member in vars(MessageAnalysis).items() if isinstance(member, property)]
_SLOT = Slot(MONDAY + timedelta(days=1, hours=5), "Dana", None)
_OPTIONS = {"Haircut": "haircut", "Beard trim": "beard", "2 to 4 people": "small"}
FLOW_MESSAGES = (
    "a haircut for me at 3pm and a trim for my son Leo right after, and my 2 daughters",
    "put me on the waitlist for Friday afternoon, or let me know if anything opens up before the 15th",
    "take me off the waiting list",
    "12 Oak St, apt 4B, Houston TX 77005-1234",
    "sorry, the zip is 02134, not 77005",
    "hi, so I was wondering if",
    "quiero un corte para mí y otro para mi hija Ana, pasado mañana a eso de las tres y cuarto",
    "avíseme si se libera algo del 12 al 15 de enero, menos el miércoles",
    "mejor cámbiela para dentro de dos semanas; nací el 3 de marzo de 1990",
    "háblame en inglés por favor",
)


def _iter_packs():
    for locale, pack in _PACKS.items():
        yield pack, LanguageContext(MONDAY, locale, representatives=("Dana", "Sam"))


def _call_readers(message):
    proposal = Proposal(_SLOT.start, "Dana", "Yes, book it")
    for name in _PROPERTY_NAMES:
        getattr(message, name)
    for entity_type in ("name", "email", "phone", "number", "birth_date", "address", "short_answer"):
        message.parse_entity(entity_type)
    message.parse_time(_SLOT.start).allows_slot(_SLOT.start, "Dana")
    message.parse_confirmation(proposal)
    message.parse_attendance(proposal, MONDAY.tzinfo, ["Leo"])
    message.parse_correction({"address": "12 Oak St, 77005", "name": "Ada Okafor"})
    message.count_mentions(BookingReference(("Haircut",), "Leo", is_own=False))
    message.split_move_request()
    assert message.match_choice(list(_OPTIONS), numbered=True) in (None, *range(len(_OPTIONS)))
    assert (option := message.match_option(_OPTIONS)) is None or option.value in _OPTIONS.values()
    assert set(message.match_option_list(_OPTIONS)) <= set(_OPTIONS.values())


@contextmanager
def fuzz_analysis():
    def run_input(data):
        text = build_text(data.decode(errors="replace")).text
        for region in ("US", "GB", "CA"):
            remove_postal_code(text, region)
        for pack, context in _iter_packs():
            _call_readers(message := pack.analyze_message(text, context))
            pack.describe_constraint(message.parse_time(), context)
            for part in (*message.clauses[:3], message.remove_narrative_times(), message.remove_long_numbers()):
                part.parse_time(), part.parse_confirmation(), part.parse_entity("name"), part.consent_request

    yield [text.encode() for text in (*SEED_MESSAGES, *FLOW_MESSAGES)], run_input


@contextmanager
def fuzz_replies():
    def run_input(data):
        reply = build_text(data.decode(errors="replace")).text
        for pack, context in _iter_packs():
            for claim in pack.find_claims(reply, context):
                assert not claim.when or claim.when.allows_slot(_SLOT.start, "Dana") in (True, False)
            for offer in pack.find_offers(reply, context):
                offer.allows_slot(_SLOT)
            pack.admits_no_answer(reply)
            pack.find_clock_times(reply)
            pack.find_unintended_opt_outs(reply)

    rows = [*load_rows("development")[::10], *load_rows("spanish_development")[::5]]
    yield [row["reply"].encode() for row in rows], run_input
