"""The routes. They keep no state: a conversation comes with each request."""

import asyncio
import math
from collections.abc import Callable, Collection
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.types import Scope

from selfrag.errors import EmptyIndex, SelfRagError
from selfrag.options import Options
from selfrag.records import Passage, Result, TraceStep, Utterance
from selfrag.service import Answerer, is_all_local
from selfrag.verify.answer import Checked, check_answer
from selfrag.web.bodies import InUrl, Narrowing, example, refuse_unknown_parameters
from selfrag.web.documents import document_routes
from selfrag.web.failures import OF_A_POST, OF_ANY_REQUEST, failures
from selfrag.web.grids import grid_routes
from selfrag.web.guard import Guard, error_response
from selfrag.web.metrics import Metrics
from selfrag.web.openai_api import openai_routes
from selfrag.web.replies import as_events, as_json, status_of, wants_events
from selfrag.web.suggestions import suggestion_routes
from selfrag.web.uploads.folders import ServedFolders
from selfrag.web.uploads.routes import upload_routes
from selfrag.web.workers import Job, Workers

STATIC = Path(__file__).with_name("static")
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cache-Control": "no-cache",
}


class _FreshFiles(StaticFiles):
    """A browser asks whether each has changed, so that it never mixes the scripts of two versions."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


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
    answerer: Answerer,
    workers: Workers,
    token: str | None,
    hosts: Collection[str],
    serves_originals: bool,
    uploads: ServedFolders | None = None,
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
        if body.stream or wants_events(request):
            return await as_events(workers.events(request, job), metrics)
        return as_json(await workers.result(request, job))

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
        return as_json(await workers.result(request, judge))

    @app.post("/search", response_model=list[Passage], responses=failures(*OF_A_POST))
    async def search(body: SearchRequest, request: Request) -> Response:
        """The passages that a search finds, ungraded."""
        wanted = retriever.filter.narrowed(body.search_kwargs)
        return as_json(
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
        try:
            retriever.shelf.check()
        except EmptyIndex:
            if not uploads:  # else it is waiting for its first file
                raise
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response, responses=failures(401))
    def prometheus_metrics() -> Response:
        return Response(metrics.render(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(STATIC / "index.html", headers=_PAGE_HEADERS)

    async def explain(request: Request, error: Exception) -> Response:
        status, message = status_of(error, metrics)
        wait = getattr(error, "retry_after", None)
        headers = {"Retry-After": str(math.ceil(wait))} if wait else getattr(error, "headers", None)
        return error_response(request.scope, status, message, headers)

    for kind in (SelfRagError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, explain)
    app.include_router(openai_routes(workers, asking))
    app.include_router(document_routes(retriever, serves_originals, uploads, is_local=is_all_local(runner)))
    app.include_router(upload_routes(retriever, workers, uploads))
    app.include_router(suggestion_routes(retriever, workers, asking))
    app.include_router(grid_routes(answerer, workers, metrics))
    app.mount("/static", _FreshFiles(directory=STATIC))
    app.add_middleware(
        Guard, workers=workers, on_error=lambda status: metrics.errors.labels(status).inc(), token=token, hosts=hosts
    )
    return app
