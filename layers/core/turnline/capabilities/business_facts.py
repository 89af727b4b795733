"""Customer-ready sentences about the hours, addresses, services and staff in agent.yaml.

Each function returns None if agent.yaml lacks the fact, so that the caller can search Knowledge instead.
"""

from collections.abc import Mapping, Sequence

from turnline.definition.agent import Agent
from turnline.definition.capabilities import MAX_LISTED_SERVICES, Location, Representative, Scheduling, Service
from turnline.definition.values import parse_weekly_hours
from turnline.language.pack import get_language_pack


def describe_hours(agent: Agent, location: str | None = None) -> str | None:
    """Return the opening hours of `location`, or of each location if it is None.

    A location without `hours` has the agent's. Representatives' hours are not used, since they only bound appointments.
    """
    locations = _select_locations(agent, location)
    if not any(each.hours for each in locations):
        hours = _format_hours(agent, agent.hours)
        return agent.format_wording(agent.wording.opening_hours, hours=hours) if hours else None
    sentences = [
        agent.format_wording(agent.wording.location_hours, location=agent.translate(each.name), hours=hours)
        for each in locations
        if (hours := _format_hours(agent, each.hours or agent.hours))
    ]
    return " ".join(sentences) or None


def describe_address(agent: Agent, location: str | None = None) -> str | None:
    """Return the address of `location`, or of each location if it is None."""
    sentences = [
        agent.format_wording(
            agent.wording.location_address, location=agent.translate(each.name), address=each.address.rstrip(".")
        )
        for each in _select_locations(agent, location)
    ]
    return " ".join(sentences) or None


def describe_services(agent: Agent, selection: Sequence[Service] = ()) -> str | None:
    """Return the services in `selection`, or else all bookable services, each with its length and price."""
    scheduling = agent.capabilities.scheduling
    if not scheduling or not scheduling.services:
        return None
    services = [describe_service(agent, each) for each in selection or scheduling.services]
    return agent.format_wording(agent.wording.services, services=_format_service_list(agent, services))


def describe_service(agent: Agent, service: Service) -> str:
    details = get_language_pack(agent.locale).format_duration(service.length), agent.translate(service.price or "")
    return f"{agent.translate(service.name)} ({', '.join(filter(None, details))})"


def describe_service_length(agent: Agent, service: Service) -> str:
    length = get_language_pack(agent.locale).format_duration(service.length)
    return agent.format_wording(agent.wording.service_length, service=agent.translate(service.name), length=length)


def describe_service_price(agent: Agent, service: Service) -> str | None:
    fields = {"service": agent.translate(service.name), "price": agent.translate(service.price or "").rstrip(".")}
    return agent.format_wording(agent.wording.service_price, **fields) if service.price else None


def describe_staff(agent: Agent, representative: str | None = None) -> str | None:
    """Return the working hours and services of `representative`, or every representative's name if it is None."""
    scheduling, language = agent.capabilities.scheduling, get_language_pack(agent.locale)
    if not scheduling:
        return None
    if representative is None:
        return agent.format_wording(agent.wording.staff, names=language.format_list(agent.representative_names))
    definition = next((each for each in scheduling.representatives if each.name == representative), None)
    if not definition:
        return None
    sentences = _describe_schedule(agent, scheduling, definition)
    services = [each for each in scheduling.services if scheduling.can_provide_service(representative, each.name, None)]
    if 0 < len(services) < len(scheduling.services):
        sentences.append(format_service_line(agent, agent.wording.representative_services, representative, services))
    return " ".join(sentences) or None


def describe_providers(agent: Agent, service: Service) -> str | None:
    """Return the representatives who provide `service`."""
    scheduling = agent.capabilities.scheduling
    assert scheduling
    names = [name for name in agent.representative_names if scheduling.can_provide_service(name, service.name, None)]
    fields = {
        "services": agent.translate(service.name),
        "representative": get_language_pack(agent.locale).format_list(names),
    }
    return agent.format_wording(agent.wording.representative_services, **fields) if names else None


def describe_qualifications(agent: Agent, representative: str, services: Sequence[Service]) -> str:
    """Return which of `services` `representative` provides, and who provides each of the others."""
    missing = list_missing_services(agent, representative, services)
    sentences: list[str | None] = []
    if provided := [each for each in services if each not in missing]:
        sentences.append(format_service_line(agent, agent.wording.representative_services, representative, provided))
    if missing:
        sentences.append(
            format_service_line(agent, agent.wording.representative_lacks_service, representative, missing)
        )
    return " ".join(filter(None, (*sentences, *(describe_providers(agent, each) for each in missing))))


def list_missing_services(agent: Agent, representative: str, services: Sequence[Service]) -> list[Service]:
    """Return those of `services` that `representative` does not provide."""
    scheduling = agent.capabilities.scheduling
    assert scheduling
    return [each for each in services if not scheduling.can_provide_service(representative, each.name, None)]


def format_service_line(agent: Agent, line: str, representative: str, services: Sequence[Service]) -> str:
    names = _format_service_list(agent, [agent.translate(each.name) for each in services])
    return agent.format_wording(line, representative=representative, services=names)


def _describe_schedule(agent: Agent, scheduling: Scheduling, representative: Representative) -> list[str]:
    """Return sentences on when and where `representative` works. An external calendar overrides the hours."""
    wording, name = agent.wording, representative.name
    if scheduling.has_external_calendar:
        locations = get_language_pack(agent.locale).format_list(list(map(agent.translate, representative.hours_at)))
        return (
            [agent.format_wording(wording.representative_locations, representative=name, locations=locations)]
            if locations
            else []
        )
    template = wording.representative_hours_at if representative.hours_at else wording.representative_hours
    sentences = []
    for location, weekly_hours in (representative.hours_at or {"": representative.hours}).items():
        if hours := _format_hours(agent, weekly_hours):
            if representative.time_zone not in (None, agent.get_time_zone(location).key):
                hours += f" ({representative.time_zone})"
            sentences.append(
                agent.format_wording(template, representative=name, location=agent.translate(location), hours=hours)
            )
    return sentences


def _format_service_list(agent: Agent, services: list[str]) -> str:
    if (omitted_count := len(services) - MAX_LISTED_SERVICES) > 1:
        omitted = agent.format_wording(agent.wording.more_services, count=str(omitted_count))
        services = [*services[:MAX_LISTED_SERVICES], omitted]
    return get_language_pack(agent.locale).format_list(services)


def _select_locations(agent: Agent, name: str | None) -> tuple[Location, ...]:
    location = agent.get_location(name)
    return (location,) if location else agent.locations


def _format_hours(agent: Agent, hours: Mapping[str, str] | None) -> str:
    return get_language_pack(agent.locale).format_weekly_hours(parse_weekly_hours(hours or {}))
