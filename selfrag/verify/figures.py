"""Each quantity of a sentence must be in its quotes, or come of a sound sum. The question alone proves nothing."""

import re
from collections.abc import Iterable, Iterator, Sequence

from selfrag.records import Passage, short_source
from selfrag.text.dates import dates_in
from selfrag.text.units import Unit, row_cells, units
from selfrag.verify.agreement import backs, dimension
from selfrag.verify.arithmetic import worked_out
from selfrag.verify.edits import denies
from selfrag.verify.literals import without_literals
from selfrag.verify.marks import without_footnotes
from selfrag.verify.quantities import MONEY, NOT_MONEY, THINGS, UNIT, Quantity, quantities, unit_key

_UNIT_LINE = re.compile(
    r"(?i)(?:\bin |[$€£¥(] ?|\b(?:USD|EUR|GBP) ?|^)(thousand|million|billion)s?\b"
    r"|[$€£] ?(k|mn?|bn)\b|(?<![\d,.] )(?<![\d,.])000"
)
_SCALES = {"k": 10**3, "t": 10**3, "m": 10**6, "b": 10**9}
_LABEL_UNIT = re.compile(rf"(?i)([$€£¥₹%])(?! ?\d)|(?:\(|\bin |\bof |, )({UNIT})(?:$|[),/.:])")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_CLAUSE_END = re.compile(r"(?<=[.,;:?!])\s+|\s(?=but )")
_OF_THE_ASKER = re.compile(r"(?i)(?:^|\b(?:if|and|since) )(?:I|we|my|our)\b(?! (?:hear|read|think|thought|was told))")

_DATED = re.compile(
    r"(?i)\b(?:as of|dated|(?:the|its)(?= \d{4} (?:policy|version|edition|document)))"
    r" ((?:\d\d? )?(?:[a-z]+ )?(?:\d\d?, )?\d{4}(?:-\d\d){0,2})\b"
)
_CASE = re.compile(r"(?i)\b(?:with|for|after|aged) \S+ \w+")
_OPEN_QUESTION = re.compile(r"(?i)\b(?:how|what|which|when|who)\b")


def figures_in(text: str) -> tuple[Quantity, ...]:
    return quantities(without_literals(without_footnotes(text)))


def without_identity(claim: str, cited: Iterable[Passage]) -> str:
    """A document's date or version backs "as of" that date or "version" that number, and no other figure."""
    for each in cited:
        if date := each.get("date"):
            claim = _DATED.sub(lambda said: "" if any(map(date.startswith, dates_in(said[1]))) else said[0], claim)
        if version := each.get("version"):
            claim = re.sub(rf"(?i)\bv(?:ersion )?{re.escape(version)}(?!\.?\d)", "", claim)
    return claim


def given_by(passage: Passage, quoted: Sequence[Unit]) -> list[Quantity]:
    """The quantities of some units of a passage, and of the headings, header and caption that they stand under."""
    text, section = passage["text"], passage["section"] or ""
    known = list(figures_in(section))
    for unit in quoted:
        above = [each for each in units(text) if each.start < unit.start and each.kind == "sentence"][::-1]
        near = sorted(units(text), key=lambda each: (each.start > unit.start, abs(each.start - unit.start)))
        labels = [each.reading for each in near if each.kind != "row" or not re.search(r"\d{2}", each.reading)]
        unit_lines = [label for label in (*labels, section) if _UNIT_LINE.search(label)][:1]
        known += [figure for each in above if each.reading.startswith("#") for figure in figures_in(each.reading)]
        if unit.kind == "row":
            caption = [each.reading for each in above[:1]]
            known += figures_in(" | ".join([*unit.columns, *caption, *_YEAR.findall(text)]))
            known += _cells(row_cells(text[unit.start : unit.end]), unit.columns, [*unit_lines, *caption, section])
        else:
            bare = figures_in(unit.reading)
            known += [*bare, *(each for figure in bare if unit_lines for each in _labelled(figure, unit_lines))]
    if not any(_YEAR.fullmatch(figure.text) for figure in known):  # else the name's year would stand in for another
        known += figures_in(" | ".join(_YEAR.findall(short_source(passage))))
    return known


def _cells(cells: Sequence[str], columns: Sequence[str], captions: Sequence[str]) -> Iterator[Quantity]:
    yield from figures_in(cells[0])
    for cell, column in zip(cells[1:], [*columns[1:], *[""] * len(cells)], strict=False):
        for figure in figures_in(cell):
            yield from _labelled(figure, [f"({column})", f"({cells[0]})", *columns[:1], *captions])


def _labelled(bare: Quantity, labels: Sequence[str]) -> Iterator[Quantity]:
    """A figure takes its unit and scale from the nearest label that has one: 2,018 under "$ million"."""
    named = next(filter(None, map(_LABEL_UNIT.search, labels)), None)
    unit = bare.unit or (unit_key(named[1] or named[2]) if named else "")
    line = next(filter(None, map(_UNIT_LINE.search, labels)), None) if bare.scale == 1 and unit != "%" else None
    scale = _SCALES[(line[1] or line[2] or "k")[0].lower()] if line else 1
    yield bare._replace(unit=unit, values=tuple(value * scale for value in bare.values), scale=bare.scale * scale)
    if re.search(r"(?i)\b(?:except|per)\b", " ".join(labels)):  # "in millions, except per share"
        yield bare._replace(unit=unit)
    if not bare.unit and (line or dimension(unit) in MONEY):
        yield bare._replace(unit=NOT_MONEY)


def _premises(question: str, claim: str) -> list[Quantity]:
    """What the asker says of their own case ("I have 3 children"), or the case asked about ("with 7 years")."""
    own = filter(_OF_THE_ASKER.search, _CLAUSE_END.split(question))
    cases = [each for each in _CASE.findall(question) if _OPEN_QUESTION.search(question) and each in claim]
    return [*figures_in(" | ".join(own)), *(each for each in figures_in(" | ".join(cases)) if each.unit)]


def unbacked_figures(claim: str, known: Sequence[Quantity], sums: Sequence[str], question: str) -> list[str]:
    claim = re.sub(r"(?im)^\s*(?:step )?\d{1,2}[.):]\s", "", without_literals(claim))  # a list's own numbering
    stated, asked, known = quantities(claim), figures_in(question), list(known)

    def is_stated(figure: Quantity) -> bool:
        return any(backs(figure, each, claim) for each in stated)

    inputs: list[Quantity] = []
    for line in [*sums, claim]:
        for results, operands in worked_out(line, known, asked, claim):
            known += results
            inputs += operands
    allowed = known + inputs * any(figure.is_derived and is_stated(figure) for figure in known)
    if any(map(is_stated, known)):  # beside a fact, a sentence may deny the question's figure, or repeat its premise
        denied = [each for clause in _CLAUSE_END.split(claim) if denies(clause) for each in quantities(clause)]
        allowed += [each for each in asked if any(backs(each, figure, claim) for figure in denied)]
        allowed += _premises(question, claim)
    # A soft word fails only where the evidence has another figure in its place.
    used = {figure.text for figure in known if is_stated(figure)}
    spare = [figure for figure in known if figure.text not in used and not _YEAR.fullmatch(figure.text)]
    rivals = {dimension(figure.unit) or THINGS for figure in spare if not (figure.is_soft and figure.unit == THINGS)}
    return [
        each.text
        for each in stated
        if not any(backs(figure, each, claim) for figure in allowed)
        and (not each.is_soft or dimension(each.unit) in rivals)
    ]
