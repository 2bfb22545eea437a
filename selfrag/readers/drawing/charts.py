"""A chart, as a table of the values that it was last drawn from: a row for each category, a column for each series."""

import re
from collections import defaultdict
from typing import NamedTuple

from selfrag.readers.drawing.text import paragraphs_in
from selfrag.readers.number_formats import shown
from selfrag.readers.office import Element, find, name_of
from selfrag.readers.outline import Outline
from selfrag.units.columns import DECIMAL_POINTS

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:[Ee][-+]?\d{1,2})?")
_LAST_DAY = 2_958_465  # of Excel's calendar

Points = dict[int, str]  # by their position; a gap in the data has none


class _Series(NamedTuple):
    name: str
    categories: Points
    values: Points


def add_chart(space: Element, outline: Outline) -> None:
    """`space` is the root of a chart's part. Series with the same categories share a table."""
    tables: dict[tuple[tuple[int, str], ...], list[_Series]] = defaultdict(list)
    for series in [*_classic_series(space), *_newer_series(space)]:
        if series.values:
            tables[tuple(series.categories.items())].append(series)
    outline.prose(_title(space, "chart/title"))
    if not tables:
        outline.leave_out("chart with no saved data")
    across, up = _axis_titles(space)
    outline.habits = DECIMAL_POINTS
    for columns in tables.values():
        header = [across, *(_with_axis(series.name, up) for series in columns)]
        rows = []
        for at in sorted(set().union(*(series.values for series in columns))):
            rows.append([columns[0].categories.get(at, str(at + 1)), *(each.values.get(at, "") for each in columns)])
        outline.table(header, rows)


def _with_axis(name: str, axis_title: str) -> str:
    """The axis often has the unit: "Sales (£m)"."""
    if name and axis_title and name != axis_title:
        return f"{name} ({axis_title})"
    return name or axis_title


def _title(owner: Element, path: str) -> str:
    """A title or a series' name, whether it was typed or comes from a cell."""
    title = find(owner, path)
    if title is None:
        return ""
    from_cells = [each.text or "" for each in title.iter("{*}v")]
    return " ".join(from_cells or [paragraph.text for paragraph in paragraphs_in(title)])


def _axis_titles(space: Element) -> tuple[str, str]:
    """Of the categories and of the values. With a second axis of values, neither title holds for every series."""
    axes = [*space.iter("{*}catAx", "{*}dateAx"), *space.iter("{*}valAx")]
    titles = [_title(axis, "title") for axis in axes]
    if len(titles) == 2:
        return titles[0], titles[1]
    return next(iter(titles), ""), ""


def _classic_series(space: Element) -> list[_Series]:
    found = []
    for series in space.iter("{*}ser"):
        if list(series.iterancestors("{*}extLst")):  # the chart's filter hides it
            continue
        name = _title(series, "tx")
        categories: Points = {}
        for source in series.iterchildren("{*}cat", "{*}xVal"):
            categories = _categories(source)
        for source in series.iterchildren("{*}val", "{*}yVal", "{*}bubbleSize"):
            column = f"{name} size" if name_of(source) == "bubbleSize" else name
            found.append(_Series(column, categories, _points(source, _format_of_values(source, series, space))))
    return found


def _newer_series(space: Element) -> list[_Series]:
    """Those of the kinds that came with Office 2016, such as a waterfall, which keep their data apart."""
    data_by_id = {data.get("id"): data for data in space.iterfind("{*}chartData/{*}data")}
    found = []
    for series in space.iter("{*}series"):
        reference = find(series, "dataId")
        data = None if reference is None else data_by_id.get(reference.get("val"))
        if data is None:
            continue
        names = find(data, "strDim")
        categories = {} if names is None else _categories(names)
        for level in data.iterfind("{*}numDim/{*}lvl"):
            found.append(_Series(_title(series, "tx"), categories, _points(level, level.get("formatCode", ""))))
    return found


def _format_of_values(source: Element, series: Element, space: Element) -> str:
    """The format of the cells that they came from, unless only the labels or the axis show them as percentages."""
    own = source.findtext(".//{*}formatCode") or ""
    plot = series.getparent()
    assert plot is not None, "a series is within its plot"
    formats = []
    for labels in [*series.iterfind("{*}dLbls"), *plot.iterfind("{*}dLbls")]:
        if labels.find("{*}showPercent[@val='1']") is None:  # else they show each one's share of the whole
            formats += labels.findall("{*}numFmt")
    if plot.find("{*}grouping[@val='percentStacked']") is None and name_of(source) == "val":
        for axis_id in plot.iterfind("{*}axId"):
            for axis in space.iter("{*}valAx"):
                if [each.get("val") for each in axis.iterfind("{*}axId")] == [axis_id.get("val")]:
                    formats += axis.findall("{*}numFmt")
    if "%" not in own and any(
        "%" in each.get("formatCode", "").replace('"%"', "").replace("\\%", "") for each in formats
    ):
        return "0.##%"
    return own


def _categories(source: Element) -> Points:
    """Each with the groups that it is in: "2024 Q1". A group is named only at its first category."""
    levels = list(source.iter("{*}lvl")) or [source]  # the innermost first
    categories = _points(levels[0], source.findtext(".//{*}formatCode"))
    for level in levels[1:]:
        groups, group = _points(level, None), ""
        for at in sorted(categories):
            group = groups.get(at, group)
            categories[at] = f"{group} {categories[at]}"
    return categories


def _points(source: Element, number_format: str | None) -> Points:
    """`number_format` is None for text."""
    points = {}
    for point in source.iter("{*}pt"):
        text = point.findtext("{*}v") or (point.text or "").strip()
        if number_format is not None and _NUMBER.fullmatch(text):
            text = _number_or_date(float(text), point.get("formatCode", number_format))
        points[int(point.get("idx", 0))] = text
    return points


def _number_or_date(number: float, number_format: str) -> str:
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils.datetime import from_excel

    is_date = is_date_format(number_format) and 0 <= number <= _LAST_DAY
    return shown(from_excel(number) if is_date else number, number_format)
