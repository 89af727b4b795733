"""Loads an agent in a person's language, outside a turn."""

from turnline.definition.agent import Agent
from turnline.runtime import Runtime
from turnline.store.conversations import read_person


def load_localized_agent(runtime: Runtime, agent_id: str, person_id: str) -> Agent:
    """Return the agent as it replies to `person_id`. For an agent with one language, no item is read."""
    person = read_person(runtime.store, person_id) if runtime.agents.load_agent(agent_id).languages else None
    return runtime.agents.load_agent(agent_id, person.language if person else None)
