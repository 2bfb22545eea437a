"""The ways in which lists and clauses are numbered."""

from string import ascii_lowercase

_ROMAN = {
    **{"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40},
    **{"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1},
}
_MAX_SPELLED = 3999  # a larger number is written in digits
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = dict(enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], 2))
_IRREGULAR_ENDINGS = {
    **{"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth"},
    **{"twelve": "twelfth", "ty": "tieth"},
}


def numeral(number: int, first: str, *, repeats_letter: bool = False) -> str:
    """A number in the series that starts with `first`: 4 is "d" for "a", "IV" for "I", and "4" for any other.

    After z come aa, ab, ac or, if it `repeats_letter` as Word does, aa, bb, cc.
    """
    if not 1 <= number <= _MAX_SPELLED or first not in ("a", "A", "i", "I"):
        return str(number)
    text = _roman(number) if first in ("i", "I") else _letters(number, repeats_letter)
    return text.upper() if first.isupper() else text


def _letters(number: int, repeats_letter: bool) -> str:
    rounds, position = divmod(number - 1, len(ascii_lowercase))
    if repeats_letter or not rounds:
        return ascii_lowercase[position] * (rounds + 1)
    return _letters(rounds, repeats_letter) + ascii_lowercase[position]


def _roman(number: int) -> str:
    text = ""
    for letters, size in _ROMAN.items():
        times, number = divmod(number, size)
        text += letters * times
    return text


def in_words(number: int) -> str:
    """21 is "twenty-one". From 100 on, it stays in digits."""
    if not 0 <= number < 100:
        return str(number)
    if number < len(_SMALL):
        return _SMALL[number]
    tens, ones = divmod(number, 10)
    return f"{_TENS[tens]}-{_SMALL[ones]}" if ones else _TENS[tens]


def ordinal(number: int) -> str:
    """21 is "21st", and 11 is "11th"."""
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    return str(number) + {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


def ordinal_in_words(number: int) -> str:
    """21 is "twenty-first"."""
    words = in_words(number)
    if not words[-1].isalpha():
        return ordinal(number)
    for ending, ordinal_ending in _IRREGULAR_ENDINGS.items():
        if words.endswith(ending):
            return words.removesuffix(ending) + ordinal_ending
    return f"{words}th"
