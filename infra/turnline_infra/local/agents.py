"""Compiles a local stack's agents into a directory that replaces the agents layer."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from turnline.agents import AgentCatalog
from turnline_infra.compiler import CompilationError, CompiledAgent, Diagnostic, compile_agent_with_cache
from turnline_infra.encoder_files import get_encoder_directory
from turnline_infra.pricing import add_model_price_or_fallback

AgentSource = Path | str | CompiledAgent
"""An agent's directory, or a compiled agent, which is never reloaded."""


class AgentLayer:
    """Stacks that use the same model may share a layer, which then writes and loads each file only once."""

    def __init__(self, sources: Sequence[AgentSource], layer_directory: Path, model_spec: str) -> None:
        self.layer_directory = layer_directory
        self.catalog = AgentCatalog(layer_directory, get_encoder_directory())
        self._model_spec = model_spec
        self._sources = sources
        self.compiled: dict[int, CompiledAgent] = {}
        """The last valid version of each agent, by its index in `sources`."""

    def compile_sources(self) -> list[Diagnostic]:
        """Compile every source and return the diagnostics. An agent with errors keeps its previous version."""
        diagnostics: list[Diagnostic] = []
        for index, source in enumerate(self._sources):
            try:
                self._install_agent(index, source)
            except CompilationError as error:
                diagnostics += error.diagnostics
        return diagnostics

    def _install_agent(self, index: int, source: AgentSource) -> None:
        compiled = source if isinstance(source, CompiledAgent) else compile_agent_with_cache(source)
        previous = self.compiled.get(index)
        file = Path(compiled.agent.id if isinstance(source, CompiledAgent) else source) / "agent.yaml"
        if any(
            other.agent.id == compiled.agent.id for other_index, other in self.compiled.items() if other_index != index
        ):
            raise CompilationError(
                [Diagnostic(file, 1, f'Another agent has the id "{compiled.agent.id}". Give this one its own.')]
            )
        if previous and previous.agent.id != compiled.agent.id:
            cause = f'This is running with the id "{previous.agent.id}". To change an id, start again.'
            raise CompilationError([Diagnostic(file, 1, cause)])
        if not previous or previous.agent.version != compiled.agent.version:
            compiled = replace(compiled, agent=add_model_price_or_fallback(compiled.agent, self._model_spec))
            compiled.write_files(self.layer_directory)
            self.compiled[index] = compiled


@contextmanager
def open_agent_layer(sources: AgentSource | Sequence[AgentSource], model_spec: str) -> Iterator[AgentLayer]:
    """Compile `sources` into a temporary directory. Raises CompilationError."""
    with TemporaryDirectory(prefix="turnline-") as directory:
        layer = AgentLayer(
            [sources] if isinstance(sources, AgentSource) else list(sources), Path(directory), model_spec
        )
        if diagnostics := layer.compile_sources():
            raise CompilationError(diagnostics)
        yield layer
