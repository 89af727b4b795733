"""The in-memory representation of the local tables, which the fast paths read and write."""

from typing import NamedTuple

from turnline_infra.local.clients import Request

Tables = dict[str, dict[str, dict[str, Request]]]
"""The attributes of each item, by table name, partition key and sort key."""


class ItemKey(NamedTuple):
    table: str
    pk: str
    sk: str


def get_item(tables: Tables, item_key: ItemKey) -> Request | None:
    """Raises KeyError if the table is unknown."""
    partition = tables[item_key.table].get(item_key.pk)
    return partition.get(item_key.sk) if partition else None


def copy_attributes(attributes: Request) -> Request:
    """Return a copy that shares nothing mutable with `attributes`, which must have no map or list attribute."""
    return {name: {"SS": list(value["SS"])} if "SS" in value else value.copy() for name, value in attributes.items()}
