"""Erases Ada, and checks that nothing restores her."""

import json

from support.mia import ADA, MONDAY
from support.outreach import list_sent_texts
from support.storage import scan_tables
from turnline.store.conversations import find_person_by_address
from turnline_infra.local.chat import Chat


def erase_ada(stack):
    """Erase Ada without draining the queues."""
    headers = {"authorization": f"Bearer {stack.console_token}"}
    return stack.http(
        "DELETE", f"/v1/agents/mia/people/{find_person_by_address(stack.runtime.store, ADA).id}", headers, drain=False
    )


def opt_out_and_erase(stack):
    Chat(stack).say("STOP")
    assert erase_ada(stack).json() == {"done": True}


def send_outreach(stack, *, delay=None, drain=True):
    detail = {"agent": "mia", "key": "k", "channel": "sms", "template": "consult_invite"}
    detail["person"] = {"phone": ADA, "name": "Zelda Quimby", "consent": True}
    stack.put_event("Turnline Outreach", detail | ({"at": (MONDAY + delay).isoformat()} if delay else {}), drain=drain)


def assert_not_restored(stack):
    assert "Zelda" not in json.dumps(
        [scan_tables(stack.runtime), list_sent_texts(stack), stack.aws.scheduler.schedules], default=str
    )
