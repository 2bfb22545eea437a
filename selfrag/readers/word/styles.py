"""Word's styles. A paragraph's settings are its own, or else those of its style, or of that style's base."""

from typing import NamedTuple

from selfrag.readers.office import Element, attribute, find, is_on, name_of, value
from selfrag.readers.symbols import is_symbol_font

_SWITCHES = ("vanish", "strike", "dstrike")


class Look(NamedTuple):
    """What changes the meaning of a run's text."""

    is_hidden: bool
    is_struck: bool
    font: str


class _Marks(NamedTuple):
    """What one `rPr` sets of a look, or all those of a style."""

    switches: dict[str, bool]
    font: str


class Style(NamedTuple):
    """A style, followed by those that it is based on. Both lists are empty where there is no style."""

    definitions: list[Element]
    names: list[str]  # in lower case, such as "heading 2"
    marks: _Marks

    @property
    def ids(self) -> list[str]:
        return [attribute(each, "styleId") for each in self.definitions]

    @property
    def is_plain(self) -> bool:
        """Whether its text reads as it is stored."""
        return not any(self.marks.switches.values()) and not is_symbol_font(self.marks.font)

    def setting(self, paragraph: Element, path: str) -> str | None:
        """The value at a path within `pPr`: the paragraph's own, or else the nearest style's."""
        for owner in (paragraph, *self.definitions):
            found = value(owner, f"pPr/{path}")
            if found:
                return found
        return None


class Styles:
    def __init__(self, root: Element) -> None:
        self._definitions = {attribute(each, "styleId"): each for each in root}
        self._resolved: dict[str | None, Style] = {}

    def of(self, paragraph: Element) -> Style:
        has_properties = len(paragraph) > 0 and name_of(paragraph[0]) == "pPr"  # far quicker than a search
        return self.with_id(value(paragraph, "pPr/pStyle") if has_properties else None)

    def look(self, properties: Element | None, paragraph_style: Style) -> Look:
        """The look of a run with these properties. Its own switch decides; two styles that both set one cancel out."""
        own = _marks([] if properties is None else [properties])
        of_run = self.with_id(None if properties is None else value(properties, "rStyle")).marks
        of_paragraph = paragraph_style.marks
        is_set = {}
        for name in _SWITCHES:
            by_style = of_run.switches.get(name, False) != of_paragraph.switches.get(name, False)
            is_set[name] = own.switches.get(name, by_style)
        return Look(
            is_set["vanish"], is_set["strike"] or is_set["dstrike"], own.font or of_run.font or of_paragraph.font
        )

    def with_id(self, style_id: str | None) -> Style:
        if style_id not in self._resolved:
            definitions = self._lineage(style_id)
            names = [(value(each, "name") or "").lower() for each in definitions]
            properties = [find(each, "rPr") for each in definitions]
            marks = _marks([each for each in properties if each is not None])
            self._resolved[style_id] = Style(definitions, names, marks)
        return self._resolved[style_id]

    def _lineage(self, style_id: str | None) -> list[Element]:
        """A style's definition, then that of the style it is based on, and so on, unless they form a circle."""
        lineage: list[Element] = []
        while style_id:
            definition = self._definitions.get(style_id)
            if definition is None or definition in lineage:
                break
            lineage.append(definition)
            style_id = value(definition, "basedOn")
        return lineage


def _marks(nearest_first: list[Element]) -> _Marks:
    switches: dict[str, bool] = {}
    font = ""
    for properties in nearest_first:
        for setting in properties:
            name = name_of(setting)
            if name in _SWITCHES:
                switches.setdefault(name, is_on(properties, name))
            elif name == "rFonts" and not font:
                font = attribute(setting, "asciiTheme") or attribute(setting, "ascii") or attribute(setting, "hAnsi")
    return _Marks(switches, font)
