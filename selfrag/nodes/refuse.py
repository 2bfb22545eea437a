"""Refuse: say why, what was searched for and what came nearest."""

from collections.abc import Iterator
from typing import NamedTuple

from langgraph.types import interrupt

from selfrag.prompts import refusals
from selfrag.records import MAX_QUESTION_CHARACTERS, Finding, Passage, Reason, checked_question, describe_place, place
from selfrag.roles import Inquiry, Roles
from selfrag.state import State
from selfrag.state.coverage import gaps_in_reading
from selfrag.state.ending import as_sentences, ending
from selfrag.state.progress import (
    best_candidate,
    dropped,
    evidence,
    refusal_reason,
    relevance_scores,
    supported,
    usefulness_of,
    written,
)
from selfrag.state.step import Step
from selfrag.state.turn import nothing_found
from selfrag.text.clean import count, shorten
from selfrag.text.languages import language_of
from selfrag.text.words import overlap
from selfrag.units import Unit, page_of, units_in, units_of
from selfrag.verify.remarks import checked_missing, checked_question_back
from selfrag.waiting import off_the_loop

MAX_FINDINGS = 3
MAX_REPLY_CHARACTERS = 1000
_EXPLANATIONS: dict[Reason, str] = {
    "no_evidence": "I found nothing in the documents that answers this.",
    "unsupported": "I drafted an answer, but the documents do not support it.",
    "not_useful": "I found related text in the documents, but it does not answer the question.",
    "ambiguous": "This could mean more than one thing. Which do you mean?",
    "unverifiable": "I could not check an answer, because the model's replies were unreadable. Try a stronger model.",
}
_NEXT_STEP = "Try the words that the documents would use, or add a document that covers it."
_IF_OUT_OF_SCOPE = "Check that part of the question, or add a document that covers it."


class _Near(NamedTuple):
    passage: Passage
    quote: str
    why: str  # it was no answer


async def refuse(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    language = state["routing"].get("language") or await off_the_loop(language_of, inquiry.asked)
    translated = (await off_the_loop(refusals)).get(language)
    reason, best = refusal_reason(state), best_candidate(state)
    verdict = best["usefulness"] if best and reason == "not_useful" else state["relevance"]
    remark = verdict.get("missing") if verdict else None
    question = f"{inquiry.asked} {inquiry.question}"

    if reason == "ambiguous":
        choices = " ".join(f"{describe_place(each)} {each['text']}" for each in state["passages"])
        stock = translated.question_back if translated else _EXPLANATIONS[reason]
        explanation = checked_question_back(remark, question, choices) or stock
        if state["turn"].get("may_ask_back"):
            return _go_on(state, interrupt({"question": explanation}))
    elif reason == "unverifiable":
        explanation = _EXPLANATIONS[reason]
    elif translated:
        explanation = translated.refusal
    else:
        explanation = f"{_EXPLANATIONS[reason]} {_advice(state)}"

    last_drafts = written(state, 2) or written(state, 1)
    update = ending(
        state,
        "refused",
        explanation,
        missing=None if reason == "ambiguous" else _missing(checked_missing(remark, question), state),
        usefulness=usefulness_of(best) or None,
        dropped=max((len(dropped(candidate)) for candidate in last_drafts), default=0),
        refusal={"reason": reason, "queries": state["queries"], "findings": _findings(state)},
    )
    return Step("refused", reason, update)


def _missing(remark: str | None, state: State) -> str | None:
    """To have found nothing means less where a part was not read."""
    return as_sentences([remark, *gaps_in_reading(state)])


def _advice(state: State) -> str:
    """What the documents have in place of what was asked for, if the grader said; and what to do next."""
    collection = state["turn"]["collection"]
    lack = state["relevance"].get("lack") if state["relevance"] else None
    if collection["subject"] == "0 documents":
        lack = "No document matches the filter, or their folder looks unmounted."
    advice = f"{lack} {_IF_OUT_OF_SCOPE}" if lack else _NEXT_STEP
    if unread := collection["unread_files"]:
        advice += f" {count(unread, 'file')} could not be read in full; `selfrag status` lists why."
    return advice


def _go_on(state: State, reply: object) -> Step:
    """Start again, from the question with the user's reply."""
    # Cut, since LangGraph would replay a reply that was refused, and the thread could never go on.
    question = f"{state['routing']['question']} ({shorten(str(reply), MAX_REPLY_CHARACTERS)})"
    question = checked_question(question[:MAX_QUESTION_CHARACTERS])
    routing = state["routing"] | {"question": question, "plan": [], "queries": [], "among": [], "continuing": False}
    turn = state["turn"] | {"may_ask_back": False}
    return Step("asked back", "the user has replied", {"turn": turn, "routing": routing, **nothing_found()})


def _findings(state: State) -> list[Finding]:
    """One for each of the first few passages."""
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
