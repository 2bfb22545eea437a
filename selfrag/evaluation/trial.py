"""Ask one case of the loop and of plain RAG."""

import time
from collections.abc import Sequence
from typing import Literal, TypedDict, cast

from selfrag.errors import UnreadableReply
from selfrag.evaluation.cases import Case, Judgement
from selfrag.graph import Graph
from selfrag.graph.runner import Runner
from selfrag.options import PLAIN_K
from selfrag.reading.documents import passages_of
from selfrag.records import Passage, Result, describe_place
from selfrag.roles import Inquiry, Sentence
from selfrag.state import Candidate, State
from selfrag.state.progress import best_candidate, evidence, refusal_reason, supported, usefulness_of
from selfrag.text.clean import shorten
from selfrag.verify import check_sentences

Verdict = Literal["right", "wrong", "refused"]
Stage = Literal[
    "the expected answer", "routing", "retrieval", "grading", "writing", "groundedness check", "usefulness check"
]

_NEAREST_SHOWN, _NEAREST_LENGTH = 3, 240  # passages shown for a miss, and characters of each
_FINDINGS_READ = 3  # of a refusal, by a person who looks for the answer

PLAIN_PROMPT = """Answer the question briefly from the passages, with your best guess if they are unclear.
Reply with JSON only: {"sentences": [{"text": "One sentence.", "cites": [1]}], "next_query": ""}
---
{passages}
<question>
{question}
</question>"""


class Attempt(TypedDict):
    verdict: Verdict
    answer: str
    judgement: Judgement | None  # if the verdict was left to a chat model
    found: bool  # the answer is right, or one of a refusal's first findings is
    grounded: list[bool]  # for each sentence shown, by the configured grader
    good_citations: list[bool]  # for each, whether it is an expected source that holds an expected answer
    searched: bool
    rounds: int
    calls: int
    tokens: int
    ms: float


class LoopAttempt(Attempt):
    usefulness: int  # of the best checked draft, released or not; 0 if there is none
    draft_is_right: bool
    lost_in: Stage | None
    queries: list[str]
    cited: list[str]  # the places of the answer's citations
    nearest: list[str]  # for a miss: the nearest passages, each after its place


def ask_the_loop(graph: Graph, case: Case) -> LoopAttempt:
    """Run the graph on a case and judge its result. For a miss, also say which step lost it."""
    question = {"question": case.question, "history": case.history}
    state = cast(State, graph.invoke(question, context={"show_drafts": True}, output_keys=list(State.__annotations__)))
    result, best = state["result"], best_candidate(state)
    verdict = _verdict_on_result(case, result)
    hoped_for = "right" if case.kind in ("answerable", "small_talk") else "refused"
    is_a_miss = verdict != hoped_for
    return {
        "verdict": verdict,
        "answer": result["answer"],
        "judgement": case.judgement_on(result["answer"]) if result["outcome"] == "answered" else None,
        "found": verdict == "right" or _has_a_right_finding(case, result),
        "grounded": [claim["support"] == "full" for claim in result["claims"]],
        "good_citations": [
            case.is_evidence(f"{each['section']} {each['passage']}", each["source"]) for each in result["citations"]
        ],
        "searched": state["round"] > 0,
        "rounds": result["rounds"],
        "calls": result["usage"]["model_calls"],
        "tokens": result["usage"]["input_tokens"] + result["usage"]["output_tokens"],
        "ms": result["ms"],
        "usefulness": usefulness_of(best),
        "draft_is_right": best is not None and _is_right_once_checked(case, best),
        "lost_in": _lost_in(case, state) if is_a_miss else None,
        "queries": state["queries"],
        "cited": [f"[{each['n']}] {describe_place(each)}" for each in result["citations"]],
        "nearest": _nearest_passages(state) if is_a_miss else [],
    }


def _verdict_on_result(case: Case, result: Result) -> Verdict:
    """A reply made without a search is right only for small talk."""
    if result["outcome"] == "refused":
        return "refused"
    if result["outcome"] == "direct":
        is_right = case.kind == "small_talk"
    else:
        is_right = case.is_right(result["answer"], [citation["source"] for citation in result["citations"]])
    return "right" if is_right else "wrong"


def _has_a_right_finding(case: Case, result: Result) -> bool:
    """Whether the result is a refusal that shows the answer all the same, in one of its first findings."""
    findings = result["refusal"]["findings"] if result["refusal"] else []
    return any(case.is_right(finding["quote"], [finding["source"]]) for finding in findings[:_FINDINGS_READ])


def _nearest_passages(state: State) -> list[str]:
    """The first relevant passages, or else the first that were found, each shortened and after its place."""
    nearest = (evidence(state) or state["passages"])[:_NEAREST_SHOWN]
    return [f"{describe_place(each)}: {shorten(each['text'], _NEAREST_LENGTH)}" for each in nearest]


def ask_plain_rag(runner: Runner, case: Case) -> Attempt:
    """One search for the question as asked, and the same writer, with nothing graded or checked."""
    started = time.perf_counter()
    options = runner.options.model_copy(update={"prompts": {"generate": PLAIN_PROMPT}})
    inquiry = Inquiry(case.question, case.question, options=options)
    passages: list[Passage] = []
    for document in runner.retriever.invoke(case.question, k=options.k or PLAIN_K):
        passages += passages_of(document, case.question)
    try:
        sentences = runner.roles.writer.write(inquiry, passages, [])["sentences"]
    except UnreadableReply:
        sentences = []
    usage, ms = inquiry.meter.usage.copy(), (time.perf_counter() - started) * 1000
    try:  # to measure, not to correct: it counts in neither the time nor the calls
        checked = check_sentences(runner.roles.groundedness, inquiry, sentences, passages)
    except UnreadableReply:
        checked = []
    answer = _as_text(sentences)
    verdict: Verdict = "refused"
    if answer:
        verdict = "right" if _is_right(case, sentences, passages) else "wrong"
    return {
        "verdict": verdict,
        "answer": answer,
        "judgement": case.judgement_on(answer),
        "found": verdict == "right",
        "grounded": [sentence["support"] == "full" for sentence in checked],
        "good_citations": [_is_evidence(case, passage) for passage in _cited(sentences, passages)],
        "searched": True,
        "rounds": 1,
        "calls": usage["model_calls"],
        "tokens": usage["input_tokens"] + usage["output_tokens"],
        "ms": round(ms, 1),
    }


def _lost_in(case: Case, state: State) -> Stage:
    """The first step after which the right outcome was out of reach."""
    drafts = state["drafts"]
    if case.kind == "small_talk" or state["round"] == 0:
        return "routing"
    if case.kind != "answerable":
        return "usefulness check"  # the last step that could have stopped it
    if any(_is_right_once_checked(case, draft) for draft in drafts):
        return "usefulness check"
    if not any(_is_evidence(case, passage) for passage in state["passages"]):
        return "retrieval"
    if refusal_reason(state) == "ambiguous" or not any(_is_evidence(case, passage) for passage in evidence(state)):
        return "grading"
    if any(_is_right(case, draft["draft"], draft["passages"]) for draft in drafts):
        return "groundedness check"
    return "writing"


def _is_right_once_checked(case: Case, candidate: Candidate) -> bool:
    """Whether a draft is right with only its supported sentences."""
    return _is_right(case, supported(candidate), candidate["passages"])


def _is_right(case: Case, sentences: Sequence[Sentence], passages: Sequence[Passage]) -> bool:
    sources = [passage["source"] for passage in _cited(sentences, passages)]
    return case.is_right(_as_text(sentences), sources)


def _is_evidence(case: Case, passage: Passage) -> bool:
    return case.is_evidence(f"{passage['section']} {passage['text']}", passage["source"])


def _as_text(sentences: Sequence[Sentence]) -> str:
    return " ".join(sentence["text"] for sentence in sentences)


def _cited(sentences: Sequence[Sentence], passages: Sequence[Passage]) -> list[Passage]:
    """The passages that the sentences cite, each once. A number that names none is ignored."""
    numbers: list[int] = []
    for sentence in sentences:
        numbers += sentence["cites"]
    return [passages[number - 1] for number in dict.fromkeys(numbers) if 1 <= number <= len(passages)]
