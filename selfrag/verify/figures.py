"""Each quantity of a sentence must be in its quotes, or come of a sound sum. The question alone proves nothing."""

import re
from collections.abc import Iterable, Sequence

from selfrag.records import Passage
from selfrag.text.dates import dates_in
from selfrag.verify.agreement import backs
from selfrag.verify.arithmetic import sums_in
from selfrag.verify.change import wrong_direction
from selfrag.verify.derivation import results_of
from selfrag.verify.dimensions import BARE, THINGS
from selfrag.verify.edits import denies
from selfrag.verify.evidence import figures_in
from selfrag.verify.literals import without_literals
from selfrag.verify.quantities import Quantity, quantities

_OWN_NUMBERING = re.compile(r"(?im)^\s*(?:step )?\d{1,2}[.):]\s")  # "2. Open the valve", "Step 2: open it"
_CLAUSE_END = re.compile(r"(?<=[.,;:?!])\s+|\s(?=but )")
# "I have 3 children", but not "I heard that it is 60 days"
_OF_THE_ASKER = re.compile(r"(?i)(?:^|\b(?:if|and|since) )(?:I|we|my|our)\b(?! (?:hear|read|think|thought|was told))")
_OPEN_QUESTION = re.compile(r"(?i)\b(?:how|what|which|when|who)\b")
_CASE = re.compile(r"(?i)\b(?:with|for|after|aged) \S+ \w+")  # "with 7 years"
# "as of March 2024", "the 2024 policy"
_DATED = re.compile(
    r"(?i)\b(?:as of|dated|(?:the|its)(?= \d{4} (?:policy|version|edition|document)))"
    r" (?P<date>(?:\d\d? )?(?:[a-z]+ )?(?:\d\d?, )?\d{4}(?:-\d\d){0,2})\b"
)


def fault_in_figures(claim: str, evidence: Sequence[Quantity], sums: Sequence[str], question: str) -> str | None:
    """What is wrong with the claim's figures, if anything. `sums` are the judge's lines of arithmetic."""
    claim = _OWN_NUMBERING.sub("", without_literals(claim))
    known, operands = _with_results(evidence, sums, claim, question)
    used = [figure for figure in known if _is_stated(figure, claim)]

    allowed = list(known)
    if any(figure.is_derived for figure in used):  # "Three passes cost €75", where the question gave the 3
        allowed += operands
    if used:  # only beside a fact may a sentence speak of the question's figures
        allowed += _denied_figures(question, claim) + _premises(question, claim)

    unbacked = []
    for stated in quantities(claim):
        if any(backs(figure, stated, claim) for figure in allowed):
            continue
        if not stated.is_soft or _has_a_rival(stated, known, used):
            unbacked.append(stated.text)
    if unbacked:
        return f"no quote or correct arithmetic gives {', '.join(unbacked)}"
    return wrong_direction(claim, known)


def without_identity(claim: str, cited: Iterable[Passage]) -> str:
    """The claim without "as of" a cited document's date, or "version" its number. These back no other figure."""
    for passage in cited:
        date, version = passage.get("date") or "", passage.get("version")
        for match in list(_DATED.finditer(claim)):
            if any(date.startswith(said) for said in dates_in(match["date"])):
                claim = claim.replace(match[0], "")
        if version:
            claim = re.sub(rf"(?i)\bv(?:ersion )?{re.escape(version)}(?!\.?\d)", "", claim)
    return claim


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
