"""Read a sum as people write it: "3 passes x €25 = €75". The result as written is ignored."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from selfrag.verify.dimensions import PERCENT
from selfrag.verify.quantities import Quantity, quantities
from selfrag.verify.spelling import respelled

_OPERATORS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
# The patterns here read a skeleton, in which each figure is "#": "3 × €25" is "# × #".
_SIGNS = {
    "*": r"×|·|\b(?:x|times)\b|(?<=#) of (?=[#(])",  # also "15% of 200"
    "/": r"÷|divided by",
    "-": r"[−–]",
    "+": r"\bplus\b",
    "(": r"[\[{]",
    ")": r"[\]}]",
}
_LABEL = re.compile(r"/ ?[a-z]+|\([A-Za-z ]+\)|[^\W\d][\w'-]*")  # "/month", "(net sales)", "passes"
_SUM = re.compile(r"(?:[(-] ?){0,9}#[ )]*(?:[-+*/][ (-]{0,9}#[ )]*)+")  # "(# - #) / #"
MAX_SUM_CHARACTERS = 400  # of a skeleton; a longer one could nest deeper than Python can follow


@dataclass(frozen=True)
class Sum:
    """An expression, whose names stand for its operands: "n0 * n1", with 3 and €25."""

    tree: ast.expr
    operands: dict[str, Quantity]

    def value(self) -> Fraction:
        """It raises ZeroDivisionError for a sum that has none."""
        return self._value_of(self.tree)

    def steps(self, *operators: type[ast.operator]) -> list[ast.BinOp]:
        """Those of its steps that use one of the operators."""
        return [node for node in ast.walk(self.tree) if isinstance(node, ast.BinOp) and isinstance(node.op, operators)]

    def _value_of(self, node: ast.expr) -> Fraction:
        if isinstance(node, ast.BinOp):
            return _OPERATORS[type(node.op)](self._value_of(node.left), self._value_of(node.right))
        if isinstance(node, ast.UnaryOp):
            return -self._value_of(node.operand)
        operand = self.operands[ast.unparse(node)]
        value = operand.values[0] / 100 if operand.measure == PERCENT else operand.values[0]
        return -value if operand.sign == "(" else value  # a minus is in the tree already


def is_calculation(text: str) -> bool:
    """Whether a judge's quote is arithmetic, such as "20 + 5 = 25", in place of a passage's words."""
    return bool(re.search(r"\d", text) and re.search(r"[=≈]| [-+*/x×÷] ", text))


def sums_in(line: str, *, is_prose: bool) -> Iterator[Sum]:
    """The sums that a line holds. In prose a word ends a sum; in a judge's arithmetic, words only label operands."""
    figures = quantities(line)
    skeleton = _skeleton(line)
    if not is_prose:
        skeleton = _LABEL.sub("", skeleton)
    for match in _SUM.finditer(skeleton):
        first = skeleton.count("#", 0, match.start())
        if found := _parsed(_balanced(match[0].strip()), figures[first : first + match[0].count("#")]):
            yield found


def _skeleton(line: str) -> str:
    """The line with "#" for each figure, and Python's sign for each operator: "3 x €25" is "# * #"."""
    skeleton = respelled(line).replace("#", " ")
    for figure in reversed(quantities(line)):
        start, end = figure.span
        # A figure's span takes in a bracket at its edge, which may be the sum's own: "(3" in "(3 + 4)".
        opened = skeleton.count("(", start, end) - skeleton.count(")", start, end)
        placeholder = "(" * max(opened, 0) + "#" + ")" * max(-opened, 0)
        skeleton = skeleton[:start] + placeholder + skeleton[end:]
    for sign, spellings in _SIGNS.items():
        skeleton = re.sub(spellings, sign, skeleton)
    return skeleton


def _balanced(expression: str) -> str:
    """Without a bracket that belongs to the sentence around it: "(# * #" of "(3 x €25 each)" is "# * #"."""
    opened = expression.count("(") - expression.count(")")
    return expression[opened:] if opened > 0 else expression[: len(expression) + opened]


def _parsed(expression: str, figures: Sequence[Quantity]) -> Sum | None:
    if len(expression) > MAX_SUM_CHARACTERS:
        return None
    operands = {f"n{position}": figure for position, figure in enumerate(figures)}
    try:
        tree = ast.parse(expression.replace("#", "{}").format(*operands).strip(), mode="eval").body
    except SyntaxError:
        return None
    return Sum(tree, operands)
