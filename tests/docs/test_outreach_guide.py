"""The examples in docs/guides/outreach.md run as written."""

import boto3

from support.pages import extract_examples

PAGE = "guides/outreach.md"


def test_the_event_example_sends_the_template(stack, monkeypatch):
    [example] = extract_examples(PAGE, "python")
    monkeypatch.setattr(boto3, "client", stack.runtime.aws.get_client)

    exec(example.replace('"turnline"', repr(stack.runtime.settings.event_bus)), {})
    stack.drain()

    [message] = stack.providers.sent
    assert (message["to"], "Ada" in message["text"]) == ("+12125550100", True)
