"""Word documents.

Word's names for things are short: `p` is a paragraph, `r` a run of text with one look, `t` its text, and `tbl`, `tr`
and `tc` a table, a row and a cell. A name that ends in `Pr` holds properties: `pPr` has those of a paragraph.
"""

from pathlib import Path
from zipfile import ZipFile

from selfrag.readers.drawing import count_unread
from selfrag.readers.furniture import add_furniture
from selfrag.readers.office import Element, attribute, check_archive, is_on, read_properties
from selfrag.readers.outline import Outline
from selfrag.readers.package import Part, main_part
from selfrag.readers.word.document import Document
from selfrag.readers.word.numbering import Numbering
from selfrag.readers.word.styles import Styles
from selfrag.readers.word.text import References, text_of
from selfrag.readers.word.view import as_seen
from selfrag.units.measures import scale_line_in


def read_docx(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=50)
    with ZipFile(path) as archive:
        read_properties(archive, outline)
        main = main_part(archive, "word/document.xml")
        styles = Styles(_companion(main, "styles").root)
        numbering = Numbering(_companion(main, "numbering").root, styles)
        references = References(
            footnotes=_notes(_companion(main, "footnotes"), styles, outline),
            endnotes=_notes(_companion(main, "endnotes"), styles, outline),
            links=_addresses(main),
        )
        body = as_seen(main.root, styles, outline)
        count_unread(body, outline)
        outline.leave_out("embedded file", len(main.all_linked("aFChunk")))
        comments = as_seen(_companion(main, "comments").root, styles, outline)
        lines = []
        for margin in _headers_and_footers(main):
            lines += _paragraphs(as_seen(margin.root, styles, outline), margin)
        if not _has_several_headers(main):  # else a scale may speak for only a part of the document
            outline.unit_line = scale_line_in(lines)
        Document(outline, main, styles, numbering, references, comments).add(body)
        add_furniture(lines, outline)


def _companion(main: Part, kind: str) -> Part:
    return main.first_linked(kind, f"word/{kind}.xml")


def _paragraphs(element: Element, owner: Part) -> list[str]:
    references = References(links=_addresses(owner))
    return [text_of(paragraph, references) for paragraph in element.iter("{*}p")]


def _notes(notes: Part, styles: Styles, outline: Outline) -> dict[str, str]:
    """The text of each footnote or endnote, by its id."""
    references = References(links=_addresses(notes))
    texts = {}
    for note in as_seen(notes.root, styles, outline):
        texts[attribute(note, "id")] = " ".join(text_of(paragraph, references) for paragraph in note.iter("{*}p"))
    return texts


def _addresses(owner: Part) -> dict[str, str]:
    """The address of each link to the web, by its id."""
    return {link_id: link.target for link_id, link in owner.links.items() if link.target.startswith("http")}


def _has_several_headers(main: Part) -> bool:
    """Whether more than one section has a header or a footer of its own."""
    owners = 0
    for section in main.root.iter("{*}sectPr"):
        if section.find("{*}headerReference") is not None or section.find("{*}footerReference") is not None:
            owners += 1
    return owners > 1


def _headers_and_footers(main: Part) -> list[Part]:
    """Those that are printed. Word keeps the first page's and the even pages' own after they are turned off."""
    sections = list(main.root.iter("{*}sectPr"))
    kinds = {"default", ""}
    if any(is_on(section, "titlePg") for section in sections):
        kinds.add("first")
    if is_on(_companion(main, "settings").root, "evenAndOddHeaders"):
        kinds.add("even")
    references = [*main.root.iter("{*}headerReference"), *main.root.iter("{*}footerReference")]
    link_ids = dict.fromkeys(attribute(each, "id") for each in references if attribute(each, "type") in kinds)
    return [main.linked(link_id) for link_id in link_ids]
