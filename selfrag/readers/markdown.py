"""Markdown, rendered to HTML in a way that loses none of the writer's words."""

import re
from html import unescape

from pyromark import Markdown, Options

from selfrag.readers.html import parse_html, read_tree
from selfrag.readers.outline import Outline
from selfrag.text.clean import normalise

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+) *\n([\w\"'-]+ *[:=].*\n(?:(?>[\w\"'-]+ *[:=].*|[ \t#\[\]-].*|)\n)*?)(?:\1|\.\.\.) *$", re.M
)
_FIELD = re.compile(r"([\w-]+) *[:=] *(?:[>|][-+]?\s)?(.*)", re.DOTALL)
_STATED = {"title": "title", "date": "date", "updated": "date", "effective": "date", "version": "version"}
_TAG = re.compile(r"</?([A-Za-z][^\s/<>]*+)[^<>]*>|<(?=[A-Za-z/?]|![^-])|<!--(?![\s\S]{0,20000}?-->)")
_VOID_TAGS = {"br", "hr", "img", "input", "wbr"}
_PAIRED_TAGS = {
    *("a", "abbr", "b", "big", "blockquote", "caption", "center", "cite", "code", "dd", "del", "details", "div", "dl"),
    *("dt", "em", "figcaption", "figure", "font", "h1", "h2", "h3", "h4", "h5", "h6", "i", "ins", "kbd", "li", "mark"),
    *("ol", "p", "picture", "pre", "s", "samp", "script", "section", "small", "span", "strike", "strong", "style"),
    *("sub", "summary", "sup", "svg", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "tt", "u", "ul", "var"),
}
_NO_EMPHASIS = re.compile(r"(?<=\d)\*+(?=[^\W_])|\b__[a-z]\w{0,40}__\b|~(?<!~~)(?!~)")  # 2*3*4, __init__.py, ~5
_TABLE = re.compile(r"^(?= *\|? *:?-+:? *\|)([-:| ]+)\n((?:.*\|.*\n?)+)", re.MULTILINE)
_PIPE = re.compile(r"(?<!\\)\|")
_CODE = re.compile(r"<pre><code>([^<]*)</code></pre>")
_PLAIN_WORD = re.compile(r"[(\"'“‘*]*[^\W_]+(?:[-'’.,][^\W_]+)*[)\"'”’*%.,:;!?]*|[-–—*]")
# Code points that no text uses stand in for marks that the parser must not act on.
_HIDE = str.maketrans("<*_|~", "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4")
_SHOW = {"\ufdd0": "&lt;", "\ufdd1": "*", "\ufdd2": "_", "\ufdd3": "|", "\ufdd4": "~"}
_PARSER = Markdown(options=Options.ENABLE_TABLES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_TASKLISTS)


def read_markdown(text: str, outline: Outline) -> None:
    text = normalise(text)
    if front := _FRONT_MATTER.match(text.lstrip()):
        text = text.lstrip()[front.end() :]
        _read_front_matter(front[2], text, outline)
    html = _PARSER.html(_protected(text))
    for hidden, shown in _SHOW.items():
        html = html.replace(hidden, shown)
    if (root := parse_html(_CODE.sub(_indented_prose, html))) is None:
        return
    for link in root.iter("a"):
        url = link.get("href", "")
        if re.match(r"(?i)(https?|ftp)://|mailto:", url) and link.text_content() not in (
            "",
            url.removeprefix("mailto:"),
        ):
            link.tail = f" ({url}){link.tail or ''}"
    for image in root.iter("img"):
        image.text = None if image.getparent().tag == "td" else image.get("alt")
    read_tree(root, outline)


def _read_front_matter(fields: str, body: str, outline: Outline) -> None:
    others = []
    for field in re.split(r"\n(?=\w)", fields):
        match = _FIELD.match(field)
        name, value = (match[1].lower(), match[2].strip().strip("\"'")) if match else ("", "")
        if name in _STATED:
            outline.stated[_STATED[name]] = value
        if name != "title":
            others.append(field)
        elif value != body.lstrip().partition("\n")[0].lstrip("#").strip():
            outline.heading(0, value)
    outline.prose("; ".join(others))


def _protected(text: str) -> str:
    """A tag that is unknown or never closed is a placeholder, as in <your-key> or FROM <table>."""
    tags = _VOID_TAGS | (_PAIRED_TAGS & {name.lower() for name in re.findall(r"</(\w+)\s*>", text)})

    def hide(tag: re.Match[str]) -> str:
        is_markup = (name := (tag[1] or "").lower()) in tags or re.search("^(?:https?|ftp|mailto):|@", name)
        return tag[0] if is_markup else tag[0].translate(_HIDE)[0] + tag[0][1:]

    text = _NO_EMPHASIS.sub(lambda marks: marks[0].translate(_HIDE), _TAG.sub(hide, text))
    return _TABLE.sub(_whole_rows, text)


def _whole_rows(table: re.Match[str]) -> str:
    """Markdown drops the cells past the header's width. Put them in the last cell instead."""
    width, lines = table[1].strip(" |").count("|") + 1, [table[1]]
    for line in table[2].split("\n"):
        cells = (
            _PIPE.split(line.strip().removeprefix("|").removesuffix("|"), width - 1) if line.count("|") >= width else []
        )
        lines.append(
            f"|{'|'.join(cells[:-1])}|{_PIPE.sub(chr(0xFDD3), cells[-1])}|"
            if cells and _PIPE.search(cells[-1])
            else line
        )
    return "\n".join(lines)


def _indented_prose(code: re.Match[str]) -> str:
    parts = re.split(r"\n\s*\n", code[1])
    return "".join(f"<p>{part}</p>" for part in parts) if all(_is_prose(unescape(each)) for each in parts) else code[0]


def _is_prose(text: str) -> bool:
    words = text.split()
    plain = sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words)
    return len(words) >= 4 and plain >= 0.9 * len(words) and words[-1][-1] in ".!?" and words[-1] != "."
