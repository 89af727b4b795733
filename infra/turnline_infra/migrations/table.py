"""Runs the migrations from format 1 over the main table."""

from collections.abc import Iterator
from typing import Any

from turnline.base import FrozenModel
from turnline.store.table import Item, Key, Store, call_dynamodb, execute_write, get_item_key, pack_item
from turnline_infra.migrations.bookings import migrate_booking
from turnline_infra.migrations.keyed_hashes import UNKEYED_PREFIXES, rekey_item
from turnline_infra.migrations.people import tag_person

_COMPLETION_KEY = Key("MIGRATIONS", "2")


def migrate_table_once(store: Store) -> None:
    """Run `migrate_table` unless it has already completed on this table."""
    if not store.main.get(_COMPLETION_KEY):
        migrate_table(store)


def migrate_table(store: Store) -> int:
    """Scan the main table, and return the number of items migrated."""
    migrated_count = 0
    for item in _scan_candidates(store):
        key = get_item_key(item)
        if key.sk.startswith("BOOKING#"):
            migrated_count += migrate_booking(store, key)
        else:
            migrated_count += tag_person(store, item) if key.pk.startswith("PERSON#") else rekey_item(store, item)
    mark_migrated(store)
    return migrated_count


def mark_migrated(store: Store) -> None:
    execute_write(store, store.main.build_put(pack_item(_COMPLETION_KEY, FrozenModel())))


def _scan_candidates(store: Store) -> Iterator[Item]:
    conditions = [
        *(f"begins_with(pk, :{prefix})" for prefix in UNKEYED_PREFIXES),
        "begins_with(sk, :BOOKING)",
        "begins_with(#list, :people)",
    ]
    request: dict[str, Any] = {
        "TableName": store.main.name,
        "ConsistentRead": True,
        "FilterExpression": " OR ".join(conditions),
        "ExpressionAttributeValues": {
            f":{prefix}": {"S": f"{prefix}#"} for prefix in (*UNKEYED_PREFIXES, "BOOKING", "people")
        },
        "ExpressionAttributeNames": {"#list": "list"},
    }
    while True:
        response = call_dynamodb(store, "scan", **request)
        yield from response["Items"]
        if "LastEvaluatedKey" not in response:
            return
        request["ExclusiveStartKey"] = response["LastEvaluatedKey"]
