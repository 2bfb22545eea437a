"""Run the loop on one question, and keep what each role was given and what it said."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from selfrag.graph import wire
from selfrag.graph.runner import Runner
from selfrag.records import Passage
from selfrag.roles import (
    Draft,
    Inquiry,
    Rejection,
    Relevance,
    Roles,
    Route,
    Sentence,
    SortingGrader,
    Support,
    Usefulness,
)
from selfrag.verify import CheckedSentence, confirm


class Routed(NamedTuple):
    inquiry: Inquiry
    verdict: Route


class Graded(NamedTuple):
    inquiry: Inquiry
    passages: Sequence[Passage]
    verdict: Relevance


class Written(NamedTuple):
    inquiry: Inquiry
    passages: Sequence[Passage]
    rejected: Sequence[Rejection]
    draft: Draft


class Checked(NamedTuple):
    inquiry: Inquiry
    passages: Sequence[Passage]
    verdicts: list[Support]  # the judge's
    sentences: list[CheckedSentence]  # with those verdicts, lowered where code found a fault


class Rated(NamedTuple):
    inquiry: Inquiry
    passages: Sequence[Passage]
    sentences: Sequence[Sentence]
    dropped: Sequence[str]
    verdict: Usefulness


@dataclass
class Transcript:
    """It fills all five roles, by passing each call on to the teacher's. An unreadable reply leaves no record."""

    teacher: Roles
    routed: list[Routed] = field(default_factory=list)
    graded: list[Graded] = field(default_factory=list)
    written: list[Written] = field(default_factory=list)
    checked: list[Checked] = field(default_factory=list)
    rated: list[Rated] = field(default_factory=list)
    direct_reply: str = ""  # small talk as it was released, or common knowledge without its label

    def route(self, inquiry: Inquiry) -> Route:
        verdict = self.teacher.router.route(inquiry)
        self.routed.append(Routed(inquiry, verdict))
        return verdict

    def sort_passages(self, query: str, passages: Sequence[Passage]) -> list[Passage]:
        grader = self.teacher.relevance
        return grader.sort_passages(query, passages) if isinstance(grader, SortingGrader) else list(passages)

    def grade_passages(self, inquiry: Inquiry, passages: Sequence[Passage]) -> Relevance:
        verdict = self.teacher.relevance.grade_passages(inquiry, passages)
        self.graded.append(Graded(inquiry, passages, verdict))
        return verdict

    def write(self, inquiry: Inquiry, passages: Sequence[Passage], rejected: Sequence[Rejection]) -> Draft:
        draft = self.teacher.writer.write(inquiry, passages, rejected)
        self.written.append(Written(inquiry, passages, rejected, draft))
        return draft

    def grade_support(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], passages: Sequence[Passage]
    ) -> list[Support]:
        verdicts = self.teacher.groundedness.grade_support(inquiry, sentences, passages)
        asked = [each["content"] for each in inquiry.history if each["role"] == "user"]
        question = "\n".join([*asked, inquiry.asked])
        pairs = zip(sentences, verdicts, strict=True)
        confirmed = [confirm(sentence, verdict, passages, question) for sentence, verdict in pairs]
        self.checked.append(Checked(inquiry, passages, verdicts, confirmed))
        return verdicts

    def grade_usefulness(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], dropped: Sequence[str], passages: Sequence[Passage]
    ) -> Usefulness:
        verdict = self.teacher.usefulness.grade_usefulness(inquiry, sentences, dropped, passages)
        self.rated.append(Rated(inquiry, passages, sentences, dropped, verdict))
        return verdict

    def score_of(self, sentences: Sequence[Sentence]) -> int | None:
        """The usefulness of exactly these sentences. None if they were never rated, as when one of them failed."""
        texts = [each["text"] for each in sentences]
        for rated in self.rated:
            if [each["text"] for each in rated.sentences] == texts:
                return rated.verdict["score"]
        return None


def transcribe(runner: Runner, turn: dict[str, Any]) -> Transcript:
    transcript = Transcript(runner.roles)
    graph = wire(replace(runner, roles=Roles(transcript, transcript, transcript, transcript, transcript)))
    result = graph.invoke(turn)["result"]
    if result["outcome"] == "direct":
        route = transcript.routed[0].verdict
        transcript.direct_reply = result["answer"] if route.get("small_talk") else route.get("reply", "")
    return transcript
