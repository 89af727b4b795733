"""The behaviour of the deployment commands that needs no AWS account."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from botocore.exceptions import EndpointConnectionError

from support.commands import turnline
from support.mia import MIA, MONDAY
from support.providers import NUMBER, Phone, report_post
from support.runtimes import record_warnings
from turnline.aws.clients import AwsClients
from turnline.bootstrap import build_runtime
from turnline.deciders.models.scripted import ScriptedModel
from turnline.definition.capabilities import Location
from turnline.errors import Transient
from turnline.model_protocol import ModelUnavailable, Prompt
from turnline.providers.routes import resolve_route
from turnline.settings import Settings
from turnline_infra.cloud.bundle import ENCODER_REQUIREMENTS, RUNTIME_REQUIREMENTS, validate_and_sort_agents
from turnline_infra.cloud.external_resources import check_reachable, resolve_model_access
from turnline_infra.cloud.options import DeploymentError
from turnline_infra.cloud.subscriptions import build_alert_filters
from turnline_infra.cloud.trials import try_channel, try_model
from turnline_infra.compiler import compile_agent
from turnline_infra.local.chat import Chat
from turnline_infra.local.stack import LocalStack


@pytest.fixture(scope="module")
def mia():
    return compile_agent(MIA)


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        (["synth", "--stack", "my stack"], "cannot name a stack"),
        (["synth", "--alarms", "nobody"], "--alarms takes an email address"),
        (["synth", "--public-url", "https://example.com/chat"], "--public-url takes https://"),
        (["synth", "--concurrency", "3"], "--concurrency takes a number from 10 up"),
        (["synth", "no-such-folder"], "There is no such folder"),
        (["deploy", "no-such-folder"], "There is no such folder"),
        (["deploy", "--stack", "default"], "cannot name a stack"),
        (["redrive"], "Give --stack NAME"),
        (["redrive", "--stack", "a", "--state", "b"], "not both"),
        (["user", "add", "nobody"], "not an email address"),
        (["trial", "--channel", "sms"], "--channel needs --to"),
    ],
)
def test_a_mistake_is_named_before_anything_is_touched(arguments, expected_error):
    result = turnline(*arguments)

    assert result.exit_code
    assert expected_error in result.output


@pytest.mark.parametrize(
    ("unset", "expected_error"),
    [(["AWS_REGION", "AWS_DEFAULT_REGION"], "Set AWS_REGION"), (["AWS_ACCESS_KEY_ID"], "no AWS credentials")],
)
def test_a_missing_region_or_login_is_said_plainly(monkeypatch, unset, expected_error):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1")
    for name in unset:
        monkeypatch.delenv(name)

    assert expected_error in turnline("health").output


def test_two_agents_with_one_id_are_refused(mia):
    with pytest.raises(DeploymentError, match='the id "mia"'):
        validate_and_sort_agents([mia, mia])


@pytest.mark.parametrize(
    ("settings", "expected_error"),
    [
        ({"model_region": "us-west-2"}, "may run anywhere in the world.*bedrock:us.anthropic"),
        ({"model": "openai:gpt-6-luna"}, "model_secret"),
        ({"model": "openai:small", "model_url": "http://127.0.0.1:8089/v1"}, "is on this machine"),
    ],
)
def test_a_model_that_could_not_work_as_asked_is_refused(mia, settings, expected_error):
    agent = mia.agent.model_copy(update=settings)

    with pytest.raises(DeploymentError, match=expected_error):
        resolve_model_access(agent, partition="aws", region="us-east-1", account="1")
        check_reachable([agent])


def test_a_pinned_model_is_called_in_its_region_and_not_the_stacks(mia, monkeypatch):
    requested_urls = []

    def record_request(_, request):
        requested_urls.append(request.url)
        raise EndpointConnectionError(endpoint_url=request.url)

    monkeypatch.setattr("botocore.httpsession.URLLib3Session.send", record_request)
    runtime = build_runtime(Settings(), AwsClients())
    agent = mia.agent.model_copy(update={"model": "bedrock:eu.amazon.nova-lite-v1:0", "model_region": "eu-west-1"})

    with pytest.raises(ModelUnavailable):
        runtime.models.get_model(agent).complete(Prompt("Be brief.", "hi", None), timeout=30)

    assert [urlsplit(url).hostname for url in requested_urls] == ["bedrock-runtime.eu-west-1.amazonaws.com"]


def test_an_alert_without_a_location_goes_to_every_location(mia):
    locations = [Location(name="North", address="1", alerts=["n@example.com"]), Location(name="South", address="2")]
    agents = [mia.agent.model_copy(update={"id": "a", "locations": locations})]
    agents.append(mia.agent.model_copy(update={"id": "b", "alerts": ["N@example.com"]}))

    alternatives = [{"agent": ["a"], "location": ["North", "South", "none"]}, {"agent": ["b"]}]
    assert build_alert_filters(agents) == {"n@example.com": {"needs_human": ["true"], "$or": alternatives}}


@pytest.mark.parametrize("requirements", [RUNTIME_REQUIREMENTS, ENCODER_REQUIREMENTS], ids=["runtime", "encoder"])
def test_a_layer_is_pinned_to_the_versions_that_are_tested(requirements):
    dev_requirements = (Path(__file__).parents[2] / "requirements" / "dev.txt").read_text()

    assert set(requirements.read_text().splitlines()) <= {
        *dev_requirements.splitlines(),
        *re.findall(r"^\S+", dev_requirements, re.MULTILINE),
    }


def test_redrive_processes_a_dead_letter(tmp_path):
    def raise_outage(call, proceed):
        if call.operation == "courier":
            raise Transient("down")
        return proceed()

    with LocalStack(MIA, now=MONDAY, state=tmp_path) as stack, stack.intercept(raise_outage):
        assert Phone(stack, "twilio").say("hello") == []

    assert turnline("redrive", "--state", tmp_path).output == "live: 1 sent again\n"
    assert turnline("redrive", "--state", tmp_path).output == "There are no dead letters.\n"
    with LocalStack(MIA, state=tmp_path) as stack:
        assert [record.input.text for record in Chat(stack).records()] == ["hello"]


def test_a_message_that_is_returned_to_the_queue_is_logged_under_its_turns_id(stack):
    logged = record_warnings(stack, "turn")

    def raise_outage(call, proceed):
        if call.operation == "start_sync_execution" and not logged:
            raise Transient("down")
        return proceed()

    with stack.intercept(raise_outage):
        Phone(stack, "twilio").say("hello")

    assert logged == [record.id for record in Chat(stack).records()] != []


@pytest.mark.parametrize(
    ("model_output", "passed", "detail"),
    [
        ({"playbook": "welcome", "say": [{"text": "I book calls."}]}, True, '"I book calls."'),
        (ModelUnavailable("Bedrock throttled the call."), False, "Bedrock throttled the call."),
    ],
)
def test_a_trial_passes_only_if_the_model_itself_answered(open_stack, model_output, passed, detail):
    stack = open_stack(model=ScriptedModel([model_output]))

    outcome = try_model(stack.runtime, stack.agents["mia"], lambda is_done: stack.drain())

    assert outcome.passed is passed
    assert detail in outcome.detail
    assert stack.providers.sent == []


@pytest.mark.parametrize(
    ("channel", "report", "passed", "detail"),
    [
        ("sms", "delivered", True, "reported it delivered"),
        ("sms", "sent", False, "has not reported it delivered"),
        ("sms", "undelivered", False, "30034"),
        ("rcs", "DELIVERED", True, "reported it delivered"),
        ("rcs", "TTL_EXPIRATION_REVOKED", False, "An SMS went in its place"),
        ("whatsapp", "read", True, "reported it delivered"),
    ],
)
def test_a_trial_passes_only_if_the_provider_reports_delivery(stack, channel, report, passed, detail):
    def deliver_report(is_done):
        stack.drain()
        report_post(stack, stack.providers.received[0], report, 30034 if report == "undelivered" else "").to(stack)

    outcome = try_channel(
        stack.runtime, stack.agents["mia"], resolve_route(stack.agents["mia"], channel, NUMBER), deliver_report
    )

    assert outcome.passed is passed
    assert detail in outcome.detail
