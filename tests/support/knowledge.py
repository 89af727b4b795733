"""Knowledge search over a few passages, without a stack."""

from functools import cache

from turnline.retrieval.answers import list_related_hits, select_answer
from turnline.retrieval.encoder import load_encoder
from turnline.retrieval.index import SearchIndex
from turnline.retrieval.knowledge_search import KnowledgeSearch
from turnline.retrieval.knowledge_vectors import KnowledgeVectors
from turnline.retrieval.passages import Passage
from turnline_infra.compiler.text_vectors import encode_texts
from turnline_infra.encoder_files import get_encoder_directory


def build_row(line, title, description="", **values):
    cells = [(f"{header}: ", f"{header}: {value}.") for header, value in values.items()]
    cells += [("", description)] if description else []
    return Passage(f"shop.csv:{line}", title, " ".join([f"{title}.", *(text for _, text in cells)]), tuple(cells))


@cache
def build_search(passages):
    index = SearchIndex.from_json(SearchIndex.build(passages).to_json())
    encoder = load_encoder(get_encoder_directory())
    return KnowledgeSearch(index, KnowledgeVectors.build(index, encode_texts), encoder), index.rules


def find_answer(passages, question):
    search, rules = build_search(tuple(passages))
    return select_answer(search.search(question), rules)


def list_answer_sources(passages, question):
    answer = find_answer(passages, question)
    return [hit.passage.source for hit in answer.hits] if answer and not answer.is_partial else []


def list_related_titles(passages, question):
    search, rules = build_search(tuple(passages))
    return [hit.passage.title for hit in list_related_hits(search.search(question), rules)]
