"""Handles a request for a representative who does not provide the requested service."""

from turnline.capabilities.business_facts import format_service_line, list_missing_services
from turnline.capabilities.scheduling.second_booking import SECOND_SERVICE
from turnline.capabilities.scheduling.services import list_named_services
from turnline.conversation.reply import Message
from turnline.definition.capabilities import Service
from turnline.flows.flow import Flow, RunningFlow


def list_unprovided_services(flow: Flow, representative: str) -> list[Service]:
    """Return the services that keep `representative` from every booking of `flow`."""
    agent, booking = flow.context.agent, flow.run.booking
    scheduling = agent.capabilities.scheduling
    assert scheduling
    values = (flow.values.get("service") or (booking and booking.service), flow.values.get(SECOND_SERVICE))
    missing = [list_missing_services(agent, representative, scheduling.list_services(each)) for each in values if each]
    return missing[0] if missing and all(missing) else []


def drop_unqualified_representative(flow: RunningFlow) -> None:
    """Say that the requested representative does not provide the service, and keep the rest of the request.

    The preference is stored, and applies again if the service changes.
    """
    context, run, request = flow.context, flow.run, flow.run.pending_time
    requested_name = request.constraint.representative if request else None
    if not (name := requested_name or run.prefers) or not (missing := list_unprovided_services(flow, name)):
        return
    run.prefers, run.pending_time = name, request and request.replace_representative(name, None)
    agent = context.agent
    if requested_name or list_named_services(context, context.message):
        text = format_service_line(agent, agent.wording.representative_lacks_service, name, missing)
        context.add_message(Message(text=text))
        context.add_trace(did=[f"Ignored the request for {name}, who does not provide the service."])
