"""A zip archive that is attached to an email or fetched from a URL. It is one document, a section a file."""

from contextvars import ContextVar
from pathlib import Path

from selfrag import readers
from selfrag.errors import UnreadableFile
from selfrag.readers import archives
from selfrag.readers.outline import Outline
from selfrag.readers.walk import list_archive

MAX_FILES, MAX_UNPACKED_MB = 200, 100
_is_within_another = ContextVar("is_within_another", default=False)  # by way of an email, which no depth counts


def read_zip(path: Path, outline: Outline) -> None:
    if _is_within_another.get():
        raise UnreadableFile("an archive within an attached archive; save it as a file")
    token = _is_within_another.set(True)
    try:
        with archives.opened(path, MAX_FILES, MAX_UNPACKED_MB) as contents:
            listing = list_archive(path, contents)
            problems = dict(listing.unreadable)
            for file in listing.files:
                try:
                    with contents.files[file].unpacked(file.name) as copy, outline.under(_name(file, path)):
                        readers.read(copy, outline)
                except UnreadableFile as error:
                    problems[file] = str(error)
    finally:
        _is_within_another.reset(token)
    outline.warnings += [f"{_name(file, path)} in the archive: {cause}" for file, cause in problems.items()]


def _name(file: Path, archive: Path) -> str:
    return file.relative_to(archive).as_posix()
