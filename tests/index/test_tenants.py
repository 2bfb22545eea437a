"""With a tenant key, nobody can forget whose documents they mean."""

import shutil

import pytest
from langchain_core.documents import Document

from selfrag import Index, InputError
from tests.conftest import ROOT
from tests.fakes import WordEmbeddings
from tests.index.folders import opened, texts, write


def faq(customer, text=None, **more):
    return Document(text or f"{customer} text", metadata={"source": "faq.md", "customer": customer}, **more)


@pytest.fixture
def index():
    index = opened(tenant_key="customer")
    index.add_documents([faq("heron"), faq("stoat")])
    return index


@pytest.mark.parametrize(
    "forgetful",
    [
        lambda index: index.search("text"),
        lambda index: index.search("text", search_kwargs={"filter": {"source": "faq.md"}, "in": "faq.md"}),
        lambda index: index.as_retriever().invoke("text"),
        lambda index: index.as_retriever().describe(),
        lambda index: index.as_retriever().read("faq.md", None),
        lambda index: index.remove("faq.md"),
        lambda index: index.remove(filter={"source": "faq.md"}),
        lambda index: index.add_documents([faq("heron", "new"), Document("nobody's")]),
        lambda index: index.add_documents([faq(["heron", "stoat"])]),
        lambda index: index.add_documents([faq("")]),
        lambda index: index.sync(write("new/a.md")),
        lambda index: index.sync(write("new/a.md"), metadata={"team": "red"}),
    ],
)
def test_the_stored_key_is_needed_for_every_read_and_write(index, forgetful):
    with pytest.raises(InputError, match="keeps each customer apart"):
        forgetful(opened())
    assert texts(index, customer=["heron", "stoat"]) == ["heron text", "stoat text"] and index.status()["files"] == 2


@pytest.mark.parametrize("replace", [None, "source", "id"])
def test_a_source_or_an_id_is_each_tenants_own(replace):
    index = opened(tenant_key="customer")
    for document in (faq("heron", id="1"), faq("stoat", id="1"), faq("heron", "changed", id="1")):
        index.add_documents([document], replace)
    assert (texts(index, customer="heron"), texts(index, customer="stoat")) == (["changed"], ["stoat text"])
    assert index.remove("faq.md", filter={"customer": "heron"}) == 1
    assert texts(index, customer=["heron", "stoat"]) == ["stoat text"]


def test_a_file_that_another_has_overwritten_is_not_served_or_taken_over():
    index = opened(tenant_key="customer")
    index.sync(write("upload/faq.md", text="heron"), metadata={"customer": "heron"})
    with pytest.raises(InputError, match="a path has one owner"):
        index.sync(write("upload/faq.md", text="stoat's"), metadata={"customer": "stoat"})
    assert (texts(index, customer="heron"), texts(index, customer="stoat")) == (["heron"], [])
    heron = index.as_retriever(search_kwargs={"filter": {"customer": "heron"}})
    (listed,) = heron.shelf.listing(heron.filter)["documents"]
    assert heron.shelf.open_original(listed["id"], heron.filter) is None
    with pytest.raises(InputError, match="every write needs one"):
        index.sync("upload")


def test_a_folder_remembers_its_tenant_and_the_one_above_it_leaves_it_alone():
    index = opened(tenant_key="customer")
    index.sync(write("all/heron/a.md").parent, metadata={"customer": "heron"})
    index.sync(write("all/b.md").parent, metadata={"customer": "public"})
    index.sync(write("all/heron/c.md"), "all")
    assert texts(index, customer="heron") == ["all/heron/a.md", "all/heron/c.md"]
    index.remove(filter={"customer": "heron"})
    index.sync("all")
    assert texts(index, customer="public") == ["all/b.md"]


def test_a_files_own_metadata_cannot_choose_its_tenant():
    index = opened(readers={".md": lambda _: [faq("stoat", "planted")]}, tenant_key="customer")
    index.sync(write("a.md"), metadata={"customer": "heron"})
    assert (texts(index, customer="heron"), texts(index, customer="stoat")) == (["planted"], [])


def test_status_names_only_a_pinned_tenants_paths():
    index = opened(tenant_key="customer")
    for name in ("heron", "stoat"):
        write(f"{name}/empty.md", text="")
        index.sync(write(f"{name}/a.md").parent, metadata={"customer": name})
    everyone, heron = (index.status(filter=each) | {"index": ""} for each in (None, {"customer": "heron"}))
    assert everyone["files"] == 2 and "heron" not in str(everyone)
    assert len(heron["skipped"]) == len(heron["roots"]) == 1 and "stoat" not in str(heron)


def test_an_index_takes_a_key_once_all_its_documents_have_it():
    index = opened()
    index.add_documents([faq("heron"), faq("stoat"), Document("nobody's", id="stray")])
    write("vole/private/pay.md")
    index.sync(write("vole/a.md").parent, exclude=["private/"], metadata={"customer": "vole"})
    with pytest.raises(InputError, match="cannot take the tenant key"):
        opened(tenant_key="customer")
    assert index.remove("stray") == 1 and len(texts(index)) == 3
    opened(tenant_key="customer")
    with pytest.raises(InputError, match="keeps each customer apart"):
        texts(index)
    index.add_documents([faq("heron", "changed")])
    assert index.sync("vole").unchanged == 1
    assert texts(index, customer=["heron", "stoat", "vole"]) == ["changed", "stoat text", "vole/a.md"]
    with pytest.raises(InputError, match="has the tenant key 'customer'"):
        opened(tenant_key="team")


def test_a_released_index_takes_a_key():
    index = Index(shutil.copytree(ROOT / "tests" / "data" / "format-2", "old"), tenant_key="team")
    assert [len(texts(index, team=team)) for team in ("red", "blue", "green")] == [16, 7, 1]


@pytest.mark.parametrize("key", ["", "source", "title", 7])
def test_the_key_is_one_of_the_users_own(key):
    with pytest.raises(InputError, match="cannot be the tenant key"):
        Index(embeddings=WordEmbeddings(), tenant_key=key)
