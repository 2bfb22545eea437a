"""Keep a conversation's subject: rank a follow-up where the last answer came from, and everywhere."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from selfrag.models.local import fitted
from selfrag.models.local.follow_up import AFTER_A_SUBJECT, Exchange, about, points_back
from selfrag.models.local.scope import Scope
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.subject import Subject, name_for, names_something_else, place_shown_in
from selfrag.models.local.view import View
from selfrag.models.onnx.network import on_all_cores
from selfrag.records import Passage
from selfrag.roles import LookUp
from selfrag.text.words import keywords
from selfrag.waiting import off_the_loop

_TURNS_REMEMBERED = 6
_RANKED = 3  # passages of each side that the cross-encoder scores
_LONGEST_QUERY = 500  # characters
_LONGEST_FOLLOW_UP = 7  # keywords; a question with more says what it is about
_LOWEST_SCORE = -11.0  # what the cross-encoder gives a passage that has nothing to do with the question


class Settled(NamedTuple):
    """What a question turned out to be about. One that stands alone has neither a query nor passages.

    Its subject makes any passage on that subject look like an answer, so in doubt the judges get the bare question.
    """

    question: str  # "sabbatical: Is it paid?", or in doubt "Is it paid?"
    query: str = ""  # always with the subject
    passages: Sequence[Passage] = ()  # those on the subject, the likeliest first


class _Best(NamedTuple):
    passage: Passage
    score: float


class SubjectKeeper:
    def __init__(self, specialists: Specialists, look_up: LookUp) -> None:
        self._specialists, self._look_up = specialists, look_up

    async def settle(self, question: str, earlier: Sequence[Exchange]) -> Settled:
        """The question stays on the subject of the `earlier` exchanges, unless elsewhere is clearly better."""
        is_long = len(keywords(question)) > _LONGEST_FOLLOW_UP or len(question) > _LONGEST_QUERY
        if not earlier or is_long or AFTER_A_SUBJECT in question:
            return Settled(question)
        earlier = earlier[-_TURNS_REMEMBERED:]
        place = await self._place_of_the_last(earlier)
        if place is None:
            return Settled(question)
        subject = Subject(place, await off_the_loop(name_for, place, earlier, question))
        if not subject.name:
            return Settled(question)
        near = await self._look_up(about(subject.name, question))
        everywhere = await self._look_up(question) if keywords(question) else []
        return await off_the_loop(self._choose, question, subject, near, everywhere)

    async def _place_of_the_last(self, exchanges: Sequence[Exchange]) -> Passage | None:
        """The passage that the last answer came from. If it shows none, the one that its question leads to."""
        *earlier, last = exchanges
        found = await self._look_up(f"{last.question} {last.answer}"[:_LONGEST_QUERY])
        if shown := await off_the_loop(place_shown_in, last, found):
            return shown
        settled = await self.settle(last.question, earlier)
        if settled.passages:
            return settled.passages[0]
        found = await self._look_up(last.question)
        return (await off_the_loop(self._best, last.question, found)).passage if found else None

    def _choose(self, question: str, subject: Subject, near: list[Passage], everywhere: list[Passage]) -> Settled:
        """`near` was found for the question after its subject, and `everywhere` for the question alone."""
        if any(subject.gives_way_to(each, question) for each in everywhere[:_RANKED]):
            return Settled(question)
        in_context = about(subject.name, question)
        candidates = list(filter(subject.takes_in, near))
        scope = Scope(question, everywhere + near)
        if any(map(scope.holds, everywhere)):  # "What was Globex's profit?" cannot stay in Acme's report
            candidates = list(filter(scope.holds, candidates))
        if not candidates or names_something_else(question, candidates):
            return Settled(question)
        here = self._best(in_context, candidates)
        others = [each for each in everywhere if not subject.is_that_of(each)]
        # A twin answers as well, or better, and only a question that names it means it.
        is_drawn_to_a_twin = bool(others) and subject.is_a_twin(self._best(question, others).passage)
        leaving = -math.inf if is_drawn_to_a_twin else self._odds_of_leaving(question, here, others)
        if leaving > fitted.LEAVES:
            return Settled(question)

        ranked = self._nearest_to_the_place(in_context, subject, candidates)
        has_left_its_section = subject.is_a_section and not subject.is_in_its_section(ranked[0])
        is_sure = leaving < fitted.SURELY_STAYS and (points_back(question) or not has_left_its_section)
        return Settled(in_context if is_sure else question, in_context, ranked)

    def _nearest_to_the_place(self, question: str, subject: Subject, candidates: list[Passage]) -> list[Passage]:
        """Those of the section that the user named, or else of the document, unless the rest are clearly better.

        The best comes first. Text with no headings may be a mere excerpt, so its document counts for nothing.
        """
        circles = []
        if subject.is_a_section:
            circles.append(list(filter(subject.is_in_its_section, candidates)))
        if subject.place["section"]:
            circles.append(list(filter(subject.is_in_its_document, candidates)))
        least = self._best(question, candidates).score - fitted.CLEARLY_BETTER
        kept = next((each for each in circles if each and self._best(question, each).score >= least), candidates)
        best = self._best(question, kept).passage
        return [best, *(each for each in kept if each is not best)]

    def _best(self, question: str, passages: Sequence[Passage]) -> _Best:
        def scored(passage: Passage) -> _Best:
            return _Best(passage, self._specialists.relevance(question, View(passage).text))

        return max(on_all_cores(scored, passages[:_RANKED]), key=lambda each: each.score)

    def _odds_of_leaving(self, question: str, here: _Best, others: Sequence[Passage]) -> float:
        """A logit. Besides the best passage of each side, the wording counts: "Is it paid?" can hardly be new."""
        score_elsewhere, nearness = _LOWEST_SCORE, 0.0
        if others:
            elsewhere, score_elsewhere = self._best(question, others)
            nearness = self._specialists.similarity(question, View(elsewhere).heading)
        signals = {
            "bias": 1.0,
            "score_here": here.score,
            "score_elsewhere": score_elsewhere,
            "nearness_to_its_headings": nearness,
            "keywords": len(keywords(question)),
            "points_back": 1.0 if points_back(question) else 0.0,
        }
        return sum(weight * signals[name] for name, weight in fitted.LEAVING.items())
