"""Each quantity of a sentence must be in its quotes, or be worked out from them. The question alone proves nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from itertools import chain

from selfrag.records import Passage
from selfrag.units import Unit
from selfrag.verify.agreement import backs, has_the_size
from selfrag.verify.arithmetic import sums_in
from selfrag.verify.change import wrong_direction
from selfrag.verify.computed import is_computed, limits_of
from selfrag.verify.counts import confirmed_counts
from selfrag.verify.days import days_in, is_about_dates, reckon, without_dates
from selfrag.verify.derivation import results_of
from selfrag.verify.dimensions import BARE, THINGS, measure_named
from selfrag.verify.edits import denies
from selfrag.verify.evidence import figures_in
from selfrag.verify.literals import without_literals
from selfrag.verify.quantities import Quantity, quantities
from selfrag.verify.spelling import respelled

_OWN_NUMBERING = re.compile(r"(?im)^\s*(?:step )?\d{1,2}[.):]\s")  # "2. Open the valve", "Step 2: open it"
_CLAUSE_END = re.compile(r"(?<=[.,;:?!])\s+|\s(?=but )")
# "I have 3 children", but not "I heard that it is 60 days"
_OF_THE_ASKER = re.compile(r"(?i)(?:^|\b(?:if|and|since) )(?:I|we|my|our)\b(?! (?:hear|read|think|thought|was told))")
_OPEN_QUESTION = re.compile(r"(?i)\b(?:how|what|which|when|who)\b")
_CASE = re.compile(r"(?i)\b(?:with|for|after|aged) \S+ \w+")  # "with 7 years"
_SPEAKS_OF_NOW = re.compile(r"(?i)\b(?:today|now|as (?:of|at))\b")
_TAKEN_FROM_A_DATE = re.compile(r"…,? (?:minus |[-−–] ?)")  # in "31 May 2025 minus 45 days", no figure is negative
_ASKS_FOR_A_LIST = re.compile(r"(?i)\b(?:which|list|how many)\b")
# What makes the next figure a limit: "under ", "more than ".
_LIMIT = re.compile(
    r"(?i)\b(?:(?P<upper>under|below|within|at most|(?:less|fewer|shorter) than)"
    r"|over|above|at least|exceed\w*|(?:more|longer|greater) than) (?:the )?$"
)


@dataclass
class Evidence:
    """What the judge's quotes come to."""

    passages: list[Passage]  # that they are from
    units: list[Unit]
    figures: list[Quantity]


def fault_in_figures(claim: str, evidence: Evidence, working: Sequence[str], question: str, today: date) -> str | None:
    """What is wrong with the claim's figures, if anything. `working` are the judge's lines of arithmetic."""
    claim = _OWN_NUMBERING.sub("", without_literals(claim))
    on_dates = [line for line in working if is_about_dates(line)]
    quoted_dates = _dates_of(evidence.units)
    given_dates = quoted_dates | set(days_in(question))
    reckoning = reckon(on_dates, claim, given_dates, _lengths(evidence, question), today)
    claim = without_dates(claim, reckoning.dates | ({today} if _SPEAKS_OF_NOW.search(claim) else set()))
    claim = _TAKEN_FROM_A_DATE.sub("… less ", claim)
    if on_dates and (strays := set(days_in(claim)) - quoted_dates):  # whose day and month may each be in some quote
        return f"no quote or correct arithmetic gives {min(strays)}"

    sums = [line for line in working if line not in on_dates]
    known, operands = _with_results([*evidence.figures, *reckoning.figures], sums, claim, question)
    counts = confirmed_counts(claim, evidence.units, evidence.passages)
    used = [figure for figure in known if _is_stated(figure, claim)] + counts

    allowed = list(known)
    if any(figure.is_derived for figure in used):  # "Three passes cost €75", where the question gave the 3
        allowed += operands
    if used or reckoning.dates:  # only beside a fact may a sentence speak of the question's figures
        allowed += _denied_figures(question, claim) + _premises(question, claim)

    unbacked = []
    for stated in quantities(claim):
        if stated in counts or any(backs(figure, stated, claim) for figure in allowed):
            continue
        if _is_a_limit_asked_about(stated, claim, question, known) or _is_set_by_a_query(stated, claim, evidence):
            continue
        if not stated.is_soft or _has_a_rival(stated, known, used):
            unbacked.append(stated.text)
    if unbacked:
        return f"no quote or correct arithmetic gives {', '.join(unbacked)}"
    return wrong_direction(claim, known)


def _dates_of(quoted: Sequence[Unit]) -> set[date]:
    """With a row's as its column reads them, since 01/02/2024 alone may be either of two days."""
    dates: set[date] = set()
    for unit in quoted:
        values = [value for value in unit.values if isinstance(value, str)]
        dates.update(days_in(" | ".join([unit.reading, unit.section or "", *values])))
    return dates


def _lengths(evidence: Evidence, question: str) -> list[Quantity]:
    """The figures that may be periods. One with no unit may be only as a cell: the 1 of "1 March" is no day."""
    cells = set(chain.from_iterable(unit.cells for unit in evidence.units))
    return [each for each in [*evidence.figures, *figures_in(question)] if each.measure != BARE or each.text in cells]


def _is_a_limit_asked_about(stated: Quantity, claim: str, question: str, known: Sequence[Quantity]) -> bool:
    """The "under 60 days" of the question, where the evidence has a figure that is under it.

    That figure must be stated too, unless a list is asked for: 30 days to claim is not "within 60 days".
    """
    limit = _LIMIT.search(respelled(claim)[: stated.span[0]])
    if not limit or not any(has_the_size(asked, stated) for asked in figures_in(question)):
        return False
    size = _comparable_size(stated)
    for figure in known:
        dimensions = {figure.measure.dimension, stated.measure.dimension}
        if len(dimensions) > 1 and dimensions != {"time", "months"}:
            continue
        is_met = _comparable_size(figure) <= size if limit["upper"] else _comparable_size(figure) >= size
        if is_met and (_is_stated(figure, claim) or _ASKS_FOR_A_LIST.search(question)):
            return True
    return False


def _comparable_size(figure: Quantity) -> Fraction:
    """In its dimension's own unit; but a month is taken as 30 days, so that it can be set against them."""
    size = figure.values[0] * figure.measure.size
    return size * 30 * measure_named("day").size if figure.measure.dimension == "months" else size


def _is_set_by_a_query(stated: Quantity, claim: str, evidence: Evidence) -> bool:
    """The £5,000 of "60 invoices are over £5,000", where the query has "Amount > 5000". It is never the count."""
    if stated.measure == THINGS and not _LIMIT.search(respelled(claim)[: stated.span[0]]):
        return False
    results = filter(is_computed, evidence.passages)
    return any(has_the_size(limit, stated) for limit in chain.from_iterable(map(limits_of, results)))


def _with_results(
    evidence: Sequence[Quantity], sums: Sequence[str], claim: str, question: str
) -> tuple[list[Quantity], list[Quantity]]:
    """The evidence with the result of each sound sum, on which later sums may build; and those sums' operands."""
    known, asked = list(evidence), figures_in(question)
    operands: list[Quantity] = []
    for line in [*sums, claim]:  # a sentence may show its own working
        for written in sums_in(line, is_prose=line == claim):
            if results := results_of(written, known, asked, f"{claim} {line}"):
                known += results
                operands += written.operands.values()
    return known, operands


def _is_stated(figure: Quantity, text: str) -> bool:
    return any(backs(figure, stated, text) for stated in quantities(text))


def _denied_figures(question: str, claim: str) -> list[Quantity]:
    """Those of the question that the claim denies: the 60 of "It is 14 days, not 60 days"."""
    denials = " | ".join(clause for clause in _CLAUSE_END.split(claim) if denies(clause))
    return [figure for figure in figures_in(question) if _is_stated(figure, denials)]


def _premises(question: str, claim: str) -> list[Quantity]:
    """What the asker says of their own case ("I have 3 children"), or the case asked about ("with 7 years")."""
    premises: list[Quantity] = []
    for clause in _CLAUSE_END.split(question):
        if _OF_THE_ASKER.search(clause):
            premises += figures_in(clause)
    if _OPEN_QUESTION.search(question):  # "Is it valid for 60 days?" asks about the figure itself
        for case in _CASE.findall(question):
            if case in claim:
                premises += [figure for figure in figures_in(case) if figure.measure != BARE]
    return premises


def _has_a_rival(soft: Quantity, known: Sequence[Quantity], used: Sequence[Quantity]) -> bool:
    """Whether the evidence has a figure of the same kind that the claim leaves unused.

    A soft word, such as "one" or "first", is often no figure, so only then is it wrong: "one warning" is wrong where
    the evidence says "three warnings", and right where it says "a warning".
    """
    used_texts = {figure.text for figure in used}
    for figure in known:
        if figure.text in used_texts or figure.is_year or figure.may_be_an_article:
            continue
        measure = THINGS if figure.measure == BARE else figure.measure
        if measure.dimension == soft.measure.dimension:
            return True
    return False
