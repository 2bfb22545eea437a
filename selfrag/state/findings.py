"""What a refusal shows of the passages that came nearest."""

from collections.abc import Iterator
from typing import NamedTuple

from selfrag.records import MAX_FINDINGS, Finding, Passage, place
from selfrag.roles import Close
from selfrag.state import State
from selfrag.state.progress import evidence, refusal_reason, relevance_scores, supported
from selfrag.text.words import overlap
from selfrag.units import Unit, page_of, units_in, units_of


class _Near(NamedTuple):
    passage: Passage
    quote: str
    why: str  # it was no answer


def findings_of(state: State) -> list[Finding]:
    """One for each of the first few passages."""
    if state["relevance"] and "closest" in state["relevance"] and refusal_reason(state) != "ambiguous":
        return [_finding_from(each, state) for each in state["relevance"]["closest"][:MAX_FINDINGS]]
    findings: dict[str, Finding] = {}
    for passage, quote, why in _nearest_quotes(state):
        if passage["id"] not in findings:
            findings[passage["id"]] = {
                **place(passage),
                "page": page_of(passage, quote),
                "quote": _readable(quote, passage),
                "why": why,
                "passage": passage["text"],
            }
        if len(findings) == MAX_FINDINGS:
            break
    return list(findings.values())


def _finding_from(close: Close, state: State) -> Finding:
    passage = state["passages"][close["passage"] - 1]
    why = "may hold the answer" if passage in evidence(state) else "nearby in the search"
    return {**place(passage), "page": close["page"], "quote": close["quote"], "why": why, "passage": passage["text"]}


def _nearest_quotes(state: State) -> Iterator[_Near]:
    """Verified quotes first, then one from each relevant passage, then from the nearest of the rest."""
    for candidate in sorted(state["drafts"], key=lambda each: each["round"], reverse=True):
        for sentence in supported(candidate):
            for quote in sentence["quotes"]:
                yield _Near(candidate["passages"][quote["passage"] - 1], quote["text"], "related, but not the answer")
    scores, question = relevance_scores(state), state["routing"]["question"]
    nearest = sorted(state["passages"], key=lambda passage: scores.get(passage["id"], 0.0), reverse=True)
    for passage in evidence(state) + nearest:
        quotable = [unit for unit in units_of(passage) if unit.kind != "header"]
        if quotable:
            unit = max(quotable, key=lambda each: overlap(question, " ".join([each.reading, *_empty_columns(each)])))
            empty = [name for name in _empty_columns(unit) if overlap(name, question) > 0]
            yield _Near(passage, unit.text, f"its cell under {empty[0]} is empty" if empty else _why(state, passage))


def _empty_columns(unit: Unit) -> list[str]:
    """A row's reading leaves these out."""
    if unit.kind != "row":
        return []
    return [name for name, cell in zip(unit.names, unit.whole_row, strict=False) if name and not cell]


def _readable(quote: str, passage: Passage) -> str:
    """A row with its caption and column names, an item after its lead-in, and a lead-in with what follows it."""
    quoted = units_in(passage, quote)
    if not quoted:
        return quote
    if quoted[-1].reading.endswith((":", "?")):
        following = [unit for unit in units_of(passage)[quoted[-1].number + 1 :] if unit.kind != "header"]
        quoted += following[:1]
    if all(unit.kind == "sentence" for unit in quoted) and not quoted[0].lead:
        return passage["text"][quoted[0].start : quoted[-1].end]
    return " ".join(unit.reading for unit in quoted[0].lead + quoted)


def _why(state: State, passage: Passage) -> str:
    if passage in evidence(state):
        return "one possible meaning" if refusal_reason(state) == "ambiguous" else "on the topic, but not enough"
    return "judged not relevant" if passage["id"] in relevance_scores(state) else "could not be graded"
