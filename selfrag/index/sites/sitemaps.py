"""The pages that a sitemap lists, itself or through further sitemaps."""

import re
import zlib
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from urllib.parse import urldefrag

from lxml import etree

from selfrag.index.sites.fetching import Download, NotFetched, is_on_same_host
from selfrag.readers.limits import MB
from selfrag.readers.office import Element, name_of

MAX_PAGES = 10_000
MAX_SITEMAPS = 100
_MAX_MB = 50  # the protocol's own limit
_GZIP = b"\x1f\x8b"
_ROOT_TAG = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|<\?[^>]*>|<!--.*?-->)*+<(?:\w+:)?(?:urlset|sitemapindex)[\s/>]", re.S)
_OPENING = 10_000  # bytes in which the root tag is looked for


@dataclass
class Sitemap:
    pages: dict[str, str] = field(default_factory=dict)  # each URL, with when it last changed if that can be trusted
    elsewhere: int = 0  # entries on other hosts
    unread: dict[str, str] = field(default_factory=dict)  # further sitemaps, with the cause


def is_sitemap(download: Download) -> bool:
    return bool(_ROOT_TAG.match(_unpacked(download.content, _OPENING)))


def read_sitemap(url: str, download: Download, fetch: Callable[[str], Download | None]) -> Sitemap:
    sitemap = Sitemap()
    waiting = deque(_add_entries(url, download, sitemap))
    seen = {url}
    while waiting:
        further = waiting.popleft()
        if further in seen:
            continue
        seen.add(further)
        if len(seen) > MAX_SITEMAPS or len(sitemap.pages) > MAX_PAGES:
            break
        try:
            waiting += _add_entries(further, fetch(further), sitemap)
        except NotFetched as error:
            sitemap.unread[further] = str(error)
    if len(seen) > MAX_SITEMAPS or len(sitemap.pages) > MAX_PAGES:
        raise NotFetched(f"over the limit of {MAX_PAGES:,} pages or {MAX_SITEMAPS} sitemaps; name a smaller sitemap")
    return sitemap


def _add_entries(url: str, download: Download | None, sitemap: Sitemap) -> list[str]:
    """Add its pages, and return the further sitemaps that it names."""
    further = []
    for entry in _parsed(download).iterchildren("{*}url", "{*}sitemap"):
        address = (entry.findtext("{*}loc") or "").strip()
        if not is_on_same_host(address, url):
            sitemap.elsewhere += 1
        elif name_of(entry) == "sitemap":
            further.append(address)
        else:
            sitemap.pages[urldefrag(address).url] = _if_settled((entry.findtext("{*}lastmod") or "").strip())
        if len(sitemap.pages) > MAX_PAGES:
            break
    return further


def _parsed(download: Download | None) -> Element:
    if not download or not is_sitemap(download):
        raise NotFetched("not a sitemap at present; check the site")
    content = _unpacked(download.content, _MAX_MB * MB + 1)
    if len(content) > _MAX_MB * MB:
        raise NotFetched(f"over the limit of {_MAX_MB} MB for a sitemap; name a smaller one")
    try:
        return etree.fromstring(content.lstrip(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise NotFetched(f"a damaged sitemap (at line {error.lineno}); have the site correct it") from error


def _unpacked(content: bytes, most: int) -> bytes:
    """The first bytes of a sitemap.xml or a sitemap.xml.gz. None of one that is damaged."""
    if not content.startswith(_GZIP):
        return content[:most]
    try:
        return zlib.decompressobj(wbits=zlib.MAX_WBITS | 16).decompress(content, most)
    except zlib.error:
        return b""


def _if_settled(changed: str) -> str:
    """A bare "2025-03-01" stays the same if the page changes again that day, so it counts once the day is over."""
    yesterday = (datetime.now(UTC) - timedelta(days=1)).date().isoformat()  # the site may be in any time zone
    return changed if "T" in changed or changed < yesterday[: len(changed)] else ""
