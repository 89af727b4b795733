"""Script tags, locators and actions for the browser tests of the web chat."""

from playwright.sync_api import expect

from support.pages import extract_examples

[VISITOR_SCRIPT_TAG, CUSTOMER_SCRIPT_TAG] = extract_examples("guides/web-chat.md", "html")
PHONE_OPTIONS = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


def send_message(page, text):
    page.get_by_role("textbox").fill(text)
    page.keyboard.press("Enter")


def get_button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def get_bubbles(page):
    return page.locator(".bubble")


def reach_time_chips(page):
    get_button(page, "Book a call").click()
    for question, answer in (("your name?", "Ada Lovelace"), ("phone number", "(212) 555-0142")):
        expect(get_bubbles(page).last).to_contain_text(question)
        send_message(page, answer)
    get_button(page, "See all times").click(trial=True)
