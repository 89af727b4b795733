"""Runs a DynamoDB request in moto's handler, without HTTP. Only this module uses moto's private API."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from moto.core.exceptions import JsonRESTError
from moto.dynamodb.models import DynamoDBBackend
from moto.dynamodb.models.dynamo_type import DynamoType, Item
from moto.dynamodb.responses import DynamoHandler

from turnline.store import schema
from turnline_infra.local.account import ACCOUNT, REGION
from turnline_infra.local.clients import Refused, Request, Response, get_operation_model, validate_request
from turnline_infra.local.dynamodb_items import ItemKey


class _Handler(DynamoHandler):
    def __init__(self, backend: DynamoDBBackend, request: Request) -> None:
        super().__init__()
        self.backend = backend
        self.body = _copy_value(request)  # moto stores parts of the request.

    @property
    def dynamodb_backend(self) -> DynamoDBBackend:
        return self.backend


class MotoTables:
    """It is not thread-safe, and a failed write may be partly applied."""

    def __init__(self, table_names: Iterable[str]) -> None:
        self._backend = DynamoDBBackend(REGION, ACCOUNT)
        for name in table_names:
            self.send_request("create_table", _build_table_definition(name))
            table: Any = self._backend.tables[name]
            table.__deepcopy__ = lambda memo, table=table: table  # moto copies each table of a transaction.

    def send_request(self, operation: str, request: Request) -> Response:
        """Return the result of moto's handler, or raise Refused."""
        Item.instances_tracked.clear()  # type: ignore[attr-defined]  # moto retains every Item that it creates.
        validate_request("dynamodb", operation, request)
        try:
            with _limit_to_queried_partitions(self._backend, request) if operation == "query" else nullcontext():
                result = getattr(_Handler(self._backend, request), operation)().result
        except JsonRESTError as error:
            fields = json.loads(error.description)
            del fields["__type"]
            message = fields.pop("message", None) or fields.pop("Message")
            raise Refused(error.relative_error_type, message, **fields) from None
        members = get_operation_model("dynamodb", operation).output_shape.members  # type: ignore[union-attr]
        response = {name: value for name, value in result.items() if name in members}
        return response | {"ResponseMetadata": {"HTTPStatusCode": 200}}

    def read_item(self, item_key: ItemKey) -> Request | None:
        item = self._get_partition(item_key).get(_build_value({"S": item_key.sk}))
        return item.to_json()["Attributes"] if item else None

    def write_item(self, item_key: ItemKey, attributes: Request | None) -> None:
        """Store validated `attributes`, or delete the item if it is None. moto would recompute the size for each."""
        if attributes is None:
            self._get_partition(item_key).pop(_build_value({"S": item_key.sk}), None)
            return
        values = {name: _build_value(value) for name, value in attributes.items()}
        pk, sk = values[schema.PARTITION_KEY], values[schema.SORT_KEY]
        self._backend.tables[item_key.table].items[pk][sk] = item = Item(pk, sk, {})
        item.attrs.update(values)

    def _get_partition(self, item_key: ItemKey) -> dict[DynamoType, Item]:
        partition: dict[DynamoType, Item] = self._backend.tables[item_key.table].items[_build_value({"S": item_key.pk})]
        return partition


@contextmanager
def _limit_to_queried_partitions(backend: DynamoDBBackend, query: Request) -> Iterator[None]:
    """Expose only the partitions that the values of `query` could name, because moto sorts the whole table."""
    table: Any = backend.tables.get(query.get("TableName", ""))
    candidate_keys = {value["S"] for value in query.get("ExpressionAttributeValues", {}).values() if "S" in value}
    if not (table and candidate_keys and "KeyConditionExpression" in query):
        yield
        return
    if "IndexName" in query:
        all_items = (item for partition in table.items.values() for item in partition.values())
        items = [
            item
            for item in all_items
            if schema.LISTING_KEY in item.attrs and item.attrs[schema.LISTING_KEY].value in candidate_keys
        ]
    else:
        items = [item for name in candidate_keys for item in table.items.get(DynamoType({"S": name}), {}).values()]
    table.all_items = lambda: items
    try:
        yield
    finally:
        del table.all_items


def _build_value(value: Request) -> DynamoType:
    """Return `DynamoType(value)`, sharing no list with `value`. A scalar skips the constructor, which is slow."""
    [(value_type, content)] = value.items()
    if not isinstance(content, str | bytes):
        return DynamoType(_copy_value(value))
    scalar = object.__new__(DynamoType)
    scalar.type, scalar.value = value_type, content
    return scalar


def _copy_value(value: Any) -> Any:
    """Return a deep copy of `value` in which tuples are lists, as they would be after serialization."""
    if isinstance(value, dict):
        return {key: _copy_value(each) for key, each in value.items()}
    return [_copy_value(each) for each in value] if isinstance(value, list | tuple) else value


def _build_table_definition(name: str) -> Request:
    def build_key_schema(partition: str, sort: str) -> list[dict[str, str]]:
        return [{"AttributeName": partition, "KeyType": "HASH"}, {"AttributeName": sort, "KeyType": "RANGE"}]

    attributes = (schema.PARTITION_KEY, schema.SORT_KEY, schema.LISTING_KEY, schema.LISTING_SORT_KEY)
    listing = {
        "IndexName": schema.LISTING_INDEX,
        "KeySchema": build_key_schema(schema.LISTING_KEY, schema.LISTING_SORT_KEY),
        "Projection": {"ProjectionType": "INCLUDE", "NonKeyAttributes": list(schema.LISTING_ATTRIBUTES)},
    }
    return {
        "TableName": name,
        "BillingMode": "PAY_PER_REQUEST",
        "AttributeDefinitions": [{"AttributeName": attribute, "AttributeType": "S"} for attribute in attributes],
        "KeySchema": build_key_schema(schema.PARTITION_KEY, schema.SORT_KEY),
        "GlobalSecondaryIndexes": [listing],
    }
