"""Check that a sentence's numbers come from its evidence, or from sound arithmetic on it."""

import ast
import operator
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_WORDS = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen twenty".split())}
_WORDS |= {"thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_MONTHS = "january february march april may june july august september october november december"
# Words that back a number in a claim, though a claim that uses them states none.
_IMPLIED = {word: value for names in (_ORDINALS, _MONTHS) for value, word in enumerate(names.split(), 1)}
_IMPLIED |= {"once": 1, "single": 1, "twice": 2, "both": 2, "double": 2, "dozen": 12}
_CONVERSIONS = {Fraction(value) for value in (1, 7, 12, 24, 52, 60, 100, 365, 1000, 1024, 3600)}

_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_SCALE = "|".join(_SCALES)
_NUMBER = re.compile(
    rf"(?P<minus>(?<![^\s(|])[-−])?(?P<digits>\d{{1,40}}(?:[.,]\d{{1,40}}){{0,8}})(?: ?(?P<scale>{_SCALE})\b)?"
    rf"|\b(?:(?:{_WORD})\b(?:[- ](?:{_SCALE})\b(?: and(?= (?:{_WORD})\b))?|(?:(?<=ty)|(?<=[dn]))[- ](?:{_WORD})\b)*"
    rf"|(?:{_SCALE})\b)"
)
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}

Value = Fraction | str  # a version such as 15.2.1 is compared as it is written


def is_calculation(text: str) -> bool:
    return text.count("=") == 1 and not any(map(str.isalpha, text))


def unbacked_numbers(claim: str, evidence: str, arithmetic: Sequence[str] = ()) -> list[str]:
    """The numbers of `claim` that neither `evidence` nor a correct line of `arithmetic` gives."""
    known: set[Value] = {value for _, readings in _numbers(evidence) for value in readings}
    known |= {Fraction(_IMPLIED[word]) for word in re.findall("[a-z]+", evidence.lower()) if word in _IMPLIED}
    known |= {abs(value) for value in known if isinstance(value, Fraction)}  # "-5" backs "a fall of 5"
    for line in arithmetic:
        with suppress(ArithmeticError, RecursionError, SyntaxError, ValueError):
            known |= _derived(line, known)
    claim = re.sub(r"^\s*\d{1,2}[.)]\s", "", claim)  # a list's own numbering
    return [text for text, readings in _numbers(claim) if text != "one" and known.isdisjoint(readings)]


def _numbers(text: str) -> Iterator[tuple[str, set[Value]]]:
    for match in _NUMBER.finditer(text.lower()):
        if match["digits"]:
            factor = _SCALES.get(match["scale"], 1) * (-1 if match["minus"] else 1)
            yield match[0], {value * factor for value in _readings(match["digits"])} or {match["digits"]}
        else:
            yield match[0], {Fraction(_spelled(match[0]))}


def _readings(digits: str) -> Iterator[Fraction]:
    """1,600 and 1.600 each mean two things, by language."""
    for group, point in (",.", ".,"):
        if re.fullmatch(rf"(?:[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|\d+)(?:[{point}]\d+)?", digits):
            yield Fraction(digits.replace(group, "").replace(point, "."))


def _spelled(text: str) -> int:
    total = group = 0
    for word in re.split("[- ]", text):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        else:
            group += _WORDS.get(word, 0)
    return total + group


def _derived(line: str, known: set[Value]) -> set[Fraction]:
    """The numbers of `12 * 15 = 180`, if it is correct to the digits given and its operands are known."""
    left, right = line[:200].translate(str.maketrans("×÷−", "*/-", ",$€£%")).split("=")
    tree = ast.parse(left.strip(), mode="eval").body
    operands = {Fraction(number) for number in re.findall(r"\d+(?:\.\d+)?", left)}
    if known.isdisjoint(operands):
        raise ValueError("conversion factors alone derive nothing")
    if not re.fullmatch(r"-?\d+(\.\d+)?", right := right.strip()):
        raise ValueError("the result is not a plain number")
    if abs(_evaluate(tree, known) - Fraction(right)) > Fraction(1, 2 * 10 ** len(right.partition(".")[2])):
        raise ValueError("the result is wrong")
    return operands | {Fraction(right)}


def _evaluate(node: ast.expr, known: set[Value]) -> Fraction:
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return Fraction(_OPERATORS[type(node.op)](_evaluate(node.left, known), _evaluate(node.right, known)))
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        value = Fraction(str(node.value))
        if value in known or value in _CONVERSIONS or value * 100 in known:  # 0.15 for 15%
            return value
    raise ValueError("an operand is not in the evidence")
