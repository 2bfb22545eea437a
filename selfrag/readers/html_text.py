"""What an HTML element shows: its words, and the marks and icons that stand for words."""

import re

from lxml.html import HtmlElement

BLOCK_TAGS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "html", "li", "main", "ol", "p", "pre"),
    *("section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul"),
    *(f"h{level}" for level in range(1, 7)),
}
_TICK = re.compile(r"(?i)(?<![a-z])(?:check(?:mark)?|tick|yes|done)(?![a-z])")
_CROSS = re.compile(r"(?i)(?<![a-z])(?:cross|times|xmark|x|no|close|cancel)(?![a-z])")
_LINED_THROUGH = ".//*[contains(@style, 'line-through')]"
_NOTE_MARKS = ".//sup[a[starts-with(@href, '#')]] | .//a[starts-with(@href, '#')][not(text())]/sup"


def apply_style_sheets(root: HtmlElement) -> None:
    """Only plain classes that strike text out."""
    rules = [rule.rpartition("{") for sheet in root.iter("style") for rule in (sheet.text or "").split("}")]
    selectors = [each.strip() for named, _, look in rules if "line-through" in look for each in named.split(",")]
    struck = {match[1] for each in selectors if (match := re.fullmatch(r"\w*\.([\w-]+)", each))}
    for element in root.iter() if struck else []:
        if not struck.isdisjoint(element.get("class", "").split()):
            element.set("style", "line-through")


def spell_out_marks(root: HtmlElement) -> None:
    """Empty what is struck out and the marks of notes, and write out check boxes, powers and the icons of cells."""
    for element in [*root.iter("del", "s", "strike"), *root.xpath(_LINED_THROUGH), *root.xpath(_NOTE_MARKS)]:
        element.tag, element.text, element[:] = "td" if element.tag in ("td", "th") else "span", "", []
    for box in root.iter("input"):
        if box.get("type", "").lower() in ("checkbox", "radio"):
            box.text = "[ ] " if box.get("checked") is None else "[x] "
    for power in root.iter("sup"):
        if power.text_content().lstrip("-−").isdecimal():  # else 2<sup>31</sup> reads as 231
            power.text = f"^{power.text or ''}"
    for icon in list(root.iter("img", "svg", "i", "span")):
        if icon.text and re.search("material-(?:icon|symbol)", icon.get("class", "")):  # its text is its name
            icon.set("title", icon.text.strip())
            icon.text = ""
        is_empty = icon.tag == "svg" or not (len(icon) or icon.text)
        cell = next(icon.iterancestors("td", "th"), None) if is_empty else None
        if cell is not None and len(cell) < 4 and cell.text_content().strip() == icon.text_content().strip():
            label = icon.get("alt") or icon.get("aria-label") or icon.get("title") or icon.findtext("title") or ""
            name = label if len(label.split()) > 2 else label or f"{icon.get('class')} {icon.get('src', '')[-40:]}"
            word = "" if len(label.split()) > 2 else "no" if _CROSS.search(name) else "yes" * bool(_TICK.search(name))
            icon.tag, icon.text, icon[:] = "span", word or label, []


def flat(element: HtmlElement) -> str:
    """The text of an element on one line."""
    parts = [element.text or ""]
    for child in element:
        gap = " " if child.tag in BLOCK_TAGS or child.tag == "br" else ""
        parts += [gap, flat(child), gap, child.tail or ""]
    return "".join(parts)


def number_of(element: HtmlElement, name: str, default: int) -> int:
    value = element.get(name, "")
    return int(value) if value.isdecimal() and len(value) < 10 else default
