"""docs/reference/apis.md names every HTTP route, intent, event field and turn record field."""

import re
from typing import get_args

import pytest
from pydantic import BaseModel

from support.pages import DOCS
from turnline.console.api import app
from turnline.conversation.trace import TurnRecord
from turnline.conversation_api.errors import ApiError
from turnline.conversation_api.intents import Intent
from turnline.outreach.event_details import AppointmentDetail, OutreachDetail
from turnline_infra.blueprint.routes import ROUTES

REFERENCE = (DOCS / "reference/apis.md").read_text("utf-8")
AGENT_PATH = "/v1/agents/{agent}"


def extract_section(heading):
    """Return the text between `heading` and the next heading of the same or a higher level."""
    match = re.search(rf"^(#+) {heading}\n", REFERENCE, re.MULTILINE)
    return re.split(rf"(?m)^#{{1,{len(match[1])}}} ", REFERENCE[match.end() :])[0]


def extract_code_spans(text):
    return set(re.findall(r"`([^`\n]+)`", text))


def extract_table_routes(text):
    return set(re.findall(r"^\| `([A-Z]+ /\S*)` \|", text, re.MULTILINE))


def list_field_paths(model):
    """Return the field names of `model`, with those of a nested model as `parent.child`."""
    paths = []
    for name, field in model.model_fields.items():
        is_nested = isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel)
        paths += [f"{name}.{child}" for child in list_field_paths(field.annotation)] if is_nested else [name]
    return paths


def test_the_reference_lists_every_gateway_route():
    def remove_parameter_names(route):
        return re.sub(r"\{[^}]+\}", "{}", route)

    # OPTIONS is the CORS preflight, and ANY is the console API, which the next test expands.
    expected_routes = {remove_parameter_names(route.key) for route in ROUTES if route.method not in ("OPTIONS", "ANY")}

    assert expected_routes - set(map(remove_parameter_names, extract_table_routes(REFERENCE))) == set()


def test_the_reference_lists_exactly_the_console_routes_with_their_query_parameters():
    section = extract_section("Console API")
    expected_routes, query_parameters = {"GET /v1/openapi.json"}, set()
    for path, operations in app.get_openapi_schema().model_dump(by_alias=True, exclude_none=True)["paths"].items():
        for method, operation in operations.items():
            expected_routes.add(f"{method.upper()} {path.removeprefix(AGENT_PATH) or path}")
            query_parameters |= {
                each["name"] for each in operation.get("parameters", ()) if each["in"].value == "query"
            }

    assert extract_table_routes(section) == expected_routes
    assert "changes_only" in query_parameters
    assert query_parameters - extract_code_spans(section) == set()


def test_the_reference_lists_exactly_the_intents_with_their_fields():
    rows = re.findall(r"^\| `(\w+)` \|(.*)", extract_section("Intents").partition("|---|")[2], re.MULTILINE)
    documented_fields = {intent_type: extract_code_spans(row) for intent_type, row in rows}
    intents = {get_args(intent.model_fields["type"].annotation)[0]: intent for intent in get_args(Intent)}

    assert documented_fields.keys() == intents.keys()
    for intent_type, intent in intents.items():
        expected_fields = {field.alias for field in intent.model_fields.values()} - {"type", "anchor"}
        assert expected_fields <= documented_fields[intent_type], intent_type


def test_the_reference_lists_exactly_the_error_codes():
    rows = re.findall(r"^\| (\d+) \| `(\w+)`", extract_section("Conversation API errors"), re.MULTILINE)

    assert set(rows) == {(str(error.status), error.code) for error in ApiError.__subclasses__()}


@pytest.mark.parametrize(
    ("heading", "field_names"),
    [
        ("Turnline Outreach", list_field_paths(OutreachDetail)),
        ("Turnline Appointment", list_field_paths(AppointmentDetail)),
        ("Turn record", list(TurnRecord.model_fields)),
    ],
)
def test_the_reference_lists_exactly_the_fields(heading, field_names):
    first_cells = re.findall(r"^\| ([^|]+)", extract_section(heading), re.MULTILINE)

    assert extract_code_spans(" ".join(first_cells)) == set(field_names)


def test_the_documented_local_routes_exist(stack):
    # /local/files requires a signed query string.
    routes = extract_table_routes(extract_section("Local routes")) - {"GET /local/files"}
    headers = {"authorization": f"Bearer {stack.console_token}"}

    assert "GET /local/sent" in routes
    assert {route: stack.http(*route.split(), headers).status for route in routes} == dict.fromkeys(routes, 200)
