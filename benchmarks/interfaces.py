"""What a user waits for: start-up, the first compilation, and clicks in a real Chromium."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import best_time, duration, print_table
from playwright.sync_api import sync_playwright
from scale import long_table, write

import hassescope as hs

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from driving import Server, Tab

WATCH_CLICK = """() => {
  const text = () => document.querySelector(".st-key-findings, .st-key-lattice-concept")?.innerText;
  const before = text();
  window.answered = new Promise((resolve) => {
    const look = (start) =>
      text() && text() !== before
        ? resolve((performance.now() - start) / 1000)
        : requestAnimationFrame(() => look(start));
    addEventListener("pointerup", () => look(performance.now()), { once: true, capture: true });
  });
}"""


def command(*arguments):
    line = [sys.executable, "-m", "hassescope_explorer", *map(str, arguments)]
    return best_time(lambda: subprocess.run(line, check=True, capture_output=True))[0]


def first_discover(*arguments):
    """With an empty cache, against the imports that it cannot do without."""
    imports = [sys.executable, "-c", "import pandas, numba"]
    least = best_time(lambda: subprocess.run(imports, check=True))[0]
    line = [sys.executable, "-m", "hassescope_explorer", "discover", *map(str, arguments)]

    def run():
        with tempfile.TemporaryDirectory() as empty:
            environment = os.environ | {"NUMBA_CACHE_DIR": empty}
            subprocess.run(line, check=True, capture_output=True, env=environment)

    seconds = best_time(run, repeats=2, budget=60)[0]
    return f"{duration(seconds)}, {seconds / least:.0f}× `import pandas, numba`"


def start(browser, **environment):
    """The seconds from the command to the first page, and to the first search's playback."""
    begun = time.perf_counter()
    with Server(env=os.environ | environment) as server:
        tab = Tab(browser, server.address)
        page = time.perf_counter() - begun
        tab.button("Run").click()
        tab.page.get_by_text("Playing back").wait_for()
        searched = time.perf_counter() - begun
        tab.page.context.close()
    return f"{duration(page)}; {duration(searched)}"


def clicks(browser, arguments, prepare):
    """The median time from a click on a concept to its panel."""
    times = []
    with Server(*arguments) as server:
        tab = Tab(browser, server.address)
        prepare(tab)
        time.sleep(3)
        for node in (1, 2, 3, 1, 2):
            tab.page.evaluate(WATCH_CLICK)
            tab.page.locator("[data-node] .disc").nth(node).click(force=True)
            times.append(tab.page.evaluate("window.answered"))
            tab.wait()
        tab.page.context.close()
    return duration(statistics.median(times))


def search(tab):
    tab.search()
    tab.go_to("explore")


def search_and_hand_on(tab):
    search(tab)
    tab.page.get_by_text("Hand on", exact=True).click()
    tab.wait()
    tab.page.get_by_role("heading").first.scroll_into_view_if_needed()


def open_whole_lattice(tab):
    tab.go_to("explore")
    tab.choose("View", "Whole")
    tab.page.get_by_text("All 256 concepts").wait_for()


def rows(browser, folder):
    chess, credit = hs.sample_path("chess"), hs.sample_path("german-credit")
    yield "`hassescope --help`", duration(command("--help"))
    won = ["--target", "class", "--positive", "won"]
    yield "`hassescope discover` on chess", duration(command("discover", chess, *won))
    yield "The first `discover` ever, on German credit", first_discover(credit, *won[:2])
    yield "The first page; the first search", start(browser)
    yield "The same on the very first start", start(browser, NUMBA_CACHE_DIR=str(folder))

    yield "A click in the diagram of German credit", clicks(browser, [credit, *won[:2]], search)
    cube, large = folder / "cube.cxt", folder / "large.csv"
    cube.write_text(hs.write_cxt(hs.Context.from_frame(pd.DataFrame(np.eye(8) == 0))))
    yield "A click among 256 concepts", clicks(browser, [cube], open_whole_lattice)
    write(large, long_table, 1_000_000)
    for name, prepare in (("", search), (", with Hand on open", search_and_hand_on)):
        yield f"A click on a million rows{name}", clicks(browser, [large, "--target", "y"], prepare)


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print_table(["Waiting for", "Time"], rows(chromium, Path(scratch)))
