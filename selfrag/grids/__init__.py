"""Several questions of every document: a row a document, and the whole loop for each cell."""

import os
from collections.abc import Sequence
from typing import Any

from langchain_core.load import dumpd

from selfrag.api import Model, make_runner
from selfrag.errors import InputError
from selfrag.grids.cells import GridRow
from selfrag.grids.filling import Progress, checked_questions, fill
from selfrag.grids.output import Output
from selfrag.index import Index
from selfrag.index.retriever import IndexRetriever
from selfrag.options import resolve_options
from selfrag.service import Answerer, model_settings


def grid(
    index: Index | IndexRetriever,
    questions: Sequence[str],
    model: Model = None,
    grader: Model = None,
    *,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    fresh: bool = False,
    concurrency: int | None = None,
    progress: Progress | None = None,
    base_url: str | None = None,
    context_window: int | None = None,
    **options: Any,
) -> list[GridRow]:
    """Ask each question of each document, with its amendments.

    With `out`, a .csv or .xlsx file, the rows are written there, and a later call asks only the cells that it lacks,
    unless it is `fresh`. `overwrite` lets it replace a file that it did not write. `progress` is told the cells done,
    and of how many. `options` are those of `build_graph`, such as `filter` and `search_kwargs`.
    """
    retriever = index.as_retriever() if isinstance(index, Index) else index
    if not isinstance(retriever, IndexRetriever):
        raise InputError(f"A {type(index).__name__} cannot list its documents; pass an Index, or its retriever.")
    if concurrency is not None and (not isinstance(concurrency, int) or concurrency < 1):
        raise InputError(f"concurrency is {concurrency!r}; give a whole number, of at least 1.")
    resolve_options(options)  # an unknown one fails here
    asked = checked_questions(questions)
    runner = make_runner(retriever, model, grader, base_url, context_window, **options)
    output = None if out is None else Output(out, overwrite=overwrite, fresh=fresh)
    # A model object is told from another by all its arguments, since a wrapped one has no name.
    models = [model_settings(base_url, context_window), dumpd(model), dumpd(grader)]
    return fill(Answerer(runner), asked, models, output, concurrency, progress)
