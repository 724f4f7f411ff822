"""How tests and benchmarks start the dashboard and act as its user."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

TIMEOUT_MS = 120_000
SETTLE_MS = 400  # how long a page must be still to count as at rest
# WebGL without a GPU, and none of Chromium's own traffic.
CHROMIUM_FLAGS = [
    "--use-gl=angle",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
MOSVM = os.environ.get("MOSVM_COMMAND") or str(Path(sys.executable).parent / "mosvm")


class Server:
    """`mosvm` on a free loopback port, with its cache and its log in `folder`."""

    def __init__(self, folder, command=None, env=None):
        self.folder = Path(folder)
        self.cache = self.folder / "cache"
        self.log = self.folder / "server.log"
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = command or [MOSVM, "--no-browser", "--port"]
        self.env = env or {}

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.command, str(self.port)],
                cwd=self.folder,
                env={**os.environ, "MOSVM_CACHE": str(self.cache), **self.env},
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                urllib.request.urlopen(f"{self.url}/_stcore/health", timeout=5).close()
                return self
            except OSError:
                time.sleep(0.1)
        self.process.kill()
        raise RuntimeError(f"the server did not start:\n{self.log.read_text()}")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.__exit__()
        self.__enter__()

    def link_to(self, study, page="Front"):
        """Put a study on the server, and return the link that opens it."""
        from mosvm_core.study.saving.shelf import new_token
        from mosvm_core.study.saving.store import save_study

        token = new_token()
        (self.cache / "studies").mkdir(parents=True, exist_ok=True)
        save_study(study, self.cache / "studies" / f"{token}.mosvm")
        return f"{self.url}/{page}?study={token}"


def settle(page):
    """Wait until no script and no job is running."""
    page.wait_for_function(
        """(still) => {
            const idle = document.querySelector('[data-test-script-state=notRunning] h1')
                && !document.querySelector('[data-testid=stProgress], [data-testid=stSkeleton]');
            // Polls are counted, not time, which also passes while a busy page can show nothing new.
            window.idlePolls = idle ? (window.idlePolls ?? 0) + 1 : 0;
            if (window.idlePolls <= still) return false;
            window.idlePolls = 0;
            return true;
        }""",
        arg=SETTLE_MS // 50,
        polling=50,
    )


def go_to(page, title):
    """Follow the sidebar's link to a page."""
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    page.get_by_role("heading", name=title, exact=True, level=1).wait_for()
    settle(page)


def pixels(page, figure=0):
    """Where each pickable point of a picker's figure is on the screen: {id: (x, y)}."""
    page.wait_for_function(
        """(i) => { const root = document.querySelector('.mosvm-picker[data-drawn]');
            return root && root.dataset.drawn === root.picker.data.version
                && root.picker.plots[i]._fullData }""",
        arg=figure,
    )
    found = page.evaluate(
        """async (i) => {
            const root = document.querySelector('.mosvm-picker');
            await root.picker.queue;
            const plot = root.picker.plots[i];
            plot.scrollIntoView({block: 'nearest'});
            await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
            const {left, top} = plot.getBoundingClientRect();
            return root.pixels(plot).map(({id, x, y}) => [id, left + x, top + y]);
        }""",
        figure,
    )
    return {point: (x, y) for point, x, y in found}


def clear_points(page, count, figure=0):
    """The `count` front points that stand furthest from any other on the screen: [(id, (x, y))]."""
    where = pixels(page, figure)

    def room(point):
        x, y = where[point]
        return min(abs(complex(x - a, y - b)) for other, (a, b) in where.items() if other != point)

    return [
        (point, where[point])
        for point in sorted((one for one in where if one >= 0), key=room, reverse=True)[:count]
    ]
