"""The local DynamoDB, which is atomic and durable and has moto's results.

Items are stored in dictionaries. Fast paths handle the usual requests, and moto handles every other request,
on a replica that is updated just before. One lock covers each request, because moto loses writes when threads race.
"""

import json
import threading
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import starmap
from typing import TYPE_CHECKING

from turnline.store import schema
from turnline_infra.local import dynamodb_reads, dynamodb_writes
from turnline_infra.local.account import build_resource_name
from turnline_infra.local.clients import Request, Response
from turnline_infra.local.dynamodb_items import ItemKey, Tables, get_item
from turnline_infra.local.journal import Change, Journal

if TYPE_CHECKING:
    from turnline_infra.local.dynamodb_moto import MotoTables

_lock = threading.RLock()
_READ_OPERATIONS = frozenset({"get_item", "batch_get_item", "transact_get_items", "query", "scan", "describe_table"})


class DynamoDB:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._tables: Tables = {name: {} for name in map(build_resource_name, schema.TABLES)}
        self._stale_keys: dict[ItemKey, None] = {}
        """The keys of the items that may differ in the replica, as an ordered set."""
        for name in self._tables:
            for item in journal.read(name).values():
                self._store_item(ItemKey(name, item[schema.PARTITION_KEY]["S"], item[schema.SORT_KEY]["S"]), item)

    @property
    def is_empty(self) -> bool:
        return not any(self._tables.values())

    def call(self, operation: str, request: Request) -> Response:
        with _lock:
            if operation in _READ_OPERATIONS:
                if response := dynamodb_reads.read_from_tables(self._tables, operation, request):
                    return response
                self._update_replica(self._list_stale_keys(operation, request))
                return self._replica.send_request(operation, request)
            if (changes := dynamodb_writes.plan_changes(operation, request, self._tables)) is not None:
                self._apply_changes(changes)
                return {"ResponseMetadata": {"HTTPStatusCode": 200}}
            written_keys = dict.fromkeys(self._iter_written_keys(operation, request))
            self._update_replica(written_keys)
            self._stale_keys |= written_keys  # This rolls the replica back if the request fails.
            response = self._replica.send_request(operation, request)
            self._apply_changes({item_key: self._replica.read_item(item_key) for item_key in written_keys})
            return response

    @cached_property
    def _replica(self) -> "MotoTables":
        from turnline_infra.local.dynamodb_moto import MotoTables  # Slow to import, and most turns do not need it.

        return MotoTables(self._tables)

    def _list_stale_keys(self, operation: str, request: Request) -> list[ItemKey]:
        """Return the stale keys that a read may need. A query of a table needs only a partition that it names."""
        if operation != "query" or "IndexName" in request or "KeyConditionExpression" not in request:
            return list(self._stale_keys)
        candidate_keys = {value.get("S") for value in request.get("ExpressionAttributeValues", {}).values()}
        return [item_key for item_key in self._stale_keys if item_key.pk in candidate_keys]

    def _update_replica(self, item_keys: Iterable[ItemKey]) -> None:
        for item_key in item_keys:
            self._replica.write_item(item_key, get_item(self._tables, item_key))
            self._stale_keys.pop(item_key, None)

    def _apply_changes(self, changes: dict[ItemKey, Request | None]) -> None:
        """The journal is written first, because only that can fail."""
        if self._journal.is_persistent:
            self._journal.write(*starmap(_build_change, changes.items()))
        for item_key, attributes in changes.items():
            self._store_item(item_key, attributes)

    def _store_item(self, item_key: ItemKey, attributes: Request | None) -> None:
        self._stale_keys[item_key] = None
        partition = self._tables[item_key.table].setdefault(item_key.pk, {})
        if attributes:
            partition[item_key.sk] = attributes
        else:
            partition.pop(item_key.sk, None)

    def _iter_written_keys(self, operation: str, request: Request) -> Iterator[ItemKey]:
        match operation:
            case "put_item" | "update_item" | "delete_item":
                writes = [request]
            case "transact_write_items":
                writes = [write for action in request["TransactItems"] for write in action.values()]
            case "batch_write_item":
                tables = request["RequestItems"].items()
                writes = [
                    {"TableName": name, **write}
                    for name, actions in tables
                    for action in actions
                    for write in action.values()
                ]
            case _:
                raise NotImplementedError(f"The local stack has no dynamodb.{operation}.")
        return filter(None, map(self._get_written_key, writes))

    def _get_written_key(self, write: Request) -> ItemKey | None:
        """Return None for a write that moto rejects, because it has an invalid key or table."""
        key = write.get("Item") or write.get("Key", {})
        pk, sk = (key.get(name, {}).get("S") for name in (schema.PARTITION_KEY, schema.SORT_KEY))
        is_valid = pk and sk and write.get("TableName") in self._tables
        return ItemKey(write["TableName"], pk, sk) if is_valid else None


def _build_change(item_key: ItemKey, attributes: Request | None) -> Change:
    """The key is the JSON of `[pk, sk]`. Encoding the strings separately avoids building an encoder for each item."""
    return Change(item_key.table, f"[{json.dumps(item_key.pk)}, {json.dumps(item_key.sk)}]", attributes)
