"""Collects what the checks read: the ledger, the final tables, the bucket, the calendars and the console's answers."""

from dataclasses import dataclass
from functools import cached_property

from soak import layout
from soak.ledger import Ledger, parse_reference
from soak.staff import call_console
from turnline.definition.agent import Agent


@dataclass
class WorkQueue:
    """The console's list of conversations that need staff, at `event_index`."""

    event_index: int
    anchors: set


@dataclass
class Evidence:
    agent: Agent
    ledger: Ledger
    stored: layout.StoredItems
    raw_items: list
    objects: dict
    """The content of each object in the bucket, by key."""
    calendar_events: list
    greetings: list
    work_queue: WorkQueue
    remaining_counts: dict
    """The number of remaining messages, dead letters and timers. A timer for `keep_transcripts` outlasts the run."""
    console_statuses: dict
    """By turn: each message's delivery status, as the console reports it."""

    @cached_property
    def entries(self):
        return [entry for transcript in self.stored.transcripts.values() for entry in transcript]

    @cached_property
    def tasks(self):
        return [each for outbox in self.stored.outboxes.values() for task in outbox for each in task.flatten_tasks()]

    @cached_property
    def commits(self):
        """The transactions of the turns that were not interrupted, in order. Those of erased people are included."""
        return [each for each in self.ledger.transactions if each.entry and each.entry["status"] != "interrupted"]

    @cached_property
    def posted_by_turn(self):
        return {each.turn: each for each in self.ledger.posted if each.turn}


def read_work_queue(environment):
    anchors, page = set(), {"next": ""}
    while page["next"] is not None:
        cursor = f"&cursor={page['next']}" if page["next"] else ""
        page = call_console(environment, "GET", f"conversations?needs_human=true{cursor}").json()
        anchors |= {each["anchor"] for each in page["items"]}
    return WorkQueue(environment.ledger.next_event_index(), anchors)


def gather_evidence(environment, work_queue, greetings):
    stack, ledger = environment.stack, environment.ledger
    main_items, turn_items = layout.scan_tables(stack)
    s3 = stack.aws.s3
    evidence = Evidence(
        agent=environment.agent,
        ledger=ledger,
        stored=layout.parse_tables(main_items, turn_items),
        raw_items=main_items + turn_items,
        objects={key: s3.get_object({"Bucket": s3.bucket, "Key": key})["Body"].read() for key in s3.sizes},
        calendar_events=[event for calendar in stack.calendars.memory.values() for event in calendar.events.values()],
        greetings=greetings,
        work_queue=work_queue,
        remaining_counts={
            "queued messages": sum(len(queue.messages) for queue in environment.queues),
            "dead letters": sum(len(queue.dead) for queue in environment.queues),
            "timers": sum(
                "text_expiry" not in each["Target"]["Input"] for each in stack.aws.scheduler.schedules.values()
            ),
        },
        console_statuses={},
    )
    for accepted in ledger.accepted_sends:  # Twilio's is a URL.
        accepted.reference = parse_reference(accepted.reference)
    arrived = {accepted.reference for accepted in ledger.accepted_sends if accepted.arrived}
    for turn in {task.turn: None for task in evidence.tasks if task.is_provider_send and task.reference not in arrived}:
        sent_messages = call_console(environment, "GET", f"turns/{turn}").json().get("sent", ())
        evidence.console_statuses[turn] = [sent.get("delivery") for sent in sent_messages]
    return evidence
