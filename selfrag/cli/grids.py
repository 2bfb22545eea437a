"""`grid`."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from selfrag.cli import flags
from selfrag.cli.asking import runner_from_flags
from selfrag.cli.indexing import synced_index
from selfrag.cli.terminal import aside, err, fail, print_json, say
from selfrag.settings import settings
from selfrag.text.clean import count

if TYPE_CHECKING:
    from selfrag.grids.cells import GridRow

INTERRUPTED = 130
LINES_OF_PROGRESS = 20  # where there is no terminal for a bar


@flags.with_loop_flags
def grid(
    context: typer.Context,
    questions: Annotated[list[str], typer.Option("--question", "-q", help="Asked of each document; give several.")],
    out: Annotated[str, typer.Option(metavar="FILE", help="A .csv or .xlsx file.")],
    index: flags.IndexFolder = None,
    docs: flags.Docs = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a file that a grid did not write.")] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Reuse no cell of an earlier run.")] = False,
    as_json: flags.Json = False,
    concurrency: flags.Concurrency = None,
    log: flags.Log = None,
) -> None:
    """Ask the same questions of every document, and write a row for each. An interrupted run resumes.

    selfrag grid -q "What is the notice period?" -q "Which law governs it?" --docs ./contracts --out terms.xlsx
    """
    from selfrag.grids.filling import checked_questions, fill
    from selfrag.grids.output import Output
    from selfrag.service import Answerer, model_settings

    asked = checked_questions(questions)
    output = Output(out, overwrite=overwrite, fresh=fresh)
    answerer = Answerer(runner_from_flags(context.params, synced_index(context.params)), log=settings(log=log).log)
    models = model_settings(context.params["base_url"], context.params["context_window"])
    try:
        with _progress() as progress:
            rows = fill(answerer, asked, models, output, concurrency, progress)
    except KeyboardInterrupt:
        aside("Stopped. The finished cells are kept; run the same command to go on.")
        raise typer.Exit(INTERRUPTED) from None
    _report(rows, out, as_json)


def _report(rows: list["GridRow"], out: str, as_json: bool) -> None:
    cells = []
    for row in rows:
        cells += row["cells"]
    if as_json:
        print_json(rows)
    else:
        statuses = Counter(cell["status"] for cell in cells)
        tally = ", ".join(f"{status}: {number:,}" for status, number in statuses.most_common())
        say(f"Wrote {out}, with {count(len(rows), 'document')} and {count(len(cells), 'cell')} ({tally}).")
    failed = [cell for cell in cells if cell["status"] == "error"]
    if failed:
        fail(f"{count(len(failed), 'cell')} failed; run the same command to ask again. {failed[0]['notes'][0]}")
        raise typer.Exit(1)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    bar = Progress(
        "Asking", BarColumn(), MofNCompleteColumn(), "cells", TimeRemainingColumn(), console=err, transient=True
    )
    task = bar.add_task("")

    def advance(done: int, total: int) -> None:
        if err.is_terminal:
            bar.update(task, completed=done, total=total)
            bar.start()
        elif done == total or done % max(total // LINES_OF_PROGRESS, 1) == 0:
            aside(f"{done:,} of {count(total, 'cell')}")

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
