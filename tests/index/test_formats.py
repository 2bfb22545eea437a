"""An index of each released format opens whole."""

import shutil
import sqlite3

import pytest
from langchain_core.documents import Document

from selfrag import Index
from selfrag.index import database
from tests.conftest import HANDBOOK, ROOT


def stored(number, folder):
    return Index(shutil.copytree(ROOT / "tests" / "data" / f"format-{number}", folder))


def everything(index):
    return sorted(index.search("leave", 100), key=lambda each: each["id"])


@pytest.mark.parametrize("number", [1, 2])
def test_it_is_read_as_it_is_and_written_with_no_source_file(tmp_path, number):
    index = stored(number, tmp_path / "old")
    best, before = index.search("How long is parental leave?")[0], everything(index)
    assert (best["source"], best["section"]) == ("/srv/handbook/leave.md", "Leave > Parental leave")
    assert [index.status()[key] for key in ("format", "files", "passages")] == [number, 4, len(before)]
    assert index.add_documents([Document("A new note.")]).embedded == 1
    assert index.status()["format"] == database.FORMAT
    assert [each for each in everything(index) if each["source"]] == before


def test_format_2_keeps_identity_and_metadata(tmp_path):
    best = stored(2, tmp_path / "old").search("How long is parental leave?")[0]
    assert (best["title"], best["date"], best["metadata"]) == ("Leave", "2024-03-01", {"team": "red"})


def test_a_migration_that_stops_at_any_statement_leaves_a_whole_index(tmp_path, monkeypatch):
    before, connect, formats = everything(stored(1, tmp_path / "old")), sqlite3.connect, []

    def stopping(*arguments, **options):
        db, steps = connect(*arguments, **options), iter(range(len(formats) * 15))
        db.set_authorizer(lambda *_: sqlite3.SQLITE_DENY if next(steps, None) is None else sqlite3.SQLITE_OK)
        return db

    while database.FORMAT not in formats:
        index = stored(1, tmp_path / str(len(formats)))
        with monkeypatch.context() as patch, pytest.raises(Exception, match="authoriz|prohibited"):  # noqa: RUF043
            patch.setattr(sqlite3, "connect", stopping)
            with database.writing(index.path) as db:
                raise sqlite3.DatabaseError(f"not authorized to go on with {db}")
        assert everything(index) == before
        formats.append(index.status()["format"])
    assert formats.count(1) > 3


def test_the_next_sync_reads_files_again(tmp_path):
    index = Index(tmp_path / "index")
    index.sync(HANDBOOK)
    with sqlite3.connect(index.path / database.FILE_NAME) as db:
        db.execute("UPDATE files SET reader = '2', digest = ''")
    assert index.sync(HANDBOOK).updated == 4
