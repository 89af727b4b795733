"""Task success of scripted Spanish speakers through `turnline chat`, and dates through `turnline read when`."""

import json
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.bench_scenarios import run_benchmark
from benchmarks.options import find_directory, sample_items
from support.commands import parse_json_lines, turnline
from turnline.language.context import LanguageContext
from turnline.language.selection import analyze_text


def read_date(row):
    result = turnline("read", "when", row["text"], "--json", "--locale", "es-MX", "--now", f"{row['now']}+00:00")
    return parse_json_lines(result)[0]["date"]


def measure_reading_ms(texts):
    """Return the median CPU time to translate a text that is in no cache, and to read its time and its answer."""
    context, times = LanguageContext(datetime.now(UTC), "es-MX"), []
    for text in dict.fromkeys(texts):
        started = time.process_time()
        analysis = analyze_text(text, context)
        assert analysis.parse_time() and analysis.parse_confirmation()
        times.append((time.process_time() - started) * 1000)
    return median(times)


def measure_dates(path):
    rows = sample_items([json.loads(line) for line in path.read_text("utf-8").splitlines()])
    reading_ms = measure_reading_ms(row["text"] for row in rows)  # First, while the texts are in no cache.
    return {
        "dates_percent": round(100 * sum(read_date(row) == row["date"] for row in rows) / len(rows), 1),
        "reading_ms": round(reading_ms, 2),
    }


if __name__ == "__main__":
    data = find_directory("TURNLINE_REPLIES", "when-es.jsonl")
    scenarios = find_directory("TURNLINE_SCENARIOS", "run_scenarios.py", "spanish-development.jsonl", "agents")
    figures = run_benchmark(scenarios, scenarios / "spanish-development.jsonl") if scenarios else {}
    print(json.dumps(figures | (measure_dates(data / "when-es.jsonl") if data else {})))
