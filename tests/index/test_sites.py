"""URLs, against a site of the test's own."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from zlib import crc32

import pytest

from selfrag import InputError
from selfrag.cli import flags, watching
from selfrag.index import sites
from selfrag.index.sites import fetching, sitemaps
from selfrag.readers import libreoffice
from tests.conftest import ROOT
from tests.index.folders import opened, texts, write


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = self.server.answers.get(self.path, (404, {}, b""))
        if "ETag" in headers and self.headers["If-None-Match"] == headers["ETag"]:
            status, body = 304, b""
        self.server.log.append((self.path, status))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.answers, self.log = f"http://127.0.0.1:{self.server_port}", {}, []

    def put(self, path, body, kind="text/html", status=200, **headers):
        body = body.encode() if isinstance(body, str) else body
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.answers[path] = status, {"Content-Type": kind, **headers}, body
        return self.url + path

    def page(self, path, text):
        return self.put(path, f"<p>{text}</p>", ETag=f'"{crc32(text.encode())}"')

    def sitemap(self, *paths, at="/sitemap.xml", tag="url", changed=""):
        urls = [path if "://" in path else self.url + path for path in paths]
        entries = "".join(f"<{tag}><loc>{url}</loc><lastmod>{changed}</lastmod></{tag}>" for url in urls)
        root = "urlset" if tag == "url" else "sitemapindex"
        xml = f'<?xml version="1.0"?>\n<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'
        return self.put(at, gzip.compress(xml.encode()) if at.endswith(".gz") else xml, "application/xml")

    def pages(self, *names, **options):
        for name in names:
            self.page(f"/{name}", name)
        return self.sitemap(*(f"/{name}" for name in names), **options)


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def reasons(report):
    return " | ".join(each["reason"] for each in report.skipped)


def test_a_page_is_fetched_again_only_when_it_changes(site):
    index, url = opened(), site.page("/leave", "Ten days.")
    assert index.sync(url + "#top").added == 1
    assert index.search("days")[0]["source"] == url
    assert index.sync(url).unchanged == 1 and site.log[-1] == ("/leave", 304)
    site.page("/leave", "Twelve days.")
    assert index.sync(url).updated == 1 and texts(index) == ["Twelve days."]
    assert index.status()["roots"] == index.roots() == [url]


def test_the_type_the_name_and_the_charset_choose_how_it_is_read(site):
    pdf = (ROOT / "tests/data/libreoffice/terms.pdf").read_bytes()
    urls = [
        site.put("/get?id=1", pdf, "application/pdf"),
        site.put("/about/terms.pdf", "<p>Цена 5</p>".encode("koi8-r"), "text/html; charset=koi8-r"),
        site.put("/2", "# Fees\n**Six**", "application/octet-stream", Content_Disposition='inline; filename="a.md"'),
        site.put("/logo", b"GIF89a", "image/gif"),
    ]
    index = opened()
    assert "unsupported type (image/gif)" in reasons(index.sync(*urls))
    assert "£18 an hour" in " ".join(texts(index, urls[0]))
    assert texts(index, urls[1:]) == ["Six", "Цена 5"]


@pytest.mark.parametrize("status", [403, 429, 503])
def test_an_outage_keeps_the_text_and_a_page_that_is_gone_goes(site, status):
    index, url = opened(), site.page("/a", "a")
    index.sync(url)
    site.put("/a", "Sorry", status=status)
    index.sync(url, metadata={"team": "red"})
    assert texts(index, team="red") == ["a"] and "earlier text is kept" in index.status()["skipped"][0]["reason"]
    site.page("/a", "a")
    assert not index.sync(url).skipped
    site.put("/a", "", status=410)
    assert index.sync(url).removed == 1 and not index.roots()


def test_a_sitemap_is_mirrored(site):
    index, url = opened(), site.pages("a", "b", "c", changed="2020-01-01")
    assert index.sync(url).added == 3
    site.log.clear()
    assert index.sync(url).unchanged == 3 and site.log == [("/sitemap.xml", 200)]
    site.sitemap("/a", "/b", changed="2020-01-02")
    del site.answers["/b"]
    assert index.sync(url).removed == 2 and texts(index) == ["a"]
    assert ("/a", 304) in site.log


@pytest.mark.parametrize(
    "answer", [("", "text/html", 500), ("", "text/html", 404), ("<p>Back soon</p>",), ("<urlset><u",)]
)
def test_a_sitemap_that_fails_removes_nothing(site, answer):
    index, url = opened(), site.pages("a", "b")
    index.sync(url)
    site.put("/sitemap.xml", *answer)
    assert "its pages are kept" in reasons(index.sync(url)) and texts(index) == ["a", "b"]
    site.pages("a", "b")
    assert not index.sync(url).removed and not index.status()["skipped"]


def test_sitemaps_within_a_sitemap(site):
    site.pages("a", at="/1.xml.gz"), site.pages("b", at="/2.xml")
    index, url = opened(), site.sitemap("/1.xml.gz", "/2.xml", "/sitemap.xml", tag="sitemap")
    assert index.sync(url).added == 2
    site.put("/2.xml", "", status=500)
    assert "/2.xml: the site answered 500" in reasons(index.sync(url)) and texts(index) == ["a", "b"]


def test_nothing_leads_to_another_host(site, monkeypatch):
    with Site() as other:  # it is bound, and would leave a request waiting
        monkeypatch.setattr(fetching, "MAX_SILENCE_SECONDS", 2)
        site.put("/away", "", status=302, Location=f"{other.url}/x")
        site.put("/moved", "", status=301, Location="/new")
        site.put("/loop", "", status=302, Location="/loop")
        site.put("/new", f'<p>new</p><img src="{other.url}/i"><iframe src="/frame"></iframe>')
        index = opened()
        report = index.sync(site.sitemap("/away", "/moved", "/loop", f"{other.url}/y", "file:///notes.txt"))
        index.sync(write("docs/links.md", f"{other.url}/z").parent)
        index.search(other.url)
        other.socket.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.socket.accept()
    assert texts(index, site.url) == ["new"] and ("/frame", 404) not in site.log
    for cause in ("redirected to another host", "2 links to another host", "more than 5 times"):
        assert cause in reasons(report)


@pytest.mark.skipif(not libreoffice.program(), reason="needs LibreOffice")
def test_a_picture_that_a_doc_links_to_is_not_fetched(site):
    saved, address = (ROOT / "tests/data/libreoffice/linked.doc").read_bytes(), "http://127.0.0.1:00000/p.png"
    ours = f"{site.url}/p.png".ljust(len(address), "g")
    assert address.encode() in saved
    for encoding in ("ascii", "utf-16-le"):
        saved = saved.replace(address.encode(encoding), ours.encode(encoding))
    Path("a.doc").write_bytes(saved)
    index = opened()
    index.sync("a.doc")
    assert texts(index) == ["Hello there."] and not site.log


def test_the_limits(site, monkeypatch):
    index = opened()
    monkeypatch.setattr(fetching, "MAX_MB", 1)
    packed = site.put("/packed", gzip.compress(b"a " * 600_000), Content_Encoding="gzip")
    assert reasons(index.sync(packed, site.put("/big", "", Content_Length="2000000"))).count("limit of 1 MB") == 2
    monkeypatch.setattr(sitemaps, "MAX_PAGES", 2)
    assert "limit of 2 pages" in reasons(index.sync(site.pages("a", "b", "c")))
    monkeypatch.setattr(fetching, "MAX_SECONDS", -1)
    assert "seconds" in reasons(index.sync(f"{site.url}/a"))
    monkeypatch.setattr(sites, "MAX_MINUTES", -1)
    assert "minutes" in reasons(index.sync(f"{site.url}/a")) and not index.roots()


def test_a_site_that_keeps_failing_is_left_alone(site):
    url = site.sitemap(*(site.put(f"/{number}", "", status=429) for number in range(9)))
    assert len(opened().sync(url).skipped) == 9 and len(site.log) == 1 + sites.MAX_OUTAGES


def test_tenants_tags_patterns_and_removal(site):
    index, url = opened(tenant_key="customer"), site.pages("hr/a", "hr/b", "blog/")
    with pytest.raises(InputError, match="customer"):
        index.sync(url)
    assert not site.log
    index.sync(url, metadata={"customer": "acme"}, exclude=["blog/"])
    assert index.sync(url).unchanged == 2
    with pytest.raises(InputError, match="every page"):
        index.sync(url, include=["nothing"])
    index.sync(f"{site.url}/hr/a", metadata={"customer": "globex"})
    assert texts(index, url, customer="acme") == ["hr/a", "hr/b"] and texts(index, customer="globex") == ["hr/a"]
    assert index.remove(url, filter={"customer": "acme"}) == 2
    with pytest.raises(InputError, match="customer"):  # its tags went with it
        index.sync(url)
    assert index.remove(f"{site.url}/hr", filter={"customer": "globex"}) == 1


def test_urls_and_folders_leave_each_other_alone(site):
    url = site.pages("a")
    opened().sync(url, write("docs/b.md", "b").parent)
    Path("docs").rename("papers")
    index = opened()
    index.sync("papers")
    assert texts(index) == ["a", "b"]
    assert texts(index, flags.limits({"docs": [url]})[0]["in"]) == ["a"]


@pytest.mark.parametrize("url", ["http://", "http://ann:secret@{}/a", "http://{}x/"])
def test_a_bad_url_is_an_error(site, url):
    with pytest.raises(InputError, match="; ") as caught:
        opened().sync(url.format(site.url.removeprefix("http://")))
    assert "secret" not in str(caught.value) and not site.log


def test_a_watch_leaves_urls_out_until_they_are_due(monkeypatch):
    calls, roots = [], ["docs", "https://example.org/"]
    sync = watching.paced(calls.append, lambda: roots, is_fresh=False)
    sync(), sync()
    assert calls == [roots, ["docs"]]
    assert watching.paced(calls.append, lambda: roots[1:], is_fresh=True)() is None and len(calls) == 2
