"""The planned result for each row of a list, computed with the same Policies as the turns that send it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime

from turnline.channels.rendering.whatsapp import ReplyWindowClosedError
from turnline.channels.sending_hours import find_next_allowed_time
from turnline.conversation.inputs import Channel, Input, Outreach, Route
from turnline.conversation.person import Consent, Person
from turnline.conversation.reply import Message
from turnline.definition.agent import Agent
from turnline.definition.placeholders import GLOBAL_FIELDS, PERSON_FIELDS
from turnline.definition.playbook import Template
from turnline.policies.outreach import build_outreach_message, find_outreach_violation
from turnline.providers.rendering import render_sends
from turnline.providers.routes import resolve_route
from turnline.store.campaigns import read_campaigns
from turnline.store.table import Store
from turnline_infra.campaigns.consent_columns import ListConsent
from turnline_infra.campaigns.contact_lists import Contact
from turnline_infra.campaigns.person_storage import AddressState, read_address_states
from turnline_infra.campaigns.send_attempts import CampaignSendStatus, build_attempt_id, find_latest_attempts

_DUPLICATE_REASONS = {
    "sent": "This campaign has already sent to them.",
    "deferred": "This campaign's message is waiting to leave.",
}


@dataclass(frozen=True, slots=True)
class CampaignRequest:
    """The parameters of `turnline send`."""

    agent: Agent
    localize_agent: Callable[[str | None], Agent]
    """Returns the agent as it writes to a person who uses the given language."""
    template: Template
    campaign: str
    channel: Channel | None = None
    playbook: str | None = None
    at: datetime | None = None

    @property
    def fields(self) -> list[str]:
        """The columns to read beside the number, the name and consent."""
        return sorted(set(self.template.list_field_names()) - GLOBAL_FIELDS - PERSON_FIELDS)

    def resolve_channel(self) -> Channel:
        """Return `channel`, or the agent's default channel to a phone number. Raises NoRouteError."""
        return resolve_route(self.agent, self.channel, "+").channel

    def get_earliest_send_time(self, route: Route, now: datetime) -> datetime:
        """Return the earliest time at which a message enqueued at `now` can be sent on `route`."""
        quiet, zone = getattr(self.agent.policies.quiet_hours, route.channel), self.agent.get_time_zone()
        is_text_channel = route.channel != "whatsapp"
        return find_next_allowed_time(
            max(now, self.at or now), quiet=quiet, phone=route.address, zone=zone, state_rules=is_text_channel
        )


@dataclass(frozen=True, slots=True)
class PlannedSend:
    contact: Contact
    input: Input
    text: str
    language: str | None
    """The language of `text`, if the agent has more than one."""
    segments: int
    """The SMS segment count, which also applies to RCS's fallback. Zero if the message cannot be sent as SMS."""


@dataclass(frozen=True, slots=True)
class SkippedRow:
    contact: Contact
    reason: str
    is_duplicate: bool = False
    """Whether another row or an earlier run sends the message to this number."""
    is_counted: bool = False
    """Whether an earlier turn has already counted this number in the campaign's report."""


def plan_campaign(
    store: Store | None, request: CampaignRequest, contacts: list[Contact], now: datetime
) -> Iterator[PlannedSend | SkippedRow]:
    """Yield one result for each of `contacts`, in order. `store` is None in a dry run without a stack."""
    inputs = {contact.line: _build_input(request, contact, contact.address) for contact in contacts if contact.address}
    known = read_address_states(store, (each.route.address for each in inputs.values())) if store else {}
    # A turn creates its Person, so earlier attempts exist only for stored numbers in a started campaign.
    has_started = (
        store and known and any(each.name == request.campaign for each in read_campaigns(store, request.agent.id))
    )
    attempted = (each for each in inputs.values() if each.route.address in known) if has_started else ()
    earlier = find_latest_attempts(store, request.campaign, attempted) if store else {}
    first_rows: dict[str, int] = {}
    for contact in contacts:
        if not (address := contact.address):
            yield SkippedRow(contact, contact.error or "")
        elif address in first_rows:
            yield SkippedRow(contact, f"Row {first_rows[address]} has the same number.", is_duplicate=True)
        else:
            row = _plan_row(
                request, contact, inputs[contact.line], known.get(address, AddressState()), earlier.get(address), now
            )
            if isinstance(row, PlannedSend):
                first_rows[address] = contact.line
            yield row


def _build_input(request: CampaignRequest, contact: Contact, address: str) -> Input:
    route = resolve_route(request.agent, request.channel, address)
    content = Outreach(
        template=request.template.id,
        fields=contact.fields | ({"first_name": contact.first_name} if contact.first_name else {}),
        playbook=request.playbook,
        name=contact.name,
        language=contact.language,
        consent=None if contact.consent is ListConsent.NOTHING else contact.consent is ListConsent.YES,
        store_consent=contact.consent_covers_sms,
        is_consent_sms_only=contact.is_consent_sms_only,
        campaign=request.campaign,
        not_before=request.at,
    )
    return Input(
        agent=request.agent.id, id=build_attempt_id(request.campaign, 0), route=route, content=content, stamp=0
    )


def _plan_row(
    request: CampaignRequest,
    contact: Contact,
    received: Input,
    known: AddressState,
    earlier: tuple[Input, CampaignSendStatus] | None,
    now: datetime,
) -> PlannedSend | SkippedRow:
    if earlier and earlier[1].state in _DUPLICATE_REASONS:
        return SkippedRow(contact, _DUPLICATE_REASONS[earlier[1].state], is_duplicate=True)
    is_retry = earlier is not None and earlier[0].id != received.id
    outreach, person = received.content, known.person
    assert isinstance(outreach, Outreach)
    if known.erased_opt_out or contact.consent is ListConsent.OPTED_OUT:
        person = Person(id="", addresses=(received.route.address,), consent=Consent.WITHDRAWN)
    if reason := contact.error or contact.consent_error:
        return SkippedRow(contact, reason, is_counted=is_retry)
    send_time = max(now, request.at or now)
    agent = request.localize_agent((person and person.language) or outreach.language)
    if violation := find_outreach_violation(agent, outreach, received.route.channel, person, send_time):
        return SkippedRow(contact, violation.reason, is_counted=is_retry)
    if earlier and is_retry:
        received = received.model_copy(update={"id": earlier[0].id})
    try:
        return _build_planned_send(agent, contact, received, build_outreach_message(agent, outreach, person))
    except ReplyWindowClosedError as error:
        if request.template.whatsapp:
            return SkippedRow(contact, str(error))
        return SkippedRow(contact, 'A campaign on WhatsApp needs an approved template. Name it under "whatsapp:".')


def _build_planned_send(agent: Agent, contact: Contact, received: Input, message: Message) -> PlannedSend:
    sends = as_sms = render_sends([message], received.route, agent, window_open=False)
    if received.route.channel == "rcs" and agent.channels.sms:
        as_sms = render_sends([message], resolve_route(agent, "sms", received.route.address), agent, window_open=False)
    text = "\n".join(send.rendered.text for send in sends)
    language = agent.language if agent.languages else None
    return PlannedSend(contact, received, text, language, sum(send.rendered.segments or 0 for send in as_sms))
