"""A real server and a real Chromium."""

import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.browser.driving import CHROMIUM_FLAGS, TIMEOUT_MS, Server

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        path = os.environ.get("MOSVM_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
        if not path:
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
        try:
            browser = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        except Error as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no Chromium: {error}")
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared by the tests; each new page gets a study of its own."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def own_server(tmp_path):
    """For a test that restarts it."""
    with Server(tmp_path / "server") as running:
        yield running


@pytest.fixture
def page(browser):
    """A laptop-sized page. The test fails if it contacts another host or ends on an exception."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(TIMEOUT_MS)
    requested = []
    context.on("request", lambda request: requested.append(request.url))
    page = context.new_page()
    yield page
    exceptions = page.get_by_test_id("stException").all_inner_texts()
    context.close()
    assert not exceptions
    assert not [url for url in requested if not url.startswith(("http://127.0.0.1:", "blob:", "data:"))]
