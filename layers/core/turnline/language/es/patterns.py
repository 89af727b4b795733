"""Patterns that several sets of rules use."""

PHRASE_END = r"(?= [^\w\s]| $)"
"""The end of a clause: a punctuation mark, an emoji or the end of the message."""
BOOKING = "(cita|citas|turno|reserva|reservacion|consulta|llamada|visita|appointment|appt|hora)"
PRONOUN = "((me|nos|se|te) )?((lo|la|los|las|le|les) )?"
CLAUSE_START = "(^|(?<=[,.!¿] )|(?<=hola )|(?<=buenas ))"
CAN_YOU = "(puede|pueden|puedes|podria|podrian|podrias|podes|podeis|podra|podran)"
