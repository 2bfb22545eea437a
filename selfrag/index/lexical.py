"""Word search with SQLite's FTS5."""

import re
import sqlite3
from collections.abc import Callable
from itertools import islice, pairwise

from selfrag.text.words import CJK, STOPWORDS

MAX_TERMS = 32
# Ranking costs time for each passage that matches, so in a large index the commonest terms are left out.
MAX_MATCHES = 6000
_NO_LIMIT = -1  # to SQLite
_TERM = re.compile(r"\d+(?:\.\d+)+|\w+")  # a version such as 15.2, or a word
_RUN = re.compile(f"[{CJK}]+")


def add(db: sqlite3.Connection, passage_id: int | None, heading: str, body: str) -> None:
    db.execute("INSERT INTO words (rowid, heading, body) VALUES (?, ?, ?)", [passage_id, _split(heading), _split(body)])


def search(db: sqlite3.Connection, query: str, limit: int, admits: Callable[[int], object] | None) -> list[int]:
    """Passage ids, best first."""
    terms = _rarest(db, _terms(query))
    if not terms:
        return []
    ranking = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words, 2, 1) LIMIT ?"
    ranked = (passage_id for (passage_id,) in db.execute(ranking, [" OR ".join(terms), _NO_LIMIT if admits else limit]))
    return list(islice(filter(admits, ranked), limit))


def _terms(query: str) -> list[str]:
    """Each in quotes, so that it is never FTS5 syntax, and snake_case or 15.2 becomes a phrase."""
    found = dict.fromkeys(_TERM.findall(_split(query.lower())))
    return [f'"{term}"' for term in found if term not in STOPWORDS][:MAX_TERMS]


def _rarest(db: sqlite3.Connection, terms: list[str]) -> list[str]:
    """Of the terms that occur at all, the rarest, and as many more as stay under MAX_MATCHES together."""
    counting = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    counted = sorted((db.execute(counting, [term, MAX_MATCHES]).fetchone()[0], term) for term in terms)
    kept: list[str] = []
    total = 0
    for matches, term in counted:
        total += matches
        if matches and (total < MAX_MATCHES or not kept):
            kept.append(term)
    return kept


def _split(text: str) -> str:
    """FTS5 sees no words in Chinese, Japanese or Korean, so each character and each pair becomes one."""
    return _RUN.sub(_characters_and_pairs, text)


def _characters_and_pairs(run: re.Match[str]) -> str:
    """For "年假期": " 年 假 期 年假 假期 "."""
    pairs = [first + second for first, second in pairwise(run[0])]
    return f" {' '.join([*run[0], *pairs])} "
