import asyncio
import http.client
import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Queue
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from click.testing import CliRunner

from driving import Server
from hassescope import InputError, Settings, sample_path
from hassescope_explorer.cli import main
from hassescope_explorer.server import guard, launch

ACCESS = guard.Access()
COOKIE = f"hassescope-token={ACCESS.token}"


def answer(kind, query="", cookie=COOKIE, **headers):
    """The first message that the guard, before an app that only says 200, sends to a request."""
    sent = []

    async def app(_scope, _receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": []})

    async def send(message):
        sent.append(message)

    lines = [(k.encode(), v.encode()) for k, v in (headers | {"cookie": cookie}).items()]
    scope = {"type": kind, "headers": lines, "query_string": query.encode()}
    with ThreadPoolExecutor() as thread:  # Playwright may hold this thread's event loop.
        thread.submit(asyncio.run, guard.owner_only(app, ACCESS)(scope, None, send)).result()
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


@pytest.mark.parametrize(
    "token",
    ["", "é", ACCESS.token[:-1], guard.Access().token],
    ids=["none", "accented", "short", "old"],
)
def test_without_the_token_nothing_is_served(token):
    request = {
        "host": "127.0.0.1",
        "query": f"token={token}",
        "cookie": f"hassescope-token={token}",
    }
    assert answer("http", **request)["status"] == 403
    assert answer("websocket", **request)["type"] == "websocket.close"


def test_the_token_becomes_a_cookie_that_other_ports_are_not_sent():
    headers = dict(answer("http", f"token={ACCESS.token}", "", host="127.0.0.1")["headers"])
    assert headers[b"location"].decode() == f"{ACCESS.path}/"
    assert {COOKIE, f"Path={ACCESS.path}", "HttpOnly"} <= {
        *headers[b"set-cookie"].decode().split("; ")
    }


def test_the_browser_is_given_a_private_file_and_not_the_token(monkeypatch):
    opened = Queue()
    monkeypatch.setattr(launch.webbrowser, "open", opened.put)
    with launch._opened_in_browser("http://127.0.0.1:1/?token=secret"):
        argument = opened.get(timeout=60)
        file = Path(url2pathname(urlsplit(argument).path))
        assert "secret" not in argument
        assert "token=secret" in file.read_text()
        assert sys.platform == "win32" or file.parent.stat().st_mode & 0o077 == 0
    assert not file.exists()


def test_columns_may_be_named_in_another_letter_case():
    given = Settings(target="SPECIES", ignore=("Island",), kinds={"YEAR": "category"})
    taken = launch.first_workspace(sample_path("penguins"), given).settings
    assert taken == Settings(target="species", ignore=("island",), kinds={"year": "category"})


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
    assert (workspace.sample.name, how) == ("titanic", {"open_browser": True})


def test_a_served_explorer_ignores_unsafe_configuration_and_ends_cleanly(tmp_path):
    unsafe = {"STREAMLIT_SERVER_ADDRESS": "127.0.0.2", "STREAMLIT_SERVER_BASE_URL_PATH": "moved"}
    with Server(env=os.environ | unsafe, cwd=tmp_path) as server:
        port = urlsplit(server.address).port

        def get(path, **headers):
            connection = http.client.HTTPConnection(launch.ADDRESS, port)
            connection.request("GET", path, headers=headers)
            return connection.getresponse()

        welcome = get(f"/?{urlsplit(server.address).query}")
        base, cookie = welcome.getheader("Location"), welcome.getheader("Set-Cookie").split(";")[0]
        policy = get(base, Cookie=cookie).getheader("Content-Security-Policy")
        assert policy.startswith("default-src 'self'")
        for path in ("", "cuts", "plotly.min.js", "_stcore/health", "favicon.png"):
            assert (get(base + path, Cookie=cookie).status, get(base + path).status) == (200, 403)
        for path in ("_stcore/stream", "_stcore/upload_file/a/b", "media/a.csv", "restore"):
            assert get(base + path).status == 403
        assert base.strip("/") not in get("/").read().decode()
        assert get(base, Cookie=cookie, Host="rebound.invalid").status == 403
        if sys.platform == "linux":  # A server on all interfaces would hold this address too.
            socket.create_server(("127.0.0.2", port)).close()
    assert server.process.returncode == 0
    assert list(tmp_path.iterdir()) == []
