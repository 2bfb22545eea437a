"""Read a conversation's text: its real questions, and what a follow-up such as "And for contractors?" leaves out."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from selfrag.models.embedders import LocalEmbedder
from selfrag.models.local import fitted
from selfrag.models.local.small_talk import QUESTION_WORDS, REPLIES, kinds_of, without_small_talk
from selfrag.records import Utterance
from selfrag.text.words import keywords, word_set, words

AFTER_A_SUBJECT = ": "
_LINKS = word_set("for in at on with as if when during after before")
_ELLIPSIS = re.compile(  # "And for contractors?" has the link "for " and the phrase "contractors"
    r"(?i)(?:(?:and|but|so),? )?(?:(?:what|how) about |and |same |also |(?=(?:for|in|at|on|with) ))"
    rf"(?P<link>(?:{'|'.join(sorted(_LINKS))}) )?(?:the |an? |my )?(?P<phrase>.+)"
)
_FULL_NAME = re.compile(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+)+")  # Ines Varga
_FOR_A_PERSON = word_set("he him his she her")
_POINTS_BACK = word_set("it its they them their that this those these")
_LONGEST_PHRASE = 4  # keywords; an ellipsis with more is a question of its own


class Exchange(NamedTuple):
    question: str  # completed, if it left something out
    answer: str = ""
    phrase: str = ""  # what it brought, if it was an ellipsis: "Oslo" of "And in Oslo?"


def exchanges_in(history: Sequence[Utterance]) -> list[Exchange]:
    """Each real question with its answer. Small talk is passed over, and so is "go on"."""
    exchanges: list[Exchange] = []
    for position, utterance in enumerate(history):
        if utterance["role"] != "user" or not words(utterance["content"]):
            continue
        following = history[position + 1 : position + 2]
        answer = following[0]["content"] if following and following[0]["role"] == "assistant" else ""
        if _was_a_question(utterance["content"], answer):
            asked = completed(without_small_talk(utterance["content"]), exchanges)
            exchanges.append(asked._replace(answer=answer))
    return exchanges


def _was_a_question(message: str, answer: str) -> bool:
    """ "What is Hello?" reads like small talk, but was none if its answer cites a document."""
    kinds = kinds_of(message)
    return "question" in kinds or (kinds <= REPLIES.keys() and "[1]" in answer)


def completed(question: str, earlier: Sequence[Exchange]) -> Exchange:
    """A whole question stays whole, after the name of any "she" in it. A bare phrase asks the last question again."""
    if not earlier:
        return Exchange(question)
    last = earlier[-1]
    if person := _person_meant(question, last):
        return Exchange(about(person, question))
    ellipsis = _ELLIPSIS.match(question.rstrip("?.! "))
    if not ellipsis or not _is_a_bare_phrase(ellipsis["phrase"]):
        return Exchange(question)
    link, phrase = ellipsis["link"] or "", ellipsis["phrase"]
    if "about" in words(question):  # "What about passwords?" may well end a series
        last = last._replace(phrase="")
    if replaced := _counterpart(phrase, link, last):
        before, _, after = last.question.rpartition(replaced)
        return Exchange(f"{before}{phrase}{after}", phrase=phrase)
    if link:
        # A name may take the subject's place, which is then found afresh: "acme: What is the fee?", "For Globex?"
        asked = last.question.rpartition(AFTER_A_SUBJECT)[2] if phrase[0].isupper() else last.question
        return Exchange(f"{asked.rstrip('?. ')} {link}{phrase}?", phrase=phrase)
    return Exchange(question)


def about(subject: str, question: str) -> str:
    """A follow-up as the models are given it: "sabbatical: Is it paid?"."""
    return f"{subject}{AFTER_A_SUBJECT}{question}"


def is_an_ellipsis(question: str) -> bool:
    return bool(_ELLIPSIS.match(question))


def points_back(question: str) -> bool:
    """It has a word such as "it" or "they"."""
    return not _POINTS_BACK.isdisjoint(words(question))


def _person_meant(question: str, last: Exchange) -> str | None:
    """Who "she" is: the answer to a last question of "Who is the treasurer?", or else someone whom it names."""
    if _FOR_A_PERSON.isdisjoint(words(question)) or _FULL_NAME.search(question[1:]):
        return None
    names: list[str] = _FULL_NAME.findall(last.question)
    if "who" in words(last.question):
        names = [name for name in _FULL_NAME.findall(last.answer) if name not in names]
    return names[0] if names else None


def _is_a_bare_phrase(text: str) -> bool:
    return QUESTION_WORDS.isdisjoint(words(text)) and 0 < len(keywords(text)) <= _LONGEST_PHRASE


def _counterpart(phrase: str, link: str, last: Exchange) -> str | None:
    """The phrase of the last question that this one stands in for: "employees", for "contractors"."""
    candidates = _phrases(last)
    if not candidates or (link and len(candidates) == 1):  # "What is the notice?", "And for interns?"
        return None
    if len(phrase.split()) == 1:  # it may stand in for one word of a run such as "employees give"
        for run in list(filter(str.islower, candidates)):
            candidates += [word for word in run.split() if run not in (word, last.phrase)]
    vectors = LocalEmbedder().embed_passages([phrase, *candidates])
    likeness = dict(zip(candidates, vectors[1:] @ vectors[0], strict=True))
    for candidate in candidates:
        is_placed_alike = link and not _LINKS.isdisjoint(words(last.question.rpartition(candidate)[0])[-2:])
        if is_placed_alike or candidate == last.phrase:  # "in Europe", "And for Asia?"; then "And Africa?"
            likeness[candidate] += fitted.SAME_KIND / 2
    nearest = max(candidates, key=likeness.__getitem__)
    return nearest if likeness[nearest] >= fitted.SAME_KIND else None


def _phrases(last: Exchange) -> list[str]:
    """The runs of keywords, with names and numbers apart: "hotel limit" and "Oslo" of "the hotel limit Oslo has"."""

    def kind(word: str) -> str:
        if not keywords(word):
            return "stopword"
        if word[0].isdigit():
            return "number"
        return "name" if word[0].isupper() else "plain"

    phrases = [" ".join(run) for its_kind, run in groupby(tokens(last.question), key=kind) if its_kind != "stopword"]
    phrases = [phrase for phrase in phrases if phrase in last.question and phrase not in last.phrase]
    return [*phrases, last.phrase] if last.phrase else phrases  # "rest of the world" stays in one piece


def tokens(text: str) -> list[str]:
    """Its words as they are written, with their capitals, and with a code such as "E-104" in one piece."""
    stripped = [token.strip("?.!,:;").removesuffix("'s") for token in text.split()]
    return [token for token in stripped if token]
