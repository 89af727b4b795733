"""Persists the state of `--state DIR` in SQLite, as JSON values by section and key.

A write is atomic and reaches the operating system before it returns, so the process can be killed at any time.
"""

import base64
import json
import sqlite3
import threading
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

STATE_FILE_NAME = "state.sqlite"
_SETUP_SQL = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
PRAGMA cache_size = -65536;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS kept (section TEXT, key TEXT, value TEXT, PRIMARY KEY (section, key));
COMMIT;
"""


class StateError(Exception):
    """The state directory cannot be used."""


class Change(NamedTuple):
    section: str
    key: str
    value: Any = None
    """None deletes the key."""


class Journal:
    """Persists nothing if `directory` is None."""

    def __init__(self, directory: Path | None) -> None:
        self._database = _open_database(directory) if directory else None
        self._lock = threading.Lock()
        self.write_hooks: list[Callable[[], Change]] = []

    @property
    def is_persistent(self) -> bool:
        return self._database is not None

    def read(self, section: str) -> dict[str, Any]:
        """Return the values of `section` by key, in the order last written."""
        with self._lock:
            if not self._database:
                return {}
            rows = self._database.execute("SELECT key, value FROM kept WHERE section = ? ORDER BY rowid", (section,))
            return {key: _decode_value(value) for key, value in rows}

    def read_value(self, section: str, key: str) -> Any:
        with self._lock:
            query = "SELECT value FROM kept WHERE section = ? AND key = ?"
            row = self._database.execute(query, (section, key)).fetchone() if self._database else None
        return _decode_value(row[0]) if row else None

    def write(self, *changes: Change) -> None:
        with self._lock:
            if not self._database:
                return
            with self._database as transaction:
                all_changes = (*changes, *(hook() for hook in self.write_hooks))
                for is_deletion, group in groupby(all_changes, lambda change: change.value is None):
                    if is_deletion:
                        keys = [(section, key) for section, key, _ in group]
                        transaction.executemany("DELETE FROM kept WHERE section = ? AND key = ?", keys)
                    else:
                        rows = [(section, key, _ENCODER.encode(value)) for section, key, value in group]
                        transaction.executemany("REPLACE INTO kept VALUES (?, ?, ?)", rows)

    def get_or_create(self, name: str, create: Callable[[], Any]) -> Any:
        """Return the value that an earlier run stored as `name`, or else store and return `create()`."""
        if (value := self.read("made").get(name)) is None:
            self.write(Change("made", name, value := create()))
        return value

    def close(self) -> None:
        self.write()
        with self._lock:
            if self._database:
                self._database.close()
                self._database = None


def _open_database(directory: Path) -> sqlite3.Connection:
    file = directory / STATE_FILE_NAME
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not file.exists():  # Closing any descriptor of the file would release this process's lock on it.
            file.touch(mode=0o600)
        database = sqlite3.connect(file, timeout=1, check_same_thread=False)
    except (OSError, sqlite3.Error) as error:
        raise StateError(f"Cannot keep state in {directory}: {getattr(error, 'strerror', error)}.") from error
    try:
        database.executescript(_SETUP_SQL)
    except sqlite3.Error as error:
        database.close()
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise StateError(
                f"Another turnline is using {directory}. Stop it, or give --state another folder."
            ) from error
        raise StateError(f"Cannot keep state in {file}: {error}.") from error
    return database


def encode_bytes(value: bytes) -> dict[str, str]:
    return {"$bytes": base64.b64encode(value).decode()}


def decode_bytes(value: dict[str, Any]) -> Any:
    return base64.b64decode(value["$bytes"]) if value.keys() == {"$bytes"} else value


def _decode_value(text: str) -> Any:
    return json.loads(text, object_hook=decode_bytes if '"$bytes"' in text else None)


_ENCODER = json.JSONEncoder(default=encode_bytes, check_circular=False)
