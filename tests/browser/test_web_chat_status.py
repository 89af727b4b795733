"""The web chat during outages, pauses and refusals, and on unusual host pages, in Chromium. Tests share one stack."""

import re

import pytest
from playwright.sync_api import expect

from support.console import Console
from support.mia import MIA, MONDAY
from support.web_chat import CUSTOMER_SCRIPT_TAG, VISITOR_SCRIPT_TAG, get_bubbles, get_button, send_message
from turnline_infra.local.stack import LocalStack
from turnline_sdk import Application

API_PATTERN = re.compile("/v1/(conversation|visitors)")


@pytest.fixture(scope="module")
def stack():
    with LocalStack(MIA, now=MONDAY) as shared_stack:
        shared_stack.serve()
        yield shared_stack


@pytest.fixture
def open_chat(stack, page):
    """A function that loads the stack's own chat page, whose clock the test controls, and returns the anchor."""

    def load_chat_page():
        page.clock.install()
        with page.expect_response(lambda response: '"snapshot"' in (response.request.post_data or "")) as snapshot:
            page.goto(f"{stack.url}/chat/mia")
        return snapshot.value.json()["anchor"]

    return load_chat_page


def send_and_await_reply(page, text, expected_reply):
    send_message(page, text)
    expect(get_bubbles(page).last).to_contain_text(expected_reply)


def skip_send_timeout(page):
    page.clock.set_system_time(page.evaluate("Date.now()") / 1000 + 61)
    page.evaluate("dispatchEvent(new Event('online'))")


def get_banner(page):
    return page.locator(".banner")


def test_a_staff_reply_sets_a_badge_on_another_page_until_it_is_read(stack, page, open_chat):
    anchor = open_chat()
    send_and_await_reply(page, "I'd like to book a consultation", "your name?")
    get_button(page, "Close the chat").click()
    expect(get_button(page, "Chat with Mia")).to_be_visible()
    with page.expect_response(lambda response: '"events"' in (response.request.post_data or "")):
        page.goto(f"{stack.url}/chat/mia?page=2")
    expect(page.locator(".launcher.unread")).to_have_count(0)

    Console(stack).ask("POST", f"conversations/{anchor}/reply", {"text": "Dana here.", "request_id": "1"})
    page.clock.fast_forward(60_000)
    expect(page.locator(".launcher.unread")).to_be_visible()
    page.reload()
    get_button(page, "Chat with Mia. New message").click()

    expect(get_bubbles(page).last).to_have_text("Dana here.")
    get_button(page, "Close the chat").click()
    expect(get_button(page, "Chat with Mia")).to_be_visible()


def test_messages_typed_in_an_outage_survive_reloads_and_are_sent_once(page, open_chat):
    open_chat()
    expect(get_button(page, "Book a call")).to_be_visible()
    page.route(API_PATTERN, lambda route: route.abort())
    texts = ["I'd like to book a consultation", "Ada Lovelace"]
    for count, text in enumerate(texts, 1):  # The second is typed before the page has an anchor.
        send_message(page, text)
        page.reload()
        expect(get_banner(page)).to_have_text("Reconnecting…")
        expect(page.locator(".unsent .bubble")).to_have_text(texts[:count])

    page.unroute(API_PATTERN)
    page.evaluate("dispatchEvent(new Event('online'))")

    expect(page.locator(".turn .person .bubble")).to_have_text(texts)
    expect(page.locator(".unsent")).to_have_count(0)


def test_a_booking_whose_response_was_lost_is_not_called_unsent_and_a_new_chat_warns_of_it(page, open_chat):
    open_chat()
    get_button(page, "Start a new chat").click()
    expect(page.locator(".confirm-prompt p")).to_have_text("Start again? This device will forget this chat.")
    get_button(page, "Keep it").press("Enter")
    send_and_await_reply(page, "I'd like to book a consultation", "your name?")
    send_and_await_reply(page, "Ada Lovelace", "phone number")
    send_message(page, "(212) 555-0142")
    send_and_await_reply(page, "Wednesday at 11am", "Book Wednesday")

    page.route(API_PATTERN, lambda route: (route.fetch(), route.abort()))
    send_message(page, "yes")
    expect(get_banner(page)).to_have_text("Reconnecting…")
    skip_send_timeout(page)
    expect(page.locator(".unsent .note")).to_contain_text("This may have been sent.")
    page.unroute_all(behavior="wait")
    page.evaluate("dispatchEvent(new Event('online'))")

    expect(get_bubbles(page).last).to_contain_text("You're booked")
    expect(page.locator(".unsent")).to_have_count(0)
    get_button(page, "Start a new chat").click()
    expect(page.locator(".confirm-prompt p")).to_contain_text("Your booking stays")
    expect(page.locator(".confirm-prompt p")).to_contain_text("hello@juniperskin.example")
    expect(get_bubbles(page).last).to_be_in_viewport(ratio=0.9)


def test_a_timed_out_message_that_never_arrived_is_sent_only_on_request(page, open_chat):
    open_chat()
    expect(get_button(page, "Book a call")).to_be_visible()
    page.route(API_PATTERN, lambda route: route.abort())
    send_message(page, "I'd like to book a consultation")
    expect(get_banner(page)).to_have_text("Reconnecting…")
    skip_send_timeout(page)
    expect(page.locator(".unsent .note")).to_contain_text("This may have been sent.")

    page.unroute(API_PATTERN)
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(page.locator(".unsent .note")).to_contain_text("Not sent.")
    expect(page.locator(".turn .person")).to_have_count(0)

    get_button(page, "Try again").press("Enter")
    expect(get_bubbles(page).last).to_contain_text("your name?")


def test_a_paused_agent_is_announced_until_it_resumes(stack, page, open_chat):
    Console(stack).ask("PUT", "pause", {"paused": True})
    try:
        open_chat()
        send_message(page, "Are you there?")
        expect(page.locator(".turn .person .bubble")).to_have_text("Are you there?")
        expect(get_banner(page)).to_contain_text("Mia isn't answering right now.")
    finally:
        Console(stack).ask("PUT", "pause", {"paused": False})

    page.clock.fast_forward(15_000)
    expect(get_banner(page)).to_be_hidden()


def test_an_open_chat_polls_once_a_minute_after_an_idle_hour(page, open_chat):
    open_chat()
    expect(get_bubbles(page).last).to_contain_text("Mia")
    page.evaluate("""() => {
        const schedule = setTimeout;
        window.setTimeout = (callback, delay) => {
            if (delay === 60_000) document.title = "60 s";
            return schedule(callback, delay);
        };
    }""")

    page.clock.set_system_time(page.evaluate("Date.now()") / 1000 + 3600)

    expect(page).to_have_title("60 s", timeout=30_000)


def test_a_refused_origin_is_named_and_its_message_fails_at_once(stack, site, page):
    site.api, site.tag = stack.url, VISITOR_SCRIPT_TAG.replace(" async", " data-open async")
    page.goto(site.url)

    send_message(page, "hello")

    expect(get_banner(page)).to_have_text("The chat isn't available on this site.")
    expect(page.locator(".unsent .note")).to_contain_text("Not sent.")


@pytest.mark.parametrize("is_signed_in", [False, True])
def test_a_session_url_that_redirects_leads_to_a_session_or_a_sign_in_notice(stack, site, page, is_signed_in):
    site.api, site.tag = stack.url, CUSTOMER_SCRIPT_TAG.replace(" async", " data-open async")
    site.grant = Application(site.api, stack.app_key).session("ada").grant
    location = f"{site.url}/session/" if is_signed_in else f"{stack.url}/console"
    page.route("**/chat-session", lambda route: route.fulfill(status=307, headers={"location": location}))

    page.goto(site.url)

    if is_signed_in:
        expect(get_bubbles(page).first).to_contain_text("I'm Mia")
    else:
        expect(get_banner(page)).to_have_text("Sign in to use the chat.")


@pytest.mark.parametrize(
    "script",
    [
        "document.body.style.cssText = 'transform: translateZ(0); height: 3000px'",
        "addStyle(':not(:defined) { visibility: hidden; display: none }')",
        "document.body.replaceWith(document.createElement('body'))",
        "document.documentElement.replaceChildren(document.createElement('body'))",
    ],
)
def test_the_host_page_cannot_misplace_or_remove_the_launcher(stack, site, page, script):
    site.api, site.tag = stack.url, VISITOR_SCRIPT_TAG
    page.goto(site.url)
    launcher = get_button(page, "Chat with Mia")
    initial_box = launcher.bounding_box()

    page.evaluate(
        """() => {
          const addStyle = (css) => {
            document.adoptedStyleSheets = [new CSSStyleSheet()];
            document.adoptedStyleSheets[0].replaceSync(css);
          };
          SCRIPT;
        }""".replace("SCRIPT", script)
    )

    expect(launcher).to_be_in_viewport()
    assert launcher.bounding_box() == initial_box
    launcher.click()
    expect(page.get_by_role("textbox")).to_be_in_viewport()
