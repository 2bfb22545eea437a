"""`sql`: code computes over whole tables. The result is one passage, which shows the query and what it ran over."""

import re
from collections.abc import Iterable

from selfrag.extracts import TablePlace, UsedTable
from selfrag.plan import SqlReading
from selfrag.reading.outcome import Outcome, first_that_fit, written_by_code
from selfrag.records import Query, Value, short_source
from selfrag.roles import Library
from selfrag.text.clean import between_bars, count, shorten, squeeze

MAX_RESULT_CHARACTERS = 12_000
_LONGEST_CELL = 1000
_DECIMALS = 6
_PAST_ANY_YEAR = 2200
_CURRENCY = re.compile(r"in (?:[A-Z]*[$£€]|[A-Z]{3})")  # "in £" or "in CHF", but not "in £ millions"


def compute(reading: SqlReading, library: Library, room: int | None) -> Outcome:
    place = TablePlace(reading["source"], reading["table"]) if "source" in reading and "table" in reading else None
    computed = library.compute(reading["query"], place)
    extent = " ".join(map(_extent, computed.tables))
    query = Query(
        sql=squeeze(reading["query"]),
        measures={},
        rows_used=[table.rows for table in computed.tables],
        rows_found=computed.total,
    )
    for table in computed.tables:
        query["measures"] |= table.measures
    has_money = any(map(_CURRENCY.fullmatch, query["measures"].values()))
    lines = (_row(values, has_money=has_money) for values in computed.rows)
    rows = first_that_fit(lines, min(room or MAX_RESULT_CHARACTERS, MAX_RESULT_CHARACTERS), len)
    gaps = list(computed.gaps)
    if len(rows) < computed.total:
        gaps.append(f"Only the first {len(rows)} of the result's {computed.total:,} rows were read.")
    paragraphs = [
        " ".join([extent, *gaps]),
        f"```sql\n{query['sql']}\n```",
        f"The result has {count(computed.total, 'row')}.",
        *(f"{column} is {measure}." for column, measure in query["measures"].items()),
    ]
    if rows:
        header = [between_bars(map(squeeze, computed.columns)), between_bars(["-"] * len(computed.columns))]
        paragraphs.append("\n".join(header + rows))
    passage = written_by_code("\n\n".join(paragraphs), computed.tables[0].first_passage, "Computed by a query")
    return Outcome([{**passage, "query": query}], " ".join([extent, *gaps]), gaps)


def _extent(table: UsedTable) -> str:
    totals = f", without its {count(table.totals, 'row')} of totals" if table.totals else ""
    return f"A query ran over all {count(table.rows, 'row')} of {short_source(table.first_passage)}{totals}."


def _row(values: Iterable[Value], *, has_money: bool) -> str:
    return between_bars(squeeze(_cell(value, may_be_money=has_money)) for value in values)


def _cell(value: Value, *, may_be_money: bool) -> str:
    """1234567.5 is "1,234,567.5", or as money "1,234,567.50". Four digits get no comma where they may be a year."""
    if value is None:
        return "(none)"
    if isinstance(value, str):
        return shorten(value, _LONGEST_CELL)
    separator = "," if abs(value) >= (_PAST_ANY_YEAR if may_be_money else 10_000) else ""
    if isinstance(value, int):
        return f"{value:{separator}d}"
    if 0 < abs(value) < 10**-3:
        return f"{value:.{_DECIMALS}g}"
    text = f"{value:{separator}.{_DECIMALS}f}".rstrip("0").removesuffix(".")
    has_one_decimal = text[-2:-1] == "."
    return f"{text}0" if may_be_money and has_one_decimal else text
