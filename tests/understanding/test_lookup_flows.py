"""Routing of fact questions between Knowledge and a Flow that reads from an integration."""

from support.agent_directories import make_settings, write_agent
from support.conversations import get_reply_text
from turnline_infra.local.chat import Chat

SCHOOL_FILES = make_settings("""
    capabilities:
      knowledge:
      integrations:
        balance:
          about: Look up the prepaid lessons of a student.
          access: read
          url: https://api.acme.example/balance
          inputs: {student: {about: The phone number of the student, type: sender}}
          outputs: remaining
          sample: {remaining: 4}
""") | {
    "playbooks/balance.md": """---
name: Lesson balance
when: The person asks how many prepaid lessons they have left.
examples: How many lessons do I have left?
flow:
  - act: integrations.balance
  - branch: remaining
    cases: {"": end}
  - say: You have {remaining} prepaid lessons left.
---
""",
    "knowledge/faq.md": (
        "# Do I need a permit?\nYou need a valid learner's permit. Bring it to every lesson.\n\n"
        "# When do prepaid lessons expire?\nPrepaid lessons expire after one year.\n"
    ),
}


def test_lookup_flow_precedes_partial_answer_but_not_complete_answer(tmp_path, open_stack):
    chat = Chat(open_stack(write_agent(tmp_path / "school", SCHOOL_FILES)))
    expected_replies = {
        "how many lessons have I got left": "You have 4 prepaid lessons left.",
        "how long until prepaid lessons expire?": "Prepaid lessons expire after one year.",
    }

    assert {text: get_reply_text(chat.say(text)) for text in expected_replies} == expected_replies
