"""Reading, indexing, loading and searching a generated 10,000-row catalogue.

The first compilation is estimated: that of an edited catalogue, plus the encoding of a sample, extrapolated.
The catalogue of 45,000 rows repeats those rows. Vectors are cached by text, so it needs no more encoding, while its
index and its matrix of vectors have their full size.
"""

import csv
import json
import random
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from uuid import uuid4

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.bench_understanding import write_agent
from benchmarks.options import get_limit
from support.commands import turnline
from turnline.language.pack import get_language_pack
from turnline.retrieval.agent_index import KNOWLEDGE_FILE, KNOWLEDGE_VECTORS_FILE, AgentIndex
from turnline.retrieval.answers import select_answer
from turnline.retrieval.encoder import load_encoder
from turnline_infra.compiler.knowledge_files import read_knowledge
from turnline_infra.compiler.search_data import compile_knowledge
from turnline_infra.compiler.text_vectors import encode_texts
from turnline_infra.encoder_files import CACHE_VARIABLE, DIRECTORY_VARIABLE, get_cache_directory, get_encoder_directory
from turnline_infra.environment import override_environment

ROWS = min(get_limit() or 10_000, 10_000)
LARGE_ROW_COUNT = ROWS * 9 // 2
ENCODING_SAMPLE_SIZE = 400
QUERY_COUNT = min(100, ROWS)


def _generate_word(rng):
    return "".join(rng.choice("bdfgklmnprtvz") + rng.choice("aiou") for _ in range(rng.randint(3, 5)))


def _measure_cpu_ms(function):
    started = time.process_time()
    result = function()
    return result, (time.process_time() - started) * 1000


def _measure_seconds(function):
    started = time.perf_counter()
    function()
    return time.perf_counter() - started


def _write_catalogue(directory, rows):
    with (directory / "catalogue.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["sku", "name", "price", "description"], *rows])


def _estimate_encoding_seconds(passages):
    """Extrapolate from a sample in an empty cache. Each passage is encoded alone, so the time is linear."""
    sample = [passage.text for passage in passages[:ENCODING_SAMPLE_SIZE]]
    with tempfile.TemporaryDirectory() as empty_cache, override_environment({CACHE_VARIABLE: empty_cache}):
        load_encoder(get_encoder_directory()).encode_text.cache_clear()
        return _measure_seconds(lambda: encode_texts(sample)) * len(passages) / len(sample)


def _write_shop(directory, rows):
    agent_directory = write_agent(Path(directory, "shop"), {}, "# Hours\n\nWe open at nine.\n")
    _write_catalogue(agent_directory / "knowledge", rows)
    return agent_directory


def _measure_check_seconds(rows):
    """Return the CPU time of `turnline check`, in this process, on an agent whose catalogue has `rows`."""
    with tempfile.TemporaryDirectory() as directory:
        agent_directory = _write_shop(directory, rows)
        result, cpu_ms = _measure_cpu_ms(lambda: turnline("check", agent_directory))
    assert result.exit_code == 0, result.output
    return round(cpu_ms / 1000, 1)


def _measure_edited_turn_seconds(rows):
    """Return the CPU time of `turnline chat`, in this process, to its answer about a row that was just edited."""
    with tempfile.TemporaryDirectory() as directory:
        for _ in range(2):  # The first run caches every vector except that of the edited row.
            agent_directory = _write_shop(directory, [["ZZ-1", "copper kettle", "$12.34", uuid4().hex], *rows[1:]])
            chat = partial(turnline, "chat", agent_directory, typed="how much is the copper kettle?\n")
            result, cpu_ms = _measure_cpu_ms(chat)
            assert result.exit_code == 0 and "$12.34" in result.output, result.output
    return round(cpu_ms / 1000, 1)


def _measure_searches(passages, queries, worst_case_queries):
    """Return the figures for loading and searching `passages`. `queries` pairs a text with its passage's index."""
    stored, vectors = compile_knowledge(passages, "en-US")
    encoder = load_encoder(get_encoder_directory())
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, KNOWLEDGE_FILE).write_bytes(stored)
        Path(directory, KNOWLEDGE_VECTORS_FILE).write_bytes(vectors)
        knowledge, load_ms = _measure_cpu_ms(lambda: AgentIndex(Path(directory), get_encoder_directory()).knowledge)

    def find_answer(query):
        encoder.encode_text.cache_clear()  # Compiling and earlier queries cached the vectors of its words.
        return select_answer(knowledge.search(query), get_language_pack().retrieval_rules)

    results = [_measure_cpu_ms(partial(find_answer, query)) for query, _ in queries]
    is_top_hit = [
        bool(answer) and answer.hits[0].passage == passages[row_index]
        for (answer, _), (_, row_index) in zip(results, queries, strict=True)
    ]
    return {
        "index_mb": round((len(stored) + len(vectors)) / 1e6, 1),
        "load_ms": round(load_ms, 1),
        "search_median_ms": round(statistics.median(ms for _, ms in results), 1),
        "search_worst_ms": round(max(_measure_cpu_ms(partial(find_answer, each))[1] for each in worst_case_queries), 1),
        "right_row_first": sum(is_top_hit) / len(is_top_hit),
    }


def _repeat_rows(rows):
    return list(islice(cycle(rows), LARGE_ROW_COUNT))


def run_benchmark() -> dict[str, float]:
    rng = random.Random(1)
    # Words that occur in just under a tenth of the rows are the slowest to unpack.
    common, medium, rare = ([_generate_word(rng) for _ in range(count)] for count in (40, 110, 5000))
    rows = [
        [
            f"{rng.choice('ABCDEF')}{rng.choice('KLMN')}-{number:05}",
            " ".join(rng.sample(rare, 2) + rng.sample(common, 1)),
            f"${rng.randint(100, 99_999) / 100:.2f}",
            " ".join(rng.sample(common, 12) + rng.sample(medium, 10) + rng.sample(rare, 3)),
        ]
        for number in range(ROWS)
    ]
    queries = [
        (f"how much is the {rows[row_index][1]}?", row_index) for row_index in rng.sample(range(ROWS), QUERY_COUNT)
    ]
    queries += [
        (f"do you have {rows[row_index][0].lower()}", row_index) for row_index in rng.sample(range(ROWS), QUERY_COUNT)
    ]
    worst_case_queries = [
        " ".join(common),
        " ".join(medium),
        "? ".join(medium),
        " ".join([_generate_word(rng) + _generate_word(rng) for _ in range(6)] + medium),
        " ".join(_generate_word(rng) for _ in range(100_000)),
        "how much " * 500,
        "1-a" * 700,
    ]
    encoder_variable = {DIRECTORY_VARIABLE: str(get_encoder_directory())}
    with (
        tempfile.TemporaryDirectory() as directory,
        override_environment(encoder_variable | {CACHE_VARIABLE: str(get_cache_directory() / "benchmarks")}),
    ):
        _write_catalogue(Path(directory), rows)
        (passages, _), read_ms = _measure_cpu_ms(lambda: read_knowledge(Path(directory)))
        compile_knowledge(passages, "en-US")  # Only a machine's first run encodes every row.
        cached_seconds = _measure_seconds(lambda: compile_knowledge(passages, "en-US"))
        edited = [replace(passages[0], text=f"{passages[0].text} {uuid4()}"), *passages[1:]]
        edited_seconds = _measure_seconds(lambda: compile_knowledge(edited, "en-US"))
        encoding_seconds = _estimate_encoding_seconds(passages)
        searches = _measure_searches(passages, queries, worst_case_queries)
        large_searches = _measure_searches(_repeat_rows(passages), queries, worst_case_queries)
        del large_searches["right_row_first"]  # Repeated rows tie.
        return {
            "knowledge_read_ms": round(read_ms),
            "knowledge_first_compile_s": round(edited_seconds + encoding_seconds, 1),
            "knowledge_edited_compile_s": round(edited_seconds, 1),
            "knowledge_cached_compile_s": round(cached_seconds, 1),
            "knowledge_edited_turn_s": _measure_edited_turn_seconds(rows),
            **{f"knowledge_{name}": value for name, value in searches.items()},
            "knowledge_check_45000_rows_s": _measure_check_seconds(_repeat_rows(rows)),
            "knowledge_45000_rows_edited_turn_s": _measure_edited_turn_seconds(_repeat_rows(rows)),
            **{f"knowledge_45000_rows_{name}": value for name, value in large_searches.items()},
        }


if __name__ == "__main__":
    print(json.dumps(run_benchmark()))
