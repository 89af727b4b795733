"""The simulated clock and its event queue, and seeding of the runtime's randomness."""

import gc
import heapq
import random
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from threading import Thread, Timer
from unittest.mock import patch
from uuid import UUID

from turnline.clock import Clock


class Timeline(Clock):
    """A clock that advances only when `sleep` is called or `seconds` is set."""

    def __init__(self, start):
        self.seconds = start.timestamp()
        self._event_heap, self._order = [], count()

    def now(self):
        return datetime.fromtimestamp(self.seconds, UTC)

    def get_timestamp(self):
        return self.seconds

    def sleep(self, seconds):
        self.seconds += seconds

    def call_later(self, seconds, callback):
        heapq.heappush(self._event_heap, (self.seconds + seconds, next(self._order), callback))

    @property
    def next_due(self):
        return self._event_heap[0][0] if self._event_heap else None

    def pop_due_callback(self):
        return (
            heapq.heappop(self._event_heap)[2] if self._event_heap and self._event_heap[0][0] <= self.seconds else None
        )


def _submit_inline(executor, function, /, *arguments, **options):
    future = Future()
    try:
        future.set_result(function(*arguments, **options))
    except Exception as error:
        future.set_exception(error)
    return future


@contextmanager
def run_threads_inline():
    """Run the target of each new thread on the calling thread, since the simulation has only one."""
    with (
        patch.multiple(Thread, start=Thread.run, join=lambda thread, timeout=None: None),
        patch.object(Timer, "start"),  # When a timer fires would depend on the speed of the machine.
        patch.object(ThreadPoolExecutor, "submit", _submit_inline),
    ):
        yield


@contextmanager
def defer_garbage_collection():
    """Collect less often. The ledger keeps many objects alive, and traversing them takes a fifth of the CPU time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000, 20, 100)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def make_deterministic(seed, timeline):
    """Make the runtime's ids, tokens, jitter and timers deterministic for `seed`."""
    ids = random.Random(f"ids {seed}")
    with (
        patch("secrets.token_bytes", lambda size=None: ids.randbytes(size or 32)),
        patch("random.uniform", random.Random(f"jitter {seed}").uniform),
        patch("time.monotonic", timeline.get_timestamp),
        patch("time.perf_counter", timeline.get_timestamp),
        patch("turnline_infra.diary.reference.uuid4", lambda: UUID(bytes=ids.randbytes(16))),
    ):
        yield
