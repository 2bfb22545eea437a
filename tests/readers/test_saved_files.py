"""Files as LibreOffice saved them. A real program writes much that a test's own XML does not."""

from pathlib import Path

import pytest

from tests.readers.packages import zipped
from tests.readers.shown import blocks_of, texts_of, warnings_of

SAVED = Path(__file__).parents[1] / "data" / "libreoffice"
FEE = "The fee is £18 an hour [Half that for members]. Noise must stay ≤ 80 dB."


@pytest.mark.parametrize("name", ["terms.docx", "terms.odt"])
def test_documents(name):
    blocks = blocks_of(SAVED / name)
    comment = blocks.pop(8).text
    assert comment.startswith("Comment on “The fee is £18") and comment.endswith("by Clerk: Check this.")
    assert [block.text for block in blocks] == [
        *(FEE, "1. Pay first.", "2. The hirer must not:", "  a) smoke;", "  b) light:", "    2.b.i candles."),
        *("The rest is for evenings.", "3. Lock up.", "| Kitchen | Day: Monday, Price: 4. Day: Sunday, Price: 6. |"),
        *("Use of the hall", "| June | 25% |", "| July | 60% |", "Village Hall, phone 555 0100"),
    ]
    assert {block.section for block in blocks} == {("Part I Hire",), ("Part II Rooms",), ()}
    assert warnings_of(SAVED / name) == ["not read: 1 hidden passage"]


def test_a_pdfs_footnote_and_symbol():
    assert texts_of(SAVED / "terms.pdf")[1].startswith(FEE)


def test_a_pdf_in_hebrew_and_arabic():
    hebrew, arabic, *rows, english = blocks_of(SAVED / "right-to-left.pdf")
    assert hebrew.section == ("תנאי השכירות",)
    assert hebrew.text.startswith(
        "דמי השכירות הם 4,500 שקלים לחודש (כולל מים), והם משולמים דרך Bank Leumi Online עד 10 בכל"
    )
    assert arabic.text == "الإيجار هو 300 دينار في الشهر، ولا يشمل الكهرباء."
    assert [rows[0].header, rows[0].text, rows[1].text] == [
        "| עיר | מחיר חודשי |",
        "| תל אביב | 120 |",
        "| חיפה | 95% |",
    ]
    assert english.text == "The sign says ברוכים הבאים to all visitors."


def test_a_workbook():
    assert texts_of(SAVED / "budget.xlsx") == [
        *("| Roof | 2.4M | 310 kg |", "| Signs | 45K | 27.5 kg |", "| Total | 2.4M | 337.5 kg |"),
        *("Comment on C4 “Signs”: Without VAT.", "| Saw | 10 |", "| Axe | 20 |"),
    ]
    assert warnings_of(SAVED / "budget.xlsx") == ["not read: 1 hidden row, 1 hidden column"]


def test_a_deck():
    assert texts_of(SAVED / "travel.pptx") == ["Share", "| Bus | 25% |", "| Train | 75% |"]
    assert warnings_of(SAVED / "travel.pptx") == ["not read: 1 hidden slide"]


def test_opendocument_that_libreoffice_writes_otherwise(tmp_path):
    """Other programs give a list's marks only as a prefix, a suffix and a number of levels."""
    levels = (
        '<list-level-style-number t:level="1" t:num-format="A" t:num-suffix="." t:start-value="3"/>'
        '<list-level-style-number t:level="2" t:num-format="i" t:num-prefix="(" t:num-suffix=")" t:display-levels="2"/>'
    )
    items = "<list-item><p>Rent</p><list><list-item><p>Pay.</p></list-item></list></list-item>"
    body = f'<list t:style-name="L">{items}</list><section t:display="none"><p>Old.</p></section>'
    body += "<p>Name: <placeholder>your name</placeholder><frame><image/></frame></p>"
    content = f'<d xmlns="urn:t" xmlns:t="urn:t"><list-style t:name="L">{levels}</list-style><body>{body}</body></d>'
    path = zipped(tmp_path / "a.odt", {"content.xml": content})
    assert texts_of(path) == ["C. Rent", "  (C.i) Pay.", "Name:"]
    assert warnings_of(path) == ["not read: 1 hidden passage, 1 picture"]
