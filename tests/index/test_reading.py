"""A file or a section is read whole, by name, within the filter."""

import pytest
from langchain_core.documents import Document

from selfrag import Index
from tests.fakes import WordEmbeddings


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    index = Index(tmp_path_factory.mktemp("index"), embeddings=WordEmbeddings())
    index.add_documents(
        Document(f"{team} {section}.", metadata={"source": f"/srv/{team}/Terms.md", "section": section, "team": team})
        for team in ("red", "blue")
        for section in ("Schedule 3: Fees", "Schedule 3: Fees > Late", "Schedule 30")
    )
    return index


@pytest.mark.parametrize(
    ("name", "section", "total"),
    [("red/terms.md", None, 3), ("red/Terms.md", "schedule 3", 2), ("red/terms.md", "Late", 1)],
)
def test_a_file_is_named_by_the_end_of_its_path(index, name, section, total):
    excerpt = index.as_retriever().read(name, section)
    assert excerpt.total == len(excerpt.passages) == total
    assert {each["metadata"]["team"] for each in excerpt.passages} == {"red"}


@pytest.mark.parametrize(
    ("name", "section"), [("terms.md", None), ("d/terms.md", None), ("", None), ("red/terms.md", "Tax")]
)
def test_a_name_that_fits_no_one_thing_reads_nothing(index, name, section):
    assert index.as_retriever().read(name, section) is None


def test_names_count_within_the_filter(index):
    blue = index.as_retriever(search_kwargs={"filter": {"team": "blue"}})
    assert blue.describe()["files"] == ["Terms.md"]
    assert blue.read("terms.md", None).passages[0]["text"] == "blue Schedule 3: Fees."
    assert blue.read("red/terms.md", None) is None
