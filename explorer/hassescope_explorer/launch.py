"""Serves the explorer on this computer alone, and opens it in the browser."""

import asyncio
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from hassescope import limits
from hassescope.errors import InputError
from hassescope.settings import Settings
from hassescope_explorer import guard, theme

ADDRESS = "127.0.0.1"
USUAL_PORT = 8501

# Given here, these beat any configuration file or environment variable.
OPTIONS = {
    "server.address": ADDRESS,
    "server.allowedHosts": list(guard.LOCAL_NAMES),
    "server.baseUrlPath": "",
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
    "runner.postScriptGC": False,
}


def launch(file: Path | None, settings: Settings, port: int | None, open_browser: bool) -> None:
    """Serve until Ctrl-C."""
    from hassescope_explorer import app, state

    port = free_port(port)

    @asynccontextmanager
    async def lifespan(_app: object) -> AsyncIterator[None]:
        address = f"http://{ADDRESS}:{port}"
        print(f"Hassescope is at {address} (Ctrl-C ends it)", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        tending = asyncio.create_task(_tend_tabs())
        yield
        tending.cancel()

    async def _tend_tabs() -> None:
        while True:
            await asyncio.sleep(1)
            state.tend_closed_tabs()

    server = st.App(
        app.main,
        lifespan=lifespan,
        routes=[Route("/plotly.min.js", _plotly_script)],
        middleware=[Middleware(guard.local_only)],
    )
    with suppress(KeyboardInterrupt):
        server.run(config=OPTIONS | theme.OPTIONS | {"server.port": port})


def free_port(wanted: int | None) -> int:
    """The wanted port; without a wish, the usual one, or any other if that is taken."""
    for port in [wanted] if wanted is not None else [USUAL_PORT, 0]:
        with suppress(OSError), socket.create_server((ADDRESS, port)) as probe:
            return int(probe.getsockname()[1])
    raise InputError(f"Port {wanted} is not free. Leave out --port to get one that is.")


async def _plotly_script(_request: Request) -> FileResponse:
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"))
