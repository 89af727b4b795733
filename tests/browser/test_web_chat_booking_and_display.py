"""Booking and message display in the web chat, in Chromium."""

import re
import threading
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from support.commands import start_dev_server
from support.mia import MIA
from support.pages import extract_examples, override_settings
from support.web_chat import (
    CUSTOMER_SCRIPT_TAG,
    PHONE_OPTIONS,
    VISITOR_SCRIPT_TAG,
    get_bubbles,
    get_button,
    reach_time_chips,
    send_message,
)
from turnline.deciders.models.scripted import ScriptedModel
from turnline_infra import applications
from turnline_infra.local.chat import Chat
from turnline_sdk import Application

[SETTINGS] = extract_examples("guides/web-chat.md", "yaml")
MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'
AVATAR_SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'


def move_focus_back_to(page, control):
    expect(control).to_be_visible()
    for _ in range(30):
        page.keyboard.press("Shift+Tab")
        if control.evaluate("control => control.matches(':focus')"):
            return
    pytest.fail("Shift+Tab did not focus the control in 30 presses.")


def test_two_tabs_finish_a_booking_across_a_killed_server_and_a_cleared_cache(open_window, tmp_path):
    window = open_window()
    first_tab, second_tab = window.new_page(), window.new_page()
    with start_dev_server("--state", tmp_path) as server:
        for tab in (first_tab, second_tab):
            tab.goto(f"{server.url}/chat/mia", wait_until="commit")
        get_button(first_tab, "Book a call").click()
        expect(get_bubbles(second_tab).last).to_contain_text("What's your name?")
        send_message(second_tab, "Ada Lovelace")
        expect(get_bubbles(second_tab).last).to_contain_text("What phone number")
        send_message(second_tab, "(212) 555-0142")
        get_button(first_tab, "Tue Jan 5, 9:00 am").click()
        expect(get_button(second_tab, "Yes, book it")).to_be_visible()
        expect(get_button(first_tab, "Yes, book it")).to_be_visible()
        server.process.kill()

    send_message(second_tab, "Wednesday at 11am")
    expect(second_tab.get_by_text("Reconnecting")).to_be_visible()
    assert first_tab.evaluate("localStorage['turnline:mia:messages']")
    first_tab.evaluate("localStorage.removeItem('turnline:mia:messages')")

    with start_dev_server("--state", tmp_path, port=urlsplit(server.url).port) as server:
        first_tab.reload()
        expect(get_bubbles(first_tab).last).to_contain_text("Book Wednesday 11:00 am")
        get_button(first_tab, "Yes, book it").click()
        for tab in (first_tab, second_tab):
            expect(get_bubbles(tab).last).to_contain_text("You're booked, Ada")
        assert get_bubbles(first_tab).all_inner_texts() == get_bubbles(second_tab).all_inner_texts()
        assert get_bubbles(first_tab).count() == 13
        assert [turn["outcomes"] for turn in server.get("/v1/agents/mia/turns")["items"]] == [
            ["call booked"],
            *[[]] * 6,
        ]


def test_a_booking_can_be_made_by_keyboard_alone_on_the_owners_site(open_stack, edit_agent, site, open_window):
    page = open_window(timezone_id="America/New_York").new_page()
    settings_yaml = SETTINGS.replace("https://example.com", site.url)
    site.api, site.tag = open_stack(edit_agent(MIA, override_settings(settings_yaml))).serve(), VISITOR_SCRIPT_TAG
    page.goto(site.url)
    expect(get_button(page, "Chat with Mia")).to_be_visible()
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    move_focus_back_to(page, get_button(page, "Book a call"))
    page.keyboard.press("Enter")
    expect(get_bubbles(page).last).to_contain_text("What's your name?")
    page.keyboard.type("Ada Lovelace\n")
    expect(get_bubbles(page).last).to_contain_text("What phone number")
    page.keyboard.type("(212) 555-0142\n")
    move_focus_back_to(page, get_button(page, "See all times"))
    for key in ("Enter", "ArrowRight", "ArrowRight", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    move_focus_back_to(page, get_button(page, "Yes, book it"))
    page.keyboard.press("Enter")

    expect(page.get_by_role("status").last).to_contain_text("Wednesday, Jan 6, 9:30 am. To change it")
    page.keyboard.press("Escape")
    expect(get_button(page, "Chat with Mia")).to_be_focused()


def test_markup_shows_as_text_and_all_of_it_fits_a_phone(open_stack, open_window):
    cards = [{"title": MARKUP, "text": MARKUP}] * 2
    say = {"text": f"{MARKUP} {'w' * 200}", "chips": ["<i>chip</i>"], "cards": cards}
    stack = open_stack(model=ScriptedModel(lambda prompt: {"playbook": "treatments", "why": "", "say": [say]}))
    page = open_window(**PHONE_OPTIONS).new_page()
    page.goto(f"{stack.serve()}/chat/mia")

    send_message(page, MARKUP)

    expect(get_button(page, "<i>chip</i>")).to_be_in_viewport()
    assert get_bubbles(page).all_inner_texts()[1:] == [MARKUP, say["text"]]
    expect(page.locator(".card strong")).to_have_text([MARKUP] * 2)
    expect(page.get_by_role("log").locator("img, b, i")).to_have_count(0)
    assert page.get_by_role("dialog").evaluate("box => [box.offsetWidth, box.offsetHeight]") == [375, 667]
    assert page.get_by_role("log").evaluate("log => log.scrollWidth") <= 375


def test_a_signed_in_customer_sees_their_own_history_and_avatar_until_the_application_is_revoked(stack, site, page):
    site.api, site.tag = stack.serve(), CUSTOMER_SCRIPT_TAG.replace(" async", " data-open async")
    shop = Application(site.api, stack.app_key)
    site.grant = shop.session("ada").grant
    other_conversation = shop.session("ada").open("mia")
    other_conversation.say("hello")
    other_conversation.attach_avatar("one", "https://pictures.example/mia.svg", "2d")
    page.route("https://pictures.example/*", lambda route: route.fulfill(content_type="image/svg+xml", body=AVATAR_SVG))

    page.goto(site.url)
    expect(get_bubbles(page).nth(1)).to_have_text("hello")
    expect(page.locator(".face img")).to_have_js_property("naturalWidth", 9)
    stack.clock.advance(timedelta(hours=1))
    site.grant = shop.session("ada").grant
    get_button(page, "Book a call").click()
    expect(get_bubbles(page).last).to_contain_text("What's your name?")
    assert page.evaluate("localStorage.length") == 0

    applications.revoke_application(stack.runtime, "local")
    send_message(page, "hello")
    expect(page.get_by_text("isn't available")).to_be_visible()


def test_a_linked_customer_can_read_their_earlier_texts_but_not_tap_what_those_offered(stack, site, page):
    site.api, site.tag = stack.serve(), CUSTOMER_SCRIPT_TAG.replace(" async", " data-open async")
    shop, sms = Application(site.api, stack.app_key), Chat(stack, channel="sms")
    shop.session("ada").open("mia").say("Good morning")
    for text in ("I'd like to book a consultation", "Ada Lovelace"):
        sms.say(text)
    shop.link("ada", sms.address)
    site.grant = shop.session("ada").grant

    page.goto(site.url)
    get_button(page, "Show earlier messages").click()

    expect(page.locator(".person .bubble")).to_have_text(["Good morning", re.compile("book"), "Ada Lovelace"])
    expect(page.get_by_role("log").get_by_role("button")).to_have_count(0)


def test_a_slow_turn_shows_its_status_and_can_be_stopped_and_a_visitor_can_start_again(stack, page):
    resume_event = threading.Event()
    page.clock.install()
    page.goto(f"{stack.serve()}/chat/mia")
    expect(get_button(page, "Book a call")).to_be_visible()

    with stack.intercept(lambda call, proceed: (call.operation == "decide" and resume_event.wait(30), proceed())[1]):
        get_button(page, "Book a call").click()
        expect(page.get_by_role("status").last).to_have_text("Mia is typing")
        page.clock.set_system_time(page.evaluate("Date.now()") / 1000 + 10)
        get_button(page, "Stop").click()
        expect(page.get_by_text("Nothing was done")).to_be_visible()
        resume_event.set()

    get_button(page, "Start a new chat").click()
    get_button(page, "Start a new chat").last.click()
    expect(get_bubbles(page)).to_have_text([re.compile("I'm Mia")])


def test_earlier_messages_load_above_what_is_being_read(stack, page):
    page.goto(f"{stack.serve()}/chat/mia")
    get_button(page, "Book a call").click()
    send_message(page, "Ada Lovelace")
    expect(get_bubbles(page)).to_have_count(5)

    def limit_page_size(route):
        body = route.request.post_data_json
        body["intent"] |= {"limit": 2} if body["intent"]["type"] == "snapshot" else {}
        route.continue_(post_data=body)

    page.route("**/v1/conversation", limit_page_size)
    page.set_viewport_size({"width": 375, "height": 400})
    page.reload()
    earlier_button, question = get_button(page, "Show earlier messages"), page.get_by_text("What's your name?").first
    earlier_button.focus()
    initial_y = question.bounding_box()["y"]
    page.keyboard.press("Enter")

    expect(get_bubbles(page).first).to_contain_text("I'm Mia")
    assert question.bounding_box()["y"] == pytest.approx(initial_y, abs=1)


@pytest.mark.parametrize(
    ("time_zone", "expected_suffix"), [("America/Los_Angeles", " (Eastern Time)"), ("America/Toronto", "")]
)
def test_the_browsers_time_zone_is_sent_and_the_picker_names_a_different_one(
    stack, open_window, time_zone, expected_suffix
):
    page = open_window(timezone_id=time_zone).new_page()
    page.goto(f"{stack.serve()}/chat/mia")
    with page.expect_request(lambda request: '"send"' in (request.post_data or "")) as send:
        reach_time_chips(page)
    get_button(page, "See all times").click()

    assert send.value.post_data_json["intent"]["timeZone"] == time_zone
    expect(page.locator(".picker-date")).to_have_text(f"Monday, January 4{expected_suffix}")
    page.locator(".picker-times .chip").first.click()
    expect(get_button(page, "Yes, book it")).to_be_visible()
    assert ("EST" in get_bubbles(page).last.inner_text()) == bool(expected_suffix)


def test_a_browser_whose_time_zone_the_server_refuses_can_still_send(stack, page):
    page.add_init_script("Intl.DateTimeFormat.prototype.resolvedOptions = () => ({ timeZone: 'Etc/Unknown' })")
    page.goto(f"{stack.serve()}/chat/mia")

    get_button(page, "Book a call").click()

    expect(get_bubbles(page).last).to_contain_text("What's your name?")
