"""Downloading, serving, retaining and erasing the files of signed webhooks."""

import json
from base64 import b64encode
from datetime import timedelta

import boto3
import pytest

from support.api_clients import account, get_turn_text, link, ok
from support.console import Console
from support.conversations import inject_failure, list_notification_kinds, run_concurrently
from support.files import HTML, PDF, PNG, SVG, build_file_post, get_conversation, list_files, open_link, send_file
from support.mia import MIA
from support.providers import Phone, build_whatsapp_batch, build_whatsapp_post
from support.whatsapp import WhatsAppPhone
from turnline.aws.clients import AwsClients
from turnline.conversation.files import MAX_FILE_BYTES
from turnline.store.files import delete_object
from turnline_infra.local.chat import Chat
from turnline_infra.local.clients import Refused

THANKS = "Thanks for the photo. I've told the team."
EXPECTED_REQUESTS = {
    "twilio": [("GET", "api.twilio.com", "Basic"), ("GET", "mms.twiliocdn.com", "")],
    "rbm": [("GET", "rcs-user-content-us.storage.googleapis.com", "")],
    "whatsapp": [("GET", "graph.facebook.com", "Bearer"), ("GET", "lookaside.fbsbx.com", "Bearer")],
}


def advance_clock(stack, **duration):
    stack.pass_time(stack.clock.now() + timedelta(**duration))


def erase_person(stack):
    assert Console(stack).ask("DELETE", f"people/{get_conversation(stack)['person']['id']}") == {"done": True}


def assert_failure_is_reported(stack, detail, request):
    advance_clock(stack, minutes=10)
    received, reported = Chat(stack).records()
    assert detail in " ".join(received.warnings)
    assert detail in " ".join(reported.warnings)
    assert request in stack.providers.received[-1].text
    assert list_notification_kinds(stack) == ["file", "file_failed"]
    assert [(file["status"], file["url"]) for file in list_files(stack)] == [("failed", None)]
    assert not stack.aws.s3.sizes


@pytest.mark.parametrize("provider", EXPECTED_REQUESTS)
def test_a_photo_is_stored_and_served_by_a_short_lived_link(stack, provider):
    assert send_file(Phone(stack, provider), content_type="image/jpeg") == [THANKS]

    assert stack.providers.file_hosts.requests == EXPECTED_REQUESTS[provider]
    assert list_notification_kinds(stack) == ["file"]
    [file] = list_files(stack)
    response = open_link(stack, file["url"])
    assert (response.body, response.headers["content-type"]) == (PNG, "image/png")
    [hosted_id] = stack.providers.file_hosts.files
    assert hosted_id not in json.dumps(Console(stack).items("turns"))
    advance_clock(stack, minutes=6)
    assert open_link(stack, file["url"]).status == 403


def test_the_reply_is_sent_before_the_download_and_a_redelivery_stores_one_file(stack):
    hosts = stack.providers.file_hosts
    post = build_file_post(Phone(stack, "rbm"), hosts.add_file(PNG).get_source("rbm"))
    post.to(stack, drain=False)
    stack.poller.step()
    assert (len(stack.providers.received), hosts.requests) == (1, [])

    advance_clock(stack, minutes=6)
    post.to(stack)
    assert (len(stack.providers.received), len(stack.aws.s3.sizes)) == (1, 1)


def test_a_document_is_only_downloaded_and_its_name_cannot_set_a_header(stack):
    send_file(Phone(stack, "whatsapp"), PDF, "text/html", name='a"\r\nb.html')

    headers = open_link(stack, list_files(stack)[0]["url"]).headers
    assert headers["content-type"] == "application/octet-stream"
    assert headers["content-disposition"] == 'attachment; filename="a-b.pdf"'


@pytest.mark.parametrize("content_length", [None, 0], ids=["declared", "undeclared"])
def test_an_oversized_file_leaves_a_turn_that_says_so(stack, content_length):
    send_file(Phone(stack, "twilio"), PNG.ljust(MAX_FILE_BYTES + 1), content_length=content_length)

    assert_failure_is_reported(stack, "over the limit of 25 MB", "smaller")


@pytest.mark.parametrize(
    ("content", "content_type"), [(HTML, "image/png"), (SVG, "image/svg+xml"), (PDF, "image/png"), (b"", "audio/ogg")]
)
def test_a_mistyped_file_leaves_a_turn_that_says_so(stack, content, content_type):
    send_file(Phone(stack, "rbm"), content, content_type)

    assert_failure_is_reported(stack, "content is", "can't open")


@pytest.mark.parametrize("provider", EXPECTED_REQUESTS)
def test_a_vanished_file_leaves_a_turn_that_says_so(stack, provider):
    send_file(Phone(stack, provider), failure_statuses=[404] * 4)

    assert_failure_is_reported(stack, "no longer has it", "send it again")


@pytest.mark.parametrize("content", [PNG, HTML], ids=["stored", "failed"])
@pytest.mark.parametrize("operation", ["put_item", "send_message_batch"])
def test_a_download_survives_a_crash_after_a_write(stack, operation, content):
    file = stack.providers.file_hosts.add_file(content)
    build_file_post(Phone(stack, "rbm"), file.get_source("rbm")).to(stack, drain=False)
    stack.poller.step()

    with inject_failure(stack, operation, RuntimeError("The courier stopped."), after=True):
        stack.drain()

    assert list_files(stack)[0]["status"] == ("stored" if content == PNG else "failed")
    assert len(stack.providers.received) == (1 if content == PNG else 2)


def test_a_truncated_file_is_not_stored(stack):
    send_file(Phone(stack, "rbm"), content_length=len(PNG) + 1)

    assert_failure_is_reported(stack, "connection", "send it again")


def test_a_download_is_retried_after_errors_of_the_provider_and_of_s3(stack):
    with inject_failure(stack, "put_object", Refused("SlowDown", "")):
        send_file(Phone(stack, "whatsapp"), failure_statuses=[503, 404])
        assert list_files(stack)[0]["status"] == "pending"
        advance_clock(stack, minutes=10)

    assert list_files(stack)[0]["status"] == "stored"
    assert len(stack.providers.received) == 1


# The stack sends every request to its own fake, whatever the host.
@pytest.mark.parametrize(
    "origin",
    [
        "https://files.example",
        "http://mms.twiliocdn.com",
        "https://mms.twiliocdn.com.files.example",
        "https://mms.twiliocdn.com@files.example",
        "https://mms.twiliocdn.com:8443",
    ],
)
def test_a_redirect_to_another_origin_is_not_followed(stack, origin):
    target = stack.providers.file_hosts.add_file(PNG)
    send_file(Phone(stack, "twilio"), redirect_url=f"{origin}/{target.id}")

    assert stack.providers.file_hosts.requests == EXPECTED_REQUESTS["twilio"]
    assert_failure_is_reported(stack, "not an HTTPS URL of the provider", "send it again")


@pytest.mark.parametrize("provider", ["twilio", "rbm"])
def test_a_url_on_another_host_is_not_requested(stack, provider):
    phone, file = Phone(stack, provider), stack.providers.file_hosts.add_file(PNG)
    phone.post(build_file_post(phone, f"https://files.example/{file.id}"))

    assert stack.providers.file_hosts.requests == []
    assert_failure_is_reported(stack, "Its URL", "send it again")


def test_the_whatsapp_token_does_not_follow_a_redirect(stack):
    target = stack.providers.file_hosts.add_file(PNG)
    send_file(Phone(stack, "whatsapp"), redirect_url=f"https://mmg.whatsapp.net/{target.id}")

    assert stack.providers.file_hosts.requests[-1] == ("GET", "mmg.whatsapp.net", "")
    assert list_files(stack)[0]["status"] == "stored"


def test_export_has_the_file_and_erasure_deletes_it_and_twilios_copy(stack):
    send_file(Phone(stack, "twilio"))
    export = Console(stack).get(f"people/{get_conversation(stack)['person']['id']}/export")
    [file] = export["histories"][0]["files"]
    assert open_link(stack, file["url"]).body == PNG
    [hosted] = stack.providers.file_hosts.files.values()
    hosted.failure_statuses = [503]

    erase_person(stack)
    assert (stack.aws.s3.sizes, open_link(stack, file["url"]).status) == ({}, 404)
    advance_clock(stack, minutes=10)
    assert stack.providers.file_hosts.files == {}


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_download_that_races_an_erasure_leaves_nothing(stack, is_killed):
    def erase_before_put(call, proceed):
        if call.operation != "put_object":
            return proceed()
        run_concurrently(lambda: erase_without_drain(person_id))
        proceed()
        if is_killed:
            raise RuntimeError("The courier stopped after the write.")
        return {}

    def erase_without_drain(person_id):
        headers = {"authorization": f"Bearer {stack.console_token}"}
        assert stack.http("DELETE", f"/v1/agents/mia/people/{person_id}", headers, drain=False).json()["done"]

    phone = Phone(stack, "rbm")
    phone.say("hi")
    person_id = get_conversation(stack)["person"]["id"]
    with stack.intercept(erase_before_put):
        send_file(phone)

    assert stack.providers.file_hosts.requests
    assert (stack.aws.s3.sizes, Console(stack).items("people")) == ({}, [])


def test_erasure_deletes_twilios_copy_of_a_file_whose_message_is_still_queued(stack):
    phone, file_hosts = Phone(stack, "twilio"), stack.providers.file_hosts
    phone.say("hi")
    source = file_hosts.add_file(PNG).get_source("twilio")
    path = f"/v1/agents/mia/people/{get_conversation(stack)['person']['id']}"
    build_file_post(phone, source, "image/png", "", "").to(stack, drain=False)
    assert stack.http("DELETE", path, {"authorization": f"Bearer {stack.console_token}"}, drain=False).json()["done"]
    assert file_hosts.files

    advance_clock(stack, minutes=1)

    assert (file_hosts.files, stack.aws.s3.sizes, Console(stack).items("people")) == ({}, {}, [])


def test_a_retry_after_an_erasure_does_nothing(stack):
    send_file(Phone(stack, "rbm"), failure_statuses=[503])
    erase_person(stack)
    advance_clock(stack, minutes=10)

    assert (len(stack.providers.file_hosts.requests), len(stack.providers.received)) == (1, 1)
    assert (stack.aws.s3.sizes, Console(stack).items("people")) == ({}, [])


def test_keep_transcripts_hides_and_then_deletes_a_file(open_stack, edit_agent):
    stack = open_stack(edit_agent(MIA, {"agent.yaml": lambda text: "keep_transcripts: 1 day\n" + text}))
    send_file(Phone(stack, "twilio"))
    path = f"conversations/{get_conversation(stack)['anchor']}/files/{list_files(stack)[0]['id']}"
    advance_clock(stack, hours=20)
    send_file(Phone(stack, "twilio"))

    advance_clock(stack, hours=4, minutes=1)
    assert Console(stack).call("GET", path).status == 404
    advance_clock(stack, hours=1)
    assert (len(stack.aws.s3.sizes), len(stack.providers.file_hosts.files)) == (1, 1)
    assert open_link(stack, list_files(stack)[0]["url"]).body == PNG


def test_a_file_has_the_retention_of_its_transcript_entry(open_stack, edit_agent, tmp_path):
    first = open_stack(state=tmp_path / "state")
    send_file(Phone(first, "twilio"))
    first.__exit__()
    agent = edit_agent(MIA, {"agent.yaml": lambda text: "keep_transcripts: 30 days\n" + text})
    stack = open_stack(agent, state=tmp_path / "state", now=first.clock.now() + timedelta(hours=2))
    send_file(Phone(stack, "twilio"), PDF, "application/pdf")

    advance_clock(stack, days=400)

    [file] = list_files(stack)
    assert (open_link(stack, file["url"]).body, len(stack.aws.s3.sizes)) == (PNG, 1)
    export = Console(stack).get(f"people/{get_conversation(stack)['person']['id']}/export")
    assert [each["id"] for each in export["histories"][0]["files"]] == [file["id"]]


@pytest.mark.parametrize(
    "fields",
    [{"type": "unsupported"}, {"type": "image", "image": {"mime_type": "image/jpeg"}}, {"type": "video"}, None],
    ids=["unsupported", "image", "video", "status"],
)
def test_a_file_over_the_whatsapp_limit_is_reported_without_a_request(stack, fields):
    phone, errors = Phone(stack, "whatsapp"), [{"code": 131052}]
    status = {"id": "wamid.1", "status": "failed", "recipient_id": phone.number.removeprefix("+"), "errors": errors}
    status_post = build_whatsapp_post(stack, build_whatsapp_batch({"statuses": [status]}), phone.path)
    phone.post(phone.message("", errors=errors, **fields) if fields else status_post)

    assert_failure_is_reported(stack, "over WhatsApp's size limit", "smaller")
    assert stack.providers.file_hosts.requests == []


def test_a_failure_is_reported_to_the_new_whatsapp_number(stack):
    phone = WhatsAppPhone(stack)
    send_file(phone, failure_statuses=[404] * 4)
    phone.change_number("+12125550177")
    message_count = len(stack.providers.received)
    advance_clock(stack, minutes=10)

    [message] = stack.providers.received[message_count:]
    assert (message.to.removeprefix("+"), "send it again" in message.text) == ("12125550177", True)
    assert "file_failed" in list_notification_kinds(stack)


def test_a_failure_is_reported_after_an_account_is_linked(stack):
    Phone(stack, "twilio").say("hi")
    surface = account(stack).open()
    with inject_failure(stack, "get_object", Refused("SlowDown", "")):
        surface.say(file={"data": b64encode(PNG).decode()})
    ok(link(stack))
    [upload_key] = stack.aws.s3.sizes
    delete_object(stack.runtime.store, upload_key)
    advance_clock(stack, minutes=10)

    assert "send it again" in get_turn_text(surface.turns()[-1])
    assert "file_failed" in list_notification_kinds(stack)


def test_a_file_survives_a_restart_with_state(open_stack, tmp_path):
    first = open_stack(state=tmp_path)
    send_file(Phone(first, "rbm"))
    first.__exit__()

    second = open_stack(state=tmp_path, now=None)
    assert open_link(second, list_files(second)[0]["url"]).body == PNG


@pytest.mark.parametrize("region", ["us-east-1", "eu-west-2"])
def test_a_real_client_signs_a_link_at_the_origin_that_the_console_allows(region):
    client = AwsClients(boto3.Session(region_name=region)).get_client("s3")

    url = client.generate_presigned_url("get_object", {"Bucket": "media", "Key": "a"})

    assert url.startswith(f"https://media.s3.{region}.amazonaws.com/a?X-Amz-Algorithm=AWS4")
