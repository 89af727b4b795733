"""Task success of scripted customers through `turnline chat`, scored by the runner that comes with the scenarios."""

import json
import runpy
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import NamedTemporaryFile
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.options import find_directory, sample_items

TURNLINE = Path(sys.executable).with_name("turnline")


def run_benchmark(scenarios_directory, scenarios_file=None, agents_directory=None):
    main = runpy.run_path(str(scenarios_directory / "run_scenarios.py"))["main"]
    run_scenario, agent_call_counts = main.__globals__["run_scenario"], []

    def run_and_count(*arguments):
        records = run_scenario(*arguments)
        agent_call_counts.extend(record["agent_calls"] for record in records)
        return records

    scenarios_file = scenarios_file or scenarios_directory / "development.jsonl"
    agents_directory = agents_directory or scenarios_directory / "agents"
    with (
        NamedTemporaryFile() as sample_file,
        patch.dict(main.__globals__, run_scenario=run_and_count),
        patch.object(sys, "argv", ["run_scenarios.py", str(TURNLINE), sample_file.name, str(agents_directory)]),
        redirect_stdout(StringIO()) as output,
    ):
        Path(sample_file.name).write_bytes(b"\n".join(sample_items(scenarios_file.read_bytes().splitlines())))
        main()
    *failure_lines, summary_line = output.getvalue().splitlines()
    print(*failure_lines, sep="\n", file=sys.stderr)
    summary = json.loads(summary_line)
    return {
        "success_percent": round(100 * summary["success_rate"], 1),
        "harmful_count": summary["harmful"],
        "turn_count": len(agent_call_counts),
        "decider_turn_count": sum(map(bool, agent_call_counts)),
        "decider_percent": round(100 * sum(map(bool, agent_call_counts)) / len(agent_call_counts), 1),
    }


if __name__ == "__main__":
    directory = find_directory("TURNLINE_SCENARIOS", "run_scenarios.py", "development.jsonl", "agents")
    print(json.dumps(run_benchmark(directory, *map(Path, sys.argv[1:])) if directory else {}))
