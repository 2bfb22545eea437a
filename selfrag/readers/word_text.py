"""The text of a Word paragraph as it reads: with notes, links, check boxes and equations, and nothing struck out."""

from collections.abc import Mapping

from lxml.etree import _Element as Element

from selfrag.readers.office import attribute, is_on, name_of, value

_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "instrText", "Fallback", "txbxContent", "sdtPr", "rt"}
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {"F0FC": "✓", "F0FB": "✗", "F0FE": "☒", "F0FD": "☒", "F078": "☒", "F0A8": "☐", "F06F": "☐"}  # Wingdings
_BEFORE = {"den": "/", "sup": "^", "sub": "_"}  # the parts of an equation


def text_of(element: Element, notes: Mapping[str, str]) -> str:
    """`notes` holds the footnotes and the links' addresses, by kind and id."""
    parts = []
    for child in element:
        name = name_of(child)
        if name == "t":
            parts.append(child.text or "")
        elif name == "r":
            parts.append(_run(child, notes))
        elif name not in _UNSEEN:
            parts.append(_CHARACTERS.get(name) or _other(name, child, notes))
    return "".join(parts)


def _run(run: Element, notes: Mapping[str, str]) -> str:
    style = run.find("{*}rPr")
    if style is None:
        return text_of(run, notes)
    text = "" if any(is_on(style, name) for name in ("strike", "dstrike", "vanish")) else text_of(run, notes)
    return f"^{text}" if text.strip("-− ").isdecimal() and value(style, "vertAlign") == "superscript" else text


def _other(name: str, element: Element, notes: Mapping[str, str]) -> str:
    if name in ("footnoteReference", "endnoteReference"):  # at the end, a note would fall under the last heading
        note = notes.get(f"{name.removesuffix('Reference')} {attribute(element, 'id')}")
        return f" [{note}]" if note else ""
    if name == "sym":
        return _SYMBOLS.get(attribute(element, "char").upper(), "")
    if name == "checkBox":
        return "☒" if is_on(element, "checked" if element.find("{*}checked") is not None else "default") else "☐"
    if name == "sdt" and (box := element.find("{*}sdtPr/{*}checkbox")) is not None:
        return "☒" if is_on(box, "checked") else "☐"
    if name == "d":
        opening, closing = (value(element, f"dPr/{{*}}{side}Chr") for side in ("beg", "end"))
        inner = ", ".join(text_of(each, notes) for each in element.iterfind("{*}e"))
        return f"{'(' if opening is None else opening}{inner}{')' if closing is None else closing}"
    text = text_of(element, notes)
    if name == "hyperlink" and (url := notes.get(f"link {attribute(element, 'id')}")) and text.strip() not in ("", url):
        return f"{text} ({url})"
    if name in ("num", *_BEFORE) and text:
        return _BEFORE.get(name, "") + (text if text.replace(".", "").isalnum() else f"({text})")
    if name == "nary":
        return f"{value(element, 'naryPr/{*}chr') or '∫'}{text}"
    return f"√({text})" if name == "rad" else text
