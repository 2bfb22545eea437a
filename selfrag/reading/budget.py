"""With no `k`, a round's searches bring as much text as a budget holds."""

from collections import Counter
from collections.abc import Iterable

from selfrag.reading.outcome import size
from selfrag.records import Passage

BUDGET = 19_000  # characters, or about 5,000 tokens of English
CANDIDATES = 100  # for each query
_FEWEST = 3
_DAMPING = 10  # as in the fusion of rankings: the 11th passage is worth about half of the first
_REPEAT = 0.6  # what is left of a passage's worth for each better one on its page


def spread_over_pages(ranking: list[Passage]) -> list[Passage]:
    """Best first, but the fourth passage of one page gives way to the first of another."""
    earlier: Counter[tuple[str | None, int]] = Counter()
    worths = []
    for rank, passage in enumerate(ranking, 1):
        worth = 1 / (_DAMPING + rank)
        if passage["page"] is not None:
            page = passage["source"], passage["page"]
            worth *= _REPEAT ** earlier[page]
            earlier[page] += 1
        worths.append(worth)
    by_worth = sorted(zip(worths, ranking, strict=True), key=lambda pair: pair[0], reverse=True)
    return [passage for _, passage in by_worth]


def within_budget(passages: Iterable[Passage], room: int) -> list[Passage]:
    """From the start, as many as both the budget and the `room` in the models' windows hold; but always a few."""
    taken: list[Passage] = []
    budget_left, room_left = BUDGET, room
    for passage in passages:
        budget_left -= len(passage["text"])
        room_left -= size([passage])
        if len(taken) >= _FEWEST and (budget_left < 0 or room_left < 0):
            break
        taken.append(passage)
    return taken


def room_beside(kept: list[Passage], room: int) -> int:
    """For a second round. At least a quarter: `room` is a low estimate, and the prompt is cut to fit in any case."""
    return max(room - size(kept), room // 4)
