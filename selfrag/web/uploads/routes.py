"""`POST /documents` and `DELETE /documents/{id}`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, Request
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

from selfrag.errors import InputError
from selfrag.index.retriever import IndexRetriever
from selfrag.readers.limits import MB
from selfrag.web.bodies import InUrl
from selfrag.web.failures import OF_A_POST, failures
from selfrag.web.guard import declares_more_than
from selfrag.web.uploads.folders import Addition, ServedFolders
from selfrag.web.workers import CLIENT_LEFT, Workers

STALL_SECONDS = 30
FORM_BYTES = 10_000  # room for what a form puts around its file
_FORM = {"type": "object", "required": ["file"], "properties": {"file": {"type": "string", "format": "binary"}}}
_FORM_IN_THE_DOCS = {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}}


def upload_routes(retriever: IndexRetriever, workers: Workers, folders: ServedFolders | None) -> APIRouter:
    routes = APIRouter(prefix="/documents")
    one_at_a_time = asyncio.Lock()

    def served() -> ServedFolders:
        if not folders:
            raise HTTPException(403, "This server takes no files; start it with --docs FOLDER and --uploads.")
        return folders

    @routes.post("", status_code=201, responses=failures(*OF_A_POST, 409), openapi_extra=_FORM_IN_THE_DOCS)
    async def add(request: Request, narrowing: InUrl) -> Addition:
        """Save a file in the served folder. The reply comes once it can be asked about."""
        target, wanted = served(), retriever.filter.narrowed(narrowing.search_kwargs)
        with workers.place():
            await asyncio.to_thread(target.destination, wanted)  # a refusal should not wait for the body
            async with _received(request, target.max_bytes) as file, one_at_a_time:
                return await asyncio.to_thread(target.add, file.filename or "", file.file, wanted)

    @routes.delete("/{id}", status_code=204, responses=failures(401, 404, 429, 503))
    async def remove(id: str, narrowing: InUrl) -> None:
        """Delete a file that was added this way, from the folder and from the index."""
        target, wanted = served(), retriever.filter.narrowed(narrowing.search_kwargs)
        with workers.place():
            async with one_at_a_time:
                await asyncio.to_thread(target.remove, id, wanted)

    return routes


@asynccontextmanager
async def _received(request: Request, max_bytes: int) -> AsyncIterator[UploadFile]:
    """The form's one file, in a temporary place."""
    too_large = HTTPException(413, f"The file is too large; keep it to {max_bytes / MB:g} MB.")
    if declares_more_than(max_bytes + FORM_BYTES, request.headers):
        raise too_large
    bounded = Request(request.scope, _bounded(request.receive, max_bytes + FORM_BYTES, too_large))
    async with bounded.form(max_files=1) as form:
        file = form.get("file")
        if not isinstance(file, UploadFile) or len(form.multi_items()) > 1:  # another field could have been a filter
            raise InputError("Send a multipart form whose only field is `file`; a filter goes in the URL.")
        if file.size and file.size > max_bytes:
            raise too_large
        yield file


def _bounded(receive: Receive, max_bytes: int, too_large: HTTPException) -> Receive:
    """A body that is sent in chunks does not say beforehand how long it is."""
    received = 0

    async def receive_more() -> Message:
        nonlocal received
        try:
            message = await asyncio.wait_for(receive(), STALL_SECONDS)
        except TimeoutError:
            raise HTTPException(408, "The file stopped arriving; send it again.", {"Connection": "close"}) from None
        if message["type"] == "http.disconnect":
            raise HTTPException(CLIENT_LEFT, "The client left.")
        received += len(message.get("body", b""))
        if received > max_bytes:
            raise too_large
        return message

    return receive_more
