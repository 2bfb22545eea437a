"""Put the sentences that passed back into the table, list or letter that they were written as."""

from collections.abc import Mapping, Sequence

from selfrag.roles import Line

_RUNS_ON = ("prose", "lead-in")
_ENDS_A_LETTER = ("sign-off", "name")


def rendered(layout: Sequence[Line], marks: Mapping[int, str]) -> str:
    """`marks` has those of each sentence that is released, such as "[1][2]", by its position in the draft."""
    text, gap = "", " "
    previous: Line | None = None
    for position, line in enumerate(layout):
        if line["kind"] not in ("row", "item") or not previous or previous["kind"] != line["kind"]:
            gap = max(gap, line["gap"], key=lambda each: each.count("\n"))  # a dropped line hands on its break
        if not _is_shown(line, layout[position + 1 :], marks):
            continue
        if previous:
            text += _gap_between(previous, line, gap)
        text += _marked(line, marks[line["sentence"]] if "sentence" in line else "")
        previous, gap = line, " "
    return text


def _is_shown(line: Line, following: Sequence[Line], marks: Mapping[int, str]) -> bool:
    """A header, heading or lead-in goes when nothing is left under it."""
    if "sentence" in line:
        return line["sentence"] in marks
    if line["kind"] not in ("header", "heading", "lead-in"):
        return True
    return any(each.get("sentence") in marks for each in _under(line, following))


def _under(line: Line, following: Sequence[Line]) -> Sequence[Line]:
    for position, each in enumerate(following):
        if line["kind"] == "header":
            has_ended = each["kind"] != "row"
        elif line["kind"] == "heading":
            has_ended = each["kind"] == "heading" and each["level"] <= line["level"]
        else:
            is_after_a_block = position > 0 and following[position - 1]["kind"] in ("row", "item", "code")
            has_ended = is_after_a_block and each["kind"] in (*_RUNS_ON, "heading")
        if has_ended:
            return following[:position]
    return following


def _gap_between(previous: Line, line: Line, written: str) -> str:
    before, kind = previous["kind"], line["kind"]
    if kind == "row" or (before == kind == "item") or (before in _ENDS_A_LETTER and kind == "name"):
        return "\n"
    if before in _RUNS_ON and kind in _RUNS_ON:
        return written
    if before == kind == "opening":  # "To:" and "Subject:" stand together, and apart from the greeting
        return "\n" if ":" in previous["text"] and ":" in line["text"].rstrip(":") else "\n\n"
    if "code" in (before, kind) or (before in _RUNS_ON and kind == "item"):
        return "\n" if written == " " else written
    return "\n\n"


def _marked(line: Line, marks: str) -> str:
    """Marks stand inside a row's last cell, and below a code block: anywhere else they would break it."""
    text = line["text"]
    if not marks:
        return text
    if line["kind"] == "row":
        return f"{text.removesuffix('|').rstrip()} {marks} |"
    return f"{text}\n{marks}" if text.endswith("```") else f"{text} {marks}"
