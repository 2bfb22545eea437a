"""Answers with a known verdict, for measuring a groundedness check."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from evals.public_sets import Row, rows
from selfrag.text.words import words
from selfrag.units import passage_from, units_of

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}(?: [A-Z][a-z]+)*")  # "born in [New York]"
_VERB = re.compile(r"\b(?:is|are|was|were|can|will|has|have)\b(?! not)")  # one that "not" can follow


def ragtruth(data: Path) -> Iterator[Row]:
    """A response with any of its annotators' labels is hallucinated."""
    for row in rows(data / "ragtruth_qa.jsonl"):
        passages = [text.strip() for text in re.split(r"passage \d+:", row["source"]["passages"]) if text.strip()]
        shared = {"question": row["source"]["question"], "passages": passages, "group": str(row["source_id"])}
        for response in row["responses"]:
            yield shared | {
                "answer": response["response"],
                "kind": "hallucinated" if response["labels"] else "faithful",
            }


def minimal_edits(data: Path) -> Iterator[Row]:
    """Sentences that CLAPNQ's annotators reworded from a passage, and each with one thing changed by rule."""
    chance = random.Random(0)
    answered = [row for row in rows(data / "clapnq.jsonl") if row["output"][0]["answer"]]
    names = []
    for row in answered:
        names += _NAME.findall(row["passages"][0]["text"])
    for row in answered:
        passage = row["passages"][0]
        sentence = units_of(passage_from(row["output"][0]["answer"]))[0].reading
        if " ".join(words(sentence)) in " ".join(words(passage["text"])):
            continue
        shared = {
            "question": row["input"],
            "passages": [f"{passage['title']}\n\n{passage['text']}"],
            "group": passage["title"],
        }
        yield shared | {"answer": sentence, "kind": "paraphrase"}
        # Half of the new names come from the same passage, where a look-up of words cannot catch them.
        near = [name for name in _NAME.findall(passage["text"]) if set(words(name)).isdisjoint(words(sentence))]
        name = chance.choice(near if near and chance.random() < 0.5 else names)
        for kind, edited in _edits(sentence, name).items():
            if edited != sentence:
                yield shared | {"answer": edited, "kind": kind}


def _edits(sentence: str, name: str) -> dict[str, str]:
    """The sentence with its first year, number or name changed, and with a "not" dropped or added."""
    negated = sentence.replace(" not ", " ", 1) if " not " in sentence else _VERB.sub(r"\g<0> not", sentence, count=1)
    return {
        "date": re.sub(r"\b(?:1\d|20)\d\d\b", lambda year: str(int(year[0]) + 3), sentence, count=1),
        "number": re.sub(r"\b\d{1,3}\b", lambda number: str(int(number[0]) + 2), sentence, count=1),
        "name": _NAME.sub(name, sentence, count=1),
        "negation": negated,
    }
