"""Loads compiled agents from the agents layer, which has one directory per agent id."""

from functools import cached_property
from pathlib import Path

from turnline.definition.agent import Agent
from turnline.retrieval.agent_index import AgentIndex

AGENT_FILE = "agent.json"


class UnknownAgentError(LookupError):
    """This stack has no agent with that id."""


class AgentCatalog:
    """Loads each file in `directory` on first use and caches it."""

    def __init__(self, directory: Path, encoder_directory: Path) -> None:
        self._directory = directory
        self._encoder_directory = encoder_directory
        self._sources: dict[str, Agent] = {}
        self._agents: dict[tuple[str, str | None], Agent] = {}
        self._indexes: dict[str, AgentIndex] = {}

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(sorted(path.parent.name for path in self._directory.glob(f"*/{AGENT_FILE}")))

    def load_agent(self, agent_id: str, language: str | None = None) -> Agent:
        """Return the agent as it replies to a person who uses `language`, by default its own."""
        if agent_id not in self.ids:
            raise UnknownAgentError("There is no such agent.")
        if (agent := self._agents.get((agent_id, language))) is None:
            agent = self._sources.get(agent_id) or self._read_agent(agent_id)
            agent = self._agents[agent_id, language] = agent.localize(language)
        return agent

    def _read_agent(self, agent_id: str) -> Agent:
        self._sources[agent_id] = Agent.model_validate_json((self._directory / agent_id / AGENT_FILE).read_bytes())
        return self._sources[agent_id]

    def get_index(self, agent_id: str) -> AgentIndex:
        if (index := self._indexes.get(agent_id)) is None:
            index = self._indexes.setdefault(agent_id, AgentIndex(self._directory / agent_id, self._encoder_directory))
        return index

    def clear_cache(self) -> None:
        self._sources.clear()
        self._agents.clear()
        self._indexes.clear()
