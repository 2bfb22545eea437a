"""Make a follow-up stand alone by borrowing from the question before it."""

import re

from selfrag.models.embedders import LocalEmbedder
from selfrag.models.local import fitted
from selfrag.text.words import STOPWORDS, keywords, stems

_LINKS = "for|in|at|on|with|as|if|when|during|after|before"
_ORDERS = {"describe", "explain", "give", "know", "list", "long", "need", "often", "show", "tell", "want"}
_ELLIPSIS = re.compile(
    r"(?:(?:and|but|so|ok|okay),? )?(?:(?:what|how) about|and|same|also|(?=(?:for|in|at|on|with) ))\s*"
    rf"(?P<link>(?:{_LINKS}) )?(?:the |an? |my )?(?P<phrase>.+?)\W*$",
    re.IGNORECASE,
)
_OWN_QUESTION = re.compile(
    r"\b(?:what|how|who|where|why|which|when|is|are|do|does|did|can|could|should|will)\b", re.IGNORECASE
)
_PRONOUN = re.compile(
    r"\b(?:[Ii]ts|[Tt]heir|[Hh]is|[Tt]hey|them|[Hh]e|[Ss]he|him|[Hh]er"
    r"|[Ii]t(?! (?:is )?(?:\w+ ){1,2}(?:to|that) )"  # not the empty "it" of "is it possible to"
    r"|(?:this|that|these|those)(?: one)?"
    r"(?=\W*$| (?:is|are|be|mean|cost|apply|work|include|happen|take|for|in|to)\b))\b"
)


def stand_alone(question: str, last: str, answer: str = "", as_asked: str = "") -> str:
    """`question` unchanged, unless it leans on the `last` one, or on a person that its `answer` names.

    `as_asked` is the last one in the user's own words.
    """
    people: list[str] = [each for each in re.findall(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+)+", answer) if each not in last]
    if (
        people
        and last.lower().startswith("who")
        and (person := re.search(r"(?i)\b(?:s?he|him|(his|her|their))\b", question))
    ):
        owner = "'s" * bool(person[1] and keywords(question[person.end() :]))
        return question[: person.start()] + people[0] + owner + question[person.end() :]
    phrases = _phrases(last)
    if not phrases:
        return question
    ellipsis = _ELLIPSIS.match(question)
    if ellipsis and not _OWN_QUESTION.search(ellipsis["phrase"]) and 0 < len(keywords(ellipsis["phrase"])) <= 4:
        # A bare "and" after another ellipsis goes on with a series, however unlike its members are.
        before = _ELLIPSIS.match(as_asked) if as_asked != last and " about " not in question else None
        in_series = before and before["phrase"] in last and last.replace(before["phrase"], ellipsis["phrase"], 1)
        return _substitute(last, phrases, ellipsis["link"] or "", ellipsis["phrase"], answer) or in_series or question
    topic = max(reversed(phrases), key=lambda phrase: (phrase[0].isupper(), len(phrase.split())))
    if stems(topic) <= stems(question):
        return question
    pronoun = _PRONOUN.search(question)
    # After two keywords, the pronoun may well point at one of them; and five say enough without it.
    if pronoun and len(keywords(question[: pronoun.start()])) < 2 and len(keywords(question)) < 5:
        owner = "'s" if pronoun[0].lower() in ("its", "their", "his") else ""
        return question[: pronoun.start()] + topic + owner + question[pronoun.end() :]
    if not keywords(question) or (len(keywords(question)) == 1 and _is_bare(question)):
        return f"{question.rstrip('?. ')} for {topic}?"
    return question


def _is_bare(question: str) -> bool:
    """ "What is the deadline?" needs a topic; "What is Kubernetes?" and "What is a bond?" bring their own."""
    return bool(
        re.search(r"\b(?:the|any|how) [a-z]+\W*$|^how (?:long|much|many|often)\b", question[:1].lower() + question[1:])
    )


def _substitute(last: str, phrases: list[str], link: str, phrase: str, answer: str) -> str:
    """Put the new phrase in the place of the old one that is most like it, or that stood after a preposition too."""
    vectors = LocalEmbedder().embed_passages([phrase, *phrases])
    are_linked = [bool(link and re.search(rf"\b(?:{_LINKS}) (?:the )?{re.escape(each)}", last)) for each in phrases]
    similarities = vectors[1:] @ vectors[0] + [fitted.SAME_KIND / 2 * each for each in are_linked]
    if link and (similarities.max() < fitted.SAME_KIND or len(phrases) == 1):
        return f"{last.rstrip('?. ')} {link}{phrase}?"
    if similarities.max() < fitted.SAME_KIND and not stems(phrase) & stems(answer):
        return ""  # a new topic
    return re.sub(rf"(?<!\w){re.escape(phrases[similarities.argmax()])}(?!\w)", lambda _: phrase, last, count=1)


def _phrases(text: str) -> list[str]:
    """The runs of keywords, such as "rest of the world". A name is a run of its own."""
    runs: list[list[str]] = [[]]
    for word in re.findall(r"(?:rest|end|head|part) of (?:the )?\w+|\w+(?:[-.]\w+)*|['’]\w+|[^\w\s]", text):
        if word.lower() in STOPWORDS | _ORDERS or not word[0].isalnum():
            runs.append([])
        elif runs[-1] and word[0].isupper() and not runs[-1][-1][0].isupper():
            runs.append([word])
        else:
            runs[-1].append(word)
    return [" ".join(run) for run in runs if run]
