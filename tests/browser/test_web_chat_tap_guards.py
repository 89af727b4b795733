"""Chat controls ignore a tap immediately after they appear or move, in Chromium."""

import pytest
from playwright.sync_api import expect

from support.web_chat import (
    PHONE_OPTIONS,
    get_bubbles,
    get_button,
    reach_time_chips,
)


def get_center(control):
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def pause_timers(page):
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)


def run_timers_until_visible(page, control):
    """Advance the paused clock in steps much shorter than the tap guard, until `control` is displayed."""
    for _ in range(1000):
        if control.is_visible():
            return
        page.clock.run_for(50)
    pytest.fail("The control was never displayed.")


def test_a_control_that_has_just_appeared_ignores_a_tap_and_accepts_a_later_one(stack, open_window):
    page = open_window(**PHONE_OPTIONS).new_page()
    page.clock.install()
    page.goto(f"{stack.serve()}/chat/mia")
    reach_time_chips(page)
    pause_timers(page)
    day, time, yes = (
        page.get_by_role("radio").nth(1),
        page.locator(".picker-times .chip").first,
        get_button(page, "Yes, book it"),
    )

    def tap_center(control):
        page.touchscreen.tap(*get_center(control))

    tap_center(get_button(page, "See all times"))
    tap_center(day)
    tap_center(time)
    assert (day.is_checked(), get_bubbles(page).count()) == (False, 7)

    page.clock.run_for(500)
    tap_center(day)
    tap_center(time)
    assert (day.is_checked(), get_bubbles(page).count()) == (True, 7)

    page.clock.run_for(500)
    tap_center(time)
    run_timers_until_visible(page, yes)
    tap_center(yes)
    assert (yes.is_visible(), get_bubbles(page).count()) == (True, 9)

    page.clock.resume()
    yes.tap()
    expect(get_bubbles(page).last).to_contain_text("You're booked")


def test_a_control_that_has_just_moved_ignores_a_tap_but_not_the_keyboard(stack, open_window):
    page = open_window(**PHONE_OPTIONS).new_page()
    page.clock.install()
    page.goto(f"{stack.serve()}/chat/mia")
    book = get_button(page, "Book a call")
    book.click(trial=True)
    pause_timers(page)
    get_button(page, "Start a new chat").tap()

    page.touchscreen.tap(*get_center(book))
    assert get_bubbles(page).count() == 1
    book.press("Enter")
    expect(get_bubbles(page).nth(1)).to_have_text("Book a call")


def test_a_playground_chip_that_has_just_appeared_ignores_a_tap(stack, open_window):
    page = open_window(**PHONE_OPTIONS).new_page()
    page.clock.install()
    page.goto(f"{stack.serve()}/console#/agents/mia/playground?token={stack.console_token}")
    message, book = page.get_by_role("textbox", name="Message"), get_button(page, "Book a call")
    message.fill("hello")
    pause_timers(page)
    message.press("Enter")
    run_timers_until_visible(page, book)

    page.touchscreen.tap(*get_center(book))
    page.clock.resume()
    get_button(page, "Ask about treatments").tap()

    expect(page.locator(".handset .bubble.ours")).to_have_text(["hello", "Ask about treatments"])
