"""The facts in a model's prompt, and the reply Policies on replies that repeat them."""

from datetime import timedelta
from itertools import count

import pytest

from support.agent_directories import make_flow
from support.conversations import book_consultation, reach_times
from support.mia import MIA
from turnline.deciders.models.scripted import ScriptedModel
from turnline_infra.local.chat import Chat

QUESTION = "Could you do that for me please?"
SATURDAY_REPRESENTATIVE = """\
      - {name: Lee, hours: {Saturday: 9:00-12:00}, blackout_dates: 2027-01-09 to 2027-01-16}
    services: [{name: Peel, length: 30 minutes}]
    reminders:"""
OPENING_HOURS = "hours: {Tuesday to Friday: 9:00-19:00, Saturday: 9:00-17:00}\n"
ITEM_FLOW = """
- choose: item
  ask: Which one?
  options: [{value: a, label: Gift card}, {value: serum, label: Serum}]
"""


@pytest.fixture
def form():
    return {"playbook": "treatments", "say": [{"text": "Of course."}]}


@pytest.fixture
def model(form):
    return ScriptedModel(lambda prompt: form)


@pytest.fixture
def chat(open_stack, edit_agent, model):
    """Mia with opening hours, one service, and a representative who works only on Saturdays and has no free time."""

    def edit_settings(text):
        return text.replace("    reminders:", SATURDAY_REPRESENTATIVE) + OPENING_HOURS

    files = make_flow(ITEM_FLOW) | {"agent.yaml": edit_settings}
    files["playbooks/book.md"] = lambda text: text.replace(
        "  - collect: time", "  - {collect: service, ask: Which service}\n  - collect: time"
    )
    return Chat(open_stack(edit_agent(MIA, files), model=model))


def get_section(model, name):
    return model.prompts[-1].user_text.partition(f"# {name}\n")[2].partition("\n# ")[0]


def test_business_facts_are_in_the_stable_text(chat, model):
    chat.say(QUESTION)

    assert (
        "Our hours are Tuesday to Friday 9 am to 7 pm and Saturday 9 am to 5 pm.\n"
        "You can book Peel (30 minutes).\n"
        "Our team includes Dana, Sam and Lee.\n"
        "Dana works Tuesday to Thursday 9 am to noon and 2 pm to 5 pm.\n"
    ) in model.prompts[-1].system_text


@pytest.mark.parametrize(
    ("request_text", "expected_fragments", "absent_fragment"),
    [
        ("Saturday", ["No free times on Saturday, Jan 9.", "Tuesday 9:00 am Dana"], "Booking is not open"),
        ("Friday with Dana", ["No free times on Friday, Jan 8 with Dana.", "Friday 10:00 am Sam"], "Tuesday"),
        ("Thursday", ["Thursday 9:00 am Dana", "Thursday 5:30 pm Sam"], "No free"),
        ("Thursday at 8pm", ["No free time fits the message.", "Thursday 5:30 pm Sam"], "No free times on"),
        ("Sunday or Wednesday", ["No free times on Sunday, Jan 10.", "Wednesday 9:00 am Dana"], "on Wednesday"),
        ("March 1", ["Booking is not open yet for Monday, Mar 1."], "No free times on"),
    ],
)
def test_free_times_are_for_the_requested_day(chat, model, request_text, expected_fragments, absent_fragment):
    chat.say(f"My sister wonders whether {request_text} is possible, and does the laser hurt?")
    section = get_section(model, "Scheduling")

    assert [fragment for fragment in expected_fragments if fragment not in section] == []
    assert absent_fragment not in section


def test_a_booking_has_its_service(chat, model, form):
    form.update(playbook="book", say=[])
    book_consultation(chat)
    chat.say(QUESTION)

    assert "Booked: Tuesday 2:00 pm with Dana (Peel)" in get_section(model, "Scheduling")


def test_options_have_their_labels(chat, model, form):
    form.update(playbook="job", say=[])
    chat.say(QUESTION)
    chat.say(QUESTION)

    assert 'item (a|serum), labelled a="Gift card"\n' in get_section(model, "Playbook job")
    assert 'Options shown, in order: "Gift card", "Serum"' in get_section(model, "State")


def test_offered_times_are_listed_in_order(chat, model, form):
    form.update(playbook="book", say=[])
    reach_times(chat)
    chat.say(QUESTION)

    assert 'Options shown, in order: "Mon Jan 4, 11:00 am", "Mon Jan 4, 2:30 pm"' in get_section(model, "State")


def test_messages_before_today_have_the_businesss_date(chat, model):
    chat.stack.clock.advance(timedelta(hours=14))  # Monday 23:00 in New York is Tuesday in UTC.
    chat.say("hello")
    chat.stack.clock.advance(timedelta(hours=2))
    chat.say("thanks")
    chat.say(QUESTION)
    lines = get_section(model, "Recent messages").splitlines()

    assert (lines[0], lines[2]) == ('person (Monday 2027-01-04): "hello"', 'person: "thanks"')


def test_reply_policies_pass_repeated_facts_and_block_invented_times(chat, form):
    correct_replies = [
        "We're open Tuesday to Friday 9 am to 7 pm, and Saturday 9 am to 5 pm.",
        "Our hours:\nTue-Fri: 9 am - 7 pm\nSaturday: 9 am - 5 pm",
        "Sam is in Monday through Friday from 10 to 6.",
        "Lee works on Saturday and starts at 9 am.",
        "Lee finishes at noon on Saturday.",
        "Yes, Lee is in on Saturday.",
        "There are no free times on Saturday, Jan 9. I have Tuesday 9:00 am with Dana.",
        "You can book Peel (30 minutes).",
    ]
    invented_replies = [
        "I have Saturday at 9 am.",
        "How about 7 pm?",
        "Lee works on Sunday.",
        "Lee works on Saturday at 8 pm.",
        "Lee is free Saturday 9 am to noon.",
        "Lee works Saturday and has 9 am free.",
        "Saturday at 9 am works for Lee.",
        "Sam works until 6 pm, and 7 pm is free.",
        "Our hours:\nSaturday: 9 am - 5 pm\nSaturday 9 am",
        "Leo is in on Saturday at 9 am.",
    ]
    numbers = count(1000)

    def is_blocked(reply):
        form["say"] = [{"text": reply}]
        turn = Chat(chat.stack, address=f"+1212555{next(numbers)}").say(QUESTION)
        return any(policy.when == "after" for policy in turn.policies)

    assert list(filter(is_blocked, correct_replies + invented_replies)) == invented_replies
