"""Refuse: say why, what was searched for and what came nearest."""

from collections.abc import Iterator

from langgraph.types import interrupt

from selfrag.prompts import refusals
from selfrag.records import MAX_QUESTION_CHARACTERS, Finding, Passage, Reason, checked_question, describe_place, place
from selfrag.roles import Inquiry, Roles
from selfrag.state import State
from selfrag.state.ending import ending
from selfrag.state.progress import (
    best_candidate,
    dropped,
    evidence,
    refusal_reason,
    relevance_scores,
    supported,
    written,
)
from selfrag.state.step import Step
from selfrag.state.turn import nothing_found
from selfrag.text.clean import count, shorten
from selfrag.text.words import language_of, overlap
from selfrag.units import units_in, units_of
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


async def refuse(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    language = state["routing"].get("language") or await off_the_loop(language_of, inquiry.asked)
    translated = (await off_the_loop(refusals)).get(language)
    reason, best = refusal_reason(state), best_candidate(state)
    verdict = best["usefulness"] if best and reason == "not_useful" else state["relevance"]
    remark, question = verdict.get("missing") if verdict else None, f"{inquiry.asked} {inquiry.question}"
    explanation, missing = [_EXPLANATIONS[reason]], checked_missing(remark, question)
    if reason == "ambiguous":
        choices = " ".join(f"{describe_place(each)} {each['text']}" for each in state["passages"])
        explanation, missing = (
            [checked_question_back(remark, question, choices) or (translated or explanation)[-1]],
            None,
        )
        if state["turn"].get("may_ask_back"):
            return _go_on(state, interrupt({"question": explanation[0]}))
    elif translated and reason != "unverifiable":
        explanation = translated[:1]
    elif reason != "unverifiable":
        lack = state["relevance"].get("lack") if state["relevance"] else None
        if state["turn"]["collection"]["subject"] == "0 documents":
            lack = "No document matches the filter."
        explanation += [lack, _IF_OUT_OF_SCOPE] if lack else [_NEXT_STEP]
        if unread := state["turn"]["collection"]["unread_files"]:
            explanation.append(f"{count(unread, 'file')} could not be read in full; `selfrag status` lists why.")
    findings: dict[str, Finding] = {}
    for passage, quote, why in _findings(state):
        findings.setdefault(
            passage["id"],
            {**place(passage), "quote": _readable(quote, passage), "why": why, "passage": passage["text"]},
        )
    update = ending(
        state,
        "refused",
        " ".join(explanation),
        missing=missing,
        usefulness=best["usefulness"]["score"] if best and best["usefulness"] else None,
        dropped=max((len(dropped(each)) for each in written(state, 2) or written(state, 1)), default=0),
        refusal={"reason": reason, "queries": state["queries"], "findings": list(findings.values())[:MAX_FINDINGS]},
    )
    return Step("refused", reason, update)


def _go_on(state: State, reply: object) -> Step:
    """Start again, from the question with the user's reply."""
    # Cut, since LangGraph would replay a reply that was refused, and the thread could never go on.
    question = f"{state['routing']['question']} ({shorten(str(reply), MAX_REPLY_CHARACTERS)})"
    question = checked_question(question[:MAX_QUESTION_CHARACTERS])
    routing = state["routing"] | {"question": question, "plan": [], "queries": [], "continuing": False}
    turn = state["turn"] | {"may_ask_back": False}
    return Step("asked back", "the user has replied", {"turn": turn, "routing": routing, **nothing_found()})


def _findings(state: State) -> Iterator[tuple[Passage, str, str]]:
    """Verified quotes first, then relevant passages, then the nearest of the rest."""
    for candidate in sorted(state["drafts"], key=lambda each: -each["round"]):
        for quote in (quote for sentence in supported(candidate) for quote in sentence["quotes"]):
            passage = candidate["passages"][quote["passage"] - 1]
            yield passage, quote["text"], "related, but not the answer"
    nearest = sorted(state["passages"], key=lambda passage: -relevance_scores(state).get(passage["id"], 0.0))
    for passage in evidence(state) + nearest:
        text = passage["text"]
        quotable = [unit for unit in units_of(passage) if unit.kind != "header"]
        if unit := max(quotable, key=lambda each: overlap(state["routing"]["question"], each.reading), default=None):
            yield passage, text[unit.start : unit.end], _why(state, passage)


def _readable(quote: str, passage: Passage) -> str:
    """A row with its column names, an item after its lead-in, and a lead-in with what follows it."""
    every, own = units_of(passage), units_in(passage, quote)
    if own and own[-1].reading.endswith((":", "?")):
        own += [unit for unit in every if unit.start > own[-1].start and unit.kind != "header"][:1]
    lead = [unit for unit in every if own and unit.start < own[0].start and unit.reading.endswith((":", "?"))][-1:]
    if not own or (own[0].kind == own[-1].kind == "sentence" and not own[0].is_item):
        return passage["text"][own[0].start : own[-1].end] if own else quote
    return " ".join(unit.reading for unit in lead + own)


def _why(state: State, passage: Passage) -> str:
    if passage in evidence(state):
        return "one possible meaning" if refusal_reason(state) == "ambiguous" else "on the topic, but not enough"
    return "judged not relevant" if passage["id"] in relevance_scores(state) else "could not be graded"
