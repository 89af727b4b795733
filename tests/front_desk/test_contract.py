"""The diary contract suite, run on both backends and on mutants that each violate one rule."""

import io
import json
import re
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from support.commands import turnline
from support.dental import DENTAL, get_server_url, make_central_time, serve_calendar
from support.mia import MONDAY
from turnline.errors import IntegrationUnavailableError
from turnline_infra.compiler import compile_agent
from turnline_infra.diary import reference
from turnline_infra.diary.adapters import BuiltinCalendarAdapter, ExternalCalendarAdapter
from turnline_infra.diary.contract import RULES
from turnline_infra.diary.contract_runner import PHONES, check_diary
from turnline_infra.diary.staffed import reference_diary


@pytest.fixture(scope="module")
def agent():
    """The dental agent with a short `open_ahead`, so that each list of free times is short."""
    dental = compile_agent(DENTAL).agent
    scheduling = dental.capabilities.scheduling
    shorter = scheduling.model_copy(update={"open_ahead": scheduling.open_ahead / 7})
    return dental.model_copy(update={"capabilities": dental.capabilities.model_copy(update={"scheduling": shorter})})


@pytest.fixture
def run_contract(agent, open_stack):
    # In the afternoon, so that the last free time has earlier times on its day that overlap it.
    stack = open_stack(DENTAL, now=MONDAY + timedelta(hours=7))

    def run_against(handler):
        scheduling = agent.capabilities.scheduling
        stack.integration_stubs["diary"] = lambda request: handler(request.body)
        return list(
            check_diary(stack.clock, ExternalCalendarAdapter(stack.runtime, agent, scheduling, scheduling.diary), agent)
        )

    return run_against


def get_violated_rules(findings):
    return [finding.rule for finding in findings if finding.problem or finding.left]


def test_our_own_diary_keeps_the_contract(open_stack, agent):
    stack = open_stack(DENTAL)

    findings = list(
        check_diary(
            stack.runtime.clock, BuiltinCalendarAdapter(stack.runtime, agent, agent.capabilities.scheduling), agent
        )
    )

    assert (get_violated_rules(findings), len(findings)) == ([], len(RULES))


def test_the_command_passes_the_reference_diary_and_leaves_it_as_it_was(agent, edit_agent):
    diary = reference_diary(agent)
    existing_booking = {
        "id": "real",
        "start": make_central_time(4, 9).replace(year=2099).isoformat(),
        "minutes": 30,
        "representative": "Theo",
    }
    diary.bookings["real"], diary.owners["real"] = existing_booking, {"phone": PHONES[0]}
    with serve_calendar(diary) as server:
        agent_directory = edit_agent(
            DENTAL, {"agent.yaml": lambda text: text.replace("http://127.0.0.1:8790/", get_server_url(server))}
        )
        declined = turnline("diary", "check", str(agent_directory), typed="n\n")
        assert (declined.exit_code, "REAL bookings" in declined.output, diary.accepted) == (1, True, {})

        result = turnline("diary", "check", str(agent_directory), "--yes")

    assert (result.exit_code, result.output.count("\nok ")) == (0, len(RULES)), result.output
    assert diary.bookings == {"real": existing_booking}


@pytest.mark.parametrize(
    ("original", "mutation", "rule"),
    [
        ("self.working(query)", 'self.working(query | {"service": None})', "free times fit"),
        ('booking | {"id": uuid4().hex}', 'booking | {"id": uuid4().hex, "birth_date": None}', "kept as given"),
        ("self.owners[key].get(field) == person[field]", "True", "only for its person"),
        ('-query["minutes"] < offset < booking["minutes"]', "offset == 0", "overlaps"),
        ('return {"refused": "The time is not free."}', "pass", "taken time is refused"),
        ('return {"refused": "The time is not free."}', "pass", "two at once"),
        ('return {"refused": "The time is not free."}', "pass", "move to a taken time"),
        (") not in self.accepted:", "):", "repeated key"),
        ("return response\n", "pass\n", "not remembered"),
        ('if booking["id"] != query.get("moving")', "", "keeps the id"),
        ('self.bookings.pop(booking["id"])', "booking", "kept as given"),
        ('self.get_bookings(request["person"]).get', "self.bookings.get", "nobody changes"),
        ('parse_time(existing["start"]) != parse_time(request["was"])', "False", "since moved"),
    ],
)
def test_a_diary_that_breaks_a_rule_fails_it(run_contract, agent, original, mutation, rule):
    source, namespace = Path(reference.__file__).read_text(), {"__name__": "faulty"}
    assert source.count(original) == 1
    exec(source.replace(original, mutation), namespace)

    findings = run_contract(namespace["Diary"](reference_diary(agent).working).answer)

    assert any(rule in name for name in get_violated_rules(findings)), findings


def test_a_booking_whose_answer_was_lost_is_cleaned_up_too(run_contract, agent):
    diary = reference_diary(agent)

    def drop_book_response(request):
        response = diary.answer(request)
        if request["operation"] == "book":
            raise IntegrationUnavailableError("No answer.", may_have_acted=True)
        return response

    assert (run_contract(drop_book_response)[-1].problem, diary.bookings, len(diary.accepted)) == ("No answer.", {}, 2)


def test_a_diary_can_be_a_lambda_function(open_clinic):
    function_setting = "function: arn:aws:lambda:us-east-1:123456789012:function:diary"
    clinic = open_clinic({"agent.yaml": lambda text: text.replace("url: http://127.0.0.1:8790/", function_setting)})

    def invoke_diary(call, proceed):
        if call.operation != "invoke":
            return proceed()
        return {
            "Payload": io.BytesIO(json.dumps(clinic.wire.diary.answer(json.loads(call.request["Payload"]))).encode())
        }

    with clinic.stack.intercept(invoke_diary):
        clinic.reach_confirmation()
        reply_text = clinic.say("yes")

    assert (reply_text[:6], clinic.held, clinic.wire.requests) == ("Booked", ["Tue 10:00 Marisol"], [])


def test_the_manuals_request_is_what_a_turn_sends(clinic):
    manual = (Path(__file__).parents[2] / "docs/guides/external-calendars.md").read_text("utf-8")
    documented = json.loads(re.search(r"```json request\n(.*?)```", manual, re.DOTALL)[1])

    clinic.say("I need a cleaning at Lakeside", "Ana Ruiz", "Leo Ruiz", "7/31/2015", "Tuesday at 10am", "yes")

    sent = next(request for request in clinic.wire.requests if request["operation"] == "book")
    assert (set(sent), set(sent["person"]), sent["booking"]) == (
        set(documented),
        set(documented["person"]),
        documented["booking"],
    )
    keys = {key for request in clinic.wire.requests for key in request}
    assert [key for key in keys if f"`{key}`" not in manual] == []


def test_the_printed_reference_is_short_and_needs_only_the_standard_library(tmp_path):
    source = turnline("diary", "reference").output
    (tmp_path / "diary.py").write_text(source)
    event = {
        "operation": "free_times",
        "since": make_central_time(4, 9).isoformat(),
        "until": make_central_time(4, 9, 30).isoformat(),
        "minutes": 30,
    }
    call = f"import diary, json; print(json.dumps(diary.handler({event!r}, None)))"

    output = subprocess.run([sys.executable, "-S", "-c", call], cwd=tmp_path, capture_output=True, check=True).stdout

    assert len(source.splitlines()) < 100
    assert [time["start"][11:16] for time in json.loads(output)["times"]] == ["15:00", "15:30"]
