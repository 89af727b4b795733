"""Labels the router's candidates for the people who read a turn record."""

from collections.abc import Iterable

from turnline.conversation.trace import RoutingCandidate
from turnline.definition.agent import Agent
from turnline.language.retrieval_rules import Intent

_INTENT_LABELS: dict[str | None, str] = {
    Intent.BOOK: "a new booking",
    Intent.MOVE: "moving a booking",
    Intent.CANCEL: "cancelling a booking",
    Intent.LIST: "checking a booking",
    Intent.LATE: "running late",
    Intent.ATTEND: "confirming attendance",
    Intent.HUMAN: "asking for a person",
    Intent.COMPLAINT: "a complaint",
    Intent.TRACK_ORDER: "tracking an order",
    Intent.RETURN_ITEM: "returning an item",
    Intent.REPORT_PROBLEM: "reporting a problem",
    Intent.HOURS: "a question about hours",
    Intent.ADDRESS: "a question about the address",
    Intent.SERVICES: "a question about services",
    Intent.STAFF: "a question about staff",
    Intent.QUESTION: "a general question",
    Intent.CHAT: "small talk",
    Intent.JOB_STATUS: "checking on a job",
    Intent.CHANGE_ORDER: "changing an order",
    Intent.ABANDON: "dropping the request",
    Intent.OPT_OUT: "a request for no more messages",
    Intent.EMERGENCY: "an emergency",
    Intent.OUT_OF_SCOPE: "off topic",
}


def label_candidates(agent: Agent, candidates: Iterable[RoutingCandidate]) -> list[RoutingCandidate]:
    """Return `candidates`, each with the name of its Playbook in `agent`, or else its intent in plain words."""
    return [each.model_copy(update={"label": _get_label(agent, each)}) for each in candidates]


def _get_label(agent: Agent, candidate: RoutingCandidate) -> str:
    if candidate.playbook:
        return agent.playbooks[candidate.playbook].name
    return _INTENT_LABELS.get(candidate.intent) or str(candidate.intent).replace("_", " ")
