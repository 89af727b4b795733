"""Reads a conversation's turn records as the setup and steps of an evaluation that replays it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from zoneinfo import ZoneInfo

from turnline.console.evaluation.calendar_state import (
    list_occupied_slots,
    to_booking_spec,
)
from turnline.console.evaluation.datetimes import format_evaluation_datetime
from turnline.console.evaluation.format import (
    CONSENT_BY_KEYWORD,
    DEFAULT_PERSON_NAME,
    NONE,
    Evaluation,
    PersonSpec,
    get_marketing_keyword,
)
from turnline.console.evaluation.step_builder import RecordedStep, RecordedTurn, StepBuilder, truncate_to_minute
from turnline.conversation.trace import TurnRecord
from turnline.definition.agent import Agent
from turnline.definition.steps import get_step_id, is_own_number_step
from turnline.runtime import Runtime
from turnline.store.conversations import read_person_and_snapshot
from turnline.store.transcripts import read_entries_before
from turnline.store.turn_queries import query_conversation_turns

MAX_TURNS = 100
CALENDAR_LINK = re.compile(r"\S*/calendar/\w+\.ics")
"""Matches a calendar file's URL, which differs on each replay."""


class NoRecordedTurnsError(Exception):
    def __init__(self) -> None:
        super().__init__(
            "There is no recorded turn to start from. Records are kept for 90 days, and a Generic agent has none."
        )


@dataclass(frozen=True)
class Recording:
    setup: Evaluation
    """The evaluation's settings, without steps."""
    steps: list[RecordedStep]

    @property
    def turns(self) -> list[RecordedTurn]:
        return [turn for step in self.steps for turn in step.turns]


def read_recording(runtime: Runtime, agent: Agent, anchor: str, phone: str | None, limit: int = MAX_TURNS) -> Recording:
    """Return up to `limit` of the latest turns at `anchor`, starting where the conversation was idle.

    Raises NoRecordedTurnsError if there is no such turn.
    """
    turns = _trim_to_idle_start(_load_latest_turns(runtime, anchor, limit))
    if not turns:
        raise NoRecordedTurnsError
    first = turns[0].record
    person = PersonSpec(
        number=NONE if _was_asked_for_number(agent, turns) else phone,
        time_zone=_find_other_time_zone(runtime, agent, first),
        facts=first.knew.facts,
        language=first.knew.language,
        language_requested=first.knew.is_language_requested,
        consent=next(word for word, consent in CONSENT_BY_KEYWORD.items() if consent is first.knew.consent),
        marketing_consent=get_marketing_keyword(first.knew.marketing_consent),
        bookings=tuple(to_booking_spec(agent, each) for each in first.knew.bookings if each.agent == agent.id),
    )
    setup = Evaluation(
        now=format_evaluation_datetime(truncate_to_minute(first.at), agent.get_time_zone()),
        channels=(first.input.channel,),
        people={DEFAULT_PERSON_NAME: person},
        taken=list_occupied_slots(runtime, agent, [turn.record for turn in turns]),
    )
    return Recording(
        setup, list(StepBuilder(agent, first.input.channel, truncate_to_minute(first.at)).build_steps(turns))
    )


def _find_other_time_zone(runtime: Runtime, agent: Agent, record: TurnRecord) -> str | None:
    """Return the person's time zone if its offset differs from the business's, since replies then name the zone."""
    snapshot = read_person_and_snapshot(runtime.store, record.person_id, agent.id)[1]
    zone_names = (snapshot and snapshot.time_zones) or ()
    business_offset = record.at.astimezone(agent.get_time_zone()).utcoffset()
    return next(
        (name for name in zone_names if record.at.astimezone(ZoneInfo(name)).utcoffset() != business_offset), None
    )


def _was_asked_for_number(agent: Agent, turns: Sequence[RecordedTurn]) -> bool:
    """Return whether one of `turns` waited at an `own_number` step, which a replay from a number would skip."""
    flows = [(turn.record.flow.playbook, turn.record.flow.step) for turn in turns if turn.record.flow]
    steps = ((playbook.name, step) for playbook in agent.playbooks.values() for step in playbook.flow)
    return turns[0].record.input.channel in ("whatsapp", "web") and any(
        is_own_number_step(step) and (playbook_name, get_step_id(step)) in flows for playbook_name, step in steps
    )


def _load_latest_turns(runtime: Runtime, anchor: str, limit: int) -> list[RecordedTurn]:
    records, _ = query_conversation_turns(runtime.store, anchor, limit)
    entries = {entry.sequence: entry for entry in read_entries_before(runtime.store, anchor, None, limit).entries}
    return [RecordedTurn(each, entries[each.sequence]) for each in reversed(records) if each.sequence in entries]


def _trim_to_idle_start(turns: list[RecordedTurn]) -> list[RecordedTurn]:
    """Return `turns` from the first one whose replay does not depend on earlier dialogue state."""
    if turns and turns[0].entry.sequence == 1:
        return turns
    for index, (previous, turn) in enumerate(pairwise(turns), 1):
        is_response = previous.record.flow or (previous.record.sent and not previous.entry.text)
        if not (is_response or turn.is_timer_driven or turn.has_policy("handoff") or turn.entry.staff):
            return turns[index:]
    return []
