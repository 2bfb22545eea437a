"""IsUse: the chance that an answer is right, from a few signals, as a score from 1 to 5."""

import math
import re
from bisect import bisect
from collections.abc import Sequence

from selfrag.models.local import hops
from selfrag.models.local.question import absent_identifiers, absent_keywords, asks_for_a_fact, respelled
from selfrag.models.local.specialists import FIRM_MARGIN, Specialists
from selfrag.models.local.view import joined, view, with_named_files
from selfrag.models.local.vocabulary import rarity
from selfrag.records import Passage
from selfrag.roles import Inquiry, Sentence, Usefulness

# A logistic regression, fitted by `python -m evals.fit`.
WEIGHTS = {
    "bias": 0.48,
    "relevance": 0.18,
    "similarity": 0.33,
    "is_fact": -0.9,
    "fact_margin": 0.12,
    "other_margin": 0.06,
    "rare_words_absent": -0.41,
}
LEAST_CHANCES = (0.35, 0.5, 0.65, 0.85)  # for scores 2, 3, 4 and 5
MAX_MARGIN = 10.0
ANSWER_ALLOWANCE = 5.0  # a sentence scores below the passage around it
_CHANGES_THE_REST = re.compile(r"\b(?:however|but|except|unless|only|must|never|not)\b|^\d+[.)] ", re.IGNORECASE)


class LocalUsefulness:
    def __init__(self, specialists: Specialists) -> None:
        self._specialists = specialists

    def grade_usefulness(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], dropped: Sequence[str], passages: Sequence[Passage]
    ) -> Usefulness:
        passages = with_named_files(inquiry.question, passages)
        question = respelled(inquiry.question, joined(passages))
        cited = [passages[n - 1] for n in dict.fromkeys(n for sentence in sentences for n in sentence["cites"])]
        next_query = hops.next_query(question, cited[0])
        if any(map(_CHANGES_THE_REST.search, dropped)):
            return {"score": 1, "reason": "an exception or a step was dropped", "next_query": next_query}
        if unknown := absent_identifiers(question, joined(cited)):
            missing = f"The nearest text does not mention {', '.join(unknown)}."
            return {
                "score": 1,
                "reason": "it is about something else",
                "missing": missing,
                "next_query": " ".join(unknown),
            }
        # More of the same answer is judged by its passage, since it need not answer the question again.
        answer = joined(cited) if inquiry.continuing else " ".join(sentence["text"] for sentence in sentences)
        signals = self.signals(question, answer, cited)
        logit = sum(WEIGHTS[name] * value for name, value in signals.items())
        chance = 1 / (1 + math.exp(-logit))
        score, lacking = 1 + bisect(LEAST_CHANCES, chance), absent_keywords(question, joined(cited))
        # Worth a second search: it may have found the employees' rule for an intern, or only the first of two hops.
        is_shaky = signals["is_fact"] and signals["fact_margin"] < FIRM_MARGIN
        if score == 4 and (signals["rare_words_absent"] or (is_shaky and lacking)):
            score = 3
        verdict: Usefulness = {"score": score, "reason": f"{chance:.0%} likely to answer", "next_query": next_query}
        if score < 4 and lacking:
            verdict["missing"] = f"The text found does not mention: {', '.join(lacking[:6])}."
        return verdict

    def signals(self, question: str, answer: str, cited: Sequence[Passage]) -> dict[str, float]:
        # The reader has never seen a table.
        is_a_row = any(unit.kind == "row" and unit.reading in answer for each in cited for unit in view(each).units)
        text, is_fact = joined(cited), asks_for_a_fact(question) and not is_a_row
        margin = max(min(self._specialists.read(question, text).margin, MAX_MARGIN), -MAX_MARGIN)
        relevance, said = self._specialists.relevance, f"{view(cited[0]).heading}: {answer}".lstrip(": ")
        similarity = self._specialists.similarity(question, said)
        return {
            "bias": 1,
            # An answer that misses the point of a good passage is no better than its own words.
            "relevance": min(relevance(question, text), relevance(question, said) + ANSWER_ALLOWANCE),
            "similarity": 10 * similarity - 6,  # about 0 for a middling answer, on the scale of the other signals
            "fact_margin": margin * is_fact,
            "other_margin": margin * (not is_fact),
            "is_fact": is_fact,
            "rare_words_absent": sum(rarity(word) == 1 for word in absent_keywords(question, text)),
        }
