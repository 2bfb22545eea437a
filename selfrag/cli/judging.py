"""`check`, `eval` and `doctor`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from selfrag.cli import flags
from selfrag.cli.asking import REFUSED, runner_from_flags
from selfrag.cli.batch import read_input, run_batch
from selfrag.cli.indexing import synced_index
from selfrag.cli.terminal import aside, err, fail, out, print_json, say
from selfrag.cli.tracing import trace_only_if_asked
from selfrag.errors import InputError, SelfRagError
from selfrag.private import private_file, private_folder
from selfrag.settings import CORES, LOCAL, settings
from selfrag.text.clean import count, shorten

if TYPE_CHECKING:
    from selfrag.doctor import Check
    from selfrag.evaluation.run import Trial
    from selfrag.evaluation.summary import Summary

MISSES_SHOWN = 10
REPORT_FILES = ("journal.jsonl", "report.json", "report.html")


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
def evaluate(
    context: typer.Context,
    questions: Annotated[Path, typer.Argument(help="JSON Lines or CSV, with `question` and `answers`.")],
    index: flags.IndexFolder = None,
    docs: flags.Docs = None,
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="For the reports and the journal.")] = Path(
        "selfrag-eval"
    ),
    min_right: Annotated[
        float | None, typer.Option(min=0, max=1, help="Exit 1 below this share of right answers.")
    ] = None,
    max_wrong: Annotated[
        float | None, typer.Option(min=0, max=1, help="Exit 1 above this share of wrong answers.")
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Run your questions on your index and models, beside plain RAG. An interrupted run resumes.

    selfrag eval examples/questions.jsonl --docs examples/handbook --max-wrong 0.1
    """
    from rich.progress import track

    from selfrag.evaluation.cases import read_cases
    from selfrag.evaluation.report import html_report
    from selfrag.evaluation.run import run_cases
    from selfrag.evaluation.summary import summarise
    from selfrag.service import model_settings

    cases = read_cases(questions)
    source = synced_index(context.params)
    loop, plain = runner_from_flags(context.params, source), runner_from_flags(context.params, source)
    setup, models = loop.setup(), model_settings(context.params["base_url"], context.params["context_window"])
    try:
        private_folder(folder, REPORT_FILES)
        for name in REPORT_FILES:
            private_file(folder / name)
        running = run_cases(cases, loop, plain, [setup, models], folder / "journal.jsonl")
        trials = list(track(running, "Asking", len(cases), console=err, transient=True, disable=not err.is_terminal))
        summary = summarise(trials)
        (folder / "report.json").write_text(json.dumps({**summary, "setup": setup, "trials": trials}, indent=1))
        (folder / "report.html").write_text(html_report(summary, trials, setup), encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot write to {folder} ({error.strerror}); name another folder with --out.") from None
    if as_json:
        print_json(summary)
    else:
        _show_summary(summary, trials)
    aside(f"Wrote {folder / 'report.html'} and report.json.")
    right, wrong = _share(summary, "right"), _share(summary, "wrong")
    if right < (min_right or 0) or (max_wrong is not None and wrong > max_wrong):
        fail(f"Right is {right:.2f} and wrong is {wrong:.2f}, which misses --min-right or --max-wrong.")
        raise typer.Exit(1)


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


def _share(summary: "Summary", name: str) -> float:
    """0 where there was no question to count."""
    rate = summary["selfrag"][name]
    return rate["value"] if isinstance(rate, dict) else 0


def _show_summary(summary: "Summary", trials: "list[Trial]") -> None:
    from rich.table import Table

    from selfrag.evaluation.summary import spell

    table = Table(count(summary["questions"], "question"), "selfrag", "plain RAG", box=None)
    for name, figure in summary["selfrag"].items():
        table.add_row(name.replace("_", " "), spell(figure), spell(summary["plain_rag"][name]))
    out.print(table)
    if summary["lost_in"]:
        say("\nLost in " + ", ".join(f"{stage}: {number}" for stage, number in summary["lost_in"].items()), "bold")
    for trial in [trial for trial in trials if trial["loop"]["lost_in"]][:MISSES_SHOWN]:
        say(f"{trial['loop']['verdict']}, {trial['loop']['lost_in']}: {shorten(trial['question'], 100)}", indent=2)
