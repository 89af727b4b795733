"""A conversation that can be restored to any of its steps, so that each fuzz input starts from a known state."""

from contextlib import contextmanager
from copy import copy

from soak.tables import InMemoryTables
from support.mia import MONDAY
from turnline.providers.inbound import build_text
from turnline_infra.local.chat import Chat
from turnline_infra.local.stack import LocalStack


class RestorableConversation:
    def __init__(self, stack, channel):
        self.stack, self.chat = stack, Chat(stack, channel=channel)
        self.tables, self.table_snapshots = InMemoryTables(), []
        self.chips = []
        """The chips that are offered at each step."""

    def save_step(self):
        self.table_snapshots.append(copy(self.tables))
        self.chips.append(next(self.chat.offers(), ()))

    def restore_step(self, step):
        self.tables = copy(self.table_snapshots[step % len(self.table_snapshots)])

    def send_content(self, content, message_id=None):
        return self.run_turn(self.chat.input(content, id=message_id))

    def run_turn(self, received):
        """Run the turn of the Input `received`, and assert that it raises nothing and does not fail."""
        record = self.stack.run(received)
        assert record.status != "failed" and not self.stack.errors, (record.warnings, self.stack.errors)
        return record


@contextmanager
def open_conversation(agent, texts, channel="rcs", integration_stubs=None):
    """Send `texts`, with the ids "wamid.0", "wamid.1" and so on. Step `n` is the state after `n` of them."""
    with LocalStack(agent, now=MONDAY) as stack:
        stack.integration_stubs.update(integration_stubs or {})
        conversation = RestorableConversation(stack, channel)
        with stack.intercept(lambda *call: conversation.tables.intercept(*call)):
            for index, text in enumerate(texts):
                conversation.save_step()
                conversation.send_content(build_text(text), f"wamid.{index}")
            conversation.save_step()
            yield conversation
