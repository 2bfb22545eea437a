"""Release the best checked draft, with one citation for each quote."""

from collections.abc import Sequence
from typing import cast

from selfrag.records import Citation, Claim, Passage, place
from selfrag.roles import Inquiry, Roles, Usefulness
from selfrag.state import Candidate, State, coverage
from selfrag.state.ending import as_sentences, ending
from selfrag.state.layout import rendered
from selfrag.state.progress import GOOD_ENOUGH, best_candidate, dropped, supported
from selfrag.state.step import Step
from selfrag.text.clean import count
from selfrag.units import page_of, passage_from, units_in, units_of
from selfrag.verify import CheckedSentence
from selfrag.verify.marks import without_footnotes
from selfrag.verify.remarks import checked_missing


def answer(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    best = best_candidate(state)
    assert best and best["usefulness"], "only a rated draft leads here"
    claims, citations = cite(supported(best), best["passages"])
    text = _in_its_form(claims, best) if "layout" in best else _text(claims, supported(best), best["passages"])
    if counted := coverage.tally(state, best):
        text += f"\n\n{counted}"
    update = ending(
        state,
        "answered",
        text,
        citations=citations,
        claims=claims,
        usefulness=best["usefulness"]["score"],
        missing=_missing(state, best, best["usefulness"], inquiry),
        coverage=coverage.extent(state, best),
        dropped=len(dropped(best)),
    )
    return Step("answered", f"{count(len(claims), 'sentence')}, {count(len(citations), 'quote')}", update)


def cite(sentences: Sequence[CheckedSentence], passages: Sequence[Passage]) -> tuple[list[Claim], list[Citation]]:
    """Quotes are numbered as they first occur, and one that backs two sentences keeps its number."""
    citations: dict[tuple[int, str], Citation] = {}
    claims: list[Claim] = []
    for sentence in sentences:
        marks = []
        for quote in sentence["quotes"]:
            key = quote["passage"], quote["text"]
            if key not in citations:
                citations[key] = _citation(len(citations) + 1, quote["text"], passages[quote["passage"] - 1])
            marks.append(citations[key]["n"])
        claims.append({"text": sentence["text"], "citations": sorted(marks), "support": sentence["support"]})
    return claims, list(citations.values())


def _citation(number: int, quote: str, passage: Passage) -> Citation:
    is_its_heading = quote not in passage["text"]
    citation = {
        "n": number,
        **place(passage),
        "page": page_of(passage, quote),
        "quote": quote,
        "passage": f"{quote}\n\n{passage['text']}" if is_its_heading else passage["text"],
        "passage_id": passage["id"],
    }
    if "query" in passage:
        citation["query"] = passage["query"]
    return cast("Citation", citation)


def _missing(state: State, best: Candidate, rating: Usefulness, inquiry: Inquiry) -> str | None:
    """A judge's remark if it states no fact, and what code knows was not read. Else stock words, if a judge doubted."""
    remarks = [rating.get("missing")]
    is_partial = rating["score"] < GOOD_ENOUGH and not rating.get("is_complete")
    if state["relevance"] and state["relevance"]["verdict"] in ("insufficient", "unreadable"):
        remarks.append(state["relevance"]["missing"])
        is_partial = True
    checked = [checked_missing(remark, f"{inquiry.asked} {inquiry.question}") for remark in remarks]
    if said := as_sentences([next(filter(None, checked), None), *coverage.gaps_in_answer(state, best)]):
        return said
    return "This may not be the whole answer." if is_partial or any(remarks) else None


def _in_its_form(claims: Sequence[Claim], best: Candidate) -> str:
    passed = [position for position, sentence in enumerate(best["checked"]) if sentence["support"] == "full"]
    return rendered(best["layout"], dict(zip(passed, map(_marks, claims), strict=True)))


def _marks(claim: Claim) -> str:
    return "".join(f"[{number}]" for number in claim["citations"])


def _text(claims: Sequence[Claim], sentences: Sequence[CheckedSentence], passages: Sequence[Passage]) -> str:
    """Sentences run on, each with its marks. A row, a list or code stands on lines of its own."""
    text, was_a_block = "", False
    for claim, sentence in zip(claims, sentences, strict=True):
        written = units_of(passage_from(claim["text"]))
        is_prose = all(unit.kind == "sentence" and not unit.is_item for unit in written)
        is_a_block = not is_prose or "\n" in claim["text"] or _shows_a_row(sentence, passages)
        ends_in_code = bool(written) and written[-1].kind == "code"  # a mark beside its fence would undo it
        text += "\n" if is_a_block or was_a_block else " "
        text += claim["text"]
        text += "\n" if ends_in_code else " "
        text += _marks(claim)
        was_a_block = is_a_block
    return text.strip()


def _shows_a_row(sentence: CheckedSentence, passages: Sequence[Passage]) -> bool:
    """As it reads, "City: Oslo; Staff: 12", and not in the writer's own words."""
    for quote in sentence["quotes"]:
        for unit in units_in(passages[quote["passage"] - 1], quote["text"]):
            if unit.kind == "row" and sentence["text"].endswith(without_footnotes(unit.reading)):
                return True
    return False
