"""What Word, PowerPoint and Excel draw in the same way: text in shapes, charts, SmartArt and pictures."""

from selfrag.readers.drawing.charts import add_chart
from selfrag.readers.drawing.diagrams import add_diagram
from selfrag.readers.office import Element, attribute, name_of
from selfrag.readers.outline import Outline
from selfrag.readers.package import Part

_ICON_SIZE = 457_200  # half an inch, in Office's units


def add_graphics(element: Element, owner: Part, outline: Outline) -> None:
    """Add the charts and SmartArt within an element of the part `owner`."""
    for graphic in element.iter("{*}chart", "{*}relIds"):
        if name_of(graphic) == "chart":
            add_chart(owner.linked(attribute(graphic, "id")).root, outline)
        else:
            add_diagram(owner.linked(attribute(graphic, "dm")).root, outline)


def count_unread(root: Element, outline: Outline) -> None:
    """Count the pictures, embedded files and recordings within an element. An icon holds no answer."""
    for element in root.iter("{*}pic", "{*}imagedata", "{*}OLEObject", "{*}oleObj", "{*}videoFile", "{*}audioFile"):
        name = name_of(element)
        if name in ("OLEObject", "oleObj"):
            outline.leave_out("embedded file")
        elif name in ("videoFile", "audioFile"):
            outline.leave_out("recording")
        elif not _is_icon(element) and not list(element.iterancestors("{*}object", "{*}oleObj")):
            outline.leave_out("picture")


def _is_icon(picture: Element) -> bool:
    size = picture.find("{*}spPr/{*}xfrm/{*}ext")
    return size is not None and 0 < max(int(size.get("cx", 0)), int(size.get("cy", 0))) <= _ICON_SIZE
