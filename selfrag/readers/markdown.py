"""Markdown, rendered to HTML in a way that loses none of the writer's words."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine, table
from markdown_it.token import Token

from selfrag.readers.html import read_html
from selfrag.readers.outline import Outline
from selfrag.text.clean import normalise

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+) *\n([\w\"'-]+ *[:=].*\n(?:(?>[\w\"'-]+ *[:=].*|[ \t#\[\]-].*|)\n)*?)(?:\1|\.\.\.) *$", re.M
)
_TITLE = re.compile(r"title *[:=] *(?:[>|][-+]?\s)?(.*)", re.IGNORECASE | re.DOTALL)
_TAG = re.compile(r"</?([A-Za-z][^\s/<>]*+)[^<>]*>|<(?!!--)")
_MAX_NESTING = 100
_VOID_TAGS = {"br", "hr", "img", "wbr"}
_PAIRED_TAGS = {
    *("a", "abbr", "b", "big", "blockquote", "caption", "center", "cite", "code", "dd", "del", "details", "div", "dl"),
    *("dt", "em", "figcaption", "figure", "font", "h1", "h2", "h3", "h4", "h5", "h6", "i", "ins", "kbd", "li", "mark"),
    *("ol", "p", "picture", "pre", "s", "samp", "script", "section", "small", "span", "strong", "style", "sub"),
    *("summary", "sup", "svg", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "tt", "u", "ul", "var"),
}
_PLAIN_WORD = re.compile(r"[(\"'“‘*]*[^\W_]+(?:[-'’.,][^\W_]+)*[)\"'”’*%.,:;!?]*|[-–—*]")


def read_markdown(text: str, outline: Outline) -> None:
    text = normalise(text)
    if front := _FRONT_MATTER.match(text.lstrip()):
        text = text.lstrip()[front.end() :]
        _read_front_matter(front[2], text, outline)
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}, renderer_cls=_Renderer).enable("table")
    parser.block.ruler.at("table", _whole_table, {"alt": ["paragraph", "reference"]})
    closed = {name.lower() for name in re.findall(r"</(\w+)\s*>", text)}
    tokens = parser.parse(text)
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):  # the parser drops what lies deeper
        raise RecursionError
    html = parser.renderer.render(tokens, parser.options, {"tags": _VOID_TAGS | (_PAIRED_TAGS & closed)})
    read_html(html, outline, whole_page=False)


def _read_front_matter(fields: str, body: str, outline: Outline) -> None:
    others = []
    for field in re.split(r"\n(?=\w)", fields):
        if not (match := _TITLE.match(field)):
            others.append(field)
        elif (title := match[1].strip().strip("\"'")) != body.lstrip().partition("\n")[0].lstrip("#").strip():
            outline.heading(0, title)
    outline.prose("; ".join(others))


def _whole_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Markdown drops the cells past the header's width. Put them in the last cell instead."""
    first = len(state.tokens)
    found = table(state, start, end, silent)
    source = ""
    cells: list[Token] = []
    for token in state.tokens[first:]:
        if token.type == "tr_open" and token.map:
            source, cells = getLine(state, token.map[0]).strip(), []
        elif token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close":
            written = escapedSplit(source.removeprefix("|"))
            cells[-1].content = "|".join(written[len(cells) - 1 :]).strip("| \t")
    return found


def _is_prose(text: str) -> bool:
    words = text.split()
    plain = sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words)
    return len(words) >= 4 and plain >= 0.9 * len(words) and words[-1][-1] in ".!?" and words[-1] != "."


class _Renderer(RendererHTML):
    def html_inline(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """A tag that is unknown or never closed is a placeholder, as in <your-key> or FROM <table>."""
        content = tokens[idx].content
        if content.count("<!--") > content.count("-->"):
            return escape(content)
        return _TAG.sub(lambda tag: tag[0] if (tag[1] or "").lower() in env["tags"] else escape(tag[0]), content)

    def html_block(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return self.html_inline(tokens, idx, options, env)

    def code_block(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        parts = re.split(r"\n\s*\n", tokens[idx].content)
        if all(map(_is_prose, parts)):
            return "".join(f"<p>{escape(part)}</p>" for part in parts)
        return super().code_block(tokens, idx, options, env)

    def em_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """Emphasis is dropped, but not the marks in 2*3*4 or __init__.py."""
        before, after = tokens[idx - 1].content[-1:] if idx else "", tokens[idx + 1 : idx + 3]
        if len(after) > 1 and after[1].nesting < 0:
            is_product = before.isdigit() and after[0].content[:1].isalnum()
            if is_product or (tokens[idx].markup == "__" and re.fullmatch("[a-z_]+", after[0].content)):
                after[0].content += tokens[idx].markup
                return tokens[idx].markup
        return ""

    def em_close(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return ""

    strong_open, strong_close = em_open, em_close

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return escape(self.renderInlineAsText(tokens[idx].children, options, env))

    def link_close(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        opening = next(tokens[at] for at in range(idx, -1, -1) if tokens[at].type == "link_open")
        url, label = str(opening.attrs["href"]), tokens[idx - 1]
        is_news = re.match(r"(?i)(https?|ftp)://|mailto:", url) and label.content != url.removeprefix("mailto:")
        shown = is_news and opening.markup != "autolink" and label.type != "image"
        return f"</a> ({escape(url)})" if shown else "</a>"
