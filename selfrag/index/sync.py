"""Make one tenant's part of the index mirror some roots: read what is new or changed, and drop what is gone."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from functools import partial
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

from selfrag import readers
from selfrag.errors import InputError, UnreadableFile
from selfrag.index import roots
from selfrag.index.choices import Given, Remembered
from selfrag.index.owners import Owners
from selfrag.index.roots import Root
from selfrag.index.store import FileRecord
from selfrag.index.writer import IndexWriter
from selfrag.readers import archives, libreoffice
from selfrag.readers.loaders import Reader, community_reader, plugged_in
from selfrag.readers.outline import Outline
from selfrag.readers.walk import Listing, is_left_out, matching, walk
from selfrag.text.clean import encodable

BUILT_IN_READERS = "6"  # raise it when readers or chunking change, and the next ingest reads every file again
_WEB_ASSETS = {".css", ".ico", ".js", ".map", ".svg", ".ttf", ".woff", ".woff2"}  # nobody misses these


class Readers:
    """Which reader takes a file: a loader that was named, the user's own for its extension, or a built-in one."""

    def __init__(self, loader: str | None, own: Mapping[str, Reader]) -> None:
        self.loader, self._load = loader, community_reader(loader) if loader else None
        self._own = plugged_in(own)

    def name_for(self, path: Path) -> str:
        return self.loader or ("own" if path.suffix.lower() in self._own else BUILT_IN_READERS)

    @property
    def opens_archives(self) -> bool:
        """Unless the user has a reader for them."""
        return not self.loader and ".zip" not in self._own

    def takes(self, extension: str) -> bool:
        return extension in self._own or readers.has_format(extension)

    def read(self, path: Path, *, is_named: bool) -> Outline:
        reader = self._load or self._own.get(path.suffix.lower()) or partial(readers.read, is_named=is_named)
        return reader(path)


class Sync:
    def __init__(self, writer: IndexWriter, tenant: str, given: Given, chosen: Readers, index_folder: Path) -> None:
        self._writer, self._store, self._tenant = writer, writer.store, tenant
        self._given, self._readers, self._index_folder = given, chosen, index_folder
        self._known = self._store.files(tenant)
        self._remembered = Remembered(self._store, tenant)
        self._owners = Owners(self._store)
        self._named: set[Path] = set()  # files whose kind the user asked for

    def run(self, named: Sequence[Root]) -> None:
        present = [root for root in named if root.exists]
        listings = {root.real: self._list(root.real) if root.exists else Listing() for root in named}
        found: dict[str, Path] = {}  # each file, with its root
        for folder, listing in listings.items():
            found |= dict.fromkeys(map(str, listing.files), folder)
        unlisted = self._unlisted(listings, found)
        missing = {path: root for path, root in unlisted.items() if _is_missing(Path(path), listings[root])}
        gone = unlisted.keys() - missing.keys()
        self._check_new_globs({root.real: listings[root.real] for root in present}, would_remove=bool(gone))

        for root in present:
            self._remembered.remember(root.real, self._given)
            gone |= roots.left_by_link(self._remembered, root.spelled, root.real, self._known)
        roots.note_inodes(self._remembered, listings.keys())
        for listing in listings.values():
            self._report_left_out(listing)
        stamps = {path: roots.stamp_at(Path(path)) for path in found}
        self._writer.remove([self._known[path] for path in gone - found.keys()])
        nearest_folders = self._set_aside({path: root for path, root in missing.items() if path not in gone}, listings)
        self._read_changed(found, stamps)
        self._erase_or_keep(nearest_folders, found)

    def _list(self, root: Path) -> Listing:
        globs = self._remembered.globs(root, self._given)
        listing = walk(
            root,
            include=globs.include,
            exclude=globs.exclude,
            skip=self._index_folder,
            opens_archives=self._readers.opens_archives,
        )
        if globs.include:
            self._name_kinds(globs.include, root, listing)
        else:
            self._apply_include_from_above(root, listing)
        self._apply_other_choices(root, listing)
        self._leave_out_what_is_not_ours(root, listing)
        self._named.add(root)
        if not self._readers.loader:
            listing.files = [each for each in listing.files if each in self._named or each.suffix not in _WEB_ASSETS]
        return listing

    def _name_kinds(self, include: Sequence[str], folder: Path, listing: Listing) -> None:
        for pattern in include:
            if re.search(r"[\w}\]]$", pattern):  # "*.py" and "Makefile" name a kind; "src/" and "*" do not
                matches = matching(pattern, folder, listing.files)
                self._named |= {path for path in matches if fnmatch(path.name, pattern.rpartition("/")[2])}

    def _apply_include_from_above(self, root: Path, listing: Listing) -> None:
        """That of the nearest folder which has one, unless the user has asked for what it leaves out."""
        above = next((each for each in self._our_folders_above(root) if self._remembered.globs(each).include), None)
        if above is None or self._given.include is not None:
            return
        include = self._remembered.globs(above).include
        self._name_kinds(include, above, listing)
        is_unwanted = is_left_out(above, include, [])
        if self._remembered.value("globs", root) is None:  # as for `src`, when only `docs/` is included
            is_asked_for = all(map(is_unwanted, listing.files))
        else:
            is_asked_for = any(is_unwanted(Path(path)) for path, file in self._known.items() if file.root == str(root))
        if not is_asked_for:
            listing.leave_out(is_unwanted)

    def _our_folders_above(self, root: Path) -> list[Path]:
        """Nearest first. Another tenant's patterns have no say in a folder of ours."""
        return [folder for folder in root.parents if self._owners.of(folder) <= {self._tenant}]

    def _apply_other_choices(self, root: Path, listing: Listing) -> None:
        """What was left out of a folder stays out, when a folder above it or inside it is ingested."""
        above = self._our_folders_above(root)
        for other in self._remembered.paths("globs"):
            include, exclude = self._remembered.globs(other)
            if root in other.parents and (include or exclude):
                listing.leave_out(is_left_out(other, include, exclude))
            elif other in above and exclude:
                is_excluded = is_left_out(other, [], exclude)
                if not is_excluded(root):  # else the user has named the very thing
                    listing.leave_out(is_excluded)

    def _leave_out_what_is_not_ours(self, root: Path, listing: Listing) -> None:
        """Another tenant's paths, and those that are kept out. Of those above a file, the nearest counts."""
        ingested = self._remembered.paths("globs") + self._remembered.paths("metadata")
        is_ours = {path: self._owners.of(path) <= {self._tenant} for path in ingested if root in path.parents}
        is_ours |= {path: False for path in self._remembered.paths("kept out") if root in path.parents}

        def is_unwanted(path: Path) -> bool:
            nearest = next((place for place in (path, *path.parents) if place in is_ours), None)
            return nearest is not None and not is_ours[nearest]

        if not all(is_ours.values()):
            listing.leave_out(is_unwanted)
        for path in is_ours:
            reason = self._remembered.value("kept out", path)
            if isinstance(reason, str) and _exists(path):
                self._writer.report.skipped.append({"path": encodable(str(path)), "reason": reason})

    def _unlisted(self, listings: Mapping[Path, Listing], found: Mapping[str, Path]) -> dict[str, Path]:
        """The indexed files under these roots that their listings no longer have, each with its root."""
        unlisted = {}
        for root, listing in listings.items():
            prefix = os.path.join(root, "")  # noqa: PTH118 - text is much faster than Path, over every indexed file
            for path, file in self._known.items():
                is_inside = path.startswith(prefix) or path == str(root)
                if is_inside and path not in found and not _stands_by_itself(file, root, listing):
                    unlisted[path] = root
        return unlisted

    def _check_new_globs(self, listings: Mapping[Path, Listing], *, would_remove: bool) -> None:
        """A slip must not empty the index. A pattern that matches nothing is harmless beside others if no file goes."""
        if all(self._remembered.globs(root) == self._remembered.globs(root, self._given) for root in listings):
            return
        is_empty = not any(listing.files for listing in listings.values())
        for pattern in self._given.include or []:
            has_a_match = any(matching(pattern, root, listing.files) for root, listing in listings.items())
            if (is_empty or would_remove) and not has_a_match and not pattern.startswith("!"):
                raise InputError(f"No file matches {pattern!r}; correct the pattern. Nothing was removed.")
        if is_empty and any(listing.excluded for listing in listings.values()):
            raise InputError("The patterns leave out every file; correct them. Nothing was removed.")

    def _report_left_out(self, listing: Listing) -> None:
        reasons = dict(listing.unreadable)
        ingested = set(self._remembered.paths("globs"))
        for link, target in listing.links_out.items():
            if ingested.isdisjoint([target, *target.parents]):
                reasons[link] = "a link that leads out of the folder; to read its target, ingest that too"
        for path, reason in reasons.items():
            self._writer.report.skipped.append({"path": encodable(str(path)), "reason": reason})

    def _set_aside(self, missing: Mapping[str, Path], listings: Mapping[Path, Listing]) -> dict[FileRecord, Path]:
        """Stop quoting these files. Each is returned with the nearest folder above it that is there, or is a root."""
        folders, ingested = {}, set(self._remembered.paths("globs"))
        for path, root in missing.items():
            folders[self._known[path]] = _nearest_folder(Path(path), root, listings[root], ingested)
        self._store.set_aside({file: encodable(str(folder)) for file, folder in folders.items()})
        return folders

    def _erase_or_keep(self, nearest_folders: Mapping[FileRecord, Path], found: Mapping[str, Path]) -> None:
        """A file is gone if its folder holds other documents. If it holds none, it may only be unmounted."""
        if not nearest_folders:
            return
        self._writer.finish()
        in_use: set[Path] = set()
        for path in self._store.paths_with_passages(self._tenant) & found.keys():
            in_use.update(Path(path).parents)
        # A file that could not be read has nothing to keep.
        kept = {
            file: folder
            for file, folder in nearest_folders.items()
            if folder not in in_use and self._store.has_passages(file)
        }
        self._writer.remove(nearest_folders.keys() - kept.keys())
        for folder, files in sorted(Counter(kept.values()).items()):
            self._writer.report.set_aside.append({"path": encodable(str(folder)), "files": files})

    def _read_changed(self, found: Mapping[str, Path], stamps: Mapping[str, str]) -> None:
        changed, unchanged = [], []
        for path, root in found.items():
            old, metadata = self._known.get(path), self._remembered.metadata(Path(path))
            file = FileRecord(
                path=path,
                root=old.root if old else str(root),
                source=encodable(path),
                stamp=stamps[path],
                reader=self._readers.name_for(Path(path)),
                metadata=json.dumps(metadata) if metadata else None,
                tenant=self._tenant,
            )
            if old and self._is_current(old, file):
                unchanged.append(old)
            else:
                changed.append(file)
        self._writer.keep(unchanged)
        self._writer.files_to_do += len(changed)
        for place, files in groupby(changed, lambda file: archives.on_disk(Path(file.path))):
            self._put_all(place, list(files))

    def _put_all(self, place: Path, files: Sequence[FileRecord]) -> None:
        """`place` is the one file itself, or the archive that holds them all."""
        if files[0].path == str(place):
            self._put(files[0], partial(self._readers.read, place, is_named=place in self._named))
            return
        try:
            with archives.opened(place) as contents:
                for file in files:
                    self._put(file, partial(self._read_packed, Path(file.path), contents))
        except UnreadableFile as error:  # it has changed since it was listed
            self._writer.report.skipped.append({"path": encodable(str(place)), "reason": str(error)})

    def _read_packed(self, path: Path, contents: archives.Contents) -> Outline:
        if path not in contents.files:
            raise UnreadableFile("no longer in its archive; ingest it again")
        with contents.files[path].unpacked(path.name) as copy:
            return self._readers.read(copy, is_named=path in self._named)

    def _is_current(self, old: FileRecord, new: FileRecord) -> bool:
        if (old.stamp, old.metadata) != (new.stamp, new.metadata):
            return False
        # What a loader read stands until the file changes or another loader is named.
        was_read_by_a_loader = new.reader == BUILT_IN_READERS and not old.reader.isdecimal()
        if old.reader != new.reader and not was_read_by_a_loader:
            return False
        # Now that the user has named its kind or installed what reads it, a file that was not read may be.
        if libreoffice.HOW_TO_GET_IT in (old.problem or "") and libreoffice.program():
            return False
        if "--include" in (old.problem or ""):
            return Path(new.path) not in self._named
        return not ("`ocr`" in (old.problem or "") and find_spec("rapidocr"))

    def _put(self, file: FileRecord, read: Callable[[], Outline]) -> None:
        try:
            outline = read()
        except UnreadableFile as error:
            # A lock or a half-saved file passes. An emptied or encrypted one is meant.
            may_pass = error.__cause__ or str(error).startswith("damaged")
            if may_pass and self._store.has_passages(file):
                self._writer.keep_despite(file, encodable(str(error)))
                return
            outline = Outline()
            outline.warnings.append(encodable(str(error)))
            if isinstance(error.__cause__, OSError | MemoryError | ImportError):
                file = replace(file, stamp="try again")
        self._writer.put(file, outline)


def _stands_by_itself(file: FileRecord, root: Path, listing: Listing) -> bool:
    """It came in by a path of its own inside `root`, such as a hidden folder, and no pattern of `root` excludes it."""
    path = archives.on_disk(Path(file.path))
    if path in listing.archives:  # which would have listed it
        return False
    is_still_there = _exists(path) and Path(os.path.realpath(path)).is_relative_to(file.root)
    return root in Path(file.root).parents and is_still_there and listing.excluded.isdisjoint([path, *path.parents])


def _is_missing(path: Path, listing: Listing) -> bool:
    """As against a file that is there, and is left out."""
    if not listing.excluded.isdisjoint([path, *path.parents]):
        return False
    return not _exists(path) or not listing.unreadable.keys().isdisjoint(path.parents)


def _nearest_folder(path: Path, root: Path, listing: Listing, ingested: set[Path]) -> Path:
    while path != root:
        path = path.parent
        if path in ingested or path in listing.unreadable or _exists(path):
            break
    return path


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 - Path.exists raises for a name that is too long, or a locked folder
