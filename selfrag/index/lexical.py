"""Word search with SQLite's FTS5."""

import re
import sqlite3
from collections.abc import Callable
from itertools import islice

from selfrag.text.words import CJK, STOPWORDS

MAX_TERMS = 32
# Ranking costs time for each passage that matches, so in a large index the commonest terms are left out.
MAX_MATCHES = 6000
_RUN = re.compile(f"[{CJK}]+")


def add(db: sqlite3.Connection, passage_id: int | None, heading: str, body: str) -> None:
    db.execute("INSERT INTO words (rowid, heading, body) VALUES (?, ?, ?)", [passage_id, _split(heading), _split(body)])


def search(db: sqlite3.Connection, query: str, limit: int, admits: Callable[[int], object] | None) -> list[int]:
    """Passage ids, best first."""
    # Quoted, a term is never FTS5 syntax, and snake_case or 15.2 becomes a phrase.
    found = re.findall(r"\d+(?:\.\d+)+|\w+", _split(query.lower()))
    terms = [f'"{term}"' for term in dict.fromkeys(found) if term not in STOPWORDS][:MAX_TERMS]
    counting = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    counted = sorted((db.execute(counting, [term, MAX_MATCHES]).fetchone()[0], term) for term in terms)
    kept: list[str] = []
    total = 0
    for matches, term in counted:
        total += matches
        if matches and (total < MAX_MATCHES or not kept):
            kept.append(term)
    if not kept:
        return []
    ranking = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words, 2, 1) LIMIT ?"
    ranked = (row[0] for row in db.execute(ranking, [" OR ".join(kept), -1 if admits else limit]))
    return list(islice(filter(admits, ranked), limit))


def _split(text: str) -> str:
    """FTS5 sees no words in Chinese, Japanese or Korean, so each character and each pair becomes one."""
    return _RUN.sub(lambda run: f" {' '.join([*run[0], *map(str.__add__, run[0], run[0][1:])])} ", text)
