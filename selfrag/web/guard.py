"""Turn a request away before any work: its Host, its Origin, its token and its size."""

import asyncio
import hmac
import ipaddress
from collections.abc import Callable, Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from selfrag.text.clean import encodable
from selfrag.web.workers import CLIENT_LEFT, FULL, Workers

UPLOAD_SECONDS = 10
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
    message = encodable(message)  # it may quote the request
    error = {"message": message, "type": "selfrag_error", "code": status} if path.startswith("/v1/") else message
    return JSONResponse({"error": error}, status, headers)


class Guard:
    def __init__(
        self,
        app: ASGIApp,
        workers: Workers,
        on_error: Callable[[int], object],
        token: str | None,
        hosts: Collection[str],
    ) -> None:
        self._workers, self._on_error = workers, on_error
        self._app, self._token, self._hosts = app, token, {host.lower() for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, body = Headers(scope=scope), bytearray()
        objection = self._objection(scope["path"], headers)
        if not objection and scope["method"] == "POST":
            objection = await self._read(receive, body)
        if objection:
            self._on_error(objection[0])
            extra = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 408: {"Connection": "close"}}
            return await error_response(scope["path"], *objection, extra.get(objection[0]))(scope, receive, send)

        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        # Every body is JSON, whatever `curl -d` calls it. The Origin check is what stops another site's form.
        MutableHeaders(scope=scope)["content-type"] = "application/json"
        return await self._app(scope, replay, send)

    async def _read(self, receive: Receive, body: bytearray) -> tuple[int, str] | None:
        """Read into `body`, or return the status and message that refuse it. It holds a place in the queue."""
        if self._workers.places < 1:
            return FULL
        self._workers.places -= 1
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                while (message := await receive())["type"] != "http.disconnect":
                    body += message.get("body", b"")
                    if len(body) > MAX_BODY_BYTES:
                        return _TOO_LARGE
                    if not message.get("more_body"):
                        return None
                return CLIENT_LEFT, "The client left."
        except TimeoutError:
            return 408, f"The body did not arrive within {UPLOAD_SECONDS} seconds; send it again."
        finally:
            self._workers.places += 1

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
                advice = "Send the header Authorization: Bearer TOKEN."
                return 401, f"The token is wrong. {advice}" if given else advice
        length = headers.get("content-length", "")
        return _TOO_LARGE if length.isdecimal() and (len(length) > 12 or int(length) > MAX_BODY_BYTES) else None


_TOO_LARGE = 413, f"The body is too large; keep it to {MAX_BODY_BYTES:,} bytes."
