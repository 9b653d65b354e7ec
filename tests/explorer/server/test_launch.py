import asyncio
import http.client
import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

from driving import Server
from hassescope import InputError
from hassescope_explorer.cli import main
from hassescope_explorer.server import guard, launch


def answer(kind, **headers):
    """The first message that the guard, before an app that only says 200, sends to a request."""
    sent = []

    async def app(_scope, _receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": []})

    async def send(message):
        sent.append(message)

    scope = {"type": kind, "headers": [(k.encode(), v.encode()) for k, v in headers.items()]}
    with ThreadPoolExecutor() as thread:  # Playwright may hold this thread's event loop.
        thread.submit(asyncio.run, guard.local_only(app)(scope, None, send)).result()
    return sent[0]


@pytest.mark.parametrize("host", ["127.0.0.1:8501", "localhost:8501"])
def test_the_explorers_own_page_is_let_in(host):
    assert answer("websocket", host=host, origin=f"http://{host}")["status"] == 200


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"host": "rebound.invalid:8501"},
        {"host": "localhost.invalid"},
        {"host": "127.0.0.1:8501", "origin": "http://site.invalid"},
        {"host": "127.0.0.1:8501", "origin": "http://127.0.0.1:9000"},
        {"host": "127.0.0.1:8501", "origin": "null"},
    ],
)
def test_foreigners_never_reach_streamlit(headers):
    assert answer("http", **headers)["status"] == 403
    assert answer("websocket", **headers)["type"] == "websocket.close"


def test_a_taken_port_is_avoided_unless_it_was_asked_for(monkeypatch):
    with socket.create_server((launch.ADDRESS, 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(launch, "USUAL_PORT", port)
        assert launch.free_port(None) not in (0, port)
        with pytest.raises(InputError, match=f"Port {port} is not free"):
            launch.free_port(port)


def test_the_bare_command_opens_the_browser_on_the_sample(monkeypatch):
    served = []
    monkeypatch.setattr(launch, "USUAL_PORT", 0)
    monkeypatch.setattr(launch, "serve", lambda *given, **how: served.append((*given, how)))
    assert CliRunner().invoke(main, [], catch_exceptions=False).exit_code == 0
    [(workspace, _port, how)] = served
    assert (workspace.sample.name, how) == ("chess", {"open_browser": True})


def test_a_served_explorer_ignores_unsafe_configuration_and_ends_cleanly(tmp_path):
    unsafe = {"STREAMLIT_SERVER_ADDRESS": "127.0.0.2", "STREAMLIT_SERVER_BASE_URL_PATH": "moved"}
    with Server(env=os.environ | unsafe, cwd=tmp_path) as server:
        port = urlsplit(server.address).port

        def get(path, **headers):
            connection = http.client.HTTPConnection(launch.ADDRESS, port)
            connection.request("GET", path, headers=headers)
            return connection.getresponse()

        assert get("/").getheader("Content-Security-Policy").startswith("default-src 'self'")
        assert get("/plotly.min.js").status == 200
        assert get("/", Host="rebound.invalid").status == 403
        if sys.platform == "linux":  # A server on all interfaces would hold this address too.
            socket.create_server(("127.0.0.2", port)).close()
    assert server.process.returncode == 0
    assert list(tmp_path.iterdir()) == []
