"""IsUse: the chance that an answer is right, from a few signals, as a score from 1 to 5."""

import math
import re
from bisect import bisect
from collections.abc import Sequence
from functools import partial

from selfrag.models.local import fitted, hops, rows
from selfrag.models.local.asks import EXTREME, asks_for_all
from selfrag.models.local.question import absent_keywords, asks_for_a_fact, bare, coverage, rarity
from selfrag.models.local.scope import OF_THE_ASKER, identity
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.view import joined, view
from selfrag.models.onnx.network import on_all_cores
from selfrag.records import Passage, describe_part, is_whole, parts_of
from selfrag.roles import Inquiry, Sentence, Usefulness
from selfrag.text.words import keywords, overlap

KINDS = ("fact", "row", "other")
_CHANGES_THE_REST = re.compile(r"(?i)\b(?:however|but|except|unless|only|must|never|not)\b|^\d+[.)] ")


class LocalUsefulness:
    def __init__(self, specialists: Specialists) -> None:
        self._specialists = specialists

    def grade_usefulness(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], dropped: Sequence[str], passages: Sequence[Passage]
    ) -> Usefulness:
        question, cited = bare(inquiry.question), _cited(sentences, passages)
        if any(map(_CHANGES_THE_REST.search, dropped)):
            return {"score": 1, "reason": "an exception or a step was dropped"}
        # A quote beside the best one does no harm, and more of the same answer is judged by its passage.
        readings = [
            sentences,
            *([each for each in sentences if passages[each["cites"][0] - 1] is one] for one in cited),
        ]
        if inquiry.continuing:
            readings = [[{"text": joined(cited), "cites": sentences[0]["cites"]}]]
        likely, margin = max(chance(*signals(self._specialists, question, each, passages)) for each in readings if each)
        score, shortfall = 1 + bisect(fitted.SCORE_MARGINS, margin), _shortfall(question, sentences, passages)
        verdict: Usefulness = {"score": score, "reason": f"{likely:.0%} likely to answer", "is_complete": not shortfall}
        if shortfall:
            inquiry.notes.append(shortfall)
            return verdict | {"score": min(score, 3)}
        # With all else in place, one rare word that is absent is likely the point: the interns' rule, not the staff's.
        lacking = absent_keywords(question, _known(cited))
        if len(lacking) == 1 < len(keywords(question)) - 1 and rarity(lacking[0]) == 1:
            verdict["missing"] = f"The text found does not mention: {lacking[0]}."
        return verdict | {"next_query": hops.next_query(question, cited[0])}


def chance(kind: str, found: dict[str, float]) -> tuple[float, float]:
    """That the answer is right; and by how much its logit passes the least that its kind needs."""
    logit = sum(found[name] * (weights[0] + weights[1 + KINDS.index(kind)]) for name, weights in fitted.WEIGHTS.items())
    leeway = fitted.LEEWAY * (found["is_personal"] and not found["is_technical"])
    return 1 / (1 + math.exp(-logit)), logit + leeway - fitted.LEAST_LOGITS[kind]


def signals(
    specialists: Specialists, question: str, sentences: Sequence[Sentence], passages: Sequence[Passage]
) -> tuple[str, dict[str, float]]:
    """The kind of answer, and what speaks for it. Each signal is near 0 for a middling answer, and spans about 1."""
    cited, answer = _cited(sentences, passages), " ".join(each["text"] for each in sentences)
    row, first = _quoted_row(question, sentences, passages), view(cited[0])
    kind = "row" if row else "fact" if asks_for_a_fact(question) else "other"
    is_computed = bool(row and rows.selection(question, row, passages).is_computed)
    # The greatest row may lie in any part of the table that was found.
    place = 1 + min(map(passages.index, parts_of(cited[0], passages))) if is_computed else sentences[0]["cites"][0]
    question = EXTREME.sub("", question) if is_computed else question
    # A quote is as good as its passage; a chat model's answer may miss the point of a good one.
    is_quoted = any(view(each).shown(n, n) in answer for each in cited for n in range(len(view(each).units)))
    is_quoted &= len(keywords(question)) < 2 or overlap(question, f"{first.heading} {answer}") > 0
    texts = [view(each).text for each in cited] if is_quoted else [f"{first.heading}: {answer}"]
    text = row.focused(question) if row else " ".join(texts)
    lacking = absent_keywords(question, f"{identity(cited[0])} {text} {answer}" if row else _known(cited))
    alone = [view(each).alone(n) for each in cited for n in range(len(view(each).units))]
    likeness = on_all_cores(partial(specialists.similarity, question), alone if kind == "other" else [text])
    # The reader has seen only prose and questions of fact.
    margins = [specialists.read(question, each).margin for each in texts if kind == "fact"]
    return kind, {
        "bias": 1.0,
        "place": 1 / place - 1,
        "relevance": specialists.relevance(question, text) / 5,
        "high_relevance": max(specialists.relevance(question, text) - 4, 0) / 5,
        "similarity": 5 * max(likeness) - 2.5,
        "margin": min(max(max(margins, default=0) / 6, -1.5), 1.5),
        "coverage": 3 * coverage(question, f"{identity(cited[0])} {first.heading} {answer}") - 2,
        "unit_coverage": 3 * max(coverage(question, f"{identity(cited[0])} {each}") for each in alone) - 2,
        "rare_words_absent": min(sum(rarity(each) == 1 for each in lacking), 3),
        "numbers_absent": any(map(str.isdecimal, lacking)),
        "row_label": is_computed
        or (overlap(re.sub(r"\d{4}", "", row.cells[0].rpartition(" > ")[2]), question) if row else 0),
        "row_mismatches": row.mismatches(question) if row else 0,
        "length": math.log(max(len(keywords(question)), 1) / 5),
        "is_technical": bool(first.term or "```" in cited[0]["text"]),
        "is_personal": bool(OF_THE_ASKER.search(question)),
    }


def _shortfall(question: str, sentences: Sequence[Sentence], passages: Sequence[Passage]) -> str:
    """A part of a table or list is never passed off as the whole."""
    if row := _quoted_row(question, sentences, passages):
        return rows.selection(question, row, passages).shortfall
    cited, answer = _cited(sentences, passages), " ".join(each["text"] for each in sentences)
    items = [unit.reading in answer for unit in view(cited[0]).units if unit.is_item]
    if asks_for_all(question) and any(items) and not (all(items) and is_whole(parts_of(cited[0], cited))):
        return f"This is a part of a longer list{' (' + describe_part(cited[0]) + ')' if 'part' in cited[0] else ''}."
    return ""


def _quoted_row(question: str, sentences: Sequence[Sentence], passages: Sequence[Passage]) -> rows.Row | None:
    """The first row that the answer quotes. A chat model's answer is taken to come from the likeliest."""
    passage = passages[sentences[0]["cites"][0] - 1]
    likely = rows.answering_rows(question, passage) or []
    quoted = (
        row
        for each in sentences
        for row in likely
        if each["text"].endswith(view(passage).shown(row.number, row.number))
    )
    return next(quoted, likely[0] if likely else None)


def _cited(sentences: Sequence[Sentence], passages: Sequence[Passage]) -> list[Passage]:
    return [passages[n - 1] for n in dict.fromkeys(n for each in sentences for n in each["cites"])]


def _known(cited: Sequence[Passage]) -> str:
    return " ".join(f"{identity(each)} {each['section'] or ''} {view(each).text}" for each in cited)
