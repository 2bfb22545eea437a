"""A sample of an index's passages."""

import random
from collections import defaultdict

from selfrag.index.view import View
from selfrag.records import Passage


def sample(view: View, most: int) -> list[Passage]:
    """A passage of each file, then a second of each, and so on, so that no long file crowds out the rest.

    The choice is by chance, and the same each time for the same index.
    """
    rows = view.store.db.execute("SELECT id, file_id FROM passages ORDER BY id").fetchall()
    random.Random(0).shuffle(rows)
    taken_of_file: dict[int, int] = defaultdict(int)
    turn_of_passage: dict[int, int] = {}
    for passage_id, file_id in rows:
        if view.allows(passage_id):
            turn_of_passage[passage_id] = taken_of_file[file_id]
            taken_of_file[file_id] += 1
    chosen = sorted(turn_of_passage, key=lambda passage_id: turn_of_passage[passage_id])[:most]
    passages = view.store.passages(chosen)
    return [passages[passage_id] for passage_id in chosen]
