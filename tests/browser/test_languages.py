"""The web chat and the console's profile show the person's language, in Chromium."""

import pytest
from playwright.sync_api import expect

from support.bilingual_agent import compile_bilingual_agent, get_language, store_person
from support.mia import ADA
from support.web_chat import CUSTOMER_SCRIPT_TAG, PHONE_OPTIONS, get_bubbles, get_button, send_message
from turnline_sdk import Application


@pytest.fixture
def stack(open_stack):
    return open_stack(compile_bilingual_agent())


def expect_language(page, locale, placeholder):
    expect(page.get_by_role("dialog")).to_have_attribute("lang", locale)
    expect(page.get_by_role("textbox", name=placeholder)).to_have_attribute("placeholder", placeholder)


def test_a_spanish_browser_gets_spanish_until_the_person_asks_for_english(stack, open_window):
    page = open_window(locale="es-MX", **PHONE_OPTIONS).new_page()
    page.goto(f"{stack.serve()}/chat/mia")

    expect(page.locator("main p")).to_have_text("Chatear con Ada")
    expect(get_bubbles(page)).to_have_text("Hola, soy Ada, de Acme.")
    expect_language(page, "es-US", "Escriba un mensaje")
    get_button(page, "Reservar una cita").click()
    expect(get_bubbles(page).last).to_have_text("¿Cómo se llama?")
    send_message(page, "Inés Peña")
    get_button(page, "Ver todos los horarios").click()
    expect(page.locator(".picker-date")).to_contain_text("lunes, 4 de enero")

    send_message(page, "English please")

    expect_language(page, "en-US", "Write a message")
    expect(page.locator("dialog header")).to_contain_text("AI assistant · Acme")
    get_button(page, "See all times").click()
    expect(page.locator(".picker-date")).to_contain_text("Monday, January 4")
    page.reload()
    expect(get_button(page, "Close the chat")).to_be_visible()


def test_the_embedding_pages_lang_selects_the_language(stack, site, page):
    site.api, site.tag = stack.serve(), f'<html lang="es">{CUSTOMER_SCRIPT_TAG}'
    site.grant = Application(site.api, stack.app_key).session("ada").grant
    page.goto(site.url)

    get_button(page, "Chatear con Ada").click()

    expect(get_bubbles(page)).to_have_text("Hola, soy Ada, de Acme.")


def test_an_operator_changes_the_language_and_a_viewer_only_reads_it(stack, page):
    person_id = store_person(stack, ADA, language="en")
    page.goto(f"{stack.serve()}/console#/agents/mia/people/{person_id}?token={stack.console_token}")
    select = page.get_by_role("combobox", name="Language")
    expect(select.locator("option:checked")).to_have_text("English (auto)")

    select.select_option(label="Spanish")

    expect(page.get_by_text("Language saved")).to_be_visible()
    assert get_language(stack, ADA) == ("es", True)
    stack.gateway.claims = {"username": "vi", "cognito:groups": "[viewer]"}
    page.reload()
    expect(page.locator("dt:text-is('Language') + dd")).to_have_text("Spanish")
    expect(select).to_have_count(0)
