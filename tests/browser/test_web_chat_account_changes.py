"""The web chat after an account change, a sign-out or a reset, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from support.pages import extract_examples
from support.web_chat import CUSTOMER_SCRIPT_TAG, get_bubbles, get_button, send_message
from turnline_sdk import Application


@pytest.fixture
def shop(stack, site, page):
    """The application of a site on which Alice is signed in, with her chat open in `page` and a draft in it."""
    site.api, site.tag = stack.serve(), CUSTOMER_SCRIPT_TAG.replace(" async", " data-open async")
    application = Application(site.api, stack.app_key)
    site.grant = application.session("alice").grant
    page.goto(site.url)
    get_button(page, "Book a call").click()
    send_message(page, "Alice Moreau")
    expect(page.get_by_role("status").last).to_contain_text("phone number")
    page.get_by_role("textbox").fill("Alice's draft")
    return application


def assert_no_trace_of_alice(page):
    expect(page.get_by_text(re.compile("Alice|phone number"))).to_have_count(0)
    expect(page.locator("textarea")).to_have_value("")
    assert "Alice" not in page.evaluate("JSON.stringify([{ ...localStorage }, { ...sessionStorage }])")


def get_alices_texts(shop):
    return [turn.text for turn in shop.session("alice").open("mia").history() if turn.text]


FOCUS_SCRIPTS = {
    "window": "dispatchEvent(new Event('focus'))",
    "tab": "document.dispatchEvent(new Event('visibilitychange'))",
    "panel": "{ const box = document.activeElement.shadowRoot.activeElement; box.blur(); box.focus(); }",
}


@pytest.mark.parametrize("script", FOCUS_SCRIPTS.values(), ids=FOCUS_SCRIPTS)
def test_regaining_focus_replaces_the_previous_accounts_chat(shop, site, page, script):
    site.grant = shop.session("bob").grant

    page.evaluate(script)

    expect(get_bubbles(page)).to_have_text([re.compile("I'm Mia")])
    assert_no_trace_of_alice(page)


def test_regaining_focus_keeps_the_same_accounts_chat_and_draft(shop, site, page):
    with page.expect_response("**/chat-session"):
        page.evaluate(FOCUS_SCRIPTS["window"])
    page.keyboard.press("Enter")

    expect(page.locator(".turn .person .bubble")).to_have_text(["Book a call", "Alice Moreau", "Alice's draft"])


@pytest.mark.parametrize("status", [401, 200])
def test_regaining_focus_after_a_sign_out_empties_the_chat(shop, site, page, status):
    site.grant, site.signed_out_status = None, status

    page.evaluate(FOCUS_SCRIPTS["window"])

    expect(page.get_by_text("Sign in to use the chat.")).to_be_visible()
    assert_no_trace_of_alice(page)


def test_nothing_is_shown_or_sent_while_the_account_cannot_be_checked(shop, site, page):
    site.grant, site.signed_out_status = None, 503

    page.evaluate(FOCUS_SCRIPTS["window"])
    send_message(page, "cancel Alice's booking")

    expect(page.get_by_text("Alice Moreau")).to_be_hidden()
    site.grant = shop.session("bob").grant
    expect(get_bubbles(page)).to_have_text([re.compile("I'm Mia")])
    assert_no_trace_of_alice(page)
    assert get_alices_texts(shop) == ["Book a call", "Alice Moreau"]


def test_revoking_the_accounts_sessions_empties_an_open_chat(shop, site, page):
    site.grant, site.signed_out_status = None, 401

    shop.revoke_account_sessions("alice")

    expect(page.get_by_text("Sign in to use the chat.")).to_be_visible()
    assert_no_trace_of_alice(page)


def test_the_documented_reset_clears_every_tab_and_ignores_a_response_in_flight(shop, site, page):
    [reset] = extract_examples("guides/web-chat.md", "js")
    other_tab = page.context.new_page()
    other_tab.goto(site.url)
    expect(other_tab.get_by_text("Alice Moreau")).to_be_visible()
    page.route("**/v1/conversation", lambda route: None)  # The request stays pending until it is unrouted.
    with page.expect_request("**/v1/conversation"):
        send_message(page, "Alice's unsent message")

    page.evaluate(reset)

    assert_no_trace_of_alice(page)
    with page.expect_response("**/v1/conversation") as late_response:
        page.unroute_all()
    late_response.value.finished()
    assert_no_trace_of_alice(page)
    site.grant = shop.session("bob").grant
    for tab in (page, other_tab):
        get_button(tab, "Chat with Mia").click()
        expect(get_bubbles(tab)).to_have_text([re.compile("I'm Mia")])
        assert_no_trace_of_alice(tab)


def test_a_reset_forgets_an_anonymous_visitor_even_if_the_chat_was_not_opened_on_this_page(stack, page):
    page.goto(f"{stack.serve()}/chat/mia")
    send_message(page, "I am Alice")
    expect(page.locator(".turn .person")).to_have_count(1)
    get_button(page, "Close the chat").click()
    expect(get_button(page, "Chat with Mia")).to_be_visible()
    page.reload()

    page.evaluate("Turnline.reset()")

    assert page.evaluate("localStorage.length") == 0
    get_button(page, "Chat with Mia").click()
    expect(get_bubbles(page)).to_have_text([re.compile("I'm Mia")])
