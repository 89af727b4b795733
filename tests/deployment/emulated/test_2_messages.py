"""Turns that webhooks and timers start, and the staff alerts that they publish."""

import json
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import boto3
import pytest

from deployment.emulated_stack import (
    CUSTOMER_NAME,
    OPERATOR,
    get_future_time,
    list_schedules,
    list_timer_inputs,
    wait_until,
)
from turnline.retrieval.agent_index import ROUTER_FILE
from turnline.retrieval.encoder import load_encoder
from turnline.retrieval.router import Router, RouterModel
from turnline_infra.encoder_files import get_encoder_directory

pytestmark = pytest.mark.deployment


def test_a_signed_webhook_books_a_call(cloud):
    assert cloud.post_sms("hello", token="another token") == 403

    cloud.send_and_wait("I'd like to book a consultation")
    cloud.send_and_wait(CUSTOMER_NAME)
    assert "Reply YES to confirm" in cloud.send_and_wait("6")
    cloud.confirm_and_wait()

    assert cloud.call_console("GET", "/v1/agents/mia/turns")["items"][0]["outcomes"] == ["call booked"]
    # The reminder's timer. The Flow's nudge may have a timer too.
    wait_until(lambda: "reminder" in str(list_timer_inputs()))


def test_decide_routes_a_message_that_only_the_encoder_understands(cloud):
    text = "Could you pencil me in?"
    encoder = load_encoder(get_encoder_directory())
    model = RouterModel.load(cloud.agent_directories[0].with_name("agents") / "mia" / ROUTER_FILE)
    zero_encoder = SimpleNamespace(
        is_known_word=encoder.is_known_word,
        encode_text=lambda text: encoder.encode_text(text) * 0,
        encode_texts=lambda texts: encoder.encode_texts(texts) * 0,
    )
    assert Router(model, zero_encoder).rank(text).candidates[0].playbook_id != "book"

    assert "What's your name?" in cloud.send_and_wait(text, "+12125550145")

    candidate = cloud.call_console("GET", "/v1/agents/mia/turns")["items"][0]["candidates"][0]
    expected_score = Router(model, encoder).rank(text).candidates[0].score
    assert (candidate["playbook"], candidate["score"]) == ("book", pytest.approx(expected_score, abs=0.01))


def test_a_reminder_that_the_courier_scheduled_fires_and_is_sent(cloud):
    number, start = "+12125550146", get_future_time(12) + timedelta(days=7)
    person = {"phone": number, "name": "Ida", "consent": True}
    appointment = {"id": "visit-1", "start": start.isoformat(), "representative": "Sam"}
    cloud.put_event(
        "Turnline Appointment", {"agent": "mia", "person": person, "appointment": appointment, "channel": "sms"}
    )
    (schedule,) = wait_until(lambda: [each for each in list_schedules() if number in each["Target"]["Input"]])
    assert schedule["ScheduleExpression"] == f"at({start.astimezone(UTC) - timedelta(hours=3):%Y-%m-%dT%H:%M:%S})"

    # The emulator's clock cannot be advanced, so the schedule's time is changed, and nothing else.
    fields = {
        name: schedule[name] for name in ("Name", "GroupName", "Target", "FlexibleTimeWindow", "ActionAfterCompletion")
    }
    boto3.client("scheduler").update_schedule(**fields, ScheduleExpression=f"at({datetime.now(UTC):%Y-%m-%dT%H:%M:%S})")

    assert "Sam will call you" in wait_until(lambda: cloud.get_messages_to(number))[0].text
    assert cloud.call_console("GET", "/v1/agents/mia/turns")["items"][0]["input"]["kind"] == "timer"
    assert schedule["Name"] not in [each["Name"] for each in list_schedules()]


@pytest.fixture(scope="module")
def receive_alerts(cloud):
    """Subscribe a queue with the filter policy of the staff email subscription. Return a function that reads it."""
    sqs, sns = boto3.client("sqs"), boto3.client("sns")
    topic = cloud.deployment.settings.notifications_topic_arn
    (subscription,) = sns.list_subscriptions_by_topic(TopicArn=topic)["Subscriptions"]
    policy = sns.get_subscription_attributes(SubscriptionArn=subscription["SubscriptionArn"])["Attributes"][
        "FilterPolicy"
    ]
    inbox = sqs.create_queue(QueueName="inbox")["QueueUrl"]
    arn = sqs.get_queue_attributes(QueueUrl=inbox, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
    statement = {"Effect": "Allow", "Principal": {"Service": "sns.amazonaws.com"}, "Action": "sqs:*", "Resource": arn}
    sqs.set_queue_attributes(QueueUrl=inbox, Attributes={"Policy": json.dumps({"Statement": [statement]})})
    sns.subscribe(TopicArn=topic, Protocol="sqs", Endpoint=arn, Attributes={"FilterPolicy": policy})

    assert (subscription["Protocol"], subscription["Endpoint"]) == ("email", OPERATOR)

    def receive_and_delete():
        messages = sqs.receive_message(QueueUrl=inbox, MaxNumberOfMessages=10).get("Messages", [])
        for message in messages:
            sqs.delete_message(QueueUrl=inbox, ReceiptHandle=message["ReceiptHandle"])
        return [json.loads(message["Body"]) for message in messages]

    return receive_and_delete


def test_a_handoff_alerts_the_subscribed_staff(cloud, receive_alerts):
    cloud.send_and_wait("I want to talk to a person")

    (alert,) = wait_until(receive_alerts)
    assert f"{cloud.url}/console#/agents/mia/conversations/" in alert["Message"]


def test_an_urgent_message_alerts_the_subscribed_staff_with_a_link_to_it(cloud, receive_alerts):
    assert cloud.post_sms("my throat is closing", sender="+12125550144") == 200

    (alert,) = wait_until(receive_alerts)
    anchor = cloud.call_console("GET", "/v1/agents/mia/turns?policy=urgent")["items"][0]["anchor"]
    assert "urgent" in (alert["Subject"] + alert["Message"]).lower()
    assert f"{cloud.url}/console#/agents/mia/conversations/{anchor}" in alert["Message"]
