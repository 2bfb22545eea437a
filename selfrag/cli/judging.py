"""`check` and `doctor`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from selfrag.cli import flags
from selfrag.cli.asking import REFUSED, runner_from_flags
from selfrag.cli.batch import read_input, run_batch
from selfrag.cli.indexing import synced_index
from selfrag.cli.terminal import aside, print_json, say
from selfrag.cli.tracing import trace_only_if_asked
from selfrag.errors import SelfRagError
from selfrag.settings import CORES, LOCAL, settings
from selfrag.text.clean import shorten

if TYPE_CHECKING:
    from selfrag.doctor import Check


def check(
    answer: Annotated[str | None, typer.Argument(help="The text to judge; `-` reads standard input.")] = None,
    passage: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="A passage to judge it by.")] = None,
    passage_file: Annotated[list[str] | None, typer.Option(metavar="FILE", help="A text file, as a passage.")] = None,
    question: Annotated[str | None, typer.Option(metavar="TEXT", help="What was asked.")] = None,
    batch: flags.Batch = None,
    concurrency: flags.Concurrency = None,
    as_json: flags.Json = False,
    model: flags.Model = None,
    grader: flags.Grader = None,
    base_url: flags.BaseUrl = None,
    context_window: flags.ContextWindow = None,
) -> None:
    """Judge any answer against any passages, sentence by sentence (exit code 3 if it is not grounded).

    selfrag check "Leave is 30 days." --passage "Employees get 25 days of leave."
    """
    if bool(batch) == bool(answer) or (answer and not passage and not passage_file):
        raise typer.BadParameter("Give an answer with --passage or --passage-file, or else --batch.")
    from selfrag.api import make_checker

    trace_only_if_asked()
    checker = make_checker(grader, base_url, context_window, model)
    if batch:
        run_batch(
            batch,
            lambda line, on_step: checker(line.get("answer"), line.get("passages"), line.get("question"), on_step),
            concurrency or CORES,
        )
    checked = checker(
        read_input("-") if answer == "-" else answer, [*(passage or []), *map(read_input, passage_file or [])], question
    )
    if as_json:
        print_json(checked)
    else:
        for claim in checked["claims"]:
            is_full = claim["support"] == "full"
            say(f"{claim['support']}: {claim['text']}", "green" if is_full else "red")
            for line in [f'"{quote}"' for quote in claim["quotes"]] if is_full else [claim["reason"]]:
                say(shorten(line, 300), "dim", 4)
        for note in checked["notes"]:
            aside(f"Note: {note}", "yellow")
        say("Grounded." if checked["grounded"] else "Not grounded.", "bold")
    raise typer.Exit(0 if checked["grounded"] else REFUSED)


@flags.with_loop_flags
def doctor(
    context: typer.Context,
    index: flags.IndexFolder = None,
    as_json: flags.Json = False,
) -> None:
    """Check the set-up, and try the grader on planted true and false cases (exit code 1 if anything fails)."""
    from selfrag.doctor import advice

    checks = []
    for each in _checks(context.params):
        checks.append(each)
        if not as_json:
            mark, style = ("ok  ", "") if each.ok else ("FAIL", "red")
            say(f"{mark}  {each.name}: {each.detail}", style)
    tried_a_chat_judge = any(each.name == "window" for each in checks)
    advised = advice([each for each in checks if each.name != "index"]) if tried_a_chat_judge else None
    if as_json:
        print_json(
            {"ok": all(each.ok for each in checks), "checks": [each._asdict() for each in checks], "advice": advised}
        )
    elif advised:
        say(f"\n{advised}", "bold")
    raise typer.Exit(0 if all(each.ok for each in checks) else 1)


def _checks(given: dict[str, Any]) -> Iterator["Check"]:
    from selfrag.doctor import Check, check_graders, check_window, check_writer
    from selfrag.index.database import FILE_NAME

    index = synced_index(given)
    try:
        if settings().chroma_url or (index.path / FILE_NAME).exists():
            index.probe()
            yield Check("index", True, "it can be searched")
        else:
            yield Check("index", True, f"none at {index.path} yet; `selfrag ingest PATH` makes one")
    except SelfRagError as error:
        yield Check("index", False, str(error))
    try:
        runner = runner_from_flags(given, index)
        yield Check("settings", True, f"model {runner.models['model']}, grader {runner.models['grader']}")
        yield check_writer(runner.roles, runner.options)
        yield from check_graders(runner.roles, runner.options)
        if runner.models["grader"] != LOCAL:
            yield check_window(runner.roles, runner.options)
    except SelfRagError as error:
        yield Check("models", False, str(error))
