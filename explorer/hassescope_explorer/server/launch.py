"""Serves the explorer on this computer alone, and opens it in the browser."""

import asyncio
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse
from starlette.routing import Route

from hassescope.base import limits
from hassescope.base.errors import InputError
from hassescope.base.writing import write_file
from hassescope.model.column_settings import named_columns, with_names
from hassescope.model.settings import Settings
from hassescope.reading.engines.places import Place
from hassescope.reading.samples import OPENING_SAMPLE
from hassescope_explorer import app
from hassescope_explorer.components import theme
from hassescope_explorer.server import guard
from hassescope_explorer.session import recovery, state, warmup
from hassescope_explorer.session.workspace import Workspace

ADDRESS = "127.0.0.1"
USUAL_PORT = 8501

# Given here, these beat any configuration file or environment variable.
OPTIONS = {
    "server.address": ADDRESS,
    "server.allowedHosts": list(guard.LOCAL_NAMES),
    "server.enableAgentApi": False,
    "server.enableCORS": True,
    "server.enableStaticServing": False,
    "server.enableXsrfProtection": True,
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.maxUploadSize": limits.FILE_BYTES // 1_000_000,
    "server.showEmailPrompt": False,
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "global.developmentMode": False,
    "global.disableWidgetStateDuplicationWarning": True,
    "logger.hideWelcomeMessage": True,
    "logger.level": "error",
    "runner.postScriptGC": False,
}


def first_workspace(file: Path | str | None, settings: Settings) -> Workspace:
    """What each new tab opens on. A file that cannot be read is refused here, not in the page."""
    sample = OPENING_SAMPLE
    is_asked = settings.target or settings.period
    start = settings if is_asked else sample.settings.replace(**settings.changed())
    workspace = Workspace(sample.path, start)
    if file:
        workspace.open(Place.of(file) or Path(file), settings)
    raw, given = workspace.raw(), workspace.settings
    spelled = raw.spelled_as(named_columns(given)).frame.columns
    workspace.load(
        workspace.source, with_names(given, dict(zip(spelled, raw.frame.columns, strict=True)))
    )
    table = workspace.table()
    if target := workspace.settings.target:
        table.column(target)
    return workspace


def serve(first: Workspace, port: int, *, open_browser: bool) -> None:
    """Serve until Ctrl-C."""
    access = guard.Access()

    def page() -> None:
        try:
            app.main(first)
        finally:
            warmup.page_is_drawn.set()

    async def restore(request: Request) -> PlainTextResponse:
        try:
            workspace = await run_in_threadpool(recovery.restored, first, await request.body())
        except msgspec.DecodeError as error:
            return PlainTextResponse(str(error), 400)
        return PlainTextResponse(state.add_tab(workspace))

    @asynccontextmanager
    async def lifespan(_app: object) -> AsyncIterator[None]:
        address = f"http://{ADDRESS}:{port}/?token={access.token}"
        print(f"Hassescope is at {address} (Ctrl-C ends it)", flush=True)
        with _opened_in_browser(address) if open_browser else nullcontext():
            warmup.begin(_load_pages)
            tending = asyncio.create_task(_tend_tabs())
            yield
            tending.cancel()
            state.stop_all_tabs()

    server = st.App(
        page,
        lifespan=lifespan,
        routes=[
            Route(f"{access.path}/plotly.min.js", _plotly_script),
            Route(f"{access.path}/restore", restore, methods=["POST"]),
        ],
        middleware=[Middleware(guard.owner_only, access)],
    )
    place = {"server.port": port, "server.baseUrlPath": access.path.lstrip("/")}
    with suppress(KeyboardInterrupt):
        server.run(config=OPTIONS | theme.OPTIONS | place)


def _load_pages() -> None:
    """What shows a result takes long to import, and the first screen does without it."""
    import hassescope_explorer.components.subgroups
    import hassescope_explorer.pages.explore.trials  # noqa: F401


@contextmanager
def _opened_in_browser(address: str) -> Iterator[None]:
    """All users can see a browser's command line. So it gets a private file that leads on."""
    with TemporaryDirectory(prefix="hassescope-") as folder:
        file = Path(folder, "open.html")
        write_file(file, f'<meta http-equiv="refresh" content="0;url={address}">'.encode())
        threading.Thread(target=webbrowser.open, args=[file.as_uri()], daemon=True).start()
        yield


def free_port(wanted: int | None) -> int:
    """The wanted port; without a wish, the usual one, or any other if that is taken."""
    for port in [wanted] if wanted is not None else [USUAL_PORT, 0]:
        with suppress(OSError), socket.create_server((ADDRESS, port)) as probe:
            return int(probe.getsockname()[1])
    raise InputError(f"Port {wanted} is not free. Leave out --port to get one that is.")


async def _plotly_script(_request: Request) -> FileResponse:
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"))


async def _tend_tabs() -> None:
    while True:
        await asyncio.sleep(1)
        state.tend_closed_tabs()
