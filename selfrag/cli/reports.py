"""What an ingest did, for a person."""

from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING

from selfrag.cli.terminal import aside, say, short_path
from selfrag.text.clean import count

if TYPE_CHECKING:
    from selfrag.index.report import SetAside, Skipped, SyncReport

SKIPS_SHOWN = 10  # for each cause


def show_changes(report: "SyncReport") -> None:
    if report.added or report.updated or report.removed:
        aside(summary(report))
    show_set_aside(report.set_aside, aside)


def summary(report: "SyncReport") -> str:
    counts = {
        "added": report.added,
        "updated": report.updated,
        "removed": report.removed,
        "unchanged": report.unchanged,
    }
    changes = ", ".join(f"{number} {name}" for name, number in counts.items() if number)
    return (
        f"Files: {changes or 'none read'}. Embedded {count(report.embedded, 'passage')}; "
        f"the index holds {report.passages:,} from {count(report.files, 'file')}."
    )


def show_skipped(skipped: "list[Skipped]", most: int | None = SKIPS_SHOWN) -> None:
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


def show_set_aside(folders: "list[SetAside]", show: Callable[[str, str], None]) -> None:
    for each in folders:
        path = short_path(each["path"])
        show(
            f"{path} holds no documents, and may be unmounted. Set aside, and not searched until it is back: "
            f"{count(each['files'], 'file')}. `selfrag remove {path}` erases what is gone for good.",
            "yellow",
        )
