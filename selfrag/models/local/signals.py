"""What speaks for an answer, and the chance that it is right: a logistic regression on a few signals."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple, get_args

from selfrag.models.local import fitted
from selfrag.models.local.asks import asks_for_a_fact, is_personal
from selfrag.models.local.question import absent_keywords, coverage, rarity
from selfrag.models.local.quotation import shown
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.tables import NO_ROW_SIGNALS, table_answer
from selfrag.models.local.view import View, identity
from selfrag.models.onnx.network import on_all_cores
from selfrag.records import Passage
from selfrag.roles import Sentence
from selfrag.text.words import keywords, overlap

Kind = Literal["fact", "row", "other"]
KINDS: tuple[Kind, ...] = get_args(Kind)
_SURE_LOGIT = 5.0


class Answer:
    """Sentences, with the passages that they cite."""

    def __init__(self, sentences: Sequence[Sentence], passages: Sequence[Passage]) -> None:
        self.sentences, self.passages = sentences, passages
        self.text = " ".join(sentence["text"] for sentence in sentences)
        numbers: list[int] = []
        for sentence in sentences:
            numbers += sentence["cites"]
        self.cited = [View(passages[number - 1]) for number in dict.fromkeys(numbers)]

    def evidence(self) -> str:
        """All the words of the cited passages, with their headings and documents' names."""
        return " ".join(f"{identity(view.passage)} {view.passage['section'] or ''} {view.text}" for view in self.cited)


class Signals(NamedTuple):
    kind: Kind
    values: dict[str, float]  # named as in `fitted.WEIGHTS`; each is near 0 for a middling answer, and spans about 1
    is_computed: bool = False  # by code, from a whole table; it is sure, and has no values

    @property
    def logit(self) -> float:
        if self.is_computed:
            return _SURE_LOGIT
        total = 0.0
        for name, (shared, *by_kind) in fitted.WEIGHTS.items():
            total += self.values[name] * (shared + by_kind[KINDS.index(self.kind)])
        return total

    @property
    def chance(self) -> float:
        """That the answer is right."""
        return 1 / (1 + math.exp(-self.logit))

    @property
    def margin(self) -> float:
        """By how much the logit passes the least that an answer of its kind needs."""
        least = fitted.LEAST_LOGITS[self.kind]
        if not self.is_computed and self.values["is_personal"] and not self.values["is_technical"]:
            least -= fitted.LEEWAY
        return self.logit - least


def signals(specialists: Specialists, question: str, answer: Answer) -> Signals:
    first, row = answer.cited[0], table_answer(specialists, question, answer.sentences, answer.passages)
    if row and row.is_computed:
        return Signals("row", {}, is_computed=True)
    kind: Kind = "fact" if asks_for_a_fact(question) else "other"
    rank = answer.sentences[0]["cites"][0]
    if row:
        kind = "row"

    document = identity(first.passage)
    texts = [row.text] if row else _texts_to_judge(question, answer)
    text = " ".join(texts)
    units = []
    for view in answer.cited:
        units += [view.alone(unit) for unit in view.units]
    lacking = absent_keywords(question, f"{document} {text} {answer.text}" if row else answer.evidence())
    relevance = specialists.relevance(question, text)
    likeness = on_all_cores(partial(specialists.similarity, question), units if kind == "other" else [text])
    # The reader has seen only prose and questions of fact.
    margin = max(specialists.read(question, each).margin for each in texts) if kind == "fact" else 0.0
    is_technical = bool(first.term) or any(unit.kind == "code" for unit in first.units)
    values = {
        "bias": 1.0,
        "place": 1 / rank - 1,
        "relevance": relevance / 5,
        "high_relevance": max(relevance - 4, 0) / 5,
        "similarity": 5 * max(likeness) - 2.5,
        "margin": min(max(margin / 6, -1.5), 1.5),
        "coverage": 3 * coverage(question, f"{document} {first.heading} {answer.text}") - 2,
        "unit_coverage": 3 * max(coverage(question, f"{document} {unit}") for unit in units) - 2,
        "rare_words_absent": min(len([word for word in lacking if rarity(word) == 1]), 3),
        "numbers_absent": 1.0 if any(map(str.isdecimal, lacking)) else 0.0,
        **(row.signals if row else NO_ROW_SIGNALS),
        "length": math.log(max(len(keywords(question)), 1) / 5),
        "is_technical": 1.0 if is_technical else 0.0,
        "is_personal": 1.0 if is_personal(question) else 0.0,
    }
    return Signals(kind, values)


def _texts_to_judge(question: str, answer: Answer) -> list[str]:
    """A quote is as good as its passages. A chat model's answer may miss the point of good ones, so it stands alone."""
    heading = answer.cited[0].heading
    is_on_the_topic = len(keywords(question)) < 2 or overlap(question, f"{heading} {answer.text}") > 0
    if is_on_the_topic and any(_is_quoted(view, answer.text) for view in answer.cited):
        return [view.text for view in answer.cited]
    return [f"{heading}: {answer.text}"]


def _is_quoted(view: View, text: str) -> bool:
    return any(shown([unit]) in text for unit in view.units)
