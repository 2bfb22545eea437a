"""Zip archives, which are read as folders. No name in an archive is ever used as a name on the disk."""

import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import SpooledTemporaryFile, TemporaryDirectory
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from selfrag import readers
from selfrag.errors import UnreadableFile
from selfrag.readers.limits import MB, too_large

MAX_FILES = 10_000  # this and the size count the archives within it too
MAX_UNPACKED_MB = 1000
MAX_DEPTH = 3
_MAX_NAME, _MAX_SUFFIX = 1000, 12
_MAX_IN_MEMORY = 5 * MB  # for an inner archive; if each were a file, there would be too many open
_ENCRYPTED, _NAME_IS_UTF8 = 0x1, 0x800  # among an entry's flags


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def on_disk(path: Path) -> Path:
    """The archive for a path that leads into one, as docs/old.zip/leave.md does. Any other path is its own."""
    if ".zip" not in str(path).lower():
        return path
    return next((each for each in reversed(path.parents) if is_archive(each) and _is_file(each)), path)


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False


@dataclass(frozen=True)
class Member:
    archive: ZipFile
    entry: ZipInfo

    def copy_to(self, target: IO[bytes]) -> None:
        if self.entry.flag_bits & _ENCRYPTED:
            raise UnreadableFile("encrypted; pack it again without the password")
        if self.entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # `zipfile` unpacks the others without bound
            raise UnreadableFile("packed by an unusual method; unpack the archive, or pack it again with Deflate")
        with self.archive.open(self.entry) as source:
            shutil.copyfileobj(source, target)

    @contextmanager
    def unpacked(self, name: str) -> Iterator[Path]:
        """A copy on the disk, with as much of the name as chooses its reader."""
        suffix = Path(name).suffix[:_MAX_SUFFIX]
        with TemporaryDirectory() as folder:
            if suffix[1:].isalnum():
                copy = Path(folder, f"file{suffix}")
            else:
                copy = Path(folder, "readme" if readers.is_named_as_text(name) else "file")
            with readers.explained_failures(copy), copy.open("wb") as target:
                self.copy_to(target)
            yield copy


@dataclass
class Contents:
    """An archive's files, under their paths as if it were a folder. Those of the archives within it are among them."""

    files: dict[Path, Member] = field(default_factory=dict)
    unreadable: dict[Path, str] = field(default_factory=dict)  # archives within it, with the cause
    size: int = 0
    count: int = 0


@contextmanager
def opened(path: Path, max_files: int | None = None, max_mb: int | None = None) -> Iterator[Contents]:
    with ExitStack() as stack:
        opener = _Opener(stack, max_files or MAX_FILES, max_mb or MAX_UNPACKED_MB)
        with readers.explained_failures(path):
            opener.add(stack.enter_context(ZipFile(path)), path, depth=1)
        yield opener.contents


class _Opener:
    def __init__(self, stack: ExitStack, max_files: int, max_mb: int) -> None:
        self.contents = Contents()
        self._stack, self._max_files, self._max_mb = stack, max_files, max_mb

    def add(self, archive: ZipFile, place: Path, depth: int) -> None:
        entries = [each for each in archive.infolist() if not each.is_dir() and not _is_link(each)]
        self.contents.count += len(entries)
        self.contents.size += sum(entry.file_size for entry in entries)
        self._check_size()
        for entry in entries:
            path, member = place.joinpath(*_parts_of_name(entry)), Member(archive, entry)
            if path == place:
                continue
            if not is_archive(path):
                self.contents.files[path] = member
            elif depth == MAX_DEPTH:
                self.contents.unreadable[path] = f"over the limit of {MAX_DEPTH} archives within each other; unpack it"
            else:
                self._add_inner(member, path, depth + 1)

    def _add_inner(self, member: Member, place: Path, depth: int) -> None:
        try:
            with readers.explained_failures(place):
                copy = self._stack.enter_context(SpooledTemporaryFile(_MAX_IN_MEMORY))  # noqa: SIM115
                member.copy_to(copy)
                self.add(self._stack.enter_context(ZipFile(copy)), place, depth)
        except UnreadableFile as error:
            self._check_size()  # that is the fault of the whole archive
            self.contents.unreadable[place] = str(error)

    def _check_size(self) -> None:
        if self.contents.count > self._max_files:
            raise too_large(f"{self._max_files:,} files in an archive")
        if self.contents.size > self._max_mb * MB:
            raise too_large(f"{self._max_mb:,} MB unpacked")


def _is_link(entry: ZipInfo) -> bool:
    return stat.S_ISLNK(entry.external_attr >> 16)  # the upper half is its mode on Unix


def _parts_of_name(entry: ZipInfo) -> list[str]:
    """Without any that would lead out of the archive. macOS writes names in UTF-8 without saying so."""
    name = entry.filename
    if len(name) > _MAX_NAME:
        raise UnreadableFile(f"a path in it is over the limit of {_MAX_NAME:,} characters; unpack it")
    if not entry.flag_bits & _NAME_IS_UTF8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..") and part[1:] != ":"]
