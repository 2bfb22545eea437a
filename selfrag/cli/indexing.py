"""`ingest`, `search`, `status` and `remove`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Annotated, Any

import typer

from selfrag.cli import flags
from selfrag.cli.terminal import aside, err, fail, print_json, say, short_path, short_place
from selfrag.errors import InputError, SelfRagError
from selfrag.records import describe_part
from selfrag.text.clean import count

if TYPE_CHECKING:
    from selfrag.index import Index
    from selfrag.index.report import Skipped, SyncReport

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

    target = Index(index, embeddings=embeddings, base_url=base_url)
    choices = {
        "include": include or (),
        "exclude": exclude or (),
        "loader": loader,
        "metadata": {
            key: values[0] if len(values) == 1 else values for key, values in flags.pairs(meta, "--meta").items()
        }
        or None,
        "replace_published": replace_published,
    }

    def show(report: "SyncReport") -> None:
        if as_json:
            print_json(asdict(report))
        else:
            say(_summary(report))
            _show_skipped(report.skipped)

    show(report := _sync(target, paths, **choices))
    if watch:
        aside("Watching for changes; Ctrl-C stops.")
        for _ in _changes(paths, target.path):
            try:
                latest = _sync(target, paths, **choices)
            except SelfRagError as error:
                fail(str(error))
                continue
            if latest.added or latest.updated or latest.removed or latest.skipped != report.skipped:
                show(report := latest)
    elif not (report.added or report.updated or report.unchanged or report.removed):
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


def status(index: flags.IndexFolder = None, as_json: flags.Json = False) -> None:
    """Show what the index holds, and which files could not be read."""
    from selfrag.index import Index

    found = Index(index).status()
    if as_json:
        print_json(found)
        return
    say(f"{short_path(found['index'])}: {count(found['files'], 'file')}, {count(found['passages'], 'passage')}", "bold")
    say(f"Format {found['format']}, embedded with {found['embeddings'] or 'nothing yet'}")
    for root in found["roots"]:
        say(f"From {short_path(root)}")
    _show_skipped(found["skipped"], most=None)


def remove(paths: Paths, index: flags.IndexFolder = None) -> None:
    """Take files or folders out of the index. The files themselves are not touched."""
    from selfrag.index import Index

    say(f"Removed {count(Index(index).remove(*paths), 'file')} from the index.")


def synced_index(given: dict[str, Any]) -> "Index":
    """The index that a command's flags name, with any --docs synced first."""
    from selfrag.index import Index

    index = Index(given["index"], embeddings=given["embeddings"], base_url=given["base_url"])
    if given.get("docs"):
        report = _sync(index, given["docs"])
        if report.added or report.updated or report.removed:
            aside(_summary(report))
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


def keep_current(index: "Index", paths: Sequence[str], ending: Event) -> None:
    for _ in _changes(paths, index.path, ending):
        try:
            report = index.sync(*paths)
        except SelfRagError as error:
            fail(str(error))
        else:
            if report.added or report.updated or report.removed:
                aside(_summary(report))


def _changes(paths: Sequence[str], index: Path, ending: Event | None = None) -> Iterator[None]:
    """Yield whenever something under `paths` may have changed."""
    import watchfiles

    # An editor saves by replacing the file, which would end a watch on the file itself.
    folders = {path if path.is_dir() else path.parent for path in (Path(each).expanduser().resolve() for each in paths)}
    seconds = watchfiles.watch(
        *folders,
        watch_filter=lambda _, path: not Path(path).is_relative_to(index),
        stop_event=ending,
        rust_timeout=1000,
        yield_on_timeout=True,
        raise_interrupt=False,
        ignore_permission_denied=True,
    )
    for tick, changes in enumerate(seconds):
        if changes or tick % RESCAN_SECONDS == 0:  # tick 0 catches what changed before the watch began
            yield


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
