"""Work out a sum as people write it, from operands that the evidence or the question gives."""

import ast
import operator
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from selfrag.verify.agreement import dimension, has_the_size
from selfrag.verify.quantities import MONEY, NOT_MONEY, Quantity, quantities
from selfrag.verify.spelling import respelled

_OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SUM = re.compile(r"[(-]*#[ )]*(?:[-+*/][ (-]*#[ )]*)+")
_SYMBOLS = [(r"×|·|\b(?:x|times)\b|(?<=#) of (?=[#(])", "*"), (r"÷|divided by", "/"), ("[−–]", "-"), (r"\bplus\b", "+")]
# A factor that only converts a unit needs no evidence, where the sentence or its sum speaks of that unit.
_FACTORS = {
    **dict.fromkeys([1000, 1024, 10**6], r"illion|thousand|\d ?[kmgt][a-z]{0,2}\b|kilo|gram|met[er]|byte|lit[er]"),
    **dict.fromkeys([60, 3600], "min|sec"),
    **{4: "quarter", 7: "week", 12: "month", 24: "hour", 52: "week", 100: "%|cent", 365: "day|daily"},
}


def is_calculation(text: str) -> bool:
    return bool(re.search(r"\d", text) and re.search(r"[=≈]| [-+*/x×÷] ", text))


def worked_out(
    line: str, known: Sequence[Quantity], given: Sequence[Quantity], claim: str
) -> Iterator[tuple[list[Quantity], Sequence[Quantity]]]:
    """For each sound sum in `line`, the readings of its result, and its operands. The result as written is ignored."""
    numbers, skeleton = quantities(line), respelled(line).replace("#", " ")
    for number in reversed(numbers):
        start, end = number.span
        written = skeleton[start:end]
        brackets = written.count("(") - written.count(")")
        skeleton = f"{skeleton[:start]}{'(' * brackets}#{')' * -brackets}{skeleton[end:]}"
    for pattern, symbol in _SYMBOLS:
        skeleton = re.sub(pattern, symbol, skeleton)
    if line != claim:  # in a judge's sum, words only label the operands
        skeleton = re.sub(r"/ ?[a-z]+|\([A-Za-z ]+\)|[^\W\d][\w'-]*", "", skeleton)
    for found in _SUM.finditer(skeleton):
        first, expression = skeleton.count("#", 0, found.start()), found[0].strip()
        operands = numbers[first : first + expression.count("#")]
        with suppress(ArithmeticError, RecursionError, SyntaxError, ValueError):
            yield _results(expression, operands, known, given, f"{claim} {line}"), operands


def _results(
    expression: str, operands: Sequence[Quantity], known: Sequence[Quantity], given: Sequence[Quantity], wording: str
) -> list[Quantity]:
    sources = [each for operand in operands for each in known if _gives(each, operand)]
    if not sources:
        raise ValueError("no operand is in the evidence")
    converts = "/" in expression
    for operand, before in zip(operands, expression.split("#"), strict=False):
        if not any(_gives(each, operand) for each in (*known, *given)):
            value, symbol = operand.values[0], before.strip(" (")[-1:]
            is_factor = symbol not in ("+", "-") and re.search(_FACTORS.get(int(value), "(?!)"), wording.lower())
            is_mean = symbol == "/" and value == len(operands) - 1 > 1
            is_whole = value == 1 and re.search("[*/]", expression)  # 1 + 15%, or a / b - 1
            if value.denominator > 1 or not (is_factor or is_mean or is_whole):
                raise ValueError("an operand is not in the evidence")
            converts = True
    opened = expression.count("(") - expression.count(")")  # the sum may stand in brackets of the sentence's own
    expression = expression[opened:] if opened > 0 else expression[: len(expression) + opened]
    values = [each.values[0] * (-1 if each.sign == "(" else 1) / (100 if each.unit == "%" else 1) for each in operands]
    result = _evaluate(ast.parse(expression.replace("#", "n"), mode="eval").body, values)
    units = {each.unit for each in (*sources, *operands)} - {"", NOT_MONEY} or {""}
    if converts:
        units = {unit for unit in units if dimension(unit) in MONEY} | {NOT_MONEY if units - {""} else ""}
    derived = operands[0]._replace(sign="(" if result < 0 else "", per="", scale=1, is_soft=False, is_derived=True)
    sizes = tuple(abs(result) * scale for scale in {1, *(each.scale for each in sources)})
    as_percentage = derived._replace(unit="%", values=(abs(result), abs(result) * 100))
    is_a_share = "/" in expression or "%" in units
    return [derived._replace(unit=unit, values=sizes) for unit in units - {"%"}] + [as_percentage] * is_a_share


def _gives(known: Quantity, operand: Quantity) -> bool:
    """In a sum, a figure may lose its scale, and 15% may be 0.15, 1.15 or 0.85."""
    forms = [value / known.scale for value in known.values]
    if dimension(known.unit) == "%" and not operand.unit:
        forms += [share for value in known.values for share in (value / 100, 1 + value / 100, 1 - value / 100)]
    return has_the_size(known._replace(values=(*known.values, *forms)), operand)


def _evaluate(node: ast.expr, values: list[Fraction]) -> Fraction:
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return Fraction(_OPERATORS[type(node.op)](_evaluate(node.left, values), _evaluate(node.right, values)))
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return -_evaluate(node.operand, values)
    if isinstance(node, ast.Name):
        return values.pop(0)
    raise ValueError("not a sum")
