"""The bilingual example agent in an evaluation and in a warm-up. `test_shipped.py` runs its own evaluations."""

import pytest

from support.mia import MIA
from turnline.console.evaluation.format import Evaluation, Step
from turnline_functions.warmup import warm_function
from turnline_infra.compiler import compile_agent
from turnline_infra.evaluation.harness import open_harness


@pytest.fixture(scope="module")
def harness():
    with open_harness(compile_agent(MIA.with_name("salon")), Evaluation(), "sms", "builtin") as harness:
        yield harness


def test_a_warm_up_loads_the_translated_knowledge(harness, monkeypatch):
    runtime = harness.stack.runtime
    runtime.agents.clear_cache()

    with monkeypatch.context() as patch:
        patch.setattr(runtime.aws, "get_client", lambda service: None)  # The local stack has no Bedrock client.
        warm_function(runtime, "decide")

    index = runtime.agents.get_index("salon")
    assert index.select_language("es") is not index
    assert "knowledge" in vars(index.select_language("es"))


def test_a_tap_on_sms_types_the_keyword_that_the_spanish_hint_asks_for(harness):
    for text in ("Quiero una cita para un tinte", "Marta Ríos", "el jueves a las 2 de la tarde"):
        harness.run_step(Step(say=text))

    (turn,) = harness.run_step(Step(tap="Sí, reservar"))

    assert (turn.record.input.text, list(turn.record.outcomes)) == ("SÍ", ["appointment booked"])
