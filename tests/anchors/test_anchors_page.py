"""The conversation API's examples in docs/guides/web-chat.md and docs/reference/apis.md run as written."""

import re

from support.api_clients import account, ok, post_json
from support.pages import extract_examples, parse_commands
from turnline.store.conversations import find_conversation


def test_its_python_books_a_call(stack, capsys):
    namespace = {"url": stack.serve(), "key": stack.app_key}

    for example in extract_examples("guides/web-chat.md", "python"):
        exec(example, namespace)

    assert "You're booked" in capsys.readouterr().out


def test_its_requests_start_a_session_send_and_link(stack):
    customer = account(stack, "customer-1042").open()
    placeholders = {"KEY": stack.app_key, "TOKEN": customer.token, "HANDLE": customer.handle, "ANCHOR": customer.anchor}

    for example in extract_examples("reference/apis.md", "http"):
        request_line, body, *documented_response = re.sub(
            "|".join(placeholders), lambda match: placeholders[match[0]], example
        ).splitlines()
        response = ok(post_json(stack, request_line.split()[1], request_line.split()[-1], body))
        assert all(f'"{key}"' in documented_response[-1] for key in response if documented_response)

    assert (customer.turns()[-1]["text"], find_conversation(stack.runtime.store, "mia", "+12125550100")[1].anchor) == (
        "Hello",
        customer.anchor,
    )


def test_its_commands_are_the_command_lines():
    assert "apps list --stack turnline" in parse_commands("guides/web-chat.md")
