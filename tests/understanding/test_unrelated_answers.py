"""Questions that resemble a Knowledge passage or a lookup Flow that does not answer them."""

from itertools import count

import pytest

from support.agent_directories import write_agent
from support.conversations import get_reply_text
from turnline_infra.compiler import compile_agent
from turnline_infra.local.chat import Chat
from understanding.test_lookup_flows import SCHOOL_FILES

SCHEDULING = """
  scheduling:
    appointment: lesson
    representatives:
      - {name: Rosa, hours: {Monday to Friday: 8:00-14:00}}
      - {name: Walt, hours: {Monday to Friday: 12:00-18:00}}
    services:
      - {name: Automatic lesson, length: 1 hour, price: $65}
      - {name: Manual lesson, length: 1 hour, price: $75, also: [stick shift, manual], representatives: Walt}
      - {name: Mock road test, length: 1 hour, price: $110}
"""
BOOK_PLAYBOOK = """---
name: Book a lesson
when: The person wants a driving lesson.
examples: [I'd like to book a lesson]
flow:
  - {collect: service, ask: "Which lesson?"}
  - {collect: name, ask: "What's your name?"}
  - {collect: time, ask: "When?"}
  - confirm: Book {time}?
  - act: scheduling.book
---
"""
FILES = SCHOOL_FILES | {
    "agent.yaml": SCHOOL_FILES["agent.yaml"].rstrip() + SCHEDULING,
    "playbooks/book.md": BOOK_PLAYBOOK,
    "knowledge/age.md": "# Minimum age\nStudents must be at least 15 years old.\n",
    "knowledge/packages.csv": (
        "Name,Price,Includes\nStarter package,$300,5 automatic lessons\nTeen package,$560,10 lessons\n"
        "Test day car rental,$90,Our car for your DMV road test\n"
    ),
}


@pytest.fixture(scope="module")
def school_agent(tmp_path_factory):
    return compile_agent(write_agent(tmp_path_factory.mktemp("agents") / "school", FILES))


@pytest.fixture
def send_messages(school_agent, open_stack):
    stack, numbers = open_stack(school_agent), count(100)

    def send_in_new_conversation(*texts):
        chat = Chat(stack, address=f"+12125550{next(numbers)}", channel="sms")
        return [chat.say(text) for text in texts][-1]

    return send_in_new_conversation


def test_service_questions_are_answered_from_the_settings(send_messages):
    expected_replies = {
        "who teaches manual?": "You can book Manual lesson with Walt.",
        "which instructor does the mock test": "You can book Mock road test with Rosa and Walt.",
        "do you teach stick shift?": "You can book Manual lesson (1 hour, $75).",
    }

    for text, expected in expected_replies.items():
        assert get_reply_text(send_messages(text)).startswith(expected), text


def test_unanswerable_questions_quote_no_passage_and_start_no_lookup(send_messages):
    for text in (
        "do you do highway driving?",
        "do you teach motorcycle?",
        "can i use my own car?",
        "are lessons in spanish?",
    ):
        record = send_messages(text)

        assert (list(record.sources), list(record.actions)) == ([], []), text


def test_that_refers_to_the_statement_before_it_and_not_to_an_earlier_subject(send_messages):
    for earlier_text in ("hi", "how much is the starter package", "do i need a permit", "book a lesson"):
        assert "at least 15" in get_reply_text(send_messages(earlier_text, "im 14 is that ok")), earlier_text


def test_first_and_last_word_select_a_service_only_when_adjacent(send_messages):
    assert send_messages("can i book a mock test").flow.values["service"] == "Mock road test"
    assert "service" not in send_messages("can i book a mock theory test").flow.values


def test_careless_replies_are_not_stored_as_names(send_messages):
    expected_names = dict.fromkeys(("myself", "wife", "Student", "tbd", "abcd", "maam", "idiot", "im Catholic"))
    expected_names |= {"Sam Guest": "Sam Guest", "Abe": "Abe"}

    assert {
        text: send_messages("book a manual lesson", text).flow.values.get("name") for text in expected_names
    } == expected_names
