"""The peer side of the comparison: one function takes the message and returns the reply."""

import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import boto3
from botocore.config import Config

from benchmarks.side_by_side import services
from benchmarks.side_by_side.process import WorkerProcess
from benchmarks.side_by_side.side import TurnMeasurements
from support.reference import BRIEF, REFERENCE
from turnline.ids import generate_id
from turnline_infra.local.account import REGION

ROOT = Path(__file__).parents[3]
PYTHON = ROOT / ".venv-peers/bin/python"
ONE_CALL = "One call"
"""A design without a framework, which is reported beside the frameworks' tool loops."""
PEERS = {"LangGraph": "on_langgraph", "Strands": "on_strands", "Pydantic AI": "on_pydantic_ai", ONE_CALL: "on_one_call"}
_NO_TRACING_VARIABLES = {"LANGSMITH_TRACING": "false", "PYDANTIC_AI_NO_BANNER": "1"}
"""Strands and Pydantic AI trace nothing until they are given an exporter."""


class Peer:
    counted = ("handler",)

    def __init__(self, name, exit_stack):
        self.name, self._process = name, None
        store = PEERS[name].replace("_", "-")
        self._turn, server = TurnMeasurements(), services.start_server(self._handle_request)
        _make_store(store, server.url)
        self._environment = _NO_TRACING_VARIABLES | {"AWS_ENDPOINT_URL": server.url, "PROMPT": BRIEF, "STORE": store}
        exit_stack.callback(server.stop)
        exit_stack.callback(self.stop_workers)

    def create_person(self):
        return generate_id()

    def run_conversation(self, person):
        previous_prompt_size = len(BRIEF)
        for text, expected in REFERENCE:
            self._turn = TurnMeasurements()
            self._process = self._process or WorkerProcess(
                PYTHON, f"peers.{PEERS[self.name]}", environment=self._environment
            )
            invocation = self._process.invoke({"person": person, "text": text})
            assert expected in invocation.result, f"{self.name}: {text!r} got {invocation.result!r}."
            assert invocation.prompts[0] > previous_prompt_size, f"{self.name} lost its prompt or its history."
            previous_prompt_size = invocation.prompts[-1]
            self._turn.add_invocation("handler", invocation)
            yield self._turn

    def stop_workers(self):
        log, self._process = self._process and self._process.stop(), None
        assert not log, f"{self.name} logged unexpected output: {log[:1000]}"

    def _handle_request(self, request):
        self._turn.add_request(request)
        return services.forward_to_moto(request)


def _make_store(name, url):
    session, no_proxy_config = boto3.Session("local", "local", region_name=REGION), Config(proxies={})
    session.client("s3", endpoint_url=url, config=no_proxy_config).create_bucket(Bucket=name)
    session.client("dynamodb", endpoint_url=url, config=no_proxy_config).create_table(
        TableName=name,
        BillingMode="PAY_PER_REQUEST",
        AttributeDefinitions=[{"AttributeName": key, "AttributeType": "S"} for key in ("PK", "SK")],
        KeySchema=[{"AttributeName": "PK", "KeyType": "HASH"}, {"AttributeName": "SK", "KeyType": "RANGE"}],
    )


@contextmanager
def open_peers():
    subprocess.run(["make", "-s", "-C", ROOT, ".venv-peers/.ready"], check=True)
    with ExitStack() as exit_stack:
        yield [Peer(name, exit_stack) for name in PEERS]
