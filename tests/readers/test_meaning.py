"""Whatever a reader needs in order not to be misled stands in one passage."""

import io
import zipfile
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from pptx.util import Cm

from selfrag import Index
from selfrag.readers import read
from selfrag.readers.identity import identify
from tests.fakes import WordEmbeddings

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
MATH = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'


@pytest.fixture
def passages(tmp_path):
    def ingest(name, content):
        if hasattr(content, "save"):
            content.save(tmp_path / name)
        else:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        index = Index(embeddings=WordEmbeddings())
        assert index.sync(tmp_path / name).skipped == []
        return index.search("anything", 1000)

    return ingest


def holding(passages, text):
    (found,) = [each for each in passages if text in each["text"]]
    return f"{found['section']}\n{found['text']}"


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


TEXTS = {
    "marks of notes": (
        "a.html",
        '<p>It is $7<sup><a href="#n1">1</a></sup> or $9<a href="#n2"><sup>2</sup></a> a day.',
        "It is $7 or $9 a day.",
    ),
    "struck by a class": (
        "a.html",
        "<style>p, .was { text-decoration: line-through }</style><div>Now <b class=was>$9</b> $7.</div>",
        "Now $7.",
    ),
    "folded answer": (
        "a.html",
        "<h3><button aria-expanded=false>Are dogs allowed?</button></h3><div hidden>Only on a lead.</div>",
        "Only on a lead.",
    ),
    "labels beside values": (
        "a.html",
        "<table><tr><td><b>Owner</b><td>Sales<tr><td><b>Site</b><td>Hull</table>",
        "| Owner | Sales |\n| Site | Hull |",
    ),
    "icon font": (
        "a.html",
        "<table><tr><th>Plan<th>App<tr><td>Free<td><span class=material-icons>close</span></table>",
        "| Free | no |",
    ),
    "nested list": ("a.md", "Bring:\n\n- Tools\n  - Saw\n- Lunch", "- Tools\n\n  - Saw\n\n- Lunch"),
    "grand total": ("a.csv", "Item,Cost\nHot,\nTea,2\nCold,\nJuice,3\nTotal,5", "| Cold > Juice | 3 |\n| Total | 5 |"),
    "spanning header": (
        "a.html",
        "<table><caption>Fares</caption><tr><th rowspan=2>Line<th colspan=2>2024<tr><th>Peak<th>Night"
        "<tr><td>Red<td>4<td>3</table>",
        "Fares\n\n| Line | 2024 Peak | 2024 Night |\n|-|\n| Red | 4 | 3 |",
    ),
    "cell across columns": (
        "a.html",
        "<table><tr><th>Plan<th>Web<th>App<tr><td>Free<td colspan=2>no support<tr><td>Pro<td>chat<td>phone</table>",
        "| Free | no support | no support |",
    ),
    "group row": (
        "a.html",
        "<table><tr><th>Job<th>Pay<tr><td colspan=2>Oslo<tr><td>Cook<td>40<tr><td colspan=2>Lima<tr><td>Cook<td>20",
        "| Oslo > Cook | 40 |\n| Lima > Cook | 20 |",
    ),
    "bold header": (
        "a.html",
        "<table><tr><td><b>Size</b><td><b>10</b><tr><td>Bolt<td>7",
        "| Size | 10 |\n|-|\n| Bolt | 7 |",
    ),
    "ticks": ("a.md", "| Plan | SSO |\n|--|--|\n| Free | ❌ |\n| Pro | ✅ |", "| Free | no |\n| Pro | yes |"),
    "blank cell": ("a.txt", "Name    Desk    Phone\nAnn             101\nBo      7       102", "| Ann |  | 101 |"),
    "two tables": (
        "a.csv",
        "Tool,Stock\nSaw,4\nAxe,2\n\nCity,Rent\nOslo,900\nLima,300",
        "| City | Rent |\n|-|\n| Oslo",
    ),
    "side by side": (
        "a.csv",
        "Tool,Stock,,City,Rent\nSaw,4,,Oslo,900\nAxe,2,,Lima,300",
        "|-|\n| Saw | 4 |\n| Axe | 2 |",
    ),
    "struck in Markdown": ("a.md", "The fee is ~~40~~ 55 euros.", "The fee is 55 euros."),
    "struck in HTML": ("a.html", "<p>The fee is <del>40</del> 55 euros.", "The fee is 55 euros."),
    "check boxes": ("a.md", "- [x] Keys\n- [ ] Badge", "- [x] Keys\n\n- [ ] Badge"),
    "power": ("a.html", "<p>It lasts 10<sup>6</sup> turns, not 10⁵.", "It lasts 10^6 turns, not 10^5."),
    "wrapped": ("a.txt", "The deposit that each tenant pays is raised to\n950. It is due in May.", "raised to 950. It"),
    "bare heading": (
        "a.md",
        "# Notes\n\n## The depot closes on 4 May\n\n## Parking\n\nFree.",
        "The depot closes on 4 May",
    ),
    "question": (
        "a.txt",
        "Q: May I bring a dog?\n\nA: Only on Fridays.",
        "Q: May I bring a dog?\n\nA: Only on Fridays.",
    ),
}


@pytest.mark.parametrize("case", TEXTS)
def test_text_formats(passages, case):
    name, content, expected = TEXTS[case]
    assert any(expected in each["text"] for each in passages(name, content))


def test_each_part_of_a_long_table_has_its_caption_unit_and_header_and_knows_its_place(passages):
    rows = "".join(f"| Depot {n} | {n * 7} |\n" for n in range(1, 91))
    found = passages("a.md", f"Fuel by depot\n\n(in thousands)\n\n| Depot | 2024 |\n|--|--|\n{rows}")
    assert len(found) > 2
    assert all(each["text"].startswith("Fuel by depot\n\n(in thousands)\n\n| Depot | 2024 |") for each in found)
    held = sorted(n for each in found for n in range(each["part"]["first"], each["part"]["last"] + 1))
    assert held == list(range(1, 91)) and {each["part"]["total"] for each in found} == {90}


def test_each_part_of_a_long_list_has_its_lead_in_and_numbers(passages):
    found = passages("a.md", "We do NOT pay for:\n\n" + "".join(f"1. Thing {n} of this kind\n" for n in range(1, 80)))
    assert len(found) > 2 and "We do NOT pay for:" in holding(found, "79. Thing 79 ")


def test_no_passage_is_empty_of_content(passages):
    found = passages("a.md", "# Guide\n\nBe kind.\n\n## Misc\n\n***\n\n## Other\n\n...\n\n## End\n\nGo home.")
    assert len(found) == 2


def test_word_numbers_boxes_equations_and_struck_text(passages):
    document = docx.Document()
    for step in ("Drain it.", "Open it."):
        document.add_paragraph(step, "List Number")
    paragraph = document.add_paragraph("The fee is ")
    paragraph.add_run("40 ").font.strike = True
    paragraph.add_run("55.")
    box = f"<w:r {WORD}><w:fldChar><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>"
    document.add_paragraph("Insured ")._p.append(parse_xml(box))
    half = "<m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"
    document.add_paragraph("The mean is ")._p.append(parse_xml(f"<m:oMath {MATH}>{half}</m:oMath>"))
    assert passages("a.docx", document)[0]["text"].split("\n\n") == [
        *("1. Drain it.", "2. Open it.", "The fee is 55.", "Insured [x]", "The mean is (a+b)/2")
    ]


def test_a_slides_columns_stay_apart(passages):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    for left, top, text in [(1, 1, "Basic"), (12, 1, "Plus"), (1, 3, "Mail support."), (12, 3, "Phone support.")]:
        slide.shapes.add_textbox(Cm(left), Cm(top), Cm(8), Cm(1)).text = text
    assert holding(passages("a.pptx", deck), "Phone") == "Plus\nPhone support."


def test_a_negative_in_excel_keeps_its_sign(passages):
    book = openpyxl.Workbook()
    for row in (["Unit", "Profit"], ["North", -1200]):
        book.active.append(row)
    book.active["B2"].number_format = "#,##0;[Red]#,##0"
    assert "| North | -1,200 |" in passages("a.xlsx", book)[0]["text"]


def test_an_email_is_read_with_its_attachments_but_not_its_secrets(passages):
    mail = EmailMessage()
    mail["Subject"], mail["From"], mail["Date"] = "Move", "desk@example.com", "Tue, 5 Mar 2024 09:00:00 +0000"
    mail.set_content("We move in June.")
    for name, text in (("desks.csv", "Team,Floor\nRed,4"), ("prod.env", "KEY=hunter2")):
        mail.add_attachment(text.encode(), "application", "octet-stream", filename=name)
    found = passages("a.eml", mail.as_bytes())
    assert holding(found, "| Red | 4 |").startswith("Move > desks.csv") and "hunter2" not in str(found)
    assert {(each["title"], each["date"]) for each in found} == {("Move", "2024-03-05")}


def test_epub(passages):
    package = '<package><metadata><title>Pumps</title></metadata><item id="a" href="a%201.xhtml"/><itemref idref="a"/>'
    parts = {"META-INF/container.xml": '<c><rootfile full-path="x/p.opf"/></c>', "x/p.opf": f"{package}</package>"}
    (found,) = passages("a.epub", zipped(parts | {"x/a 1.xhtml": "<title/><h1>Winter</h1><p>Drain it.</p>"}))
    assert (found["title"], found["section"], found["text"]) == ("Pumps", "Winter", "Drain it.")


def test_opendocument(passages):
    struck = '<style t:name="S"><text-properties t:text-line-through-style="solid"/></style>'
    body = '<h t:outline-level="1">Fees</h><p>It is <span t:style-name="S">40</span><s/>55.</p>'
    content = f'<d xmlns="urn:t" xmlns:t="urn:t">{struck}<body>{body}</body></d>'
    assert holding(passages("a.odt", zipped({"content.xml": content})), "55") == "Fees\nIt is 55."


@pytest.mark.parametrize(
    ("name", "content", "identity"),
    [
        ("a.md", "---\ntitle: Rates\ndate: 2024-03-01\nversion: 2.1\n---\nText.", ("Rates", "2024-03-01", "2.1")),
        ("a.md", "# Rates\n\nEffective 1 March 2024\n\nVersion 3\n\nText.", ("Rates", "2024-03-01", "3")),
        ("a.txt", "FOR IMMEDIATE RELEASE\n\nNew depot opens\n\nIt opens soon.", ("New depot opens", None, None)),
        ("rates_March_2024.txt", "Rooms cost 90.", ("rates March 2024", "2024-03", None)),
        ("a.md", "# History\n\nThe firm was founded on 4 May 1999.", ("History", None, None)),
        ("a.md", "# Rates\n\nDate: 01/02/2024\n\nText.", ("Rates", "2024", None)),  # read both ways
    ],
)
def test_identity(tmp_path, name, content, identity):
    (tmp_path / name).write_text(content)
    assert identify(read(tmp_path / name), name) == identity


@pytest.mark.parametrize(
    "other", ["Next review date: 1 May 2030", "Supersedes: version 1, dated 3 May 2019", "Expiry date: 2031-01-01"]
)
def test_the_date_of_something_else_is_not_the_documents(tmp_path, other):
    (path := tmp_path / "a.md").write_text(f"# Rules\n\n{other}\n\nVersion 4, effective 2 June 2024\n\nBe kind.")
    assert identify(read(path), path.name) == ("Rules", "2024-06-02", "4")


def test_word_captions_below_their_tables_and_a_struck_style(passages):
    document = docx.Document()
    document.styles.add_style("Gone", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.strike = True
    for name, rate in (("Day", "11"), ("Night", "19")):
        table = document.add_table(2, 2)
        for cell, text in zip(table._cells, ("Job", "Rate", "Cook", rate), strict=True):
            cell.text = text
        table.cell(1, 1).paragraphs[0].add_run("99", "Gone")
        document.add_paragraph(f"{name} rates", "Caption")
    assert "Night rates\n\n| Job | Rate |\n|-|\n| Cook | 19 |" in holding(passages("a.docx", document), "19")
