"""The names that an evaluation can reference. They are validated, since a typo under `never` could never fail."""

import re
from datetime import UTC, datetime

from turnline.capabilities.scheduling import reminders
from turnline.console.evaluation.format import NONE, WHATSAPP_OPTIONS, BookingSpec, Evaluation, Step
from turnline.conversation.inputs import Channel
from turnline.definition.agent import Agent
from turnline.definition.steps import Collect, Outcome, get_postal_code_name, get_step_id, get_value_name
from turnline.language.analysis import Feature
from turnline.language.context import LanguageContext
from turnline.language.selection import analyze_text

POLICIES = (
    *("test", "urgent", "help", "opt_in", "opt_out", "stale_timer", "stale_news", "loop_guard", "handoff", "paused"),
    *("consent", "template", "daily_cap", "scheduled", "flow_in_progress", "quiet_hours", "whatsapp_window"),
    *("declared_actions", "declared_fields", "confirmation", "typed_inputs", "verification", "outside_system"),
    *("availability", "own_booking", "booking_limit", "brief_is_private", "true_claims", "offered_times"),
    *("reply_language", "change_cutoff", "missed_call", "burst", "edit", "lead", "known_prices"),
)
NOTIFICATIONS = (
    *("booked", "moved", "cancelled", "change_refused", "double_booked", "no_free_times", "opted_out_with_booking"),
    *("handoff", "handoff_unanswered", "handoff_returned", "reminder_withheld", "paused", "urgent", "note", "loop"),
    *("outside_system", "check", "reply_blocked", "not_sent", "failed_turn", "possible_opt_out"),
    *(
        "opted_out_with_request",
        "late_reply",
        "late_edit",
        "number_changed",
        "calendar_not_updated",
        "remark",
        "missed_call",
        "file",
        "file_failed",
        "lead",
        "lead_completed",
    ),
)
CHANNELS: tuple[Channel, ...] = ("sms", "rcs", "whatsapp", "web")


def list_policy_names(agent: Agent) -> list[str]:
    hook_names = re.findall(r"^def ((?:before|after)_\w+)", agent.checks_source or "", re.MULTILINE)
    return [*POLICIES, *(check.name for check in agent.policies.checks), *hook_names]


def list_outcome_names(agent: Agent) -> set[str]:
    flow_outcomes = {
        step.outcome for playbook in agent.playbooks.values() for step in playbook.flow if isinstance(step, Outcome)
    }
    return flow_outcomes | ({reminders.OUTCOME} if agent.capabilities.scheduling else set())


def list_step_ids(agent: Agent) -> set[str]:
    return {get_step_id(step) for playbook in agent.playbooks.values() for step in playbook.flow}


def list_value_names(agent: Agent) -> set[str]:
    """Return the names of the Flow values that `collect` steps, bookings and integration outputs can set."""
    collected = (get_value_name(step) for playbook in agent.playbooks.values() for step in playbook.flow)
    outputs = (output for integration in agent.capabilities.integrations.values() for output in integration.outputs)
    booking_fields = [*BookingSpec.model_fields, "booking"] if agent.capabilities.scheduling else []
    steps = (step for playbook in agent.playbooks.values() for step in playbook.flow if isinstance(step, Collect))
    postal_codes = (get_postal_code_name(step.collect) for step in steps if step.type == "address")
    return {*filter(None, collected), *postal_codes, *outputs, *booking_fields, "answer"}


def list_agent_channels(agent: Agent) -> list[Channel]:
    """Return the channels that `agent` has configured, or only web if it has none."""
    has_location_number = any(location.number for location in agent.locations)
    return [
        channel
        for channel in CHANNELS
        if getattr(agent.channels, channel) or (channel == "sms" and has_location_number)
    ] or ["web"]


def list_step_channels(step: Step) -> tuple[Channel, ...]:
    if step.to or step.call:
        return ("sms",)
    if any(getattr(step, name) for name in WHATSAPP_OPTIONS):
        return ("whatsapp",)
    if step.open:
        return ("web",)
    needs_phone = step.outreach or step.appointment or step.provider or _is_consent_keyword(step.say or "")
    return CHANNELS[:-1] if needs_phone else CHANNELS


def _is_consent_keyword(text: str) -> bool:
    """Return whether `text` opts out or in on a phone, and means something else in the web chat."""
    analysis = analyze_text(text, LanguageContext(datetime.now(UTC)))
    request = analysis.consent_request
    if not request or request.kind == "help":
        return False
    return request.kind == "start" or Feature.MENTIONS_MESSAGES not in analysis.features


def list_evaluation_channels(agent: Agent, evaluation: Evaluation) -> list[Channel]:
    channel_constraints = [list_step_channels(step) for step in evaluation.steps if step and not step.channel]
    if any(person and person.number == NONE for person in evaluation.people.values()):
        channel_constraints.append(("whatsapp", "web"))
    return list(evaluation.channels) or [
        channel for channel in list_agent_channels(agent) if all(channel in allowed for allowed in channel_constraints)
    ]
