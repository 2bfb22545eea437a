"""The words of a question and of a table, in one form, so that "Q3" meets "3rd quarter" and "cheap" meets Price."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from selfrag.models.local.scope.periods import dates_asked_for, quarters_in
from selfrag.text.words import STOPWORDS, stem, word_set

_TOKEN = re.compile(
    r"""(?:(?<![\w)%.-])-)?\d+(?:,\d{3})*(?:\.\d+)?(?!\w)    # -1,250.50
      | [A-Z]{2,}(?=s\b)                                   # the KPI of "KPIs"
      | (?<![A-Z])(?<!\w['’])\w+ | (?<=['’])\w{3,}          # any word, but not the end of "Ann's" or "KPIs"
      | %""",
    re.VERBOSE,
)
_SAME_AS = {
    "%": "percent",
    "percentage": "percent",
    "three months": "quarter",
    "13 weeks": "quarter",
    "six months": "half",
    "26 weeks": "half",
    "twelve months": "year",
    "52 weeks": "year",
}
# Each line has words that may stand for one another in a header or a label.
_KIN = """
    change increase decrease rise rose fall fell grow grew growth decline difference
    percent margin factor proportion
    revenue sales turnover
    profit income earnings
    price cost expensive cheap cheaper cheapest dearest priciest fee charge
    amount spend spent paid pay expense value worth owe
    salary pay paid earn earner wage
    quantity qty units stock
    height tall tallest taller
    length long longest
    weight weigh heavy heaviest lightest
    high highest
    low lowest
    age old oldest youngest
    population populous inhabitants residents
    attendance attend crowd spectators
    people person employee staff worker member name headcount
    product item article sku part
    country nation nationality
    game match opponent against
    film movie title
    team club
    player athlete competitor name
    school college university institution
    city town
    company firm business
    owner own
    birth born
    supplier vendor
    customer client
    phone telephone
"""
# Words that narrow nothing down in a question on a table.
IDLE = word_set(
    """list listed show shown give tell find name named table chart sheet spreadsheet file csv xlsx row rows entry
    entries record records line lines times different distinct unique every per ever currently number common
    based located work works working belong belongs come came made make held hold play played appear appears
    send sent receive received took take use used compete competed amount exactly"""
)
# Of the stopwords, these tell one row from another: "Other income", "Profit before tax".
_TELLING = word_set("other before after not")


@lru_cache(maxsize=8192)
def tokens(text: str) -> tuple[str, ...]:
    """Every word and number in order, in lower case and without accents: "Zoë's 1,200" has zoe and 1200."""
    letters = [each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each)]
    found = _TOKEN.findall("".join(letters).replace("_", " ").replace("n't", " not").replace("n’t", " not"))
    return tuple(token.lower().replace(",", "") for token in found)


@lru_cache(maxsize=8192)
def terms(text: str) -> dict[str, str]:
    """The words that carry meaning, by their stems. "Sales, 3Q23" has sale, q3, quarter and 2023."""
    spaced = f" {' '.join(tokens(text))} "
    for phrase, word in _SAME_AS.items():
        spaced = spaced.replace(f" {phrase} ", f" {word} ")
    found = [word for word in spaced.split() if word not in STOPWORDS or word in _TELLING]
    for quarter in quarters_in(text):
        found += [quarter.lower(), "quarter"]
    found += [date.partition("-")[0] for date in dates_asked_for(text).choices]
    return {stem(word): word for word in found}


@lru_cache(maxsize=8192)
def kin_of(term: str) -> frozenset[str]:
    """The term with those that may stand for it: "revenu" has sale and turnov."""
    kin = {term}
    for group in _groups():
        if term in group:
            kin |= group
    return frozenset(kin)


def is_among(term: str, others: Iterable[str]) -> bool:
    """It is, or one that may stand for it."""
    return not kin_of(term).isdisjoint(others)


def without_asides(label: str) -> str:
    """ "Fuel (in £m), net (a)" is "Fuel, net"."""
    first, *asides = label.split("(")
    return "".join([first.rstrip(), *(aside.partition(")")[2].rstrip() for aside in asides)]).strip() or label


@lru_cache(maxsize=8192)
def worded_as(text: str, question: str) -> str:
    """With the question's abbreviations, and spelled out where it is. For "the EPS", "Earnings per share" is EPS."""
    for short in _abbreviations(question):
        if long := _spelled_out(short, text):
            text = text.replace(long, short)
    for short in _abbreviations(text):
        if long := _spelled_out(short, question):
            text = text.replace(f"{short}s", short).replace(short, long)
    return text


@lru_cache(maxsize=1)
def _groups() -> list[set[str]]:
    return [set(map(stem, line.split())) for line in _KIN.strip().splitlines()]


@lru_cache(maxsize=4096)
def _abbreviations(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token.isupper() and token.isalpha() and 3 <= len(token) <= 6]


@lru_cache(maxsize=4096)
def _spelled_out(short: str, text: str) -> str:
    """The words with these initials. Short ones may have none, as in TCO for "total cost of ownership"."""
    written = text.split()
    for shortest in (1, 4):
        positions = [position for position, word in enumerate(written) if len(word) >= shortest]
        start = "".join(written[position][0] for position in positions).lower().find(short.lower())
        if start >= 0:
            return " ".join(written[positions[start] : positions[start + len(short) - 1] + 1])
    return ""
