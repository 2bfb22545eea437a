"""Which documents follow which: an amendment names its contract's parties, and so does a later letter.

A document's names are the capitalised words and codes in its title, file name and opening that few others have.
"""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

from selfrag.extracts import Family
from selfrag.index.sheets import is_a_data_file
from selfrag.index.store import Store
from selfrag.index.view import View
from selfrag.text.dates import MONTHS, dates_in
from selfrag.text.words import STOPWORDS

_OPENING_PASSAGES = 3
_OPENING_CHARACTERS = 1200
_MOST_SHARING = 4  # a name that more documents have, and more than a quarter of them, is the user's own firm
_NEARLY_AS_GOOD = 0.75  # of the best match: one letter can change several contracts
_WORD = re.compile(r"[^\W\d_]{2,}(?:-?\d+)*")  # "Acme", "MSA-2041"
# In a title or a file's name. Such a document counts with the one that it changes, and is later even if undated.
_AMENDS = re.compile(
    r"(?i)(?<![a-z])(?:amendment|addendum|variation|side[ _-]letter|change[ _-]order|supplement|rider|novation"
    r"|nachtrag|avenant|adenda)(?![a-z])"
)


@dataclass
class Document:
    source: str
    title: str
    date: str | None  # the one that it states, or else the first in its opening
    passage_ids: list[int] = field(default_factory=list)
    opening: str = ""

    @cached_property
    def label(self) -> str:
        return f"{self.title} {PurePath(self.source).stem}"

    @cached_property
    def is_data(self) -> bool:
        return is_a_data_file(self.source)

    @cached_property
    def is_an_amendment(self) -> bool:
        return bool(_AMENDS.search(self.label))


class Kin:
    def __init__(self, view: View) -> None:
        self.documents = _documents(view)
        self._names = _names(list(self.documents.values()))
        self._holders: dict[str, list[Document]] = defaultdict(list)
        for source, names in self._names.items():
            for name in names:
                self._holders[name].append(self.documents[source])

    def later_than(self, source: str, *, only_amendments: bool = False) -> list[Document]:
        """Amendments first, and then the newest. After an amendment come the other documents on its contract."""
        if source not in self.documents:
            return []
        document = self.documents[source]
        later: dict[str, Document] = {}
        for base in self._follows(document) if document.is_an_amendment else [document]:
            for other in self._namesakes(base):
                is_wanted = other is not document and (other.is_an_amendment or not only_amendments)
                if is_wanted and base in self._follows(other):
                    later[other.source] = other
        if document.is_an_amendment and document.date:
            later = {source: each for source, each in later.items() if (each.date or "9") > document.date}
        return sorted(later.values(), key=lambda each: (each.is_an_amendment, each.date or ""), reverse=True)

    def families(self) -> list[Family]:
        """Each document with its amendments. An amendment stands alone only if its contract is not there."""
        amendments: dict[str, list[str]] = defaultdict(list)
        heads = []
        for document in self.documents.values():
            bases = self._follows(document) if document.is_an_amendment else []
            for base in bases:
                amendments[base.source].append(document.source)
            if not bases:
                heads.append(document)
        return [Family(head.source, head.title, amendments[head.source]) for head in heads]

    def _follows(self, document: Document) -> list[Document]:
        """The earlier documents that it names; for an amendment, those that it names most. A rarer name counts more."""
        likeness: dict[str, float] = {}
        for other in self._namesakes(document):
            shared = self._names[document.source] & self._names[other.source]
            if _can_follow(document, other, shared):
                likeness[other.source] = sum(1 / math.log2(len(self._holders[name])) for name in shared)
        least = _NEARLY_AS_GOOD * max(likeness.values(), default=0) if document.is_an_amendment else 0
        return [self.documents[source] for source, score in likeness.items() if score >= least]

    def _namesakes(self, document: Document) -> list[Document]:
        found: dict[str, Document] = {}
        for name in self._names[document.source]:
            found |= {each.source: each for each in self._holders[name] if each is not document}
        return [found[source] for source in sorted(found)]


def has_amendments(store: Store) -> bool:
    files = store.db.execute("SELECT source, title FROM files WHERE source IS NOT NULL")
    return any(Document(source, title, None).is_an_amendment for source, title in files)


def _can_follow(later: Document, earlier: Document, shared: set[str]) -> bool:
    """Any two documents may share a town or a job's title, so a shared name must be in the label of one of them."""
    if earlier.is_an_amendment or earlier.is_data or later.is_data:
        return False  # a list of invoices names every supplier
    if later.is_an_amendment:
        return True
    is_later = bool(later.date and earlier.date and later.date > earlier.date)
    return is_later and not shared.isdisjoint(_WORD.findall(f"{later.label} {earlier.label}".casefold()))


def _documents(view: View) -> dict[str, Document]:
    documents: dict[str, Document] = {}
    rows = view.store.db.execute(
        "SELECT source, title, date, passages.id FROM files JOIN passages ON files.id = file_id "
        "WHERE source IS NOT NULL ORDER BY source, passages.id"
    )
    for source, title, date, passage_id in rows:
        if view.allows(passage_id):
            documents.setdefault(source, Document(source, title, date)).passage_ids.append(passage_id)
    for document in documents.values():
        for passage_id in document.passage_ids[:_OPENING_PASSAGES]:
            (text,) = view.store.db.execute("SELECT text FROM passages WHERE id = ?", [passage_id]).fetchone()
            document.opening = f"{document.opening}\n{text}"[:_OPENING_CHARACTERS]
        document.date = document.date or next(iter(dates_in(document.opening)), None)
    return documents


def _names(documents: list[Document]) -> dict[str, set[str]]:
    """By source. A word that any opening has in lower case, such as "agreement", is no name."""
    common = {*STOPWORDS, *MONTHS}
    for document in documents:
        without_addresses = re.sub(r"\S*[@/]\S*|\S+\.\w{2,4}\b", " ", document.opening)
        common.update(word for word in _WORD.findall(without_addresses) if word.islower())
    candidates = {}
    for document in documents:
        candidates[document.source] = set(_WORD.findall(f"{document.label} {document.opening}".casefold())) - common
    uses: Counter[str] = Counter()
    for words in candidates.values():
        uses.update(words)
    most = min(max(_MOST_SHARING, len(documents) // 4), 10 * _MOST_SHARING)
    rare = {word for word, number in uses.items() if 1 < number <= most}
    return {source: words & rare for source, words in candidates.items()}
