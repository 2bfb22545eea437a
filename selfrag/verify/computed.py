"""The figures of a query's result. Each column's unit is read off the query."""

import re
from collections.abc import Iterator
from dataclasses import replace

from selfrag.records import Passage
from selfrag.text.dates import MONTHS
from selfrag.units import Unit
from selfrag.units.measures import measure_in
from selfrag.verify.dimensions import NOT_MONEY, PERCENT, measure_named
from selfrag.verify.quantities import Quantity, quantities

# "Amount > 5000", "BETWEEN '2025-01-01' AND '2025-03-31'", "LIMIT 3"; not the 1 of "GROUP BY 1"
_CONDITION = re.compile(r"(?i)(?:[<>=]|\b(?:between|and|like|limit))\s*'?(\d[\d.-]*)")
_COUNTING = re.compile(r"(?i)\bcount\s*\([^()]*\)|\bwhen\b.*?\bthen\b")  # a column named there lends no unit
_RESCALING = re.compile(r"/\s*(1(?:000)+)(?:\.0*)?\b")  # "/ 1000.0"
_TIMES_100 = re.compile(r"\*\s*100\b|\b100(?:\.0*)?\s*\*")


def is_computed(passage: Passage) -> bool:
    return "query" in passage


def given_by_result(row: Unit) -> list[Quantity]:
    """The row's cells, which a sentence may round."""
    query = row.passage["query"]
    known: list[Quantity] = []
    for name, cell in zip(row.names, row.cells, strict=False):
        known += quantities(name.replace("_", " "))
        if not re.fullmatch(r"-?[\d,.]+", cell):
            known += quantities(_in_words(cell))
            continue
        for figure in quantities(cell):
            figure = replace(figure, values=figure.values[:1], is_derived=not figure.is_year)
            known += _readings(figure, _expression_of(name, query["sql"]), query["measures"])
    return known


def limits_of(passage: Passage) -> list[Quantity]:
    """The figures that the query compares with, as they are written and in each column's scale."""
    scales = {1} | {measure_in(measure).scale for measure in passage["query"]["measures"].values()}
    limits: list[Quantity] = []
    for limit in quantities(" | ".join(_CONDITION.findall(passage["query"]["sql"]))):
        limits += [limit.scaled(scale) for scale in scales]
    return limits


def rows_of_result(passage: Passage, *, is_a_whole: bool) -> set[int]:
    """How many rows the result has, unless it is one row of totals; as a whole, also how many the query ran over."""
    counts = {passage["query"]["rows_found"]} - {1}
    if is_a_whole:
        counts.update(passage["query"]["rows_used"])
    return counts


def _in_words(cell: str) -> str:
    """A group of "2025-03" is "March 2025"."""
    month = re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])", cell)
    return f"{MONTHS[int(month[2]) - 1].title()} {month[1]}" if month else cell


def _readings(figure: Quantity, expression: str, measures: dict[str, str]) -> Iterator[Quantity]:
    """Where Amount is in £ thousands, so is sum(Amount); count(Amount) is a count, and a ratio of two has no unit."""
    above, _, below = _COUNTING.sub("", expression).partition("/")
    measure, divisor = _measure_in(above, measures), _measure_in(below, measures)
    if below and measure == divisor:
        yield replace(figure, measure=NOT_MONEY) if measure else figure
        if not _TIMES_100.search(expression):
            yield replace(figure, measure=PERCENT, values=(figure.values[0] * 100,))
    elif measure:
        unit, scale = measure_in(measure)
        if rescaling := _RESCALING.search(expression):
            scale *= int(rescaling[1])
        yield replace(figure, measure=measure_named("$" if unit.endswith("$") else unit)).scaled(scale)
        if scale > 1:  # as the result shows it
            yield replace(figure, measure=NOT_MONEY)
    else:
        yield replace(figure, measure=NOT_MONEY) if re.match(r"(?i)count\b", expression) else figure


def _measure_in(expression: str, measures: dict[str, str]) -> str:
    """That of the first column with one that the expression names."""
    for column, measure in measures.items():
        if re.search(rf"(?i)(?<!\w){re.escape(column)}(?!\w)", expression):
            return measure
    return ""


def _expression_of(name: str, query: str) -> str:
    """What a column of the result computes: "sum(Amount)", for "total" in "SELECT sum(Amount) AS total"."""
    expression = name
    for alias in reversed(list(re.finditer(r"""(?i)\bAS\s+(?:"([^"]+)"|'([^']+)'|\[([^\]]+)\]|(\w+))""", query))):
        named = re.escape(next(filter(None, alias.groups())))
        defined = _last_expression(query[: alias.start()])
        expression = re.sub(rf"(?i)(?<!\w){named}(?![\w(])", defined.replace("\\", ""), expression, count=2)
    return expression


def _last_expression(query: str) -> str:
    """Back to the comma or the SELECT before it: "round(x, 2)", of "SELECT a, round(x, 2)"."""
    depth = 0
    for token in reversed(list(re.finditer(r"(?i)[(),]|\bselect\b", query))):
        if token[0] == ")":
            depth += 1
        elif depth == 0:
            return query[token.end() :].strip()
        elif token[0] == "(":
            depth -= 1
    return query.strip()
