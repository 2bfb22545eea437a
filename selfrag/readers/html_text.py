"""What an HTML element shows: its words, and the marks and icons that stand for words."""

import re

from lxml.html import HtmlElement

from selfrag.readers.symbols import as_drawn, is_symbol_font

HEADING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
BLOCK_TAGS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "html", "li", "main", "ol", "p", "pre"),
    *("section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul"),
    *HEADING_TAGS,
}
# A word in an icon's label, class or file name: "fa-check" and "yes.png"; "fa-times" and "red_x.svg"
_TICK = re.compile(r"(?i)(?<![a-z])(?:check(?:mark)?|tick|yes|done)(?![a-z])")
_CROSS = re.compile(r"(?i)(?<![a-z])(?:cross|times|xmark|x|no|close|cancel)(?![a-z])")
_LINED_THROUGH = ".//*[contains(@style, 'line-through')]"
_MAY_BE_SYMBOLS = ".//*[contains(@style, 'ymbol') or contains(@style, 'dings')]"
_FONT = re.compile(r"""(?<![\w-])font-family\s*:\s*["']?([\w ]*\w)""")  # the first that is named
_HIDING_STYLE = re.compile(r"(?i)(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)")
_MAX_ICONS = 3  # in a cell
_MAX_ICON_NAME_WORDS = 2  # a longer label says what it means itself
_FILE_NAME_LENGTH = 40  # the end of an icon's address that is searched
_MAX_DIGITS = 9


def spell_out_marks(root: HtmlElement) -> None:
    """Empty what is struck out, and write out symbols, check boxes, powers and the icons of cells."""
    for element in [*root.iter("del", "s", "strike"), *root.xpath(_LINED_THROUGH)]:
        replace(element, "")
    for element in root.xpath(_MAY_BE_SYMBOLS):
        font = _FONT.search(element.get("style"))
        if font and is_symbol_font(font[1]):
            replace(element, as_drawn(element.text_content(), font[1]))
    for box in root.iter("input"):
        if box.get("type", "").lower() in ("checkbox", "radio"):
            box.text = "[ ] " if box.get("checked") is None else "[x] "
    for power in root.iter("sup"):
        if power.text_content().lstrip("-−").isdecimal():  # else 2<sup>31</sup> reads as 231
            power.text = f"^{power.text or ''}"
    for icon in list(root.iter("img", "svg", "i", "span")):
        _hide_icon_name(icon)
        if _is_icon_alone_in_cell(icon):
            replace(icon, _meaning_of_icon(icon))


def replace(element: HtmlElement, text: str) -> None:
    """Make an element plain text. A cell stays a cell, so that the others keep their columns."""
    element.tag = "td" if element.tag in ("td", "th") else "span"
    element.text = text
    del element[:]


def _hide_icon_name(icon: HtmlElement) -> None:
    """A font draws <i class="material-icons">done</i> as a tick, so its text is a label, and is not shown."""
    classes = icon.get("class", "")
    if icon.text and ("material-icon" in classes or "material-symbol" in classes):
        icon.set("title", icon.text.strip())
        icon.text = ""


def _is_icon_alone_in_cell(element: HtmlElement) -> bool:
    """Whether the element is a drawing or has no content, and is in a table's cell that has no other text."""
    if element.tag != "svg" and (len(element) or element.text):
        return False
    cell = next(element.iterancestors("td", "th"), None)
    if cell is None or len(cell) > _MAX_ICONS:
        return False
    return bool(cell.text_content().strip() == element.text_content().strip())


def _meaning_of_icon(icon: HtmlElement) -> str:
    """The word "yes" for a tick and "no" for a cross. For any other icon its label, if it has one."""
    label: str = icon.get("alt") or icon.get("aria-label") or icon.get("title") or icon.findtext("title") or ""
    if len(label.split()) > _MAX_ICON_NAME_WORDS:
        return label
    name = label or f"{icon.get('class', '')} {icon.get('src', '')[-_FILE_NAME_LENGTH:]}"
    if _CROSS.search(name):
        return "no"
    if _TICK.search(name):
        return "yes"
    return label


def flat(element: HtmlElement) -> str:
    """The text of an element on one line."""
    parts = [element.text or ""]
    for child in element:
        gap = " " if child.tag in BLOCK_TAGS or child.tag == "br" else ""
        parts += [gap, flat(child), gap, child.tail or ""]
    return "".join(parts)


def is_hidden(element: HtmlElement) -> bool:
    return element.get("hidden") is not None or bool(_HIDING_STYLE.search(element.get("style", "")))


def classes_of(element: HtmlElement) -> list[str]:
    return str(element.get("class", "")).lower().split()


def number_of(element: HtmlElement, name: str, default: int) -> int:
    """An attribute that should be a whole number, such as colspan="2"; or the default, if it is anything else."""
    value = element.get(name, "")
    return int(value) if value.isdecimal() and len(value) <= _MAX_DIGITS else default
