"""What the index holds, and the originals behind it."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from starlette.exceptions import HTTPException

from selfrag.index.catalogue import Listing
from selfrag.index.retriever import IndexRetriever
from selfrag.text.decode import encoding_of
from selfrag.web.bodies import InUrl
from selfrag.web.failures import failures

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


class Documents(Listing):
    originals: bool  # whether they are served


def document_routes(retriever: IndexRetriever, serves_originals: bool) -> APIRouter:
    routes = APIRouter(prefix="/documents", responses=failures(401, 503))

    @routes.get("")
    def documents(narrowing: InUrl) -> Documents:
        """Each document, the files that could not be read, and a few headings to ask about."""
        wanted = retriever.filter.narrowed(narrowing.search_kwargs)
        return {**retriever.shelf.listing(wanted), "originals": serves_originals}

    @routes.get("/{id}/file", response_class=Response, responses=failures(404))
    def original(id: str, narrowing: InUrl) -> Response:
        """The original's exact bytes, if it is unchanged since it was indexed."""
        if not serves_originals:
            raise HTTPException(403, "Originals are not served; start the server with --originals.")
        found = retriever.shelf.open_original(id, retriever.filter.narrowed(narrowing.search_kwargs))
        if not found:
            raise HTTPException(404, "There is no such file, or it is a link, or it has changed since it was indexed.")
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
