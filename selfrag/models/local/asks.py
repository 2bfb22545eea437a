"""Questions that one passage cannot serve."""

import re

EXTREME = re.compile(
    r"(?i)(?<!\bat )\b(?:(?:high|larg|bigg|great|long|heavi)est|most(?! recent)|maximum"
    r"|(?P<least>(?:low|small|short|light|cheap|few)est|least|minimum))\b"
)
_ALL = re.compile(
    r"(?i)\b(?:(?:list|name|show)(?: me)? (?:all|every|the \w+s\b|\w+s\W*$)|all (?:of )?(?:the|our)|the steps"
    r"|(?:which|what) (?:\w+ )?(?!is|was|does|has)\w+[^\Ws]s (?:are|were|have|do|work)\b"
    r"|how many \w+ (?:are|were|work)\b)"
)
_WHAT_THERE_IS = re.compile(
    r"""(?ix)(?:(?:hi|hello)\W+)?(?:what\ can\ I\ ask(?:\ you)?(?:\ about)?
    | what(?:'s|\ is)\ in\ (?:the|your)\ (?:index|collection)
    | (?:what|which)\ (?:documents|docs|files|sources)\ (?:do\ you\ (?:have|know)|have\ you\ (?:got|read)
      |can\ you\ (?:see|search)|are\ (?:there|available|indexed|loaded))(?:\ access\ to|\ about)?
    | (?:list|show)(?:\ me)?(?:\ all)?(?:\ (?:the|your|my))?\ (?:documents|docs|files))\W*"""
)
_SUMMARY = re.compile(
    r"(?i)\b(?:summari[sz]e|(?:summary|overview|outline|gist|main points) of)\b|(?<!executive )\bsummary\W*$"
)
_OF_EVERY_ROW = re.compile(
    r"(?i)\b(?:sum of|average|total|list (?:of|our|my|the)|(?:who|what) are (?:our|my)|how many \w+s do (?:we|I|you))\b"
)


def asks_for_all(question: str) -> bool:
    return bool(_ALL.search(question))


def needs_whole_table(question: str) -> bool:
    return asks_for_all(question) or bool(EXTREME.search(question) or _OF_EVERY_ROW.search(question))


def asks_for_a_summary(question: str) -> bool:
    return bool(_SUMMARY.search(question))


def asks_what_there_is(question: str) -> bool:
    return bool(_WHAT_THERE_IS.fullmatch(question))
