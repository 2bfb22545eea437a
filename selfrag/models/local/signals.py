"""What speaks for an answer, and the chance that it is right: a logistic regression on a few signals."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from selfrag.models.local import fitted, hops
from selfrag.models.local.asks import asks_for_a_fact, asks_for_all, is_personal
from selfrag.models.local.novelty import novelty
from selfrag.models.local.question import absent_keywords, coverage, rarity
from selfrag.models.local.quotation import shown
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.spotting import chances_of, margins_of
from selfrag.models.local.tables import NO_ROW_SIGNALS, table_answer
from selfrag.models.local.view import View, identity
from selfrag.records import Passage
from selfrag.roles import Sentence

# An answer from a table; or else, by its question: "When did it open?", "Can I bring my dog?" and any other.
Kind = Literal["row", "fact", "personal", "other"]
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

    def quoted(self, view: View) -> list[int]:
        """The positions of the view's units that it holds word for word."""
        return [position for position, unit in enumerate(view.units) if shown([unit]) in self.text]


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


class _Focus(NamedTuple):
    """An answer as the models are to judge it."""

    whole: str  # under its heading
    core: str  # the unit that most likely answers, likewise
    margin: float  # the reader's best; 0 for a table, which it cannot read


def signals(specialists: Specialists, question: str, answer: Answer) -> Signals:
    first, row = answer.cited[0], table_answer(question, answer.sentences, answer.passages)
    if row and row.is_computed:
        return Signals("row", {}, is_computed=True)
    focus = _Focus(row.text, row.text, 0.0) if row else _focus(specialists, question, answer)
    document = identity(first.passage)
    lacking = absent_keywords(question, f"{document} {row.text} {answer.text}" if row else answer.evidence())
    values = {
        "bias": 1.0,
        "place": 1 / answer.sentences[0]["cites"][0] - 1,
        "lead": 0.0 if row else _within(7 * _lead(specialists, question, answer), 1),
        "relevance": specialists.relevance(question, focus.whole) / 5,
        "similarity": 5 * specialists.similarity(question, focus.core) - 2.5,
        "margin": _within(focus.margin / 6, 1.5),
        "coverage": 3 * coverage(question, f"{document} {focus.core}") - 2,
        "unanswered_words": min(_unanswered_words(question, document, focus.whole), 4) / 2,
        "numbers_absent": 1.0 if any(map(str.isdecimal, lacking)) else 0.0,
        **(row.signals if row else NO_ROW_SIGNALS),
        "two_hops": 1.0 if len(answer.cited) > 1 and not row else 0.0,
        "lacks_a_hop": 1.0 if not row and _lacks_a_hop(question, answer) else 0.0,
    }
    return Signals("row" if row else _kind_of(question), values)


def _kind_of(question: str) -> Kind:
    if is_personal(question):
        return "personal"
    return "fact" if asks_for_a_fact(question) and not asks_for_all(question) else "other"


def _focus(specialists: Specialists, question: str, answer: Answer) -> _Focus:
    """A chat model's answer may miss the point of good passages, so the models read its own words."""
    views = [view for view in answer.cited if answer.quoted(view)]
    if not views:
        text = f"{answer.cited[0].heading}: {answer.text}"
        return _Focus(text, text, specialists.read(question, text).best_margin(0, len(text), default=0.0))
    margins = margins_of(specialists, question, views)
    wholes = [view.alone(*(view.units[position] for position in answer.quoted(view))) for view in views]
    main = max(range(len(views)), key=lambda each: max(margins[each]))
    chances = chances_of(question, views[main], margins[main])
    core = max(answer.quoted(views[main]), key=chances.__getitem__)
    return _Focus(" ".join(wholes), views[main].alone(views[main].units[core]), max(margins[main]))


def _unanswered_words(question: str, document: str, text: str) -> float:
    """How many of the keywords `text` has nothing like. A rare one counts more, and "daily" beside "a day" not."""
    total = 0.0
    for word in absent_keywords(question, f"{document} {text}"):
        unlike = (novelty([word], question, text) - fitted.A_SYNONYM) / (fitted.NO_SYNONYM - fitted.A_SYNONYM)
        total += min(max(unlike, 0), 1) * (0.5 + rarity(word))
    return total


def _lacks_a_hop(question: str, answer: Answer) -> bool:
    """It cites one passage, which leads on to another: to one that was found, or to one that could be searched for."""
    if len(answer.cited) > 1:
        return False
    passage = answer.cited[0].passage
    return bool(hops.next_query(question, passage) or hops.partners(question, passage, answer.passages))


def _lead(specialists: Specialists, question: str, answer: Answer) -> float:
    """How much nearer its passage is to the question than the nearest prose that it does not cite; 1 if none."""
    cited = [view.passage for view in answer.cited]
    others = [View(passage) for passage in answer.passages[: fitted.MAX_RELEVANT] if passage not in cited]
    nearness = [specialists.similarity(question, view.text) for view in others if not view.has_rows]
    return specialists.similarity(question, answer.cited[0].text) - max(nearness) if nearness else 1.0


def _within(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
