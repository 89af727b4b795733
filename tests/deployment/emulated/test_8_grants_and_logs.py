"""The IAM decisions and the logs of all the earlier tests."""

import re

import boto3
import pytest
import urllib3

from deployment import emulator
from deployment.emulated_stack import (
    CUSTOMER,
    MODEL_KEY,
    OWNER,
    TWILIO,
    UK_NUMBER,
)
from turnline.ids import generate_id

pytestmark = pytest.mark.deployment

UNCHECKED_ACTIONS = re.compile(
    r"dynamodb:\w+Item|sqs:(ReceiveMessage|DeleteMessage|ChangeMessageVisibility|GetQueueAttributes)"
    r"|(logs|xray|bedrock):\w+|iam:PassRole"
)
"""Item actions are granted as a set, of which a function may use a part. ministack cannot show the others' use."""


def test_no_request_was_denied_and_every_grant_was_used(cloud):
    requests = cloud.grant_usage.list_requests()
    denials = [each for each in requests if not each.is_allowed and not each.action.startswith("bedrock")]
    # The courier needs these only in a race with an erasure, and for a missing object's status code, which ministack
    # does not model. So the console's requests for them, which the same code makes, are checked against its grants.
    shared_actions = ("scheduler:DeleteSchedule", "s3:ListBucket")
    requests += [each._replace(function="courier") for each in requests if each.action in shared_actions]

    unused_grants = [
        grant
        for grant in cloud.grant_usage.list_grants()
        if (grant.leading_key or not UNCHECKED_ACTIONS.fullmatch(grant.action))
        and "DeadLetters" not in grant.resource  # Lambda itself sends a failed event there.
        and not any(map(grant.is_used_by, requests))
    ]

    assert not denials, denials
    assert not unused_grants, f"No test makes a request that needs these: {unused_grants}"


def test_a_function_without_its_grant_is_refused(cloud):
    def fetch_calendar():
        return urllib3.request("GET", f"{cloud.url}/calendar/{generate_id()}.ics", retries=False, timeout=60).status

    function = cloud.deployment.functions["conversation"]
    with emulator.deny_action(function, "dynamodb:*", "PERSON#*"):
        assert fetch_calendar() == 404
    with emulator.deny_action(function, "dynamodb:*", "CALENDAR_LINK#*"):
        assert fetch_calendar() >= 500
    assert any(each.function == "conversation" and not each.is_allowed for each in cloud.grant_usage.list_requests())


def test_logs_carry_the_turns_id_and_no_text_number_or_secret(cloud):
    logs = boto3.client("logs")
    groups = [item["logGroupName"] for item in logs.describe_log_groups()["logGroups"]]
    pages = (page for name in groups for page in logs.get_paginator("filter_log_events").paginate(logGroupName=name))
    log_text = "\n".join(event["message"] for page in pages for event in page["events"])

    assert cloud.call_console("GET", "/v1/agents/mia/turns")["items"][0]["id"] in log_text
    # The metric for the denied model call, in the form that its alarm matches.
    assert '"Namespace":"Turnline","Dimensions":[["service"]],"Metrics":[{"Name":"ModelFallbacks"' in log_text
    assert '"service":"turnline","ModelFallbacks"' in log_text
    private_values = (
        CUSTOMER[2:],
        OWNER[2:],
        UK_NUMBER[3:],
        "Priya",
        "Owen",
        "consultation",
        TWILIO["auth_token"],
        MODEL_KEY,
    )
    assert [item for item in private_values if item in log_text] == []
