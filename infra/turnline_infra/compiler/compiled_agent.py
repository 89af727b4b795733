"""The compiler's entry points, and the deployable files that they build."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from turnline.agents import AGENT_FILE
from turnline.definition.agent import Agent
from turnline.language.pack import LANGUAGES
from turnline.retrieval.agent_index import (
    CLASSIFIER_FILE,
    KNOWLEDGE_FILE,
    KNOWLEDGE_VECTORS_FILE,
    OPTIONS_FILE,
    ROUTER_FILE,
    get_file_name,
)
from turnline.retrieval.passages import Passage
from turnline_infra.compiler.diagnostics import Diagnostic
from turnline_infra.compiler.search_data import (
    KnowledgeFiles,
    compile_classifier,
    compile_knowledge,
    compile_options,
    compile_router,
)
from turnline_infra.directory_digest import get_or_compute_for_directory


class CheckedSources(NamedTuple):
    agent: Agent
    passages: list[Passage]
    passages_by_language: dict[str, list[Passage]]
    """Only for the languages that have translated Knowledge."""
    warnings: tuple[Diagnostic, ...]


@dataclass(frozen=True, slots=True)
class CompiledAgent:
    agent: Agent
    passages: dict[str | None, list[Passage]]
    """Knowledge, under None, and its translations by language."""
    build_knowledge: Callable[[], dict[str | None, KnowledgeFiles]] = field(compare=False)
    """Indexes and encodes `passages`. It is deferred, because checking an agent does not need it."""
    build_router: Callable[[], bytes] = field(compare=False)
    """Returns the content of the router file. Training is deferred too."""
    warnings: tuple[Diagnostic, ...] = ()

    def write_files(self, agents_directory: Path) -> None:
        """Write the definition and the search data under `agents_directory`, where `turnline.agents` reads them."""
        output_directory = agents_directory / self.agent.id
        output_directory.mkdir(parents=True, exist_ok=True)
        for language in LANGUAGES.keys() - self.passages.keys():  # A previous version may have had it.
            (output_directory / get_file_name(KNOWLEDGE_FILE, language)).unlink(missing_ok=True)
        contents = {}
        for code, (index_json, vectors) in self.build_knowledge().items():
            contents[get_file_name(KNOWLEDGE_VECTORS_FILE, code)] = vectors
            contents[get_file_name(KNOWLEDGE_FILE, code)] = index_json
        contents |= {
            ROUTER_FILE: self.build_router(),
            OPTIONS_FILE: compile_options(self.agent),
            CLASSIFIER_FILE: compile_classifier(),
            AGENT_FILE: self.agent.model_dump_json().encode(),
        }
        for name, content in contents.items():
            # Replace atomically, because a running stack may be reading the file.
            temporary_path = output_directory / f"{name}.partial"
            temporary_path.write_bytes(content)
            temporary_path.replace(output_directory / name)


def compile_agent(directory: Path | str) -> CompiledAgent:
    """Compile the agent in `directory`, or raise one exception that holds every diagnostic."""
    return _add_search_data(_load_sources(Path(directory)))


def compile_agent_with_cache(directory: Path | str) -> CompiledAgent:
    """Like `compile_agent`, but skip the parsing and the checks if `directory` is unchanged since they passed."""
    path = Path(directory)
    sources = get_or_compute_for_directory("sources", path, lambda: pickle.dumps(_load_sources(path)))
    return _add_search_data(pickle.loads(sources))


def _load_sources(directory: Path) -> CheckedSources:
    from turnline_infra.compiler.directory_loader import load_sources  # Slow to import, and a cache hit skips it.

    return load_sources(directory)


def _add_search_data(sources: CheckedSources) -> CompiledAgent:
    agent = sources.agent
    locales = {None: agent.locale} | {code: f"{code}-{agent.region}" for code in sources.passages_by_language}
    passages = {None: sources.passages} | sources.passages_by_language
    return CompiledAgent(
        agent,
        passages,
        build_knowledge=cache(lambda: {code: compile_knowledge(passages[code], locales[code]) for code in passages}),
        build_router=cache(partial(compile_router, agent, sources.passages)),
        warnings=sources.warnings,
    )
