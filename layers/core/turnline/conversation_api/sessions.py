"""Short-lived sessions, authentication and authorisation. Nothing is cached, so revocation is immediate."""

import hmac
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from turnline.conversation.credentials import (
    CONVERSATION_SCOPES,
    Application,
    Session,
    SessionScope,
    generate_secret,
    parse_application_name,
)
from turnline.conversation.inputs import Route
from turnline.conversation.projections import AgentHandle, SessionsRevoked, SessionView
from turnline.conversation_api.errors import ForbiddenError, UnauthenticatedError
from turnline.conversation_api.intents import RevokeSessions, StartSession
from turnline.definition.web import Web
from turnline.ids import compute_digest
from turnline.runtime import Runtime
from turnline.store import access
from turnline.store.prefetch import PrefetchingReader

SESSION_TTL = timedelta(minutes=15)


@dataclass(frozen=True)
class Caller:
    """A session that is authorised for one agent."""

    agent: str
    web: Web
    session: Session
    application: Application | None
    """None for an anonymous visitor."""
    reader: PrefetchingReader
    """Reads the items that identify the conversation, for this request only."""

    @property
    def route(self) -> Route:
        return Route(channel="web", provider="web", address=self.session.address)

    def has_scope(self, scope: SessionScope) -> bool:
        return scope in self.session.scopes

    def require_scope(self, scope: SessionScope) -> None:
        if not self.has_scope(scope):
            raise ForbiddenError(f"This session lacks the scope {scope}.")


def get_account_address(account: str) -> str:
    """Return the address of `account`. All applications share it, and no visitor or provider address can equal it."""
    return f"account:{compute_digest(account)}"


def find_application_by_key(runtime: Runtime, key: str) -> Application | None:
    """Return the application that `key` belongs to, or None if `key` is unknown or revoked."""
    name = parse_application_name(key)
    application = access.read_application(runtime.store, name) if name else None
    if application and not application.revoked and hmac.compare_digest(application.key_hash, compute_digest(key)):
        return application
    return None


def authenticate_application(runtime: Runtime, key: str) -> Application:
    if not (application := find_application_by_key(runtime, key)):
        raise UnauthenticatedError("The application key is missing, wrong or revoked.")
    return application


def start_session(runtime: Runtime, application: Application, request: StartSession) -> SessionView:
    scopes = (
        request.scopes or [scope for scope in CONVERSATION_SCOPES if scope in application.scopes] or CONVERSATION_SCOPES
    )
    if missing := [scope for scope in scopes if scope not in application.scopes]:
        raise ForbiddenError(f"This application lacks the scope {missing[0]}.")
    return issue_session(
        runtime,
        get_account_address(request.account),
        scopes,
        list_accessible_agents(runtime, application),
        application=application,
    )


def revoke_sessions(runtime: Runtime, request: RevokeSessions) -> SessionsRevoked:
    """Delete the session with `request.token`, or those of `request.account` from every application.

    A session that has already ended is no error, so the call is safe to repeat.
    """
    if request.token:
        access.delete_session(runtime.store, request.token)
    if request.account:
        access.delete_account_sessions(runtime.store, get_account_address(request.account))
    return SessionsRevoked()


def list_accessible_agents(runtime: Runtime, application: Application) -> list[str]:
    if not (
        agents := [
            agent for agent in application.agents if _get_web_settings_if_allowed(runtime, agent, application, None)
        ]
    ):
        raise ForbiddenError("No agent admits this application. See channels.web in agent.yaml.")
    return agents


def issue_session(
    runtime: Runtime,
    address: str,
    scopes: Iterable[SessionScope],
    agents: Iterable[str],
    *,
    application: Application | None = None,
    origin: str | None = None,
) -> SessionView:
    token = generate_secret("session", application.name if application else "")
    session = Session(
        address=address,
        scopes=tuple(dict.fromkeys(scopes)),
        handles={generate_secret("handle"): agent for agent in agents},
        expires=runtime.clock.now() + SESSION_TTL,
        application=application.id if application else None,
        origin=origin,
    )
    access.write_session(runtime.store, token, session)
    handles = tuple(AgentHandle(agent=agent, agent_handle=handle) for handle, agent in session.handles.items())
    return SessionView(token=token, expires_in=SESSION_TTL.seconds, scopes=session.scopes, agents=handles)


def authenticate_session(reader: PrefetchingReader, token: str) -> tuple[Session, Application | None]:
    session, application = access.read_session(reader, token, parse_application_name(token)) if token else (None, None)
    if not session or session.application != (application.id if application and not application.revoked else None):
        raise UnauthenticatedError("The session token is missing, wrong, expired or revoked.")
    return session, application


def authorise_caller(
    runtime: Runtime, session: Session, application: Application | None, handle: str, reader: PrefetchingReader
) -> Caller:
    if not (agent := session.handles.get(handle)):
        raise ForbiddenError("The agentHandle is not one of this session's.")
    if not (web := _get_web_settings_if_allowed(runtime, agent, application, session.origin)):
        raise ForbiddenError("The agent no longer admits this session.")
    return Caller(agent, web, session, application, reader)


def get_web_settings(runtime: Runtime, agent: str) -> Web | None:
    return runtime.agents.load_agent(agent).channels.web if agent in runtime.agents.ids else None


def allows_origin(runtime: Runtime, web: Web, origin: str | None) -> bool:
    return origin in web.origins or origin in runtime.web_chat_policy.extra_origins


def _get_web_settings_if_allowed(
    runtime: Runtime, agent: str, application: Application | None, origin: str | None
) -> Web | None:
    """Return `agent`'s web channel settings if they allow `application` (or a visitor's `origin`), else None."""
    if not (web := get_web_settings(runtime, agent)):
        return None
    if application:
        return web if web.allows_application(application.name) and agent in application.agents else None
    return web if allows_origin(runtime, web, origin) else None
