"""Documents that say the same thing for different dates, or say it differently."""

import re
from collections.abc import Iterable
from functools import partial

from selfrag.models.local import fitted
from selfrag.models.local.question import coverage
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.view import view
from selfrag.records import Passage
from selfrag.text.dates import dates_in
from selfrag.text.words import overlap, stems
from selfrag.verify.agreement import figures_beyond


def age_of(passage: Passage) -> tuple[str, list[int]]:
    """By its document, or else by a day that its prose names."""
    days = [] if "|-|" in passage["text"] else [each for each in dates_in(passage["text"]) if len(each) > 7]
    version = [int(each) for each in re.findall(r"\d{1,9}", passage.get("version", ""))]
    return passage.get("date") or max(days, default=""), version


def rival(
    question: str, best: Passage, gist: str, others: Iterable[tuple[Passage, str]], specialists: Specialists
) -> Passage | None:
    """The newest passage of another file that stands in the same place, or has the same words, and says otherwise."""

    def is_rival(other: Passage, its_gist: str) -> bool:
        said, its = (
            max((unit.reading for unit in view(each).units), key=partial(coverage, question), default="")
            for each in (best, other)
        )
        if other["source"] == best["source"] or stems(best["text"]) == stems(other["text"]):
            return False
        is_dated = any(all(pair) and pair[0] != pair[1] for pair in zip(age_of(best), age_of(other), strict=True))
        is_copy = (
            "|-|" not in best["text"]
            and overlap(said, its) >= 0.6
            and figures_beyond(its, best["text"])
            and figures_beyond(said, other["text"])
        )
        is_alike = is_copy or (is_dated and _place(other) == _place(best))
        return bool(is_alike) and specialists.similarity(gist, its_gist) >= fitted.SAME_SUBJECT

    return max((other for other, its_gist in others if is_rival(other, its_gist)), key=age_of, default=None)


def _place(passage: Passage) -> set[str]:
    """Its innermost heading or else its title, less what changes from one edition to the next."""
    heading = view(passage).heading
    first, last = (
        stems(re.sub(r"\(.*?\)|\S*\d\S*", "", each))
        for each in (heading.partition(", ")[0], heading.rpartition(", ")[2])
    )
    return last | set(sorted(first)[:1])
