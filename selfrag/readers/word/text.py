"""The text of a Word paragraph as it reads: with notes, links, symbols, check boxes and equations."""

from dataclasses import dataclass, field

from selfrag.readers.equations import equation_text
from selfrag.readers.notes import cited
from selfrag.readers.office import Element, attribute, find, is_on, name_of, value
from selfrag.readers.symbols import as_drawn

_UNSEEN = {
    *("del", "moveFrom"),  # tracked changes
    *("pPr", "rPr", "sdtPr"),  # properties
    "instrText",  # a field's code, such as PAGEREF
    "txbxContent",  # a text box, which is read after its paragraph
    "rt",  # a guide to pronunciation
}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


@dataclass(frozen=True)
class References:
    """What the text points to by id, since it is kept in other parts of the file."""

    footnotes: dict[str, str] = field(default_factory=dict)
    endnotes: dict[str, str] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)


def text_of(element: Element, references: References) -> str:
    """The text of everything within an element."""
    return "".join([_own_text(child, references) for child in element])


def _own_text(element: Element, references: References) -> str:
    """What one element shows, by its kind."""
    name = name_of(element)
    if name in _UNSEEN:
        return ""
    if name in _CHARACTERS:
        return _CHARACTERS[name]
    match name:
        case "t":
            return element.text or ""
        case "r":
            return _run(element, references)
        case "footnoteReference":
            return cited(references.footnotes.get(attribute(element, "id"), ""))
        case "endnoteReference":
            return cited(references.endnotes.get(attribute(element, "id"), ""))
        case "hyperlink":
            return _link(element, references)
        case "sym":
            return as_drawn(chr(int(attribute(element, "char") or "20", 16)), attribute(element, "font"))
        case "checkBox":
            return _form_check_box(element)
        case "ddList":
            return _form_choice(element)
        case "sdt":
            return _content_control(element, references)
        case "oMath":
            return equation_text(element)
        case "textpath":  # WordArt, or a watermark
            return element.get("string", "")
    return text_of(element, references)


def _run(run: Element, references: References) -> str:
    """A raised number gets a "^", lest 10⁶ read as 106."""
    text = text_of(run, references)
    if text.strip("-− ").isdecimal() and value(run, "rPr/vertAlign") == "superscript":
        return f"^{text}"
    return text


def _link(link: Element, references: References) -> str:
    """A link's words, then its address if they do not show it: "our terms (https://example.com/terms)"."""
    text = text_of(link, references)
    url = references.links.get(attribute(link, "id"))
    if url and text.strip() not in ("", url):
        return f"{text} ({url})"
    return text


def _form_check_box(box: Element) -> str:
    """A check box of the older kind, which has its default until someone clicks it."""
    was_clicked = find(box, "checked") is not None
    return _box_sign(is_on(box, "checked" if was_clicked else "default"))


def _form_choice(choices: Element) -> str:
    """What is chosen in a drop-down list of the older kind."""
    entries = [attribute(entry, "val") for entry in choices.iterfind("{*}listEntry")]
    chosen = int(value(choices, "result") or value(choices, "default") or 0)
    return entries[chosen] if chosen < len(entries) else ""


def _content_control(control: Element, references: References) -> str:
    """A field to fill in: the state of its check box if it is one, or else its text."""
    box = find(control, "sdtPr/checkbox")
    if box is None:
        return text_of(control, references)
    return _box_sign(is_on(box, "checked"))


def _box_sign(is_checked: bool) -> str:
    return "☒" if is_checked else "☐"
