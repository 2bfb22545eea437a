"""`ingest`, `search`, `status` and `remove`."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Annotated, Any

import typer

from selfrag.cli import flags
from selfrag.cli.terminal import aside, err, fail, print_json, say, short_path, short_place
from selfrag.errors import InputError, SelfRagError
from selfrag.records import describe_part
from selfrag.settings import DEFAULT_INDEX, LOCAL, settings
from selfrag.text.clean import count

if TYPE_CHECKING:
    from selfrag.index import Index
    from selfrag.index.report import SetAside, Skipped, SyncReport

Paths = Annotated[list[str], typer.Argument(metavar="PATH...", help="Files or folders.")]
SKIPS_SHOWN = 10  # for each cause
RESCAN_SECONDS = 30  # network drives send no events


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
            say(_summary(report))
            _show_skipped(report.skipped)
            _show_set_aside(report.set_aside, say)

    show(report := _sync(target, paths, **choices))
    if watch:
        aside("Watching for changes; Ctrl-C stops.")
        keep_current(partial(_sync, target, paths, **choices), paths, target.path, show, report)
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
        say(f"{rank}. {short_place(passage)}{f' ({about})' if about else ''}", "cyan")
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
    if (key := found["tenant_key"]) and key not in wanted:
        say(f"Each {key} is kept apart; add --where {key}=VALUE to see the folders and unread files of one.")
        if found["set_aside_files"]:
            say(f"Set aside, since a folder looks unmounted: {count(found['set_aside_files'], 'file')}", "yellow")
    for root in found["roots"]:
        say(f"From {short_path(root)}")
    _show_skipped(found["skipped"], most=None)
    _show_set_aside(found["set_aside"], say)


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
    from selfrag.index import Index

    folder = given["index"]
    if given.get("docs"):  # they are on this machine, so the question stays here and goes to no Chroma server
        folder = folder or settings().index or DEFAULT_INDEX
    embeddings = given["embeddings"] or (LOCAL if given.get("model") == LOCAL else None)
    index = Index(folder, embeddings=embeddings, base_url=given["base_url"])
    if given.get("docs"):
        report = _sync(index, given["docs"])
        show_changes(report)
        if report.skipped:
            example = f"{short_path(report.skipped[0]['path'])} ({report.skipped[0]['reason']})"
            aside(f"Not read in full: {count(len(report.skipped), 'file')}, such as {example}.")
        if not (report.added or report.updated or report.unchanged):
            raise InputError(
                f"No file in {', '.join(given['docs'])} could be read; name a folder that holds documents."
            )
    return index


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


def show_changes(report: "SyncReport") -> None:
    if report.added or report.updated or report.removed:
        aside(_summary(report))
    _show_set_aside(report.set_aside, aside)


def keep_current(
    sync: Callable[[], "SyncReport"],
    paths: Sequence[str],
    index: Path,
    show: Callable[["SyncReport"], None],
    last: "SyncReport | None" = None,
    ending: Event | None = None,
) -> None:
    """Sync whenever something may have changed. A report or an error is shown when it differs from the last."""
    last_error = ""
    for _ in _changes(paths, index, ending):
        try:
            report = sync()
        except SelfRagError as error:
            if str(error) != last_error:
                fail(last_error := str(error))
            continue
        is_as_before = last and (report.skipped, report.set_aside) == (last.skipped, last.set_aside)
        if report.added or report.updated or report.removed or last_error or not is_as_before:
            show(report)
        last, last_error = report, ""


def _changes(paths: Sequence[str], index: Path, ending: Event | None = None) -> Iterator[None]:
    """Yield whenever something under `paths` may have changed."""
    import watchfiles

    folders = {index}  # there must be one, though every path is unmounted; those are found again by the rescan
    for path in (Path(each).expanduser().resolve() for each in paths):
        if path.exists():  # an editor saves by replacing the file, which would end a watch on the file itself
            folders.add(path if path.is_dir() else path.parent)
    batches = watchfiles.watch(
        *folders,
        watch_filter=None,  # with one, a busy index would hold back every timeout, and so the rescan
        stop_event=ending,
        rust_timeout=1000,
        yield_on_timeout=True,
        raise_interrupt=False,
        ignore_permission_denied=True,
    )
    next_rescan = 0.0  # the first catches what changed before the watch began
    for changes in batches:
        if time.monotonic() > next_rescan or any(not Path(path).is_relative_to(index) for _, path in changes):
            yield
            next_rescan = time.monotonic() + RESCAN_SECONDS


def _summary(report: "SyncReport") -> str:
    changes = ", ".join(
        f"{n} {name}" for name in ("added", "updated", "removed", "unchanged") if (n := getattr(report, name))
    )
    return (
        f"Files: {changes or 'none read'}. Embedded {count(report.embedded, 'passage')}; "
        f"the index holds {report.passages:,} from {count(report.files, 'file')}."
    )


def _show_skipped(skipped: "list[Skipped]", most: int | None = SKIPS_SHOWN) -> None:
    by_cause = defaultdict(list)
    for each in skipped:
        by_cause[each["reason"]].append(short_path(each["path"]))
    if skipped:
        say(f"Not read, or only in part: {count(len(skipped), 'file')}", "yellow")
    for reason, paths in by_cause.items():
        for path in paths[:most]:
            say(f"{path}: {reason}", indent=2)
        if most and len(paths) > most:
            say(f"and {len(paths) - most} more like it; `selfrag status` lists them all", indent=2)


def _show_set_aside(folders: "list[SetAside]", show: Callable[[str, str], None]) -> None:
    for each in folders:
        path = short_path(each["path"])
        show(
            f"{path} holds no documents, and may be unmounted. Set aside, and not searched until it is back: "
            f"{count(each['files'], 'file')}. `selfrag remove {path}` erases what is gone for good.",
            "yellow",
        )
