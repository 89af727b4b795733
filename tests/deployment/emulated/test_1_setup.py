"""The output of `turnline deploy`, and the set-up that follows it: secrets, users and their sign-in."""

import json

import boto3
import pytest

from deployment.emulated_stack import (
    MODEL_KEY,
    OPERATOR,
    TWILIO,
    run_turnline,
)

pytestmark = pytest.mark.deployment


def test_deploy_prints_the_addresses_and_what_to_do_next(cloud):
    assert f"{cloud.url}/console\n" in cloud.deploy_output
    assert f"{cloud.url}/channels/twilio/mia#rc=3&rp=all\n" in cloud.deploy_output
    assert "turnline secret set rbm --agent ana\n" in cloud.deploy_output
    assert "turnline secret set model_key\n" in cloud.deploy_output


def test_a_deploy_that_would_drop_an_agent_is_refused(cloud):
    assert "--drop ana" in run_turnline("deploy", "--emulator", cloud.agent_directories[0], expected_exit_code=1)


def test_health_says_what_is_left_to_do(cloud):
    findings = [json.loads(line) for line in run_turnline("health", "--json", expected_exit_code=1).splitlines()]

    problems = {item["check"]: item["problems"] for item in findings}
    assert [problems[check] for check in ("stack", "functions", "api", "dead letters")] == [[]] * 4
    assert "Not set. Run: turnline secret set twilio --agent mia" in problems["secrets"]
    assert "turnline user add" in problems["users"][0]


def test_a_bad_secret_is_refused_without_being_shown(cloud):
    invalid_secret = json.dumps(TWILIO | {"account_sid": "hunter2"})

    output = run_turnline(
        "secret", "set", "twilio", "--agent", "mia", "--file", "-", input=invalid_secret, expected_exit_code=1
    )

    assert "account_sid" in output
    assert "hunter2" not in output
    assert "It uses: twilio" in run_turnline("secret", "set", "twillio", expected_exit_code=1)


def test_secrets_are_asked_for_or_read_from_a_file(cloud, tmp_path):
    (tmp_path / "key").write_text(MODEL_KEY + "\r\n", "utf-16")
    run_turnline("secret", "set", "model_key", input="an old key\n")
    run_turnline("secret", "set", "model_key", "--file", tmp_path / "key")
    output = run_turnline("secret", "set", "twilio", "--agent", "mia", input="\n".join([*TWILIO.values(), "", "", ""]))
    run_turnline("secret", "set", "twilio", "--agent", "ana", "--file", "-", input=json.dumps(TWILIO))

    assert TWILIO["auth_token"] not in output
    stored = boto3.client("secretsmanager").get_secret_value(SecretId="turnline/turnline/integrations/model_key")
    assert stored["SecretString"] == MODEL_KEY


def test_a_user_has_one_role_until_removed(cloud):
    run_turnline("user", "add", "Desk@Example.com", "--role", "operator")
    run_turnline("user", "add", "temp@example.com", "--role", "operator")
    run_turnline("user", "add", "temp@example.com")
    assert run_turnline("user", "list") == "temp@example.com\tviewer\tinvited\ndesk@example.com\toperator\tinvited\n"

    run_turnline("user", "remove", "temp@example.com")
    assert run_turnline("user", "list") == "desk@example.com\toperator\tinvited\n"


def test_cognito_sign_in_gives_an_operator_access_and_the_authorizer_rejects_other_tokens(cloud):
    assert cloud.call_console("GET", "/v1/me") == {"name": OPERATOR, "role": "operator"}

    unsigned_token = cloud.operator_token.rpartition(".")[0] + "."
    assert [cloud.request_console(token, "GET", "/v1/me").status for token in (None, unsigned_token)] == [401, 401]


def test_a_cognito_viewer_can_read_and_cannot_write(cloud):
    token = cloud.add_staff_member("viewer@example.com", "viewer")

    assert cloud.request_console(token, "GET", "/v1/me").json() == {"name": "viewer@example.com", "role": "viewer"}
    assert cloud.request_console(token, "GET", "/v1/agents/mia/conversations").status == 200
    assert cloud.request_console(token, "PUT", "/v1/agents/mia/pause", {"paused": True}).status == 403
    assert not any(agent["paused"] for agent in cloud.call_console("GET", "/v1/agents")["items"])
