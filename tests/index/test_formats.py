"""An index of each released format opens whole."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from langchain_core.documents import Document

from selfrag import Index, build_graph
from selfrag.index import database
from selfrag.records import is_whole
from selfrag.units import units_of
from tests.conftest import HANDBOOK, ROOT
from tests.fakes import Scripted


def stored(number, folder):
    return Index(shutil.copytree(ROOT / "tests" / "data" / f"format-{number}", folder))


def everything(index):
    return sorted(index.search("leave", 100), key=lambda each: each["id"])


def rows_of(index, source):
    passages = index.as_retriever().read(source, None).passages
    return passages, [unit for each in passages for unit in units_of(each) if unit.kind == "row"]


@pytest.mark.parametrize(("number", "files"), [(1, 4), (2, 7), (3, 7)])
def test_it_is_read_as_it_is_and_written_with_no_source_file(tmp_path, number, files):
    index = stored(number, tmp_path / "old")
    best, before = index.search("How long is parental leave?")[0], everything(index)
    assert (best["source"], best["section"]) == ("/srv/handbook/leave.md", "Leave > Parental leave")
    assert [index.status()[key] for key in ("format", "files", "passages")] == [number, files, len(before)]
    limits = [unit for unit in units_of(index.search("travel limits")[0]) if unit.kind == "row"]
    assert limits and all(unit.values[1] for unit in limits)

    assert index.add_documents([Document("A new note.")]).embedded == 1
    assert index.status()["format"] == database.FORMAT
    for old, new in zip(before, [each for each in everything(index) if each["source"]], strict=True):
        assert new == old or (old["source"], new["text"]) == ("wiki/depots", old["text"])  # its columns get types


@pytest.mark.parametrize("number", [2, 3])
def test_documents_keep_their_ids_and_their_long_table(tmp_path, number):
    index = stored(number, tmp_path / "old")
    passages, rows = rows_of(index, "wiki/depots")
    assert [unit.row for unit in rows] == list(range(1, 41)) and is_whole(passages)
    assert {each["document_id"] for each in passages} == {"depots"}

    replacement = Document(
        "Visitors park in the south yard.", id="parking", metadata={"source": "wiki/parking", "team": "green"}
    )
    index.add_documents([replacement])
    assert [each["text"] for each in everything(index) if each["source"] == "wiki/parking"] == [
        replacement.page_content
    ]
    # Only the last row, with its "12,5", shows that "1.007" is a whole number.
    assert [unit.values[1] for unit in rows_of(index, "wiki/depots")[1]] == [1007 * n for n in range(1, 41)]


def test_a_table_with_a_row_that_format_2_stored_as_prose_is_not_taken_for_whole(tmp_path):
    assert not is_whole(rows_of(stored(2, tmp_path / "old"), "wiki/vans")[0])
    assert is_whole(rows_of(stored(3, tmp_path / "new"), "wiki/vans")[0])


def test_format_1_tells_the_parts_of_a_table_by_their_header(tmp_path):
    index = stored(1, tmp_path / "old")
    with closing(sqlite3.connect(index.path / database.FILE_NAME)) as db, db:
        more = "UPDATE passages SET section = 'Limits', text = ? WHERE id = ?"
        db.executemany(more, [[f"| City | Limit |\n|-|\n| A{n} | {n} |\n| B{n} | {n}0 |", n] for n in (1, 2, 3)])
    for _ in ("as it is", "migrated"):
        passages, rows = rows_of(index, "expenses.md")
        assert [(unit.row, unit.values[1]) for unit in rows] == list(enumerate([1, 10, 2, 20, 3, 30], 1))
        assert is_whole(passages) and not is_whole(passages[:2])
        index.add_documents([Document("A new note.")])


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


@pytest.mark.parametrize("number", [1, 2])
def test_a_chat_model_can_ask_an_old_index_as_it_is(tmp_path, number):
    plan = [{"kind": "sql", "query": "SELECT count(*) FROM expenses"}, {"kind": "each", "query": "leave"}]
    model = Scripted(route={"action": "search", "plan": plan})
    build_graph(stored(number, tmp_path / "old").as_retriever(), model).invoke({"question": "How much leave?"})
    assert all(words in model.prompts("grade_passages")[0] for words in ("no such table", "25 days"))
