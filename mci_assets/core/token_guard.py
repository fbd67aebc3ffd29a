"""The login of every local web page. Any account on a machine can reach its 127.0.0.1."""

import secrets
import socket
from contextlib import suppress
from urllib.parse import quote

import uvicorn
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from mci_assets.core.files import short_hash

HOST = "127.0.0.1"
TOKEN_VARIABLE = "MCI_TOKEN"
"""How a child process gets the token. Other accounts see command lines, but not environments."""
REFUSAL = "Open the whole address that mci printed, with its token. It changes each time mci starts."
SHUTDOWN_S = 2


def new_token() -> str:
    return secrets.token_hex(24)


def login_address(port: int, token: str) -> str:
    return f"http://{HOST}:{port}/?token={token}"


def listen(port: int) -> socket.socket:
    """Listen on this machine alone. Port 0 is any free one."""
    listener = socket.create_server((HOST, port))
    # asyncio does this only for sockets that it makes itself. Without it, an answer may wait for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def serve(app: ASGIApp, listener: socket.socket, token: str) -> None:
    """Serve an app to those who have the token, until the process is told to stop."""
    config = uvicorn.Config(TokenGuard(app, token), log_level="warning", timeout_graceful_shutdown=SHUTDOWN_S)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


class TokenGuard:
    """Pass on only requests and websockets that carry the token.

    A browser trades `?token=` for a cookie. A program sends `Authorization: Bearer TOKEN`.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        if not token:
            raise ValueError("An empty token would admit everyone")
        self._app, self._token = app, token
        # Cookies ignore ports: servers with one token share a login, and others must not overwrite it.
        self._cookie = f"mci-{short_hash(token, 8)}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app if scope["type"] == "lifespan" else self._responder(HTTPConnection(scope))
        await app(scope, receive, send)

    def _responder(self, request: HTTPConnection) -> ASGIApp:
        if request.scope.get("method") == "GET" and self._is_token(request.query_params.get("token", "")):
            return self._log_in(request)
        if self._is_token(request.headers.get("authorization", "").removeprefix("Bearer ")):
            return self._app
        if self._is_token(request.cookies.get(self._cookie, "")) and _is_from_own_page(request):
            return self._app
        return WebSocketClose() if request.scope["type"] == "websocket" else PlainTextResponse(REFUSAL, 403)

    def _is_token(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(errors="replace"), self._token.encode())

    def _log_in(self, request: HTTPConnection) -> Response:
        """Set the cookie, and take the token out of the address bar."""
        query = request.url.remove_query_params("token").query
        path = "/" + quote(request.scope["path"].lstrip("/"))
        response = RedirectResponse(f"{path}?{query}" if query else path, 303)
        response.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
        return response


def _is_from_own_page(request: HTTPConnection) -> bool:
    """SameSite counts a page on any other port of this machine as our own, so look at the origin too."""
    origin = request.headers.get("origin")
    return origin is None or origin.partition("://")[2] == request.headers.get("host")
