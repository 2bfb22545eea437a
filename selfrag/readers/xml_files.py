"""XML of any vocabulary. Data reads as JSON's records do, and a document as sections and paragraphs."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from lxml import etree

from selfrag.errors import UnreadableFile
from selfrag.readers.office import Element, name_of
from selfrag.readers.outline import Outline
from selfrag.readers.records import read_json
from selfrag.readers.tables import add_table
from selfrag.text.clean import squeeze

_PARAGRAPHS = {"p", "para", "simpara", "Para", "P"}
_TITLES = {"title", "heading", "head", "Title", "Heading"}
_CODE = {"programlisting", "screen", "codeblock", "pre"}
_BLOCKS = _PARAGRAPHS | _TITLES | {"br", "entry", "li", "listitem", "td", "th"}
_SCHEMA_HINT = "{http://www.w3.org/2001/XMLSchema-instance}"


def read_xml(path: Path, outline: Outline) -> None:
    # Only the entities that the file itself defines: others would name files and URLs to read.
    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)  # type: ignore[arg-type]
    try:
        root = etree.fromstring(path.read_bytes().lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableFile(f"not valid XML at line {error.lineno}, or past its limits; correct it") from error
    _add(root, _holders_of_paragraphs(root), outline)


def _holders_of_paragraphs(root: Element) -> set[Element]:
    holders: set[Element] = set()
    for paragraph in root.iter(*(f"{{*}}{name}" for name in _PARAGRAPHS)):
        for ancestor in paragraph.iterancestors():
            if ancestor in holders:
                break
            holders.add(ancestor)
    return holders


def _add(element: Element, holders: set[Element], outline: Outline) -> None:
    name = name_of(element)
    if name in _CODE:
        outline.code("".join(map(str, element.itertext())))
    elif name in ("table", "informaltable") and _rows(element):
        outline.prose(" ".join(_text(each) for each in element if name_of(each) in ("title", "caption")))
        add_table(outline, _rows(element))
    elif name in _PARAGRAPHS or _has_text_between_tags(element):
        outline.prose(_text(element))
    elif element in holders:
        _add_section(element, holders, outline)
    else:
        with outline.within("", is_kept_if_empty=False):
            read_json(json.dumps({name: _value(element)}), outline)


def _add_section(section: Element, holders: set[Element], outline: Outline) -> None:
    """Its heading is its title or else its name, so that the parts of one record stay together."""
    title = next((child for child in section if name_of(child) in _TITLES and child not in holders), None)
    heading = _text(title) if title is not None else section.get("name") or section.get("title") or ""
    with outline.within(heading):
        facts = {name: text for name, text in _attributes(section).items() if name not in ("id", "lang", "version")}
        outline.prose("; ".join(f"{name}: {text}" for name, text in facts.items() if text != heading))
        for child in section:
            if child is not title:
                _add(child, holders, outline)


def _rows(table: Element) -> list[list[str]]:
    return [list(map(_text, row)) for row in table.iter("{*}row", "{*}tr")]


def _value(element: Element) -> Any:
    """<item id="1"><tag>a</tag><tag>b</tag></item> is {"id": "1", "tag": ["a", "b"]}."""
    fields: dict[str, list[Any]] = defaultdict(list)
    for name, text in _attributes(element).items():
        fields[name].append(text)
    if len(element) and not _has_text_between_tags(element):
        for child in element:
            fields[name_of(child)].append(_value(child))
    elif fields:
        fields["value"].append(_text(element))
    else:
        return _text(element)
    return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}


def _attributes(element: Element) -> dict[str, str]:
    own = {str(name): str(text) for name, text in element.items() if not str(name).startswith(_SCHEMA_HINT)}
    return {name.rpartition("}")[2]: text for name, text in own.items()}


def _has_text_between_tags(element: Element) -> bool:
    """As "Pay <b>now</b>" has."""
    pieces = [element.text, *(child.tail for child in element)]
    return len(element) > 0 and any(piece and piece.strip() for piece in pieces)


def _text(element: Element) -> str:
    return squeeze(_spaced_text(element))


def _spaced_text(element: Element) -> str:
    text = (element.text or "") + "".join(_spaced_text(child) + (child.tail or "") for child in element)
    return f" {text} " if name_of(element) in _BLOCKS else text
