import csv
import io

import openpyxl
import pytest

from selfrag.grids.cells import empty_cell
from selfrag.grids.sheet import as_csv, as_xlsx, lines_of

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1+1", " =1+1", "a;=1+1", "a\n=1+1", 'a;"=1+1', "＝1+1"]


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_no_csv_cell_is_a_formula_however_excel_splits_the_line(delimiter):
    text = as_csv([["name", formula] for formula in FORMULAS]).decode("utf-8-sig")
    lines = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
    assert len(lines) == len(FORMULAS)
    for line in lines:
        assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in line)


def test_a_csv_says_that_it_is_utf_8_and_keeps_plain_text():
    assert as_csv([["£5, or 3 - 1", 'a "b"']]) == '\ufeff"£5, or 3 - 1","a ""b"""\r\n'.encode()


def test_xlsx_cells_stay_text():
    texts = [*FORMULAS, "007", "1-2", "#N/A"]
    sheet = openpyxl.load_workbook(io.BytesIO(as_xlsx([texts, ["a\x07\uffff", "x" * 40_000]]))).active
    assert [(cell.value, cell.data_type) for cell in sheet[1]] == [(text, "s") for text in texts]
    assert sheet["A2"].value == "a\\x07\ufffd" and sheet["B2"].value.endswith("x…")


def test_each_quote_has_its_page_and_namesakes_are_told_apart():
    citations = [
        {"source": "/x/terms.pdf", "page": 3, "section": "Terms > Exit", "quote": "90 days"},
        {"source": "/x/letter.md", "page": None, "section": None, "quote": "45 days"},
    ]
    answered = empty_cell("Notice?", "answered") | {"answer": "45 days.", "citations": citations}
    rows = [
        {"source": "/x/terms.pdf", "title": "X", "amendments": ["/x/letter.md"], "cells": [answered]},
        {"source": "/y/terms.pdf", "title": "Y", "amendments": [], "cells": [empty_cell("Notice?", "error", "Down.")]},
    ]
    places = "[1] /x/terms.pdf, page 3, Exit\n[2] letter.md"
    assert lines_of(rows) == [
        ["Document", "Title", "Amendments", "Notice?", "Quote: Notice?", "Page: Notice?", "Note: Notice?"],
        ["/x/terms.pdf", "X", "letter.md", "45 days.", "[1] 90 days\n[2] 45 days", places, ""],
        ["/y/terms.pdf", "Y", "", "error", "", "", "Down."],
    ]
