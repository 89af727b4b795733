"""The CPU time of finding free times, at the usual size and at the limits."""

import json
import random
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.large_salon import write_large_salon
from support.mia import MONDAY
from turnline.conversation.bookings import Booking
from turnline.conversation.effects import ChangeBooking
from turnline.store.calendars import build_calendar_writes
from turnline.store.table import write_transaction
from turnline_infra.local.chat import Chat
from turnline_infra.local.stack import LocalStack

SIZES = {"usual": (3, 28, 30), "limits": (50, 120, 5)}
"""The numbers of representatives and of days, and the minutes between starts."""
OCCUPANCY = 0.6
REPEAT_COUNT = 7
CONVERSATIONS = {
    "offer": ("I'd like to book a gel manicure", "Jo Park"),
    "named_time": ("I'd like to book a gel manicure", "Jo Park", "Friday after 3 but not with Alina"),
    "nothing_free": ("I'd like to book a gel manicure", "Jo Park", "at 11pm"),
    "two_attendees": ("I'd like to book a gel manicure for me and a gel wax for my son Leo", "Jo Park"),
}
"""The last turn of each is timed."""


def _fill_calendars(stack, names, day_count):
    """Book a random `OCCUPANCY` of the half hours from 8:00 to 20:00."""
    rng, store, opening = random.Random(1), stack.runtime.store, MONDAY.replace(hour=8)
    starts = [opening + timedelta(days=day, minutes=30 * index) for day in range(day_count) for index in range(24)]
    for name in names:
        bookings = (
            Booking(id="other", start=start, minutes=30, representative=name, holds_slot=True)
            for start in starts
            if rng.random() < OCCUPANCY
        )
        write_transaction(store, build_calendar_writes(store, [ChangeBooking(after=each) for each in bookings]))


def _measure_size(representative_count, day_count, step_minutes):
    with tempfile.TemporaryDirectory() as directory:
        source = write_large_salon(
            Path(directory, "spa"),
            representative_count=representative_count,
            day_count=day_count,
            step_minutes=step_minutes,
        )
        with LocalStack(source, now=MONDAY, model="builtin") as stack:
            _fill_calendars(stack, stack.agents["spa"].representative_names, day_count)
            numbers = (f"+1212555{index:04}" for index in range(100, 200))
            samples = {name: [] for name in CONVERSATIONS}
            for _ in range(REPEAT_COUNT):
                for name, (*earlier_texts, timed_text) in CONVERSATIONS.items():
                    chat = Chat(stack, address=next(numbers))
                    for text in earlier_texts:
                        chat.say(text)
                    started = time.process_time()
                    record = chat.say(timed_text)
                    samples[name].append((time.process_time() - started) * 1000)
                    assert record.flow.step in ("time", "confirm"), record.sent
    return {"first_offer_ms": round(samples["offer"][0], 1)} | {
        f"{name}_ms": round(median(each), 1) for name, each in samples.items()
    }


def run_benchmark() -> dict:
    figures = {name: _measure_size(*size) for name, size in SIZES.items()}
    return {"slowest_turn_ms": max(figures["limits"].values()), **figures}


if __name__ == "__main__":
    print(json.dumps(run_benchmark()))
