"""Links an account to a phone number that its application has verified."""

from turnline.channels.addresses import normalise_phone
from turnline.conversation.credentials import Application
from turnline.conversation.person_merge import merge_persons
from turnline.conversation.projections import LinkedView
from turnline.conversation_api.conflict_retry import retry_on_conflict
from turnline.conversation_api.errors import ForbiddenError, InvalidRequestError, StateConflictError
from turnline.conversation_api.intents import LinkRequest
from turnline.conversation_api.sessions import get_account_address, list_accessible_agents
from turnline.runtime import Runtime
from turnline.store.linking import commit_link, move_records, read_link_party
from turnline.store.people_queries import read_conversations


def link_account(runtime: Runtime, application: Application, request: LinkRequest) -> LinkedView:
    """Link `request.account` to `request.phone`.

    This requires an application key, because a session token may be held by a browser, which cannot verify a number.
    """
    if "account:link" not in application.scopes:
        raise ForbiddenError("This application lacks the scope account:link.")
    region = runtime.agents.load_agent(list_accessible_agents(runtime, application)[0]).region
    # Require a country code: a number parsed in the wrong region would link another person's conversation.
    phone = normalise_phone(request.phone, region) if request.phone.lstrip().startswith("+") else None
    if not phone:
        raise InvalidRequestError("phone is not a number with its country code, such as +12125550100.")
    move_records(
        runtime.store,
        retry_on_conflict(runtime, lambda: _merge_people(runtime, get_account_address(request.account), phone)),
    )
    return LinkedView(phone=phone)


def _merge_people(runtime: Runtime, account_key: str, phone_number: str) -> str:
    """Merge the Person records at `account_key` and `phone_number`, and return the survivor's id."""
    account, phone = read_link_party(runtime.store, account_key), read_link_party(runtime.store, phone_number)
    if phone_number in account.person.addresses:
        return account.person.id
    if account.person.phone:
        raise StateConflictError("This account is already linked to another number.")
    if any(address.startswith("account:") for address in phone.person.addresses):
        raise StateConflictError("This number is already linked to another account.")
    # Prefer the phone's Person: pending sends refer to its id, and must still be checked against its opt-out.
    survivor, absorbed = (account, phone) if account.person.version and not phone.person.version else (phone, account)
    conversations = read_conversations(runtime.store, [account.person, phone.person], runtime.agents.ids)
    snapshots = [snapshot for _, snapshot in conversations]
    commit_link(
        runtime.store,
        merge_persons(survivor.person, account.person, phone.person, snapshots, runtime.clock.now()),
        survivor,
        absorbed,
        runtime.agents.ids,
    )
    return survivor.person.id
