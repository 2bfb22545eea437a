"""`eval`: run a file of questions and report on it, or draft such a file."""

import json
import os
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from selfrag.cli import flags
from selfrag.cli.asking import retriever_from_flags, runner_from_flags
from selfrag.cli.indexing import synced_index
from selfrag.cli.terminal import aside, err, fail, out, print_json, say
from selfrag.cli.tracing import trace_only_if_asked
from selfrag.errors import InputError
from selfrag.private import private_file, private_folder
from selfrag.settings import LOCAL, settings
from selfrag.text.clean import count, shorten

if TYPE_CHECKING:
    from selfrag.evaluation.case_files import Draft
    from selfrag.evaluation.run import Trial
    from selfrag.evaluation.summary import Summary
    from selfrag.index.retriever import IndexRetriever
    from selfrag.models.chat.client import ChatClient

Item = TypeVar("Item")

MISSES_SHOWN = 10
REPORT_FILES = ("journal.jsonl", "report.json", "report.html")
DRAFT_FILE = "questions.csv"


@flags.with_loop_flags
def evaluate(
    context: typer.Context,
    questions: Annotated[
        Path | None,
        typer.Argument(help="JSON Lines or CSV, with `question` and `answers`. With --draft, the CSV to write."),
    ] = None,
    index: flags.IndexFolder = None,
    docs: flags.Docs = None,
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="For the reports and the journal.")] = Path(
        "selfrag-eval"
    ),
    draft: Annotated[
        int | None, typer.Option(min=1, max=1000, metavar="N", help="Have the chat model write N questions to review.")
    ] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="PROVIDER:NAME", help="A chat model that compares answers in other words.")
    ] = None,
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

    selfrag eval --draft 20 --docs examples/handbook --model openai:gpt-5.4-mini
    """
    if draft:
        if judge or min_right is not None or max_wrong is not None:
            raise typer.BadParameter("--draft only writes questions; judge them in a second run, once reviewed.")
        _draft(context.params, draft, questions or _file_for_a_draft(folder), as_json=as_json)
        return
    if not questions:
        raise typer.BadParameter("Name a file of questions, or have a chat model write one with --draft 20.")
    summary, trials = _run(context.params, questions, folder)
    if as_json:
        print_json(summary)
    else:
        _show_summary(summary, trials)
    aside(f"Wrote {folder / 'report.html'} and report.json.")
    right, wrong = _share(summary, "right"), _share(summary, "wrong")
    if right < (min_right or 0) or (max_wrong is not None and wrong > max_wrong):
        fail(f"Right is {right:.2f} and wrong is {wrong:.2f}, which misses --min-right or --max-wrong.")
        raise typer.Exit(1)


def _run(given: dict[str, Any], questions: Path, folder: Path) -> tuple["Summary", list["Trial"]]:
    """Ask every question, and write the reports into the folder."""
    from selfrag.evaluation.case_files import read_cases
    from selfrag.evaluation.judge import Judge, JudgedCase
    from selfrag.evaluation.report import html_report
    from selfrag.evaluation.run import run_cases
    from selfrag.evaluation.summary import summarise
    from selfrag.service import model_settings

    cases = read_cases(questions)
    if given["judge"] == LOCAL:
        raise InputError("--judge needs a chat model, such as openai:gpt-5.4-mini; without it, code alone compares.")
    if given["judge"]:
        judge = Judge(_chat_client(given["judge"], given))
        cases = [JudgedCase(**case.model_dump(), judge=judge) for case in cases]
    index = synced_index(given)
    _warn_if_indexed(questions, retriever_from_flags(given, index))
    loop, plain = runner_from_flags(given, index), runner_from_flags(given, index)
    setup = loop.setup() | {"judge": given["judge"]}
    models = model_settings(given["base_url"], given["context_window"])
    try:
        private_folder(folder, REPORT_FILES)
        for name in REPORT_FILES:
            private_file(folder / name)
        running = run_cases(cases, loop, plain, [setup, models], folder / "journal.jsonl")
        trials = list(_with_progress(running, "Asking", len(cases)))
        summary = summarise(trials, given["judge"])
        (folder / "report.json").write_text(json.dumps({**summary, "setup": setup, "trials": trials}, indent=1))
        (folder / "report.html").write_text(html_report(summary, trials, setup), encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot write to {folder} ({error.strerror}); name another folder with --out.") from None
    return summary, trials


def _warn_if_indexed(questions: Path, retriever: "IndexRetriever") -> None:
    if retriever.read(os.path.realpath(questions), None, most=1):
        aside(f"{questions} is itself among the documents, and gives its answers away; move it elsewhere.", "yellow")


def _share(summary: "Summary", name: str) -> float:
    """0 where there was no question to count."""
    rate = summary["selfrag"][name]
    return rate["value"] if isinstance(rate, dict) else 0


def _show_summary(summary: "Summary", trials: Sequence["Trial"]) -> None:
    from rich.table import Table

    from selfrag.evaluation import wording
    from selfrag.evaluation.summary import spell

    say(wording.headline(summary["counts"]), "bold")
    for line in filter(None, [wording.misses_in_words(summary["counts"]), *wording.caveats(summary)]):
        say(line)
    table = Table(count(summary["questions"], "question"), "selfrag", "plain RAG", box=None)
    for name, figure in summary["selfrag"].items():
        table.add_row(name.replace("_", " "), spell(figure), spell(summary["plain_rag"][name]))
    say()
    out.print(table)
    say(f"\nPlain RAG: {wording.PLAIN_RAG}", "dim")
    for name in ("found", "groundedness"):
        say(f"{name.capitalize()}: {wording.MEANINGS[name]}", "dim")
    if summary["lost_in"]:
        say("\nLost in " + ", ".join(f"{stage}: {number}" for stage, number in summary["lost_in"].items()), "bold")
    misses = [trial for trial in trials if trial["loop"]["lost_in"]]
    for trial in misses[:MISSES_SHOWN]:
        say(f"{wording.outcome_of(trial)}, {trial['loop']['lost_in']}: {shorten(trial['question'], 100)}", indent=2)
    if wording.could_use_a_judge(summary, trials):
        say(wording.TRY_A_JUDGE, "dim")


def _file_for_a_draft(out: Path) -> Path:
    """The file that --out names, or one in its folder."""
    return out if out.suffix.lower() == ".csv" else out / DRAFT_FILE


def _draft(given: dict[str, Any], wanted: int, path: Path, *, as_json: bool) -> None:
    """Write questions to a new file. Those that were paid for are kept, though the model fails or the user stops it."""
    from selfrag.evaluation.drafting import Drafter

    model = given["model"] or settings().model
    if model == LOCAL:
        raise InputError("--draft needs a chat model; add one, as in --model openai:gpt-5.4-mini.")
    _prepare_for_a_draft(path)
    drafter = Drafter(_chat_client(model, given), retriever_from_flags(given, synced_index(given)))
    drafts: list[Draft] = []
    try:
        for each in _with_progress(drafter.drafts(wanted), "Drafting", wanted):
            drafts.append(each)
    finally:
        for reason, number in drafter.left_out.most_common():
            aside(f"Left out {number}: {reason}.")
        if drafts:
            _save_draft(drafts, path, as_json=as_json)
    if not drafts:
        raise InputError("No question passed its checks, so nothing was written; try a stronger --model.")
    if len(drafts) < wanted:
        aside(f"That is fewer than {wanted}: the documents or the model gave no more that passed the checks.", "yellow")
    command = ["selfrag", "eval", str(path), *_flags_that_name_the_documents(given)]
    aside(f"A model wrote these, and may be wrong. Review them, then run: {shlex.join(command)}")


def _prepare_for_a_draft(path: Path) -> None:
    """Fail now, and not after paid calls, if the file may not or cannot be written."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"A draft cannot be written as {path}; end the name with .csv.")
    try:
        if not path.parent.exists():
            private_folder(path.parent, [path.name])
        path.touch(exist_ok=False)
        path.unlink()  # until there are questions, so that a failed draft leaves nothing in the way of the next
    except OSError as error:
        raise _cannot_write(path, error) from None


def _save_draft(drafts: Sequence["Draft"], path: Path, *, as_json: bool) -> None:
    from selfrag.evaluation.case_files import drafts_as_csv

    try:
        path.touch(0o600, exist_ok=False)
        path.write_bytes(drafts_as_csv(drafts))
    except OSError as error:
        raise _cannot_write(path, error) from None
    absent = [each.case.kind for each in drafts].count("absent")
    answerable = len(drafts) - absent
    if as_json:
        print_json({"file": str(path), "answerable": answerable, "absent": absent})
    else:
        written = count(len(drafts), "model-labelled question")
        say(f"Wrote {written} to {path}: {answerable} answerable, {absent} absent.")


def _cannot_write(path: Path, error: OSError) -> InputError:
    if os.path.lexists(path):
        return InputError(
            f"{path} exists, and a draft replaces nothing; name a new file: selfrag eval new.csv --draft N."
        )
    return InputError(f"Cannot write {path} ({error.strerror}); name another file.")


def _flags_that_name_the_documents(given: dict[str, Any]) -> list[str]:
    """As the user gave them: ["--docs", "handbook"]. An absent question is absent only from these."""
    named = ["--index", given["index"]] if given["index"] else []
    for flag, values in (("--docs", given["docs"]), ("--where", given["where"]), ("--in", given["within"])):
        for value in values or []:
            named += [flag, value]
    return named


def _chat_client(model: str, given: dict[str, Any]) -> "ChatClient":
    from selfrag.models.chat.client import ChatClient

    trace_only_if_asked()
    configured = settings(base_url=given["base_url"], context_window=given["context_window"])
    return ChatClient(model, model, configured.base_url, configured.context_window)


def _with_progress(items: Iterable[Item], label: str, total: int) -> Iterable[Item]:
    from rich.progress import track

    return track(items, label, total, console=err, transient=True, disable=not err.is_terminal)
