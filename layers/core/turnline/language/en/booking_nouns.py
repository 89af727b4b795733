"""The English nouns for a booking, and the subset that each context accepts."""

_BOOKING_NOUNS = (
    *("appointment", "appt", "apt", "booking", "bookings", "consultation call", "consultation", "consult"),
    *("visit", "reservation", "session", "call", "slot", "spot", "meeting", "table", "time"),
)
"""A noun precedes any that is its prefix and a whole word, so that an alternation matches the longer one."""


def _exclude_nouns(nouns: tuple[str, ...], *excluded: str) -> tuple[str, ...]:
    return tuple(noun for noun in nouns if noun not in excluded)


GRAMMAR_BOOKING_NOUNS = _exclude_nouns(_BOOKING_NOUNS, "appt", "apt", "bookings", "table", "time")
"""For the grammars, which read abbreviations expanded and have their own rules for plurals and for "time"."""

REPLY_BOOKING_NOUNS = _exclude_nouns(_BOOKING_NOUNS, "apt", "bookings", "consultation call", "meeting")
"""For the claims and offers in a model's reply."""

POSSESSED_BOOKING_NOUNS = _exclude_nouns(_BOOKING_NOUNS, "consultation call", "spot", "meeting", "table", "time")
"""Those that mean an existing booking after "my" or "I have a"."""

CONFIRMED_BOOKING_NOUNS = ("appointment", "appt", "booking", "visit")
"""The object of "confirm" in the reply to a reminder."""

ADDITIONAL_BOOKING_NOUNS = ("appointment", "appt", "call", "visit")
"""Those that request another booking after "a" or "new", as does any word that starts with "consult"."""
