"""Links, addresses, codes and flags cannot be paraphrased: each must stand in the evidence as it is written."""

import re

# https://id.example/reset, www.example.org, and whatever a Markdown link points to; not the full stop after it
_LINK = r"""(?:[a-z]{2,9}://|www\.|(?<=\]\())[^\s<>"`)\]]*[^\s<>"`)\].,;:!?'*]"""
# help@desk.example, id.example/reset, app.conf
_DOTTED_NAME = r"(?<![\w.@+-])[\w+-]{2,}(?:[.@][\w-]+)*[.@][a-z][\w-]+(?:/[\w./?=&%#-]*[\w/])?"
# /etc/app, ~/.config/app
_PATH = r"(?<![^\s`\"'(])~?/[\w.-]+(?:/[\w.-]*\w)+"
# -n, --dry-run
_FLAG = r"(?<![^\s`\"'(\[=|/])--?[A-Za-z](?:[\w-]*\w)?"
# 15.2.1; but 13.10.2022 is a date, and 1.600.000 a number
_VERSION = r"(?<![\d.])(?!\d\d?\.\d\d?\.\d{4}\b)(?![1-9]\d{0,2}(?:\.\d{3})+\b(?!\.\d))\d+(?:\.\d+){2,}"
# E-104, 10-K, A4, max_wal_size; but FY23, Q2, USD5, v2 and x3 are figures
_CODE = (
    r"\b(?!(?:FY|Q|USD|EUR|GBP|v|x)\d)(?:[A-Z]+-\d|\d+-[A-Z]\b|[A-Za-z]+\d|[A-Za-z\d]+_[A-Za-z\d])\w*(?:-[A-Z\d]+\b)*"
)
_LITERAL = re.compile(f"(?P<link>{_LINK})|{_DOTTED_NAME}|{_PATH}|{_FLAG}|{_VERSION}|(?P<code>{_CODE})")
_BACKTICKED = re.compile(r"```\w*\n(?P<block>[\s\S]*?)```|`(?P<span>[^`\n]+)`")


def literals(text: str) -> list[str]:
    return [match[0] for match in _LITERAL.finditer(text)]


def without_literals(text: str) -> str:
    """The digits of a link or a code are no figures."""
    return _LITERAL.sub(" ", text)


def unbacked_literals(claim: str, evidence: str, question: str) -> list[str]:
    """The claim's literals that the evidence lacks, and the words in its backticks that the question lacks too."""
    unbacked = [match[0] for match in _LITERAL.finditer(claim) if not _is_backed(match, evidence)]
    for typed in _BACKTICKED.finditer(claim):
        known = set(re.findall(r"\w+", f"{evidence} {question}".lower()))  # the asker may have named their own branch
        for word in re.findall(r"\w+", typed["block"] or typed["span"] or ""):
            if word.lower() not in known and not word.isdigit():
                unbacked.append(word)
    return list(dict.fromkeys(unbacked))


def _is_backed(literal: re.Match[str], evidence: str) -> bool:
    if literal["code"]:
        return _holds_code(evidence, literal[0])
    for known in map(_plain, literals(evidence)):
        if _plain(literal[0]) in (known, _host_of(known)):
            return True
    if literal["link"] or "@" in literal[0]:  # a part of an address is another address
        return False
    # A name may be a part of a longer one, as app.conf is of /etc/app.conf.
    return bool(re.search(rf"(?<![\w-])v?{re.escape(literal[0])}(?![\w-]|\.[a-z\d])", evidence))


def _holds_code(evidence: str, code: str) -> bool:
    """E-104, e104 and E 104 are one code, and E-10 is another."""
    letters_and_numbers = re.findall(r"[^\W\d]+|\d+", code)
    return bool(re.search(rf"(?i)(?<![^\W_]){'[- ]?'.join(letters_and_numbers)}(?![^\W_])", evidence))


def _plain(literal: str) -> str:
    """One spelling: "https://www.ID.example/" is "id.example". A flag keeps its case, since -n is not -N."""
    if literal.startswith("-"):
        return literal
    return re.sub(r"^(?:https?://)?(?:www\.)?|/$", "", literal.lower())


def _host_of(address: str) -> str:
    """The host "id.example", of "id.example/reset" or of "help@id.example"."""
    return re.split("[/?#]", address)[0].rpartition("@")[2]
