"""Tell small talk from a question, clause by clause, by the example in `small_talk.toml` that it is nearest to."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from selfrag.models.embedders import LocalEmbedder
from selfrag.models.onnx.network import Floats
from selfrag.text.words import STOPWORDS, stems, word_set, words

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
_FOR_US = word_set("you your ya u ai bot thanks bye")
QUESTION_WORDS = word_set("what how who where why which when is are do does did can could may must should will")


def kinds_of(message: str) -> set[str]:
    """Those of its clauses: keys of `REPLIES`, "continue", "shorten" or "question"."""
    return set(map(_kind, _clauses(message))) or {"question"}


def is_stock(message: str) -> bool:
    """Each of its clauses is an example, word for word: "Hello!", "Thanks, bye"."""
    return all(clause.lower().strip(" .!?") in small_talk_examples() for clause in _clauses(message))


def speaks_to_us(message: str) -> bool:
    """ "What is your name?" does, and "What is a conversation?" does not."""
    return not _FOR_US.isdisjoint(words(message))


def without_small_talk(message: str) -> str:
    """From its first clause that is not small talk: "And the VPN?" of "Thanks. And the VPN?"."""
    for clause in _clauses(message):
        if _kind(clause) not in REPLIES:
            return _without_its_opening(message[message.index(clause) :])
    return message


def _without_its_opening(clause: str) -> str:
    """ "hi how do I book" opens with a greeting, but "Hey pricing" may be about a product called Hey."""
    rest = _OPENING.sub("", clause)
    return rest if not STOPWORDS.isdisjoint(words(rest)[:1]) else clause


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
    kind = _kind_of_nearest(text)
    asks = words(text)[0] in QUESTION_WORDS and not speaks_to_us(text)
    return "question" if asks and kind in ("goodbye", "thanks") else kind  # "do i have to go" is no goodbye


def _kind_of_nearest(text: str) -> str:
    """The more words it has that small talk never does, the nearer to an example it must be."""
    strangeness = len(stems(text) - _vocabulary())
    if strangeness and not speaks_to_us(text):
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
