"""Keeps the explorer, and the user's data in it, on this computer."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOCAL_NAMES = ("127.0.0.1", "localhost")

# Should some text of the user's ever be read as markup, the browser still fetches nothing.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; frame-ancestors 'self'"


def local_only(app: ASGIApp) -> ASGIApp:
    """Middleware that refuses a foreign Host or Origin, and forbids the page outside requests.

    Streamlit checks only the Host of WebSockets, and to judge a foreign Origin it would ask an
    outside service for this computer's address.
    """

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        if scope["type"] == "lifespan" or _is_local(Headers(scope=scope)):
            await app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await WebSocketClose(code=1008)(scope, receive, send)
        else:
            await PlainTextResponse("Open the explorer at 127.0.0.1.", 403)(scope, receive, send)

    return guarded


def _is_local(headers: Headers) -> bool:
    host = headers.get("host", "")
    own_origin = f"http://{host}"
    return host.partition(":")[0] in LOCAL_NAMES and headers.get("origin", own_origin) == own_origin
