"""The features that call a model: `turnline trial`, Copilot and the typing indicator."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import boto3
import pytest

from deployment.emulated_stack import (
    OWNER,
    run_turnline,
    wait_until,
)
from support.providers import Phone
from turnline.clock import Clock
from turnline_infra.local.stand_ins import build_agent_secrets, make_secrets

pytestmark = pytest.mark.deployment


def test_a_trial_passes_on_the_model_and_a_delivery_report(cloud):
    with ThreadPoolExecutor(1) as pool:

        def post_delivery_report():
            (message,) = wait_until(lambda: cloud.get_messages_to(OWNER))
            return cloud.post_twilio_form(message.reference, {"MessageSid": "SM1", "MessageStatus": "delivered"})

        report_future = pool.submit(post_delivery_report)
        output = run_turnline("trial", "--agent", "ana", "--to", OWNER, "--channel", "sms")

    assert report_future.result() == 200
    assert "ok   model: openai:small answered" in output
    assert "ok   sms: twilio took the message and reported it delivered." in output


def test_copilot_answers_for_an_agent_whose_model_needs_a_secret(cloud):
    anchor = cloud.call_console("GET", "/v1/agents/ana/turns")["items"][0]["anchor"]

    assert cloud.call_console("POST", f"/v1/agents/ana/conversations/{anchor}/copilot", {"question": "Is Ida happy?"})


def test_a_trial_fails_on_a_refused_model_and_a_channel_with_no_secret(cloud):
    # ministack does not map Converse to bedrock:InvokeModel, so it behaves like an account with no model access.
    output = run_turnline("trial", "--agent", "mia", "--to", OWNER, "--channel", "whatsapp", expected_exit_code=1)

    assert "FIX  model: bedrock:" in output
    assert "Access to the model was denied" in output
    assert 'FIX  whatsapp: The secret "providers/mia/whatsapp" is not set.' in output


@pytest.fixture
def phone(cloud):
    """A WhatsApp user. The secret is deleted afterwards, because `turnline health` would check it with Meta's API."""
    stack = SimpleNamespace(secrets=make_secrets(), clock=Clock())
    secret = build_agent_secrets(stack.secrets, "ana")["providers/ana/whatsapp"]
    run_turnline("secret", "set", "whatsapp", "--agent", "ana", "--file", "-", input=secret)
    yield Phone(stack, "whatsapp", "+12125550165", "ana")
    secret_id = f"{cloud.deployment.settings.secrets_prefix}/providers/ana/whatsapp"
    boto3.client("secretsmanager").delete_secret(SecretId=secret_id, ForceDeleteWithoutRecovery=True)


def test_a_whatsapp_message_that_quotes_a_reply_is_answered_and_requests_a_typing_indicator(cloud, phone):
    path, headers, body = phone.message("Tell me a story about the moon and a teapot", context={"id": "wamid.unknown"})
    assert cloud.post_request(cloud.url + path, body.decode(), headers)[0] == 200

    assert "I can book calls." in wait_until(lambda: cloud.get_messages_to(phone.number))[0].text
    cloud.wait_for_request("decide", "sqs:SendMessage")
