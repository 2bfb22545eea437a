"""OpenDocument's styles, and the numbers that they give to lists and headings."""

from selfrag.readers.numerals import numeral
from selfrag.readers.office import Element, attribute, name_of

_DEEPEST_LEVEL = 10
_MAX_ANCESTORS = 20  # of a style; more can only be a circle


class Styles:
    def __init__(self, sheets: list[Element]) -> None:
        """Of two styles with one name, that of the later sheet counts."""
        self._styles: dict[str, Element] = {}
        self._lists: dict[str, Element] = {}
        self._text_properties: dict[str, dict[str, str]] = {}
        self.headings = Counter(None)
        for sheet in sheets:
            self._styles |= {attribute(style, "name"): style for style in sheet.iter("{*}style")}
            self._lists |= {attribute(style, "name"): style for style in sheet.iter("{*}list-style")}
            for style in sheet.iter("{*}outline-style"):
                self.headings = Counter(style)

    def new_list(self, style_name: str) -> "Counter":
        return Counter(self._lists.get(style_name))

    def list_of_paragraph(self, style_name: str) -> str:
        """The name of the list style that a paragraph's style asks for."""
        return next(filter(None, (attribute(each, "list-style-name") for each in self._lineage(style_name))), "")

    def names(self, style_name: str) -> list[str]:
        """A style's name, and those of the styles that it is based on."""
        return [style_name, *(attribute(each, "parent-style-name") for each in self._lineage(style_name))]

    def text_properties(self, style_name: str) -> dict[str, str]:
        """What a style sets for its text, such as {"font-weight": "bold"}."""
        if style_name not in self._text_properties:
            found: dict[str, str] = {}
            for style in reversed(self._lineage(style_name)):
                for properties in style.iterfind("{*}text-properties"):
                    found |= {str(name).rpartition("}")[2]: str(value) for name, value in properties.items()}
            self._text_properties[style_name] = found
        return self._text_properties[style_name]

    def _lineage(self, style_name: str) -> list[Element]:
        lineage: list[Element] = []
        while style_name in self._styles and len(lineage) < _MAX_ANCESTORS:
            lineage.append(self._styles[style_name])
            style_name = attribute(lineage[-1], "parent-style-name")
        return lineage


class Counter:
    """Counts the items of one list, or the headings. Levels start at 1."""

    def __init__(self, style: Element | None) -> None:
        definitions = [] if style is None else list(style)
        self._levels = {int(attribute(each, "level") or at): each for at, each in enumerate(definitions, 1)}
        self._counts: dict[int, int] = {}

    def next_mark(self, level: int, start: str = "") -> str:
        """Count one more item, or restart at `start`, and give its mark: "-", "b)" or "2.1". It may have none."""
        level = min(level, _DEEPEST_LEVEL)
        number = int(start) if start else self._counts.get(level, self._first(level) - 1) + 1
        self._counts = {higher: self._counts.get(higher, self._first(higher)) for higher in range(1, level)}
        self._counts[level] = number
        definition = self._levels.get(level)
        if definition is None or name_of(definition).endswith(("bullet", "image")):
            return "-"
        template = attribute(definition, "num-list-format")  # LibreOffice's own, such as "%1%.%2%)"
        if template:
            for each in self._counts:
                template = template.replace(f"%{each}%", self._spelt(each, definition))
            return template
        first_shown = max(level - int(attribute(definition, "display-levels") or 1) + 1, 1)
        numbers = filter(None, (self._spelt(each, definition) for each in range(first_shown, level + 1)))
        return attribute(definition, "num-prefix") + ".".join(numbers) + attribute(definition, "num-suffix")

    def _first(self, level: int) -> int:
        return int(attribute(self._levels[level], "start-value") or 1) if level in self._levels else 1

    def _spelt(self, level: int, item_level: Element) -> str:
        definition, number = self._levels.get(level, item_level), self._counts[level]
        series = attribute(definition, "num-format")
        if series.startswith("0"):  # "01, 02, 03, ..."
            return str(number).zfill(len(series.partition(",")[0]))
        if attribute(item_level, "is-legal") == "true":
            return str(number)
        repeats_letter = attribute(definition, "num-letter-sync") == "true"
        return numeral(number, series, repeats_letter=repeats_letter) if series else ""
