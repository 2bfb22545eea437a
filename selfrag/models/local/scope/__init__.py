"""What a question pins: a file, a name, a code, a period. Evidence outside a pin is about something else.

Pins are told from the passages' own words and their documents' identity. This is a guess; a filter is an order.
"""

from collections.abc import Callable, Sequence

from selfrag.models.local.question import FILE
from selfrag.models.local.scope.codes import CODE, Code
from selfrag.models.local.scope.files import files_in
from selfrag.models.local.scope.names import names_in
from selfrag.models.local.scope.periods import Dates, Quarters, dates_asked_for, is_dated, quarters_in
from selfrag.models.local.scope.pin import Pin
from selfrag.models.local.scope.sorts import absent_sorts
from selfrag.records import Passage

_MOST_SHOWN = 6


class Scope:
    def __init__(
        self, question: str, passages: Sequence[Passage], is_name: Callable[[str], bool] = lambda _: False
    ) -> None:
        """`is_name` may know whether the question's first word has its capital for a reason."""
        self._passages = passages
        rest = FILE.sub("", question)
        names = names_in(CODE.sub("", rest), passages, is_name)
        dates, quarters = dates_asked_for(question), Quarters(quarters_in(rest))
        pins: list[Pin] = [files_in(question, passages)]
        pins += [Code((code,)) for code in CODE.findall(rest)]
        pins += [*names, dates, quarters, *absent_sorts(rest, passages)]
        self._pins = [pin for pin in pins if pin.choices]
        self.has_a_period = bool(dates.choices or quarters.choices)
        self._absent_dates = dates if dates.choices and _are_absent(dates, names, passages) else None

    def holds(self, passage: Passage) -> bool:
        return all(self._agrees(pin, passage) for pin in self._pins)

    def lack(self) -> str:
        """If no passage is in scope: the first pin that none agrees with, and what there is of its kind."""
        left = list(self._passages)
        if not left:
            return ""
        for pin in self._pins:
            agreeing = [passage for passage in left if self._agrees(pin, passage)]
            if agreeing:
                left = agreeing
                continue
            wanted = _listed(pin.choices, "or")
            others = sorted(pin.others(left, _MOST_SHOWN))[-_MOST_SHOWN:]
            if others:
                return f"The nearest documents have {_listed(others, 'and')}, not {wanted}."
            return f"The nearest text does not mention {wanted}."
        return ""

    def _agrees(self, pin: Pin, passage: Passage) -> bool:
        return pin is not self._absent_dates and pin.agrees(passage)


def _are_absent(dates: Dates, names: Sequence[Pin], passages: Sequence[Passage]) -> bool:
    """Undated text may be about the year that is asked for, unless the dated text on the same subject never is."""
    dated = [passage for passage in passages if is_dated(passage) and all(name.agrees(passage) for name in names)]
    return len(dated) > 1 and not any(map(dates.agrees, dated))


def _listed(items: Sequence[str], link: str) -> str:
    """ "2021, 2022 and 2023"."""
    *most, last = items
    return f"{', '.join(most)} {link} {last}" if most else last
