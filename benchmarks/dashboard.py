"""The dashboard in Chromium: first plot, click to figures, and each page beside a bare Streamlit page."""

import json
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.common import print_row
from mosvm_core.ui.shell import PAGES
from tests.browser.driving import CHROMIUM_FLAGS, TIMEOUT_MS, Server, clear_points, go_to, settle

REPEATS = 5

# The same figures, built once, and one widget that recolours the first of them.
BARE_APP = """
import json, pathlib
import plotly.graph_objects as go, streamlit as st

@st.cache_resource
def pages():
    saved = json.loads(pathlib.Path("figures.json").read_text())
    return {title: [go.Figure(one, skip_invalid=True) for one in figures] for title, figures in saved.items()}

def page(title):
    def draw():
        st.title(title)
        look = st.selectbox("Colour by", ["validation g-mean", "train g-mean"])
        for index, figure in enumerate(pages()[title]):
            if (title, index) == ("Front", 0):
                colours = figure.data[1].marker.color[::-1]
                figure.data[1].marker.update(color=colours, colorbar_title_text=look)
            st.plotly_chart(figure, key=f"{title}{index}", config={"showSendToCloud": False})
    return st.Page(draw, title=title, url_path=title)

st.set_page_config(layout="wide")
st.navigation([st.Page(lambda: st.title("Home"), title="Home"), *map(page, pages())]).run()
"""

FIGURES = """() => [...document.querySelectorAll('.js-plotly-plot')].map((plot) => JSON.parse(
    JSON.stringify({data: plot.data, layout: {...plot.layout, width: undefined, template: undefined}},
        (key, value) => key.startsWith('_') ? undefined : ArrayBuffer.isView(value) ? [...value] : value)))"""

# From the next press of the mouse until the script has ended and `count` figures show `words`.
STOPWATCH = """([title, count, words]) => { window.lap = new Promise((stop) => {
    window.addEventListener('pointerdown', () => {
        const began = performance.now();
        const check = () => {
            const plots = document.querySelectorAll('.js-plotly-plot:has(.main-svg)');
            const heading = document.querySelector('[data-test-script-state=notRunning] h1');
            const done = heading?.textContent === title
                && !document.querySelector('[data-stale=true]')
                && plots.length === count && (plots[0]?.textContent ?? '').toLowerCase().includes(words);
            done ? requestAnimationFrame(() => stop(performance.now() - began)) : setTimeout(check, 5);
        };
        check();
    }, {once: true, capture: true});
}) }"""

# From the release of the mouse to the new figures in the panel, and to the frame that shows them.
CLICK_STOPWATCH = """() => { window.lap = new Promise((stop) => {
    let began;
    window.addEventListener('pointerup', (event) => { began = event.timeStamp }, {once: true, capture: true});
    new MutationObserver((_, observer) => {
        observer.disconnect();
        const written = performance.now() - began;
        requestAnimationFrame(() => stop([written, performance.now() - began]));
    }).observe(document.querySelector('[data-field=validation_g_mean]'), {childList: true});
}) }"""


def lap(page, target, title, count, words=""):
    page.evaluate(STOPWATCH, [title, count, words])
    target.click()
    milliseconds = page.evaluate("window.lap")
    settle(page)
    return milliseconds


def page_change(page, title, count):
    return lap(page, page.get_by_test_id("stSidebarNav").get_by_role("link", name=title), title, count)


def widget_change(page, count, option):
    page.get_by_role("combobox", name="Colour by").click()
    return lap(page, page.get_by_role("option", name=option), "Front", count, option)


def first_plot(page, url):
    began = time.perf_counter()
    page.goto(url)
    page.locator(".js-plotly-plot canvas").first.wait_for()
    return time.perf_counter() - began


def clicks(page):
    laps = []
    for _, pixel in clear_points(page, 20):
        page.mouse.move(*pixel)
        settle(page)
        page.evaluate(CLICK_STOPWATCH)
        page.mouse.click(*pixel)
        laps.append(page.evaluate("window.lap"))
    for what, values in zip(("in the panel", "on the next frame"), zip(*laps, strict=True), strict=True):
        print(
            f"Click to figures {what}: median {statistics.median(values):.0f} ms, worst {max(values):.0f} ms"
        )


def side_by_side(ours, bare, figures):
    print_row("change", "figures", "mosvm, ms", "bare Streamlit, ms", "ratio")
    laps = {name: ([], []) for name in [*figures, "Front's colour"]}
    for _ in range(REPEATS + 1):
        for side, page in enumerate((ours, bare)):
            page.bring_to_front()
            for title, shown in figures.items():
                laps[title][side].append(page_change(page, title, len(shown)))
                if title == "Front":
                    for option in ("train g-mean", "validation g-mean"):
                        laps["Front's colour"][side].append(widget_change(page, len(shown), option))
    for name, sides in laps.items():
        mine, theirs = (statistics.median(side[1:]) for side in sides)
        print_row(name, len(figures.get(name, "1")), round(mine), round(theirs), mine / theirs)


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)

        def new_page():
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.set_default_timeout(TIMEOUT_MS)
            return page

        ours, began = new_page(), time.perf_counter()
        with Server(Path(folder) / "ours") as server:
            first_plot(ours, server.url)
            print(f"Starting mosvm to the first plot: {time.perf_counter() - began:.1f} s")
            settle(ours)
            with new_page() as visitor:
                print(f"A new visitor's first plot: {first_plot(visitor, server.url):.1f} s")
                settle(visitor)
            clicks(ours)
            figures = {}
            for title in PAGES:
                go_to(ours, title)
                ours.wait_for_timeout(1500)
                figures[title] = ours.evaluate(FIGURES)

            (home := Path(folder) / "bare").mkdir()
            (home / "bare.py").write_text(BARE_APP)
            (home / "figures.json").write_text(json.dumps(figures))
            shutil.copytree(Path(__file__).parents[1] / ".streamlit", home / ".streamlit")
            command = [
                sys.executable,
                "-m",
                "streamlit",
                "run",
                "bare.py",
                "--server.headless=true",
                "--server.port",
            ]
            bare, began = new_page(), time.perf_counter()
            with Server(home, command) as bare_server:
                first_plot(bare, f"{bare_server.url}/Front")
                print(f"Bare Streamlit to the same plot, ready-made: {time.perf_counter() - began:.1f} s")
                side_by_side(ours, bare, figures)


if __name__ == "__main__":
    main()
