"""Finds the header above the figures of an unruled table, and the columns that each of its names stands over."""

from dataclasses import replace
from itertools import pairwise

from selfrag.readers.pdf.bands import Band, merged
from selfrag.readers.pdf.spans import Box, Line, Span
from selfrag.readers.tables import UNIT_LINE, Bold

_MAX_LINES_ABOVE = 21
_MAX_STEP_EMS = 3  # from one baseline down to the next
_CAPTION_STEP_EMS = 2  # a lone line further than this above the header is a caption
_CENTRED_EMS = 6  # a lone line that starts this far left of the values is centred on the page, not over them
_HEADING_SCALE = 1.25  # a line this much larger than the figures is a heading
_OVER_ALL_EMS = 3  # the most by which a name over all the values is off their centre


def lines_above(lines: list[Line], first_row: Line, bands: list[Band]) -> list[Line]:
    """The last of `lines` that belong to the table: its header, and any labels between that and its first figures.

    They are taken from the bottom up, until one is prose, a caption or a heading.
    """
    labels = bands[0]
    found: list[Line] = []
    has_header = False
    below = first_row[0]
    for line in reversed(lines[-_MAX_LINES_ABOVE:]):
        span = line[0]
        step = below.baseline - span.baseline
        if span.cells or step > _MAX_STEP_EMS * span.size:
            break
        if _is_centred(line, bands):
            if has_header or not span.bold:
                break
            # It names a group of rows, such as ASSETS, so it becomes a label to the left of theirs.
            line = [replace(span, left=labels.left - span.size, right=labels.left)]
        elif span.size > _HEADING_SCALE * first_row[0].size or _is_text_above(line, bands, step, has_header):
            break
        found.insert(0, line)
        below = line[0]
        if len(line) > 1 or below.left > labels.right:
            has_header = True
    if has_header:
        return found
    # With no header, only the start of a label that wraps belongs to the table.
    return found[-1:] if first_row[0].text[0].islower() else []


def _is_centred(line: Line, bands: list[Band]) -> bool:
    """Whether the line is one span that starts between the labels and the values, well short of the values."""
    span = line[0]
    return len(line) == 1 and bands[0].right <= span.left < bands[1].left - _CENTRED_EMS * span.size


def _is_text_above(line: Line, bands: list[Band], step: float, is_above_header: bool) -> bool:
    """Whether a line is prose or a caption, and no part of the table. `step` is its height above the next line."""
    span, labels, first_values = line[0], bands[0], bands[1]
    starts_among_labels = span.left < labels.right
    if len(line) > 1:
        return starts_among_labels and labels.right < first_values.right < span.right
    if starts_among_labels:
        return is_above_header or span.right > first_values.left or span.text.endswith(".")
    return is_above_header and step > _CAPTION_STEP_EMS * span.size


def count_header_lines(above: list[Line], bands: list[Band]) -> int:
    """How many of the lines above the figures are the header. The rest are labels, or rows of words.

    A line with a label ends the header if it has nothing else, or if it is not bold and comes under a bold top line
    or under another label.
    """
    is_under_label = False
    for at, line in enumerate(above):
        if line[0].left >= bands[0].right:
            continue
        is_plain_row = not line[-1].bold and (is_under_label or above[0][-1].bold)
        if len(line) == 1 or is_plain_row:
            return at
        is_under_label = True
    return len(above)


def header_row(line: Line, bands: list[Band], rules: list[Box]) -> list[str]:
    """A cell for each column. A name over several, as "Year ended" is over "2024" and "2023", is in each of them."""
    names = [span for span in line if span.left >= bands[0].right or span.right > bands[1].left]
    row = [""] * len(bands)
    row[0] = Bold(" ".join(span.text for span in line if span not in names))
    for name, room in zip(names, _rooms(names, bands), strict=False):
        reach = _reach(name, room, names, bands, rules)
        covered = [at for at in range(1, len(bands)) if reach.holds(bands[at].centre)]
        for at in covered or [_nearest_column(name, bands)]:
            row[at] = Bold(f"{row[at]} {name.text}".strip())
    return row


def _rooms(names: list[Span], bands: list[Band]) -> list[Band]:
    """Share the width of the values among the names: each has as far as halfway to its neighbours."""
    halfways = [(name.centre + following.centre) / 2 for name, following in pairwise(names)]
    borders = [bands[0].right, *halfways, bands[-1].right + 1]
    return [Band(left, right) for left, right in pairwise(borders)]


def _reach(name: Span, room: Band, names: list[Span], bands: list[Band], rules: list[Box]) -> Band:
    """The stretch that a name stands over: its own underline, one column, or the part of its room around it."""
    underline = _underline(name, rules)
    if underline and underline.left > bands[0].left:
        is_shared = any(underline.holds(other.centre) for other in names if other.centre != name.centre)
        if not is_shared:
            return underline
    if _names_one_column(name, len(names), bands):
        centre = bands[_nearest_column(name, bands)].centre
        return Band(centre, centre)
    if UNIT_LINE.fullmatch(name.text):  # "(in millions)" holds for all of its room, wherever it stands
        return room
    half = min(name.centre - room.left, room.right - name.centre) + name.size
    return Band(name.centre - half, name.centre + half)


def _underline(name: Span, rules: list[Box]) -> Band | None:
    """How far the rules just below a name reach."""
    below = [Band(rule.left, rule.right) for rule in rules if 0 < rule.top - name.baseline < name.size]
    touching = [band for band in merged(below, gap=1) if band.left < name.right and name.left < band.right]
    if not touching:
        return None
    return Band(touching[0].left, touching[-1].right)


def _names_one_column(name: Span, names_in_line: int, bands: list[Band]) -> bool:
    """Whether every column has a name, or this one stands right over a column and is not a lone title of them all."""
    if names_in_line >= len(bands) - 1:
        return True
    column = bands[_nearest_column(name, bands)]
    is_over_column = column.left - 2 * name.size < name.centre < column.right + name.size
    values = Band(bands[1].left, bands[-1].right)
    is_title = names_in_line == 1 and abs(name.centre - values.centre) < _OVER_ALL_EMS * name.size
    return is_over_column and not is_title


def _nearest_column(name: Span, bands: list[Band]) -> int:
    """The column of values whose centre is nearest to the name's."""
    return min(range(1, len(bands)), key=lambda at: abs(bands[at].centre - name.centre))
