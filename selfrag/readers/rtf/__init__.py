"""Rich Text Format. The libraries for it give hidden, deleted and struck-out text as if it stood, and lose tables."""

import codecs
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from selfrag.errors import UnreadableFile
from selfrag.readers.furniture import add_furniture
from selfrag.readers.notes import cited
from selfrag.readers.outline import Outline
from selfrag.readers.rtf.body import Body, CellShape
from selfrag.readers.rtf.tokens import Control, tokens
from selfrag.readers.symbols import as_drawn, is_symbol_font

_MAX_DEPTH = 1000
_SIGNS = {
    **dict.fromkeys(["~", "tab", "line", "emspace", "enspace", "nestcell", "nestrow"], " "),
    **{"_": "-", "bullet": "•", "emdash": "—", "endash": "–"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"},
}
# By a font's \fcharset
_CODE_PAGES = {
    **{77: "mac-roman", 128: "cp932", 129: "cp949", 134: "gbk", 136: "cp950", 161: "cp1253", 162: "cp1254"},
    **{163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250"},
}
_MARGINS = {"header", "headerf", "headerl", "headerr", "footer", "footerf", "footerl", "footerr"}
_SET_APART = {"annotation", "atnauthor", "fonttbl", "footnote", "stylesheet", "title", *_MARGINS}
_UNREAD = {"colortbl", "fldinst", "info", "nonesttables", "nonshppict", "pict", "shprslt", "sp", "tc", "xe"}
_READ_THOUGH_OPTIONAL = {"annotation", "atnauthor", "footnote", "shpinst", "shppict"}  # after \*
_PARAGRAPH_ENDS = {"par", "sect", "\n", "\r"}
_BODY_TEXT = 9  # the outline level of what is no heading


@dataclass
class _Group:
    """What holds between a pair of braces, and in the pairs within it."""

    text: list[str] | None  # where its text goes; None if nowhere
    part: str = ""  # such as "footnote"; empty in the body
    font: int | None = None
    style: int = 0
    level: int | None = None  # in the outline, from 0
    depth: int = 0  # in a list
    stand_ins: int = 1  # characters that follow each \u, for programs that know no Unicode
    is_in_table: bool = False
    is_raised: bool = False
    unseen: frozenset[str] = field(default_factory=frozenset)  # each reason, such as "strike"


def read_rtf(path: Path, outline: Outline) -> None:
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8).lstrip()
    if not content.startswith(b"{\\rtf"):
        raise UnreadableFile("damaged, or not of the kind that its name says; open it and save it again")
    _Reader(outline).read(content)


class _Reader:
    def __init__(self, outline: Outline) -> None:
        self._outline, self._body = outline, Body(outline)
        self._groups = [_Group(self._body.text)]
        self._code_page = "cp1252"
        self._default_font: int | None = None
        self._font_names: dict[int | None, str] = {}
        self._font_code_pages: dict[int | None, str] = {}
        self._style_levels: dict[int, int] = {}
        self._margins: list[str] = []
        self._author = ""  # of the next comment
        self._to_skip = 0  # stand-ins
        self._is_optional = False  # the last control was \*
        self._is_in_hidden_text = self._is_in_power = False

    def read(self, content: bytes) -> None:
        for token in tokens(content):
            if isinstance(token, bytes):
                self._add_bytes(token)
            elif token.word == "}" and len(self._groups) == 2:
                break
            else:
                self._obey(token)
        else:
            self._outline.warnings.append("it is cut short; copy it again")
        self._end_paragraph()
        self._body.end_table()
        add_furniture(self._margins, self._outline)

    def _obey(self, control: Control) -> None:
        word, group = control.word, self._groups[-1]
        is_optional, self._is_optional, self._to_skip = self._is_optional, word == "*", 0
        if word == "{":
            if len(self._groups) > _MAX_DEPTH:
                raise RecursionError
            self._groups.append(replace(group))
        elif word == "}":
            self._close_group()
        elif word == "title" and group.part == "info":
            group.part, group.text = word, []
        elif group.text is None:
            return
        elif word in _UNREAD or (is_optional and word not in _READ_THOUGH_OPTIONAL):
            if word == "pict" and not group.part:
                self._outline.leave_out("picture")
            group.part, group.text = word, None
        elif word in _SET_APART:
            self._groups[-1] = replace(group, part=word, text=[], is_raised=False)
        elif not self._write(control):
            self._set_look(control)
            self._set_layout(control)

    def _write(self, control: Control) -> bool:
        """Act on a control that adds or ends text. Says whether it was one."""
        word, group = control.word, self._groups[-1]
        if word == "u" and control.number is not None:
            self._add(chr(control.number % 0x10000))
            self._to_skip = group.stand_ins
        elif word in _SIGNS:
            self._add(_SIGNS[word])
        elif word in _PARAGRAPH_ENDS:
            self._end_paragraph()
        elif word in ("cell", "row") and group.part:
            self._add("\n")
        elif word == "cell":
            self._body.end_cell()
        elif word == "row":
            self._body.end_row()
        elif word in ("listtext", "pntext") and not group.part and not group.is_in_table:
            group.text = self._body.mark
        else:
            return False
        return True

    def _set_look(self, control: Control) -> None:
        group = self._groups[-1]
        match control:
            case Control("plain"):
                group.font, group.is_raised, group.unseen = None, False, frozenset()
            case Control("v" | "deleted" | "strike" | "striked" as reason, 0):
                group.unseen -= {reason}
            case Control("v" | "deleted" | "strike" | "striked" as reason):
                group.unseen |= {reason}
            case Control("super" | "sub" | "nosupersub" as position, number):
                group.is_raised = position == "super" and number != 0
            case Control("f", number):
                group.font = number
            case Control("deff", number):
                self._default_font = number
            case Control("fcharset", int(number)) if number in _CODE_PAGES:
                self._font_code_pages[group.font] = _CODE_PAGES[number]
            case Control("ansicpg", number):
                with suppress(LookupError):
                    self._code_page = codecs.lookup(f"cp{number}").name
            case Control("uc", int(number)):
                group.stand_ins = max(number, 0)

    def _set_layout(self, control: Control) -> None:
        group, shapes = self._groups[-1], self._body.shapes
        match control:
            case Control("pard"):
                group.style, group.level, group.depth, group.is_in_table = 0, None, 0, False
            case Control("s", int(number)):
                group.style = number
            case Control("outlinelevel", int(number)) if group.part == "stylesheet":
                self._style_levels[group.style] = number
            case Control("outlinelevel", number):
                group.level = number
            case Control("ilvl", int(number)):
                group.depth = number
            case Control("intbl"):
                group.is_in_table = True
            case _ if group.part:
                pass
            case Control("trowd"):
                shapes[:] = [CellShape()]
            case Control("clvmrg"):
                shapes[-1].continues_above = True
            case Control("clmrg"):
                shapes[-1].continues_left = True
            case Control("cellx", int(number)):
                shapes[-1].right_edge = number
                shapes.append(CellShape())

    def _add_bytes(self, content: bytes) -> None:
        group = self._groups[-1]
        content, self._to_skip = content[self._to_skip :], max(self._to_skip - len(content), 0)
        if group.text is None or not content:
            return
        if group.part == "fonttbl":
            self._font_names.setdefault(group.font, content.decode("latin-1").strip(" ;"))
            return
        font = self._default_font if group.font is None else group.font
        is_signs = is_symbol_font(self._font_names.get(font, ""))
        self._add(
            content.decode("latin-1" if is_signs else self._font_code_pages.get(font, self._code_page), "replace")
        )

    def _add(self, text: str) -> None:
        group = self._groups[-1]
        is_hidden = "v" in group.unseen
        if is_hidden and not self._is_in_hidden_text:
            self._outline.leave_out("hidden passage")
        self._is_in_hidden_text = is_hidden
        if group.text is None or group.unseen:
            return
        is_power = group.is_raised and text.lstrip("-−").isdecimal()
        if is_power and not self._is_in_power:
            text = f"^{text}"
        self._is_in_power = is_power
        group.text.append(as_drawn(text, self._font_names.get(group.font, "")))

    def _end_paragraph(self) -> None:
        group = self._groups[-1]
        if group.part or group.is_in_table:
            self._add("\n")
            return
        level = self._style_levels.get(group.style, _BODY_TEXT) if group.level is None else group.level
        self._body.end_paragraph(level + 1 if level < _BODY_TEXT else None, group.depth)

    def _close_group(self) -> None:
        closed = self._groups.pop()
        if closed.text is None or not closed.part or closed.text is self._groups[-1].text:
            return
        text = "".join(closed.text)
        if closed.part == "footnote":
            self._add(cited(" ".join(text.split())))
        elif closed.part == "title":
            self._outline.stated["title"] = text
        elif closed.part == "atnauthor":
            self._author = text
        elif closed.part == "annotation":
            self._outline.comment(text, self._author)
        elif closed.part in _MARGINS:
            self._margins += text.split("\n")
