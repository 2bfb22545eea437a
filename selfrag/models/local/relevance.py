"""IsRel: in scope, then by the cross-encoder and vector similarity."""

import math
from collections.abc import Sequence

from selfrag.models.local import editions, fitted, hops
from selfrag.models.local.closest import closest
from selfrag.models.local.plans import second_plan
from selfrag.models.local.question import bare, coverage, is_known, prepared
from selfrag.models.local.ranking import AT_A_TIME, MAX_SCORED, Ranker, Scored
from selfrag.models.local.scope import Scope
from selfrag.models.local.specialists import ENGLISH_ONLY, Specialists
from selfrag.models.local.tables import computing
from selfrag.models.local.tables.likeliest import Gist, gists_of
from selfrag.models.local.view import View, joined
from selfrag.records import MAX_FINDINGS, Passage, parts_of
from selfrag.roles import Close, Inquiry, Relevance
from selfrag.text.words import is_english, keywords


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
        scope = Scope(respelled, passages, self._specialists.is_name)
        in_scope = list(filter(scope.holds, passages))
        question = bare(respelled, in_scope)
        gists = gists_of(question, in_scope[:MAX_SCORED])
        scored, best = Ranker(self._specialists, question).rank(gists, in_scope, inquiry.notes)

        relevant = [each.passage for each in best]
        clear = [each.gist.passage for each in scored if each.score >= fitted.CLEARLY_ANSWERS]
        to_compute = computing.verdict_to_compute(inquiry, question, relevant + in_scope, passages)
        if to_compute and not any(computing.says_it_in_prose(question, each) for each in clear):
            return to_compute
        rival = None
        if best and not scope.has_a_period:  # which has chosen an edition
            rival = self._rival(question, best[0], scored, gists, passages)
        if rival:
            relevant = [relevant[0], rival]
        elif relevant:
            relevant[1:1] = hops.partners(question, relevant[0], passages)
        plan = second_plan(inquiry, relevant or in_scope, passages)
        ranked = relevant + [each.gist.passage for each in scored]
        for passage in list(relevant):
            relevant += parts_of(passage, passages)

        verdict: Relevance = {
            "question": respelled,
            "relevant": list(dict.fromkeys(passages.index(passage) + 1 for passage in relevant)),
            "verdict": "sufficient" if relevant and not plan else "insufficient",
            "reason": f"the best scores {max(each.score for each in scored):.1f}" if scored else "none is in scope",
            "scores": _chances(scored, passages),
            "plan": plan,
            "closest": self._closest(question, ranked, passages),
        }
        if not (inquiry.reads and inquiry.round > 1):  # else it sees one file, and not all the nearest documents
            verdict["lack"] = scope.lack()
        if rival:
            verdict["verdict"] = "conflicting"
        return verdict

    def _rival(
        self, question: str, best: Gist, scored: Sequence[Scored], gists: Sequence[Gist], passages: Sequence[Passage]
    ) -> Passage | None:
        """What says otherwise than the `best`: a reply to it, an amendment, or another edition."""
        likely = [each.gist.passage for each in scored if each.score > 0]
        return (
            editions.overruling_reply(best.passage, likely)
            or editions.amendment_of(question, best.passage, passages)
            or editions.rival(question, best, gists, self._specialists)
        )

    def _closest(self, question: str, ranked: Sequence[Passage], passages: Sequence[Passage]) -> list[Close]:
        """After the `ranked` come those out of scope. None if the first few are all far from the question."""
        if not is_english(question):  # the search knows other languages' words, and the models do not
            return closest(question, passages, passages, reader=None)
        nearest = [*ranked, *passages]
        if not any(self._is_close(question, View(each).text) for each in nearest[:MAX_FINDINGS]):
            return []
        return closest(question, nearest, passages, self._specialists if ranked else None)

    def _is_close(self, question: str, text: str) -> bool:
        """In words or in meaning. A search returns its nearest passages however far away they are."""
        if coverage(question, text) >= fitted.NEAR_COVERAGE:
            return True
        least = fitted.NEAR if any(map(is_known, keywords(question))) else fitted.NEAR_TO_NONSENSE
        return self._specialists.similarity(question, text) >= least


def _chances(scored: Sequence[Scored], passages: Sequence[Passage]) -> list[float]:
    """For each passage, its score from 0 to 1; 0 if it was not scored."""
    chances = [0.0] * len(passages)
    for each in scored:
        chances[passages.index(each.gist.passage)] = 1 / (1 + math.exp(-each.score))
    return chances
