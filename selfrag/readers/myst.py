"""What documentation tools add to Markdown (MyST, MkDocs, Docusaurus, GitHub), rewritten as plain Markdown."""

import re
from collections.abc import Iterator
from textwrap import dedent

from selfrag.text.clean import between_bars

_FENCE = re.compile(r"(?P<indent> *)(?P<fence>`{3,}|~{3,}|:{3,}) *(?P<info>[^`]*|\{.*)")
# "{note} Title" or, after colons, "note Title", "tip[Title]" and "{.callout-note}"
_DIRECTIVE = re.compile(r"\{?(?:\.callout-|\.)?(?P<name>[\w:-]*)[^}\[ ]*(?:[^}]*\})? *\[?(?P<argument>.*?)\]?")
_INDENTED_BLOCK = re.compile(r'(?P<indent> *)(?:(?:!!!|\?\?\?\+?) (?P<name>[\w-]+)[\w ]*|===)(?: ?"(?P<title>.*)")? *')
_OPTION = re.compile(r" *:(?P<name>[\w-]+):(?: +(?P<value>.*))?")  # ":class: tip"
_UNSEEN_LINE = re.compile(r" *(?:\([\w:./ -]+\)=|\+\+\+.*|\{[#.][^{}]*\}) *")  # "(label)=", a cell's end, "{#id}"
_ALERT = re.compile(r"(?P<quote> *> *)\[!(?P<name>[A-Za-z]+)\][-+]? *")  # "> [!NOTE]"
_HEADING_ID = re.compile(r"(?<=\S) +\{:? ?#[^{}]*\} *$")  # "## Setup {#setup}"
# {ref}`the rule <label>`; or else other code, which may show a role
_ROLE_OR_CODE = re.compile(r"(?:\{(?P<role>[\w:-]+)\})?(?P<ticks>`+)(?P<text>[^`].{0,500}?)(?P=ticks)(?!`)", re.DOTALL)
_TARGET = re.compile(r"\s*<[^<>]*>$")
_SIGNS = re.compile(r"(?m)^ *(?:(?:```+|~~~+) *\{|:::|!!! |\?\?\?|=== \"|> *\[!|\(.*\)= *$)|\}`|\{:? ?#")
_MYST_SIGNS = re.compile(r"(?m)^ *(?:[`:]{3,} *\{\w|\(.*\)= *$)|\{[\w:-]+\}`")

_NOTES = {
    *("admonition", "attention", "caution", "danger", "error", "hint", "important", "info", "note", "seealso"),
    *("tip", "todo", "warning"),
}
_VERSION_NOTES = {"versionadded": "Added in", "versionchanged": "Changed in", "deprecated": "Deprecated since"}
_CODE = {"code", "code-block", "code-cell", "sourcecode", "math", "mermaid", "eval-rst", "csv-table", "r", "python"}
_UNSEEN = {"toctree", "contents", "index", "include", "literalinclude", "raw", "meta", "bibliography", "highlight"}
_PANELS = {"tab", "tab-item", "dropdown", "details", "card", "grid-item-card", "topic", "sidebar"}
_UNTITLED = {"tab-set", "grid", "grid-item", "container", "div", "only", "glossary", "margin"}


def as_plain_markdown(text: str) -> str:
    if not _SIGNS.search(text):
        return text
    return "\n".join(_rewritten(text.split("\n"), has_comments=bool(_MYST_SIGNS.search(text))))


def _rewritten(lines: list[str], has_comments: bool) -> Iterator[str]:
    """Code in an ordinary fence is left as it is. Only in MyST is a line that starts with "%" a comment."""
    prose: list[str] = []
    at = 0
    while at < len(lines):
        fence, block = _FENCE.fullmatch(lines[at]), _INDENTED_BLOCK.fullmatch(lines[at])
        if fence:
            end = _closing_line(lines, at, fence["fence"])
            written = _fenced(fence, lines[at : end + 1], lines[at + 1 : end], has_comments)
        elif block and (block["name"] or block["title"]):
            end = _last_indented_line(lines, at, block["indent"])
            body = _directive(block["name"] or "tab", block["title"] or "", lines[at + 1 : end + 1], has_comments)
            written = _indented(body, block["indent"])
        else:
            if not (_UNSEEN_LINE.fullmatch(lines[at]) or (has_comments and lines[at].startswith("%"))):
                prose.append(lines[at])
            at += 1
            continue
        yield from _prose(prose)
        yield from written
        prose, at = [], end + 1
    yield from _prose(prose)


def _closing_line(lines: list[str], start: int, fence: str) -> int:
    """Blocks between colons may nest with fences of one length, so those that open are counted."""
    depth = 0
    for at in range(start + 1, len(lines)):
        line = lines[at].strip()
        if line.startswith(fence) and not line.strip(fence[0]):
            if not depth:
                return at
            depth -= 1
        elif fence[0] == ":" and line.startswith(fence):
            depth += 1
    return len(lines)


def _last_indented_line(lines: list[str], start: int, indent: str) -> int:
    end = start
    while end + 1 < len(lines) and (not lines[end + 1].strip() or lines[end + 1].startswith((f"{indent}  ", "\t"))):
        end += 1
    return end


def _fenced(fence: re.Match[str], whole: list[str], body: list[str], has_comments: bool) -> list[str]:
    info = fence["info"].strip()
    is_directive = fence["fence"][0] == ":" or bool(re.match(r"\{[\w:-]+\}", info))
    directive = _DIRECTIVE.fullmatch(info) if is_directive else None
    if not directive:
        return whole
    return _indented(_directive(directive["name"].lower(), directive["argument"], body, has_comments), fence["indent"])


def _indented(lines: list[str], indent: str) -> list[str]:
    return ["", *(indent + line for line in lines), ""]


def _directive(name: str, argument: str, body: list[str], has_comments: bool) -> list[str]:
    """A directive's text. A note's kind goes before its first words: "Warning: Stop the server first."."""
    body, options = _without_options(dedent("\n".join(body)).split("\n"))
    if name in _UNSEEN:
        return []
    if name in _CODE:
        title = argument if name == "csv-table" else options.get("caption", "")
        return [title, "", "~~~~~~~~text", *body, "~~~~~~~~"]
    argument = _without_roles(argument)
    if name == "list-table":
        return [argument, "", *_prose(_list_table(body, has_header=options.get("header-rows", "0") != "0"))]
    lines = list(_rewritten(body, has_comments))
    if name in ("figure", "image"):
        return [f"![{options.get('alt', '')}](<{argument}>)", "", *lines]
    if name in _PANELS and argument:
        return [f"<details><summary>{argument}</summary>", "", *lines, "", "</details>"]
    if name in _VERSION_NOTES:
        return _labelled(f"{_VERSION_NOTES[name]} version {argument}", lines)
    if name in _NOTES:
        label = "See also" if name == "seealso" else name.capitalize()
        if argument.endswith(".") or not any(lines):  # the text starts on the directive's own line
            return _labelled(label, [argument, *lines])
        return _labelled(argument or label, lines)
    return lines if name in _UNTITLED else [argument, "", *lines]


def _without_options(body: list[str]) -> tuple[list[str], dict[str, str]]:
    """Options come first, as ":name: value" lines or between two lines of "---"."""
    if body[0] == "---" and "---" in body[1:]:
        end = body.index("---", 1)
        body = [f":{line}" for line in body[1:end] if not line.startswith(" ")] + body[end + 1 :]
    options: dict[str, str] = {}
    for at, line in enumerate(body):
        option = _OPTION.fullmatch(line)
        if not option:
            return body[at:], options
        options[option["name"]] = option["value"] or ""
    return [], options


def _labelled(label: str, lines: list[str]) -> list[str]:
    first, _, rest = "\n".join(lines).strip("\n").partition("\n")
    starts_a_block = first.startswith(("- ", "* ", "1.", "|", "```", "~~~", "#", "<"))
    return [f"{label}:", "", first, *rest.split("\n")] if starts_a_block else [f"{label}: {first}", *rest.split("\n")]


def _list_table(body: list[str], has_header: bool) -> list[str]:
    """A table written as a list of lists: "* - a" starts a row, and "  - b" a further cell."""
    rows: list[list[str]] = []
    for line in filter(str.strip, body):
        if line.startswith(("*", "-")) or not rows:
            rows.append([])
            line = line[1:]
        text = line.strip()
        if text.startswith(("- ", "* ")) or text == "-":
            rows[-1].append(text[2:])
        elif rows[-1]:
            rows[-1][-1] += f" {text}"
    width = max(map(len, rows), default=0)
    header = rows.pop(0) if has_header and rows else [""] * width
    return [between_bars(cells) for cells in [header, ["-"] * width, *rows]]


def _prose(lines: list[str]) -> list[str]:
    if not lines:
        return []
    written = []
    for line in _without_roles("\n".join(lines)).split("\n"):
        alert = _ALERT.match(line)
        if alert:
            line = f"{alert['quote']}{alert['name'].capitalize()}: {line[alert.end() :]}"
        written.append(_HEADING_ID.sub("", line) if line.startswith("#") else line)
    return written


def _without_roles(text: str) -> str:
    """The words that each role shows: "the rule" for {ref}`the rule <label>`."""

    def words(found: re.Match[str]) -> str:
        role, text = found["role"], found["text"]
        if not role:
            return found[0]
        if role in ("sup", "superscript"):
            return f"^{text}"
        if role in ("del", "strike"):
            return ""
        if text.startswith("~"):  # only the last part of a name is shown
            text = text[1:].rpartition(".")[2]
        return f"{found['ticks']}{_TARGET.sub('', text) or text.strip('<>')}{found['ticks']}"

    return _ROLE_OR_CODE.sub(words, text)
