"""Combines dependent reads into one request, by predicting their keys from an earlier call."""

from collections.abc import Iterable

from turnline.store.table import Item, Key, Table


class PrefetchingReader:
    """Reads `predicted_keys` in one request, and serves each of them once, so that a repeated read is a fresh one."""

    def __init__(self, table: Table, predicted_keys: Iterable[Key] = ()) -> None:
        self._table = table
        self._unserved_keys = set(predicted_keys)
        self._items = table.get_many(sorted(self._unserved_keys))
        self.requested_keys: set[Key] = set()
        """The keys that `get_many` was given, which predict those of the next call."""

    def get_many(self, keys: Iterable[Key]) -> dict[Key, Item]:
        """Return the unexpired items at `keys`. They are read again unless all of them were prefetched."""
        keys = list(keys)
        is_prefetched = self._unserved_keys.issuperset(keys)
        self._unserved_keys.difference_update(keys)
        self.requested_keys.update(keys)
        if is_prefetched:
            return {key: self._items[key] for key in keys if key in self._items}
        return self._table.get_many(keys)
