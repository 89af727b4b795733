"""The language on the Person record: linking, the console, export and erasure."""

from datetime import timedelta

import pytest

from support.api_clients import account, link, ok
from support.bilingual_agent import compile_bilingual_agent, get_language, store_person
from support.console import Console
from support.conversations import get_reply_text, load_chat_person
from support.mia import ADA
from support.storage import scan_tables
from turnline_infra.local.chat import Chat

ENGLISH, SPANISH = "hello, I would like some help with this", "hola, quisiera un poco de ayuda con esto"
SPANISH_REQUEST = "en español por favor"


@pytest.fixture
def stack(open_stack):
    return open_stack(compile_bilingual_agent())


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([("web", SPANISH)], ("es", False)),
        ([("phone", ENGLISH), ("web", SPANISH)], ("es", False)),
        ([("web", SPANISH), ("phone", ENGLISH)], ("en", False)),
        ([("web", SPANISH), ("phone", "👍")], ("es", False)),
        ([("web", SPANISH_REQUEST), ("phone", ENGLISH)], ("es", True)),
        ([("phone", SPANISH_REQUEST), ("web", ENGLISH)], ("es", True)),
    ],
)
def test_a_link_keeps_a_requested_language_or_else_the_one_last_written_in(stack, messages, expected):
    clients = {"web": account(stack).open(), "phone": Chat(stack)}
    for client_name, text in messages:
        stack.clock.advance(timedelta(minutes=1))
        clients[client_name].say(text)

    ok(link(stack))

    assert get_language(stack, ADA) == expected


def test_an_operator_sets_a_language_that_messages_do_not_change(stack, chat):
    console, path = Console(stack), f"people/{store_person(stack, ADA, language='en')}"

    console.ask("PUT", f"{path}/language", {"language": "es"})

    assert "Hola, soy Ada" in get_reply_text(chat.say("hello there, how are you today"))
    profile = console.get(path)
    assert (profile["person"]["language"], profile["languages"]) == ("es", ["en", "es"])
    assert "set_language" in [entry["action"] for entry in console.items("audit")]
    console.ask("PUT", f"{path}/language", {"language": None})
    chat.say(ENGLISH)
    assert get_language(stack, ADA) == ("en", False)


def test_a_viewer_or_an_unlisted_language_changes_nothing(stack):
    console, path = Console(stack), f"people/{store_person(stack, ADA, language='en')}/language"

    unlisted_response = console.call("PUT", path, {"language": "fr"})
    console.sign_in("vi", "viewer")
    viewer_response = console.call("PUT", path, {"language": "es"})

    assert (unlisted_response.status, viewer_response.status, get_language(stack, ADA)) == (400, 403, ("en", False))
    assert "Use en, es or null" in unlisted_response.text


def test_an_export_includes_the_language_and_an_erasure_removes_it(stack, chat):
    for text in (SPANISH_REQUEST, SPANISH):
        chat.say(text)
    console, path = Console(stack), f"people/{load_chat_person(chat).id}"

    exported = console.get(f"{path}/export")["person"]
    assert (exported["language"], exported["is_language_requested"]) == ("es", True)
    assert '"language":"es"' in str(scan_tables(stack.runtime))

    assert console.ask("DELETE", path) == {"done": True}
    assert '"language":"es"' not in str(scan_tables(stack.runtime))
