"""Save a file in a served folder and index it, or do neither."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from starlette.exceptions import HTTPException
from typing_extensions import TypedDict

from selfrag.errors import EmptyIndex, InputError, SelfRagError, StorageError
from selfrag.filters import Filter
from selfrag.index import Index, arrivals
from selfrag.index.arrivals import Destination
from selfrag.index.catalogue import Listing
from selfrag.index.report import SyncReport
from selfrag.readers.archives import on_disk
from selfrag.text.clean import encodable
from selfrag.web.uploads.names import checked_name, is_the_same_name
from selfrag.web.uploads.receipts import Receipts, id_of

_LEFT_OUT = "the folder's rules leave out a file of this name, or it holds no document"


class AddedFile(TypedDict):
    id: str  # to remove it by. It is its document's id, unless it is an archive, which holds several.
    source: str


class Addition(AddedFile):
    documents: int
    warnings: list[str]  # what in it was not read


class ServedFolders:
    """The caller makes one change at a time."""

    def __init__(self, index: Index, folders: Sequence[Path], max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self._index, self._folders = index, folders
        self._shelf = index.as_retriever().shelf
        self._receipts = Receipts(index.path)

    def destination(self, wanted: Filter) -> Destination:
        found = arrivals.destination(self._index.path, self._folders, wanted)
        if not found:
            raise HTTPException(403, "A new file would lie outside the filter, so it could not be asked about.")
        return found

    def takes_files(self, wanted: Filter) -> bool:
        try:
            self.destination(wanted)
        except (HTTPException, InputError):
            return False
        return True

    def add(self, given_name: str, content: BinaryIO, wanted: Filter) -> Addition:
        destination = self.destination(wanted)
        path = destination.folder / checked_name(given_name)
        with _explained_failures(path):
            self._refuse_a_taken_name(path, destination)
            self._forget(path, destination)  # a deleted namesake's text must not pass for this file's
            file = path.open("xb")  # it follows no link, not even a broken one
            try:
                with file:
                    shutil.copyfileobj(content, file)
                self._receipts.write(path)
                return self._read(path, wanted)
            except BaseException:
                with suppress(SelfRagError):  # the first failure is the one to report
                    self._erase(path, destination)
                raise

    def listing(self, wanted: Filter) -> Listing:
        """Where files can be added, to have none yet is no error."""
        try:
            return self._shelf.listing(wanted)
        except EmptyIndex:
            return {"documents": [], "unread": [], "starters": []}

    def added(self, listing: Listing) -> list[AddedFile]:
        """Those of the listed files that can be removed."""
        return [_described(path) for path in self._removable(listing)]

    def remove(self, name: str, wanted: Filter) -> None:
        """`name` is the file's id."""
        listing = self.listing(wanted)
        for path in self._removable(listing):
            if id_of(path) == name:
                with _explained_failures(path):
                    self._erase(path, arrivals.destination_at(self._index.path, path.parent))
                return
        if any(document["id"] == name for document in listing["documents"]):
            raise HTTPException(403, "Only a file that was added here, and not changed since, can be removed.")
        raise HTTPException(404, "There is no such file.")

    def _refuse_a_taken_name(self, path: Path, destination: Destination) -> None:
        has_a_namesake = any(is_the_same_name(entry.name, path.name) for entry in path.parent.iterdir())
        was_tagged_by_name = arrivals.tags_at(self._index.path, path) != destination.tags  # maybe for another tenant
        if has_a_namesake or was_tagged_by_name:
            raise FileExistsError

    def _read(self, path: Path, wanted: Filter) -> Addition:
        """The whole folder is synced, so that its patterns and tags hold for this file as for the others."""
        report = self._index.sync(path.parent)
        documents = self.listing(wanted.narrowed({"in": path}))["documents"]
        problems = _problems(path, report)
        if not documents:
            raise InputError(f"The file was not added: {problems[0] if problems else _LEFT_OUT}.")
        return {**_described(path), "documents": len(documents), "warnings": problems}

    def _erase(self, path: Path, destination: Destination) -> None:
        path.unlink(missing_ok=True)
        self._forget(path, destination)
        self._receipts.discard(path)

    def _forget(self, path: Path, destination: Destination) -> None:
        if not arrivals.is_indexed(self._index.path, path):
            return
        with suppress(InputError):  # --watch was quicker
            self._index.remove(path, filter=destination.pin)
        # The index drops a folder's tags with its last file, but this folder is still served.
        if arrivals.tags_at(self._index.path, destination.folder) != destination.tags:
            self._index.sync(destination.folder, metadata=destination.tags)

    def _removable(self, listing: Listing) -> list[Path]:
        listed = {on_disk(Path(each["source"])) for each in listing["documents"] if each["source"]}
        return sorted(path for path in listed if path.parent in self._folders and self._receipts.vouch_for(path))


def _described(path: Path) -> AddedFile:
    return {"id": id_of(path), "source": encodable(str(path))}


def _problems(path: Path, report: SyncReport) -> list[str]:
    """Those of the file itself. A file within an archive is named: "scan.png: a picture"."""
    problems = []
    for skipped in report.skipped:
        place = Path(skipped["path"])
        if place == path:
            problems.append(skipped["reason"])
        elif path in place.parents:
            problems.append(f"{place.name}: {skipped['reason']}")
    return problems


@contextmanager
def _explained_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise HTTPException(409, f"There is already a file named {path.name}; give this one another name.") from None
    except OSError as error:
        raise StorageError(f"Cannot change {path} ({error.strerror}); check the disk and its permissions.") from None
