"""Word search with SQLite's FTS5."""

import json
import sqlite3
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from selfrag.index.terms import searchable, terms_of

# Ranking costs time for each passage that matches, so in a large index the commonest terms are left out.
MAX_MATCHES = 6000
_FEW = 3
_NO_LIMIT = -1  # to SQLite


class Hit(NamedTuple):
    passage_id: int
    share: float  # of the terms that were searched for, how many it holds


def add(db: sqlite3.Connection, passage_id: int | None, heading: str, body: str) -> None:
    row = [passage_id, searchable(heading), searchable(body)]
    db.execute("INSERT INTO words (rowid, heading, body) VALUES (?, ?, ?)", row)


def search(db: sqlite3.Connection, query: str, limit: int, admits: Callable[[int], object] | None) -> list[Hit]:
    """Best first."""
    # In quotes, a term is never FTS5 syntax, and snake_case or 15.2 becomes a phrase.
    holders = _rarest(db, [f'"{term}"' for term in terms_of(query)])
    if not holders:
        return []
    ranking = "SELECT rowid AS id FROM words WHERE words MATCH ? ORDER BY bm25(words, 2, 1) LIMIT ?"
    ranked = _ids(db, ranking, " OR ".join(holders), _NO_LIMIT if admits else limit)
    best = list(islice(filter(admits, ranked), limit))
    # BM25 can put the one long table that has "23503" behind every short passage with "code".
    rarest = next(iter(holders.values()))
    if len(rarest) <= _FEW and rarest.isdisjoint(best):
        best = [*filter(admits, sorted(rarest)), *best][:limit]
    hits = []
    for passage_id in best:
        held = [term for term in holders if passage_id in holders[term]]
        hits.append(Hit(passage_id, len(held) / len(holders)))
    return hits


def _rarest(db: sqlite3.Connection, terms: list[str]) -> dict[str, set[int]]:
    """The rarest term that occurs, and as many more as stay under MAX_MATCHES together; each with its passages."""
    matching = "SELECT rowid AS id FROM words WHERE words MATCH ? LIMIT ?"
    holders = {term: _ids(db, matching, term, MAX_MATCHES) for term in terms}
    kept: dict[str, set[int]] = {}
    total = 0
    for term in sorted(holders, key=lambda each: (len(holders[each]), each)):
        total += len(holders[term])
        if holders[term] and (total < MAX_MATCHES or not kept):
            kept[term] = set(holders[term])
    return kept


def _ids(db: sqlite3.Connection, query: str, match: str, limit: int) -> list[int]:
    """In one row, since each row fetched gives up the interpreter's lock, and a busy process is slow to return it."""
    (found,) = db.execute(f"SELECT json_group_array(id) FROM ({query})", [match, limit]).fetchone()
    return list(json.loads(found))
