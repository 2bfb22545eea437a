"""A path's tags and patterns hold through renames, links and removals, and never pass to another's files."""

import shutil
from pathlib import Path

import pytest
from langchain_core.documents import Document

from selfrag import Index, InputError, StorageError
from tests.fakes import embeddings, openai_server
from tests.index.folders import opened, texts, write

HERON, STOAT, PUBLIC = ({"customer": name} for name in ("heron", "stoat", "public"))


@pytest.fixture(params=[None, "customer"])
def index(request):
    return opened(tenant_key=request.param)


@pytest.fixture
def nested(index):
    write("kb/heron/private/pay.md")
    index.sync(write("kb/heron/a.md", "heron's").parent, metadata=HERON, exclude=["private/"])
    index.sync(write("kb/b.md", "public").parent, metadata=PUBLIC)
    return index


@pytest.mark.parametrize("path", ["kb", "kb/inner", "kb/inner/a.md"])
def test_a_path_goes_to_another_tenant_only_once_it_is_removed(path):
    index = opened(tenant_key="customer")
    write("kb/inner/private/pay.md")
    index.sync(write("kb/inner/a.md", "text").parents[1], metadata=HERON, exclude=["private/"])
    with pytest.raises(InputError, match="remove it first") as caught:
        index.sync(path, metadata=STOAT)
    assert (texts(index, **HERON), texts(index, **STOAT)) == (["text"], []) and "heron" not in str(caught.value)
    index.remove(path, filter=HERON)
    index.sync(path, metadata=STOAT)
    index.sync(*index.roots())
    assert (texts(index, **HERON), texts(index, **STOAT)) == ([], ["text"])


def test_the_nearest_owner_wins_at_any_depth_and_gets_no_tags_from_another():
    index = opened(tenant_key="customer")
    index.sync(write("kb/heron/open/a.md").parent, metadata=PUBLIC)
    index.sync(write("kb/heron/b.md").parent, metadata=HERON)
    index.sync(write("kb/c.md").parent, metadata=PUBLIC | {"plan": "gold"}, include=["c.md", "a.md"])
    index.sync("kb/heron")
    assert (texts(index, **PUBLIC), texts(index, **HERON)) == (["kb/c.md", "kb/heron/open/a.md"], ["kb/heron/b.md"])
    assert texts(index, plan="gold", **HERON) == []


@pytest.mark.parametrize(
    "renames", [{"kb": "new"}, {"kb/heron": "kb/heron-inc"}, {"kb/heron": "kb/heron-inc", "kb": "new"}]
)
def test_a_folder_keeps_its_owner_when_it_or_the_one_above_is_renamed(nested, renames):
    for old, new in renames.items():
        Path(old).rename(new)
    nested.sync(renames.get("kb", "kb"))
    assert texts(nested, **PUBLIC) == ["public"] and all(Path(root).exists() for root in nested.roots())
    assert nested.sync(*nested.roots()).embedded == 0 and texts(nested, **HERON) == ["heron's"]


def test_a_folder_keeps_its_owner_when_another_takes_its_name(nested):
    Path("kb/heron").rename("kb/heron-old")
    write("kb/heron/new.md")
    nested.sync("kb", "kb/heron", "kb/heron-old")
    assert (texts(nested, **PUBLIC), texts(nested, **HERON)) == (["public"], ["heron's", "kb/heron/new.md"])


@pytest.mark.parametrize("doubt", ["edited", "another disk", "removed"])
def test_a_folder_that_may_be_a_tenants_stays_out_until_it_is_named(nested, doubt):
    if doubt == "another disk":
        shutil.copytree("kb", "new")
        shutil.rmtree("kb")
    else:
        if doubt == "removed":
            nested.remove(filter=HERON)
        write("kb/heron/a.md", "heron's")
        Path("kb/heron").rename("kb/other")
    top, inner = ("new", "new/heron") if doubt == "another disk" else ("kb", "kb/other")
    for report in (nested.sync(top, metadata=PUBLIC), nested.sync(top)):
        assert [each["path"] for each in report.skipped] == [str(Path(inner).resolve())] and report.removed == 0
    assert texts(nested, **PUBLIC) == ["public"]
    assert nested.sync(inner, metadata=HERON, exclude=["private/"]).added == 1


def test_a_removed_tenants_folder_stays_out_of_the_first_sync_above_it(index):
    index.sync(write("kb/heron/a.md").parent, metadata=HERON)
    index.sync(write("kb/heron/b.md"), metadata=HERON)
    index.remove(filter=HERON)
    index.sync(write("kb/c.md").parent, metadata=PUBLIC)
    assert texts(index, **PUBLIC) == ["kb/c.md"]
    assert index.sync("kb/heron", metadata=HERON).added == 2


@pytest.mark.parametrize("has_its_own", [True, False])
@pytest.mark.parametrize("metadata", [None, STOAT])
def test_shared_templates_make_no_rename(metadata, has_its_own):
    index, terms = opened(), write("terms.md")
    for name in ("heron", "stoat"):
        Path(name).mkdir()
        shutil.copy2(terms, name)
        if has_its_own:
            write(f"{name}/{name}.md")
    held = index.sync("heron", metadata=HERON).added
    Path("heron").rename("away")
    assert index.sync("stoat", metadata=metadata).removed == 0
    assert texts(index, "./stoat", **HERON) == []
    Path("away").rename("heron")
    assert index.sync("heron").unchanged == held


def test_a_folder_that_is_renamed_and_given_other_tags_is_set_aside(index):
    index.sync(write("heron/a.md", "text").parent, metadata=HERON)
    report = index.sync(Path("heron").rename("stoat"), metadata=STOAT)
    assert (report.removed, len(report.set_aside)) == (0, 1)
    assert (texts(index, **HERON), texts(index, **STOAT)) == ([], ["text"])


def test_a_missing_root_is_set_aside_by_the_sync_above_it_and_a_missing_file_is_erased():
    index = opened()
    index.sync(write("kb/heron/deep/a.md").parents[1], write("kb/gone.md"), write("kb/b.md"))
    Path("kb/heron").rename("away")
    Path("kb/gone.md").unlink()
    report = index.sync("kb")
    assert (report.removed, report.set_aside) == (1, [{"path": str(Path("kb/heron").resolve()), "files": 1}])


@pytest.mark.parametrize("path", ["current", "current/hr"])
def test_patterns_and_tags_hold_when_a_link_is_repointed(index, path):
    for edition in ("v1", "v2"):
        write(f"{edition}/hr/a.md")
        write(f"{edition}/hr/private/pay.md")
    Path("current").symlink_to("v1")
    index.sync("current", exclude=["private/"], metadata=HERON)
    Path("current").unlink()
    Path("current").symlink_to("v2")
    index.sync(path)
    assert texts(index, "./v2", **HERON) == ["v2/hr/a.md"]
    index.sync("current")
    assert texts(index, **HERON) == ["v2/hr/a.md"]


def test_include_holds_inside_its_folder_unless_what_it_leaves_out_is_asked_for():
    index = opened()
    for name in ("kb/hr/a.md", "kb/hr/pay.txt", "kb/notes/b.txt"):
        write(name)
    index.sync("kb", include=["*.md"])
    for _ in range(2):
        index.sync("kb/hr", "kb/notes")
        assert texts(index) == ["kb/hr/a.md", "kb/notes/b.txt"]
    assert index.sync("kb/hr", include=[]).added == 1 and index.sync("kb/hr").removed == 0


@pytest.mark.parametrize("namesake", [{"id": "heron", "metadata": STOAT}, {"metadata": STOAT | {"source": "heron"}}])
def test_a_name_that_is_a_folder_and_anothers_document_removes_neither(namesake):
    index = opened()
    index.sync(write("heron/a.md").parent, metadata=HERON)
    index.add_documents([Document("stoat's", **namesake)])
    with pytest.raises(InputError, match="nothing was removed"):
        index.remove("heron")
    assert index.remove("./heron") == 1 and texts(index) == ["stoat's"]


def test_nothing_goes_to_another_server_until_the_embedder_is_said_to_have_moved(monkeypatch):
    with openai_server(embeddings) as (first, _), openai_server(embeddings) as (second, requests):
        Index(embeddings="openai:e", base_url=first).sync(write("a.md"))
        assert Index(embeddings="openai:e", base_url=f"{first}/").search("question")
        other = Index(embeddings="openai:e", base_url=second)
        for use in (lambda: other.search("question"), lambda: other.sync(write("b.md"))):
            with pytest.raises(StorageError, match="SELFRAG_EMBEDDINGS_BASE_URL"):
                use()
        assert requests == []
        monkeypatch.setenv("SELFRAG_EMBEDDINGS_BASE_URL", second)
        moved = Index(embeddings="openai:e")
        assert moved.sync("a.md").embedded == 0 and moved.search("question") and len(requests) == 1
