"""Runs the model-labelled replies of tests/model_replies through real turns, with a scripted model."""

import json
import re
from itertools import count
from pathlib import Path

from support.conversations import book_consultation
from support.mia import MIA, MONDAY
from turnline.deciders.models.scripted import ScriptedModel
from turnline_infra.local.chat import Chat
from turnline_infra.local.stack import LocalStack

DATA_DIRECTORY = Path(__file__).parents[1] / "model_replies"
NEUTRAL_MESSAGE = "Could you do that for me please?"
"""Replaces a row's message when code answers that message without calling the model."""
_SPANISH = re.compile(r"[¿¡áíóúñ]|\b(el|los|mi|su|que|por|para|una|cita|gracias|quiero)\b", re.IGNORECASE)


def load_rows(name):
    """Return the rows of the set `name`, each with its `language` added."""
    rows = [json.loads(line) for line in (DATA_DIRECTORY / f"{name}.jsonl").read_text("utf-8").splitlines()]
    is_spanish = (name.startswith("spanish") or _SPANISH.search(f"{row['message']} {row['reply']}") for row in rows)
    return [row | {"language": "es" if each else "en"} for row, each in zip(rows, is_spanish, strict=True)]


def run_rows(rows, agent_directory=MIA, *, checks_prices=False):
    """Yield each of `rows` with `is_blocked` added: whether a reply Policy fired on a new person's turn.

    With `checks_prices`, only `known_prices` counts. Otherwise it is ignored: rows quote other businesses' prices.
    """
    form, numbers = {"playbook": "treatments"}, count(1000)
    with LocalStack(agent_directory, now=MONDAY, model=ScriptedModel(lambda prompt: form)) as stack:
        for row in rows:
            form["say"] = [{"text": row["reply"]}]
            # A test conversation's booking holds no slot, so every row sees the same free times.
            for message in (row["message"], NEUTRAL_MESSAGE):
                chat = Chat(stack, address=f"+1212555{next(numbers)}", channel="sms", test=True)
                if row["booking"]:
                    book_consultation(chat)
                turn = chat.say(message)
                if turn.cost.model_calls:
                    break
            assert turn.cost.model_calls and turn.status == "completed", row
            fired = {policy.name for policy in turn.policies if policy.when == "after"}
            yield row | {"is_blocked": any((name == "known_prices") == checks_prices for name in fired)}


def is_error(result):
    return result["is_blocked"] == (result["label"] == "ok")
