"""Reading the local stack's tables directly."""

import json

from turnline.store.compression import decode_data
from turnline.store.table import call_dynamodb


def decompress_item(item):
    """Return `item` with its `data` as text, so that a search for a string cannot miss compressed data."""
    return item | {"data": {"S": decode_data(item["data"])}} if "data" in item else item


def dump_requests(requests):
    """Return `requests` as JSON, with compressed data as text."""
    return json.dumps(requests, default=lambda compressed: decode_data({"B": compressed}))


def scan_tables(runtime):
    """Return every item of both tables, including expired ones, with its `data` decompressed."""
    return [
        decompress_item(item)
        for table in (runtime.store.main, runtime.store.turns)
        for item in call_dynamodb(runtime.store, "scan", TableName=table.name)["Items"]
    ]
