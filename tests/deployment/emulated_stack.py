"""A deployment of two agents to ministack, with fake providers, a fake model and a CalDAV server."""

import json
import socket
import time
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import cached_property, partial
from http.server import BaseHTTPRequestHandler
from shutil import copytree
from subprocess import run
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import boto3
import pytest
import urllib3
from twilio.request_validator import RequestValidator

from deployment import emulator
from deployment.cognito import sign_in_invited_user
from deployment.grant_usage import GrantUsage
from support import commands
from support.calendars import CALDAV_PATH
from support.commands import TURNLINE
from support.mia import MIA, MONDAY
from support.radicale_server import RadicaleServer
from turnline.clock import Clock
from turnline.conversation.inputs import CLOCK_SKEW_SECONDS
from turnline.ids import generate_id
from turnline_infra.cli.target import open_deployed_stack
from turnline_infra.cloud.deployment import download_layer
from turnline_infra.environment import override_environment
from turnline_infra.local.loopback import LoopbackServer
from turnline_infra.local.stand_ins import FakeProviders

TWILIO = {"account_sid": "AC" + "1" * 32, "auth_token": "twilio-token-for-tests"}
MODEL_KEY = "model-key-for-tests"
CUSTOMER, OWNER, UK_NUMBER = "+12125550142", "+12125550143", "+447400123456"
OPERATOR = "desk@example.com"
CUSTOMER_NAME = "Priya Raman"
_OFFER_TEMPLATE = "---\nname: Offer\nwhatsapp: {name: offer, parameters: [time]}\n---\nWould you like {time} instead?"

# The first message incurs seven cold starts, possibly while the rest of CI is running.
wait_until = partial(commands.wait_until, timeout=120)


class FakeModelHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        form = {"playbook": "welcome", "why": "A question.", "say": [{"text": "I can book calls."}]}
        choice = {"finish_reason": "stop", "message": {"content": json.dumps(form)}}
        self.send_response(200 if self.headers["authorization"] == f"Bearer {MODEL_KEY}" else 401)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def log_message(self, *_):
        pass


def run_turnline(*arguments, input=None, expected_exit_code=0):
    result = commands.turnline(*arguments, typed=input)
    assert result.exit_code == expected_exit_code, result.output
    return result.output


def list_schedules():
    scheduler, schedules = boto3.client("scheduler"), []
    for item in scheduler.list_schedules(GroupName="turnline")["Schedules"]:
        with suppress(scheduler.exceptions.ResourceNotFoundException):  # It has fired since it was listed.
            schedules.append(scheduler.get_schedule(GroupName="turnline", Name=item["Name"]))
    return schedules


def list_timer_inputs():
    return [schedule["Target"]["Input"] for schedule in list_schedules()]


def build_invitation(key, name, number=UK_NUMBER):
    person = {"phone": number, "name": name, "consent": True}
    return {"agent": "mia", "key": key, "person": person, "channel": "sms", "template": "consult_invite"}


def get_future_time(hour):
    """Return `hour` o'clock on a Friday, on which only Sam works, from 7 to 13 days from now."""
    start = datetime.now(MONDAY.tzinfo).replace(hour=hour, minute=0, second=0, microsecond=0) + timedelta(days=7)
    return start + timedelta(days=(4 - start.weekday()) % 7)


class DeployedStackClient:
    def __init__(self, deployment, providers, caldav, grant_usage, agent_directories, deploy_output):
        self.deployment = deployment
        self.providers = providers
        self.caldav = caldav
        self.grant_usage = grant_usage
        self.agent_directories = agent_directories
        self.deploy_output = deploy_output
        self.url = deployment.settings.public_url

    def post_request(self, url, body, headers):
        try:
            with urlopen(Request(url, body.encode(), headers), timeout=30) as response:
                return response.status, response.read()
        except HTTPError as error:
            return error.code, error.read()

    def post_twilio_form(self, url, form, token=TWILIO["auth_token"]):
        url, form = url.partition("#")[0], form | {"AccountSid": TWILIO["account_sid"]}
        headers = {"X-Twilio-Signature": RequestValidator(token).compute_signature(url, form)}
        return self.post_request(url, urlencode(form), headers)[0]

    def post_sms(self, text, sender=CUSTOMER, **signing_options):
        form = {"MessageSid": f"SM{generate_id()}", "From": sender, "To": "+12125550199", "Body": text}
        return self.post_twilio_form(f"{self.url}/channels/twilio/mia", form, **signing_options)

    def get_messages_to(self, number):
        return [item for item in self.providers.received if item.to == number]

    def send_and_wait(self, text, sender=CUSTOMER):
        sent_count = len(self.get_messages_to(sender))
        assert self.post_sms(text, sender) == 200
        return wait_until(lambda: self.get_messages_to(sender)[sent_count:])[0].text

    def confirm_and_wait(self, sender=CUSTOMER):
        """Send a yes, after the interval in which a deployed stack takes it to precede the question."""
        time.sleep(CLOCK_SKEW_SECONDS + 1)
        return self.send_and_wait("YES", sender)

    def put_event(self, detail_type, detail):
        entry = {"EventBusName": "turnline", "Source": "crm", "DetailType": detail_type, "Detail": json.dumps(detail)}
        boto3.client("events").put_events(Entries=[entry])

    def wait_for_request(self, function, action):
        """Wait until `function` has made a request for the IAM `action`."""
        wait_until(lambda: any(each[:2] == (function, action) for each in self.grant_usage.list_requests()))

    def call_api(self, path, token, **body):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        status, response = self.post_request(self.url + path, json.dumps(body), headers)
        assert status in (200, 201, 202), response
        return json.loads(response)

    @cached_property
    def operator_token(self):
        return self.add_staff_member(OPERATOR, "operator")

    def add_staff_member(self, email, role):
        """Invite `email` with `role`, sign in, and return the access token."""
        run_turnline("user", "add", email, "--role", role)
        return sign_in_invited_user(self.deployment, email)

    def request_console(self, token, method, path, body=None):
        """Send a request through the HTTP API and its JWT authorizer."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return urllib3.request(method, self.url + path, json=body, headers=headers, retries=False, timeout=60)

    def open_anchor(self, app_key, account):
        """Open a conversation for `account`, and return a function that sends an intent in it."""

        def send_intent(**intent):
            handle = session["agents"][0]["agentHandle"]
            return self.call_api("/v1/conversation", session["token"], agentHandle=handle, intent=intent)

        scopes = ["conversation:read", "conversation:write"]
        session = self.call_api("/v1/sessions", app_key, account=account, scopes=scopes)
        return partial(send_intent, anchor=send_intent(type="open")["anchor"])

    def call_console(self, method, path, body=None):
        response = self.request_console(self.operator_token, method, path, body)
        assert 200 <= response.status < 300, response.data
        return json.loads(response.data or "null")


def _copy_mia(agent_directory, extra_settings, inserted_lines):
    """`inserted_lines` maps a line of agent.yaml to the line that is inserted after it."""
    copytree(MIA, agent_directory)
    text = (agent_directory / "agent.yaml").read_text()
    for line, following_line in {"policies:": "  quiet_hours: {sms: none}", **inserted_lines}.items():
        text = text.replace(f"{line}\n", f"{line}\n{following_line}\n")
    (agent_directory / "agent.yaml").write_text(f"{text}\nalerts: [desk@example.com]\n{extra_settings}")
    return agent_directory


@contextmanager
def deploy_to_emulator(work_directory, add_finalizer):
    providers, model = FakeProviders(Clock()), LoopbackServer(FakeModelHandler)
    caldav = RadicaleServer(work_directory, ["sam"])
    for server in (providers, model, caldav):
        server.start()
        add_finalizer(server.stop)
    caldav.reset()
    caldav.create_calendar(CALDAV_PATH, "Work")
    calendar = f"        calendar: {{caldav: '{caldav.url}{CALDAV_PATH}', username: sam, secret: calendar}}"
    model_settings = f"model: openai:small\nmodel_url: {model.url}/v1\nmodel_secret: model_key\n"
    agent_directories = [
        _copy_mia(work_directory / "mia", "", {"  scheduling:": "    waitlist: {whatsapp_template: waitlist_offer}"}),
        _copy_mia(work_directory / "ana", model_settings, {"- name: Sam": calendar}),
    ]
    (agent_directories[0] / "templates" / "waitlist_offer.md").write_text(_OFFER_TEMPLATE)
    # ministack has no /opt to unpack a layer into, and provider requests must go to the fakes.
    function_environment = {
        "TURNLINE_AGENTS_DIR": str(work_directory / "agents"),
        "TURNLINE_ENCODER_DIR": str(work_directory / "encoder"),
        "TURNLINE_STAND_IN_URL": providers.url,
    }
    original_getaddrinfo = socket.getaddrinfo

    def resolve_localhost(host, *arguments, **options):
        return original_getaddrinfo("127.0.0.1" if host.endswith("localhost") else host, *arguments, **options)

    with (
        emulator.run_emulator(work_directory, function_environment) as variables,
        override_environment(variables),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(socket, "getaddrinfo", resolve_localhost)
        patch.setattr(boto3, "DEFAULT_SESSION", None)
        result = run([TURNLINE, "deploy", "--emulator", *agent_directories], capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        with open_deployed_stack("turnline") as (runtime, deployment):
            decide = boto3.client("lambda").get_function_configuration(FunctionName=deployment.functions["decide"])
            for layer in decide["Layers"]:
                download_layer(runtime.aws, layer["Arn"], work_directory)
        grant_usage = GrantUsage(deployment.functions, work_directory / emulator.IAM_LOG_NAME)
        yield DeployedStackClient(deployment, providers, caldav, grant_usage, agent_directories, result.stdout)
