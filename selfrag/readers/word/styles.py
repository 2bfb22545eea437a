"""Word's styles. A paragraph's settings are its own, or else those of its style, or of that style's base."""

from typing import NamedTuple

from selfrag.readers.office import Element, attribute, is_on, value


class Style(NamedTuple):
    """A style, followed by those that it is based on. Both lists are empty where there is no style."""

    definitions: list[Element]
    names: list[str]  # in lower case, such as "heading 2"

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
        return self._with_id(value(paragraph, "pPr/pStyle"))

    def empty_struck_text(self, body: Element) -> None:
        """Empty each paragraph and run whose style strikes it out."""
        struck = {style_id for style_id in self._definitions if self._strikes_out(style_id)}
        if not struck:
            return
        for element in list(body.iter("{*}p", "{*}r")):
            if value(element, "pPr/pStyle") in struck or value(element, "rPr/rStyle") in struck:
                element.clear()

    def _strikes_out(self, style_id: str) -> bool:
        return any(is_on(each, "rPr/strike") for each in self._with_id(style_id).definitions)

    def _with_id(self, style_id: str | None) -> Style:
        if style_id not in self._resolved:
            definitions = self._lineage(style_id)
            names = [(value(each, "name") or "").lower() for each in definitions]
            self._resolved[style_id] = Style(definitions, names)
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
