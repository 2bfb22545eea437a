import datetime as dt

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.worksheet.filters import AutoFilter
from openpyxl.worksheet.table import Table

from selfrag.readers.number_formats import shown
from tests.readers.packages import as_strict, rewritten
from tests.readers.shown import blocks_of, texts_of, warnings_of

SCALED = '[>=1000000]0.0,,"M";[>=1000]0,"K";0'
ACCOUNTING = '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (2_400_000, SCALED, "2.4M"),
        (45_000, SCALED, "45K"),
        (800, SCALED, "800"),
        (-800, SCALED, "-800"),
        (-2_000_000, '[<=-1000000]0.0,,"M";0', "-2.0M"),
        (999, '[<1000]0" g";0.0," kg"', "999 g"),
        (1500, '[<1000]0" g";0.0," kg"', "1.5 kg"),
        (45_000, '0.0,,"M"', "0.045M"),
        (27.5, 'General" kg"', "27.5 kg"),
        (-3, "General\\ \\°\\C", "-3 °C"),
        (12, '0 "a; b"', "12 a; b"),
        (5, '0"%"', "5%"),
        (1200, '#,##0" m/s"', "1,200 m/s"),
        (-1200, ACCOUNTING, "$(1,200)"),
        (0, ACCOUNTING, "$0"),
        (0, '£0;-£0;"Free"', "Free"),
        (1, '"Yes";;"No"', "Yes"),
        (-40, '0" DR";0" CR"', "40 CR"),
        (-40, "0;[Red]0", "-40"),
        (-40, "0;;0", "-40"),
        (0.5, ".00", "0.50"),
        (1.5, "# ?/?", "1 1/2"),
        (0.5, "# ?/8", "4/8"),
        (0.000123, "0.0E+00", "1.2E-04"),
        (12345, "##0.0E+0", "12.3E+3"),
        (5551234, "[<=9999999]###-####;(###) ###-####", "555-1234"),
        (2025550100, "[<=9999999]###-####;(###) ###-####", "(202) 555-0100"),
        (1234, "00\\-000", "01-234"),
        (1e-7, "General", "0.0000001"),
        (7, "@", "7"),
        ("A7", '"Bay "@', "Bay A7"),
        ("text", ACCOUNTING, "text"),
        (dt.datetime(2024, 3, 1), "mmm-yy", "2024-03"),
    ],
)
def test_number_formats(value, number_format, text):
    assert shown(value, number_format) == text


@pytest.fixture
def sheet():
    sheet = openpyxl.Workbook().active
    for row in [["Tool", "Old", "Rate"], ["Saw", 1, 10], ["Axe", 2, 20], ["Hoe", 3, 30]]:
        sheet.append(row)
    return sheet


@pytest.fixture
def saved(sheet, tmp_path):
    def save():
        sheet.parent.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


def test_hidden_rows_columns_and_cells_are_left_out_and_counted(sheet, saved):
    sheet.row_dimensions[2].hidden = sheet.row_dimensions[9].hidden = sheet.column_dimensions["B"].hidden = True
    sheet["C4"].number_format = ";;;"
    sheet.auto_filter.ref = "A1:C4"  # with no condition
    assert texts_of(saved()) == ["| Axe | 20 |", "| Hoe |  |"]
    assert warnings_of(saved()) == ["not read: 1 hidden cell, 1 hidden row, 1 hidden column"]


@pytest.mark.parametrize("is_table", [False, True])
def test_rows_that_a_filter_hides_are_data(sheet, saved, is_table):
    condition = AutoFilter("A1:C4")
    condition.add_filter_column(0, ["Axe", "Hoe"])
    if is_table:
        sheet.add_table(Table(displayName="Tools", ref="A1:C4", autoFilter=condition))
    else:
        sheet.auto_filter = condition
    sheet.row_dimensions[2].hidden = True
    assert (texts_of(saved())[0], warnings_of(saved())) == ("| Saw | 1 | 10 |", [])


@pytest.mark.parametrize(
    ("result", "asks_to_calculate", "cell"), [("", False, ""), ("0", True, ""), ("0", False, "0"), ("60", True, "60")]
)
def test_a_formula_that_was_never_worked_out_is_empty(sheet, saved, result, asks_to_calculate, cell):
    sheet.append(["Total", 6, "=SUM(C2:C4)"])
    sheet.parent.calculation.fullCalcOnLoad = asks_to_calculate
    path = rewritten(saved(), lambda _, xml: xml.replace(b"<v></v>", f"<v>{result}</v>".encode()))
    assert texts_of(path)[-1] == f"| Total | 6 | {cell} |"
    assert bool(warnings_of(path)) == (not cell)


def test_escapes_strikes_powers_and_symbols_within_a_cell(sheet, saved):
    sheet["B2"] = "Keep dry_x000D_\nLocked"
    sheet["B3"] = CellRichText(
        TextBlock(InlineFont(strike=True), "was 9"), "now 10", TextBlock(InlineFont(vertAlign="superscript"), "3")
    )
    sheet["B4"] = CellRichText("5", TextBlock(InlineFont(rFont="Symbol"), "m"), "g")
    assert texts_of(saved()) == ["| Saw | Keep dry Locked | 10 |", "| Axe | now 10^3 | 20 |", "| Hoe | 5µg | 30 |"]


def test_comments_and_the_printed_footer(sheet, saved):
    sheet["C3"].comment = Comment("Ann:\nWithout VAT.", "Ann")
    sheet.oddFooter.left.text, sheet.oddFooter.right.text = "Smith && Sons", "Page &P of &N"
    assert texts_of(saved())[3:] == ["Comment on C3 “Axe” by Ann: Without VAT.", "Smith & Sons"]


def test_strict_open_xml(saved):
    usual = blocks_of(saved())
    assert blocks_of(as_strict(saved())) == usual


@pytest.mark.parametrize("others", [[20, 30], ["=1+1", "=2+2"]], ids=["one", "all"])
def test_a_row_whose_value_is_missing_names_no_group(sheet, saved, others):
    sheet.delete_cols(2)
    sheet["B2"], sheet["B3"], sheet["B4"] = "=1+1", *others
    assert [text.split(" | ")[0] for text in texts_of(saved())] == ["| Saw", "| Axe", "| Hoe"]
