"""Random identifiers and deterministic digests."""

import hashlib
import json
import secrets

_ENCODER = json.JSONEncoder(default=str)


def generate_id() -> str:
    return secrets.token_hex(16)


def compute_digest(*parts: object) -> str:
    return hashlib.sha256(_ENCODER.encode(parts).encode()).hexdigest()[:32]
