"""What an index holds, for a person or a router."""

import json
import os
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from typing_extensions import TypedDict

from selfrag.index.naming import short_names
from selfrag.index.roots import stamp_at
from selfrag.index.selection import Selection
from selfrag.index.store import Store, stamp_of
from selfrag.index.stored_passages import text_digest
from selfrag.metadata import own_keys
from selfrag.records import Collection, short_source
from selfrag.text.clean import count, encodable, shorten, spread

TITLES_IN_A_SUBJECT = 20
_STARTERS = 8
_FOLDERS = 20
# A heading that names a subject in up to five words, or asks: "5.1 Sick leave" or "Can I bring a dog?".
# Not "330 West 34th Street, New York" or "Net income of $340.8 million".
_TOPIC = re.compile(r"(?:\d[\d.]*[.)\d] )?(?:[^\W\d]+(?:[-'’ ][^\W\d]+){0,4}|.{1,80}\?)")


class Listed(TypedDict):
    id: str
    source: str | None
    title: str
    date: str | None
    metadata: dict[str, Any]
    read_at: str | None
    has_file: bool  # not if it came as a LangChain document, or was published without its original


class Unread(TypedDict):
    source: str | None
    reason: str


class Listing(TypedDict):
    documents: list[Listed]
    unread: list[Unread]
    starters: list[str]  # headings to ask about


class Original(NamedTuple):
    path: str
    stamp: str  # when it was read


def listing(store: Store, selection: Selection | None) -> Listing:
    with_text = {file for (file,) in store.db.execute("SELECT DISTINCT file_id FROM passages")}
    allowed = set(selection.files) if selection else None
    documents: dict[int, Listed] = {}
    unread: list[Unread] = []
    rows = store.db.execute(
        "SELECT id, path, source, title, date, metadata, read_at, problem, root, stamp FROM files ORDER BY path"
    )
    for number, path, source, title, date, metadata, read_at, problem, root, stamp in rows:
        if allowed is not None and number not in allowed:
            continue
        if problem:
            unread.append({"source": source, "reason": problem})
        if number in with_text:
            documents[number] = {
                "id": document_id(path),
                "source": source,
                "title": title,
                "date": date,
                "metadata": own_keys(json.loads(metadata or "{}")),
                "read_at": read_at,
                "has_file": bool(root and stamp),
            }
    return {"documents": list(documents.values()), "unread": unread, "starters": _starters(store, documents, selection)}


def _starters(store: Store, files: Iterable[int], selection: Selection | None) -> list[str]:
    """Short headings, from a few files in turn. The first headings of a file are mostly its title and preface."""
    query = "SELECT id, section FROM passages WHERE file_id = ? AND section IS NOT NULL LIMIT 16"
    by_file = []
    for file in spread(sorted(files), _STARTERS):
        rows = store.db.execute(query, [file])
        sections = [section for passage, section in rows if not selection or selection.has_passage[passage]]
        middle = len(sections) // 2
        headings = [each.rpartition(" > ")[2] for each in sections[middle:] + sections[:middle]]
        by_file.append([each for each in headings if _TOPIC.fullmatch(each)])
    in_turn = filter(None, chain(*zip_longest(*by_file)))
    return list(dict.fromkeys(in_turn))[:_STARTERS]


def editions(store: Store, selection: Selection | None) -> dict[str, str]:
    """For each source, a mark that changes with its indexed text, and with its file even before that is read again."""
    marks = {}
    for source, path, root, digest in _of_documents(store, selection, "source, path, root, digest"):
        stamp = stamp_at(Path(os.fsdecode(path))) if root else ""
        size_and_time = stamp.rpartition(" ")[0]  # without the change time, which a backup moves
        if source:
            marks[source] = text_digest(f"{digest} {size_and_time}").hex()[:16]
    return marks


def collection(store: Store, selection: Selection | None) -> Collection:
    found = _described(listing(store, selection), store.version())
    return found | {"languages": languages(store, selection), "folders": folders(store, selection)}


def _described(found: Listing, version: str) -> Collection:
    uses = Counter(each["title"] for each in found["documents"])
    titles = list(dict.fromkeys(_named(each, uses[each["title"]] > 1) for each in found["documents"] if each["title"]))
    sample = "; ".join(shorten(title, 60) for title in spread(titles, TITLES_IN_A_SUBJECT))
    link = ", such as: " if len(titles) > TITLES_IN_A_SUBJECT else ": "
    subject = count(len(found["documents"]), "document") + (link + sample if sample else "")
    files = short_names({each["source"] for each in found["documents"] if each["source"]})
    return {
        "subject": subject,
        "version": version,
        "unread_files": len(found["unread"]),
        "files": spread(files, TITLES_IN_A_SUBJECT),
    }


def _named(document: Listed, has_a_namesake: bool) -> str:
    place = short_source({"source": document["source"], "page": None, "section": None}, folders=2)
    return f"{document['title']} ({place})" if has_a_namesake and place else document["title"]


def languages(store: Store, selection: Selection | None) -> list[str]:
    """Those of the allowed documents, commonest first."""
    uses = Counter(language for (language,) in _of_documents(store, selection, "language") if language)
    return [language for language, _ in uses.most_common()]


def folders(store: Store, selection: Selection | None) -> list[str]:
    """A few that hold allowed documents, as `in` takes them: `hr`, or `acme/hr` if acme is one of several roots."""
    below_roots = set()
    for root, path in _of_documents(store, selection, "root, path"):
        folder = os.path.dirname(path)  # noqa: PTH120 - a Path for each of many files is slow
        if root and folder.startswith(root) and os.path.isabs(root):  # noqa: PTH117 - not a lone file, nor a URL
            below_roots.add((root, folder))
    has_several_roots = len({root for root, _ in below_roots}) > 1
    names = set()
    for root, folder in below_roots:
        start = Path(os.fsdecode(root)).parent if has_several_roots else os.fsdecode(root)
        names.add(encodable(Path(os.fsdecode(folder)).relative_to(start).as_posix()))
    highest_first = sorted(names - {"."}, key=lambda name: (name.count("/"), name))
    return highest_first[:_FOLDERS]


def _of_documents(store: Store, selection: Selection | None, columns: str) -> sqlite3.Cursor:
    """These columns of each allowed file that has text."""
    query = f"SELECT {columns} FROM files WHERE EXISTS (SELECT 1 FROM passages WHERE file_id = files.id)"
    if selection is None:
        return store.db.execute(query)
    return store.db.execute(f"{query} AND id IN (SELECT value FROM json_each(?))", [json.dumps(selection.files)])


def document_id(path: bytes) -> str:
    return text_digest(path.hex()).hex()[:16]


def original_of(store: Store, name: str, selection: Selection | None) -> Original | None:
    """The allowed file that has this document id."""
    query = "SELECT id, path, stamp FROM files WHERE length(root) AND id IN (SELECT file_id FROM passages)"
    for number, path, stamp in store.db.execute(query):
        if document_id(path) == name and (not selection or number in selection.files):
            return Original(os.fsdecode(path), stamp)
    return None


def open_unchanged(path: str, stamp: str) -> BinaryIO | None:
    """The open file, if it is the very file that was read. A link or a copy put there since is not."""
    if os.path.realpath(path) != path:  # it is a link, which may lead anywhere by now
        return None
    try:
        file = os.fdopen(os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)), "rb")
    except OSError:
        return None
    if stamp_of(os.fstat(file.fileno())) == stamp:
        return file
    file.close()
    return None
