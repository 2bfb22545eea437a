import pytest

from selfrag.units import passage_from, units_of
from selfrag.units.tables import describe_table


def column_of(*cells, name="Amount", beside=None):
    body = [[f"item {n}", cell, beside or ""] for n, cell in enumerate(cells)]
    table, rows, warnings, _ = describe_table(1, [["Item"], [name], ["Other"]], body)
    return table["columns"][1], [row.values[1] if row.values else None for row in rows], warnings


def rows_of(markdown):
    return [unit for unit in units_of(passage_from(markdown)) if unit.kind == "row"]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["1.234,5", "1.234", "7"], [1234.5, 1234, 7], None),
        (["1 234,5", "12"], [1234.5, 12], None),
        (["1,234.5", "1.234"], [1234.5, 1.234], None),
        (["1,234", "12,000"], [1234, 12000], None),
        (["1'234.50", "1,23,456"], [1234.5, 123456], None),
        (["0.125", "1.250"], [0.125, 1.25], None),
        (["(1,234)", "−5", "7-", "+3", "1.5E+03"], [-1234, -5, -7, 3, 1500], None),
        (["$ 1,200", "300", "$(40)", "-$5", "—", "n/a"], [1200, 300, -40, -5, None, None], "$"),
        (["12,50 €", "EUR 3", "4,- €"], [12.5, 3, 4], "€"),
        (["£1.2m", "£900k", "£3 billion"], [1_200_000, 900_000, 3_000_000_000], "£"),
        (["12 kg", "0.5kg", "0"], [12, 0.5, 0], "kg"),
        (["5m", "12 m"], [5, 12], "m"),
        (["1 day", "5 days"], [1, 5], "days"),
        (["12%", "(3)%", "0.5 %"], [12, -3, 0.5], "%"),
        (["12*", "13 (1)", "14", "pending"], [12, 13, 14, None], None),
    ],
)
def test_numbers_are_read_as_people_type_them(cells, values, unit):
    column, found, warnings = column_of(*cells)
    assert (column["type"], column.get("unit"), found, warnings) == ("number", unit, values, [])


@pytest.mark.parametrize(
    "cells",
    [
        ["31/01/2024", "01/02/2024"],
        ["1/31/24", "2/1/24"],
        ["31.01.2024", "1.2.2024"],
        ["31 Jan 2024", "1st February 2024"],
        ["Jan 31, 2024", "01-Feb-24"],
        ["2024-01-31", "2024/02/01"],
    ],
)
def test_dates_are_read_as_people_type_them(cells):
    column, found, warnings = column_of(*cells)
    assert (column["type"], found, warnings) == ("date", ["2024-01-31", "2024-02-01"], [])


@pytest.mark.parametrize(
    "cells", [["01234", "10115"], ["1.2.10", "1.3.0"], ["12 kg", "500 g"], ["1st", "2nd"], ["12", "none yet", "ask"]]
)
def test_codes_and_mixed_columns_are_text_with_no_warning(cells):
    column, found, warnings = column_of(*cells)
    assert (column["type"], set(found), warnings) == ("text", {None}, [])


@pytest.mark.parametrize(
    "cells", [["1.234", "12.500"], ["1,5", "2.5"], ["01/02/2024", "03/04/2024"], ["31/01/2024", "01/31/2024"]]
)
def test_a_column_that_reads_two_ways_stays_text_with_a_warning(cells):
    column, found, (warning,) = column_of(*cells)
    assert (column["type"], set(found)) == ("text", {None})
    assert warning.startswith("column 'Amount' is kept as text")


def test_the_other_columns_settle_a_doubt():
    assert column_of("1.234", beside="2,5")[1:] == ([1234], [])
    assert column_of("1,234", beside="2,5")[1:] == ([1.234], [])
    assert column_of("1.234", beside="2.5")[1:] == ([1.234], [])
    assert column_of("01/02/2024", beside="31/12/2024")[1:] == (["2024-02-01"], [])


@pytest.mark.parametrize(
    ("top", "unit", "scale"),
    [
        ("| | Sales (£m) |\n|-|-|", "£", 10**6),
        ("| (In thousands) | 2024 |\n|-|-|", None, 1000),
        ("| | 2024 |\n|-|-|\n| | $'000 |", "$", 1000),
        ("| | Year |\n|-|-|\n| (Dollars in millions, except per share) | 2024 |", "$", 10**6),
        ("Sales were as follows (in thousands of euros):\n\n| | 2024 |\n|-|-|", "€", 1000),
        ("Sales rose by $5 million to 3,000.\n\n| | 2024 |\n|-|-|", None, None),
        ("(In millions)\n\n| | Margin % |\n|-|-|", "%", None),
        ("(In millions)\n\n| | Price per share |\n|-|-|", None, None),
        ("| Part | Weight |\n|-|-|\n| Unit | kg |", "kg", None),
    ],
)
def test_unit_and_scale_come_from_the_nearest_label(top, unit, scale):
    *heads, north, _ = rows_of(f"{top}\n| North | 12 |\n| South | 30 |")
    assert (north.columns[1].get("unit"), north.columns[1].get("scale"), north.values[1]) == (unit, scale, 12)
    assert all(row.role == "header" for row in heads)


def test_totals_are_told_from_data_that_only_looks_like_them():
    rows = rows_of(
        "| Film | Sold |\n|-|-|\n| Old | |\n| Heat | 5 |\n| Total Recall | 7 |\n| Old Total | 12 |\n"
        "| Up | 1 |\n| Total | 13 |"
    )
    assert [row.role for row in rows] == ["group", "data", "data", "total", "data", "total"]
    dated = rows_of("| Day | Sold |\n|-|-|\n| 31 Jan 2024 | 5 |\n| Total | 5 |")
    assert [row.values for row in dated] == [["2024-01-31", 5], [None, 5]]
