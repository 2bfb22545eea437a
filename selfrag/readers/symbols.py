"""Fonts that draw a sign where others have a letter. In Symbol, "m" is µ and "£" is ≤; in Wingdings, "ü" is a tick.

A file stores such a sign as the letter, or as the letter's code plus 0xF000, which is in Unicode's private area.
"""

_PRIVATE = 0xF000
# Adobe's Symbol encoding from 0x20 and from 0xA1. What follows them is only the pieces of tall brackets.
_SYMBOL_LOW = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
_SYMBOL_HIGH = "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"
_SYMBOL = {
    **dict(enumerate(_SYMBOL_LOW, 0x20)),
    0xA0: "€",
    **dict(enumerate(_SYMBOL_HIGH, 0xA1)),
    0xF1: "〉",
    0xF2: "∫",
}
_WINGDINGS = {
    **{0x28: "☎", 0x29: "☎", 0x2A: "✉", 0x4A: "☺", 0x4C: "☹", 0xAB: "★", 0xFB: "✗", 0xFC: "✓"},
    **dict.fromkeys([0x6C, 0x6E, 0x76, 0x9F, 0xA7, 0xD8], "•"),
    **dict.fromkeys([0x6F, 0x70, 0x71, 0x72, 0xA8], "☐"),
    **dict.fromkeys([0x78, 0xFD, 0xFE], "☒"),
    **dict(enumerate("←→↑↓", 0xDF)),
    **dict(enumerate("←→↑↓", 0xE7)),
}
_WINGDINGS_2 = {0x4F: "✗", 0x50: "✓", 0x2A: "☐", 0xA3: "☐", **dict.fromkeys([0x51, 0x52, 0x53, 0x54], "☒")}
_WEBDINGS = {0x61: "✓", 0x63: "☐", 0x72: "✗"}


def _table(signs: dict[int, str]) -> dict[int, str]:
    """For `str.translate`. A code with no known sign draws a little picture, and must not read as its letter."""
    table = {}
    for code in range(0x20, 0x100):
        table[code] = table[_PRIVATE + code] = signs.get(code, " ")
    return table


_TABLES = {
    **dict.fromkeys(["symbol", "symbolmt"], _table(_SYMBOL)),
    **dict.fromkeys(["wingdings", "wingdings-regular"], _table(_WINGDINGS)),
    **dict.fromkeys(["wingdings 2", "wingdings2"], _table(_WINGDINGS_2)),
    **dict.fromkeys(["wingdings 3", "wingdings3"], _table({})),
    "webdings": _table(_WEBDINGS),
    # LibreOffice's stand-in for both Symbol and Wingdings, whose letters are letters. These codes are Wingdings' marks.
    "opensymbol": {
        **{_PRIVATE + code: sign for code, sign in _SYMBOL.items()},
        **{_PRIVATE + code: _WINGDINGS[code] for code in (0xA7, 0xA8, 0xD8, 0xFB, 0xFC, 0xFD, 0xFE)},
    },
}


def is_symbol_font(font: str) -> bool:
    return font.lower() in _TABLES


def as_drawn(text: str, font: str) -> str:
    """What the text looks like in this font: "£ 25" in Symbol is "≤ 25". Any ordinary font leaves it as it is."""
    return text.translate(_TABLES[font.lower()]) if is_symbol_font(font) else text


def with_private_signs_drawn(text: str, font: str) -> str:
    """As `as_drawn`, where the font applies only to the characters of the private area."""
    return "".join(as_drawn(each, font) if ord(each) >= _PRIVATE else each for each in text)
