"""A complete stack in this process: the production functions, with fakes of AWS and the providers."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from secrets import token_urlsafe
from typing import Any, Self
from urllib.parse import urlsplit

from turnline.bootstrap import build_runtime
from turnline.conversation.inputs import Input, Outreach, TimerInput
from turnline.conversation.outbox import Receipt
from turnline.conversation.trace import TurnRecord
from turnline.definition.agent import Agent
from turnline.errors import Transient
from turnline.model_protocol import LanguageModel
from turnline.runtime import Runtime, WebChatPolicy, WebhookPolicy
from turnline.store.receipts import read_receipt
from turnline.store.records import read_turn
from turnline_infra.blueprint.queues import LIVE, OUTREACH
from turnline_infra.compiler import CompilationError
from turnline_infra.environment import override_environment
from turnline_infra.local import placeholder_records
from turnline_infra.local.account import DUMMY_CREDENTIALS
from turnline_infra.local.agents import AgentLayer, AgentSource, open_agent_layer
from turnline_infra.local.aws import LocalAws
from turnline_infra.local.calendars import LocalCalendarClients
from turnline_infra.local.clock import LocalClock, run_during_sleep, validate_time
from turnline_infra.local.fakes import (
    FakeAwsClients,
    FixedModelFactory,
    IntegrationStub,
    SilentTelemetry,
    StaticCredentials,
    StubbedTransport,
)
from turnline_infra.local.gateway import Gateway, Response
from turnline_infra.local.journal import Change, Journal
from turnline_infra.local.models import create_injected_model
from turnline_infra.local.poller import Poller
from turnline_infra.local.server import GatewayServer
from turnline_infra.local.staff_accounts import create_staff_accounts
from turnline_infra.local.stand_ins import FakeProviders, Received, build_agent_secrets, make_secrets
from turnline_infra.local.workers import Workers
from turnline_infra.migrations.table import mark_migrated, migrate_table_once

SECRET_VARIABLE_PREFIX = "TURNLINE_SECRET_"
"""The prefix of the environment variables that hold integration secrets. The upper-case secret name follows it."""
# Local webhooks are hand-written, so any sender, timestamp and Host header is accepted.
_WEBHOOK_POLICY = WebhookPolicy(requires_owned_sender=False, trusts_provider_timestamps=False, trusts_host_header=True)


class DeadLetterError(Exception):
    """An input failed on every delivery attempt and was dead-lettered."""


class LocalStack:
    """A context manager. Each stack has its own `runtime`, so several can be open at once.

    Until `serve` is called nothing happens in the background: messages wait for `drain` or `poller.step`.
    """

    def __init__(
        self,
        sources: AgentSource | Sequence[AgentSource] | AgentLayer,
        *,
        now: datetime | None = None,
        model: str | LanguageModel | None = None,
        state: Path | None = None,
        pins_flows: bool = True,
    ) -> None:
        self._sources = sources
        self._now = now
        self._model = model or "builtin"
        self._state_directory = state
        self._model_spec = self._model if isinstance(self._model, str) else "builtin"
        self._diagnostic_lines: list[str] = []
        self._pins_flows = pins_flows
        self._is_open = False
        self.is_demo = False
        """The stack holds demo data, which the console labels."""
        self.integration_stubs: dict[str, IntegrationStub] = {}
        """Stubs that replace integrations, by integration name. The key "diary" replaces the external calendar."""
        self.url = "http://127.0.0.1"
        """The stack's public URL, which webhook signatures cover. `serve` adds the port."""

    def __enter__(self) -> Self:
        with ExitStack() as exit_stack:
            if isinstance(self._sources, AgentLayer):
                self._agents = self._sources
            else:
                self._agents = exit_stack.enter_context(open_agent_layer(self._sources, self._model_spec))
            model = create_injected_model(self._model, list(self.agents.values()))
            exit_stack.enter_context(override_environment(DUMMY_CREDENTIALS))
            self._journal = Journal(self._state_directory)
            exit_stack.callback(self._journal.close)
            self.clock = LocalClock(self._now, self._journal)
            self.aws = LocalAws(self.clock, self._journal, lambda: self.runtime)
            self.intercept = self.aws.calls.intercept
            self.errors = self.aws.calls.errors
            self.published = self.aws.sns.published
            self.events = self.aws.bus.events
            self.poller = Poller(self.aws)
            self.console_token: str = self._journal.get_or_create("console_token", token_urlsafe)
            self.staff_accounts = create_staff_accounts(self.console_token)
            self._start_providers(exit_stack)
            local_routes = {
                "/local/sent": lambda: list(self.providers.sent),
                "/local/mistakes": lambda: self._diagnostic_lines,
                "/local/demo": lambda: {"is_demo": self.is_demo},
            }
            self.gateway = Gateway(
                self.clock,
                self.aws.calls.invoke,
                self.staff_accounts,
                local_routes,
                self.providers.twilio_inbound.record_webhook,
                self.aws.s3.serve_link,
            )
            self.runtime: Runtime = self._build_runtime(model)
            self._set_url(self.url)
            self._store_secrets()
            if self._state_directory and self.aws.dynamodb.is_empty:
                mark_migrated(self.runtime.store)  # The migration's scan would import moto.
            elif self._state_directory:
                migrate_table_once(self.runtime.store)
            self._exit_stack = exit_stack.pop_all()
        self._is_open = True
        return self

    def __exit__(self, *_: object) -> None:
        self._is_open = False
        self._exit_stack.close()

    @property
    def agents(self) -> dict[str, Agent]:
        return {compiled.agent.id: compiled.agent for compiled in self._agents.compiled.values()}

    @cached_property
    def app_key(self) -> str:
        """The key of an app that may read and write conversations with every agent here."""
        from turnline.conversation_api.sessions import find_application_by_key
        from turnline_infra.applications import SCOPES, register_application

        key: str = self._journal.read("made").get("app_key", "")
        app = find_application_by_key(self.runtime, key)
        if not app or set(app.agents) != set(self.agents):
            key = register_application(self.runtime, "local", SCOPES, self.agents, replace=True)
            self._journal.write(Change("made", "app_key", key))
        return key

    def run(self, received: Input) -> TurnRecord:
        """Like `process_input`, but return the record of the turn."""
        is_committed = self._deliver_input(received)
        if is_committed and (record := read_turn(self.runtime.store, received.turn_id)):
            return record
        receipt = self._require_receipt(received)
        if is_committed:
            return placeholder_records.build_generic_agent_record(self.runtime, received, receipt)
        return placeholder_records.build_duplicate_record(self.runtime, received, receipt)

    def process_input(self, received: Input) -> None:
        """Process `received` through the queue, the courier and the state machine on this thread.

        This bypasses the queue's deduplication and ordering, so that redeliveries and races reach the runtime's own
        checks. Raises DeadLetterError if every attempt fails.
        """
        if not self._deliver_input(received):
            self._require_receipt(received)

    def _deliver_input(self, received: Input) -> bool:
        """Return whether this delivery committed the turn."""
        self._require_open()
        queue = self.aws.queues[(OUTREACH if isinstance(received.content, Outreach | TimerInput) else LIVE).name]
        with self.aws.step_functions.collect_results() as results:
            self.poller.deliver_with_retries(queue, received.model_dump_json(), received.group)
        return any(result.status == "committed" for result in results)

    def _require_receipt(self, received: Input) -> Receipt:
        if receipt := read_receipt(self.runtime.store, received.turn_id):
            return receipt
        cause = self.errors[-1] if self.errors else None
        detail = f" {cause}." if isinstance(cause, Transient) else f" The cause was {type(cause).__name__}."
        raise DeadLetterError(f"The message failed on every try, and is now a dead letter.{detail}") from cause

    def http(
        self,
        method: str,
        path: str,
        headers: Mapping[str, str] | None = None,
        body: bytes | str = b"",
        *,
        drain: bool = True,
    ) -> Response:
        self._require_open()
        headers = {"host": self.url.partition("//")[2], **(headers or {})}
        with run_during_sleep(self.drain if drain else None):
            response = self.gateway.handle(method, path, headers, body.encode() if isinstance(body, str) else body)
        if drain:
            self.drain()
        return response

    def put_event(self, detail_type: str, detail: Any, *, drain: bool = True) -> None:
        self._require_open()
        self.aws.bus.put("local", detail_type, detail)
        if drain:
            self.drain()

    def drain(self) -> None:
        """Fire the timers that are due, and deliver messages until none is left."""
        self._require_open()
        self.poller.drain()

    def pass_time(self, to: datetime | None) -> None:
        """Drain, then move the clock to `to`, firing each intervening timer at its due time."""
        self.drain()
        if to is None:
            return
        to = validate_time(to)
        while (due := self.aws.scheduler.next_due) and due <= to:
            self.clock.move_to(max(due, self.clock.now()))
            self.drain()
        self.clock.move_to(to)

    def serve(self, port: int = 0) -> str:
        """Serve HTTP on 127.0.0.1, and process queues and timers in the background. A `port` of 0 picks a free one."""
        server = GatewayServer(self.gateway, port)
        self._set_url(server.url)
        self.aws.step_functions.sleeps_between_retries = True
        workers = Workers(self.aws.queues, self.poller.deliver, self.aws.scheduler.fire_due)
        self._exit_stack.callback(workers.stop, self.aws.calls.close)
        self._exit_stack.callback(self.gateway.close)
        self._exit_stack.callback(server.stop)
        server.start()
        return self.url

    def reload(self) -> None:
        """Recompile the agents. Raises CompilationError, and an agent with errors keeps its previous version."""
        diagnostics = self._agents.compile_sources()
        self._diagnostic_lines = str(CompilationError(diagnostics)).splitlines()
        self.runtime.agents.clear_cache()
        if diagnostics:
            raise CompilationError(diagnostics)

    def set_secret(self, name: str, value: str) -> None:
        """Store a secret. `name` is relative to the stack's prefix, as in "integrations/diary"."""
        self.aws.secrets.values[f"{self.aws.settings.secrets_prefix}/{name}"] = value
        self.runtime.secrets.clear_cache()

    def _store_secrets(self) -> None:
        for name, value in os.environ.items():
            if name.startswith(SECRET_VARIABLE_PREFIX):
                secret = f"integrations/{name.removeprefix(SECRET_VARIABLE_PREFIX).lower()}"
                self.set_secret(secret, value)
                self.set_secret(secret.replace("_", "-"), value)  # A shell allows no dash in a variable's name.
        self.secrets: dict[str, str] = self._journal.get_or_create("secrets", make_secrets)
        for agent_id in self.agents:
            for name, value in build_agent_secrets(self.secrets, agent_id).items():
                self.set_secret(name, value)

    def _start_providers(self, exit_stack: ExitStack) -> None:
        self.providers = FakeProviders(
            self.clock,
            previously_received=[Received(**saved) for saved in self._journal.read("sent").values()],
            on_received=lambda message: self._journal.write(Change("sent", token_urlsafe(), asdict(message))),
        )
        self.providers.start()
        exit_stack.callback(self.providers.stop)

    def _build_runtime(self, model: LanguageModel | None) -> Runtime:
        """Return the production Runtime with this stack's fakes. If `model` is None, the model spec selects one."""
        overrides = {
            "agents_dir": self._agents.layer_directory,
            "stand_in_url": self.providers.url,
            "model": self._model_spec,
        }
        runtime = build_runtime(
            self.aws.settings.model_copy(update=overrides),
            FakeAwsClients(self.aws.clients),
            agents=self._agents.catalog,
            clock=self.clock,
            telemetry=SilentTelemetry(self.aws.calls.record_error),
        )
        self.calendars = LocalCalendarClients(runtime.calendars)
        return replace(
            runtime,
            calendars=self.calendars,
            oauth_credentials=StaticCredentials(),
            models=FixedModelFactory(model) if model else runtime.models,
            integrations=StubbedTransport(runtime.integrations, self.integration_stubs),
            webhook_policy=_WEBHOOK_POLICY,
            pins_flows=self._pins_flows,
        )

    def _set_url(self, url: str) -> None:
        """Set the public URL to `url`, and allow that origin in every agent's web chat."""
        self.url = self.aws.s3.origin = url
        self.runtime = replace(
            self.runtime,
            settings=self.runtime.settings.model_copy(update={"public_url": url, "media_origin": url}),
            web_chat_policy=WebChatPolicy((url, f"http://localhost:{urlsplit(url).port}"), script_max_age=0),
        )

    def _require_open(self) -> None:
        if not self._is_open:
            raise RuntimeError("This stack is closed.")
