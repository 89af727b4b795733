"""Requests and questions that name a representative together with a service."""

import pytest

from support.agent_directories import make_settings, write_agent
from support.conversations import get_reply_text
from turnline_infra.compiler import compile_agent
from turnline_infra.local.chat import Chat

GROOMER_FILES = make_settings("""
    capabilities:
      knowledge:
      scheduling:
        waitlist: {}
        representatives:
          - {name: Noor, hours: {Monday to Saturday: 9:00-17:00}}
          - {name: Marcus, hours: {Monday to Saturday: 9:00-17:00}}
        services:
          - {name: Bath, length: 30 minutes, price: $35}
          - {name: Full groom, length: 90 minutes, price: $80, representatives: Noor}
          - {name: Nail trim, length: 15 minutes, price: $15, representatives: Marcus}
""") | {
    "playbooks/book.md": """---
name: Book
when: The person wants an appointment.
examples: [I'd like to book, Any openings?, My dog needs a bath]
flow:
  - {collect: service, ask: "What for?"}
  - {collect: time, ask: "When?"}
  - confirm: Book {service} with {representative}, {time}?
  - act: scheduling.book
  - say: Booked.
---
""",
    "knowledge/faq.md": "# Parking\nThere is a lot behind the shop.\n",
}


@pytest.fixture(scope="module")
def groomer(tmp_path_factory):
    return compile_agent(write_agent(tmp_path_factory.mktemp("groomer") / "groomer", GROOMER_FILES))


@pytest.fixture
def get_last_reply(open_stack, groomer):
    chat = Chat(open_stack(groomer))
    return lambda *texts: get_reply_text([chat.say(text) for text in texts][-1])


@pytest.mark.parametrize(
    "texts",
    [
        ["book a full groom thursday at 11 with marcus"],
        ["book a full groom thursday at 11", "can marcus do it instead"],
        ["book a bath with marcus thursday at 11", "actually make it a full groom"],
        ["book a full groom", "thursday at 11 with Marcus"],
    ],
)
def test_the_requested_time_is_proposed_with_a_qualified_representative(get_last_reply, texts):
    reply = get_last_reply(*texts)

    assert reply.startswith("Marcus doesn't offer Full groom.")
    assert "Book Full groom with Noor, Thursday 11:00 am?" in reply
    assert "waitlist" not in reply.lower()


@pytest.mark.parametrize("text", ["ok just a bath with him then", "make it a bath with Marcus"])
def test_the_representative_and_the_time_are_kept_if_the_service_changes(get_last_reply, text):
    reply = get_last_reply("book a full groom thursday at 11 with marcus", text)

    assert reply.startswith("Book Bath with Marcus, Thursday 11:00 am?")


def test_an_unqualified_representative_is_mentioned_once(get_last_reply):
    offer, proposal = get_last_reply("book a nail trim with noor"), get_last_reply("thursday at 11")

    assert offer.startswith("Noor doesn't offer Nail trim.") and "nothing free" not in offer
    assert proposal.startswith("Book Nail trim with Marcus, Thursday 11:00 am?")


@pytest.mark.parametrize(
    ("text", "expected_start"),
    [
        ("does marcus do full grooms", "Marcus doesn't offer Full groom. You can book Full groom with Noor."),
        ("do you do full grooms with Marcus?", "Marcus doesn't offer Full groom."),
        ("does Noor do baths?", "You can book Bath with Noor."),
        ("does marcus do baths and full grooms?", "You can book Bath with Marcus. Marcus doesn't offer Full groom."),
        ("how much is a bath with Marcus?", "Bath: $35."),
        ("how much is a nail trim with Noor?", "Nail trim: $15. Noor doesn't offer Nail trim."),
        ("how long is a full groom with Noor?", "Full groom takes"),
        ("does marcus do nail trims for cats?", "I don't know"),
    ],
)
def test_a_question_about_a_representatives_service(get_last_reply, text, expected_start):
    assert get_last_reply(text).startswith(expected_start)
