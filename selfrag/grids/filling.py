"""Ask a grid's cells, several at once. An outage marks a cell, and is never taken for "not found"."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from http import HTTPStatus
from threading import Event

from langchain_core.runnables.config import ensure_config

from selfrag.errors import InputError, OutageError, StorageError, one_line
from selfrag.grids.cells import GridCell, GridRow, cell_of, empty_cell
from selfrag.grids.documents import RowDocument, fingerprint, row_documents
from selfrag.grids.output import Output
from selfrag.index.retriever import IndexRetriever
from selfrag.options import Options
from selfrag.records import checked_question
from selfrag.service import Answerer, concurrency_for, hash_of_package
from selfrag.settings import LOCAL
from selfrag.text.clean import count

Progress = Callable[[int, int], None]  # cells done, and of how many
log = logging.getLogger("selfrag")

STYLE = (
    "The answer goes in one cell of a table, in the row of the document that the passages are from. "
    "Give one short sentence if that will do. If an amendment changes the answer, give what is now in force."
)
MAY_BE_AMENDED = "An amendment may change this, which the local models cannot tell; read it, or use a chat model."
OUTAGES_TO_GIVE_UP = 8  # in a row


@dataclass(frozen=True)
class _Task:
    """One cell to fill."""

    document: RowDocument
    question: str
    fingerprint: str  # of the document, when the grid began
    key: str  # a hash of all that the answer depends on


def checked_questions(questions: Iterable[str]) -> list[str]:
    if isinstance(questions, str) or not isinstance(questions, Iterable):
        raise InputError('The questions must be a list, such as ["What is the notice period?"].')
    checked = [checked_question(question) for question in questions]
    if not checked:
        raise InputError("There is nothing to ask; give at least one question.")
    return checked


def fill(
    answerer: Answerer,
    questions: Sequence[str],
    models: object,
    output: Output | None,
    concurrency: int | None,
    progress: Progress | None,
) -> list[GridRow]:
    """The rows, written to `output` if there is one. `models` is what tells these models from others, as JSON."""
    answerer = _under_every_filter(answerer)
    retriever = answerer.index
    documents = row_documents(retriever, output.path if output else None)
    setup = answerer.runner.setup()
    del setup["index_version"]  # each document's fingerprint stands in for it
    conditions = [setup, models, hash_of_package()]
    tasks_by_row = [_tasks(retriever, document, questions, conditions) for document in documents]

    cells: dict[str, GridCell] = {}
    waiting: dict[str, _Task] = {}
    for tasks in tasks_by_row:
        for task in tasks:
            if output and task.key in output.cells:
                cells[task.key] = output.cells[task.key]
            else:
                waiting[task.key] = task
    if cells:
        oldest = min(cell["asked_on"] for cell in cells.values())
        log.info("Reusing %s, asked on or after %s; --fresh asks again.", count(len(cells), "cell"), oldest)

    asker = _Asker(answerer, output)
    asker.ask_all(list(waiting.values()), cells, concurrency or concurrency_for(answerer.runner), progress)
    if asker.outages and all(cell["status"] in ("error", "not read") for cell in cells.values()):
        raise asker.outages[-1]  # a grid of nothing but errors should not replace an earlier one

    rows = []
    for document, tasks in zip(documents, tasks_by_row, strict=True):
        rows.append(_row(document, [cells[task.key] for task in tasks]))
    if output:
        output.write(rows, cells.keys())
    return rows


def _under_every_filter(answerer: Answerer) -> Answerer:
    """The rows' names must obey the options' filter as the answers do, and that of any chain that calls the grid."""
    options = answerer.runner.options
    of_the_chain = ensure_config().get("configurable", {}).get("search_kwargs") or {}
    retriever = answerer.index
    for search_kwargs in (options.search_kwargs, {"filter": options.filter}, of_the_chain):
        retriever = retriever.narrowed(search_kwargs)
    return Answerer(replace(answerer.runner, retriever=retriever), log=answerer.log)


def _tasks(
    retriever: IndexRetriever, document: RowDocument, questions: Sequence[str], conditions: object
) -> list[_Task]:
    held = fingerprint(retriever, document)
    tasks = []
    for question in questions:
        described = json.dumps([document.sources, document.problems, held, question, conditions], sort_keys=True)
        tasks.append(_Task(document, question, held, hashlib.sha256(described.encode()).hexdigest()))
    return tasks


def _row(document: RowDocument, cells: list[GridCell]) -> GridRow:
    return {"source": document.source, "title": document.title, "amendments": document.amendments, "cells": cells}


class _Asker:
    def __init__(self, answerer: Answerer, output: Output | None) -> None:
        self._answerer, self._output = answerer, output
        self._stopped = Event()
        self.outages: list[OutageError] = []  # since the last cell that went well

    def ask_all(
        self, tasks: Sequence[_Task], cells: dict[str, GridCell], concurrency: int, progress: Progress | None
    ) -> None:
        """Add each task's cell to `cells`."""
        total = len(cells) + len(tasks)
        if progress:
            progress(len(cells), total)
        pool = ThreadPoolExecutor(concurrency)
        try:
            keys = {pool.submit(self._attempt, task): task.key for task in tasks}
            for future in as_completed(keys):
                cells[keys[future]] = future.result()
                if progress:
                    progress(len(cells), total)
        finally:
            self._stopped.set()
            pool.shutdown(cancel_futures=True)

    def _attempt(self, task: _Task) -> GridCell:
        if not task.document.has_text:
            return empty_cell(task.question, "not read", *task.document.problems)
        if self._is_down():
            return empty_cell(task.question, "error", "Not asked, since the cells before it failed.")
        try:
            cell = self._ask(task)
        except (InputError, StorageError):  # every cell would meet it
            raise
        except OutageError as error:
            self.outages.append(error)
            return empty_cell(task.question, "error", str(error))
        except Exception as error:  # one document's failure must not cost the others
            return empty_cell(task.question, "error", f"{type(error).__name__}: {one_line(error)}")
        self.outages.clear()
        if self._output and cell["status"] != "error":
            self._output.remember(task.key, cell)
        return cell

    def _is_down(self) -> bool:
        """A bad request does not count: a provider may turn down one document's text, and take the rest."""
        failures = [error for error in self.outages if error.status != HTTPStatus.BAD_REQUEST]
        return len(failures) >= OUTAGES_TO_GIVE_UP

    def _ask(self, task: _Task) -> GridCell:
        document, runner = task.document, self._answerer.runner
        style = f"{STYLE} {runner.options.system_prompt or ''}".strip()
        options = Options(filter={"source": document.sources}, system_prompt=style)
        turn = {"question": task.question}
        result = self._answerer.ask(turn, options, self._end_if_stopped)
        if result["outcome"] == "direct":  # not from the document; to search always from the start would skip the plan
            searching = options.overridden_by(Options(retrieve="always"))
            result = self._answerer.ask(turn, searching, self._end_if_stopped)
        cell = cell_of(task.question, result)
        if fingerprint(self._answerer.index, document) != task.fingerprint:
            return empty_cell(task.question, "error", "The document changed while the grid was being filled.")
        cell["notes"] += document.problems
        if document.amendments and LOCAL in runner.models.values():
            cell["notes"].append(MAY_BE_AMENDED)
        return cell

    def _end_if_stopped(self, _step: object) -> None:
        if self._stopped.is_set():  # Ctrl-C reaches only the main thread
            raise InterruptedError
