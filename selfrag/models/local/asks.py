"""What the English wording of a question asks for."""

import re
from typing import Literal

# "Which van has the highest load?", but not "at least" or "most recent"
_EXTREME = re.compile(
    r"""(?ix)(?<!\bat\ )\b(?:
        (?P<greatest> (?:high|larg|bigg|great|long|heavi)est | most(?!\ recent) | maximum)
      | (?P<least> (?:low|small|short|light|cheap|few)est | least | minimum)
    )\b"""
)
_ALL = re.compile(
    r"""(?ix)\b(?:
        (?:list|name|show)(?:\ me)?\ (?:all|every|the\ \w+s\b|\w+s\W*$)                # list the vans
      | all\ (?:of\ )?(?:the|our) | the\ steps                                         # all of our vans
      | (?:which|what)\ (?:\w+\ )?(?!is|was|does|has)\w+[^\Ws]s\ (?:are|were|have|do|work)\b   # which vans are red
      | how\ many\ \w+\ (?:are|were|work)\b                                            # how many vans are red
    )"""
)
_OF_EVERY_ROW = re.compile(
    r"""(?ix)\b(?:
        sum\ of | average | total
      | list\ (?:of|our|my|the) | (?:who|what)\ are\ (?:our|my)    # who are our suppliers
      | how\ many\ \w+s\ do\ (?:we|I|you)                          # how many vans do we have
    )\b"""
)
_WHAT_THERE_IS = re.compile(
    r"""(?ix)(?:(?:hi|hello)\W+)?(?:
        what\ can\ I\ ask(?:\ you)?(?:\ about)?
      | what(?:'s|\ is)\ in\ (?:the|your)\ (?:index|collection)
      | (?:what|which)\ (?:documents|docs|files|sources)\           # which files do you have
        (?:do\ you\ (?:have|know)|have\ you\ (?:got|read)|can\ you\ (?:see|search)
          |are\ (?:there|available|indexed|loaded))(?:\ access\ to|\ about)?
      | (?:list|show)(?:\ me)?(?:\ all)?(?:\ (?:the|your|my))?\ (?:documents|docs|files)    # list the files
    )\W*"""
)
# "Summarise the review", "an overview of the review" or "the review, a summary"; "the executive summary" is a section
_SUMMARY = re.compile(
    r"(?i)\b(?:summari[sz]e|(?:summary|overview|outline|gist|main points) of)\b|(?<!executive )\bsummary\W*$"
)
_FACT = re.compile(r"(?i)\b(?:what|which|who|whom|whose|when|where|how (?:many|much|long|old|far|large|big|often))\b")
_ADVICE = re.compile(  # "What should I do?", "What does it mean?"
    r"(?i)\b(?:I|my|me|we|our|you|your|why|how (?:do|does|did|to|can|is|are)|differ\w+|mean(?:ing|s)?)\b"
)
_OF_THE_ASKER = re.compile(r"(?i)\b(?:I|my|me|we|our)\b")


def asks_for_a_fact(question: str) -> bool:
    """Such as "When did it open?". The reader was trained on these alone, and knows little of how-to or yes-or-no."""
    return bool(_FACT.search(question)) and not _ADVICE.search(question)


def is_personal(question: str) -> bool:
    """About the asker's own case: "Can I bring my dog?"."""
    return bool(_OF_THE_ASKER.search(question))


def asks_for_all(question: str) -> bool:
    return bool(_ALL.search(question))


def asks_for_an_extreme(question: str, named_in: str = "") -> Literal["greatest", "least"] | None:
    """None also if the word is part of a name in `named_in`, as in a row "Maximum load"."""
    match = _EXTREME.search(question)
    if not match or match[0].lower() in named_in.lower():
        return None
    return "least" if match["least"] else "greatest"


def without_extremes(question: str) -> str:
    return _EXTREME.sub("", question)


def needs_whole_table(question: str) -> bool:
    return asks_for_all(question) or bool(_EXTREME.search(question) or _OF_EVERY_ROW.search(question))


def asks_for_a_summary(question: str) -> bool:
    return bool(_SUMMARY.search(question))


def asks_what_there_is(question: str) -> bool:
    return bool(_WHAT_THERE_IS.fullmatch(question))
