"""A small agent that replies in English and Spanish. Its id is "mia", which the other test helpers default to."""

import csv
import io
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from support.agent_directories import make_flow, make_settings, make_template, write_agent
from support.api_clients import SITE
from turnline.conversation.person import Person
from turnline.ids import generate_id
from turnline.store.conversations import build_person_writes, find_person_by_address
from turnline.store.table import write_transaction
from turnline_infra.campaigns.template_review import write_review_fingerprint
from turnline_infra.compiler import compile_agent

TRANSLATIONS = {
    "Welcome": "Bienvenida",
    "The book": "Reservar",
    "Hi, I'm Ada at Acme.": "Hola, soy Ada, de Acme.",
    "Book a visit": "Reservar una cita",
    "What's your name?": "¿Cómo se llama?",
    "Pick a time.": "Elija un horario.",
    "Book {time} with {representative}?": "¿Reservo {time} con {representative}?",
    "Done, {first_name}. {calendar_link}": "Listo, {first_name}. {calendar_link}",
    "Hi {first_name}, we have free times this week. Tell us which day and time suit you.": (
        "Hola {first_name}, aún tenemos horarios esta semana. Díganos qué día y hora prefiere."
    ),
    "Reminder: {time}.": "Recordatorio: {time}.",
    "Change it": "Cambiarla",
    "Keep it as it is": "Dejarla igual",
}
ENGLISH_INVITATION = "Hi Ana, we have free times this week. Tell us which day and time suit you."
SPANISH_INVITATION = "Hola Ana, aún tenemos horarios esta semana. Díganos qué día y hora prefiere."
CONTENT_SIDS = {"en": f"HX{'1' * 32}", "es": f"HX{'2' * 32}"}

_SETTINGS = """
languages: es
channels:
  sms: {{sender: "+12125550199"}}
  rcs: {rcs}
  whatsapp: {whatsapp}
  web: {{origins: ["{site}"]}}
capabilities:
  scheduling:
    length: 30 minutes
    representatives:
      - name: Dana
        hours:
          Monday to Friday: 9:00-17:00
    reminders:
      - before: 3 hours
        template: reminder
"""
_CHANNELS = {
    "direct": {"rcs": "{sender: juniper-skin-studio}", "whatsapp": '{sender: "100000000000001"}'},
    "twilio": {"rcs": "{provider: twilio, sender: acme}", "whatsapp": '{provider: twilio, sender: "+12125550199"}'},
}
_APPROVALS = {
    "direct": "name: invite, translations: {es: {language: es_MX}}",
    "twilio": f"name: {CONTENT_SIDS['en']}, translations: {{es: {{name: {CONTENT_SIDS['es']}, language: es}}}}",
}
_WELCOME = """---
name: Welcome
when: The person says hello.
says: Hi, I'm Ada at Acme.
chips:
  - label: Book a visit
    playbook: book
---
"""
_BOOKING_FLOW = """
- collect: name
  ask: What's your name?
  remember: yes
- collect: time
  ask: Pick a time.
- confirm: Book {time} with {representative}?
- act: scheduling.book
- say: Done, {first_name}. {calendar_link}
- outcome: booked
"""
_REMINDER_SETTINGS = "chips:\n  - label: Change it\n  - label: Keep it as it is"


@cache
def _create_root_directory():
    return TemporaryDirectory()


def get_agent_directory(providers="direct"):
    return Path(_create_root_directory().name) / providers / "mia"


@cache
def compile_bilingual_agent(providers="direct"):
    """Compile the agent once. With `providers` "twilio", its RCS and WhatsApp go through Twilio."""
    sheet = io.StringIO()
    csv.writer(sheet).writerows([("English", "Spanish"), *TRANSLATIONS.items()])
    invitation = ENGLISH_INVITATION.replace("Ana", "{first_name}")
    files = {
        **make_settings(_SETTINGS.format(site=SITE, **_CHANNELS[providers])),
        **make_flow(_BOOKING_FLOW, "book"),
        **make_template(invitation, f"whatsapp: {{parameters: [first_name], {_APPROVALS[providers]}}}", "invite"),
        **make_template(
            invitation, f"whatsapp: {{parameters: [first_name], {_APPROVALS[providers].split(',')[0]}}}", "unapproved"
        ),
        **make_template("Reminder: {time}.", _REMINDER_SETTINGS, "reminder"),
        "playbooks/welcome.md": _WELCOME,
        "translations/es/texts.csv": sheet.getvalue(),
    }
    directory = write_agent(get_agent_directory(providers), files)
    for template in compile_agent(directory).agent.templates.values():
        write_review_fingerprint(directory / "templates" / f"{template.id}.md", template.fingerprint)
    return compile_agent(directory)


def store_person(stack, address, **fields):
    person = Person(id=generate_id(), addresses=(address,))
    store = stack.runtime.store
    write_transaction(store, build_person_writes(store, person, person.model_copy(update=fields)))
    return person.id


def get_language(stack, address):
    """Return the stored language of the person at `address`, and whether they asked for it."""
    person = find_person_by_address(stack.runtime.store, address)
    return person.language, person.is_language_requested
