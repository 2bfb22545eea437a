"""Release the best checked draft, with one citation for each quote."""

import re
from collections.abc import Sequence

from selfrag.records import Citation, Claim, Passage, place
from selfrag.roles import Inquiry, Roles
from selfrag.state import State
from selfrag.state.ending import ending
from selfrag.state.progress import GOOD_ENOUGH, best_candidate, dropped, supported
from selfrag.state.step import Step
from selfrag.text.clean import count
from selfrag.verify import CheckedSentence
from selfrag.verify.remarks import checked_missing


def answer(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    best = best_candidate(state)
    assert best and best["usefulness"], "only a rated draft leads here"
    claims, citations = cite(supported(best), best["passages"])
    verdict = best["usefulness"]
    score, missing = verdict["score"], checked_missing(verdict.get("missing"), f"{inquiry.asked} {inquiry.question}")
    if not missing and (verdict.get("missing") or (score < GOOD_ENOUGH and not verdict.get("is_complete"))):
        missing = "This may not be the whole answer."
    update = ending(
        state,
        "answered",
        _text(claims),
        citations=citations,
        claims=claims,
        usefulness=score,
        missing=missing,
        dropped=len(dropped(best)),
    )
    return Step("answered", f"{count(len(claims), 'sentence')}, {count(len(citations), 'quote')}", update)


def cite(sentences: Sequence[CheckedSentence], passages: Sequence[Passage]) -> tuple[list[Claim], list[Citation]]:
    numbers: dict[tuple[int, str], int] = {}
    claims: list[Claim] = []
    for sentence in sentences:
        marks = [numbers.setdefault((each["passage"], each["text"]), len(numbers) + 1) for each in sentence["quotes"]]
        claims.append({"text": sentence["text"], "citations": sorted(marks), "support": sentence["support"]})
    citations: list[Citation] = []
    for (position, quote), n in numbers.items():
        passage = passages[position - 1]
        shown = passage["text"] if quote in passage["text"] else f"{quote}\n\n{passage['text']}"  # its heading
        citations.append({"n": n, **place(passage), "quote": quote, "passage": shown, "passage_id": passage["id"]})
    return claims, citations


def _text(claims: Sequence[Claim]) -> str:
    text, own_line = "", False
    for claim in claims:
        sentence, marks = claim["text"], "".join(f"[{n}]" for n in claim["citations"])
        is_block = "\n" in sentence or sentence.count(": ") > 1 or bool(re.match(r"(?:[-*]|\d+[.)]) ", sentence))
        text += ("\n" if is_block or own_line else " ") + sentence + ("\n" if sentence.endswith("```") else " ") + marks
        own_line = is_block
    return text.strip()
