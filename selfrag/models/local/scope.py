"""What a question pins: a file, a name, a code, a period. Evidence outside a pin is about something else.

Names are told from the passages' own vocabulary and their documents' identity. This is a guess; a filter is an order.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from selfrag.records import Passage, short_source
from selfrag.text.dates import MONTHS, dates_in
from selfrag.text.words import STOPWORDS, stem, words

FILE = re.compile(r"(?i)(?<![\w./-])[\w./-]*\w\.(?:md|txt|pdf|docx|xlsx|pptx|csv|html?|eml|odt|epub|rst)\b")
_CODE = re.compile(
    r"""(?<!\\)(?: --\w[\w-]+ | \w+_\w+ | \b[a-z]{2,}[A-Z]\w+ | \b\d{5,}\b | (?<=[Vv]ersion\ )\d+(?:\.\d+)+
      | \b[A-Z]\w+[A-Z][a-z]+[A-Z]\w+ | (?<=[a-z]\.)[A-Z][a-z]+[A-Z]\w+  # MaxIdleTime or io.RawBase, not YouTube
      | \b(?!(?i:fy|q[1-4]\b))[A-Za-z]{1,6}-?\d{2}[\w-]* | \b[A-Za-z]{2,}\d(?!\d)\w* )  # E-105, IPv6; not FY23""",
    re.VERBOSE,
)
_SHORT_YEAR = re.compile(r"(?i)\b(FY ?|[1-4]Q ?|Q[1-4](?='))'?(?:20)?(\d\d)\b")
_ORDINALS = ("first", "second", "third", "fourth")
_OF_A_YEAR = "[ -](?:fiscal )?(?:quarter|qtr)"
_QUARTER = re.compile(
    rf"(?i)(?<![a-z])(?:Q(?:tr\.? ?|uarter )?([1-4])(?!\d)|(?<!\d)([1-4])(?:Q|(?:st|nd|rd|th){_OF_A_YEAR})"
    rf"|({'|'.join(_ORDINALS)}){_OF_A_YEAR})"
)
_YEARS = re.compile(r"\b((?:19|20)\d\d) ?(?:[-–]|to|through|until|and) ?((?:19|20)\d\d)\b")
_WORD = re.compile(r"[^\W\d_]{2,}")
OF_THE_ASKER = re.compile(r"(?i)\b(?:I|my|me|we|our)\b")
_BEFORE_A_VERB = {"i", "we", "you", "they", "to", "can", "not", "who"}
_MOST_SHOWN = 6


class Pin(NamedTuple):
    kind: Literal["file", "code", "name", "sort", "date", "quarter"]
    choices: tuple[str, ...]  # any one will do: a comparison names two


class Scope:
    def __init__(
        self, question: str, passages: Sequence[Passage], is_name: Callable[[str], bool] = lambda _: False
    ) -> None:
        """`is_name` may know whether the first word has its capital for a reason."""
        self._passages = passages
        identities = " ".join({identity(each) for each in passages})
        # A file that the text speaks of is a topic.
        files = [each for each in FILE.findall(question) if not any(each in p["text"] for p in passages)]
        files += [each for each in FILE.findall(question) if any(_is_file(each, p) for p in passages)]
        question = FILE.sub("", question)
        pins = [Pin("file", tuple(dict.fromkeys(files))), *(Pin("code", (each,)) for each in _CODE.findall(question))]
        pins += [Pin("name", tuple(each)) for each in _names(_CODE.sub("", question), passages, identities, is_name)]
        pins += [Pin("date", _dates(re.sub(r"\d{4}'?s\b", "", question))), Pin("quarter", _quarters(question))]
        pins += [Pin("sort", (each,)) for each in _absent_sorts(question, passages)]
        self.pins = [pin for pin in pins if pin.choices]
        # Undated text may be about the year that is asked for, unless the dated text beside it never is.
        dated = [
            each
            for each in passages
            if _dates(_context(each)) and all(_agrees(pin, each, None) for pin in self.pins if pin.kind == "name")
        ]
        self._absent = [
            pin
            for pin in self.pins
            if pin.kind == "date" and len(dated) > 1 and not any(_agrees(pin, each, None) for each in dated)
        ]

    def holds(self, passage: Passage, row: str | None = None) -> bool:
        """Whether the passage, or this reading of one of its rows, agrees with every pin."""
        return not self._absent and all(_agrees(pin, passage, row) for pin in self.pins)

    @property
    def has_a_period(self) -> bool:
        return any(pin.kind in ("date", "quarter") for pin in self.pins)

    def lack(self) -> str | None:
        """If no passage is in scope: the first pin that none agrees with, and what there is of its kind."""
        left = list(self._passages)
        for pin in self.pins if left else []:
            if not (agreeing := [each for each in left if pin not in self._absent and _agrees(pin, each, None)]):
                wanted, others = _listed(pin.choices, "or"), _listed(sorted(_alike(pin, left))[-_MOST_SHOWN:], "and")
                return (
                    f"The nearest documents have {others}, not {wanted}."
                    if others
                    else f"The nearest text does not mention {wanted}."
                )
            left = agreeing
        return None


def identity(passage: Passage) -> str:
    name = re.sub(r"\.\w{1,5}$", "", short_source(passage))
    return f"{re.sub(r'[_/]', ' ', name)} . {passage.get('title') or ''} . {passage.get('date') or ''}"


def _context(passage: Passage) -> str:
    return f"{passage['section'] or ''} . {passage['text']} {identity(passage)}"


def _names(
    question: str, passages: Sequence[Passage], identities: str, is_name: Callable[[str], bool]
) -> list[list[str]]:
    """Those that some document is about, of which any will do; and each that nothing found mentions."""
    written = frozenset().union(*(_spellings(f"{each['section']} {each['text']}") for each in passages))
    known = _stems(" ".join(written))
    has_tables = 2 * sum("|-|" in each["text"] for each in passages[:6]) > len(passages[:6])  # a row has no pronouns
    about, others, before = list[str](), list[str](), ""
    for match in _WORD.finditer(question):
        word, previous, before = match[0], before, match[0]
        if (
            (lower := word.lower()) in STOPWORDS
            or any(each in (lower, f"{lower}{each[3:]}") for each in MONTHS)
            or (lower in written and word.islower())
        ):
            continue
        is_first = not re.search(r"[\w,] +$", question[: match.start()]) and not is_name(lower)
        goes_on = previous in about + others and question[: match.start()].endswith(f"{previous} ")
        if goes_on and (word[0].isupper() or previous in about):  # Sally Beauty is not Ulta Beauty
            continue
        if _is_about(lower, identities) and lower not in written:
            about.append(word)
        elif (
            word[0].isupper()
            and len(word) > 2
            and not is_first
            and lower not in written
            and not _is_about(lower, identities)
        ):
            others.append(word)
    if OF_THE_ASKER.search(question):  # people name things in their own lives that no document need know
        return [about]
    unknown = [[each] for each in others if stem(each.lower()) not in known and not (about and each.isupper())]
    return [about or others * has_tables, *unknown]


def _absent_sorts(question: str, passages: Sequence[Passage]) -> list[str]:
    """Such as "bereavement leave", where headings name other sorts of leave and nothing found has the word."""
    asked = words(question)

    def is_known(word: str) -> bool:
        return word in STOPWORDS or any(word in words(each["text"]) for each in passages)

    return [
        f"{sort} {thing}" if is_known(before) else f"{before} {sort} {thing}"
        for before, sort, thing in zip(["the", *asked], asked, asked[1:], strict=False)
        if before not in _BEFORE_A_VERB and sort.isalpha() and STOPWORDS.isdisjoint([sort, thing])
        if len(_sorts(thing, passages)) > 1 and not any(stem(sort) in _stems(_context(each)) for each in passages)
    ]


def _sorts(thing: str, passages: Sequence[Passage]) -> set[str]:
    headings = (words((each["section"] or "").rpartition(" > ")[2]) for each in passages)
    return {" ".join(each) for each in headings if len(each) == 2 and each[1] == thing and each[0] not in STOPWORDS}


def _agrees(pin: Pin, passage: Passage, row: str | None) -> bool:
    own, document = f"{passage['section'] or ''} . {passage['text'] if row is None else row}", identity(passage)
    if pin.kind in ("file", "sort"):
        return pin.kind == "file" and any(_is_file(each, passage) for each in pin.choices)
    if pin.kind == "code":  # a longer name that nearly contains it is another thing
        pattern = re.escape(pin.choices[0]).replace(r"\-", "-?" if pin.choices[0][0] != "-" else "-")
        pattern = re.sub(r"(?<=[A-Za-z])(?=\d)", "-?", pattern)
        return bool(re.search(rf"(?i)(?<!\w){pattern}s?(?!\w|\.\d)", f"{own} {short_source(passage)} {document}"))
    if pin.kind == "name":
        return any(_is_about(each.lower(), document) or stem(each.lower()) in _stems(own) for each in pin.choices)
    if pin.kind == "quarter":
        stated = _quarters(f"{own} {document}")
        return not stated or not set(stated).isdisjoint(pin.choices) or "quarter ended" in own.lower()
    # A row's own years outrank those of its document.
    stated = (row and _dates(row)) or _dates(f"{own} {document}")
    return not stated or any(_is_within(each, stated, own) for each in pin.choices)


def _is_within(pinned: str, stated: Sequence[str], text: str) -> bool:
    that_year = [each for each in stated if each[:4] == pinned[:4]]
    months = [each[:7] for each in that_year if len(each) > 4]
    if len(pinned) > 4 and months:
        return pinned[:7] in months or MONTHS[int(pinned[5:7]) - 1] in text.lower()
    return bool(that_year) or any(first < pinned[:4] < last for first, last in _YEARS.findall(text))


def _alike(pin: Pin, passages: Sequence[Passage]) -> set[str]:
    text = " ".join(map(_context, passages[:_MOST_SHOWN]))
    if pin.kind == "code" and re.search(r"\d", pin.choices[0]):
        return set(re.findall(r"\b" + re.sub(r"\d+", r"\\d+", re.escape(pin.choices[0])) + r"\b", text))
    if pin.kind == "sort":
        return _sorts(pin.choices[0].split()[-1], passages)
    if pin.kind == "date":
        is_year_lacking = not any(each[:4] in text for each in pin.choices)
        return {each[: 4 if is_year_lacking else 7] for each in _dates(text)} - set(pin.choices)
    return set(_quarters(text)) if pin.kind == "quarter" else set()


def _is_file(name: str, passage: Passage) -> bool:
    return f"/{passage['source']}".replace("\\", "/").lower().endswith(f"/{name.lower().lstrip('./')}")


def _is_about(word: str, identities: str) -> bool:
    """ULTABEAUTY_2023 is about Ulta."""
    return stem(word) in _stems(identities) or (len(word) > 3 and f" {word.upper()}" in f" {identities}")


@lru_cache(maxsize=1024)
def _spellings(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(re.sub(r"\S*(?:@|://|www\.|\.com\b)\S*", "", text)))


@lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, words(text.replace("_", " "))))


@lru_cache(maxsize=1024)
def _dates(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(dates_in(_SHORT_YEAR.sub(r"\1 20\2", text))))


@lru_cache(maxsize=1024)
def _quarters(text: str) -> tuple[str, ...]:
    found = (digit or other or _ORDINALS.index(word.lower()) + 1 for digit, other, word in _QUARTER.findall(text))
    return tuple(dict.fromkeys(f"Q{each}" for each in found))


def _listed(items: Iterable[str], link: str) -> str:
    *most, last = [*items] or [""]
    return f"{', '.join(most)} {link} {last}" if most else last
