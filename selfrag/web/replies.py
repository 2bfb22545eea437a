"""Values, streams of events and errors, as HTTP responses."""

import json
import logging
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.sse import EventSourceResponse, format_sse_event
from starlette.exceptions import HTTPException

from selfrag.errors import EmptyIndex, InputError, SelfRagError, StorageError
from selfrag.web.metrics import Metrics
from selfrag.web.workers import Event

log = logging.getLogger("selfrag")
SEE_THE_LOG = "try again, or ask whoever runs this server to see its log."


def as_json(value: object) -> Response:
    return Response(json.dumps(value), media_type="application/json")  # ASCII, so even a lone surrogate survives


def wants_events(request: Request) -> bool:
    return "text/event-stream" in request.headers.get("accept", "")


async def as_events(events: AsyncGenerator[Event], metrics: Metrics) -> Response:
    first = await anext(events)  # until now, a failure can still have its own status
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return EventSourceResponse(_server_sent(first, events, metrics), headers=headers)


def status_of(error: Exception, metrics: Metrics) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status, message = 422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    elif isinstance(error, InputError):
        status, message = 422, str(error)
    else:  # it names paths and hosts, which are for the operator
        log.warning("%s", error)
        status, message = 503, _without_details(error)
    metrics.errors.labels(status).inc()
    return status, message


def _without_details(error: Exception) -> str:
    if isinstance(error, EmptyIndex):
        return "There are no documents yet; add one, and try again."
    if isinstance(error, StorageError):
        return f"The index cannot be used; {SEE_THE_LOG}"
    return f"A model or the search is out; {SEE_THE_LOG}"


async def _server_sent(first: Event, rest: AsyncGenerator[Event], metrics: Metrics) -> AsyncIterator[bytes]:
    def line(name: str, value: object) -> bytes:
        return format_sse_event(event=name, data_str=json.dumps(value))

    async with aclosing(rest):
        yield line(*first)
        try:
            async for event in rest:
                yield line(*event)
        except (SelfRagError, HTTPException) as error:
            status, message = status_of(error, metrics)
            yield line("error", {"error": message, "status": status})
