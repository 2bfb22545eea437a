import datetime as dt
import zipfile

import docx
import openpyxl
import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from selfrag.readers import read
from tests.readers.shown import as_shown, blocks_of


def fill(table, rows):
    for top, row in enumerate(rows):
        for column, text in enumerate(row):
            table.cell(top, column).text = text


def test_docx(tmp_path):
    document = docx.Document()
    document.add_heading("Handbook", 0)
    document.add_heading("Leave", 1)
    document.add_paragraph("Ask first.", "List Bullet")
    table = document.add_table(4, 2)
    fill(table, [["Team", "Days"], ["Red", "25"], ["", "30"], ["", "35"]])
    table.cell(1, 0).merge(table.cell(2, 0))
    late = table.rows[3]._tr
    late.remove(late.tc_lst[0])
    late.get_or_add_trPr().append(late.makeelement(docx.oxml.ns.qn("w:gridBefore"), {docx.oxml.ns.qn("w:val"): "1"}))
    document.save(tmp_path / "a.docx")
    blocks = blocks_of(tmp_path / "a.docx")
    assert {block.section for block in blocks} == {("Handbook", "Leave")}
    assert [block.text for block in blocks] == ["- Ask first.", "| Red | 25 |", "| Red | 30 |", "|  | 35 |"]
    assert {block.header for block in blocks[1:]} == {"| Team | Days |"}


def test_docx_footnotes_stand_where_they_are_cited(tmp_path):
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    body = '<w:body><w:p><w:r><w:t>25 days</w:t><w:footnoteReference w:id="2"/></w:r></w:p></w:body>'
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>30 in Spain</w:t></w:r></w:p></w:footnote>'
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", f"<w:document {space}>{body}</w:document>")
        archive.writestr("word/footnotes.xml", f"<w:footnotes {space}>{note}</w:footnotes>")
    assert [block.text for block in blocks_of(tmp_path / "a.docx")] == ["25 days [30 in Spain]"]


def test_pptx(tmp_path):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = "Only a title"
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Plans"
    fill(slide.shapes.add_table(2, 2, 0, 500, 900, 900).table, [["Plan", "Price"], ["Pro", "12"]])
    slide.shapes.add_group_shape().shapes.add_textbox(0, 100, 9, 9).text = "In a group"
    data = CategoryChartData()
    data.categories = ["May"]
    data.add_series("Sales", [7.5])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 2000, 9, 9, data)
    slide.notes_slide.notes_text_frame.text = "Mention the discount."
    deck.save(tmp_path / "a.pptx")
    assert [(b.page, b.section, b.header, b.text) for b in blocks_of(tmp_path / "a.pptx")] == [
        (1, (), "", "Only a title"),
        (2, ("Plans",), "", "In a group"),
        (2, ("Plans",), "| Plan | Price |", "| Pro | 12 |"),
        (2, ("Plans",), "|  | Sales |", "| May | 7.5 |"),
        (2, ("Plans",), "", "Mention the discount."),
    ]


def test_xlsx(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Staff"
    for row in [["Report"], [], ["Team", "Name", "Days"], ["Red", "Ann", 25], [None, "Bob", "=C4"]]:
        sheet.append(row)
    sheet.merge_cells("A4:A5")
    book.create_sheet("Empty")
    book.create_sheet("Old").sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    outline = read(tmp_path / "a.xlsx")
    assert [(block.section, block.header, block.text) for block in map(as_shown, outline.blocks())] == [
        (("Staff",), "", "Report"),
        (("Staff",), "| Team | Name | Days |", "| Red | Ann | 25 |"),
        (("Staff",), "| Team | Name | Days |", "| Red | Bob |  |"),
    ]
    assert [warning.partition(";")[0] for warning in outline.warnings] == [
        "sheet 'Staff' has formulas with no saved result",
        "sheet 'Old' is hidden",
    ]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.125, "0.0%", "12.5%"),
        (0.125, "0%", "13%"),
        (0.1 + 0.2, "General", "0.3"),
        (-1234.5, '"$"#,##0.00', "-$1,234.50"),
        (1234.5, "#,##0.00\\ [$€-407];[Red]-0", "1,234.50 €"),
        (1234.5, '_("$"* #,##0.00_)', "$1,234.50"),
        (501, "00000", "00501"),
        (12345, "0.00E+00", "1.23E+04"),
        (1250000, "#,##0,", "1,250"),
        (2500000, '0.0,,"M"', "2.5M"),
        (True, "General", "TRUE"),
        (dt.date(2024, 3, 1), "dd/mm/yyyy", "2024-03-01"),
        (dt.datetime(2024, 3, 1, 9, 30), "m/d/yy h:mm", "2024-03-01 09:30"),
        (dt.time(9, 0), "h:mm", "09:00"),
        (dt.timedelta(hours=30), "[h]:mm:ss", "30:00:00"),
    ],
)
def test_xlsx_values_read_as_shown(tmp_path, value, number_format, shown):
    book = openpyxl.Workbook()
    book.active.append(["Value"])
    book.active.append([value])
    book.active["A2"].number_format = number_format
    book.save(tmp_path / "a.xlsx")
    assert blocks_of(tmp_path / "a.xlsx")[0].text == f"| {shown} |"


def test_docx_keeps_a_paragraph_whose_end_mark_alone_has_a_struck_style(tmp_path):
    document = docx.Document()
    document.styles.add_style("Gone", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.strike = True
    paragraph = document.add_paragraph("The fee is 55.")
    paragraph.add_run(" It was 40.", "Gone")
    mark = f'<w:rPr {docx.oxml.ns.nsdecls("w")}><w:rStyle w:val="Gone"/></w:rPr>'
    paragraph.paragraph_format.element.get_or_add_pPr().append(docx.oxml.parse_xml(mark))
    document.save(tmp_path / "a.docx")
    assert [block.text for block in blocks_of(tmp_path / "a.docx")] == ["The fee is 55."]
