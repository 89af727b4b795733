"""Queries of one partition, in sort key order."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from turnline.store.table import Item, Key, Table, call_dynamodb, get_data_size

_PAGE_SIZE = 500
MAX_PAGE_BYTES = 1_000_000
"""Of decompressed data, so that a page fits in a Lambda response. DynamoDB's own limit counts compressed bytes."""


class ItemPage(NamedTuple):
    items: list[Item]
    next: str | None = None


def query_partition(
    table: Table, pk: str, limit: int, *, prefix: str = "", after: str | None = None, ascending: bool = True
) -> ItemPage:
    """Return a page of partition `pk`, including expired items. `after` and the returned cursor are sort keys."""
    request: dict[str, Any] = {"KeyConditionExpression": "pk = :pk", "ExpressionAttributeValues": {":pk": {"S": pk}}}
    if prefix:
        request["KeyConditionExpression"] += " AND begins_with(sk, :prefix)"
        request["ExpressionAttributeValues"][":prefix"] = {"S": prefix}
    if after:
        request["ExclusiveStartKey"] = Key(pk, after).wire
    response = call_dynamodb(
        table.store,
        "query",
        TableName=table.name,
        ConsistentRead=True,
        ScanIndexForward=ascending,
        Limit=limit,
        **request,
    )
    items, size = response["Items"], 0
    for index, item in enumerate(items[:-1]):
        if (size := size + get_data_size(item)) >= MAX_PAGE_BYTES:
            return ItemPage(items[: index + 1], item["sk"]["S"])
    return ItemPage(items, response["LastEvaluatedKey"]["sk"]["S"] if "LastEvaluatedKey" in response else None)


def iter_partition_pages(table: Table, pk: str, *, prefix: str = "", after: str | None = None) -> Iterator[list[Item]]:
    while True:
        items, after = query_partition(table, pk, _PAGE_SIZE, prefix=prefix, after=after)
        yield items
        if not after:
            return


def iter_partition(table: Table, pk: str, *, prefix: str = "", after: str | None = None) -> Iterator[Item]:
    return chain.from_iterable(iter_partition_pages(table, pk, prefix=prefix, after=after))
