"""In a reference manual, the heading names the thing, and the text says only "The default is five minutes"."""

import re

MAX_LENGTH = 80
_NUMBERING = re.compile(r"^[A-Z]?[\d.]+\. ")
_LONG_ARGUMENTS = re.compile(r"(?<=\w)\(.{20,}\)")
_CODE = re.compile(
    r"""\w_\w | \w\( | ^[-\\]\S | ^(?:[a-z]+[ ])?[a-z]\w+\.[A-Za-z<]  # an identifier, a call, a flag, a dotted name
      | ^\S*[a-z][A-Z]\S*(?:[ ]\w+)?$ | ^[a-z][\w-]+$                 # a name in mixed case, or one in lower case""",
    re.VERBOSE,
)
_KEYWORDS = re.compile("[A-Z]{2,} [A-Z]{2,}")  # as in SQL; higher up, it is a chapter's title


def headings(section: str) -> list[str]:
    """Without numbering, and without long argument lists, which drown a sentence for the models."""
    return [_LONG_ARGUMENTS.sub("(...)", _NUMBERING.sub("", part)) for part in section.split(" > ")]


def terms(section: str) -> list[str]:
    """The innermost two headings that are names in code. A document's title is one only if it stands alone."""
    parts = [part if len(part) <= MAX_LENGTH else part.partition(", ")[0] for part in headings(section)]  # of aliases
    return [
        part
        for depth, part in enumerate(parts)
        if len(part) <= MAX_LENGTH
        and (depth or len(parts) == 1)
        and (_CODE.search(part) or (depth > 1 and _KEYWORDS.match(part)))
    ][-2:]


def name_in(term: str) -> str:
    """`run` of `subprocess.run(args)`."""
    names = re.findall(r"[\w.-]+", re.sub(r"^(?:class|exception) |\(.*", "", term))
    return names[0].rpartition(".")[2] if names else term
