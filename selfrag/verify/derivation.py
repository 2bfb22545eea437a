"""What a sum proves. It is sound if each operand is in the evidence or the question, or is a constant that it needs."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain

from selfrag.verify.agreement import has_the_size
from selfrag.verify.arithmetic import Sum
from selfrag.verify.change import direction_between, direction_from
from selfrag.verify.dimensions import BARE, HOURS, NOT_MONEY, PERCENT, TIME_OF_DAY, Measure
from selfrag.verify.quantities import Direction, Quantity

_METRIC = r"illion|thousand|\d ?[kmgt][a-z]{0,2}\b|kilo|gram|met[er]|byte|lit[er]"
# A factor that only converts a unit needs no evidence, where the sentence or its sum has a word for that unit:
# "× 12" beside "month", "÷ 1000" beside "5 kg".
_CONVERSIONS = {
    4: "quarter",
    7: "week",
    12: "month",
    24: "hour",
    52: "week",
    60: "min|sec",
    100: "%|cent",
    365: "day|daily",
    1000: _METRIC,
    1024: _METRIC,
    3600: "min|sec",
    10**6: _METRIC,
}

Sources = dict[str, list[Quantity]]  # for the name of each operand that is in the evidence, the figures that give it


def results_of(written: Sum, known: Sequence[Quantity], asked: Sequence[Quantity], wording: str) -> list[Quantity]:
    """The quantities that a sum backs, one for each unit and scale that its result may have; none if it is unsound.

    `known` are the figures of the evidence, `asked` those of the question, and `wording` the sentence with its sum.
    """
    sources: Sources = {}
    converts = bool(written.steps(ast.Div))
    for name, operand in written.operands.items():
        if giving := [figure for figure in known if _gives(figure, operand)]:
            sources[name] = giving
        elif any(_gives(figure, operand) for figure in asked):
            continue
        elif _is_a_constant(name, written, wording):
            converts = True
        else:
            return []
    if not sources:
        return []
    try:
        value = _with_signs_of(sources, written).value()
    except ZeroDivisionError:
        return []

    result = Quantity(
        text="",  # it is written nowhere
        span=(0, 0),
        values=(abs(value),),
        sign="(" if value < 0 else "",  # a sentence may leave it out: "the difference is 5"
        is_derived=True,
        direction=_direction(written, sources),
    )
    measures = _measures(written, sources, converts)
    results = []
    if written.steps(ast.Div) or PERCENT in measures:  # with or without its "× 100"
        results.append(replace(result, measure=PERCENT, values=(abs(value), abs(value) * 100)))
    scales = _scales(written, sources)
    for measure in measures - {PERCENT}:
        results += [replace(result, measure=measure).scaled(scale) for scale in scales]
    if any(figure.measure == NOT_MONEY or figure.scale > 1 for figure in chain(*sources.values())):
        # As the evidence shows its own figures: "it rose by 378".
        results.append(replace(result, measure=NOT_MONEY))
    return results


def _gives(known: Quantity, operand: Quantity) -> bool:
    """In a sum, a figure may lose its scale, and 15% may be written 0.15, 1.15 or 0.85."""
    forms = [*known.values, *(value / known.scale for value in known.values)]
    if known.measure == PERCENT and operand.measure == BARE:
        share = known.values[0] / 100
        forms += [share, 1 + share, 1 - share]
    return has_the_size(replace(known, values=tuple(forms)), operand)


def _with_signs_of(sources: Sources, written: Sum) -> Sum:
    """Brackets make an operand negative only if the evidence has it so. In "378 / (1,640)" they only group."""
    operands = dict(written.operands)
    for name, figures in sources.items():
        if not any(figure.is_negative for figure in figures):
            operands[name] = replace(operands[name], sign="")
    return Sum(written.tree, operands)


def _is_a_constant(name: str, written: Sum, wording: str) -> bool:
    """Whether an operand needs no evidence: the 1 of "a / b - 1", the 2 of "(a + b) / 2", the 12 of "a * 12"."""
    value = written.operands[name].values[0]
    products = written.steps(ast.Mult, ast.Div)
    if value == 1:
        return bool(products)
    for step in products:
        left, right = ast.unparse(step.left), ast.unparse(step.right)
        if isinstance(step.op, ast.Div) and name == right and value == _count_terms(step.left):
            return True
        if name in (left, right) and value in _CONVERSIONS:
            return bool(re.search(_CONVERSIONS[int(value)], wording.lower()))
    return False


def _count_terms(node: ast.expr) -> int:
    """3 for "a + b - c", and for "-(a + b + c)"."""
    if isinstance(node, ast.UnaryOp):
        return _count_terms(node.operand)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        return _count_terms(node.left) + _count_terms(node.right)
    return 1


def _measures(written: Sum, sources: Sources, converts: bool) -> set[Measure]:
    """The units that a result may have: those of its operands. After a conversion, any but another currency."""
    measures = {operand.measure for operand in written.operands.values()}
    for figures in sources.values():
        measures |= {figure.measure for figure in figures}
    measures -= {BARE, NOT_MONEY}
    if not measures:
        return {BARE}
    if converts:
        return {measure for measure in measures if measure.is_money} | {NOT_MONEY}
    if TIME_OF_DAY in measures:  # 17:30 - 09:00
        measures.add(HOURS)
    return measures


def _scales(written: Sum, sources: Sources) -> set[int]:
    """The scales that a result may have. Under "$ million", 2,018 - 1,640 is $378 million, and not $378."""
    scales = set()
    for name, figures in sources.items():
        for figure in figures:
            if figure.measure != NOT_MONEY:
                has_lost_its_scale = not has_the_size(figure, written.operands[name])
                scales.add(figure.scale if has_lost_its_scale else 1)
    divisors = {ast.unparse(step.right) for step in written.steps(ast.Div)}
    if not divisors.isdisjoint(sources) or not scales:  # millions of dollars by millions of shares are dollars
        scales.add(1)
    return scales


def _direction(written: Sum, sources: Sources) -> Direction | None:
    """Which way a figure moved, if the sum is a change: the difference of two of its values, or a share of that."""
    if not written.steps(ast.Add, ast.Sub):  # "378 / 1,640", where an earlier sum gave 378
        first = next(iter(sources.values()))
        return first[0].direction if all(figure.is_derived for figure in first) else None

    by_value: dict[Fraction, list[Quantity]] = {}
    for name, figures in sources.items():
        by_value[written.operands[name].values[0]] = figures
    if len(by_value) != 2 or not written.steps(ast.Sub):
        return None
    ones, others = by_value.values()
    if ones[0].period and others[0].period:
        return direction_between(ones, others)
    for step in written.steps(ast.Div):  # a percentage change is a share of where the figure started
        base = sources.get(ast.unparse(step.right))
        if base == ones:
            return direction_from(ones[0], others[0])
        if base == others:
            return direction_from(others[0], ones[0])
    return None
