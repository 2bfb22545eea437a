"""The parts of a Word, PowerPoint or Excel file, which name each other by relationships."""

import posixpath
import re
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from selfrag.errors import UnreadableFile
from selfrag.readers.office import Element, name_of, part

_STRICT = "http://purl.oclc.org/ooxml/"
# In an attribute's value, which is where namespaces and the kinds of relationship stand
_STRICT_NAME = re.compile(rb"""(?<==["'])http://purl\.oclc\.org/ooxml/(\w+)/""")


class Link(NamedTuple):
    kind: str  # the end of the relationship's type, such as "chart"
    target: str  # a part's name, or an address


class Part:
    """One XML file of the archive. One that is missing has an empty root."""

    def __init__(self, archive: ZipFile, name: str) -> None:
        self.archive, self.name = archive, name

    @cached_property
    def root(self) -> Element:
        return part(self.archive, self.name)

    @cached_property
    def links(self) -> dict[str, Link]:
        """By their ids."""
        folder, name = posixpath.split(self.name)
        links = {}
        for link in part(self.archive, posixpath.join(folder, "_rels", f"{name}.rels")):
            target = link.get("Target", "")
            if link.get("TargetMode") != "External" and "://" not in target:
                target = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
            links[link.get("Id", "")] = Link(link.get("Type", "").rpartition("/")[2], target)
        return links

    def linked(self, link_id: str) -> "Part":
        return Part(self.archive, self.links[link_id].target if link_id in self.links else "")

    def all_linked(self, kind: str) -> list["Part"]:
        return [Part(self.archive, link.target) for link in self.links.values() if link.kind == kind]

    def first_linked(self, kind: str, usual_name: str = "") -> "Part":
        return next(iter(self.all_linked(kind)), Part(self.archive, usual_name))


def main_part(archive: ZipFile, usual_name: str) -> Part:
    """The document, presentation or workbook. `usual_name` also shows which of them is expected."""
    main = Part(archive, "").first_linked("officeDocument", usual_name)
    if main.name not in archive.namelist():
        raise UnreadableFile(f"damaged (it has no {usual_name}); open it and save it again")
    if name_of(main.root) != Path(usual_name).stem:
        raise UnreadableFile("not of the kind that its name says; give it the extension of its real format")
    return main


def open_in_usual_form(path: Path) -> BinaryIO:
    """Open a file. One saved as "Strict Open XML" gets the usual namespaces, the only ones that libraries know."""
    with ZipFile(path) as archive:
        if not any(link.get("Type", "").startswith(_STRICT) for link in part(archive, "_rels/.rels")):
            return path.open("rb")
        converted = BytesIO()
        with ZipFile(converted, "w") as copy:
            for name in archive.namelist():
                is_xml = name.endswith((".xml", ".rels"))
                copy.writestr(name, _with_usual_names(archive.read(name)) if is_xml else b"")
    return converted


def _with_usual_names(xml: bytes) -> bytes:
    return _STRICT_NAME.sub(rb"http://schemas.openxmlformats.org/\1/2006/", xml)


def choose_alternatives(root: Element) -> None:
    """Where content is given for new programs and again for old ones, put the new form in the place of both."""
    for alternatives in list(root.iter("{*}AlternateContent")):
        parent = alternatives.getparent()
        filled = [form for form in alternatives if len(form)]
        if parent is None:
            continue
        for child in list(filled[0]) if filled else []:
            alternatives.addprevious(child)
        parent.remove(alternatives)
