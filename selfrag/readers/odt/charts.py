"""A chart in an OpenDocument file, which keeps a table of its data."""

from selfrag.readers.number_formats import formatted
from selfrag.readers.office import Element, attribute


def chart_title(chart: Element) -> str:
    lines = [*chart.iterfind(".//{*}chart/{*}title/{*}p"), *chart.iterfind(".//{*}chart/{*}subtitle/{*}p")]
    return " ".join(map(_text, lines))


def chart_rows(chart: Element) -> list[list[str]]:
    """The header and the rows. `chart` is the root of the object's content; another kind of object has none."""
    number_format = "0.##%" if _shows_percentages(chart) else "General"
    rows = []
    for row in chart.iterfind(".//{*}chart/{*}table//{*}table-row"):
        cells = []
        for cell in row:
            number = attribute(cell, "value")
            if number.lower() == "nan":
                cells.append("")
            elif number and cells:
                cells.append(formatted(float(number), number_format))
            else:
                cells.append(" ".join(map(_text, cell.iter("{*}p"))))
        rows.append(cells)
    return rows


def _shows_percentages(chart: Element) -> bool:
    """Whether the axis or the labels format the values so. Shares of a whole have a setting of their own."""
    percent_styles = {attribute(each, "name") for each in chart.iter("{*}percentage-style")}
    if any(attribute(each, "percentage") == "true" for each in chart.iter("{*}chart-properties")):
        return False
    for style in chart.iter("{*}style"):
        for name, value in style.items():
            if str(name).endswith("}data-style-name") and value in percent_styles:
                return True
    return False


def _text(paragraph: Element) -> str:
    return "".join(map(str, paragraph.itertext()))
