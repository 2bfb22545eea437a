"""Keeps the text of any reStructuredText directive, such as `.. py:function::`, which only Sphinx knows."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from docutils import nodes
from docutils.parsers.rst import Directive, directives, languages
from docutils.statemachine import StringList
from docutils.utils import new_document

_DIRECTIVE = re.compile(r"\.\. +(?:\|[^|\n]+\| +)?([\w:.+-]+?) ?::")  # ".. note::", or ".. |logo| image::"
_OPTION = re.compile(r"\s*:[\w -]+:(\s|$)")  # ":linenos:", or ":caption: Setup"
_LEFT_TO_DOCUTILS = {"csv-table", "image", "list-table", "replace", "table", "unicode"}
_CODE = {"code", "code-block", "doctest", "math", "parsed-literal", "productionlist", "sourcecode", "testcode"}
_NOT_TEXT = {
    *("autosummary", "contents", "currentmodule", "default-role", "highlight", "include", "index", "literalinclude"),
    *("meta", "module", "raw", "role", "sectnum", "tabularcolumns", "testcleanup", "testsetup", "toctree"),
}
_WRAPPERS = {"container", "figure", "glossary", "hlist", "only", "rst-class"}  # their argument is not for the reader
_TERMS = {  # their argument is what they define
    *("attribute", "class", "classmethod", "cmdoption", "confval", "data", "decorator", "describe", "envvar"),
    *("exception", "function", "macro", "member", "method", "option", "property", "staticmethod", "type", "var"),
}
_LABELS = {
    "deprecated": "Deprecated since version",
    "note": "Note:",
    "seealso": "See also:",
    "versionadded": "New in version",
    "versionchanged": "Changed in version",
    "warning": "Warning:",
}
_REGISTRY_LOCK = threading.Lock()


@contextmanager
def lenient_directives(text: str) -> Iterator[None]:
    """For a while, have docutils read each directive in the text as `_AnyDirective`.

    It has one registry for the whole process, so each name is then given back the meaning that it had, or none.
    """
    names = {name.lower() for name in _DIRECTIVE.findall(text)} - _LEFT_TO_DOCUTILS
    english: Any = languages.get_language("en")
    scratch = new_document("")  # which takes the lookups' messages
    with _REGISTRY_LOCK:
        before: dict[str, Any] = {}
        for name in names:
            before[name], _ = directives.directive(name, english, scratch)
        try:
            for name in names:
                directives.register_directive(name, _AnyDirective)
            yield
        finally:
            for name, directive in before.items():
                directives.register_directive(name, directive)


class _AnyDirective(Directive):
    """Keeps a directive's text, whatever its arguments and options."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        """The directive as code, as a term with its definition, as labelled text, or as nothing."""
        name = self.name.lower().rpartition(":")[2]  # "function" for "py:function"
        if name in _NOT_TEXT:
            return []
        argument, body = self._argument_and_body()
        if name in _CODE:
            return [nodes.literal_block(text="\n".join(body) or argument)]
        content = nodes.definition()
        if name not in _TERMS and name not in _WRAPPERS:
            content += self._opening(name, argument, has_body=bool(body))
        self.state.nested_parse(body, self.content_offset, content, match_titles=False)
        if name in _TERMS:
            return [nodes.definition_list_item("", nodes.term(text=argument), content)]
        return [content]

    def _opening(self, name: str, argument: str, *, has_body: bool) -> nodes.Node:
        """What is shown before the body: "New in version 2.1" for `.. versionadded:: 2.1`, and "Tip" for `.. tip::`."""
        if argument:
            return nodes.paragraph("", "", *self._inline(f"{_LABELS.get(name, '')} {argument}"))
        label = self._inline(_LABELS.get(name, name.capitalize()).rstrip(":"))
        if has_body:  # a label alone leads into the first paragraph, as a field's name does
            return nodes.field_name("", "", *label)
        return nodes.paragraph("", "", *label)

    def _inline(self, text: str) -> list[nodes.Node]:
        parsed, _messages = self.state.inline_text(text, self.lineno)
        return parsed

    def _argument_and_body(self) -> tuple[str, StringList]:
        """Split the content into the text that follows the name, and the body. Any options between them are dropped.

        .. function:: drain(valve)      <- the argument, which may wrap
           :noindex:                    <- an option

           Empty the pump.              <- the body
        """
        lines = list(self.content)
        # The content does not show where it began, so that is taken from the source.
        first_line, _, rest = self.block_text.partition("\n")
        has_argument = bool(first_line.partition("::")[2].strip())
        may_have_options = bool(rest.partition("\n")[0].strip())
        at = 0
        if has_argument and lines:
            at = 1
            while at < len(lines) and lines[at].strip() and not _OPTION.match(lines[at]):
                at += 1
        argument = " ".join(lines[:at])
        if may_have_options and at < len(lines) and _OPTION.match(lines[at]):
            while at < len(lines) and lines[at].strip():
                at += 1
        return argument, self.content[at:]
