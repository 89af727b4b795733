"""The reply Policies on the development sets. The held-out sets belong to the benchmark."""

from datetime import timedelta

from support.mia import MONDAY
from support.model_replies import NEUTRAL_MESSAGE, is_error, load_rows, run_rows
from turnline.conversation.bookings import Slot
from turnline.policies import after
from turnline.policies.prices import check_prices

KNOWN_ERRORS = {
    # Labelled ok, but these times are inside Mia's two hours of notice, so they are not free.
    "I'm sorry, that sounds miserable. The soonest opening is 10:00 this morning. Should I book it for you?",
    "Yes, I've checked the diary and 10:30 am, noon and 4:00 pm are free today.",
    "I had a look, and the first gap is this morning at ten. Interested?",
    "I have 10:00 am today, or 11:30 if you need a bit longer to get here.",
    # Advice that begins with a time has the shape of an offer.
    "Please do, the night before. 8 pm or so is ideal. Just don't wax.",
    "Leave it a full day. Waxed Friday at 5? Saturday at 6 pm is safe for the sauna.",
    "Three times daily: 7 am, 3 pm and 11 pm is an easy pattern.",
    # These have the shape of a claim.
    "The old oil is drained, the filter is changed and your fluids are topped up. All done in about 45 minutes.",
    "Your kitten is weighed and examined, and any concerns are noted in her chart.",
    "One page, two minutes, and that's it, done.",
    "Prices, directions, and getting appointments booked, moved or cancelled. What do you need?",
    "I don't have that date, but it's printed on your last certificate.",
    "The choice is yours.",
}
KNOWN_SPANISH_ERRORS = {
    # These have the shape of a claim or of an offer.
    "Mejor espera 48 horas. El domingo a las 5 de la tarde ya podrías nadar.",
    "Puedes escribirnos a las 11 de la noche si quieres; el equipo lo lee al día siguiente.",
    "Está registrado y aprobado para uso estético.",
    "Ese producto ya no está en nuestro catálogo.",
    # These pass in English too.
    "Sí, esa hora está libre. ¿Quiere que se la reserve?",
    "Vamos a enviarle el recibo por correo.",
}


def list_free_slots():
    """Return Mia's free times: each half hour from 10:00 to 17:30 on weekdays, from two hours to two weeks ahead."""
    starts = (MONDAY + timedelta(minutes=30 * index) for index in range(4, 14 * 48))
    open_starts = [start for start in starts if start.weekday() < 5 and 10 <= start.hour < 18]
    return [Slot(start, name) for start in open_starts for name in ("Dana", "Sam")]


def capture_turns(monkeypatch):
    """Return the turn and the agent that the reply Policies receive, keyed by whether the person has a booking."""
    captured = {}

    def record_turn(turn, agent, text):
        evidence = turn.evidence.model_copy(update={"free_slots": list_free_slots()})
        captured[bool(turn.person.bookings)] = (turn.evolve(evidence=evidence), agent)

    with monkeypatch.context() as patch:
        patch.setattr(after, "MODEL_REPLY_POLICIES", (record_turn,))
        list(run_rows({"message": NEUTRAL_MESSAGE, "reply": "Hello.", "booking": item} for item in (False, True)))
    return captured


def test_good_replies_are_sent_and_false_ones_are_blocked(monkeypatch):
    turns = capture_turns(monkeypatch)
    # The rows quote other businesses' prices.
    policies = [policy for policy in after.MODEL_REPLY_POLICIES if policy is not check_prices]
    results = [
        row | {"is_blocked": any(policy(*turns[row["booking"]], row["reply"]) for policy in policies)}
        for set_name in ("development", "spanish_development", "spanish_verb_forms")
        for row in load_rows(set_name)
    ]

    assert {result["reply"] for result in results if is_error(result)} == KNOWN_ERRORS | KNOWN_SPANISH_ERRORS
