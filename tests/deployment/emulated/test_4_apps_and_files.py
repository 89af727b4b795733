"""The conversation API, and the storage and deletion of uploaded files."""

import base64
import json

import boto3
import pytest
import urllib3

from deployment.emulated_stack import (
    run_turnline,
    wait_until,
)
from support.files import PNG
from turnline.conversation.outbox import TextExpiry
from turnline.queue import enqueue_jobs
from turnline.store.files import read_file
from turnline.store.table import execute_write
from turnline_infra.cli.target import open_deployed_stack

pytestmark = pytest.mark.deployment

UPLOAD = {"name": "rash.png", "data": base64.b64encode(PNG).decode()}


@pytest.fixture(scope="module")
def app_key(cloud):
    scope_options = [f"--scope={scope}" for scope in ("conversation:read", "conversation:write", "account:link")]
    output = run_turnline("apps", "add", "shop", "--agent", "mia", "--stack", "turnline", "--json", *scope_options)
    return json.loads(output.splitlines()[0])["key"]


def test_an_app_opens_an_anchor_and_sends(cloud, app_key):
    send_intent = cloud.open_anchor(app_key, "customer-1")

    send_intent(type="send", requestId="1", text="I'd like to book a consultation")

    wait_until(lambda: "name" in json.dumps(send_intent(type="snapshot")).partition("consultation")[2])
    cloud.call_api("/v1/links", app_key, account="customer-1", phone="+12125550160")


def _list_object_keys(cloud):
    response = boto3.client("s3").list_objects_v2(Bucket=cloud.deployment.settings.media_bucket)
    return [entry["Key"] for entry in response.get("Contents", ())]


def _wait_for_stored_file(cloud):
    """Wait until the bucket's only object is a stored file, and so its upload has been deleted. Return its id."""
    keys = wait_until(lambda: (keys := _list_object_keys(cloud)) and all(k.startswith("files/") for k in keys) and keys)
    return keys[0].rpartition("/")[2]


def test_an_uploaded_file_is_stored_opened_by_staff_and_erased(cloud, app_key):
    cloud.open_anchor(app_key, "customer-2")(type="send", requestId="1", file=UPLOAD)
    file_id, turn = _wait_for_stored_file(cloud), cloud.call_console("GET", "/v1/agents/mia/turns")["items"][0]

    link = cloud.call_console("GET", f"/v1/agents/mia/conversations/{turn['anchor']}/files/{file_id}")["url"]
    assert urllib3.request("GET", link).data == PNG

    cloud.call_console("DELETE", f"/v1/agents/mia/people/{turn['person_id']}")
    assert _list_object_keys(cloud) == []


def test_a_playground_file_is_stored_and_deleted_when_its_message_expires(cloud):
    message = {"request_id": "1", "content": {"type": "message", "text": "hello"}, "file": UPLOAD}
    cloud.call_console("POST", "/v1/agents/mia/playground/files", message)
    file_id = _wait_for_stored_file(cloud)
    anchor = cloud.call_console("GET", "/v1/agents/mia/playground/files")["conversation"]["anchor"]

    with open_deployed_stack("turnline") as (runtime, _):
        # The shortest retention is a day, so this does what DynamoDB's TTL and the expiry timer would do.
        store, now = runtime.store, runtime.clock.now()
        execute_write(store, store.main.build_delete(read_file(store, anchor, file_id).entry_key))
        enqueue_jobs(runtime, [TextExpiry(agent="mia", anchor=anchor, cutoff=now, due=now)], outreach=True)
        wait_until(lambda: not read_file(store, anchor, file_id))

    assert _list_object_keys(cloud) == []
