"""Tables found by the gaps that run down between their columns, as in a financial statement."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from selfrag.readers.pdf.spans import GUTTER, Rule, Span, cell_text, join, rows
from selfrag.readers.plain import dangles
from selfrag.readers.tables import UNIT_LINE, VALUE, YEAR, Bold, Rows

_Line = list[Span]
_Band = tuple[float, float]

_MARKER = re.compile(r"\W|\(?\w{1,2}[.)]|\[\w+\]|\d+(\.\d+)+\.?")
_CONTENTS_LINE = re.compile(r"(?:\. ?){5}\s*(?:\d{1,4}|[ivx]+)$")
_CURRENCIES = ("$", "€", "£")
_FIGURES = re.compile(r"[$€£]? ?[-\d(),.%—]+(?: [$€£] ?[-\d(),.%—]*)+")
_LEADER = re.compile(r"(?: ?\.){4,} ?")
_MAX_LABEL_LINES = 4  # between two rows
_MAX_HEADER_LINES = 7


def with_aligned_tables(spans: list[Span], rules: list[Rule]) -> Iterator[Span]:
    """The lines of one column, with each run of lines that has aligned gaps made into a table.

    Figures show the columns best, so their rows are found first, and then the header above them.
    """
    lines = [_figures_whole(row) for row in rows(spans) if not _CONTENTS_LINE.search(row[-1].text)]
    for is_seed in (_has_figures, lambda line: len(line) > 1):
        done: list[_Line] = []
        at = 0
        while at < len(lines):
            body, bands = _run(lines, at) if is_seed(lines[at]) else ([], [])
            above = _above(done, body[0], bands) if body and is_seed is _has_figures else []
            cells, heads = _cells(above, body, bands, rules) if body else ([], 0)
            if _is_table(cells, body):
                top = replace(join((above + body)[0]), left=bands[0][0], right=bands[-1][1])
                done[len(done) - len(above) :] = [[replace(top, text="", cells=cells, heads=heads)]]
                at += len(body)
            else:
                done.append(lines[at])
                at += 1
        lines = done
    return map(join, lines)


def _figures_whole(line: _Line) -> _Line:
    """A currency sign stands at the left of its column, and a bracket or a percent sign may stand apart too."""
    if len(line) == 1:
        return line
    whole: _Line = []
    for span in (part for each in line for part in _parted(each)):
        if whole and whole[-1].text in _CURRENCIES:
            whole[-1] = replace(span, text=whole[-1].text + span.text)
        elif whole and span.text in (")", "%", ")%") and span.left - whole[-1].right < 2 * span.size:
            whole[-1] = replace(whole[-1], text=whole[-1].text + span.text, right=span.right)
        elif text := _LEADER.sub(" ", span.text).strip():
            whole.append(replace(span, text=text))
    return whole or line


def _parted(span: Span) -> _Line:
    """Figures that stand close together, or close to the next one's sign, were read as one phrase."""
    if not _FIGURES.fullmatch(span.text):
        return [span]
    width = (span.right - span.left) / len(span.text)
    parts = re.finditer(r"[$€£]|[^$€£ ]+", span.text)
    return [
        replace(span, text=at[0], left=span.left + at.start() * width, right=span.left + at.end() * width)
        for at in parts
    ]


def _has_figures(line: _Line) -> bool:
    return any(
        VALUE.fullmatch(span.text) and not (YEAR.search(span.text[-4:]) or span.text[-1] == ",") for span in line[1:]
    )


def _run(lines: list[_Line], start: int) -> tuple[list[_Line], list[_Band]]:
    """The lines from `start` that keep to the same columns, and how far each column reaches."""
    bands, end = [(span.left, span.right) for span in lines[start]], start + 1
    for at in range(start + 1, len(lines)):
        line, size = lines[at], lines[at][0].size
        drop = line[0].baseline - lines[at - 1][0].baseline
        is_resized = abs(size - lines[at - 1][0].size) > (0.2 if at > start + 1 else 0.3) * size
        if line[0].cells or is_resized or drop > 3.5 * size or at - end > _MAX_LABEL_LINES:
            break
        if len(line) == 1 and line[0].left < bands[0][1] + size:  # a group, or a label that wraps
            if line[0].right > bands[1][1] - size and not line[0].bold:
                break
            end += at == end and drop < 1.5 * size and line[0].text[0].islower()
            continue
        merged = _merge(bands + [(span.left, span.right) for span in line], GUTTER * size / 4)
        is_new_header = at > start + 1 and _is_header(line, bands) and _has_figures(lines[start])
        if len(merged) < len(bands) or len({_column(span, merged) for span in line}) < len(line) or is_new_header:
            break
        if len(line) == 1 and (drop > 1.5 * size and not VALUE.fullmatch(line[0].text)):
            break
        bands, end = merged, at + 1
    return lines[start:end], bands


def _is_header(line: _Line, bands: list[_Band]) -> bool:
    return len(line) > 1 and not _has_figures(line) and (line[0].left > bands[0][1] or line[-1].bold)


def _above(lines: list[_Line], first: _Line, bands: list[_Band]) -> list[_Line]:
    """The header, and any labels and rows of words between it and the first row of figures."""
    found: list[_Line] = []
    for line in reversed(lines[-3 * _MAX_HEADER_LINES :]):
        span, below = line[0], (found or [first])[0][0]
        is_label = len(line) == 1 and span.left < bands[0][1]
        has_header = any(len(each) > 1 or each[0].left > bands[0][1] for each in found)
        is_prose = is_label and (span.right > bands[1][0] or span.text.endswith("."))
        is_centred = len(line) == 1 and not is_label and span.left < bands[1][0] - 6 * span.size
        if span.cells or below.baseline - span.baseline > 3 * span.size or is_prose or (is_label and has_header):
            break
        if is_centred and span.bold and not has_header:  # such as ASSETS
            found.insert(0, [replace(span, left=bands[0][0] - span.size, right=bands[0][0])])
            continue
        is_caption = len(line) == 1 and has_header and below.baseline - span.baseline > 2 * span.size
        if (
            is_centred
            or is_caption
            or span.size > 1.25 * first[0].size
            or (len(line) > 1 and span.left < bands[0][1] < bands[1][1] < span.right)
        ):
            break
        found.insert(0, line)
    return (
        found
        if any(len(each) > 1 or each[0].left > bands[0][1] for each in found)
        else found[-1:] * first[0].text[0].islower()
    )


def _cells(above: list[_Line], body: list[_Line], bands: list[_Band], rules: list[Rule]) -> tuple[Rows, int]:
    """The rows, and how many of them are the header; 0 if that is left open."""
    labelled = [at for at, line in enumerate(above) if line[0].left < bands[0][1]]
    heads = next(
        (
            at
            for at in labelled
            if len(above[at]) == 1 or ((at > labelled[0] or above[0][-1].bold) and not above[at][-1].bold)
        ),
        len(above),
    )
    table = [_header_row(line, bands, rules) for line in above[:heads]]
    margin = min(line[0].left for line in above[heads:] + body)
    waiting: Span | None = None  # the label of the last row, while it has no figures
    for line, before in zip(above[heads:] + body, [None, *above[heads:], *body], strict=False):
        row = [""] * len(bands)
        for span in line:
            row[_column(span, bands)] = cell_text([span], row[_column(span, bands)])
        label = line[0] if row[0] else None
        is_close = before and line[0].baseline - before[0].baseline < 1.5 * line[0].size
        goes_on = waiting and is_close and (not label or _wraps(waiting, label, bands))
        hangs = is_close and (
            len(line) <= len(bands) / 2
            and not _has_figures(line)
            and (not label or label.text[0].islower() or dangles("".join(table[-1][:1] if table else [])))
        )
        if len(table) > heads and (goes_on or hangs):
            table[-1] = [f"{old} {new}".rstrip() if old else new for old, new in zip(table[-1], row, strict=True)]
        else:
            row[0] = type(row[0])("  " * round((line[0].left - margin) / 4) + row[0]) if label else ""
            table.append(row)
        waiting = label if len(line) == 1 and not any(table[-1][1:]) else None
    return table, heads


def _wraps(label: Span, following: Span, bands: list[_Band]) -> bool:
    is_full = label.right > bands[0][0] + 0.8 * (bands[0][1] - bands[0][0]) and len(label.text) > 40
    return (
        not label.text.endswith(":") and (is_full or not following.text[0].isupper()) and label.bold == following.bold
    )


def _header_row(line: _Line, bands: list[_Band], rules: list[Rule]) -> list[str]:
    """A name stands over the columns that its underline reaches, or else over those that it is central to."""
    row, centres = [""] * len(bands), [(left + right) / 2 for left, right in bands]
    names = [span for span in line if span.left >= bands[0][1] or span.right > bands[1][0]]
    row[0] = Bold(" ".join(span.text for span in line if span not in names))
    middles = [(span.left + span.right) / 2 for span in names]
    borders = [bands[0][1], *((a + b) / 2 for a, b in pairwise(middles)), bands[-1][1] + 1]
    for span, middle, (start, end) in zip(names, middles, pairwise(borders), strict=False):
        under = sorted((left, right) for left, top, right, _ in rules if 0 < top - span.baseline < span.size)
        pieces = [each for each in _merge(under, 1) if each[0] < span.right and span.left < each[1]]
        reach = (pieces[0][0], pieces[-1][1]) if pieces and pieces[0][0] > bands[0][0] else None
        nearest = min(range(1, len(bands)), key=lambda at: abs(centres[at] - middle))
        is_over_one = bands[nearest][0] - 2 * span.size < middle < bands[nearest][1] + span.size
        is_over_all = abs(middle - (bands[1][0] + bands[-1][1]) / 2) < 3 * span.size
        if reach and not any(reach[0] <= other <= reach[1] for other in middles if other != middle):
            start, end = reach
        elif len(names) >= len(bands) - 1 or (is_over_one and (len(names) > 1 or not is_over_all)):
            start = end = centres[nearest]
        elif not UNIT_LINE.fullmatch(span.text):
            half = min(middle - start, end - middle) + span.size
            start, end = middle - half, middle + half
        for at in [at for at in range(1, len(bands)) if start <= centres[at] <= end] or [nearest]:
            row[at] = Bold(f"{row[at]} {span.text}".strip())
    return row


def _column(span: Span, bands: list[_Band]) -> int:
    return (
        max(range(len(bands)), key=lambda at: (min(span.right, bands[at][1]) - max(span.left, bands[at][0]), -at))
        if span.left >= bands[0][1]
        else 0
    )


def _merge(bands: list[_Band], gap: float) -> list[_Band]:
    merged: list[_Band] = []
    for left, right in sorted(bands):
        if merged and left - merged[-1][1] < gap:
            merged[-1] = (merged[-1][0], max(merged[-1][1], right))
        else:
            merged.append((left, right))
    return merged


def _is_table(cells: Rows, lines: list[_Line]) -> bool:
    """Lists and code have aligned gaps too."""
    are_apart = all(len(line) > 1 and line[1].left - line[0].right > 2 * line[0].size for line in lines)
    if len(cells) < 2 or (len(cells) == 2 and len(cells[0]) == 2 and not are_apart):
        return False
    is_list = len(cells[0]) == 2 and all(_MARKER.fullmatch(row[0].strip()) for row in cells if all(row))
    return not is_list and not all(span.fixed for line in lines for span in line)
