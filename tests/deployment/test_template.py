"""The CloudFormation template, with default options and with every option. These tests need no network."""

import json
import re
from dataclasses import replace
from pathlib import Path

import cfnlint
import pytest

from deployment.template import EmptyBundler, Template, ensure_list, flatten_value
from support.mia import MIA
from turnline.definition.agent import AgentFile
from turnline_infra.blueprint.functions import FUNCTIONS
from turnline_infra.cloud.assembly import synthesise_assembly
from turnline_infra.cloud.bundle import SERVICES
from turnline_infra.cloud.options import Options
from turnline_infra.compiler import compile_agent

DOCS = Path(__file__).parents[2] / "docs"
CRM = "arn:aws:lambda:us-east-1:123456789012:function:crm"
LINT_EXCEPTIONS = {"W3005": "CDK states dependencies that are already implied."}


@pytest.fixture(scope="module")
def mia():
    return compile_agent(MIA)


@pytest.fixture(scope="module")
def default_template(mia, tmp_path_factory):
    """The template with default options. Synthesis fails on any cdk-nag finding that has no suppression."""
    return Template(
        synthesise_assembly(tmp_path_factory.mktemp("plain"), "clinic", [mia], Options(), EmptyBundler(None))
    )


@pytest.fixture(scope="module")
def full_template(mia, tmp_path_factory):
    def build_variant(**settings):
        agent_file = AgentFile.model_validate(
            {"name": "A", "business": "B", "contact": "c", "time_zone": "UTC"} | settings
        )
        return replace(mia, agent=mia.agent.model_copy(update={name: getattr(agent_file, name) for name in settings}))

    locations = [
        {"name": "North", "address": "1 North St", "alerts": ["north@example.com", "(212) 555-0170"]},
        {"name": "South", "address": "2 South St", "alerts": ["south@example.com"]},
    ]
    pinned = {"model": "bedrock:eu.anthropic.claude-haiku-4-5-20251001-v1:0", "model_region": "eu-west-1"}
    integrations = {
        "crm": {"about": "Looks up.", "access": "read", "function": CRM},
        "orders": {"about": "Looks up.", "access": "read", "url": "https://example.com", "secret": "orders_key"},
    }
    scheduling = {"representatives": [{"name": "Dana", "calendar": {"google": "d@example.com", "secret": "google"}}]}
    agents = [
        build_variant(id="dental", locations=locations, alerts=["Boss@example.com"], **pinned),
        build_variant(
            id="shop",
            model="openai:gpt-6-luna",
            model_secret="openai",
            capabilities={"integrations": integrations, "scheduling": scheduling | {"waitlist": {}}},
        ),
    ]
    sizes = {"concurrency": 3000, "account_concurrency": 10}
    options = Options(own_key=True, mfa=False, keep_warm=False, public_url="https://a.example", **sizes)
    return Template(synthesise_assembly(tmp_path_factory.mktemp("full"), "group", agents, options, EmptyBundler(None)))


def test_cdk_nag_stops_a_finding_that_has_no_reason(mia, tmp_path, monkeypatch, default_template):
    monkeypatch.setattr("turnline_infra.cloud.api.suppress_nag_rule", lambda *_: None)

    with pytest.raises(RuntimeError, match="AwsSolutions-APIG4"):
        synthesise_assembly(tmp_path, "clinic", [mia], Options(), EmptyBundler(None))


@pytest.mark.parametrize("name", ["default_template", "full_template"])
def test_cfn_lint_finds_nothing_but_the_stated_exceptions(name, request):
    findings = [
        f"{match.rule.id} {match.message}"
        for match in cfnlint.lint(request.getfixturevalue(name).text, regions=["us-east-1"])
    ]

    assert [item for item in findings if not item.startswith((*LINT_EXCEPTIONS,))] == []


def test_tables_expire_items_and_survive_mistakes(default_template):
    tables = default_template.get_resources("DynamoDB::Table")

    assert tables.keys() == {"Main", "Turns"}
    for table in tables.values():
        assert table["TimeToLiveSpecification"] == {"AttributeName": "expires", "Enabled": True}
        assert table["PointInTimeRecoverySpecification"] == {"PointInTimeRecoveryEnabled": True}
        assert table["DeletionProtectionEnabled"]
        assert table["DeletionPolicy"] == table["UpdateReplacePolicy"] == "Retain"


def test_the_hash_key_is_generated_once_and_retained_with_the_tables(default_template):
    secret = default_template.get_resource("SecretsManager::Secret")

    # CloudFormation generates a new value whenever this property changes.
    assert secret["GenerateSecretString"] == {"ExcludePunctuation": True, "PasswordLength": 64}
    assert (secret["DeletionPolicy"], secret["UpdateReplacePolicy"]) == ("RetainExceptOnCreate", "Retain")
    assert "Name" not in secret


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_function_is_given_the_hash_keys_id_only_if_it_may_read_the_key(default_template, function):
    assert ("hash_key_secret" in FUNCTIONS[function].settings) == ("HashKey" in default_template.get_grants(function))


def test_every_asynchronous_hop_has_dead_letters_that_keep_for_14_days(default_template, full_template):
    queues = default_template.get_resources("SQS::Queue")
    (target,) = default_template.get_resources("Events::Rule")["OutreachRule"]["Targets"]
    functions = default_template.get_resources("Lambda::Function")

    assert {queue["MessageRetentionPeriod"] for queue in queues.values()} == {14 * 86400}
    for source in (
        flatten_value(item["EventSourceArn"])
        for item in default_template.get_resources("Lambda::EventSourceMapping").values()
    ):
        assert flatten_value(queues[source]["RedrivePolicy"]["deadLetterTargetArn"]) == f"{source}DeadLetters"
        assert queues[source]["VisibilityTimeout"] > functions["courierFunction"]["Timeout"]
    assert flatten_value(target["DeadLetterConfig"]["Arn"]) == "EventsDeadLetters"
    assert flatten_value(functions["outreachFunction"]["DeadLetterConfig"]["TargetArn"]) == "EventsDeadLetters"
    courier = functions["courierFunction"]["Environment"]["Variables"]
    assert flatten_value(courier["TURNLINE_TIMER_DEAD_LETTER_ARN"]) == "TimersDeadLetters"
    subscriptions = full_template.get_resources("SNS::Subscription").values()
    assert {flatten_value(item["RedrivePolicy"]["deadLetterTargetArn"]) for item in subscriptions} == {
        "AlertsDeadLetters"
    }


def test_logs_expire_and_the_state_machine_logs_no_data(default_template):
    groups, machine = (
        default_template.get_resources("Logs::LogGroup"),
        default_template.get_resource("StepFunctions::StateMachine"),
    )

    assert {group["RetentionInDays"] for group in groups.values()} == {30}
    assert all(
        flatten_value(item["LoggingConfig"]["LogGroup"]) in groups
        for item in default_template.get_resources("Lambda::Function").values()
    )
    assert (machine["StateMachineType"], machine["LoggingConfiguration"]["IncludeExecutionData"]) == ("EXPRESS", False)


def test_functions_run_python_3_13_on_x86_64_each_with_its_own_role(default_template):
    functions = default_template.get_resources("Lambda::Function").values()

    assert {(item["Runtime"], *item["Architectures"]) for item in functions} == {("python3.13", "x86_64")}
    assert len({flatten_value(item["Role"]) for item in functions}) == len(FUNCTIONS)
    assert not any("ManagedPolicyArns" in role for role in default_template.get_resources("IAM::Role").values())


def test_only_decide_has_the_encoder_layer(default_template):
    functions = default_template.get_resources("Lambda::Function")
    layers = default_template.get_resources("Lambda::LayerVersion")

    layer_names = {name: list(map(flatten_value, item["Layers"])) for name, item in functions.items()}
    assert layer_names.pop("decideFunction") == ["RuntimeLayer", "AgentsLayer", "EncoderLayer"]
    assert list(layer_names.values()) == [["RuntimeLayer", "AgentsLayer"]] * (len(FUNCTIONS) - 1)
    assert [item["CompatibleArchitectures"] for item in layers.values()] == [["x86_64"]] * 3


READ = {"GetItem", "BatchGetItem"}
WRITE = {"PutItem", "UpdateItem", "DeleteItem", "ConditionCheckItem"}
SEND = {"SendMessage"}
CONSUME = {"ReceiveMessage", "DeleteMessage", "ChangeMessageVisibility", "GetQueueAttributes"}
PROVIDER_SECRETS = {"secret:turnline/clinic/providers/*": {"GetSecretValue"}}
HASH_KEY = {"HashKey": {"GetSecretValue"}}
MODEL = {
    "inference-profile/global.anthropic.claude-haiku-5-5": {"InvokeModel"},
    "arn:Partition:bedrock:*::foundation-model/anthropic.claude-haiku-5-5": {"InvokeModel"},
}
GRANTS = {
    "webhook": {"Live": SEND, **PROVIDER_SECRETS},
    "ingest": {"Main": READ | {"Query"}, **HASH_KEY},
    "pre_policy": {},
    "decide": {"Main": READ, "Live": SEND, **MODEL},
    "render": {},
    "record": {"Main": READ | WRITE, "Turns": {"PutItem"}},
    "courier": {
        "Live": CONSUME | SEND,
        "Outreach": CONSUME | SEND,
        "Machine": {"StartSyncExecution"},
        "Main": READ | {"PutItem", "UpdateItem", "DeleteItem", "Query"},
        "Media": {"ListBucket"},
        "Media/*": {"PutObject", "DeleteObject"},
        "Media/uploads/*": {"GetObject"},
        "schedule/Timers/*": {"CreateSchedule", "DeleteSchedule"},
        "TimerRole": {"PassRole"},
        "Alerts": {"Publish"},
        "Bus": {"PutEvents"},
        **PROVIDER_SECRETS,
        **HASH_KEY,
    },
    "outreach": {
        "Main": READ | {"PutItem", "UpdateItem"},
        "Outreach": SEND,
        "Bus": {"PutEvents"},
        "EventsDeadLetters": SEND,
        **HASH_KEY,
    },
    "conversation": {"Main": READ | WRITE | {"Query"}, "Live": SEND, "Media/uploads/*": {"PutObject"}, **HASH_KEY},
    "console": {
        "Main": READ | WRITE | {"Query", "BatchWriteItem"},
        "Turns": READ | {"Query", "BatchWriteItem"},
        "Main/index/listing": {"Query"},
        "Turns/index/listing": {"Query"},
        "Live": SEND,
        "Outreach": SEND,
        "Media": {"ListBucket"},
        "Media/*": {"GetObject", "DeleteObject"},
        "Media/uploads/*": {"PutObject"},
        "schedule/Timers/*": {"DeleteSchedule"},
        **HASH_KEY,
        **MODEL,
    },
}


@pytest.mark.parametrize("function", FUNCTIONS)
def test_each_role_has_exactly_these_grants(default_template, function):
    assert default_template.get_grants(function) == GRANTS[function]


def test_the_media_bucket_is_private_encrypted_and_unversioned(default_template):
    bucket = default_template.get_resource("S3::Bucket")

    assert set(bucket["PublicAccessBlockConfiguration"].values()) == {True}
    assert bucket["BucketEncryption"]["ServerSideEncryptionConfiguration"]
    assert "VersioningConfiguration" not in bucket


def test_the_layer_describes_every_service_that_a_function_may_call(full_template):
    statements = [item for function in FUNCTIONS for item in full_template.get_statements(function.replace("_", ""))]
    granted = {action.partition(":")[0] for item in statements for action in ensure_list(item["Action"])}

    clients = {{"states": "stepfunctions", "bedrock": "bedrock-runtime"}.get(item, item) for item in granted}
    assert clients - set(SERVICES) == {"iam", "kms", "logs"}  # AWS itself uses these, on a function's behalf.


def test_the_state_machine_may_invoke_only_the_stages(default_template):
    (invoke_statement,) = [
        item for item in default_template.get_statements("Machine") if "lambda" in str(item["Action"])
    ]

    stages = {flatten_value(item).removesuffix("Function") for item in invoke_statement["Resource"]}
    assert stages == {"ingest", "prepolicy", "decide", "render", "record"}


def test_decide_reaches_the_owners_systems_and_other_functions_only_what_they_use(full_template):
    def get_external_grants(function):
        return {
            name.rpartition("/")[2] for name in full_template.get_grants(function) if "secret:" in name or name == CRM
        }

    assert get_external_grants("decide") == {CRM, "orders_key-??????", "openai-??????", "google-??????"}
    assert get_external_grants("console") == {"openai-??????", "google-??????"}
    assert get_external_grants("courier") == {"*", "google-??????"}  # The wildcard is for the providers' secrets.


def test_decide_may_query_only_the_waitlist_and_the_booking_list(full_template):
    statements = [each for each in full_template.get_statements("decide") if "dynamodb:Query" in each["Action"]]

    prefixes = [each["Condition"]["ForAllValues:StringLike"]["dynamodb:LeadingKeys"] for each in statements]
    assert sorted(prefixes) == [["WAITLIST#*"], ["bookings#*"]]


def test_a_pinned_model_is_allowed_only_through_its_regions_profile(full_template):
    direct, routed = [
        item for item in full_template.get_statements("decide") if item["Action"] == "bedrock:InvokeModel"
    ]

    profile = "arn:Partition:bedrock:eu-west-1:AccountId:inference-profile/eu.anthropic.claude-haiku-4-5-20251001-v1:0"
    assert flatten_value(direct["Resource"]) == profile
    assert flatten_value(routed["Condition"]["StringEquals"]["bedrock:InferenceProfileArn"]) == profile


def test_every_route_needs_a_staff_token_or_does_its_own_authentication(default_template, stack):
    routes = {item["RouteKey"]: item for item in default_template.get_resources("ApiGatewayV2::Route").values()}
    staff = {key for key, route in routes.items() if route["AuthorizationType"] == "JWT"}
    static = {"GET /", "GET /console", "GET /console/{proxy+}", "GET /chat/{proxy+}"}
    guarded = [key for key in routes.keys() - staff - static if not key.startswith("OPTIONS")]

    assert {"ANY /v1/agents/{proxy+}", "GET /v1/agents", "GET /v1/me"} <= staff
    assert all(routes[key]["AuthorizationScopes"] == ["openid"] for key in staff)
    for method, path in map(str.split, guarded):
        for provider in ("twilio", "rbm", "whatsapp"):
            request_path = path.format_map(
                {"provider": provider, "agent": "mia", "proxy+": "status/1", "file": "guess.ics"}
            )
            body = json.dumps({"agent": "mia", "account": "a", "scopes": []})
            assert 400 <= stack.http(method, request_path, {"content-type": "application/json"}, body).status < 500, (
                request_path
            )


def test_every_route_is_throttled_and_the_access_log_has_no_path(default_template, full_template):
    stage = default_template.get_resource("ApiGatewayV2::Stage")

    assert stage["DefaultRouteSettings"] == {"ThrottlingRateLimit": 50, "ThrottlingBurstLimit": 100}
    for template, rate in ((default_template, 2500), (full_template, 6000)):
        webhooks = template.get_resource("ApiGatewayV2::Stage")["RouteSettings"]["POST /channels/{provider}/{agent}"]
        assert webhooks["ThrottlingRateLimit"] == rate
    assert not re.search("path|sourceIp", stage["AccessLogSettings"]["Format"])


def test_staff_are_invited_and_sign_in_with_a_second_factor(default_template, full_template):
    pool, client = (
        default_template.get_resource("Cognito::UserPool"),
        default_template.get_resource("Cognito::UserPoolClient"),
    )

    assert pool["AdminCreateUserConfig"]["AllowAdminCreateUserOnly"]
    assert (pool["MfaConfiguration"], pool["EnabledMfas"]) == ("ON", ["SOFTWARE_TOKEN_MFA"])
    assert (client["AllowedOAuthFlows"], client["GenerateSecret"]) == (["code"], False)
    assert full_template.get_resource("Cognito::UserPool")["MfaConfiguration"] == "OPTIONAL"
    assert "https://a.example/console" in full_template.get_resource("Cognito::UserPoolClient")["CallbackURLs"]


def test_alerts_go_by_email_or_sms_to_each_locations_staff(full_template):
    subscriptions = full_template.get_resources("SNS::Subscription").values()
    alerts = {
        (s["Protocol"], s["Endpoint"]): s["FilterPolicy"]
        for s in subscriptions
        if flatten_value(s["TopicArn"]) == "Alerts"
    }

    agent_filter = {"needs_human": ["true"], "agent": ["dental"]}
    assert alerts == {
        ("email", "boss@example.com"): agent_filter,
        ("email", "north@example.com"): agent_filter | {"location": ["North"]},
        ("sms", "+12125550170"): agent_filter | {"location": ["North"]},
        ("email", "south@example.com"): agent_filter | {"location": ["South"]},
    }
    assert [item["Endpoint"] for item in subscriptions if flatten_value(item["TopicArn"]) == "Alarms"] == [
        "boss@example.com"
    ]


def test_the_owners_key_encrypts_tables_queues_and_bus_for_the_roles_that_use_them(default_template, full_template):
    key = full_template.get_resource("KMS::Key")

    assert (key["EnableKeyRotation"], key["DeletionPolicy"]) == (True, "Retain")
    assert {
        flatten_value(item["SSESpecification"]["KMSMasterKeyId"])
        for item in full_template.get_resources("DynamoDB::Table").values()
    } == {"Key"}
    queues = dict(full_template.get_resources("SQS::Queue"))
    assert queues.pop("AlertsDeadLetters")["SqsManagedSseEnabled"]  # Alerts contain no customer data.
    assert {flatten_value(item["KmsMasterKeyId"]) for item in queues.values()} == {"Key"}
    assert flatten_value(full_template.get_resource("Events::EventBus")["KmsKeyIdentifier"]) == "Key"
    assert [name for name in FUNCTIONS if "Key" not in full_template.get_grants(name)] == ["pre_policy", "render"]
    assert "kms:GenerateDataKey" in str(full_template.get_statements("Timer"))
    assert not default_template.get_resources("KMS::Key")


def test_every_function_that_a_customer_waits_for_is_kept_warm(default_template, full_template):
    def get_pinged_functions(template):
        rules = [rule for rule in template.get_resources("Events::Rule").values() if "ScheduleExpression" in rule]
        return {flatten_value(target["Arn"]).removesuffix("Function") for rule in rules for target in rule["Targets"]}

    assert get_pinged_functions(default_template) == {
        "webhook",
        "conversation",
        "courier",
        "ingest",
        "prepolicy",
        "decide",
        "render",
        "record",
    }
    assert get_pinged_functions(full_template) == set()


def test_couriers_take_under_half_of_the_concurrency(default_template, full_template):
    for template, concurrency in ((default_template, 1000), (full_template, 10)):
        mappings = template.get_resources("Lambda::EventSourceMapping").values()
        assert sum(item["ScalingConfig"]["MaximumConcurrency"] for item in mappings) < concurrency / 2


def test_every_alarm_has_an_action_and_an_entry_on_the_operations_page(default_template):
    alarms = {
        item["AlarmName"].removeprefix("clinic/"): item
        for item in default_template.get_resources("CloudWatch::Alarm").values()
    }
    page = (DOCS / "guides/operations.md").read_text()

    assert {"dead-letters-live", "queue-age-live", "failed-turns", "model-fallbacks", "failed-sends"} <= alarms.keys()
    assert {flatten_value(*item["AlarmActions"]) for item in alarms.values()} == {"Alarms"}
    assert [name for name in alarms if f"`{name}`" not in page] == []


def test_two_stacks_share_no_name(default_template, full_template):
    def get_physical_names(template):
        kinds = {"Logs::LogGroup": "LogGroupName", "CloudWatch::Alarm": "AlarmName", "Events::EventBus": "Name"}
        kinds |= {"Scheduler::ScheduleGroup": "Name", "DynamoDB::Table": "TableName", "SQS::Queue": "QueueName"}
        kinds |= {"Lambda::Function": "FunctionName", "IAM::Role": "RoleName"}
        return {
            item[field]
            for kind, field in kinds.items()
            for item in template.get_resources(kind).values()
            if field in item
        }

    assert get_physical_names(default_template)
    assert not get_physical_names(default_template) & get_physical_names(full_template)


def test_the_documented_construct_builds_the_same_stack_in_an_owners_app(default_template, tmp_path, monkeypatch):
    (example,) = re.findall(r"```python\n(.*?)```", (DOCS / "guides/deploying.md").read_text(), re.DOTALL)
    monkeypatch.setattr("turnline_infra.cloud.construct.create_lambda_bundler", lambda: EmptyBundler(None))

    exec(example.replace('"my-agent"', repr(str(MIA))).replace("App()", f"App(outdir={str(tmp_path)!r})"), {})

    custom_template = Template(tmp_path / "clinic.template.json")
    assert {function: custom_template.get_grants(function) for function in FUNCTIONS} == GRANTS
    assert custom_template.get_resources("ApiGatewayV2::Route") == default_template.get_resources("ApiGatewayV2::Route")
    assert custom_template.get_resource("SNS::Subscription")["Endpoint"] == "you@example.com"
