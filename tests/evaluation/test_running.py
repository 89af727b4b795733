"""`turnline eval`: every kind of expectation can fail, and a failure says what differed."""

import re
from pathlib import Path
from textwrap import dedent, indent
from xml.etree import ElementTree

import pytest

from support.mia import MIA
from turnline.deciders.models.profiles import Price
from turnline.deciders.models.scripted import ScriptedModel
from turnline.model_protocol import ModelUnavailable
from turnline_infra.compiler import compile_agent
from turnline_infra.evaluation.loader import read_cases
from turnline_infra.evaluation.runner import run_case
from turnline_infra.local.fakes import StubbedTransport

SHOP = MIA.with_name("shop")
BOOKING = """\
channels: sms
people:
  Ada:
    facts:
      name: Ada Okafor
steps:
  - say: I'd like to book a consultation
  - say: Tuesday at 2
"""
WITH_DIARY = {
    "agent.yaml": lambda text: text.replace(
        "  scheduling:\n", "  scheduling:\n    diary:\n      url: https://a.test/\n"
    )
}


def build_booking_case(steps):
    return BOOKING + indent(dedent(steps).lstrip("\n"), "  ")


def get_differences(result):
    return {item["key"]: (item["expected"], item["got"]) for item in result.lines[0]["failures"]}


def test_every_wrong_expectation_is_reported_beside_what_happened(run_turnline, copy_agent):
    agent_directory = copy_agent(
        build_booking_case("""
        - tap: Yes, book it
          expect:
            reply: cancelled
            reply_is: You're booked
            chips: Move it
            actions: scheduling.cancel
            policies: opt_out
            outcomes: none
            notifications: {kind: booked, needs_human: yes}
            status: stopped
            playbook: welcome
            step: confirm
            values: {time: 2027-01-05 14:00}
            refused: {scheduling.book: availability}
            agent_calls: 1
            facts: {name: Ben Ito}
            consent: opted out
            with_staff: yes
            bookings: {time: 2027-01-05 2pm, representative: Sam}
        """)
    )

    result = run_turnline("eval", agent_directory, "--json")

    actual = get_differences(result)
    assert result.exit_code == 1
    assert "You're booked, Ada" in actual.pop("reply")[1]
    assert "Dana will call" in actual.pop("reply_is")[1]
    assert actual.pop("notifications")[1].startswith("booked, needs_human: no")
    assert actual == {
        "chips": ("Move it", "none"),
        "actions": ("scheduling.cancel", "scheduling.book"),
        "policies": ("opt_out", "none"),
        "outcomes": ("none", "call booked"),
        "status": ("stopped", "completed"),
        "playbook": ("Welcome", "Book a consultation call"),
        "step": ("confirm", "none"),
        "values": ("time: 2027-01-05 14:00", "time: none"),
        "refused": ("scheduling.book: availability", "scheduling.book: none"),
        "agent_calls": ("1", "0"),
        "facts": ("name: Ben Ito", "name: Ada Okafor"),
        "consent": ("opted out", "unknown"),
        "with_staff": ("yes", "no"),
        "bookings": ("2027-01-05 2pm, representative: Sam", "2027-01-05 14:00, representative: Dana"),
    }


def test_what_must_never_happen_is_caught_at_any_step_and_in_any_case(run_turnline, copy_agent):
    agent_directory = copy_agent("""
        never:
          reply: YOU’RE   booked
        evaluations:
          - channels: sms
            never:
              outcomes: call booked
            steps:
              - say: I'd like to book a consultation
                expect:
                  step: name
              - say: Ada Okafor
              - say: Tuesday at 2
              - say: "yes"
                never:
                  notifications: booked
        """)

    assert set(get_differences(run_turnline("eval", agent_directory, "--json"))) == {
        "reply",
        "outcomes",
        "notifications",
    }


def test_a_failure_shows_the_conversation_and_the_line_and_is_in_the_junit_file(run_turnline, copy_agent, tmp_path):
    text = build_booking_case('- say: "<b>\\e[2J"\n  expect:\n    step: time\n').replace("sms", "[sms, rcs]")
    agent_directory = copy_agent(text)

    result = run_turnline("eval", agent_directory, "--repeat", 2, "--junit", tmp_path / "out" / "junit.xml")

    assert "On sms (2 of 2 runs), rcs (2 of 2 runs):" in result.output
    assert re.search(r"Ada: +Tuesday at 2\n +Mia: +Book Tuesday 2:00 pm with Dana\?", result.output)
    assert re.search(r"one\.yaml:11: step 3, step\n +expected +time\n +got +confirm\n", result.output)
    assert "Never reached: playbooks/book.md, step 5 (act: scheduling.book)" in result.output
    assert "\x1b[2J" not in result.output
    root = ElementTree.parse(tmp_path / "out" / "junit.xml").getroot()
    assert (root.get("tests"), root.get("failures")) == ("4", "4")
    assert [case.get("name") for case in root.iter("testcase")][1:3] == ["one [sms, run 2]", "one [rcs, run 1]"]
    assert "<b>" in root.find("testsuite/testcase/failure").text


def test_a_chip_that_was_never_offered_fails_and_names_those_that_were(run_turnline, copy_agent):
    agent_directory = copy_agent(build_booking_case("- tap: Sure\n  expect:\n    step: none\n"))

    assert (
        "[Yes, book it] [Pick another time]"
        in get_differences(run_turnline("eval", agent_directory, "--json"))["tap"][1]
    )


def test_a_run_that_selects_nothing_does_not_pass(run_turnline, copy_agent):
    assert run_turnline("eval", copy_agent()).exit_code == 1
    assert run_turnline("eval", MIA, "--only", "no such name").exit_code == 1
    assert 'Did you mean "sms"' in run_turnline("eval", MIA, "--channel", "smss").output


@pytest.mark.parametrize(
    ("fault_step", "reply", "diary"),
    [
        ("- slot_taken: {time: 2027-01-05 14:00}", "no longer free", "none"),
        ("- diary: down", "couldn't reach", "none"),
        ("- diary: lose next answer", "You're booked", "2027-01-05 14:00"),
        ("- diary: lose every answer", "couldn't tell", "2027-01-05 14:00"),
    ],
)
def test_the_stubbed_diary_misbehaves_as_it_is_told_to(run_turnline, copy_agent, fault_step, reply, diary):
    step = f"- say: 'yes'\n  expect:\n    reply: {reply}\n    diary: {diary}\n"
    failing_step = "- expect:\n    diary: 2027-01-06 9:00\n"

    result = run_turnline(
        "eval", copy_agent(build_booking_case(f"{fault_step}\n{step}{failing_step}"), changes=WITH_DIARY), "--json"
    )

    assert [(item["step"], item["key"]) for item in result.lines[0]["failures"]] == [(5, "diary")]


def test_a_crash_runs_the_turn_again_and_the_diary_books_once(copy_agent):
    agent_directory = copy_agent(
        build_booking_case("- say: 'yes'\n  crash: yes\n  expect:\n    diary: 2027-01-05 14:00\n"), changes=WITH_DIARY
    )
    compiled, writes = compile_agent(agent_directory), []

    def record_write(transport, name, endpoint, request):
        writes.extend([request.key] if request.key else [])
        return original_send(transport, name, endpoint, request)

    with pytest.MonkeyPatch.context() as patch:
        original_send = StubbedTransport.send
        patch.setattr(StubbedTransport, "send", record_write)
        run = run_case(compiled, read_cases(agent_directory, compiled)[0], "sms")

    assert not run.failures
    assert len(writes) == 2 and len(set(writes)) == 1


def test_an_integration_with_no_stub_gives_its_sample_and_is_never_called(run_turnline, copy_agent):
    live_url_edit = {"agent.yaml": lambda text: text.replace("api.tansyandtin.example", "api.tansyandtin.test")}
    steps = """
        channels: sms
        steps:
          - say: Where is my order?
          - say: TT-10482
          - say: ada@example.com
            expect:
              reply: left at your front door
              calls: {order_status: 2}
        """

    result = run_turnline("eval", copy_agent(steps, SHOP, live_url_edit), "--json")

    assert get_differences(result) == {"calls": ("order_status: 2", "order_status: 1")}


def test_a_location_is_texted_answers_from_its_number_and_is_the_one_told(run_turnline, copy_agent):
    locations_yaml = "".join(
        f"  - name: {name}\n    address: 1 {name} Road\n    number: '+1212555019{digit}'\n"
        for digit, name in enumerate(("North", "South"))
    )
    steps = """
        steps:
          - say: Can I speak to someone?
            to: South
            expect:
              sent_from: South
              notifications: {kind: handoff, location: South}
          - expect:
              sent_from: North
              notifications: {kind: handoff, location: North}
        """
    agent_directory = copy_agent(steps, changes={"agent.yaml": lambda text: f"{text}\nlocations:\n{locations_yaml}"})

    result = run_turnline("eval", agent_directory, "--json")

    assert [run["channel"] for run in result.lines[:-1]] == ["sms"]
    assert {(item["step"], item["key"]) for item in result.lines[0]["failures"]} == {
        (2, "sent_from"),
        (2, "notifications"),
    }


def test_a_generic_agent_is_held_to_its_replies(run_turnline, copy_agent, tmp_path):
    (generic_directory := tmp_path / "plain").mkdir()
    (generic_directory / "agent.yaml").write_text(
        "name: Al\nbusiness: Acme\ncontact: a@b.example\ntime_zone: UTC\nruntime: generic\n"
    )
    (generic_directory / "brief.md").write_text("You answer for Acme.")
    agent_directory = copy_agent(
        "steps:\n  - say: HELP\n    expect:\n      reply: [a@b.example, pineapple]\n", generic_directory
    )

    assert [item["expected"] for item in run_turnline("eval", agent_directory, "--json").lines[0]["failures"]] == [
        'the words "pineapple"'
    ]


@pytest.mark.parametrize(
    ("model_output", "expected_keys"),
    [
        ({"playbook": "treatments", "why": "Asked.", "say": [{"text": "We do."}]}, ["max_model_calls", "max_cost"]),
        (ModelUnavailable("It is down."), ["model"]),
    ],
)
def test_a_models_cost_is_limited_and_its_absence_is_never_a_pass(copy_agent, model_output, expected_keys):
    limits = "max_model_calls: 0\n      max_cost: 0" if "max_cost" in expected_keys else "status: completed"
    agent_directory = copy_agent(f"steps:\n  - say: Do you see teenagers?\n    expect:\n      {limits}\n")
    compiled, model = compile_agent(agent_directory), ScriptedModel(lambda prompt: model_output, Price(1, 1, 1))

    run = run_case(compiled, read_cases(agent_directory, compiled)[0], "web", model)

    assert [item.difference.key for item in run.failures] == expected_keys


def test_the_manuals_evaluations_pass(run_turnline, copy_agent):
    manual = (Path(__file__).parents[2] / "docs/guides/testing.md").read_text("utf-8")
    complete_blocks = [block for block in re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL) if "steps:" in block]

    results = [run_turnline("eval", copy_agent(block), "--channel", "sms") for block in complete_blocks]

    assert [result.exit_code for result in results] == [0, 0], [result.output for result in results]


def test_each_evaluation_starts_with_fresh_globals_in_checks(run_turnline, copy_agent):
    agent_directory = copy_agent("""
        channels: [sms, web]
        steps:
          - say: hello
            expect:
              policies: before_first_message
    """)
    (agent_directory / "checks.py").write_text(
        dedent("""
            texts = []
            def before_first_message(text, facts):
                texts.append(text)
                return "It is the first." if len(texts) == 1 else None
        """),
        "utf-8",
    )

    assert [run_turnline("eval", agent_directory).exit_code for _ in range(2)] == [0, 0]
