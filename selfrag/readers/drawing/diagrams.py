"""SmartArt, as a nested list. Its data is a set of points with text, and of connections from parent to child."""

from collections import defaultdict

from selfrag.readers.drawing.text import paragraphs_in
from selfrag.readers.office import Element
from selfrag.readers.outline import Outline


def add_diagram(data: Element, outline: Outline) -> None:
    points = {point.get("modelId", ""): point for point in data.iterfind("{*}ptLst/{*}pt")}
    children: dict[str, list[str]] = defaultdict(list)
    for connection in sorted(data.iterfind("{*}cxnLst/{*}cxn"), key=lambda each: int(each.get("srcOrd", 0))):
        if connection.get("type", "parOf") == "parOf":  # the other kinds tie a point to its shape
            children[connection.get("srcId", "")].append(connection.get("destId", ""))

    def add(point_id: str, depth: int) -> None:
        point = points.pop(point_id, None)
        if point is None or point.get("type") == "pres":
            return
        text = " ".join(paragraph.text for paragraph in paragraphs_in(point))
        if text:
            outline.item(f"- {text}", depth)
        for child in children[point_id]:
            add(child, depth + 1 if text else depth)

    # From the root first; then whatever is left, such as the label of an arrow.
    for point_id in sorted(points, key=lambda each: points[each].get("type") != "doc"):
        add(point_id, 0)
