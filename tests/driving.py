"""Ways to use the explorer from a test."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urljoin

from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import Widget

SLOW = 180
"""Seconds that suffice even if the kernels must be compiled first."""

PROJECTOR = {"width": 1024, "height": 768}

LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text(encoding="utf-8")


def plain(markdown):
    """What `text.literal` was given."""
    return re.sub(r"\\(.)", r"\1", markdown).replace("\N{WORD JOINER}", "")


def _script(first):
    from hassescope_explorer.app import main

    main(first)


class Explorer(AppTest):
    """The whole app under AppTest. Stages are waited for, and a crash fails the test."""

    @classmethod
    def open(cls, page, source, **settings):
        import pandas as pd

        from hassescope.model.settings import Settings
        from hassescope.reading import read_raw
        from hassescope.reading.samples import SAMPLES
        from hassescope_explorer.session.workspace import Workspace

        start = Settings()
        if isinstance(source, str):
            source, start = SAMPLES[source].path, SAMPLES[source].settings
        elif isinstance(source, pd.DataFrame):
            source = read_raw(source)
        first = Workspace(source, start.replace(**settings))
        app = AppTest.from_function(_script, args=[first], default_timeout=SLOW)
        app.__class__ = cls
        return app.go_to(page)

    @property
    def workspace(self):
        return self.session_state["screen"].workspace

    @property
    def errors(self):
        return [plain(error.value) for error in self.error]

    @property
    def words(self):
        """All the running text of the page."""
        kinds = [self.markdown, self.caption, self.text, self.info, self.success, self.warning]
        return plain("\n".join(element.value for kind in kinds for element in kind))

    def sent(self, name):
        """The data of a browser component."""
        components = (each.proto for each in self.get("bidi_component"))
        [found] = (each for each in components if each.component_name == name)
        return json.loads(found.json)

    def go_to(self, page):
        from streamlit.util import calc_hash

        self._page_hash = calc_hash(page)  # `switch_page` takes only pages that are scripts.
        return self.run()

    def search(self):
        """Run the search to its end, and draw the page again."""
        self.workspace.search(self.workspace.problem())
        self.workspace.run.job.wait()
        self.workspace.run.skip()
        return self.run()

    def settle(self):
        """Wait for the jobs that have been started, and draw the page again."""
        for job in self.workspace.jobs:
            job.wait()
        return self.run()

    def _run(self, *args, **kwargs):
        self.session_state["more"] = True  # AppTest cannot unfold More options.
        with (
            patch("hassescope_explorer.session.jobs.PATIENCE", SLOW),
            # Each AppTest would search all installed packages for components. Ours are in none.
            patch("streamlit.components.v2.manifest_scanner.scan_component_manifests", list),
        ):
            super()._run(*args, **kwargs)
        for element in self._tree:  # A renewed widget is found under its first key.
            if isinstance(element, Widget) and element.key:
                element.key = element.key.rstrip()
        assert not self.exception, "\n".join(
            [self.exception[0].message, *self.exception[0].stack_trace]
        )
        return self


class Server:
    """`hassescope explore` as a process of its own, on a free port."""

    def __init__(self, *arguments, **popen):
        command = [sys.executable, "-m", "hassescope_explorer", "explore", "--no-browser"]
        self.process = subprocess.Popen(
            [*command, "--port", "0", *arguments], stdout=subprocess.PIPE, text=True, **popen
        )
        self.address = re.search(r"http://\S+", self.process.stdout.readline())[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(20)
        finally:
            self.process.kill()


class Tab:
    """A Playwright page on the explorer. Requests for anything else are noted."""

    def __init__(self, browser, address, color_scheme="light"):
        self.outside_requests = []
        context = browser.new_context(
            viewport=PROJECTOR,
            color_scheme=color_scheme,
            reduced_motion="reduce",  # A page that is still scrolling closes an open select box.
        )
        context.set_default_timeout(45_000)
        context.on("request", self._note_request)  # A route would switch the browser's cache off.
        self.page = context.new_page()
        self.page.on("console", self._note_refusal_by_policy)
        self._address, self._is_open = address, False
        self.open()

    def open(self):
        """Start on a fresh workspace, unless that has just been done."""
        if not self._is_open:
            self.page.goto(self._address)
            self.page.get_by_role("heading").or_(self.page.get_by_role("alert")).first.wait_for()
        self._is_open = True

    def leave(self):
        """Forget all but the scripts that the browser has compiled. Return the outside requests."""
        self._is_open = False
        for other in self.page.context.pages:
            if other is not self.page:
                other.close()
        self.page.goto(urljoin(self._address, "/left"))  # The same origin, and nothing to load.
        self.page.evaluate("localStorage.clear(); sessionStorage.clear()")
        self.page.set_viewport_size(PROJECTOR)
        self.page.mouse.move(0, 0)
        noted, self.outside_requests = self.outside_requests, []
        return noted

    def button(self, name):
        """The button with this label, whatever its icon."""
        return self.page.get_by_role("button").filter(
            has=self.page.get_by_text(name, exact=True), visible=True
        )

    def go_to(self, page):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=page.capitalize()).click()
        self.wait()

    def choose(self, label, option):
        """Pick an option of a select box."""
        self.page.get_by_role("combobox", name=label).first.click()
        self.page.get_by_role("option", name=option).first.click()
        self.wait()

    def point_at(self, part, **place):
        """Rest on a part of a chart. For 50 ms plotly takes a click to mean the previous part."""
        part.hover(force=True, **place)
        self.page.evaluate("new Promise((rested) => setTimeout(rested, 100))")

    def click_on_chart(self, part, **place):
        self.point_at(part, **place)
        self.page.mouse.down()
        self.page.mouse.up()

    def upload(self, name, data, key="upload"):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        self.page.locator(f".st-key-{key} input[type=file]").set_input_files(file)
        self.page.wait_for_timeout(300)
        self.wait()

    def search(self, *, skip=False):
        """Click Run, and wait for the end of the playback, or skip it."""
        self.button("Run").click()
        if skip:
            self.page.locator(".st-key-pause, .st-key-verdict").first.wait_for()
            # The button goes when the playback ends, which may be at any moment.
            self.button("Skip").evaluate_all("all => all.forEach((each) => each.click())")
        self.page.locator(".st-key-verdict").wait_for()
        self.wait()

    def wait(self):
        """Wait until the page has been drawn."""
        self.page.wait_for_timeout(200)
        self.page.locator("[data-test-script-state=notRunning]").wait_for()

    def assert_fits(self):
        """Fail if a control is cut off at its side, too narrow to use, or lies on another one."""
        faults = self.layout_faults()
        assert not faults, faults

    def layout_faults(self):
        self.wait()
        return self.page.evaluate(LAYOUT_FAULTS)

    def _note_request(self, request):
        if not request.url.startswith((urljoin(self._address, "/"), "blob:", "data:")):
            self.outside_requests.append(request.url)

    def _note_refusal_by_policy(self, message):
        if "Content Security Policy" in message.text:
            self.outside_requests.append(message.text)
