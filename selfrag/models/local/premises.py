"""What a claim is set against: the units of the passages that it cites, and their clauses."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from selfrag.models.local.view import View, plain
from selfrag.records import Passage
from selfrag.text.words import keywords, overlap, stem, stems, word_set, words
from selfrag.units import Unit
from selfrag.verify.agreement import spelled_as_in
from selfrag.verify.edits import denies, names_in
from selfrag.verify.framing import FRAME_WORDS

MAX_QUOTES = 4
NEAR_COPY = 0.75  # the share of a claim's keywords that its sources hold
SHORT = 4  # keywords
_KEYWORDS_IN_A_CLAUSE = 2  # at least; so "Ana and Ben approve travel" is one clause

_STEMS_FOR_THE_SOURCES = stems("answer information passage question")
_EXCEPTIONS = (" except ", " excluding ", " other than ", ", apart from ")
_POINT_BACK = word_set("it its they their he his she her this these")
_CONJUNCTION = re.compile(r"(; |,? (?:and|but|while|whereas) |, then )")  # "Ana buys[ and ]Ben sells"
_FIELD_IN_BRACKETS = re.compile(r"(?<=: )\(([$€£]?[\d,.]+)\)(?=;|\.?$)")  # "Result: (71)", an accountant's negative
_FIELD_OF_NO = re.compile(r"(?i)(?<=; )([^:;]+): (?:no|false)(?=[;.]|$)")  # "Plan: Lite; Backup: no"
_JSON_OBJECT = re.compile(r'\{\s*"[^"]+":')
_WITHOUT_JSON_SIGNS = str.maketrans("", "", '{}"')


class Source(NamedTuple):
    """A unit, a clause of one, or a heading that may back a claim."""

    quote: str  # the whole unit, verbatim
    reading: str  # as the model can read it
    context: str = ""  # what goes before that: its heading, and the sentence that its pronoun points to
    is_prose: bool = False  # else it has no clauses

    @property
    def premise(self) -> str:
        """What the model is shown. It misreads "all plans except Lite", but not "all plans but not Lite"."""
        text = self.reading
        for exception in _EXCEPTIONS:
            if exception in text and not denies(self.reading):  # "no pets except dogs" allows dogs
                text = text.replace(exception, " but not ")
        return f"{self.context} {text}".lstrip()

    def clauses(self) -> list["Source"]:
        """Of "Ana approves purchases and Ben approves travel.", one for Ana and one for Ben."""
        if not self.is_prose:
            return [self]
        first, *rest = _CONJUNCTION.split(self.reading)
        texts = [first]
        for conjunction, text in zip(rest[::2], rest[1::2], strict=True):
            if min(len(keywords(texts[-1])), len(keywords(text))) >= _KEYWORDS_IN_A_CLAUSE:
                texts[-1] += "."
                texts.append(text)
            else:
                texts[-1] += conjunction + text
        return [self._replace(reading=text) for text in texts]


class Comparison:
    """A claim beside the sources of the passages that it cites."""

    def __init__(self, claim: str, passages: Sequence[Passage], question: str) -> None:
        self.claim, self.question = claim, question
        self._sources: list[Source] = []
        self._topic = stems(question)  # what a passage is about often stands only in its heading or first sentence
        for passage in passages:
            sources = _sources(passage)
            self._sources += sources
            if sources:
                self._topic |= stems(sources[0].premise)
        self._all_stems = self._topic.union(*(stems(source.premise) for source in self._sources))
        self.chosen = self._cover(stems(claim), self._sources)
        self.together = " ".join(source.reading for source in self._sources if source in self.chosen)
        # Code judges the figures, so the model need not see that $4,100,000 is $4.1 million.
        self.respelled = spelled_as_in(claim, self.together)
        self.new_words = self.words_beyond(self._all_stems)

    @property
    def closest(self) -> Source:
        return self.chosen[0]

    @property
    def _is_aside(self) -> bool:
        """A lead-in ("Side effects:"), a question, or a remark on the sources. Little in it can be true or false."""
        # Where the passages speak of "information" too, it is their subject.
        is_on_the_sources = (stems(self.claim) & _STEMS_FOR_THE_SOURCES) - self._all_stems
        return self.claim.endswith((":", "?")) or bool(is_on_the_sources)

    @property
    def is_short(self) -> bool:
        """In such a claim every word counts."""
        return len(stems(self.claim)) <= SHORT and not self._is_aside

    @property
    def is_near_copy(self) -> bool:
        return overlap(self.claim, f"{self.closest.premise} {self.together}") >= NEAR_COPY

    def words_beyond(self, held: set[str]) -> list[str]:
        """The claim's keywords whose stems are not among `held`, but for those that only frame an answer."""
        return [word for word in keywords(self.respelled) if stem(word) not in held and word not in FRAME_WORDS]

    def clauses_drawn_on(self) -> list[Source]:
        """The clauses from which the claim has its words, the closest first."""
        clauses: list[Source] = []
        for source in self.chosen:
            clauses += source.clauses()
        return self._cover(stems(self.claim), clauses)

    def stray_names(self) -> list[str]:
        """The claim's names that the passages lack. In a near copy, a name must stand beside the rest of the claim.

        So "The Derby depot handles returns" fails by "The Leeds depot handles returns. The Derby depot ships orders."
        """
        names, known = names_in(self.claim), self._all_stems
        if self.is_near_copy:
            rest = stems(self.claim) - names.keys()
            nearest = self._cover(rest, self._sources)
            nearest += [source for source in self.chosen if len(stems(source.reading) & rest) > 1]
            known = self._topic.union(*(stems(source.premise) for source in nearest or self.chosen))
        return [name for key, name in names.items() if key not in known]

    def _cover(self, needed: set[str], sources: Sequence[Source]) -> list[Source]:
        """A few sources that hold most of the stems `needed`, the closest first. The rest of the claim breaks ties."""
        held = {source: stems(source.reading) for source in sources}
        likeness = {source: overlap(self.claim, source.premise) for source in sources}
        chosen: list[Source] = []
        while sources and len(chosen) < MAX_QUOTES:
            best = max(sources, key=lambda source: (len(needed & held[source]), likeness[source]))
            if needed.isdisjoint(held[best]):
                break
            chosen.append(best)
            needed = needed - held[best]
        return chosen


def _sources(passage: Passage) -> list[Source]:
    seen = View(passage)
    sources = [_source_at(seen, number) for number in range(len(seen.units))]
    if passage["section"]:
        sources.append(Source(passage["section"], seen.heading))
    return sources


def _source_at(seen: View, number: int) -> Source:
    unit = seen.units[number]
    start, reading, context = unit.start, plain(unit), _heading_over(unit, seen)
    is_prose = unit.kind == "sentence" and not _JSON_OBJECT.search(reading)
    lead = unit.lead[0] if unit.is_item and unit.lead else None
    if lead and lead.reading.endswith(":") and denies(lead.reading):
        # "These are not refunded:" turns each of its items round.
        start, reading, is_prose = lead.start, f"{plain(lead)} {reading}", False
    elif number > 0 and _POINT_BACK.intersection(words(reading)[:1]):
        context = seen.alone(seen.units[number - 1])
    return Source(seen.passage["text"][start : unit.end], _as_prose(reading), context, is_prose)


def _heading_over(unit: Unit, seen: View) -> str:
    """With a colon. Text from outside the index may hold several headings, and then each unit knows its own."""
    heading = seen.heading if unit.section == seen.passage["section"] else unit.section
    return f"{heading}:" if heading and unit.kind != "heading" else ""


def _as_prose(text: str) -> str:
    """The model cannot read JSON, which an agent's tools return, and it overlooks the "no" of a field.

    So {"Plan": "Lite", "Backup": false} becomes "Plan: Lite; no Backup". And "Result: (71)" becomes "Result: -71".
    """
    if _JSON_OBJECT.search(text):
        text = re.sub(r', *(?="[^"]+":)', "; ", text).translate(_WITHOUT_JSON_SIGNS)
    return _FIELD_OF_NO.sub(r"no \1", _FIELD_IN_BRACKETS.sub(r"-\1", text))
