"""Handoff: giving the conversation to staff, so that nobody is left waiting for ever."""

from datetime import datetime, time, timedelta

from turnline.capabilities.capability import Action, ActionCall, Capability
from turnline.conversation.effects import ChangeOwner, Effect
from turnline.conversation.inputs import TimerInput
from turnline.conversation.snapshot import Handoff
from turnline.conversation.turn import Turn
from turnline.definition.agent import Agent
from turnline.definition.playbook import Playbook
from turnline.definition.steps import QuestionStep, get_value_name
from turnline.definition.values import is_open, parse_weekly_hours
from turnline.flows.actions import ActionResult
from turnline.flows.fields import build_time_fields

HANDOFF_ACTION = "handoff.request"
HANDOFF_CHIP_TARGET = "@human"
"""In place of a Playbook's id in a chip's payload: ask for staff."""

_MAX_REASON_LENGTH = 500


def find_handoff_playbook(agent: Agent) -> Playbook | None:
    """Return the owner's own way of reaching staff: the shortest Flow that asks for them directly."""
    candidates = [
        playbook
        for playbook in agent.playbooks.values()
        if playbook.has_action(HANDOFF_ACTION) and (len(playbook.flow) <= 2 or not _has_questions(playbook))
    ]
    return min(candidates, key=lambda playbook: len(playbook.flow), default=None)


def _has_questions(playbook: Playbook) -> bool:
    """The location does not count, since it only decides whose staff are notified."""
    return any(isinstance(step, QuestionStep) and get_value_name(step) != "location" for step in playbook.flow)


def build_waiting_effects(turn: Turn, agent: Agent, reason: str, notification_kind: str = "handoff") -> list[Effect]:
    """Notify staff. If none answers, they are notified again, and at last the agent takes the conversation back."""
    settings, location = agent.policies.handoff, turn.current_dialogue.location
    previous = turn.snapshot.handoff or Handoff(id=turn.id, since=turn.now)
    handoff = previous.model_copy(update={"id": turn.id, "waiting": True})
    staffed_at = find_next_staffed_time(agent, location, turn.now)
    escalate_at = find_next_staffed_time(agent, location, staffed_at + settings.raise_again_after)
    return [
        ChangeOwner(handoff=handoff),
        turn.build_notification(notification_kind, reason, needs_human=True),
        turn.build_timer(escalate_at, TimerInput(purpose="raise_handoff", about=handoff.id)),
        turn.build_timer(escalate_at + settings.return_after, TimerInput(purpose="end_handoff", about=handoff.id)),
    ]


def build_away_line(turn: Turn, agent: Agent) -> str | None:
    """Return when to expect an answer, or None if staff are there now."""
    location = turn.current_dialogue.location
    staffed_at = find_next_staffed_time(agent, location, turn.now)
    if staffed_at == turn.now:
        return None
    fields = build_time_fields(agent, turn, staffed_at, location, is_lower_bound=True)
    return agent.format_wording(agent.wording.handoff_closed, **fields)


def find_next_staffed_time(agent: Agent, location_name: str | None, now: datetime) -> datetime:
    """Return `now`, or when staff are next there. With no location known, the first to open counts."""
    location = agent.get_location(location_name)
    fallback_locations = () if agent.hours else agent.locations
    locations = (location,) if location else fallback_locations
    schedules = [(each.hours or agent.hours, agent.get_time_zone(each.name)) for each in locations]
    openings = []
    for hours, zone in schedules or [(agent.hours, agent.get_time_zone())]:
        local_now = now.astimezone(zone)
        if not hours or is_open(hours, local_now):
            return now
        for day in (local_now.date() + timedelta(days) for days in range(8)):
            midnight = datetime.combine(day, time(), zone)
            openings += [midnight + timedelta(minutes=opens) for opens, _ in parse_weekly_hours(hours)[day.weekday()]]
    return min((opening for opening in openings if opening > now), default=now)


def _request_handoff(call: ActionCall) -> ActionResult:
    turn, agent = call.context.turn, call.context.agent
    reason = call.inputs.get("reason", "The person asked for a human.")[:_MAX_REASON_LENGTH]
    effects = (
        [] if turn.changes_owner else [*build_waiting_effects(turn, agent, reason), turn.build_event("Handoff Asked")]
    )
    if line := build_away_line(turn, agent):
        return ActionResult("Asked staff to take over when they are back.", line=line, effects=effects)
    return ActionResult("Asked staff to take over.", line=agent.format_wording(agent.wording.handoff), effects=effects)


HANDOFF = Capability(
    "Handoff",
    is_used=lambda agent: True,
    list_actions=lambda agent: [
        Action(HANDOFF_ACTION, "give the conversation to a human", _request_handoff, may_have=("reason",))
    ],
)
