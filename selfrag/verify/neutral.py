"""Which lines of a table, a list or a letter assert nothing, and so need no citation.

It fails closed. A line passes only if it is made of stock phrases and of words that are known to name a topic, so any
other verb, adjective or figure makes it a sentence like the rest, which must cite a passage and pass its check.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from selfrag.records import Passage, short_source
from selfrag.text.words import STOPWORDS, stems, word_set, words
from selfrag.verify.edits import denies
from selfrag.verify.quantities import YEAR
from selfrag.verify.references import without_references

_PLAIN_NOUNS = word_set(
    """account action address agreement all amendment amount analysis answer assistance attention background behalf
    breakdown brief briefing change clarification clause colleague company comparison conclusion condition confirmation
    contact contract cost customer date deadline department detail difference document dr draft edition email enquiry
    everyone figure finance finding follow information inquiry insert invoice item job key legal letter list madam main
    manager matter memo message mr mrs ms name next non note notice number organisation organization other overview
    payment period phone point policy position procurement query question receipt recipient reference renewal reply
    request result review role rule section sender signature sir source status step summary supplier table team term
    termination time title total up update version"""
)
_JOINING = word_set("a about an and between by each for from my of on or our per the their this to vs with your")
_DETERMINERS = word_set("a an the its their our your my each any")
_NOUN_ENDING = re.compile(r"\w{3}(?:tion|sion|ment|ity|ance|ence|ship)s?$")
_NAME = re.compile(r"(?<=[\w,] )[A-Z][\w-]*")  # a capitalised word that does not open its sentence
_OPEN_QUESTION = re.compile(r"(?i)\b(?:which|what|who|when|how|list)\b")
_YES_OR_NO_QUESTION = re.compile(r"(?i)\s*(?:is|are|was|were|has|have|had|do|does|did|can|may|must|will|should)\b")

_GREETING = re.compile(
    r"(?i)(?:dear|hi|hello|good (?:morning|afternoon)|to whom it may concern|hallo|liebe[r]?|bonjour|hola"
    r"|sehr geehrte(?: damen und herren|r herr| frau)?|estimad[oa]s?)\b(?: there)?"
)
_SIGN_OFF = re.compile(
    r"(?i)(?:(?:with )?(?:(?:kind|best|warm)(?:est)? )?(?:regards|wishes)|(?:yours )?(?:sincerely|faithfully|truly)"
    r"|(?:many )?thanks|thank you|(?:all the )?best|mit freundlichen grüßen|cordialement|atentamente)(?:[,.!]|$)"
)
_FIELD = re.compile(r"(?i)(?:subject|re|to|from|cc|date|betreff|objet|asunto):")
_PLACEHOLDERS = re.compile(r"(?:\[[^\]]+\][ ,|]*)+")
_WE = r"(?:I|we)(?: am| are|['’]m|['’]re| would|['’]d)?"
_COURTESIES = re.compile(
    rf"""(?ix)\b(?:
      (?:{_WE}\ )?hope\ (?:you(?:\ are|['’]re)\ (?:doing\ |keeping\ )?well|all\ is\ well|(?:this|that)\ helps
                          |this\ (?:\w+\ )?finds\ you\ well)
    | (?:thank\ you|(?:many\ )?thanks)(?:\ in\ advance)?
      (?:\ for\ (?:your\ (?:help|patience|understanding|co-?operation)|getting\ in\ touch|reaching\ out))?
    | (?:if|should)\ you\ (?:have|need|require|would\ like)(?:\ any(?:thing)?)?(?:\ (?:further|more|else))?
    | (?:{_WE}\ )?look(?:ing)?\ forward\ to(?:\ hearing\ from\ you)?
    | {_WE}\ (?:writing|write)\ (?:to\ you\ )?(?:regarding|concerning|about|to\ (?:ask|request|enquire|follow\ up))
    | {_WE}\ (?:be\ grateful|appreciate\ it)\ if\ you\ (?:could|would)\ (?:confirm|acknowledge|advise|review|reply)
    | (?:(?:(?:could|would|can)\ you\ )?(?:please|kindly)|(?:could|would|can)\ you)\ (?:also\ )?
      (?:confirm|acknowledge|advise|review|reply|respond|check|see|find)(?:\ (?:below|safe))?
    | (?:(?:could|would|can)\ you\ )?(?:please\ )?(?:(?:feel\ free|do\ not\ hesitate|don['’]t\ hesitate)\ to\ )?
      (?:let\ (?:me|us)\ know|contact\ (?:me|us)|get\ in\ touch|reach\ out)
    | at\ your\ earliest\ convenience | as\ soon\ as\ possible | in\ writing
    | to\ discuss(?:\ (?:this|it))?(?:\ further)?
    )(?!\w)"""
)
# The writer's own act, which no document could back: "We are writing to give notice that we will not renew".
_GIVING_NOTICE = re.compile(
    rf"(?i)^(?:{_WE} (?:writing|write) to give|(?:I|we) hereby give|please (?:treat|accept) this(?: \w+)? as) "
    r"(?:you )?(?:our )?(?:formal |written )*notice"
    r"(?: that (?:I|we) (?:will|(?:do not )?(?:wish|intend) to)(?: not)? (?P<act>renew|terminate|cancel|extend))?"
)
# Headings that sort what stands under them, with which that is checked.
_SORTING = re.compile(r"(?i)(?:what (?:has |was )?)?(?:added|removed|changed|unchanged)(?: sections)?[:?]?")
# How a lead-in points at what follows: "Here is", "are as follows", "The table below shows".
_POINTING = re.compile(
    r"(?i)\b(?:(?:here|below)(?: is| are|['’]s)|(?:(?:is|are) )?(?:as follows|(?:listed|shown|set out) below)"
    r"|(?:the following|these|this)(?: table (?:shows|lists|compares))?|the table(?: below)? (?:shows|lists|compares)"
    r"|(?:is|are)(?=:$))"
)


class Topics:
    """What a line may name without a citation, given the question and the passages."""

    def __init__(self, question: str, passages: Sequence[Passage]) -> None:
        self._question, self._passages = question, passages
        places = " ".join(map(_place_of, passages))
        texts = "\n".join(passage["text"] for passage in passages)
        self._names = set(words(" ".join(_NAME.findall(f"{question}\n{texts}")))) - STOPWORDS
        self._names |= set(YEAR.findall(f"{question} {places}"))
        self._nouns = self._names | _PLAIN_NOUNS | _nouns_in(texts)
        self._nouns |= {word for word in words(places) if word.isalpha()} - STOPWORDS
        if _YES_OR_NO_QUESTION.match(question):  # "Is Acme in breach?": to repeat its words would be to say yes
            self._nouns -= set(words(question)) - self._names - _PLAIN_NOUNS
        else:
            self._nouns |= _nouns_in(question)

    def is_label(self, text: str) -> bool:
        """True of "Notice periods by supplier", but not of "Acme breached the contract" or "Refund approved"."""
        if re.search(r"[^\w\s.,:;!?'’\"“”()\[\]/&|*–—-]", text):  # a tick or a "<" says something too
            return False
        said = words(without_references(text, self._passages))
        return all(self._names_a_topic(word, following) for word, following in pairwise([*said, ""]))

    def is_heading(self, name: str) -> bool:
        return bool(_SORTING.fullmatch(name)) or self.is_label(name)

    def is_opening(self, line: str) -> bool:
        """A greeting or a field above it: "Dear Sam,", "Subject: Notice period"."""
        opening = _GREETING.match(line) or _FIELD.match(line)
        return opening is not None and self.is_label(line[opening.end() :])

    def is_sign_off(self, line: str) -> bool:
        """Such as "Kind regards," or "Thanks, [Your name]"."""
        sign_off = _SIGN_OFF.match(line)
        return sign_off is not None and self.is_label(line[sign_off.end() :])

    def is_placeholder(self, line: str) -> bool:
        return bool(_PLACEHOLDERS.fullmatch(line)) and self.is_label(line)

    def is_courtesy(self, sentence: str) -> bool:
        """Such as "Please confirm receipt of this letter.", but not "Please confirm that the fee is waived."."""
        if notice := _GIVING_NOTICE.match(sentence):
            return self._was_asked_for(notice) and self.is_label(sentence[notice.end() :])
        rest, phrases = _COURTESIES.subn("", sentence)
        return phrases > 0 and self.is_label(rest)

    def is_lead_in(self, sentence: str) -> bool:
        """Such as "Here are the notice periods:". It may repeat an open question, which what follows then answers."""
        rest, pointers = _POINTING.subn("", sentence)
        if not pointers:
            return sentence.endswith(":") and self.is_heading(rest)
        if not sentence.endswith(":"):
            return bool(re.search(r"(?i)\b(?:here|below|follow\w+)\b", sentence)) and self.is_label(rest)
        return self.is_label(rest) or self._repeats_the_question(rest)

    def _was_asked_for(self, notice: re.Match[str]) -> bool:
        if not notice["act"]:
            return "notice" in words(self._question)
        return stems(notice["act"]) <= stems(self._question) and denies(notice[0]) == denies(self._question)

    def _repeats_the_question(self, text: str) -> bool:
        if not _OPEN_QUESTION.search(self._question) or denies(text) != denies(self._question):
            return False
        return set(words(text)) <= set(words(self._question)) | _JOINING

    def _names_a_topic(self, word: str, following: str) -> bool:
        if word in _JOINING or word in _PLAIN_NOUNS:
            return True
        if word in ("in", "under"):  # "in 2025", but not "in breach"
            return not following or following in self._names or following in _DETERMINERS
        if word.endswith("ed"):  # "Approved", even from a heading; but Fred is a name
            return word in self._names and len(word) <= 4
        if word in self._nouns:
            return True
        may_be_a_verb = following in _DETERMINERS or following in self._nouns  # "Acme breaches the contract"
        singulars = {word.removesuffix("s"), re.sub("ies$", "y", word)}
        return not singulars.isdisjoint(_PLAIN_NOUNS if may_be_a_verb else self._nouns)


def _place_of(passage: Passage) -> str:
    """Its file's name, title, headings and column names."""
    names = [short_source(passage).replace("_", " "), passage.get("title") or "", passage["section"] or ""]
    for table in passage.get("tables", []):
        names += [column["name"] for column in table["columns"]]
    return " ".join(names)


def _nouns_in(text: str) -> set[str]:
    """The words that follow an article, or end as a noun does: "hotel" and "termination"."""
    said = words(text)
    nouns = {word for word in said if _NOUN_ENDING.search(word)}
    for word, following in pairwise(said):
        if word in _DETERMINERS and following.isalpha():
            nouns.add(following)
    return nouns - STOPWORDS
