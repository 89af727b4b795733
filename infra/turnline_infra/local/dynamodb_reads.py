"""Fast paths for moto's reads. Each returns what moto would, and defers to moto for any other request."""

from typing import Any

from turnline.store.schema import PARTITION_KEY, SORT_KEY
from turnline_infra.local.clients import Request, Response
from turnline_infra.local.dynamodb_items import ItemKey, Tables, copy_attributes, get_item

MAX_KEYS = 100
_MAX_RESPONSE_SIZE = 1_000_000
"""In characters. DynamoDB truncates a batch response at 16 MB."""
_MAX_PAGE_SIZE = 100_000
"""In characters. DynamoDB truncates the response to a query at 1 MB."""
_KEY_CONDITIONS = {"pk = :pk": {":pk"}, "pk = :pk AND begins_with(sk, :prefix)": {":pk", ":prefix"}}
"""The supported forms of KeyConditionExpression, and the placeholders of each."""


class UnsupportedRequestError(Exception):
    """A fast path does not handle the request, so moto must."""


def read_from_tables(tables: Tables, operation: str, request: Request) -> Response | None:
    """Return whole items, or None if unsupported. Skips moto's validation and conversions."""
    response: Response = {"ResponseMetadata": {"HTTPStatusCode": 200}}
    try:
        match operation, request:
            case "get_item", {"TableName": str(name), "Key": key, **rest}:
                items = _read_items(tables, name, [key], rest)
                return response | {"Item": items[0]} if items else response
            case "batch_get_item", {"RequestItems": dict(requests)} if len(request) == len(requests) == 1:
                [(name, table_request)] = requests.items()
                options = dict(table_request)
                items = _read_items(tables, name, options.pop("Keys", []), options)
                return response | {"Responses": {name: items}, "UnprocessedKeys": {}}
            case "query", {"TableName": str(name), "KeyConditionExpression": str(condition), **rest}:
                items = _query_partition(tables, name, condition, rest)
                return response | {"Items": items, "Count": len(items), "ScannedCount": len(items)}
    except UnsupportedRequestError:
        pass
    return None


def _read_items(tables: Tables, name: str, keys: list[Any], options: dict[Any, Any]) -> list[Request]:
    item_keys = [_parse_key(name, key) for key in keys]
    if not (_has_default_options(options) and name in tables and 0 < len(set(item_keys)) == len(item_keys) <= MAX_KEYS):
        raise UnsupportedRequestError
    return _copy_items([item for item_key in item_keys if (item := get_item(tables, item_key))], _MAX_RESPONSE_SIZE)


def _query_partition(tables: Tables, name: str, condition: str, options: dict[Any, Any]) -> list[Request]:
    """Return the items of a query whose result is one page."""
    match options:
        case {
            "ExpressionAttributeValues": dict(values),
            "Limit": int(limit),
            "ScanIndexForward": bool(is_ascending),
            **rest,
        } if _has_default_options(rest) and name in tables and values.keys() == _KEY_CONDITIONS.get(condition):
            partition = tables[name].get(_parse_key_value(values[":pk"]), {})
            prefix = _parse_key_value(values[":prefix"]) if ":prefix" in values else ""
            sort_keys = sorted((sk for sk in partition if sk.startswith(prefix)), reverse=not is_ascending)
            if len(sort_keys) < limit:
                return _copy_items([partition[sk] for sk in sort_keys], _MAX_PAGE_SIZE)
    raise UnsupportedRequestError


def _has_default_options(options: dict[Any, Any]) -> bool:
    """Return whether `options` has at most ConsistentRead, which makes no difference here."""
    return options.keys() <= {"ConsistentRead"} and isinstance(options.get("ConsistentRead", True), bool)


def _copy_items(items: list[Request], max_size: int) -> list[Request]:
    size = 0
    for item in items:
        for name, value in item.items():
            [(value_type, content)] = value.items()
            if value_type not in ("S", "N", "B", "SS"):
                raise UnsupportedRequestError
            size += len(name) + (sum(map(len, content)) if value_type == "SS" else len(content))
    if size > max_size:
        raise UnsupportedRequestError
    return list(map(copy_attributes, items))


def _parse_key(table_name: str, key: Any) -> ItemKey:
    if len(key) != 2:
        raise UnsupportedRequestError
    return ItemKey(table_name, _parse_key_value(key.get(PARTITION_KEY, {})), _parse_key_value(key.get(SORT_KEY, {})))


def _parse_key_value(value: Any) -> str:
    if not (isinstance(text := value.get("S"), str) and text):
        raise UnsupportedRequestError
    return text
