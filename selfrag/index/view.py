"""The index at one moment, as far as a filter lets it be seen."""

import json
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from selfrag.index.selection import Selection
from selfrag.index.store import Store
from selfrag.records import Passage


class View(NamedTuple):
    store: Store
    selection: Selection | None  # None: all of it

    def allows(self, passage_id: int) -> bool:
        return self.selection is None or bool(self.selection.has_passage[passage_id])

    def passages(self, ids: Iterable[int]) -> list[Passage]:
        """Those that are allowed, in reading order."""
        found = self.store.passages(filter(self.allows, ids))
        return [found[number] for number in sorted(found)]

    def only(self, passage_ids: Iterable[int]) -> "View":
        """Narrowed to those of these passages that it allows."""
        allowed = json.dumps(list(filter(self.allows, passage_ids)))
        query = "SELECT id, vector_id, file_id FROM passages WHERE id IN (SELECT value FROM json_each(?))"
        ids, vectors, files = np.array(self.store.db.execute(query, [allowed]).fetchall(), np.int64).reshape(-1, 3).T
        (last_id,) = self.store.db.execute("SELECT max(id) FROM passages").fetchone()
        has_passage = np.zeros(last_id + 1, bool)
        has_passage[ids] = True
        vectors, first = np.unique(vectors, return_index=True)
        return View(self.store, Selection(has_passage, vectors, ids[first], np.unique(files).tolist()))
