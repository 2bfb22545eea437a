"""Make a follow-up stand alone by borrowing from the question before it."""

import re
from typing import NamedTuple

from selfrag.models.embedders import LocalEmbedder
from selfrag.models.local import fitted
from selfrag.text.words import STOPWORDS, keywords, stems

_LINKS = "for|in|at|on|with|as|if|when|during|after|before"
_NO_TOPICS = STOPWORDS | {
    "describe",
    "explain",
    "give",
    "know",
    "list",
    "long",
    "need",
    "often",
    "show",
    "tell",
    "want",
}
_ELLIPSIS = re.compile(  # "And for contractors?" has the link "for " and the phrase "contractors"
    r"(?i)(?:(?:and|but|so|ok|okay),? )?(?:(?:what|how) about|and|same|also|(?=(?:for|in|at|on|with) ))\s*"
    rf"(?P<link>(?:{_LINKS}) )?(?:the |an? |my )?(?P<phrase>.+?)\W*$"
)
_OWN_QUESTION = re.compile(r"(?i)\b(?:what|how|who|where|why|which|when|is|are|do|does|did|can|could|should|will)\b")
_PRONOUN = re.compile(
    r"""(?x)\b(?:
        [Ii]ts | [Tt]heir | [Hh]is | [Tt]hey | them | [Hh]e | [Ss]he | him | [Hh]er
      | [Ii]t(?!\ (?:is\ )?(?:\w+\ ){1,2}(?:to|that)\ )     # but not the empty "it" of "is it possible to"
      | (?:this|that|these|those)(?:\ one)?                 # "what does that cost", but not "that car"
        (?=\W*$|\ (?:is|are|be|mean|cost|apply|work|include|happen|take|for|in|to)\b)
    )\b"""
)
_PERSON = re.compile(r"(?i)\b(?:s?he|him|(?P<possessive>his|her|their))\b")
_FULL_NAME = re.compile(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+)+")  # Ines Varga
_NEEDS_A_TOPIC = re.compile(r"\b(?:the|any|how) [a-z]+\W*$|^how (?:long|much|many|often)\b")  # "what is the deadline"
# A word, a mark, or a phrase such as "end of the year"
_TOKEN = re.compile(r"(?:rest|end|head|part) of (?:the )?\w+|\w+(?:[-.]\w+)*|['’]\w+|[^\w\s]")
_LONGEST_PHRASE = 4  # keywords; an ellipsis with more is a question of its own


class Exchange(NamedTuple):
    """The last question of a conversation."""

    question: str = ""  # standing alone
    answer: str = ""
    as_asked: str = ""  # in the user's own words


def stand_alone(question: str, last: Exchange) -> str:
    """`question` unchanged, unless it leans on the last one, or on a person that its answer names."""
    if with_name := _with_the_person(question, last):
        return with_name
    phrases = _phrases(last.question)
    if not phrases:
        return question
    ellipsis = _ELLIPSIS.match(question)
    if ellipsis and _is_a_bare_phrase(ellipsis["phrase"]):
        link, phrase = ellipsis["link"] or "", ellipsis["phrase"]
        return _substituted(last, link, phrase) or _next_in_a_series(question, last, phrase) or question
    # The topic is a name if there is one, and else the longest phrase; of equals, the last.
    topic = max(reversed(phrases), key=lambda phrase: (phrase[0].isupper(), len(phrase.split())))
    return _with_the_topic(question, topic)


def _with_the_person(question: str, last: Exchange) -> str | None:
    """After "Who is the treasurer?", "Where does she sit?" is "Where does Ines Varga sit?"."""
    people = [name for name in _FULL_NAME.findall(last.answer) if name not in last.question]
    pronoun = _PERSON.search(question)
    if not (people and pronoun and last.question.lower().startswith("who")):
        return None
    before, after = question[: pronoun.start()], question[pronoun.end() :]
    owns = pronoun["possessive"] and keywords(after)  # "her room", but not "reach her"
    return f"{before}{people[0]}'s{after}" if owns else f"{before}{people[0]}{after}"


def _is_a_bare_phrase(text: str) -> bool:
    return not _OWN_QUESTION.search(text) and 0 < len(keywords(text)) <= _LONGEST_PHRASE


def _substituted(last: Exchange, link: str, phrase: str) -> str | None:
    """The last question, with `phrase` in the place of the one most like it: "contractors" for "employees".

    If none is alike, a phrase with a `link` is added to the end. One without is a new topic, and gives None.
    """
    phrases = _phrases(last.question)
    vectors = LocalEmbedder().embed_passages([phrase, *phrases])
    similarities = vectors[1:] @ vectors[0]
    for position, old in enumerate(phrases):
        if link and re.search(rf"\b(?:{_LINKS}) (?:the )?{re.escape(old)}", last.question):
            similarities[position] += fitted.SAME_KIND / 2  # it too stood after a preposition
    is_alike = similarities.max() >= fitted.SAME_KIND
    if link and (not is_alike or len(phrases) == 1):
        return f"{last.question.rstrip('?. ')} {link}{phrase}?"
    if not is_alike and stems(phrase).isdisjoint(stems(last.answer)):
        return None
    replaced = re.escape(phrases[similarities.argmax()])
    return re.sub(rf"(?<!\w){replaced}(?!\w)", lambda _: phrase, last.question, count=1)


def _next_in_a_series(question: str, last: Exchange, phrase: str) -> str | None:
    """After "And in Oslo?", a bare "And Lima?" takes Oslo's place, however unlike the two are."""
    if last.as_asked == last.question or " about " in question:
        return None
    before = _ELLIPSIS.match(last.as_asked)
    if not before or before["phrase"] not in last.question:
        return None
    return last.question.replace(before["phrase"], phrase, 1)


def _with_the_topic(question: str, topic: str) -> str:
    """In the place of a pronoun ("Is it paid?"), or after a question that names none ("What is the deadline?")."""
    if stems(topic) <= stems(question):
        return question
    own_words = len(keywords(question))
    if pronoun := _PRONOUN.search(question):
        before, after = question[: pronoun.start()], question[pronoun.end() :]
        # After two keywords, the pronoun may well point at one of them; and five say enough without it.
        if len(keywords(before)) < 2 and own_words < 5:
            owns = pronoun[0].lower() in ("its", "their", "his")
            return f"{before}{topic}'s{after}" if owns else f"{before}{topic}{after}"
    if own_words == 0 or (own_words == 1 and _NEEDS_A_TOPIC.search(question[:1].lower() + question[1:])):
        return f"{question.rstrip('?. ')} for {topic}?"
    return question


def _phrases(text: str) -> list[str]:
    """The runs of keywords. A name starts one of its own: "hotel limit", "Oslo" of "the hotel limit Oslo has"."""
    runs: list[list[str]] = [[]]
    for word in _TOKEN.findall(text):
        if word.lower() in _NO_TOPICS or not word[0].isalnum():
            runs.append([])
        elif runs[-1] and word[0].isupper() and not runs[-1][-1][0].isupper():
            runs.append([word])
        else:
            runs[-1].append(word)
    return [" ".join(run) for run in runs if run]
