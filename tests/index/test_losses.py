"""Nothing is lost unasked, what is removed is gone, and what was left out stays out."""

import shutil
import stat
import subprocess
from pathlib import Path

import pytest
from langchain_core.documents import Document

from selfrag import Index, InputError, OutageError
from tests.fakes import WordEmbeddings
from tests.index.folders import opened, texts, write


def faq(text, id=None, **metadata):
    return Document(text, id=id, metadata={"source": "faq.md"} | metadata)


@pytest.mark.parametrize("id", [None, "1"])
@pytest.mark.parametrize("other", [{"customer": "stoat"}, {}, {"customer": "heron", "plan": "gold"}])
def test_a_match_with_other_metadata_is_an_error_unless_replace_is_given(id, other):
    index = opened()
    index.add_documents([faq("first", id, customer="heron")])
    with pytest.raises(InputError, match="nothing was changed") as caught:
        index.add_documents([Document("unrelated"), faq("second", id, **other)])
    assert texts(index) == ["first"] and "heron" not in str(caught.value)
    index.add_documents([faq("second", id, **other)], replace="id" if id else "source")
    assert texts(index) == ["second"]


def test_by_default_an_id_replaces_only_itself_and_a_source_only_what_has_no_id():
    index = opened()
    index.add_documents([faq("one", "1"), faq("two", "2"), faq("a", start_index=0), faq("b", start_index=9)])
    index.add_documents([faq("three", "3"), Document("named like it", id="faq.md")])
    report = index.add_documents([faq("ONE", "1"), faq("c", start_index=0)])
    assert texts(index) == ["ONE", "c", "named like it", "three", "two"] and report.updated == 2


def test_one_customer_of_a_shared_batch_does_not_replace_both():
    index = opened()
    index.add_documents([faq("heron's", customer="heron"), faq("stoat's", customer="stoat")])
    with pytest.raises(InputError, match="other metadata"):
        index.add_documents([faq("new", customer="heron")])
    with pytest.raises(InputError, match="Several documents"):
        index.remove("faq.md")
    assert index.remove("faq.md", filter={"customer": "heron"}) == 1 and texts(index) == ["stoat's"]


def test_an_embedders_outage_leaves_the_earlier_document(monkeypatch):
    index = opened()
    index.add_documents([faq("first", title="Old")])
    with monkeypatch.context() as patch, pytest.raises(OutageError):
        patch.setattr(WordEmbeddings, "embed_documents", lambda *_: 1 / 0)
        index.add_documents([faq("second", title="New")])
    assert texts(index) == ["first"]


@pytest.mark.parametrize("nothing", [{}, {"filter": {}}, {"filter": {"team": []}}, {"filter": {"team": "blue"}}])
def test_a_removal_that_names_nothing_removes_nothing(nothing):
    index = opened()
    index.add_documents([faq("kept", team="red")])
    with pytest.raises(InputError):
        index.remove(**nothing)
    assert texts(index) == ["kept"]


@pytest.mark.parametrize("how", [{"filter": {"customer": "zqxjkvw"}}, {}])
def test_a_removed_folders_tags_go_with_it_and_its_patterns_stay(how):
    index = opened()
    write("docs/private/pay.md")
    index.sync(write("docs/a.md").parent, exclude=["private/"], metadata={"customer": "zqxjkvw"})
    assert index.remove(*([] if how else ["docs"]), **how) == 1
    assert not any(b"zqxjkvw" in path.read_bytes() for path in index.path.rglob("*") if path.is_file())
    index.sync("docs")
    assert [(each["text"], each["metadata"]) for each in index.search("any")] == [("docs/a.md", {})]


def test_a_removed_folder_does_not_come_back_with_the_tags_of_the_one_above():
    index = opened()
    index.sync(write("all/heron/a.md").parent, metadata={"customer": "heron"})
    index.sync(write("all/b.md").parent, metadata={"customer": "public"})
    index.remove("all/heron")
    index.sync("all")
    assert texts(index) == ["all/b.md"]
    assert index.sync("all/heron").added == 1


def test_a_locked_file_takes_its_new_tags_with_its_earlier_text(monkeypatch):
    index = opened()
    index.sync(write("a.md"), metadata={"who": "all"})
    monkeypatch.setattr("selfrag.readers._read", lambda *_: Path().read_text())
    index.sync("a.md", metadata={"who": "hr"})
    assert (texts(index, who="all"), texts(index, who="hr")) == ([], ["a.md"])


@pytest.mark.parametrize("mount", ["docs", "docs/nas"])
@pytest.mark.parametrize("leftover", [None, "desktop.ini", ".DS_Store", "empty/", "picture.xyz"])
def test_a_folder_that_looks_unmounted_is_set_aside_and_comes_back_for_nothing(mount, leftover):
    index = opened()
    write("docs/nas/deep/b.md")
    index.sync(write("docs/a.md").parent)
    Path(mount).rename("away")
    Path(mount).mkdir()
    if leftover == "empty/":
        Path(mount, leftover).mkdir()
    elif leftover:
        write(f"{mount}/{leftover}")
    left = [] if mount == "docs" else ["docs/a.md"]
    for report in (index.sync("docs"), index.sync("docs")):
        assert report.set_aside == [{"path": str(Path(mount).resolve()), "files": 2 - len(left)}]
    assert texts(index) == left and index.status()["set_aside"] == report.set_aside
    assert index.as_retriever().describe()["subject"].startswith(f"{len(left)} document")
    shutil.rmtree(mount)
    Path("away").rename(mount)
    assert index.sync("docs").embedded == 0 and len(texts(index)) == 2 and index.status()["set_aside"] == []


def test_what_is_set_aside_is_erased_by_remove_or_by_other_documents():
    index = opened()
    for name in ("one", "two"):
        index.sync(write(f"{name}/old.md").parent)
        Path(name, "old.md").unlink()
    assert len(index.sync("one", "two").set_aside) == 2
    assert (index.remove("one"), index.sync(write("two/new.md").parent).removed) == (1, 1)
    assert texts(index) == ["two/new.md"] and index.status()["set_aside"] == []


def test_a_root_that_is_missing_is_set_aside_and_is_an_error():
    index = opened()
    index.sync(write("one/a.md").parent, write("two/b.md").parent)
    shutil.rmtree("one")
    with pytest.raises(InputError, match=r"no file or folder at 'one'.*kept"):
        index.sync("one", write("two/c.md").parent)
    assert texts(index) == ["two/b.md", "two/c.md"] and index.status()["set_aside_files"] == 1


def test_a_deleted_subfolder_is_erased():
    index = opened()
    write("docs/old/b.md")
    index.sync(write("docs/a.md").parent)
    shutil.rmtree("docs/old")
    assert index.sync("docs").removed == 1 and index.status()["set_aside"] == []


@pytest.mark.parametrize(("path", "more"), [("acme", {}), ("acme", {"include": ["*.md"]}), (".", {}), ("acme/hr", {})])
def test_patterns_hold_until_they_are_given_again(path, more):
    index = opened()
    write("acme/hr/private/pay.md")
    index.sync(write("acme/hr/a.md").parents[1], exclude=["private/"])
    index.sync(path, **more)
    assert texts(index) == ["acme/hr/a.md"]
    assert index.sync("acme/hr/private").added == 1


def test_a_link_out_of_the_folder_is_reported_until_its_target_is_named():
    index = opened()
    write("docs/a.md").with_name("out").symlink_to(write("elsewhere/b.md").parent.resolve())
    assert "leads out of the folder" in index.sync("docs").skipped[0]["reason"] and texts(index) == ["docs/a.md"]
    assert index.sync("docs", "elsewhere").skipped == [] and len(texts(index)) == 2


@pytest.mark.parametrize(
    ("within", "found"),
    [
        ("acme", ["data/acme/hr/a.md"]),
        ("acme/hr", ["data/acme/hr/a.md"]),
        ("vendors/acme", ["data/globex/vendors/acme/n.md"]),
        ("./data/globex/hr", ["data/globex/hr/b.md"]),
        ("n.md", []),
        ([], []),
    ],
)
def test_a_relative_path_counts_from_a_root(within, found):
    index = opened()
    for name in ("data/acme/hr/a.md", "data/globex/hr/b.md", "data/globex/vendors/acme/n.md"):
        write(name)
    index.sync("data/acme", "data/globex")
    assert texts(index, within) == found
    with pytest.raises(InputError, match="more than one"):
        texts(index, "hr")
    assert texts(index, "hr", title="data/acme/hr/a.md") == ["data/acme/hr/a.md"]


@pytest.mark.parametrize("folder", ["index", "."])
def test_the_index_is_its_owners_alone_and_is_not_committed(folder):
    subprocess.run(["git", "init", "--quiet"], check=True)
    before = {path: path.stat().st_mode for path in [write("docs/a.md"), Path("docs"), Path()]}
    Index(folder, embeddings=WordEmbeddings()).sync("docs")
    ours = [path for path in Path(folder).rglob("*") if path not in before and ".git" not in path.parts]
    assert len(ours) > 5 and not any(path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO) for path in ours)
    assert before == {path: path.stat().st_mode for path in before}
    untracked = subprocess.run(["git", "ls-files", "--others", "--exclude-standard"], capture_output=True, text=True)
    assert set(untracked.stdout.split()) - {".gitignore"} == {"docs/a.md"}
