"""The definition that a Flow run is pinned to when it starts, so that a redeploy does not affect the run."""

from functools import cached_property

from pydantic import Field

from turnline.base import FrozenModel
from turnline.definition.agent import Agent
from turnline.definition.playbook import Playbook, Template
from turnline.definition.steps import Send
from turnline.definition.texts import list_playbook_texts, select_translations
from turnline.definition.values import Translations
from turnline.ids import compute_digest


class FlowDefinition(FrozenModel):
    """A Playbook's steps and the templates that they send."""

    playbook: Playbook
    templates: dict[str, Template]
    translations: Translations = Field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        return compute_digest(self.model_dump_json(exclude_defaults=True))


_DEFINITIONS: dict[tuple[str, str, str], FlowDefinition] = {}
"""By agent id, agent version and Playbook id. A version is a digest of the content, so an entry never goes stale."""


def build_definition(agent: Agent, playbook: Playbook) -> FlowDefinition:
    """Return the definition that a new run of `playbook` uses."""
    key = agent.id, agent.version, playbook.id
    if key not in _DEFINITIONS:
        templates = {step.send: agent.templates[step.send] for step in playbook.flow if isinstance(step, Send)}
        _DEFINITIONS[key] = FlowDefinition(
            playbook=playbook.model_copy(update={"examples": (), "body": ""}),
            templates=templates,
            translations=select_translations(agent.translations, list_playbook_texts(playbook)),
        )
    return _DEFINITIONS[key]
