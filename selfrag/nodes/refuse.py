"""Refuse: say why, what was searched for and what came nearest."""

from langgraph.types import interrupt

from selfrag.prompts import StockWords, refusals
from selfrag.records import MAX_QUESTION_CHARACTERS, Reason, checked_question, describe_place
from selfrag.roles import Inquiry, Roles
from selfrag.state import Grading, State
from selfrag.state.coverage import gaps_in_reading
from selfrag.state.ending import as_sentences, ending
from selfrag.state.findings import findings_of
from selfrag.state.progress import (
    best_candidate,
    dropped,
    refusal_reason,
    usefulness_of,
    written,
)
from selfrag.state.step import Step
from selfrag.state.turn import nothing_found
from selfrag.text.clean import count, shorten
from selfrag.text.languages import language_of
from selfrag.text.words import is_english
from selfrag.verify.remarks import checked_missing, checked_question_back
from selfrag.waiting import off_the_loop

MAX_REPLY_CHARACTERS = 1000
_EXPLANATIONS: dict[Reason, str] = {
    "no_evidence": "I found nothing in the documents that answers this.",
    "unsupported": "I drafted an answer, but the documents do not support it.",
    "not_useful": "I found related text in the documents, but it does not answer the question.",
    "ambiguous": "This could mean more than one thing. Which do you mean?",
    "unverifiable": "I could not check an answer, because the model's replies were unreadable. Try a stronger model.",
}
_NEXT_STEP = "Try the words that the documents would use, or add a document that covers it."
# The local judges rank passages. That one does not answer is more than they can know.
_NOTHING_CLOSE = "I found nothing close to this in the documents."
_NOT_SURE = "I am not sure. These are the closest passages."
_ENGLISH_ONLY = "The local models read only English. Ask in English, or name a chat model with --model."
_IF_OUT_OF_SCOPE = "Check that part of the question, or add a document that covers it."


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
    elif state["relevance"] and "closest" in state["relevance"] and reason != "unsupported":
        reason, explanation = _by_closeness(state["relevance"], inquiry.asked, translated)
        explanation += _on_the_collection(state)
    elif translated:
        explanation = translated.refusal
    else:
        lack = state["relevance"].get("lack") if state["relevance"] else None
        advice = f"{lack} {_IF_OUT_OF_SCOPE}" if lack else _NEXT_STEP
        explanation = f"{_EXPLANATIONS[reason]} {advice}{_on_the_collection(state)}"

    last_drafts = written(state, 2) or written(state, 1)
    update = ending(
        state,
        "refused",
        explanation,
        missing=None if reason == "ambiguous" else _missing(checked_missing(remark, question), state),
        usefulness=usefulness_of(best) or None,
        dropped=max((len(dropped(candidate)) for candidate in last_drafts), default=0),
        refusal={"reason": reason, "queries": state["queries"], "findings": findings_of(state)},
    )
    return Step("refused", reason, update)


def _missing(remark: str | None, state: State) -> str | None:
    """To have found nothing means less where a part was not read."""
    return as_sentences([remark, *gaps_in_reading(state)])


def _by_closeness(grading: Grading, question: str, translated: StockWords | None) -> tuple[Reason, str]:
    """The reason and the words, which claim no more than the local judges know."""
    if not is_english(question):
        return "not_useful", f"{translated.english_only} {_ENGLISH_ONLY}" if translated else _ENGLISH_ONLY
    if not grading["closest"]:
        return "no_evidence", f"{_NOTHING_CLOSE} {_NEXT_STEP}"
    if lack := grading.get("lack"):
        return "no_evidence", f"{_EXPLANATIONS['no_evidence']} {lack} {_IF_OUT_OF_SCOPE}"
    return "not_useful", _NOT_SURE


def _on_the_collection(state: State) -> str:
    """What may have kept the answer from being there, after a space; or nothing."""
    collection, remarks = state["turn"]["collection"], ""
    if collection["subject"] == "0 documents":
        remarks += " No document matches the filter, or their folder looks unmounted."
    if unread := collection["unread_files"]:
        remarks += f" {count(unread, 'file')} could not be read in full; `selfrag status` lists why."
    return remarks


def _go_on(state: State, reply: object) -> Step:
    """Start again, from the question with the user's reply."""
    # Cut, since LangGraph would replay a reply that was refused, and the thread could never go on.
    question = f"{state['routing']['question']} ({shorten(str(reply), MAX_REPLY_CHARACTERS)})"
    question = checked_question(question[:MAX_QUESTION_CHARACTERS])
    routing = state["routing"] | {"question": question, "plan": [], "queries": [], "among": [], "continuing": False}
    turn = state["turn"] | {"may_ask_back": False}
    return Step("asked back", "the user has replied", {"turn": turn, "routing": routing, **nothing_found()})
