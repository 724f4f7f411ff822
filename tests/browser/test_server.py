"""However it is started, the server is private."""

import sys

import psutil
import pytest
from playwright.sync_api import expect

from mosvm_core.storage import APP_ROOT
from tests.browser.driving import Server

pytestmark = pytest.mark.browser

STREAMLIT = [sys.executable, "-m", "streamlit", "run", str(APP_ROOT / "app.py"), "--server.headless=true"]
# Stops the server, before any packet is sent, if it turns to an address other than loopback.
WATCH = """
import os, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        address = arguments[1] if event == "socket.connect" else arguments
        if isinstance(address, tuple) and address[0] not in ("127.0.0.1", "localhost", "::1"):
            print("outside address", address, flush=True)
            os._exit(1)

sys.addaudithook(watch)
"""


@pytest.mark.parametrize("command", [None, [*STREAMLIT, "--server.port"]], ids=["mosvm", "streamlit"])
def test_it_listens_on_loopback_and_contacts_nobody(page, tmp_path, command):
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    with Server(tmp_path / "server", command, {"PYTHONPATH": str(tmp_path)}) as server:
        page.goto(server.url)
        expect(page.get_by_test_id("stSidebar")).to_contain_text("Choice:")
        sockets = psutil.Process(server.process.pid).net_connections()
        assert {one.laddr.ip for one in sockets} == {"127.0.0.1"}
        assert "outside address" not in server.log.read_text()
