"""An equation of Word or PowerPoint on one line: a fraction reads "(a+b)/2", and a power "x^2"."""

from selfrag.readers.office import Element, name_of, value

# What is written before a numerator, a denominator, a superscript, a subscript and a limit
_OPERATORS = {"num": "", "den": "/", "sup": "^", "sub": "_", "lim": "_"}


def equation_text(element: Element) -> str:
    """The text of an equation, or of a part of one."""
    name = name_of(element)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or name in ("del", "moveFrom"):
        return ""
    if name == "d":
        return _brackets(element)
    text = "".join(map(equation_text, element))
    if name in _OPERATORS:
        return _operand(_OPERATORS[name], text)
    if name == "nary":  # a sum, a product or, if it names no sign, an integral
        return (value(element, "naryPr/chr") or "∫") + text
    if name == "rad":
        return _root(element)
    return text


def _operand(operator: str, text: str) -> str:
    """A part of an equation after its operator, in brackets unless it is one name or number: "/2", but "/(a+b)"."""
    if not text:
        return ""
    if text.replace(".", "").isalnum():
        return operator + text
    return f"{operator}({text})"


def _root(root: Element) -> str:
    """A square root is "√(x)", and a cube root "(x)^(1/3)"."""
    degree = "".join(map(equation_text, root.iterfind("{*}deg")))
    radicand = "".join(map(equation_text, root.iterfind("{*}e")))
    return f"({radicand})^(1/{degree})" if degree else f"√({radicand})"


def _brackets(group: Element) -> str:
    """A bracketed part of an equation: "(a, b)". It may name other brackets, or none."""
    opening, closing = value(group, "dPr/begChr"), value(group, "dPr/endChr")
    if opening is None:
        opening = "("
    if closing is None:
        closing = ")"
    return opening + ", ".join(map(equation_text, group.iterfind("{*}e"))) + closing
