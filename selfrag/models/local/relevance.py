"""IsRel, by a cross-encoder."""

import math
from collections.abc import Sequence
from functools import partial

from selfrag.models.local import hops
from selfrag.models.local.question import absent_identifiers, asks_for_a_fact, coverage, respelled
from selfrag.models.local.specialists import ENGLISH_ONLY, FIRM_MARGIN, Specialists
from selfrag.models.local.view import joined, view, with_named_files
from selfrag.models.onnx.network import on_all_cores
from selfrag.records import Passage
from selfrag.roles import Inquiry, Relevance
from selfrag.text.words import is_english, keywords
from selfrag.verify.agreement import figures_beyond

# The cross-encoder's logits.
LACK_PENALTY = 5.0
CLEARLY_ANSWERS = 5.0
SUFFICIENT = -3.0
RELEVANT = -7.0
BEHIND_THE_BEST = 3.0
SIMILARITY_WEIGHT = 12.0
AT_A_TIME = 4
MAX_FINALISTS = 6
MAX_RELEVANT = 4
SECOND_ROUND_DEPTH = 8


class LocalRelevance:
    def __init__(self, specialists: Specialists) -> None:
        self._specialists = specialists

    def grade_passages(self, inquiry: Inquiry, passages: Sequence[Passage]) -> Relevance:
        if not keywords(inquiry.question):
            asking_back = "What would you like to know about? Please name the topic."
            return {"relevant": [], "verdict": "ambiguous", "reason": "it names no topic", "missing": asking_back}
        if not is_english(joined(passages[:AT_A_TIME])):
            inquiry.notes.append(ENGLISH_ONLY.format("text found"))
        passages = with_named_files(inquiry.question, passages)
        question = respelled(inquiry.question, joined(passages))
        scores = self._scores(question, passages, inquiry.round)
        ranked = sorted(range(len(scores)), key=lambda n: -scores[n])
        best = max(scores)
        finalists = [n for n in ranked[:MAX_FINALISTS] if scores[n] >= max(RELEVANT, best - 2 * BEHIND_THE_BEST)]
        relevant = self._winners(question, {n: view(passages[n]).text for n in finalists})
        disagree = len(relevant) > 1 and self._disagree(question, passages[relevant[0]], passages[relevant[1]])
        if relevant:
            others = [passages[n] for n in ranked] + list(passages[len(scores) :])
            partners = hops.partners(question, passages[relevant[0]], others)[:2]
            relevant = list(dict.fromkeys(relevant + [passages.index(partner) for partner in partners]))
        return {
            "relevant": [n + 1 for n in relevant],
            "verdict": "conflicting" if disagree else "sufficient" if best >= SUFFICIENT else "insufficient",
            "reason": f"the best scores {best:.1f}",
            "next_query": hops.next_query(question, passages[ranked[0]]) if relevant else hops.keyword_query(question),
            "scores": [1 / (1 + math.exp(-score)) for score in scores] + [0.0] * (len(passages) - len(scores)),
        }

    def _winners(self, question: str, finalists: dict[int, str]) -> list[int]:
        """The best, and those close behind it."""
        if len(finalists) < 2:
            return list(finalists)
        merits = on_all_cores(partial(merit_of, self._specialists, question), list(finalists.values()))
        ranked = sorted(zip(merits, finalists, strict=True), key=lambda pair: -pair[0])
        return [n for merit, n in ranked[:MAX_RELEVANT] if merit >= ranked[0][0] - BEHIND_THE_BEST]

    def _disagree(self, question: str, *pair: Passage) -> bool:
        """Two files that both speak of all that was asked, and firmly give different numbers."""
        texts = [view(passage).text for passage in pair]
        if pair[0]["source"] == pair[1]["source"] is not None or not asks_for_a_fact(question):
            return False
        if min(coverage(question, text) for text in texts) < max(0.7, *(coverage(question, text) for text in texts)):
            return False
        spans = [self._specialists.read(question, text) for text in texts]
        return all(
            span.margin >= FIRM_MARGIN and figures_beyond(text[span.start : span.end], other)
            for span, text, other in zip(spans, texts, reversed(texts), strict=True)
        )

    def _scores(self, question: str, passages: Sequence[Passage], round_: int) -> list[float]:
        """In rank order, and only while a better passage is likely. A second search seldom has one far down."""
        texts = [view(passage).text for passage in (passages if round_ < 2 else passages[:SECOND_ROUND_DEPTH])]
        scores: list[float] = []
        while len(scores) < len(texts):
            batch = texts[len(scores) : len(scores) + AT_A_TIME]
            scores += on_all_cores(partial(score_of, self._specialists, question), batch)
            best, has_run_dry = max(scores), max(scores[-2 * AT_A_TIME :]) < max(scores) - 2 * BEHIND_THE_BEST
            if (
                round_ < 2
                and len(scores) > AT_A_TIME
                and (best >= CLEARLY_ANSWERS or (best >= SUFFICIENT and has_run_dry))
            ):
                break
        return scores


def score_of(specialists: Specialists, question: str, text: str) -> float:
    """The cross-encoder alone likes a passage about a look-alike as much as one about the thing itself."""
    lack = 1 - coverage(question, text) + bool(absent_identifiers(question, text))
    return specialists.relevance(question, text) - LACK_PENALTY * lack


def merit_of(specialists: Specialists, question: str, text: str) -> float:
    """For comparing passages. A how-to comes in the user's own words, which the embedder knows better."""
    likeness = 0.0 if asks_for_a_fact(question) else specialists.similarity(question, text)
    return score_of(specialists, question, text) + SIMILARITY_WEIGHT * likeness
