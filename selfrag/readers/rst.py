"""reStructuredText, including what is written for Sphinx. No other file is ever opened."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from docutils import nodes
from docutils.core import publish_doctree
from docutils.parsers.rst import Directive, directives
from docutils.statemachine import StringList

from selfrag.readers.limits import too_large
from selfrag.readers.outline import Outline
from selfrag.readers.tables import add_table
from selfrag.text.clean import normalise

_MAX_LINE = 100_000  # docutils also stops substitutions from growing past this
_SETTINGS = {
    "_disable_config": True,
    "docinfo_xform": False,
    "doctitle_xform": False,
    "file_insertion_enabled": False,
    "halt_level": 5,
    "line_length_limit": _MAX_LINE,
    "raw_enabled": False,
    "report_level": 5,
    "warning_stream": False,
}
_DIRECTIVE = re.compile(r"\.\. +(?:\|[^|\n]+\| +)?([\w:.+-]+?) ?::")
_ROLE = re.compile(r":[\w:.+-]+:`[~!]?(.*?)(?:\s+<[^<>]*>)?`", re.DOTALL)
_OPTION = re.compile(r":[\w -]+:(\s|$)")
_STANDARD = {"csv-table", "image", "list-table", "replace", "table", "unicode"}
_CODE = {"code", "code-block", "doctest", "math", "parsed-literal", "productionlist", "sourcecode", "testcode"}
_NOT_TEXT = {
    *("autosummary", "contents", "currentmodule", "default-role", "highlight", "include", "index", "literalinclude"),
    *("meta", "module", "raw", "role", "sectnum", "tabularcolumns", "testcleanup", "testsetup", "toctree"),
}
_WRAPPERS = {"container", "figure", "glossary", "hlist", "only", "rst-class"}  # their argument is not for the reader
_TERMS = {
    *("attribute", "class", "classmethod", "cmdoption", "confval", "data", "decorator", "describe", "envvar"),
    *("exception", "function", "macro", "member", "method", "option", "property", "staticmethod", "type", "var"),
}
_LABELS = {
    "deprecated": "Deprecated since version",
    "seealso": "See also:",
    "versionadded": "New in version",
    "versionchanged": "Changed in version",
}
_TERM_LEVEL = 100  # a defined term is a heading below every title
_REGISTRY_LOCK = threading.Lock()


def read_rst(text: str, outline: Outline) -> None:
    text = normalise(text)
    if any(len(line) > _MAX_LINE for line in text.expandtabs().split("\n")):
        raise too_large(f"{_MAX_LINE:,} characters in a line")
    with _lenient({name.lower() for name in _DIRECTIVE.findall(text)} - _STANDARD):
        document = publish_doctree(text, settings_overrides=_SETTINGS)
    _Walker(outline).add(document, 0)


@contextmanager
def _lenient(names: set[str]) -> Iterator[None]:
    """docutils has one registry for the whole process, so it is put back as it was."""
    registry: dict[str, Any] = vars(directives)["_directives"]
    with _REGISTRY_LOCK:
        before = dict(registry)
        registry.update(dict.fromkeys(names, _AnyDirective))
        try:
            yield
        finally:
            registry.clear()
            registry.update(before)


class _AnyDirective(Directive):
    """Keeps a directive's text, whatever its arguments and options."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        name = self.name.lower().rpartition(":")[2]
        if name in _NOT_TEXT:
            return []
        argument, body = self._parts()
        if name in _CODE:
            return [nodes.literal_block(text="\n".join(body) or argument)]
        content = nodes.definition()
        if name not in _TERMS | _WRAPPERS:
            label = _LABELS.get(name, "" if argument and name not in ("note", "warning") else f"{name.capitalize()}:")
            # A label alone leads into the first paragraph, as a field's name does.
            opening = nodes.paragraph if argument or not body else nodes.field_name
            text = f"{label} {argument}" if argument else label.rstrip(":")
            content += opening("", "", *self.state.inline_text(text, self.lineno)[0])
        self.state.nested_parse(body, self.content_offset, content, match_titles=False)
        if name in _TERMS:
            return [nodes.definition_list_item("", nodes.term(text=argument), content)]
        return [content]

    def _parts(self) -> tuple[str, StringList]:
        """The text that follows the name, and the body after the options."""
        lines, start = list(self.content), 0
        if self.block_text.partition("\n")[0].partition("::")[2].strip():
            while start < len(lines) and lines[start].strip() and not (start and _OPTION.match(lines[start].lstrip())):
                start += 1
        argument = " ".join(lines[:start])
        follows_name = bool("".join(self.block_text.split("\n")[1:2]).strip())
        if follows_name and start < len(lines) and _OPTION.match(lines[start].lstrip()):
            while start < len(lines) and lines[start].strip():
                start += 1
        return argument, self.content[start:]


class _Walker:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.lead = ""  # a bullet or a field's name, for the next paragraph

    def add(self, node: Any, level: int) -> None:
        match node:
            case nodes.system_message():  # it quotes the source that could not be parsed
                for source in node.findall(nodes.literal_block):
                    self.outline.code(source.astext())
            case nodes.Invisible():
                pass
            case nodes.section():
                self.outline.heading(level + 1, _text(node[0]))
                self.add_all(node[1:], level + 1)
            case nodes.definition_list_item():
                level = max(level + 1, _TERM_LEVEL)
                self.outline.heading(level, " : ".join(map(_text, node[:-1])))
                self.add(node[-1], level)
                self.outline.close(level)
            case nodes.literal_block() | nodes.doctest_block():
                self.outline.prose(self.lead)
                self.lead = ""
                self.outline.code(node.astext())
            case nodes.tgroup():
                head = [_cells(part) for part in node.children if isinstance(part, nodes.thead)]
                add_table(self.outline, [*chain(*head), *_cells(node[-1])], sum(map(len, head)))
            case nodes.bullet_list() | nodes.enumerated_list():
                for number, item in enumerate(node.children, node.get("start", 1)):
                    self.lead = "- " if isinstance(node, nodes.bullet_list) else f"{number}. "
                    self.add(item, level)
                    self.lead = ""
            case nodes.field_name() | nodes.option_group() | nodes.label():
                self.lead += f"{_text(node)}: "
            case nodes.TextElement():
                self.outline.prose(self.lead + _text(node))
                self.lead = ""
            case nodes.Element():
                self.add_all(node.children, level)

    def add_all(self, children: list[nodes.Node], level: int) -> None:
        for child in children:
            self.add(child, level)


def _text(node: Any) -> str:
    match node:
        case nodes.Text() | nodes.option_group():
            return node.astext()
        case nodes.system_message():
            return ""
        case nodes.problematic():  # an unknown role, or a reference to another file
            role = _ROLE.fullmatch(node.astext())
            return role[1] if role else re.sub(r"^[`|](.+)[`|]_*$|(?<=\w)_$", r"\1", node.astext(), flags=re.DOTALL)
        case nodes.footnote_reference():
            return f"[{node.astext()}]"
    text = ("" if isinstance(node, nodes.TextElement) else " ").join(map(_text, node.children))
    url = node.get("refuri", "") if isinstance(node, nodes.reference) else ""
    return f"{text} ({url})" if "://" in url and text not in ("", url) else text


def _cells(part: Any) -> list[list[str]]:
    """A cell that spans rows is repeated, so that every row stands alone."""
    rows: list[dict[int, str]] = [{} for _ in part.children]
    for top, row in enumerate(part.children):
        column = 0
        for entry in row.children:
            while column in rows[top]:
                column += 1
            for cells in rows[top : top + 1 + entry.get("morerows", 0)]:
                cells.update({column + 1 + extra: "" for extra in range(entry.get("morecols", 0))})
                cells[column] = _text(entry)
    return [[cells[column] for column in sorted(cells)] for cells in rows]
