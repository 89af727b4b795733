"""The only module that knows how the runtime lays out its items. It reads them as plain JSON."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from math import inf

from turnline.providers.references import build_plain_reference, build_uuid_reference
from turnline.store.compression import decode_data

_CELL_SECONDS, _WEEK_SECONDS = 300, 7 * 86400


@dataclass
class Task:
    """An entry of a turn's outbox, or a follow-up task that another entry's result created."""

    turn: str
    path: str
    work: dict
    state: str
    follow_ups: list["Task"]

    @property
    def reference(self):
        build_reference = build_uuid_reference if self.work["route"]["provider"] == "rbm" else build_plain_reference
        return build_reference(self.turn, self.path)

    @property
    def is_provider_send(self):
        """Whether this is a message sent through a provider."""
        return self.work["type"] == "send" and self.work["route"]["provider"] != "web"

    def flatten_tasks(self):
        return [self, *(each for task in self.follow_ups for each in task.flatten_tasks())]


@dataclass
class StoredItems:
    """The content of some items: those of one transaction, or those of both tables."""

    people: list = field(default_factory=list)
    snapshots: dict = field(default_factory=dict)
    """By anchor, as are `transcripts` and `records`."""
    prelink_anchors: set = field(default_factory=set)
    """The anchors of conversations that a link has ended."""
    transcripts: dict = field(default_factory=lambda: defaultdict(list))
    records: dict = field(default_factory=lambda: defaultdict(list))
    outboxes: dict = field(default_factory=dict)
    """By turn."""
    bookings: list = field(default_factory=list)
    deleted_booking_ids: list = field(default_factory=list)
    notifications: list = field(default_factory=list)
    cells: set = field(default_factory=set)
    """The representative and the start, in epoch seconds, of each occupied five-minute calendar cell."""


def parse_transaction(request):
    """Return the items of a TransactWriteItems `request` that the ledger records."""
    stored = StoredItems()
    for write in request["TransactItems"]:
        if "Put" in write:
            _add_item(stored, write["Put"]["Item"])
        elif "Delete" in write and (sort_key := write["Delete"]["Key"]["sk"]["S"]).startswith("BOOKING#"):
            stored.deleted_booking_ids.append(sort_key.removeprefix("BOOKING#"))
    return stored


def parse_tables(main_items, turn_items=()):
    stored = StoredItems()
    for item in main_items:
        _add_item(stored, item)
        _add_mutable_item(stored, item)
    for item in turn_items:
        stored.records[item["pk"]["S"]].append(_parse_data(item))
    return stored


def scan_tables(stack):
    """Return the items of the main table and of the turns table, each in key order."""
    return [_scan_table(stack, name) for name in (stack.aws.settings.main_table, stack.aws.settings.turns_table)]


def describe_item(item):
    return f"The item {item['pk']['S']} {item['sk']['S']}"


def serialize_item(item):
    """Return the keys and all values of `item` as searchable text."""
    return str(item | {"data": _decode_data(item)} if "data" in item else item)


def is_audit_item(item):
    return item["pk"]["S"].startswith("AUDIT")


def get_expiry_seconds(item):
    return int(item["expires"]["N"]) if "expires" in item else inf


def build_item(partition_key, sort_key, data):
    """Return a format 1 item."""
    return {"pk": {"S": partition_key}, "sk": {"S": sort_key}, "data": {"S": json.dumps(data)}}


def _scan_table(stack, table):
    items, page = [], {"LastEvaluatedKey": None}
    while "LastEvaluatedKey" in page:
        start = {"ExclusiveStartKey": page["LastEvaluatedKey"]} if page["LastEvaluatedKey"] else {}
        page = stack.aws.clients["dynamodb"].scan(TableName=table, **start)
        items += page["Items"]
    return sorted(items, key=lambda item: (item["pk"]["S"], item["sk"]["S"]))


def _decode_data(item):
    return decode_data(item["data"])


def _parse_data(item):
    return json.loads(_decode_data(item))


def _add_item(stored, item):
    (kind, _, name), sort_key = item["pk"]["S"].partition("#"), item["sk"]["S"]
    match kind, sort_key.partition("#")[0]:
        case "ANCHOR", "TURN":
            stored.transcripts[name].append(_parse_data(item))
        case "ANCHOR", "NOTIFICATION":
            stored.notifications.append(_parse_data(item))
        case "PERSON", "-":
            stored.people.append(_parse_data(item))
        case "PERSON", "BOOKING":
            stored.bookings.append(_parse_data(item))
        case "PERSON", "SNAPSHOT":
            snapshot = _parse_data(item)
            stored.snapshots[snapshot["anchor"]] = snapshot
            if sort_key.endswith("#earlier"):
                stored.prelink_anchors.add(snapshot["anchor"])


def _add_mutable_item(stored, item):
    """Add an item of which only the final state matters."""
    kind, _, name = item["pk"]["S"].partition("#")
    if kind == "RECEIPT":
        stored.outboxes[name] = _parse_tasks(item, name, "", _parse_data(item).get("outbox", ()))
    elif kind == "CALENDAR":
        mask, week_start = int(item.get("occupied", {"S": "0"})["S"], 16), int(item["sk"]["S"]) * _WEEK_SECONDS
        cells = [cell for cell in range(mask.bit_length()) if mask >> cell & 1]
        cells += [int(attribute) for attribute in item if attribute.isdecimal()]  # Format 1 has only these.
        stored.cells |= {(name, week_start + cell * _CELL_SECONDS) for cell in cells}


def _parse_tasks(receipt, turn, path_prefix, outbox):
    tasks = []
    for index, work in enumerate(outbox):
        path = f"{path_prefix}{index}"
        progress = json.loads(receipt.get(f"task:{path}", {"S": "{}"})["S"])
        follow_ups = _parse_tasks(receipt, turn, f"{path}-", progress.get("then", ()))
        tasks.append(Task(turn, path, work, progress.get("state", "pending"), follow_ups))
    return tasks
