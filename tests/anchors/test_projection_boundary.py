"""No internal value appears in a conversation API response. Each is tagged MARKER, and every response is searched."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from support.api_clients import account, get_turn_text, link, ok
from support.mia import MIA
from turnline.conversation.inputs import Attachment, StaffInput, Text
from turnline.deciders.models.scripted import ScriptedModel
from turnline.store.records import read_turn
from turnline_infra.local.chat import Chat

STOCK_INTEGRATION = """capabilities:
  integrations:
    stock:
      about: Looks up what is in stock
      access: read
      url: {url}
      secret: stock
      inputs:
        item:
          about: The item
"""
POLICY_CHECK = "policies:\n  checks:\n    - name: MARKER-policy\n      forbid: [guaranteed]\n"


@pytest.fixture
def stock_server():
    """An HTTP server that responds 500 and echoes the Authorization header."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.received_secrets.append(self.headers["authorization"])
            self.send_error(500, explain=self.headers["authorization"])

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received_secrets = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def build_decision(text, **overrides):
    return {
        "playbook": "treatments",
        "why": "MARKER-why",
        "summary": "MARKER-summary",
        "say": [{"text": text}],
    } | overrides


def test_no_marker_appears_in_any_response(open_stack, edit_agent, stock_server):
    def edit_settings(text):
        stock = STOCK_INTEGRATION.format(url=f"http://127.0.0.1:{stock_server.server_port}/")
        return text.replace("capabilities:\n", stock).replace("policies:\n", POLICY_CHECK)

    script = []
    model = ScriptedModel(lambda prompt: script.pop(0) if len(script) > 1 else script[0])
    stack = open_stack(
        edit_agent(MIA, {"brief.md": lambda text: text + "\nMARKER-brief\n", "agent.yaml": edit_settings}), model=model
    )
    stack.set_secret("integrations/stock", "MARKER-secret")
    responses, turns = [], []

    def record_response(call, proceed):
        response = proceed()
        if call.operation == "conversation":
            responses.append(json.dumps(response))
        return response

    def fail_operation(operation):
        def intercept_call(call, proceed):
            if call.operation == operation:
                raise RuntimeError("MARKER-exception")
            return proceed()

        return stack.intercept(intercept_call)

    with stack.intercept(record_response):
        ada = account(stack).open()
        ok(link(stack))
        for index, model_outputs in enumerate(
            [
                [build_decision("It is gentle.")],
                [
                    build_decision("", actions=[{"name": "integrations.stock", "inputs": {"item": "MARKER-argument"}}]),
                    build_decision("I can't see."),
                ],
                [build_decision("Results are guaranteed. MARKER-draft")],
                ["{ MARKER-raw"],
            ]
        ):
            script[:] = model_outputs
            turns.append(ada.say(f"I have been wondering about something, number {index}"))
        with fail_operation("render"):
            turns.append(ada.say("hello"))
        phone = Chat(stack, channel="sms")
        phone.send(Text(attachments=(Attachment(kind="media", detail="https://example.com/MARKER-media"),)))
        for action in ("take_over", "reply"):
            phone.send(StaffInput(action=action, staff="MARKER-staff@example.com", text="Hello from the team."))
        turns.append(ada.say("Are you still there?"))
        with fail_operation("query"):
            error_response = ada.call("snapshot")
        history = ada.turns()
        ada.ask("events", after=0)
        ada.ask("interrupt", turn=turns[0]["turn"])
        ada.call("send", unknown=True)
        for path in ("/chat/mia", "/chat/mia.js"):
            assert stack.http("GET", path).status == 200

    turn_records_json = "".join(read_turn(stack.runtime.store, turn["turn"]).model_dump_json() for turn in turns)
    assert all(f"MARKER-{kind}" in turn_records_json for kind in ("why", "argument", "draft", "policy", "exception"))
    assert '"score":' in turn_records_json
    assert [text for text in responses if re.search(r"\b(candidates|score|out_of_scope|off topic)\b", text)] == []
    assert "MARKER-brief" in model.prompts[0].system_text
    assert stock_server.received_secrets == ["MARKER-secret"]
    assert [turn["status"] for turn in turns][-2:] == ["failed", "stopped"]
    assert (get_turn_text(turns[0]), history[-2]["reply"][0]["author"], error_response.status) == (
        "It is gentle.",
        "staff",
        500,
    )
    assert [text for text in (*responses, error_response.text) if "MARKER" in text or "Traceback" in text] == []
