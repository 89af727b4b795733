"""The examples in the channels' manual pages run as written."""

import re
from urllib.parse import urlsplit

import pytest

from support.commands import wait_until
from support.mia import MIA
from support.pages import extract_examples, override_settings, parse_commands
from support.providers import NUMBER, Phone
from support.runtimes import use_production_webhook_policy
from turnline.providers.twilio.sending import RETRY_FRAGMENT

PAGE = "guides/providers.md"
TWILIO_SETTINGS, TWILIO_CHANNEL_SETTINGS, RBM_SETTINGS, WHATSAPP_SETTINGS, TEMPLATE_SETTINGS = extract_examples(
    PAGE, "yaml"
)
SETTINGS_BY_PROVIDER = {"twilio": TWILIO_SETTINGS, "rbm": RBM_SETTINGS, "whatsapp": WHATSAPP_SETTINGS}
URL_BY_PROVIDER = dict(zip(SETTINGS_BY_PROVIDER, extract_examples(PAGE, ""), strict=True))


@pytest.fixture
def deploy(open_stack, edit_agent):
    def deploy_with(example, extra_edits=()):
        stack = open_stack(edit_agent(MIA, override_settings(example) | dict(extra_edits)))
        use_production_webhook_policy(stack)
        return stack

    return deploy_with


@pytest.mark.parametrize("provider", SETTINGS_BY_PROVIDER)
def test_a_providers_settings_and_url_get_the_first_message_answered(deploy, provider):
    phone, url = Phone(deploy(SETTINGS_BY_PROVIDER[provider]), provider), URL_BY_PROVIDER[provider]
    phone.path = urlsplit(url).path

    assert "Mia" in phone.say("Hello")[0]
    assert url.strip().endswith(RETRY_FRAGMENT) == (provider == "twilio")
    assert f"secret set {provider}" in parse_commands(PAGE)


@pytest.mark.parametrize("to", ["rcs:juniper_agent", "whatsapp:+12125550199"])
def test_the_settings_for_twilios_other_channels_get_a_message_answered(deploy, to):
    templates = (f"templates/{file.name}" for file in (MIA / "templates").iterdir())
    content_sids = dict.fromkeys(templates, lambda text: re.sub(r"(?m)^  name: .*", f"  name: HX{'0' * 32}", text))
    phone = Phone(deploy(TWILIO_CHANNEL_SETTINGS, content_sids), "twilio")

    [reply] = phone.post(phone.message("Hello", From=f"{to.partition(':')[0]}:{NUMBER}", To=to))

    assert reply.startswith("Hi, I'm Mia") and phone.stack.providers.received[-1].choices


def test_the_whatsapp_template_is_what_a_reminder_then_sends(open_stack, edit_agent):
    reminder = f"---\nname: Reminder\n{TEMPLATE_SETTINGS}---\n{{representative}} will call you {{time}}."
    stack = open_stack(edit_agent(MIA, {"templates/reminder.md": reminder}))
    for text in ("I'd like to book a consultation", "Alex Rivera", "Thursday at 2pm with Dana", "Yes"):
        Phone(stack, "whatsapp").say(text)

    stack.pass_time(stack.clock.now().replace(day=8))

    assert stack.providers.received[-1].text.startswith("call_reminder(Dana")


def test_the_local_example_is_answered(stack):
    [example] = extract_examples("guides/channels.md", "python")

    exec(example, {"url": stack.serve(), "secrets": stack.secrets})

    assert wait_until(lambda: stack.providers.sent)[0]["to"] == NUMBER
    assert "redrive" in parse_commands("guides/channels.md")
