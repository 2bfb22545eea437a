"""Makes a part's XML say what a person sees, with every tracked change accepted."""

import re
from collections.abc import Iterator

from selfrag.readers.office import Element, attribute, find, is_on, name_of
from selfrag.readers.outline import Outline
from selfrag.readers.package import choose_alternatives
from selfrag.readers.symbols import as_drawn
from selfrag.readers.word.styles import Styles

_PAGE_FIELD = re.compile(r"\s*(?:PAGE|NUMPAGES|SECTIONPAGES)\b")


def as_seen(root: Element, styles: Styles, outline: Outline) -> Element:
    """Change the tree, and return it. What is hidden is counted in the outline's warnings."""
    choose_alternatives(root)
    _empty_placeholders(root)
    _empty_page_numbers(root)
    for row in root.findall(".//{*}tr/{*}trPr/{*}hidden/../.."):
        if is_on(row, "trPr/hidden"):
            outline.leave_out("hidden row")
            del row[:]
    paragraphs = list(root.iter("{*}p"))
    for paragraph in paragraphs:
        if _apply_looks(paragraph, styles):
            outline.leave_out("hidden passage")
    for paragraph in reversed(paragraphs):  # so that text is moved only once, however many ends in a row are gone
        _join_if_its_end_is_gone(paragraph, styles)
    return root


def _empty_placeholders(root: Element) -> None:
    """A field that nobody filled in shows a prompt, such as "Click to enter a date"."""
    for switch in list(root.iter("{*}showingPlcHdr")):
        control = next(switch.iterancestors("{*}sdt"), None)
        if control is not None and is_on(control, "sdtPr/showingPlcHdr"):
            for text in control.iter("{*}t"):
                text.text = ""


def _empty_page_numbers(root: Element) -> None:
    """The saved number is that of whichever page was drawn last."""
    for field in root.iter("{*}fldSimple"):
        if _PAGE_FIELD.match(attribute(field, "instr")):
            del field[:]
    for code in root.iter("{*}instrText"):
        if not _PAGE_FIELD.match(code.text or ""):
            continue
        for following in _after(code):
            if attribute(following, "fldCharType") == "end":
                break
            if name_of(following) == "t":
                following.text = ""


def _after(element: Element) -> Iterator[Element]:
    """What follows an element in its run, and in the runs after that one."""
    yield from element.itersiblings()
    for run in element.iterancestors("{*}r"):
        for later_run in run.itersiblings():
            yield from later_run


def _apply_looks(paragraph: Element, styles: Styles) -> bool:
    """Empty the runs that are struck out or hidden, and spell those in a symbol font. Say whether text was hidden."""
    style = styles.of(paragraph)
    had_hidden_text = False
    for run in list(paragraph.iter("{*}r")):
        properties = run.find("{*}rPr")
        if (properties is None and style.is_plain) or next(run.iterancestors("{*}p")) is not paragraph:
            continue
        look = styles.look(properties, style)
        if look.is_hidden and (run.findtext("{*}t") or "").strip():
            had_hidden_text = True
        if look.is_hidden or look.is_struck:
            run.clear()
        for text in run.iterfind("{*}t"):
            text.text = as_drawn(text.text or "", look.font)
    return had_hidden_text


def _join_if_its_end_is_gone(paragraph: Element, styles: Styles) -> None:
    """A paragraph whose end mark is deleted runs on into the next, and takes no number. Nor does one that is hidden."""
    mark, style = find(paragraph, "pPr/rPr"), styles.of(paragraph)
    if mark is None and style.is_plain:
        return
    content = [child for child in paragraph if name_of(child) not in ("pPr", "del", "moveFrom")]
    following = next(paragraph.itersiblings("{*}p", "{*}tbl", "{*}sdt"), None)
    is_deleted = mark is not None and any(name_of(each) in ("del", "moveFrom") for each in mark)
    parent = paragraph.getparent()
    if is_deleted and parent is not None and following is not None and name_of(following) == "p":
        properties = next(following.iterchildren(), None)
        start = 1 if properties is not None and name_of(properties) == "pPr" else 0
        for child in reversed(content):
            following.insert(start, child)
        parent.remove(paragraph)
    elif not any(map(len, content)) and (is_deleted or styles.look(mark, style).is_hidden):
        paragraph.clear()
