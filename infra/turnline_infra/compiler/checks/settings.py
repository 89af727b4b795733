"""Checks the top-level settings of agent.yaml, including its locations and its wording."""

import re
from urllib.parse import urlsplit

from phonenumbers import SUPPORTED_REGIONS

from turnline.conversation.reply import MAX_LABEL
from turnline.definition.agent import Agent
from turnline.definition.placeholders import GLOBAL_FIELDS, find_placeholders
from turnline.definition.values import parse_weekly_hours
from turnline.definition.wording import Wording
from turnline_infra.compiler.checks.texts import check_label, check_text_with_placeholders
from turnline_infra.compiler.diagnostics import SourceNode, quote_text
from turnline_infra.compiler.draft import AgentDraft, check_unique

_PHONE_OR_DOMAIN = re.compile(r"\d{3}|\w\.\w\w")
_MODEL_PROVIDER_BY_SETTING = {"model_url": "openai", "model_secret": "openai", "model_region": "bedrock"}


def check_settings(draft: AgentDraft, node: SourceNode) -> None:
    agent = draft.agent
    if agent.contact and not _PHONE_OR_DOMAIN.search(agent.contact):
        node["contact"].report_error('"contact" must give a phone number, an email address or a web address.')
    if agent.region not in SUPPORTED_REGIONS:
        message = f"{quote_text(agent.region)} is not a country's code. Write it like en-US or en-GB."
        node["locale"].report_error(message)
    if draft.has_knowledge and not agent.capabilities.knowledge:
        message = 'The files in knowledge/ would never be read. Add "knowledge:" to "capabilities".'
        node["capabilities"].report_error(message)
    _check_model_settings(agent, node)
    _check_opening_hours(agent.hours, node["hours"])
    _check_locations(agent, node["locations"])
    _check_wording(agent.wording, node["wording"], agent.locale)


def _check_model_settings(agent: Agent, node: SourceNode) -> None:
    for name, provider in _MODEL_PROVIDER_BY_SETTING.items():
        if (
            getattr(agent, name)
            and not node["model"].is_invalid
            and not (agent.model or "bedrock").startswith(provider)
        ):
            message = f'"{name}" is only for a model whose name starts with "{provider}:". Set "model" to one.'
            node[name].report_error(message)
    for model_spec in agent.model_prices:
        if not re.fullmatch(r"(bedrock|openai):\S+", model_spec):
            message = f"{quote_text(model_spec)} is not a model. Write bedrock:ID or openai:NAME."
            node["model_prices"][model_spec].report_error(message)
    if agent.model_url and not _is_http_url(agent.model_url):
        node["model_url"].report_error('"model_url" is not a web address. Write it like https://models.example.com/v1.')
    if agent.model_region and not re.fullmatch(r"[a-z]+(-[a-z]+)+-\d", agent.model_region):
        message = f"{quote_text(agent.model_region)} is not an AWS region. Write it like us-east-1."
        node["model_region"].report_error(message)


def _is_http_url(text: str) -> bool:
    try:
        url = urlsplit(text)
    except ValueError:
        return False
    return url.scheme in ("http", "https") and bool(url.hostname)


def _check_opening_hours(hours: dict[str, str] | None, node: SourceNode) -> None:
    if hours is not None and not any(parse_weekly_hours(hours)):
        node.report_error('With these hours nobody is ever there. Give some, like "Monday to Friday: 9:00-17:00".')


def _check_locations(agent: Agent, node: SourceNode) -> None:
    check_unique((location.name, node[index]["name"]) for index, location in enumerate(agent.locations))
    check_unique((location.number, node[index]["number"]) for index, location in enumerate(agent.locations))
    for index, location in enumerate(agent.locations):
        check_label(location.name, node[index]["name"], agent.locale)
        _check_opening_hours(location.hours, node[index]["hours"])


def is_label_wording(name: str) -> bool:
    """Return whether the line `name` of `wording` is a chip's label."""
    return any(getattr(each, "max_length", None) == MAX_LABEL for each in Wording.model_fields[name].metadata)


def _check_wording(wording: Wording, node: SourceNode, locale: str) -> None:
    """Check each overridden text of `wording`. It may use the placeholders that its default uses."""
    for name, field in Wording.model_fields.items():
        text = getattr(wording, name)
        if text == field.default:
            continue
        if is_label_wording(name):
            check_label(text, node[name], locale)
        else:
            check_text_with_placeholders(
                text, node[name], GLOBAL_FIELDS.union(find_placeholders(field.default)), locale
            )
