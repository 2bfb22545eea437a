"""Rank passages for a question, by the cross-encoder and by vector similarity."""

from collections.abc import Sequence
from typing import NamedTuple

from selfrag.models.local import fitted
from selfrag.models.local.question import coverage
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.tables.likeliest import Gist, gists_of
from selfrag.models.onnx.network import on_all_cores
from selfrag.records import Passage, describe_place, is_piece, parts_of

AT_A_TIME = 4
MAX_SCORED = 12
SHORT = 300  # characters; rows cost little to score, and many look alike


class Scored(NamedTuple):
    gist: Gist
    score: float


class Ranking(NamedTuple):
    scored: list[Scored]  # best first
    relevant: list[Gist]  # the first of those


class Ranker:
    def __init__(self, specialists: Specialists, question: str) -> None:
        self._specialists, self._question = specialists, question

    def rank(self, gists: Sequence[Gist], passages: Sequence[Passage], notes: list[str]) -> Ranking:
        """`gists` are of the first of `passages`. Only those that score near the best are worth embedding."""
        scored = self._score_in_order(gists)
        if not scored:
            return Ranking([], [])
        scored += self._score_other_pieces(scored, passages, notes)
        scored.sort(key=lambda each: each.score, reverse=True)
        finalists = [each for each in scored if each.score >= scored[0].score - fitted.BEHIND_THE_BEST]
        if len(finalists) == 1 and finalists[0].score >= 0:  # no similarity could change that
            return Ranking(scored, [finalists[0].gist])
        merits = on_all_cores(self._merit, finalists)
        by_merit = sorted(zip(merits, finalists, strict=True), key=lambda pair: pair[0], reverse=True)
        least_merit = max(fitted.RELEVANT, max(merits) - fitted.BEHIND_THE_BEST)
        relevant = [each.gist for merit, each in by_merit[: fitted.MAX_RELEVANT] if merit >= least_merit]
        return Ranking([each for _, each in by_merit] + scored[len(finalists) :], relevant)

    def _score_in_order(self, gists: Sequence[Gist]) -> list[Scored]:
        """A few at a time, and only while a better passage is likely to follow."""
        scored: list[Scored] = []
        for start in range(0, len(gists), AT_A_TIME):
            batch = gists[start : start + AT_A_TIME]
            scored += on_all_cores(self._score, batch)
            best = max(each.score for each in scored)
            is_costly = sum(len(each.text) for each in batch) > AT_A_TIME * SHORT
            has_fallen_off = max(each.score for each in scored[-AT_A_TIME:]) < best - fitted.BEHIND_THE_BEST
            if has_fallen_off or (is_costly and best >= fitted.ENOUGH_TO_STOP):
                break
        return scored

    def _score_other_pieces(
        self, scored: Sequence[Scored], passages: Sequence[Passage], notes: list[str]
    ) -> list[Scored]:
        """If the best passage is a piece of a long document, the rest of it is read too, or a note says that not."""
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
        return on_all_cores(self._score, gists_of(self._question, rest[:MAX_SCORED]))

    def _score(self, gist: Gist) -> Scored:
        """The cross-encoder's logit, less for absent keywords: alone, it likes a look-alike just as much."""
        logit = max(self._specialists.relevance(self._question, gist.text), fitted.NO_OPINION)
        lack = fitted.LACK_WEIGHT * (1 - coverage(self._question, gist.text))
        return Scored(gist, logit - lack - gist.handicap - fitted.LINKS_WEIGHT * _share_of_links(gist.text))

    def _merit(self, scored: Scored) -> float:
        """Its score, and how near it is to the question in meaning."""
        return scored.score + fitted.SIMILARITY_WEIGHT * self._specialists.similarity(self._question, scored.gist.text)


def _share_of_links(text: str) -> float:
    """Of its characters. A page of links has the words of every question, and the answer to none."""
    return sum(len(word) for word in text.split() if "://" in word) / max(len(text), 1)
