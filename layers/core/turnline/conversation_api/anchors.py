"""Opens and attaches to conversations. An anchor is never a lookup key: it is compared with the caller's own."""

import re
from dataclasses import dataclass

from turnline import queue
from turnline.conversation.inputs import Input, Opening
from turnline.conversation.person import Person
from turnline.conversation.projections import OpenedView
from turnline.conversation.snapshot import Snapshot
from turnline.conversation_api.conflict_retry import retry_on_conflict
from turnline.conversation_api.errors import NotFoundError, StateConflictError
from turnline.conversation_api.intents import Open
from turnline.conversation_api.sessions import Caller
from turnline.ids import generate_id
from turnline.runtime import Runtime
from turnline.store.conversations import (
    build_person_writes,
    build_snapshot_writes,
    read_address,
    read_person_and_snapshot,
)
from turnline.store.table import write_transaction
from turnline.store.tombstones import Tombstone, create_person, read_tombstone
from turnline.store.transcripts import read_conversation_state, read_owner_id


@dataclass(frozen=True)
class Attachment:
    snapshot: Snapshot
    person: Person | None
    is_agent_paused: bool
    earlier: Snapshot | None = None
    ended: bool = False
    """`snapshot` is the read-only conversation from before an account link."""


def open_conversation(runtime: Runtime, caller: Caller, intent: Open) -> OpenedView:
    language = re.split("[-_]", intent.language or "")[0].lower()
    snapshot = retry_on_conflict(runtime, lambda: _find_or_create_snapshot(runtime, caller, language))
    # Every open enqueues the greeting under one id until it is committed, in case an earlier request crashed.
    if snapshot.sequence == 0 and caller.has_scope("conversation:write"):
        input_id = f"opening:{snapshot.anchor}"
        queue.enqueue_jobs(
            runtime,
            [
                Input(
                    agent=caller.agent,
                    id=input_id,
                    route=caller.route,
                    content=Opening(),
                    stamp=runtime.clock.get_timestamp(),
                )
            ],
        )
    return OpenedView(anchor=snapshot.anchor, sequence=snapshot.sequence)


def _find_or_create_snapshot(runtime: Runtime, caller: Caller, language: str) -> Snapshot:
    """A new conversation stores `language` for a person who has none, if it is one of the agent's `languages`."""
    address = read_address(runtime.store, caller.session.address)
    person, snapshot = (
        read_person_and_snapshot(runtime.store, address.person_id, caller.agent)
        if address and address.person_id
        else (None, None)
    )
    if person and snapshot:
        return snapshot
    caller.require_scope("conversation:write")
    if not person:
        # An opt-out does not close a web chat that the person opens, so only the stamp is inherited.
        tombstone = Tombstone(stamp=read_tombstone(runtime.store, caller.session.address, address).stamp)
        person = create_person(caller.session.address, tombstone, runtime.clock.now())
    is_language_used = not person.language and language in runtime.agents.load_agent(caller.agent).languages
    updated_person = person.model_copy(update={"language": language}) if is_language_used else person
    snapshot = Snapshot(
        agent=caller.agent, person_id=person.id, anchor=generate_id(), at=runtime.clock.now(), route=caller.route
    )
    write_transaction(
        runtime.store,
        [
            *build_person_writes(runtime.store, person, updated_person, address.version if address else 0),
            *build_snapshot_writes(runtime.store, snapshot),
        ],
    )
    return snapshot


def attach_to_anchor(runtime: Runtime, caller: Caller, anchor: str) -> Attachment:
    """Return the conversation of `caller` that has `anchor`, or raise NotFoundError.

    `anchor` is never looked up, so an unknown anchor and another person's are indistinguishable, even by timing.
    """
    tried_person_id = None
    # A link may move the conversation to another person between the two reads.
    while (person_id := read_owner_id(caller.reader, caller.session.address)) and person_id != tried_person_id:
        tried_person_id = person_id
        live, earlier, person, is_agent_paused = read_conversation_state(
            runtime.store, caller.reader, person_id, caller.agent
        )
        if live and live.anchor == anchor:
            return Attachment(live, person, is_agent_paused, earlier)
        if earlier and earlier.anchor == anchor:
            return Attachment(earlier, person, is_agent_paused, ended=True)
    raise NotFoundError("This account has no conversation with that anchor.")


def attach_for_write(runtime: Runtime, caller: Caller, anchor: str) -> Snapshot:
    caller.require_scope("conversation:write")
    attachment = attach_to_anchor(runtime, caller, anchor)
    if attachment.ended:
        raise StateConflictError(
            "That conversation was joined to another and can only be read. Open gives the current one."
        )
    return attachment.snapshot
