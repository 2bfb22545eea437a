"""One request to a site, within limits of time and size. It never leaves the host that the index's owner named."""

import time
from email.message import Message
from pathlib import PurePosixPath
from typing import NamedTuple

import httpx

from selfrag.errors import InputError, one_line
from selfrag.readers.limits import MB

MAX_MB = 100
MAX_SECONDS = 120  # for one download, with its redirects
MAX_SILENCE_SECONDS = 20
_MAX_REDIRECTS = 5
_ENCODINGS = ("gzip", "identity")  # with others, a few bytes can unpack to gigabytes before they are counted


class NotFetched(Exception):
    """What the address held earlier may still be true. The message has the cause and the fix."""


class Outage(NotFetched):
    """The site is down or busy, so its other pages may fare no better."""


class Gone(NotFetched):
    """The site says that there is no such page."""


class Version(NamedTuple):
    """How a site names one state of a page. Given these back, it sends the page only if it has changed."""

    etag: str = ""
    modified: str = ""


class Download(NamedTuple):
    content: bytes
    media_type: str  # such as "text/html"; empty if the site does not say
    charset: str | None
    file_name: str
    version: Version


def check_url(url: str) -> None:
    try:
        parsed = httpx.URL(url)
    except (httpx.InvalidURL, UnicodeError) as error:
        raise InputError(f"That is not a valid URL ({one_line(error)}); copy it from a browser.") from None
    if parsed.userinfo:
        raise InputError("A password in a URL would be shown in every citation; download the files and ingest those.")
    if not parsed.host:
        raise InputError(f"{url!r} names no host; write it as https://example.org/page.")


def is_on_same_host(url: str, other: str) -> bool:
    """http://example.org and https://example.org are. www.example.org and example.org:8080 are other hosts."""
    try:
        first, second = httpx.URL(url), httpx.URL(other)
        is_plain = first.scheme in ("http", "https") and not first.userinfo
        return is_plain and (first.host, first.port) == (second.host, second.port)
    except (httpx.InvalidURL, UnicodeError):
        return False


def new_client() -> httpx.Client:
    return httpx.Client(headers={"User-Agent": "selfrag", "Accept-Encoding": "gzip"}, timeout=MAX_SILENCE_SECONDS)


def fetch(client: httpx.Client, url: str, known: Version | None = None) -> Download | None:
    """None if the page is still in the `known` version."""
    deadline = time.monotonic() + MAX_SECONDS
    conditions = {"If-None-Match": known.etag, "If-Modified-Since": known.modified} if known else {}
    headers = {name: value for name, value in conditions.items() if value and value.isascii()}
    try:
        for _ in range(_MAX_REDIRECTS + 1):
            with client.stream("GET", url, headers=headers) as response:
                if response.status_code == httpx.codes.NOT_MODIFIED and headers:
                    return None
                if not response.next_request:
                    _check_status(response)
                    return _download(response, deadline)
                url = _redirected(url, str(response.next_request.url))
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise Outage(f"no answer ({one_line(error, 100)}); check the address, or try again later") from error
    raise NotFetched(f"redirected more than {_MAX_REDIRECTS} times; name the page's own address")


def _redirected(url: str, target: str) -> str:
    if not is_on_same_host(target, url):
        raise NotFetched(f"redirected to another host, {target.partition('?')[0][:200]}; to read that, name it")
    return target


def _check_status(response: httpx.Response) -> None:
    status = response.status_code
    answer = f"the site answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
    if status in (httpx.codes.NOT_FOUND, httpx.codes.GONE):
        raise Gone(f"{answer}; check the address")
    if status == httpx.codes.TOO_MANY_REQUESTS or response.is_server_error:
        raise Outage(f"{answer}; try again later")
    if status not in (httpx.codes.OK, httpx.codes.NON_AUTHORITATIVE_INFORMATION):
        raise NotFetched(f"{answer}; if it needs a login, download the file and ingest that")


def _download(response: httpx.Response, deadline: float) -> Download:
    headers = response.headers
    too_large = NotFetched(f"over the limit of {MAX_MB} MB; download it and ingest the file")
    stated_size = headers.get("content-length", "")
    if stated_size.isdecimal() and int(stated_size) > MAX_MB * MB:
        raise too_large
    if (headers.get("content-encoding") or "identity").lower() not in _ENCODINGS:
        raise NotFetched("compressed in a way that was not asked for; download it and ingest the file")
    content = bytearray()
    for piece in response.iter_bytes():
        content += piece
        if len(content) > MAX_MB * MB:
            raise too_large
        if time.monotonic() > deadline:
            raise Outage(f"over the limit of {MAX_SECONDS} seconds; download it and ingest the file")
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    version = Version(headers.get("etag", ""), headers.get("last-modified", ""))
    return Download(bytes(content), media_type, response.charset_encoding, _file_name(response), version)


def _file_name(response: httpx.Response) -> str:
    """The name that a browser would save it under."""
    parsed = Message()
    parsed["content-disposition"] = response.headers.get("content-disposition", "")
    return PurePosixPath(parsed.get_filename() or response.url.path).name
