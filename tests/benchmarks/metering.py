"""Counts what AWS would bill, from the calls that a local stack makes."""

import re
import time
from collections import Counter, defaultdict
from math import ceil

from benchmarks.latencies import LATENCY_SECONDS, get_request_latency
from turnline.store.schema import LISTING_ATTRIBUTES, LISTING_KEY, LISTING_SORT_KEY
from turnline.store.table import SHARD_COUNT
from turnline_infra.cloud.capacity import MEMORY_MB

MB_PER_VCPU = 1769
_INDEX_ATTRIBUTES = ("pk", "sk", LISTING_KEY, LISTING_SORT_KEY, *LISTING_ATTRIBUTES)


def _compute_item_size(item):
    return sum(len(name) + len(value.get("B") or str(*value.values()).encode()) for name, value in (item or {}).items())


def _get_index_entry(item):
    return {name: item[name] for name in _INDEX_ATTRIBUTES if name in item} if item and LISTING_KEY in item else None


class Meter:
    """An interceptor for `LocalStack.intercept`."""

    def __init__(self, runtime):
        self.runtime = runtime
        self.counts = Counter()
        self.load = defaultdict(float)
        """By partition key: the capacity consumed, in seconds of one partition's throughput."""
        self._running = []
        self._is_reading_item = False

    def add_latency(self, kind):
        """Add the latency of `kind` to every running function, since the courier waits while a stage waits."""
        self._add_billed_seconds(LATENCY_SECONDS[kind])

    def __call__(self, call, proceed):
        if self._is_reading_item:
            return proceed()
        started = time.thread_time()
        try:
            return (
                self._record_invocation(call, proceed)
                if call.service == "lambda"
                else self._record_request(call, proceed)
            )
        finally:
            if self._running:
                self._running[-1]["cpu_of_others"] += time.thread_time() - started

    def _add_billed_seconds(self, seconds):
        for entry in self._running:
            entry["seconds"] += seconds

    def _record_invocation(self, call, proceed):
        if self._running:
            self.add_latency("invocation")
        self._running.append(usage := Counter())
        started = time.thread_time()
        response = proceed()
        cpu = time.thread_time() - started - usage["cpu_of_others"]
        self._add_billed_seconds(cpu * max(1, MB_PER_VCPU / MEMORY_MB))
        self._running.pop()
        self.counts.update(invocations=1, gb_seconds=usage["seconds"] * MEMORY_MB / 1024)
        self.counts["http_requests"] += call.operation == "webhook"
        self.counts["courier_seconds"] += usage["seconds"] * (call.operation == "courier")
        return response

    def _record_request(self, call, proceed):
        self._add_billed_seconds(get_request_latency(call.service, call.operation))
        self.counts["requests_with_reports"] += 1
        if call.service == "dynamodb":
            return self._record_dynamodb_request(call, proceed)
        before = self._running[-1]["seconds"]
        response = proceed()
        if call.service == "stepfunctions":
            billed = ceil((self._running[-1]["seconds"] - before) * 10) / 10
            self.counts.update(machine_runs=1, machine_gb_seconds=billed * 64 / 1024)
        elif call.service == "sqs":  # Lambda then receives and deletes each message.
            self.counts["sqs_requests"] += 1 + 2 * len(call.request.get("Entries", [call.request]))
        elif call.service in ("scheduler", "events", "sns"):
            self.counts["timers_and_events"] += 1
        return response

    def _record_dynamodb_request(self, call, proceed):
        request = call.request
        if call.operation == "get_item":
            response = proceed()
            self._record_read(request["Key"], response.get("Item"))
        elif call.operation == "batch_get_item":
            response = proceed()
            for table, table_request in request["RequestItems"].items():
                items_by_key = {str((item["pk"], item["sk"])): item for item in response["Responses"].get(table, ())}
                for key in table_request["Keys"]:
                    self._record_read(key, items_by_key.get(str((key["pk"], key["sk"]))))
        else:
            assert call.operation in ("put_item", "update_item", "transact_write_items"), call.operation
            actions = [entry for action in request.get("TransactItems", ()) for entry in action.values()]
            before = [self._read_stored_item(action) for action in actions or [request]]
            response = proceed()
            for action, old in zip(actions or [request], before, strict=True):
                self._record_write(old, self._read_stored_item(action), 2 if actions else 1)
        return response

    def _read_stored_item(self, action):
        key = {name: (action.get("Item") or action["Key"])[name] for name in ("pk", "sk")}
        self._is_reading_item = True
        try:
            return self.runtime.aws.get_client("dynamodb").get_item(TableName=action["TableName"], Key=key).get("Item")
        finally:
            self._is_reading_item = False

    def _record_read(self, key, item):
        self._record_capacity("read_units", key["pk"], ceil(max(1, _compute_item_size(item)) / 4096), 3000)

    def _record_write(self, old, new, factor):
        self._record_capacity(
            "write_units",
            (new or old)["pk"],
            factor * ceil(max(_compute_item_size(old), _compute_item_size(new)) / 1024),
            1000,
        )
        if _get_index_entry(old) != _get_index_entry(new):
            for entry in filter(None, (_get_index_entry(old), _get_index_entry(new))):
                self._record_capacity("write_units", entry[LISTING_KEY], 1, 1000)
        # DynamoDB adds 100 bytes to each item and index entry.
        old_bytes, new_bytes = (
            sum(_compute_item_size(part) + 100 for part in (item, _get_index_entry(item)) if part)
            for item in (old, new)
        )
        self.counts["bytes_for_90_days" if "expires" in (new or old) else "bytes_kept"] += new_bytes - old_bytes

    def _record_capacity(self, kind, partition, units, capacity):
        self.counts[kind] += units
        name, sharded = re.subn(r"#\d$", "", partition["S"])
        self.load[name] += units / capacity / (SHARD_COUNT if sharded else 1)
