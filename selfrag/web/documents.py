"""What the index holds, and the originals behind it."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from starlette.exceptions import HTTPException
from typing_extensions import TypedDict

from selfrag.errors import EmptyIndex
from selfrag.index.catalogue import Listing
from selfrag.index.retriever import IndexRetriever
from selfrag.text.decode import encoding_of
from selfrag.web.bodies import InUrl, Narrowing
from selfrag.web.failures import failures
from selfrag.web.uploads.folders import AddedFile, ServedFolders

_SHOWN_AS_TEXT = {
    ".csv",
    ".eml",
    ".htm",
    ".html",
    ".json",
    ".markdown",
    ".md",
    ".rst",
    ".svg",
    ".tsv",
    ".txt",
    ".xhtml",
}


class Uploads(TypedDict):
    max_bytes: int
    added: list[AddedFile]  # those that can be removed


class Documents(Listing):
    originals: bool  # whether they are served
    uploads: Uploads | None  # None if no file can be added
    local: bool  # whether only the local models answer, so that a question costs no money


def document_routes(
    retriever: IndexRetriever, serves_originals: bool, folders: ServedFolders | None, *, is_local: bool
) -> APIRouter:
    routes = APIRouter(prefix="/documents", responses=failures(401, 503))

    @routes.get("")
    def documents(narrowing: InUrl) -> Documents:
        """Each document, the files that could not be read, a few headings, and what this server offers."""
        wanted = retriever.filter.narrowed(narrowing.search_kwargs)
        listing = folders.listing(wanted) if folders else retriever.shelf.listing(wanted)
        uploads: Uploads | None = None
        if folders and folders.takes_files(wanted):
            uploads = {"max_bytes": folders.max_bytes, "added": folders.added(listing)}
        return {**listing, "originals": serves_originals, "uploads": uploads, "local": is_local}

    @routes.post("/editions")
    def editions(body: Narrowing) -> dict[str, str]:
        """For each source, a mark that changes when its file does. Keep it with an answer, to learn if that is old."""
        try:
            return retriever.shelf.editions(retriever.filter.narrowed(body.search_kwargs))
        except EmptyIndex:
            return {}

    @routes.get("/{id}/file", response_class=Response, responses=failures(404))
    def original(id: str, narrowing: InUrl) -> Response:
        """The original's exact bytes, if it is unchanged since it was indexed."""
        if not serves_originals:
            raise HTTPException(403, "Originals are not served; start the server with --originals.")
        found = retriever.shelf.open_original(id, retriever.filter.narrowed(narrowing.search_kwargs))
        if not found:
            raise HTTPException(404, "The file is gone, or has changed since it was read, or is only a link to one.")
        file, path = found[0], Path(found[1])
        kind, way = "application/octet-stream", "attachment"
        headers = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
        if path.suffix.lower() == ".pdf":  # a browser's viewer does not start in a sandbox
            kind, way = "application/pdf", "inline"
        else:
            headers["Content-Security-Policy"] = "sandbox; default-src 'none'"
        if path.suffix.lower() in _SHOWN_AS_TEXT:  # so that a document's markup never runs in our origin
            kind, way = f"text/plain; charset={_charset(file)}", "inline"
        headers["Content-Disposition"] = f"{way}; filename*=UTF-8''{quote(path.name, errors='replace')}"
        return StreamingResponse(_pieces(file), headers=headers, media_type=kind)

    return routes


def _charset(file: BinaryIO) -> str:
    data = file.read()
    file.seek(0)
    return "utf-8" if data.isascii() else encoding_of(data) or "utf-8"


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(1 << 18), b"")
