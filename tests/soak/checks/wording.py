"""Recognises what a message says from its text, in English and Spanish, as its reader would."""

import re
from datetime import datetime

_WEEKDAYS = (
    "Monday|lunes",
    "Tuesday|martes",
    "Wednesday|miércoles",
    "Thursday|jueves",
    "Friday|viernes",
    "Saturday|sábado",
    "Sunday|domingo",
)
_RELATIVE_DAYS = ("today|hoy", "tomorrow|mañana")
WAITLIST_OFFER = re.compile(r"waitlist_offer\(|has opened up|se liberó")
QUESTIONS = {
    "booked": re.compile(rf"Book .*\?|Shall I book it\?|¿Le reservo|{WAITLIST_OFFER.pattern}"),
    "moved": re.compile(rf"Move .* to .*\?|¿Cambio su cita|{WAITLIST_OFFER.pattern}"),
    "cancelled": re.compile(r"Cancel (your|the) .*\?|¿La cancelo\?"),
    "returned": re.compile(r"Start a return of .*\?"),
}
CONFIRMATIONS = {
    "booked": re.compile("You're booked|Booked: |Su cita quedó reservada"),
    "moved": re.compile(r"Your call is moved|Done\. Your appointment is now|Moved to|Listo\. Su cita ahora es"),
    "cancelled": re.compile("(call|appointment) on .* is cancelled|Cancelamos su cita"),
    "returned": re.compile("Your return number is"),
}
CANCEL_REQUEST = re.compile("Cancel my appointment|Quiero cancelar mi cita")
"""As the answer to "Cancel your appointment?", it is a yes."""
ALREADY_DONE = re.compile("has already gone through|has already been cancelled")
STAFF_PROMISE = re.compile("(told|alerted|asked) (the|our) team|team will check|avisé a", re.IGNORECASE)
OPT_OUT_CONFIRMATION = re.compile("you are unsubscribed|se canceló su suscripción")
HELP_REPLY = re.compile("for help, contact|para recibir ayuda, contacte")
WAITLIST_ENTRY = re.compile("You're on the waitlist|Está en la lista de espera")
_AFFIRMATIVE = re.compile("(yes|sí)(, .*)?|1|👍", re.IGNORECASE)


def is_affirmative(text):
    return bool(_AFFIRMATIVE.fullmatch(text))


def states_weekday(text, start):
    return bool(re.search(_WEEKDAYS[start.weekday()], text))


def states_time(text, start, sent_seconds):
    """Return whether `text`, which was sent at `sent_seconds`, states the day and the time of `start`."""
    day_offset = (start.date() - datetime.fromtimestamp(sent_seconds, start.tzinfo).date()).days
    days = [_WEEKDAYS[start.weekday()], *_RELATIVE_DAYS[day_offset : day_offset + 1]]
    time_of_day = rf"\b{start.hour % 12 or 12}:{start:%M}\s{'a' if start.hour < 12 else 'p'}\.?\s?m"
    return bool(re.search("|".join(days), text, re.IGNORECASE) and re.search(time_of_day, text))


def describes_write(text, write, sent_seconds):
    """Return whether `text` names the order of `write`, or its time and, except for a cancellation, representative."""
    if write.action == "returned":
        return write.subject in text
    has_representative = write.action == "cancelled" or write.representative in text
    return has_representative and states_time(text, write.start, sent_seconds)
