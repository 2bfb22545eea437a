"""Word search with SQLite's FTS5."""

import json
import sqlite3
from collections.abc import Callable
from itertools import islice

from selfrag.index.terms import searchable, terms_of

# Ranking costs time for each passage that matches, so in a large index the commonest terms are left out.
MAX_MATCHES = 6000
_NO_LIMIT = -1  # to SQLite


def add(db: sqlite3.Connection, passage_id: int | None, heading: str, body: str) -> None:
    row = [passage_id, searchable(heading), searchable(body)]
    db.execute("INSERT INTO words (rowid, heading, body) VALUES (?, ?, ?)", row)


def search(db: sqlite3.Connection, query: str, limit: int, admits: Callable[[int], object] | None) -> list[int]:
    """Passage ids, best first."""
    # In quotes, a term is never FTS5 syntax, and snake_case or 15.2 becomes a phrase.
    terms = _rarest(db, [f'"{term}"' for term in terms_of(query)])
    if not terms:
        return []
    ranking = "SELECT rowid AS id FROM words WHERE words MATCH ? ORDER BY bm25(words, 2, 1) LIMIT ?"
    # In one row, since each row fetched gives up the interpreter's lock, and a busy process is slow to return it.
    (ranked,) = db.execute(
        f"SELECT json_group_array(id) FROM ({ranking})", [" OR ".join(terms), _NO_LIMIT if admits else limit]
    ).fetchone()
    return list(islice(filter(admits, json.loads(ranked)), limit))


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
