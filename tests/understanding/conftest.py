"""Small first-draft agents, for testing the built-in decider on businesses other than the examples."""

import pytest

from support.agent_directories import make_settings, write_agent
from support.mia import MIA
from turnline_infra.compiler import compile_agent
from turnline_infra.local.chat import Chat

HANDOFF_PLAYBOOK = """---
name: Talk to staff
when: The person asks for a human, or has a complaint.
examples: [Talk to a person, Can I speak to someone?]
flow:
  - act: handoff.request
---
"""
REPAIRS_FILES = make_settings("""
    capabilities: {knowledge: , notifications: }
    policies:
      urgent: {phrases: [smell gas], reply: Leave the house and call 911.}
""") | {
    "playbooks/staff.md": HANDOFF_PLAYBOOK,
    "playbooks/repair.md": """---
name: Request a repair
when: The person has a problem with a washer, a dryer, a fridge or an oven, or wants a technician.
examples: [My washer is broken, I need a repair, Can you send someone out?]
flow:
  - collect: problem
    ask: Sorry to hear it. What is wrong?
  - collect: address
    ask: Which address should we visit?
  - choose: window
    ask: When are you home?
    options:
      - {value: early_shift, label: Morning 8-12}
      - {value: middle_shift, label: Afternoon 12-4}
      - {value: late_shift, label: Evening 4-7}
  - confirm: Send "{problem}" at {address}, {window}?
  - act: notifications.raise
    inputs: {text: "{problem}; {address}; {window}"}
  - say: Sent. See https://acme.example/shifts/{window}
---
""",
    "knowledge/faq.md": "# Call-out fee\nA visit costs $70.\n\n# Guarantee\nRepairs are guaranteed for six months.\n",
}
BARBER_FILES = make_settings("""
    locations:
      - {name: Uptown, address: 9 Hill Road, also: [the hill], hours: {Tuesday to Saturday: 10:00-18:00}}
    capabilities:
      knowledge:
      notifications:
      scheduling:
        representatives:
          - {name: Noor, hours_at: {Uptown: {Tuesday to Friday: 10:00-18:00}}}
        services:
          - {name: Men's cut, length: 30 minutes}
          - {name: Women's cut, length: 1 hour}
          - {name: Beard trim, length: 30 minutes}
          - {name: Gray blending, length: 1 hour, also: [color]}
""") | {
    "playbooks/staff.md": HANDOFF_PLAYBOOK,
    "playbooks/book.md": """---
name: Book
when: The person wants an appointment.
examples: [I'd like to book, Any openings?, I need a cut]
flow:
  - {collect: service, ask: "What for?"}
  - {collect: name, ask: "Great choice. What is your name?"}
  - {collect: location, ask: "Where?"}
  - {collect: time, ask: "When?"}
  - confirm: Book {service}, {time}?
  - act: scheduling.book
  - say: Booked.
---
""",
    "knowledge/prices.csv": "Service,Code,Price\nMen's cut,MC-10,$31\nWomen's cut,WC-20,$52\nBeard trim,BT-30,$17\n",
}


@pytest.fixture(scope="session")
def compiled_agents(tmp_path_factory):
    files_by_id = {"repairs": REPAIRS_FILES, "barber": BARBER_FILES}
    return {
        key: compile_agent(write_agent(tmp_path_factory.mktemp(key) / key, each)) for key, each in files_by_id.items()
    }


@pytest.fixture
def repairs(open_stack, compiled_agents):
    return Chat(open_stack(compiled_agents["repairs"]))


@pytest.fixture
def barber(open_stack, compiled_agents):
    return Chat(open_stack(compiled_agents["barber"]))


@pytest.fixture
def shop(open_stack):
    return Chat(open_stack(MIA.with_name("shop")))
