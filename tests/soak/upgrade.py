"""Resumes a run that release 0.1.0 began. `format_1/generate.py` saved its state."""

import json
import lzma
from datetime import datetime
from itertools import count, groupby
from pathlib import Path

from soak import layout
from soak.ledger import AcceptedSend, InboundMessage
from turnline_infra.local.calls import Call
from turnline_infra.local.stand_ins import Received
from turnline_infra.local.walker import TaskFailed
from turnline_infra.migrations.table import migrate_table_once

_STATE_FILES = sorted((Path(__file__).parent / "format_1").glob("*.json.xz"))


def resume_release_run(environment, traffic):
    """Load the release's tables, queues, schedules and ledger, and schedule the migration of `turnline deploy`."""
    state = json.loads(lzma.decompress(environment.rng.choice(_STATE_FILES).read_bytes()))
    environment.time.seconds = state["seconds"]
    _restore_services(environment.stack, state)
    for provider, has_opted_out, last_message in state["people"]:
        person = traffic.create_person(provider)
        person.has_opted_out = has_opted_out
        if provider != "web":
            received = [each for each in environment.stack.providers.received if each.to == person.number]
            last_message = last_message or (received and (received[-1].text, received[-1].choices))
        if last_message:
            person.receive_message(*last_message)
    stored = layout.parse_tables(state["tables"][environment.stack.aws.settings.main_table])
    environment.ledger.feature_counts.update(
        {
            "format 1 Flows": sum(bool(each["dialogue"]["flows"]) for each in stored.snapshots.values()),
            "format 1 queue messages": sum(map(len, state["queues"].values())),
            "format 1 schedules": len(state["schedules"]),
        }
    )
    _restore_ledger(environment.ledger, state, stored)
    environment.send_with_retries(lambda: _run_migration(environment), delay=environment.rng.uniform(0, 120))


def _restore_services(stack, state):
    for table, items in state["tables"].items():
        for item in items:
            stack.aws.clients["dynamodb"].put_item(TableName=table, Item=item)
    for name, messages in state["queues"].items():
        queue = stack.aws.queues[name]
        for body, group, is_dead_letter in messages:
            message = queue.send(body, group)
            message.receives = queue.blueprint.max_receives if is_dead_letter else 0
    for request in state["schedules"]:
        stack.aws.scheduler.create_schedule(request)
    for fields in state["received"]:
        stack.providers.received.append(message := Received(*fields))
        stack.providers._references.add((message.provider, message.reference))
    stack.providers.opted_out |= set(state["opted_out"])
    stack.providers.without_rcs |= set(state["without_rcs"])


def _restore_ledger(ledger, state, stored):
    ledger.record_identities(stored)
    ledger.posted += [InboundMessage(*fields, written_index=min(fields[4], default=0)) for fields in state["posted"]]
    for fields, received in zip(state["accepted_sends"], state["received"], strict=True):
        ledger.accepted_sends.append(AcceptedSend(*fields, payloads=tuple(received[4]), seconds=state["seconds"]))
    for event_index, writes in groupby(state["written"], key=lambda write: write[0]):
        items = layout.parse_tables(layout.build_item(*write[1:]) for write in writes)
        [[anchor, [entry]]] = items.transcripts.items()
        ledger.record_transaction(items, event_index, datetime.fromisoformat(entry["at"]).timestamp())
        for message in entry["reply"] if entry["channel"] == "web" else ():
            payloads = [chip["payload"] for chip in message["chips"]]
            ledger.record_web_message(ledger.customers[anchor], message["text"], payloads, event_index)
    customers = {each.entry["turn"]: each.customer for each in ledger.transactions}
    for job in (json.loads(body) for messages in state["queues"].values() for body, *_ in messages):
        if job.get("job") == "input":
            address = job["route"]["address"]
            customers[ledger.compute_turn_id(address, job["id"])] = ledger.customers[address]
    for posted in ledger.posted:
        posted.customer = customers.get(posted.turn)
    ledger.turns, ledger.upgrade_index = 0, state["event_index"]
    ledger.next_event_index = count(state["event_index"] + 1).__next__


def _run_migration(environment):
    """Run the migration like a function, so that its requests meet faults, and return an HTTP status."""
    try:
        environment.stack.aws.calls.dispatch_call(
            Call("lambda", "migration", None), lambda: migrate_table_once(environment.stack.runtime.store)
        )
    except Exception as error:
        if not isinstance(error, TaskFailed):
            environment.ledger.record_error(error)
        return 500
    environment.ledger.feature_counts["format 1 migrations"] += 1
    return 200
