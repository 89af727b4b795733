"""Authentication and authorization of applications, sessions, agent handles and visitors."""

import json
from datetime import timedelta

import pytest

from support.api_clients import READ, SITE, WRITE, Surface, account, make_web_settings, ok, post_json, visit
from support.commands import turnline
from support.mia import MIA
from support.storage import dump_requests
from turnline.conversation_api.intents import Intent
from turnline_infra import applications

INTENTS = {
    "open": ({}, WRITE),
    "send": ({"requestId": "new", "text": "hello"}, WRITE),
    "status": ({"requestId": "new"}, WRITE),
    "snapshot": ({}, READ),
    "events": ({"after": 0}, READ),
    "interrupt": ({}, WRITE),
    "attachAvatar": ({"instance": "one", "model": "https://example.com/mia.png", "kind": "2d"}, WRITE),
    "detachAvatar": ({"instance": "one"}, WRITE),
}


def make_call_recorder(calls):
    def record_call(call, proceed):
        calls.append(call)
        return proceed()

    return record_call


def test_every_intent_refuses_every_wrong_credential_and_changes_nothing(open_stack, edit_agent):
    assert set(INTENTS) == {intent_type.model_fields["type"].annotation.__args__[0] for intent_type in Intent.__args__}
    agent_directory = edit_agent(MIA, {})
    stack = open_stack(agent_directory)
    keys = {
        name: applications.register_application(stack.runtime, name, [READ, WRITE], ["mia"])
        for name in ("shop", "revoked", "dropped")
    }
    expired = account(stack, key=keys["shop"])
    stack.clock.advance(timedelta(minutes=16))
    ada, other_session, revoked, disallowed, unauthenticated = (
        account(stack, key=keys[name]) for name in ("shop", "shop", "revoked", "dropped", "shop")
    )
    turn = ada.open().send("hello")["turn"]
    bob = account(stack, "bob", key=keys["shop"]).open()
    applications.revoke_application(stack.runtime, "revoked")
    (agent_directory / "agent.yaml").write_text(
        make_web_settings({"applications": ["shop"]})["agent.yaml"]((MIA / "agent.yaml").read_text())
    )
    stack.reload()
    other_session.handle, unauthenticated.token = ada.handle, None
    with_key = Surface(stack, ada.granted | {"token": keys["shop"]})
    statuses, expected, calls = {}, {}, []

    for intent, (fields, scope) in INTENTS.items():
        fields = {"turn": turn} if intent == "interrupt" else fields
        # The read scope can open an existing conversation, so `open` uses an account that has none.
        name = "cy" if intent == "open" else "ada"
        missing_scope = account(stack, name, key=keys["shop"], scopes=list({READ, WRITE} - {scope}))
        invalid_credentials = {
            "none": (unauthenticated, 401),
            "an application's key": (with_key, 401),
            "expired": (expired, 401),
            "revoked": (revoked, 401),
            "another session's handle": (other_session, 403),
            "a missing scope": (missing_scope, 403),
            "a disallowed agent": (disallowed, 403),
        } | ({} if intent == "open" else {"another account's anchor": (bob, 404)})
        for credential, (surface, status) in invalid_credentials.items():
            surface.anchor = ada.anchor
            with stack.intercept(make_call_recorder(calls)):
                statuses[intent, credential] = surface.call(intent, drain=False, **fields).status
            expected[intent, credential] = status
        assert ada.call(intent, **fields).status == 200

    assert statuses == expected
    assert {call.operation for call in calls} == {"conversation", "get_item", "batch_get_item"}


def test_an_unknown_anchor_and_someone_elses_get_the_same_answer_from_the_same_reads(stack):
    ada, bob = account(stack).open(), account(stack, "bob").open()
    responses = []
    for anchor in (ada.anchor, "0" * 32):
        with stack.intercept(make_call_recorder(calls := [])):
            responses.append((bob.call("snapshot", anchor=anchor), [c for c in calls if c.service == "dynamodb"]))

    assert responses[0] == responses[1]
    assert responses[0][0].status == 404


def test_a_handle_and_an_anchor_belong_to_one_agent(open_stack, edit_agent):
    stack = open_stack([MIA, edit_agent(MIA, {"agent.yaml": lambda text: "id: noor\n" + text})])
    mia, noor = account(stack).open(), account(stack, agent="noor").open()
    only_mia = account(stack, key=applications.register_application(stack.runtime, "shop", [READ, WRITE], ["mia"]))

    assert noor.anchor != mia.anchor
    assert noor.call("snapshot", anchor=mia.anchor).status == 404
    assert [item["agent"] for item in only_mia.granted["agents"]] == ["mia"]


def test_a_session_gets_no_more_than_its_application_has(stack):
    key = applications.register_application(stack.runtime, "viewer", [READ], ["mia"])

    assert post_json(stack, "/v1/sessions", key, {"account": "ada", "scopes": [READ, WRITE]}).status == 403
    assert post_json(stack, "/v1/sessions", stack.app_key, {"account": "ada", "scopes": ["account:link"]}).status == 400
    assert ok(post_json(stack, "/v1/sessions", key, {"account": "ada"}))["scopes"] == [READ]


def test_only_a_live_key_starts_a_session(stack):
    old = applications.register_application(stack.runtime, "shop", [READ, WRITE], ["mia"])
    session = account(stack, key=old).open()
    applications.revoke_application(stack.runtime, "shop")
    new = applications.register_application(stack.runtime, "shop", [READ, WRITE], ["mia"])

    for key in (None, "nonsense", "..", "a." + "é" * 5000 + ".b", old, new[:-1], account(stack, key=new).token):
        assert post_json(stack, "/v1/sessions", key, {"account": "ada"}).status == 401
    assert session.call("snapshot").status == 401
    assert account(stack, key=new).open().anchor == session.anchor


def test_no_secret_is_stored(open_stack, edit_agent):
    stack = open_stack(edit_agent(MIA, make_web_settings({"origins": SITE})))
    with stack.intercept(make_call_recorder(calls := [])):
        key = applications.register_application(stack.runtime, "shop", [READ, WRITE], ["mia"])
        token, visitor = account(stack, "ada@example.com", key=key).open().token, ok(visit(stack))
    stored = dump_requests([call.request for call in calls if call.service in ("dynamodb", "sqs")])

    assert "shop" in stored
    for secret in (key, token, visitor["token"], visitor["visitor"]):
        assert secret.rpartition(".")[2] not in stored
    assert "ada@example.com" not in stored


def test_there_are_no_visitors_unless_the_owner_lists_a_site(stack):
    assert visit(stack).status == 403
    assert visit(stack, origin=None).status == 403


@pytest.fixture
def public_stack(open_stack, edit_agent):
    settings = {"origins": ["HTTPS://www.JuniperSkin.example:443/"], "visitors_per_hour": 3, "messages_per_minute": 2}
    agent_directory = edit_agent(MIA, make_web_settings(settings))
    return open_stack(agent_directory), agent_directory


def test_visitors_come_only_from_listed_sites_and_go_when_theirs_is_unlisted(public_stack):
    stack, agent_directory = public_stack
    visitor = Surface(stack, ok(visit(stack))).open()
    for origin in (None, "null", SITE + ".example", SITE.replace("https", "http"), SITE + ":8443"):
        assert visit(stack, origin=origin).status == 403

    (agent_directory / "agent.yaml").write_text((MIA / "agent.yaml").read_text())
    stack.reload()

    assert visitor.call("snapshot").status == 403


def test_a_visitor_resumes_by_our_secret_and_can_name_nobody(public_stack):
    stack, _ = public_stack
    ada, first = account(stack).open(), ok(visit(stack))
    anchor = Surface(stack, first).open().anchor

    assert Surface(stack, ok(visit(stack, first["visitor"]))).open().anchor == anchor
    assert visit(stack, account="ada").status == 400
    named_grant = ok(visit(stack, "ada"))
    assert named_grant["visitor"] != "ada"
    assert Surface(stack, named_grant).open().anchor not in (anchor, ada.anchor)
    assert account(stack, first["visitor"]).open().anchor != anchor


def test_visitors_are_rate_limited_until_the_window_ends(public_stack):
    stack, _ = public_stack
    first, *_ = (ok(visit(stack)) for _ in range(3))
    visitor = Surface(stack, first).open()
    rate_limited = visit(stack)
    sends = [visitor.call("send", requestId=str(number), text="hello").status for number in range(3)]

    assert (rate_limited.status, sends) == (429, [200, 200, 429])
    assert visitor.ask("send", requestId="1", text="hello")["status"] == "completed"
    assert visit(stack, first["visitor"]).status == 200
    assert len(visitor.turns()) == 3
    stack.clock.advance(timedelta(seconds=int(rate_limited.headers["retry-after"])))
    assert visit(stack).status == 200
    assert Surface(stack, ok(visit(stack, first["visitor"]))).open().send("hello")


def test_a_visitor_cannot_set_the_avatar(public_stack):
    stack, _ = public_stack
    assert Surface(stack, ok(visit(stack))).open().call("attachAvatar", **INTENTS["attachAvatar"][0]).status == 403


def test_a_browser_may_call_the_chats_routes_and_not_those_that_take_a_key(stack):
    def get_allowed_origin(path):
        return stack.http("OPTIONS", path, {"origin": SITE}).headers.get("access-control-allow-origin")

    assert [get_allowed_origin(f"/v1/{name}") for name in ("visitors", "conversation", "sessions", "links")] == [
        "*",
        "*",
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("settings", "expected_error"),
    [
        ({"origins": "*"}, "no path and no *"),
        ({"origins": "https://example.com/contact"}, "no path"),
        ({"origins": "http://example.com"}, "not encrypted"),
        ({"colour": "red;}"}, "not a colour"),
        ({"labels": {"open": "Hi {nmae}"}}, "{nmae}"),
    ],
)
def test_a_mistake_in_the_web_settings_is_named(edit_agent, settings, expected_error):
    result = turnline("check", str(edit_agent(MIA, make_web_settings(settings))))

    assert result.exit_code == 1
    assert expected_error in " ".join(result.output.split())


def test_an_owner_adds_lists_and_revokes_applications(open_stack, tmp_path):
    def run_apps_command(*arguments):
        return turnline("apps", *arguments, "--state", str(tmp_path))

    keys = {name: run_apps_command("add", name).stdout.strip() for name in ("shop", "kiosk")}
    assert run_apps_command("revoke", "kiosk").exit_code == 0
    list_output = run_apps_command("list", "--json").stdout

    assert [(item["name"], bool(item["revoked"])) for item in map(json.loads, list_output.splitlines())] == [
        ("kiosk", True),
        ("shop", False),
    ]
    assert "key" not in list_output
    for arguments, expected_error in {
        ("add", "shop"): "already an application",
        ("add", "My Shop"): "cannot be a name",
        ("add", "new", "--scope", "admin"): 'no scope "admin"',
        ("add", "new", "--agent", "max"): 'no agent "max"',
        ("revoke", "shpo"): 'no application "shpo"',
    }.items():
        result = run_apps_command(*arguments)
        assert (result.exit_code, expected_error in result.stderr) == (1, True)
    stack = open_stack(state=tmp_path)
    assert [post_json(stack, "/v1/sessions", key, {"account": "ada"}).status for key in keys.values()] == [200, 401]
