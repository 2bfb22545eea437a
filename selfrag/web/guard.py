"""Turn a request away before any work: its Host, its Origin, its token and its size."""

import hmac
import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 1_000_000
_PUBLIC = ("/", "/healthz", "/docs", "/openapi.json")  # these and the static files hold nothing from the documents


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def error_response(path: str, status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    error = {"message": message, "type": "selfrag_error", "code": status} if path.startswith("/v1/") else message
    return JSONResponse({"error": error}, status, headers)


class Guard:
    def __init__(self, app: ASGIApp, token: str | None, hosts: Collection[str]) -> None:
        self._app, self._token, self._hosts = app, token, {host.lower() for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        objection = self._objection(scope["path"], Headers(scope=scope))
        body = bytearray()
        while not objection:
            message = await receive()
            if message["type"] == "http.disconnect":
                return None
            body += message.get("body", b"")
            if len(body) > MAX_BODY_BYTES:
                objection = _TOO_LARGE
            elif not message.get("more_body"):
                break
        if objection:
            headers = {"WWW-Authenticate": "Bearer"} if objection[0] == 401 else None
            return await error_response(scope["path"], *objection, headers)(scope, receive, send)

        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        # Every body is JSON, whatever `curl -d` calls it. The Origin check is what stops another site's form.
        MutableHeaders(scope=scope)["content-type"] = "application/json"
        return await self._app(scope, replay, send)

    def _objection(self, path: str, headers: Headers) -> tuple[int, str] | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            name, source = urlsplit(f"//{host}").hostname or "", urlsplit(origin or "")
        except ValueError:
            return 400, "The Host or Origin header is malformed."
        # Another site can point a name of its own at us, but not an address.
        if not (is_loopback(name) or name in self._hosts or (self._token and _address(name))):
            return 400, "This Host is not allowed; start the server with --allow-host NAME."
        if origin is not None and source.netloc.lower() != host.lower() and source.hostname not in self._hosts:
            return 403, "Requests from another site's pages are not allowed."
        if self._token and path not in _PUBLIC and not path.startswith("/static"):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.encode("latin-1"), self._token.encode()):
                return 401, "Send the header Authorization: Bearer TOKEN."
        length = headers.get("content-length", "")
        return _TOO_LARGE if length.isdecimal() and (len(length) > 12 or int(length) > MAX_BODY_BYTES) else None


_TOO_LARGE = 413, f"The body is too large; keep it to {MAX_BODY_BYTES:,} bytes."
