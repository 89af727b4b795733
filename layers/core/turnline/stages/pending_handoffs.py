"""Detects a request for staff that waits for a location. The person may never answer that question."""

from turnline.capabilities.handoff import find_handoff_playbook
from turnline.conversation.outbox import Notification
from turnline.conversation.snapshot import Dialogue
from turnline.conversation.turn import Turn
from turnline.definition.agent import Agent


def find_pending_handoff(turn: Turn, agent: Agent, dialogue: Dialogue) -> Notification | None:
    """Return the reason to queue the person if `turn` left the handoff Flow at a question. The answer alerts staff."""
    run = dialogue.current_run
    if not run or not turn.input.is_from_person or not turn.reply:
        return None
    if not (playbook := find_handoff_playbook(agent)) or playbook.id != run.playbook:
        return None
    return turn.build_notification("handoff", "The person asked for a human.", needs_human=True)
