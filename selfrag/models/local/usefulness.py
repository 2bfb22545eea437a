"""IsUse: the chance that an answer is right, as a score from 1 to 5."""

import re
from bisect import bisect
from collections.abc import Sequence

from selfrag.models.local import fitted, hops
from selfrag.models.local.asks import asks_for_all
from selfrag.models.local.question import absent_keywords, bare, rarity
from selfrag.models.local.signals import Answer, signals
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.tables import table_answer
from selfrag.records import Passage, describe_part, is_piece, is_whole, parts_of
from selfrag.roles import Inquiry, Sentence, Usefulness
from selfrag.text.words import keywords
from selfrag.units import passage_from, units_of

_RESTRICTS = re.compile(r"(?i)\b(?:however|but|except|unless|only|must|never|not)\b")
_BEST_FOR_A_PART = 3


class LocalUsefulness:
    def __init__(self, specialists: Specialists) -> None:
        self._specialists = specialists

    def grade_usefulness(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], dropped: Sequence[str], passages: Sequence[Passage]
    ) -> Usefulness:
        if any(map(_changes_the_rest, dropped)):
            return {"score": 1, "reason": "an exception or a step was dropped"}
        question, answer = bare(inquiry.question, passages), Answer(sentences, passages)
        ways = _by_passage(answer) if inquiry.conflicting else [answer]
        if inquiry.continuing:
            ways = [_as_its_passages(answer)]
        best = max((signals(self._specialists, question, way) for way in ways), key=lambda found: found.logit)
        is_a_quote = best.kind == "row" or any(map(answer.quoted, answer.cited))
        score = 1 + bisect(fitted.SCORE_LOGITS, best.logit if is_a_quote else best.logit + fitted.LEEWAY)
        reason = f"{best.chance:.0%} likely to answer"

        if shortfall := _shortfall(question, answer):
            inquiry.notes.append(shortfall)
            return {"score": min(score, _BEST_FOR_A_PART), "reason": reason, "is_complete": False}
        if best.is_computed:
            return {"score": score, "reason": "computed from the table", "is_complete": True}
        next_query = hops.next_query(question, answer.cited[0].passage)
        verdict: Usefulness = {"score": score, "reason": reason, "is_complete": True, "next_query": next_query}
        if word := _telling_absence(question, answer):
            verdict["missing"] = f"The text found does not mention: {word}."
        return verdict


def _changes_the_rest(sentence: str) -> bool:
    """What is left misleads without an exception ("However, interns must pay") or a step ("2. Unplug it")."""
    is_a_step = sentence[:1].isdigit() and any(unit.is_item for unit in units_of(passage_from(sentence)))
    return is_a_step or bool(_RESTRICTS.search(sentence))


def _by_passage(answer: Answer) -> list[Answer]:
    """What it says from each passage, to be rated apart: the other side of a disagreement does no harm."""
    groups: dict[int, list[Sentence]] = {}
    for sentence in answer.sentences:
        groups.setdefault(sentence["cites"][0], []).append(sentence)
    return [Answer(group, answer.passages) for group in groups.values()]


def _as_its_passages(answer: Answer) -> Answer:
    """More of the last answer need not answer the question again, so it is rated by where it comes from."""
    text = " ".join(view.text for view in answer.cited)
    return Answer([{"text": text, "cites": answer.sentences[0]["cites"]}], answer.passages)


def _shortfall(question: str, answer: Answer) -> str:
    """A word for the user if the answer is only a part of the table or list that is asked for."""
    if row := table_answer(question, answer.sentences, answer.passages):
        return row.shortfall
    first = answer.cited[0]
    items = [unit for unit in first.units if unit.is_item]
    quoted = [unit for unit in items if unit.reading in answer.text]
    if not quoted or not asks_for_all(question):
        return ""
    if "part" not in first.passage or is_piece(first.passage):
        return "" if quoted == items else "This is a part of a longer list."
    if quoted == items and is_whole(parts_of(first.passage, [view.passage for view in answer.cited])):
        return ""
    return f"This is a part of a longer list ({describe_part(first.passage)})."


def _telling_absence(question: str, answer: Answer) -> str | None:
    """With all else in place, one rare word that is absent is likely the point: "interns", beside the staff's rule."""
    lacking = absent_keywords(question, answer.evidence())
    if len(lacking) == 1 and len(keywords(question)) > 2 and rarity(lacking[0]) == 1:
        return lacking[0]
    return None
