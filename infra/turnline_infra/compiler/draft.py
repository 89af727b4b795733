"""A parsed but unchecked agent with its source nodes, and the name checks that all its parts share."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from turnline.definition.agent import Agent
from turnline.definition.steps import get_value_name
from turnline_infra.compiler.diagnostics import SourceNode, format_hint, quote_text


@dataclass(frozen=True)
class AgentDraft:
    agent: Agent
    """A setting that was rejected holds its default or an empty value."""
    settings_node: SourceNode | None
    """None if agent.yaml could not be parsed. Checks that depend on it are then skipped."""
    playbook_nodes: dict[str, SourceNode]
    """By id. Includes files that could not be parsed and so are missing from `agent`, as does `template_nodes`."""
    template_nodes: dict[str, SourceNode]
    checks_file: SourceNode | None
    has_knowledge: bool = False

    @cached_property
    def stores_birth_dates(self) -> bool:
        capabilities = self.agent.capabilities
        collected_names = (get_value_name(step) for playbook in self.agent.playbooks.values() for step in playbook.flow)
        has_diary = bool(capabilities.scheduling and capabilities.scheduling.has_external_calendar)
        return has_diary or "birth_date" in (*capabilities.people.fields, *collected_names)

    @property
    def person_fields(self) -> list[str]:
        return ["name", *self.agent.capabilities.people.fields]

    def check_playbook_reference(self, playbook_id: str | None, node: SourceNode) -> None:
        check_reference(playbook_id, self.playbook_nodes, node, "There is no Playbook {} in playbooks/.")

    def check_template_reference(self, template_id: str | None, node: SourceNode) -> None:
        check_reference(template_id, self.template_nodes, node, "There is no template {} in templates/.")


def check_reference(name: str | None, defined_names: Collection[str], node: SourceNode, message: str) -> None:
    """Report `message`, with `name` in place of its {}, if `name` is set and not in `defined_names`."""
    if name and name not in defined_names:
        node.report_error(message.replace("{}", quote_text(name)) + format_hint(name, defined_names))


def check_unique(named_nodes: Iterable[tuple[str | None, SourceNode]]) -> None:
    """Report each name in `named_nodes` that repeats an earlier one, ignoring case."""
    first_nodes: dict[str, SourceNode] = {}
    for name, node in named_nodes:
        if not name:
            continue
        if first := first_nodes.get(name.casefold()):
            location = f"line {first.line}" if first.path == node.path else f"line {first.line} of {first.path.name}"
            advice = "They must differ, so change or remove one."
            node.report_error(f"{quote_text(name)} is already used on {location}. {advice}")
        first_nodes.setdefault(name.casefold(), node)
