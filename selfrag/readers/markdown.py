"""Markdown, rendered to HTML in a way that loses none of the writer's words."""

import re
from html import unescape

from lxml.html import HtmlElement
from pyromark import Markdown, Options

from selfrag.readers.html import parse_html, read_tree
from selfrag.readers.html_content import remove_hidden
from selfrag.readers.html_panels import open_panels
from selfrag.readers.html_styles import apply_style_sheets
from selfrag.readers.myst import as_plain_markdown
from selfrag.readers.outline import Outline
from selfrag.text.clean import normalise

# Lines of "key: value" or "key = value", between two lines of "---" (YAML) or "+++" (TOML).
_FRONT_MATTER = re.compile(
    r"""(?P<fence>---|\+\+\+)[ ]*\n
        (?P<fields>[\w"'-]+[ ]*[:=].*\n                       # the first line is a field;
          (?:(?>[\w"'-]+[ ]*[:=].*|[ \t\#\[\]-].*|)\n)*?)     # the others may also go on, comment or be empty
        (?:(?P=fence)|\.\.\.)[ ]*$""",
    re.MULTILINE | re.VERBOSE,
)
_FIELD = re.compile(r"(?P<name>[\w-]+) *[:=] *(?:[>|][-+]?\s)?(?P<value>.*)", re.DOTALL)  # "title: >" folds its value
_STATED = {"title": "title", "date": "date", "updated": "date", "effective": "date", "version": "version"}
# A whole tag, a "<" that only starts like one, or a comment that is never closed.
_TAG = re.compile(r"</?(?P<name>[A-Za-z][^\s/<>]*+)[^<>]*>|<(?=[A-Za-z/?]|![^-])|<!--(?![\s\S]{0,20000}?-->)")
_CLOSING_TAG = re.compile(r"</(\w+)\s*>")
_AUTOLINK = re.compile("^(?:https?|ftp|mailto):|@")  # <https://example.org>, <ann@example.org>
_ABSOLUTE_LINK = re.compile(r"(?i)(?:https?|ftp)://|mailto:")
_VOID_TAGS = {"br", "hr", "img", "input", "wbr"}
_PAIRED_TAGS = {
    *("a", "abbr", "b", "big", "blockquote", "caption", "center", "cite", "code", "dd", "del", "details", "div", "dl"),
    *("dt", "em", "figcaption", "figure", "font", "h1", "h2", "h3", "h4", "h5", "h6", "i", "ins", "kbd", "li", "mark"),
    *("ol", "p", "picture", "pre", "s", "samp", "script", "section", "small", "span", "strike", "strong", "style"),
    *("sub", "summary", "sup", "svg", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "tt", "u", "ul", "var"),
}
_NO_EMPHASIS = re.compile(r"(?<=\d)\*+(?=[^\W_])|\b__[a-z]\w{0,40}__\b|~(?<!~~)(?!~)")  # 2*3*4, __init__.py, ~5
_TABLE_BODY = re.compile(r"^(?= *\|? *:?-+:? *\|)(?P<rule>[-:| ]+)\n(?P<rows>(?:.*\|.*\n?)+)", re.MULTILINE)
_BAR = re.compile(r"(?<!\\)\|")  # "\|" is a bar within a cell
_UNMARKED_CODE = re.compile(r"<pre><code>([^<]*)</code></pre>")  # with no language
_PLAIN_WORD = re.compile(
    r"[(\"'“‘*]*[^\W_]+(?:[-'’.,][^\W_]+)*[)\"'”’*%.,:;!?]*|[-–—*]"
)  # "(well-kept)," but not "a=1"
# Code points that no text uses stand in for marks that the parser must not act on.
_HIDE = str.maketrans("<*_|~", "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4")
_SHOW = {"\ufdd0": "&lt;", "\ufdd1": "*", "\ufdd2": "_", "\ufdd3": "|", "\ufdd4": "~"}
_PARSER = Markdown(
    options=Options.ENABLE_TABLES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_TASKLISTS | Options.ENABLE_FOOTNOTES
)


def read_markdown(text: str, outline: Outline) -> None:
    text = normalise(text)
    front = _FRONT_MATTER.match(text.lstrip())
    if front:
        text = text.lstrip()[front.end() :]
        _read_front_matter(front["fields"], text, outline)
    root = parse_html(_as_html(as_plain_markdown(text)))
    if root is not None:
        apply_style_sheets(root)
        open_panels(root)
        remove_hidden(root, outline)
        _spell_out_links(root)
        read_tree(root, outline)


def _read_front_matter(fields: str, body: str, outline: Outline) -> None:
    """The title is the top heading, unless the body starts with it too. The other fields are one paragraph."""
    first_heading = body.lstrip().partition("\n")[0].lstrip("#").strip()
    others = []
    for field in re.split(r"\n(?=\w)", fields):
        found = _FIELD.match(field)
        name = found["name"].lower() if found else ""
        value = found["value"].strip().strip("\"'") if found else ""
        if name in _STATED:
            outline.stated[_STATED[name]] = value
        if name != "title":
            others.append(field)
        elif value != first_heading:
            outline.heading(0, value)
    outline.prose("; ".join(others))


def _as_html(text: str) -> str:
    text = _with_placeholders_hidden(text)
    text = _NO_EMPHASIS.sub(lambda marks: marks[0].translate(_HIDE), text)
    text = _TABLE_BODY.sub(_with_surplus_cells_kept, text)
    html = _PARSER.html(text)
    for hidden, shown in _SHOW.items():
        html = html.replace(hidden, shown)
    return _UNMARKED_CODE.sub(_as_prose_if_it_is, html)


def _with_placeholders_hidden(text: str) -> str:
    """A tag that is unknown or never closed is a placeholder, as in <your-key> or FROM <table>."""
    closed = {name.lower() for name in _CLOSING_TAG.findall(text)}
    markup = _VOID_TAGS | (_PAIRED_TAGS & closed)

    def hide(tag: re.Match[str]) -> str:
        name = (tag["name"] or "").lower()
        if name in markup or _AUTOLINK.search(name):
            return tag[0]
        return "<".translate(_HIDE) + tag[0][1:]

    return _TAG.sub(hide, text)


def _with_surplus_cells_kept(table: re.Match[str]) -> str:
    """Markdown drops the cells past the header's width. Put them in the last cell instead."""
    width = table["rule"].strip(" |").count("|") + 1
    lines = [table["rule"]]
    for line in table["rows"].split("\n"):
        cells = _BAR.split(line.strip().removeprefix("|").removesuffix("|"))
        if len(cells) > width:
            last = "|".translate(_HIDE).join(cells[width - 1 :])
            line = "|".join(["", *cells[: width - 1], last, ""])
        lines.append(line)
    return "\n".join(lines)


def _as_prose_if_it_is(code: re.Match[str]) -> str:
    """People indent a paragraph for its look, which Markdown takes for code."""
    paragraphs = re.split(r"\n\s*\n", code[1])
    if all(_is_prose(unescape(paragraph)) for paragraph in paragraphs):
        return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return code[0]


def _is_prose(text: str) -> bool:
    """A sentence of plain words. "docker build -t app ." ends with a full stop too, but not with a word's."""
    words = text.split()
    if len(words) < 4 or words[-1] == "." or not words[-1].endswith((".", "!", "?")):
        return False
    plain = [word for word in words if _PLAIN_WORD.fullmatch(word)]
    return len(plain) >= 0.9 * len(words)


def _spell_out_links(root: HtmlElement) -> None:
    """An absolute link reads "text (url)", and an image as its alt text. An icon in a cell is read with its table."""
    for link in root.iter("a"):
        url = link.get("href", "")
        has_own_words = link.text_content() not in ("", url.removeprefix("mailto:"))
        if _ABSOLUTE_LINK.match(url) and has_own_words:
            link.tail = f" ({url}){link.tail or ''}"
    for image in root.iter("img"):
        image.text = None if image.getparent().tag == "td" else image.get("alt")
