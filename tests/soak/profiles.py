"""The configurations that seeds run: an example agent, its customers' vocabulary, and the features in use."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from support.calendars import replace_scheduling
from support.mia import MIA
from turnline_infra.compiler import compile_agent, compile_agent_with_cache


@dataclass(frozen=True)
class Script:
    """What the customers who use one language write. In a message, {name} and {order} are the customer's own."""

    start: tuple
    """The paraphrases of a new customer's first goal."""
    changes: tuple
    """The goals that can follow a completed one, each a tuple of paraphrases."""
    question: str
    urgent: str | None = "I think it's an allergic reaction"
    human: str = "Talk to a person"
    answers: dict = field(default_factory=dict)
    """The possible answers, by a regular expression for the question."""
    yes: str = "yes"
    days: tuple = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
    times: tuple = ("{} morning", "{} afternoon", "{} at 3pm")
    fragments: tuple = ("quick question", "can I", "how much is")
    opt_outs: tuple = ("STOP", "Stop.", "unsubscribe", "please stop texting me")


@dataclass(frozen=True)
class Profile:
    compile_agent: Callable
    scripts: tuple
    providers: tuple = ("twilio", "rbm", "whatsapp")
    campaign_template: str | None = None
    external_services: tuple = ()
    has_model: bool = False
    is_upgrade: bool = False


@cache
def _compile_mia():
    """Compile Mia with a nudge: two consecutive agent-initiated messages, between which an opt-out can arrive."""
    with TemporaryDirectory() as temporary:
        directory = shutil.copytree(MIA, Path(temporary) / "mia")
        (directory / "templates/nudge.md").write_text("---\nname: Nudge\n---\nStill there?\n")
        book = directory / "playbooks/book.md"
        book.write_text(book.read_text("utf-8").replace("flow:\n", "nudge: nudge\nflow:\n"), "utf-8")
        return compile_agent(directory)


@cache
def _compile_example(agent_id):
    """A short `open_ahead` makes customers compete for slots."""
    compiled = compile_agent_with_cache(MIA.parent / agent_id)
    return replace_scheduling(compiled, open_ahead="7 days") if compiled.agent.capabilities.scheduling else compiled


_CHANGES = (("I need to reschedule",), ("Cancel my appointment",))
_NAME_ANSWER = {r"\bname\?": ("{name}",)}
_MIA_SCRIPT = Script(
    start=("I'd like to book a consultation", "could you book me in with somebody soon"),
    changes=(
        ("I need to reschedule", "something came up, so could we reschedule that call"),
        ("Cancel my appointment", "sadly I have to cancel the call we arranged"),
    ),
    question="how long is a facial?",
    answers=_NAME_ANSWER | {r"\bphone number\b.*\?": ("(212) 555-0142",)},
)
_SALON_SCRIPT = Script(
    start=("I need a haircut", "I'd like to book an appointment"),
    changes=_CHANGES,
    question="how much is a haircut?",
    answers=_NAME_ANSWER | {"Which service": ("Color", "Highlights", "Haircut"), "Who is it for": ("me",)},
    days=("Wednesday", "Friday"),
    times=("{} afternoon", "{} at 3pm", "{} at 3pm with Camila", "{} at 11am with Camila"),
)
_SPANISH_SALON_SCRIPT = Script(
    start=("Quiero hacer una cita",),
    changes=(("Necesito cambiar mi cita",), ("Quiero cancelar mi cita",)),
    question="¿cuánto cuesta un corte?",
    urgent="creo que es una reacción alérgica",
    human="Quiero hablar con una persona",
    answers={r"su nombre\?": ("{name}",), "Qué servicio": ("Tinte", "Corte de cabello"), "Para quién": ("para mí",)},
    yes="sí",
    days=("miércoles", "viernes"),
    times=("el {} por la tarde", "el {} a las 3 de la tarde", "el {} a las 3 de la tarde con Camila"),
    fragments=("una pregunta", "quiero"),
    opt_outs=("STOP", "no me manden más mensajes"),
)
_DENTAL_SCRIPT = Script(
    start=("I need a check-up at Lakeside", "Can I schedule a cleaning?"),
    changes=_CHANGES,
    question="what are your hours?",
    urgent="my tooth was knocked out",
    answers=_NAME_ANSWER
    | {
        "Who is the appointment for": ("me",),
        r"date of birth\?": ("7/31/1985",),
        "What is it for": ("Cleaning",),
        "Which office": ("Lakeside", "Lakeside", "Riverbend"),
    },
)
_SHOP_SCRIPT = Script(
    start=("I want to return something", "I'd like to return my order {order}"),
    changes=(("Where is my order?",),),
    question="is the skillet dishwasher safe?",
    urgent=None,
    answers={
        r"order number\?": ("{order}",),
        "which email address": ("{email}",),
        "like to send back": ("the kettle",),
        "What's the reason": ("It's damaged",),
    },
)

PROFILES = {
    "mia": Profile(_compile_mia, (_MIA_SCRIPT,), campaign_template="consult_invite", has_model=True),
    "salon": Profile(
        partial(_compile_example, "salon"),
        (_SALON_SCRIPT, _SPANISH_SALON_SCRIPT),
        campaign_template="come_back",
        external_services=("calendar",),
    ),
    "dental": Profile(
        partial(_compile_example, "dental"), (_DENTAL_SCRIPT,), ("twilio",), "missed_call", ("integration",)
    ),
    "upgrade": Profile(
        _compile_mia, (_MIA_SCRIPT,), campaign_template="consult_invite", has_model=True, is_upgrade=True
    ),
    "shop": Profile(
        partial(_compile_example, "shop"), (_SHOP_SCRIPT,), ("twilio", "rbm"), external_services=("integration",)
    ),
}
_ROTATION = ("mia", "salon", "dental", "upgrade", "shop", "salon", "mia", "dental", "salon", "upgrade")


def get_profile_name(seed):
    return _ROTATION[(seed - 1) % len(_ROTATION)]
