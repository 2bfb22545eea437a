"""What the English wording of a question asks for."""

import re

_ALL = re.compile(
    r"""(?ix)\b(?:
        (?:list|name|show)(?:\ me)?\ (?:all|every|the\ \w+s\b|\w+s\W*$)                # list the vans
      | all\ (?:of\ )?(?:the|our) | the\ steps                                         # all of our vans
      | (?:which|what)\ (?:\w+\ )?(?!is|was|does|has)\w+[^\Ws]s\ (?:are|were|have|do|work)\b   # which vans are red
    )"""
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


def asks_for_a_summary(question: str) -> bool:
    return bool(_SUMMARY.search(question))


def asks_what_there_is(question: str) -> bool:
    return bool(_WHAT_THERE_IS.fullmatch(question))
