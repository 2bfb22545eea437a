"""Links, addresses, codes and flags cannot be paraphrased: each must stand in the evidence as it is written."""

import re

_LINK = r"""(?:[a-z]{2,9}://|www\.|(?<=\]\())[^\s<>"`)\]]*[^\s<>"`)\].,;:!?'*]"""
_NAME = r"(?<![\w.@+-])[\w+-]{2,}(?:[.@][\w-]+)*[.@][a-z][\w-]+(?:/[\w./?=&%#-]*[\w/])?"  # an email, a host or a file
_PATH = r"(?<![^\s`\"'(])~?/[\w.-]+(?:/[\w.-]*\w)+"
_FLAG = r"(?<![^\s`\"'(\[=|/])--?[A-Za-z](?:[\w-]*\w)?"
_VERSION = r"(?<![\d.])(?!\d\d?\.\d\d?\.\d{4}\b)(?![1-9]\d{0,2}(?:\.\d{3})+\b(?!\.\d))\d+(?:\.\d+){2,}"
_CODE = (
    r"\b(?!(?:FY|Q|USD|EUR|GBP|v|x)\d)(?:[A-Z]+-\d|\d+-[A-Z]\b|[A-Za-z]+\d|[A-Za-z\d]+_[A-Za-z\d])\w*(?:-[A-Z\d]+\b)*"
)
_LITERAL = re.compile("|".join([_LINK, _NAME, _PATH, _FLAG, _VERSION, f"(?P<code>{_CODE})"]))
_BACKTICKED = re.compile(r"```\w*\n([\s\S]*?)```|`([^`\n]+)`")


def literals(text: str) -> list[str]:
    return [match[0] for match in _LITERAL.finditer(text)]


def without_literals(text: str) -> str:
    """The digits of a link or a code are no figures."""
    return _LITERAL.sub(" ", text)


def unbacked_literals(claim: str, evidence: str, question: str) -> list[str]:
    """In backticks, a plain word may come from the question too: the name of the user's own branch."""
    known = {_plain(each) for each in literals(evidence)}
    known |= {re.split("[/?#]", each)[0].rpartition("@")[2] for each in known}  # a link's host
    missing = [match[0] for match in _LITERAL.finditer(claim) if not _is_in(match, known, evidence)]
    typed = re.findall(r"\w+", " ".join(block or span for block, span in _BACKTICKED.findall(claim)))
    spoken = set(re.findall(r"\w+", f"{evidence} {question}".lower()))
    return list(dict.fromkeys(missing + [word for word in typed if word.lower() not in spoken and not word.isdigit()]))


def _is_in(literal: re.Match[str], known: set[str], evidence: str) -> bool:
    if literal["code"]:  # E-104, e104 and E 104 are one code
        parts = re.findall(r"[^\W\d]+|\d+", literal[0])
        return bool(re.search(rf"(?i)(?<![^\W_]){'[- ]?'.join(parts)}(?![^\W_])", evidence))
    is_a_link = re.match(_LINK, literal[0]) or "@" in literal[0]
    as_written = rf"(?<![\w-])v?{re.escape(literal[0])}(?![\w-]|\.[a-z\d])"
    return _plain(literal[0]) in known or (not is_a_link and bool(re.search(as_written, evidence)))


def _plain(literal: str) -> str:
    return literal if literal[0] == "-" else re.sub(r"^(?:https?://)?(?:www\.)?|/$", "", literal.lower())
