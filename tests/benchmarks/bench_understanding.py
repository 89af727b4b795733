"""Routing and Knowledge accuracy on labelled public data, with each message opening a new conversation."""

import json
import sys
import tempfile
import time
from collections import defaultdict
from datetime import datetime
from itertools import count
from pathlib import Path
from statistics import median, quantiles

import yaml

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.options import find_directory, sample_items
from turnline.conversation.inputs import Text
from turnline.stages.decide import build_context
from turnline.stages.s1_ingest import ingest_input
from turnline_infra.cli.options import DEFAULT_AGENT
from turnline_infra.local.chat import Chat
from turnline_infra.local.stack import LocalStack

NOW = datetime.fromisoformat("2027-01-04T09:00:00-05:00")
SETTINGS = {"name": "Kit", "business": "Example Co", "contact": "help@example.com", "time_zone": "America/New_York"}
WELCOME = {"name": "Welcome", "when": "The person says hello, or has not yet said what they need."}
DATA_FILES = ("routing-mattress.jsonl", "routing-banking.jsonl", "off-topic.jsonl", "faq.jsonl")


def read_rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def write_agent(directory, playbooks, knowledge=""):
    """Write an agent with a Welcome Playbook, `playbooks` by id and, if given, one Knowledge file."""
    settings = SETTINGS | ({"capabilities": {"knowledge": {}}} if knowledge else {})
    files = {"agent.yaml": yaml.safe_dump(settings), "brief.md": "# Identity\nYou answer for Example Co.\n"}
    for playbook_id, playbook in ({"welcome": WELCOME} | playbooks).items():
        files[f"playbooks/{playbook_id}.md"] = f"---\n{yaml.safe_dump(playbook)}---\n"
    for name, text in (files | ({"knowledge/faq.md": knowledge} if knowledge else {})).items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text, "utf-8")
    return directory


def send_opening_messages(agent_directory, texts):
    """Return the turn record of each of `texts`, sent from a number of its own."""
    numbers = (f"+1{area}5550{line}" for area in count(201) for line in range(100, 200))
    with LocalStack(agent_directory, now=NOW, model="builtin") as stack:
        return [Chat(stack, address=next(numbers), channel="sms").say(text) for text in texts]


def measure_routing(path):
    """Return the accuracy on in-scope messages and on all. An out-of-scope message must start nothing."""
    rows, examples_by_label = read_rows(path), defaultdict(list)
    for row in rows:
        if row["split"] == "examples":
            examples_by_label[row["label"]].append(row["text"])
    playbooks = {
        f"intent{index}": {
            "name": label.replace("_", " ").capitalize(),
            "when": f"The person asks about {label.replace('_', ' ').lower()}.",
            "examples": examples,
            "flow": [{"outcome": label}],
        }
        for index, (label, examples) in enumerate(examples_by_label.items())
    }
    messages = sample_items([row for row in rows if row["split"] == "messages"])
    with tempfile.TemporaryDirectory() as directory:
        agent_directory = write_agent(Path(directory) / "routing", playbooks)
        records = send_opening_messages(agent_directory, [row["text"] for row in messages])
    results = [
        (row["label"], record.outcomes == [row["label"]] if row["label"] else not (record.outcomes or record.actions))
        for row, record in zip(messages, records, strict=True)
    ]
    in_scope = [is_right for label, is_right in results if label]
    return sum(in_scope) / len(in_scope), sum(is_right for _, is_right in results) / len(results)


def measure_off_topic(path, agent_directories):
    """Return the share of messages that start a Flow, run an action or are answered from Knowledge."""
    texts = [row["text"] for row in sample_items(read_rows(path))]
    records = [record for directory in agent_directories for record in send_opening_messages(directory, texts)]
    return sum(bool(record.flow_steps or record.actions or record.sources) for record in records) / len(records)


def measure_faq(path):
    """Return the shares of paraphrases that get their own heading's answer, and another's."""
    rows = read_rows(path)
    knowledge = "".join(f"# {row['question']}\n\nSee leaflet {index}.\n\n" for index, row in enumerate(rows))
    questions = sample_items([(index, text) for index, row in enumerate(rows) for text in row["paraphrases"]])
    with tempfile.TemporaryDirectory() as directory:
        agent_directory = write_agent(Path(directory) / "faq", {}, knowledge)
        records = send_opening_messages(agent_directory, [text for _, text in questions])
    replies = [" ".join(message.text for message in record.sent) for record in records]
    right_count = sum(
        f"leaflet {index}." in reply and reply.count("leaflet") == 1
        for (index, _), reply in zip(questions, replies, strict=True)
    )
    answered_count = sum("leaflet" in reply for reply in replies)
    return right_count / len(replies), (answered_count - right_count) / len(replies)


def measure_routing_ms(texts):
    """Return the median and 95th percentile of the CPU time to analyze and rank a message that is in no cache."""
    with LocalStack(DEFAULT_AGENT, now=NOW) as stack:
        chat, times = Chat(stack), []
        turn = ingest_input(stack.runtime, chat.input(Text(text="hello")))
        for text in dict.fromkeys(texts):
            next_turn = turn.evolve(input=chat.input(Text(text=text)))
            started = time.process_time()
            context = build_context(stack.runtime, next_turn)
            assert context.message.clauses and context.rank_message().candidates
            assert None not in (
                context.message.parse_time(),
                context.message.parse_confirmation(),
                context.message.features,
            )
            times.append((time.process_time() - started) * 1000)
    del times[0]  # The first message also loads the encoder and compiles the grammars.
    return median(times), quantiles(times, n=20, method="inclusive")[-1]


def run_benchmark(data_directory, agent_directories):
    texts = [row["text"] for row in read_rows(data_directory / "routing-banking.jsonl")[::3]]
    median_ms, p95_ms = measure_routing_ms(sample_items(texts))
    hint3_accuracies = measure_routing(data_directory / "routing-mattress.jsonl")
    faq_right, faq_wrong = measure_faq(data_directory / "faq.jsonl")
    shares = {
        "hint3_score": sum(hint3_accuracies) / 2,
        "banking77_percent": measure_routing(data_directory / "routing-banking.jsonl")[0],
        "off_topic_percent": measure_off_topic(data_directory / "off-topic.jsonl", agent_directories),
        "faq_right_percent": faq_right,
        "faq_wrong_percent": faq_wrong,
    }
    times = {"routing_median_ms": round(median_ms, 1), "routing_p95_ms": round(p95_ms, 1)}
    return {name: round(100 * share, 1) for name, share in shares.items()} | times


if __name__ == "__main__":
    data, scenarios = find_directory("TURNLINE_REPLIES", *DATA_FILES), find_directory("TURNLINE_SCENARIOS", "agents")
    print(json.dumps(run_benchmark(data, sorted((scenarios / "agents").iterdir())) if data and scenarios else {}))
