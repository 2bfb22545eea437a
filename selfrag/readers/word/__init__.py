"""Word documents.

Word's names for things are short: `p` is a paragraph, `r` a run of text with one look, `t` its text, and `tbl`, `tr`
and `tc` a table, a row and a cell. A name that ends in `Pr` holds properties: `pPr` has those of a paragraph.
"""

import re
from pathlib import Path
from zipfile import ZipFile

from selfrag.readers.office import attribute, check_archive, part, read_properties
from selfrag.readers.outline import Outline
from selfrag.readers.word.document import Document
from selfrag.readers.word.numbering import Numbering
from selfrag.readers.word.styles import Styles
from selfrag.readers.word.text import References, text_of

_MAIN_PART = re.compile(r"word/document\d*\.xml")  # Word for the web may call it document2.xml


def read_docx(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=50)
    with ZipFile(path) as archive:
        read_properties(archive, outline)
        main = min(name for name in archive.namelist() if _MAIN_PART.fullmatch(name))
        body = part(archive, main)
        styles = Styles(part(archive, "word/styles.xml"))
        numbering = Numbering(part(archive, "word/numbering.xml"))
        references = References(_notes(archive, "footnotes"), _notes(archive, "endnotes"), _links(archive, main))
    styles.empty_struck_text(body)
    Document(outline, styles, numbering, references).add(body)


def _notes(archive: ZipFile, kind: str) -> dict[str, str]:
    """The text of each footnote or endnote, by its id."""
    notes = {}
    for note in part(archive, f"word/{kind}.xml"):
        paragraphs = [text_of(paragraph, References()) for paragraph in note]
        notes[attribute(note, "id")] = " ".join(paragraphs).strip()
    return notes


def _links(archive: ZipFile, main: str) -> dict[str, str]:
    """The address of each link to the web, by its id."""
    links = {}
    for relationship in part(archive, main.replace("/", "/_rels/") + ".rels"):
        target = relationship.get("Target", "")
        if target.startswith("http"):
            links[relationship.get("Id", "")] = target
    return links
