"""The approved templates that staff may send outside WhatsApp's 24-hour window."""

from collections.abc import Mapping

from turnline.conversation.inputs import StaffInput
from turnline.conversation.person import Consent, Person
from turnline.conversation.reply import Message
from turnline.conversation.turn import Turn
from turnline.definition.agent import Agent
from turnline.definition.playbook import Template
from turnline.flows.fields import build_person_fields, build_template_message
from turnline.language.analysis import MessageAnalysis
from turnline.policies.outreach import describe_unreviewed_template
from turnline.policies.results import PolicyResult


def find_template_problem(agent: Agent, person: Person, template_id: str) -> str | None:
    """Return the reason that staff may not send the template to `person`, or None. `agent` is in their language."""
    template = agent.templates.get(template_id)
    if not template or not template.whatsapp:
        return f'There is no template "{template_id}" with a WhatsApp version.'
    if not template.is_reviewed:
        return describe_unreviewed_template(template_id)
    if agent.source_language and agent.language not in template.whatsapp.translations:
        return f'The template "{template_id}" has no approved translation for "{agent.language}".'
    consents = (person.get_consent("marketing", "whatsapp"), person.get_consent("whatsapp_marketing"))
    if template.whatsapp.category == "marketing" and Consent.WITHDRAWN in consents:
        return f'The person has refused marketing, and the template "{template_id}" is not a utility template.'
    return None


def list_missing_fields(agent: Agent, person: Person, template: Template) -> list[str]:
    """Return the fields of `template` that the person's record cannot fill."""
    known_fields = build_person_fields(agent, person.facts)
    return [name for name in template.list_field_names() if not known_fields.get(name)]


def find_send_problem(agent: Agent, person: Person, template_id: str, fields: Mapping[str, str]) -> str | None:
    if problem := find_template_problem(agent, person, template_id):
        return problem
    missing = [
        name for name in list_missing_fields(agent, person, agent.templates[template_id]) if not fields.get(name)
    ]
    return f'The field "{missing[0]}" is missing.' if missing else None


def build_staff_template(agent: Agent, person: Person, template_id: str, fields: Mapping[str, str]) -> Message:
    """Raises MissingFieldError. `fields` only fills what the person's record lacks."""
    known_fields = {name: value for name, value in build_person_fields(agent, person.facts).items() if value}
    message = build_template_message(agent.templates[template_id], {**fields, **known_fields}, agent)
    return message.model_copy(update={"by": "staff"})


def check_staff_template(turn: Turn, agent: Agent, message: MessageAnalysis) -> PolicyResult | None:
    staff = turn.input.content
    if not isinstance(staff, StaffInput) or not staff.template:
        return None
    if not (problem := find_send_problem(agent, turn.person, staff.template, staff.fields)):
        return None
    return PolicyResult("template", problem, effects=[turn.build_notification("not_sent", problem, needs_human=True)])
