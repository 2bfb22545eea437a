"""`--watch`: keep an index current."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from selfrag.cli.terminal import fail
from selfrag.errors import SelfRagError
from selfrag.outbound import is_url

if TYPE_CHECKING:
    from selfrag.index.report import SyncReport

RESCAN_SECONDS = 30  # network drives send no events
REFETCH_SECONDS = 3600  # a site is not ours to ask as often


def paced(
    sync: Callable[[Sequence[str]], "SyncReport"], roots: Callable[[], Sequence[str]], *, is_fresh: bool
) -> Callable[[], "SyncReport | None"]:
    """A sync that leaves URLs out until they are due. `is_fresh` says that they have just been fetched."""
    next_fetch = time.monotonic() + (REFETCH_SECONDS if is_fresh else 0)

    def sync_what_is_due() -> "SyncReport | None":
        nonlocal next_fetch
        are_urls_due = time.monotonic() >= next_fetch
        due = [root for root in roots() if are_urls_due or not is_url(root)]
        try:
            return sync(due) if due else None
        finally:
            if are_urls_due:
                next_fetch = time.monotonic() + REFETCH_SECONDS

    return sync_what_is_due


def keep_current(
    sync: Callable[[], "SyncReport | None"],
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
                fail(str(error))
            last_error = str(error)
            continue
        if not report:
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
