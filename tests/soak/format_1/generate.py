"""Runs the fault simulation of release 0.1.0 (commit 53cbe36, stored format 1), and saves its state in mid-run.

Run it from the repository's root, with the interpreter of a checkout of that commit:

    git worktree add --detach ../turnline-0.1.0 53cbe36
    make -C ../turnline-0.1.0 .venv
    PYTHONPATH=../turnline-0.1.0/tests ../turnline-0.1.0/.venv/bin/python tests/soak/format_1/generate.py

Every `soak` and `turnline` name in this file is the release's. Do not update them when today's code is renamed.
"""

import json
import lzma
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

from soak.crowd import Crowd

from soak.evidence import _scan
from soak.faults import Weather
from soak.simulation import simulate

SEEDS = (1, 2, 3)
MIN_TURN_COUNT = 150
MIN_QUEUED_MESSAGE_COUNT = 6


class StateSaved(Exception):
    pass


def describe_state(world, people):
    stack, ledger = world.stack, world.ledger
    settings = stack.aws.settings
    return {
        "seconds": world.time.seconds,
        "event_index": ledger.moment(),
        "tables": {table: _scan(stack, table) for table in (settings.main_table, settings.turns_table)},
        "queues": {
            name: [[each.body, each.group, each in queue.dead] for each in (*queue.messages, *queue.dead)]
            for name, queue in stack.aws.queues.items()
        },
        "schedules": list(stack.aws.scheduler.schedules.values()),
        "posted": list(map(astuple, ledger.posted)),
        "accepted_sends": list(map(astuple, ledger.taken)),
        "written": list(map(astuple, ledger.written)),
        "received": [astuple(each)[:5] for each in stack.providers.received],
        "opted_out": sorted(stack.providers.opted_out),
        "without_rcs": sorted(stack.providers.without_rcs),
        "people": [[person.device.provider, person._stopped, person._screen] for person in people],
    }


def save_state(seed):
    class StoppingCrowd(Crowd):
        def __init__(self, world, networks):
            super().__init__(world, networks)
            world.run_until(
                lambda: (
                    world.ledger.turns >= MIN_TURN_COUNT
                    and sum(len(queue.messages) for queue in world.queues) >= MIN_QUEUED_MESSAGE_COUNT
                    and any(message.receives for queue in world.queues for message in queue.messages)
                )
            )
            world.faults.on = False
            content = json.dumps(describe_state(world, self.people)).encode()
            (Path(__file__).parent / f"seed_{seed}.json.xz").write_bytes(lzma.compress(content))
            raise StateSaved

    with suppress(StateSaved):
        simulate(seed, 0, weather=Weather(0.03, 0.1), crowd_kind=StoppingCrowd)


if __name__ == "__main__":
    for seed in SEEDS:
        save_state(seed)
