"""IsSup: an exact match for a quote; else a clause or some units must entail the claim, and none contradict it."""

from collections.abc import Callable, Sequence
from functools import cache

from selfrag.models.local.novelty import novelty
from selfrag.models.local.premises import Comparison, Source
from selfrag.models.local.quotation import verbatim
from selfrag.models.local.specialists import ENGLISH_ONLY, Inference, Specialists
from selfrag.records import Level, Passage
from selfrag.roles import Inquiry, Sentence, Support
from selfrag.text.clean import shorten
from selfrag.text.words import is_english, keywords, overlap, stems
from selfrag.verify.edits import flips_a_negation, twisted
from selfrag.verify.row_copies import copied_row

LIKELY = 0.5
SURELY = 0.99
ALIKE = 0.5  # the share of a claim's keywords that a source must hold to contradict it
COPY = 0.85  # the share of a source's keywords that a claim holds when it repeats it
A_NEW_WORD = 0.5  # the novelty from which one word is no synonym
TOO_NEW = 0.3  # the novelty, for each of its keywords, at which a long claim fails
_BENEFIT_OF_DOUBT = 2  # keywords added to a claim's own, since one word is a large share of a few

Infer = Callable[[str], Inference]  # what the model makes of one claim, given a premise


class LocalGroundedness:
    def __init__(self, specialists: Specialists) -> None:
        self._specialists = specialists

    def grade_support(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], passages: Sequence[Passage]
    ) -> list[Support]:
        verdicts: list[Support] = []
        for sentence in sentences:
            claim, cited = sentence["text"], [passages[number - 1] for number in sentence["cites"]]
            if row := copied_row(sentence, cited):
                verdicts.append({"support": "full", "quotes": [row.text], "reason": "cells of a row"})
            elif quote := _copied_units(claim, cited):
                verdicts.append({"support": "full", "quotes": [quote], "reason": "a quote"})
            elif is_english(claim):
                verdicts.append(self._judge_paraphrase(Comparison(claim, cited, inquiry.question)))
            else:
                inquiry.notes.append(ENGLISH_ONLY.format("answer"))
                verdicts.append(_unsupported("it is not in English"))
        return verdicts

    def _judge_paraphrase(self, compared: Comparison) -> Support:
        """First by rules for the slips that the model misses, then by the model, and last by the claim's words."""
        if not compared.chosen:
            return _unsupported("no passage shares a word with it")
        if strays := compared.stray_names():
            return _unsupported(f"the passages do not say this of {', '.join(strays)}")
        if compared.is_near_copy and (twist := twisted(compared.claim, compared.closest.reading)):
            return _unsupported(twist)
        infer = cache(lambda premise: self._specialists.infer(premise, compared.respelled))
        return _judge_by_model(compared, infer) or _judge_by_words(compared)


def _judge_by_model(compared: Comparison, infer: Infer) -> Support | None:
    """None if the model finds the claim neither entailed nor contradicted, as it does many true ones."""
    closest, clauses = compared.closest, compared.clauses_drawn_on()

    # "Ana approves purchases and Ben approves travel" seems to entail "Ana approves travel"; each clause denies it.
    for clause in _spliced_clauses(compared, clauses):
        if _contradicts(clause, compared, infer):
            return _contradicted_by(clause)

    if infer(closest.premise).entailment >= LIKELY:
        return _supported([closest] if compared.is_short else compared.chosen, "it is entailed")
    if compared.is_near_copy and flips_a_negation(compared.claim, closest.reading, compared.together):
        return _unsupported("it adds or drops a negation")
    # The model would piece a short claim together from two sentences that do not make it.
    if not compared.is_short and infer(compared.together).entailment >= LIKELY:
        return _supported(compared.chosen, "it is entailed")
    if _contradicts(closest, compared, infer):
        return _contradicted_by(closest)
    # Only now a clause alone, since "Never open the lid and touch the blade" has one that says "touch the blade".
    if len(clauses) == 1 and infer(clauses[0].premise).entailment >= LIKELY:
        return _supported(clauses, "it is entailed")
    return None


def _spliced_clauses(compared: Comparison, clauses: list[Source]) -> list[Source]:
    """Those that may deny a claim which is made of nothing but parts of several clauses.

    Where it has the whole of one, the others may only lend a subject: "The bridge was widened in 1987" is not denied
    by the first clause of "The bridge opened in 1932 and was widened in 1987".
    """
    if len(clauses) < 2 or compared.new_words:
        return []
    whole = [clause for clause in clauses if stems(clause.reading) <= stems(compared.claim)]
    return whole or clauses


def _contradicts(source: Source, compared: Comparison, infer: Infer) -> bool:
    """The model calls much a contradiction that is only on another subject, so the two must be alike.

    On prose it must also be sure. On a row it need not be: there the claim's words cannot tell one cell from another.
    """
    if len(compared.new_words) > 1 or overlap(compared.claim, source.premise) < ALIKE:
        return False
    return infer(source.premise).contradiction >= (SURELY if source.is_prose else LIKELY)


def _judge_by_words(compared: Comparison) -> Support:
    """A claim passes if little of it is new. A short one must be all in one source, but for synonyms."""
    if compared.is_short:
        evidence = compared.closest.premise
        new = compared.words_beyond(stems(f"{compared.question} {evidence}"))
    else:
        evidence, new = compared.together, compared.new_words
    if new and novelty(new, compared.respelled, evidence) >= _most_novelty(compared):
        return _unsupported(f"no passage says this with: {', '.join(new[:8])}", "partial")
    return _supported(compared.chosen, "the passages hold its words")


def _most_novelty(compared: Comparison) -> float:
    """One new word is too much in a short claim, or at the end of a copy: "Invoices are paid monthly[ by cheque]"."""
    said = keywords(compared.respelled)
    adds_to_a_copy = overlap(compared.closest.reading, compared.claim) >= COPY and said[-1] in compared.new_words
    if compared.is_short or adds_to_a_copy:
        return A_NEW_WORD
    return TOO_NEW * (len(said) + _BENEFIT_OF_DOUBT)


def _copied_units(claim: str, passages: Sequence[Passage]) -> str | None:
    """The row, code block or run of sentences that the claim copies, after any opening that the local writer adds.

    Only whole units count: a piece of a sentence can say its opposite.
    """
    for passage in passages:
        if quote := verbatim(claim, passage):
            return quote
    return None


def _supported(sources: Sequence[Source], reason: str) -> Support:
    return {"support": "full", "quotes": [source.quote for source in sources], "reason": reason}


def _contradicted_by(source: Source) -> Support:
    return _unsupported(f'the passages contradict it: "{shorten(source.reading, 80)}"')


def _unsupported(reason: str, level: Level = "none") -> Support:
    return {"support": level, "quotes": [], "reason": reason}
