"""A fast path for the usual writes. It takes only requests that moto is certain to accept, and has moto's results."""

import re
from decimal import Decimal
from typing import Any

from turnline.store.schema import LISTING_KEY, LISTING_SORT_KEY, PARTITION_KEY, SORT_KEY
from turnline_infra.local.clients import Request
from turnline_infra.local.dynamodb_conditions import is_condition_certain
from turnline_infra.local.dynamodb_items import ItemKey, Tables, copy_attributes, get_item
from turnline_infra.local.dynamodb_reads import MAX_KEYS, UnsupportedRequestError

_ACTION_TYPES = {"put_item": "Put", "update_item": "Update", "delete_item": "Delete"}
_REQUIRED_PARAMETERS = {
    "Put": {"TableName", "Item"},
    "Update": {"TableName", "Key", "UpdateExpression"},
    "Delete": {"TableName", "Key"},
    "ConditionCheck": {"TableName", "Key", "ConditionExpression"},
}
_OPTIONAL_PARAMETERS = {"ConditionExpression", "ExpressionAttributeNames", "ExpressionAttributeValues"}
_SIMPLE_UPDATE = re.compile(r"SET #\w+ = :\w+(?:, #\w+ = :\w+)*(?: ADD #\w+ :\w+(?:, #\w+ :\w+)*)?", re.ASCII)
_UPDATE_ACTION = re.compile(r"(#\w+) (= )?(:\w+)")
_PLACEHOLDER = re.compile(r"[#:]\w+")
_NUMBER = re.compile(r"-?[0-9]{1,16}(?:\.[0-9]{1,9})?")
_KEY_ATTRIBUTES = frozenset({PARTITION_KEY, SORT_KEY, LISTING_KEY, LISTING_SORT_KEY})
# These lengths are in characters, and are within DynamoDB's limits in bytes for any text.
_MAX_KEY_LENGTH = 256
_MAX_ITEM_LENGTH = 100_000


def plan_changes(operation: str, request: Request, tables: Tables) -> dict[ItemKey, Request | None] | None:
    """Return the new attributes of each item that `request` changes (None deletes it), or None to defer to moto."""
    changes: dict[ItemKey, Request | None] = {}
    checked_keys: set[ItemKey] = set()
    try:
        for action in _list_actions(operation, request):
            [(action_type, write)] = action.items()
            key = _parse_write(action_type, write)
            _require(key not in checked_keys)
            checked_keys.add(key)
            attributes = get_item(tables, key) or {}
            _require("ConditionExpression" not in write or is_condition_certain(write, attributes))
            if action_type == "Update":
                changes[key] = copy_attributes(_validate_attributes(_apply_update(write, write["Key"] | attributes)))
            elif action_type != "ConditionCheck":
                changes[key] = copy_attributes(write["Item"]) if action_type == "Put" else None
    except (UnsupportedRequestError, AttributeError, KeyError, TypeError, ValueError):  # moto names the cause.
        return None
    return changes


def _require(condition: object) -> None:
    if not condition:
        raise UnsupportedRequestError


def _list_actions(operation: str, request: Request) -> list[Request]:
    if operation != "transact_write_items":
        return [{_ACTION_TYPES[operation]: request}]
    _require(request.keys() <= {"TransactItems", "ClientRequestToken"})
    _require(0 < len(request["TransactItems"]) <= MAX_KEYS and request.get("ClientRequestToken", "-").strip())
    return list(request["TransactItems"])


def _parse_write(action_type: str, write: Request) -> ItemKey:
    """Validate the parameters of `write`, and return the key of its item."""
    _require(
        write.keys() - (_OPTIONAL_PARAMETERS - _REQUIRED_PARAMETERS[action_type]) == _REQUIRED_PARAMETERS[action_type]
    )
    if len(write) > 2:
        names, values = write.get("ExpressionAttributeNames", {}), write.get("ExpressionAttributeValues", {})
        expressions = f"{write.get('ConditionExpression', '')} {write.get('UpdateExpression', '')}"
        _require(all(write.values()) and {*names, *values} == set(_PLACEHOLDER.findall(expressions)))
        _require(all(isinstance(name, str) and name for name in names.values()))
        _validate_attributes(values)
    attributes = _validate_attributes(write["Item" if action_type == "Put" else "Key"])
    _require(action_type == "Put" or len(attributes) == 2)
    return ItemKey(write["TableName"], attributes[PARTITION_KEY]["S"], attributes[SORT_KEY]["S"])


def _validate_attributes(attributes: Request) -> Request:
    """Return `attributes` if each is a string, number, bytes or list of distinct strings, and they fit in an item."""
    length = 0
    for name, value in attributes.items():
        [(value_type, content)] = value.items()
        if value_type == "S":
            is_valid = isinstance(content, str) and (name not in _KEY_ATTRIBUTES or 0 < len(content) <= _MAX_KEY_LENGTH)
        else:
            is_valid = name not in _KEY_ATTRIBUTES and _is_valid_content(value_type, content)
        if not (is_valid and name):
            raise UnsupportedRequestError
        length += len(name) + (sum(map(len, content)) if value_type == "SS" else len(content))
    _require(length <= _MAX_ITEM_LENGTH)
    return attributes


def _is_valid_content(value_type: str, content: Any) -> bool:
    if value_type == "N":
        return bool(_NUMBER.fullmatch(content))
    if value_type == "B":
        return isinstance(content, bytes)
    is_list = value_type == "SS" and isinstance(content, list) and all(isinstance(each, str) for each in content)
    return is_list and 0 < len(set(content)) == len(content)


def _apply_update(write: Request, attributes: Request) -> Request:
    """Return `attributes` after an UpdateExpression that only sets values and adds to numbers, through placeholders."""
    _require(_SIMPLE_UPDATE.fullmatch(write["UpdateExpression"]))
    updates: Request = {}
    for name_placeholder, is_assignment, value_placeholder in _UPDATE_ACTION.findall(write["UpdateExpression"]):
        name = write["ExpressionAttributeNames"][name_placeholder]
        value = write["ExpressionAttributeValues"][value_placeholder]
        _require(name not in updates and name not in _KEY_ATTRIBUTES)
        if not is_assignment:
            value = {"N": str(Decimal(attributes.get(name, {"N": "0"})["N"]) + Decimal(value["N"]))}
        updates[name] = value
    return attributes | updates
