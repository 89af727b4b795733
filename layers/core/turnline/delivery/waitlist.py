"""Offers a released period to the first waitlist entry that can take it.

A job keeps no state. It reads the open offers and the skipped releases from the entries, which the offer's own turn
commits, so a repeated job repeats no offer.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from turnline.calendar_protocol import BusyTimeCache
from turnline.capabilities.scheduling.backends.free_slots import read_free_slots
from turnline.capabilities.scheduling.backends.protocol import AvailabilityQuery
from turnline.capabilities.scheduling.second_booking import filter_followed_slots
from turnline.capabilities.scheduling.slot_set import SlotSet
from turnline.conversation.inputs import Input, TimerInput
from turnline.conversation.outbox import MAX_CALENDAR_RETRY_DELAY, Timer
from turnline.conversation.person import Person
from turnline.conversation.snapshot import Snapshot
from turnline.conversation.turn import Turn
from turnline.conversation.waitlist import SlotRelease, WaitlistEntry, WaitlistJob, WaitlistOffer
from turnline.definition.agent import Agent
from turnline.definition.capabilities import MIN_OFFER_DURATION, Scheduling
from turnline.delivery.outbox_worker import process_outbox
from turnline.delivery.timers import schedule_job
from turnline.flows.fields import analyze_input
from turnline.ids import compute_digest
from turnline.policies.before import PRE_TURN_POLICIES
from turnline.policies.handoff import end_idle_takeover
from turnline.queue import COURIER_TIMEOUT_SECONDS, ResumeOutboxJob
from turnline.runtime import Runtime
from turnline.store.conversations import read_conversation_items, read_person_and_snapshot
from turnline.store.receipts import read_receipt
from turnline.store.switches import select_paused_agents
from turnline.store.table import Item, Key
from turnline.store.waitlist import IndexedEntry, read_index

RECHECK_DELAY = timedelta(minutes=2)
"""A release is checked again after this delay, for an entry that was committed concurrently with it."""
RETRY_DELAY = timedelta(minutes=10)
"""The delay before a job tries again while the agent is paused or a calendar is unreadable."""
MAX_TURNS_PER_JOB = 10
"""After this many turns without an offer, a new job continues, so that one job stays within the courier's timeout."""

_PREFETCH_COUNT = 50
"""The people per read. Each has two items, and DynamoDB reads 100 in a request."""
_SECOND = timedelta(seconds=1)


def process_waitlist_job(runtime: Runtime, job: WaitlistJob, run_turn: Callable[[Input], None]) -> None:
    """Make at most one offer for `job.release` through `run_turn`, and schedule the job that follows."""
    agent = runtime.agents.load_agent(job.agent) if job.agent in runtime.agents.ids else None
    if not agent or not agent.waitlist or not (scheduling := agent.capabilities.scheduling):
        return
    # Scheduler has one-minute precision, so a job can arrive before it is due.
    now, release = max(runtime.clock.now(), job.due), job.release
    index = read_index(runtime.store, agent.id)
    open_offers = [offer for each in index if (offer := each.entry.get_open_offer(now))]

    def schedule_next_job(due: datetime, cause: str = "") -> None:
        if due + scheduling.notice < release.end:
            schedule_job(runtime, due, job.model_copy(update={"due": due, "cause": cause}))

    if own_offer := next((offer for offer in open_offers if offer.release.id == release.id), None):
        if receipt := read_receipt(runtime.store, own_offer.turn_id):  # The job that committed it may have crashed.
            process_outbox(runtime, receipt, is_new_commit=False)
        return
    search = _OfferSearch(runtime, agent, scheduling, release, now, open_offers)
    for turn_count, (indexed, received, offer) in enumerate(search.iter_offers(index)):
        if turn_count == MAX_TURNS_PER_JOB:
            schedule_next_job(now, received.turn_id)
            return
        schedule_next_job(offer.deadline)  # It is scheduled first, so that no failure of the turn can lose it.
        _schedule_outbox_check(runtime, received)
        run_turn(received)
        _, snapshot = read_person_and_snapshot(runtime.store, indexed.person_id, agent.id)
        if snapshot and any(each.offer and each.offer.release.id == release.id for each in snapshot.waitlist):
            return
    if retry_times := [due for due in (*search.retry_times, release.at + RECHECK_DELAY) if due > now]:
        schedule_next_job(min(retry_times))
    if search.has_calendar_error:
        # After an outage, the released booking's event is busy until its deletion is retried.
        schedule_next_job(now + 2 * RETRY_DELAY + MAX_CALENDAR_RETRY_DELAY)


def _schedule_outbox_check(runtime: Runtime, received: Input) -> None:
    """Resume the outbox of the turn of `received` after this courier's timeout, in case it crashes after the commit.

    The turn has no queue message of its own, and a redelivered job cannot find it once its offer has ended.
    """
    due = runtime.clock.now() + timedelta(seconds=COURIER_TIMEOUT_SECONDS)
    schedule_job(runtime, due, ResumeOutboxJob(agent=received.agent, turn=received.turn_id, due=due))


@dataclass
class _OfferSearch:
    runtime: Runtime
    agent: Agent
    scheduling: Scheduling
    release: SlotRelease
    now: datetime
    open_offers: list[WaitlistOffer]
    retry_times: list[datetime] = field(default_factory=list)
    """The times at which an entry that cannot take an offer now may be able to."""
    has_calendar_error: bool = False
    _busy_time: BusyTimeCache = field(default_factory=dict)
    _free_slots: dict[AvailabilityQuery, SlotSet] = field(default_factory=dict)

    def iter_offers(self, index: list[IndexedEntry]) -> Iterator[tuple[IndexedEntry, Input, WaitlistOffer]]:
        """Yield, in the order of `index`, each entry that fits a slot and passes the Policies, with its input."""
        if index and select_paused_agents(self.runtime.store, [self.agent.id]):
            self.retry_times.append(self.now + RETRY_DELAY)
            return
        items: dict[Key, Item] = {}
        prefetched_ids: set[str] = set()
        for position, indexed in enumerate(index):
            if self.release.id in indexed.entry.skipped_releases or not (offer := self._build_offer(indexed.entry)):
                continue
            if indexed.person_id not in prefetched_ids:
                # The first entry usually takes the offer. If it is passed over, as in quiet hours, many are.
                batch_size = _PREFETCH_COUNT if prefetched_ids else 1
                prefetched_ids = {each.person_id for each in index[position : position + batch_size]}
                items = read_conversation_items(self.runtime.store, prefetched_ids, self.agent.id)
            person, snapshot = read_person_and_snapshot(self.runtime.store, indexed.person_id, self.agent.id, items)
            if not person or not snapshot or not snapshot.route:
                continue
            received = Input(
                agent=self.agent.id,
                id=compute_digest(self.release.id, indexed.entry.id, snapshot.sequence),
                route=snapshot.route,
                content=TimerInput(purpose="waitlist_offer", about=indexed.entry.id, start=offer.deadline, offer=offer),
                stamp=self.runtime.clock.get_timestamp(),
            )
            if self._passes_policies(self._build_turn(received, person, snapshot)):
                yield indexed, received, offer
                prefetched_ids = set()  # The turn may have changed them.

    def _build_offer(self, entry: WaitlistEntry) -> WaitlistOffer | None:
        """Return the offer of the earliest free slot that meets `entry` and overlaps the release."""
        scheduling, release, second = self.scheduling, self.release, entry.second
        assert scheduling.waitlist
        minutes = entry.minutes + scheduling.get_buffer_minutes(entry.service)
        if second:
            minutes += scheduling.get_length_minutes(second.service) + scheduling.get_buffer_minutes(second.service)
        reserved = timedelta(minutes=minutes)
        since = max(release.start - reserved + _SECOND, self.now + scheduling.notice + MIN_OFFER_DURATION)
        if since >= release.end or entry.expires < self.now + MIN_OFFER_DURATION:
            return None
        slots = self._list_entry_slots(entry, since, reserved).filter_by_constraint(entry.constraint)
        for other in self.open_offers:
            overlapping = slots.filter_by_period(other.slot.start - reserved + _SECOND, other.end - _SECOND)
            if overlapping and (second or other.slot.representative == release.representative):
                slots -= overlapping
                self.retry_times.append(other.deadline)
        if not (slot := slots.get_first()):
            return None
        deadline = min(self.now + scheduling.waitlist.offer_for, slot.start - scheduling.notice, entry.expires)
        return WaitlistOffer(release=release, slot=slot, end=slot.start + reserved, deadline=deadline)

    def _list_entry_slots(self, entry: WaitlistEntry, since: datetime, reserved: timedelta) -> SlotSet:
        """Return the free slots for the booking of `entry`, or for the first of its two, from `since` on."""
        scheduling, release, booking = self.scheduling, self.release, entry.booking
        query = AvailabilityQuery(since, release.end - _SECOND, entry.minutes, entry.service, entry.location)
        if entry.second:  # The released representative may take either booking.
            first = replace(query, until=release.end + reserved)
            second = replace(
                first, service=entry.second.service, minutes=scheduling.get_length_minutes(entry.second.service)
            )
            pairs = filter_followed_slots(scheduling, entry.service, *map(self._list_free_slots, (first, second)))
            return pairs.filter_by_period(since, query.until)
        # Only a booking that can overlap a slot is part of the query, so that most entries share one calendar read.
        is_adjacent = booking and booking.reserved_until > since and booking.start < release.end + reserved
        moving = booking if booking and is_adjacent and booking.representative == release.representative else None
        slots = self._list_free_slots(replace(query, moving=moving)).filter_by_representative(release.representative)
        return slots - slots.filter_by_starts([moving.start] if moving else [])

    def _list_free_slots(self, query: AvailabilityQuery) -> SlotSet:
        if query not in self._free_slots:
            slots, errors = read_free_slots(self.runtime, self.agent, query, self._busy_time)
            if self.release.representative in errors:
                self.retry_times.append(self.now + RETRY_DELAY)
                self.has_calendar_error = True
            self._free_slots[query] = slots
        return self._free_slots[query]

    def _build_turn(self, received: Input, person: Person, snapshot: Snapshot) -> Turn:
        return Turn(
            id=received.turn_id,
            input=received,
            now=self.now,
            person=person,
            snapshot=end_idle_takeover(snapshot, self.agent, self.now),
            test=received.route.address in self.agent.policies.test_numbers,
        )

    def _passes_policies(self, turn: Turn) -> bool:
        """Run the pre-turn Policies without committing `turn`, so that an entry that is passed over costs no turn."""
        message = analyze_input(turn, self.agent)
        for policy in PRE_TURN_POLICIES:
            if (result := policy(turn, self.agent, message)) and result.stops:
                self.retry_times += [effect.due for effect in result.effects if isinstance(effect, Timer)]
                return False
        return True
