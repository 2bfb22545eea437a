import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from langchain_core.documents import Document

from selfrag import Index, InputError, StorageError
from tests.fakes import WordEmbeddings, embeddings, openai_server


@pytest.fixture
def index(tmp_path, docs):
    index = Index(tmp_path / "index", embeddings=WordEmbeddings())
    index.sync(docs)
    return index


def contents(index):
    """Everything that a search can return."""
    return sorted((each["source"], each["text"]) for each in index.search("anything", 1000))


def afresh(tmp_path, *paths):
    clean = Index(tmp_path / "clean", embeddings=WordEmbeddings())
    clean.sync(*paths)
    return contents(clean)


def test_nothing_is_embedded_again_however_the_path_is_spelled(index, docs, tmp_path):
    (tmp_path / "link").symlink_to(docs)
    before = contents(index)
    (docs / "leave.md").touch()
    for spelling in ("docs", "./docs/", "docs/../docs", "link", docs / "leave.md"):
        report = index.sync(spelling)
        assert (report.embedded, report.added, report.updated, report.removed) == (0, 0, 0, 0)
    assert contents(index) == before


def test_edits_renames_and_deletions_leave_nothing_stale(index, docs, tmp_path):
    leave, times = docs / "leave.md", (docs / "leave.md").stat()
    leave.write_text(leave.read_text().replace("25 days", "27 days"))
    os.utime(leave, ns=(times.st_atime_ns, times.st_mtime_ns))  # the same size and time
    (docs / "expenses.md").rename(docs / "costs.md")
    (docs / "it.html").unlink()
    hours = docs / "working-here.txt"
    hours.write_text(hours.read_text().partition("Notice")[0])
    report = index.sync(docs)
    assert (report.embedded, report.added, report.updated, report.removed) == (1, 1, 2, 2)
    assert contents(index) == afresh(tmp_path, docs)


def test_one_folder_does_not_touch_anothers_files(index, docs, tmp_path):
    for folder in (tmp_path / "docs-2", docs / ".private"):
        folder.mkdir()
        (folder / "note.txt").write_text(f"A note in {folder.name}.")
        index.sync(folder)
    assert index.sync(docs).files == 6


def test_a_bad_file_is_listed_and_remembered_until_it_is_mended(index, docs):
    (docs / "it.html").write_bytes(bytes(range(256)) * 8)
    (docs / "empty.MD").touch()
    (docs / "new.txt").write_text("This one is fine.")
    for report in (index.sync(docs), index.sync(docs)):
        assert sorted(each["path"] for each in report.skipped) == [str(docs / "empty.MD"), str(docs / "it.html")]
    assert len(index.status()["skipped"]) == 2
    assert not any("VPN" in text for _, text in contents(index))
    (docs / "it.html").write_text("<p>Mended.</p>")
    (docs / "empty.MD").unlink()
    assert index.sync(docs).skipped == index.status()["skipped"] == []


def test_odd_file_names_are_read(index, docs):
    names = ["with space & [brackets].md", "e\u0301 50%_'\".TXT", "-dash\nline.md", os.fsdecode(b"caf\xe9.md")]
    for number, name in enumerate(names):
        (docs / name).write_text(f"Odd file number {number}.")
    assert index.sync(docs).added == 4
    assert index.sync(docs).unchanged == 8
    assert sum("Odd file" in text for _, text in contents(index)) == 4


def test_globs_choose_the_files_and_remove_forgets_them(index, docs):
    assert index.sync(docs, include=["*.md"], exclude="exp*").files == 1
    assert index.sync(docs).files == 1  # as --docs does
    assert index.sync(docs, include=[]).files == 3
    assert index.sync(docs, exclude=[]).files == 4
    assert index.remove("docs/it.html") == 1
    assert not any("VPN" in text for _, text in contents(index))
    with pytest.raises(InputError, match="holds nothing"):
        index.remove("doc")
    assert index.remove(docs) == 3 and (docs / "leave.md").exists()
    with pytest.raises(StorageError, match="empty"):
        index.search("leave")


def test_an_index_works_after_it_is_moved(index, docs, tmp_path):
    before = contents(index)
    moved = Index(shutil.move(index.path, tmp_path / "deep" / "er ?#%"), embeddings=WordEmbeddings())
    assert contents(moved) == before and moved.sync(docs).unchanged == 4


def test_an_index_copied_with_its_documents_follows_them(index, docs, tmp_path):
    for folder in (index.path, docs):
        shutil.copytree(folder, tmp_path / "copy" / folder.name)
    copy = Index(tmp_path / "copy" / "index", embeddings=WordEmbeddings())
    assert copy.sync(tmp_path / "copy" / "docs").embedded == 0
    assert contents(copy) == afresh(tmp_path, tmp_path / "copy" / "docs")


def test_an_index_moved_out_of_its_documents_does_not_follow(docs, tmp_path):
    Index(docs / ".selfrag", embeddings=WordEmbeddings()).sync(docs)
    moved = Index(shutil.move(docs / ".selfrag", tmp_path / "backup" / "index"), embeddings=WordEmbeddings())
    moved.sync(docs)
    assert contents(moved) == afresh(tmp_path, docs)


def test_a_link_that_points_elsewhere_leaves_nothing_stale(tmp_path):
    index, link = Index(embeddings=WordEmbeddings()), tmp_path / "current"
    for edition in ("v1", "v2"):
        (tmp_path / edition).mkdir()
        (tmp_path / edition / "price.txt").write_text(f"The price in {edition}.")
        link.unlink(missing_ok=True)
        link.symlink_to(tmp_path / edition)
        index.sync(link)
    assert [text for _, text in contents(index)] == ["The price in v2."]


def test_a_passing_read_failure_is_tried_again(index, docs, monkeypatch):
    (docs / "new.txt").write_text("A note.")
    with monkeypatch.context() as patch:
        patch.setattr("selfrag.readers._read", lambda *_: os.read(-1, 1))
        assert len(index.sync(docs).skipped) == 1
    assert index.sync(docs).skipped == []


def test_a_callers_mistake_is_an_input_error(index):
    for mistake in (lambda: index.sync(["docs"]), lambda: index.add_documents(["text"]), lambda: index.search("x", 0)):
        with pytest.raises(InputError):
            mistake()


def test_a_running_reader_sees_a_change_on_its_next_search(index, docs):
    reader = Index(index.path, embeddings=WordEmbeddings())
    reader.search("zebra")
    (docs / "zoo.txt").write_text("The zebra is fed at noon.")
    index.sync(docs)
    assert reader.search("zebra")[0]["text"] == "The zebra is fed at noon."


def test_a_running_reader_ranks_as_a_new_one_while_the_index_grows_and_shrinks(tmp_path):
    running = Index(tmp_path / "index", embeddings=WordEmbeddings())
    for step, n in enumerate((*range(9), 2, 9)):  # the second 2 replaces a file
        running.add_documents([Document(f"note {n} at step {step}", id=str(n))])
        fresh = Index(running.path, embeddings=WordEmbeddings())
        assert running.search(f"{n} unknown", 20) == fresh.search(f"{n} unknown", 20)


def test_documents_from_any_loader_are_replaced_by_source(index, docs):
    index.add_documents([Document("Old zebra.", metadata={"source": "wiki:zoo"}), Document("A yak, from nowhere.")])
    index.add_documents([Document("New zebra.", metadata={"source": "wiki:zoo", "page": 2, "title": "Zoo"})])
    index.sync(docs)
    zebras = [each for each in index.search("zebra", 100) if "zebra" in each["text"]]
    assert [(each["text"], each["source"], each["page"], each["section"]) for each in zebras] == [
        ("New zebra.", "wiki:zoo", 3, "Zoo")
    ]
    assert index.search("yak nowhere")[0]["source"] is None
    assert index.remove("wiki:zoo") == 1


def test_a_community_loader_reads_what_we_cannot(index, docs):
    (docs / "zoo.log").write_text("The zebra is fed at noon.")
    assert index.sync(docs / "zoo.log", loader="TextLoader").added == 1
    assert index.sync(docs).skipped == []
    with pytest.raises(InputError, match="no loader 'Nope'"):
        index.sync(docs, loader="Nope")


def test_another_embedder_of_equal_size_or_a_newer_format_names_the_fix(index, docs):
    other = Index(index.path, embeddings=WordEmbeddings("other"))
    for use in (lambda: other.search("leave"), lambda: other.sync(docs), lambda: Index(index.path).search("leave")):
        with pytest.raises(StorageError, match="--embeddings WordEmbeddings:words"):
            use()
    with closing(sqlite3.connect(index.path / "index.sqlite3")) as db:
        db.execute("PRAGMA user_version = 99")
    for use in (index.status, lambda: index.sync(docs)):
        with pytest.raises(StorageError, match="upgrade selfrag"):
            use()


def test_a_provider_embeds_plain_text(docs):
    with openai_server(embeddings) as (url, _):
        index = Index(embeddings="openai:e", base_url=url)
        index.sync(docs)
        assert "vpn connect" in index.search("connect to the VPN")[0]["text"]


def test_a_multilingual_embedder_is_remembered_and_chinese_words_are_found(docs):
    (docs / "规定.md").write_text(
        "# 规定\n\n## 停车\n\n员工可以在地下车库免费停车。\n\n## 食堂\n\n食堂中午十二点开门。"
    )
    Index(embeddings="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2").sync(docs)
    assert "车库" in Index().search("Where can staff park their cars?")[0]["text"]
    by_words = Index("words", embeddings=WordEmbeddings())  # these vectors know no Chinese
    by_words.sync(docs)
    assert "十二点" in by_words.search("食堂几点开门")[0]["text"]


@pytest.mark.parametrize(
    "query", ['leave" OR (', "NEAR(a b) AND *", "heading: ^x -", "'; DROP TABLE files", "???", "_"]
)
def test_a_query_is_never_syntax(index, query):
    assert len(index.search(query, 3)) == 3
