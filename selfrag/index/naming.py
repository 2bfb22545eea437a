"""How a plan names a file, by the end of its path, and a section, by its heading."""

from collections import Counter
from collections.abc import Collection

from selfrag.text.clean import squeeze


def source_named(name: str, sources: Collection[str]) -> str | None:
    """`hr/leave.md` names `/srv/hr/Leave.md`. None if it names no source, or several."""
    if name in sources:
        return name
    ending = _parts(name.casefold())
    matches = [source for source in sources if _parts(source.casefold())[-len(ending) :] == ending]
    return matches[0] if len(matches) == 1 else None


def short_names(sources: Collection[str]) -> list[str]:
    """Each file's name, or where two share one, its whole path."""
    uses = Counter(_file_name(source).casefold() for source in sources)
    names = []
    for source in sorted(sources):
        name = _file_name(source)
        names.append(name if uses[name.casefold()] == 1 else source)
    return names


def is_under(headings: str | None, section: str) -> bool:
    """`Terms > Schedule 3: Fees > Late payment` is under `schedule 3`, but not under `Schedule 30` or `Fees`."""
    path = f" > {squeeze(headings or '').casefold()}"
    wanted = f" > {squeeze(section).casefold()}"
    return any(not rest[:1].isalnum() for rest in path.split(wanted)[1:])


def _parts(path: str) -> list[str]:
    return [part for part in path.replace("\\", "/").split("/") if part not in ("", ".")]


def _file_name(source: str) -> str:
    return "".join(_parts(source)[-1:])
