"""The example salon at a given scale, for the benchmark of features."""

import base64
import csv
import shutil
from contextlib import contextmanager
from datetime import timedelta
from itertools import count

import yaml

from support.commands import turnline
from support.console import Console
from support.documents import write_files
from support.files import PNG
from support.mia import MIA, MONDAY
from support.providers import RCS_SENDER, SMS_SENDER, WHATSAPP_SENDER
from support.whatsapp import WhatsAppPhone
from turnline_infra.compiler import compile_agent
from turnline_infra.local.chat import Chat

PERSON_COUNT = 10
FILE_SIZE = 100_000
TAKEN_SLOT = {"start": "2027-01-05T10:00:00-06:00", "representative": "Camila"}
WAITLIST_REQUEST = ("Put me on the waitlist for a haircut on Tuesday at 10am with Camila", "Jo Park")
POSTAL_CODE_COUNT = 20
STAFF_TEMPLATE_COUNT = 3
HOME_VISIT_PLAYBOOK = """---
name: Home visit
when: The person wants a stylist to come to their home.
examples: [I need a home visit, Can a stylist come to my house?]
lead: yes
flow:
  - {collect: address, type: address, ask: "What is the address?"}
  - {branch: postal_code, one_of: [POSTAL_CODES], otherwise: outside}
  - confirm: Send a stylist to {address}?
  - {act: notifications.raise, inputs: {text: A home visit}}
  - {say: We will call you., then: end}
  - {say: "We don't serve {postal_code}.", id: outside}
---
"""
STAFF_TEMPLATE = """---
name: Staff message INDEX
whatsapp: {name: staff_INDEX, category: utility, parameters: [time]}
---
{business}: please call us before {time} about order INDEX.
"""


class Salon:
    """A stack of the salon at `scale`. Its people have questions, bookings, handoffs and waitlist entries."""

    def __init__(self, stack, directory, scale):
        self.stack, self.directory, self.scale = stack, directory, scale
        self.console = Console(stack, "salon")
        self.numbers = (f"+1{area}555{line:04}" for area in count(212) for line in range(100, 190))
        self.block_times = (MONDAY + timedelta(days=8, minutes=5 * index) for index in count())
        self.console.ask("POST", "bookings", self.build_booking() | TAKEN_SLOT)
        for _ in range(scale):
            self.open_whatsapp(*WAITLIST_REQUEST)
        for index in range(PERSON_COUNT * scale):
            self.open_chat().say(f"Do you sell gift box number {index}?")
            self.open_chat().say("I want to talk to a person") if index % 2 else self.create_booking()

    def open_chat(self):
        return Chat(self.stack, "salon", next(self.numbers), channel="sms")

    def open_whatsapp(self, *texts):
        phone = WhatsAppPhone(self.stack, next(self.numbers), "salon")
        phone.say_all(*texts)
        return phone

    def find_slot(self):
        since = (MONDAY + timedelta(days=9)).isoformat()
        slot = self.console.get("free-times", since=since, service="Haircut", limit=1)["items"][0]
        return {name: slot[name] for name in ("start", "representative")}

    def build_booking(self):
        person = {"phone": next(self.numbers), "name": "Jo Park", "consent": True, "channel": "sms"}
        return self.find_slot() | person | {"service": "Haircut"}

    def create_booking(self, **fields):
        """Return the console's path of a new booking."""
        stored = self.console.ask("POST", "bookings", self.build_booking() | fields)
        return f"people/{stored['person_id']}/bookings/{stored['booking']['id']}"

    def create_conversation(self):
        return f"conversations/{self.open_chat().say('I want to talk to a person').anchor}"

    def copy_with_calendars(self, calendar_url):
        """Return the directory of a copy of the agent in which each representative has a calendar at `calendar_url`."""
        directory = shutil.copytree(self.directory, self.directory.parent / "calendars" / "salon", dirs_exist_ok=True)
        with _edit_settings(directory) as settings:
            for index, representative in enumerate(settings["capabilities"]["scheduling"]["representatives"]):
                representative["calendar"] = {
                    "caldav": f"{calendar_url}/{index}/",
                    "username": "user",
                    "secret": "calendar",
                }
        return directory

    def build_photo(self):
        return PNG.ljust(FILE_SIZE * self.scale, b"\0")

    def encode_photo(self):
        return {"name": "photo.png", "data": base64.b64encode(self.build_photo()).decode()}


@contextmanager
def _edit_settings(directory):
    settings = yaml.load((directory / "agent.yaml").read_text("utf-8"), yaml.BaseLoader)
    yield settings
    write_files(directory, {"agent.yaml": yaml.safe_dump(settings).replace(": ''", ":")})


def write_salon(directory, scale):
    shutil.copytree(MIA.with_name("salon"), directory, ignore=shutil.ignore_patterns("evals"))
    with _edit_settings(directory) as settings:
        for channel, sender in {"sms": SMS_SENDER, "rcs": RCS_SENDER, "whatsapp": WHATSAPP_SENDER}.items():
            settings["channels"][channel]["sender"] = sender
        representatives = settings["capabilities"]["scheduling"]["representatives"]
        representatives += [representatives[-1] | {"name": f"Stylist {index}"} for index in range(3 * scale - 3)]
    catalogue = "name,price\n" + "".join(f"Shampoo {index},${index}\n" for index in range(50 * scale))
    files = dict.fromkeys(("knowledge/shop.csv", "translations/es/knowledge/shop.csv"), catalogue)
    postal_codes = [str(78201 + index) for index in range(POSTAL_CODE_COUNT * scale)]
    files["playbooks/home_visit.md"] = HOME_VISIT_PLAYBOOK.replace("POSTAL_CODES", ", ".join(postal_codes))
    write_files(directory, files)
    _write_staff_templates(directory, STAFF_TEMPLATE_COUNT * scale)
    return directory


def _complete_translations(directory):
    """Add the new texts to the Spanish sheet, with the English as the translation, so that the agent compiles."""
    turnline("translate", "es", directory)
    path = directory / "translations/es/texts.csv"
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [[where, english, spanish or english] for where, english, spanish in csv.reader(file)]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(rows)


def _write_staff_templates(directory, template_count):
    """Write reviewed templates. Their ids are `staff_0` and so on."""
    texts = {f"staff_{index}": STAFF_TEMPLATE.replace("INDEX", str(index)) for index in range(template_count)}
    write_files(directory, {f"templates/{name}.md": text for name, text in texts.items()})
    _complete_translations(directory)
    templates = compile_agent(directory).agent.templates
    for name, text in texts.items():
        reviewed_text = text.replace("---\n", f'---\nreviewed: "{templates[name].fingerprint}"\n', 1)
        write_files(directory, {f"templates/{name}.md": reviewed_text})
