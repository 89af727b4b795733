"""Routes for Person records. All agents share them, so an export or erasure covers every agent."""

from functools import partial

from aws_lambda_powertools.event_handler.exceptions import BadRequestError, ForbiddenError, NotFoundError

from turnline.base import FrozenModel
from turnline.console.routing import (
    AGENT_PATH,
    DEFAULT_PAGE_SIZE,
    Cursor,
    Limit,
    Page,
    PathId,
    RequestRuntime,
    Routes,
    SearchQuery,
    require_agent,
)
from turnline.console.search import find_people
from turnline.console.views import ConversationSummary, PersonSummary, summarise_conversation, summarise_person
from turnline.console.waitlist import offer_erased_slots
from turnline.conversation.bookings import Booking
from turnline.conversation.outbox import CalendarSync
from turnline.conversation.person import Person
from turnline.conversation_api.conflict_retry import retry_on_conflict
from turnline.ids import generate_id
from turnline.queue import enqueue_jobs
from turnline.runtime import Runtime
from turnline.store.appointments import read_bookings
from turnline.store.audit import build_change_log_write, log_change, log_read
from turnline.store.calendar_events import select_written_links
from turnline.store.conversations import build_person_writes, read_person
from turnline.store.erasure import TimerCancellation, erase_person_items
from turnline.store.export import Export, export_part
from turnline.store.linking import move_records
from turnline.store.people_queries import read_conversations
from turnline.store.table import write_transaction

routes = Routes()
PERSON_PATH = f"{AGENT_PATH}/people/<person_id>"
ERASE_TIMEOUT_SECONDS = 18
"""The time budget of one erase request. The HTTP API times out after 30 seconds."""


class Profile(FrozenModel):
    person: Person
    who: PersonSummary
    conversations: list[ConversationSummary]
    has_external_diary: bool
    """An agent of this stack books in the business's own diary, which an erasure does not change."""
    external_bookings: list[Booking]
    """The upcoming bookings that are known to be in such a diary. After an erasure, staff cancel them there."""
    languages: list[str]
    """The codes of the languages in which an agent of this stack replies."""


class LanguageSetting(FrozenModel):
    language: str | None
    """One of the profile's `languages`. With null, the language is detected again from the person's next messages."""


class ErasureResult(FrozenModel):
    done: bool
    """False if the request's time budget ran out. Repeat the request until this is true."""


@routes.get(f"{AGENT_PATH}/people", summary="People, in order of name")
def list_people(
    runtime: RequestRuntime, agent: PathId, q: SearchQuery = "", limit: Limit = DEFAULT_PAGE_SIZE, cursor: Cursor = None
) -> Page[PersonSummary]:
    people, next_cursor = find_people(runtime, require_agent(runtime, agent), q, limit, cursor)
    log_read(runtime.store, routes.member.name, "list_people", agent)
    return Page[PersonSummary](
        items=[summary for summary in map(summarise_person, people) if not summary.playground], next=next_cursor
    )


@routes.get(PERSON_PATH, summary="One person and their conversations")
def read_profile(runtime: RequestRuntime, agent: PathId, person_id: PathId) -> Profile:
    person = _require_person(runtime, agent, person_id)
    log_read(runtime.store, routes.member.name, "open_person", agent, person.id)
    conversations = [
        summarise_conversation(*each) for each in read_conversations(runtime.store, [person], runtime.agents.ids)
    ]
    return Profile(
        person=person,
        who=summarise_person(person),
        conversations=conversations,
        has_external_diary=bool(_list_external_diary_agents(runtime)),
        external_bookings=_list_external_bookings(runtime, person),
        languages=_list_languages(runtime),
    )


@routes.put(f"{PERSON_PATH}/language", summary="Set a person's language, as if they had asked for it")
def set_language(
    runtime: RequestRuntime, agent: PathId, person_id: PathId, setting: LanguageSetting
) -> LanguageSetting:
    if setting.language not in (None, *(languages := _list_languages(runtime))):
        raise BadRequestError(f"language: No agent replies in that language. Use {', '.join(languages)} or null.")
    changes = {"language": setting.language, "is_language_requested": setting.language is not None}

    def write_language() -> None:
        person = _require_person(runtime, agent, person_id)
        writes = build_person_writes(runtime.store, person, person.model_copy(update=changes))
        audit_write = build_change_log_write(runtime.store, routes.member.name, "set_language", agent, person.id)
        write_transaction(runtime.store, [*writes, audit_write])

    retry_on_conflict(runtime, write_language)
    return setting


@routes.get(f"{PERSON_PATH}/export", summary="Everything that is kept about a person, in parts. For operators")
def export_person(runtime: RequestRuntime, agent: PathId, person_id: PathId, cursor: Cursor = None) -> Export:
    if routes.member.role != "operator":
        raise ForbiddenError("Only an operator may do this.")
    person = _require_person(runtime, agent, person_id)
    log_change(runtime.store, routes.member.name, "export_person", agent, person.id)
    return export_part(runtime.store, person, cursor)


@routes.delete(PERSON_PATH, summary="Erase a person. Only a keyed hash of each address remains")
def erase_person(runtime: RequestRuntime, agent: PathId, person_id: PathId) -> ErasureResult:
    from turnline.delivery.files import enqueue_provider_deletions
    from turnline.delivery.timers import cancel_timer, enqueue_late_cancellation  # `delivery` is slow to load.

    person = _require_person(runtime, agent, person_id)
    log_change(runtime.store, routes.member.name, "erase_person", agent, person.id)
    _enqueue_event_deletions(runtime, person)
    with offer_erased_slots(runtime, person):
        done = erase_person_items(
            runtime.store,
            person.id,
            TimerCancellation(partial(cancel_timer, runtime), partial(enqueue_late_cancellation, runtime)),
            ERASE_TIMEOUT_SECONDS,
            partial(enqueue_provider_deletions, runtime),
        )
    return ErasureResult(done=done)


def _enqueue_event_deletions(runtime: Runtime, person: Person) -> None:
    """Enqueue the deletion of the calendar events of `person`, past ones too, because their titles hold a name."""
    agents = map(runtime.agents.load_agent, runtime.agents.ids)
    agent_ids = {each.id for each in agents if (scheduling := each.capabilities.scheduling) and scheduling.calendars}
    move_records(runtime.store, person.id)
    bookings = [each.booking for each in read_bookings(runtime.store, person.id)]
    bookings = [each for each in bookings if each.holds_slot and each.link]
    written_links = select_written_links(runtime.store, [each.link for each in bookings])  # A calendar may be removed.
    jobs = (
        CalendarSync(agent=each.agent, link=each.link, id=generate_id(), is_erasure=True)
        for each in bookings
        if each.agent in agent_ids or each.link in written_links
    )
    enqueue_jobs(runtime, jobs)


def _list_languages(runtime: Runtime) -> list[str]:
    agents = map(runtime.agents.load_agent, runtime.agents.ids)
    return sorted({language for agent in agents for language in (agent.language, *agent.languages)})


def _list_external_diary_agents(runtime: Runtime) -> list[str]:
    agents = map(runtime.agents.load_agent, runtime.agents.ids)
    return [
        agent.id
        for agent in agents
        if (scheduling := agent.capabilities.scheduling) and scheduling.has_external_calendar
    ]


def _list_external_bookings(runtime: Runtime, person: Person) -> list[Booking]:
    """Return the upcoming bookings of `person` in external diaries. A test conversation never writes to one."""
    conversations = read_conversations(runtime.store, [person], _list_external_diary_agents(runtime))
    agents = {snapshot.agent for _, snapshot in conversations if not snapshot.test}
    now = runtime.clock.now()
    return [
        booking
        for booking in person.bookings
        if booking.agent in agents and not booking.holds_slot and booking.start > now
    ]


def _require_person(runtime: Runtime, agent: str, person_id: str) -> Person:
    require_agent(runtime, agent)
    if not (person := read_person(runtime.store, person_id)):
        raise NotFoundError("There is no such person. They may have been erased.")
    return person
