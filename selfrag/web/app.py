"""The routes. They keep no state: a conversation comes with each request."""

import asyncio
import json
import logging
import math
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Collection
from contextlib import aclosing
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.sse import EventSourceResponse, format_sse_event
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from selfrag.errors import InputError, SelfRagError, StorageError
from selfrag.options import Options
from selfrag.records import Passage, Result, TraceStep, Utterance
from selfrag.service import Answerer
from selfrag.verify.answer import Checked, check_answer
from selfrag.web.bodies import InUrl, Narrowing, example, refuse_unknown_parameters
from selfrag.web.documents import document_routes
from selfrag.web.failures import OF_A_POST, OF_ANY_REQUEST, failures
from selfrag.web.guard import Guard, error_response
from selfrag.web.metrics import Metrics
from selfrag.web.openai_api import openai_routes
from selfrag.web.workers import Event, Job, Workers

log = logging.getLogger("selfrag")
STATIC = Path(__file__).with_name("static")
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}


class AskRequest(Narrowing):
    model_config = example(question="What documents do you have?")

    question: str
    history: list[Utterance] | None = None
    stream: bool = Field(default=False, description="Send each step, then the result, as server-sent events.")
    retrieve: Literal["auto", "always"] | None = None
    strictness: Literal["lenient", "balanced", "strict"] | None = None


class CheckRequest(BaseModel):
    model_config = example(answer="Leave is 25 days.", passages=["Leave is 25 days."])

    answer: str
    passages: list[str]
    question: str | None = None


class SearchRequest(Narrowing):
    model_config = example(query="annual leave", k=3)

    query: str
    k: int = Field(default=8, ge=1, le=100)


def create_app(
    answerer: Answerer, workers: Workers, token: str | None, hosts: Collection[str], serves_originals: bool
) -> FastAPI:
    app = FastAPIOffline(
        title="selfrag",
        version=version("selfrag"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        responses=failures(*OF_ANY_REQUEST),
        dependencies=[
            Depends(HTTPBearer(auto_error=False)),  # for /docs; the guard does the checking
            Depends(refuse_unknown_parameters),
        ],
    )
    retriever = answerer.index
    runner, metrics = answerer.runner, Metrics(answerer.runner.models)

    def asking(turn: dict[str, Any], options: Options | None = None) -> Job:
        async def job(on_step: Callable[[TraceStep], None]) -> Result:
            metrics.observe(result := await answerer.aask(turn, options, on_step))
            return result

        return job

    @app.post("/ask", response_model=Result, responses=failures(*OF_A_POST))
    async def ask(body: AskRequest, request: Request) -> Response:
        """An answer with citations, a direct reply or a refusal. An outage is a 503."""
        options = Options(
            **body.model_dump(include={"retrieve", "strictness"}, exclude_none=True), search_kwargs=body.search_kwargs
        )
        job = asking({"question": body.question, "history": body.history}, options)
        if not body.stream and "text/event-stream" not in request.headers.get("accept", ""):
            return _json(await workers.result(request, job))
        events = workers.events(request, job)
        first = await anext(events)  # until now, a failure can still have its own status
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        return EventSourceResponse(_server_sent(first, events, metrics), headers=headers)

    @app.post("/check", response_model=Checked, responses=failures(*OF_A_POST))
    async def check(body: CheckRequest, request: Request) -> Response:
        """Judge any answer against any passages, sentence by sentence."""
        judge = partial(
            asyncio.to_thread,
            check_answer,
            runner.roles.groundedness,
            runner.options,
            body.answer,
            body.passages,
            body.question,
        )
        return _json(await workers.result(request, judge))

    @app.post("/search", response_model=list[Passage], responses=failures(*OF_A_POST))
    async def search(body: SearchRequest, request: Request) -> Response:
        """The passages that a search finds, ungraded."""
        wanted = retriever.filter.narrowed(body.search_kwargs)
        return _json(
            await workers.result(
                request, lambda _: asyncio.to_thread(retriever.shelf.search, body.query, body.k, wanted)
            )
        )

    @app.get("/search", response_model=list[Passage], responses=failures(401, 429, 503))
    async def search_by_url(
        request: Request,
        q: Annotated[str, Query(openapi_examples={"words": {"value": "annual leave"}})],
        narrowing: InUrl,
        k: Annotated[int, Query(ge=1, le=100)] = 8,
    ) -> Response:
        return await search(SearchRequest(query=q, k=k, **narrowing.search_kwargs), request)

    @app.get("/healthz", responses=failures(503))
    def healthz() -> dict[str, str]:
        """200 while the index can be read, and is not damaged."""
        retriever.shelf.check()
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response, responses=failures(401))
    def prometheus_metrics() -> Response:
        return Response(metrics.render(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(STATIC / "index.html", headers=_PAGE_HEADERS)

    async def explain(request: Request, error: Exception) -> Response:
        status, message = _status_of(error, metrics)
        wait = getattr(error, "retry_after", None)
        headers = {"Retry-After": str(math.ceil(wait))} if wait else getattr(error, "headers", None)
        return error_response(request.url.path, status, message, headers)

    for kind in (SelfRagError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, explain)
    app.include_router(openai_routes(workers, asking))
    app.include_router(document_routes(retriever, serves_originals))
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(
        Guard, workers=workers, on_error=lambda status: metrics.errors.labels(status).inc(), token=token, hosts=hosts
    )
    return app


def _json(value: object) -> Response:
    return Response(json.dumps(value), media_type="application/json")  # ASCII, so even a lone surrogate survives


def _status_of(error: Exception, metrics: Metrics) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status, message = 422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    elif isinstance(error, InputError):
        status, message = 422, str(error)
    else:  # it names paths and hosts, which are for the operator
        log.warning("%s", error)
        cause = "The index cannot be used" if isinstance(error, StorageError) else "A model or the search is out"
        status, message = 503, f"{cause}; try again, or ask whoever runs this server to see its log."
    metrics.errors.labels(status).inc()
    return status, message


async def _server_sent(first: Event, rest: AsyncGenerator[Event], metrics: Metrics) -> AsyncIterator[bytes]:
    def line(name: str, value: object) -> bytes:
        return format_sse_event(event=name, data_str=json.dumps(value))

    async with aclosing(rest):
        yield line(*first)
        try:
            async for event in rest:
                yield line(*event)
        except (SelfRagError, HTTPException) as error:
            status, message = _status_of(error, metrics)
            yield line("error", {"error": message, "status": status})
