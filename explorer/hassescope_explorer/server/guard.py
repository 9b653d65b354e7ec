"""Keeps the explorer, and the data in it, on this computer and with the user who started it."""

import secrets
from dataclasses import dataclass, field

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOCAL_NAMES = ("127.0.0.1", "localhost")

_COOKIE = "hassescope-token"
_HEADERS = {
    # Should some text of the user's ever be read as markup, the browser still fetches nothing.
    "Content-Security-Policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "same-origin",
}
_REFUSAL = (
    "Open the address that Hassescope printed when it started, with its token.\n"
    "Each start has a new one."
)


@dataclass(frozen=True)
class Access:
    """The printed address carries the token. The browser swaps it for a cookie.

    Browsers send a host's cookies to all of its ports, where other users may listen. So the
    explorer lives under a path that they cannot guess, and the cookie is for that path alone.
    """

    token: str = field(default_factory=lambda: secrets.token_hex(24))
    path: str = field(default_factory=lambda: f"/{secrets.token_hex(8)}")

    def accepts(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(), self.token.encode())


def owner_only(app: ASGIApp, access: Access) -> ASGIApp:
    """Middleware that refuses all requests but local ones with the token."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        responder = app if scope["type"] == "lifespan" else choose(HTTPConnection(scope))
        await responder(scope, receive, send_with_headers)

    def choose(request: HTTPConnection) -> ASGIApp:
        is_http = request.scope["type"] == "http"
        if _is_local(request.headers):
            if is_http and access.accepts(request.query_params.get("token", "")):
                return _welcome(access)
            if access.accepts(request.cookies.get(_COOKIE, "")):
                return app
        return PlainTextResponse(_REFUSAL, 403) if is_http else WebSocketClose(code=1008)

    return guarded


def _welcome(access: Access) -> Response:
    """The token leaves the address bar, which a projector may show."""
    response = RedirectResponse(f"{access.path}/", headers={"Cache-Control": "no-store"})
    response.set_cookie(_COOKIE, access.token, path=access.path, httponly=True, samesite="lax")
    return response


def _is_local(headers: Headers) -> bool:
    """Streamlit checks only the Host of WebSockets, and to judge a foreign Origin it would ask an
    outside service for this computer's address.
    """
    host = headers.get("host", "")
    own_origin = f"http://{host}"
    return host.partition(":")[0] in LOCAL_NAMES and headers.get("origin", own_origin) == own_origin
