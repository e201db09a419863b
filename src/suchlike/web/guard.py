"""Who may talk to the server. Every request passes here first, whatever its route."""

import hmac
import ipaddress
import secrets
import socket
from dataclasses import dataclass, field

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

EVERY_INTERFACE = ("0.0.0.0", "::")

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "media-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_NO_TOKEN = "Open the whole address that `suchlike serve` printed, with its token."
_LOCKED_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<title>suchlike</title><h1>This page needs its token</h1>
<p>Open the whole address that <code>suchlike serve</code> printed when it started.
It ends in <code>?token=…</code>, and is new at each start.</p></html>"""


def _new_token() -> str:
    return secrets.token_urlsafe(24)


@dataclass
class Access:
    """Where the server listens, and the secrets that let a client in."""

    host: str
    port: int
    token: str = field(default_factory=_new_token, repr=False)
    # A browser's command line can be read by every user, so it gets a token that works once.
    launch_token: str | None = field(default_factory=_new_token, repr=False)

    @property
    def cookie(self) -> str:
        # Browsers share cookies between the ports of a host.
        return f"suchlike-{self.port}"

    @property
    def address(self) -> str:
        return f"{self.origin}/?token={self.token}"

    @property
    def launch_address(self) -> str:
        return f"{self.origin}/?token={self.launch_token}"

    @property
    def origin(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    def is_ours(self, host_header: str) -> bool:
        """Whether a Host header names this server. Its port may be that of a tunnel."""
        name, colon, port = host_header.lower().rpartition(":")
        if not (colon and port.isdecimal()):
            name = host_header.lower()
        name = name.removeprefix("[").removesuffix("]")
        if name in ("localhost", "127.0.0.1", "::1", self.host.lower()):
            return True
        if self.host not in EVERY_INTERFACE:
            return False
        try:
            # Only a name can be pointed at us by a stranger's DNS, never a bare address.
            ipaddress.ip_address(name)
        except ValueError:
            machine = socket.gethostname().lower()
            return name in (machine, f"{machine.partition('.')[0]}.local")
        return True


class Guard:
    """Refuses foreign hosts, foreign origins and requests without the token."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        answer: ASGIApp = self._intercept(Request(scope)) or self._app
        await answer(scope, receive, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        access, headers = self._access, request.headers
        host = headers.get("host", "")
        if not access.is_ours(host):
            return _refusal(403, "The Host header does not name this server.")
        is_page = request.method == "GET" and request.scope["path"] == "/"
        site = headers.get("sec-fetch-site", "none")
        origin = headers.get("origin", f"http://{host}")
        if not is_page and (
            site not in ("none", "same-origin")
            or origin.lower() not in (f"http://{host.lower()}", f"https://{host.lower()}")
        ):
            return _refusal(403, "Requests from another origin are refused.")

        in_address = request.query_params.get("token")
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        offered = (
            in_address,
            request.cookies.get(access.cookie),
            bearer if scheme.lower() == "bearer" else None,
        )
        admitted = any(_same(token, access.token) for token in offered)
        if is_page and _same(in_address, access.launch_token):
            access.launch_token, admitted = None, True
        if not admitted:
            refusal = HTMLResponse(_LOCKED_PAGE, 401) if is_page else _refusal(401, _NO_TOKEN)
            refusal.headers["WWW-Authenticate"] = "Bearer"
            return refusal
        if is_page and in_address is not None:
            # After a link on another site, a redirect would be followed without a Strict cookie.
            welcome = (
                HTMLResponse('<meta http-equiv="refresh" content="0; url=/">')
                if site == "cross-site"
                else RedirectResponse("/", 303)
            )
            welcome.set_cookie(access.cookie, access.token, httponly=True, samesite="strict")
            return welcome
        return None


def _same(offered: str | None, token: str | None) -> bool:
    if not offered or not token:
        return False
    return hmac.compare_digest(offered.encode(errors="replace"), token.encode())


def _refusal(status: int, reason: str) -> Response:
    return JSONResponse({"detail": reason}, status)
