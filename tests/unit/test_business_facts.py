"""Sentences about the hours, addresses, services and staff in agent.yaml."""

import pytest

from support.agent_directories import make_settings, write_agent
from turnline.capabilities.business_facts import describe_address, describe_hours, describe_services, describe_staff
from turnline_infra.compiler import compile_agent

CLINIC = """
hours: {Monday to Friday: 9:00-17:00}
locations:
  - {name: North, address: 1 Elm St., hours: {Saturday: 8:30-12:00}}
  - {name: South, address: 2 Oak Road}
capabilities:
  scheduling:
    representatives:
      - {name: Ana, hours_at: {North: {Saturday: 9:00-11:00}, South: {"Mon, Tue": 9:00-13:00}}}
      - {name: Bo, hours: {Friday: 9:00-15:00}, time_zone: America/Denver}
    services:
      - {name: Exam, length: 90 minutes}
      - {name: X-ray, length: 15 minutes, representatives: Bo}
"""


@pytest.fixture
def build_agent(tmp_path):
    return lambda settings: compile_agent(write_agent(tmp_path, make_settings(settings))).agent


@pytest.mark.parametrize(
    ("hours", "expected"),
    [
        ("{Tue to Fri: 9:00-19:00, Sat: 9:00-17:00}", "Tuesday to Friday 9 am to 7 pm and Saturday 9 am to 5 pm"),
        ("{Monday to Sunday: 0:00-24:00}", "Monday to Sunday all day"),
        ("{Friday: 18:30-24:00, Sunday: closed}", "Friday 6:30 pm to midnight"),
        (
            '{"Mon, Wed": "8:00-12:00, 13:00-17:00", Tue: 8:00-9:00}',
            "Monday and Wednesday 8 am to noon and 1 pm to 5 pm; Tuesday 8 am to 9 am",
        ),
    ],
)
def test_weekdays_with_equal_hours_are_grouped(build_agent, hours, expected):
    assert describe_hours(build_agent(f"hours: {hours}"), None) == f"Our hours are {expected}."


def test_hours_and_addresses_are_per_location(build_agent):
    agent = build_agent(CLINIC)
    north_hours = "North is open Saturday 8:30 am to noon."
    assert describe_hours(agent, "North") == north_hours
    assert describe_hours(agent, None) == f"{north_hours} South is open Monday to Friday 9 am to 5 pm."
    assert describe_address(agent, "South") == "South is at 2 Oak Road."
    assert describe_address(agent, None) == "North is at 1 Elm St. South is at 2 Oak Road."


def test_services_and_staff(build_agent):
    agent = build_agent(CLINIC)
    assert describe_services(agent) == "You can book Exam (1 hour 30 minutes) and X-ray (15 minutes)."
    assert describe_staff(agent, None) == "Our team includes Ana and Bo."
    assert describe_staff(agent, "Ana") == (
        "Ana works at North Saturday 9 am to 11 am. Ana works at South Monday and Tuesday 9 am to 1 pm. "
        "You can book Exam with Ana."
    )
    assert describe_staff(agent, "Bo") == "Bo works Friday 9 am to 3 pm (America/Denver)."
    assert describe_staff(agent, "Cy") is None


def test_working_hours_are_omitted_with_an_external_calendar(build_agent):
    agent = build_agent(CLINIC + "    diary: {url: 'https://diary.example/'}\n")
    assert describe_staff(agent, "Ana") == "Ana works at North and South. You can book Exam with Ana."
    assert describe_staff(agent, "Bo") is None


def test_missing_facts_are_none(build_agent):
    agent = build_agent("locale: en-US")
    facts = (
        describe_hours(agent, None),
        describe_address(agent, None),
        describe_services(agent),
        describe_staff(agent, None),
    )
    assert facts == (None, None, None, None)
