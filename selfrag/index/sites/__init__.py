"""Make one tenant's part of the index mirror some URLs: pages, files, and the pages that sitemaps list."""

import json
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urldefrag, urlsplit

from selfrag.errors import InputError, UnreadableFile
from selfrag.index.choices import Given, Remembered
from selfrag.index.roots import Root
from selfrag.index.sites.fetching import Download, Gone, NotFetched, Outage, Version, check_url, fetch, new_client
from selfrag.index.sites.saving import saved
from selfrag.index.sites.sitemaps import is_sitemap, read_sitemap
from selfrag.index.store import FileRecord
from selfrag.index.sync import Readers
from selfrag.index.writer import IndexWriter
from selfrag.readers.outline import Outline
from selfrag.readers.walk import is_left_out, is_secret
from selfrag.text.clean import count, encodable

MAX_MINUTES = 30  # for one URL, with all the pages that it lists
MAX_OUTAGES = 3  # in a row, after which a site is left alone


class _Stamp(NamedTuple):
    """All that can show a page to be unchanged."""

    listed: str = ""  # when it last changed, by its sitemap
    etag: str = ""
    modified: str = ""
    digest: str = ""


def root_at(url: str) -> Root:
    """Its patterns and tags are remembered as a path's are, so those of https://a.org/hr hold for /hr/leave too."""
    check_url(url)
    address = urldefrag(url).url
    return Root(address, Path(address), Path(address))


class SiteSync:
    def __init__(self, writer: IndexWriter, tenant: str, given: Given, chosen: Readers) -> None:
        self._writer, self._store, self._tenant = writer, writer.store, tenant
        self._given, self._readers = given, chosen
        self._known = self._store.files(tenant)
        self._remembered = Remembered(self._store, tenant)
        self._client = new_client()
        self._seen: set[str] = set()  # in this run
        self._dropped: set[str] = set()  # by a sitemap, though another may list them
        self._deadline, self._outages = 0.0, 0

    def run(self, named: Sequence[Root]) -> None:
        with self._client:
            for root in named:
                self._deadline, self._outages = time.monotonic() + MAX_MINUTES * 60, 0
                self._sync(root)
        self._remove(self._dropped - self._seen)

    def _sync(self, root: Root) -> None:
        url = root.given
        if url in self._seen:
            return
        listed_earlier = [path for path, file in self._known.items() if file.root == url and path != url]
        if listed_earlier or url in self._known:  # new tags hold even if the site is down
            self._remembered.remember(root.real, self._given._replace(include=None, exclude=None))
        try:
            download = self._fetch(url, self._stamp_of(self._record(url, url)))
            if download and (listed_earlier or is_sitemap(download)):
                self._sync_sitemap(root, download, listed_earlier)
                return
        except NotFetched as error:
            if listed_earlier:
                self._put_problem(self._record(url, url), f"{error} (its pages are kept)")
                self._keep(listed_earlier, url)
            elif url in self._known:
                self._fail(self._record(url, url), error)
            else:  # a slip of the hand is not remembered
                self._report(url, str(error))
            return
        self._remembered.remember(root.real, self._given)
        self._writer.files_to_do += 1
        self._take(self._record(url, url), download, listed="")

    def _sync_sitemap(self, root: Root, download: Download, listed_earlier: Collection[str]) -> None:
        url = root.given
        sitemap = read_sitemap(url, download, self._fetch)
        wanted = self._wanted(sitemap.pages.keys() - {url}, root)
        self._remembered.remember(root.real, self._given)
        problems = [f"its sitemap {further}: {cause}" for further, cause in sitemap.unread.items()][:1]
        if sitemap.elsewhere:
            problems.append(f"not read: {count(sitemap.elsewhere, 'link')} to another host; name each one to read it")
        if problems:
            self._put_problem(self._record(url, url), "; ".join(problems))
        else:
            self._dropped.add(url)
        unlisted = set(listed_earlier) - wanted
        if sitemap.unread:  # a page may be in the part that was not read
            self._keep(self._wanted(unlisted, root, may_be_none=True), url)
        self._dropped |= unlisted
        pages = [self._record(page, url) for page in sorted(wanted - self._seen)]
        pages.sort(key=lambda page: self._stamp_of(page) is not None)  # so that a run that is cut short still gains
        self._writer.files_to_do += len(pages)
        for page in pages:
            self._sync_page(page, sitemap.pages[page.path])

    def _wanted(self, pages: Collection[str], root: Root, *, may_be_none: bool = False) -> set[str]:
        """Patterns are matched against each page's path on its site, as in `--exclude blog/`."""
        top = Path("site")
        is_unwanted = is_left_out(top, *self._remembered.globs(root.real, self._given))
        wanted = set()
        for page in pages:
            path = unquote(urlsplit(page).path) or "/"
            as_file = top / (f"{path}index.html" if path.endswith("/") else path).lstrip("/")
            if not is_unwanted(as_file) and not is_secret(as_file.name):
                wanted.add(page)
        if pages and not wanted and not may_be_none and (self._given.include or self._given.exclude):
            raise InputError("The patterns leave out every page; correct them. Nothing was removed.")
        return wanted

    def _sync_page(self, page: FileRecord, listed: str) -> None:
        stamp = self._stamp_of(page)
        try:
            is_current = stamp and listed and stamp.listed == listed
            download = None if is_current else self._fetch(page.path, stamp)
        except NotFetched as error:
            self._fail(page, error)
        else:
            self._take(page, download, listed)

    def _fetch(self, url: str, stamp: _Stamp | None = None) -> Download | None:
        if self._outages >= MAX_OUTAGES:
            raise NotFetched(f"not asked for, since the site failed {MAX_OUTAGES} times in a row; try again later")
        if time.monotonic() > self._deadline:
            raise NotFetched(f"not reached within the limit of {MAX_MINUTES} minutes; ingest it again to go on")
        outages, self._outages = self._outages, 0
        try:
            return fetch(self._client, url, Version(stamp.etag, stamp.modified) if stamp else None)
        except Outage:
            self._outages = outages + 1
            raise

    def _record(self, url: str, root: str) -> FileRecord:
        metadata = self._remembered.metadata(Path(root)) | self._remembered.metadata(Path(url))
        metadata |= self._remembered.own_metadata(Path(root)) | self._remembered.own_metadata(Path(url))
        reader = self._readers.name_for(Path(url))
        tags = json.dumps(metadata) if metadata else None
        return FileRecord(url, root, source=url, reader=reader, metadata=tags, tenant=self._tenant)

    def _stamp_of(self, page: FileRecord) -> _Stamp | None:
        """None if the page must be read, changed or not."""
        old = self._known.get(page.path)
        if not old or not old.stamp or (old.root, old.reader, old.metadata) != (page.root, page.reader, page.metadata):
            return None
        return _Stamp(*json.loads(old.stamp))

    def _take(self, page: FileRecord, download: Download | None, listed: str) -> None:
        """With no download, the site has said that the page is unchanged."""
        self._seen.add(page.path)
        old = self._stamp_of(page) or _Stamp()
        if download:
            new = _Stamp(listed, *download.version, digest=sha256(download.content).hexdigest())
        else:
            new = old._replace(listed=listed)
        page = replace(page, stamp=json.dumps(new))
        if download and new.digest != old.digest:
            self._read(page, download)
        else:
            self._store.restamp(page)
            self._writer.keep([self._known[page.path]])
            self._writer.files_to_do -= 1

    def _read(self, page: FileRecord, download: Download) -> None:
        try:
            with saved(download, self._readers.takes) as path:
                outline = self._readers.read(path, is_named=False)
        except UnreadableFile as error:
            self._put_problem(page, encodable(str(error)))
        else:
            self._writer.put(page, outline)

    def _fail(self, page: FileRecord, error: NotFetched) -> None:
        if isinstance(error, Gone):
            self._seen.add(page.path)
            self._remove([page.path])
            self._report(page.path, str(error))
        else:
            self._put_problem(page, str(error))

    def _put_problem(self, page: FileRecord, problem: str) -> None:
        """Any earlier text stays: what a site sends in place of a page, during a fault, need not be readable."""
        self._seen.add(page.path)
        if self._store.has_passages(page):
            self._writer.keep_despite(page, problem)
        else:
            outline = Outline()
            outline.warnings.append(problem)
            self._writer.put(page, outline)

    def _keep(self, paths: Iterable[str], root: str) -> None:
        """Pages whose sitemap could not be read stay, under their latest tags."""
        for path in set(paths) - self._seen:
            self._seen.add(path)
            page = self._record(path, root)
            if page.metadata == self._known[path].metadata:
                self._writer.keep([self._known[path]])
            else:
                self._writer.keep_despite(page, "its sitemap was not read; try again later")

    def _remove(self, paths: Iterable[str]) -> None:
        files = [self._known[path] for path in paths if path in self._known]
        with_text = [file for file in files if self._store.has_passages(file)]
        self._store.remove_files(set(files) - set(with_text))
        self._writer.remove(with_text)

    def _report(self, url: str, reason: str) -> None:
        self._writer.report.skipped.append({"path": url, "reason": reason})
