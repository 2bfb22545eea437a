"""reStructuredText, including what is written for Sphinx. No other file is ever opened."""

import re
from typing import Any

from docutils import nodes
from docutils.core import publish_doctree

from selfrag.readers.limits import too_large
from selfrag.readers.notes import cited
from selfrag.readers.outline import Outline
from selfrag.readers.rst_directives import lenient_directives
from selfrag.readers.tables import Rows, add_table
from selfrag.text.clean import normalise

_MAX_LINE = 100_000  # docutils also stops substitutions from growing past this
_NEVER = 5  # a level above that of any message
_SETTINGS = {
    "_disable_config": True,  # docutils' documented way to ignore any docutils.conf
    "docinfo_xform": False,
    "doctitle_xform": False,
    "file_insertion_enabled": False,
    "halt_level": _NEVER,
    "line_length_limit": _MAX_LINE,
    "raw_enabled": False,
    "report_level": _NEVER,
    "warning_stream": False,
}
_ROLE = re.compile(r":[\w:.+-]+:`[~!]?(.*?)(?:\s+<[^<>]*>)?`", re.DOTALL)  # :ref:`the guide <setup>`
_REFERENCE_MARKS = re.compile(r"^[`|](.+)[`|]_*$|(?<=\w)_$", re.DOTALL)  # of `the guide`_, |release| or guide_
_TERM_LEVEL = 100  # a defined term is a heading below every title


def read_rst(text: str, outline: Outline) -> None:
    text = normalise(text)
    if any(len(line) > _MAX_LINE for line in text.expandtabs().split("\n")):
        raise too_large(f"{_MAX_LINE:,} characters in a line")
    with lenient_directives(text):
        document = publish_doctree(text, settings_overrides=_SETTINGS)
    _Walker(outline).add(document, level=0)


class _Walker:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._prefix = ""  # a bullet or a field's name, for the next paragraph

    def add(self, node: Any, level: int) -> None:
        """Add a node of docutils' tree to the outline. `level` is that of the heading that it stands under."""
        match node:
            case nodes.system_message():  # it quotes the source that could not be parsed
                for source in node.findall(nodes.literal_block):
                    self._outline.code(source.astext())
            case nodes.Invisible():
                pass
            case nodes.footnote() if node["backrefs"]:  # it is read where it is cited
                pass
            case nodes.section():
                title, *content = node.children
                self._outline.heading(level + 1, _text(title))
                self._add_all(content, level + 1)
            case nodes.definition_list_item():
                self._add_definition(node, max(level + 1, _TERM_LEVEL))
            case nodes.literal_block() | nodes.doctest_block():
                self._add_paragraph("")  # so that a waiting prefix comes before the code
                self._outline.code(node.astext())
            case nodes.tgroup():
                self._add_table(node)
            case nodes.bullet_list() | nodes.enumerated_list():
                self._add_list(node, level)
            case nodes.field_name() | nodes.option_group() | nodes.label():
                self._prefix += f"{_text(node)}: "
            case nodes.TextElement():
                self._add_paragraph(_text(node))
            case nodes.Element():
                self._add_all(node.children, level)

    def _add_all(self, children: list[nodes.Node], level: int) -> None:
        for child in children:
            self.add(child, level)

    def _add_paragraph(self, text: str) -> None:
        self._outline.prose(self._prefix + text)
        self._prefix = ""

    def _add_definition(self, item: nodes.Element, level: int) -> None:
        """Add a term, with any classifiers, as a heading over its definition alone: "timeout : int"."""
        *term, definition = item.children
        self._outline.heading(level, " : ".join(map(_text, term)))
        self.add(definition, level)
        self._outline.close(level)

    def _add_list(self, items: nodes.Element, level: int) -> None:
        for number, item in enumerate(items.children, items.get("start", 1)):
            self._prefix = "- " if isinstance(items, nodes.bullet_list) else f"{number}. "
            self.add(item, level)
            self._prefix = ""

    def _add_table(self, table: nodes.Element) -> None:
        header: Rows = []
        for part in table.children:
            if isinstance(part, nodes.thead):
                header += _rows(part)
        body = table.children[-1]
        add_table(self._outline, header + _rows(body), len(header))


def _text(node: Any) -> str:
    """What a node shows, with the address after each link's words."""
    match node:
        case nodes.Text() | nodes.option_group():
            return node.astext()
        case nodes.system_message():
            return ""
        case nodes.problematic():
            return _without_markup(node.astext())
        case nodes.footnote_reference():
            return _note(node)
    separator = "" if isinstance(node, nodes.TextElement) else " "
    text = separator.join(map(_text, node.children))
    url = node.get("refuri", "") if isinstance(node, nodes.reference) else ""
    if "://" in url and text not in ("", url):
        return f"{text} ({url})"
    return text


def _note(reference: Any) -> str:
    """A footnote's text, in the place of its mark. One that is cited within another keeps only its mark."""
    note = reference.document.ids.get(reference.get("refid"))
    if not isinstance(note, nodes.footnote):
        return f"[{reference.astext()}]"
    return cited(" ".join(child.astext() for child in note.children if not isinstance(child, nodes.label)))


def _without_markup(source: str) -> str:
    """The words of an unknown role, or of a reference to another file: "the guide" for :ref:`the guide <setup>`."""
    role = _ROLE.fullmatch(source)
    if role:
        return role[1]
    return _REFERENCE_MARKS.sub(r"\1", source)


def _rows(part: Any) -> Rows:
    """The cells of a table's head or body. One that spans rows is repeated, so that every row stands alone."""
    grid: list[dict[int, str]] = [{} for _ in part.children]  # each row's texts, by column
    for top, row in enumerate(part.children):
        column = 0
        for cell in row.children:
            while column in grid[top]:
                column += 1
            texts = [_text(cell)] + [""] * cell.get("morecols", 0)
            for covered in grid[top : top + 1 + cell.get("morerows", 0)]:
                covered.update(enumerate(texts, column))
    rows = []
    for by_column in grid:
        rows.append([by_column[column] for column in sorted(by_column)])
    return rows
