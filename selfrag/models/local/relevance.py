"""IsRel: in scope, then by the cross-encoder and vector similarity."""

import math
from collections.abc import Sequence

from selfrag.models.local import editions, fitted, hops
from selfrag.models.local.plans import second_plan
from selfrag.models.local.question import bare, coverage, prepared
from selfrag.models.local.rows import gist
from selfrag.models.local.scope import Scope
from selfrag.models.local.specialists import ENGLISH_ONLY, Specialists
from selfrag.models.local.view import joined
from selfrag.models.onnx.network import on_all_cores
from selfrag.records import Passage, parts_of
from selfrag.roles import Inquiry, Relevance
from selfrag.text.words import is_english, keywords

AT_A_TIME = 4
MAX_SCORED = 12
SHORT = 300  # characters; rows cost little to score, and many look alike
MAX_RELEVANT = 5


class LocalRelevance:
    def __init__(self, specialists: Specialists) -> None:
        self._specialists = specialists

    def sort_passages(self, query: str, passages: Sequence[Passage]) -> list[Passage]:
        """Those in scope go first, since no others are graded."""
        scope = Scope(query, passages)
        return sorted(passages, key=lambda passage: not scope.holds(passage))

    def grade_passages(self, inquiry: Inquiry, passages: Sequence[Passage]) -> Relevance:
        if not keywords(inquiry.question):
            asking_back = "What would you like to know about? Please name the topic."
            return {"relevant": [], "verdict": "ambiguous", "reason": "it names no topic", "missing": asking_back}
        if not is_english(joined(passages[:AT_A_TIME])):
            inquiry.notes.append(ENGLISH_ONLY.format("text found"))
        whole = prepared(inquiry.question, passages, self._specialists)
        question, scope = bare(whole), Scope(whole, passages, self._specialists.is_name)
        in_scope = [n for n, passage in enumerate(passages) if scope.holds(passage)]
        texts = {n: text for n in in_scope[:MAX_SCORED] if (text := gist(question, passages[n]))}
        scores = self._scores(question, texts)
        finalists = [n for n in scores if scores[n] >= max(scores.values()) - fitted.BEHIND_THE_BEST]
        likeness = on_all_cores(lambda n: self._specialists.similarity(question, texts[n]), finalists)
        merits = {n: scores[n] + fitted.SIMILARITY_WEIGHT * each for n, each in zip(finalists, likeness, strict=True)}
        ranked = [n for n in sorted(merits, key=lambda n: -merits[n])[:MAX_RELEVANT] if merits[n] >= fitted.RELEVANT]
        relevant = [passages[n] for n in ranked if merits[n] >= merits[ranked[0]] - fitted.BEHIND_THE_BEST]
        rival = None
        if relevant:
            others = [(passages[n], texts[n]) for n in texts if not scope.has_a_period]
            rival = editions.rival(question, relevant[0], texts[ranked[0]], others, self._specialists)
            relevant = [relevant[0], rival] if rival else relevant + hops.partners(question, relevant[0], passages)
            relevant += [part for each in relevant for part in parts_of(each, passages)]
        plan = second_plan(inquiry, relevant or [passages[n] for n in in_scope], passages)
        return {
            "plan": plan,
            "lack": scope.lack() or "",
            "question": whole,
            "relevant": list(dict.fromkeys(passages.index(each) + 1 for each in relevant)),
            "verdict": "conflicting" if rival else "sufficient" if relevant and not plan else "insufficient",
            "reason": f"the best scores {max(scores.values()):.1f}" if scores else scope.lack() or "none is in scope",
            "scores": [1 / (1 + math.exp(-scores[n])) if n in scores else 0.0 for n in range(len(passages))],
        }

    def _scores(self, question: str, texts: dict[int, str]) -> dict[int, float]:
        """In rank order, and only while a better passage is likely."""
        scores: list[float] = []
        while batch := list(texts.values())[len(scores) : len(scores) + AT_A_TIME]:
            scores += on_all_cores(lambda text: score_of(self._specialists, question, text), batch)
            is_clear = max(scores) >= fitted.CLEARLY_ANSWERS and sum(map(len, batch)) > AT_A_TIME * SHORT
            if is_clear or max(scores[-AT_A_TIME:]) < max(scores) - fitted.BEHIND_THE_BEST:
                break
        return dict(zip(texts, scores, strict=False))


def score_of(specialists: Specialists, question: str, text: str) -> float:
    """The cross-encoder alone likes a passage about a look-alike as much as one about the thing itself."""
    return max(specialists.relevance(question, text), fitted.NO_OPINION) - fitted.LACK_WEIGHT * (
        1 - coverage(question, text)
    )
