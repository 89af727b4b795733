"""Builds an agent's index, vectors and router, or reads them from the cache.

The modules that use numpy are imported only on a cache miss, which keeps `turnline check` fast.
"""

from collections.abc import Sequence
from typing import NamedTuple

from turnline.definition.agent import Agent
from turnline.ids import compute_digest
from turnline.language.pack import get_language_pack
from turnline.retrieval.index import SearchIndex
from turnline.retrieval.passages import Passage
from turnline_infra.cache import get_or_compute


class KnowledgeFiles(NamedTuple):
    index_json: bytes
    vectors: bytes


def compile_knowledge(passages: Sequence[Passage], locale: str) -> KnowledgeFiles:
    key = compute_digest(locale, [(each.source, each.title, each.text, each.cells) for each in passages])
    index_json = get_or_compute(f"index {key}", lambda: SearchIndex.build(passages, locale).to_json().encode())

    def build_vectors() -> bytes:
        from turnline.retrieval.knowledge_vectors import KnowledgeVectors
        from turnline_infra.compiler.router_training import serialize_arrays
        from turnline_infra.compiler.text_vectors import encode_texts

        return serialize_arrays(KnowledgeVectors.build(SearchIndex.from_json(index_json.decode()), encode_texts))

    return KnowledgeFiles(index_json, get_or_compute(f"vectors {key}", build_vectors))


def compile_router(agent: Agent, passages: Sequence[Passage]) -> bytes:
    """Return the content of the router file."""

    def build_router() -> bytes:
        from turnline_infra.compiler.router_training import train_router

        return train_router(agent, passages)

    return get_or_compute(f"agent {agent.version}", build_router)


def compile_options(agent: Agent) -> bytes:
    """Return the content of the file with the vectors of the agent's option names."""

    def build_vectors() -> bytes:
        from turnline_infra.compiler.option_encoding import encode_options
        from turnline_infra.compiler.router_training import serialize_arrays

        return serialize_arrays(encode_options(agent))

    return get_or_compute(f"options {agent.version}", build_vectors)


def compile_classifier() -> bytes:
    """Return the content of the reply classifier's file."""

    def build_classifier() -> bytes:
        from turnline_infra.compiler.classifier_training import train_classifier
        from turnline_infra.compiler.router_training import serialize_arrays

        return serialize_arrays(train_classifier(get_language_pack().retrieval_rules))

    return get_or_compute("classifier", build_classifier)
