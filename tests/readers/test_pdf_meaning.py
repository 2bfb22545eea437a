"""What a PDF shows by place alone: forms, footnotes, cells that span rows, and headers."""

import pytest
from PIL import Image
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from tests.readers.shown import blocks_of, texts_of, warnings_of

BODY = getSampleStyleSheet()["BodyText"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.pdf"


@pytest.fixture
def canvas(path):
    return Canvas(str(path))


def test_a_value_is_read_with_its_label(path, canvas):
    form, size = canvas.acroForm, {"width": 110, "height": 18}
    canvas.drawString(72, 700, "Name")
    form.textfield(name="f1", value="Ann Lee", x=200, y=695, **size)
    canvas.drawString(72, 670, "Town: __________________ Code: __________")
    form.textfield(name="f2", value="Hull", x=108, y=665, **size)
    form.textfield(name="f3", value="HU1", x=270, y=665, **size)
    canvas.drawString(72, 630, "Colour")
    form.choice(name="f4", value="b", options=[("Red", "r"), ("Blue", "b")], x=72, y=608, **size)
    form.textfield(name="f5", tooltip="Reference", value="R-7", x=72, y=500, **size)
    canvas.drawString(72, 450, "Phone:")
    form.textfield(name="f6", x=200, y=445, **size)
    form.textfield(name="f7", value="secret", fieldFlags="password", x=72, y=400, **size)
    form.textfield(name="f8", value="internal", annotationFlags="hidden", x=72, y=350, **size)
    canvas.save()
    assert texts_of(path) == ["Name: Ann Lee", "Town: Hull; Code: HU1", "Colour: Blue", "Reference: R-7", "Phone:"]


@pytest.mark.parametrize("label_offset", [18, -28], ids=["after", "before"])
def test_a_tick_stands_before_its_label(path, canvas, label_offset):
    canvas.drawString(72, 700, "Do you drive?")
    for x, label in [(220, "Yes"), (300, "No")]:
        canvas.drawString(x + label_offset, 700, label)
        canvas.acroForm.radio(name="drives", value=label, selected=label == "No", x=x, y=697, size=12)
    canvas.drawString(72, 660, "Extras:")
    for y, label in [(640, "Locker"), (620, "Towel")]:
        canvas.drawString(120 + label_offset * 1.5, y, label)
        canvas.acroForm.checkbox(name=label, checked=label == "Towel", x=120, y=y - 3, size=12)
    canvas.save()
    assert texts_of(path) == ["Do you drive? [ ] Yes; [x] No", "Extras:", "- [ ] Locker", "- [x] Towel"]
    assert blocks_of(path)[-1].lead.endswith("Extras:")


def test_fields_in_a_ruled_table(path, canvas):
    canvas.grid([72, 200, 330], [720, 696, 672, 648])
    for y, cells in [(704, ["Item", "Count"]), (680, ["Chairs"]), (656, ["Desks"])]:
        for x, text in zip((76, 204), cells, strict=False):
            canvas.drawString(x, y, text)
    for y, value in [(674, "12"), (650, "3")]:
        canvas.acroForm.textfield(name=value, value=value, x=203, y=y, width=120, height=20)
    canvas.save()
    assert texts_of(path) == ["| Chairs | 12 |", "| Desks | 3 |"]


def test_comments_and_pictures(path, canvas):
    canvas.drawString(72, 700, "The fee is 50.")
    canvas.textAnnotation("Too high.", Rect=(200, 700, 220, 720))
    canvas.drawInlineImage(Image.new("L", (4, 4)), 72, 400, 200, 200)
    canvas.drawInlineImage(Image.new("L", (4, 4)), 72, 300, 20, 20)
    canvas.save()
    assert (texts_of(path), warnings_of(path)) == (["The fee is 50.", "Comment: Too high."], ["not read: 1 picture"])


def draw(canvas, markup, y, size=10):
    paragraph = Paragraph(markup, BODY.clone("sized", fontSize=size, leading=1.2 * size))
    paragraph.wrapOn(canvas, 300, 100)
    paragraph.drawOn(canvas, 72, y)


@pytest.mark.parametrize("size", [8, 10])
@pytest.mark.parametrize(
    ("mark", "start"), [("<super>2</super>",) * 2, ("<super>2</super>", "2 "), ("*", "* "), ("†", "†")]
)
def test_a_footnote_is_read_in_the_sentence_that_cites_it(path, canvas, mark, start, size):
    note = "Includes a gain from the sale of the old yard, which will not come again in any later year"
    draw(
        canvas,
        f"Profit was 3 million.{mark} Sales rose in every one of the shops that we run, as they have each year.",
        700,
    )
    draw(canvas, "The yard had 40 m<super>2</super> of sheds." if "2" in mark else "The yard had sheds.", 650)
    draw(canvas, f"{start}{note}.", 60, size)
    canvas.save()
    first, second = texts_of(path)
    assert first.startswith(f"Profit was 3 million [{note}]. Sales rose")
    assert second in ("The yard had 40 m^2 of sheds.", "The yard had sheds.")


@pytest.mark.parametrize("style", [[("GRID", (0, 0), (-1, -1), 1, "black")], []], ids=["ruled", "unruled"])
def test_a_figure_in_a_table_keeps_its_note_and_stays_a_figure(path, style):
    rows = [["Unit", "Staff", "Sites"], ["North", Paragraph("412<super>1</super>", BODY), "3"], ["South", "90", "2"]]
    note = Paragraph("1 Half are seasonal.", BODY.clone("small", fontSize=7, spaceBefore=30))
    SimpleDocTemplate(str(path)).build([Table(rows, colWidths=90, style=style), note])
    assert texts_of(path) == ["| North [412: Half are seasonal] | 412 | 3 |", "| South | 90 | 2 |"]


@pytest.mark.parametrize(
    "values", [["Mon", "Tue", "Wed", "Thu", "Fri"], ["12", "15", "9", "20", "31"]], ids=["words", "figures"]
)
@pytest.mark.parametrize(
    ("rules", "place"),
    [("groups", "TOP"), ("groups", "MIDDLE"), ("partial", "BOTTOM"), ("outer", "MIDDLE"), ("grid", "MIDDLE")],
)
def test_a_cell_that_spans_rows_reaches_each(path, rules, place, values):
    depots, towns = ["Hull"] * 2 + ["York"] * 3, ["Alby", "Brig", "Cole", "Dent", "Eske"]
    rows = [["Depot", "Town", "Round"], *map(list, zip(depots, towns, values, strict=True))]
    style = [("SPAN", (0, 1), (0, 2)), ("SPAN", (0, 3), (0, 5)), ("VALIGN", (0, 0), (-1, -1), place)]
    style += [("LINEABOVE", (0, row), (-1, row), 1, "black") for row in ((0, 1) if rules == "outer" else (0, 1, 3))]
    style.append(("LINEBELOW", (0, 5), (-1, 5), 1, "black"))
    if rules in ("partial", "grid"):
        style.append(("LINEBELOW" if rules == "partial" else "GRID", (0, 0), (-1, -1), 1, "black"))
    SimpleDocTemplate(str(path)).build([Table(rows, colWidths=90, style=style)])
    assert texts_of(path) == [f"| {' | '.join(row)} |" for row in rows[1:]]


@pytest.mark.parametrize(("sizes", "is_ruled"), [((3, 3), True), ((3, 2), False)])
def test_a_value_in_the_middle_of_its_rows_reaches_each(path, sizes, is_ruled):
    leads = ["Ames"] * sizes[0] + ["Bell"] * sizes[1]
    rows = [
        ["Clinic", "Day", "Lead"],
        *([f"Room {name}", "Monday", lead] for name, lead in zip("ABCDEF", leads, strict=False)),
    ]
    style = [("SPAN", (2, 1), (2, 3)), ("SPAN", (2, 4), (2, -1)), ("VALIGN", (0, 0), (-1, -1), "MIDDLE")]
    if is_ruled:
        style += [("LINEBELOW", (0, row), (-1, row), 1, "black") for row in (0, 3, -1)]
        style.append(("LINEABOVE", (0, 0), (-1, 0), 1, "black"))
    SimpleDocTemplate(str(path)).build([Table(rows, colWidths=90, style=style)])
    assert texts_of(path) == [f"| {' | '.join(row)} |" for row in rows[1:]]


def test_a_cell_that_is_only_empty_stays_so(path):
    rows = [["Town", "Round", "Note"], ["Alby", "Mon", "Late"], ["Brig", "Tue", ""], ["Cole", "Wed", ""]]
    style = [("LINEABOVE", (0, 0), (-1, 1), 1, "black"), ("LINEBELOW", (0, 3), (-1, 3), 1, "black")]
    SimpleDocTemplate(str(path)).build([Table(rows, colWidths=90, style=style)])
    assert texts_of(path)[1:] == ["| Brig | Tue |  |", "| Cole | Wed |  |"]


def test_a_heading_that_ends_a_page_is_centred_on_that_page(path, canvas):
    line = "The pump must be drained before the first frost of the year."
    canvas.drawString(72, 700, line)
    canvas.setFont("Helvetica-Bold", 9)
    canvas.drawCentredString(72 + canvas.stringWidth(line, "Helvetica", 12) / 2, 600, "Spring")
    canvas.showPage()
    canvas.drawString(72, 700, "Open the valve.")
    canvas.save()
    assert blocks_of(path)[-1].section == ("Spring",)
