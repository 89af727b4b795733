"""A scripted model that usually returns a valid decision, and occasionally a malformed or unsafe one."""

import re

from turnline.deciders.models.scripted import ScriptedModel
from turnline_infra.local.calls import Call

_FORMS_BY_PATTERN = {
    "book|free": {"playbook": "book"},
    "reschedule": {"playbook": "change", "values": {"change": "move"}},
    "cancel": {"playbook": "change", "values": {"change": "cancel"}},
    "facial": {"playbook": "treatments", "say": [{"text": "A facial takes an hour."}, {"text": "It suits any skin."}]},
    "": {"playbook": "welcome", "intent": "unclear"},
}
_INVALID_FORMS = (
    "not a form",
    {"playbook": "book", "intent": "yes"},
    {"playbook": "book", "actions": [{"name": "scheduling.book", "inputs": {"representative": "Sam"}}]},
    {"playbook": "change", "actions": [{"name": "scheduling.cancel"}]},
    {"playbook": "welcome", "say": [{"text": "You're booked, Ada. Sam will call you on Monday, Jan 4, 11:00 am."}]},
    {"playbook": "welcome", "say": [{"template": "booking_cancelled"}]},
)


def create_scripted_model(environment):
    def answer_prompt(prompt):
        newest = prompt.user_text.rpartition("Newest message")[2].strip().splitlines()[0].lower()
        if environment.faults.should_inject("wrong form", 0.08):
            return environment.rng.choice(_INVALID_FORMS)
        return next(form for pattern, form in _FORMS_BY_PATTERN.items() if re.search(pattern, newest))

    return ScriptedModel(
        lambda prompt: environment.stack.aws.calls.dispatch_call(
            Call("model", "complete", None), lambda: answer_prompt(prompt)
        )
    )
