"""Documents in other languages than English, and what an index says of its languages and folders."""

import pytest

from selfrag import Index
from selfrag.index import database, lexical
from selfrag.index.vectors import VectorSearch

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


@pytest.fixture
def words(tmp_path):
    with database.writing(tmp_path) as db:
        yield db


@pytest.mark.parametrize(
    ("query", "text", "look_alike"),
    [
        ("книга", "Выдача кни\u0301ги", "Выдача кнопки"),
        ("كتاب", "والكتاب جديد", "والباب جديد"),
        ("مدرسة", "المَدْرَسَة قريبة", "المدينة قريبة"),
        ("किताब", "नई किताबें", "नया कुतुब"),
        ("άδεια", "Οι άδειες", "Οι αδελφές"),
        ("ספר", "סֵפֶר חדש", "סוס חדש"),
        ("วันหยุด", "พนักงานมีวันหยุดสิบวัน", "พนักงานมีรถ"),
        ("年假", "员工的年假", "员工的工资"),
    ],
)
def test_a_word_is_found_in_another_form(words, query, text, look_alike):
    lexical.add(words, 1, "", look_alike)
    lexical.add(words, 2, "", text)
    assert [hit.passage_id for hit in lexical.search(words, query, 5, admits=None)] == [2]


@pytest.mark.parametrize("word", ["книги", "المدرسة", "किताबें"])
def test_words_that_an_earlier_format_stored_as_typed_are_still_found(words, word):
    words.execute("INSERT INTO words (rowid, heading, body) VALUES (1, '', ?)", [word])
    assert lexical.search(words, word, 5, admits=None) == [(1, 1.0)]


def test_the_english_embedder_does_not_outvote_a_word_that_it_cannot_read(index, monkeypatch):
    with database.reading(index.path) as db:
        [(books,)] = db.execute("SELECT vector_id FROM passages WHERE text = ?", [TEXTS["india/books.md"]])
    monkeypatch.setattr(VectorSearch, "nearest", lambda *_: [books])
    assert [each["text"] for each in index.search("गाड़ी", 2)] == [TEXTS["india/cars.md"], TEXTS["india/books.md"]]
    assert "Okafor" in index.search("Okafor", 1)[0]["text"]
    assert index.search("Okafor Urlaub", 1)[0]["text"] == TEXTS["india/books.md"]  # no passage has both words


def test_the_one_passage_with_a_code_is_not_lost_among_short_ones_with_a_common_word(words):
    lexical.add(words, 1, "", "23503 " + "filler " * 2000)
    for passage_id in range(2, 200):
        lexical.add(words, passage_id, "", "code" if passage_id < 12 else "other")
    assert 1 in [hit.passage_id for hit in lexical.search(words, "code 23503", 5, admits=None)]
