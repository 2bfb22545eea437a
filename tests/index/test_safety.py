"""A sync loses nothing, and forgets what it is told to."""

import os
import shutil
from pathlib import Path, PureWindowsPath

import pytest
from langchain_core.documents import Document

from selfrag import Index, InputError, StorageError
from selfrag.index import database
from tests.fakes import WordEmbeddings
from tests.index.test_sync import afresh, contents, index  # noqa: F401

# ruff: noqa: F811


def refuse_to_read(monkeypatch, method, name):
    read = getattr(Path, method)

    def refusing(path, **options):
        if path.name == name:
            raise PermissionError(13, "Permission denied", str(path))
        return read(path, **options)

    monkeypatch.setattr(Path, method, refusing)


@pytest.mark.parametrize("globs", [{"include": ["*.mdd"]}, {"include": ["*.md", "*.htlm"]}, {"exclude": ["*"]}])
def test_patterns_that_match_nothing_remove_nothing(index, docs, globs):
    before = contents(index)
    with pytest.raises(InputError, match="Nothing was removed"):
        index.sync(docs, **globs)
    assert contents(index) == before and index.sync(docs).unchanged == 4


def test_a_file_that_is_locked_for_a_moment_keeps_its_passages(index, docs, monkeypatch):
    before = contents(index)
    (docs / "leave.md").write_text("Leave is abolished.")
    with monkeypatch.context() as patch:
        refuse_to_read(patch, "read_bytes", "leave.md")
        assert "earlier text is kept" in index.sync(docs).skipped[0]["reason"]
    assert contents(index) == before
    assert index.sync(docs).updated == 1 and index.status()["skipped"] == []


def test_an_unreadable_gitignore_lets_nothing_in(index, docs, monkeypatch):
    (docs / "hr").mkdir()
    (docs / "hr" / ".gitignore").write_text("pay.txt")
    (docs / "hr" / "pay.txt").write_text("Salaries.")
    refuse_to_read(monkeypatch, "read_text", ".gitignore")
    report = index.sync(docs)
    assert report.added == 0 and ".gitignore cannot be read" in report.skipped[0]["reason"]


def test_a_renamed_root_leaves_no_copies(index, docs, tmp_path):
    assert index.sync(renamed := docs.rename(tmp_path / "papers")).embedded == 0
    assert contents(index) == afresh(tmp_path, renamed)


def tags(index):
    return {Path(each["source"]).name: each["metadata"] for each in index.search("anything", 1000)}


def test_a_renamed_root_keeps_its_patterns_and_metadata(tmp_path, docs):
    index = Index(tmp_path / "tagged", embeddings=WordEmbeddings())
    index.sync(docs, exclude=["leave.md"], metadata={"team": "red"})
    before = tags(index)
    index.sync(docs.rename(tmp_path / "papers"))
    assert tags(index) == before and before["it.html"] == {"team": "red"} and "leave.md" not in before


def test_a_folders_metadata_adds_to_that_above_it_in_any_order(index, docs):
    (docs / "own").mkdir()
    (docs / "own" / "note.txt").write_text("A note.")
    index.sync(docs)
    index.sync(docs / "own", metadata={"team": "red"})
    index.sync(docs, metadata={"team": "all", "firm": "x"})
    assert tags(index)["note.txt"] == {"team": "red", "firm": "x"} and tags(index)["it.html"]["team"] == "all"


def test_exclude_reaches_a_subfolder_that_was_ingested_by_name(index, docs):
    (docs / "old").mkdir()
    (docs / "old" / "note.txt").write_text("A note.")
    index.sync(docs / "old")
    assert index.sync(docs, exclude=["old"]).removed == 1


@pytest.mark.parametrize("how", ["remove", "replace"])
def test_forgotten_text_is_in_no_file_of_the_index(index, docs, how):
    def traces():
        return [path.name for path in index.path.rglob("*") if path.is_file() and b"zqxjkvw" in path.read_bytes()]

    (docs / "note.md").write_text("# zqxjkvw\n\nThe word is zqxjkvw.")
    index.sync(docs)
    assert traces()
    (docs / "note.md").write_text("Nothing here.")
    index.remove(docs / "note.md") if how == "remove" else index.sync(docs)
    assert traces() == []


def test_a_chroma_folder_of_the_users_is_left_alone(index, docs):
    shutil.rmtree(index.path / "chroma")
    (index.path / "chroma").mkdir()
    (index.path / "chroma" / "chroma.sqlite3").write_text("mine")
    (docs / "note.txt").write_text("A note.")
    assert index.sync(docs).added == 1
    assert [path.read_text() for path in (index.path / "chroma").iterdir()] == ["mine"]


def test_damage_is_seen_by_sync_status_and_the_health_check(index, docs):
    with (index.path / "index.sqlite3").open("r+b") as file:
        file.seek(-3 * 4096, os.SEEK_END)
        file.write(b"\xff" * 3 * 4096)
    for use in (index.status, lambda: index.sync(docs), index._shelf.check):
        with pytest.raises(StorageError, match="damaged"):
            use()


def test_windows_paths_become_uris_with_no_host():
    assert database.uri(PureWindowsPath(r"\\nas\team\a b")) == "file:////nas/team/a%20b"
    assert database.uri(PureWindowsPath(r"D:\a#b")) == "file:///D:/a%23b"


def test_source_files_are_read_when_named_and_secrets_never(index, docs):
    for name in ("retry.py", "app.yaml", "secrets.yaml", "server.key"):
        (docs / name).write_text(f"in_{name}: 3")
    assert index.sync(docs).added == 0
    index.sync(docs, include=["*.py", "*.yaml", "*.md"])
    assert [text for _, text in contents(index) if "in_" in text] == [
        "```\nin_app.yaml: 3\n```",
        "```\nin_retry.py: 3\n```",
    ]


def test_a_users_reader_reads_its_extension(docs):
    (docs / "a.zoo").write_text("zebra")
    index = Index(embeddings=WordEmbeddings(), readers={".zoo": lambda path: f"# Zoo\n\nA {path.read_text()}."})
    index.sync(docs)
    assert [(each["section"], each["text"]) for each in index.search("zebra", 1)] == [("Zoo", "A zebra.")]


def test_metadata_is_stored_and_a_files_name_and_folder_are_found(index, docs):
    (docs / "lisbon").mkdir()
    (docs / "lisbon" / "roof_terrace.txt").write_text("It shuts at ten.")
    index.sync(docs, metadata={"team": "red"})
    index.add_documents([Document("A yak.", metadata={"source": "zoo", "keeper": 7, "date": "4 May 2024"})])
    for query in ("lisbon", "terrace"):
        assert ("It shuts at ten.", {"team": "red"}) in [
            (each["text"], each["metadata"]) for each in index.search(query, 2)
        ]
    assert [(each["metadata"], each["date"]) for each in index.search("yak", 1)] == [({"keeper": 7}, "2024-05-04")]
