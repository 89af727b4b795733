"""The Turnline side of the comparison: from RCS webhook to reply, with each function in its own process."""

import shutil
import sys
import time
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from benchmarks.side_by_side import services
from benchmarks.side_by_side.process import WorkerProcess
from benchmarks.side_by_side.side import PATH, STAGES, TurnMeasurements
from support.mia import MIA, MONDAY
from support.providers import Phone
from support.reference import BRIEF, REFERENCE, create_known_person
from turnline.providers.credentials import get_secret_name
from turnline.providers.rbm.secret import RbmSecret, ServiceAccount
from turnline.store.conversations import find_conversation
from turnline_infra.blueprint.functions import FUNCTIONS, format_variable_name
from turnline_infra.local.chat import Chat
from turnline_infra.local.stack import LocalStack

MESSAGE_INTERVAL = timedelta(seconds=20)


class TurnlineSide:
    name = "Turnline"
    counted = STAGES
    """The functions whose work corresponds to a peer's handler."""

    def __init__(self, stack, exit_stack):
        self.profiles = {}
        """The profile output path, by function name."""
        self._stack, self._processes = stack, {}
        self._weeks, self._numbers = count(), (f"+1212555{number:04}" for number in count(1000))
        self._url = (server := services.start_server(self._handle_request)).url
        exit_stack.callback(server.stop)
        exit_stack.callback(self.stop_workers)
        exit_stack.enter_context(stack.intercept(self._invoke_in_worker))

    def create_person(self):
        create_known_person(self._stack.runtime, number := next(self._numbers))
        return number

    def run_conversation(self, number):
        """Yield each turn's measurements. Each conversation uses a new week, so that Tuesday at 2 is free."""
        stack, conversation = self._stack, find_conversation(self._stack.runtime.store, "mia", number)
        stack.clock.move_to(MONDAY + timedelta(weeks=next(self._weeks)))
        for previous_sequence, (text, expected) in enumerate(
            REFERENCE, conversation[1].sequence if conversation else 0
        ):
            stack.clock.advance(MESSAGE_INTERVAL)
            self._turn, self._sent_before = TurnMeasurements(), len(stack.providers.received)
            reply = " ".join(Phone(stack, "rbm", number).say(text))
            if stack.errors:
                raise stack.errors[0]
            [record] = Chat(stack, address=number).records(after=previous_sequence)
            assert expected in reply, f"Turn {record.sequence}: {text!r} got {reply!r}."
            assert (record.status, record.warnings, record.policies) == ("completed", [], []), record
            assert record.cost.model_calls == len(self._turn.prompts) and set(self._turn.ms) == set(PATH)
            yield self._turn

    def stop_workers(self):
        logs = {name: self._processes.pop(name).stop() for name in list(self._processes)}
        assert "record" not in logs or "Committed a turn" in logs["record"], "The logs were off."

    def _invoke_in_worker(self, call, proceed):
        if call.service != "lambda":
            return proceed()
        name = call.operation
        if name not in self._processes:
            self._processes[name] = WorkerProcess(
                sys.executable, "deployed", name, environment=self._build_environment(name)
            )
        clock_offset = self._stack.clock.now().timestamp() - time.time()
        is_before_reply = not self._has_replied()
        invocation = self._processes[name].invoke(call.request, self.profiles.get(name), clock_moved_by=clock_offset)
        self._turn.add_invocation(name, invocation, is_before_reply=is_before_reply)
        return invocation.result

    def _build_environment(self, name):
        """Return the deployed environment variables of the function `name`, plus the fake services' URLs."""
        setting_names = {*FUNCTIONS[name].settings, "agents_dir", "encoder_dir", "stand_in_url"} - {"model"}
        base_variables = {"AWS_ENDPOINT_URL": self._url, "POWERTOOLS_SERVICE_NAME": "turnline"}
        return base_variables | {
            format_variable_name(field): str(value)
            for field, value in self._stack.runtime.settings
            if field in setting_names
        }

    def _has_replied(self):
        return len(self._stack.providers.received) > self._sent_before

    def _handle_request(self, request):
        self._turn.add_request(request, has_replied=self._has_replied())
        return services.forward_to_stack(self._stack, request)


@contextmanager
def open_turnline():
    with ExitStack() as exit_stack:
        directory = shutil.copytree(MIA, Path(exit_stack.enter_context(TemporaryDirectory()), "mia"))
        (directory / "brief.md").write_text(BRIEF, "utf-8")
        stack = exit_stack.enter_context(LocalStack(directory, now=MONDAY))
        key = rsa.generate_private_key(65537, 2048).private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        account = ServiceAccount(client_email="local@example.invalid", private_key=key.decode())
        secret = RbmSecret(client_token=stack.secrets["rbm"], service_account=account)
        stack.set_secret(get_secret_name("mia", "rbm"), secret.model_dump_json(exclude_none=True))
        yield TurnlineSide(stack, exit_stack)
