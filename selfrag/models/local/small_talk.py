"""Tell small talk from a question, clause by clause, by the example in `small_talk.toml` that it is nearest to."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from selfrag.models.embedders import LocalEmbedder
from selfrag.models.onnx.network import Floats
from selfrag.text.words import stems, words

# By kind of small talk. Where a message has several, the first of these is replied to.
REPLIES = {
    "about": "I am selfrag. I answer questions from your documents with citations, or say what I found if I cannot.",
    "goodbye": "Goodbye!",
    "thanks": "You're welcome.",
    "greeting": "Hello! Ask me a question about your documents.",
}
# The similarity that a clause needs, by how many of its words no example of small talk has.
_LEAST_SIMILARITY = (0.45, 0.55, 0.68)
_CLAUSE_END = re.compile(r"(?<![.,!?;:])[.,!?;:\n]+\s|\s[-–—]\s|\n")
_OPENING = re.compile(  # "hi, " of "hi, payday?"
    r"(?i)^(?:hi|hello|hey|good (?:morning|afternoon|evening)|thanks|thank you|ok(?:ay)?)\b\W*(?=\w)"
)
_ADDRESSES_US = re.compile(r"\b(?:you|your|ya|u|ai|bot|thanks|bye)\b")
_THANKS_FOR = re.compile(  # "thanks a lot for the quick reply", but not "thanks for that and what about pay"
    r"thank(?:s| you)(?: \w+){0,2} for(?: (?!(?:what|how|who|when|where|why|which|and|but|can|is|do)\b)\w+){1,5}"
)
_ASKS_LEAVE = re.compile(r"(?:can|may|should|must|do|when|where) (?:\w+ )?(?:i|we)\b")  # "can i leave"


def kinds_of(message: str) -> set[str]:
    """Those of its clauses: keys of `REPLIES`, "continue", "shorten" or "question"."""
    return set(map(_kind, _clauses(message))) or {"question"}


def without_small_talk(message: str) -> str:
    """From its first clause that is not small talk: "And the VPN?" of "Thanks. And the VPN?"."""
    for clause in _clauses(message):
        if _kind(clause) not in REPLIES:
            return _OPENING.sub("", message[message.index(clause) :])
    return _OPENING.sub("", message)


@cache
def small_talk_examples() -> dict[str, str]:
    """Each example with its kind."""
    by_kind = tomllib.loads(files(__package__).joinpath("small_talk.toml").read_text(encoding="utf-8"))
    kinds: dict[str, str] = {}
    for kind, examples in by_kind.items():
        kinds |= dict.fromkeys(examples, kind)
    return kinds


def _clauses(message: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE_END.split(message, maxsplit=8) if words(clause)]


@lru_cache(maxsize=1024)
def _kind(clause: str) -> str:
    text = clause.lower().strip(" .!?")
    if text in small_talk_examples():
        return small_talk_examples()[text]
    if _THANKS_FOR.fullmatch(text):
        return "thanks"
    if _ASKS_LEAVE.match(text) and not _ADDRESSES_US.search(text):
        return "question"
    return _kind_of_nearest(text)


def _kind_of_nearest(text: str) -> str:
    """The more words it has that small talk never does, the nearer to an example it must be."""
    strangeness = len(stems(text) - _vocabulary())
    if strangeness and not _ADDRESSES_US.search(text):
        strangeness += 1
    if strangeness >= len(_LEAST_SIMILARITY):
        return "question"
    rest = _OPENING.sub("", text)
    if strangeness or len(words(rest)) > 2:
        text = rest  # a greeting must not carry a question past the search
    similarities = _vectors() @ LocalEmbedder().embed_query(text)
    if similarities.max() < _LEAST_SIMILARITY[strangeness]:
        return "question"
    kind = list(small_talk_examples().values())[int(similarities.argmax())]
    if strangeness and kind not in REPLIES:  # "tell me more about pensions" brings a topic of its own
        return "question"
    return kind


@cache
def _vocabulary() -> set[str]:
    return stems(" ".join(example for example, kind in small_talk_examples().items() if kind != "question"))


@cache
def _vectors() -> Floats:
    return LocalEmbedder().embed_passages(list(small_talk_examples()))
