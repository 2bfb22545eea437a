"""A zip archive is a folder."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from selfrag import InputError
from selfrag.readers import archives
from tests.index.folders import opened, texts, write
from tests.readers.packages import zipped


def packed(name, *files, **contents):
    Path(name).parent.mkdir(exist_ok=True)
    return zipped(Path(name), {file: file for file in files} | contents)


def test_each_file_is_a_document_and_changes_are_followed():
    index, archive = opened(), packed("docs/a.zip", "hr/leave.md", "it/keys.md", "README")
    assert index.sync("docs").added == 3 and index.sync("docs").unchanged == 3
    assert index.search("leave")[0]["source"] == str(archive.resolve() / "hr/leave.md")
    assert texts(index, "a.zip/it") == ["it/keys.md"]
    packed(archive, "hr/leave.md", "new.md")
    report = index.sync("docs")
    assert (report.added, report.removed, report.unchanged, report.embedded) == (1, 2, 1, 1)
    with pytest.raises(InputError, match="inside an archive"):
        index.sync("docs/a.zip/hr")
    assert index.remove(archive) == 2


def test_the_rules_for_a_folder_hold_inside_it():
    unwanted = [".notes/a.md", "__MACOSX/a.md", "credentials.json", "env/pyvenv.cfg", "env/a.md", "drafts/a.md", "x.md"]
    archive = packed("docs/a.zip", "../../up.md", "a.txt", "run.py", *unwanted, **{".gitignore": "x.md"})
    index = opened()
    report = index.sync(archive, exclude=["drafts/"])
    assert texts(index) == ["../../up.md", "a.txt"] and len(report.skipped) == 1
    assert all(each["source"].startswith(str(archive.resolve())) for each in index.search("any"))
    index.sync("docs", include=["*.py"])
    assert texts(index, archive) == ["```\nrun.py\n```"]


def test_the_limits(monkeypatch):
    inner = packed("0.zip", "0.md")
    for depth in (1, 2, 3):
        inner = packed(f"{depth}.zip", f"{depth}.md", **{"in.zip": inner.read_bytes()})
    index = opened()
    assert "3 archives within each other" in index.sync(inner).skipped[0]["reason"]
    assert texts(index) == ["1.md", "2.md", "3.md"]
    assert "1,000 characters" in index.sync(packed("deep.zip", "a/" * 600 + "b.md")).skipped[0]["reason"]
    monkeypatch.setattr(archives, "MAX_FILES", 5)
    assert "5 files in an archive" in index.sync(inner).skipped[0]["reason"]
    monkeypatch.setattr(archives, "MAX_UNPACKED_MB", 1)
    assert "1 MB unpacked" in index.sync(packed("big.zip", big=bytes(1_000_001))).skipped[0]["reason"]


def test_a_half_copied_archive_comes_back_without_embedding():
    index, archive = opened(), packed("docs/a.zip", "a.md")
    index.sync(write("docs/b.md").parent)
    whole = archive.read_bytes()
    archive.write_bytes(whole[:40])
    assert index.sync("docs").skipped[0]["reason"].startswith("damaged")
    archive.write_bytes(whole)
    assert not index.sync("docs").embedded and texts(index) == ["a.md", "docs/b.md"]


def test_a_renamed_folder_of_archives_keeps_its_patterns():
    index = opened()
    index.sync(packed("docs/a.zip", "a.md", "drafts/b.md").parent, exclude=["drafts/"])
    Path("docs").rename("papers")
    index.sync("papers")
    assert texts(index) == ["a.md"] and index.status()["files"] == 1


def test_what_an_earlier_version_listed_as_unsupported_is_read():
    packed("docs/a.zip", "a.md")
    write("docs/b.xml", "<fee>5</fee>")
    opened(readers={".zip": lambda _: "", ".xml": lambda _: ""}).sync("docs")
    with closing(sqlite3.connect("index/index.sqlite3")) as db, db:
        db.execute("UPDATE files SET reader = '5', problem = 'unsupported type; save it as PDF'")
    index = opened()
    assert not index.sync("docs").skipped and texts(index) == ["a.md", "fee: 5"] and not index.status()["skipped"]
