"""The encoding of an item's `data` attribute: JSON text, or zlib-compressed JSON if it is large.

DynamoDB bills each write by the kilobyte, and most of a turn's JSON is field names. The preset dictionary holds those
names. It is part of the storage format: stored items cannot be read if it changes.
"""

import zlib
from functools import cache
from pathlib import Path
from typing import Any

MAX_UNCOMPRESSED_BYTES = 700
"""Smaller JSON fits one write unit together with the item's other attributes, so compression would save nothing."""


def encode_data(json_text: str) -> dict[str, Any]:
    """Return the DynamoDB attribute value that stores `json_text`."""
    if len(encoded := json_text.encode()) <= MAX_UNCOMPRESSED_BYTES:
        return {"S": json_text}
    compressor = zlib.compressobj(zdict=_load_dictionary())
    return {"B": compressor.compress(encoded) + compressor.flush()}


def decode_data(attribute: dict[str, Any]) -> str:
    """Return the JSON text that the DynamoDB attribute value `attribute` stores."""
    if "S" in attribute:
        return str(attribute["S"])
    return zlib.decompressobj(zdict=_load_dictionary()).decompress(attribute["B"]).decode()


@cache
def _load_dictionary() -> bytes:
    # Text mode normalises the line endings of a Windows checkout.
    return Path(__file__).with_name("compression_dictionary.txt").read_text("utf-8").encode()
