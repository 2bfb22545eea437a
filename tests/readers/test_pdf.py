import textwrap

import pypdfium2
import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

from selfrag.errors import UnreadableFile
from selfrag.readers import read
from tests.readers.shown import blocks_of

FIRST = "The pump must be drained before the first frost of the year, and the valve left open until the spring comes."
SECOND = "The filter should be rinsed in cold water once a month, and replaced when it no longer turns white again."
STYLES = getSampleStyleSheet()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.pdf"


def write(path, *pages, **options):
    """Each page is a list of (x, y, text), or None for a scan."""
    canvas = Canvas(str(path), **options)
    for page in pages:
        if page is None:
            canvas.drawInlineImage(Image.new("L", (4, 4)), 0, 0, 595, 842)
        for x, y, text in page or []:
            canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()


def lines(text, x=72, top=700):
    return [(x, top - 14 * index, line) for index, line in enumerate(text)]


def paged(path):
    return [(block.page, block.text) for block in blocks_of(path)]


@pytest.mark.parametrize(
    ("line", "is_heading"),
    [("Section 4. Term of Employment.", True), ("7.1 Termination.", True), ("4. Close the valve.", False)],
)
def test_a_clause_title_may_end_in_a_full_stop(path, line, is_heading):
    story = [FIRST, f"<b>{line}</b>", SECOND]
    SimpleDocTemplate(str(path)).build([Paragraph(text, STYLES["BodyText"]) for text in story])
    assert list(blocks_of(path))[-1].section == ((line,) if is_heading else ())


def test_a_word_that_is_struck_out_in_a_sentence_goes(path):
    SimpleDocTemplate(str(path)).build(
        [Paragraph("It costs <strike>$40</strike> $45 a <u>year</u>.", STYLES["Normal"])]
    )
    assert paged(path) == [(1, "It costs $45 a year.")]


def test_headings_and_paragraphs(path):
    story = [("Manual", "Title"), ("Winter", "Heading2"), (f"{FIRST} {SECOND}", "BodyText"), (SECOND, "BodyText")]
    story += [("Setup", "Heading2"), ("pump --start", "Code")]
    SimpleDocTemplate(str(path)).build([Paragraph(text, STYLES[style]) for text, style in story])
    assert [(block.kind, block.section, block.text) for block in blocks_of(path)] == [
        ("prose", ("Manual", "Winter"), f"{FIRST} {SECOND}"),
        ("prose", ("Manual", "Winter"), SECOND),
        ("code", ("Manual", "Setup"), "pump --start"),
    ]


@pytest.mark.parametrize("row_by_row", [False, True])
def test_two_columns(path, row_by_row):
    title = "A title that runs across both of the columns of this page"
    body = lines(textwrap.wrap(FIRST, 36)) + lines(textwrap.wrap(SECOND, 36), x=320)
    write(path, [(150, 740, title), *(sorted(body, key=lambda line: -line[1]) if row_by_row else body)])
    assert paged(path) == [(1, title), (1, FIRST), (1, SECOND)]


def test_hyphens_at_line_ends(path):
    write(
        path,
        lines(["All the staff may claim reim-", "bursement for any of the well-", "known Franco-", "German trains."]),
    )
    assert paged(path) == [(1, "All the staff may claim reimbursement for any of the well-known Franco-German trains.")]


def test_a_running_head_is_read_once_and_similar_body_lines_stay(path):
    facts = [f"Valve {number} is blue." for number in (1, 2, 3)]
    pages = [[(72, 800, "Acme manual"), (72, 700, fact), (72, 40, f"Page {n} of 3")] for n, fact in enumerate(facts, 1)]
    write(path, *pages)
    assert paged(path) == [*enumerate(facts, 1), (1, "Acme manual")]


@pytest.mark.parametrize(
    ("head", "caption", "scale"),
    [
        ("Acme plc (amounts in millions)", "Results", 10**6),
        ("Acme plc (amounts in millions)", "Results (in thousands)", 10**3),
        ("Acme, trusted in millions of homes", "Results", 1),
    ],
)
def test_a_table_takes_the_scale_of_the_running_head_if_it_has_none(path, head, caption, scale):
    rows = [["Item", "Amount"], ["Revenue", "$410"], ["Costs", "$300"], ["Profit", "$110"]]
    story = [Paragraph(caption, STYLES["Normal"]), Table(rows, style=[("GRID", (0, 0), (-1, -1), 1, "black")])]

    def add_head(canvas, _):
        canvas.drawString(72, 815, head)

    SimpleDocTemplate(str(path)).build(
        [Paragraph(FIRST, STYLES["Normal"]), PageBreak(), *story], onFirstPage=add_head, onLaterPages=add_head
    )
    tables = [block.table for block in read(path).blocks() if block.table]
    assert tables[0].described.table["columns"][1].get("scale", 1) == scale


def test_a_sentence_belongs_to_the_page_where_it_starts(path):
    write(path, lines(["The pump must be drained before the"]), lines(["first frost. Then open the valve."]))
    assert paged(path) == [(1, "The pump must be drained before the first frost."), (2, "Then open the valve.")]


@pytest.mark.parametrize("repeat", [0, 1])
@pytest.mark.parametrize("style", [[("GRID", (0, 0), (-1, -1), 1, "black")], []], ids=["ruled", "unruled"])
def test_a_table_keeps_its_header_over_pages(path, style, repeat):
    rows = [[f"Part {number}", "Left side", f"{number}.50"] for number in range(60)]
    SimpleDocTemplate(str(path)).build([Table([["Name", "Place", "Price"], *rows], style=style, repeatRows=repeat)])
    blocks = blocks_of(path)
    assert [block.text for block in blocks] == [f"| {' | '.join(row)} |" for row in rows]
    assert {(block.page, block.header) for block in blocks} == {(page, "| Name | Place | Price |") for page in (1, 2)}


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_sideways_text(path, angle):
    canvas = Canvas(str(path))
    canvas.translate(300, 400)
    canvas.rotate(angle)
    for x, y, line in lines(textwrap.wrap(FIRST, 36), 0, 0):
        canvas.drawString(x, y, line)
    canvas.save()
    assert paged(path) == [(1, FIRST)]


def test_without_ocr_a_scan_names_the_extra(path, monkeypatch):
    monkeypatch.setattr("selfrag.readers.scans.has_ocr", lambda: False)
    write(path, lines(["One."]), None, lines(["Three."]), [], None)
    assert paged(path) == [(1, "One."), (3, "Three.")]
    assert read(path).warnings == ["pages 2, 5 are scans with no text; install selfrag's `ocr` extra"]
    write(path, None, None)
    with pytest.raises(UnreadableFile, match="scan with no text layer; install selfrag's `ocr` extra"):
        read(path)


def test_only_a_password_to_open_stops_reading(path):
    write(path, lines(["Text."]), encrypt=StandardEncryption("", "owner"))
    assert paged(path) == [(1, "Text.")]
    write(path, lines(["Text."]), encrypt="secret")
    with pytest.raises(UnreadableFile, match="encrypted"):
        read(path)


def test_ocr_reads_a_scan(path, tmp_path):
    write(path, lines(["The pump must be drained before the frost."], top=780))
    picture = pypdfium2.PdfDocument(path)[0].render(2, crop=(0, 700, 200, 0)).to_pil()
    picture.save(tmp_path / "scan.pdf")
    assert paged(tmp_path / "scan.pdf") == [(1, "The pump must be drained before the frost.")]


RATES = [["City", "Hotel", "Meals"], ["Oslo", "140", "55"], ["Lima", "90", "30"], ["Pune", "70", "25"]]
LOOKS = {
    "striped": [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["lightgrey", "white"])],
    "open-sided": [("INNERGRID", (0, 0), (-1, -1), 1, "black"), ("LINEABOVE", (0, 0), (-1, 0), 1, "black")],
    "framed": [("BOX", (0, 0), (-1, -1), 1, "black"), ("LINEBELOW", (0, 0), (-1, 0), 1, "black")],
}


@pytest.mark.parametrize("look", LOOKS)
def test_tables_of_any_look_come_out_as_rows(path, look):
    SimpleDocTemplate(str(path)).build([Table(RATES, colWidths=90, style=LOOKS[look])])
    assert [(block.header, block.text) for block in blocks_of(path)] == [
        ("| City | Hotel | Meals |", f"| {' | '.join(row)} |") for row in RATES[1:]
    ]


def test_a_statement_has_its_years_unit_groups_and_signs(path):
    page = [(72, 730, "(in thousands)"), (330, 700, "Year ended June 30,"), (315, 686, "2024"), (415, 686, "2023")]
    page += [(72, 672, "Revenue:"), (84, 658, "Pumps"), (290, 658, "$"), (310, 658, "1,200"), (390, 658, "$")]
    page += [(410, 658, "1,100"), (84, 644, "Valves"), (313, 644, "(300)"), (420, 644, "250")]
    write(path, page)
    assert [(block.lead, block.header, block.text) for block in blocks_of(path)[1:]] == [
        ("(in thousands)", "|  | Year ended June 30, 2024 | Year ended June 30, 2023 |", text)
        for text in ("| Revenue > Pumps | $1,200 | $1,100 |", "| Revenue > Valves | (300) | 250 |")
    ]


def test_a_power_a_struck_price_and_a_drawn_bullet(path):
    story = [Paragraph(text, STYLES["BodyText"]) for text in ("It lasts 10<super>6</super> turns.", "Bring these:")]
    SimpleDocTemplate(str(path)).build(story)
    assert paged(path)[0] == (1, "It lasts 10^6 turns.")
    canvas = Canvas(str(path))
    for x, y, text in [(72, 700, "Never bring these:"), (90, 684, "Knives"), (90, 668, "Fuel"), (72, 600, "Fee: 40")]:
        canvas.drawString(x, y, text)
    for y in (688, 672):
        canvas.circle(80, y, 1.5, stroke=0, fill=1)
    canvas.line(71, 604, 115, 604)
    canvas.save()
    assert [(block.lead, block.text) for block in blocks_of(path)[1:]] == [
        ("Never bring these:", "- Knives"),
        ("Never bring these:", "- Fuel"),
    ]
