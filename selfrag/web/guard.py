"""Turn a request away before any work: its Host, its Origin, its token and its size."""

import asyncio
import hmac
import html
import ipaddress
from collections.abc import Callable, Collection
from http import HTTPStatus
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from selfrag.text.clean import encodable
from selfrag.web.workers import CLIENT_LEFT, FULL, Workers

UPLOAD_SECONDS = 10
MAX_BODY_BYTES = 1_000_000
MAX_SHEET_BYTES = 20_000_000  # a full grid, with its quotes
_LINK_WITH_NO_TOKEN = "It needs the access token, which a link cannot carry. Click the link on the page itself."
_ERROR_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>The file cannot be opened</title>
<link rel="stylesheet" href="../../static/page.css">
<main><h1>The file cannot be opened</h1><p>{message}</p><p><a href="../../">Go to the page</a></p></main>
</html>"""
_PUBLIC = ("/", "/healthz", "/docs", "/openapi.json")  # these and the static files hold nothing from the documents


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def error_response(scope: Scope, status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    """JSON, except to a person who has followed a link to an original."""
    path, message = scope["path"], encodable(message)  # it may quote the request
    if path.endswith("/file") and "text/html" in Headers(scope=scope).get("accept", ""):
        said = _LINK_WITH_NO_TOKEN if status == HTTPStatus.UNAUTHORIZED else message
        return HTMLResponse(_ERROR_PAGE.format(message=html.escape(said)), status, headers)
    error = {"message": message, "type": "selfrag_error", "code": status} if path.startswith("/v1/") else message
    return JSONResponse({"error": error}, status, headers)


def declares_more_than(max_bytes: int, headers: Headers) -> bool:
    length = headers.get("content-length", "")
    return length.isdecimal() and (len(length) > 12 or int(length) > max_bytes)  # int() refuses a very long number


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
        objection = self._objection(scope["method"], scope["path"], headers)
        if not objection and scope["method"] == "POST":
            if scope["path"] == "/documents":  # a file is too large to hold in memory, and its route bounds it
                return await self._app(scope, receive, send)
            max_bytes = MAX_SHEET_BYTES if scope["path"] == "/sheet" else MAX_BODY_BYTES
            objection = await self._read(receive, body, headers, max_bytes)
        if objection:
            self._on_error(objection[0])
            extra = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 408: {"Connection": "close"}}
            return await error_response(scope, *objection, extra.get(objection[0]))(scope, receive, send)

        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        # Every other body is JSON, whatever `curl -d` calls it. The Origin check is what stops another site's form.
        MutableHeaders(scope=scope)["content-type"] = "application/json"
        return await self._app(scope, replay, send)

    async def _read(
        self, receive: Receive, body: bytearray, headers: Headers, max_bytes: int
    ) -> tuple[int, str] | None:
        """Read into `body`, or return the status and message that refuse it. It holds a place in the queue."""
        too_large = 413, f"The body is too large; keep it to {max_bytes:,} bytes."
        if declares_more_than(max_bytes, headers):
            return too_large
        if self._workers.places < 1:
            return FULL
        self._workers.places -= 1
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                while (message := await receive())["type"] != "http.disconnect":
                    body += message.get("body", b"")
                    if len(body) > max_bytes:
                        return too_large
                    if not message.get("more_body"):
                        return None
                return CLIENT_LEFT, "The client left."
        except TimeoutError:
            return 408, f"The body did not arrive within {UPLOAD_SECONDS} seconds; send it again."
        finally:
            self._workers.places += 1

    def _objection(self, method: str, path: str, headers: Headers) -> tuple[int, str] | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            name, source = urlsplit(f"//{host}").hostname or "", urlsplit(origin or "")
        except ValueError:
            return 400, "The Host or Origin header is malformed."
        # Another site can point a name of its own at us, but not an address.
        if not (is_loopback(name) or name in self._hosts or (self._token and _address(name))):
            return 400, "This Host is not allowed; start the server with --allow-host NAME."
        is_ours = origin is None or source.netloc.lower() == host.lower() or source.hostname in self._hosts
        has_lost_its_origin = origin is None and headers.get("sec-fetch-site") == "cross-site"
        if not is_ours or (has_lost_its_origin and method != "GET"):  # another site may link to the page
            return 403, "Requests from another site's pages are not allowed."
        if self._token and path not in _PUBLIC and not path.startswith("/static"):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.encode("latin-1"), self._token.encode()):
                advice = "Send the header Authorization: Bearer TOKEN."
                return 401, f"The token is wrong. {advice}" if given else advice
        return None
