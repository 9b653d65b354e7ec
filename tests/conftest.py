"""Fixtures that drive the explorer: `explorer` in this process, `tab` in a real browser."""

import gc
import os
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from driving import Explorer, Server, Tab

_LOOPBACK_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]


def pytest_sessionstart(session):
    """Fill the kernels' cache before the workers start, or each would compile them for itself."""
    if session.config.pluginmanager.has_plugin("dsession"):
        command = [sys.executable, "-m", "hassescope_explorer.session.compiling"]
        parts = ("call_fast_search", "call_papers_search", "call_other_kernels")
        for process in [subprocess.Popen([*command, part]) for part in parts]:
            process.wait()


def pytest_collection_modifyitems(items):
    """A browser on a busy machine may lose a click. The summary names a test that was run again."""
    for item in items:
        if "chromium" in item.fixturenames or "firefox" in item.fixturenames:
            item.add_marker(pytest.mark.flaky(reruns=1))


def pytest_collection_finish():
    """The libraries are loaded by now, and the garbage collector need not walk them again."""
    gc.freeze()


@pytest.fixture
def explorer():
    """`explorer("cuts", "glass", mode="global")` opens a page on a sample, an Upload or a frame."""
    opened = []

    def open_page(page="search", source="chess", **settings):
        opened.append(Explorer.open(page, source, **settings))
        return opened[-1]

    yield open_page
    for app in opened:
        app.workspace.stop_all()


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def chromium():
    """The Chrome or Chromium of this computer."""
    from playwright.sync_api import Error, expect, sync_playwright

    expect.set_options(timeout=20_000)
    paths = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    candidates = [*({"executable_path": path} for path in paths), {"channel": "chrome"}, {}]
    with sync_playwright() as playwright:
        for candidate in candidates:
            with suppress(Error):
                browser = playwright.chromium.launch(
                    **candidate, args=[*_LOOPBACK_ONLY, "--disable-gpu"]
                )
                break
        else:
            _give_up("Chrome or Chromium")
        yield browser
        browser.close()


@pytest.fixture
def firefox(tmp_path):
    """The Firefox of this computer."""
    from firefox import started

    program = shutil.which("firefox-esr") or shutil.which("firefox") or _give_up("Firefox")
    with started(program, tmp_path) as browser:
        yield browser


@pytest.fixture(scope="session")
def _shared_tab(chromium, server):
    """In a new tab, loading the explorer's scripts takes longer than most tests."""
    return Tab(chromium, server.address)


@pytest.fixture
def tab(_shared_tab):
    """A browser tab on a fresh workspace. The test fails if it asks for anything outside."""
    _shared_tab.open()
    yield _shared_tab
    assert _shared_tab.leave() == []


def _give_up(browser):
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    give_up(f"This test needs {browser}, and none was found.")
