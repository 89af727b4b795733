"""Sharded counters for statistics and spend. They are updated outside a turn's transaction."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, datetime

from turnline.ids import generate_id
from turnline.store.schema import FORMAT_VERSION
from turnline.store.table import SHARD_COUNT, Item, Key, Store, Write, execute_write

_COUNT_PREFIX = "n:"


def get_local_date(store: Store, agent: str, at: datetime) -> date:
    """Return the date of `at` in the time zone of the business of `agent`, which is the day that it counts on."""
    return at.astimezone(store.agents.load_agent(agent).get_time_zone()).date()


def build_daily_name(agent: str, day: date) -> str:
    return f"agent#{agent}#{day}"


def build_campaign_name(agent: str, name: str) -> str:
    return f"campaign#{agent}#{name}"


def add_counts(store: Store, name: str, counts: Mapping[str, float]) -> None:
    if counts:
        execute_write(store, build_counter_write(store, name, counts))


def build_counter_write(store: Store, name: str, counts: Mapping[str, float]) -> Write:
    """Return the update that adds `counts`, which must not be empty, to a random shard of the counter `name`."""
    counts = dict(sorted(counts.items()))  # A caller may have built it from a set, whose order varies by process.
    return {
        "Update": {
            "TableName": store.main.name,
            "Key": build_shard_keys(name)[int(generate_id(), 16) % SHARD_COUNT].wire,
            "UpdateExpression": "SET #f = :f ADD " + ", ".join(f"#c{index} :c{index}" for index in range(len(counts))),
            "ExpressionAttributeNames": {"#f": "format"}
            | {f"#c{index}": _COUNT_PREFIX + metric for index, metric in enumerate(counts)},
            "ExpressionAttributeValues": {":f": {"N": str(FORMAT_VERSION)}}
            | {f":c{index}": {"N": f"{amount:.9f}"} for index, amount in enumerate(counts.values())},
        }
    }


def read_totals(store: Store, names: Iterable[str]) -> dict[str, dict[str, float]]:
    """Return the counts of each counter in `names`, summed over its shards."""
    keys_by_name = {name: build_shard_keys(name) for name in names}
    items = store.main.get_many(key for keys in keys_by_name.values() for key in keys)
    return {name: sum_counts(items[key] for key in keys if key in items) for name, keys in keys_by_name.items()}


def build_shard_keys(name: str) -> list[Key]:
    return [Key(f"COUNTS#{name}#{shard}") for shard in range(SHARD_COUNT)]


def sum_counts(items: Iterable[Item]) -> dict[str, float]:
    sums: dict[str, float] = defaultdict(float)
    for item in items:
        for attribute, value in item.items():
            if attribute.startswith(_COUNT_PREFIX):
                sums[attribute.removeprefix(_COUNT_PREFIX)] += float(value["N"])
    return dict(sums)
