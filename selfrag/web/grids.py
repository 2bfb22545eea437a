"""`POST /grid`, and `POST /sheet`, which makes a file of a grid or a table."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from threading import Event
from typing import Annotated, Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from selfrag.errors import InputError
from selfrag.grids.cells import GridRow
from selfrag.grids.documents import RowDocument, row_documents
from selfrag.grids.filling import checked_questions, fill
from selfrag.grids.sheet import FORMATS, Lines, lines_of
from selfrag.index.retriever import IndexRetriever
from selfrag.service import Answerer
from selfrag.web.bodies import Narrowing, example
from selfrag.web.failures import OF_A_POST, failures
from selfrag.web.metrics import Metrics
from selfrag.web.replies import SEE_THE_LOG, as_events, as_json, wants_events
from selfrag.web.workers import Workers

log = logging.getLogger("selfrag")

MAX_CELLS = 1000  # `selfrag grid` has no limit, and can resume
MAX_SHEET_CELLS = 100_000
ROWS_AT_ONCE = 4
_MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class GridRequest(Narrowing):
    model_config = example(questions=["What is the notice period?"])

    questions: list[str]
    documents: list[str] | None = Field(
        default=None, description="Sources, as /documents has them. Unlike with `in`, their amendments come along."
    )


class SheetRequest(BaseModel):
    model_config = example(table=[["City", "Staff"], ["Oslo", "12"]]) | ConfigDict(extra="forbid")

    table: list[Annotated[list[str], Field(min_length=1)]] | None = Field(default=None, description="Lines of cells.")
    grid: list[GridRow] | None = Field(default=None, description="Rows, as /grid gives them.")
    format: Literal["csv", "xlsx"] = "csv"


def grid_routes(answerer: Answerer, workers: Workers, metrics: Metrics) -> APIRouter:
    routes = APIRouter(responses=failures(*OF_A_POST))

    @routes.post("/grid", response_model=list[GridRow])
    async def grid(body: GridRequest, request: Request) -> Response:
        """Ask each question of each document. As server-sent events, each row comes in a `step` when it is done."""
        retriever, questions = answerer.index.narrowed(body.search_kwargs), checked_questions(body.questions)

        async def job(on_row: Callable[[GridRow], None]) -> list[GridRow]:
            documents = await asyncio.to_thread(_chosen, retriever, body.documents)
            if len(documents) * len(questions) > MAX_CELLS:
                raise InputError(f"That is over {MAX_CELLS:,} cells; choose fewer documents or questions.")
            narrowed = Answerer(replace(answerer.runner, retriever=retriever), log=answerer.log)
            return await _Filler(narrowed, questions, workers, on_row).rows(documents)

        if wants_events(request):
            return await as_events(workers.events(request, job, takes_its_own_turns=True), metrics)
        return as_json(await workers.result(request, job, takes_its_own_turns=True))

    @routes.post("/sheet", response_class=Response)
    def sheet(body: SheetRequest) -> Response:
        """A table or a grid as CSV or XLSX, in which no text can become a formula."""
        lines = _lines(body)
        if sum(map(len, lines)) > MAX_SHEET_CELLS:
            raise InputError(f"That is over {MAX_SHEET_CELLS:,} cells; send fewer.")
        headers = {"Content-Disposition": f"attachment; filename=selfrag.{body.format}"}
        return Response(FORMATS[f".{body.format}"](lines), headers=headers, media_type=_MEDIA_TYPES[body.format])

    return routes


def _lines(body: SheetRequest) -> Lines:
    if body.table and not body.grid:
        return body.table
    if body.grid and not body.table:
        try:
            return lines_of(body.grid)
        except KeyError:
            raise InputError("A cell cites a file that is not its row's; send the rows as /grid gave them.") from None
    raise InputError("Send either a `table` or a `grid`.")


def _chosen(retriever: IndexRetriever, sources: Sequence[str] | None) -> list[RowDocument]:
    """To choose a contract or any of its amendments is to choose the row that has them all."""
    documents = row_documents(retriever, None)
    if sources is None:
        return documents
    wanted = set(sources)
    chosen = [each for each in documents if not wanted.isdisjoint(each.sources)]
    if not chosen:
        raise InputError("None of those documents is there; choose again.")
    return chosen


class _Filler:
    """Each row takes its turn with other people's questions, so that a large grid does not hold them up."""

    def __init__(
        self, answerer: Answerer, questions: Sequence[str], workers: Workers, on_row: Callable[[GridRow], None]
    ) -> None:
        self._answerer, self._questions, self._workers, self._on_row = answerer, questions, workers, on_row
        self._lanes = asyncio.Semaphore(ROWS_AT_ONCE)
        self._stopped = Event()

    async def rows(self, documents: Sequence[RowDocument]) -> list[GridRow]:
        tasks = [asyncio.create_task(self._row(document)) for document in documents]
        try:
            return await asyncio.gather(*tasks)
        finally:
            self._stopped.set()
            for task in tasks:
                task.cancel()

    async def _row(self, document: RowDocument) -> GridRow:
        async with self._lanes, self._workers.turn:
            row = await asyncio.to_thread(self._fill, document)
        self._on_row(row)
        return row

    def _fill(self, document: RowDocument) -> GridRow:
        retriever = self._answerer.index.narrowed({"filter": {"source": document.sources}})
        answerer = Answerer(replace(self._answerer.runner, retriever=retriever), log=self._answerer.log)
        row = fill(answerer, self._questions, models=None, output=None, concurrency=1, progress=self._end_if_stopped)[0]
        for cell in row["cells"]:
            if cell["status"] == "error":  # its note may name paths and hosts, which are for the operator
                log.warning("%s", " ".join(cell["notes"]))
                cell["notes"] = [f"It could not be asked; {SEE_THE_LOG}"]
        return row

    def _end_if_stopped(self, _done: int, _total: int) -> None:
        if self._stopped.is_set():  # a thread cannot be cancelled
            raise InterruptedError
