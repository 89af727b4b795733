"""Chromium fixtures. `page` is a tab; `open_window(**options)` creates a browser context, whose tabs share storage."""

import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM_EXECUTABLES = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
LOOPBACK_ONLY_FLAGS = (
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
)
TIMEOUT_MS = 20_000

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="module")
def browser():
    # Module scope, because Playwright runs an event loop on the main thread, which would interfere with other tests.
    with sync_playwright() as playwright:
        names = (os.environ.get("CHROMIUM", ""), *CHROMIUM_EXECUTABLES, playwright.chromium.executable_path)
        executable = next(filter(None, map(shutil.which, names)), None)
        if not executable:
            fail_or_skip = pytest.fail if os.environ.get("CI") else pytest.skip
            fail_or_skip("No Chromium or Chrome was found. Install one, or set CHROMIUM to its path.")
        chromium = playwright.chromium.launch(executable_path=Path(executable), args=LOOPBACK_ONLY_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def open_window(browser):
    """A factory that takes the options of `new_context`. An uncaught script error in any page fails the test."""
    windows, errors = [], []

    def create_context(**options):
        window = browser.new_context(**options)
        window.set_default_timeout(TIMEOUT_MS)
        window.on("weberror", lambda error: errors.append(error.error))
        windows.append(window)
        return window

    yield create_context
    for window in windows:
        window.close()
    assert errors == []


@pytest.fixture
def page(open_window):
    return open_window().new_page()


@pytest.fixture
def open_console_as(open_window):
    """Return `open_console_as(stack, username, screen, agent="mia", **context_options)`, which returns a new page.

    `username` is "local" or "colleague", which are operators, or "viewer". The stack starts serving on first use.
    """

    def open_page(stack, username, screen, agent="mia", **context_options):
        url = stack.url if urlsplit(stack.url).port else stack.serve()
        page = open_window(**context_options).new_page()
        page.goto(f"{url}/console#/agents/{agent}/{screen}?token={stack.staff_accounts[username].token}")
        return page

    return open_page


@pytest.fixture
def site():
    """A host site on another origin, with a strict Content Security Policy. Set its `api`, `tag` and `grant`.

    With `grant` None, the session URL answers with `signed_out_status` and a sign-in page.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            tag = server.tag.replace("https://YOUR-API", server.api)
            self.send_body("text/html", f'<!doctype html><meta name="viewport" content="width=device-width">{tag}')

        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            if server.grant:
                self.send_body("application/json", json.dumps(server.grant.model_dump()))
            else:
                self.send_body("text/html", "<h1>Sign in</h1>", server.signed_out_status)

        def send_body(self, content_type, text, status=200):
            policy = f"default-src 'none'; script-src {server.api}; connect-src 'self' {server.api}; img-src https:"
            self.send_response(status)
            self.send_header("content-type", content_type)
            self.send_header("content-security-policy", f"{policy}; require-trusted-types-for 'script'")
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
