"""Documents in other languages than English, and what an index says of its languages and folders."""

import pytest

from selfrag import Index

TEXTS = {
    "hr/leave.md": "Every employee has 25 days of leave a year, and may carry five of them over.",
    "hr/old/pay.csv": "Name,Pay\nMüller,100\nOkafor,200\n",
    "hr/urlaub.md": "Der Urlaub ist bei der Leitung zu beantragen, und wird nicht auf das nächste Jahr übertragen.",
    "india/books.md": "कर्मचारियों को पुस्तकालय से किताबें मुफ़्त मिलती हैं।",
    "india/cars.md": "कंपनी की गाड़ियाँ केवल काम के लिए हैं।",
    "izin.md": "Çalışanlar yıllık izinlerini yöneticilerine önceden bildirmek zorundadır. " * 6,
}


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("acme")
    for name, text in TEXTS.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def index(docs, tmp_path_factory):
    index = Index(tmp_path_factory.mktemp("index"))
    index.sync(docs)
    return index


def test_a_collection_names_its_languages_and_folders(index):
    collection = index.as_retriever().describe()
    assert set(collection["languages"][:2]) == {"en", "hi"} and set(collection["languages"][2:]) == {"de", "tr"}
    assert collection["folders"] == ["hr", "india", "hr/old"]


def test_only_those_that_the_filter_allows(index):
    collection = index.as_retriever(search_kwargs={"in": ["hr"]}).describe()
    assert (collection["languages"], collection["folders"]) == (["en", "de"], ["hr", "hr/old"])


def test_with_several_roots_a_folder_starts_at_its_root(docs, tmp_path):
    index = Index(tmp_path / "index")
    for root in ("hr", "india", "izin.md"):
        index.sync(docs / root)
    assert index.as_retriever().describe()["folders"] == ["hr", "india", "hr/old"]
