"""The clients for an application's backend and for one account's session."""

from collections.abc import Callable, Mapping, Sequence

from turnline_sdk.conversation import Conversation
from turnline_sdk.errors import Refused
from turnline_sdk.models import Grant, LinkResponse, OpenResponse, RevokeResponse, Scope
from turnline_sdk.transport import ResponseT, Transport


class Session:
    """One account's session. After a 401 response, it fetches a new grant and retries the request once."""

    def __init__(self, transport: Transport, start: Callable[[], Grant]) -> None:
        self._transport = transport
        self._fetch_grant = start
        self.grant = start()

    @classmethod
    def using(cls, url: str, start: Callable[[], Grant], *, timeout: float = 10) -> "Session":
        """Create a session for a client with no application key. `start` fetches a grant from your backend."""
        return cls(Transport(url, timeout), start)

    @property
    def agents(self) -> list[str]:
        return [handle.agent for handle in self.grant.agents]

    def open(self, agent: str, *, language: str | None = None) -> Conversation:
        """Return the account's conversation with `agent`. The first call creates it and triggers the greeting.

        `language` is the language tag of the person's device, such as "es-MX". A language that is already known for
        the person takes precedence.
        """
        intent = {"type": "open"} | ({"language": language} if language else {})
        return self.resume(agent, self._send_intent(agent, intent, OpenResponse).anchor)

    def resume(self, agent: str, anchor: str) -> Conversation:
        """Return the conversation with a stored `anchor`. The server checks its ownership on every request."""
        return Conversation(anchor, lambda intent, response_type: self._send_intent(agent, intent, response_type))

    def _send_intent(self, agent: str, intent: Mapping[str, object], response_type: type[ResponseT]) -> ResponseT:
        try:
            return self._send_intent_once(agent, intent, response_type)
        except Refused as error:
            if error.status != 401:
                raise
        self.grant = self._fetch_grant()
        return self._send_intent_once(agent, intent, response_type)

    def _send_intent_once(self, agent: str, intent: Mapping[str, object], response_type: type[ResponseT]) -> ResponseT:
        grant = self.grant
        for handle in grant.agents:
            if handle.agent == agent:
                body = {"agentHandle": handle.agent_handle, "intent": intent}
                return self._transport.post("/v1/conversation", grant.token, body, response_type)
        raise Refused(403, "forbidden", f"This session has no agent {agent!r}. It has: {', '.join(self.agents)}.")


class Application:
    """The client for an application's backend, authenticated by the application `key`."""

    def __init__(self, url: str, key: str, *, timeout: float = 10) -> None:
        self._transport = Transport(url, timeout)
        self._key = key

    def session(self, account: str, scopes: Sequence[Scope] | None = None) -> Session:
        """Start a session for `account`. `scopes` defaults to all of the application's conversation scopes."""
        body = {"account": account, "scopes": scopes}
        return Session(self._transport, lambda: self._transport.post("/v1/sessions", self._key, body, Grant))

    def revoke_session(self, token: str) -> None:
        """End the session whose grant has `token`."""
        self._transport.post("/v1/sessions/revoke", self._key, {"token": token}, RevokeResponse)

    def revoke_account_sessions(self, account: str) -> None:
        """End every current session of `account`, whichever application started it."""
        self._transport.post("/v1/sessions/revoke", self._key, {"account": account}, RevokeResponse)

    def link(self, account: str, phone: str) -> str:
        """Link `account` to `phone`, whose ownership you have verified, and return the normalised number."""
        return self._transport.post("/v1/links", self._key, {"account": account, "phone": phone}, LinkResponse).phone
