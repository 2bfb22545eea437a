"""From PDF's coordinates, which run up from the bottom left, to ours, which run down from the top left."""

from pypdfium2 import PdfPage

from selfrag.readers.pdf.spans import Box

Point = tuple[float, float]  # x and y

_COSINE_AND_SINE = {0: (1, 0), 90: (0, 1), 180: (-1, 0), 270: (0, -1)}


class Frame:
    """A page, turned so that text which is written at `turn` degrees runs from left to right."""

    def __init__(self, page: PdfPage, turn: int, is_mirrored: bool) -> None:
        self.turn, self.is_mirrored = turn, is_mirrored
        self._cos, self._sin = _COSINE_AND_SINE[turn]
        self.rightwards = -1 if is_mirrored else 1  # the sign of a step to the right, as a person sees the page
        # The page's corners are placed from PDF's own origin; the top left one then becomes ours.
        self._left = self._top = 0.0
        left, bottom, right, top = page.get_bbox()
        bounds = self.box((left, bottom), (right, top))
        self._left, self._top = bounds.left, bounds.top
        self.width, self.height = bounds.width, bounds.height

    def place(self, x: float, y: float) -> Point:
        """How far a point of the PDF is from the left and from the top of the turned page."""
        across = (x * self._cos + y * self._sin) * self.rightwards
        return across - self._left, x * self._sin - y * self._cos - self._top

    def far_edge(self, left: float, bottom: float, right: float, top: float) -> float:
        """The right edge of a box of the PDF on the turned page. It is asked for every word, so it makes no `Box`."""
        one = (left * self._cos + top * self._sin) * self.rightwards
        other = (right * self._cos + bottom * self._sin) * self.rightwards
        return max(one, other) - self._left

    def box(self, corner: Point, opposite: Point) -> Box:
        """The box on the turned page that has these two points of the PDF as its corners."""
        x0, y0 = self.place(*corner)
        x1, y1 = self.place(*opposite)
        return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
