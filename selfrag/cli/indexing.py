"""`ingest`, `search`, `status` and `remove`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from selfrag.cli import flags, reports
from selfrag.cli.terminal import aside, err, print_json, say, short_path, short_place
from selfrag.cli.watching import keep_current, paced
from selfrag.errors import InputError
from selfrag.records import describe_part
from selfrag.settings import DEFAULT_INDEX, LOCAL, settings
from selfrag.text.clean import count

if TYPE_CHECKING:
    from selfrag.index import Index
    from selfrag.index.report import SyncReport

Paths = Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders or URLs.")]


def ingest(
    paths: Paths,
    index: flags.IndexFolder = None,
    as_json: flags.Json = False,
    include: Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Only files that match.")] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="GLOB", help="No files that match.")] = None,
    meta: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="Store this with each file.")] = None,
    tenant_key: Annotated[
        str | None, typer.Option(metavar="KEY", help="From now on, every write and question must give this metadata.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Keep up with changes until Ctrl-C.")] = False,
    loader: Annotated[
        str | None, typer.Option(metavar="NAME", help="Read with this langchain-community loader.")
    ] = None,
    embeddings: flags.Embeddings = None,
    base_url: flags.BaseUrl = None,
    replace_published: Annotated[
        bool, typer.Option("--replace-published", help="Replace another index's collection on the Chroma server.")
    ] = False,
) -> None:
    """Make the index mirror these paths. Only what changed is embedded.

    selfrag ingest ./handbook ./wiki --exclude 'drafts/'
    """
    from selfrag.index import Index

    target = Index(
        index, embeddings=embeddings, base_url=base_url, tenant_key=tenant_key, chroma_url=settings().chroma_url
    )
    choices = {
        "include": include or None,
        "exclude": exclude or None,
        "loader": loader,
        "metadata": flags.metadata(meta),
        "replace_published": replace_published,
    }

    def show(report: "SyncReport") -> None:
        if as_json:
            print_json(asdict(report))
        else:
            say(reports.summary(report))
            reports.show_skipped(report.skipped)
            reports.show_set_aside(report.set_aside, say)

    report = _sync(target, paths, **choices)
    show(report)
    if watch:
        aside("Watching for changes; Ctrl-C stops.")
        sync = paced(lambda due: _sync(target, due, **choices), lambda: paths, is_fresh=True)
        keep_current(sync, paths, target.path, show, report)
    elif not (report.added or report.updated or report.unchanged or report.removed or report.set_aside):
        raise InputError("No file could be read; check the path and any globs. docs/formats.md lists the formats.")


def search(
    query: str,
    index: flags.IndexFolder = None,
    k: Annotated[int, typer.Option("-k", "--k", min=1, max=1000, help="How many passages.")] = 5,
    as_json: flags.Json = False,
    embeddings: flags.Embeddings = None,
    base_url: flags.BaseUrl = None,
    where: flags.Where = None,
    within: flags.Within = None,
) -> None:
    """Show the passages that a search finds, ungraded.

    selfrag search "parental leave" -k 3
    """
    from selfrag.index import Index

    source = Index(index, embeddings=embeddings, base_url=base_url)
    passages = source.search(query, k, search_kwargs=flags.search_kwargs(where, within))
    if not passages:
        aside("No document matches --where and --in; `selfrag status` shows what there is.")
    if as_json:
        print_json(passages)
        return
    for rank, passage in enumerate(passages, 1):
        about = ", ".join(filter(None, [passage.get("date"), describe_part(passage)]))
        heading = f"{rank}. {short_place(passage)}"
        say(f"{heading} ({about})" if about else heading, "cyan")
        for line in filter(None, passage["text"].splitlines()):
            say(line, indent=3)


def status(index: flags.IndexFolder = None, as_json: flags.Json = False, where: flags.Where = None) -> None:
    """Show what the index holds, and which files could not be read."""
    from selfrag.index import Index

    wanted = flags.pairs(where, "--where")
    found = Index(index).status(filter=wanted)
    if as_json:
        print_json(found)
        return
    say(f"{short_path(found['index'])}: {count(found['files'], 'file')}, {count(found['passages'], 'passage')}", "bold")
    say(f"Format {found['format']}, embedded with {found['embeddings'] or 'nothing yet'}")
    key = found["tenant_key"]
    if key and key not in wanted:
        say(f"Each {key} is kept apart; add --where {key}=VALUE to see the folders and unread files of one.")
        if found["set_aside_files"]:
            say(f"Set aside, since a folder looks unmounted: {count(found['set_aside_files'], 'file')}", "yellow")
    for root in found["roots"]:
        say(f"From {short_path(root)}")
    reports.show_skipped(found["skipped"], most=None)
    reports.show_set_aside(found["set_aside"], say)


def remove(
    paths: Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help="Files, folders or sources.")] = None,
    index: flags.IndexFolder = None,
    where: flags.Where = None,
) -> None:
    """Take documents out of the index. The files themselves are not touched.

    selfrag remove ./handbook/old

    selfrag remove --where customer=acme
    """
    from selfrag.index import Index

    target = Index(index, chroma_url=settings().chroma_url)
    removed = target.remove(*(paths or []), filter=flags.pairs(where, "--where"))
    say(f"Removed {count(removed, 'file')} from the index.")


def synced_index(given: dict[str, Any]) -> "Index":
    """The index that a command's flags name, with any --docs synced first."""
    index = named_index(given)
    sync_docs(index, given.get("docs"))
    return index


def named_index(given: dict[str, Any]) -> "Index":
    from selfrag.index import Index

    folder = given["index"]
    if given.get("docs"):  # they are on this machine, so the question stays here and goes to no Chroma server
        folder = folder or settings().index or DEFAULT_INDEX
    embeddings = given["embeddings"] or (LOCAL if given.get("model") == LOCAL else None)
    return Index(folder, embeddings=embeddings, base_url=given["base_url"])


def sync_docs(index: "Index", docs: Sequence[str] | None, *, may_be_empty: bool = False) -> None:
    if not docs:
        return
    report = _sync(index, docs)
    reports.show_changes(report)
    if report.skipped:
        example = f"{short_path(report.skipped[0]['path'])} ({report.skipped[0]['reason']})"
        aside(f"Not read in full: {count(len(report.skipped), 'file')}, such as {example}.")
    if not (report.added or report.updated or report.unchanged or may_be_empty):
        raise InputError(f"No file in {', '.join(docs)} could be read; name a folder that holds documents.")


def _sync(index: "Index", paths: Sequence[str], **choices: Any) -> "SyncReport":
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    bar = Progress(
        "Indexing", BarColumn(), MofNCompleteColumn(), "files", TimeRemainingColumn(), console=err, transient=True
    )
    task = bar.add_task("")

    def advance(done: float, total: int) -> None:
        bar.update(task, completed=round(done, 3), total=total)
        bar.start()  # not before: a model's download shows bars of its own

    try:
        return index.sync(*paths, progress=advance if err.is_terminal else None, **choices)
    finally:
        if bar.live.is_started:
            bar.stop()
