"""What a quoted sentence needs around it to be true and to make sense."""

import re

from selfrag.models.local.view import View

_REFERS_BACK = re.compile(r"(?:It|Its|This|That|These|Those|They|He|She|His|Her|Their|Such)\b")
_EXCEPTION = re.compile(r"(?:However|But|Except|Unless|Only|Otherwise)\b")


def with_context(seen: View, wanted: list[int], budget: int) -> list[int]:
    """Add to each unit its lead-in, what it introduces or refers to, and an exception after it, while they fit."""
    chosen: set[int] = set()

    def add(*numbers: int) -> None:
        trial = chosen | {n for n in numbers if 0 <= n < len(seen.units)}
        if not chosen or sum(len(seen.units[n].reading.split()) for n in trial) <= budget:
            chosen.update(trial)

    for number in wanted:
        unit, after = seen.units[number], seen.units[number + 1 : number + 2]
        if unit.kind == "code":
            add(number - 1, number)
        elif after and (unit.reading.endswith(":") or after[0].kind == "code" or _EXCEPTION.match(after[0].reading)):
            add(number, number + 1)
        add(number)
    for number in sorted(chosen):
        if _REFERS_BACK.match(seen.units[number].reading):
            add(number - 1)
        if seen.units[number].reading.endswith(":"):
            for item in range(number + 1, len(seen.units)):
                if not seen.units[item].is_item or item - 1 not in chosen:
                    break
                add(item)
    return sorted(chosen)
