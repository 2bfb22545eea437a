"""IsRel: in scope, then by the cross-encoder and vector similarity."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from selfrag.models.local import editions, fitted, hops
from selfrag.models.local.plans import second_plan
from selfrag.models.local.question import bare, coverage, prepared
from selfrag.models.local.scope import Scope
from selfrag.models.local.specialists import ENGLISH_ONLY, Specialists
from selfrag.models.local.tables import computing
from selfrag.models.local.tables.rows import Gist, gists_of
from selfrag.models.local.view import joined
from selfrag.models.onnx.network import on_all_cores
from selfrag.records import Passage, describe_place, is_piece, parts_of
from selfrag.roles import Inquiry, Relevance
from selfrag.text.words import is_english, keywords

AT_A_TIME = 4
MAX_SCORED = 12
SHORT = 300  # characters; rows cost little to score, and many look alike
MAX_RELEVANT = 5


class _Scored(NamedTuple):
    gist: Gist
    score: float


class LocalRelevance:
    def __init__(self, specialists: Specialists) -> None:
        self._specialists = specialists

    def sort_passages(self, query: str, passages: Sequence[Passage]) -> list[Passage]:
        """Those in scope go first, since no others are graded."""
        scope = Scope(query, passages)
        return sorted(passages, key=scope.holds, reverse=True)

    def grade_passages(self, inquiry: Inquiry, passages: Sequence[Passage]) -> Relevance:
        if on_results := computing.verdict_on_results(passages):
            return on_results
        if not keywords(inquiry.question):
            asking_back = "What would you like to know about? Please name the topic."
            return {"relevant": [], "verdict": "ambiguous", "reason": "it names no topic", "missing": asking_back}
        if not is_english(joined(passages[:AT_A_TIME])):
            inquiry.notes.append(ENGLISH_ONLY.format("text found"))

        respelled = prepared(inquiry.question, passages, self._specialists)
        question, scope = bare(respelled), Scope(respelled, passages, self._specialists.is_name)
        in_scope = list(filter(scope.holds, passages))
        gists = gists_of(question, in_scope[:MAX_SCORED])
        scored = self._score_in_order(question, gists)
        scored += self._score_other_pieces(question, scored, in_scope, inquiry.notes)
        best = self._best(question, scored)

        relevant = [each.passage for each in best]
        clear = [each.gist.passage for each in scored if each.score >= fitted.CLEARLY_ANSWERS]
        to_compute = computing.verdict_to_compute(inquiry, question, relevant + in_scope, passages)
        if to_compute and not any(computing.says_it_in_prose(question, each) for each in clear):
            return to_compute
        rival = None
        if best and not scope.has_a_period:  # which has chosen an edition
            likely = [each.gist.passage for each in scored if each.score > 0]
            rival = editions.overruling_reply(relevant[0], likely)
            rival = rival or editions.rival(question, best[0], gists, self._specialists)
        if rival:
            relevant = [relevant[0], rival]
        elif relevant:
            relevant += hops.partners(question, relevant[0], passages)
        plan = second_plan(inquiry, relevant or in_scope, passages)
        for passage in list(relevant):
            relevant += parts_of(passage, passages)

        verdict: Relevance = {
            "question": respelled,
            "relevant": list(dict.fromkeys(passages.index(passage) + 1 for passage in relevant)),
            "verdict": "sufficient" if relevant and not plan else "insufficient",
            "reason": f"the best scores {max(each.score for each in scored):.1f}" if scored else "none is in scope",
            "scores": _chances(scored, passages),
            "plan": plan,
        }
        if not (inquiry.reads and inquiry.round > 1):  # else it sees one file, and not all the nearest documents
            verdict["lack"] = scope.lack()
        if rival:
            verdict["verdict"] = "conflicting"
        return verdict

    def _score_in_order(self, question: str, gists: Sequence[Gist]) -> list[_Scored]:
        """A few at a time, and only while a better passage is likely to follow."""
        scored: list[_Scored] = []
        for start in range(0, len(gists), AT_A_TIME):
            batch = gists[start : start + AT_A_TIME]
            scored += self._score(question, batch)
            best = max(each.score for each in scored)
            is_costly = sum(len(each.text) for each in batch) > AT_A_TIME * SHORT
            has_fallen_off = max(each.score for each in scored[-AT_A_TIME:]) < best - fitted.BEHIND_THE_BEST
            if has_fallen_off or (is_costly and best >= fitted.CLEARLY_ANSWERS):
                break
        return scored

    def _score_other_pieces(
        self, question: str, scored: Sequence[_Scored], passages: Sequence[Passage], notes: list[str]
    ) -> list[_Scored]:
        """If the best passage is a piece of a long document, the rest of it is read too, or a note says that not."""
        if not scored:
            return []
        best = max(scored, key=lambda each: each.score).gist.passage
        if not is_piece(best):
            return []
        pieces, done = parts_of(best, passages), [each.gist.passage for each in scored]
        rest = [passage for passage in passages if passage in pieces and passage not in done]
        if len(rest) > MAX_SCORED:
            read = len(pieces) - len(rest) + MAX_SCORED
            notes.append(
                f"The local models read only {read} of {best['part']['total']} pieces of {describe_place(best)}, "
                "those with most of the question's words."
            )
        return self._score(question, gists_of(question, rest[:MAX_SCORED]))

    def _score(self, question: str, gists: Sequence[Gist]) -> list[_Scored]:
        return on_all_cores(
            lambda each: _Scored(each, score_of(self._specialists, question, each.text) - each.handicap), gists
        )

    def _best(self, question: str, scored: Sequence[_Scored]) -> list[Gist]:
        """Those that are relevant and not far behind the best, by merit. Only finalists are worth embedding."""
        if not scored:
            return []
        least_score = max(each.score for each in scored) - fitted.BEHIND_THE_BEST
        finalists = [each for each in scored if each.score >= least_score]
        merits = on_all_cores(lambda each: merit_of(self._specialists, question, each.gist.text, each.score), finalists)
        least_merit = max(fitted.RELEVANT, max(merits) - fitted.BEHIND_THE_BEST)
        ranked = sorted(zip(merits, finalists, strict=True), key=lambda pair: pair[0], reverse=True)
        return [each.gist for merit, each in ranked[:MAX_RELEVANT] if merit >= least_merit]


def score_of(specialists: Specialists, question: str, text: str) -> float:
    """The cross-encoder's logit, less for absent keywords: alone, it likes a look-alike as much as the thing itself."""
    logit = max(specialists.relevance(question, text), fitted.NO_OPINION)
    return logit - fitted.LACK_WEIGHT * (1 - coverage(question, text))


def merit_of(specialists: Specialists, question: str, text: str, score: float) -> float:
    """A text's score, and how near it is to the question in meaning."""
    return score + fitted.SIMILARITY_WEIGHT * specialists.similarity(question, text)


def _chances(scored: Sequence[_Scored], passages: Sequence[Passage]) -> list[float]:
    """For each passage, its score from 0 to 1; 0 if it was not scored."""
    chances = [0.0] * len(passages)
    for each in scored:
        chances[passages.index(each.gist.passage)] = 1 / (1 + math.exp(-each.score))
    return chances
