"""Work out which files under some roots are new, changed or gone."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from selfrag import readers
from selfrag.errors import InputError, UnreadableFile
from selfrag.index import roots
from selfrag.index.store import FileRecord, stamp_of
from selfrag.index.writer import IndexWriter
from selfrag.readers.loaders import Reader, community_reader, plugged_in
from selfrag.readers.outline import Outline
from selfrag.readers.walk import Listing, matching, walk
from selfrag.text.clean import encodable

BUILT_IN_READERS = "5"  # raise it when readers or chunking change, and the next ingest reads every file again
_WEB_ASSETS = {".css", ".ico", ".js", ".map", ".svg", ".ttf", ".woff", ".woff2"}  # nobody misses these


class Sync:
    def __init__(
        self,
        paths: Sequence[str | os.PathLike[str]],
        choices: roots.Choices,
        loader: str | None,
        own_readers: Mapping[str, Reader],
        index_folder: Path,
    ) -> None:
        if not paths:
            raise InputError("There is nothing to ingest; name a file or a folder.")
        self._roots = {roots.existing(path): Path(path).expanduser().absolute() for path in paths}
        self._choices, self._index_folder = choices, index_folder
        self._loader, self._load = loader, community_reader(loader) if loader else None
        self._own_readers = plugged_in(own_readers)
        self._named: set[Path] = set()  # files whose kind the user asked for

    def run(self, writer: IndexWriter) -> None:
        store = writer.store
        roots.follow_move(store, self._index_folder)
        writer.known = known = store.files()
        for root in self._roots:
            roots.follow_rename(store, root, known)
        chosen = {root: roots.choices_for(store, root, self._choices) for root in self._roots}
        listings = {root: self._list(root, choices) for root, choices in chosen.items()}
        gone = {path for root, listing in listings.items() for path in roots.gone(root, listing, known)}
        found = {str(path): root for root, listing in listings.items() for path in listing.files}
        if any(roots.has_new_globs(store, root, choices) for root, choices in chosen.items()):
            self._check_globs(listings, gone - found.keys())
        for root, spelled in self._roots.items():
            roots.remember(store, root, chosen[root])
            gone |= roots.left_by_link(store, spelled, root, known)
            unreadable = listings[root].unreadable.items()
            writer.report.skipped += [{"path": encodable(str(path)), "reason": reason} for path, reason in unreadable]
        stamps = {path: _stamp(path) for path in found}
        writer.remove((gone | roots.renamed(known, stamps)) - found.keys())
        changed, tags = [], roots.tagger(store)
        for path, root in found.items():
            old, reader = known.get(path), self._reader(path)
            file = FileRecord(
                path, old.root if old else str(root), encodable(path), stamps[path], reader, None, tags(path)
            )
            if old and self._is_current(old, file):
                writer.keep(old)
            else:
                changed.append(file)
        writer.files_to_do = len(changed)
        for file in changed:
            self._put(file, writer)

    def _list(self, root: Path, choices: roots.Choices) -> Listing:
        listing = walk(root, include=choices.include or (), exclude=choices.exclude or (), skip=self._index_folder)
        for pattern in choices.include or ():
            if re.search(r"[\w}\]]$", pattern):  # "*.py" and "Makefile" name a kind; "src/" and "*" do not
                matches = matching(pattern, root, listing.files)
                self._named |= {path for path in matches if fnmatch(path.name, pattern.rpartition("/")[2])}
        self._named.add(root)
        listing.files = [
            each for each in listing.files if self._loader or each in self._named or each.suffix not in _WEB_ASSETS
        ]
        return listing

    def _check_globs(self, listings: dict[Path, Listing], gone: set[str]) -> None:
        """A slip must not empty the index. A pattern that matches nothing is harmless beside others if no file goes."""
        is_empty = not any(listing.files for listing in listings.values())
        if is_empty or any(map(os.path.exists, gone)):
            for pattern in self._choices.include or ():
                if pattern[:1] != "!" and not any(
                    matching(pattern, root, each.files) for root, each in listings.items()
                ):
                    raise InputError(f"No file matches {pattern!r}; correct the pattern. Nothing was removed.")
        if is_empty and any(listing.excluded for listing in listings.values()):
            raise InputError("The patterns leave out every file; correct them. Nothing was removed.")

    def _reader(self, path: str) -> str:
        return self._loader or ("own" if Path(path).suffix.lower() in self._own_readers else BUILT_IN_READERS)

    def _is_current(self, old: FileRecord, new: FileRecord) -> bool:
        """What a loader read stands until the file changes or another loader is named."""
        is_same_reader = old.reader == new.reader or (new.reader.isdecimal() and not old.reader.isdecimal())
        # Now that the user has named its kind or installed the extra, a file that was not read may be.
        can_do_more = old.problem and (
            Path(new.path) in self._named
            if "--include" in old.problem
            else "`ocr`" in old.problem and find_spec("rapidocr")
        )
        return (old.stamp, old.metadata) == (new.stamp, new.metadata) and is_same_reader and not can_do_more

    def _put(self, file: FileRecord, writer: IndexWriter) -> None:
        path = Path(file.path)
        read = (
            self._load
            or self._own_readers.get(path.suffix.lower())
            or partial(readers.read, is_named=path in self._named)
        )
        try:
            outline = read(path)
        except UnreadableFile as error:
            # A lock or a half-saved file passes. An emptied or encrypted one is meant.
            may_pass = error.__cause__ or str(error).startswith("damaged")
            if may_pass and writer.store.has_passages(file.path):
                writer.keep_despite(file, encodable(str(error)))
                return
            outline = Outline()
            outline.warnings.append(encodable(str(error)))
            if isinstance(error.__cause__, OSError | MemoryError | ImportError):
                file = replace(file, stamp="try again")
        writer.put(file, outline)


def _stamp(path: str) -> str:
    try:
        return stamp_of(Path(path).stat())
    except OSError:
        return ""
