"""A table's columns and values are the same in whichever format, and however, it was typed."""

import json

import openpyxl
import pytest
from langchain_core.documents import Document

from selfrag.readers import read
from selfrag.readers.loaders import outline_of

VALUES = [[None, 1234.5, "2024-01-31"], [None, -20, "2024-02-01"]]


@pytest.fixture
def table(tmp_path):
    def described(name, content):
        if hasattr(content, "save"):
            content.save(tmp_path / name)
        else:
            (tmp_path / name).write_text(content, encoding="utf-8")
        outline = read(tmp_path / name)
        last = [block for block in outline.blocks() if block.table][-1].table.described
        return last.table["columns"], [row.values for row in last.rows if row.role == "data"], outline.warnings

    return described


RECORDS = [
    {"item": "saw", "cost": 1234.5, "paid": {"on": "2024-01-31"}},
    {"item": "axe", "cost": -20, "paid": {"on": "2024-02-01"}},
]
FILES = {
    "english.csv": 'Item,Cost,Paid\nsaw,"1,234.50",31 Jan 2024\naxe,(20),1 Feb 2024\nTotal,"1,214.50",\n',
    "german.csv": "Kosten 2024\n\nItem;Cost;Paid\n;EUR;\nsaw;1.234,5;31.01.2024\naxe;-20;01.02.2024\nSumme;1.214,5;\n",
    "french.md": "| Item | Cost | Paid |\n|-|-|-|\n| saw | 1\u202f234,5 € | 31/01/2024 |\n| axe | −20 € | 01/02/2024 |",
    "list.json": json.dumps({"tools": RECORDS}),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)),
}


@pytest.mark.parametrize("name", FILES)
def test_values_are_the_same_however_they_are_typed(table, name):
    columns, values, warnings = table(name, FILES[name])
    assert ([column["type"] for column in columns], values, warnings) == (["text", "number", "date"], VALUES, [])


def test_a_doubt_is_reported_unless_the_format_or_another_table_settles_it(table):
    for doubtful in ("Item,Mass\nsaw,1.234\n", "Item;Mass\nsaw;1,234\n"):
        columns, _, (warning,) = table("a.csv", doubtful)
        assert columns[1]["type"] == "text" and "'Mass' is kept as text" in warning

    book = openpyxl.Workbook()
    for row in (["Item", "Mass"], ["saw", 1.234]):
        book.active.append(row)
    assert table("a.xlsx", book)[1:] == ([[None, 1.234]], [])
    assert table("a.json", '[{"mass": 1.234}, {"mass": 2.345}]')[1:] == ([[1.234], [2.345]], [])
    two_tables = "| Item | Cost |\n|-|-|\n| saw | 2,5 |\n\nAlso:\n\n| Item | Mass |\n|-|-|\n| saw | 1.234 |"
    assert table("a.md", two_tables)[1:] == ([[None, 1234]], [])


def test_a_header_of_two_rows_gives_each_column_its_path_and_scale(table):
    page = """<table><caption>Sales</caption><thead><tr><th>(In thousands)</th><th colspan=2>2024</th></tr>
    <tr><th></th><th>Plan ($)</th><th>Met %</th></tr></thead><tr><td>Oslo</td><td>12</td><td>90</td></tr></table>"""
    assert table("a.html", page)[0][1:] == [
        {"name": "2024 Plan ($)", "path": ["2024", "Plan ($)"], "type": "number", "unit": "$", "scale": 1000},
        {"name": "2024 Met %", "path": ["2024", "Met %"], "type": "number", "unit": "%"},
    ]
    columns, _, _ = table("a.csv", "Shop,Q1,,Q2,\n,plan,met,plan,met\nOslo,1,2,3,4\nRiga,5,6,7,8\n")
    assert columns[4]["path"] == ["Q2", "met"]


def test_a_lead_in_is_never_taken_from_a_document_with_other_metadata():
    first = Document("The merger with Initech needs:", metadata={"customer": "acme"})
    second = Document("- milk\n- eggs", metadata={"customer": "globex"})
    assert [block.lead for block in outline_of([first, second]).blocks()] == [(), (), ()]
    second.metadata = first.metadata
    assert outline_of([first, second]).blocks()[-1].lead[0].text == first.page_content
