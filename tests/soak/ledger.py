"""An ordered log of the events that are observable from outside the runtime.

A customer is identified by their phone number, which is also the name of their web account.
"""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from math import inf

from botocore.exceptions import BotoCoreError, ClientError

from soak import layout
from turnline.errors import IntegrationUnavailableError, Transient, WriteConflictError
from turnline.ids import compute_digest
from turnline.providers.outbound import ProviderRequestError

_EXPECTED = (
    Transient,
    WriteConflictError,
    ClientError,
    BotoCoreError,
    IntegrationUnavailableError,
    ProviderRequestError,
)
"""The exceptions that an injected fault may cause a function to raise."""


@dataclass
class InboundMessage:
    """A message that a person, staff or another system sent to the runtime."""

    kind: str
    text: str = ""
    intent: str | None = None
    """The sender's intent: "stop", "start", "help", "human" or "urgent", or else a staff action."""
    turn: str | None = None
    attempt_indexes: list[int] = field(default_factory=list)
    """The event index of each request that contained it."""
    acknowledged: bool = False
    customer: str | None = None
    payload: str | None = None
    written_index: int = 0
    """The event index at which the sender wrote it."""
    written_seconds: float = 0
    provider: str | None = None
    response_indexes: list[int] = field(default_factory=list)
    """The event index at which each of those requests ended."""


@dataclass
class AcceptedSend:
    """A message that a provider accepted, or that a browser displayed."""

    provider: str
    to: str
    text: str
    reference: str
    event_index: int
    since: int
    """The event index at which the sending courier was invoked, or at which its previous provider call ended."""
    arrived: bool = False
    payloads: tuple = ()
    seconds: float = 0
    failure_index: float = inf
    """The event index by which the runtime had processed the provider's report of a failed delivery."""


@dataclass(frozen=True)
class Transaction:
    event_index: int
    seconds: float
    customer: str | None
    anchor: str | None
    entry: dict | None
    """The transcript entry, if the transaction commits a turn."""
    items: layout.StoredItems
    is_linked: bool
    """Whether the customer's account and phone number belonged to one person."""

    @property
    def texts(self):
        return [message["text"] for message in self.entry["reply"]] if self.entry else []


@dataclass(frozen=True)
class Write:
    """A change of a booking, or a write to an integration."""

    action: str
    """One of "booked", "moved", "cancelled" and "returned"."""
    customer: str
    event_index: int
    turn: str | None = None
    start: datetime | None = None
    """In the time zone of the booking's location."""
    representative: str | None = None
    subject: str | None = None
    """The id of the booking or of the order."""
    is_from_console: bool = False
    """For a request by staff: the runtime may refuse it, unlike a change that they make in another system."""


@dataclass(frozen=True)
class BusyPeriod:
    """An event that staff added to a representative's calendar."""

    event_index: int
    representative: str
    start: float
    end: float


@dataclass
class Pause:
    """A pause of the agent, from its first request until the acknowledgement of the resume."""

    start_seconds: float
    end_seconds: float = inf
    acknowledged_index: float = inf
    resume_index: float = inf
    """The event index at which staff began to resume."""


@dataclass
class Erasure:
    name: str
    person_ids: list
    anchors: set
    start_index: int
    done_index: float = inf
    done_seconds: float = inf
    scheduled_jobs: list = field(default_factory=list)
    """The schedules that existed when the erasure ended."""
    pending_jobs: list = field(default_factory=list)
    """The schedules and queue messages that existed some time after the erasure."""


def parse_reference(correlation_id):
    """Return the runtime's reference in a provider's `correlation_id`, which for Twilio is a callback URL."""
    return correlation_id.rpartition("/")[2].partition("#")[0]


class Ledger:
    def __init__(self, agent_id, time):
        self._agent_id, self._time = agent_id, time
        self.posted, self.accepted_sends, self.web_messages, self.transactions = [], [], [], []
        self.staff_writes, self.external_writes, self.busy_periods, self.pauses = [], [], [], []
        self.unexpected_errors = []
        self.rejection_indexes = {}
        """The event index of each send that a provider blocked, by the id of the turn that records the opt-out."""
        self.erasures = {}
        """By customer."""
        self.customers = {}
        """By address, person id and anchor."""
        self.anchors = {}
        """By address."""
        self.addresses = defaultdict(tuple)
        """By person id."""
        self.bookings = {}
        """The last stored state of each booking, by id."""
        self._linked_customers = set()
        self.feature_counts = Counter()
        self.turns = self.upgrade_index = 0
        self.next_event_index = count(1).__next__
        self._hash = hashlib.sha256()

    @property
    def fingerprint(self):
        """A hash of every executed DynamoDB and provider request, in order."""
        return self._hash.hexdigest()[:16]

    def compute_turn_id(self, address, message_id):
        return compute_digest(self._agent_id, address, message_id)

    def intercept(self, call, proceed):
        response = proceed()
        if call.service in ("dynamodb", "provider"):
            self._hash.update(repr(call.request).encode())
        if call.operation == "transact_write_items":
            self.record_transaction(layout.parse_transaction(call.request), self.next_event_index(), self._time.seconds)
        return response

    def record_error(self, error):
        if not isinstance(error, _EXPECTED) or "ValidationException" in str(error):
            self.unexpected_errors.append(f"A function raised {error!r}.")

    def record_rejection(self, message):
        signal_id = compute_digest(*parse_reference(message.reference).split("-", 1))
        self.rejection_indexes[self.compute_turn_id(message.to, signal_id)] = self.next_event_index()

    def record_web_message(self, customer, text, payloads, event_index):
        fields = {"arrived": True, "payloads": tuple(payloads), "seconds": self._time.seconds}
        self.web_messages.append(AcceptedSend("web", customer, text, "", event_index, event_index, **fields))

    def record_identities(self, items):
        for person in items.people:
            self.addresses[person["id"]] = person["addresses"]
            self.customers[person["id"]] = self.customers[person["addresses"][0]]
            if len(person["addresses"]) > 1:
                self._linked_customers.add(self.customers[person["id"]])
        for anchor, snapshot in items.snapshots.items():
            self.customers[anchor] = self.customers[snapshot["person_id"]]
            if anchor not in items.prelink_anchors:
                self.anchors |= dict.fromkeys(self.addresses[snapshot["person_id"]], anchor)
        items.people, items.snapshots = [], {}

    def record_transaction(self, items, event_index, seconds):
        self.record_identities(items)
        self.bookings |= {stored["booking"]["id"]: stored for stored in items.bookings}
        anchor, [entry] = next(iter(items.transcripts.items()), (None, [None]))
        anchor = anchor or next((each["anchor"] for each in (*items.notifications, *items.bookings)), None)
        if anchor or items.deleted_booking_ids:
            customer = self.customers.get(anchor)
            is_linked = customer in self._linked_customers
            self.transactions.append(Transaction(event_index, seconds, customer, anchor, entry, items, is_linked))
            self.turns += bool(entry)
