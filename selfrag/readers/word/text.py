"""The text of a Word paragraph as it reads: with notes, links, check boxes and equations, and nothing struck out."""

from dataclasses import dataclass, field

from selfrag.readers.office import Element, attribute, find, is_on, name_of, value

_UNSEEN = {
    *("del", "moveFrom"),  # tracked changes
    *("pPr", "rPr", "sdtPr"),  # properties
    "instrText",  # a field's code, such as PAGEREF
    "Fallback",  # a second copy of a drawing, for older programs
    "txbxContent",  # a text box, which is read after its paragraph
    "rt",  # a guide to pronunciation
}
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_WINGDINGS = {"F0FC": "✓", "F0FB": "✗", "F0FE": "☒", "F0FD": "☒", "F078": "☒", "F0A8": "☐", "F06F": "☐"}
# What is written before an equation's numerator, denominator, superscript and subscript
_OPERATORS = {"num": "", "den": "/", "sup": "^", "sub": "_"}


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
            return _note(element, references.footnotes)
        case "endnoteReference":
            return _note(element, references.endnotes)
        case "hyperlink":
            return _link(element, references)
        case "sym":
            return _WINGDINGS.get(attribute(element, "char").upper(), "")
        case "checkBox":
            return _form_check_box(element)
        case "sdt":
            return _content_control(element, references)
        case "num" | "den" | "sup" | "sub":
            return _operand(_OPERATORS[name], text_of(element, references))
        case "d":
            return _brackets(element, references)
        case "nary":  # a sum, a product or, if it names no sign, an integral
            return (value(element, "naryPr/chr") or "∫") + text_of(element, references)
        case "rad":
            return f"√({text_of(element, references)})"
    return text_of(element, references)


def _run(run: Element, references: References) -> str:
    """Nothing if the run is struck out or hidden. A raised number gets a "^", lest 10⁶ read as 106."""
    look = run.find("{*}rPr")
    if look is None:
        return text_of(run, references)
    if is_on(look, "strike") or is_on(look, "dstrike") or is_on(look, "vanish"):
        return ""
    text = text_of(run, references)
    if text.strip("-− ").isdecimal() and value(look, "vertAlign") == "superscript":
        return f"^{text}"
    return text


def _note(reference: Element, notes: dict[str, str]) -> str:
    """A note in brackets, where it is cited. At the end of the document it would fall under the last heading."""
    note = notes.get(attribute(reference, "id"))
    return f" [{note}]" if note else ""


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


def _content_control(control: Element, references: References) -> str:
    """A field to fill in: the state of its check box if it is one, or else its text."""
    box = find(control, "sdtPr/checkbox")
    if box is None:
        return text_of(control, references)
    return _box_sign(is_on(box, "checked"))


def _box_sign(is_checked: bool) -> str:
    return "☒" if is_checked else "☐"


def _operand(operator: str, text: str) -> str:
    """A part of an equation after its operator, in brackets unless it is one name or number: "/2", but "/(a+b)"."""
    if not text:
        return ""
    if text.replace(".", "").isalnum():
        return operator + text
    return f"{operator}({text})"


def _brackets(group: Element, references: References) -> str:
    """A bracketed part of an equation: "(a, b)". It may name other brackets, or none."""
    opening, closing = value(group, "dPr/begChr"), value(group, "dPr/endChr")
    if opening is None:
        opening = "("
    if closing is None:
        closing = ")"
    terms = [text_of(term, references) for term in group.iterfind("{*}e")]
    return opening + ", ".join(terms) + closing
